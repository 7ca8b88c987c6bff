"""Checks one loop whose items come in an order that is not Python's.

Whatever outlives a round must be changed in one way that commutes, and must not be read. Stores
into a list or a dict are checked at run time instead. If the loop can be left early, it must not
matter at which item.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable

from brushfire.compiler.frontend.order import sums
from brushfire.compiler.frontend.order.effects import (
    READ,
    WRITE,
    Effect,
    Effects,
    Origin,
    Place,
    Update,
)
from brushfire.compiler.frontend.order.exits import Exits
from brushfire.compiler.frontend.order.graph import Graph, is_yield, reached
from brushfire.compiler.ir.form import Block, Op, Step, Value
from brushfire.compiler.library.hashed.dicts import Dict
from brushfire.compiler.library.ledgers import BACK, ONCE
from brushfire.compiler.library.order import ROLES, Role
from brushfire.compiler.library.protocols import Cell, Shared
from brushfire.compiler.library.text.octets import ByteArray
from brushfire.compiler.types.representations import Array
from brushfire.compiler.types.scalars import Const

# What a generator may do to a place between the items that it gives
GATHERS, BORROWS = "gathers", "borrows"
_ADDING = (Role.APPENDS, Role.ADDS, Role.PUTS)
_TRUSTED = (Role.REDUCES, Role.COLLECTS, Role.EMITS)


class Loop:
    """A loop, and what it needs if it `is_sound`.

    Attributes:
        changes: How each place that outlives a round is used, if it is changed.
        origins: Where the objects of those places came from.
        checks: Which check of a ledger each of them needs.
        shown: What one who takes the items that it yields must know of its effects.
    """

    def __init__(
        self, effects: Effects, exits: Exits, graph: Graph, step: Step, given: Iterable[Effect]
    ) -> None:
        self._effects, self._exits, self._graph, self._step = effects, exits, graph, step
        self._header = header = step.block
        outside = set(graph.reach([graph.start], [header]))
        latches = [each for each in graph.before[header] if each not in outside]
        self._body = {header, *graph.reach(latches, [header], back=True)}
        self.yields = any(map(is_yield, graph.ops(self._body)))
        is_trusted = ROLES.get(graph.function.code) in _TRUSTED
        self._ways_out = [] if is_trusted else self._early_exits()
        self.origins: defaultdict[Place, set[Origin]] = defaultdict(set)
        self.checks: dict[Place, int] = {}
        uses = self._uses(given, is_trusted)
        self.changes = {
            place: ways
            for place, ways in uses.items()
            if ways != {READ} and not self._is_scratch(place, ways)
        }
        used = (way for ways in self.changes.values() for way in ways)
        self.has_ties = any(isinstance(e, Update) and isinstance(e.way, tuple) for e in used)
        self.is_sound = (
            all(self._commutes(*each) for each in self.changes.items())
            and (is_trusted or (bool(latches) and self._carries_sums()))
            and self._leaves_alike(is_trusted)
        )
        self.shown = {place: self._as_shown(place) for place in uses} if self.yields else {}

    def _early_exits(self) -> list[Block]:
        """Return the blocks outside the loop by which it is left, up to where paths meet."""
        graph, body = self._graph, self._body
        firsts = [each for block in body for each in graph.after[block] if each not in body]
        blocks = graph.reach((each for each in firsts if each is not self._step.end), graph.nodes)
        return [each for each in blocks if self._exits.matters(graph, each)]

    # The heap

    def _uses(self, given: Iterable[Effect], is_trusted: bool) -> dict[Place, set[Hashable]]:
        graph, inside = self._graph, {*self._body, *self._ways_out}
        ops = (op for op in graph.ops(inside) if op.step is not self._step)
        found = {*given, *self._effects.with_updates(graph, ops)}
        older = [
            each
            for each in found
            if not isinstance(each.origin, Op)
            or not (is_trusted or graph.block_of[each.origin] in inside)
        ]
        # What a round puts in a list that the loop only adds to is out of the next round's reach.
        looked_at = {each.place.kind for each in older if each.how in (READ, Role.LOOKS_UP)}
        only_added_to = {each.place.kind for each in older if each.how in _ADDING} - looked_at
        variables = (each.type for each in self._header.parameters)
        lasting = reached(variables, lambda kind: kind not in only_added_to)
        uses: defaultdict[Place, set[Hashable]] = defaultdict(set)
        for origin, place, how in older:
            if place.kind in lasting or how in (GATHERS, BORROWS):
                uses[place].add(how)
                self.origins[place].add(origin)
        return uses

    def _commutes(self, place: Place, ways: set[Hashable]) -> bool:
        if ways <= {READ, BORROWS}:
            return True
        if len(ways) == 1 and ways.isdisjoint((WRITE, Role.STORES, Role.PUTS)):
            return True
        stores = {e for e in ways if e in (Role.STORES, Role.PUTS) or isinstance(e, Const)}
        others = {READ if isinstance(each, Update) else each for each in ways - stores}
        has_cells = place.kind.kind in (Array, ByteArray)
        if not others and (has_cells or issubclass(place.kind.kind, Dict)):
            self.checks[place] = ONCE
        elif others == {READ} and has_cells:
            self.checks[place] = BACK
        return place in self.checks

    def _is_scratch(self, place: Place, ways: set[Hashable]) -> bool:
        """Tell whether a place is a cell, whose value is never read once its round has ended."""
        graph, kind, function = self._graph, place.kind, self._graph.function
        if kind.kind is not Cell or (len(ways) == 1 and WRITE not in ways):
            return False
        results = [op.operands[0] for op in graph.ops() if op.name == "return"]
        items = [e.operands[0] if function.generator and isinstance(e, Op) else e for e in results]
        if kind in reached(each.type for each in (*graph.start.parameters, *items)):
            return False
        reads = []

        def is_stale(op: Op) -> bool:
            if any(e.place == place and e.how == READ for e in self._effects.of(graph, [op])):
                reads.append(op)
            return not (op.name == "set" and op.operands[0].type.leader is kind)

        graph.follow(self._header, is_stale)
        return not reads

    def _as_shown(self, place: Place) -> Hashable:
        if place not in self.changes:
            return READ
        return (
            BORROWS if self.checks.get(place) == BACK or BORROWS in self.changes[place] else GATHERS
        )

    # Variables, and ways out

    def _carries_sums(self) -> bool:
        graph, source = self._graph, self._step.operands[0]
        for each in self._header.parameters:
            if graph.original(each) is each and each is not source and type(each.type) is not Const:
                given = [value for block, value in graph.inputs[each] if block in self._body]
                if all(graph.original(value) is each for value in given):
                    continue
                way = sums.way_of_carrying(graph, {*self._body, *self._ways_out}, each)
                if way is None:
                    return False
                self.has_ties |= isinstance(way, tuple)
        return True

    def _is_steady(self, value: Value) -> bool:
        graph = self._graph
        block = graph.block_of.get(value := graph.original(value))
        if type(value.type) is Const or (block not in self._body and block not in self._ways_out):
            return True
        given = [each for block, each in graph.inputs.get(value, ()) if block in self._body]
        return value in self._header.parameters and all(graph.original(e) is value for e in given)

    def _leaves_alike(self, is_trusted: bool) -> bool:
        graph, exits, body = self._graph, self._exits, self._body
        ends: set[Hashable] = set()
        last = []
        for op in graph.ops([*body, *self._ways_out]):
            ends.update(exits.errors(graph, op))
            is_jump = op.name == "jump" and op.detail in graph.nodes and op.detail not in body
            is_return = op.name == "return" and graph.block_of[op] not in body
            if is_return or (is_jump and not is_trusted and exits.matters(graph, op.detail)):
                if not all(map(self._is_steady, op.operands)):
                    return False
                ends.add((op.detail, *(_name(graph.original(each)) for each in op.operands)))
                last.append(op)
        if not ends or (self.yields and not last):  # an error is for whoever takes the items
            return True
        sources = reached([self._step.operands[0].type], lambda each: each.kind is Shared)
        boxes = (each for each in sources if each.kind is Shared)
        spoilt = {*(place.kind for place in self.changes), *boxes}
        return len(ends) == 1 and not self.yields and not exits.survives(graph, last, spoilt)


def _name(value: Value) -> Hashable:
    return value.type if type(value.type) is Const else value
