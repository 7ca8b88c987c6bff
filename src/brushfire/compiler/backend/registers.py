"""The operations on values in registers. A value is a list of words, so most write nothing."""

from collections.abc import Sequence
from typing import Any, Protocol

from brushfire.compiler.backend.builder import UNDEFINED, Word
from brushfire.compiler.backend.conversions import Converter, literal
from brushfire.compiler.backend.image import ImageWriter
from brushfire.compiler.backend.layout import Layouts
from brushfire.compiler.backend.planning import Plan
from brushfire.compiler.ir.form import Function, Op, Value
from brushfire.compiler.program.refusals import Obstacle
from brushfire.compiler.types.heap import Heap
from brushfire.compiler.types.scalars import Const

Words = Sequence[Word]

WORD = ("i64",)


class Module(Protocol):
    """What the functions of one module share."""

    layouts: Layouts
    image: ImageWriter
    plan: Plan
    statics: Heap | None
    declarations: dict[str, str]

    def name_of(self, function: Function) -> str:
        """Return the name of a function that is not inlined, and see that it is written."""

    def fault(self, obstacle: Obstacle) -> int:
        """Return the number of a reason to stop."""

    def error(self, kind: type) -> int:
        """Return the number of a class of exceptions."""

    def tag(self, owner: Any, field: Any) -> str:
        """Return what tells LLVM that only accesses with the same tag touch the same memory."""


class RegisterWriter:
    """Knows the words of each value. It and its subclasses have a method for each operation."""

    def __init__(self, module: Module, converter: Converter) -> None:
        self.module, self.converter = module, converter
        self.code, self.layouts = converter.code, module.layouts
        self.words: dict[Value, Words] = {}

    def word(self, value: Value) -> Word:
        """Return the one word of a number or of an address."""
        return literal(value.type) if type(value.type) is Const else self.of(value)[0]

    def of(self, value: Value) -> Words:
        """Return the words of any value. Only code that is never run uses one that has none."""
        if type(value.type) is Const:
            return ()
        return self.words.get(value) or [UNDEFINED] * len(self.layouts.words(value.type))

    def _flat(self, values: Sequence[Value]) -> list[Word]:
        return [word for each in values for word in self.of(each)]

    def _stop_when(self, test: str, a: Word, b: Word, obstacle: Obstacle) -> None:
        self.code.stop_if(self.code.binary(test, a, b), self.module.fault(obstacle))

    def _record(self, op: Op, *parts: Value) -> Words:
        return self._flat(parts)

    def _part(self, op: Op, record: Value) -> Words:
        return self.of(record)[self.layouts.part(record.type, op.detail)]

    def _convert(self, op: Op, value: Value) -> Words:
        return self.converter.convert(self.of(value), value.type, op.type)

    def _datum(self, op: Op) -> Words:
        return self.converter.datum(op.detail, op.type)

    def _narrow(self, op: Op, value: Value) -> Words:
        return self.converter.narrow(self.of(value), value.type, op.type)

    def _is_option(self, op: Op, value: Value) -> Words:
        test: Word = 0
        for option in op.detail:
            is_it = self.code.binary("icmp eq", self.word(value), value.type.options.index(option))
            test = self.code.binary("or", is_it, test, "i1")
        return (test,)

    def _select(self, op: Op, condition: Value, yes: Value, no: Value) -> Words:
        triples = zip(self.layouts.words(op.type), self.of(yes), self.of(no), strict=True)
        return [self.code.select(self.word(condition), *each) for each in triples]

    def _pause(self, op: Op, *variables: Value) -> Words:
        words: list[Word] = [UNDEFINED] * len(self.layouts.words(op.type))
        words[0] = list(op.type.points).index(op.detail)
        for place, variable in enumerate(variables):
            for at, word in zip(
                self.layouts.places(op.type, (op.detail, place)), self.of(variable), strict=True
            ):
                words[at] = word
        return words

    def _paused_at(self, op: Op, state: Value) -> Words:
        return (
            self.code.binary("icmp eq", self.word(state), list(state.type.points).index(op.detail)),
        )

    def _saved(self, op: Op, state: Value) -> Words:
        return [self.of(state)[at] for at in self.layouts.places(state.type, op.detail)]
