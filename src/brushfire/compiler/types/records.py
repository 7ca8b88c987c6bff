"""Values that are held in registers, part by part: records, unions and paused generators."""

from collections.abc import Hashable, Iterable
from types import CodeType, MethodType
from typing import Any, ClassVar
from weakref import WeakValueDictionary

from brushfire.compiler.types.representations import VarTuple
from brushfire.compiler.types.scalars import Type


class Closure:
    """The kind of a record that is a function. Its parts are its cells and its two defaults."""

    def __init__(self, code: CodeType, namespace: dict[str, Any]) -> None:
        self.code, self.namespace, self.__name__ = code, namespace, code.co_name


class Record(Type):
    """Anything that cannot change and has a known number of parts."""

    _made: ClassVar[WeakValueDictionary[Hashable, "Record"]] = WeakValueDictionary()
    parts: tuple[Type, ...]

    def __new__(cls, kind: Any, parts: tuple[Type, ...]) -> "Record":
        if (made := cls._made.get((kind, parts))) is None:
            made = cls._made[kind, parts] = super().__new__(cls)
            made.kind, made.parts = kind, parts
            made.family = tuple if kind is tuple or kind is VarTuple else (kind, len(parts))
            if kind is MethodType:  # or a join would pair each function with the other's object
                made.family = kind, parts[0].family
            made.depth = 1 + max([part.depth for part in parts], default=0)
            made.has_addresses = any(part.has_addresses for part in parts)
        return made

    def __repr__(self) -> str:
        return f"{'' if self.kind is tuple else self.kind.__name__}({repr(list(self.parts))[1:-1]})"


class Union(Type):
    """A value of one of some types, each of another family. `union` makes them."""

    _made: ClassVar[WeakValueDictionary[Hashable, "Union"]] = WeakValueDictionary()
    options: tuple[Type, ...]

    def __new__(cls, options: tuple[Type, ...]) -> "Union":
        if (made := cls._made.get(options)) is None:
            made = cls._made[options] = super().__new__(cls)
            made.options, made.depth = options, max([each.depth for each in options], default=0)
            made.has_addresses = any(option.has_addresses for option in options)
        return made

    def __repr__(self) -> str:
        return " | ".join(map(repr, self.options)) or "nothing"


NOTHING = Union(())


def union(options: Iterable[Type]) -> Type:
    """Return the type that has some options. A single one stands for itself."""
    listed = tuple(options)
    return listed[0] if len(listed) == 1 else Union(listed)


def options_of(kind: Type) -> tuple[Type, ...]:
    """Return a union's options, or any other type alone."""
    return kind.options if type(kind) is Union else (kind,)


class Generator(Type):
    """A paused call of one generator function: where it will go on, and its live variables.

    `points` has, for each block at which it may go on, the name and the parameter of each variable.
    """

    has_addresses = True

    def __init__(self, function: Any) -> None:
        self.function, self.family = function, self
        self.points: dict[Any, list[tuple[int, Any]]] = {}

    def __repr__(self) -> str:
        return f"generator {self.function.name}"
