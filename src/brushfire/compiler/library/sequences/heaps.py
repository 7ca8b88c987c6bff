"""`heapq`. It compares and swaps just as Python's does, as the list and its ties can be seen."""

import heapq
from collections.abc import Iterator
from typing import Any

from brushfire.compiler.library.primitives import advance, changing, deoptimise, iterator
from brushfire.compiler.library.sequences.buffers import ask_for_length
from brushfire.compiler.library.sequences.slices import word
from brushfire.compiler.library.sequences.sorting import Key
from brushfire.compiler.library.sequences.tuples import matches
from brushfire.compiler.library.table import Items, machine, stands_for
from brushfire.compiler.types.representations import Array


@machine
def _rise(items: Array[Any], place: int, top: int) -> None:
    item = items[place]
    while place > top and item < (parent := items[place - 1 >> 1]):
        items[place] = parent
        place = place - 1 >> 1
        items[place] = item


@machine
def _settle(items: Array[Any], length: int, top: int) -> None:
    """Move an item down to a leaf, and let it rise from there."""
    item, place = items[top], top
    while (child := 2 * place + 1) < length:
        if child + 1 < length:
            child += not items[child] < items[child + 1]
        items[place], items[child] = items[child], item
        place = child
    _rise(items, place, top)


def _opened(heap: Any) -> Any:
    if not isinstance(heap, list):
        raise TypeError
    changing(heap)
    return heap


@stands_for(heapq.heappush)
def push(heap: Any, item: Any, /) -> None:
    _opened(heap).append(item)
    _rise(heap.items, heap.length - 1, 0)


@stands_for(heapq.heapreplace)
def replace(heap: Any, item: Any, /) -> Any:
    least = _opened(heap)[0]
    heap.items[0] = item
    _settle(heap.items, heap.length, 0)
    return least


@stands_for(heapq.heappop)
def pop(heap: Any, /) -> Any:
    last = _opened(heap).pop()
    return replace(heap, last) if heap.length else last


@stands_for(heapq.heappushpop)
def push_and_pop(heap: Any, item: Any, /) -> Any:
    return replace(heap, item) if _opened(heap) and heap.items[0] < item else item


@stands_for(heapq.heapify)
def heapify(heap: Any, /) -> None:
    for top in range((len(_opened(heap)) >> 1) - 1, -1, -1):
        _settle(heap.items, heap.length, top)


def _foremost(n: Any, iterable: Items, key: Key, reverse: Any) -> list[Any]:
    ask_for_length(iterable)
    if word(n) <= 0:
        return []
    pairs = [(item if key is None else key(item), item) for item in iterable]
    pairs.sort(key=lambda pair: pair[0], reverse=reverse)
    for place in range(1, len(pairs)):
        a, b = pairs[place - 1][0], pairs[place][0]
        if not (b < a if reverse else a < b) and not matches(a, b):
            deoptimise("unequal items tie for a place among the smallest or largest")
    return [pair[1] for pair in pairs[:n]]


stands_for(heapq.nsmallest)(lambda n, iterable, key=None: _foremost(n, iterable, key, False))
stands_for(heapq.nlargest)(lambda n, iterable, key=None: _foremost(n, iterable, key, True))


@stands_for(heapq.merge)
def merge(*iterables: Any, key: Key = None, reverse: Any = False) -> Iterator[Any]:
    heads = []
    for each in iterables:
        step = advance(iterator(each))
        if step is not None:
            heads.append((step[0] if key is None else key(step[0]), step))
    while heads:
        best = 0
        for place in range(1, len(heads)):
            a, b = heads[best][0], heads[place][0]
            if a < b if reverse else b < a:
                best = place
            elif not (b < a if reverse else a < b) and not matches(a, b):
                deoptimise("unequal items tie in a merge")
        rank, (item, rest) = heads[best]
        yield item
        step = advance(rest)
        if step is None:
            del heads[best]
        else:  # the last series is not compared with any other
            rank = step[0] if key is None else key(step[0]) if len(heads) > 1 else rank
            heads[best] = rank, step
