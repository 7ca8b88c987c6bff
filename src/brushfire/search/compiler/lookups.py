"""Looking keys up in constant dicts and sets."""

import math
from collections.abc import Callable, Hashable
from typing import Any

from brushfire.search.compiler import flow, numbers, prelude, sequences, texts
from brushfire.search.compiler.context import Context
from brushfire.search.compiler.sequences import ZERO, Sequence
from brushfire.search.compiler.values import (
    Const,
    Record,
    Text,
    Value,
    is_static,
    kind_of,
    plain,
)

CONTAINERS = (dict, set, frozenset)

_PLAIN_TYPES = (int, bool, float, str, type(None))
_PLACES_FOR_EACH_KEY = 16


def is_plain(value: object) -> bool:
    """Tell whether comparing or hashing a value is sure to run none of the user's code."""
    if type(value) is tuple or type(value) is list:
        return all(map(is_plain, value))
    return type(value) in _PLAIN_TYPES


def place_of(cx: Context, container: Any, key: Value) -> Value:
    """Return where a key comes in a container's order, or -1."""
    keys = list(container)
    if not is_plain(keys):
        cx.refuse("looks in a dict or a set of objects: use integers or tuples of them as keys")
    if is_static(key) and is_plain(plain(key)):
        return numbers.folded(cx, {k: at for at, k in enumerate(keys)}.get, plain(key), -1)
    if isinstance(key, Text):
        return texts.mapped(cx, key, lambda text: keys.index(text) if text in container else -1)
    if not keys:
        return Const(-1)
    key = numbers.present(cx, key)
    rows = [(k,) for k in keys] if numbers.is_number(key) else keys
    if not all(
        type(row) is tuple
        and len(row) == len(rows[0])
        and all(isinstance(slot, int) for slot in row)
        for row in rows
    ):
        cx.refuse("looks up keys of several kinds: use integers, or tuples of them of one length")
    if numbers.is_number(key):
        slots = [key]
    elif isinstance(key, Sequence) and kind_of(key) is tuple:
        slots = sequences.exactly(cx, key, len(rows[0]), "a key had another length")
    else:
        cx.reject("looks up", key)
    for slot in slots:
        numbers.as_int(cx, slot)
    name = ("index", id(container), numbers.is_number(key))
    finder, *tables = _once(cx, name, container, lambda: _index(rows)).items
    return cx.call(finder, cx.record(tuple, slots), *tables)


def _once(
    cx: Context, name: Hashable, container: object, make: Callable[[], tuple[object, ...]]
) -> Record:
    """Make a table once for each container, however often it is used."""
    if name not in cx.module.constants:
        cx.module.constants[name] = container, cx.wrap(make())
    table = cx.module.constants[name][1]
    assert isinstance(table, Record)
    return table


def _index(rows: list[tuple[int, ...]]) -> tuple[object, ...]:
    """Return the function that finds a key among these, and its tables."""
    lows = [min(column) for column in zip(*rows, strict=True)]
    spans = [max(column) - min(column) + 1 for column in zip(*rows, strict=True)]
    if math.prod(spans) > _PLACES_FOR_EACH_KEY * (len(rows) + _PLACES_FOR_EACH_KEY):
        order = sorted(range(len(rows)), key=rows.__getitem__)
        return prelude.find_by_halving, [rows[at] for at in order], order
    places = [-1] * math.prod(spans)
    for place, row in enumerate(rows):
        at = 0
        for slot, low, span in zip(row, lows, spans, strict=True):
            at = at * span + slot - low
        places[at] = place
    return prelude.find_directly, lows, spans, places


def value_of(cx: Context, table: dict[Any, Any], key: Value, default: Value | None = None) -> Value:
    """Translate `table[key]`, or `table.get(key, default)`."""
    place = place_of(cx, table, key)
    values = _once(cx, ("values", id(table)), table, lambda: tuple(table.values()))
    return flow.either(
        cx,
        numbers.compare(cx, ">=", place, ZERO),
        lambda: sequences.item_at(cx, values, place),
        lambda: default or cx.fail("a key was not in its dict"),
    )
