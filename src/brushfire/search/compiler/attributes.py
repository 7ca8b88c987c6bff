"""The methods and attributes that rules may use. Whatever is not here is refused."""

import inspect
import itertools
import operator
from collections import namedtuple
from enum import Enum, EnumType
from functools import partial
from types import FunctionType, MemberDescriptorType, ModuleType

from brushfire.search.compiler import lookups, numbers, operators, prelude, sequences
from brushfire.search.compiler.context import Context, Split
from brushfire.search.compiler.library import Translator, iterator
from brushfire.search.compiler.values import (
    NONE,
    Bag,
    Bound,
    Const,
    Digits,
    Number,
    Record,
    Value,
    in_words,
    kind_of,
    known_int,
)

_MOST_COMPARED_AT_ONCE = 32
_ENUM_VALUE = vars(Enum)["value"]
_FIELDS = (MemberDescriptorType, type(namedtuple("Pair", "first").first))  # type: ignore[attr-defined]


def _bit_count(cx: Context, value: Value, /) -> Value:
    size = numbers.as_int(cx, cx.call(abs, value))
    return Number(cx.code.get(f"call {cx.int} @llvm.ctpop.{cx.int}({cx.int} {size})"))


def _count_digits(cx: Context, digits: Digits, digit: Value, /) -> Value:
    if digit != Const("1"):
        cx.refuse('counts digits other than "1": use bit_length and bit_count')
    return _bit_count(cx, digits.number)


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


_TUPLE_METHODS: dict[str, object] = {
    "index": Translator(_index),
    "count": prelude.count,
    "__getitem__": operator.getitem,
}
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
        "keys": Translator(iterator),
        "values": Translator(lambda cx, table: iterator(cx, cx.wrap(tuple(table.value.values())))),
        "items": Translator(lambda cx, table: iterator(cx, cx.wrap(tuple(table.value.items())))),
    },
}


def attribute(cx: Context, owner: Value, name: str) -> Value:
    """Translate `owner.name`."""
    owner = numbers.present(cx, owner)
    kind = Digits if isinstance(owner, Digits) else kind_of(owner)
    if isinstance(owner, Bag):
        kind, owner = frozenset if owner.is_frozen else set, owner.items
    elif numbers.is_number(owner) and not numbers.is_float(owner):
        kind = int
    elif isinstance(owner, Const) and type(owner.value) is dict:
        kind = dict
    elif isinstance(owner, Const):
        return _of_object(cx, owner, name)
    if name not in _METHODS.get(kind, {}):
        what = "a set" if kind in (set, frozenset) else in_words(owner)
        cx.refuse(f"uses .{name} of {what}, which does not compile: write it out with a loop")
    return Bound(Const(_METHODS[kind][name]), (owner,))


def _of_object(cx: Context, owner: Const, name: str) -> Value:
    """Read an attribute, provided that no code runs to compute it which is not translated too."""
    thing = owner.value
    if thing is itertools.chain and name == "from_iterable":
        return Const(prelude.flattened)
    if type(thing) is EnumType and name in thing.__members__:
        return Const(thing.__members__[name])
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
    if found is _ENUM_VALUE and not is_class:
        return _of_object(cx, owner, "_value_")
    if type(found) is staticmethod:
        return Const(found.__func__)
    if type(found) is FunctionType:
        return value if is_class else Bound(value, (owner,))
    if type(found) is property and not is_class:
        return cx.call(found.fget, owner)
    if type(found) in _FIELDS and not is_class:
        return cx.read((id(thing), name), partial(getattr, thing, name))
    return cx.reject(f"uses .{name} of", owner)
