"""Checks that a function is well formed. The tests run this after each pass."""

from brushfire.compiler.ir import operations
from brushfire.compiler.ir.form import Block, Function, Op, Value
from brushfire.compiler.ir.passes import wanted_types
from brushfire.compiler.ir.printer import printed
from brushfire.compiler.types.heap import is_same
from brushfire.compiler.types.scalars import BOOL, Const

_OTHERS = operations.PURE | operations.READING | operations.WRITING | operations.ENDINGS


class Malformed(Exception):
    """The compiler has made a function that breaks the rules of the typed form."""


def verify(function: Function) -> None:
    """Raise `Malformed`, with the function's text, at the first operation that is wrong."""
    known: dict[Block, set[Value]] = {function.entry: set()}
    for block in function.blocks:
        values = known[block] | set(block.parameters)
        for op in block.ops:
            if fault := _fault(function, op, values, op is block.ops[-1]):
                raise Malformed(f"{fault}\n{printed(function, op)}")
            values.add(op)
        for following in block.successors:
            known[following] = known.get(following, values) & values


def _fault(function: Function, op: Op, values: set[Value], is_last: bool) -> str | None:
    given = [each.type for each in op.operands]
    if any(each not in values and type(each.type) is not Const for each in op.operands):
        return "an operand is not defined on every path"
    if (op.name in operations.ENDINGS) != is_last:
        return "a block must end at its last operation"
    if signature := operations.ARITHMETIC.get(op.name):
        kinds = [each.kind for each in (*signature.operands, signature.result)]
        return None if [each.kind for each in (*given, op.type)] == kinds else "a type is wrong"
    if op.name not in _OTHERS:
        return "there is no such operation"
    if op.name in ("branch", "stop_if", "select") and given[0] is not BOOL:
        return "a condition is not a bool"
    wanted = wanted_types(function, op)
    if wanted and len(wanted) != len(given):
        return "the number of operands is wrong"
    pairs = zip(wanted, given, strict=False)
    return "a value needs converting" if any(a and not is_same(a, b) for a, b in pairs) else None
