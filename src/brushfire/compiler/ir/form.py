"""Values, operations, blocks and functions. A value is given once; blocks have parameters."""

from collections.abc import Iterator, Sequence
from types import CodeType
from typing import Any

from brushfire.compiler.types.records import NOTHING
from brushfire.compiler.types.scalars import NONE, Const, Type


class Value:
    """A parameter, a constant, or the result of an operation.

    `cases` is there if it was computed from a union: that union, and its own type for each option.
    """

    __slots__ = ("cases", "type")

    def __init__(self, kind: Type) -> None:
        self.type: Any = kind
        self.cases: tuple[Value, dict[Type, Type]] | None = None


def constant(value: Any) -> Value:
    """Return the value for a Python object."""
    return Value(Const(value))


class Step:
    """The instruction of the source that some operations were written for, in a `block` on.

    That of a loop has the iterator as its operand, and goes to `end` when no item is left.
    """

    __slots__ = ("argument", "at", "block", "end", "name", "operands", "result")

    def __init__(
        self, name: str = "", argument: Any = None, at: int = -1, block: Any = None
    ) -> None:
        self.name, self.argument, self.at, self.block = name, argument, at, block
        self.operands: Sequence[Value] = ()
        self.result: Any = None
        self.end: Block | None = None


NO_STEP = Step()


class Op(Value):
    """One operation, and its result. `operations.py` lists them."""

    __slots__ = ("detail", "name", "operands", "step")

    def __init__(
        self, name: str, operands: Sequence[Value], kind: Type = NONE, detail: Any = None
    ) -> None:
        self.name, self.operands, self.type, self.detail = name, operands, kind, detail
        self.cases, self.step = None, NO_STEP


class Block:
    """Operations in a row. The last, and only the last, leaves the block."""

    __slots__ = ("ops", "parameters")

    def __init__(self, parameters: list[Value] | None = None) -> None:
        self.parameters = parameters or []
        self.ops: list[Op] = []

    @property
    def successors(self) -> Sequence["Block"]:
        """The blocks to which this one may go."""
        last = self.ops[-1]
        return (
            (last.detail,) if last.name == "jump" else last.detail if last.name == "branch" else ()
        )


class Function:
    """A Python function, specialised for the types of its arguments.

    Attributes:
        raises: The classes of the exceptions that may leave it.
        inlining: Whether to copy it into its callers, or `None` to decide by its size.
        blocks: Those that can be reached, each after all that must run before it.
        unpaused: For a generator, a twin that runs from start to end and `give`s each item.
    """

    def __init__(self, code: CodeType, is_library: bool, inlining: bool | None) -> None:
        self.code, self.name = code, code.co_qualname
        self.is_library, self.inlining = is_library, inlining
        self.entry = Block()
        self.returns: Type = NOTHING
        self.raises: dict[type, None] = {}
        self.blocks: list[Block] = []
        self.unpaused: Function | None = None

    def arrange(self) -> None:
        """List the blocks anew, in reverse postorder."""
        order, seen = [], {self.entry}
        path = [(self.entry, reversed(self.entry.successors))]
        while path:
            for block in path[-1][1]:
                if block not in seen:
                    seen.add(block)
                    path.append((block, reversed(block.successors)))
                    break
            else:
                order.append(path.pop()[0])
        self.blocks = order[::-1]

    def ops(self) -> Iterator[Op]:
        """Yield all operations."""
        for block in self.blocks:
            yield from block.ops


def reachable(roots: Sequence[Function]) -> list[Function]:
    """Arrange some functions and all that they call, and return them."""
    found, seen = list(roots), set(roots)
    for function in found:
        function.arrange()
        for op in function.ops():
            if op.name == "call" and op.detail not in seen:
                seen.add(op.detail)
                found.append(op.detail)
    return found
