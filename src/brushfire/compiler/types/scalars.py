"""Numbers and constants. Equal types are one object, so `is` compares them."""

from collections.abc import Hashable
from typing import Any, ClassVar
from weakref import WeakValueDictionary

from brushfire.compiler.program.refusals import Obstacle

_LONGEST_COMPARED, _DEEPEST_COMPARED = 64, 4
_BY_VALUE = frozenset((int, str, bytes, bool))
_BY_TEXT = frozenset((float, complex, range))


class Type:
    """A set of Python values.

    Attributes:
        kind: The class of its values: Python's own, or the library's that represents it.
        family: Two types of one family join into one. Those of several join into a union.
        depth: How deeply records are nested in it.
        has_addresses: Whether its values may refer to the heap, other than as plain integers.
    """

    kind: Any = None
    family: Hashable = None
    depth = 0
    has_addresses = False


class Scalar(Type):
    """An integer of 64 bits, a bool or a float."""

    def __init__(self, kind: type) -> None:
        self.kind = self.family = kind

    def __repr__(self) -> str:
        return str(self.kind.__name__)


INT, BOOL, FLOAT = Scalar(int), Scalar(bool), Scalar(float)


class Const(Type):
    """One value, which is known while compiling and so needs no word."""

    _made: ClassVar[WeakValueDictionary[Hashable, "Const"]] = WeakValueDictionary()
    value: Any

    def __new__(cls, value: Any) -> "Const":
        if (made := cls._made.get(key := _likeness(value, 0))) is None:
            made = cls._made[key] = super().__new__(cls)
            made.value, made.kind, made.family = value, type(value), id(value)
        return made

    def __repr__(self) -> str:
        is_short = self.kind in _BY_VALUE | _BY_TEXT or self.value is None
        name = getattr(self.value, "__name__", f"a {self.kind.__name__}")
        return f"<{f'{self.value!r:.40}' if is_short else name}>"


def _likeness(value: Any, depth: int) -> Hashable:
    """Return what is equal for two constants only if no program could tell them apart."""
    kind: Any = type(value)
    if kind in _BY_VALUE:
        return kind, value
    if kind in _BY_TEXT:
        return kind, repr(value)
    parts = (value.start, value.stop, value.step) if kind is slice else value
    if type(parts) is tuple and len(parts) <= _LONGEST_COMPARED and depth < _DEEPEST_COMPARED:
        return kind, *[_likeness(part, depth + 1) for part in parts]
    return kind, id(value)  # its class may be changed


class Unbound:
    """The class of `NO_VALUE`."""

    def __reduce__(self) -> str:
        return "NO_VALUE"


NONE, TRUE, FALSE = Const(None), Const(True), Const(False)
NO_VALUE = Unbound()
UNBOUND = Const(NO_VALUE)  # in a variable that has no value yet


class Opaque(Type):
    """The result of what did not compile. It may be carried along, but any use is refused."""

    family = "opaque"

    def __init__(self, obstacle: Obstacle) -> None:
        self.obstacle = obstacle

    def __repr__(self) -> str:
        return "opaque"
