"""Which machine words hold a value of each type. In memory every word takes eight bytes."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from brushfire.compiler.types import heap
from brushfire.compiler.types.heap import Heap
from brushfire.compiler.types.records import NOTHING, Generator, Record, Union
from brushfire.compiler.types.scalars import BOOL, FLOAT, INT, Type

Kinds = tuple[str, ...]  # of words, by LLVM's names

# The first of an object's flags: in rules, and in a region. The others say which attributes it has.
SEALED_BIT = CHANGED_BIT = 1
_MOST_ATTRIBUTES = 62


class Shape(NamedTuple):
    """An object in the heap: its words, and where each field begins. Flags, if any, come first."""

    size: int
    places: dict[str, int]
    has_flags: bool
    has_addresses: bool

    def bit(self, name: str) -> int:
        """Return the flag that says that an object of the user's holds an attribute."""
        return 2 << list(self.places).index(name)


class TooManyAttributes(Exception):
    """An object has more attributes than its flags can list."""


class Layouts:
    """Valid once all types have settled."""

    def __init__(self) -> None:
        self._words: dict[Type, Kinds] = {INT: ("i64",), BOOL: ("i1",), FLOAT: ("double",)}
        self._places: dict[Type, dict[Any, list[int]]] = {}
        self._shapes: dict[Heap, Shape] = {}

    def words(self, kind: Type) -> Kinds:
        """Return the kinds of the words of a value."""
        if (found := self._words.get(kind)) is None:
            found = self._words[kind] = self._lay_out(kind)
        return found

    def _lay_out(self, kind: Type) -> Kinds:
        if isinstance(kind, Record):
            return sum(map(self.words, kind.parts), ())
        if isinstance(kind, Union) and kind is not NOTHING:
            return self._overlaid(kind, [(each, self.words(each)) for each in kind.options])
        if isinstance(kind, Generator):
            return self._side_by_side(kind)
        return ("ptr",) if isinstance(kind, Heap) else ()

    def _overlaid(self, kind: Type, options: Iterable[tuple[Any, Kinds]]) -> Kinds:
        """A union is a tag, and then words that its options share."""
        pool: dict[tuple[str, int], int] = {}
        places = self._places[kind] = {}
        for option, words in options:
            used = Counter[str]()
            places[option] = []
            for word in words:
                used[word] += 1
                places[option].append(pool.setdefault((word, used[word]), len(pool) + 1))
        return "i64", *(word for word, _ in pool)

    def _side_by_side(self, kind: Generator) -> Kinds:
        """A generator is the number of its point, then its variables, which keep their words."""
        pool: dict[tuple[int, int, str], int] = {}
        places = self._places[kind] = {}
        for point, variables in kind.points.items():
            for place, (name, parameter) in enumerate(variables):
                words = enumerate(self.words(parameter.type))
                places[point, place] = [pool.setdefault((name, *w), len(pool) + 1) for w in words]
        return "i64", *(word for *_, word in pool)

    def places(self, kind: Type, member: Any) -> Sequence[int]:
        """Return which words hold an option of a union, or a variable of a generator."""
        self.words(kind)
        return self._places[kind][member]

    def part(self, kind: Record, place: int) -> slice:
        """Return which words hold a part of a record."""
        first = sum(len(self.words(each)) for each in kind.parts[:place])
        return slice(first, first + len(self.words(kind.parts[place])))

    def item(self, array: Heap) -> Type:
        """Return the type of an array's items."""
        return array.leader.fields.get(heap.ITEM, NOTHING)

    def has_addresses(self, kind: Type) -> bool:
        """Tell whether the collector must look into a value. Our own ints may be addresses."""
        if isinstance(kind, Record) and not (
            isinstance(kind.kind, type) and issubclass(kind.kind, tuple)
        ):
            return bool({"i64", "ptr"} & {*self.words(kind)})
        inner = kind.parts if isinstance(kind, Record) else getattr(kind, "options", ())
        return kind.has_addresses or any(map(self.has_addresses, inner))

    def shape(self, kind: Heap) -> Shape:
        """Return how an object lies in the heap."""
        if (found := self._shapes.get(kind := kind.leader)) is None:
            if len(kind.fields) > _MOST_ATTRIBUTES:
                raise TooManyAttributes(kind.kind)
            has_flags = kind.is_users or not kind.facts.isdisjoint((heap.IMPORTED, heap.SEALED))
            size, places = int(has_flags), {}
            for name, field in sorted(kind.fields.items()):
                places[name], size = size, size + len(self.words(field))
            is_opened = not kind.is_users or any(map(self.has_addresses, kind.fields.values()))
            found = self._shapes[kind] = Shape(max(size, 1), places, has_flags, is_opened)
        return found
