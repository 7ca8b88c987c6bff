"""NumPy's functions that make an array of one value, and `copy`. Each array is in C's order."""

import operator
from contextlib import suppress
from typing import Any

import numpy as np

from brushfire.compiler.library.numpy.arrays import format_of
from brushfire.compiler.library.numpy.scalars import NUMBERS, SCALARS
from brushfire.compiler.library.primitives import (
    allocate_bytes,
    copy_bytes,
    deoptimise,
    fill_bytes,
    forget,
    is_fixed,
    is_known,
    refuse,
)
from brushfire.compiler.library.regions.arrays import WHOLE, Memory, View
from brushfire.compiler.library.sequences.slices import word
from brushfire.compiler.library.table import folded, in_regions, methods
from brushfire.compiler.program.refusals import Refusal

_MOST_BYTES = 1 << 31
_ABOVE = "make it above the loop"


@folded
def _kind_for(dtype: Any) -> type:
    with suppress(TypeError, ValueError):
        if (found := np.dtype(dtype)).type in SCALARS and found.isnative:
            return found.type  # type: ignore[no-any-return]
    raise Refusal.of("makes an array of something other than plain numbers", _ABOVE)


def _zeroed(shape: Any, dtype: Any) -> View:
    given = shape if isinstance(shape, tuple) else (shape,)
    if not (is_fixed(given) and is_known(dtype)) or isinstance(shape, list):
        refuse("makes an array whose axes or dtype may vary", "write out a tuple and a dtype")
    kind = _kind_for(dtype)
    lengths: Any = ()
    strides: Any = ()
    size = itemsize = format_of(kind)[1]
    for length in given[::-1]:
        if type(length) is bool or not 0 < operator.index(length) <= _MOST_BYTES // size:
            deoptimise("an array was to be empty, or very large")
        lengths, strides = (forget(word(length)), *lengths), (forget(size), *strides)
        size *= lengths[0]
    fill_bytes(address := allocate_bytes(size), 0, size)
    return View(
        lengths, kind, Memory(address, True, lengths, kind), 0, strides, itemsize, True, WHOLE
    )


@in_regions(np.zeros)
def _zeros(shape: Any, dtype: Any = None) -> View:
    return _zeroed(shape, float if dtype is None else dtype)


@in_regions(np.ones)
def _ones(shape: Any, dtype: Any = None) -> View:
    return _full(shape, 1, float if dtype is None else dtype)


@in_regions(np.full)
def _full(shape: Any, fill_value: Any, dtype: Any = None) -> View:
    if not isinstance(fill_value, NUMBERS):
        refuse("fills an array with something other than a number", _ABOVE)
    made = _zeroed(shape, type(fill_value) if dtype is None else dtype)
    made[()] = fill_value
    return made


def _shape_of(model: Any) -> Any:
    if not isinstance(model, View):
        refuse("makes an array like something that is none", "give np.zeros() its shape")
    if not _is_in_order(model):
        deoptimise("an array was made like one that is not in C's order")
    return model.shape


def _is_in_order(array: View) -> bool:
    size, is_so = array.itemsize, True
    for length, stride in zip(array.shape[::-1], array.strides[::-1], strict=True):
        size, is_so = size * length, is_so and stride == size
    return is_so


@in_regions(np.zeros_like)
def _zeros_like(a: Any, dtype: Any = None) -> View:
    return _zeroed(_shape_of(a), a.kind if dtype is None else dtype)


@in_regions(np.ones_like)
def _ones_like(a: Any, dtype: Any = None) -> View:
    return _full_like(a, 1, dtype)


@in_regions(np.full_like)
def _full_like(a: Any, fill_value: Any, dtype: Any = None) -> View:
    return _full(_shape_of(a), fill_value, a.kind if dtype is None else dtype)


@in_regions(methods(np.ndarray, "copy"))
def _copy(array: View, /) -> View:
    _copy_into(made := _zeroed(array.shape, array.kind), array)
    return made


def _copy_into(target: Any, source: Any) -> None:
    if _is_in_order(source):
        start = source.memory.address + source.offset
        copy_bytes(target.memory.address + target.offset, start, source.size * source.itemsize)
    elif source.shape:
        for at in range(len(source)):
            _copy_into(target.part(at), source.part(at))
