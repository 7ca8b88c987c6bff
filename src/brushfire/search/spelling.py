"""States written out for people to read."""

import dataclasses
import sys
from enum import Enum
from typing import Any

from brushfire.runtime.checks import brief

_DEEPEST = 12
_MOST_LINKS = 3  # objects within objects: a link to a parent leads through the whole history


def spelt(value: Any) -> str:
    """Return a whole value as `repr` does, but with sets in order and enums by their names.

    An object with no `repr` of its own shows its attributes.

    >>> spelt(("idle", frozenset({10, 9}), [None]))
    "('idle', {9, 10}, [None])"
    """
    return _spelt(value, _DEEPEST, _MOST_LINKS)


def in_order(members: Any) -> list[Any]:
    """Return a set's members in an order that is the same in every run."""
    if all(isinstance(member, int | float) for member in members):
        return sorted(members)
    return sorted(members, key=spelt)


def fields_of(value: Any) -> dict[str, Any] | None:
    """Return the parts of a named tuple, a dataclass or an object, by name."""
    if isinstance(value, tuple):
        return dict(zip(value._fields, value, strict=True)) if hasattr(value, "_fields") else None
    if isinstance(value, Enum | int | float | str | bytes) or callable(value):
        return None
    if dataclasses.is_dataclass(value):
        names = (each.name for each in dataclasses.fields(value))
        return {name: getattr(value, name) for name in names if hasattr(value, name)}
    fields = dict(getattr(value, "__dict__", {}))
    home = type(value).__module__.partition(".")[0]
    if hasattr(value, "__slots__") and home not in sys.stdlib_module_names:  # as a Fraction is
        held = object.__getstate__(value)
        fields |= held[1] if isinstance(held, tuple) else {}
    return fields or None


def _spelt(value: Any, depth: int, links: int) -> str:
    def inner(part: Any) -> str:
        return _spelt(part, depth - 1, links)

    kind: Any = type(value)
    if isinstance(value, Enum) and value.name:
        return value.name
    if depth > 0:
        if kind is tuple:
            return f"({', '.join(map(inner, value))}{',' * (len(value) == 1)})"
        if kind is list:
            return f"[{', '.join(map(inner, value))}]"
        if kind in (set, frozenset):
            return f"{{{', '.join(map(inner, in_order(value)))}}}"
        if kind is dict:
            return f"{{{', '.join(f'{inner(key)}: {inner(part)}' for key, part in value.items())}}}"
        is_bare = kind.__repr__ is object.__repr__
        is_named_tuple = isinstance(value, tuple) and _is_from_collections(kind.__repr__)
        if (is_bare or is_named_tuple) and (fields := fields_of(value)):
            if (links := links - is_bare) < 0:
                return f"{kind.__name__}(…)"
            parts = (f"{name}={inner(part)}" for name, part in fields.items())
            return f"{kind.__name__}({', '.join(parts)})"
    try:
        return repr(value)
    except (ValueError, RecursionError):  # too many digits or levels for Python to write
        return brief(value)


def _is_from_collections(method: object) -> bool:
    return getattr(method, "__module__", None) == "collections"
