"""Compares values more closely than `==` does."""

import enum
from collections import deque

import numpy as np


def exact(value):
    """Return a hashable picture of a value, equal to another only if types and signs are too."""
    kind = type(value)
    if value is None or isinstance(value, enum.Enum | type | range):
        return kind, value
    if isinstance(value, int | float | complex | str | bytes | np.generic):
        return kind, hex(value) if kind is int else repr(value)
    if isinstance(value, np.ndarray):
        return kind, value.dtype, value.shape, exact(value.tolist())
    if isinstance(value, tuple | list | deque | bytearray):
        return kind, tuple(map(exact, value))
    if isinstance(value, set | frozenset):
        return kind, frozenset(map(exact, value))
    if isinstance(value, dict):
        return kind, tuple(map(exact, value.items()))
    slots = [name for base in kind.__mro__ for name in getattr(base, "__slots__", ())]
    fields = {name: getattr(value, name) for name in slots} | getattr(value, "__dict__", {})
    return kind, frozenset(map(exact, fields.items()))
