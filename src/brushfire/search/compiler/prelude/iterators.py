"""`itertools`, and other functions that make or take iterators and functions."""

import functools
import itertools
import operator
import typing
from collections.abc import Iterable, Iterator
from typing import Any

from brushfire.search.compiler.prelude.primitives import (
    MISSING,
    at,
    give_up,
    in_any_order,
    is_known,
    is_shuffled,
    items_in,
    present,
    read_ahead,
    refuse,
    shuffled,
)
from brushfire.search.compiler.table import SPREAD, methods, stands_for

Items = Iterable[Any]

_FEW = "min() or max() had one argument, or none"


def first(items: Items, default: Any = MISSING) -> Any:
    for item in items:
        return item
    if default is MISSING:
        raise StopIteration
    return default


def zipped(before: Any, feed: Items, after: Any, is_strict: Any) -> Iterator[Any]:
    for item in feed:
        row = (*(next(each, MISSING) for each in before), item, *(next(e, MISSING) for e in after))
        if any(each is MISSING for each in row):
            if is_strict:
                raise ValueError
            return
        yield row
    if is_strict and any(next(each, MISSING) is not MISSING for each in before + after):
        raise ValueError


def part_of_range(whole: range, start: int, count: int, stride: int) -> range:
    low, step = whole.start + start * whole.step, whole.step * stride
    return range(low, low + count * step, step)


@stands_for(methods(range, "__contains__"))
def is_in_range(whole: range, number: Any) -> bool:
    if not isinstance(number, int):
        return any(each == number for each in whole)
    if whole.step > 0:
        is_between = (whole.start <= number) & (number < whole.stop)
    else:
        is_between = (whole.stop < number) & (number <= whole.start)
    return is_between and (whole.step == 1 or (number - whole.start) % whole.step == 0)


stands_for(methods(range, "__bool__"))(lambda whole: len(whole) > 0)


@stands_for(filter)
def filtered(test: Any, items: Items, /) -> Iterator[Any]:
    return (item for item in items if (item if test is None else test(item)))


@stands_for(itertools.filterfalse)
def filtered_out(test: Any, items: Items, /) -> Iterator[Any]:
    return (item for item in items if not (item if test is None else test(item)))


@stands_for(itertools.compress)
def compressed(data: Items, selectors: Items) -> Iterator[Any]:
    return (item for item, is_kept in zip(data, selectors, strict=False) if is_kept)


@stands_for(itertools.starmap)
def star_mapped(function: Any, items: Items, /) -> Iterator[Any]:
    return (function(*item) for item in items)


@stands_for(itertools.chain)
def chained(*iterables: Items) -> Iterator[Any]:
    return flattened(iterables)


@stands_for(methods(itertools.chain, "from_iterable"))
def flattened(iterables: Iterable[Items], /) -> Iterator[Any]:
    return (item for items in iterables for item in items)


@stands_for(itertools.repeat)
def repeated(object: Any, times: Any = MISSING) -> Iterator[Any]:
    return map(lambda _: object, itertools.count() if times is MISSING else range(times))  # noqa: C417


@stands_for(itertools.cycle)
def cycled(items: Any, /) -> Iterator[Any]:
    if not isinstance(items, tuple | str | range):
        refuse("cycles through what may change", "make a tuple of it first")
    places = itertools.count() if items else range(0)
    return map(lambda place: items[place % len(items)], places)  # noqa: C417


@stands_for(itertools.islice)
def sliced(items: Items, *bounds: Any) -> Iterator[Any]:
    start, stop, step = (None, bounds[0], None) if len(bounds) == 1 else (*bounds, None)[:3]
    start, step = start or 0, 1 if step is None else step
    if len(bounds) > 3 or start < 0 or step < 1 or (stop is not None and stop < 0):
        give_up("islice() was given a bad bound")
    return _sliced(enumerate(items), start, stop, step)


def _sliced(pairs: Items, start: int, stop: Any, step: int) -> Iterator[Any]:
    if stop is not None and max(start, stop) == 0:
        return
    for place, item in pairs:
        if place >= start and (stop is None or place < stop) and (place - start) % step == 0:
            yield item
        if stop is not None and place + 1 >= max(start, stop):
            return


@stands_for(itertools.takewhile)
def while_true(test: Any, items: Items, /) -> Iterator[Any]:
    for item in items:
        if not test(item):
            return
        yield item


@stands_for(itertools.dropwhile)
def once_false(test: Any, items: Items, /) -> Iterator[Any]:
    has_begun = False
    for item in items:
        has_begun = has_begun or not test(item)
        if has_begun:
            yield item


@stands_for(itertools.pairwise)
def pairwise(items: Items, /) -> Iterator[Any]:
    last = MISSING
    for item in items:
        if last is not MISSING:
            yield present(last), item
        last = item


@stands_for(itertools.accumulate)
def accumulated(iterable: Items, func: Any = None, *, initial: Any = None) -> Iterator[Any]:
    total = MISSING
    for item in iterable if initial is None else itertools.chain((initial,), iterable):
        total = (
            item
            if total is MISSING
            else total + item
            if func is None
            else func(present(total), item)
        )
        yield total


@stands_for(itertools.zip_longest)
def zipped_to_longest(*iterables: Any, fillvalue: Any = None) -> Iterator[Any]:
    if not all(isinstance(each, tuple | str | list | range) for each in iterables):
        refuse("calls zip_longest() on an iterator", "make a list of it first")
    place = 0
    while any(place < len(each) for each in iterables):
        yield tuple(each[place] if place < len(each) else fillvalue for each in iterables)
        place += 1


@stands_for(itertools.groupby)
def grouped(iterable: Items, key: Any = None) -> Any:
    pairs = ((item if key is None else key(item), item) for item in iterable)
    return read_ahead(pairs, _runs)


def _runs(pairs: Any) -> Iterator[Any]:
    start = 0
    while start < len(pairs):
        end = start + 1
        while end < len(pairs) and pairs[start][0] == pairs[end][0]:
            end += 1
        yield pairs[start][0], map(operator.itemgetter(1), pairs[start:end])
        start = end


def _pool(iterable: Items, size: Any) -> tuple[Any, int, bool]:
    given, size = tuple(iterable), operator.index(size)
    if size < 0:
        raise ValueError
    return items_in(given), size, is_shuffled(given)


def _places(count: int, size: int, start: int, gap: int) -> Iterator[Any]:
    """Yield rising tuples of places, by a loop for each."""
    if size == 0:
        yield ()
        return
    for place in range(start, count):
        for rest in _places(count, size - 1, place + gap, gap):
            yield (place, *rest)


def _many_places(count: int, size: int, gap: int) -> Iterator[Any]:
    places = [gap * place for place in range(size)]
    while size == 0 or places[-1] < count:
        yield places
        last = size - 1
        while last >= 0 and places[last] == count - 1 - gap * (size - 1 - last):
            last -= 1
        if last < 0:
            return
        places[last] += 1
        for place in range(last + 1, size):
            places[place] = places[place - 1] + gap


def _selections(iterable: Items, size: Any, gap: int) -> Any:
    pool, size, is_from_a_set = _pool(iterable, size)
    is_short = is_known(size) and size <= 4
    ways = _places(len(pool), size, 0, gap) if is_short else _many_places(len(pool), size, gap)
    chosen = (tuple(at(pool, place) for place in places) for places in ways)
    return in_any_order(shuffled(each) for each in chosen) if is_from_a_set else chosen


stands_for(itertools.combinations)(lambda iterable, r: _selections(iterable, r, 1))
stands_for(itertools.combinations_with_replacement)(lambda iterable, r: _selections(iterable, r, 0))


def _orders(count: int, size: int, taken: Any) -> Iterator[Any]:
    if size == 0:
        yield taken
        return
    for place in range(count):
        if place not in taken:
            yield from _orders(count, size - 1, (*taken, place))


def _many_orders(count: int, size: int) -> Iterator[Any]:
    places = list(range(count))
    while size <= count:
        yield places[:size]
        places[size:] = places[size:][::-1]
        pivot = count - 2
        while pivot >= 0 and places[pivot] > places[pivot + 1]:
            pivot -= 1
        if pivot < 0:
            return
        other = count - 1
        while places[other] < places[pivot]:
            other -= 1
        places[pivot], places[other] = places[other], places[pivot]
        places[pivot + 1 :] = places[pivot + 1 :][::-1]


@stands_for(itertools.permutations)
def permutations(iterable: Items, r: Any = None) -> Any:
    given = tuple(iterable)
    pool, size, is_from_a_set = _pool(given, len(given) if r is None else r)
    is_short = is_known(size) and size <= 4
    ways = _orders(len(pool), size, ()) if is_short else _many_orders(len(pool), size)
    chosen = (tuple(at(pool, place) for place in places) for places in ways)
    return in_any_order(chosen) if is_from_a_set else chosen


def _rows(pools: Any) -> Iterator[Any]:
    if not pools:
        yield ()
        return
    for item in pools[0]:
        for rest in _rows(pools[1:]):
            yield (item, *rest)


def _many_rows(pools: Any) -> Iterator[Any]:
    places = [0] * len(pools)
    while all(pools):
        yield tuple(pool[place] for pool, place in zip(pools, places, strict=False))
        last = len(pools) - 1
        while last >= 0 and places[last] == len(pools[last]) - 1:
            places[last] = 0
            last -= 1
        if last < 0:
            return
        places[last] += 1


@stands_for(itertools.product)
def product(*iterables: Items, repeat: Any = 1) -> Iterator[Any]:
    if operator.index(repeat) < 0:
        raise ValueError
    return product_of(tuple(map(tuple, iterables)) * repeat)


def product_of(iterables: Any) -> Iterator[Any]:
    pools = tuple(map(tuple, iterables))
    return _rows(pools) if is_known(len(pools)) and len(pools) <= 4 else _many_rows(pools)


def columns_of(given: Any) -> Iterator[Any]:
    rows = tuple(map(tuple, given))
    count = min(map(len, rows), default=0)
    return map(lambda place: tuple(row[place] for row in rows), range(count))  # noqa: C417


@stands_for(functools.partial)
def partial(function: Any, /, *arguments: Any, **named: Any) -> Any:
    return lambda *more, **others: function(*arguments, *more, **{**named, **others})


@stands_for(operator.itemgetter)
def item_getter(key: Any, /, *others: Any) -> Any:
    return lambda thing, /: tuple(thing[each] for each in (key, *others)) if others else thing[key]


@stands_for(operator.attrgetter)
def attribute_getter(name: str, /, *others: str) -> Any:
    def read(thing: Any, path: str) -> Any:
        return functools.reduce(getattr, path.split("."), thing)

    return lambda t, /: (
        tuple(read(t, each) for each in (name, *others)) if others else read(t, name)
    )


stands_for(typing.cast)(lambda typ, val: val)

SPREAD.update({zip: columns_of, itertools.product: product_of, itertools.chain: flattened})
SPREAD.update({min: lambda items: min(items) if len(items) > 1 else give_up(_FEW)})
SPREAD.update({max: lambda items: max(items) if len(items) > 1 else give_up(_FEW)})
