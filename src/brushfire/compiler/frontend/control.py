"""Runs one node: follows its instructions along every branch, until each path joins another."""

from typing import NoReturn

from brushfire.compiler.frontend import calls, exceptions, iteration, operators, values
from brushfire.compiler.frontend.builder import Builder, DeadEnd
from brushfire.compiler.frontend.instructions import Machine
from brushfire.compiler.frontend.primitives import can_change
from brushfire.compiler.frontend.solver import START, Node
from brushfire.compiler.ir.form import Block, Step, Value, constant
from brushfire.compiler.library import ledgers
from brushfire.compiler.library.regions import running
from brushfire.compiler.program.bytecode import Op
from brushfire.compiler.program.flow import BEFORE_A_MATCH, arity
from brushfire.compiler.program.refusals import Obstacle, Refusal
from brushfire.compiler.types.heap import CATCHES, HANDLES_EXITS, INSPECTS
from brushfire.compiler.types.records import Generator, Union
from brushfire.compiler.types.representations import FixedIterator
from brushfire.compiler.types.scalars import BOOL, FALSE, NONE, TRUE, UNBOUND, Const, Opaque, Type

_TEXT = ("format", "build_string", "convert")
_COMPUTING = ("call", "call_spread", "binary", "unary", "compare", "attribute", "contains", *_TEXT)
_WITH_EFFECTS = (
    "call",
    "call_spread",
    "store_item",
    "store_attribute",
    "store_cell",
    "store_global",
    "delete_item",
)
_ENDING = ("return", "raise", "give", "refuse")


def run(node: Node) -> None:
    """Write a node's block anew."""
    _Paths(node).follow_all()


class _Paths:
    """The paths from one node. Those that branch off wait their turn, each with its variables."""

    def __init__(self, node: Node) -> None:
        self.node, self.instance, self.routine = node, node.instance, node.instance.routine
        self.b = Builder(node, calls.call)
        self.machine = Machine(self.b)
        self.waiting: list[tuple[int, Block, list[Value], list[Value]]] = []

    def follow_all(self) -> None:
        node, b, machine = self.node, self.b, self.machine
        node.block.ops, node.obstacle = [], None
        machine.variables = [Value(UNBOUND)] * len(self.routine.slots)
        for slot, parameter in zip(node.slots, node.block.parameters, strict=False):
            machine.variables[slot] = parameter
        machine.stack = node.block.parameters[len(node.slots) :]
        if self.routine.inspects and not self.instance.is_anonymous:
            b.solver.statics.learn(INSPECTS)
        if self.routine.handles_exits and not self.instance.is_anonymous:
            b.solver.statics.learn(HANDLES_EXITS)
        ticks = node.at in self.routine.loops and not (self.instance.is_machine or self._is_short())
        if ticks:
            b.emit("tick")
        if (ticks or node.at == START) and b.solver.is_region and not self.instance.is_anonymous:
            self._heed(max(node.at, 0))
        self._follow(max(node.at, 0), has_arrived=node.at != START)
        while self.waiting:
            at, b.block, machine.variables, machine.stack = self.waiting.pop()
            self._follow(at, has_arrived=False)

    def _heed(self, at: int) -> None:
        """Let Ctrl-C raise its exception here, if any handler could tell."""
        b, op = self.b, self.routine.ops[at]
        if b.solver.statics.knows(HANDLES_EXITS, self.node):
            b.at, b.line, b.catch = at, op.line, op.handler and self._catch
            b.call(running.heed)

    def _follow(self, at: int, has_arrived: bool) -> None:
        b, ops, joins, steps = self.b, self.routine.ops, self.routine.joins, 0
        may_exit = b.solver.is_region and "SystemExit" in self.instance.code.co_names
        doomed = {} if self.instance.is_anonymous or may_exit else self.routine.doomed
        try:
            while has_arrived or at not in joins:
                op, has_arrived, steps = ops[at], False, steps + 1
                b.at, b.line, b.catch = at, op.line, op.handler and self._catch
                block, size, stack = b.block, len(b.block.ops), self.machine.stack.copy()
                b.step = Step(op.name, op.argument, at, block)
                if at in doomed and not b.solver.statics.knows(CATCHES, self.node):
                    b.line = doomed[at]  # Python will raise it, so its message need not compile
                    b.stop("an exception was raised")
                try:
                    if at in self.instance.refusals:
                        raise Refusal(self.instance.refusals[at])
                    at = self._execute(op, at)
                except Refusal as refusal:
                    del block.ops[size:]
                    b.block, self.machine.stack = block, stack
                    at = self._pass_over(op, at, refusal.obstacle)
            self._jump(at, self.machine.stack)
        except DeadEnd:
            pass
        b.solver.count(steps)

    def _execute(self, op: Op, at: int) -> int:
        """Write one instruction, and return the next."""
        stack, name = self.machine.stack, op.name
        if op.target is not None:
            return op.target if name == "jump" else getattr(self, f"_{name}")(op, at)
        if name in ("return", "raise", "give"):
            getattr(self, f"_{name}")(op, at)
        if name == "pop" and type(stack[-1].type) is Opaque:  # it was computed for its effect
            self._note(stack[-1].type.obstacle)
        first = len(stack) - arity(op)[0]
        self.b.step.operands = operands = stack[first:]
        del stack[first:]
        self.b.step.result = result = getattr(self.machine, name)(op.argument, *operands)
        if type(result) is list:
            stack += result
        elif result is not None:
            stack.append(result)
        return at + 1

    # Joining other paths

    def _is_unrolled(self, at: int) -> bool:
        op, stack = self.routine.ops[at], self.machine.stack
        return op.name == "loop" and bool(iteration.progress(stack[-op.argument[0]].type))

    def _is_short(self) -> bool:
        """Tell whether this node's loop is over a fixed tuple, or over what counts its own work."""
        op, stack = self.routine.ops[self.node.at], self.machine.stack
        source = stack[-op.argument[0]].type if op.name == "loop" else NONE
        return source.kind is FixedIterator or type(source) is Generator

    def _arrive(self, at: int, stack: list[Value]) -> tuple[Node, list[Value]]:
        live, variables = self.routine.live[at], self.machine.variables
        slots = [slot for slot in range(len(variables)) if live >> slot & 1]
        given = [*map(variables.__getitem__, slots), *stack]
        kinds = [each.type for each in given]
        if (written := self.routine.loops.get(at)) and not self._is_unrolled(at):
            for place, slot in enumerate(
                slots
            ):  # to learn that a counter changes would take a round
                if written >> slot & 1 and kinds[place].kind in (int, float):
                    kinds[place] = self.b.lattice.general(kinds[place])
        key = sum(map(iteration.progress, kinds), ())
        return self.instance.arrive(at, key, slots, kinds), given

    def _jump(self, at: int, stack: list[Value]) -> None:
        node, given = self._arrive(at, stack)
        self.b.emit("jump", given, detail=node.block)

    def _catch(self, error: type) -> None:
        handler = self.routine.ops[self.b.at].handler
        assert handler is not None
        kept = [*self.machine.stack[: handler.depth], *[Value(NONE)] * (handler.pushes - 1)]
        self._jump(handler.target, [*kept, exceptions.caught(self.b, error)])

    # Branches

    def _branch(self, op: Op, at: int) -> int:
        test = operators.truth(self.b, self.machine.stack.pop())
        if type(test.type) is Const:
            return op.target or 0 if test.type.value == op.argument else at + 1
        return self._part(test, op.argument, op.target or 0, at + 1)

    def _part(self, test: Value, jumps_if: bool, target: int, onward: int) -> int:
        """Set aside the path that jumps, and go on with the other."""
        b, machine = self.b, self.machine
        yes, no = b.fork(test)
        b.block = yes if jumps_if else no
        if narrowed := self._narrowed(test, jumps_if):
            self.waiting.append((target, b.block, *narrowed))
        b.block = no if jumps_if else yes
        if not (narrowed := self._narrowed(test, not jumps_if)):
            raise DeadEnd
        machine.variables, machine.stack = narrowed
        return onward

    def _narrowed(self, test: Value, holds: bool) -> tuple[list[Value], list[Value]] | None:
        """Return the variables and the stack, knowing what a test has shown about a union."""
        variables, stack = self.machine.variables, self.machine.stack
        if not test.cases:
            return variables.copy(), stack.copy()
        subject, answers = test.cases
        options = [
            each for each, answer in answers.items() if answer is not (FALSE if holds else TRUE)
        ]
        if not options:
            try:
                self.b.unreachable()
            except DeadEnd:
                return None
        narrow = self.b.narrow(subject, options)
        return (
            [narrow if each is subject else each for each in variables],
            [narrow if each is subject else each for each in stack],
        )

    def _loop(self, op: Op, at: int) -> int:
        b, machine = self.b, self.machine
        (depth, dropped, pushes), target = op.argument, op.target or 0
        if pushes and self.routine.ops[target].name != "pop":
            b.refuse("uses the result of yield from", "loop over it with for")
        b.step.operands = (source := machine.stack[-depth],)
        if checks := self.instance.checks.get(at):
            step = b.call(ledgers.step, source, constant(checks))
        else:
            step = iteration.advance(b, source)
        ended = [*machine.stack[:-depth], *[Value(NONE)] * (depth - dropped + pushes)]
        if step.type is NONE:
            machine.stack = ended
            return target
        if type(step.type) is Union:
            spent, b.block = b.fork(b.emit("is_option", (step,), BOOL, (NONE,)))
            b.step.end = spent
            self.waiting.append((target, spent, machine.variables.copy(), ended))
            step = b.narrow(step, (each for each in step.type.options if each is not NONE))
        item, machine.stack[-depth] = values.parts(b, step)
        machine.stack.append(item)
        return at + 1

    # Leaving the function

    def _leave(self, result: Value) -> NoReturn:
        self.instance.may_return(result.type)
        self.b.emit("return", (result,))
        raise DeadEnd

    def _return(self, op: Op, at: int) -> NoReturn:
        self._leave(Value(NONE) if self.instance.generator else self.machine.stack[-1])

    def _give(self, op: Op, at: int) -> NoReturn:
        """Return an item, and a generator that will go on from the next instruction."""
        b, generator, stack = self.b, self.instance.generator, self.machine.stack
        assert generator is not None
        if self._sees_closing(op):
            b.refuse(
                "yields within a finally or a bare except that has effects", "name the exception"
            )
        item = values.shared(b, stack[-1])
        node, given = self._arrive(at + 1, [*stack[:-1], Value(NONE)])
        names = [*node.slots, *range(-1, -1 - len(stack), -1)]
        generator.points[node.block] = list(zip(names, node.block.parameters, strict=True))
        self._leave(values.record(b, tuple, (item, b.emit("pause", given, generator, node.block))))

    def _sees_closing(self, op: Op) -> bool:
        """Tell whether Python would change something here if the generator were left unfinished."""
        ops, handler = self.routine.ops, op.handler
        while handler:
            names = [each.name for each in ops[handler.target :] if each.name not in BEFORE_A_MATCH]
            if names[0] == "begin_handler" and names[1] != "match_exception":
                return any(name in _WITH_EFFECTS for name in names[: names.index("raise")])
            handler = ops[handler.target].handler
        return False

    def _raise(self, op: Op, at: int) -> NoReturn:
        if not op.argument:
            self.b.stop("an exception was raised")
        exceptions.throw(self.b, self.machine.stack[-1])

    # Obstacles

    def _note(self, obstacle: Obstacle, kind: Type = NONE) -> Value:
        return self.b.emit("obstacle", (), kind, obstacle)

    def _pass_over(self, op: Op, at: int, obstacle: Obstacle) -> int:
        """Go on past what does not compile: it may be a label, and there may be more to list."""
        b, stack = self.b, self.machine.stack
        if self.instance.is_anonymous:
            self.node.obstacle = self.node.obstacle or obstacle
            self._note(obstacle)
            b.unreachable()
        if not obstacle.line:
            obstacle = obstacle._replace(file=self.instance.code.co_filename, line=op.line)
        if b.solver.is_region and at in self.routine.doomed:
            b.stop("an exception was raised")
        if b.solver.is_region and not b.solver.settings.lists_all:
            self._note(obstacle)
            b.unreachable()
        takes, gives = arity(op)
        operands = [stack.pop() for _ in range(takes)]
        is_pure = op.name in _TEXT or not any(
            each.type.has_addresses and can_change(b, each).type is TRUE for each in operands
        )
        if (
            not (b.solver.settings.defers and op.name in _COMPUTING and is_pure)
            or obstacle.is_effect
        ):
            self._note(obstacle)
        if op.name in _ENDING and op.name != "give":
            b.unreachable()
        opaque = b.once(obstacle, lambda: Opaque(obstacle))
        if op.name == "branch":
            return self._part(self._note(obstacle, BOOL), True, op.target or 0, at + 1)
        if op.name == "loop":
            depth, dropped, pushes = op.argument
            ended = [*stack[:-depth], *[Value(NONE)] * (depth - dropped + pushes)]
            spent, b.block = b.fork(self._note(obstacle, BOOL))
            self.waiting.append((op.target or 0, spent, self.machine.variables.copy(), ended))
        stack += [b.emit("record", (), opaque) for _ in range(gives)]
        return at + 1
