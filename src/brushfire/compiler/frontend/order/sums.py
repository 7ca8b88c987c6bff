"""Finds what a loop only adds to, or combines in another way that commutes."""

import operator
from collections.abc import Container, Hashable, Iterable, Iterator
from typing import Any

from brushfire.compiler.frontend.order.graph import Graph, classes_of
from brushfire.compiler.ir.form import Block, Step, Value
from brushfire.compiler.types.scalars import Const

_OPERATORS = {"+": "+", "-": "+", "*": "*", "|": "|", "&": "&", "^": "^"}
_FUNCTIONS: dict[object, str] = {
    **{operator.add: "+", operator.sub: "-", operator.mul: "*", min: "min", max: "max"},
    **{operator.or_: "|", operator.and_: "&", operator.xor: "^"},
}
_LOADS = {"store_item": "binary", "store_attribute": "attribute", "store_cell": "load_cell"}
WITH_TIES = "with ties"


def _combination(step: Step) -> tuple[Hashable, list[Value]]:
    """Return how an instruction combines two values, and those that it may be adding to."""
    symbol: Any = step.argument.removesuffix("=") if step.name == "binary" else None
    operands = list(step.operands)
    if step.name == "call" and len(operands) == 5 and operands[4].type is Const(()):
        callees = [Const(each) for each in _FUNCTIONS]
        callee = next((each.type for each in operands[:2] if each.type in callees), None)
        symbol, operands = callee and _FUNCTIONS[callee.value], operands[2:4]
    classes = classes_of(*(each.type for each in operands))
    if symbol in ("min", "max") and (classes == {str} or classes <= {int, bool, float}):
        return symbol if classes in ({int}, {str}) else (symbol, WITH_TIES), operands
    if symbol in _OPERATORS and classes <= {int, bool}:
        return _OPERATORS[symbol], operands[: 1 if symbol == "-" else 2]
    return None, []


def way_of_carrying(graph: Graph, body: Container[Block], variable: Value) -> Hashable:
    """Return the one way in which a loop changes a variable that it does not otherwise read.

    That is a way of combining, or the `Const` that it sets as a flag, or else `None`.
    """
    web, ways, steps = [variable], set(), set()
    for value in web:
        for op, parameter in graph.uses[value]:
            if graph.block_of[op] not in body or (parameter and op.detail not in body):
                continue
            if parameter and op.detail in graph.nodes:
                following = parameter
            else:
                way, operands = _combination(op.step)
                if not any(graph.original(each) is value for each in operands):
                    return None
                following = graph.original(op.step.result)
                ways.add(way)
                steps.add(op.step)
            if following not in web:
                web.append(following)
    header = graph.block_of[variable]
    for parameter in (each for each in web if graph.block_of.get(each) in graph.nodes):
        if parameter in header.parameters and parameter is not variable:
            return None
        for block, given in graph.inputs.get(parameter, ()):
            if block in body and (given := graph.original(given)) not in web:
                ways.add(given.type if type(given.type) is Const else None)
    if any(sum(graph.original(each) in web for each in step.operands) > 1 for step in steps):
        return None
    return ways.pop() if len(ways) == 1 else None


def updates(graph: Graph, stores: Iterable[Step]) -> Iterator[tuple[Step, Step, Hashable]]:
    """Yield the load, the store and the way of each that is like `counts[key] += n`."""
    for store in stores:
        if store.name not in _LOADS:
            continue
        if (combine := graph.results.get(total := graph.original(store.operands[0]))) is None:
            continue
        way, operands = _combination(combine)
        for old in map(graph.original, operands):
            load = graph.results.get(old)
            if load is None or load.name != _LOADS[store.name]:
                continue
            is_same_place = load.argument == ("[]" if load.name == "binary" else store.argument)
            if (
                is_same_place
                and all(map(graph.are_one, load.operands, store.operands[1:]))
                and sum(graph.original(each) is old for each in combine.operands) == 1
                and all(op.step in (load, combine) for op, _ in graph.uses[old])
                and all(op.step in (combine, store) for op, _ in graph.uses[total])
            ):
                yield load, store, way
