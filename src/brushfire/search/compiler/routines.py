"""Instructions laid out so that each loop is one run and all other jumps go forward."""

from collections.abc import Iterator
from functools import lru_cache
from types import CodeType
from typing import NamedTuple

from brushfire.search.compiler import bytecode
from brushfire.search.compiler.bytecode import Op

_ENDINGS = ("jump", "return", "raise")
_INSPECTING = ("identical", "match_class", "match_kind")
_INSPECTORS = ("isinstance", "type", "hasattr", "getattr", "callable", "__class__", "is_", "is_not")
_READS = ("load", "delete", "make_cell", "load_cell", "store_cell")


class Routine(NamedTuple):
    """Instructions, with what the translator must know about their flow.

    Attributes:
        slots: The names of the local variables, cells included.
        loop_ends: The last instruction of the loop that begins at each head.
        live: For each instruction, a bit for each slot that may still be read.
        doomed: The instructions from which every path ends in `raise`, each with that one's line.
        inspects: Whether it may catch an error, or ask for a class or an identity.
    """

    ops: list[Op]
    slots: list[str]
    labels: frozenset[int]
    loop_ends: dict[int, int]
    live: list[int]
    doomed: dict[int, int]
    inspects: bool

    def stored_in(self, head: int) -> set[int]:
        """Return the slots that a loop writes."""
        return {op.argument for op in self.ops[head : self.loop_ends[head]] if op.name == "store"}


@lru_cache(maxsize=512)
def routine_of(code: CodeType, _filename: str) -> Routine:
    """Read a code object. Code compares without its file's name, so the cache needs that too."""
    ops, loop_ends = _laid_out(bytecode.read(code))
    cells = [name for name in code.co_cellvars if name not in code.co_varnames]
    slots = [*code.co_varnames, *cells, *code.co_freevars]
    labels = {to for op in ops for to in (op.target, op.handler and op.handler.target)}
    labels |= loop_ends.keys()
    kept = 1 | 1 << slots.index("__class__") if "__class__" in slots else 0  # for `super()`
    live = _liveness(ops, kept)
    inspects = any(op.handler or op.name in _INSPECTING or _names_one(op) for op in ops)
    places = frozenset(label for label in labels if label is not None)
    return Routine(ops, slots, places, loop_ends, live, _doomed(ops), inspects)


def _names_one(op: Op) -> bool:
    return op.name in ("load_global", "attribute") and op.argument in _INSPECTORS


def _following(ops: list[Op], at: int) -> list[int]:
    op = ops[at]
    onward = [] if op.name in _ENDINGS or at + 1 == len(ops) else [at + 1]
    return onward + [to for to in (op.target, op.handler and op.handler.target) if to is not None]


def _blocks(ops: list[Op]) -> dict[int, range]:
    starts = {0}
    for at, op in enumerate(ops):
        if op.target is not None or op.name in _ENDINGS:
            starts.add(at + 1)
        starts.update(to for to in _following(ops, at) if to != at + 1)
        starts.update([at] if op.name == "loop" else [])
        starts.update([op.handler.target] if op.handler else [])
    edges = sorted(starts | {len(ops)})
    return dict(zip(edges, map(range, edges, edges[1:]), strict=False))


def _reverse_postorder(onward: dict[int, list[int]]) -> list[int]:
    order, seen = [], {0}
    stack = [(0, iter(onward[0]))]
    while stack:
        to = next((to for to in stack[-1][1] if to not in seen), None)
        if to is None:
            order.append(stack.pop()[0])
        else:
            seen.add(to)
            stack.append((to, iter(onward[to])))
    return order[::-1]


def _loops(order: list[int], onward: dict[int, list[int]]) -> dict[int, set[int]]:
    """Return the blocks of the loop at each head: those that lead back to it."""
    rank = {block: place for place, block in enumerate(order)}
    before: dict[int, list[int]] = {block: [] for block in order}
    for block in order:
        for to in onward[block]:
            before[to].append(block)
    loops = {}
    for head in order:
        if waiting := [block for block in before[head] if rank[block] >= rank[head]]:
            members = loops[head] = {head}
            while waiting:
                if (block := waiting.pop()) not in members:
                    members.add(block)
                    waiting += before[block]
    return loops


def _laid_out(ops: list[Op]) -> tuple[list[Op], dict[int, int]]:
    blocks = _blocks(ops)
    onward = {
        first: sorted(
            {to for at in span for to in _following(ops, at) if to in blocks}, reverse=True
        )
        for first, span in blocks.items()
    }
    order = _reverse_postorder(onward)
    loops = _loops(order, onward)
    if any(0 in members and head for head, members in loops.items()):
        reason = "has a loop that is entered in its middle", "simplify its condition"
        return [Op("refuse", reason, ops[0].line), Op("raise", 0, ops[0].line)], {}

    def nested(members: list[int]) -> Iterator[int]:
        placed: set[int] = set()
        for block in members:
            if block not in placed:
                inner = [each for each in members if each in loops.get(block, ()) and each != block]
                yield block
                yield from nested(inner)
                placed.update(inner)

    order = list(nested(order))
    laid: list[Op] = []
    index_of, last_of = {}, {}
    for block, following in zip(order, [*order[1:], None], strict=True):
        index_of[block], end = len(laid), blocks[block].stop
        laid += ops[block:end]
        is_last = laid[-1].name == "loop" or end != following
        if is_last and laid[-1].name not in _ENDINGS and end < len(ops):
            laid.append(Op("jump", None, laid[-1].line, end))
        last_of[block] = len(laid) - 1
    ends = {index_of[head]: max(map(last_of.__getitem__, loop)) for head, loop in loops.items()}
    ends = {at: at + 1 for at, op in enumerate(laid) if op.name == "loop"} | ends
    return [
        op._replace(
            target=None if op.target is None else index_of[op.target],
            handler=op.handler and op.handler._replace(target=index_of[op.handler.target]),
        )
        for op in laid
    ], ends


def _doomed(ops: list[Op]) -> dict[int, int]:
    lines: dict[int, int] = {}
    for at in reversed(range(len(ops))):
        following = _following(ops, at)
        if ops[at].name == "raise" and not following:
            lines[at] = ops[at].line
        elif following and ops[at].name != "refuse" and all(to in lines for to in following):
            lines[at] = lines[following[0]]
    return lines


def _after_restoring(ops: list[Op], take: int) -> int:
    """Return where the variable that a comprehension sets aside has just been put back."""
    end = next(op.target for op in ops[take:] if op.name == "loop") or 0
    stores = (at for at in range(end, len(ops)) if ops[at][:2] == ("store", ops[take].argument))
    return next(stores) + 1


def _liveness(ops: list[Op], kept: int) -> list[int]:
    live, changed = [kept] * len(ops), True
    following = [_following(ops, at) for at in range(len(ops))]
    restored = {at: _after_restoring(ops, at) for at, op in enumerate(ops) if op.name == "take"}
    while changed:
        changed = False
        for at in reversed(range(len(ops))):
            op, slots = ops[at], kept
            for to in following[at]:
                slots |= live[to]
            if op.name == "store":
                slots = slots & ~(1 << op.argument) | kept
            elif op.name == "take":  # the old value matters only if it is read once it is back
                bit, later = 1 << op.argument, [restored[at], *following[at][1:]]
                slots = slots & ~bit | kept | bit * any(live[to] & bit for to in later)
            elif op.name in _READS:
                slots |= 1 << op.argument
            changed |= slots != live[at]
            live[at] = slots
    return live
