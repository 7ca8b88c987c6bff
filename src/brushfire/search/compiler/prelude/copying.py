"""Copies of containers and of objects, and attributes that may be absent."""

import copy
from collections import Counter, OrderedDict, defaultdict, deque
from typing import Any

from brushfire.search.compiler.prelude.primitives import (
    MISSING,
    can_change,
    fields_of,
    is_object,
    meet,
    object_like,
    refuse,
)
from brushfire.search.compiler.table import stands_for

_DICTS = (dict, defaultdict, Counter, OrderedDict)


def attribute_or(instance: Any, name: str, default: Any) -> Any:
    try:
        return getattr(instance, name)
    except AttributeError:
        return default


stands_for(hasattr)(lambda instance, name, /: attribute_or(instance, name, MISSING) is not MISSING)


def _rebuilt(instance: Any, change: Any) -> Any:
    names = fields_of(instance)
    return object_like(instance, names, tuple(change(getattr(instance, name)) for name in names))


@stands_for(copy.copy)
def shallow_copy(x: Any) -> Any:
    if type(x) in (list, set, deque, bytearray, *_DICTS):
        return x.copy()
    if is_object(x):
        return x.__copy__() if hasattr(x, "__copy__") else _rebuilt(x, lambda part: part)
    if not isinstance(x, tuple | frozenset) and can_change(x):
        refuse("copies something that does not compile", "use lists, sets, dicts and plain objects")
    return x


def deep_copy(x: Any, is_root: bool, is_checked: bool = False) -> Any:
    """What lies in a constant `is_checked` with it, for parts that are one and the same."""
    if not can_change(x):
        return x
    kind, is_inside = type(x), is_checked or meet(x, is_root)
    if isinstance(x, list | deque) and not can_change(tuple(x)):
        return x.copy()
    if isinstance(x, list | deque | tuple):
        items = [deep_copy(item, False, is_inside) for item in x]
        return (
            items if kind is list else kind(items) if kind in (tuple, deque) else kind._make(items)
        )
    if kind in (set, frozenset, bytearray, *_DICTS) and not can_change(tuple(x)):
        twin = x.copy()
        if kind in _DICTS and can_change(tuple(x.values())):
            for key, value in x.items():
                twin[key] = deep_copy(value, False, is_inside)
        return twin
    if not is_object(x) or hasattr(x, "__deepcopy__"):
        refuse("deep-copies something that does not compile", "copy its parts")
    return _rebuilt(x, lambda part: deep_copy(part, False, is_inside))


def as_tuple(instance: Any, names: Any) -> Any:
    parts = tuple(getattr(instance, name) for name in names)
    if can_change(parts) or any(hasattr(part, "__dataclass_fields__") for part in parts):
        refuse("calls astuple() on a dataclass that holds more than plain values", "write it out")
    return parts
