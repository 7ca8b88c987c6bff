"""The fingerprint in folders of format 1, kept to recognise them. It must never change.

It misses some of what rules can read, so the layers of such a folder are checked as well.
"""

import copyreg
import dis
import inspect
import sys
from collections.abc import Iterator
from functools import partial
from types import BuiltinFunctionType, CellType, FunctionType, MethodType, ModuleType
from typing import Any

from brushfire.search.engines.inspection.sources import hashed, text_of, with_inner

_LIBRARIES = {*sys.stdlib_module_names, "numpy", "numba"}


def digest(value: Any) -> str:
    """Return the fingerprint of a value, or no text if format 1 could not hold such a search."""
    try:
        return _Digester().converged(value)
    except (TypeError, RecursionError):
        return ""


def _is_library(module: str | None) -> bool:
    return (module or "").partition(".")[0] in _LIBRARIES


class _Digester:
    def __init__(self) -> None:
        self._open: list[int] = []
        self._attributes: set[str] = set()

    def converged(self, value: Any) -> str:
        """Digest until no more names of attributes turn up, which any module might be asked for."""
        while True:
            known, digest = len(self._attributes), self.digest(value)
            if len(self._attributes) == known:
                return digest

    def digest(self, value: Any) -> str:
        if value is None or type(value) in (bool, float, complex, str, bytes, range):
            return repr(value) if len(repr(value)) < 64 else hashed([repr(value)])
        if type(value) is int:
            return hex(value)
        if id(value) in self._open:
            return f"back {self._open[::-1].index(id(value))}"
        self._open.append(id(value))
        try:
            return hashed(list(self._parts(value)))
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
            if _is_library(home.__module__ if isinstance(home, type) else home.__name__):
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
        if _is_library(function.__globals__.get("__name__")):
            yield code.co_qualname
        else:
            yield text_of(function) or ""
            read = [each for inner in with_inner(code) for each in dis.get_instructions(inner)]
            self._attributes |= {name for inner in with_inner(code) for name in inner.co_names}
            for name in sorted({each.argval for each in read if each.opname == "LOAD_GLOBAL"}):
                if name in function.__globals__:
                    yield f"{name}={self.digest(function.__globals__[name])}"
        cells = [cell.cell_contents for cell in function.__closure__ or () if cell != CellType()]
        yield self.digest((function.__defaults__, function.__kwdefaults__, cells, vars(function)))


def _is_written(name: str, member: object) -> bool:
    """Tell a member of a class from those that Python, `dataclass` and the like add to it."""
    if isinstance(member, FunctionType) and not _is_library(member.__module__):
        code = getattr(inspect.unwrap(member), "__code__", member.__code__)
        return not code.co_filename.startswith("<string") and not name.startswith("__annotate")
    is_field = hasattr(type(member), "__set__") and not isinstance(member, property)
    return not (
        is_field
        or isinstance(member, FunctionType)
        or name.startswith(("__", "_abc"))
        or name[0] == name[-1] == "_"
    )


def _contents(value: object) -> object:
    """Return the data in an object, as `copy` would find it."""
    reducer = copyreg.dispatch_table.get(type(value))
    reduced = reducer(value) if reducer else value.__reduce_ex__(2)
    if isinstance(reduced, str):
        return reduced
    return [list(part) if isinstance(part, Iterator) else part for part in reduced[1:5]]
