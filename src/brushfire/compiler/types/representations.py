"""The classes from which the library builds its own: what a value is made of, field by field.

The compiler itself knows numbers, tuples of known length and arrays. A string, a list or a dict is
a class in the library, which names the built-in class that it `represents`:

    class Complex(Value, represents=complex):
        real: float
        imag: float

Calling such a class with its fields makes one. A constant that is put in a field which is declared
as `int`, `float` or `bool` is forgotten, and in any other field of a `Value` it stays known.
"""

from typing import Annotated, Any, ClassVar, Generic, TypeVar, dataclass_transform

T = TypeVar("T")

Size = Annotated[
    int, "A field that stays known while it is small, and alike in all objects of a type."
]


@dataclass_transform(eq_default=False)
class Representation:
    """A class whose objects exist only in compiled code."""

    __represents__: ClassVar[type]
    __fields__: ClassVar[dict[str, Any]] = {}

    def __init_subclass__(cls, represents: type | None = None) -> None:
        inherited = getattr(cls, "__represents__", None)
        is_built_in = inherited is not None and not issubclass(inherited, Representation)
        cls.__represents__ = represents or (inherited if inherited and is_built_in else cls)
        cls.__fields__ = cls.__fields__ | cls.__annotations__


class Value(Representation):
    """Cannot change and has no identity. Its fields are held in registers."""


class Mutable(Representation):
    """Lies in the heap, and its fields may be assigned."""


class Array(Generic[T]):
    """The address of some items in the heap. It has no length, and no index is checked."""

    def __getitem__(self, index: int) -> T:
        raise NotImplementedError

    def __setitem__(self, index: int, item: T) -> None:
        raise NotImplementedError

    def __add__(self, count: int) -> "Array[T]":
        """Return the address so many items further on."""
        raise NotImplementedError


class VarTuple(Value, represents=tuple):
    """A tuple whose items lie in memory, because it is long or because its length varies."""

    items: Array[Any]
    length: Any


class FixedIterator(Value):
    """An iterator over a tuple of known length. While its `place` is known, loops are unrolled."""

    items: Any
    place: Any
