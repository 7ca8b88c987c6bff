"""The library functions that rules may use. Whatever is not here is refused."""

import copy
import functools
import itertools
import math
import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from brushfire.search.compiler import (
    iteration,
    lookups,
    numbers,
    operators,
    prelude,
    sequences,
    sets,
    shapes,
)
from brushfire.search.compiler.context import Context
from brushfire.search.compiler.sequences import ONE, ZERO
from brushfire.search.compiler.values import (
    NONE,
    Bound,
    Const,
    Digits,
    Number,
    NumberShape,
    Range,
    Stream,
    Value,
    is_static,
    kind_of,
    known_int,
    plain,
)

_MOST_COMBINATIONS = 4096


class Translator:
    """A function that translates a call itself. It takes the context and then the call's values."""

    def __init__(self, translate: Callable[..., Value]) -> None:
        self.translate = translate


def _range(cx: Context, *bounds: Value) -> Value:
    if not 1 <= len(bounds) <= 3:
        cx.fail("range had the wrong number of arguments")
    start, stop, step = (
        numbers.present(cx, bound)
        for bound in ((ZERO, *bounds, ONE) if len(bounds) == 1 else (*bounds, ONE)[:3])
    )
    for bound in (start, stop, step):
        numbers.as_int(cx, bound)
    return Range(start, stop, step, cx.call(prelude.range_length, start, stop, step))


def _int(cx: Context, value: Value = ZERO, /) -> Value:
    value = numbers.present(cx, value)
    if isinstance(value, Number) and value.is_float:
        numbers.checked_float(cx, value.register)  # it may be infinite
        word = cx.code.get(f"fptosi double {value.register} to i64")
        return Number(numbers.from_i64(cx, word))
    if isinstance(value, Const) and lookups.is_plain(value.value):
        return numbers.folded(cx, int, value.value)
    return Number(numbers.as_int(cx, value))


def _float(cx: Context, value: Value, /) -> Value:
    if isinstance(value, Const) and lookups.is_plain(value.value):
        return numbers.folded(cx, float, value.value)
    return Number(numbers.as_float(cx, value), is_float=True)


def _square_root(cx: Context, value: Value, /) -> Value:
    root = cx.code.get(f"call double @llvm.sqrt.f64(double {numbers.as_float(cx, value)})")
    return numbers.checked_float(cx, root)


def _not_float(cx: Context, value: Value, /) -> Value:
    if numbers.is_float(value := numbers.present(cx, value)):
        cx.refuse("gives floats to a built-in that rounds in its own way: write the loop out")
    return value


def _converter(kind: type) -> Callable[..., Value]:
    return lambda cx, items=None, /: operators.convert(cx, kind, items or cx.wrap(()))


def iterator(cx: Context, items: Value, /) -> Value:
    """Translate `iter`."""
    return iteration.stream(cx, iteration.source_of(cx, items))


def _next(cx: Context, items: Value, /, *default: Value) -> Value:
    if not isinstance(items, Stream):
        cx.reject("calls next on", items)
    return cx.call(prelude.first, items, *default)


def _map(cx: Context, function: Value, /, *iterables: Value) -> Value:
    if len(iterables) != 1:
        return cx.call(prelude.mapped, function, iteration.zipped(cx, *iterables))
    source = iteration.source_of(cx, iterables[0])
    return iteration.stream(
        cx, lambda body: iteration.for_each(cx, source, lambda item: body(cx.call(function, item)))
    )


def _arranging(function: Callable[..., Any], iterables: int | None) -> Callable[..., Value]:
    """Translate a function of `itertools` that arranges items without looking at them."""

    def translate(cx: Context, *arguments: Value, **keywords: Value) -> Value:
        pools = [operators.separate(cx, pool) for pool in arguments[:iterables]]
        counts = [known_int(count) for count in (*arguments[len(pools) :], *keywords.values())]
        if None in counts:
            cx.refuse(f"calls {function.__name__} with a count that varies: use nested loops")
        named = dict(zip(keywords, counts[len(counts) - len(keywords) :], strict=True))
        arranged = function(*pools, *counts[: len(counts) - len(keywords)], **named)
        rows = list(itertools.islice(arranged, _MOST_COMBINATIONS + 1))
        if len(rows) > _MOST_COMBINATIONS:
            cx.refuse(f"makes too many {function.__name__} at once: use nested loops")
        return iterator(cx, cx.record(tuple, [cx.record(tuple, row) for row in rows]))

    return translate


def _of_constants(
    function: Callable[..., Any], of_one_number: Callable[[Any], Any] | None = None
) -> Callable[..., Value]:
    """Translate a function that is computed beforehand, or else by a stand-in if it has one."""

    def translate(cx: Context, *arguments: Value) -> Value:
        if all(is_static(value) and lookups.is_plain(plain(value)) for value in arguments):
            return numbers.folded(cx, function, *map(plain, arguments))
        if of_one_number is None or len(arguments) != 1:
            cx.refuse(f"calls {function.__name__}() on what varies: look the result up in a table")
        return cx.call(of_one_number, *arguments)

    return translate


def _operator(symbol: str) -> Callable[..., Value]:
    return lambda cx, a, b, /: operators.binary(cx, symbol, a, b)


def _comparison(symbol: str) -> Callable[..., Value]:
    return lambda cx, a, b, /: operators.compare(cx, symbol, a, b)


def _power(cx: Context, base: Value, exponent: Value, modulus: Value = NONE, /) -> Value:
    if modulus == NONE:
        return operators.binary(cx, "**", base, exponent)
    whole = (Number(numbers.as_int(cx, number)) for number in (base, exponent, modulus))
    return cx.call(prelude.modular_power, *whole)


def _copy(cx: Context, items: Value, /) -> Value:
    if not (kind := kind_of(items := numbers.present(cx, items))):
        cx.reject("copies", items)
    return operators.convert(cx, kind, items)


def _deep_copy(cx: Context, items: Value, /) -> Value:
    copied = _copy(cx, items)
    assert isinstance(copied, sequences.Sequence)
    if not isinstance(shapes.item_shape(cx, copied), NumberShape):
        cx.refuse("makes a deep copy of more than numbers: copy each part with list()")
    return copied


_TRANSLATORS: dict[Any, Callable[..., Value]] = {
    len: operators.length,
    bool: operators.truth,
    int: _int,
    float: _float,
    range: _range,
    tuple: _converter(tuple),
    list: _converter(list),
    set: sets.make,
    frozenset: sets.frozen,
    enumerate: iteration.enumerated,
    zip: iteration.zipped,
    reversed: iteration.backwards,
    iter: iterator,
    next: _next,
    map: _map,
    bin: lambda cx, number, /: Digits(Number(numbers.as_int(cx, number))),
    partial: lambda cx, function, /, *first, **named: Bound(function, first, named),
    operator.itemgetter: lambda cx, key, /, *more: Bound(
        Const(prelude.picked), (cx.record(tuple, (key, *more)),)
    ),
    pow: _power,
    copy.copy: _copy,
    copy.deepcopy: _deep_copy,
    sum: sets.in_any_order(prelude.total),
    min: sets.in_any_order(prelude.minimum),
    max: sets.in_any_order(prelude.maximum),
    sorted: sets.in_any_order(prelude.in_order),
    math.sqrt: _square_root,
    itertools.product: _arranging(itertools.product, None),
    **{
        f: _arranging(f, 1)
        for f in (
            itertools.combinations,
            itertools.combinations_with_replacement,
            itertools.permutations,
            itertools.pairwise,
        )
    },
    **{f: _of_constants(f) for f in (ord, math.comb, math.hypot)},
    round: _of_constants(round, prelude.rounded),
    math.isqrt: _of_constants(math.isqrt, prelude.whole_root),
    math.factorial: _of_constants(math.factorial, prelude.factorial),
    **{compare: _comparison(symbol) for symbol, (compare, *_) in numbers.COMPARISONS.items()},
    operator.neg: lambda cx, number, /: operators.unary(cx, "-", number),
    **{function: _operator(symbol) for symbol, function in numbers.OPERATORS.items()},
    operator.getitem: _operator("[]"),
    prelude.truncate: sequences.truncate,
    prelude.present: numbers.present,
    prelude.not_float: _not_float,
}
_STAND_INS: dict[Any, object] = {
    any: prelude.any_of,
    all: prelude.all_of,
    abs: prelude.absolute,
    divmod: prelude.divide,
    filter: prelude.filtered,
    math.gcd: prelude.common_divisor,
    math.prod: prelude.product,
    math.lcm: prelude.common_multiple,
    math.floor: prelude.rounded_down,
    math.ceil: prelude.rounded_up,
    functools.reduce: prelude.fold,
    itertools.accumulate: prelude.running,
    itertools.chain: prelude.chained,
    **{function: Translator(translate) for function, translate in _TRANSLATORS.items()},
}
_BY_IDENTITY = {id(function): stand_in for function, stand_in in _STAND_INS.items()}


def stand_in_for(function: object) -> object:
    """Return what is translated in place of a function: a `Translator`, or a Python function."""
    return _BY_IDENTITY.get(id(function), function)
