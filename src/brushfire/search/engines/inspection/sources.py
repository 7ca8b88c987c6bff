"""A function's syntax tree as text, which comments, layout and the version of Python leave alone.

Stored folders hold digests of this text, so it never changes.
"""

import ast
import hashlib
import linecache
import sys
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from types import CodeType, FunctionType

_WITHOUT_EFFECT = ("ctx", "kind", "annotation", "returns", "type_comment", "decorator_list")


def hashed(parts: Iterable[str]) -> str:
    """Return a digest of some lines."""
    return hashlib.sha256("\n".join(parts).encode("utf-8", "backslashreplace")).hexdigest()


def with_inner(code: CodeType) -> Iterator[CodeType]:
    """Yield some code, and all the code that is defined within it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from with_inner(constant)


def text_of(function: FunctionType) -> str | None:
    """Return `None` if a function has no source, or its file has changed since it was loaded."""
    code = function.__code__
    linecache.checkcache(code.co_filename)
    source = "".join(linecache.getlines(code.co_filename, function.__globals__))
    if not source and code.co_filename == "<string>" and "-c" in sys.orig_argv[:-1]:
        source = sys.orig_argv[sys.orig_argv.index("-c") + 1]
    try:
        nodes, codes = _functions_in(source, code.co_filename)
    except SyntaxError:
        return None
    # Notebooks and pytest compile in ways of their own.
    is_rewritten = any("@pytest_ar" in inner.co_names for inner in with_inner(code))
    is_plain = Path(code.co_filename).is_file() or code.co_filename == "<string>"
    if is_plain and not is_rewritten and code not in codes:
        return None
    found = [node for node in nodes if _is_source_of(code, node)]
    return _spelled(found[-1]) if found else None


@lru_cache(maxsize=8)
def _functions_in(
    source: str, filename: str
) -> tuple[list[ast.FunctionDef | ast.Lambda], set[CodeType]]:
    tree = ast.parse(source)
    nodes = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef | ast.Lambda)]
    flags = 0 if Path(filename).is_file() else ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    return nodes, set(with_inner(compile(source, filename, "exec", flags, dont_inherit=True)))


def _is_source_of(code: CodeType, node: ast.FunctionDef | ast.Lambda) -> bool:
    """Tell a function's own node, even among several lambdas on one line."""
    if isinstance(node, ast.FunctionDef):
        line = min([node.lineno, *(each.lineno for each in node.decorator_list)])
        return (node.name, line) == (code.co_name, code.co_firstlineno)
    first = node.body.lineno, node.body.col_offset
    last = node.end_lineno or 0, node.end_col_offset or 0
    return (code.co_name, code.co_firstlineno) == ("<lambda>", node.lineno) and all(
        first <= (line, column) <= last
        for line, end_line, column, end in code.co_positions()
        if line and column is not None and (end_line, end) != (line, column)
    )


def _spelled(node: object) -> str:
    """Write a tree without the empty fields, to which each version of Python adds."""
    if isinstance(node, list):
        return f"[{','.join(_spelled(each) for each in node if not _is_remark(each))}]"
    if not isinstance(node, ast.AST):
        return ascii(node)
    fields = sorted(ast.iter_fields(node), key=lambda field: field[0])
    kept = [
        f"{name}={_spelled(value)}"
        for name, value in fields
        if name not in _WITHOUT_EFFECT and value not in (None, [])
    ]
    return f"{type(node).__name__}({','.join(kept)})"


def _is_remark(node: object) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
