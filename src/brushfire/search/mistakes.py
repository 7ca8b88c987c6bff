"""Slips that would give a wrong answer in silence.

Any value may be a state, so none of them is certain. Each is a warning that names the remedy.
"""

import numbers
import sys
import warnings
from collections.abc import (
    Callable,
    Collection,
    Iterable,
    Iterator,
    KeysView,
    Mapping,
    Sequence,
    ValuesView,
)
from dataclasses import fields, is_dataclass
from enum import Enum
from itertools import islice
from typing import Any

from brushfire.runtime.checks import brief

_COLLECTIONS = (set, frozenset, list, tuple, range, KeysView, ValuesView, Iterator)
_DEEPEST = 3


def warn(message: str) -> None:
    """Warn at the line of the user's that called the library."""
    frame, level = sys._getframe(), 1
    while frame.f_back and (
        frame.f_globals.get("__name__", "").startswith(("brushfire.", "dataclasses", "contextlib"))
        or frame.f_code.co_filename == "<string>" != frame.f_back.f_code.co_filename
    ):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, stacklevel=level)


def resembles(value: object, state: object, depth: int = _DEEPEST) -> bool:
    """Tell whether a value could be a state of the same search as `state`."""
    if value is None or state is None or not depth:
        return True
    for kinds in (numbers.Number, (set, frozenset), tuple, list):
        if isinstance(state, kinds):
            if not isinstance(value, kinds):
                return False
            if not (isinstance(value, Collection) and isinstance(state, Collection)):
                return True
            pairs = zip(value, state, strict=False)
            return all(resembles(part, like, depth - 1) for part, like in pairs)
    return isinstance(value, type(state)) or isinstance(state, type(value))


def check_goal(start: object, goal: object, has_key: bool) -> None:
    """Warn of a collection of states that was given as one goal state."""
    is_refused_anyway = isinstance(goal, list | set) and not has_key
    if is_refused_anyway or not isinstance(goal, _COLLECTIONS) or resembles(goal, start):
        return
    members: Any = goal
    if isinstance(goal, Iterator) or any(resembles(member, start) for member in islice(members, 8)):
        warn(
            f"the goal, {brief(goal)}, looks like several states, but is taken for one:"
            " write goal=any_of(…) to stop at any of them"
        )


def check_mapping(state: object, given: Mapping[Any, Any], is_weighed: bool) -> bool:
    """Warn of a mapping from `moves` whose values would be lost. Return whether it did."""
    if not given:
        return False
    are_states = all(resembles(key, state) for key in given)
    if are_states and all(_is_cost(value) for value in given.values()):
        remedy = "state, cost" if not is_weighed and set(given.values()) - {1} else None
    elif all(value is not None and resembles(value, state) for value in given.values()):
        remedy = "label, state"
    else:
        remedy = "state, label" if all(isinstance(v, str) for v in given.values()) else None
    if remedy:
        warn(
            f"moves returned the mapping {brief(given)}, whose values are ignored: give the problem"
            f' yields="{remedy}" if that is what its items are, or else return a list of states'
        )
    return remedy is not None


def check_items(state: object, items: Sequence[Any]) -> bool:
    """Warn of moves that come with a cost or a label. Return whether it did."""
    if state is None or not items or any(not isinstance(item, tuple) for item in items):
        return False
    item = items[0]
    if len(item) not in (2, 3) or resembles(item, state):
        return False
    places = [at for at, part in enumerate(item) if part is not None and resembles(part, state)]
    if not places:
        return False
    parts = ["cost" if _is_cost(part) else "label" for part in item]
    parts[places[0]] = "state"
    warn(
        f"moves gave {brief(item)} for the state {brief(state)}, and all of that is taken for the"
        f' next state: give the problem yields="{", ".join(parts)}" if those are its parts'
    )
    return True


def check_equality(keys: Sequence[Any], again: Callable[[], Sequence[Any]]) -> bool:
    """Warn of states that are made anew by each move and equal only themselves."""
    kind = compared_by_identity(keys)
    if kind is None or all(key in keys for key in again()):
        return False
    warn(f"no state will be recognised when it is met again, as {lacks_equality(kind)}")
    return True


def lacks_equality(kind: type) -> str:
    """Say what to do about a class that has no `__eq__`."""
    return (
        f"{kind.__name__} has no __eq__: give the problem key=, a function that returns what makes"
        " two states the same, such as a tuple of their attributes"
    )


def compared_by_identity(values: Iterable[Any], depth: int = _DEEPEST) -> type | None:
    """Return the class of a part of these values that equals only itself, if there is one."""
    for value in values:
        kind = type(value)
        if kind.__eq__ is object.__eq__:  # type: ignore[comparison-overlap]
            if not (value is None or isinstance(value, Enum) or callable(value) or kind is object):
                return kind
        elif depth and (found := compared_by_identity(_parts_of(value), depth - 1)):
            return found
    return None


def _parts_of(value: Any) -> Iterable[Any]:
    if is_dataclass(value):
        return [getattr(value, each.name) for each in fields(value) if each.compare]
    return value if isinstance(value, tuple | frozenset) else ()


def _is_cost(value: object) -> bool:
    return isinstance(value, numbers.Number) and not isinstance(value, bool)
