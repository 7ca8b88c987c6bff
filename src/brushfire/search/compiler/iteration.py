"""Iteration. A loop's body is a function that translates it for one item.

So a generator is translated where it is consumed, with the consumer's body at each `yield`, and a
short loop of known length is unrolled by calling the body once for each item.
"""

from collections.abc import Callable, Hashable

from brushfire.search.compiler import attributes, flow, memory, operators, order, registers, shapes
from brushfire.search.compiler.classes import class_of, is_mixed
from brushfire.search.compiler.context import Context
from brushfire.search.compiler.registers import MOST_ITEMS, unchecked
from brushfire.search.compiler.table import SPREAD
from brushfire.search.compiler.values import (
    NONE,
    ONE,
    ZERO,
    Body,
    Const,
    Function,
    Record,
    Source,
    Stream,
    Value,
    View,
    holds,
    known_int,
)
from brushfire.search.states.tree import Type

MOST_SEPARATE = 64


def stream(cx: Context, source: Source, is_private: bool = True) -> Stream:
    """Make an iterator. Its position is a variable, until a loop takes a private one over."""
    made = Stream(source, is_private)
    cx.variables[made] = ZERO
    return made


def iterator(cx: Context, value: Value) -> Value:
    """Translate `iter`, unless the value may be of several classes: a loop can see to that."""
    if isinstance(value, Stream) or is_mixed(cx, value):
        return value
    kind = class_of(value)
    if found := attributes.special(cx, kind, "__iter__"):
        return cx.call(found, value)
    if attributes.special(cx, kind, "__getitem__"):
        cx.refuse(f"iterates over a {kind.__name__}, which has no __iter__", "give it one")
    cx.throw(TypeError)


def _taken(cx: Context, value: Stream, keeps: bool = False) -> Value:
    if keeps:
        order.note(cx, value, order.WRITE)
    position = (cx.variables.get if keeps else cx.variables.pop)(value, None)
    if position is None:
        cx.refuse("goes on with an iterator that is already in use", "make a list of it first")
    return position


def source_of(cx: Context, value: Value) -> Source:
    """Take over what iterating over a value draws on."""
    if is_mixed(cx, value):
        return lambda body: for_each(cx, value, body)
    if not isinstance(found := iterator(cx, value), Stream):
        cx.refuse("iterates by a class with __next__", "write a generator")
    first, source = _taken(cx, found), found.source
    if first == ZERO or not isinstance(source, View):
        return source
    return View(
        lambda: registers.greatest(cx, unchecked(cx, "-", source.length(), first), ZERO),
        lambda index: source.item(unchecked(cx, "+", index, first)),
    )


def step(cx: Context, value: Stream, spent: Callable[[], Value]) -> Value:
    """Translate `next` on an iterator that reads by position."""
    view, index = value.source, _taken(cx, value, keeps=True)
    assert isinstance(view, View)
    if view.is_shuffled:
        order.refuse(cx)

    def item() -> Value:
        cx.variables[value] = unchecked(cx, "+", index, ONE)
        return view.item(registers.within(index, 0, MOST_ITEMS))

    def end() -> Value:
        cx.variables[value] = Const(MOST_ITEMS)  # it stays spent, though its list may grow
        return spent()

    return flow.either(cx, registers.test(cx, "<", index, view.length()), item, end)


def for_each(cx: Context, iterable: Value, body: Body) -> None:
    """Translate a loop over a value."""
    if is_mixed(cx, iterable):
        flow.by_class(cx, iterable, lambda each: for_each(cx, each, body) or NONE)  # type: ignore[func-returns-value]
    elif (
        isinstance(iterable, Stream)
        and not iterable.is_private
        and isinstance(iterable.source, View)
    ):
        _taken(cx, iterable, keeps=True)
        _walk(cx, iterable.source, body, iterable)
        cx.variables[iterable] = Const(MOST_ITEMS)
    else:
        feed(cx, source_of(cx, iterable), body)


def feed(cx: Context, source: Source, body: Body) -> None:
    """Translate a loop over a source."""
    if isinstance(source, View):
        cx.variables[counter := object()] = ZERO
        _walk(cx, source, body, counter)
        del cx.variables[counter]
    else:
        source(body)


def _walk(cx: Context, view: View, body: Body, counter: Hashable) -> None:
    changing, cx.counters, count = cx.counters, {}, known_int(view.length())
    if view.is_shuffled and (count is None or count > 1):
        with order.unordered(cx, body) as watched:
            counted(cx, view, watched, counter, changing)
        return
    site, budget = ("rolled", cx.site()), cx.unit.settings.unrolling
    if count is None or (not view.is_varied and (count > MOST_SEPARATE or site in cx.plans.facts)):
        counted(cx, view, body, counter, changing)
        return
    mark = flow.Mark(cx) if count > 1 and not view.is_varied else None
    while (index := known_int(cx.variables[counter])) is not None and known_int(
        view.length()
    ) == count:
        if index >= count:
            return
        if mark and index and (cx.code.size - mark.size) * count > budget * index:
            mark.go_back()
            cx.plans.facts.add(site)
            counted(cx, view, body, counter, changing)
            return
        cx.variables[counter] = Const(index + 1)
        body(view.item(Const(index)))
    counted(cx, view, body, counter, {})


def counted(
    cx: Context, view: View, body: Body, counter: Hashable, changing: dict[Hashable, Type]
) -> None:
    """Translate a loop that is not unrolled, from the position in a variable."""
    exits = []

    def one_round() -> None:
        index, length = registers.within(cx.variables[counter], 0, cx.limits[1] - 1), view.length()
        inside, outside = flow.fork(cx, registers.test(cx, "<", index, length))
        exits.append(outside)
        flow.resume(cx, inside)
        if (most := registers.span_of(cx, length)[1]) <= 0:
            cx.fail("an empty sequence had an item")
        index = registers.within(index, 0, most - 1)
        cx.variables[counter] = unchecked(cx, "+", index, ONE)
        body(view.item(index))

    flow.loop(cx, one_round, {**changing, counter: shapes.INT})
    flow.meet(cx, exits)


def is_varied(items: Value) -> bool:
    """Tell whether the items of a tuple are such that one loop cannot serve them all."""
    return isinstance(items, Record) and holds(items, _is_code)


def _is_code(value: Value) -> bool:
    return isinstance(value, Stream) or isinstance(getattr(value, "kind", None), Function)


def as_items(cx: Context, iterable: Value) -> Value:
    """Return a tuple of what iterating over a value gives."""
    return iterable if class_of(iterable) is tuple else cx.call(tuple, iterable)


def unpacked(cx: Context, value: Value, before: int, after: int | None) -> list[Value]:
    """Return the items of a value for so many names before and after a starred one."""
    count = before + (0 if after is None else after + 1)

    def parts(each: Value) -> Value:
        items = as_items(cx, each)
        length = memory.length_of(cx, items)
        if getattr(items, "is_shuffled", False) and count > 1:
            order.refuse(cx)
        is_wrong = registers.test(
            cx, "!=" if after is None else "<", length, Const(before + (after or 0))
        )
        flow.raise_if(cx, is_wrong, ValueError)
        found = [memory.item_at(cx, items, Const(index)) for index in range(before)]
        if after is not None:
            middle = operators.binary(cx, "[]", items, Const(slice(before, -after or None)))
            found.append(cx.call(list, middle))
            ends = (unchecked(cx, "-", length, Const(back)) for back in range(after, 0, -1))
            found += [memory.item_at(cx, items, registers.within(i, 0, MOST_ITEMS)) for i in ends]
        return cx.record(tuple, found)

    if isinstance(value, Record) and value.kind is tuple and len(value.items) == before == count:
        return list(value.items)
    return list(memory.separate(cx, flow.by_class(cx, value, parts), count))


def spread(
    cx: Context, function: Value, arguments: Value, use: Callable[[tuple[Value, ...]], Value]
) -> Value:
    """Translate a call with `*arguments`."""

    def with_items(each: Value) -> Value:
        items = as_items(cx, each)
        length = memory.length_of(cx, items)
        if getattr(items, "is_shuffled", False):
            order.refuse(cx)
        if isinstance(length, Const) and length.value <= MOST_SEPARATE:
            return use(memory.separate(cx, items, length.value))
        target = function.value if isinstance(function, Const) else None
        if isinstance(target, type | type(len)) and target in SPREAD:
            return cx.call(SPREAD[target], items)
        low, high = registers.span_of(cx, length)
        if high - low > 8:
            cx.refuse("passes *arguments whose number varies", "pass them as one tuple")
        ways = [
            (registers.test(cx, "==", length, Const(n)) if n < high else "true", n)
            for n in range(low, high + 1)
        ]
        return flow.branches(
            cx, [(test, lambda n=n: use(memory.separate(cx, items, n))) for test, n in ways]
        )

    return flow.by_class(cx, arguments, with_items)
