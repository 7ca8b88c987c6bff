"""A function as its source has it: a generator goes straight on from each `yield`."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

from brushfire.compiler.frontend.solver import Instance
from brushfire.compiler.ir.form import Block, Op, Step, Value
from brushfire.compiler.types.heap import Heap
from brushfire.compiler.types.records import Generator, options_of
from brushfire.compiler.types.representations import Array
from brushfire.compiler.types.scalars import Const, Type

_COPIES = ("narrow", "convert")
_IN_PLACE = ("+=", "|=", "-=", "^=")


def is_yield(op: Op) -> bool:
    """Tell whether an operation pauses the generator that it is in."""
    return op.name == "pause" and op.step.name == "give"


class Graph:
    """Blocks, with what leads to each and what uses each value.

    A node's block has a parameter for every live variable, so no value is used beyond the next one.
    """

    def __init__(self, function: Instance) -> None:
        self.function, self.start = function, function.start.block
        self.nodes = {node.block for node in function.nodes.values()}
        self.after: dict[Block, Sequence[Block]] = {}
        self.before: defaultdict[Block, list[Block]] = defaultdict(list)
        self.inputs: defaultdict[Value, list[tuple[Block, Value]]] = defaultdict(list)
        self.block_of: dict[Value, Block] = {}
        waiting = [self.start]
        while waiting:
            if (block := waiting.pop()) in self.after:
                continue
            self.block_of |= dict.fromkeys([*block.parameters, *block.ops], block)
            jump = self.jump_from(block)
            self.after[block] = (jump.detail,) if jump else block.successors
            if jump:
                for parameter, given in zip(jump.detail.parameters, jump.operands, strict=True):
                    self.inputs[parameter].append((block, given))
            for following in self.after[block]:
                self.before[following].append(block)
                waiting.append(following)

    def jump_from(self, block: Block) -> Op | None:
        """Return the operation by which a block passes values to the next."""
        if (last := block.ops[-1]).name == "return" and self.function.generator:
            return next(filter(is_yield, block.ops[-3:]), None)
        return last if last.name == "jump" else None

    def ops(self, blocks: Iterable[Block] | None = None) -> Iterator[Op]:
        """Yield the operations of some blocks, or of all."""
        for block in self.after if blocks is None else blocks:
            yield from block.ops

    def reach(self, starts: Iterable[Block], ends: Any = (), back: bool = False) -> list[Block]:
        """Return the blocks that some lead to, or come from, short of any among `ends`."""
        found = [*dict.fromkeys(each for each in starts if each not in ends)]
        seen, edges = set(found), self.before if back else self.after
        for block in found:
            for other in edges[block]:
                if other not in seen and other not in ends:
                    seen.add(other)
                    found.append(other)
        return found

    def follow(self, start: Op | Block, goes_on: Callable[[Op], bool]) -> None:
        """Visit all that may run after an operation, or from a block, while a path `goes_on`."""
        block = start if isinstance(start, Block) else self.block_of[start]
        first = block.ops.index(start) + 1 if isinstance(start, Op) else 0
        waiting, seen = [(block, first)], set[Block]()
        while waiting:
            block, first = waiting.pop()
            if all(map(goes_on, block.ops[first:])):
                waiting += [(each, 0) for each in self.after[block] if each not in seen]
                seen.update(self.after[block])

    @cached_property
    def _steps(self) -> list[Step]:
        steps = dict.fromkeys(op.step for op in self.ops())
        return [each for each in steps if isinstance(each.result, Value) and each.name != "load"]

    @cached_property
    def results(self) -> dict[Value, Step]:
        """The instruction that first gave each original."""
        return {self.original(step.result): step for step in reversed(self._steps)}

    @cached_property
    def _copies(self) -> dict[Value, Value]:
        copies: dict[Value, Value] = {e: e.operands[0] for e in self.ops() if e.name in _COPIES}
        for step in self._steps:
            is_in_place = step.name == "binary" and step.argument in _IN_PLACE
            if is_in_place and _is_mutable(step.result.type) and _is_mutable(step.operands[0].type):
                copies[step.result] = step.operands[0]
        # Suppose that each parameter is a copy of its first input, until that is shown to be false.
        guesses = {each: given[0][1] for each, given in self.inputs.items() if each not in copies}
        for parameter in self.start.parameters:
            guesses.pop(parameter, None)
        copies |= guesses
        count = -1
        while count != (count := len(copies)):
            for each in guesses:
                if each in copies and self._varies(each, copies):
                    del copies[each]
        return copies

    def _varies(self, parameter: Value, copies: dict[Value, Value]) -> bool:
        first, *others = (_original(given, copies) for _, given in self.inputs[parameter])
        return any(not _are_one(first, each) for each in others)

    def original(self, value: Value) -> Value:
        """Return the value of which one is only a copy."""
        return _original(value, self._copies)

    def are_one(self, a: Value, b: Value) -> bool:
        """Tell whether two values are surely the same."""
        return _are_one(self.original(a), self.original(b))

    @cached_property
    def uses(self) -> defaultdict[Value, list[tuple[Op, Value | None]]]:
        """For each original, what uses it other than to copy it, and any parameter that gets it."""
        uses: defaultdict[Value, list[tuple[Op, Value | None]]] = defaultdict(list)
        for op in self.ops():
            is_jump = op.name == "jump" or is_yield(op)
            for place, operand in enumerate(op.operands):
                target = op.detail.parameters[place] if is_jump else None
                if (target or op) not in self._copies or op.name == "call":
                    uses[self.original(operand)].append((op, target))
        return uses


def _is_mutable(kind: Type) -> bool:
    return type(kind) is Heap and getattr(kind.kind, "__represents__", None) in (list, set, deque)


def _original(value: Value, copies: dict[Value, Value]) -> Value:
    while value in copies:
        value = copies[value]
    return value


def _are_one(a: Value, b: Value) -> bool:
    return a is b or (type(a.type) is Const and a.type is b.type)


def held(kind: Type) -> Iterator[Heap]:
    """Yield the types of the objects and arrays that a value refers to directly."""
    waiting, seen = [kind], set()
    while waiting:
        for each in options_of(waiting.pop()):
            if isinstance(each, Heap):
                yield each.leader
            elif isinstance(each, Generator):
                variables = () if each in seen else each.points.values()
                waiting += [parameter.type for point in variables for _, parameter in point]
                seen.add(each)
            elif each.has_addresses:
                waiting += each.parts  # type: ignore[attr-defined]


def arrays_of(kind: Heap) -> list[Heap]:
    """Return the types of the arrays in which a container has its items."""
    fields = () if kind.kind is Array else kind.leader.fields.values()
    return [each.leader for each in fields if isinstance(each, Heap) and each.kind is Array]


def own(kinds: Iterable[Type]) -> set[Heap]:
    """Return the types of the containers among some values, and of their arrays."""
    return {each for kind in kinds for top in held(kind) for each in (top, *arrays_of(top))}


def reached(kinds: Iterable[Type], opens: Callable[[Heap], bool] = bool) -> set[Heap]:
    """Return the types of all that some values lead to, by way of those that one `opens`."""
    found: set[Heap] = set()
    waiting = list(kinds)
    while waiting:
        for each in set(held(waiting.pop())) - found:
            found |= {each, *arrays_of(each)}
            if opens(each):
                waiting += [e for top in (each, *arrays_of(each)) for e in top.fields.values()]
    return found


def classes_of(*kinds: Type) -> set[Any]:
    """Return Python's classes for the values of some types."""
    options = (option for kind in kinds for option in options_of(kind))
    return {getattr(each.kind, "__represents__", each.kind) for each in options}
