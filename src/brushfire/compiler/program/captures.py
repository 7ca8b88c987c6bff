"""Finds the cells that need not exist, because inner functions can be given their values.

That is so if no inner function assigns the variable, and the outer one does not while any inner one
may still run. Such a variable stays in registers, and its type can change from line to line.
"""

from collections.abc import Callable
from types import CodeType

from brushfire.compiler.program.flow import Flow, following

# These have finished with a generator or a key by the time that they return.
EAGER = frozenset("all any dict frozenset list max min next set sorted sum tuple".split())  # noqa: SIM905
_EAGER_METHODS = (".join", ".sort")
_COMPREHENSIONS = ("<listcomp>", "<setcomp>", "<dictcomp>")
_AS_LOCALS = {"load_cell": "load", "store_cell": "store", "make_cell": "nothing"}

Names = frozenset[str]


def simplify(
    code: CodeType,
    slots: list[str],
    flow: Flow,
    has_built_ins: bool,
    inner: Callable[[CodeType], tuple[Names, Names]],
) -> tuple[Names, Names]:
    """Make plain variables of some cells. Return `Routine.shared` and `Routine.kept`."""
    ops = flow.ops
    stores = [op.argument for op in ops if op.name == "store_cell"]
    shared = {slots[slot] for slot in stores if slots[slot] in code.co_freevars}
    shared |= {slots[op.argument] for op in ops if op.name == "take"}
    kept, outdated = set(), set()
    for at, op in enumerate(ops):
        if op[:2] != ("equip_function", 8) or at not in flow.sources:
            continue
        cells, made = flow.sources[at]
        while ops[made].name != "make_function":
            made = flow.sources[made][-1]
        nested = ops[flow.sources[made][0]].argument
        assigned, lasting = inner(nested)
        shared |= assigned
        end = _last_use(flow, at, nested, has_built_ins)
        for load in flow.sources[cells]:
            flow.rename(load, "capture")
            name, store = slots[slot := ops[load].argument], ("store_cell", slot)
            is_kept = end is None or name in lasting
            kept |= {name} if is_kept else set()
            meanwhile = _after(flow, at) if is_kept else range(at, end or 0)
            outdated |= {name} if any(ops[each][:2] == store for each in meanwhile) else set()
    plain = {slots.index(name) for name in set(code.co_cellvars) - shared - outdated}
    for at, op in enumerate(ops):
        if op.name in _AS_LOCALS and op.argument in plain:
            flow.rename(at, _AS_LOCALS[op.name])
    return frozenset(shared) & set(code.co_freevars), frozenset(kept) & set(code.co_freevars)


def _last_use(flow: Flow, at: int, nested: CodeType, has_built_ins: bool) -> int | None:
    """Return the instruction after which a function that has just been made cannot run."""

    def consumer(of: int) -> int:
        return users[0] if len(users := flow.consumers[of]) == 1 else of

    user = consumer(at)
    if nested.co_name in _COMPREHENSIONS:
        return user
    user = consumer(user) if nested.co_name == "<genexpr>" else user
    op = flow.ops[user]
    if op.name == "call":
        name = flow.callee(user)
        is_key = nested.co_name == "<genexpr>" or flow.ops[user - 1].argument[:1] == ("key",)
        is_eager = name in _EAGER_METHODS or (has_built_ins and name in EAGER)
        return user if is_eager and is_key else None
    is_yielded = op.name == "iterator" and op.argument == "yield from"
    return user if is_yielded or op.name in ("unpack", "list_extend", "set_update") else None


def _after(flow: Flow, at: int) -> set[int]:
    found, waiting = set[int](), [at]
    while waiting:
        new = set(following(flow.ops, waiting.pop())) - found
        found |= new
        waiting += new
    return found
