"""Follows one call's control flow, translating its instructions in the order in which they lie."""

from collections import defaultdict
from contextlib import suppress

from brushfire.search.compiler import flow, iteration, operators
from brushfire.search.compiler.bytecode import Op, routine_of
from brushfire.search.compiler.context import Activation, Context, DeadEnd, TooLong
from brushfire.search.compiler.instructions import Machine
from brushfire.search.compiler.values import Closure, Const, Value

_DEEPEST_CALLS = 40
_MOST_STEPS = 300_000


class Frame:
    """One call. Paths wait at the instruction that they jump to, until all that lead there have.

    While a path waits, the operand stack is among its variables, under the keys -1, -2…
    """

    def __init__(
        self, cx: Context, function: Closure, consumer: iteration.Body | None = None
    ) -> None:
        code = function.code
        self.cx, self.function = cx, function
        self.routine = routine_of(code, code.co_filename)
        self.machine = Machine(cx, function, self.routine.slots, consumer)
        self.activation = Activation(code.co_filename, code.co_firstlineno, cx.activation, id(code))
        self.waiting: defaultdict[int, list[flow.Path]] = defaultdict(list)
        self.returns: list[flow.Path] = []

    def run(self, parameters: list[Value]) -> Value:
        """Translate the call, and return its result."""
        cx, caller = self.cx, self.cx.activation
        if len(cx.site()) > _DEEPEST_CALLS:
            cx.refuse("calls itself: use a loop")
        first_free = len(self.routine.slots) - len(self.function.cells)
        for slot, value in (*enumerate(parameters), *enumerate(self.function.cells, first_free)):
            cx.variables[self.machine, slot] = value
        try:
            self._go_to(0, [])
            self._follow(0, len(self.routine.ops) - 1)
            flow.meet(cx, self.returns)
        finally:
            cx.activation = caller
        return self._restored_stack()[0]

    def _set_aside(self, stack: list[Value], live: frozenset[int]) -> flow.Path:
        variables = self.cx.variables
        for slot in range(len(self.routine.slots)):
            if slot not in live:
                variables.pop((self.machine, slot), None)
        for depth, value in enumerate(stack, 1):
            variables[self.machine, -depth] = value
        return flow.leave(self.cx)

    def _restored_stack(self) -> list[Value]:
        stack: list[Value] = []
        while (value := self.cx.variables.pop((self.machine, -1 - len(stack)), None)) is not None:
            stack.append(value)
        return stack

    def _go_to(self, target: int, stack: list[Value]) -> None:
        self.waiting[target].append(self._set_aside(stack, self.routine.live[target]))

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
        cx, op = self.cx, self.routine.ops[at]
        cx.activation, self.activation.at, self.activation.line = self.activation, at, op.line
        cx.steps += 1
        if cx.code.size > cx.most_instructions or cx.steps > _MOST_STEPS:
            raise TooLong
        return op

    def _loop_end(self, head: int) -> int:
        end = self.routine.loop_ends.get(head, head)
        if any(
            not path.block.dead
            for at, paths in self.waiting.items()
            if head < at <= end
            for path in paths
        ):
            self.cx.refuse("has a loop that is entered in its middle: simplify its condition")
        return end

    def _while_loop(self, head: int) -> None:
        end = self._loop_end(head)

        def one_round() -> None:
            with suppress(DeadEnd):
                self._block(head)
            self._follow(head + 1, end)
            self._gather(head)

        flow.loop(self.cx, one_round)

    def _for_loop(self, head: int) -> None:
        cx, op, end = self.cx, self.routine.ops[head], self._loop_end(head)
        assert op.target is not None
        depth, drops_iterator = op.argument
        stack = self._restored_stack()
        source = iteration.source_of(cx, stack[-depth])
        self._set_aside(stack, self.routine.live[head])

        def body(item: Value) -> None:
            producer = cx.activation
            try:
                self._go_to(head + 1, [*self._restored_stack(), item])
                self._follow(head + 1, end)
                self._gather(head)
            finally:
                cx.activation = producer

        iteration.for_each(cx, source, body)
        stack = self._restored_stack()
        self._go_to(op.target, stack[:-1] if drops_iterator else stack)

    def _block(self, at: int) -> None:
        cx, stack = self.cx, self._restored_stack()
        while True:
            op = self._attend(at)
            at += 1
            if op.name == "return":
                self.returns.append(self._set_aside(stack[-1:], frozenset()))
                return
            if op.name == "raise":
                cx.fail("an exception was raised")
            if op.target is None:
                self.machine.execute(op, stack)
            elif op.name == "jump":
                at = op.target
                break
            elif isinstance(test := operators.truth(cx, stack.pop()), Const):
                if test.value == op.argument:
                    at = op.target
                    break
            else:
                yes, no = flow.fork(cx, test)
                flow.resume(cx, yes if op.argument else no)
                self._go_to(op.target, stack)
                flow.resume(cx, no if op.argument else yes)
            if at in self.routine.labels:
                break
        self._go_to(at, stack)
