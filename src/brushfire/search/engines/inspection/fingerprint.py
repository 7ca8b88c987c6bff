"""A digest of a value, of the code in it, and of all that this code reads.

A function is known by its syntax tree, or by its bytecode if it has no source. A library's code is
known by its name. Where a function, class or module is met, only a label goes into the digest; what
it reads or holds is digested once, apart. So code that refers to itself needs no special care.
"""

import copyreg
import dataclasses
import dis
import hashlib
import importlib
import importlib.util
import itertools
import os
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from enum import Enum
from functools import cached_property, partial, partialmethod
from operator import itemgetter
from types import (
    BuiltinFunctionType,
    CellType,
    CodeType,
    FunctionType,
    MappingProxyType,
    MethodType,
    ModuleType,
)
from typing import Any

import numpy as np

from brushfire.runtime.tracebacks import is_users
from brushfire.search.engines.inspection import libraries
from brushfire.search.engines.inspection.sources import hashed, text_of, with_inner
from brushfire.search.problem import AnyOf, Problem

Definition = FunctionType | type | ModuleType

_ATOMS = (type(None), bool, float, complex, str, bytes, range, type(...))
_SPELLED = frozenset({int, *_ATOMS})
_BY_COMPUTED_NAME = {"getattr", "hasattr", "vars", "__dict__", "attrgetter", "methodcaller"}
_MOST_DEPTH, _MOST_OBJECTS = 120, 2_000_000


class _Tangled(Exception):
    """A value is too deep, or has too many ways through it."""


def parts_of(problem: Problem, has_goal: bool) -> dict[str, Any]:
    """Return what decides the layers of a search, by name."""
    parts = {"start": problem.start, "moves": problem.moves, "key": problem.key}
    return parts | {"goal": problem.goal} if has_goal else parts


class Fingerprint:
    """The `digest` of a value, and the `gaps`: what it reads that the digest cannot account for.

    Without `with_code`, the user's functions and classes count by their names alone. A walk that
    passes its `deadline` raises `TimeoutError`.

    Attributes:
        codes: The user's code that was met.
        libraries: The packages that were met, and not followed.
        builtins: The names of their classes and built-in functions that were met as values.
        orders: For each set, a digest of its items in the order that it has here.
        objects: What equals only itself, each time that it was met, in an order that lasts.
        tangles: The values that could not be followed to their ends, in words.
    """

    def __init__(self, value: Any, with_code: bool = True, deadline: float | None = None) -> None:
        self.value, self.with_code, self._deadline = value, with_code, deadline
        self.gaps: set[str] = set()
        self.codes: list[CodeType] = []
        self.libraries: set[str] = set()
        self.builtins: set[str] = set()
        self.orders: list[str] = []
        self.objects: list[object] = []
        self.tangles: list[str] = []
        # The rules' own package is followed even if it is installed.
        home = libraries.home_of(value) if isinstance(value, FunctionType) else None
        self._followed = {"brushfire", libraries.package_of(home)}
        self._names: set[str] = set()  # all that the code names or spells, as any may be looked up
        self._modules: dict[int, ModuleType] = {}
        self._waiting: list[tuple[str, Definition]] = []
        self._met: dict[int, Definition] = {}
        self._wholes: dict[int, tuple[Any, str, list[object]]] = {}
        self._numbered: dict[int, tuple[int, Any]] = {}
        self._steps = 0
        self._reads_environment = False
        root = self._whole(value)
        self.digest = hashed([root, *sorted(self._in_any_order(self._definitions()))])
        if not with_code:
            self.gaps.clear()

    @property
    def classes(self) -> list[type]:
        """The user's classes that the value can reach."""
        return [each for each in self._met.values() if isinstance(each, type)]

    @property
    def reaches_brushfire(self) -> bool:
        """Whether the digest takes in our own code, such as a grid's, which releases change."""
        homes = map(libraries.home_of, self._met.values())
        return "brushfire" in map(libraries.package_of, homes)

    def _counts(self, name: str, value: Any) -> bool:
        """Say whether a variable, or a member of a class or a module, goes into the digest."""
        return True

    def _definitions(self) -> Iterator[str]:
        """Yield a line for each definition, and for each member of a module that may be read."""
        done: set[tuple[int, str]] = set()
        while True:
            while self._waiting:
                label, value = self._waiting.pop()
                read = self._members(value) if isinstance(value, type) else self._globals(value)
                read = (pair for pair in read if self._counts(*pair))
                yield hashed([label, *(f"{name}={self._whole(each)}" for name, each in read)])
            due = [
                (module, name)
                for module in self._modules.values()
                for name in sorted(self._names & vars(module).keys())
                if (id(module), name) not in done and not name.startswith("__")
                if self._counts(name, vars(module)[name])
            ]
            if not due:
                break
            for module, name in due:
                done.add((id(module), name))
                yield f"{module.__name__}.{name}={self._whole(vars(module)[name])}"
        for module in self._modules.values():
            if self._names & _BY_COMPUTED_NAME or "__getattr__" in vars(module):
                self.gaps.add(f"members of {module.__name__} by computed names")
        if (
            self._names & vars(sys).keys() <= libraries.PURE_IN_SYS
            and not self._names & _BY_COMPUTED_NAME
        ):
            self.gaps.discard("sys")
        if "numpy" in self.libraries:
            self.gaps |= {f"numpy.{name}" for name in self._names & libraries.IMPURE_IN_NUMPY}
        if self._reads_environment or (
            "os" in self.libraries and self._names & {"environ", "getenv"}
        ):
            yield from (f"${name}={os.environ[name]}" for name in self._names & os.environ.keys())

    def _globals(self, function: Any) -> Iterator[tuple[str, Any]]:
        codes = list(with_inner(function.__code__))
        self.codes += codes
        for code in codes:
            self._names |= {*code.co_names, *_strings(code.co_consts)}
        steps = [step for code in codes for step in dis.get_instructions(code)]
        for name in sorted({s.argval for s in steps if s.opname in ("LOAD_GLOBAL", "LOAD_NAME")}):
            if name in function.__globals__:
                yield name, function.__globals__[name]
            elif name in libraries.IMPURE_BUILTINS:
                self.gaps.add(f"{name}()")
        for name in sorted({step.argval for step in steps if step.opname == "IMPORT_NAME"}):
            yield f"import {name}", self._imported(name)

    def _imported(self, name: str) -> ModuleType | None:
        """Return a module of the user's that a function imports as it runs."""
        try:
            spec = importlib.util.find_spec(name) if name.isidentifier() else None
            if spec and spec.has_location and is_users(spec.origin or ""):
                return importlib.import_module(name)
        except Exception:  # the rules may never come to that line
            pass
        self._library(name or "a relative import")
        return None

    def _members(self, cls: type) -> Iterator[tuple[str, Any]]:
        """Yield what the author gave a class, without what Python and `dataclass` add to it."""
        yield "bases", (*cls.__bases__, type(cls))
        if "__dataclass_fields__" in vars(cls):
            options = vars(cls)["__dataclass_params__"]
            yield "options", (options.eq, options.order, options.frozen, options.unsafe_hash)
            for name, field in vars(cls)["__dataclass_fields__"].items():
                given = [
                    [] if each is dataclasses.MISSING else [each]
                    for each in (field.default, field.default_factory)
                ]
                yield f"field {name}", (given, field.init, field.compare, field.hash, field.kw_only)
        if issubclass(cls, tuple) and "_fields" in vars(cls):
            yield "defaults", cls.__new__.__defaults__
        members = cls.__members__ if issubclass(cls, Enum) else {}
        for name, member in members.items():
            extras = {key: each for key, each in vars(member).items() if not _is_special(key)}
            yield f"member {name}", (member.value, extras)
        for name, member in sorted(vars(cls).items()):
            if name not in members and self._is_written(name, member):
                yield name, member

    def _is_written(self, name: str, member: Any) -> bool:
        inner = member.__func__ if isinstance(member, staticmethod | classmethod) else member
        inner = inner.fget if isinstance(inner, property) else inner
        if isinstance(inner, FunctionType):
            if self._is_library(inner):
                return "__wrapped__" in vars(inner) and self._is_written(
                    name, vars(inner)["__wrapped__"]
                )
            is_made = inner.__code__.co_qualname.startswith("__create_fn__") or (
                libraries.home_of(inner) or ""
            ).startswith("namedtuple_")
            return not (is_made or name.startswith("__annotate"))
        if _is_special(name):
            is_wrapper = isinstance(member, partialmethod) or hasattr(member, "cache_info")
            is_own = self._is_own_callable(member) and not isinstance(member, type)
            return is_wrapper or is_own or name == "__match_args__"
        return not (hasattr(type(member), "__set__") and self._is_library(type(member)))

    def _is_library(self, value: Definition) -> bool:
        home = libraries.home_of(value)
        is_followed = libraries.package_of(home) in self._followed and not libraries.is_pure(home)
        return libraries.is_library(value) and not is_followed

    def _is_own_callable(self, value: Any) -> bool:
        owner = value if isinstance(value, Definition) else type(value)
        return callable(value) and not self._is_library(owner)

    def _whole(self, value: Any) -> str:
        """Digest a value by itself, so that the result does not depend on what came before."""
        if id(value) in self._wholes:
            self.objects += self._wholes[id(value)][2]
        else:
            self._numbered, self._steps, before = {}, 0, len(self.objects)
            try:
                digest = self._digest(value, 0)
            except _Tangled:
                self.tangles.append(f"a {type(value).__name__} that is too tangled to follow")
                self.gaps.add(self.tangles[-1])
                digest = "tangled"
            self._wholes[id(value)] = value, digest, self.objects[before:]
        return self._wholes[id(value)][1]

    def _digest(self, value: Any, depth: int) -> str:
        kind = type(value)
        if kind is int:
            return hex(value)
        if kind in _ATOMS:
            return repr(value)
        if depth > _MOST_DEPTH:
            raise _Tangled
        if self._deadline and time.monotonic() > self._deadline:
            raise TimeoutError
        if isinstance(value, type | ModuleType):
            return self._label(value)
        if kind in (tuple, list) and _SPELLED.issuperset(map(type, value)):
            with suppress(ValueError):  # an integer may have too many digits
                return repr(value) if len(value) < 8 else hashed([repr(value)])
        if kind is tuple:
            return hashed(["tuple", *[self._digest(each, depth + 1) for each in value]])
        if kind in (set, frozenset):
            items = self._in_any_order(self._unordered(value, depth + 1))
            self.orders.append(hashed(items))
            return hashed([kind.__name__, *sorted(items)])
        if kind.__eq__ is object.__eq__ and not isinstance(value, Enum):  # type: ignore[comparison-overlap]
            self.objects.append(value)
        if id(value) in self._numbered:
            return f"again {self._numbered[id(value)][0]}"
        self._numbered[id(value)] = len(self._numbered), value
        self._steps += 1
        if self._steps > _MOST_OBJECTS:
            raise _Tangled
        parts = self._function(value) if kind is FunctionType else self._contents(value)
        digest = hashed([kind.__name__, *[self._digest(part, depth + 1) for part in parts]])
        if kind is FunctionType and not self._is_library(value):
            self._define(hashed([_text(value)]), value)
        return digest

    def _unordered(self, items: Any, depth: int) -> Iterator[str]:
        """Digest each item as if it were the first, since a set's order varies between runs."""
        count = len(self._numbered)
        for item in items:
            yield self._digest(item, depth)
            while len(self._numbered) > count:
                self._numbered.popitem()

    def _in_any_order(self, digests: Iterator[str]) -> list[str]:
        """Take digests that come in no fixed order, and list the objects in theirs."""
        before, found = len(self.objects), []
        for digest in digests:
            found.append((digest, self.objects[before:]))
            del self.objects[before:]
        for _, objects in sorted((pair for pair in found if pair[1]), key=itemgetter(0)):
            self.objects += objects
        return [digest for digest, _ in found]

    def _define(self, label: str, value: Definition) -> None:
        if self.with_code and id(value) not in self._met:
            self._met[id(value)] = value
            self._waiting.append((label, value))

    def _label(self, value: type | ModuleType) -> str:
        label = f"{'class' if isinstance(value, type) else 'module'} {value.__name__}"
        if self._is_library(value):
            self.builtins.add(value.__name__)
            return f"{self._library(libraries.home_of(value))} {label}"
        if isinstance(value, type):
            self._define(label, value)
        elif self.with_code:
            self._modules[id(value)] = value
        return label

    def _library(self, module: str | None) -> str:
        package = libraries.package_of(module)
        self.libraries.add(package)
        if not libraries.is_pure(module):
            self.gaps.add(package)
        return package

    def _function(self, function: FunctionType) -> list[Any]:
        if not self.with_code:
            return [function.__name__]
        code = function.__code__
        cells = [
            cell.cell_contents
            for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True)
            if cell != CellType() and self._counts(name, cell.cell_contents)
        ]
        if not self._is_library(function):
            given = self._defaults(function), function.__kwdefaults__
            return [_text(function), given, cells, vars(function)]
        self._reads_environment |= function is os.getenv
        if "registry" in vars(function):  # of singledispatch, whose closure holds a cache
            return [dict(vars(function)["registry"])]
        if function.__name__ in libraries.IMPURE_IN_NUMPY:
            self.gaps.add(f"{function.__name__}()")
        return [self._library(libraries.home_of(function)), code.co_qualname, cells]

    def _defaults(self, function: FunctionType) -> tuple[Any, ...] | None:
        code, values = function.__code__, function.__defaults__
        names = reversed(code.co_varnames[: code.co_argcount])
        pairs = zip(names, reversed(values or ()), strict=False)
        return values and tuple(value for name, value in pairs if self._counts(name, value))[::-1]

    def _contents(self, value: Any) -> Any:
        """Return the parts of any other object."""
        kind = type(value)
        if kind is list:
            return value
        if kind in (dict, MappingProxyType):
            return value.items()
        if value is os.environ:
            self._reads_environment = True
            return [self._library("os")]
        if kind is BuiltinFunctionType:
            if value.__name__ in libraries.IMPURE_BUILTINS | libraries.IMPURE_IN_NUMPY:
                self.gaps.add(f"{value.__name__}()")
            self._names.add(value.__name__)
            self.builtins.add(value.__name__)
            is_method = not isinstance(value.__self__, ModuleType | None)
            return [
                value.__qualname__,
                value.__self__ if is_method else self._library(value.__module__),
            ]
        if kind is AnyOf:
            return value.states
        if kind is MethodType:
            return [value.__func__, value.__self__]
        if kind in (partial, partialmethod):
            return [value.func, value.args, value.keywords]
        if kind in (property, cached_property):
            return [value.fget, value.fset] if kind is property else [value.func]
        if isinstance(value, Enum):
            return [kind, value.name or value.value]
        if isinstance(value, np.ndarray | np.generic):
            data = (
                value.tolist()
                if value.dtype.hasobject
                else hashlib.sha256(value.tobytes()).digest()
            )
            return [str(value.dtype), value.shape, data]
        if isinstance(value, Mapping) and libraries.package_of(kind.__module__) == "brushfire":
            return [sorted(self._in_any_order(self._unordered(value.items(), 0)))]  # `distances`
        if self._is_library(kind) and hasattr(kind, "__get__") and hasattr(value, "__wrapped__"):
            return [value.__wrapped__]  # a cache, a static method, or Numba's dispatcher
        return [kind, self._reduced(value)]

    def _reduced(self, value: Any) -> Any:
        """Return the data in an object, as `copy` would find it."""
        if type(value) is itertools.count and sys.version_info >= (3, 14):
            return repr(value)  # it can no longer be copied
        reducer = copyreg.dispatch_table.get(type(value))
        try:
            reduced = reducer(value) if reducer else value.__reduce_ex__(2)
        except Exception:
            self.gaps.add(f"a {type(value).__name__}")
            return None
        if isinstance(reduced, str):
            return reduced
        parts = [list(part) if isinstance(part, Iterator) else part for part in reduced[1:5]]
        if isinstance(value, set | frozenset):
            parts[0] = frozenset(value)
        # A class may keep some of an object's attributes out of its copies.
        return parts if self._is_library(type(value)) else [parts, object.__getstate__(value)]


def _is_special(name: str) -> bool:
    return name.startswith(("__", "_abc")) or name[0] == name[-1] == "_"


def _strings(constants: Any) -> Iterator[str]:
    for constant in constants:
        if isinstance(constant, str):
            yield constant
        elif isinstance(constant, tuple | frozenset):
            yield from _strings(constant)


def _text(function: FunctionType) -> str:
    return text_of(function) or _bytecode(function.__code__)


def _bytecode(constant: Any) -> str:
    if isinstance(constant, CodeType):
        code = constant
        counts = code.co_argcount, code.co_kwonlyargcount, code.co_flags
        names = code.co_names, code.co_varnames, code.co_freevars
        return repr(
            (code.co_code, code.co_exceptiontable, counts, names, _bytecode(code.co_consts))
        )
    if isinstance(constant, tuple | frozenset):
        parts = list(map(_bytecode, constant))
        return repr(parts if isinstance(constant, tuple) else {"set": sorted(parts)})
    return hex(constant) if type(constant) is int else repr(constant)
