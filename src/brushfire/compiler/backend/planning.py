"""Decides for each function whether it is copied into its callers, and how exceptions leave it."""

from collections import Counter
from collections.abc import Sequence

from brushfire.compiler.backend.flow import Flow
from brushfire.compiler.ir.form import Block, Function, Op

_SMALL, _SMALL_GENERATOR = 30, 150  # in operations, those of inlined callees included
_UNROLLED, _UNROLLED_IF_THOROUGH = 256, 2048
_FREE = frozenset(
    ("record", "part", "narrow", "convert", "jump", "return", "changing", "saved", "pause")
)


def is_handled(ops: Sequence[Op], place: int) -> bool:
    """Tell whether the call at a place in a block is followed by tests for what it raised."""
    return ops[place + 1].name == "catch"


class Plan:
    """For some functions and all that they call.

    Attributes:
        inlined: Those that are copied into their callers.
        recursive: Those that must watch the stack. Every circle of calls has one.
        raising: Those whose exceptions may reach a handler. In the others, to raise is to stop.
        most_unrolled: The registers that all the rounds of a loop may take.
        rolled: The heads of the loops that have proved too long to unroll.
        reassigned: The fields that are written after their objects have been made.
    """

    def __init__(
        self,
        roots: Sequence[Function],
        functions: Sequence[Function],
        is_thorough: bool,
        is_region: bool,
    ) -> None:
        self.is_region = is_region
        self.most_unrolled = _UNROLLED_IF_THOROUGH if is_thorough else _UNROLLED
        self.inlined: set[Function] = set()
        self.recursive: set[Function] = set()
        self.raising: set[Function] = set()
        self._callees = {f: [op.detail for op in f.ops() if op.name == "call"] for f in functions}
        self._calls = Counter(callee for each in self._callees.values() for callee in each)
        self._sizes: dict[Function, int | None] = {}
        for root in roots:
            self._measure(root)
        self.inlined -= set(roots)
        for block in (block for function in functions for block in function.blocks):
            for place, op in enumerate(block.ops):
                if op.name == "call" and is_handled(block.ops, place):
                    self._let_raise(op.detail)
        self.rolled: set[Block] = set()
        self._flows: dict[Function, Flow] = {}
        sets = (op for each in functions for op in each.ops() if op.name == "set")
        self.reassigned = {(op.operands[0].type.leader, op.detail) for op in sets}

    def flow(self, function: Function) -> Flow:
        """Return how control goes through a function."""
        if function not in self._flows:
            self._flows[function] = Flow(function, self.raising)
        return self._flows[function]

    def size(self, blocks: Sequence[Block]) -> int:
        """Count the operations of some blocks, with those of the callees that are inlined."""
        ops = (op for block in blocks for op in block.ops if op.name not in _FREE)
        return sum(self._measure(op.detail) if op.name == "call" else 1 for op in ops)

    def _let_raise(self, function: Function) -> None:
        if function.raises and function not in self.raising:
            self.raising.add(function)
            for callee in self._callees[function]:
                self._let_raise(callee)

    def _measure(self, function: Function) -> int:
        """Return what a call adds to the size of its caller."""
        if function not in self._sizes:
            self._sizes[function] = None
            size = self.size(function.blocks)
            is_generator = function.entry.ops[0].name in ("paused_at", "saved")
            is_small = size <= (_SMALL_GENERATOR if is_generator else _SMALL)
            is_wanted = is_small or self._calls[function] == 1
            is_wanted = is_wanted if function.inlining is None else function.inlining
            if is_wanted and function not in self.recursive:
                self.inlined.add(function)
            self._sizes[function] = size if function in self.inlined else 2
        if (known := self._sizes[function]) is None:
            self.recursive.add(function)
        return known or 2
