"""Follows one call's control flow, translating its instructions in the order in which they lie."""

import inspect
from collections import defaultdict
from collections.abc import Hashable, Sequence
from contextlib import suppress
from types import CodeType
from typing import Any, NamedTuple

from brushfire.search.compiler import flow, iteration, leniency, operators, order, shapes
from brushfire.search.compiler.bytecode import Op
from brushfire.search.compiler.classes import class_of
from brushfire.search.compiler.context import INSPECTS, PRELUDE, Activation, Context, Mode
from brushfire.search.compiler.instructions import Machine
from brushfire.search.compiler.refusals import DeadEnd, TooLong
from brushfire.search.compiler.routines import routine_of
from brushfire.search.compiler.values import NONE, UNBOUND, Body, Const, Number, Value
from brushfire.search.states.tree import Type

MOST_INSTRUCTIONS = 60_000
_MOST_STEPS, _STEPS_BETWEEN_LOOKS = 600_000, 64
_BEFORE_A_MATCH = ("load_global", "attribute", "build_tuple", "copy", "load_cell", "load", "const")


class Callee(NamedTuple):
    """A Python function."""

    code: CodeType
    namespace: dict[str, Any]
    cells: tuple[Value, ...]
    defaults: tuple[Value, ...]
    keyword_defaults: dict[str, Value]


class Frame:
    """One call. Paths wait at the instruction that they jump to, until all that lead there have.

    While a path waits, the operand stack is among its variables, under the slots -1, -2…
    A `consumer` gets what a generator yields, or what another function returns, wherever it does.
    """

    def __init__(self, cx: Context, callee: Callee, consumer: Body | None = None) -> None:
        code = callee.code
        self.cx, self.callee, self.consumer = cx, callee, consumer
        self.is_generator = bool(code.co_flags & inspect.CO_GENERATOR)
        self.routine = routine_of(code, code.co_filename)
        site = cx.site((code.co_firstlineno, code.co_name))
        self.activation = Activation(
            code.co_filename, code.co_firstlineno, cx.activation, self, site
        )
        self.is_lenient = (
            cx.unit.settings.mode is not Mode.STRICT and not code.co_filename.startswith(PRELUDE)
        )
        if self.routine.inspects and not code.co_filename.startswith(PRELUDE):
            cx.plans.facts.add(INSPECTS)
        self.machine = Machine(cx, self)
        self.stack: list[Value] = []
        self.waiting: defaultdict[int, list[flow.Path]] = defaultdict(list)
        self.returns: list[flow.Path] = []

    def run(self, parameters: Sequence[Value]) -> Value:
        """Translate the call, and return its result."""
        cx, caller, cells = self.cx, self.cx.activation, self.callee.cells
        cx.counters = {}
        first_free = len(self.routine.slots) - len(cells)
        for slot, value in (*enumerate(parameters), *enumerate(cells, first_free)):
            cx.variables[self, slot] = value
        try:
            self._go_to(0, [])
            self._follow(0, len(self.routine.ops) - 1)
            cx.activation = self.activation
            flow.meet(cx, self.returns)
        finally:
            cx.activation = caller
        return self._restored_stack()[0]

    def _set_aside(self, stack: list[Value], live: int, end: Hashable = None) -> flow.Path:
        cx, variables = self.cx, self.cx.variables
        for slot in range(len(self.routine.slots)):
            if not live >> slot & 1:
                variables.pop((self, slot), None)
            elif (self, slot) not in variables:
                variables[self, slot] = UNBOUND
        for depth, value in enumerate(stack, 1):
            variables[self, -depth] = value
        path = flow.leave(cx)
        if cx.unordered and end is not None:
            own: dict[Hashable, Value] = {
                name: value
                for name, value in variables.items()
                if type(name) is tuple and name[0] is self
            }
            for loop in cx.unordered:
                loop.exits.append(order.Exit(path, self, end, own))
        return path

    def _restored_stack(self) -> list[Value]:
        stack: list[Value] = []
        while (value := self.cx.variables.pop((self, -1 - len(stack)), None)) is not None:
            stack.append(value)
        return stack

    def _go_to(self, target: int, stack: list[Value]) -> None:
        end = self._end_at(target) if self.cx.unordered else None
        self.waiting[target].append(self._set_aside(stack, self.routine.live[target], end))

    def _end_at(self, target: int) -> Hashable:
        """Return what is equal for two instructions if the function surely ends alike from both."""
        rest = [
            op for op in self.routine.ops[target : target + 8] if op.name not in ("pop", "swap")
        ]
        is_constant = [op.name for op in rest[:2]] == ["const", "return"]
        return Const(rest[0].argument) if is_constant else target

    def catch(self, error: type) -> None:
        """Send the current path, which may be within a call from this one, to the handler here."""
        cx, handler = self.cx, self.routine.ops[self.activation.at].handler
        assert handler is not None
        stack = (self._restored_stack() or self.stack)[: handler.depth]
        raised = cx.record(error, [])
        self._go_to(handler.target, [*stack, *[NONE] * (handler.pushes - 1), raised])

    def give(self, item: Value) -> None:
        """Translate `yield`."""
        assert self.consumer is not None
        cx, stack = self.cx, self.stack
        if not self._sees_closing():
            self.consumer(item)
        else:
            with order.watching(cx) as watch:
                self.consumer(item)
            if any(each.path.is_waiting and not each.path.block.dead for each in watch.exits):
                cx.activation = self.activation
                cx.refuse(
                    "is left while it yields within a finally or a bare except",
                    "name the exception",
                )
        self.stack, cx.activation = stack, self.activation

    def _sees_closing(self) -> bool:
        """Tell whether Python would run a handler here if the generator were left unfinished."""
        ops, handler = self.routine.ops, self.routine.ops[self.activation.at].handler
        while handler:
            names = [op.name for op in ops[handler.target :] if op.name not in _BEFORE_A_MATCH]
            if names[0] == "begin_handler" and names[1] != "match_exception":
                return True
            handler = ops[handler.target].handler
        return False

    def _follow(self, first: int, last: int) -> None:
        """Translate onwards from every path that waits between two instructions."""
        while places := [at for at in self.waiting if first <= at <= last]:
            at = min(places)
            with suppress(DeadEnd):
                self._gather(at)
                if self.routine.ops[at].name == "loop":
                    self._for_loop(at)
                elif at in self.routine.loop_ends:
                    self._while_loop(at)
                else:
                    self._block(at)

    def _gather(self, at: int) -> None:
        self._attend(at)
        flow.meet(self.cx, self.waiting.pop(at, ()))

    def _attend(self, at: int) -> Op:
        cx, op, activation = self.cx, self.routine.ops[at], self.activation
        cx.activation, activation.at, activation.line = activation, at, op.line
        cx.unit.steps += 1
        if not cx.unit.steps % _STEPS_BETWEEN_LOOKS:
            if cx.code.size > MOST_INSTRUCTIONS or cx.unit.steps > _MOST_STEPS:
                raise TooLong
            cx.world.step(_STEPS_BETWEEN_LOOKS)
        return op

    def _while_loop(self, head: int) -> None:
        def one_round() -> None:
            with suppress(DeadEnd):
                self._block(head)
            self._follow(head + 1, self.routine.loop_ends[head])
            self._gather(head)

        flow.loop(self.cx, one_round, self._counters(head))

    def _counters(self, head: int) -> dict[Hashable, Type]:
        """Return the integers that a loop writes. To learn that they change would take a round."""
        held = {
            (self, slot): self.cx.variables.get((self, slot))
            for slot in self.routine.stored_in(head)
        }
        return {
            name: shapes.INT
            for name, value in held.items()
            if type(getattr(value, "value", None)) is int
            or (type(value) is Number and value.kind is int)
        }

    def _for_loop(self, head: int) -> None:
        cx, op = self.cx, self.routine.ops[head]
        assert op.target is not None
        depth, drops_iterator = op.argument
        self.stack = stack = self._restored_stack()
        iterable = stack[-depth]
        stack[-depth] = NONE
        self._set_aside(stack, self.routine.live[head])

        def body(item: Value) -> None:
            producer, cx.counters = cx.activation, {}
            try:
                self._go_to(head + 1, [*self._restored_stack(), item])
                self._follow(head + 1, self.routine.loop_ends[head])
                self._gather(head)
            finally:
                cx.activation = producer

        cx.counters = self._counters(head)
        if self.is_lenient:
            leniency.for_each(cx, iterable, body)
        else:
            iteration.for_each(cx, iterable, body)
        cx.counters = {}
        self._attend(head)
        stack = self._restored_stack()
        self._go_to(op.target, stack[:-1] if drops_iterator else stack)

    def _block(self, at: int) -> None:
        cx, routine, machine = self.cx, self.routine, self.machine
        self.stack = stack = self._restored_stack()
        while True:
            op = self._attend(at)
            if at in routine.doomed and not cx.is_caught() and not leniency.explains(cx):
                self.activation.line = routine.doomed[at]
                cx.fail("an exception was raised")
            at += 1
            if op.name == "return":
                self._return(stack[-1])
                return
            if op.name == "raise":
                self._raise(stack[-1] if op.argument else None)
            if op.target is None:
                (leniency.execute if self.is_lenient else Machine.execute)(machine, op, stack)
            elif op.name == "jump":
                at = op.target
                break
            else:
                test = (leniency.truth if self.is_lenient else operators.truth)(cx, stack.pop())
                if test == ("true" if op.argument else "false"):
                    at = op.target
                    break
                if test not in ("true", "false"):
                    yes, no = flow.fork(cx, test)
                    flow.resume(cx, yes if op.argument else no)
                    flow.narrow(cx, test, op.argument)
                    self._go_to(op.target, stack)
                    flow.resume(cx, no if op.argument else yes)
                    flow.narrow(cx, test, not op.argument)
            if at in routine.labels:
                break
        self._go_to(at, stack)

    def _return(self, result: Value) -> None:
        if self.consumer and not self.is_generator:
            self._set_aside([], 0)
            self.consumer(result)
            result = NONE
        self.returns.append(
            self._set_aside([result], 0, result if isinstance(result, Const) else -1)
        )

    def _raise(self, error: Value | None) -> None:
        cx = self.cx

        def throw(each: Value) -> Value:
            kind = each.value if isinstance(each, Const) else class_of(each)
            if not (isinstance(kind, type) and issubclass(kind, Exception)):
                cx.fail("an exception was raised")
            cx.throw(kind)

        if error is None or not cx.is_caught():
            cx.fail("an exception was raised")
        flow.by_class(cx, error, throw)
