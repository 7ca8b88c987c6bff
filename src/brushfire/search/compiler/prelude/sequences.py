"""Methods of tuples, lists and deques; sorting; heaps."""

import bisect
import heapq
import operator
from collections import deque
from collections.abc import Callable, Iterable
from typing import Any

from brushfire.search.compiler.prelude.primitives import (
    at,
    give_up,
    guard_order,
    is_caught,
    is_orderly,
    is_shuffled,
    items_in,
    place_in,
    put,
    refill,
    refuse,
    sorted_if_known,
)
from brushfire.search.compiler.prelude.reductions import TIE
from brushfire.search.compiler.table import methods, stands_for

Key = Callable[[Any], Any] | None

ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_LISTS = (list, deque, bytearray)


def collect(items: Iterable[Any]) -> list[Any]:
    found = []
    for item in items:
        found.append(item)
    return found


def contains(items: Iterable[Any], wanted: Any) -> bool:
    return any(item == wanted for item in items)


def position(items: Any, wanted: Any) -> int:
    place = 0
    while place < len(items):
        if at(items, place) == wanted:
            return place
        place += 1
    return -1


def are_equal(a: Any, b: Any, count: int) -> bool:
    place = 0
    while place < count:
        if not at(a, place) == at(b, place):  # noqa: SIM201 (containers ask `==`)
            return False
        place += 1
    return True


def in_order(a: Any, b: Any, relation: Any) -> Any:
    for place in range(min(len(a), len(b))):
        if not at(a, place) == at(b, place):  # noqa: SIM201 (containers ask `==`)
            return relation(at(a, place), at(b, place))
    return relation(len(a), len(b))


def octets(source: Any) -> Any:
    if isinstance(source, int):
        if source < 0:
            raise ValueError
        return (0,) * source
    return source if isinstance(source, bytes) else tuple(map(_octet, source))


def _octet(item: Any) -> int:
    number: int = operator.index(item)
    if not 0 <= number < 256:
        raise ValueError
    return number


@stands_for(methods((bytes, bytearray), "__contains__"))
def has_octet(items: Any, wanted: Any) -> bool:
    return bool(place_in(items, _octet_sought(wanted)) >= 0)


def _octet_sought(wanted: Any) -> int:
    if isinstance(wanted, bytes | bytearray):
        if len(wanted) != 1:
            give_up("several bytes were sought at once")
        return wanted[0]
    return _octet(wanted)


@stands_for(methods((bytes, bytearray), "find"))
def find_octet(items: Any, wanted: Any, /) -> Any:
    return place_in(items, _octet_sought(wanted))


@stands_for(methods((tuple, bytes, *_LISTS), "index"))
def index(items: Any, wanted: Any, first: Any = 0, end: Any = 1 << 60, /) -> Any:
    wanted = _octet_sought(wanted) if isinstance(items, bytes | bytearray) else wanted
    first, end = operator.index(first), operator.index(end)
    if first == 0 and end == 1 << 60:
        place = place_in(items, wanted)
    else:
        first = max(first + len(items), 0) if first < 0 else first
        place = place_in(tuple(items)[first:end], wanted)
    if place < 0:
        raise ValueError
    return first + place


@stands_for(methods((tuple, bytes, *_LISTS), "count"))
def count(items: Any, wanted: Any, /) -> int:
    wanted = _octet_sought(wanted) if isinstance(items, bytes | bytearray) else wanted
    found = 0
    for item in items_in(items):
        found += bool(item == wanted)
    return found


@stands_for(methods(_LISTS, "remove"))
def remove(items: Any, wanted: Any, /) -> None:
    del items[index(items, wanted)]


@stands_for(methods(_LISTS, "insert"))
def insert(items: Any, place: Any, item: Any, /) -> None:
    place, old = operator.index(place), tuple(items)
    refill(
        items, (*old[:place], _octet(item) if isinstance(items, bytearray) else item, *old[place:])
    )


stands_for(methods(_LISTS, "clear"))(lambda items, /: refill(items, ()))
stands_for(methods(_LISTS, "reverse"))(lambda items, /: refill(items, tuple(items)[::-1]))
stands_for(methods(deque, "appendleft"))(lambda items, item, /: refill(items, (item, *items)))
stands_for(methods(deque, "extendleft"))(
    lambda items, more, /: refill(items, tuple(more)[::-1] + tuple(items))
)


@stands_for(methods(deque, "rotate"))
def rotate(items: Any, steps: Any = 1, /) -> None:
    old, steps = tuple(items), operator.index(steps)
    cut = -steps % len(old) if old else 0
    refill(items, old[cut:] + old[:cut])


def set_stepped(items: Any, first: int, size: int, step: int, more: Any) -> None:
    if len(more) != size:
        raise ValueError
    for place in range(size):
        items[first + place * step] = more[place]


def delete_stepped(items: Any, part: slice) -> None:
    if isinstance(items, deque):
        raise TypeError
    gone = range(len(items))[part]
    refill(items, [item for place, item in enumerate(items) if place not in gone])


@stands_for(sorted)
def in_sorted_order(iterable: Any, /, *, key: Key = None, reverse: Any = False) -> Any:
    """Sort by insertion, which is stable and quickest for the few items that a state has."""
    given = tuple(iterable)
    items = items_in(given)
    keys = items if key is None else tuple(key(item) for item in items)
    is_plain = is_orderly(keys) and key is None
    if operator.index(reverse):
        items, keys = items[::-1], keys[::-1]
    result = None if is_shuffled(given) else sorted_if_known(items, keys)
    if result is None:
        result, ranks = list(items), list(keys)
        ranks = result if key is None else ranks
        end = 1
        while end < len(result):
            item, rank, place = at(result, end), at(ranks, end), end
            while place > 0 and rank < at(ranks, place - 1):
                put(result, place, at(result, place - 1))
                if key is not None:
                    put(ranks, place, at(ranks, place - 1))
                place -= 1
            put(result, place, item)
            if key is not None:
                put(ranks, place, rank)
            if (
                is_shuffled(given)
                and not is_plain
                and place > 0
                and not at(ranks, place - 1) < rank
            ):
                guard_order((item, other := at(result, place - 1)))
                if type(other) is not type(item) or other != item:
                    give_up(TIE)
            end += 1
    if reverse:
        result.reverse()
    return result


@stands_for(methods(list, "sort"))
def sort(items: Any, /, *, key: Key = None, reverse: Any = False) -> None:
    """Python empties a list while it sorts it, which a key can see."""
    if is_caught():
        refuse("sorts a list in place within a try", "use sorted()")
    old = tuple(items)
    refill(items, ())
    result = sorted(old, key=key, reverse=reverse)
    if items:
        raise ValueError
    refill(items, result)


def _rise(heap: Any, place: int, item: Any, top: int) -> None:
    while place > top and item < heap[place - 1 >> 1]:
        heap[place] = heap[place - 1 >> 1]
        place = place - 1 >> 1
    heap[place] = item


def _replace_at(heap: Any, top: int, item: Any) -> None:
    """As `heapq` does, move the hole down to a leaf, and let the item rise from there."""
    place = top
    while (child := 2 * place + 1) < len(heap):
        child += child + 1 < len(heap) and not heap[child] < heap[child + 1]
        heap[place] = heap[child]
        place = child
    _rise(heap, place, item, top)


def _heap(heap: Any) -> Any:
    if not isinstance(heap, list):
        raise TypeError
    return heap


@stands_for(heapq.heappush)
def push(heap: Any, item: Any, /) -> None:
    _heap(heap).append(item)
    _rise(heap, len(heap) - 1, item, 0)


@stands_for(heapq.heappop)
def pop_least(heap: Any, /) -> Any:
    last = _heap(heap).pop()
    if not heap:
        return last
    least = heap[0]
    _replace_at(heap, 0, last)
    return least


@stands_for(heapq.heapify)
def make_heap(heap: Any, /) -> None:
    top = len(_heap(heap)) // 2
    while top:
        top -= 1
        _replace_at(heap, top, heap[top])


def _bisected(items: Any, wanted: Any, low: int, high: Any, key: Key, is_right: bool) -> int:
    if low < 0:
        raise ValueError
    high = len(items) if high is None or high == -1 else high
    while low < high:
        middle = (low + high) // 2
        rank = items[middle] if key is None else key(items[middle])
        if wanted < rank if is_right else not rank < wanted:
            high = middle
        else:
            low = middle + 1
    return low


@stands_for(bisect.bisect_left)
def first_place(a: Any, x: Any, lo: int = 0, hi: Any = None, *, key: Key = None) -> int:
    return _bisected(a, x, operator.index(lo), hi, key, False)


@stands_for(bisect.bisect_right)
def last_place(a: Any, x: Any, lo: int = 0, hi: Any = None, *, key: Key = None) -> int:
    return _bisected(a, x, operator.index(lo), hi, key, True)


stands_for(bisect.insort_left)(lambda a, x: a.insert(first_place(a, x), x))
stands_for(bisect.insort_right)(lambda a, x: a.insert(last_place(a, x), x))
