"""`**`, in displays and in calls.

A mapping whose keys are not known while compiling travels as one keyword, `SPREAD_NAME`. It is
opened when it reaches a Python function, whose parameters are then sought in it.
"""

from typing import Annotated, Any

from brushfire.compiler.library.primitives import MISSING, apply, deoptimise, is_known, places
from brushfire.compiler.library.table import folded
from brushfire.compiler.program.watches import Watches

SPREAD_NAME = "**"
Spreading = Annotated[Any, SPREAD_NAME]  # for a library function's `**named`, if it can take that

_UNSUITED = "the keywords did not suit the function"


def spread_into(target: Any, more: Any, is_call: Any) -> None:
    if not hasattr(more, "keys"):
        raise TypeError
    if is_call:
        for key in more.keys():  # noqa: SIM118 (Python asks for no more than this method)
            if key in target:
                raise TypeError
    target.update(more)


@folded
def pairs_of(watches: Watches, table: dict[str, Any]) -> Any:
    """Return a constant dict's keywords and values."""
    if not all(type(key) is str and key != SPREAD_NAME for key in watches.items(table)):
        raise TypeError
    return tuple(zip(watches.items(table), watches.values(table), strict=True))


def call_with(function: Any, arguments: Any, mapping: Any) -> Any:
    if is_known(mapping) and type(mapping) is dict:
        return apply(function, arguments, pairs_of(mapping))
    has_keys = False
    for _ in mapping:  # unlike a test of its length, this folds if nothing is ever put in it
        has_keys = True
    if has_keys:
        return apply(function, arguments, ((SPREAD_NAME, mapping),))
    return function(*arguments)


def argument(mapping: Any, name: Any, default: Any) -> Any:
    """Return the value for a parameter."""
    if name in mapping:
        return mapping[name]
    if default is MISSING:
        deoptimise(_UNSUITED)
    return default


def require_only(mapping: Any, names: Any) -> None:
    """Leave the call to Python if there are any keys but some."""
    count = 0
    for name in names:
        count += name in mapping
    if count != len(mapping):
        deoptimise(_UNSUITED)


def add_others(extra: Any, mapping: Any, taken: Any, names: Any) -> None:
    """Give a function's `**` parameter the keys that were not taken by those with some names."""
    for key in mapping:
        if key not in taken:
            if type(key) is not str or key in names or key in extra:
                deoptimise(_UNSUITED)
            extra[key] = mapping[key]


def replaced(values: Any, names: Any, changes: Any) -> Any:
    """Return a fixed tuple of values, which have some names, as some keywords change it."""
    for name, given in changes.pairs:
        if name == SPREAD_NAME:
            require_only(given, names)
            for at in places(names):
                values = (*values[:at], given.get(names[at], values[at]), *values[at + 1 :])
        elif name in names:
            at = names.index(name)
            values = (*values[:at], given, *values[at + 1 :])
        else:
            deoptimise(_UNSUITED)  # the exception depends on the version of Python
    return values
