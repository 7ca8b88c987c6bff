"""The class of a value, what its class offers, and words for both."""

import types
from enum import Enum
from functools import partial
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
from brushfire.search.compiler.watches import MISSING
from brushfire.search.states.classes import PLAIN_CONTAINERS, can_be_changed, is_written_in_python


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


def is_users(kind: type) -> bool:
    """Tell whether a class is written in Python, and is the user's or a plain container."""
    if kind.__module__ == "collections.abc" or kind.__name__ in PLAIN_CONTAINERS:
        return is_written_in_python(kind)
    module = kind.__module__.partition(".")[0]
    is_standard = module in ("builtins", "collections", "enum", "numpy", "fractions", "decimal")
    return is_written_in_python(kind) and not is_standard


def inherited(cx: Context, kind: type, name: str, after: type | None = None) -> tuple[type, Any]:
    """Return the first base of a class that defines a name, and what it defines, or MISSING."""
    bases = kind.__mro__[kind.__mro__.index(after) + 1 :] if after else kind.__mro__
    for base in bases:
        space = vars(base)
        if can_be_changed(base):
            cx.world.read(("defined", name), base, partial(space.get, name, MISSING))
        if name in space:
            return base, space[name]
    return object, MISSING


def in_words(kind: type) -> str:
    """Name a class for a message."""
    special = {type(None): "None", types.GeneratorType: "an iterator", str: "a string"}
    if issubclass(kind, Enum):
        return f"a member of {kind.__name__}"
    return special.get(kind) or f"{'an' if kind.__name__[0] in 'aeioAEIO' else 'a'} {kind.__name__}"
