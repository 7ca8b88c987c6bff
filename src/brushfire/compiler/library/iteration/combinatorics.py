"""Products, permutations and combinations. A small constant size gives fixed tuples."""

import itertools
from collections.abc import Iterator
from typing import Any

from brushfire.compiler.library.order import SHUFFLED, Role, role
from brushfire.compiler.library.primitives import (
    allocate,
    in_memory,
    is_fixed,
    is_known,
    is_own,
    iterator,
    knows,
    learn,
    places,
)
from brushfire.compiler.library.sequences.buffers import collected, repeated, turn_round
from brushfire.compiler.library.sequences.slices import word
from brushfire.compiler.library.table import SPREAD, Items, folded, inline, machine, stands_for
from brushfire.compiler.types.representations import Array, Value, VarTuple

_LONGEST_FIXED = 8
_MOST_LISTED = 1024


@folded
def _listed(function: Any, *arguments: Any) -> Any:
    """Return all that a function gives for constants, unless that is much."""
    rows = tuple(itertools.islice(function(*arguments), _MOST_LISTED + 1))
    return rows if len(rows) <= _MOST_LISTED else None


@inline
@machine
def _picked(pool: VarTuple, chosen: Array[int], size: Any, is_shuffled: Any) -> Any:
    if is_known(size) and size <= _LONGEST_FIXED and (size <= 1 or not is_shuffled):
        row: Any = ()
        for place in places((0,) * size):
            row += (pool.items[chosen[place]],)
        return row
    items = allocate(size)
    if is_shuffled:
        learn(items, SHUFFLED)
    for place in range(size):
        items[place] = pool.items[chosen[place]]
    return VarTuple(items, size)


@machine
def _rising(size: int, gap: int) -> Array[int]:
    chosen, place = allocate(size), 0
    while place < size:
        chosen[place] = gap * place
        place += 1
    return chosen


@machine
def _next_combination(chosen: Array[int], size: int, count: int, gap: int) -> bool:
    last, highest = size - 1, count - 1
    while last >= 0 and chosen[last] == highest:
        last, highest = last - 1, highest - gap
    if last < 0:
        return False
    chosen[last] += 1
    while (last := last + 1) < size:
        chosen[last] = chosen[last - 1] + gap
    return True


@machine
def _next_permutation(chosen: Array[int], size: int, count: int) -> bool:
    """The places beyond `size` are kept in rising order."""
    turn_round(chosen + size, count - size)
    pivot, other = count - 2, count - 1
    while pivot >= 0 and chosen[pivot] > chosen[pivot + 1]:
        pivot -= 1
    if pivot < 0:
        return False
    while chosen[other] < chosen[pivot]:
        other -= 1
    chosen[pivot], chosen[other] = chosen[other], chosen[pivot]
    turn_round(chosen + (pivot + 1), count - pivot - 1)
    return True


@role(Role.WALKS)
def _selections(function: Any, pool: VarTuple, size: Any) -> Iterator[Any]:
    count, gap = pool.length, 0 if function is itertools.combinations_with_replacement else 1
    if size > count and (gap or count == 0):
        return
    chosen = _rising(count if function is itertools.permutations else size, gap)
    while True:
        if function is itertools.permutations:
            yield _picked(pool, chosen, size, False)
            if not _next_permutation(chosen, size, count):
                return
        else:
            yield _picked(pool, chosen, size, knows(pool.items, SHUFFLED))
            if not _next_combination(chosen, size, count, gap):
                return


def _is_made(members: Any) -> bool:
    return not is_known(members) and (isinstance(members, Value) or is_own(members))


def _select(function: Any, pool: Any, size: Any) -> Any:
    if (size := word(size)) < 0:
        raise ValueError
    if is_known(pool) and is_known(size):
        rows = _listed(function, pool, size)
        if rows is not None:
            return iterator(rows)
    return _selections(function, in_memory(pool), size)


@inline
def _pool(iterable: Items) -> Any:
    """To say at once that a set's items are shuffled spares compiling the loop for fixed rows."""
    if not isinstance(iterable, (set, frozenset)) or not _is_made(iterable):
        return tuple(iterable)
    pool = collected(iterable)
    learn(pool.items, SHUFFLED)
    return pool


@stands_for(itertools.combinations)
def combinations(iterable: Items, r: Any) -> Any:
    return _select(itertools.combinations, _pool(iterable), r)


@stands_for(itertools.combinations_with_replacement)
def combinations_with_replacement(iterable: Items, r: Any) -> Any:
    return _select(itertools.combinations_with_replacement, _pool(iterable), r)


@stands_for(itertools.permutations)
def permutations(iterable: Items, r: Any = None) -> Any:
    pool = tuple(iterable)
    if r is not None and not isinstance(r, int):
        raise TypeError
    return _select(itertools.permutations, pool, len(pool) if r is None else r)


@role(Role.WALKS)
def _rows(pools: Any) -> Iterator[Any]:
    """Count as an odometer does, with a wheel for each pool."""
    sizes, chosen = allocate(len(pools)), _rising(len(pools), 0)
    for place in places(pools) if is_fixed(pools) else range(len(pools)):
        if not pools[place]:
            return
        sizes[place] = len(pools[place])
    while True:
        if is_fixed(pools):
            row: Any = ()
            for place in places(pools):
                row += (pools[place].items[chosen[place]],)
            yield row
        else:
            yield collected(pool.items[chosen[place]] for place, pool in enumerate(pools))
        last = len(pools) - 1
        while last >= 0 and chosen[last] + 1 == sizes[last]:
            chosen[last] = 0
            last -= 1
        if last < 0:
            return
        chosen[last] += 1


def _product(iterables: Any, repeat: Any = 1) -> Any:
    if (repeat := word(repeat)) < 0:
        raise ValueError
    if is_fixed(iterables) and is_known(repeat) and len(iterables) * repeat <= _LONGEST_FIXED:
        pools: Any = ()
        for each in iterables if repeat else ():
            pools += (in_memory(tuple(each)),)
        return _rows(pools * repeat)
    pools = collected(in_memory(tuple(each)) for each in iterables if repeat)
    return _rows(repeated(pools, repeat))


stands_for(itertools.product)(lambda *iterables, repeat=1: _product(iterables, repeat))
SPREAD[itertools.product] = _product
