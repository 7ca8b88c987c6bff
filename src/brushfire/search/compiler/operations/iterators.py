"""Ranges, and the iterators that can be read by position, so that loops over them unroll."""

import itertools
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial, reduce
from types import GeneratorType

from brushfire.search.compiler import (
    arithmetic,
    attributes,
    flow,
    iteration,
    memory,
    operators,
    order,
    registers,
)
from brushfire.search.compiler.classes import class_of
from brushfire.search.compiler.context import Context
from brushfire.search.compiler.operations import sequences
from brushfire.search.compiler.operations.numbers import integer
from brushfire.search.compiler.prelude import iterators as prelude
from brushfire.search.compiler.prelude import primitives
from brushfire.search.compiler.refusals import DeadEnd
from brushfire.search.compiler.registers import MOST_ITEMS, unchecked
from brushfire.search.compiler.table import methods, operation
from brushfire.search.compiler.values import (
    FALSE,
    NONE,
    ONE,
    ZERO,
    Body,
    Const,
    Record,
    Source,
    Stream,
    Value,
    View,
    known_int,
)


@operation(range)
def _range(cx: Context, /, *arguments: Value) -> Value:
    if not 0 < len(arguments) < 4:
        cx.throw(TypeError)
    given = [integer(cx, each) for each in arguments]
    start, stop, step = [ZERO, *given, ONE] if len(given) == 1 else [*given, ONE][:3]
    flow.raise_if(cx, registers.test(cx, "==", step, ZERO), ValueError)
    span = arithmetic.binary(cx, "-", stop, start)
    if step != ONE:
        span = arithmetic.binary(
            cx, "-", ZERO, arithmetic.binary(cx, "//", arithmetic.binary(cx, "-", ZERO, span), step)
        )
    return cx.record(range, [start, stop, step, registers.greatest(cx, span, ZERO)])


def _parts(cx: Context, value: Value) -> Sequence[Value]:
    if isinstance(value, Record):
        return value.items
    made = _range(cx, *(attributes.attribute(cx, value, n) for n in ("start", "stop", "step")))
    assert isinstance(made, Record)
    return made.items


for _place, _name in enumerate(("start", "stop", "step", "__len__")):
    operation(methods(range, _name))(lambda cx, value, /, *, _at=_place: _parts(cx, value)[_at])


def _range_view(cx: Context, value: Value) -> View:
    start, stop, step, count = _parts(cx, value)
    ends = [end for each in (start, stop) for end in registers.span_of(cx, each)]
    low, high = registers.span_of(cx, step)
    span = (
        (ends[0], ends[3] - 1)
        if low >= 0
        else (ends[2] + 1, ends[1])
        if high <= 0
        else (min(ends), max(ends))
    )

    def item(index: Value) -> Value:
        return registers.within(
            unchecked(cx, "+", start, unchecked(cx, "*", index, step)), *sorted(span)
        )

    return View(lambda: count, item)


operation(methods(range, "__iter__"))(
    lambda cx, value, /: iteration.stream(cx, _range_view(cx, value))
)


@operation(methods(range, "__getitem__"))
def _range_item(cx: Context, value: Value, index: Value, /) -> Value:
    view = _range_view(cx, value)
    if class_of(index) is not slice:
        return view.item(sequences.checked_index(cx, index, view.length()))
    first, count, stride = sequences.slice_bounds(cx, index, view.length())
    return cx.call(prelude.part_of_range, value, first, count, Const(stride))


@operation(iter)
def _iter(cx: Context, iterable: Value, /) -> Value:
    if isinstance(found := iteration.iterator(cx, iterable), Stream):
        found.is_private = False
    return found


@operation(next, carries=(1,))
def _next(cx: Context, iterator: Value, default: Value | None = None, /) -> Value:
    if class_of(iterator) is not GeneratorType:
        if attributes.special(cx, class_of(iterator), "__next__"):
            cx.refuse(
                "calls next() on an iterator from outside, or a class's own",
                "use a generator",
                True,
            )
        cx.throw(TypeError)
    if not isinstance(iterator, Stream):
        cx.refuse(
            "calls next() on a generator from outside", "keep what changes in the state", True
        )
    if isinstance(iterator.source, View):
        return iteration.step(cx, iterator, lambda: default or cx.throw(StopIteration))
    return cx.call(prelude.first, iterator, *([default] if default else []))


def _positional(cx: Context, iterable: Value) -> Source:
    source = iteration.source_of(cx, iterable)
    if isinstance(source, View) and source.is_shuffled and known_int(source.length()) not in (0, 1):
        return partial(iteration.feed, cx, source)  # a count of its items will then be noticed
    return source


def _counting(cx: Context, source: Source, use: Callable[[Value, Value], None]) -> None:
    cx.variables[counter := object()] = ZERO

    def each(item: Value) -> None:
        order.note(cx, counter, order.WRITE)
        index = registers.within(cx.variables[counter], 0, MOST_ITEMS)
        cx.variables[counter] = unchecked(cx, "+", index, ONE)
        use(index, item)

    iteration.feed(cx, source, each)
    del cx.variables[counter]


@operation(enumerate, carries=(0,))
def _enumerate(cx: Context, iterable: Value, start: Value = ZERO) -> Value:
    source, start = _positional(cx, iterable), integer(cx, start)

    def pair(index: Value, item: Value) -> Value:
        return cx.record(tuple, [arithmetic.binary(cx, "+", index, start), item])

    if isinstance(source, View):
        return iteration.stream(cx, source._replace(item=lambda at: pair(at, source.item(at))))
    return iteration.stream(cx, lambda body: _counting(cx, source, lambda *both: body(pair(*both))))


def _read_ahead(cx: Context, iterable: Value, use: Callable[[Value], Value]) -> Value:
    """Iterate over what a function makes of some items, which Python would take one by one."""

    def feed(body: Body) -> None:
        with order.watching(cx) as reading:
            items = cx.call(tuple, iterable)
        has_ended = False
        with order.watching(cx) as using, suppress(DeadEnd):
            iteration.for_each(cx, use(items), body)
            has_ended = True
        if reading.changed() or reading.uses.keys() & using.changed().keys():
            cx.refuse("changes what an iterator reads, while it reads", "make a list of it first")
        if not has_ended:
            raise DeadEnd

    return iteration.stream(cx, feed)


@operation(primitives.read_ahead, carries=(0, 1))
def _with_all(cx: Context, iterable: Value, function: Value, /) -> Value:
    return _read_ahead(cx, iterable, partial(cx.call, function))


@operation(zip, carries=(-1,))
def _zip(cx: Context, /, *iterables: Value, strict: Value = FALSE) -> Value:
    sources = [_positional(cx, iterable) for iterable in iterables]
    views = [source for source in sources if isinstance(source, View)]
    if len(views) < len(sources):
        streams = [iteration.stream(cx, source, is_private=False) for source in sources]
        feeds = [at for at, source in enumerate(sources) if not isinstance(source, View)]
        if len(feeds) > 1:
            firsts, lasts = streams[: feeds[-1]], streams[feeds[-1] + 1 :]
            return _read_ahead(
                cx,
                streams[feeds[-1]],
                lambda items: _zip(cx, *firsts, items, *lasts, strict=strict),
            )
        parts = streams[: feeds[0]], streams[feeds[0] + 1 :]
        before, after = (cx.record(tuple, list(part)) for part in parts)
        return cx.call(prelude.zipped, before, streams[feeds[0]], after, strict)

    def count() -> Value:
        counts = [view.length() for view in views] or [ZERO]
        if (is_strict := operators.truth(cx, strict)) != "false":
            differ = registers.some(
                cx, [registers.test(cx, "!=", counts[0], n) for n in counts[1:]]
            )
            cx.guard(registers.every(cx, [is_strict, differ]), "zip's sequences differed in length")
        return reduce(partial(registers.least, cx), counts)

    def item(at: Value) -> Value:
        return cx.record(tuple, [view.item(at) for view in views])

    return iteration.stream(cx, View(count, item, False, any(view.is_varied for view in views)))


@operation(map, carries=(-1,))
def _map(cx: Context, function: Value, first: Value, /, *others: Value) -> Value:
    source = iteration.source_of(cx, _zip(cx, first, *others) if others else first)

    def applied(item: Value) -> Value:
        return cx.call(
            function, *(memory.separate(cx, item, 1 + len(others)) if others else [item])
        )

    if isinstance(source, View):
        return iteration.stream(cx, source._replace(item=lambda at: applied(source.item(at))))
    return iteration.stream(cx, lambda body: source(lambda item: body(applied(item))))


@operation(reversed)
def _reversed(cx: Context, sequence: Value, /) -> Value:
    kind = class_of(sequence)
    if attributes.is_object(kind) and sequences.base_of(sequence) is None:
        return operators.invoke(cx, sequence, "__reversed__")
    if sequences.base_of(sequence) is None and not hasattr(kind, "__reversed__"):
        cx.throw(TypeError)
    view = iteration.source_of(cx, sequence)
    assert isinstance(view, View)
    count = view.length()

    def item(at: Value) -> Value:
        index = registers.within(
            unchecked(cx, "-", unchecked(cx, "-", count, ONE), at),
            0,
            max(registers.span_of(cx, count)[1] - 1, 0),
        )
        if (now := view.length()) is not count and (
            is_gone := registers.test(cx, ">=", index, now)
        ) != "false":
            cx.fail("a list shrank while it was read backwards") if is_gone == "true" else cx.guard(
                is_gone, "a list shrank while it was read backwards"
            )
        return view.item(index)

    return iteration.stream(cx, view._replace(length=lambda: count, item=item))


@operation(itertools.count)
def _count(cx: Context, start: Value = ZERO, step: Value = ONE) -> Value:
    def item(index: Value) -> Value:
        return arithmetic.binary(
            cx, "+", integer(cx, start), arithmetic.binary(cx, "*", index, integer(cx, step))
        )

    return iteration.stream(cx, View(lambda: Const(MOST_ITEMS), item), is_private=False)


@operation(primitives.in_any_order, carries=(0,))
def _in_any_order(cx: Context, iterable: Value, /) -> Value:
    def feed(body: Body) -> None:
        with order.unordered(cx, body) as watched:
            iteration.for_each(cx, iterable, watched)

    return iteration.stream(cx, feed)


operation(primitives.set_loops)(lambda cx, /: Const(sum(each.is_loop for each in cx.unordered)))
operation(primitives.is_caught)(lambda cx, /: Const(cx.is_caught()))


@operation(primitives.is_known, carries=(0,))
def _is_known(cx: Context, value: Value, /) -> Value:
    return Const(isinstance(value, Const))


@operation(primitives.present)
def _present(cx: Context, value: Value, /) -> Value:
    return cx.fail("a value was missing") if value == Const(primitives.MISSING) else value


@operation(primitives.give_up)
def _give_up(cx: Context, reason: Const, /) -> Value:
    cx.fail(reason.value)


@operation(primitives.refuse)
def _refuse(cx: Context, reason: Const, remedy: Value = NONE, /) -> Value:
    return order.refuse(cx) if remedy == NONE else cx.refuse(reason.value, remedy.value)  # type: ignore[attr-defined]
