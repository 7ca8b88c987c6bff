"""Iteration. A loop's body is a function that translates it for one item.

So a generator is translated where it is consumed, with the consumer's body at each `yield`, and a
short loop of known length is unrolled by calling the body once for each item.
"""

from collections.abc import Callable
from enum import EnumType
from functools import partial, reduce

from brushfire.search.compiler import flow, numbers, sequences, shapes, texts
from brushfire.search.compiler.context import Context
from brushfire.search.compiler.numbers import unchecked
from brushfire.search.compiler.sequences import ONE, ZERO, Sequence
from brushfire.search.compiler.values import (
    NONE,
    Bag,
    Const,
    Range,
    Record,
    Stream,
    Value,
    View,
    known_int,
)

Body = Callable[[Value], None]
Source = View | Callable[[Body], None]

_MOST_UNROLLED = 64
_READERS = ("__iter__", "__getitem__")


def stream(cx: Context, source: Source) -> Stream:
    """Make an iterator. It is a variable on each path until that path uses it up."""
    iterator = Stream(source)
    cx.variables[iterator] = NONE
    return iterator


def opened(cx: Context, value: Value) -> Value:
    """Return a constant named tuple as a plain one, if it adds nothing to how a tuple is read."""
    if isinstance(value, Const) and isinstance(thing := value.value, tuple):
        kind = type(thing)
        if all(getattr(kind, name) is getattr(tuple, name) for name in _READERS):
            return cx.read((id(thing), "[:]"), partial(tuple, thing))
    return value


def source_of(cx: Context, value: Value) -> Source:
    """Return what iterating over a value draws on."""
    value = texts.characters(cx, opened(cx, numbers.present(cx, value)))
    if isinstance(value, Stream):
        if cx.variables.pop(value, None) is None:
            cx.refuse("goes on with an iterator that is already in use: make a list of it first")
        return value.source
    if isinstance(value, Const) and type(value.value) in (dict, set, frozenset, EnumType):
        value = cx.wrap(tuple(value.value))
    if isinstance(value, Bag):
        cx.refuse("iterates over a set, whose order is Python's own: sort it, or use a list")
    if isinstance(value, Range):
        start, step, count = value.start, value.step, value.length
        return View(
            lambda: count, lambda at: unchecked(cx, "+", start, unchecked(cx, "*", at, step))
        )
    if not isinstance(value, Sequence):
        cx.reject("iterates over", value)
    sequence = value
    varied = isinstance(value, Record) and shapes.loses_values(shapes.item_shape(cx, value))
    return View(
        lambda: sequences.length(cx, sequence),
        lambda at: sequences.item_at(cx, sequence, at),
        varied,
    )


def view_of(cx: Context, value: Value) -> View:
    """Return a source that can be read by position."""
    source = source_of(cx, value)
    if not isinstance(source, View):
        cx.refuse("needs a sequence here, but has a generator: make a list of it first")
    return source


def for_each(cx: Context, source: Source, body: Body) -> None:
    """Translate a loop."""
    if not isinstance(source, View):
        source(body)
        return
    count, allowed = known_int(source.length()), cx.unrolling
    most = sequences.MOST_SEPARATE_ITEMS if source.varied else min(max(allowed, 1), _MOST_UNROLLED)
    if count is None or count > most:
        _counted_loop(cx, source, body)
        return
    cx.unrolling = allowed // max(count, 1)
    try:
        for index in range(count):
            body(source.item(Const(index)))
    finally:
        cx.unrolling = allowed


def _counted_loop(cx: Context, view: View, body: Body) -> None:
    counter, exits = object(), []

    def one_round() -> None:
        index = cx.variables[counter]
        more = numbers.compare(cx, "<", index, view.length())
        inside, outside = flow.fork(cx, more)
        exits.append(outside)
        flow.resume(cx, inside)
        item = view.item(index)
        cx.variables[counter] = unchecked(cx, "+", index, ONE)
        body(item)

    cx.variables[counter] = ZERO
    flow.loop(cx, one_round, counter)
    flow.meet(cx, exits)
    del cx.variables[counter]


def enumerated(cx: Context, iterable: Value, start: Value = ZERO) -> Value:
    """Translate `enumerate`."""
    source = source_of(cx, iterable)
    numbers.as_int(cx, start := numbers.present(cx, start))

    def pair(index: Value, item: Value) -> Value:
        return cx.record(tuple, [numbers.arithmetic(cx, "+", index, start), item])

    if isinstance(source, View):
        view = source
        return stream(cx, View(view.length, lambda at: pair(at, view.item(at)), view.varied))

    def feed(body: Body) -> None:
        counter = object()

        def count(item: Value) -> None:
            index = cx.variables[counter]
            cx.variables[counter] = unchecked(cx, "+", index, ONE)
            body(pair(index, item))

        cx.variables[counter] = ZERO
        for_each(cx, source, count)
        del cx.variables[counter]

    return stream(cx, feed)


def zipped(cx: Context, *iterables: Value, strict: Value = ZERO) -> Value:
    """Translate `zip`."""
    views = [view_of(cx, iterable) for iterable in iterables]
    if not views or known_int(strict) is None:
        cx.refuse("calls zip with no sequence, or with a strict that varies: write it out")

    def count() -> Value:
        counts = [view.length() for view in views]
        for other in counts[1:] if known_int(strict) else ():
            flow.either(
                cx,
                numbers.compare(cx, "==", counts[0], other),
                lambda: NONE,
                lambda: cx.fail("zip's sequences differed in length"),
            )
        return reduce(lambda a, b: numbers.least(cx, a, b), counts)

    varied = any(view.varied for view in views)
    return stream(cx, View(count, lambda at: cx.record(tuple, [v.item(at) for v in views]), varied))


def backwards(cx: Context, sequence: Value) -> Value:
    """Translate `reversed`."""
    if not isinstance(sequence := numbers.present(cx, sequence), Sequence | Range):
        cx.reject("reverses", sequence)
    view = view_of(cx, sequence)
    count = view.length()

    def item(at: Value) -> Value:
        position = unchecked(cx, "-", unchecked(cx, "-", count, ONE), at)
        return view.item(sequences.checked_index(cx, position, view.length()))

    return stream(cx, View(lambda: count, item, view.varied))
