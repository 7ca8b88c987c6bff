"""Comparing states, whatever they are made of: they may be unhashable, or lack an `__eq__`."""

import sys
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Mapping, Set
from enum import Enum
from itertools import islice
from operator import ne
from types import ModuleType
from typing import Any

from brushfire.runtime.checks import brief
from brushfire.search.problem import State

_ATOMS = (int, float, complex, str, bytes, Enum, ModuleType, type(None))
_SEQUENCES = (tuple, list, deque, bytearray)
_MOST_PARTS = 4096
_FEW, _MANY = 4, 16  # items: an outline has all of a few, and counts no further than many


def inequality_for(state: State) -> Callable[[State, State], object]:
    """Return the quickest test that tells whether states like this one differ."""
    waiting = [state]
    for part in islice(waiting, _MOST_PARTS):
        if not isinstance(part, _ATOMS):
            if not isinstance(part, (*_SEQUENCES, Set, Mapping)):
                return are_unlike
            waiting += part.values() if isinstance(part, Mapping) else part
    return ne


def are_unlike(one: State, other: State) -> bool:
    """Tell whether two states differ in anything that they hold, even if `==` passes over it."""
    waiting = [(one, other)]
    for left, right in islice(waiting, _MOST_PARTS):
        if left is right:
            continue
        if isinstance(left, (*_ATOMS, Set)) or callable(left):
            if isinstance(left, float | complex):  # 0.0 equals -0.0
                left, right = repr(left), repr(right)
            if type(left) is not type(right) or left != right:
                return True
        elif type(left) is not type(right) or (lefts := _parts(left)) is None:
            return type(left) is not type(right) or bool(left != right)
        elif isinstance(left, Mapping):
            if left.keys() != right.keys():
                return True
            waiting += [(part, right[name]) for name, part in left.items()]
        elif len(lefts) != len(rights := _parts(right) or ()):
            return True
        else:
            waiting += [(a, b) for a, b in zip(lefts, rights, strict=True) if a is not b]
    return len(waiting) > _MOST_PARTS


def outline(state: State) -> tuple[Hashable, int]:
    """Return what is worth telling apart in a state of a known key, and about its bytes.

    That is its numbers, names and small groups. Of a history, such as a path or a link to a parent,
    it is only the length: there are more histories than could ever be followed.
    """
    fields = _fields(state)
    return tuple(map(_sketch, fields)), sum(map(sys.getsizeof, fields))


def shown(state: State) -> str:
    """Return a state for a message. An object with no `repr` of its own shows its attributes."""
    if type(state).__repr__ is not object.__repr__ or not hasattr(state, "__dict__"):  # type: ignore[comparison-overlap]
        return brief(state)
    parts = islice(vars(state).items(), _MANY)
    return f"{type(state).__name__}({', '.join(f'{name}={brief(part)}' for name, part in parts)})"


def _parts(value: Any) -> Any:
    """Return a sequence of what a container or an object holds, or `None` if that is hidden."""
    if isinstance(value, _SEQUENCES):
        return value
    if isinstance(value, Mapping):
        return list(value.values())
    if hasattr(value, "tolist"):
        return [value.tolist()]
    attributes = getattr(value, "__dict__", None) or object.__getstate__(value)
    return None if attributes is None else [attributes]


def _fields(state: State) -> Iterable[Any]:
    if isinstance(state, _SEQUENCES):
        return state
    if isinstance(state, (*_ATOMS, Set)) or (parts := _parts(state)) is None:
        return [state]
    return parts if isinstance(state, Mapping) else _fields(parts[0])


def _sketch(field: Any) -> Hashable:
    if isinstance(field, (*_SEQUENCES, str, bytes)):
        if len(field) <= _FEW and all(isinstance(item, _ATOMS) for item in field):
            return tuple(field)
        return min(len(field), _MANY)
    if isinstance(field, Set):
        return frozenset(field) if len(field) < _MANY else _MANY
    if isinstance(field, Mapping):
        return tuple(item for item in islice(field.values(), _MANY) if isinstance(item, _ATOMS))
    return field if isinstance(field, _ATOMS) else None
