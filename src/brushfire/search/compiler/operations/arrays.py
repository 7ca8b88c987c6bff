"""NumPy arrays from outside the rules, which are read where they lie, in their own types."""

import math
from typing import Any

import numpy as np

from brushfire.search.compiler import attributes, constants, flow, iteration, memory, registers
from brushfire.search.compiler.classes import class_of
from brushfire.search.compiler.context import Context
from brushfire.search.compiler.operations import sequences
from brushfire.search.compiler.registers import unchecked
from brushfire.search.compiler.table import methods, operation
from brushfire.search.compiler.values import ZERO, Choice, Const, Number, Record, Value, View
from brushfire.search.states.numbers import BOOLS, FLOATS, NUMBERS


class _Part:
    """The last axes of an array, as a table. A record of this and an offset is such a part."""

    def __init__(self, flat: Any, shape: tuple[int, ...]) -> None:
        self.flat, self.shape = flat, shape


def _whole(cx: Context, array: Any) -> _Part:
    if array.dtype.type not in NUMBERS and array.dtype.kind != "U":
        cx.refuse(f"reads an array of {array.dtype}", "convert it beforehand with .tolist()")
    seen = np.array(array, array.dtype.newbyteorder("="), order="C")
    if seen.dtype.kind == "f" and np.isnan(seen).any():
        cx.refuse("reads an array that holds NaN", "replace those beforehand")
    dtype = array.dtype
    cx.world.watch("array", array, lambda: array.dtype == dtype and _are_same(array, seen))
    return _Part(seen.reshape(-1), seen.shape)


def _are_same(array: Any, seen: Any) -> bool:
    return np.array_equal(array, seen) and (
        seen.dtype.kind != "f" or np.array_equal(np.signbit(array), np.signbit(seen))
    )


def _opened(cx: Context, value: Value, use: Any) -> Value:
    if isinstance(value, Choice):
        return flow.by_option(cx, value, lambda each: _opened(cx, each, use))
    if isinstance(value, Record):
        part, offset = value.items
        if isinstance(part, Choice):
            return flow.by_option(cx, part, lambda each: use(each.value, offset))  # type: ignore[attr-defined]
        return use(part.value, offset)  # type: ignore[attr-defined,no-any-return]
    assert isinstance(value, Const)
    return use(cx.world.once("array", value.value, lambda: _whole(cx, value.value)), ZERO)  # type: ignore[no-any-return]


def _distinct(flat: Any) -> tuple[tuple[Any, ...], Any]:
    words, places = np.unique(flat, return_inverse=True)
    return tuple(words), places


def _element(cx: Context, flat: Any, offset: Value) -> Value:
    kind = flat.dtype.type
    if flat.dtype.kind == "U":  # NumPy's strings differ from Python's only in their class and repr
        words, places = cx.world.once("strings", flat, lambda: _distinct(flat))
        return constants.choice(cx, constants.integer(cx, offset, places), words)
    if isinstance(offset, Const):
        return Const(flat[offset.value])
    index = f"{cx.int} {registers.operand(cx, offset)}"
    if kind in FLOATS:
        return Number(constants.read(cx, flat, index), kind)
    span = (
        (0, 1)
        if kind in BOOLS
        else cx.world.once("span", flat, lambda: (int(flat.min()), int(flat.max())))
    )
    registers.require_fit(cx, *span)
    return Number(constants.read(cx, flat, index, cx.bits), kind, span)


def _within(cx: Context, part: _Part, offset: Value, indices: tuple[Value, ...]) -> Value:
    if len(indices) > len(part.shape):
        cx.throw(IndexError)
    for axis, index in enumerate(indices):
        index = flow.by_class(cx, index, lambda each: _as_index(cx, each))
        index = sequences.checked_index(cx, index, Const(part.shape[axis]))
        offset = unchecked(
            cx, "+", offset, unchecked(cx, "*", index, Const(math.prod(part.shape[axis + 1 :])))
        )
    if len(indices) == len(part.shape):
        return _element(cx, part.flat, offset)
    rest = cx.world.once(
        ("axes", len(indices)), part, lambda: _Part(part.flat, part.shape[len(indices) :])
    )
    return cx.record(np.ndarray, [Const(rest), offset])


def _as_index(cx: Context, index: Value) -> Value:
    if not issubclass(class_of(index), int | np.integer) or class_of(index) is bool:
        cx.refuse("indexes an array with more than integers", "index each axis with an integer")
    return index


@operation(methods(np.ndarray, "__getitem__"))
def _get(cx: Context, array: Value, index: Value, /) -> Value:
    is_tuple = issubclass(class_of(index), tuple)
    indices = sequences.separately(cx, memory.as_tuple(cx, index)) if is_tuple else (index,)
    if indices is None:
        cx.refuse("indexes an array with a tuple whose length varies", "unpack it first")
    return _opened(cx, array, lambda part, offset: _within(cx, part, offset, indices))


for _name, _fact in {
    "shape": tuple,
    "ndim": len,
    "size": math.prod,
    "__len__": lambda s: s[0],
}.items():
    operation(methods(np.ndarray, _name))(
        lambda cx, array, /, *, _of=_fact: _opened(
            cx, array, lambda part, _: Const(_of(part.shape))
        )
    )


@operation(methods(np.ndarray, "__iter__"))
def _iterator(cx: Context, array: Value, /) -> Value:
    return iteration.stream(
        cx, View(lambda: cx.call(len, array), lambda index: _get(cx, array, index))
    )


@operation(methods(np.ndarray, "item"))
def _item(cx: Context, array: Value, /, *indices: Value) -> Value:
    found = _get(cx, array, indices[0] if len(indices) == 1 else cx.record(tuple, indices))
    return cx.call(attributes.attribute(cx, found, "item"))
