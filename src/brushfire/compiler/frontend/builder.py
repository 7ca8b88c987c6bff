"""Writes the operations for one instruction, with any branches that it needs."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, NoReturn

from brushfire.compiler.frontend.solver import Instance, Node
from brushfire.compiler.ir.form import NO_STEP, Block, Op, Value, constant
from brushfire.compiler.ir.operations import ARITHMETIC
from brushfire.compiler.program.refusals import Obstacle, Refusal
from brushfire.compiler.types.heap import CATCHES
from brushfire.compiler.types.records import NOTHING, Union, union
from brushfire.compiler.types.scalars import BOOL, FALSE, NONE, TRUE, Const, Type

Named = dict[str, Value]
Call = Callable[["Builder", Value, Sequence[Value], Named], Value]


class DeadEnd(Exception):
    """No path goes on from here. The block has been ended."""


class Builder:
    """Adds to the end of `block`. `catch` goes to the handler, if one lies around the instruction.

    It is given the function that writes calls, since that needs nearly all else.
    """

    def __init__(self, node: Node, call: Call) -> None:
        self.node, self.instance, self.block, self._call = node, node.instance, node.block, call
        self.solver = solver = node.instance.solver
        self.lattice, self.constants, self.watches = (
            solver.lattice,
            solver.constants,
            solver.watches,
        )
        self.is_library = node.instance.is_library
        self.at, self.line, self.step = node.at, 0, NO_STEP
        self.catch: Callable[[type], None] | None = None

    @property
    def site(self) -> Hashable:
        """What tells this instruction from the instance's others."""
        return self.node.key, self.at

    @property
    def origin(self) -> tuple[str, int]:
        """The file and the line of the user's own that this is written for."""
        instance = self.instance
        return instance.origin if instance.is_anonymous else (instance.code.co_filename, self.line)

    def once(self, key: Hashable, make: Callable[[], Any]) -> Any:
        """Return the same object for a key throughout the program."""
        if key not in self.solver.memo:
            self.solver.memo[key] = make()
        return self.solver.memo[key]

    def emit(
        self, name: str, operands: Sequence[Value] = (), kind: Type = NONE, detail: Any = None
    ) -> Op:
        """Add an operation."""
        self.block.ops.append(op := Op(name, operands, kind, detail))
        op.step = self.step
        return op

    def compute(self, name: str, *operands: Value) -> Value:
        """Add an operation on numbers."""
        return self.emit(name, operands, ARITHMETIC[name].result)

    def call(self, function: Any, /, *arguments: Value, **named: Value) -> Value:
        """Write a call. The function is a value, or else a Python object."""
        callee = function if isinstance(function, Value) else constant(function)
        return self._call(self, callee, arguments, named)

    def invoke(self, callee: Instance, arguments: Sequence[Value]) -> Value:
        """Write the call of an instance, and what follows if it raises."""
        callee.callers[self.node] = None
        self.instance.allocates |= callee.allocates and callee.is_anonymous
        if callee.obstacle:
            raise Refusal(callee.obstacle)
        result = self.emit("call", arguments, callee.returns, callee)
        if self.catch and not (self.is_library and callee.is_anonymous):
            self.solver.statics.learn(CATCHES)
        if self.catch or (self.instance.generator and StopIteration in callee.raises):
            for error in list(callee.raises):
                self.throw_if(self.emit("catch", (), BOOL, error), error)
        else:
            for error in list(callee.raises):
                self.instance.may_raise(error)
        return self.unreachable() if callee.returns is NOTHING else result

    # Ending a path

    def stop(self, reason: str) -> NoReturn:
        """Hand over to Python whenever this path is taken."""
        self.emit("stop", detail=Obstacle(*self.origin, reason))
        raise DeadEnd

    def stop_if(self, condition: Value, reason: str) -> None:
        """Hand over to Python if a condition holds."""
        self.emit("stop_if", (condition,), detail=Obstacle(*self.origin, reason))

    def unreachable(self) -> NoReturn:
        """End a path that, as far as is known yet, is never taken."""
        self.emit("stop", detail=Obstacle("", 0, "an exception was raised"))
        raise DeadEnd

    def refuse(self, reason: str, remedy: str, is_effect: bool = False) -> NoReturn:
        """Give up on compiling this instruction."""
        raise Refusal.of(reason, remedy, is_effect)

    def throw(self, error: type) -> NoReturn:
        """Raise an exception."""
        if self.catch:
            self.catch(error)
        elif error is StopIteration and self.instance.generator:
            self.stop("a generator raised StopIteration")
        else:
            self.instance.may_raise(error)
            fault = Obstacle(*self.origin, f"{error.__name__} was raised")
            self.emit("raise", detail=(error, fault))
        raise DeadEnd

    def throw_if(self, condition: Value, error: type) -> None:
        """Raise an exception if a condition holds."""
        self.either(condition, lambda: self.throw(error), lambda: Value(NONE))

    def catching(
        self, error: type, attempt: Callable[[], Value], instead: Callable[[], Value]
    ) -> Value:
        """Return what one function computes, or if that raises an error, what another does."""
        outer, ends = self.catch, []

        def catch(raised: type) -> None:
            self.catch = outer
            try:
                result = instead() if issubclass(raised, error) else self.throw(raised)
                ends.append((self.block, result))
            finally:
                self.catch = catch

        self.catch = catch
        try:
            result = attempt()
            ends.append((self.block, result))
        except DeadEnd:
            pass
        finally:
            self.catch = outer
        return self._merge(ends)

    # Branches

    def fork(self, condition: Value) -> tuple[Block, Block]:
        """End the block in two: where a condition holds, and where it does not."""
        both = Block(), Block()
        self.emit("branch", (condition,), detail=both)
        return both

    def either(self, condition: Value, yes: Callable[[], Value], no: Callable[[], Value]) -> Value:
        """Return what one function or the other computes."""
        if type(condition.type) is Const:
            return yes() if condition.type.value else no()
        ends = []
        for block, compute in zip(self.fork(condition), (yes, no), strict=True):
            self.block = block
            try:
                result = compute()
            except DeadEnd:
                continue
            ends.append((self.block, result))
        return self._merge(ends)

    def _merge(self, ends: list[tuple[Block, Value]]) -> Value:
        if not ends:
            raise DeadEnd
        if len(ends) == 1:
            self.block, result = ends[0]
            return result
        self.block = Block([Value(self.lattice.join_all(value.type for _, value in ends))])
        for block, value in ends:
            block.ops.append(Op("jump", (value,), detail=self.block))
        return self.block.parameters[0]

    def narrow(self, value: Value, options: Iterable[Type]) -> Value:
        """Return a union as some of its options."""
        if (kind := union(options)) is value.type:
            return value
        return Value(kind) if type(kind) is Const else self.emit("narrow", (value,), kind)

    def by_option(self, value: Value, use: Callable[[Value], Value]) -> Value:
        """Write a use of a value once for each option of its type.

        Python takes over in a case that does not compile, provided that another does.
        """
        if type(value.type) is not Union:
            return use(value)
        if value.cases and all(type(each) is Const for each in value.cases[1].values()):
            subject, known = value.cases
            return self._by_option(subject, list(known), lambda each: use(Value(known[each.type])))
        return self._by_option(value, value.type.options, use)

    def _by_option(
        self, value: Value, options: Sequence[Type], use: Callable[[Value], Value]
    ) -> Value:
        head, starts, ends, results, refusals = self.block, [], [], {}, []
        for option in options:
            starts.append(start := Block())
            self.block = start
            try:
                result = use(self.narrow(value, (option,)))
            except DeadEnd:
                continue
            except Refusal as refusal:
                if refusal.obstacle.is_effect:
                    raise
                refusals.append(refusal)
                fault = Obstacle(*self.origin, f"this line {refusal.obstacle.reason}")
                start.ops = [Op("stop", (), detail=fault)]
                continue
            ends.append((self.block, result))
            results[option] = result.type
        if refusals and not ends:
            raise refusals[0]
        self.block, answers = head, set(results.values())
        is_idle = len(ends) == len(starts) and all(map(_is_idle, starts))
        if is_idle and len(answers) == 1 and type(ends[0][1].type) is Const:
            return Value(ends[0][1].type)
        if is_idle and answers == {TRUE, FALSE}:
            passing = tuple(option for option in options if results[option] is TRUE)
            merged: Value = self.emit("is_option", (value,), BOOL, passing)
        else:
            for option, start in zip(options[:-1], starts, strict=False):
                test = self.emit("is_option", (value,), BOOL, (option,))
                self.emit("branch", (test,), detail=(start, onward := Block()))
                self.block = onward
            self.emit("jump", detail=starts[-1])
            merged = self._merge(ends)
        if len(ends) > 1:
            merged.cases = value, results
        return merged


def _is_idle(block: Block) -> bool:
    return all(op.name == "narrow" for op in block.ops)
