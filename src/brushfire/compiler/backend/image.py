"""Constants in memory. Code reaches them through a table, and so does not depend on them."""

from array import array
from collections.abc import Iterable, Sequence
from itertools import accumulate, repeat
from operator import itemgetter
from typing import Any, NamedTuple

from brushfire.compiler.backend.layout import SEALED_BIT, Layouts
from brushfire.compiler.backend.loading import Image
from brushfire.compiler.frontend.constants import Batch, Constants, chosen, sorts_of
from brushfire.compiler.library.table import Column, Rows, Words
from brushfire.compiler.program.watches import MISSING
from brushfire.compiler.types.heap import Heap
from brushfire.compiler.types.records import Record, Union
from brushfire.compiler.types.representations import VarTuple
from brushfire.compiler.types.scalars import BOOL, FLOAT, INT, Const, Type

_SPARE_BYTES = 16  # a word may be read from the last byte of some text

Words64 = Sequence[int]  # one word of each of some values. A float is its bits.


class Offset(int):
    """A place in the image, among integers. It becomes an address when the image is loaded."""


class _WithOffsets(list[int]):
    """Integers, some of which are `Offset`s."""


Source = Const | int | Heap  # a constant, the place of a cell that varies, or all objects of a type


class Table(NamedTuple):
    """What the code reads from the table of constants, in order, and the words that it expects."""

    layouts: Layouts
    entries: dict[tuple[Source, Type], list[int]]


class ImageWriter:
    """Writes values a column at a time, as their types direct."""

    def __init__(self, constants: Constants, layouts: Layouts) -> None:
        self._constants, self._layouts, self.table = constants, layouts, Table(layouts, {})
        self._words = array("q", [0])
        self._offsets: list[range] = []
        self._addresses: dict[int, int] = {}
        self._waiting: list[tuple[Batch, int]] = []
        self._written: list[Batch] = []
        self._slots: list[int] = _WithOffsets()

    def words_of(self, source: Source, kind: Type) -> list[int]:
        """Return a value's words as a type that holds it. An `Offset` is a place in the table."""
        if (source, kind) not in self.table.entries:
            words, is_known = self._own_words(source, kind), isinstance(source, Const)
            for place, word in enumerate(words):
                if type(word) is Offset or not is_known:
                    words[place] = Offset(len(self._slots))
                    self._slots.append(word)
            self.table.entries[source, kind] = words
        return self.table.entries[source, kind]

    def _own_words(self, source: Source, kind: Type) -> list[int]:
        kinds = self._layouts.words(kind)
        if isinstance(source, Heap):  # which they are is known only at the end
            return [0] * len(kinds)
        value = (
            source.value
            if isinstance(source, Const)
            else self._constants.varying[source].cell_contents
        )
        return self._one(value, kind)

    def _one(self, value: Any, kind: Type) -> list[int]:
        pairs = zip(self._columns([value], kind), self._layouts.words(kind), strict=True)
        return [Offset(word) if word_kind == "ptr" else word for (word,), word_kind in pairs]

    def write(self, table: Table) -> Image:
        """Write an image for code that has been written already."""
        for entry in table.entries:
            self.words_of(*entry)
        return self.finish()

    def finish(self) -> Image:
        """Write all that the constants lead to."""
        while self._waiting:
            self._write_batch(*self._waiting.pop())
        for (source, kind), places in self.table.entries.items():
            if isinstance(source, Heap):
                batches = (each for each in self._written if each.kind.leader is source.leader)
                things = tuple(thing for batch in batches for thing in batch.things)
                self._slots[places[0] : places[-1] + 1] = self._one(things, kind)
        table = self._reserve(len(self._slots))
        self._write(table, 1, [self._slots], ("i64",))
        return Image(self._words, self._offsets, table)

    def _reserve(self, count: int) -> int:
        first = len(self._words)
        self._words.frombytes(bytes(8 * count))
        return first

    def _write(self, first: int, stride: int, columns: list[Words64], kinds: Iterable[str]) -> None:
        for start, (column, kind) in enumerate(zip(columns, kinds, strict=True), first):
            places = range(start, start + stride * len(column), stride)
            if places:
                words = column if isinstance(column, array) else array("q", column)
                self._words[places.start : places.stop : stride] = words
            if kind == "ptr":
                self._offsets.append(places)
            elif type(column) is _WithOffsets:
                found = (
                    at for at, word in zip(places, column, strict=True) if type(word) is Offset
                )
                self._offsets += [range(at, at + 1) for at in found]

    def _columns(self, values: Any, kind: Any) -> list[Words64]:
        if not (count := len(self._layouts.words(kind))):
            return []
        if isinstance(values, Rows):
            return [self._arrays(values.rows, kind)]
        if isinstance(values, Words) and kind is INT:
            return [self._raw(values.words)]
        if not values:
            return [[]] * count
        if kind is INT or kind is BOOL:
            return [values]
        if kind is FLOAT:
            return [array("q", array("d", values).tobytes())]
        if type(kind) is Heap:
            return [self._objects(values)]
        return (
            self._of_union(values, kind) if type(kind) is Union else self._of_record(values, kind)
        )

    def _of_record(self, values: Sequence[Any], kind: Record) -> list[Words64]:
        parts: Iterable[Column]
        if kind.kind is VarTuple:
            parts = Rows(values), list(map(len, values))
        elif set(kind.parts) == {INT} and (axes := self._constants.watches.axes(values)):
            parts = axes
        elif issubclass(kind.kind, tuple):
            parts = (list(map(itemgetter(place), values)) for place in range(len(kind.parts)))
        else:
            sort = next(iter(sorts_of(values)))
            columns = self._constants.describe(sort, values)[1]
            parts = (_spread(columns[name], len(values)) for name in kind.kind.__fields__)
        return [
            each for pair in zip(parts, kind.parts, strict=True) for each in self._columns(*pair)
        ]

    def _of_union(self, values: Sequence[Any], kind: Union) -> list[Words64]:
        columns: list[Any] = [[0] * len(values) for _ in self._layouts.words(kind)]
        tags = {option.family: tag for tag, option in enumerate(kind.options)}
        for sort, places in sorts_of(values).items():
            some, where = chosen(values, places), places or range(len(values))
            if id(some[0]) in tags:
                _scatter(columns, [0], where, [[tags[id(each)] for each in some]])
                continue
            tag = tags[self._family(sort, some)]
            own = [0, *self._layouts.places(kind, kind.options[tag])]
            _scatter(
                columns, own, where, [[tag] * len(some), *self._columns(some, kind.options[tag])]
            )
        return columns

    def _family(self, sort: Any, values: Sequence[Any]) -> Any:
        if batch := self._constants.homes.get(id(values[0])):
            return batch.kind.family
        if sort in self._constants.importers:
            own = self._constants.describe(sort, values[:1])[0]
            return own, len(own.__fields__)
        return (sort, len(values[0])) if issubclass(sort, tuple) and sort is not tuple else sort

    def _raw(self, words: Sequence[int | bytes]) -> Words64:
        if bytes not in set(map(type, words)):
            return words  # type: ignore[return-value]
        return _WithOffsets(self._bytes(w) if isinstance(w, bytes) else w for w in words)

    def _bytes(self, data: bytes) -> Offset:
        start = Offset(8 * len(self._words))
        self._words.frombytes(data + bytes(-len(data) % 8 + _SPARE_BYTES))
        return start

    def _arrays(self, rows: Sequence[Sequence[Any]], kind: Heap) -> Words64:
        kinds = self._layouts.words(item := self._layouts.item(kind))
        columns = self._columns(self._constants.watches.flattened(rows), item)
        counts = list(map(len, rows))
        first = self._reserve(len(kinds) * sum(counts))
        self._write(first, len(kinds), columns, kinds)
        return list(accumulate(map((8 * len(kinds)).__mul__, counts), initial=8 * first))[:-1]

    def _objects(self, things: Sequence[Any]) -> Words64:
        addresses = self._addresses
        for thing in things if not addresses.keys() >= set(map(id, things)) else ():
            if id(thing) not in addresses:
                batch = self._constants.homes[id(thing)]
                size, count = self._layouts.shape(batch.kind).size, len(batch.things)
                self._waiting.append((batch, first := self._reserve(size * count)))
                places = range(8 * first, 8 * (first + size * count), 8 * size)
                addresses.update(zip(map(id, batch.things), places, strict=True))
        return list(map(addresses.__getitem__, map(id, things)))

    def _write_batch(self, batch: Batch, first: int) -> None:
        shape, count = self._layouts.shape(batch.kind), len(batch.things)
        flags, facts = [SEALED_BIT] * count, batch.kind.leader.facts
        self._written.append(batch)
        for name, column in batch.columns.items():
            if (kind := batch.kind.leader.fields.get(name)) is None:
                continue
            kinds = self._layouts.words(kind)
            if batch.kind.is_users:
                held = [place for place, each in enumerate(column) if each is not MISSING]
                columns: list[Any] = [[0] * count for _ in kinds]
                _scatter(
                    columns, range(len(kinds)), held, self._columns(chosen(column, held), kind)
                )
                for place in held:
                    flags[place] |= shape.bit(name)
            elif (fact := getattr(column, "only_for", None)) and fact not in facts:
                continue
            else:
                columns = self._columns(_spread(column, count), kind)
            self._write(first + shape.places[name], shape.size, columns, kinds)
        self._write(first, shape.size, [flags], ("i64",))


def _spread(column: Any, count: int) -> Column:
    """Return a column that is `Known` as any other, since its type may have widened."""
    return list(repeat(column.value, count)) if hasattr(column, "value") else column


def _scatter(
    columns: list[Any], targets: Iterable[int], places: Sequence[int], sources: list[Words64]
) -> None:
    for target, source in zip(targets, sources, strict=True):
        if type(source) is _WithOffsets:
            columns[target] = _WithOffsets(columns[target])
        for place, word in zip(places, source, strict=True):
            columns[target][place] = word
