"""Prints one line for each code object in the standard library, for stdlib.rs.

The arguments are glob patterns. A line holds, separated by tabs: a label, the version, the number
of local slots, the stack size, the code and the exception table, the last two in hexadecimal.
"""

import sys
import sysconfig
import warnings
from pathlib import Path
from types import CodeType


def dump(code: CodeType) -> None:
    local_count = len({*code.co_varnames, *code.co_cellvars}) + len(code.co_freevars)
    print(
        ascii(f"{code.co_filename}:{code.co_firstlineno}:{code.co_name}"),
        *sys.version_info[:2],
        local_count,
        code.co_stacksize,
        code.co_code.hex(),
        code.co_exceptiontable.hex(),
        sep="\t",
    )
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            dump(constant)


def main() -> None:
    warnings.simplefilter("ignore")
    root = Path(sysconfig.get_path("stdlib"))
    for path in sorted({path for pattern in sys.argv[1:] for path in root.glob(pattern)}):
        if "site-packages" in path.parts:
            continue
        try:
            code = compile(path.read_bytes(), str(path), "exec")
        except SyntaxError:
            continue  # CPython's own tests include files that must not compile.
        dump(code)


if __name__ == "__main__":
    main()
