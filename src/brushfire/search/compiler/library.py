"""The functions, methods and attributes that rules may use. Whatever is not here is refused."""

import inspect
import itertools
import math
import operator
from collections import namedtuple
from collections.abc import Callable
from functools import partial
from types import FunctionType, MemberDescriptorType, ModuleType
from typing import Any

from brushfire.search.compiler import iteration, lookups, numbers, operators, prelude, sequences
from brushfire.search.compiler.context import Context, Split
from brushfire.search.compiler.sequences import ONE, ZERO
from brushfire.search.compiler.values import (
    NONE,
    Bag,
    Bound,
    Const,
    Digits,
    Number,
    Range,
    Record,
    Stream,
    Value,
    in_words,
    is_static,
    kind_of,
    known_int,
    plain,
)

_MOST_COMBINATIONS = 4096
_MOST_COMPARED_AT_ONCE = 32
_FIELDS = (MemberDescriptorType, type(namedtuple("Pair", "first").first))  # type: ignore[attr-defined]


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


def _bit_count(cx: Context, value: Value, /) -> Value:
    size = numbers.as_int(cx, cx.call(abs, value))
    return Number(cx.code.get(f"call {cx.int} @llvm.ctpop.{cx.int}({cx.int} {size})"))


def _count_digits(cx: Context, digits: Digits, digit: Value, /) -> Value:
    if digit != Const("1"):
        cx.refuse('counts digits other than "1": use bit_length and bit_count')
    return _bit_count(cx, digits.number)


def _not_float(cx: Context, value: Value, /) -> Value:
    if numbers.is_float(value := numbers.present(cx, value)):
        cx.refuse("gives floats to a built-in that rounds in its own way: write the loop out")
    return value


def _bit_length(cx: Context, value: Value, /) -> Value:
    size = numbers.as_int(cx, cx.call(abs, value))
    zeros = cx.code.get(f"call {cx.int} @llvm.ctlz.{cx.int}({cx.int} {size}, i1 false)")
    return Number(cx.code.get(f"sub {cx.int} {cx.module.bits}, {zeros}"))


def _index(cx: Context, items: Value, value: Value, /, *bounds: Value) -> Value:
    """Translate `index`. Among a few numbers it needs no branch, which could not be predicted."""
    is_short = isinstance(items, Record) and len(items.items) <= _MOST_COMPARED_AT_ONCE
    if bounds or not is_short or not numbers.is_number(value):
        return cx.call(prelude.index, items, value, *bounds)
    assert isinstance(items, Record)
    if (items, value) in cx.places:
        return cx.places[items, value]
    if items is cx.may_split and known_int(value) is not None:
        raise Split(value)
    place: Value = Const(len(items.items))
    for at, item in reversed(list(enumerate(items.items))):
        place = numbers.choose(cx, operators.equal(cx, item, value), Const(at), place)
    return sequences.checked_index(
        cx, place, Const(len(items.items)), "a value was not in its sequence"
    )


def new_set(cx: Context, items: Value | None = None, /) -> Bag:
    """Translate `set`."""
    bag = Bag(sequences.listing(cx, []))
    if items is not None:
        cx.call(prelude.update, bag.items, items.items if isinstance(items, Bag) else items)
    return bag


def _converter(kind: type) -> Callable[..., Value]:
    return lambda cx, items=None, /: operators.convert(cx, kind, items or cx.wrap(()))


def _iterator(cx: Context, items: Value, /) -> Value:
    return iteration.stream(cx, iteration.source_of(cx, items))


def _next(cx: Context, iterator: Value, /, *default: Value) -> Value:
    if not isinstance(iterator, Stream):
        cx.reject("calls next on", iterator)
    return cx.call(prelude.first, iterator, *default)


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
        return _iterator(cx, cx.record(tuple, [cx.record(tuple, row) for row in rows]))

    return translate


def _of_constants(function: Callable[..., Any]) -> Callable[..., Value]:
    def translate(cx: Context, *arguments: Value) -> Value:
        if not all(is_static(value) and lookups.is_plain(plain(value)) for value in arguments):
            cx.refuse(f"calls {function.__name__}() on what varies: look the result up in a table")
        return numbers.folded(cx, function, *map(plain, arguments))

    return translate


def _operator(symbol: str) -> Callable[..., Value]:
    return lambda cx, a, b, /: operators.binary(cx, symbol, a, b)


_TRANSLATORS: dict[Any, Callable[..., Value]] = {
    len: operators.length,
    bool: operators.truth,
    int: _int,
    float: _float,
    range: _range,
    tuple: _converter(tuple),
    list: _converter(list),
    set: new_set,
    enumerate: iteration.enumerated,
    zip: iteration.zipped,
    reversed: iteration.backwards,
    iter: _iterator,
    next: _next,
    map: _map,
    bin: lambda cx, number, /: Digits(Number(numbers.as_int(cx, number))),
    partial: lambda cx, function, /, *first, **named: Bound(function, first, named),
    pow: _operator("**"),
    math.sqrt: _square_root,
    itertools.product: _arranging(itertools.product, None),
    **{
        f: _arranging(f, 1)
        for f in (itertools.combinations, itertools.permutations, itertools.pairwise)
    },
    **{
        f: _of_constants(f) for f in (round, ord, math.factorial, math.comb, math.isqrt, math.hypot)
    },
    **{function: _operator(symbol) for symbol, function in numbers.OPERATORS.items()},
    operator.getitem: _operator("[]"),
    prelude.truncate: sequences.truncate,
    prelude.present: numbers.present,
    prelude.not_float: _not_float,
}
_STAND_INS: dict[Any, object] = {
    sum: prelude.total,
    any: prelude.any_of,
    all: prelude.all_of,
    min: prelude.minimum,
    max: prelude.maximum,
    abs: prelude.absolute,
    divmod: prelude.divide,
    sorted: prelude.in_order,
    filter: prelude.filtered,
    math.gcd: prelude.common_divisor,
    math.prod: prelude.product,
    itertools.chain: prelude.chained,
    **{function: Translator(translate) for function, translate in _TRANSLATORS.items()},
}
_BY_IDENTITY = {id(function): stand_in for function, stand_in in _STAND_INS.items()}

_TUPLE_METHODS: dict[str, object] = {"index": Translator(_index), "count": prelude.count}
_METHODS: dict[type | None, dict[str, object]] = {
    tuple: _TUPLE_METHODS,
    Digits: {"count": Translator(_count_digits)},
    list: {
        **_TUPLE_METHODS,
        **{
            name: getattr(prelude, name)
            for name in ("copy", "clear", "insert", "pop", "remove", "reverse", "sort")
        },
        "append": Translator(sequences.append),
        "extend": Translator(operators.extend),
    },
    set: {name: getattr(prelude, name) for name in ("add", "update", "discard", "remove", "clear")},
    int: {"bit_count": Translator(_bit_count), "bit_length": Translator(_bit_length)},
    dict: {
        "get": Translator(
            lambda cx, table, key, default=NONE, /: lookups.value_of(cx, table.value, key, default)
        ),
        "keys": Translator(_iterator),
        "values": Translator(lambda cx, table: _iterator(cx, cx.wrap(tuple(table.value.values())))),
        "items": Translator(lambda cx, table: _iterator(cx, cx.wrap(tuple(table.value.items())))),
    },
}


def stand_in_for(function: object) -> object:
    """Return what is translated in place of a function: a `Translator`, or a Python function."""
    return _BY_IDENTITY.get(id(function), function)


def attribute(cx: Context, owner: Value, name: str) -> Value:
    """Translate `owner.name`."""
    owner = numbers.present(cx, owner)
    kind = Digits if isinstance(owner, Digits) else kind_of(owner)
    if isinstance(owner, Bag):
        kind, owner = set, owner.items
    elif numbers.is_number(owner) and not numbers.is_float(owner):
        kind = int
    elif isinstance(owner, Const) and type(owner.value) is dict:
        kind = dict
    elif isinstance(owner, Const):
        return _of_object(cx, owner, name)
    if name not in _METHODS.get(kind, {}):
        what = "a set" if kind is set else in_words(owner)
        cx.refuse(f"uses .{name} of {what}, which does not compile: write it out with a loop")
    return Bound(Const(_METHODS[kind][name]), (owner,))


def _of_object(cx: Context, owner: Const, name: str) -> Value:
    """Read an attribute, provided that no code runs to compute it which is not translated too."""
    thing = owner.value
    look = partial(inspect.getattr_static, thing, name, prelude.MISSING)
    found = look()
    is_ordinary = isinstance(type(thing).__getattribute__, type(object.__getattribute__))
    if found is prelude.MISSING or not is_ordinary:
        cx.reject(f"reads .{name} of", owner)
    value = cx.read((id(thing), name), look)
    is_class = isinstance(thing, type)
    is_own = isinstance(thing, ModuleType) or (
        not is_class and getattr(thing, "__dict__", {}).get(name, look) is found
    )
    if is_own or not hasattr(type(found), "__get__"):
        return value
    if type(found) is staticmethod:
        return Const(found.__func__)
    if type(found) is FunctionType:
        return value if is_class else Bound(value, (owner,))
    if type(found) is property and not is_class:
        return cx.call(found.fget, owner)
    if type(found) in _FIELDS and not is_class:
        return cx.read((id(thing), name), partial(getattr, thing, name))
    return cx.reject(f"uses .{name} of", owner)
