"""The loops of a function, and the values that must be merged if parts of it are written twice."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from itertools import takewhile
from typing import NamedTuple

from brushfire.compiler.ir.form import Block, Function, Op, Value
from brushfire.compiler.types.scalars import Const

_TESTING = ("is_option", "not", "convert")


class Loop(NamedTuple):
    """A `for` that is entered only at its head. It ends, or goes on, after its `test`."""

    blocks: list[Block]
    test: Block


class Flow:
    """How control goes through a function, whose `raising` callees may not return.

    Attributes:
        heads: The blocks to which a later one goes back.
        tangled: The heads of loops that have other ways in, as those of a generator do.
        loops: Those that might be unrolled, by their heads.
        threaded: The calls after which only a test and a branch remain, or a return.
        handed: For each block, the values from those loops and calls that are still needed there.
    """

    def __init__(self, function: Function, raising: Container[Function]) -> None:
        self._places = {block: place for place, block in enumerate(function.blocks)}
        self._before: defaultdict[Block, list[Block]] = defaultdict(list)
        self._users: defaultdict[Value, dict[Block, None]] = defaultdict(dict)
        self.heads: defaultdict[Block, list[Block]] = defaultdict(list)
        for block, place in self._places.items():
            for following in block.successors:
                self._before[following].append(block)
                if self._places[following] <= place:
                    self.heads[following].append(block)
            for op in block.ops:
                for operand in op.operands:
                    self._users[operand][block] = None
        self.tangled: set[Block] = set()
        self.loops: dict[Block, Loop] = {}
        self.handed: defaultdict[Block, dict[Value, None]] = defaultdict(dict)
        for head, ends in self.heads.items():
            if function.entry in (body := self._leading_to(ends, {head})):
                self.tangled.add(head)
            else:
                self._add_loop([head, *sorted(body, key=self._places.__getitem__)])
        self.threaded: set[Op] = set()
        for block, call in self._tested_calls():
            if call.detail not in raising:
                self.threaded.add(call)
                self._hand_on(call, {block})

    def _leading_to(self, blocks: Iterable[Block], barred: Container[Block]) -> set[Block]:
        found: set[Block] = set()
        waiting = list(blocks)
        while waiting:
            if (block := waiting.pop()) not in found and block not in barred:
                found.add(block)
                waiting += self._before[block]
        return found

    def _add_loop(self, blocks: list[Block]) -> None:
        inside = set(blocks)
        for test in takewhile(lambda each: each is blocks[0] or each not in self.heads, blocks):
            if not inside.issuperset(test.successors) and test.ops[-1].step.name == "loop":
                self.loops[blocks[0]] = Loop(blocks, test)
                for block in blocks:
                    for value in (*block.parameters, *block.ops):
                        self._hand_on(value, inside)
                return

    def _hand_on(self, value: Value, homes: Container[Block]) -> None:
        if value in self._users and type(value.type) is not Const:
            for block in self._leading_to(self._users[value], homes):
                self.handed[block][value] = None

    def _tested_calls(self) -> Iterator[tuple[Block, Op]]:
        for block in self._places:
            *others, last = block.ops
            tests = []
            while others and others[-1].name in _TESTING:
                tests.append(others.pop())
            if others and (call := others[-1]).name == "call" and last.name in ("branch", "return"):
                users = self._users[call].keys()
                is_local = all(self._users[each].keys() <= {block} for each in tests)
                if is_local and users and users <= {block, *block.successors}:
                    yield block, call
