"""Runs Python 2 as it is written.

`recognition` says whether a file is Python 2. `syntax` has fissix rewrite what Python 3 cannot
parse. `operators` turns what Python 3 parses, but means differently, into calls of `library`,
which also has the old built-in functions. Nothing is written, and the file's line numbers are kept.
"""

import ast
import warnings
from types import CodeType, FrameType
from typing import Any

from brushfire.course.python2 import library, operators, recognition


def compiled(
    source: str, path: str, is_forced: bool
) -> tuple[ast.Module, CodeType, dict[str, Any]]:
    """Compile a file as whichever Python it is in. Return its tree, code and first globals.

    >>> _, code, names = compiled("print 7 / 2, range(2)", "old.py", False)
    >>> exec(code, names)
    3 [0, 1]
    """
    refusal = None
    try:
        if not (is_forced or recognition.has_old_names(tree := _parsed(source, path))):
            return tree, compile(source, path, "exec", dont_inherit=True), {}
    except SyntaxError as error:
        refusal = error

    from brushfire.course.python2 import syntax

    try:
        tree = _parsed(source, path, syntax.modernised(source, path))
    except SyntaxError as error:
        if refusal is None and _is_python3(source, path):
            tree = _parsed(source, path)  # it mixes the two, with print(..., end="") perhaps
        else:
            raise _likelier(refusal, error) from None
    futures = recognition.futures(tree)
    with warnings.catch_warnings(action="ignore"):
        code = compile(tree := operators.rewritten(tree, futures), path, "exec", dont_inherit=True)
    return tree, code, {"__builtins__": library.namespace(futures)}


def is_running_in(frame: FrameType) -> bool:
    """Say whether a frame's code is taken for Python 2."""
    return library.NAME in frame.f_builtins


def _parsed(source: str, path: str, modern: tuple[str, list[int]] | None = None) -> ast.Module:
    """Parse the source, or else its `modern` text, which comes with the origin of each line."""
    with warnings.catch_warnings(action="ignore"):
        if modern is None:
            return ast.parse(source, path)
        text, origins = modern
        try:
            tree = ast.parse(text, path)
        except SyntaxError as error:
            error.lineno = origins[min(error.lineno or 1, len(origins)) - 1]
            raise
    for node in ast.walk(tree):
        if "lineno" in node._attributes:
            line = origins[vars(node)["lineno"] - 1]
            last = origins[vars(node)["end_lineno"] - 1] if isinstance(node, ast.stmt) else line
            vars(node).update(lineno=line, end_lineno=last, col_offset=0, end_col_offset=0)
    return tree


def _is_python3(source: str, path: str) -> bool:
    try:
        _parsed(source, path)
    except SyntaxError:
        return False
    return True


def _likelier(as_new: SyntaxError | None, as_old: SyntaxError) -> SyntaxError:
    """Of the two readings of a faulty file, the one that got further is its author's."""
    if as_new is None or "Missing parentheses" in as_new.msg or isinstance(as_new, TabError):
        return as_old
    is_further = (as_old.lineno or 0) > (as_new.lineno or 0)
    return as_old if is_further and "never closed" not in as_new.msg else as_new
