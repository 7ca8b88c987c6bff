"""What is done to a function once its types have settled."""

from collections import defaultdict
from collections.abc import Sequence
from inspect import CO_GENERATOR
from typing import Any

from brushfire.compiler.ir.form import Block, Function, Op, Value
from brushfire.compiler.types.heap import ITEM, is_same
from brushfire.compiler.types.scalars import Type


def wanted_types(function: Function, op: Op) -> Sequence[Type | None]:
    """Return the types that an operation's operands must have, where it has a choice."""
    name = op.name
    if name == "jump":
        return [each.type for each in op.detail.parameters]
    if name == "call":
        return [each.type for each in op.detail.entry.parameters]
    if name in ("return", "give"):
        return (function.returns,)
    if name == "pause":
        return [parameter.type for _, parameter in op.type.points[op.detail]]
    if name in ("set", "initialise"):
        return None, op.operands[0].type.leader.fields[op.detail]
    if name == "store":
        return None, None, op.operands[0].type.leader.fields[ITEM]
    return (None, op.type, op.type) if name == "select" else ()


def copied(functions: Sequence[Function]) -> dict[Function, Function]:
    """Return a copy of each function for the passes to change, as the front end may go on."""
    copies = {each: Function(each.code, each.is_library, each.inlining) for each in functions}
    for function, copy in copies.items():
        _fill(copy, function, copies)
        if function.code.co_flags & CO_GENERATOR:
            copy.unpaused = Function(function.code, function.is_library, function.inlining)
            _unpause(copy.unpaused, _fill(copy.unpaused, function, copies))
    return copies


def _fill(
    copy: Function, function: Function, copies: dict[Function, Function]
) -> dict[Block, Block]:
    values: dict[Value, Value] = {}
    blocks: dict[Block, Block] = {}
    for block in function.blocks:
        blocks[block] = Block([Value(each.type) for each in block.parameters])
        values.update(zip(block.parameters, blocks[block].parameters, strict=True))
    for block, twin in blocks.items():
        for op in block.ops:
            name, detail = op.name, op.detail
            if name == "jump" or name == "branch":
                detail = blocks[detail] if name == "jump" else tuple(map(blocks.get, detail))
            operands = [values.get(each, each) for each in op.operands]
            values[op] = made = Op(
                name, operands, op.type, copies[detail] if name == "call" else detail
            )
            made.step = op.step
            twin.ops.append(made)
    copy.entry, copy.blocks = blocks[function.entry], list(blocks.values())
    copy.returns, copy.raises = function.returns, function.raises
    return blocks


def _unpause(generator: Function, twins: dict[Block, Block]) -> None:
    """Make a generator begin at its start, and go straight on from each `yield`."""
    if (dispatch := generator.entry.ops[-1]).name == "branch":
        generator.entry.ops = dispatch.detail[0].ops
    for block in generator.blocks:
        last = block.ops[-1]
        if last.name == "return" and isinstance(step := last.operands[0], Op):
            pause: Any = step.operands[1]
            onward = Op("jump", pause.operands, detail=twins[pause.detail])
            block.ops[-1:] = Op("give", (step,)), onward
    generator.arrange()


def insert_conversions(function: Function) -> None:
    """Convert each value that goes where a wider type is held."""
    for block in function.blocks:
        ops: list[Op] = []
        for op in block.ops:
            for place, wanted in enumerate(wanted_types(function, op)):
                given = op.operands[place]
                if wanted and given.type is not wanted and not is_same(given.type, wanted):
                    ops.append(converted := Op("convert", (given,), wanted))
                    op.operands = [*op.operands[:place], converted, *op.operands[place + 1 :]]
            ops.append(op)
        block.ops = ops


def remove_steady_parameters(function: Function) -> None:
    """Replace each parameter of a block that is always given the same value by that value."""
    jumps: defaultdict[Block, list[Op]] = defaultdict(list)
    for block in function.blocks:
        if (last := block.ops[-1]).name == "jump" and last.operands:
            jumps[last.detail].append(last)
    replaced: dict[Value, Value] = {}

    def current(value: Value) -> Value:
        while value in replaced:
            value = replaced[value]
        return value

    count = -1
    while count < (count := len(replaced)):
        for block, incoming in jumps.items():
            for place, parameter in enumerate(block.parameters):
                if parameter not in replaced:
                    given = {current(jump.operands[place]) for jump in incoming} - {parameter}
                    if len(given) == 1:
                        replaced[parameter] = given.pop()
    if not replaced:
        return
    for block, incoming in jumps.items():
        kept = [place for place, each in enumerate(block.parameters) if each not in replaced]
        block.parameters = [block.parameters[place] for place in kept]
        for jump in incoming:
            jump.operands = [jump.operands[place] for place in kept]
    for op in function.ops():
        op.operands = [current(each) for each in op.operands]


PASSES = (insert_conversions, remove_steady_parameters)
