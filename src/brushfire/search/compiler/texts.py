"""Strings from constant tables, such as the rows of a maze. Each is held as its number."""

from collections.abc import Callable

from brushfire.search.compiler import sequences
from brushfire.search.compiler.context import Context
from brushfire.search.compiler.values import Const, Record, Text, Value


def mapped(cx: Context, text: Text, function: Callable[[str], object]) -> Value:
    """Apply a function now to every string that a value can be, and look the result up."""
    results = {cx.number_of(string): function(string) for string in sorted(text.strings)}
    filler = next(iter(results.values()))
    table = cx.wrap(tuple(results.get(number, filler) for number in range(max(results) + 1)))
    assert isinstance(table, Record)
    return sequences.item_at(cx, table, text.number)


def characters(cx: Context, value: Value) -> Value:
    """Return a string as a tuple of its characters, and any other value as it is."""
    if isinstance(value, Text):
        return mapped(cx, value, tuple)
    is_text = isinstance(value, Const) and type(value.value) is str
    return cx.wrap(tuple(value.value)) if isinstance(value, Const) and is_text else value
