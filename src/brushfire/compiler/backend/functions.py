"""Writes a function of the typed form as one of LLVM's, with the callees that it inlines."""

from typing import NoReturn

from brushfire.compiler.backend import arithmetic
from brushfire.compiler.backend.blocks import BlockWriter, End, NoWayOn
from brushfire.compiler.backend.builder import (
    UNDEFINED,
    Builder,
    Lines,
    Word,
    aggregate,
    listed,
)
from brushfire.compiler.backend.conversions import Converter
from brushfire.compiler.backend.planning import is_handled
from brushfire.compiler.backend.registers import WORD, Module, Words
from brushfire.compiler.ir import context
from brushfire.compiler.ir.form import Function, Op, Value
from brushfire.compiler.program.refusals import OVERFLOW, Obstacle

_TOO_LONG = Obstacle("", 0, "a loop ran too long for one state")
_TOO_DEEP = Obstacle("", 0, "a function called itself too deeply")
_OVERFLOW = Obstacle("", 0, OVERFLOW)
_RAISED = Obstacle("", 0, "an exception was raised")
_STACK_BYTES = 1 << 20


def function_text(module: Module, function: Function) -> str:
    """Return a definition, as yet without a name. It takes the context, and then its arguments."""
    code, layouts = Builder(module.declarations), module.layouts
    kinds = [layouts.words(each.type) for each in function.entry.parameters]
    arguments = [[code.register() for _ in each] for each in kinds]
    call = _Call(module, Converter(code, layouts, module.image), function)
    if function in module.plan.recursive:
        call.descend()
    returns = layouts.words(function.returns)
    if ends := call.write(arguments):
        words = code.merge(returns, ends)
        code.escapes.escape(words)
        whole: Word = words[0] if len(words) == 1 else UNDEFINED
        for place, each in enumerate(zip(returns, words, strict=True) if len(words) > 1 else ()):
            whole = code.get(
                f"insertvalue {aggregate(returns)} {whole}, {each[0]} {each[1]}, {place}"
            )
        code.do(f"ret {aggregate(returns)} {whole}" if words else "ret void")
    parameters = listed(
        ["ptr noalias", *sum(kinds, ())], ["%run", *(w for e in arguments for w in e)]
    )
    mood = "cold noinline" if function.inlining is False else "noinline"
    return code.text(f"define internal {aggregate(returns)} @({parameters}) {mood} nounwind")


class _Call(BlockWriter):
    """One copy of a function's blocks: its calls, its exceptions and its stops."""

    def _stop(self, op: Op) -> None:
        self.code.stop(self.module.fault(op.detail))

    def _obstacle(self, op: Op) -> None:
        self._stop(op)
        raise NoWayOn

    def _stop_if(self, op: Op, condition: Value) -> None:
        self.code.stop_if(self.word(condition), self.module.fault(op.detail))

    # Calls and exceptions. One that may be handled is a number in the context, where callers look.

    def _raise(self, op: Op) -> None:
        error, fault = op.detail
        if self.function not in self.module.plan.raising:
            self.code.stop(self.module.fault(fault))
            return
        self.code.store(WORD, [self.module.error(error)], "%run", context.RAISED)
        self._leave(self.code.lines)

    def _leave(self, lines: Lines) -> None:
        self.arrivals[None].append(
            (lines, [UNDEFINED] * len(self.layouts.words(self.function.returns)))
        )

    def _catch(self, op: Op) -> Words:
        code = self.code
        (raised,) = code.load(WORD, "%run", context.RAISED)
        is_it = code.binary("icmp eq", raised, self.module.error(op.detail))
        code.store(WORD, [code.select(is_it, "i64", 0, raised)], "%run", context.RAISED)
        return (is_it,)

    def _call(self, op: Op, *arguments: Value) -> Words:
        if op in self.steps:
            return self.steps.pop(op)
        code, callee, plan = self.code, op.detail, self.module.plan
        returns = self.layouts.words(callee.returns)
        if callee in plan.inlined:
            copy = _Call(self.module, self.converter, callee)
            if not (ends := copy.write(list(map(self.of, arguments)))):
                raise NoWayOn
            if op in self.flow.threaded and len(ends) > 1:
                self._go_on_from_each(op, ends)
            words = code.merge(returns, ends)
        else:
            code.escapes.escape(self._flat(arguments))
            kinds = ["ptr", *(word for each in arguments for word in self.layouts.words(each.type))]
            given = listed(kinds, ["%run", *self._flat(arguments)])
            text = f"call {aggregate(returns)} @{self.module.name_of(callee)}({given})"
            words = [code.get(text)] if returns else code.do(text) or []  # type: ignore[func-returns-value]
            if len(returns) > 1:
                whole = f"{aggregate(returns)} {words[0]}"
                words = [
                    code.get(f"extractvalue {whole}, {place}") for place in range(len(returns))
                ]
        if callee in plan.raising and not is_handled(self.block.ops, self.block.ops.index(op)):
            has_raised = code.binary("icmp ne", code.load(WORD, "%run", context.RAISED)[0], 0)
            if self.function in plan.raising:
                passed_on, code.lines = code.fork(has_raised)
                self._leave(passed_on)
            else:
                code.stop_if(has_raised, self.module.fault(_RAISED))
        return words

    def _go_on_from_each(self, call: Op, ends: list[End]) -> NoReturn:
        """Write the rest of a block after each return of its call: most decide where it goes."""
        rest = self.block.ops[self.block.ops.index(call) + 1 :]
        for self.code.lines, self.words[call] in ends:
            self._write_ops(rest)
        raise NoWayOn

    def descend(self) -> None:
        """Count a call as work, and guard the stack."""
        self._tick(None)
        (top,) = self.code.load(WORD, "%run", context.STACK_TOP)
        used = self.code.binary("sub", top, self._stack_pointer(None)[0])
        is_region = self.module.plan.is_region
        most = self.code.load(WORD, "%run", context.STACK_BYTES)[0] if is_region else _STACK_BYTES
        self._stop_when("icmp sgt", used, most, _TOO_DEEP)

    def _tick(self, op: Op | None) -> None:
        if self.block is self.unrolled:
            return
        code = self.code
        if self.module.plan.is_region:
            flag = code.get(f"load volatile i64, ptr {code.at('%run', context.ATTENTION)}")
            code.lines, unasked = code.fork(code.binary("icmp ne", flag, 0))
            code.do("call void @poll(ptr %run)")
            code.merge((), [(code.lines, ()), (unasked, ())])
            return
        fuel = code.binary(
            "sub", code.load(WORD, "%run", context.FUEL, self.module.tag(None, 0))[0], 1
        )
        code.store(WORD, [fuel], "%run", context.FUEL, self.module.tag(None, 0))
        self._stop_when("icmp slt", fuel, 0, _TOO_LONG)

    def _checked(self, name: str, a: Value, b: Value) -> Words:
        result, overflows = arithmetic.with_overflow(name, self.code, self.word(a), self.word(b))
        self.code.stop_if(overflows, self.module.fault(_OVERFLOW))
        return (result,)

    def _checked_add(self, op: Op, a: Value, b: Value) -> Words:
        return self._checked("add", a, b)

    def _checked_sub(self, op: Op, a: Value, b: Value) -> Words:
        return self._checked("sub", a, b)

    def _checked_mul(self, op: Op, a: Value, b: Value) -> Words:
        return self._checked("mul", a, b)

    def _c_function(self, op: Op, *floats: Value) -> Words:
        return (
            self.code.call(
                "double", op.detail, ["double"] * len(floats), [*map(self.word, floats)]
            ),
        )

    def _call_address(self, op: Op, address: Value, *words: Value) -> Words:
        self.code.escapes.escape(self._flat(words))
        given = listed(WORD * len(words), list(map(self.word, words)))
        return (self.code.get(f"call i64 {self._pointer(address)}({given})"),)
