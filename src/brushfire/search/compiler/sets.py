"""Sets: those that the rules make, which are lists without repeats, and constant ones."""

from collections.abc import Callable
from typing import Any

from brushfire.search.compiler import lookups, prelude, sequences
from brushfire.search.compiler.context import Context
from brushfire.search.compiler.values import NONE, Bag, Const, Value, plain

OPERATORS = {"&": prelude.inside, "-": prelude.outside, "|": prelude.in_either, "^": prelude.in_one}
_SPARE = {"==": NONE, "<=": Const(0), "<": Const(1)}


def is_set(value: Value) -> bool:
    """Tell whether a value is a set or a frozenset of plain data."""
    if isinstance(value, Const) and type(value.value) in (set, frozenset):
        return lookups.is_plain(list(value.value))
    return isinstance(value, Bag)


def members(value: Value) -> Value:
    """Return something with the same items, which can be iterated over."""
    return value.items if isinstance(value, Bag) else value


def make(cx: Context, items: Value | None = None, /) -> Bag:
    """Translate `set`."""
    bag = Bag(sequences.listing(cx, []))
    if items is not None:
        cx.call(prelude.update, bag.items, members(items))
    return bag


def frozen(cx: Context, items: Value | None = None, /) -> Bag:
    """Translate `frozenset`."""
    return Bag(make(cx, items).items, is_frozen=True)


def combine(cx: Context, symbol: str, a: Value, b: Value) -> Value:
    """Translate an operator between two sets, which may be one that assigns."""
    is_frozen = a.is_frozen if isinstance(a, Bag) else type(plain(a)) is frozenset
    # A constant set may be large, and is quicker to look in than to go through.
    pair = (b, a) if symbol[0] == "&" and isinstance(a, Const) else (a, b)
    items = cx.call(OPERATORS[symbol[0]], *map(members, pair))
    if is_frozen or not symbol.endswith("="):
        return Bag(items, is_frozen)
    if not isinstance(a, Bag):
        cx.refuse("changes a set from outside the function: change a copy of it")
    cx.call(prelude.clear, a.items)
    cx.call(prelude.extend, a.items, items)
    return a


def compare(cx: Context, symbol: str, a: Value, b: Value) -> Value:
    """Translate a comparison, other than `!=`, of two sets."""
    pair = (b, a) if ">" in symbol else (a, b)
    return cx.call(prelude.is_within, *map(members, pair), _SPARE[symbol.replace(">", "<")])


def in_any_order(function: Callable[..., Any]) -> Callable[..., Value]:
    """Translate a built-in that may be given a set, as it cannot tell the order of the items."""

    def translate(cx: Context, *arguments: Value, **keywords: Value) -> Value:
        if len(arguments) == 1 and isinstance(bag := arguments[0], Bag) and "key" not in keywords:
            is_sort = function is prelude.in_order
            arguments = (bag.items if is_sort else cx.call(prelude.only_numbers, bag.items),)
        return cx.call(function, *arguments, **keywords)

    return translate
