"""Which instruction follows which, and which one's result each takes from the stack."""

from collections import defaultdict
from collections.abc import Callable, Container
from typing import Any

from brushfire.compiler.program.bytecode import Handler, Op

_ENDINGS = ("jump", "return", "raise", "refuse")
_ADDING = ("list_append", "list_extend", "dict_merge")
EXITS = ("BaseException", "KeyboardInterrupt", "SystemExit")
BEFORE_A_MATCH = ("load_global", "attribute", "build_tuple", "copy", "load_cell", "load", "const")


def _each(names: str, row: Any) -> dict[str, Any]:
    return dict.fromkeys(names.split(), row)


_ARITIES: dict[str, tuple[int, int] | Callable[[Any], tuple[int, int]]] = {
    **_each("refuse delete make_cell swap jump nothing", (0, 0)),
    **_each("const null copy load capture take load_cell load_global loop", (0, 1)),
    **_each("pop store store_cell list_append list_extend tuple_append tuple_extend", (1, 0)),
    **_each("set_add set_update dict_update dict_merge replace branch return store_global", (1, 0)),
    **_each("attribute unary to_tuple iterator convert match_kind make_function give", (1, 1)),
    **_each("binary compare identical contains format match_keys", (2, 1)),
    **_each("equip_function match_exception import_module", (2, 1)),
    **_each("delete_item store_attribute map_add", (2, 0)),
    **_each("match_class super_attribute", (3, 1)),
    **_each("build_slice build_tuple build_list build_set build_string blank", lambda n: (n, 1)),
    "raise": lambda count: (count, 0),
    "store_item": (3, 0),
    "begin_handler": (1, 2),
    "call_spread": (4, 1),
    "call": lambda count: (count + 3, 1),
    "build_map": lambda count: (2 * count, 1),
    "build_const_key_map": lambda count: (count + 1, 1),
    "unpack": lambda counts: (1, counts[0] + (0 if counts[1] is None else counts[1] + 1)),
}


def arity(op: Op) -> tuple[int, int]:
    """Return how many values an instruction takes from the stack, and how many it leaves."""
    row = _ARITIES[op.name]
    return row if isinstance(row, tuple) else row(op.argument)


def following(ops: list[Op], at: int) -> list[int]:
    """Return the instructions that may run next."""
    op = ops[at]
    onward = [] if op.name in _ENDINGS or at + 1 == len(ops) else [at + 1]
    if op.target is not None:
        onward.append(op.target)
    if op.handler:
        onward.append(op.handler.target)
    return onward


def may_catch_exits(
    ops: list[Op],
    handler: Handler | None,
    names: Container[str] = EXITS,
    lines: Container[int] | None = None,
) -> bool:
    """Tell whether a handler, or one around it, runs for any exception, or for one of some names.

    Only those on some `lines` may count.
    """
    while handler:
        at = handler.target + 1
        is_clause = ops[handler.target].name == "begin_handler"  # any other only tidies up
        is_clause = is_clause and (lines is None or ops[at].line in lines)
        while is_clause and ops[at].name != "raise":
            while ops[at].name in BEFORE_A_MATCH:
                if ops[at].name == "load_global" and ops[at].argument in names:
                    return True
                at += 1
            if ops[at].name != "match_exception":
                return True
            at = next(op.target for op in ops[at:] if op.name == "branch") or 0
        handler = ops[handler.target].handler
    return False


class Flow:
    """Where the values on the stack come from, along the first way to each instruction.

    Attributes:
        sources: For each instruction that can be reached, those that made its operands.
        consumers: For each instruction, those that take its result.
        additions: For each display of a list or a dict, the instructions that add to it.
    """

    def __init__(self, ops: list[Op]) -> None:
        self.ops = ops
        self.sources: dict[int, list[int]] = {}
        self.consumers: defaultdict[int, list[int]] = defaultdict(list)
        self.additions: defaultdict[int, list[int]] = defaultdict(list)
        waiting: list[tuple[int, list[int]]] = [(0, [])]
        while waiting:
            at, stack = waiting.pop()
            while at not in self.sources:
                op = ops[at]
                if op.handler:
                    caught = stack[: op.handler.depth] + [at] * op.handler.pushes
                    waiting.append((op.handler.target, caught))
                self._follow(at, stack)
                if op.name == "loop":
                    _, dropped, pushes = op.argument
                    waiting.append((op.target or 0, stack[: -1 - dropped] + [at] * pushes))
                elif op.target is not None:
                    waiting.append((op.target, stack.copy()))
                at += op.name not in _ENDINGS

    def _follow(self, at: int, stack: list[int]) -> None:
        op = self.ops[at]
        takes, gives = arity(op)
        self.sources[at] = taken = stack[len(stack) - takes :]
        del stack[len(stack) - takes :]
        for source in taken:
            self.consumers[source].append(at)
        if op.name == "swap":
            stack[-1], stack[-op.argument] = stack[-op.argument], stack[-1]
        elif op.name == "copy":
            self.consumers[stack[-op.argument]].append(at)
        elif op.name in _ADDING:
            self.additions[stack[-op.argument]].append(at)
        stack += [at] * gives

    def rename(self, at: int, name: str) -> None:
        """Replace an instruction by another that has the same argument."""
        self.ops[at] = self.ops[at]._replace(name=name)

    def callee(self, call: int) -> str | None:
        """Return the name of the global that a call calls, or that of the method after a dot."""
        for op in (self.ops[source] for source in self.sources[call][:2]):
            if op.name in ("load_global", "attribute"):
                return "." * (op.name == "attribute") + str(op.argument)
        return None
