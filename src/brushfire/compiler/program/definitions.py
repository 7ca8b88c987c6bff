"""What a program is made of, as against the data that it works on.

A *definition* is a function, a class, a module or the like, which a region's code may take for
granted. A *variable* is a place outside any call, such as a global, whose value may be anything.
"""

import dis
import io
import sys
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, EnumType
from functools import cache, cached_property, lru_cache, partial
from types import (
    BuiltinFunctionType,
    CellType,
    CodeType,
    FunctionType,
    MethodType,
    MethodWrapperType,
    ModuleType,
    NoneType,
)
from typing import Any, NamedTuple

from brushfire.compiler.program import classes, insides
from brushfire.compiler.program.watches import MATCHING_FLAGS, MISSING

ATOMS = frozenset(
    {int, bool, float, complex, str, bytes, range, NoneType, type(...), type(MISSING)}
)
CACHED = type(cache(len))

_OF_CODE = (
    *("co_code", "co_names", "co_varnames", "co_freevars", "co_cellvars", "co_flags"),
    *("co_argcount", "co_posonlyargcount", "co_kwonlyargcount", "co_exceptiontable"),
    *("co_qualname", "co_filename", "co_firstlineno", "co_linetable"),
)
_FILLED_ON_DEMAND = ("__slotnames__", "__annotations__", "__annotations_cache__", "_abc_impl")
_REDUCIBLE = ("itemgetter", "attrgetter", "methodcaller", "_tuplegetter")


class Variable:
    """A name in a namespace or a class, or the contents of a cell."""

    __slots__ = ("name", "owner")

    def __init__(self, owner: dict[str, Any] | type | CellType, name: str) -> None:
        self.owner, self.name = owner, name

    @property
    def key(self) -> tuple[int, str]:
        """What is equal for those that stand for one place."""
        return id(self.owner), "" if type(self.owner) is CellType else self.name

    def get(self) -> Any:
        """Return its value, or MISSING."""
        if isinstance(owner := self.owner, CellType):
            try:
                return owner.cell_contents
            except ValueError:
                return MISSING
        return (owner if isinstance(owner, dict) else vars(owner)).get(self.name, MISSING)

    def set(self, value: Any) -> None:
        """Give it a value."""
        if isinstance(owner := self.owner, CellType):
            owner.cell_contents = value
        elif isinstance(owner, dict):
            owner[self.name] = value
        else:
            type.__setattr__(owner, self.name, value)


def with_original(code: CodeType, first: CodeType) -> CodeType:
    """Mark some code as one that does what another does, and so is never compiled itself."""
    return code.replace(co_consts=(*code.co_consts, (first,)))


def original(code: CodeType) -> CodeType:
    """Return the code that the user wrote."""
    last = code.co_consts[-1] if code.co_consts else None
    is_marked = type(last) is tuple and len(last) == 1 and type(last[0]) is CodeType
    return last[0] if is_marked else code  # type: ignore[index]


def is_foreign(namespace: dict[str, Any]) -> bool:
    """Tell whether some globals are Python's, NumPy's or brushfire's, whatever their name."""
    name, file = str(namespace.get("__name__")), namespace.get("__file__")
    if name.partition(".")[0] in sys.stdlib_module_names and type(file) is str:
        return classes.is_library_file(file) or not file.endswith(".py")
    return not classes.is_users(name)


def is_users_class(kind: type) -> bool:
    """Tell whether a class is made by the user's program, or by a package that it uses."""
    module = sys.modules.get(kind.__module__)
    return classes.can_be_changed(kind) and not (module and is_foreign(vars(module)))


def is_definition(thing: Any) -> bool:
    """Tell whether a value is part of the program, and not data."""
    if (kind := type(thing)) in ATOMS:
        return False
    if issubclass(kind, type | ModuleType | Enum | io.TextIOBase) or kind in (object, CodeType):
        return True
    is_active = callable(thing) or hasattr(kind, "__get__") or thing is NotImplemented
    return is_active and not is_users_class(kind)


def is_class_variable(kind: type, name: str) -> bool:
    """Tell whether an attribute that a class holds is a variable."""
    is_special = name[:2] == "__" or name == "_fields" or isinstance(kind, EnumType)
    return is_users_class(kind) and not (is_special or is_definition(vars(kind)[name]))


class Anatomy(NamedTuple):
    """A definition: plain values that describe it, what it holds, and the variables it names."""

    facts: Sequence[Any] = ()
    parts: Sequence[Any] = ()
    variables: Sequence[Variable] = ()


@lru_cache(maxsize=4096)
def names_in(code: CodeType) -> tuple[tuple[str, ...], frozenset[str]]:
    """Return the globals that some code and all within it use, and all its names of any kind."""
    codes = list(classes.codes_in(code))
    return (
        tuple(dict.fromkeys(name for each in codes for name in _globals_in(each))),
        frozenset(name for each in codes for name in each.co_names),
    )


def _globals_in(code: CodeType) -> Iterator[str]:
    """`dis` would take ten times as long."""
    load, store = dis.opmap["LOAD_GLOBAL"], dis.opmap["STORE_GLOBAL"]
    high = 0
    for operation, low in zip(code.co_code[::2], code.co_code[1::2], strict=True):
        if operation in (load, store):
            yield code.co_names[(high | low) >> (operation == load)]
        high = (high | low) << 8 if operation == dis.EXTENDED_ARG else 0


def anatomy_of(thing: Any) -> Anatomy:
    """Take a definition apart. A module's variables depend on what names them, and are left out."""
    kind = type(thing)
    if kind is FunctionType:
        return _of_function(thing)
    if kind is CodeType:
        return Anatomy([getattr(thing, name) for name in _OF_CODE], thing.co_consts)
    if isinstance(thing, type):
        return _of_class(thing)
    if isinstance(thing, ModuleType):
        return Anatomy([str(vars(thing).get("__name__"))])
    if isinstance(thing, Enum):
        return Anatomy(list(vars(thing)), [kind, *vars(thing).values()])
    if isinstance(thing, io.TextIOBase):
        return Anatomy([thing is sys.stdout, thing is sys.stderr, kind.__qualname__])
    facts, parts = _of_callable(kind, thing)
    return Anatomy([kind.__qualname__, *facts], parts)


def _of_function(function: FunctionType) -> Anatomy:
    code, named = original(function.__code__), function.__kwdefaults__ or {}
    facts = [str(function.__module__), function.__name__, function.__qualname__, *named]
    defaults = [function.__defaults__, *named.values()]
    pairs = zip(function.__closure__ or (), code.co_freevars, strict=True)
    cells = [Variable(*pair) for pair in pairs]
    if is_foreign(namespace := function.__globals__):
        return Anatomy([*facts, code.co_qualname], [*defaults, *(each.get() for each in cells)])
    used = [Variable(namespace, name) for name in names_in(code)[0]]
    own = [Variable(vars(function), name) for name in vars(function) if name[:2] != "__"]
    built_ins = map(function.__builtins__.get, names_in(code)[0])  # type: ignore[attr-defined,unused-ignore]
    parts = [code, *defaults, *filter(is_definition, built_ins)]
    return Anatomy(facts, parts, [*cells, *used, *own])


def _of_class(kind: type) -> Anatomy:
    facts = [str(kind.__module__), kind.__name__, kind.__qualname__]
    if not is_users_class(kind):
        return Anatomy(facts)
    names = [name for name in vars(kind) if name not in _FILLED_ON_DEMAND]
    variables = [Variable(kind, name) for name in names if is_class_variable(kind, name)]
    parts = [vars(kind)[name] for name in names if not is_class_variable(kind, name)]
    members = kind.__members__.values() if isinstance(kind, EnumType) else ()
    return Anatomy(
        [*facts, kind.__flags__ & MATCHING_FLAGS, *names],
        [type(kind), *kind.__bases__, *parts, *members],
        variables,
    )


def _of_callable(kind: type, thing: Any) -> tuple[Sequence[Any], Sequence[Any]]:
    if kind in (MethodType, staticmethod, classmethod):
        return (), (thing.__func__, getattr(thing, "__self__", None))
    if kind in (BuiltinFunctionType, MethodWrapperType):
        is_free = isinstance(owner := thing.__self__, ModuleType)
        return (thing.__qualname__,), (owner.__name__ if is_free else owner,)
    if isinstance(thing, property):
        return (), (thing.fget, thing.fset, thing.fdel)
    if kind is cached_property:
        return (thing.attrname,), (thing.func,)
    if kind is partial:
        return list(thing.keywords), (thing.func, thing.args, *thing.keywords.values())
    if kind is CACHED:
        parts = thing.__wrapped__, insides.parts_of_cache(thing)[-1], type(thing.cache_info())
        return list(thing.cache_parameters().values()), parts
    if kind.__name__ in _REDUCIBLE:
        return (), thing.__reduce__()
    origin = getattr(thing, "__origin__", None) if kind.__module__ in ("types", "typing") else None
    return (str(getattr(thing, "__name__", "")),), (getattr(thing, "__objclass__", origin),)


class Walk:
    """Goes through all that some roots lead to, in an order that does not vary.

    A subclass says what to do with each thing and each variable, and calls `open` for definitions.
    """

    def __init__(self) -> None:
        self.waiting: deque[Any] = deque()
        self.names: set[str] = set()  # any of them may be a member of any module
        self._modules: list[tuple[dict[str, Any], set[str]]] = []

    def visit(self, thing: Any) -> None:
        """Take one of the things that wait."""
        raise NotImplementedError

    def look_at(self, variable: Variable) -> None:
        """Take a variable."""
        raise NotImplementedError

    def go_through(self, roots: Iterable[Any]) -> None:
        """Visit some things, and all that is added to those that wait."""
        self.waiting += roots
        while self.waiting or self._open_modules():
            self.visit(self.waiting.popleft())

    def open(self, definition: Any) -> Anatomy:
        """Let the parts of a definition wait, and look at its variables."""
        anatomy = anatomy_of(definition)
        self.waiting += anatomy.parts
        for variable in anatomy.variables:
            self.look_at(variable)
        if type(definition) is CodeType:
            self.names.update(definition.co_names)
            imported = _imported_by(definition)
            self.waiting += [sys.modules[name] for name in imported if name in sys.modules]
        elif isinstance(definition, ModuleType):
            self._modules.append((vars(definition), set()))
        return anatomy

    def _open_modules(self) -> bool:
        for namespace, done in self._modules:
            for name in sorted((self.names & namespace.keys()) - done):
                done.add(name)
                self.look_at(Variable(namespace, name))
        return bool(self.waiting)


def _imported_by(code: CodeType) -> Sequence[str]:
    """Return some names, among which are those of any modules that a function imports."""
    return code.co_names if dis.opmap["IMPORT_NAME"] in code.co_code[::2] else ()
