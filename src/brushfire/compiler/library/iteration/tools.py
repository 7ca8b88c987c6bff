"""`itertools`, but for its products and selections.

Python calls `iter` and checks arguments at once. So a function here starts a generator, or is a
generator expression, which does as much for its first iterable.
"""

import itertools
import operator
from collections.abc import Iterator
from typing import Any

from brushfire.compiler.library.iteration.adapters import Mapped, iterators
from brushfire.compiler.library.primitives import (
    MISSING,
    advance,
    deoptimise,
    forget,
    is_known,
    iterator,
)
from brushfire.compiler.library.sequences.slices import word
from brushfire.compiler.library.sequences.tuples import matches
from brushfire.compiler.library.table import SPREAD, Items, methods, stands_for
from brushfire.compiler.types.representations import Mutable, Value


class Count(Value, represents=itertools.count):
    """The numbers from one on."""

    number: Any
    step: Any

    def __step__(self) -> Any:
        return self.number, Count(operator.add(self.number, self.step), self.step)


@stands_for(itertools.count)
def count(start: Any = 0, step: Any = 1) -> Count:
    if type(start) not in (int, float, complex) or type(step) not in (int, float, complex):
        deoptimise("count() was given an unusual kind of number")
    return Count(forget(start), step)


@stands_for(itertools.repeat)
def repeat(object: Any, times: Any = MISSING) -> Iterator[Any]:
    return (object for _ in (itertools.count() if times is MISSING else range(times)))


def _cycle(items: Items) -> Iterator[Any]:
    seen = []
    for item in items:
        seen.append(item)
        yield item
    while seen:
        yield from seen


@stands_for(itertools.cycle)
def cycle(items: Items, /) -> Iterator[Any]:
    return _cycle(iterator(items))


@stands_for(itertools.filterfalse)
def filter_false(test: Any, items: Items, /) -> Iterator[Any]:
    return (item for item in items if not (item if test is None else test(item)))


@stands_for(itertools.compress)
def compress(data: Items, selectors: Items) -> Iterator[Any]:
    return (item for item, is_kept in zip(data, selectors, strict=False) if is_kept)


@stands_for(itertools.starmap)
def star_map(function: Any, rows: Items, /) -> Mapped:
    return Mapped(function, iterator(rows), True)


def _flattened(iterables: Items) -> Iterator[Any]:
    return (item for items in iterables for item in items)


@stands_for(itertools.chain)
def chain(*iterables: Any) -> Iterator[Any]:
    for items in iterables:
        yield from items


stands_for(methods(itertools.chain, "from_iterable"))(lambda _, items, /: _flattened(items))
SPREAD[itertools.chain] = _flattened


def _sliced(source: Items, start: int, stop: Any, step: Any) -> Iterator[Any]:
    if stop is not None and start == 0 and stop == 0:
        return
    for place, item in enumerate(source):
        if place == start and (stop is None or place < stop):
            yield item
            start += step
            start = stop if stop is not None and start > stop else start
        if stop is not None and place + 1 >= stop and place + 1 >= start:
            return


@stands_for(itertools.islice)
def islice(items: Items, first: Any, /, *others: Any) -> Iterator[Any]:
    start, stop, step = (first, *others, None)[:3] if others else (None, first, None)
    if len(others) > 2:
        raise TypeError
    for bound, least in (start, 0), (stop, 0), (step, 1):
        if bound is not None and not (hasattr(bound, "__index__") and word(bound) >= least):
            raise ValueError
    stop = None if stop is None else word(stop)
    start, step = 0 if start is None else word(start), 1 if step is None else word(step)
    return _sliced(iterator(items), start, stop, step)


def _taken(test: Any, items: Items) -> Iterator[Any]:
    for item in items:
        if not test(item):
            return
        yield item


@stands_for(itertools.takewhile)
def take_while(test: Any, items: Items, /) -> Iterator[Any]:
    return _taken(test, iterator(items))


def _left(test: Any, items: Items) -> Iterator[Any]:
    has_begun = False
    for item in items:
        has_begun = has_begun or not test(item)
        if has_begun:
            yield item


@stands_for(itertools.dropwhile)
def drop_while(test: Any, items: Items, /) -> Iterator[Any]:
    return _left(test, iterator(items))


def _pairs(source: Items) -> Iterator[Any]:
    step = advance(source)
    if step is not None:
        last = step[0]
        for item in step[1]:
            yield last, item
            last = item


@stands_for(itertools.pairwise)
def pairwise(items: Items, /) -> Iterator[Any]:
    return _pairs(iterator(items))


def _totals(source: Items, function: Any, initial: Any) -> Iterator[Any]:
    step = advance(source) if initial is None else (initial, source)
    if step is not None:
        total = step[0]
        yield total
        for item in step[1]:
            total = function(total, item)
            yield total


@stands_for(itertools.accumulate)
def accumulate(iterable: Items, func: Any = None, *, initial: Any = None) -> Iterator[Any]:
    return _totals(iterator(iterable), operator.add if func is None else func, initial)


def _longest(sources: Any, filler: Any) -> Iterator[Any]:
    """An iterator that has ended is replaced by `None`."""
    while True:
        row: Any = ()
        rests: Any = ()
        has_item = False
        for source in sources:
            step = None if source is None else advance(source)
            item, rest = (filler, None) if step is None else step
            row, rests, has_item = (*row, item), (*rests, rest), has_item | (step is not None)
        if not has_item:
            return
        sources = rests
        yield row


@stands_for(itertools.zip_longest)
def zip_longest(*iterables: Items, fillvalue: Any = None) -> Iterator[Any]:
    return _longest(iterators(iterables), fillvalue)


SPREAD[itertools.zip_longest] = lambda rows, fillvalue=None: _longest(iterators(rows), fillvalue)


class _Runs(Mutable):
    """What `groupby` shares with its groups. `head` is a key and an item that were read ahead."""

    source: Any
    head: Any
    number: int

    def peek(self) -> Any:
        if self.head is None:
            step = advance(self.source)
            if step is not None:
                self.head, self.source = step
        return self.head

    def group(self, key: Any, number: int) -> Iterator[Any]:
        while self.number == number:
            head = self.peek()
            if head is None or not matches(key, head[0]):
                return
            self.head = None
            yield head[1]

    def groups(self) -> Iterator[Any]:
        while (head := self.peek()) is not None:
            key = head[0]
            yield key, self.group(key, self.number)
            self.number += 1
            while (head := self.peek()) is not None and matches(key, head[0]):
                self.head = None


@stands_for(itertools.groupby)
def group_by(iterable: Items, key: Any = None) -> Iterator[Any]:
    pairs = Mapped(
        lambda item: (item if key is None else key(item), item), iterator(iterable), False
    )
    return _Runs(pairs, None, 0).groups()


def _branch(source: Any, seen: list[Any]) -> Iterator[Any]:
    for place in itertools.count():
        if place == len(seen):
            if (step := advance(source)) is None:
                return
            seen.append(step[0])
        yield seen[place]


@stands_for(itertools.tee)
def tee(iterable: Any, n: Any = 2, /) -> Any:
    if word(n) <= 0:
        deoptimise("tee() was asked for no iterators")
    source = iter(iterable)
    seen: list[Any] = []
    if is_known(n) and n == 2:
        return iter(_branch(source, seen)), iter(_branch(source, seen))
    return tuple([iter(_branch(source, seen)) for _ in range(n)])


def _batches(items: Items, size: int, is_strict: Any) -> Iterator[Any]:
    batch = []
    for item in items:
        batch.append(item)
        if len(batch) == size:
            yield tuple(batch)
            batch.clear()
    if batch:
        if is_strict:
            raise ValueError
        yield tuple(batch)


@stands_for([itertools.batched] if hasattr(itertools, "batched") else [])
def batched(iterable: Items, n: Any, *, strict: Any = False) -> Iterator[Any]:
    if word(n) < 1:
        raise ValueError
    return _batches(iterator(iterable), word(n), bool(strict))
