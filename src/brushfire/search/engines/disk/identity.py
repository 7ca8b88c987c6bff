"""What makes two searches the same, in a form that outlasts a process and a version of Python.

A function is known by its syntax tree (so not by comments, layout or bytecode) and by the values
that it reads. Code from the standard library, NumPy and Numba is known by its name.
"""

import ast
import copyreg
import dis
import hashlib
import inspect
import linecache
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import BuiltinFunctionType, CellType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from brushfire.runtime.checks import brief
from brushfire.runtime.errors import InvalidInput
from brushfire.search.compiler.calls import is_library
from brushfire.search.problem import Problem

_WITHOUT_EFFECT = ("ctx", "kind", "annotation", "returns", "type_comment", "decorator_list")
_NAME_IT = 'give it a name of its own with problem.named("name", arguments)'


def identity_of(problem: Problem, task: str) -> dict[str, Any]:
    """Return plain data that differs for any search whose layers could differ."""
    parts = {"start": problem.start}
    if problem._identity is None:
        parts |= {"moves": problem.moves, "key": problem.key}
        parts |= {"goal": problem.goal} if task == "solve" else {}
    digests = {name: _Digester().settled(part) for name, part in parts.items()}
    return {
        "task": task,
        "name": problem._identity,
        "reversible": bool(problem.reversible),
        **digests,
    }


class _Digester:
    def __init__(self) -> None:
        self._open: list[int] = []
        self._attributes: set[str] = set()

    def settled(self, value: Any) -> str:
        """Digest until no more names of attributes turn up, which any module might be asked for."""
        while True:
            known, digest = len(self._attributes), self.digest(value)
            if len(self._attributes) == known:
                return digest

    def digest(self, value: Any) -> str:
        if value is None or type(value) in (bool, float, complex, str, bytes, range):
            return repr(value) if len(repr(value)) < 64 else _hashed([repr(value)])
        if type(value) is int:
            return hex(value)
        if id(value) in self._open:
            return f"back {self._open[::-1].index(id(value))}"
        self._open.append(id(value))
        try:
            return _hashed(list(self._parts(value)))
        finally:
            self._open.pop()

    def _parts(self, value: Any) -> Iterator[str]:
        kind = type(value)
        yield "class" if isinstance(value, type) else kind.__name__
        if kind in (tuple, list, dict):
            yield from map(self.digest, value.items() if kind is dict else value)
        elif kind in (set, frozenset):
            yield from sorted(map(self.digest, value))
        elif isinstance(value, ModuleType | type):
            yield from self._namespace(value)
        elif kind is FunctionType:
            yield from self._function(value)
        elif kind is BuiltinFunctionType:
            yield value.__qualname__
            yield self.digest(None if isinstance(value.__self__, ModuleType) else value.__self__)
        elif kind is MethodType:
            yield self.digest((value.__func__, value.__self__))
        elif kind is partial:
            yield self.digest((value.func, value.args, value.keywords))
        elif kind is property or hasattr(value, "__wrapped__"):
            yield self.digest(value.fget if kind is property else value.__wrapped__)
        elif kind.__module__ == "numpy" and hasattr(value, "tolist"):
            yield self.digest(value.tolist())
        else:
            yield self.digest((kind, _contents(value)))

    def _namespace(self, owner: ModuleType | type) -> Iterator[str]:
        """Of the user's own modules and classes, take the members that the rules may name."""
        yield owner.__name__
        for home in owner.__mro__ if isinstance(owner, type) else [owner]:
            if is_library(home.__module__ if isinstance(home, type) else home.__name__):
                continue
            for name, member in sorted(vars(home).items()):
                if (
                    _is_written(name, member)
                    if isinstance(home, type)
                    else name in self._attributes
                ):
                    yield f"{name}={self.digest(member)}"

    def _function(self, function: FunctionType) -> Iterator[str]:
        code = function.__code__
        if is_library(function.__globals__.get("__name__")):
            yield code.co_qualname
        else:
            yield _spelled(_tree_of(function))
            read = [each for inner in _with_inner(code) for each in dis.get_instructions(inner)]
            for each in read:
                if each.opname == "IMPORT_NAME" and not is_library(each.argval):
                    raise InvalidInput(
                        f"{function.__qualname__} imports {each.argval} as it runs, which a"
                        f" checkpoint cannot follow: import it outside, or {_NAME_IT}"
                    )
            self._attributes |= {name for inner in _with_inner(code) for name in inner.co_names}
            for name in sorted({each.argval for each in read if each.opname == "LOAD_GLOBAL"}):
                if name in function.__globals__:
                    yield f"{name}={self.digest(function.__globals__[name])}"
        cells = [cell.cell_contents for cell in function.__closure__ or () if cell != CellType()]
        yield self.digest((function.__defaults__, function.__kwdefaults__, cells, vars(function)))


def _is_written(name: str, member: object) -> bool:
    """Tell a member of a class from those that Python, `dataclass` and the like add to it."""
    if isinstance(member, FunctionType) and not is_library(member.__module__):
        code = getattr(inspect.unwrap(member), "__code__", member.__code__)
        return not code.co_filename.startswith("<string") and not name.startswith("__annotate")
    is_field = hasattr(type(member), "__set__") and not isinstance(member, property)
    return not (
        is_field
        or isinstance(member, FunctionType)
        or name.startswith(("__", "_abc"))
        or name[0] == name[-1] == "_"
    )


def _hashed(parts: list[str]) -> str:
    return hashlib.sha256("\n".join(parts).encode("utf-8", "backslashreplace")).hexdigest()


def _contents(value: object) -> object:
    """Return the data in an object, as `copy` would find it."""
    try:
        reducer = copyreg.dispatch_table.get(type(value))
        reduced = reducer(value) if reducer else value.__reduce_ex__(2)
    except TypeError:
        raise InvalidInput(
            f"the rules read {brief(value)}, which a checkpoint cannot identify: {_NAME_IT}"
        ) from None
    if isinstance(reduced, str):
        return reduced
    return [list(part) if isinstance(part, Iterator) else part for part in reduced[1:5]]


def _with_inner(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _with_inner(constant)


def _tree_of(function: FunctionType) -> ast.AST:
    """Find a function in its file, even among several lambdas on one line."""
    code = function.__code__
    linecache.checkcache(code.co_filename)
    source = "".join(linecache.getlines(code.co_filename, function.__globals__))
    if not source and code.co_filename == "<string>" and "-c" in sys.orig_argv[:-1]:
        source = sys.orig_argv[sys.orig_argv.index("-c") + 1]
    spans = [
        (line, column)
        for line, last, column, end in code.co_positions()
        if line and column is not None and (last, end) != (line, column)
    ]
    found: list[ast.FunctionDef | ast.Lambda] = []
    with suppress(SyntaxError):
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.FunctionDef) and node.name == code.co_name:
                if (
                    min([node.lineno, *(each.lineno for each in node.decorator_list)])
                    == code.co_firstlineno
                ):
                    found.append(node)
            elif isinstance(node, ast.Lambda) and (code.co_name, code.co_firstlineno) == (
                "<lambda>",
                node.lineno,
            ):
                first, last = (
                    (node.body.lineno, node.body.col_offset),
                    (node.end_lineno or 0, node.end_col_offset or 0),
                )
                if all(first <= span <= last for span in spans):
                    found.append(node)
    if not found:
        raise InvalidInput(
            f"a checkpoint knows rules by their source, but that of {function.__qualname__}"
            f" cannot be found: put it in a file, or {_NAME_IT}"
        )
    if not _is_compiled_from(code, source):
        raise InvalidInput(
            f"{code.co_filename} has changed since {function.__qualname__} was loaded from it, so a"
            f" checkpoint would know the wrong rules: load it again, or {_NAME_IT}"
        )
    return found[-1]


def _is_compiled_from(code: CodeType, source: str) -> bool:
    """Tell whether running code is what its file says. Notebooks and pytest compile otherwise."""
    is_rewritten = any("@pytest_ar" in inner.co_names for inner in _with_inner(code))
    if is_rewritten or not Path(code.co_filename).is_file():
        return True
    fresh = compile(source, code.co_filename, "exec", dont_inherit=True)
    return code in _with_inner(fresh)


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
