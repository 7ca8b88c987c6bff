"""The functions of `dataclasses`. The methods that it writes compile as the Python they are."""

import dataclasses
from typing import Any

from brushfire.compiler.library.objects.copying import deep_copy
from brushfire.compiler.library.objects.keywords import Spreading, replaced
from brushfire.compiler.library.primitives import (
    MISSING,
    apply,
    deoptimise,
    is_fixed,
    named_tuple,
    places,
    refuse,
    separately,
)
from brushfire.compiler.library.table import folded, stands_for


@folded
def _is_dataclass(kind: type) -> bool:
    return dataclasses.is_dataclass(kind)


@folded
def _names(kind: Any) -> tuple[str, ...]:
    return tuple(field.name for field in dataclasses.fields(kind))


@folded
def _parameters(kind: Any) -> tuple[str, ...]:
    """Return the fields that `replace` passes on. It also asks for any `InitVar`."""
    if not hasattr(kind, "__dataclass_fields__"):
        raise TypeError
    fields = kind.__dataclass_fields__.values()
    return tuple(f.name for f in fields if f.init and f._field_type.name != "_FIELD_CLASSVAR")


@stands_for(dataclasses.replace)
def replace(obj: Any, /, **changes: Spreading) -> Any:
    return separately(_with_changes, obj, changes)


def _with_changes(obj: Any, changes: Any) -> Any:
    names = _parameters(type(obj))
    values: Any = ()
    for name in names:
        values += (getattr(obj, name, MISSING),)
    values = replaced(values, names, changes)
    pairs: Any = ()
    for at in places(names):
        value = values[at]
        if value is MISSING:
            deoptimise("replace lacked a field")
        pairs += ((names[at], value),)
    return apply(type(obj), (), pairs)


def _opened(value: Any, is_named: Any) -> Any:
    """Return a deep copy in which each dataclass has become a dict, or else a tuple."""
    parts: Any = ()
    if _is_dataclass(type(value)):
        for name in _names(type(value)):
            part = separately(_opened, getattr(value, name), is_named)
            parts += ((name, part) if is_named else part,)
        return dict(parts) if is_named else parts
    if is_fixed(value):
        for part in value:
            parts += (separately(_opened, part, is_named),)
        return named_tuple(type(value), parts)
    if type(value) is list or type(value) is tuple:
        return type(value)([separately(_opened, item, is_named) for item in value])
    if type(value) is dict:
        return {
            separately(_opened, key, is_named): separately(_opened, item, is_named)
            for key, item in value.items()
        }
    if isinstance(value, dict):
        refuse("opens a dataclass that holds a special kind of dict", "write it out")
    return deep_copy(value)


@stands_for(dataclasses.astuple)
def as_tuple(obj: Any) -> Any:
    if not _is_dataclass(type(obj)):
        raise TypeError
    return separately(_opened, obj, False)


@stands_for(dataclasses.asdict)
def as_dict(obj: Any) -> Any:
    if not _is_dataclass(type(obj)):
        raise TypeError
    return separately(_opened, obj, True)
