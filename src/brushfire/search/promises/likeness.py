"""How two states differ, whatever they are made of: they may be unhashable, or lack an `__eq__`."""

import sys
from collections import deque
from collections.abc import Callable, Hashable, Iterator, Mapping, Set
from contextlib import suppress
from enum import Enum
from itertools import islice
from operator import ne
from types import ModuleType
from typing import Any

from brushfire.search.problem import State

_MOST_PARTS, _MOST_DIFFERENCES = 4096, 64
_ATOMS = (int, float, complex, str, bytes, Enum, ModuleType, type(None))
_ABSENT = object()


def inequality_for(state: State) -> Callable[[State, State], object]:
    """Return the quickest test that tells whether states like this one differ."""
    waiting = [state]
    for part in islice(waiting, _MOST_PARTS):
        if not isinstance(part, _ATOMS):
            if not isinstance(part, tuple | list | deque | Set | Mapping):
                return are_unlike
            waiting += part.values() if isinstance(part, Mapping) else part
    return ne


def are_unlike(one: State, other: State) -> bool:
    """Tell whether two states differ in anything that they hold."""
    return any(difference is not None for difference, _ in _compared(one, other))


def differences(one: State, other: State) -> tuple[tuple[Hashable, ...], int]:
    """Return the first places where two states differ, with their values; and about their bytes."""
    found: list[Hashable] = []
    size = 0
    for difference, part_size in _compared(one, other):
        size += part_size
        if difference is not None:
            found.append(difference)
            if len(found) == _MOST_DIFFERENCES:
                break
    return tuple(found), size


def _compared(one: Any, other: Any) -> Iterator[tuple[Hashable, int]]:
    """Walk two values in step, breadth first. Yield each part's difference or `None`, and size."""
    waiting: list[tuple[Hashable, Any, Any]] = [((), one, other)]
    for place, left, right in islice(waiting, _MOST_PARTS):
        size = sys.getsizeof(left) + sys.getsizeof(right)
        if left is right or _are_equal(left, right):
            yield None, size
        elif type(left) is type(right) and (lefts := _parts(left)) is not None:
            rights = _parts(right) or {}
            pairs = ((n, lefts.get(n, _ABSENT), rights.get(n, _ABSENT)) for n in lefts | rights)
            waiting += [((place, name), a, b) for name, a, b in pairs if a is not b]
            yield None, size
        else:
            yield (place, _stand_in(left), _stand_in(right)), size
    if len(waiting) > _MOST_PARTS:
        yield (id(one), id(other)), 0


def _are_equal(left: Any, right: Any) -> bool:
    with suppress(ValueError, RecursionError):  # arrays have no one truth, and links no end
        return (left == right) is True
    return False


def _parts(value: Any) -> dict[Hashable, Any] | None:
    """Return what a container or an object holds, by name."""
    if isinstance(value, _ATOMS) or callable(value):
        return None
    if isinstance(value, tuple | list | deque | bytearray):
        return dict(enumerate(value))
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Set):
        return dict.fromkeys(value)
    if hasattr(value, "tolist"):
        return {"items": value.tolist()}
    attributes = object.__getstate__(value)
    return None if attributes is None else {"attributes": attributes}


def _stand_in(value: Any) -> Hashable:
    try:
        return hash(value), isinstance(value, int) and value
    except TypeError:
        return id(value)
