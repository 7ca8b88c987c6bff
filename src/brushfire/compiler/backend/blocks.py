"""Writes blocks in order. Short loops are unrolled, and a loop over a generator goes within it."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from brushfire.compiler.backend import arithmetic
from brushfire.compiler.backend.builder import Abandoned, Lines, Word
from brushfire.compiler.backend.conversions import Converter
from brushfire.compiler.backend.flow import Loop
from brushfire.compiler.backend.layout import Kinds
from brushfire.compiler.backend.memory import MemoryWriter
from brushfire.compiler.backend.registers import Module, Words
from brushfire.compiler.ir.form import Block, Function, Op, Value

End = tuple[Lines, Words]

_MOST_ROUNDS = 32


class NoWayOn(Exception):
    """The path that was being written has ended."""


class _Consumer(NamedTuple):
    """The loop over a generator. To `take` what that gives is to write its body."""

    call: "BlockWriter"
    take: Callable[[Words], None]


class BlockWriter(MemoryWriter):
    """One copy of a function's blocks. A block is written once all before it have arrived."""

    def __init__(self, module: Module, converter: Converter, function: Function) -> None:
        super().__init__(module, converter)
        self.function, self.block = function, function.entry
        self.arrivals: defaultdict[Block | None, list[End]] = defaultdict(list)
        self.flow = module.plan.flow(function)
        self.unrolled: Block | None = None
        self.consumer: _Consumer | None = None
        self.steps: dict[Op, Words] = {}  # what generators have given, in place of being called

    def write(self, arguments: Sequence[Words]) -> list[End]:
        """Write the blocks that can be reached. Return the ends of those that return."""
        given = [word for each in arguments for word in each]
        self.arrivals[self.function.entry].append((self.code.lines, given))
        self._write_blocks(self.function.blocks)
        return self.arrivals[None]

    def _kinds(self, values: Iterable[Value]) -> Kinds:
        return sum((self.layouts.words(each.type) for each in values), ())

    def _enter(self, block: Block) -> list[Word]:
        """Go on from all that has arrived at a block, and return the words that it brings."""
        kinds = self._kinds([*block.parameters, *self.flow.handed[block]])
        return self.code.merge(kinds, self.arrivals.pop(block))

    def _write_blocks(self, blocks: Sequence[Block]) -> None:
        code, flow, heads = self.code, self.flow, []
        for block in blocks:
            if code.size > code.limit:
                raise Abandoned
            if block in flow.tangled:  # it may yet be reached, even if nothing has arrived
                kinds, words = self._kinds([*block.parameters, *flow.handed[block]]), []
            elif block not in self.arrivals:
                continue
            else:
                words = self._enter(block)
                if block not in flow.heads:
                    self._write_block(block, words)
                    continue
                if block in flow.loops and self._is_reshaped(flow.loops[block], words):
                    continue
                kinds = self._kinds(block.parameters)
                self.arrivals[block].append((code.lines, words))
            code.lines, phis = code.block(), [code.register() for _ in kinds]
            for phi, word in zip(phis, words, strict=False):
                code.escapes.derive(phi, word)
            heads.append((block, code.lines, kinds, phis))
            self._write_block(block, [*phis, *words[len(phis) :]])
        for block, head, kinds, phis in heads:  # now all the ways back are known
            ends = self.arrivals.pop(block, [])
            if block in flow.tangled:
                code.escapes.escape(word for _, words in ends for word in words)
            head.phis = [
                f"{phis[at]} = {code.phi(kind, at, ends, phis[at])}"
                for at, kind in enumerate(kinds)
            ]
            for lines, _ in ends:
                lines.append(f"br label %{head.label}")

    def _write_block(self, block: Block, given: Words) -> None:
        self._receive(block, given)
        with suppress(NoWayOn):
            self._write_ops(block.ops)

    def _receive(self, block: Block, given: Words) -> None:
        self.block, first = block, 0
        for value in (*block.parameters, *self.flow.handed[block]):
            count = len(self.layouts.words(value.type))
            self.words[value], first = given[first : first + count], first + count

    def _write_ops(self, ops: Sequence[Op]) -> None:
        for op in ops:
            if write := arithmetic.WRITERS.get(op.name):
                self.words[op] = (write(self.code, *map(self.word, op.operands)),)
            else:
                self.words[op] = getattr(self, f"_{op.name}")(op, *op.operands) or ()

    # Leaving a block

    def _go(self, block: Block, lines: Lines, values: Sequence[Value] = ()) -> None:
        self.arrivals[block].append((lines, self._flat([*values, *self.flow.handed[block]])))

    def _jump(self, op: Op, *values: Value) -> None:
        self._go(op.detail, self.code.lines, values)

    def _branch(self, op: Op, condition: Value) -> None:
        if type(test := self.word(condition)) is int:
            self._go(op.detail[not test], self.code.lines)
        else:
            for block, lines in zip(op.detail, self.code.fork(test), strict=True):
                self._go(block, lines)

    def _return(self, op: Op, value: Value) -> None:
        self.arrivals[None].append((self.code.lines, self.of(value)))

    # Loops that are written in another shape

    def _is_reshaped(self, loop: Loop, words: Words) -> bool:
        """Write a loop within its generator, or else round by round, if that is short enough."""
        head, plan = loop.blocks[0], self.module.plan
        if head in plan.rolled or not any(type(word) is int for word in words):
            return False
        self._receive(head, words)
        generator = self._unstarted(head.ops[0])
        if not generator:  # much of a long body may fold away once the round is known
            size: float = max(plan.most_unrolled, 2 * plan.size(loop.blocks))
        else:
            yields = sum(op.name == "give" for op in generator.ops())
            size = plan.most_unrolled if yields > 1 else math.inf
        limit = self.code.size + size
        try:
            with self.code.attempt(limit):
                if generator:
                    self._write_within(generator, loop, words)
                else:
                    self._write_rounds(loop, words)
        except Abandoned:
            self._forget_abandoned()
            if self.code.size > limit:
                plan.rolled.add(head)
            return False
        return True

    def _unstarted(self, step: Op) -> Function | None:
        """Return the generator that a loop advances, if it is at its start and may be inlined."""
        plan = self.module.plan
        if not (step.name == "call" and step.step.name == "loop" and step.detail.unpaused):
            return None
        is_plain = step.detail in plan.inlined and step.detail not in plan.raising
        return step.detail.unpaused if is_plain and self.word(step.operands[0]) == 0 else None

    def _forget_abandoned(self) -> None:
        for block, ends in list(self.arrivals.items()):
            ends[:] = [end for end in ends if self.code.holds(end[0])]
            if not ends:
                del self.arrivals[block]
        self.unrolled = None
        if self.consumer:
            self.consumer.call._forget_abandoned()

    def _write_within(self, generator: Function, loop: Loop, words: Words) -> None:
        """Then loops nest as they do in the source, and no variable is saved or restored.

        The consumer's own variables go round the generator's loops in cells, which LLVM dissolves.
        """
        code, head = self.code, loop.blocks[0]
        step, kinds = head.ops[0], self._kinds(head.parameters)
        first = len(self._kinds(head.parameters[: head.parameters.index(step.operands[0])]))
        own = range(first, first + len(state := self.of(step.operands[0])))
        cells = {at: code.cell() for at in range(len(kinds)) if at not in own}

        def keep(given: Words) -> None:
            for at, cell in cells.items():
                code.store(kinds[at : at + 1], given[at : at + 1], cell)

        def take(result: Words) -> None:
            loaded = {at: code.load(kinds[at : at + 1], cell)[0] for at, cell in cells.items()}
            self.steps[step] = result
            self._write_block(head, [loaded.get(*each) for each in enumerate(words)])
            self._write_blocks(loop.blocks[1:])
            if head not in self.arrivals:
                raise NoWayOn
            keep(self._enter(head))

        keep(words)
        copy = type(self)(self.module, self.converter, generator)
        copy.consumer = _Consumer(self, take)
        if ends := copy.write([state]):
            with suppress(NoWayOn):
                take(code.merge(self.layouts.words(step.type), ends))

    def _give(self, op: Op, result: Value) -> None:
        assert self.consumer
        self.consumer.take(self.of(result))

    def _write_rounds(self, loop: Loop, words: Words) -> None:
        head, after = loop.blocks[0], loop.blocks.index(loop.test) + 1
        for _ in range(_MOST_ROUNDS):
            self.unrolled = head
            self._write_block(head, words)
            self._write_blocks(loop.blocks[1:after])
            if all(each in self.arrivals for each in loop.test.successors):
                break
            self._write_blocks(loop.blocks[after:])
            if head not in self.arrivals:
                self.unrolled = None
                return
            words = self._enter(head)
        raise Abandoned
