"""The shape that fits several values, and what the rules are known to do to each list."""

from dataclasses import replace
from functools import reduce

from brushfire.search.compiler.context import Again, Context, Plan
from brushfire.search.compiler.values import (
    FOREIGN,
    NONE,
    Array,
    ArrayShape,
    Const,
    Freedom,
    Maybe,
    MaybeShape,
    Number,
    NumberShape,
    Record,
    RecordShape,
    Same,
    Shape,
    Sites,
    Text,
    TextShape,
    Unusable,
    Value,
)

INT = NumberShape(is_float=False)
MIXED = Same(Unusable("a value that is not always a number or always a sequence of them"))


def join(cx: Context, a: Shape | None, b: Shape) -> Shape:
    """Return the narrowest shape that holds the values of both."""
    if a is None or a == b:
        return b
    a, b = _opened(a), _opened(b)
    if isinstance(a, NumberShape) and isinstance(b, NumberShape):
        return NumberShape(a.is_float or b.is_float)
    if isinstance(a, TextShape) and isinstance(b, TextShape):
        return TextShape(a.strings | b.strings)
    if Same(NONE) in (a, b) or isinstance(a, MaybeShape) or isinstance(b, MaybeShape):
        present = [s.value if isinstance(s, MaybeShape) else s for s in (a, b) if s != Same(NONE)]
        inner = join(cx, *present) if len(present) == 2 else present[0]
        return MIXED if inner == MIXED else MaybeShape(general(inner))
    if not (isinstance(a, RecordShape | ArrayShape) and isinstance(b, RecordShape | ArrayShape)):
        return MIXED
    if a.kind is not b.kind:
        return MIXED
    if isinstance(a, RecordShape) and isinstance(b, RecordShape) and len(a.items) == len(b.items):
        items = tuple(join(cx, *pair) for pair in zip(a.items, b.items, strict=True))
        return RecordShape(a.kind, items, a.sites | b.sites)
    return _join_arrays(cx, _as_array(cx, a), _as_array(cx, b))


def _join_arrays(cx: Context, a: ArrayShape, b: ArrayShape) -> Shape:
    sites, freedom = a.sites | b.sites, max(a.freedom, b.freedom)
    item = a.item if b.item is None else join(cx, a.item, b.item)
    if freedom:  # either may be changed through the other, so both must be laid out alike
        if FOREIGN in sites:
            return MIXED
        if _raise_plans(cx, sites, freedom, item):
            raise Again
    length = a.length if a.length == b.length and freedom != Freedom.RESIZED else None
    return ArrayShape(a.kind, item, length, sites, freedom)


def _as_array(cx: Context, shape: RecordShape | ArrayShape) -> ArrayShape:
    if isinstance(shape, ArrayShape):
        return shape
    return ArrayShape(shape.kind, join_all(cx, list(shape.items)), len(shape.items), shape.sites)


def join_all(cx: Context, shapes: list[Shape]) -> Shape | None:
    """Return the shape of an array's items, or `None` if there are none."""
    return reduce(lambda a, b: join(cx, a, b), map(general, shapes)) if shapes else None


def _opened(shape: Shape) -> Shape:
    """Give up knowing a value itself, but keep what is known of its parts."""
    value = shape.value if isinstance(shape, Same) else None
    if isinstance(value, Number):
        return NumberShape(value.is_float)
    if isinstance(value, Const) and type(value.value) in (int, bool, float):
        return NumberShape(type(value.value) is float)
    if isinstance(value, Const) and type(value.value) is str:
        return TextShape(frozenset([value.value]))
    if isinstance(value, Text):
        return TextShape(value.strings)
    if isinstance(value, Record):
        return RecordShape(value.kind, tuple(map(Same, value.items)), value.sites)
    if isinstance(value, Maybe):
        return MaybeShape(Same(value.value))
    return value.shape if isinstance(value, Array) else shape


def general(shape: Shape) -> Shape:
    """Return a shape that refers to no register, and so can be used anywhere."""
    shape = _opened(shape)
    if isinstance(shape, RecordShape):
        return replace(shape, items=tuple(map(general, shape.items)))
    if isinstance(shape, MaybeShape):
        return MaybeShape(general(shape.value))
    return MIXED if isinstance(shape, Same) and not isinstance(shape.value, Const) else shape


def item_shape(cx: Context, sequence: Record | Array) -> Shape | None:
    """Return the shape that fits every item of a sequence."""
    if isinstance(sequence, Array):
        return sequence.shape.item
    if sequence.item_shape is None:
        sequence.item_shape = join_all(cx, list(map(Same, sequence.items)))
    return sequence.item_shape


def loses_values(shape: Shape | None) -> bool:
    """Tell whether some part of a shape stands for values that cannot share it."""
    if isinstance(shape, RecordShape):
        return any(map(loses_values, shape.items))
    if isinstance(shape, ArrayShape | MaybeShape):
        return loses_values(shape.item if isinstance(shape, ArrayShape) else shape.value)
    return shape == MIXED


def require(
    cx: Context, sequence: Record | Array, freedom: Freedom, item: Value | None = None
) -> Array:
    """Return a list that may be changed so and can hold `item`, translating again if need be."""
    sites = sequence.sites if isinstance(sequence, Record) else sequence.shape.sites
    if FOREIGN in sites:
        cx.refuse("changes a list from outside the function: change a copy of it")
    wanted = item_shape(cx, sequence)
    if item is not None:
        wanted = join(cx, wanted, general(Same(item)))
    if (
        isinstance(sequence, Array)
        and sequence.shape.freedom >= freedom
        and wanted == sequence.shape.item
    ):
        return sequence
    _raise_plans(cx, sites, freedom, wanted)
    raise Again


def _raise_plans(cx: Context, sites: Sites, freedom: Freedom, item: Shape | None) -> bool:
    changed = False
    for site in sites:
        old = cx.plans.get(site, Plan())
        held = old.item if item is None else join(cx, old.item, item)
        cx.plans[site] = Plan(max(old.freedom, freedom), held)
        changed |= cx.plans[site] != old
    return changed
