"""Sets. Their members are bits where the possible items are known, or else an array."""

from dataclasses import replace
from functools import partial
from typing import Any

from brushfire.search.compiler import (
    constants,
    flow,
    folding,
    heap,
    indexes,
    iteration,
    lookups,
    memory,
    operators,
    order,
    registers,
    shapes,
    signs,
)
from brushfire.search.compiler.classes import class_of
from brushfire.search.compiler.context import STRAY_ITEM, Context
from brushfire.search.compiler.operations import lists, sequences
from brushfire.search.compiler.operators import NOT_IMPLEMENTED
from brushfire.search.compiler.prelude import primitives
from brushfire.search.compiler.prelude import sets as prelude
from brushfire.search.compiler.table import method, methods, operation
from brushfire.search.compiler.values import (
    EMPTY,
    NONE,
    ZERO,
    Array,
    Body,
    Choice,
    Const,
    Mask,
    Ref,
    Value,
    View,
)
from brushfire.search.states.sets import MOST_BITS, Bits

SETS = (set, frozenset)
Universe = tuple[Any, ...]
_INSTRUCTIONS = {"|": "or", "&": "and", "^": "xor"}


def members_of(cx: Context, value: Value) -> Value:
    """Return the members of a set as a frozenset, which the set may yet change."""
    return heap.contents(cx, value) if class_of(value) is set else value


def _as_set(cx: Context, items: Value) -> Value:
    return memory.relabelled(cx, items, frozenset)


def _own(cx: Context, members: Value) -> Value:
    """Return members that no set will change, and whose order is nobody's."""
    if not isinstance(members, Const | Choice):
        return heap.snapshot(cx, members)
    options = members.options if isinstance(members, Choice) else (members.value,)

    def twin(thing: Any) -> Any:
        return constants.interned(cx, cx.world.mark_made(frozenset(cx.world.items(thing))))

    twins = constants.mapped(cx, options, "twins", twin)
    return constants.choice(cx, getattr(members, "index", ZERO), twins)


def _made(cx: Context, kind: type, members: Value) -> Value:
    return heap.new(cx, set, _own(cx, members)) if kind is set else _own(cx, members)


def _possible(cx: Context, members: Value) -> Universe | None:
    """Return all that a set may hold, if that is known and little."""
    if isinstance(members, Mask):
        return members.universe
    if isinstance(members, Const | Choice):
        sets = members.options if isinstance(members, Choice) else (members.value,)
        if sum(map(len, sets)) > 64 * MOST_BITS:
            return None
        items = cx.world.once(
            "all items", sets, lambda: tuple(i for s in sets for i in cx.world.items(s))
        )
    else:
        parts = sequences.separately(cx, memory.as_tuple(cx, members))
        if parts is None or not all(isinstance(part, Const | Choice) for part in parts):
            return None
        items = tuple(i for p in parts for i in (p.options if isinstance(p, Choice) else [p.value]))  # type: ignore[attr-defined]
    return _united(cx, (), items)


def _united(cx: Context, universe: Universe, more: Universe) -> Universe | None:
    """Return a universe with more items at its end, unless it grows too large or too mixed."""
    if more is universe:
        return universe
    known: dict[Any, Universe] = cx.world.once("universes", None, dict)
    if len(more) > 64 * MOST_BITS or not lookups.is_searchable(cx, Const(more)):
        return None
    if signs.has_minus_zero(more):
        return None
    both = tuple(dict.fromkeys(universe + more))
    if len(both) > MOST_BITS or shapes.mixes_equals(
        *(constants.type_of(cx, u) for u in (universe, more))
    ):
        return None
    return (
        universe if len(both) == len(universe) else known.setdefault(constants.exactly(both), both)
    )


def _is_of_states(cx: Context, universe: Universe) -> bool:
    return bool(universe) and any(each and universe[: len(each)] == each for each in cx.universes)


def _aligned(
    cx: Context, a: Value, b: Value, keeps_a: bool, keeps_b: bool
) -> tuple[Mask, str] | None:
    """Return two sets as bits of one universe, which must hold all of each that it `keeps`."""
    masks = [each for each in (a, b) if isinstance(each, Mask)]
    kept = [each for each, keeps in ((a, keeps_a), (b, keeps_b)) if keeps] or masks[:1]
    universe: Universe | None = ()
    if masks:
        universe = max((m.universe for m in masks), key=lambda u: (_is_of_states(cx, u), len(u)))
    is_hopeful = cx.unit.settings.has_masks and _is_of_states(cx, universe or ())
    for each in kept or [a]:
        if (possible := _possible(cx, each)) is not None or not is_hopeful:
            universe = (
                None if universe is None or possible is None else _united(cx, universe, possible)
            )
    if universe is None:
        return None
    own = constants.type_of(cx, universe)
    for each in (a, b):
        if not isinstance(each, Mask) or each.universe is not universe:
            possible = each.universe if isinstance(each, Mask) else None
            other = (
                constants.type_of(cx, possible) if possible is not None else _item_type(cx, each)
            )
            is_signed = isinstance(each, Const | Choice) and other.is_ambiguous
            if is_signed or shapes.mixes_equals(own, other):
                return None
    stray = cx.code.exit(cx.fault(STRAY_ITEM))
    for each in kept if keeps_a else (a, b):  # an intersection may have the items of either
        signs.leave_at_minus_zero(cx, each, stray)
    x, y = (
        memory.mask_in(cx, each, universe, stray if keeps else None)
        for each, keeps in ((a, keeps_a), (b, keeps_b))
    )
    return Mask(universe, x), y


def _item_type(cx: Context, members: Value) -> Any:
    if isinstance(members, Const | Choice):
        sets = members.options if isinstance(members, Choice) else (members.value,)
        some = cx.world.once(
            "some items",
            sets,
            lambda: tuple(i for s in sets[:64] for i in cx.world.items(s)[:4096]),
        )
        return constants.type_of(cx, some)
    return memory.item_type(cx, memory.as_tuple(cx, members))


def combined(cx: Context, symbol: str, a: Value, b: Value) -> Value:
    """Return the members of a union, an intersection or a difference, apart from any set."""
    names = {"|": "__or__", "&": "__and__", "-": "__sub__", "^": "__xor__"}
    is_foreign = any(isinstance(each, Const | Choice) and class_of(each) is set for each in (a, b))
    function = method(set if is_foreign and class_of(a) is set else frozenset, names[symbol])
    if (known := folding.attempt(cx, function, [a, b], {})) is not None:
        return members_of(cx, known)
    if pair := _aligned(cx, a, b, symbol != "&", symbol in "|^"):
        (mask, other), kind = pair, f"i{pair[0].width}"
        other = cx.code.get(f"xor {kind} {other}, -1") if symbol == "-" else other
        result = cx.code.get(f"{_INSTRUCTIONS.get(symbol, 'and')} {kind} {mask.register}, {other}")
        return Mask(mask.universe, result)
    is_mixed = symbol == "&" and _are_mixed(cx, a, b)
    helper = prelude.common_of_the_smaller if is_mixed else prelude.COMBINATIONS[symbol]
    return _as_set(cx, cx.call(tuple, cx.call(helper, a, b)))


def _are_mixed(cx: Context, a: Value, b: Value) -> bool:
    """Tell whether it matters which of two sets an item that both have is taken from."""
    kinds = _any_item_type(cx, a), _any_item_type(cx, b)
    return shapes.mixes_equals(*kinds) or all(map(signs.may_have_zeros, kinds))


def _combined_with(cx: Context, symbol: str, members: Value, iterable: Value) -> Value:
    others = _any_members(cx, iterable)
    if symbol == "&" and class_of(iterable) not in SETS and _are_mixed(cx, members, others):
        return _as_set(cx, cx.call(tuple, cx.call(prelude.common, others, members)))
    return combined(cx, symbol, members, others)


def _any_item_type(cx: Context, members: Value) -> Any:
    return (
        constants.type_of(cx, members.universe)
        if isinstance(members, Mask)
        else _item_type(cx, members)
    )


def _place(cx: Context, members: Value, item: Value, is_wanted: bool) -> Value:
    return sequences.key_position(cx, memory.as_tuple(cx, members), item, is_wanted)


@operation(methods(SETS, "__contains__"), carries=(1,))
def _has(cx: Context, container: Value, item: Value, /) -> Value:
    item = cx.call(frozenset, item) if isinstance(item, Ref) and item.kind is set else item
    operators.require_hashable(cx, item)
    members = members_of(cx, container)
    if not isinstance(members, Mask):
        return registers.from_test(
            cx, registers.test(cx, ">=", _place(cx, members, item, False), ZERO)
        )
    bit = memory.bit_for(cx, lookups.position(cx, Const(members.universe), item), members.width)
    common = cx.code.get(f"and i{members.width} {members.register}, {bit}")
    return registers.from_test(cx, cx.code.get(f"icmp ne i{members.width} {common}, 0"))


@operation(methods(SETS, "__len__"))
def size(cx: Context, value: Value, /) -> Value:
    """Return the number of members."""
    members = members_of(cx, value)
    if isinstance(members, Mask):
        return memory.bit_count(cx, members)
    return memory.length_of(cx, memory.as_tuple(cx, members))


def _with_item(cx: Context, members: Value, item: Value) -> Value:
    single = _as_set(cx, cx.record(tuple, [item]))
    is_listed = isinstance(item, Const | Choice) and _possible(cx, members) is not None
    if is_listed or (isinstance(members, Mask) and _is_of_states(cx, members.universe)):
        return combined(cx, "|", members, single)

    def added() -> Value:
        items = lists.extended(cx, memory.as_tuple(cx, members), cx.record(tuple, [item]))
        return _as_set(cx, items)

    if isinstance(members, Array):  # both ways must end in the same array
        wider = shapes.join(members.item, shapes.item_type(cx, (item,)))
        members = replace(memory.owned(cx, members, wider, will_grow=True), kind=frozenset)
    elif isinstance(members, Mask):
        members = _as_set(cx, memory.as_tuple(cx, members))
    return flow.either(cx, operators.truth(cx, _has(cx, members, item)), lambda: members, added)


@operation(methods(set, "add"), carries=(1,))
def _add(cx: Context, target: Value, item: Value, /) -> Value:
    operators.require_hashable(cx, item)
    ref = heap.changing(cx, target)
    if heap.is_older(cx, ref):
        if shapes.mixes_equals(_any_item_type(cx, heap.peek(cx, ref)), shapes.type_of(cx, item)):
            order.refuse(cx)
        signs.guard_order(cx, item)
    heap.put(cx, ref, _with_item(cx, heap.peek(cx, ref), item), "add")
    return NONE


@operation(methods(set, "discard"), carries=(1,))
def _discard(cx: Context, target: Value, item: Value, /) -> Value:
    operators.require_hashable(cx, item)
    ref = heap.changing(cx, target)
    members = heap.peek(cx, ref)
    if isinstance(members, Array):
        owned = replace(memory.owned(cx, members, members.item), kind=frozenset)
        place = sequences.position(cx, memory.as_tuple(cx, owned), item)
        indexes.drop(cx)
        members = flow.either(
            cx,
            registers.test(cx, "<", place, ZERO),
            lambda: owned,
            lambda: _as_set(
                cx,
                lists.without(
                    cx, memory.as_tuple(cx, owned), registers.within(place, 0, registers.MOST_ITEMS)
                ),
            ),
        )
    else:
        members = combined(cx, "-", members, _as_set(cx, cx.record(tuple, [item])))
    heap.put(cx, ref, members, "discard")
    return NONE


def _any_members(cx: Context, iterable: Value) -> Value:
    if class_of(iterable) in SETS:
        return members_of(cx, iterable)
    return heap.snapshot(cx, heap.contents(cx, cx.call(prelude.gather, iterable)), is_last_use=True)


def _construct(kind: type, cx: Context, iterable: Value = EMPTY, /) -> Value:
    if iterable == EMPTY or (isinstance(iterable, Const) and iterable.value == ()):
        return _made(cx, kind, _as_set(cx, EMPTY))
    return (
        iterable
        if class_of(iterable) is kind is frozenset
        else _made(cx, kind, _any_members(cx, iterable))
    )


operation(set)(partial(_construct, set))
operation(frozenset)(partial(_construct, frozenset))
operation(methods(SETS, "copy __copy__"))(
    lambda cx, value, /: _construct(class_of(value), cx, value)
)


def _operand(cx: Context, value: Value) -> Value | None:
    is_view = class_of(value) in (type({}.keys()), type({}.items()))
    return _any_members(cx, value) if is_view or class_of(value) in SETS else None


def _operator(symbol: str, cx: Context, a: Value, b: Value, /) -> Value:
    if (other := _operand(cx, b)) is None:
        return NOT_IMPLEMENTED
    kind = class_of(a) if class_of(b) in SETS else set
    return _made(cx, kind, combined(cx, symbol, members_of(cx, a), other))


def _method(symbol: str, cx: Context, a: Value, /, *others: Value) -> Value:
    members = members_of(cx, a)
    for other in others:
        members = _combined_with(cx, symbol, members, other)
    return _made(cx, class_of(a), members)


def _update(symbol: str, cx: Context, target: Value, /, *others: Value) -> Value:
    for other in others:
        other = other if class_of(other) in SETS else cx.call(tuple, other)
        ref = heap.changing(cx, target)
        if symbol != "-" and heap.is_older(cx, ref):
            signs.guard_order(cx, members_of(cx, other) if class_of(other) in SETS else other)
        how = {"|": "add", "-": "discard"}.get(symbol, symbol)
        heap.put(cx, ref, _own(cx, _combined_with(cx, symbol, heap.peek(cx, ref), other)), how)
    return NONE


def _in_place(symbol: str, cx: Context, target: Value, other: Value, /) -> Value:
    if class_of(other) not in SETS:
        return NOT_IMPLEMENTED
    _update(symbol, cx, target, other)
    return target


for _symbol, _name, _updater in (
    ("|", "union", "update"),
    ("&", "intersection", "intersection_update"),
    ("-", "difference", "difference_update"),
    ("^", "symmetric_difference", "symmetric_difference_update"),
):
    operation(methods(SETS, f"__{operators.BINARY[_symbol]}__"))(partial(_operator, _symbol))
    operation(methods(set, f"__i{operators.BINARY[_symbol]}__"))(partial(_in_place, _symbol))
    operation(methods(SETS, _name))(partial(_method, _symbol))
    operation(methods(set, _updater))(partial(_update, _symbol))


def _is_subset(cx: Context, a: Value, b: Value) -> str:
    if _possible(cx, a) is not None and (pair := _aligned(cx, a, b, True, False)):
        (mask, other), kind = pair, f"i{pair[0].width}"
        common = cx.code.get(f"and {kind} {mask.register}, {other}")
        return cx.code.get(f"icmp eq {kind} {common}, {mask.register}")
    return operators.truth(cx, cx.call(prelude.is_subset, a, b))


def _compare(symbol: str, cx: Context, a: Value, b: Value, /) -> Value:
    if (y := _operand(cx, b)) is None:
        return NOT_IMPLEMENTED
    x = members_of(cx, a)
    x, y = (y, x) if symbol[0] == ">" else (x, y)
    relation = {"<": "<", ">": "<", "==": "==", "!=": "=="}.get(symbol)
    fits = registers.test(cx, relation, size(cx, x), size(cx, y)) if relation else "true"
    answer = flow.either(
        cx, fits, lambda: registers.from_test(cx, _is_subset(cx, x, y)), lambda: Const(False)
    )
    return operators.unary(cx, "not", answer) if symbol == "!=" else answer


for _symbol, _name in operators.COMPARISONS.items():
    operation(methods(SETS, f"__{_name}__"))(partial(_compare, _symbol))


@operation(primitives.members_in)
def _members_in(cx: Context, value: Value, /) -> Value:
    return memory.as_tuple(cx, members_of(cx, value))


@operation(methods(SETS, "__iter__"))
def _iterator(cx: Context, value: Value, /) -> Value:
    members = members_of(cx, value)
    count = size(cx, members)
    is_foreign = isinstance(value, Const | Choice) and not any(
        map(cx.world.was_made, value.options if isinstance(value, Choice) else [value.value])
    )

    def check_size() -> None:
        if isinstance(value, Ref) and (now := members_of(cx, value)) is not members:
            flow.raise_if(cx, registers.test(cx, "!=", size(cx, now), count), RuntimeError)

    def feed(body: Body) -> None:
        def one_round(item: Value) -> None:
            body(item)
            check_size()

        with order.unordered(cx, one_round) as watched:
            _each_bit(cx, members, watched)

    if isinstance(members, Mask):
        return iteration.stream(cx, feed)
    items = memory.as_tuple(cx, members)
    view = View(lambda: check_size() or count, partial(memory.item_at, cx, items), not is_foreign)  # type: ignore[func-returns-value]
    return iteration.stream(cx, view)


def _each_bit(cx: Context, members: Any, body: Body) -> None:
    left, exits = object(), []

    def one_round() -> None:
        mask = cx.variables[left]
        assert isinstance(mask, Mask)
        inside, outside = flow.fork(cx, cx.code.get(f"icmp ne i{mask.width} {mask.register}, 0"))
        exits.append(outside)
        flow.resume(cx, inside)
        item, cx.variables[left] = memory.lowest(cx, Mask(members.universe, mask.register))
        body(item)

    if members.universe:
        cx.variables[left] = members
        flow.loop(cx, one_round, {left: Bits(frozenset, members.universe)})
        flow.meet(cx, exits)
        del cx.variables[left]
