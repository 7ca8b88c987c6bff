"""Finds what draws and what reveals in a whole program, and acts on what its loops need."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from types import NoneType

from brushfire.compiler.frontend.order.effects import ANYWHERE, READ, Effect, Effects, Update
from brushfire.compiler.frontend.order.exits import Exits
from brushfire.compiler.frontend.order.graph import Graph, classes_of, held, own, reached
from brushfire.compiler.frontend.order.loops import Loop
from brushfire.compiler.frontend.order.shuffles import Sorts
from brushfire.compiler.frontend.solver import Instance, Solver
from brushfire.compiler.ir.form import Function, Op, Step
from brushfire.compiler.library.hashed.dicts import Dict
from brushfire.compiler.library.hashed.entries import Table
from brushfire.compiler.library.ledgers import WATCHED
from brushfire.compiler.library.order import ROLES, SHUFFLED, TIES, Role
from brushfire.compiler.library.protocols import Shared
from brushfire.compiler.program.refusals import ORDER_SHOWS, Obstacle
from brushfire.compiler.types.heap import ITEM, ITERATES_SETS, MADE, TRUSTS_ORDER, Heap
from brushfire.compiler.types.records import NOTHING, Record, options_of
from brushfire.compiler.types.representations import Array
from brushfire.compiler.types.scalars import Type

_REASON = f"depends on {ORDER_SHOWS}, which is Python's own"
_REFUSAL = Obstacle("", 0, _REASON, "sort it first, or use a tuple")
_BY_PLACE = {"load": 0, "offset": 0, "copy_items": 1}  # which operand is the array
_BLIND = (Role.COLLECTS, Role.SORTS, Role.APPENDS)


def review(solver: Solver, roots: Sequence[Function]) -> bool:
    """Look over a program whose types have settled. Return whether it must be solved again.

    An instruction is refused only once there is no more to learn, by running its nodes again.
    """
    if SHUFFLED not in solver.statics.facts:
        return False
    refused = _Review(solver, roots).refused
    for function, step in () if solver.waiting else refused:
        if step.at not in function.refusals:
            function.refusals[step.at] = _REFUSAL
            function.wake_all()
    return bool(solver.waiting)


class _Review:
    """Examines each function after those that it calls, and does so again while that finds more."""

    def __init__(self, solver: Solver, roots: Sequence[Function]) -> None:
        self._solver, self._roots = solver, roots
        self._effects = Effects(roots)
        self._exits, self._sorts = Exits(self._effects), Sorts(self._effects)
        self._draws: dict[Instance, set[Effect]] = {}  # with what each does between its items
        self._reveals: defaultdict[Instance, set[Heap]] = defaultdict(set)
        self._shuffling: set[Instance] = set()  # their result, or else their first argument
        self._shuffled: set[Heap] = set()
        self._loops: dict[Hashable, Loop] = {}
        self.refused: list[tuple[Instance, Step]] = []
        while True:
            before, self.refused = self._findings(), []
            for function in self._effects.functions:
                self._examine(function)
            if self._findings() == before:
                break
        for array in self._sorts.arrays:
            array.learn(TIES)

    def _findings(self) -> list[int]:
        """Count what may matter to a function that has been examined already."""
        of_calls = (self._draws, self._shuffling, *self._draws.values(), *self._reveals.values())
        return [len(self._shuffled), *map(len, of_calls if self._effects.is_recursive else ())]

    def _examine(self, function: Instance) -> None:
        played, draws, reveals = ROLES.get(function.code), [], {}
        for op in self._effects.ops[function]:
            if op.name in _BY_PLACE:
                if SHUFFLED in (array := op.operands[_BY_PLACE[op.name]].type.leader).facts:
                    reveals[op] = {array}
            elif op.name == "call":
                if op.detail in self._draws:
                    draws.append(op)
                if self._reveals.get(op.detail):
                    reveals[op] = self._reveals[op.detail]
                if op.detail in self._shuffling:
                    self._shuffle_by_call(self._effects.graph(function), op)
        excused = self._play(function, played, reveals.values(), bool(draws)) if played else set()
        for op, arrays in reveals.items():
            if function.is_anonymous and function not in self._roots:
                self._reveals[function] |= arrays - excused
            elif arrays:
                self.refused.append((function, op.step))
        if draws:
            self._examine_draws(self._effects.graph(function), draws)

    def _play(
        self, function: Instance, played: Role, reveals: Iterable[set[Heap]], draws: bool
    ) -> set[Heap]:
        """Note what follows from a role. Return the arrays that it may use by place."""
        kinds = [each.type for each in function.start.block.parameters]
        if played is Role.WALKS:
            if (walked := _shuffled_among(kinds)) or self._is_over_a_set(kinds[0]):
                graph = self._effects.graph(function)
                self._draws[function] = _anywhere(self._effects.of(graph, graph.ops()))
            return walked
        if played in (Role.REVEALS, Role.STORES):
            self._reveals[function] |= _shuffled_among(kinds[:1])
        if played not in _BLIND:
            return set()
        options = (option for kind in kinds for option in options_of(kind))
        given = _shuffled_among(e for e in options if type(e) is Heap or classes_of(e) == {tuple})
        if played is Role.SORTS:
            self._examine_sort(function, own(kinds[:1]))
        elif any(given & each for each in reveals) or (draws and played is Role.COLLECTS):
            self._shuffling.add(function)
        return given | own([function.returns])

    def _is_over_a_set(self, walk: Type) -> bool:
        """Sets that were only imported are held in Python's order."""
        if not hasattr(walk.kind, "is_unordered"):
            return False
        facts = [table.facts for table in held(walk)]
        if not (facts and self._solver.settings.trusts_order) or any(MADE in e for e in facts):
            return True
        self._solver.statics.facts.add(TRUSTS_ORDER)
        return False

    def _examine_sort(self, function: Instance, sorted_: set[Heap]) -> None:
        """Keys are computed in the order in which the items lie, so they must have no effects."""
        if any(SHUFFLED in each.facts for each in sorted_):
            self._sorts.arrays |= sorted_
        if any(TIES in each.facts for each in sorted_):
            graph = self._effects.graph(function)
            others = reached(each.type for each in graph.start.parameters) - sorted_
            for op in graph.ops():
                changed = {e.place.kind for e in self._effects.of(graph, [op]) if e.how != READ}
                if changed & others:
                    self.refused.append((function, op.step))

    def _examine_draws(self, graph: Graph, draws: list[Op]) -> None:
        function, played = graph.function, ROLES.get(graph.function.code)
        if asking := self._solver.memo.get((SHUFFLED, function)):  # by `is_drawing`
            asking.learn(SHUFFLED)
        if played is Role.EMITS:
            self._solver.statics.learn(ITERATES_SETS)
        elif played is Role.WRAPS:
            others = self._effects.of(graph, (op for op in graph.ops() if op not in draws))
            between = _anywhere(e for e in others if (e.origin, e.place.kind.kind) != (0, Shared))
            self._draws[function] = between.union(*(self._draws[op.detail] for op in draws))
            return
        for step in dict.fromkeys(op.step for op in draws if op in graph.block_of):
            ops = [op for op in draws if op.step is step]
            if step.name == "loop" and step.block in graph.nodes:
                given = frozenset(effect for op in ops for effect in self._draws[op.detail])
                if (step, given) not in self._loops:
                    self._loops[step, given] = Loop(self._effects, self._exits, graph, step, given)
                self._act_on(self._loops[step, given], graph, ops[0])
            elif played is not Role.REDUCES:
                self.refused.append((function, step))

    def _act_on(self, loop: Loop, graph: Graph, draw: Op) -> None:
        function, at = graph.function, draw.step.at
        if loop.yields:
            shown = (Effect(ANYWHERE, *each) for each in loop.shown.items())
            self._draws.setdefault(function, set()).update(shown)
        if not loop.is_sound:
            self.refused.append((function, draw.step))
            return
        if loop.has_ties:
            self._solver.statics.learn(TIES)
        for place, check in loop.checks.items():
            for fact in (check, WATCHED, TIES):
                place.kind.learn(fact)
            if check & ~function.checks.get(at, 0):
                function.checks[at] = check | function.checks.get(at, 0)
                function.wake_all()
        for place, ways in loop.changes.items():
            if Role.APPENDS in ways:
                if not all(self._sorts.is_hidden(graph, e, draw) for e in loop.origins[place]):
                    self._shuffle(_arrays_in(place.kind))
            elif issubclass((table := place.kind).kind, Table) and Role.REMOVES not in ways:
                if not _has_no_twins(table.fields["key_at"].leader.fields.get(ITEM, NOTHING)):  # type: ignore[attr-defined]
                    table.learn(TIES)
                keeps_keys = table.kind is Dict and all(isinstance(e, Update) for e in ways)
                if issubclass(table.kind, Dict) and not keeps_keys:
                    self._shuffle([table])

    def _shuffle_by_call(self, graph: Graph, call: Op) -> None:
        value = call if ROLES[call.detail.code] is Role.COLLECTS else call.operands[0]
        origins = self._effects.origins(graph, value)
        if not all(self._sorts.is_hidden(graph, each, call) for each in origins):
            self._shuffle(_arrays_in(value.type))

    def _shuffle(self, kinds: Iterable[Heap]) -> None:
        for kind in kinds:
            if SHUFFLED not in kind.facts:
                self._shuffled.add(kind)
                kind.learn(SHUFFLED)


def _shuffled_among(kinds: Iterable[Type]) -> set[Heap]:
    return {each for each in own(kinds) if SHUFFLED in each.facts}


def _arrays_in(kind: Type) -> list[Heap]:
    return [each for each in own([kind]) if each.kind is Array]


def _has_no_twins(kind: Type) -> bool:
    """Tell whether equal values of a type are alike in every way."""
    return all(
        all(map(_has_no_twins, each.parts))
        if type(each) is Record and each.kind is tuple
        else classes_of(each) <= {int, str, NoneType}
        for each in options_of(kind)
    )


def _anywhere(effects: Iterable[Effect]) -> set[Effect]:
    return {each._replace(origin=ANYWHERE) for each in effects if not isinstance(each.origin, Op)}
