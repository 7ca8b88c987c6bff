"""What may happen after a loop is left early, at an item that the order of a set has chosen."""

from collections.abc import Hashable, Iterable, Set

from brushfire.compiler.frontend.order.effects import Effects
from brushfire.compiler.frontend.order.graph import Graph, reached
from brushfire.compiler.frontend.solver import Instance
from brushfire.compiler.ir.form import Block, Op
from brushfire.compiler.types.heap import Heap


class Exits:
    """Knows which paths matter: on any other, Python takes over before anything is seen."""

    def __init__(self, effects: Effects) -> None:
        self._effects = effects
        self._handled: dict[Hashable, bool] = {}

    def errors(self, graph: Graph, op: Op) -> list[type]:
        """Return the exceptions by which an operation leaves its function, for a handler."""
        if op.name == "call" and not _catches(graph, op):
            return [each for each in op.detail.raises if self._is_handled(graph.function, each)]
        is_handled = op.name == "raise" and self._is_handled(graph.function, op.detail[0])
        return [op.detail[0]] if is_handled else []

    def matters(self, graph: Graph, block: Block) -> bool:
        """Tell whether compiled code may go on from a block."""
        ops = graph.ops(graph.reach([block]))
        return any(op.name == "return" or self.errors(graph, op) for op in ops)

    def _is_handled(self, function: Instance, error: type) -> bool:
        if error not in self._effects.caught:
            return False
        if (key := (function, error)) not in self._handled:
            self._handled[key] = True  # to be safe, for a call within itself
            calls = self._effects.calls[function]
            self._handled[key] = any(self._handles(*each, error) for each in calls)
        return self._handled[key]

    def _handles(self, caller: Instance, call: Op, error: type) -> bool:
        graph = self._effects.graph(caller)
        if call not in graph.block_of:
            return False
        if not (catches := _catches(graph, call)):
            return self._is_handled(caller, error)
        handlers = [graph.after[graph.block_of[op]][0] for op in catches if op.detail is error]
        return any(self.matters(graph, each) for each in handlers)

    def survives(self, graph: Graph, ops: Iterable[Op], kinds: Set[Heap]) -> bool:
        """Tell whether some operations, or any caller after them, may see objects of some types."""
        waiting, seen = [(graph, list(ops))], set[Op]()
        while waiting:
            graph, ops = waiting.pop()
            if not kinds.isdisjoint(reached(each.type for op in ops for each in op.operands)):
                return True
            if kinds.isdisjoint(reached(each.type for each in graph.start.parameters)):
                continue
            if graph.function.generator:
                return True
            for caller, call in self._effects.calls[graph.function]:
                if call in (outer := self._effects.graph(caller)).block_of and call not in seen:
                    seen.add(call)
                    block = outer.block_of[call]
                    later = outer.ops(outer.reach(outer.after[block], outer.nodes))
                    waiting.append((outer, [*block.ops[block.ops.index(call) + 1 :], *later]))
        return False


def _catches(graph: Graph, call: Op) -> list[Op]:
    """Return the tests that follow a call, for each exception that it may raise."""
    block, found = graph.block_of[call], []
    ops = block.ops[block.ops.index(call) + 1 :]
    while ops[0].name == "catch":
        found.append(ops[0])
        block = graph.after[block][1]
        ops = block.ops
    return found
