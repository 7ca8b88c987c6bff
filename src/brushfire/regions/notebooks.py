"""`%%native`, for IPython and Jupyter."""

import __future__

import ast
from types import CodeType
from typing import Any

from brushfire.regions.places import written
from brushfire.regions.scheduler import the_scheduler
from brushfire.regions.scripts import drop_our_frames
from brushfire.regions.sources import with_sites

_VALUE, _FUTURE = "__value_of_the_cell__", "__future_of_the_cell__"


def run_cell(shell: Any, line: str, cell: str) -> Any:
    """Run a cell as usual, with its busy loops and calls at native speed."""
    from IPython.core.error import UsageError  # type: ignore[import-not-found,unused-ignore]

    if line.strip():
        raise UsageError("%%native takes no arguments")
    source = shell.transform_cell(cell)
    try:
        code = _compiled(shell, source)
        with the_scheduler().ticking():
            exec(code, shell.user_ns)
    except BaseException as error:
        drop_our_frames(error)
        raise
    finally:
        shell.user_ns.pop(_FUTURE, None)
    value = shell.user_ns.pop(_VALUE, None)
    return None if shell.displayhook.semicolon_at_end_of_expression(source) else value


def _compiled(shell: Any, source: str) -> CodeType:
    """Return code that keeps the value of the last expression in a variable."""
    path = shell.compile.cache(source, shell.execution_count)
    tree = ast.parse(source, path)
    if tree.body and isinstance(last := tree.body[-1], ast.Expr):
        tree.body[-1:] = written(f"{_VALUE} = None", last)
        vars(tree.body[-1]).update(value=last.value, end_lineno=last.end_lineno)
    # An earlier cell's import from the future holds for this one too.
    if tree.body and shell.compile.flags & __future__.annotations.compiler_flag:
        tree.body[:0] = written(f"from __future__ import annotations as {_FUTURE}", tree.body[0])
    return with_sites(tree, compile(tree, path, "exec", dont_inherit=True))
