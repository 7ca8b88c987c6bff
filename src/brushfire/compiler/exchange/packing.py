"""Writes Python's values in the forms that some code was compiled for."""

from array import array
from collections.abc import Iterable, Sequence
from itertools import accumulate, chain, compress, repeat
from operator import countOf, is_, is_not, itemgetter, or_
from typing import Any, NamedTuple

from brushfire.compiler.exchange import forms
from brushfire.compiler.exchange.forms import Form, Thing
from brushfire.compiler.library.table import (
    BIG,
    IMPORTERS,
    REGION_IMPORTERS,
    Column,
    Known,
    Rows,
    Words,
)
from brushfire.compiler.program import classes
from brushfire.compiler.program.definitions import ATOMS
from brushfire.compiler.program.moments import Moment
from brushfire.compiler.program.watches import MISSING
from brushfire.compiler.types.representations import VarTuple

Columns = list[Sequence[int]]  # each word of some values. A float is its bits.

_SPARE_BYTES = 16  # a word may be read from the last byte of some text
_LEAST, _BEYOND = -(1 << 63), 1 << 63


class Misfit(Exception):
    """A value is not of the form that the code expects."""


class Batch(NamedTuple):
    """Objects of one form, which lie side by side in a block."""

    form: Thing
    things: list[Any]
    block: "array[int]"


def merged(tags: Sequence[int], sources: Sequence[Iterable[Any]]) -> Iterable[Any]:
    """Take the next item from the source that each tag names."""
    return map(next, map([iter(each) for each in sources].__getitem__, tags))


class Packer:
    """Memory that holds the values of a moment, for as long as this lives.

    Attributes:
        batches: All the objects, each after one that leads to it.
        roots: The start and the end of each block that may come to point into the heap.
    """

    def __init__(self, moment: Moment) -> None:
        self._moment = moment
        self.batches: list[Batch] = []
        self.roots = array("q")
        self._blocks: list[array[int]] = []
        self._addresses: dict[Thing, dict[int, int]] = {}
        self._met: set[int] = set()
        self._done = 0

    def words(self, value: Any, form: Form) -> list[int]:
        """Return the words of a value, and write all that it leads to."""
        columns = self._columns([value], form)
        while self._done < len(self.batches):
            self._write(self.batches[self._done])
            self._done += 1
        return [word for (word,) in columns]

    def all_of(self, form: Form) -> tuple[Any, ...]:
        """Return the objects of a form that have been written."""
        return tuple(chain.from_iterable(e.things for e in self.batches if e.form is form))

    def _block(self, words: int, has_addresses: bool) -> tuple["array[int]", int]:
        self._blocks.append(block := array("q", [0]) * (words + 1))
        address = block.buffer_info()[0]
        self.roots.extend((address, address + 8 * words) if has_addresses and words else ())
        return block, address

    def _columns(self, values: Any, form: Any) -> Columns:
        if isinstance(values, Rows):
            return [self._arrays(values.rows, form)]
        if isinstance(values, Words):
            values = self._raw(values.words)
            if type(form) is forms.Number:
                return [values]
        if not len(values):
            return [[]] * form.words
        if type(form) is forms.Choice:
            return self._of_choice(values, form)
        if type(form) is forms.Constant:
            _require_constant(values, form.value)
            return []
        if form.sort is None or countOf(map(type, values), _class_of(form)) < len(values):
            raise Misfit
        return self._of_sort(values, form)

    def _of_sort(self, values: Sequence[Any], form: Any) -> Columns:
        """The values are known to be of the right class."""
        if type(form) is Thing:
            return [self._objects(values, form)]
        if type(form) is forms.Parts:
            parts = zip(self._parts(values, form), form.parts, strict=True)
            return [each for column, (_, part) in parts for each in self._columns(column, part)]
        if type(form) is forms.Constant:
            return self._columns(values, form)
        if form.sort is float:
            return [array("q", array("d", values).tobytes())]
        try:
            return [array("q", values)]
        except OverflowError:
            raise Misfit from None

    def _parts(self, values: Sequence[Any], form: forms.Parts) -> Iterable[Column]:
        if form.kind is VarTuple:
            return Rows(values), list(map(len, values))
        if issubclass(form.kind, tuple):
            has_more = form.kind.__dictoffset__ and any(map(vars, values))
            if has_more or countOf(map(len, values), len(form.parts)) < len(values):
                raise Misfit
            return (list(map(itemgetter(place), values)) for place in range(len(form.parts)))
        if form.sort is BIG and any(_LEAST <= each < _BEYOND for each in values):
            raise Misfit
        return self._imported(values, form).values()

    def _imported(self, values: Sequence[Any], form: forms.Parts | Thing) -> dict[str, Any]:
        importer = REGION_IMPORTERS.get(form.sort) or IMPORTERS.get(form.sort)
        kind, columns = importer(values, self._moment) if importer else (None, {})
        if kind is not form.kind:
            raise Misfit
        return {
            name: [column.value] * len(values) if isinstance(column, Known) else column
            for name in form.kind.__fields__  # type: ignore[attr-defined]
            for column in (columns[name],)
        }

    def _of_choice(self, values: Sequence[Any], form: forms.Choice) -> Columns:
        tags = _tags(values, form)
        sources: list[list[Any]] = [[repeat(0)] * len(form.options) for _ in range(form.words)]
        for tag in (present := set(tags)):
            if tag is None:
                raise Misfit
            option, places = form.options[tag]
            if type(option) is forms.Constant and option.sort not in (int, str, tuple):
                continue
            is_all = len(present) == 1
            some = values if is_all else list(compress(values, map(is_, tags, repeat(tag))))
            for place, column in zip(places, self._of_sort(some, option), strict=True):
                sources[place][tag] = column
        return [tags, *(_one_column(tags, present, each) for each in sources[1:])]

    def _raw(self, words: Sequence[Any]) -> Sequence[int]:
        """Copy any bytes among some words to a block, and give their addresses."""
        if isinstance(words, array | range) or bytes not in set(map(type, words)):
            return words
        texts = [e + bytes(-len(e) % 8 + _SPARE_BYTES) for e in words if type(e) is bytes]
        self._blocks.append(block := array("q", b"".join(texts)))
        addresses = accumulate(map(len, texts), initial=block.buffer_info()[0])
        return [next(addresses) if type(each) is bytes else each for each in words]

    def _arrays(self, rows: Sequence[Sequence[Any]], form: forms.Items) -> Sequence[int]:
        counts, size = list(map(len, rows)), form.item.words
        columns = self._columns(self._moment.flattened(rows), form.item)
        if size == 1 and type(block := columns[0]) is array and block and not form.has_addresses:
            self._blocks.append(block)
            address = block.buffer_info()[0]
        else:
            block, address = self._block(size * sum(counts), form.has_addresses)
            _lay(block, 0, size, columns)
        return list(accumulate(map((8 * size).__mul__, counts), initial=address))[:-1]

    def _objects(self, things: Sequence[Any], form: Thing) -> Sequence[int]:
        addresses, ids = self._addresses.setdefault(form, {}), list(map(id, things))
        new = dict(zip(ids, things, strict=True))
        for known in new.keys() & addresses.keys():
            del new[known]
        if new:
            if not (form.is_imported and self._met.isdisjoint(new)):  # it has another form too
                raise Misfit
            self._met.update(new)
            block, first = self._block(form.size * len(new), form.has_addresses)
            places = range(first, first + 8 * form.size * len(new), 8 * form.size)
            addresses.update(zip(new, places, strict=True))
            self.batches.append(Batch(form, list(new.values()), block))
        return list(map(addresses.__getitem__, ids))

    def _write(self, batch: Batch) -> None:
        form, things, block = batch
        if form.bits is None:
            for name, column in self._imported(things, form).items():
                first, field = form.fields[name]
                _lay(block, first, form.size, self._columns(column, field))
            return
        if form.has_no_others and {*chain(*map(classes.fields_of, things))}.difference(form.fields):
            raise Misfit
        flags: Iterable[int] = repeat(0, len(things))
        for name in form.read:
            column = self._moment.attributes(things, name)
            holds = list(map(is_not, column, repeat(MISSING)))
            if (name in form.sure and not all(holds)) or (name not in form.fields and any(holds)):
                raise Misfit
            if any(holds):
                first, field = form.fields[name]
                columns = self._columns(list(compress(column, holds)), field)
                spread = (_one_column(holds, set(holds), (repeat(0), each)) for each in columns)
                _lay(block, first, form.size, spread)
                flags = map(or_, flags, map(form.bits[name].__mul__, holds))
        _lay(block, 0, form.size, [list(flags)])


def _class_of(form: Form) -> type:
    return int if form.sort is BIG else form.sort


def _require_constant(values: Sequence[Any], wanted: Any) -> None:
    if not all(map(is_, values, repeat(wanted))):
        is_plain = type(wanted) in ATOMS or type(wanted) is tuple
        if not (is_plain and set(map(repr, values)) == {repr(wanted)}):
            raise Misfit


def _tags(values: Sequence[Any], form: forms.Choice) -> list[Any]:
    """Return the option that each value might be, or `None`."""
    options = [(tag, each) for tag, (each, _) in enumerate(form.options) if each.sort is not None]
    constants = {id(each.value): tag for tag, each in options if type(each) is forms.Constant}
    by_class = {
        each.sort: tag
        for tag, each in options
        if type(each) is not forms.Constant or each.value is None
    }
    tags = list(map(by_class.get, map(type, values)))
    if constants.keys() - {id(None)}:
        tags = list(map(constants.get, map(id, values), tags))
    if (big := by_class.get(BIG)) is None:
        return tags
    pairs = zip(values, tags, strict=True)
    return [big if type(e) is int and not _LEAST <= e < _BEYOND else tag for e, tag in pairs]


def _one_column(tags: Sequence[int], present: set[Any], sources: Sequence[Any]) -> Sequence[int]:
    if len(present) > 1:
        return list(merged(tags, sources))
    only = sources[tags[0]]
    return array("q", [0]) * len(tags) if type(only) is repeat else only


def _lay(block: "array[int]", first: int, stride: int, columns: Iterable[Sequence[int]]) -> None:
    for start, column in enumerate(columns, first):
        if len(column):
            words = column if type(column) is array else array("q", column)
            block[start : start + stride * len(column) : stride] = words
