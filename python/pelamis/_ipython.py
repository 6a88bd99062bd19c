"""`%load_ext pelamis`, and the cell magic `%%pelamis`."""

import ast
import sys
from types import CodeType
from typing import Any

from IPython.core.error import UsageError
from IPython.core.magic import output_can_be_silenced

from pelamis import _api, _report


def load_ipython_extension(shell: Any) -> None:
    def pelamis(line: str, cell: str) -> object:
        """Run the cell, then report where its time went and what held it back."""
        __tracebackhide__ = True
        if line.strip():
            raise UsageError("%%pelamis takes no arguments")
        statements, result = _compile(shell, cell)
        _report.start()
        try:
            exec(statements, shell.user_global_ns, shell.user_ns)
            return eval(result, shell.user_global_ns, shell.user_ns)
        finally:
            _report.finish(sys.stderr)

    shell.register_magic_function(output_can_be_silenced(pelamis), "cell")
    _report.prepare()
    _api.enable()


def unload_ipython_extension(shell: Any) -> None:
    shell.magics_manager.magics["cell"].pop("pelamis", None)
    _api.disable()


def _compile(shell: Any, cell: str) -> tuple[CodeType, CodeType]:
    """The cell's statements, and the expression at its end, which is `None` if there is none.

    The shell's `run_cell` would swallow an exception, and a notebook would go on to its next cell.
    """
    __tracebackhide__ = True
    # Lines keep their numbers: the magic's own is first, and IPython drops blank ones after it.
    dropped_lines = 1 + cell[: -len(cell.lstrip())].count("\n")
    source = "\n" * dropped_lines + shell.transform_cell(cell)
    cell_number = getattr(shell.displayhook.exec_result, "execution_count", None)
    name = shell.compile.cache(source, cell_number or 0)
    module = shell.transform_ast(shell.compile.ast_parse(source, name))
    has_result = module.body and isinstance(module.body[-1], ast.Expr)
    result = ast.Expression(module.body.pop().value) if has_result else "None"
    return shell.compile(module, name, "exec"), shell.compile(result, name, "eval")
