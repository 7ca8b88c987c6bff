"""Makes Python's values from those in memory, and brings imported objects up to date.

An object is first made blank and is filled later, so nothing here is as deep as the data is.
"""

import sys
from array import array
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, chain, compress, repeat
from operator import add, eq, rshift
from types import FunctionType
from typing import Any

from brushfire.compiler.backend.layout import CHANGED_BIT
from brushfire.compiler.exchange import forms
from brushfire.compiler.exchange.forms import Form, Thing
from brushfire.compiler.exchange.packing import Batch, merged
from brushfire.compiler.library.table import EXPORTERS
from brushfire.compiler.program import classes, insides
from brushfire.compiler.types.representations import VarTuple

Column = Callable[[int], Sequence[int]]  # gives one word of each of some values, by its place

# All of such an object is imported, so a new one would do as well.
_REPLACEABLE = (list, dict, set, deque, defaultdict, Counter, OrderedDict)


def foreign_in(roots: Iterable[Form]) -> str | None:
    """Say what in some forms cannot be unpacked, if anything. An imported object is there."""
    for form in forms.within(roots, lambda each: type(each) is not Thing or each.is_made):
        if type(form) is forms.Foreign:
            return form.what
        if type(form) is forms.Parts and hasattr(form.kind, "__represents__"):
            if form.kind is not VarTuple and form.kind not in EXPORTERS:
                return classes.in_words(form.sort)
        elif type(form) is Thing and form.is_made and form.sort.__name__ == "Contents":
            return "a cache that it has made"
    return None


def _at(addresses: Sequence[int]) -> Column:
    """Return the words of what lies at some addresses."""
    words, places = insides.memory().cast("q"), list(map(rshift, addresses, repeat(3)))
    return lambda place: list(map(words.__getitem__, map(add, places, repeat(place - 1))))


def _after(column: Column, first: int) -> Column:
    return lambda place: column(first + place)


def _split(items: list[Any], counts: Iterable[int]) -> list[list[Any]]:
    ends = list(accumulate(counts, initial=0))
    return [items] if len(ends) == 2 else list(map(items.__getitem__, map(slice, ends, ends[1:])))


class _Fields:
    """See `table.Fields`."""

    def __init__(
        self, unpacker: "Unpacker", fields: dict[str, tuple[int, Any]], column: Column, count: int
    ) -> None:
        self._unpacker, self._fields, self._column, self._count = unpacker, fields, column, count
        self.once_whole = unpacker.put_off.append

    def column(self, name: str) -> list[Any]:
        first, form = self._fields[name]
        return self._unpacker.values(form, _after(self._column, first), self._count)

    def rows(
        self, name: str, counts: Sequence[int], chosen: Sequence[Sequence[int]] | None = None
    ) -> list[list[Any]]:
        first, form = self._fields[name]
        return self._unpacker.rows(form.item, self._column(first), counts, chosen)

    def may_hold_objects(self, name: str) -> bool:
        inner = forms.within([self._fields[name][1]])
        return any(type(each) is Thing and each.bits is not None for each in inner)


class Unpacker:
    """Call `finish` before using any value that it has given. Python's collector should be off."""

    def __init__(self) -> None:
        self.put_off: list[Callable[[], object]] = []
        self._objects: dict[int, Any] = {}
        self._tuples: dict[tuple[int, int], Any] = {}
        self._waiting: deque[Callable[[], object]] = deque()
        self._is_linked: dict[Form, bool] = {}

    def take_back(self, batches: Iterable[Batch]) -> None:
        """Know the imported objects, and update those that have changed. This empties the batches.

        A container that nothing else holds is let go, and is made anew if anything leads to it.
        """
        for form, things, block in batches:
            step, first = 8 * form.size, block.buffer_info()[0]
            addresses: Sequence[int] = range(first, first + step * len(things), step)
            is_changed = [flags & CHANGED_BIT for flags in block[: -1 : form.size]]
            if form.sort in _REPLACEABLE:
                things.append([])
                *counts, fewest = map(sys.getrefcount, things)
                is_held = [count > fewest for count in counts]
                things[:], addresses, is_changed = (
                    list(compress(each, is_held)) for each in (things, addresses, is_changed)
                )
            self._objects.update(zip(addresses, things, strict=True))
            if any(is_changed):
                changed = (list(compress(each, is_changed)) for each in (addresses, things))
                self._fill_later(form, *changed)
            things.clear()

    def at(self, address: int, form: Form) -> Any:
        """Return the value that lies at an address."""
        return self.values(form, _at([address]), 1)[0]

    def finish(self) -> None:
        """Give all objects their contents."""
        while self._waiting:
            self._waiting.popleft()()
        while self.put_off:
            self.put_off.pop()()

    def values(self, form: Any, column: Column, count: int) -> list[Any]:
        """Return so many values."""
        if not count:
            return []
        if type(form) is forms.Constant:
            return [form.value] * count
        if type(form) is forms.Number:
            return _numbers(form.sort, column(0))
        if type(form) is Thing:
            return self._of_objects(form, column(0))
        if type(form) is forms.Choice:
            return self._of_choice(form, column, count)
        if type(form) is forms.Lambda:
            return [FunctionType(form.code, form.namespace)] * count
        if form.kind in EXPORTERS:
            make, named = (
                EXPORTERS[form.kind].make,
                zip(form.kind.__fields__, form.parts, strict=True),
            )
            return make(_Fields(self, dict(named), column, count), count)  # type: ignore[misc]
        if form.kind is VarTuple:
            (_, items), (first, length) = form.parts
            lengths = self.values(length, _after(column, first), count)
            return self._of_tuples(items, column(0), lengths)
        parts = [self.values(part, _after(column, first), count) for first, part in form.parts]
        rows = zip(*parts, strict=True) if parts else repeat((), count)
        if issubclass(form.kind, tuple):
            return list(rows if form.kind is tuple else map(tuple.__new__, repeat(form.kind), rows))
        return [form.kind(*row) for row in rows]

    def rows(
        self,
        item: Form,
        addresses: Sequence[int],
        counts: Sequence[int],
        chosen: Sequence[Sequence[int]] | None = None,
    ) -> list[list[Any]]:
        """Return the first items of some arrays, or those at some places among them."""
        starts, size = [address - 8 for address in addresses], item.words
        ends = map(add, starts, map((8 * size).__mul__, counts))
        pieces = list(map(insides.memory().__getitem__, map(slice, starts, ends)))
        words = memoryview(pieces[0] if len(pieces) == 1 else b"".join(pieces)).cast("q")
        if chosen is None:
            return _split(self.values(item, lambda at: words[at::size], sum(counts)), counts)
        pairs = zip(accumulate(counts, initial=0), chosen, strict=False)
        places = list(chain.from_iterable(map(first.__add__, some) for first, some in pairs))
        items = self.values(
            item, lambda at: list(map(words[at::size].__getitem__, places)), len(places)
        )
        return _split(items, map(len, chosen))

    def _of_choice(self, form: forms.Choice, column: Column, count: int) -> list[Any]:
        tags, found = list(column(0)), list[Any]([()] * len(form.options))
        for tag in (present := set(tags)):
            option, places = form.options[tag]
            if len(present) == 1:
                return self.values(option, lambda at: column(places[at]), count)  # noqa: B023
            is_it = list(map(eq, tags, repeat(tag)))
            found[tag] = self.values(
                option,
                lambda at: list(compress(column(places[at]), is_it)),  # noqa: B023
                sum(is_it),
            )
        return list(merged(tags, found))

    def _of_tuples(self, items: Any, addresses: Sequence[int], lengths: list[int]) -> list[Any]:
        """Tuples that link to each other are shared, and may be very deep."""
        if items not in self._is_linked:
            inner = forms.within([items.item], lambda each: type(each) is not Thing)
            self._is_linked[items] = items in inner
        keys = list(zip(addresses, lengths, strict=True))
        known = self._tuples if self._is_linked[items] else {}
        if new := [key for key in dict.fromkeys(keys) if key not in known]:
            starts, counts = zip(*new, strict=True)
            if self._is_linked[items]:
                made = list(map(insides.blank_tuple, counts))
                self._waiting.append(
                    lambda: list(
                        map(insides.fill_tuple, made, self.rows(items.item, starts, counts))
                    )
                )
            else:
                made = list(map(tuple, self.rows(items.item, starts, counts)))
            known.update(zip(new, made, strict=True))
        return list(map(known.__getitem__, keys))

    def _of_objects(self, form: Thing, addresses: Sequence[int]) -> list[Any]:
        if new := [each for each in dict.fromkeys(addresses) if each not in self._objects]:
            if form.bits is not None:
                base = next(e for e in form.kind.__mro__ if not classes.is_written_in_python(e))
                made: list[Any] = [base.__new__(form.kind) for _ in new]  # type: ignore[call-overload]
            elif make := EXPORTERS[form.kind].make:
                made = make(_Fields(self, form.fields, _at(new), len(new)), len(new))
            else:
                made = [form.sort() for _ in new]
            self._objects.update(zip(new, made, strict=True))
            self._fill_later(form, new, made)
        return list(map(self._objects.__getitem__, addresses))

    def _fill_later(self, form: Thing, addresses: list[int], things: list[Any]) -> None:
        self._waiting.append(lambda: self._fill(form, addresses, things))

    def _fill(self, form: Thing, addresses: list[int], things: list[Any]) -> None:
        column = _at(addresses)
        flags = column(0) if form.bits is not None else ()
        for name in form.assigned if form.bits is not None else ():
            holds = [each & form.bits[name] for each in flags]  # type: ignore[index]
            first, field = form.fields[name]
            some = list(compress(addresses, holds))
            values = self.values(field, _after(_at(some), first), len(some))
            deque(map(object.__setattr__, compress(things, holds), repeat(name), values), 0)
        if exporter := next(filter(None, map(EXPORTERS.get, form.kind.__mro__)), None):
            exporter.fill(_Fields(self, form.fields, column, len(things)), things)  # type: ignore[misc]


def _numbers(sort: type, words: Sequence[int]) -> list[Any]:
    if sort is bool:  # only the lowest bit is written
        return [word & 1 == 1 for word in words]
    if sort is float:
        return array("d", array("q", words).tobytes()).tolist()
    return words.tolist() if isinstance(words, memoryview) else list(words)
