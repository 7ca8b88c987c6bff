"""Finds whether a list that was filled in a set's order is sorted before that order could show."""

from collections.abc import Hashable

from brushfire.compiler.frontend.order.effects import Effects, Origin
from brushfire.compiler.frontend.order.graph import Graph, is_yield, own
from brushfire.compiler.ir.form import Op
from brushfire.compiler.library.order import ROLES, Role
from brushfire.compiler.types.heap import Heap

_HARMLESS = ("jump", "narrow", "convert", "record", "part", "get", "changing")


class Sorts:
    """`arrays` are those that are sorted in time, which must then be checked for ties."""

    def __init__(self, effects: Effects) -> None:
        self._effects = effects
        self.arrays: set[Heap] = set()
        self._known: dict[Hashable, bool] = {}

    def is_hidden(self, graph: Graph, origin: Origin, shuffling: Op) -> bool:
        """Tell whether the sequence that an operation shuffles is only added to until it is sorted.

        It is followed from where it was made, so that nothing else can hold it meanwhile.
        """
        if shuffling not in graph.block_of:
            return True
        if isinstance(origin, str) or not (origin is shuffling or _is_single(graph, origin)):
            return False
        if (key := (origin, shuffling)) not in self._known:
            self._known[key] = False  # for a call within itself
            self._known[key] = self._follow(graph, origin, shuffling)
        return self._known[key]

    def _follow(self, graph: Graph, origin: Op | int, shuffling: Op) -> bool:
        effects = self._effects
        calls = [(effects.graph(each), op) for each, op in effects.calls[graph.function]]
        sorts: list[Op] = []
        verdicts: list[bool] = []

        def is_unsorted(op: Op) -> bool:
            holds = [origin in effects.origins(graph, each) for each in op.operands]
            played = ROLES.get(op.detail.code) if op.name == "call" else None
            if op is origin:  # one of an earlier round is still held
                verdicts.append(False)
            elif (op.name == "jump" and op.detail in graph.nodes) or is_yield(op):
                return any(holds)
            elif not any(holds) or op.name in _HARMLESS:
                pass
            elif op.name == "return" and graph.function.generator:
                given = op.operands[0].operands[0]  # type: ignore[attr-defined]
                verdicts.append(origin not in effects.origins(graph, given))
            elif op.name == "return":
                is_given = isinstance(origin, int)
                verdicts.append(is_given or all(self.is_hidden(g, e, e) for g, e in calls))
            elif played is Role.SORTS and effects.origins(graph, op.operands[0]) == {origin}:
                sorts.append(op)
                return False
            elif played is Role.COLLECTS:
                verdicts.append(self.is_hidden(graph, op, op))
            else:
                is_blind = played is Role.APPENDS or op is shuffling
                is_counted = op.name == "call" and op.detail.code.co_name == "__len__"
                verdicts.append((is_blind or is_counted) and sum(holds) == 1 and holds[0])
            return True

        def is_sorted(op: Op) -> bool:
            verdicts.append(op is not shuffling or op is origin)
            return op is not origin

        graph.follow(origin if isinstance(origin, Op) else graph.start, is_unsorted)
        for sort in sorts:
            graph.follow(sort, is_sorted)
            self.arrays |= own([sort.operands[0].type])
        if isinstance(origin, int):
            verdicts += [
                self.is_hidden(outer, each, call)
                for outer, call in calls
                for each in effects.origins(outer, call.operands[origin])
            ]
        return all(verdicts)


def _is_single(graph: Graph, origin: Op | int) -> bool:
    """Tell whether an origin surely stands for one list, which its maker did not also keep."""
    if isinstance(origin, int):
        return type(graph.start.parameters[origin].type) is Heap
    maker = origin.detail
    return origin.name == "call" and (maker.is_library or maker.code.co_name == "<listcomp>")
