"""The class of a value, what its class offers, and words for both."""

import os
import types
from enum import Enum
from typing import Any

from brushfire.search.compiler.context import Context
from brushfire.search.compiler.values import (
    Choice,
    Const,
    Function,
    Mask,
    Stream,
    Unknown,
    Value,
    Variant,
)
from brushfire.search.compiler.world import MISSING
from brushfire.search.states.classes import is_written_in_python

_LIBRARY = os.path.dirname(os.__file__) + os.sep  # noqa: PTH120 (a prefix)


def class_of(value: Value) -> type:
    """Return the class of a value that has only one. `flow.by_class` sees to that."""
    if isinstance(value, Const):
        return type(value.value)
    if isinstance(value, Choice):
        return type(value.options[0])
    if isinstance(value, Mask | Stream):
        return frozenset if isinstance(value, Mask) else types.GeneratorType
    if isinstance(value, Unknown):
        raise value.error
    assert not isinstance(value, Variant)
    kind: Any = value.kind  # type: ignore[attr-defined]
    return types.FunctionType if isinstance(kind, Function) else kind


def is_mixed(cx: Context, value: Value) -> bool:
    """Tell whether a value may be of several classes."""
    if isinstance(value, Choice):
        options = value.options
        return (
            len(cx.world.once("classes", options, lambda: [*dict.fromkeys(map(type, options))])) > 1
        )
    return isinstance(value, Variant)


def is_library_code(code: types.CodeType) -> bool:
    """Tell whether code is part of Python's standard library."""
    name = code.co_filename
    return name.startswith("<frozen") or (name.startswith(_LIBRARY) and "-packages" not in name)


def is_users(kind: type) -> bool:
    """Tell whether a class is written in Python, and is neither Python's nor NumPy's own."""
    module = kind.__module__.partition(".")[0]
    is_standard = module in ("builtins", "collections", "enum", "numpy", "fractions", "decimal")
    return is_written_in_python(kind) and not is_standard


def inherited(cx: Context, kind: type, name: str, after: type | None = None) -> tuple[type, Any]:
    """Return the first base of a class that defines a name, and what it defines, or MISSING."""
    bases = kind.__mro__[kind.__mro__.index(after) + 1 :] if after else kind.__mro__
    for base in bases:
        space = vars(base)
        if is_users(base):
            cx.world.read((id(base), name), lambda space=space: space.get(name, MISSING))  # type: ignore[misc]
        if name in space:
            return base, space[name]
    return object, MISSING


def in_words(kind: type) -> str:
    """Name a class for a message."""
    special = {type(None): "None", types.GeneratorType: "an iterator", str: "a string"}
    if issubclass(kind, Enum):
        return f"a member of {kind.__name__}"
    return special.get(kind) or f"{'an' if kind.__name__[0] in 'aeioAEIO' else 'a'} {kind.__name__}"
