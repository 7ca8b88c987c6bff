"""Lists, sets, dicts, objects and cells: the things that can change, and their contents.

Contents are an ordinary value: a tuple for a list, a frozenset for a set, a record for an object,
and a tuple of keys, values and factory for a dict. While the translator knows which thing is which,
they are one of its variables, and cost nothing. Once a thing is kept in memory or may be one of
several, all that its site makes go into boxes. A box is a header word, and then the contents.
"""

from collections import defaultdict, deque
from collections.abc import Hashable
from dataclasses import replace
from typing import Any

from brushfire.search.compiler import constants, ir, memory, order, shapes
from brushfire.search.compiler.context import ALIASED, Context
from brushfire.search.compiler.values import Array, Choice, Const, Record, Ref, Value, Variant
from brushfire.search.states import classes, records
from brushfire.search.states.dicts import DICTS
from brushfire.search.states.sequences import Sequence
from brushfire.search.states.symbols import Symbol
from brushfire.search.states.tree import NOTHING, Type, within

LISTS = (list, deque, bytearray)
DEEP_COPIES = "deep copies"  # a fact: the rules can tell whether two parts of a state are one
BORROWS = "borrows"  # a fact: `moves` changes its state, and so must be seen to put it back

_HEADER = 8  # its lowest bit seals the box; the others say which walk last met it
_SEALED = "changed something that a state holds or a cache keeps, or whose __dict__ was read"
_KEPT = "kept"  # with a site, a fact: a cache keeps what it makes
_ATTRIBUTES = "attributes"  # with a site, a fact: what it makes stands for an object's `__dict__`
_DEEPEST_SEAL = 6


def is_value_class(kind: type) -> bool:
    """Tell whether objects of a class never change, and are equal if their fields are."""
    return classes.is_frozen(kind) and not classes.has_identity(kind)


def leader(cx: Context, site: Hashable) -> Hashable:
    """Return the site that stands for all whose boxes may be mistaken for each other."""
    while site in cx.plans.box_leaders:
        site = cx.plans.box_leaders[site]
    return site


def _as_sequence(cx: Context, items: Value) -> Type:
    kind = shapes.general(shapes.type_of(cx, items))
    if isinstance(kind, Symbol) or not isinstance(kind, Sequence | records.Record):
        return shapes.type_of(cx, memory.as_array(cx, items))
    return shapes.general(Sequence.of(kind))


def _boxed_type(cx: Context, kind: type, value: Value) -> Type:
    if kind in LISTS:
        return _as_sequence(cx, value)
    if kind in DICTS:
        keys, values, factory = memory.separate(cx, value, 3)
        parts = shapes.type_of(cx, keys), _as_sequence(cx, values), shapes.type_of(cx, factory)
        return shapes.general(records.Record(tuple, parts))
    return shapes.general(shapes.type_of(cx, value))


def _plan(cx: Context, sites: frozenset[Hashable], *wanted: Type) -> Type:
    """Give the boxes of some sites one type, which also holds some others."""
    boxes = cx.plans.boxes
    first, *others = dict.fromkeys(leader(cx, site) for site in sorted(sites))  # type: ignore[type-var]
    old = [boxes.get(each) for each in (first, *others)]
    boxes[first] = kind = shapes.join(*(each for each in old if each is not None), *wanted)
    cx.plans.box_leaders.update(dict.fromkeys(others, first))
    cx.unit.is_stale |= any(each != kind for each in old)
    return kind


def _box(cx: Context, kind: type, sites: frozenset[Hashable], value: Value, header: int) -> str:
    planned = _plan(cx, sites, _boxed_type(cx, kind, value))
    size = _HEADER + memory.size_of(cx, planned)
    address = cx.code.take(str(size), cx.fault(memory.TOO_MANY_ITEMS))
    cx.code.store("i64", header, address)
    memory.store(cx, value, planned, cx.code.at(address, _HEADER))
    return address


def new(
    cx: Context, kind: type, value: Value, detail: Hashable = None, is_state: bool = False
) -> Ref:
    """Make a thing with some contents. `detail` tells apart those that one instruction makes."""
    site = cx.site((kind, detail))  # one `x.copy()` may make a set, and then a dict
    order.note_birth(cx, site)
    ref = Ref(kind, frozenset([site]), None, 0 if is_state else next(cx.unit.clock))
    ref.is_sealed = is_state and not (cx.unit.may_borrow and BORROWS in cx.plans.facts)
    cx.plans.copies.update(ref.sites if is_state else ())
    if leader(cx, site) in cx.plans.boxes:
        ref.address = _box(cx, kind, ref.sites, value, int(ref.is_sealed))
    else:
        cx.variables[ref] = value
    return ref


def address_of(cx: Context, ref: Ref, sites: frozenset[Hashable]) -> str:
    """Return the address of a thing that is to be kept among those of some sites."""
    if ref.address is None:  # the next pass will make it in a box
        cx.unit.is_stale = True
        if (value := cx.variables.pop(ref, None)) is not None:
            _box(cx, ref.kind, ref.sites, value, 0)
            cx.variables[ref] = value
    if len(sites) > 1 and any(leader(cx, site) in cx.plans.boxes for site in sites):
        _plan(cx, sites)
    return ref.address or "null"


def _planned(cx: Context, ref: Ref) -> Type:
    boxes = cx.plans.boxes
    if not any(leader(cx, site) in boxes for site in ref.sites):
        cx.unit.is_stale = True
        cx.fail("a value was read that was never made")
    return _plan(cx, ref.sites)


def planned_for(cx: Context, sites: frozenset[Hashable]) -> Type:
    """Return the type of the contents of some sites' boxes, as far as it is known."""
    return shapes.join(*(cx.plans.boxes.get(leader(cx, site), NOTHING) for site in sorted(sites)))  # type: ignore[type-var]


def name_of(cx: Context, ref: Ref) -> Hashable:
    """Return what stands for a thing in the notes of a loop over a set."""
    return ref if ref.address is None else order.Boxes(leader(cx, min(ref.sites)), ref.sites)  # type: ignore[type-var]


def peek(cx: Context, ref: Ref) -> Value:
    """Return a thing's contents for the sake of changing them."""
    if ref.address is not None:
        return memory.load(cx, _planned(cx, ref), cx.code.at(ref.address, _HEADER))
    if ref not in cx.variables:
        cx.refuse("uses a list or an object that only some paths make", "make it on every path")
    return cx.variables[ref]


def frozen(cx: Context, thing: Any) -> Any:
    """Return the contents that a list, a set or a dict from outside the rules has now."""
    world = cx.world
    if isinstance(thing, dict):
        factory = world.attribute(thing, "default_factory") if type(thing) is defaultdict else None
        return world.once(
            "parts", thing, lambda: (world.items(thing), world.values(thing), factory)
        )
    if isinstance(thing, set):
        world.items(thing)
    return thing if isinstance(thing, set | frozenset) else world.items(thing)


def contents(cx: Context, value: Value) -> Value:
    """Return the contents of a thing that can change, be it the rules' own or from outside."""
    if isinstance(value, Ref):
        if cx.unordered:
            order.note(cx, name_of(cx, value), order.READ)
        return peek(cx, value)
    if isinstance(value, Choice):
        options = constants.mapped(cx, value.options, "frozen", lambda each: frozen(cx, each))
        return Choice(value.index, options)
    assert isinstance(value, Const)
    return Const(frozen(cx, value.value))


def changing(cx: Context, value: Value) -> Ref:
    """Return a thing that is about to be changed, if the rules may change it."""
    if not isinstance(value, Ref):
        sample = value.options[0] if isinstance(value, Choice) else getattr(value, "value", None)
        what = f"a {type(sample).__name__} from outside the function"
        cx.refuse(f"changes {what}", "change a copy, and keep what changes in the state", True)
    if any((_ATTRIBUTES, site) in cx.plans.facts for site in value.sites):
        cx.refuse("changes an object through its __dict__", "set its attributes by name", True)
    if value.sites & cx.plans.copies and cx.unit.may_borrow:
        cx.unit.learn(BORROWS)
        cx.unit.learn(DEEP_COPIES)
    elif value.sites <= cx.plans.copies:
        cx.refuse("changes a state in place", "change a copy of it", True)
    if value.address is not None:
        cx.guard(cx.code.get(f"trunc i64 {cx.code.load('i64', value.address)} to i1"), _SEALED)
    elif value.is_sealed:
        address_of(cx, value, value.sites)
    return value


def is_older(cx: Context, ref: Ref) -> bool:
    """Tell whether a thing was made outside some loop over a set that is going on."""
    return any(loop.is_loop and loop.outlives(name_of(cx, ref)) for loop in cx.unordered)


def put(cx: Context, ref: Ref, value: Value, how: Hashable = order.WRITE) -> None:
    """Replace the contents of what `changing` returned. Changes alike in `how` commute."""
    if cx.unordered:
        order.note(cx, name_of(cx, ref), how)
    ref.written = next(cx.unit.clock)
    if ref.address is not None:
        planned = _plan(cx, ref.sites, _boxed_type(cx, ref.kind, value))
        memory.store(cx, value, planned, cx.code.at(ref.address, _HEADER))
        return
    cx.variables[ref] = value
    if cx.unit.is_stale and leader(cx, min(ref.sites)) in cx.plans.boxes:  # type: ignore[type-var]
        address_of(cx, ref, ref.sites)


def snapshot(cx: Context, items: Value, is_last_use: bool = False) -> Value:
    """Return a tuple's or a set's items, apart from any array that a list may yet change."""
    if not isinstance(items, Array) or items.room is None:
        return items
    if isinstance(items.length, Const) and items.length.value <= 32 and not items.is_shuffled:
        return cx.record(items.kind, memory.separate(cx, items, items.length.value))
    if is_last_use:  # of the list that owns them
        return replace(items, room=None)
    return replace(memory.copied(cx, items, items.item), kind=items.kind)


def begin_walk(cx: Context) -> None:
    """Begin a walk over some things, in which `visit` notices any that is met twice."""
    cx.visit, cx.visited = next(cx.unit.clock), set()
    stamp = cx.code.get(f"add i64 {cx.code.load('i64', '%run', 8 * ir.STAMP)}, 2")
    cx.code.store("i64", stamp, "%run", 8 * ir.STAMP)


def visit(cx: Context, ref: Ref, reason: str = ALIASED) -> None:
    """Hand over to Python if this walk has met a thing before."""
    if ref.address is None:
        if ref.visited == cx.visit:
            address_of(cx, ref, ref.sites)
        ref.visited = cx.visit
        return
    code = cx.code
    header, stamp = code.load("i64", ref.address), code.load("i64", "%run", 8 * ir.STAMP)
    cx.guard(code.get(f"icmp eq i64 {code.get(f'and i64 {header}, -2')}, {stamp}"), reason)
    code.store("i64", code.get(f"or i64 {code.get(f'and i64 {header}, 1')}, {stamp}"), ref.address)


def seal(cx: Context, ref: Ref) -> None:
    """Forbid changes to a thing that Python would go on holding."""
    if ref.address is not None:
        header = cx.code.get(f"or i64 {cx.code.load('i64', ref.address)}, 1")
        cx.code.store("i64", header, ref.address)
    elif any(ref.born < began < ref.written for began in cx.loops):  # the next round may write
        address_of(cx, ref, ref.sites)
    ref.is_sealed = True


def dict_of(cx: Context, instance: Value, names: Value, values: Value) -> Ref:
    """Return a copy that stands for an object's `__dict__`. Neither of them may change any more."""
    if isinstance(instance, Ref):
        seal(cx, instance)
    made = new(cx, dict, cx.record(tuple, [names, values, Const(None)]))
    cx.plans.facts.update((fact, site) for fact in (_ATTRIBUTES, _KEPT) for site in made.sites)
    return made


def may_hold_things(kind: Type) -> bool:
    """Tell whether values of a type can lead to anything that the rules may change."""
    return any(isinstance(part, shapes.Box) for part in within(kind))


def require_own_identity(cx: Context, ref: Ref) -> None:
    """Refuse to ask which object something is, if Python would make it once and then keep it."""
    if any((_KEPT, site) in cx.plans.facts for site in ref.sites):
        cx.refuse("tells apart objects that a cache keeps", "compare what they hold")


def seal_all(cx: Context, value: Value, depth: int = 0) -> None:
    """Seal all that a value leads to, as a cache of Python's would keep it."""
    if isinstance(value, Const | Choice) or not may_hold_things(shapes.type_of(cx, value)):
        return
    if depth > _DEEPEST_SEAL:
        cx.refuse("caches a result that is nested too deeply", "return tuples")
    if isinstance(value, Ref):
        seal(cx, value)
        cx.plans.facts.update((_KEPT, site) for site in value.sites)
        seal_all(cx, peek(cx, value), depth + 1)
        return
    is_variant = isinstance(value, Variant)
    for part in memory.each_option(cx, value) if is_variant else memory.each_item(cx, value):  # type: ignore[arg-type]
        seal_all(cx, part, depth)


def owning(kind: type, held: Type) -> Type:
    """Return the type of a thing's contents in a variable: it owns any array among them."""
    if isinstance(held, Sequence) and (kind in LISTS or kind is set or kind in DICTS):
        return replace(held, is_owned=True)
    if kind in DICTS and isinstance(held, records.Record):
        return replace(held, items=tuple(owning(list, item) for item in held.items))
    return held


def fields(cx: Context, value: Value) -> Value:
    """Return the record of an object's attributes, or a variant of such records."""
    return (
        contents(cx, value) if isinstance(value, Ref) else constants.as_record(cx, value) or value
    )


def is_thing(value: Value) -> bool:
    """Tell whether a value can change, or is a record that holds such a thing directly."""
    return isinstance(value, Ref) or (isinstance(value, Record) and any(map(is_thing, value.items)))
