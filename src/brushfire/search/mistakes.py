"""Slips that would give a wrong answer in silence.

Any value may be a state, so none of them is certain. Each is refused, with what to write if it is
a slip, and what to write if it is meant.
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
from brushfire.runtime.errors import InvalidInput

_COLLECTIONS = (set, frozenset, list, tuple, range, KeysView, ValuesView, Iterator)
_DEEPEST = 3
_IF_MEANT = 'If the moves are meant as they are, give yields="state"'


class Slip(InvalidInput):
    """A problem says something that it probably does not mean."""


class Unsaid(str):
    """The default of `yields`. Only then may what the moves give be a slip."""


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
    """Refuse a collection of states that was given as one goal state."""
    is_refused_anyway = isinstance(goal, list | set) and not has_key
    if is_refused_anyway or not isinstance(goal, _COLLECTIONS) or resembles(goal, start):
        return
    members: Any = goal
    if isinstance(goal, Iterator) or any(resembles(member, start) for member in islice(members, 8)):
        raise Slip(
            f"the goal, {brief(goal)}, looks like several states: write goal=any_of(…) to stop at"
            " any of them, or goal=any_of([…]) if it is one state"
        )


def check_mapping(state: object, given: Mapping[Any, Any], wants_costs: bool) -> None:
    """Refuse a mapping from `moves` whose values are the states, or are costs that are wanted."""
    values = list(given.values())
    if all(resembles(key, state) for key in given) and all(map(_is_cost, values)):
        remedy = "state, cost" if wants_costs and set(values) - {1} else None
    else:
        are_states = all(value is not None and resembles(value, state) for value in values)
        remedy = "label, state" if are_states else None
    if remedy:
        raise Slip(
            f"moves returned the mapping {brief(given)}, whose values would be ignored: give the"
            f' problem yields="{remedy}" if that is what its items are. {_IF_MEANT}'
        )


def check_items(state: object, items: Sequence[Any], is_state: Callable[[Any], bool]) -> None:
    """Refuse moves that come with a cost or a label, unless the rules take those for states."""
    if state is None or not items or any(not isinstance(item, tuple) for item in items):
        return
    item = items[0]
    if len(item) not in (2, 3) or resembles(item, state):
        return
    places = [at for at, part in enumerate(item) if part is not None and resembles(part, state)]
    if places and not any(map(is_state, items)):
        parts = ["cost" if _is_cost(part) else "label" for part in item]
        parts[places[0]] = "state"
        raise Slip(
            f"moves gave {brief(item)} for the state {brief(state)}, which does not look like a"
            f' state: give the problem yields="{", ".join(parts)}" if those are its parts.'
            f" {_IF_MEANT}"
        )


def check_equality(keys: Sequence[Any], again: Callable[[], Sequence[Any]]) -> None:
    """Refuse states that are made anew by each move and equal only themselves."""
    kind = compared_by_identity(keys)
    if kind is not None and not all(key in keys for key in again()):
        raise Slip(f"no state would be recognised when it is met again, as {lacks_equality(kind)}")


def lacks_equality(kind: type) -> str:
    """Say what to do about a class that has no `__eq__`."""
    return (
        f"{kind.__name__} has no __eq__: give the problem key=, a function that returns what makes"
        " two states the same, such as a tuple of their attributes"
    )


def compared_by_identity(values: Iterable[Any]) -> type | None:
    """Return the class of a part of these values that equals only itself, if there is one."""
    level: list[Any] = list(values)
    for _ in range(_DEEPEST + 1):
        parts: list[Any] = []
        for kind, one in dict(zip(map(type, level), level, strict=True)).items():
            if kind.__eq__ is object.__eq__:  # type: ignore[comparison-overlap]
                if not (one is None or isinstance(one, Enum) or callable(one) or kind is object):
                    return kind
            elif is_dataclass(one):
                names = [each.name for each in fields(one) if each.compare]
                parts += [getattr(e, name) for e in level if type(e) is kind for name in names]
            elif isinstance(one, tuple | frozenset):
                holders: list[Any] = [each for each in level if type(each) is kind]
                parts += [part for each in holders for part in each]
        level = parts
    return None


def _is_cost(value: object) -> bool:
    return isinstance(value, numbers.Number) and not isinstance(value, bool)
