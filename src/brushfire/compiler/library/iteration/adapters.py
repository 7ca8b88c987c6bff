"""The built-in iterators that wrap others: `enumerate`, `zip`, `map`, `filter` and `reversed`."""

from collections.abc import Iterator
from typing import Any

from brushfire.compiler.library.order import Role, role
from brushfire.compiler.library.primitives import (
    advance,
    allocate,
    deoptimise,
    instruction,
    is_fixed,
    is_known,
    iterator,
)
from brushfire.compiler.library.sequences.slices import word
from brushfire.compiler.library.table import SPREAD, Items, inline, machine, stands_for
from brushfire.compiler.types.representations import Value, VarTuple

_HIGHEST_START, _HIGHEST_NUMBER = 1 << 60, 1 << 61


@machine
class Enumerated(Value, represents=enumerate):
    """The rest of an `enumerate`, whose numbers are not below `low`."""

    source: Any
    number: int
    low: Any

    @inline
    def __step__(self) -> Any:
        step = advance(self.source)
        if step is None:
            return None
        number = instruction("bounded", self.number, self.low, _HIGHEST_NUMBER)
        return (number, step[0]), Enumerated(step[1], number + 1, self.low)


@stands_for(enumerate)
def enumerated(iterable: Items, start: Any = 0) -> Enumerated:
    if (start := word(start)) > _HIGHEST_START:
        deoptimise("enumerate() starts near the limit of 64 bits")
    return Enumerated(iterator(iterable), start, start if is_known(start) else -1 << 63)


class Zipped(Value, represents=zip):
    """The rest of a `zip` of a known number of iterators."""

    sources: Any
    is_strict: Any

    @inline
    def __step__(self) -> Any:
        row: Any = ()
        rests: Any = ()
        for source in self.sources:
            step = advance(source)
            if step is None:
                if self.is_strict:
                    _check_ends(len(row), self.sources[1:])
                return None
            row, rests = (*row, step[0]), (*rests, step[1])
        return (row, Zipped(rests, self.is_strict)) if row else None


def _check_ends(first_to_end: int, others: Any) -> None:
    if first_to_end:
        raise ValueError
    for source in others:
        if advance(source) is not None:
            raise ValueError


def iterators(iterables: Any) -> Any:
    """Return an iterator for each of a fixed tuple of iterables."""
    sources: Any = ()
    for each in iterables:
        sources += (iterator(each),)
    return sources


@stands_for(zip)
def zipped(*iterables: Items, strict: Any = False) -> Zipped:
    return Zipped(iterators(iterables), bool(strict))


def _columns(sources: Any, is_strict: Any) -> Iterator[Any]:
    while count := sources.length:
        row = allocate(count)
        for place in range(count):
            step = advance(sources.items[place])
            if step is None:
                if is_strict:
                    _check_ends(place, VarTuple(sources.items + 1, count - 1))
                return
            row[place], sources.items[place] = step
        yield VarTuple(row, count)


SPREAD[zip] = lambda rows, strict=False: _columns([iterator(row) for row in rows], bool(strict))


class Mapped(Value, represents=map):
    """The rest of a `map`, whose source gives one argument, or else rows of them."""

    function: Any
    source: Any
    has_rows: Any

    @inline
    @role(Role.WRAPS)
    def __step__(self) -> Any:
        step = advance(self.source)
        if step is None:
            return None
        try:
            item = self.function(*step[0]) if self.has_rows else self.function(step[0])
        except StopIteration:
            deoptimise("a function ended a map() by raising StopIteration")
        return item, Mapped(self.function, step[1], self.has_rows)


@stands_for(map)
def mapped(function: Any, first: Items, /, *others: Items) -> Mapped:
    if not others:
        return Mapped(function, iterator(first), False)
    return Mapped(function, Zipped((iterator(first), *iterators(others)), False), True)


@stands_for(filter)
def filtered(test: Any, items: Items, /) -> Iterator[Any]:
    return (item for item in items if (item if test is None else test(item)))


@machine
class Reversed(Value, represents=reversed):
    """The rest of a sequence, from a place down."""

    source: Any
    place: int

    @role(Role.WALKS)
    def __step__(self) -> Any:
        if self.place < 0:
            return None
        return self.source[self.place], Reversed(self.source, self.place - 1)


@stands_for(reversed)
def backwards(sequence: Any, /) -> Any:
    if hasattr(sequence, "__reversed__"):
        return sequence.__reversed__()
    if type(sequence) is tuple and is_fixed(sequence):
        return iterator(sequence[::-1])
    if not hasattr(sequence, "__getitem__"):
        raise TypeError
    return Reversed(sequence, len(sequence) - 1)
