"""A function's instructions, with what the front end must know about their flow."""

from collections import Counter
from collections.abc import Callable
from functools import lru_cache
from types import CodeType
from typing import Any, NamedTuple

from brushfire.compiler.program import bytecode, captures
from brushfire.compiler.program.bytecode import Op
from brushfire.compiler.program.flow import Flow, arity, following, may_catch_exits

# The calls that a region's function makes
LEAVE, IS_DUE, IS_SHUT = "__leave_region__", "__is_step_due__", "__is_gate_shut__"

_READS = ("load", "capture", "delete", "make_cell", "load_cell", "store_cell")
_TEXT = ("format", "convert", "build_string")
_INSPECTING = ("identical", "match_class", "match_kind")
_INSPECTORS = ("isinstance", "type", "hasattr", "getattr", "callable", "__class__", "is_", "is_not")


class Routine(NamedTuple):
    """Instructions, and facts about them.

    Attributes:
        slots: The names of the local variables, cells included.
        live: For each instruction, a bit for each slot that may still be read.
        joins: The instructions that can be reached in more than one way.
        loops: For the head of each loop, a bit for each slot that the loop writes.
        doomed: The instructions from which every path raises an error, each with that line.
        inspects: Whether it may catch an error, or ask for a class or an identity.
        keywords: The displays of dicts that only name arguments, or their defaults.
        handles_exits: Whether a handler may see the `KeyboardInterrupt` of a loop or a call.
        unchecked: The loads of the variables that a region leaves with, which may have no value.
        shared: The variables of outer functions that it, or a function within it, assigns.
        kept: Those that a function within it may read after it has returned.
    """

    ops: list[Op]
    slots: list[str]
    live: list[int]
    joins: frozenset[int]
    loops: dict[int, int]
    doomed: dict[int, int]
    inspects: bool
    keywords: frozenset[int]
    handles_exits: bool
    unchecked: frozenset[int]
    shared: frozenset[str]
    kept: frozenset[str]


def routine_of(code: CodeType, namespace: dict[str, Any], has_messages: bool = False) -> Routine:
    """Read a function's code. Unless it `has_messages`, the text of its exceptions is left out."""
    has_built_ins = namespace.keys().isdisjoint(captures.EAGER)
    return _routine(code, code.co_filename, has_built_ins, has_messages)


@lru_cache(maxsize=2048)
def _routine(code: CodeType, filename: str, has_built_ins: bool, has_messages: bool) -> Routine:
    """Code compares without its file's name, so the cache needs that too."""
    ops = bytecode.read(code)
    cells = [name for name in code.co_cellvars if name not in code.co_varnames]
    slots, flow = [*code.co_varnames, *cells, *code.co_freevars], Flow(ops)
    shared = kept = frozenset[str]()
    if code.co_cellvars or code.co_freevars:

        def inner(nested: CodeType) -> tuple[frozenset[str], frozenset[str]]:
            return _routine(nested, filename, has_built_ins, has_messages)[-2:]

        shared, kept = captures.simplify(code, slots, flow, has_built_ins, inner)
    for at, op in enumerate(ops):
        if (
            op.name in _SHORTCUTS
            and at in flow.sources
            and not (op.name == "raise" and has_messages)
        ):
            _SHORTCUTS[op.name](flow, at)
    arrivals = Counter([0, *(to for at in flow.sources for to in following(ops, at))])
    joins = frozenset(at for at, count in arrivals.items() if count > 1)
    always = 1 | 1 << slots.index("__class__") if "__class__" in slots else 0  # for `super()`
    inspects = any(op.handler or op.name in _INSPECTING or _names_one(op) for op in ops)
    live, doomed, keywords = _liveness(ops, always), _doomed(ops), _keywords(flow)
    waits = (op for op in ops if op.handler and op.name in ("call", "call_spread", "loop", "jump"))
    handles_exits = any(may_catch_exits(ops, each) for each in {op.handler for op in waits})
    leaving = (at for at in flow.sources if ops[at].name == "call" and flow.callee(at) == LEAVE)
    unchecked = frozenset(source for at in leaving for source in flow.sources[at])
    facts = doomed, inspects, keywords, handles_exits, unchecked, shared, kept
    return Routine(ops, slots, live, joins, _loops(ops), *facts)


def _keywords(flow: Flow) -> frozenset[int]:
    found = set()
    for at, sources in flow.sources.items():
        if (op := flow.ops[at]).name == "call_spread":
            found.add(sources[-1])
        elif op[:2] == ("equip_function", 2):
            found.add(sources[0])
    return frozenset(at for at in found if not flow.additions.get(at))


def _names_one(op: Op) -> bool:
    return op.name in ("load_global", "attribute") and op.argument in _INSPECTORS


def _display_as_tuple(flow: Flow, at: int) -> None:
    """Build `(*a, b)` as a tuple from the start, so that its length can stay known."""
    if flow.ops[made := flow.sources[at][0]].name == "build_list":
        flow.rename(made, "build_tuple")
        for addition in flow.additions[made]:
            flow.rename(addition, flow.ops[addition].name.replace("list", "tuple"))


def _pass_mapping_on(flow: Flow, at: int) -> None:
    """Spare `f(**named)` the copy that Python makes of the mapping."""
    made = flow.sources[at][-1]
    if flow.ops[made][:2] == ("build_map", 0) and len(flow.additions[made]) == 1:
        flow.rename(made, "null")
        flow.rename(flow.additions[made][0], "replace")


def _drop_message(flow: Flow, at: int) -> None:
    """Leave out the text of an exception. Compiled handlers cannot read it."""
    for source in flow.sources[at]:
        op = flow.ops[source]
        is_text = op.name in _TEXT or op[:2] == ("binary", "%")
        if op.name == "call" and flow.ops[at].name == "raise":
            _drop_message(flow, source)
        elif is_text or (op.name == "call" and flow.callee(source) in ("str", "repr", ".format")):
            if op.name in _TEXT:
                _drop_message(flow, source)
            flow.ops[source] = op._replace(name="blank", argument=arity(op)[0])


_SHORTCUTS: dict[str, Callable[[Flow, int], None]] = {
    "to_tuple": _display_as_tuple,
    "call_spread": _pass_mapping_on,
    "raise": _drop_message,
}


def _loops(ops: list[Op]) -> dict[int, int]:
    loops = {}
    for at, op in enumerate(ops):
        if op.target is not None and op.target <= at:
            stored = {each.argument for each in ops[op.target : at] if each.name == "store"}
            loops[op.target] = sum(1 << slot for slot in stored)
    return loops


def _doomed(ops: list[Op]) -> dict[int, int]:
    doomed: dict[int, int] = {}
    raises = [at for at, op in enumerate(ops) if op.name == "raise"]
    for at in range(max(raises, default=-1), -1, -1):
        op, onward = ops[at], following(ops, at)
        if op.name == "raise" and not onward:
            doomed[at] = op.line
        elif onward and op.name != "give" and not op.handler and doomed.keys() >= set(onward):
            doomed[at] = doomed[onward[0]]
    return doomed


def _after_restoring(ops: list[Op], take: int) -> int:
    """Return where the variable that a comprehension sets aside has just been put back."""
    end = next(op.target for op in ops[take:] if op.name == "loop") or 0
    stores = (at for at in range(end, len(ops)) if ops[at][:2] == ("store", ops[take].argument))
    return next(stores) + 1


def _liveness(ops: list[Op], always: int) -> list[int]:
    live, changed = [always] * len(ops), True
    onward = [following(ops, at) for at in range(len(ops))]
    restored = {at: _after_restoring(ops, at) for at, op in enumerate(ops) if op.name == "take"}
    goes_back = any(to <= at for at, targets in enumerate(onward) for to in targets)
    while changed:
        changed = False
        for at in reversed(range(len(ops))):
            op, slots = ops[at], always
            for to in onward[at]:
                slots |= live[to]
            if op.name == "store":
                slots = slots & ~(1 << op.argument) | always
            elif op.name == "take":  # the old value matters only if it is read once it is back
                bit, later = 1 << op.argument, [restored[at], *onward[at][1:]]
                slots = slots & ~bit | always | bit * any(live[to] & bit for to in later)
            elif op.name in _READS:
                slots |= 1 << op.argument
            changed |= goes_back and slots != live[at]
            live[at] = slots
    return live
