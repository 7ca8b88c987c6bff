"""The typed form as text. With `BRUSHFIRE_PRINT=1` every program is printed as it is compiled."""

from collections.abc import Iterable

from brushfire.compiler.ir.form import Block, Function, Op, Value
from brushfire.compiler.types.scalars import NONE, Const


def printed(function: Function, marked: Op | None = None) -> str:
    """Return a function's blocks. A constant is shown as <3>, and one operation may be marked."""
    numbers: dict[Value, int] = {}
    labels = {block: f"block{place}" for place, block in enumerate(function.blocks)}

    def name(value: Value) -> str:
        is_known = type(value.type) is Const
        return repr(value.type) if is_known else f"%{numbers.setdefault(value, len(numbers))}"

    def listed(values: Iterable[Value]) -> str:
        return ", ".join(map(name, values))

    def shown(detail: object) -> str:
        if isinstance(detail, Block):
            return labels.get(detail, "its start")
        if type(detail) is tuple:
            return ", ".join(map(shown, detail))
        return detail.name if isinstance(detail, Function) else str(detail)

    lines = [f"def {function.name} -> {function.returns!r}"]
    for block in function.blocks:
        parameters = ", ".join(f"{name(each)}: {each.type!r}" for each in block.parameters)
        lines.append(f"  {labels[block]}({parameters}):")
        for op in block.ops:
            result = "" if op.type is NONE else f"{name(op)}: {op.type!r} = "
            detail = "" if op.detail is None else f"[{shown(op.detail)}]"
            margin = ">>> " if op is marked else "    "
            lines.append(f"{margin}{result}{op.name}{detail} {listed(op.operands)}".rstrip())
    return "\n".join(lines)
