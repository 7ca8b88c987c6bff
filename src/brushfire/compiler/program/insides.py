"""What CPython keeps within its sets, caches and counters, and shows to no program.

These read and write the objects' memory. A set's is laid out alike in every supported version.
A cache's counts are found beside the address of its function.
"""

import ctypes
import gc
from array import array
from collections import OrderedDict
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

LEAST_SLOTS = 8  # which lie within the set itself
SLOT_BYTES = 16  # the address of a key or 0, and its hash, which is -1 where a key was removed
_FILL, _USED, _MASK, _TABLE, _HASH, _FINGER, _SMALL_TABLE = range(2, 9)
_SIZE = 2  # of a list or a tuple
_BEFORE_A_FUNCTION, _AFTER_A_FUNCTION = -1, 2  # where a cache counts its hits, and its misses

_allocate = ctypes.PYFUNCTYPE(ctypes.c_size_t, ctypes.c_size_t)(("PyMem_Malloc", ctypes.pythonapi))


@cache
def memory() -> memoryview:
    """Return all the process's memory, from address 8 on. Most of it may not be touched."""
    return memoryview((ctypes.c_char * (1 << 56)).from_address(8)).cast("B")


def words_at(address: int, count: int) -> memoryview:
    """Return a view of some words."""
    return memory()[address - 8 : address - 8 + 8 * count].cast("q")


def _given_up(items: Sequence[Any]) -> None:
    """Add a reference to each of some objects, for memory that is about to hold them."""
    held = list(items)
    words_at(id(held), _SIZE + 1)[_SIZE] = 0


class SetState(NamedTuple):
    """A set's keys in order, its table, how many slots were ever filled, and where `pop` looks."""

    keys: list[Any]
    table: bytes
    fill: int
    finger: int


def state_of_set(members: set[Any] | frozenset[Any]) -> SetState:
    """Return all that decides the order of a set, now and after any change."""
    head = words_at(id(members), _SMALL_TABLE)
    table = ctypes.string_at(head[_TABLE], SLOT_BYTES * (head[_MASK] + 1))
    return SetState(list(members), table, head[_FILL], head[_FINGER])


def fill_set(members: Any, keys: list[Any], table: "array[int]", fill: int, finger: int) -> None:
    """Give a set, or a new frozenset, a state. A slot's first word is positive if it has a key."""
    if type(members) is set:
        members.clear()
    removed, addresses = ctypes.c_ssize_t.in_dll(ctypes.pythonapi, "_PySet_Dummy"), map(id, keys)
    gone = removed.value
    table[::2] = array("q", [next(addresses) if e > 0 else e and gone for e in table[::2]])
    head = words_at(id(members), _SMALL_TABLE)
    address = head[_TABLE] if len(table) == 2 * LEAST_SLOTS else _allocate(8 * len(table))
    if not address:
        raise MemoryError
    _given_up(keys)
    words_at(address, len(table))[:] = table
    head[_FILL], head[_USED], head[_MASK] = fill, len(keys), len(table) // 2 - 1
    head[_TABLE], head[_HASH], head[_FINGER] = address, -1, finger


def exchange_sets(members: Any, other: Any) -> None:
    """Swap the keys of two sets, of which the first may be frozen."""
    heads = [words_at(id(each), _SMALL_TABLE + 2 * LEAST_SLOTS) for each in (members, other)]
    contents = [array("q", head[_FILL:]) for head in heads]
    for each, head, words in zip((members, other), heads, contents[::-1], strict=True):
        head[_FILL:], head[_HASH] = words, -1
        if head[_MASK] < LEAST_SLOTS:
            head[_TABLE] = id(each) + 8 * _SMALL_TABLE


def blank_tuple(length: int) -> tuple[Any, ...]:
    """Return a tuple for `fill_tuple`, which the garbage collector will go on watching."""
    return (blank_tuple,) * length


def fill_tuple(blank: tuple[Any, ...], items: Sequence[Any]) -> None:
    """Give its items to a tuple that others may hold already."""
    _given_up(items)
    words_at(id(blank) + tuple.__basicsize__, len(blank))[:] = array("q", map(id, items))


class CacheState(NamedTuple):
    """What a cached function holds. A bounded one's memo is a copy, with the oldest first."""

    memo: dict[Any, Any]
    hits: int
    misses: int


def parts_of_cache(wrapper: Any) -> tuple[list[Any], Any, Any, object]:
    """Return a bounded cache's entries, the dict, the function, and the mark before keywords.

    Only the garbage collector is shown them. It sees the class, a key, a result and a class
    for each entry of a bounded cache, and then the rest.
    """
    _, *parts = gc.get_referents(wrapper)
    info = wrapper.cache_info()
    end = 3 * info.currsize * bool(info.maxsize)
    table, function, mark, *_ = *parts[end:], None, None, None
    return parts[:end], table, function, mark


def state_of_cache(wrapper: Any) -> CacheState:
    """Return what a cached function holds."""
    (entries, memo, *_), info = parts_of_cache(wrapper), wrapper.cache_info()
    if info.maxsize is not None:
        memo = OrderedDict(zip(entries[::3], entries[1::3], strict=True))
    return CacheState(memo, info.hits, info.misses)


def fill_cache(wrapper: Any, state: CacheState) -> None:
    """Give a cached function a state. One that is bounded is asked each question in turn."""
    words, (*_, function, mark) = _words_of(wrapper), parts_of_cache(wrapper)
    place = words.tolist().index(id(function))
    if (parameters := wrapper.cache_parameters())["maxsize"]:
        wrapper.cache_clear()
        results = iter(state.memo.values())
        words[place] = id(answer := lambda *_, **__: next(results))
        try:
            for key in state.memo:
                values, keywords = call_in(key, mark, parameters["typed"])
                count = len(values) - len(keywords)
                wrapper(*values[:count], **dict(zip(keywords, values[count:], strict=True)))
        finally:
            words[place] = id(function)
            del answer
    words[place + _BEFORE_A_FUNCTION], words[place + _AFTER_A_FUNCTION] = state.hits, state.misses


def call_in(key: Any, mark: object, is_typed: bool) -> tuple[tuple[Any, ...], tuple[str, ...]]:
    """Return the values and the keywords in a cache's key.

    A key is the arguments, the mark, each keyword and its value, and then any types.
    """
    if type(key) is not tuple:
        return (key,), ()
    if id(mark) not in map(id, key):
        return key[: len(key) // 2] if is_typed else key, ()
    count = [*map(id, key)].index(id(mark))
    named = key[count + 1 :]
    named = named[: (len(named) - count) // 3 * 2] if is_typed else named
    return key[:count] + named[1::2], named[::2]


def _words_of(thing: Any) -> memoryview:
    return words_at(id(thing), type(thing).__basicsize__ // 8)


def state_of_count(counter: Any) -> int | None:
    """Return the next number of an `itertools.count`, if it is a word and the step is 1."""
    number = _words_of(counter)[2]
    return number if repr(counter) == f"count({number})" and number < 1 << 62 else None


def fill_count(counter: Any, number: int) -> None:
    """Move such a counter to a number."""
    _words_of(counter)[2] = number
