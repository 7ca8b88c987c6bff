"""What a kernel takes, read from its annotations."""

import itertools
from collections.abc import Callable, Iterator
from functools import cache
from types import UnionType
from typing import Annotated, Any, NamedTuple, TypeVar, Union, get_args, get_origin, get_type_hints

import numpy as np

T = TypeVar("T", bound=np.generic)
A = TypeVar("A")

Vector = Annotated[np.ndarray[Any, np.dtype[T]], 1]
Matrix = Annotated[np.ndarray[Any, np.dtype[T]], 2]
Cube = Annotated[np.ndarray[Any, np.dtype[T]], 3]
Strided = Annotated[A, "strided"]

_WORDS = {int: np.int64, float: np.float64, bool: np.bool_}

Dtypes = tuple[str, ...]
"""The names of the dtypes that a value may have. Several make a union."""


class Number(NamedTuple):
    dtypes: Dtypes


class Array(NamedTuple):
    dtypes: Dtypes
    axes: int
    is_contiguous: bool


class Record(NamedTuple):
    """A tuple. `kind` is `tuple` itself, or a named tuple's class."""

    kind: Any
    names: tuple[str, ...]
    fields: tuple["Number | Array | Record", ...]


Parameter = Number | Array | Record
Variant = dict[Dtypes, str]
"""The dtype that is chosen from each union."""


def signature(function: Callable[..., Any]) -> Record:
    """Return a kernel's parameters, as one tuple."""
    code, hints = function.__code__, get_type_hints(function, include_extras=True)
    names = code.co_varnames[: code.co_argcount]
    try:
        return Record(tuple, names, tuple(_parameter(hints.get(name)) for name in names))
    except TypeError as error:
        raise TypeError(f"in the kernel {function.__name__}, {error}") from None


@cache
def _parameter(hint: Any) -> Parameter:
    if get_origin(hint) is Annotated:
        inner, *notes = get_args(hint)
        if get_origin(inner) is not np.ndarray:
            return _parameter(notes[0])
        (element,) = get_args(get_args(inner)[1])
        return Array(_dtypes(element), notes[0], "strided" not in notes)
    if get_origin(hint) is tuple:
        kind, hints = tuple, {str(index): part for index, part in enumerate(get_args(hint))}
    elif hasattr(hint, "_fields"):
        kind, hints = hint, get_type_hints(hint, include_extras=True)
    else:
        return Number(_dtypes(hint))
    fields = map(_parameter, hints.values())
    return Record(kind, tuple(hints), tuple(fields))


def _dtypes(hint: Any) -> Dtypes:
    members = get_args(hint) if get_origin(hint) in (Union, UnionType) else [hint]
    kinds = [_WORDS.get(member, member) for member in members]
    if not all(isinstance(kind, type) and issubclass(kind, np.number | np.bool_) for kind in kinds):
        raise TypeError(f"an argument is annotated {hint}, which a kernel cannot take")
    return tuple(sorted(np.dtype(kind).name for kind in kinds))


def _leaves(parameter: Parameter) -> Iterator[Number | Array]:
    if isinstance(parameter, Record):
        for field in parameter.fields:
            yield from _leaves(field)
    else:
        yield parameter


def variants(parameters: Record) -> list[Variant]:
    """Return each way to choose from the unions of a signature."""
    unions = sorted({leaf.dtypes for leaf in _leaves(parameters)})
    return [dict(zip(unions, chosen, strict=True)) for chosen in itertools.product(*unions)]


def misfits(parameter: Parameter, value: Any, place: str) -> Iterator[str]:
    """Say what is wrong with each part of an argument that does not fit."""
    if isinstance(parameter, Record):
        if not (isinstance(value, tuple) and len(value) == len(parameter.fields)):
            yield f"{place} must be a tuple of ({', '.join(parameter.names)})"
            return
        for name, field, part in zip(parameter.names, parameter.fields, value, strict=True):
            yield from misfits(field, part, f"{place}.{name}")
        return
    wanted = " or ".join(parameter.dtypes)
    if isinstance(parameter, Number):
        is_real = isinstance(value, float | np.floating) and "float" in wanted
        if not (is_real or wanted == "bool" or isinstance(value, int | np.integer)):
            yield f"{place} must be {wanted}, not {type(value).__name__}"
    elif not isinstance(value, np.ndarray):
        yield f"{place} must be an array, not {type(value).__name__}"
    elif str(value.dtype) not in parameter.dtypes or value.ndim != parameter.axes:
        yield f"{place} must be {parameter.axes}-D {wanted}, not {value.ndim}-D {value.dtype}"
    elif not value.flags.aligned or (parameter.is_contiguous and not value.flags.c_contiguous):
        yield f"{place} must be contiguous and aligned"
