"""Writes the code that makes a value from its slots."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache, singledispatchmethod

from brushfire.compiler.library.hashed.bitsets import BitSet
from brushfire.compiler.library.sequences.lists import list_of
from brushfire.compiler.library.text.strings import spelt
from brushfire.compiler.library.text.words import MOST_PACKED
from brushfire.compiler.program import classes
from brushfire.compiler.types.representations import VarTuple
from brushfire.search.rules.forms.slots import Block
from brushfire.search.rules.forms.writing import Script, indices, is_written_out, plus
from brushfire.search.states.dicts import Dict
from brushfire.search.states.numbers import BOOLS, FLOATS, Number
from brushfire.search.states.records import Record
from brushfire.search.states.sequences import Sequence
from brushfire.search.states.sets import Bits
from brushfire.search.states.symbols import Symbol
from brushfire.search.states.text import Letter, codes_of
from brushfire.search.states.tree import NOTHING, Type, Union

MOST_FIXED = 4  # a longer tuple of like items lies in memory, where loops over it stay short


@lru_cache(maxsize=64)
def universe_of(kind: Bits) -> Callable[[], None]:
    """Return a constant that names a universe. A function stays known where two sets meet."""

    def named() -> None: ...

    vars(named)["universe"] = kind.universe
    return named


class Loader:
    """Gives an expression for the value of a type at an address."""

    def __init__(self, script: Script, has_bitsets: bool) -> None:
        self._script, self._name, self._has_bitsets = script, script.constant, has_bitsets
        self._alphabets: dict[Letter, Block] = {}

    @singledispatchmethod
    def load(self, kind: Type, at: str) -> str:
        raise NotImplementedError

    @load.register
    def _number(self, kind: Number, at: str) -> str:
        if kind.span is None:
            value = f"instruction('bits_float', {at}[0])"
        elif kind.kind in FLOATS:
            value = f"instruction('int_to_float', {at}[0])"
            value = f"select({at}[1] != 0, -0.0, {value})" if kind.is_signed else value
        elif kind.kind in BOOLS:
            value = f"({at}[0] != 0)"
        else:
            value = f"{at}[0]" if kind.limbs == 1 else f"load_wide({at}, {kind.limbs})"
        return value if kind.kind in (int, bool, float) else f"{self._name(kind.kind)}({value})"

    @load.register
    def _symbol(self, kind: Symbol, at: str) -> str:
        if len(kind.members) == 1:
            return self._name(kind.members[0])
        place = f"instruction('bounded', {at}[0], 0, {len(kind.members) - 1})"
        return f"{self._name(kind.members)}[{place}]"

    @load.register
    def _letter(self, kind: Letter, at: str) -> str:
        """A letter is loaded as its code."""
        return f"peek({self._codes(kind)}.address + 8 * {at}[0])"

    def _codes(self, kind: Letter) -> str:
        return self._name(self._alphabets.setdefault(kind, Block(codes_of(kind.alphabet))))

    def _text(self, kind: Record | Sequence, at: str) -> str:
        whole = Sequence.of(kind)
        letter, is_alike = whole.item, set(kind.parts) == {whole.item}
        if not (is_alike and isinstance(letter, Letter) and max(letter.alphabet or "\0") <= "\xff"):
            return f"{self._name(spelt)}({self._items(kind, at)})"
        codes = self._codes(letter)
        if whole.is_fixed and whole.capacity <= MOST_PACKED:
            return f"load_known_text({at}, {indices(whole.capacity)}, {codes})"
        if whole.is_fixed:
            return f"load_text({at}, {whole.capacity}, {codes})"
        return f"load{'_short' * (whole.capacity <= 8)}_text({at} + 1, {at}[0], {codes})"

    @load.register
    def _record(self, kind: Record, at: str) -> str:
        if kind.names is not None:
            return self._call("object", kind, at, self._object(kind))
        if kind.kind is complex:
            return f"complex({', '.join(self._parts(kind.items, at))})"
        if classes.is_named_tuple(kind.kind):
            return f"named_tuple({self._name(kind.kind)}, {self._fixed(kind, at)})"
        return self._series(kind, at)

    @load.register
    def _sequence(self, kind: Sequence, at: str) -> str:
        return self._series(kind, at)

    def _series(self, kind: Record | Sequence, at: str) -> str:
        if kind.kind is str:
            return self._text(kind, at)
        items = self._items(kind, at)
        if kind.kind is list and not items.startswith("("):  # they are in memory, and new
            return f"loaded({self._name(list_of)}({items}))"
        return self._made(kind.kind, items)

    @load.register
    def _bits(self, kind: Bits, at: str) -> str:
        words = "".join(f"{at}[{word}], " for word in range(kind.slots))
        bits = f"{self._name(BitSet)}({self._name(universe_of(kind))}, ({words}))"
        if not kind.universe:
            return self._made(kind.kind, "()")
        if not self._has_bitsets:
            return self._made(kind.kind, f"iter({bits})")
        return bits if kind.kind is frozenset else self._made(set, bits)

    @load.register
    def _dict(self, kind: Dict, at: str) -> str:
        keys, values = (
            self._items(kind.keys, at),
            self._items(kind.values, plus(at, kind.keys.slots)),
        )
        pairs = f"zip({keys}, {values})"
        if kind.kind is defaultdict:
            pairs = f"{self.load(kind.factory, plus(at, kind.slots - 1))}, {pairs}"
        elif kind.kind is not dict:
            pairs = f"dict({pairs})"
        return self._made(kind.kind, pairs)

    @load.register
    def _union(self, kind: Union, at: str) -> str:
        def body() -> Iterator[str]:
            for tag, (option, place) in enumerate(zip(kind.options, kind.places, strict=True)):
                test = f"if at[0] == {tag}: " * (tag < len(kind.options) - 1)
                yield f"{test}return {self.load(option, plus('at', place.start))}"

        return self._call("option", kind, at, body())

    def _call(self, job: str, kind: Type, at: str, body: Iterator[str]) -> str:
        return f"{self._script.function((f'load_{job}', kind), 'at', lambda: body)}({at})"

    def _made(self, kind: type, items: str) -> str:
        made = items if kind is tuple else f"{self._name(kind)}({items})"
        return f"loaded({made})" if classes.is_mutable(kind) else made

    def _object(self, kind: Record) -> Iterator[str]:
        yield f"made = new({self._name(kind.kind)})"
        for name, part in zip(kind.names or (), self._parts(kind.items, "at"), strict=True):
            yield f"set_field(made, {name!r}, {part})"
        yield "return loaded(made)"

    def _parts(self, items: tuple[Type, ...], at: str) -> Iterator[str]:
        first = 0
        for item in items:
            yield self.load(item, plus(at, first))
            first += item.slots

    def _fixed(self, kind: Record, at: str) -> str:
        return f"({''.join(f'{part}, ' for part in self._parts(kind.items, at))})"

    def _items(self, kind: Type, at: str) -> str:
        """Give the items of a record or of a sequence as a tuple."""
        if isinstance(kind, Record):
            ways = {self.load(item, "at") for item in set(kind.items)}
            if len(kind.items) <= MOST_FIXED or len(ways) > 1 or not kind.slots:
                return self._fixed(kind, at)
            kind = Sequence(tuple, kind.items[0], len(kind.items), is_fixed=True)
        assert isinstance(kind, Sequence)
        if not kind.capacity or kind.item == NOTHING:
            return "()"
        return self._call("items", kind, at, self._loop(kind))

    def _loop(self, kind: Sequence) -> Iterator[str]:
        item = self.load(kind.item, f"(first + index * {kind.item.slots})")
        yield f"length = {kind.capacity if kind.is_fixed else 'at[0]'}"
        yield f"items, index, first = allocate(length), 0, {plus('at', not kind.is_fixed)}"
        if is_written_out(kind):
            yield f"for index in {indices(kind.capacity)}: items[index] = {item}"
        else:
            yield f"while index < length: items[index], index = {item}, index + 1"
        yield f"return {self._name(VarTuple)}(items, length)"
