"""`sorted` and `list.sort`.

All stable sorts agree if `<` is consistent, so this one need not compare as Python's does. Where
`<` is found to be otherwise, as it is for sets and NaNs, Python takes over.
"""

from collections.abc import Callable
from typing import Any

from brushfire.compiler.library.memory import unsettle
from brushfire.compiler.library.order import (
    TIE,
    TIES,
    Role,
    asks_in_its_own_order,
    is_same,
    is_tie_harmless,
    role,
)
from brushfire.compiler.library.primitives import (
    allocate,
    allocate_like,
    changing,
    copy_items,
    deoptimise,
    forget,
    knows,
    select,
)
from brushfire.compiler.library.sequences.buffers import collected, turn_round, view
from brushfire.compiler.library.sequences.lists import list_of
from brushfire.compiler.library.sequences.slices import word
from brushfire.compiler.library.sequences.tuples import matches
from brushfire.compiler.library.table import Items, cold, machine, methods, stands_for
from brushfire.compiler.types.representations import Array

Key = Callable[[Any], Any] | None

_FEW = 16  # are sorted by insertion
_MOST_CHECKED = 64  # against one tie, on each side
_INCONSISTENT = "the order of the items to be sorted is not consistent"


def _itself(item: Any) -> Any:
    return item


def _first(pair: Any) -> Any:
    return pair[0]


@machine
def _insert_each(items: Array[Any], count: int, rank: Any) -> None:
    end = 1
    while end < count:
        item, place = items[end], end
        while place > 0 and rank(item) < rank(other := items[place - 1]):
            items[place] = other
            place -= 1
        items[place] = item
        end += 1


@cold
@machine
def _merge_sort(items: Array[Any], count: int, rank: Any, spare: Array[Any]) -> None:
    if count <= _FEW:
        _insert_each(items, count, rank)
        return
    half = count >> 1
    _merge_sort(items, half, rank, spare)
    _merge_sort(items + half, count - half, rank, spare)
    if not rank(items[half]) < rank(items[half - 1]):
        return
    copy_items(spare, items, half)
    left, right = 0, half
    while left < half and right < count:
        a, b = spare[left], items[right]
        is_right = bool(rank(b) < rank(a))
        items[left + right - half] = select(is_right, b, a)
        left, right = left + 1 - is_right, right + is_right
    copy_items(items + (left + right - half), spare + left, half - left)


@machine
def is_orderly(value: Any) -> Any:
    """Tell whether a value is of those whose `<` is always consistent. Mostly its type says."""
    if not isinstance(value, (tuple, list)):
        return isinstance(value, (int, str, bytes))
    for item in view(value):  # noqa: SIM110 (a loop is unrolled)
        if not is_orderly(item):
            return False
    return True


@machine
def _check_neighbours(items: Array[Any], count: int, rank: Any) -> None:
    """Each item must be less than the next, or equal to it, or compare as it does with all."""
    place = 1
    while place < count:
        a, b = rank(items[place - 1]), rank(items[place])
        if not (is_orderly(a) and is_orderly(b)):
            if b < a:
                deoptimise(_INCONSISTENT)
            if not a < b and not matches(a, b):
                _check_tie(place, forget(1), items, count, rank)
                _check_tie(place, forget(-1), items, count, rank)
        place += 1


@cold
@machine
def _check_tie(place: int, step: int, items: Array[Any], count: int, rank: Any) -> None:
    """Go one way from a tie, through its run of ties and the next. The rest follow, in turn."""
    a, b = rank(items[place - 1]), rank(items[place])
    at, rises = place, 0
    while 0 <= at + step < count:
        at += step
        later = at if step > 0 else at + 1
        rises += bool(rank(items[later - 1]) < rank(items[later]))
        if rises == 2 and count > _MOST_CHECKED:
            return
        other = rank(items[at])
        if bool(a < other) != bool(b < other) or bool(other < a) != bool(other < b):
            deoptimise(_INCONSISTENT)
        if (at - place) * step > _MOST_CHECKED:
            deoptimise("too many of the items to be sorted tied without being equal")


@machine
def _require_no_ties(items: Array[Any], count: int, rank: Any) -> None:
    """A sort keeps items that tie in their old order, which was a set's."""
    while (count := count - 1) > 0:
        a, b = items[count - 1], items[count]
        if rank is _itself and is_tie_harmless(a) and is_tie_harmless(b):
            continue
        if not (rank(a) < rank(b) or rank(b) < rank(a) or is_same(a, b)):
            deoptimise(TIE)


@asks_in_its_own_order
def _sort_by(items: Array[Any], count: Any, rank: Any, reverse: Any) -> None:
    if reverse:
        turn_round(items, count)
    if count <= _FEW:
        _insert_each(items, count, rank)
    else:
        _merge_sort(items, count, rank, allocate_like(items, count >> 1))
    _check_neighbours(items, count, rank)
    if reverse:
        turn_round(items, count)


@role(Role.SORTS)
def _sort(items: Array[Any], count: Any, key: Key, reverse: Any) -> None:
    reverse = reverse if isinstance(reverse, bool) else word(reverse)
    if key is None:
        _sort_by(items, count, _itself, reverse)
        if knows(items, TIES):
            _require_no_ties(items, count, _itself)
        return
    pairs = allocate(count)
    for place in range(count):
        pairs[place] = key(items[place]), items[place]
    _sort_by(pairs, count, _first, reverse)
    if knows(items, TIES):
        _require_no_ties(pairs, count, _first)
    for place in range(count):
        items[place] = pairs[place][1]


@stands_for(sorted)
def in_order(iterable: Items, /, *, key: Key = None, reverse: Any = False) -> Any:
    fresh = collected(iterable)
    _sort(fresh.items, fresh.length, key, reverse)
    return list_of(fresh)


@stands_for(methods(list, "sort"))
@role(Role.SORTS)
def sort(target: Any, /, *, key: Key = None, reverse: Any = False) -> None:
    """Python empties a list while it sorts it, which a key can see."""
    changing(target)
    items, length, room = target.items, target.length, target.room
    target.length = target.room = 0
    unsettle(1)
    try:
        _sort(items, length, key, reverse)
    except Exception:
        deoptimise("a sort failed, and may have left its list in any order")
    if target.length or target.room:
        deoptimise("a list changed while it was sorted")
    target.length, target.room = length, room
    unsettle(-1)
