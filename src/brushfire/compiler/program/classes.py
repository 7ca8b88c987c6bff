"""What can be known about a user's class without running its code on real objects."""

import collections
import copyreg
import os
import sys
from collections import Counter, deque
from collections.abc import Iterator, Mapping, Sequence
from enum import Enum
from types import BuiltinFunctionType, CodeType, FunctionType, NoneType, SimpleNamespace
from typing import Any

from brushfire.runtime.errors import NotCompilable

_LIBRARY = os.path.dirname(os.__file__) + os.sep  # noqa: PTH120 (a prefix)
_LENT = ("brushfire.course.poc_", "brushfire.course.python2.library")
_HEAP_TYPE, _IMMUTABLE_TYPE = 1 << 9, 1 << 8
_HOOKS = ("__getattribute__", "__getattr__", "__del__")
_COMMON_NAMES = {"type": "class", "ABCMeta": "class", "ndarray": "NumPy array"}
_IMMUTABLE = (int, float, complex, str, bytes, tuple, frozenset, Enum, type(None), type)

# The library's containers that are plain Python, and so are read as the user's own classes are.
PLAIN_CONTAINERS = ("ChainMap", "UserDict", "UserList")
CONTAINER_FILES = _MIXINS, _COLLECTIONS = Mapping.get.__code__.co_filename, collections.__file__
IDENTITY = "its hash"  # a field that a region gives to an object which is hashed by its address
# Exceptions of these classes hold more than their arguments.
_ELABORATE = (OSError, SyntaxError, UnicodeError, ImportError, NameError, AttributeError)


class Unpackable(NotCompilable):
    """Some value cannot be laid out in words so that equal values lie alike."""


def is_library_code(code: CodeType) -> bool:
    """Tell whether code is part of Python's standard library, other than its plain containers."""
    name, owner = code.co_filename, code.co_qualname.partition(".")[0]
    if name == _MIXINS or (name == _COLLECTIONS and owner in PLAIN_CONTAINERS):
        return False
    return is_library_file(name)


def is_library_file(name: str) -> bool:
    """Tell whether a file is part of Python's standard library."""
    return name.startswith("<frozen") or (name.startswith(_LIBRARY) and "-packages" not in name)


def codes_in(code: CodeType) -> Iterator[CodeType]:
    """Yield some code, and that of all the functions and classes that it defines."""
    yield code
    for constant in code.co_consts:
        if type(constant) is CodeType:
            yield from codes_in(constant)


def is_standard(module: object) -> bool:
    """Tell by its name whether a module is Python's or NumPy's."""
    package = str(module).partition(".")[0]
    return package in sys.stdlib_module_names or package == "numpy"


def is_users(module: object) -> bool:
    """Tell by its name whether a module is other than Python's, NumPy's and brushfire's.

    Those that the course kit lends to a learner's program count as part of that.
    """
    is_ours = str(module).partition(".")[0] == "brushfire" and not str(module).startswith(_LENT)
    return not (is_standard(module) or is_ours)


def without_guard(function: FunctionType) -> Any:
    """Return a `__repr__` without the wrapper that watches for objects which hold themselves."""
    code = function.__code__
    if not ("recursive_repr" in code.co_qualname and is_library_code(code) and code.co_freevars):
        return function
    return (function.__closure__ or ())[code.co_freevars.index("user_function")].cell_contents


def in_words(kind: type) -> str:
    """Return "an int" or "a list"."""
    name = _COMMON_NAMES.get(kind.__name__, kind.__name__)
    return f"{'an' if name[0].lower() in 'aeiou' else 'a'} {name}"


def can_be_changed(kind: type) -> bool:
    """Tell whether a class's attributes and bases can be assigned."""
    return kind.__flags__ & (_HEAP_TYPE | _IMMUTABLE_TYPE) == _HEAP_TYPE


def is_written_in_python(kind: type) -> bool:
    """Tell whether a class statement made a class."""
    return can_be_changed(kind) and not isinstance(vars(kind).get("__new__"), BuiltinFunctionType)


def is_plain(kind: type) -> bool:
    """Tell whether an object of a class is no more than its attributes."""
    bases = kind.__mro__[:-1]
    return kind is SimpleNamespace or all(
        (is_written_in_python(base) and not vars(base).keys() & _HOOKS)
        or base.__qualname__ == "Generic"
        for base in bases
    )


def is_plain_error(kind: type) -> bool:
    """Tell whether an exception of a class is no more than its `args` and its attributes."""
    written = [vars(base).keys() for base in kind.__mro__ if can_be_changed(base)]
    return (
        issubclass(kind, BaseException)
        and not issubclass(kind, (*_ELABORATE, StopIteration, BaseExceptionGroup))
        and all(names.isdisjoint((*_HOOKS, "__new__", "__setattr__")) for names in written)
    )


def is_named_tuple(kind: type) -> bool:
    """Tell whether a class is a named tuple, or derives from one, and reads as a tuple does."""
    readers = ("__iter__", "__getitem__", "__len__")
    return (
        issubclass(kind, tuple)
        and hasattr(kind, "_fields")
        and all(getattr(kind, name) is getattr(tuple, name) for name in readers)
    )


def has_identity(kind: Any) -> bool:
    """Tell whether the objects of a class are equal only to themselves."""
    return kind.__eq__ is object.__eq__ or kind is NoneType  # which has its own from Python 3.12


def has_written_equality(kind: type) -> bool:
    """Tell whether a class has an `__eq__` of the user's, or one that `dataclass` wrote."""
    code = getattr(kind.__eq__, "__code__", None)
    return code is not None and not is_library_code(code)


def is_dataclass_code(code: CodeType) -> bool:
    """Tell whether `dataclass` wrote some code. Its file is also that of `exec` and `python -c`."""
    return code.co_qualname.startswith("__create_fn__.")


def has_dataclass_method(kind: type, name: str) -> bool:
    """Tell whether `dataclass` wrote a method of a class."""
    code = getattr(getattr(kind, name), "__code__", None)
    return code is not None and is_dataclass_code(code)


def is_given(kind: type, name: str) -> bool:
    """Tell whether an attribute is a field that an `__init__` written by `dataclass` sets."""
    field = getattr(kind, "__dataclass_fields__", {}).get(name)
    is_written = has_dataclass_method(kind, "__init__")
    return bool(is_written and field and field.init and field._field_type.name == "_FIELD")


def is_hashable(thing: object) -> bool:
    """Tell whether a value can be hashed, with all that it holds."""
    try:
        hash(thing)
    except TypeError:
        return False
    return True


def is_frozen(kind: type) -> bool:
    """Tell whether a class is a frozen dataclass."""
    return bool(getattr(getattr(kind, "__dataclass_params__", None), "frozen", False))


def is_mutable(kind: type) -> bool:
    """Tell whether the objects of a class can change."""
    return not (issubclass(kind, _IMMUTABLE) or is_frozen(kind) or kind.__module__ == "numpy") or (
        kind.__name__ == "ndarray"
    )


def fields_of(value: Any) -> tuple[str, ...]:
    """Return the names of the attributes that an object holds, in sorted order."""
    slots = copyreg._slotnames(type(value))  # type: ignore[attr-defined]
    held = [name for name in slots if hasattr(value, name)]
    return tuple(sorted([*held, *getattr(value, "__dict__", ())]))


def has_aliases(value: Any) -> bool:
    """Tell whether a value holds one list, set, dict or object in two places."""
    things = [id(thing) for thing in things_in(value)]
    return len(set(things)) < len(things)


def classes_within(value: Any) -> frozenset[type]:
    """Return the classes of the objects in a value that are equal only to themselves."""
    return frozenset(type(each) for each in things_in(value) if has_identity(type(each)))


def things_in(value: Any) -> Iterator[Any]:
    """Yield all that can change in a value, and more than once what is held more than once."""
    visits = Counter[int]()
    waiting = [value]
    while waiting:
        thing = waiting.pop()
        if can_change := is_mutable(type(thing)) and not callable(thing):
            yield thing
        # What cannot change is opened twice, which shows shared parts and still ends a cycle.
        visits[id(thing)] += 1
        if visits[id(thing)] > (1 if can_change else 2) or isinstance(thing, type | Enum):
            continue
        if isinstance(thing, tuple | list | dict | deque):
            waiting += thing.values() if isinstance(thing, dict) else thing
        elif type(thing) is not object and is_plain(type(thing)):
            waiting += [getattr(thing, name) for name in fields_of(thing)]


def instance(kind: type, names: Sequence[str], values: Sequence[Any]) -> Any:
    """Make an object with some attributes."""
    made: Any = kind() if kind is SimpleNamespace else object.__new__(kind)
    for name, value in zip(names, values, strict=True):
        object.__setattr__(made, name, value)
    return made


class _Field:
    """Stands for an attribute, and allows nothing but `==` with its twin."""

    def __init__(self, name: str, differing: str | None, compared: set[str]) -> None:
        self.name, self.differing, self.compared = name, differing, compared

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, _Field) or other.name != self.name:
            raise TypeError
        self.compared.add(self.name)
        return self.name != self.differing

    def _refuse(self, *_: object) -> Any:
        raise TypeError

    __bool__ = __hash__ = __repr__ = __str__ = __format__ = _refuse


def _compared(kind: type, names: tuple[str, ...], equal: Any) -> tuple[str, ...] | None:
    def are_equal(differing: str | None, compared: set[str]) -> object:
        twins = ([_Field(name, differing, compared) for name in names] for _ in range(2))
        return equal(*(instance(kind, names, fields) for fields in twins))

    compared: set[str] = set()
    try:
        is_exact = are_equal(None, compared) is True and all(
            are_equal(name, set()) is False for name in compared
        )
    except Exception:
        return None
    return tuple(name for name in names if name in compared) if is_exact else None


def compared_fields(kind: Any, names: tuple[str, ...]) -> tuple[str, ...]:
    """Return the attributes that make two objects equal, or raise `Unpackable`.

    That `__eq__` asks for those to be equal, and for no more, is proved by running it on stand-ins.
    """
    if kind.__hash__ is object.__hash__ and has_written_equality(kind):
        raise Unpackable(f"{kind.__name__} has an __eq__, but is hashed by identity: give key=")
    compared = _compared(kind, names, kind.__eq__)
    if compared is None:
        raise Unpackable(
            f"the __eq__ of {kind.__name__} does more than compare attributes:"
            " give key= a function that returns what makes two states the same"
        )
    return compared
