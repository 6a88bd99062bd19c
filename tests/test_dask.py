"""Dask's `distributed`, with workers in processes of their own on this machine."""

import re
import sys
from pathlib import Path

from integration_support import RUNS_NATIVELY, examples

LOCAL_CLUSTER, WORKER_COMMAND, CALLBACK = examples("Dask")

SEPARATE_WORKERS = f"""{RUNS_NATIVELY}
import subprocess, pelamis
from distributed import Client, LocalCluster

if __name__ == "__main__":
    with LocalCluster(n_workers=0, dashboard_address=None) as cluster, Client(cluster) as client:
        command = {WORKER_COMMAND!r}.replace("tcp://scheduler:8786", client.scheduler.address)
        worker = subprocess.Popen(["env", *command.split(), "--host=127.0.0.1", "--no-dashboard"])
        try:
            print("variable", client.submit(runs_natively, pure=False).result(timeout=100))
            client.retire_workers(list(client.nthreads()), close_workers=True)
        finally:
            worker.terminate()
            worker.wait()

        {CALLBACK.strip()}
        cluster.scale(1)
        print("callback", client.submit(runs_natively, pure=False).result(timeout=100))
        print("client", pelamis.is_enabled())
"""


def run_script(python, folder, source):
    (folder / "app.py").write_text(source)
    path = f"{Path(sys.executable).parent}:/usr/bin:/bin"
    outcome = python("app.py", env={"DASK_TEMPORARY_DIRECTORY": str(folder), "PATH": path})
    assert outcome.status == 0, outcome.stderr
    return outcome.stdout


def test_the_workers_of_a_local_cluster_compile(python, tmp_path):
    output = run_script(python, tmp_path, LOCAL_CLUSTER)
    assert output.startswith("[40000001, 40000002, 40000002, 40000003]\n")
    compiled = [int(count) for count in re.findall(r"compiled: (\d+)", output)]
    assert len(compiled) == 2
    assert all(compiled)


def test_workers_compile_although_their_client_does_not(python, tmp_path):
    output = run_script(python, tmp_path, SEPARATE_WORKERS)
    assert output.splitlines() == ["variable True", "callback True", "client False"]
