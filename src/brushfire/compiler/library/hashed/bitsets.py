"""A frozenset as a bit for each item that it may hold."""

from array import array
from typing import Any

from brushfire.compiler.library.hashed.direct import Cells
from brushfire.compiler.library.hashed.entries import seek
from brushfire.compiler.library.hashed.members import Members, as_key, digest_of, members_of
from brushfire.compiler.library.hashing import compares_as_tuple
from brushfire.compiler.library.order import SHUFFLED, Role, has_fields, is_alike, role
from brushfire.compiler.library.primitives import (
    deoptimise,
    instruction,
    is_fixed,
    is_known,
    learn,
    peek,
    places,
    representation,
    select,
    separately,
)
from brushfire.compiler.library.table import Items, exports, folded, inline, machine
from brushfire.compiler.program import classes
from brushfire.compiler.program.refusals import STRAY_ITEM
from brushfire.compiler.program.watches import Watches
from brushfire.compiler.types.heap import NAME
from brushfire.compiler.types.representations import Value

_OUTSIDER, _UNLIKE = 1, 2  # an item is not in the universe, or only an equal one is
Words = tuple[int, ...]


@machine
class BitSet(Value, represents=frozenset):
    """The `universe` is a constant tuple of items, or a constant with one as its `universe`."""

    universe: Any
    words: Any

    def __len__(self) -> int:
        count = 0
        for word in self.words:
            count += instruction("count_ones", word)
        return count

    def __bool__(self) -> bool:
        bits = 0
        for word in self.words:
            bits |= word
        return bits != 0

    def __contains__(self, item: Any, /) -> bool:
        return self.__holds__(as_key(item))

    def __holds__(self, key: Any) -> bool:
        return meets(self, (key,))

    def __iter__(self) -> Any:
        learn(None, SHUFFLED)
        return UnorderedBits(self.universe, self.words)

    def __members__(self) -> Any:
        return BitWalk(self.universe, self.words)

    def __digest__(self) -> int:
        return digest_of(self)


def _members_in(universe: Any, words: Words) -> frozenset[Any]:
    items = enumerate(_items_in(universe))
    return frozenset(item for place, item in items if words[place >> 6] >> place % 64 & 1)


exports(BitSet)(lambda fields: map(_members_in, *map(fields.column, BitSet.__fields__)))


@machine
class BitWalk(Value):
    """An iterator over the items whose bits are left."""

    universe: Any
    words: Any

    @inline
    @role(Role.WALKS)
    def __step__(self) -> Any:
        place, rest = -1, ()
        for at in places(self.words):
            word = self.words[at]
            is_first = (place < 0) & (word != 0)
            place = select(is_first, 64 * at + instruction("trailing_zeros", word), place)
            rest += (select(is_first, word & (word - 1), word),)  # type: ignore[assignment]
        if place < 0:
            return None
        return _listed(self.universe).items[place], representation(self)(self.universe, rest)


class UnorderedBits(BitWalk):
    """One that the user's code may draw on."""

    is_unordered = True


def bits_in(universe: Any, members: Any) -> Words | None:
    """Return the words for any set, unless it has an item that is not the universe's own."""
    words, strays = _bits(universe, members, True)
    return None if strays else words


def united(bits: BitSet, items: Items) -> BitSet:
    """Return a union."""
    return _combined("or", bits, items, _OUTSIDER | _UNLIKE)


def unshared(bits: BitSet, items: Items) -> BitSet:
    """Return a symmetric difference."""
    return _combined("xor", bits, items, _OUTSIDER | _UNLIKE)


def common(bits: BitSet, items: Items) -> BitSet:
    """Return an intersection, which may have the items of either side."""
    return _combined("and", bits, items, _UNLIKE)


def left_over(bits: BitSet, items: Items) -> BitSet:
    """Return a difference."""
    shared = _combined("and", bits, items, 0)
    return BitSet(bits.universe, _merged("xor", bits.words, shared.words))


def meets(bits: BitSet, items: Items) -> bool:
    """Tell whether any of some items is a member."""
    return bool(_combined("and", bits, items, 0))


@machine
def covers(bits: BitSet, items: Items) -> bool:
    """Tell whether all of some items are members."""
    words, strays = _bits(bits.universe, items, False)
    lacking = strays & _OUTSIDER
    for at in places(words):
        lacking |= words[at] & ~bits.words[at]
    return not lacking


def is_foreseen(members: Any) -> bool:
    """Tell whether a set's bits are had without a look at its items."""
    return isinstance(members, Members) and members.origin is not None


@inline
def _combined(operation: str, bits: BitSet, items: Items, forbidden: Any) -> BitSet:
    words, strays = _bits(bits.universe, items, forbidden != 0)
    if strays & forbidden:
        deoptimise(STRAY_ITEM)
    return BitSet(bits.universe, _merged(operation, bits.words, words))


@inline
def _merged(operation: str, a: Words, b: Words) -> Words:
    words: Words = ()
    for at in places(a):
        words += (instruction(operation, a[at], b[at]),)
    return words


@inline
@machine
def _bit(like: Words, place: int) -> Words:
    """Return words with one bit, or with none if its place is negative."""
    words: Words = ()
    for at in places(like):
        words += (select(place >> 6 == at, 1 << (place & 63), 0),)
    return words


@role(Role.REDUCES)
def _bits(universe: Any, items: Items, minds_likeness: Any) -> tuple[Words, int]:
    """Return the bits of those items that equal the universe's, and which strays there are."""
    if isinstance(items, BitSet) and _are_same(universe, items.universe):
        return items.words, 0
    if isinstance(items, Members) and (origin := items.origin) is not None:
        return _foreseen(_bits_of_all(universe, origin), items.number)
    if is_known(items) and _is_settled(items):
        if type(items) is tuple and len(items) == 1:
            learn(None, (NAME, items[0]))
        return _bits_of(universe, items)
    words, strays = _no_bits(universe), 0
    for item in members_of(items):
        place, stray = separately(_sought, item, universe, minds_likeness)
        words, strays = _merged("or", words, _bit(words, place)), strays | stray
    return words, strays


@inline
@machine
def _foreseen(table: Any, number: int) -> tuple[Words, int]:
    cells, indices, has_strays = table
    row, words = cells.at + 8 * (len(indices) + has_strays) * number, ()
    for at in indices:
        words += (peek(row + 8 * at),)  # type: ignore[assignment]
    return words, peek(row + 8 * len(indices)) if has_strays else 0


def _sought(item: Any, universe: Any, minds_likeness: Any) -> tuple[int, int]:
    """Return an item's place or -1, and which kind of stray it is."""
    table = _places(universe, len(item) if is_fixed(item) else None)
    if (at := seek(table, item)) < 0:
        return -1, _OUTSIDER
    is_unlike = minds_likeness and not is_alike(table.key_at[at], item)
    return table.value_at[at], _UNLIKE if is_unlike else 0


def _likeness(thing: Any) -> Any:
    """Return what is equal for constants that are the same in every way."""
    if isinstance(thing, tuple | frozenset):
        parts = map(_likeness, thing)
        return type(thing), tuple(parts) if isinstance(thing, tuple) else frozenset(parts)
    if has_fields(type(thing)):
        return type(thing), _likeness(tuple(getattr(thing, n) for n in classes.fields_of(thing)))
    return type(thing), repr(thing) if thing == 0 or isinstance(thing, complex) else thing


def _items_in(universe: Any) -> tuple[Any, ...]:
    return universe if isinstance(universe, tuple) else universe.universe


def _once(watches: Watches, make: Any, *subjects: Any) -> Any:
    """Return the same table for the same question, so that it is imported only once."""
    return watches.once((make.__code__, *map(id, subjects)), lambda: (make(), subjects))[0]


@folded
def _places(watches: Watches, universe: Any, count: int | None) -> Any:
    """Tuples of another length than `count` are left out, so that the rest can be fixed."""
    items = _items_in(universe)

    def make() -> dict[Any, int]:
        return {
            item: place
            for place, item in enumerate(items)
            if count is None or not compares_as_tuple(type(item)) or len(item) == count
        }

    return _once(watches, make, items, count)


@folded
def _listed(watches: Watches, universe: Any) -> Any:
    items = _items_in(universe)
    return _once(watches, lambda: list(items), items)


@folded
def _no_bits(universe: Any) -> Words:
    return (0,) * -(-len(_items_in(universe)) // 64)


@folded
def _are_same(universe: Any, other: Any) -> bool:
    return universe is other or _likeness(_items_in(universe)) == _likeness(_items_in(other))


@folded
def _is_settled(items: Any) -> bool:
    return type(items) in (tuple, frozenset) and not any(True for _ in classes.things_in((*items,)))


@folded
def _bits_of(watches: Watches, universe: Any, members: Any) -> tuple[Words, int]:
    items, place_of, mask, strays = _items_in(universe), _places(watches, universe, None), 0, 0
    for item in watches.items(members):
        if (place := place_of.get(item)) is None:
            strays |= _OUTSIDER
        else:
            mask |= 1 << place
            strays |= _UNLIKE * (_likeness(item) != _likeness(items[place]))
    words = (mask >> at for at in range(0, len(items), 64))
    return tuple((word + 2**63) % 2**64 - 2**63 for word in words), strays


@folded
def _bits_of_all(watches: Watches, universe: Any, origin: Any) -> Any:
    """Return a row of words for each set, their indices, and whether the strays follow them."""

    def make() -> tuple[Cells, Words, bool]:
        rows = [_bits_of(watches, universe, each) for each in origin().tables]
        has_strays = any(strays for _, strays in rows)
        words = (word for own, strays in rows for word in (*own, *[strays] * has_strays))
        return Cells(array("q", words)), tuple(range(len(rows[0][0]))), has_strays

    return _once(watches, make, _items_in(universe), origin)
