"""`pytest --pelamis`. Every run of pytest in the environment imports this."""

from __future__ import annotations

from pelamis import _api, _runtime, _startup

TYPE_CHECKING = False
if TYPE_CHECKING:
    import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("pelamis").addoption(
        "--pelamis", action="store_true", help="compile hot code with the Pelamis JIT"
    )


def pytest_configure(config: pytest.Config) -> None:
    """pytest-xdist calls this in each of its workers too."""
    if config.getoption("pelamis") and not _api.is_enabled():
        _startup.enable()
        config.add_cleanup(_api.disable)  # The caller of `pytest.main` goes on as it was.


def pytest_report_header(config: pytest.Config) -> str | None:
    if not config.getoption("pelamis"):
        return None
    return "pelamis: on" if _api.is_enabled() else f"pelamis: off ({_runtime.obstacle()})"
