"""What operations read and change in the heap, through all the functions that they call."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import Any, NamedTuple

from brushfire.compiler.frontend.order import sums
from brushfire.compiler.frontend.order.graph import Graph, arrays_of, classes_of, own
from brushfire.compiler.frontend.solver import Instance
from brushfire.compiler.ir.form import Op, Step, Value
from brushfire.compiler.library.hashed.entries import Table
from brushfire.compiler.library.order import ROLES, Role
from brushfire.compiler.library.protocols import Cell
from brushfire.compiler.library.sequences.buffers import Buffer
from brushfire.compiler.types.heap import Heap
from brushfire.compiler.types.representations import Array
from brushfire.compiler.types.scalars import NONE, Const

READ, WRITE = "read", "write"

# Where an object came from: the place of a parameter, the operation that made it, or one of these.
Origin = Op | int | str
ANYWHERE, FRESH = "anywhere", "fresh"

_MADE_OF_OPERANDS = ("narrow", "convert", "record", "part", "select", "offset", "pause")
_WHOLESALE = (Role.APPENDS, Role.ADDS, Role.REMOVES, Role.TOGGLES, Role.COUNTS, Role.PUTS)


class Place(NamedTuple):
    """A type of object or array, and which attribute if its objects are the user's."""

    kind: Heap
    attribute: str | None = None


class Effect(NamedTuple):
    """`how` is `READ`, `WRITE`, a `Role`, an `Update` or the `Const` that is stored."""

    origin: Origin
    place: Place
    how: Hashable


class Update(NamedTuple):
    """A place is read only to be combined with something, in one way that commutes."""

    way: Hashable


class Effects:
    """Worked out only for the functions that are asked about. To read what never changes is none.

    Attributes:
        functions: All that the roots reach, each after its callees unless any `is_recursive`.
        calls: Who calls each, and by which operation.
        caught: The classes of the exceptions for which any call has a handler.
    """

    def __init__(self, roots: Sequence[Any]) -> None:
        self.functions: list[Instance] = []
        self.ops: dict[Instance, list[Op]] = {}
        self.calls: defaultdict[Instance, list[tuple[Instance, Op]]] = defaultdict(list)
        self.caught: set[type] = set()
        self.is_recursive = False
        self._open: list[Instance] = []
        self._changeable: set[Heap] = set()
        self._graphs: dict[Instance, Graph] = {}
        self._origins: dict[Value, set[Origin]] = {}
        self._returns: dict[Instance, set[Origin]] = {}
        self._summaries: dict[Instance, set[Effect]] = {}
        for root in roots:
            self._survey(root)

    def _survey(self, function: Instance) -> None:
        if function in self.ops:
            self.is_recursive |= function in self._open
            return
        function.arrange()
        self.ops[function] = [op for block in function.blocks for op in block.ops]
        self._open.append(function)
        if ROLES.get(function.code) in _WHOLESALE:  # it may fill what was only just made
            self._changeable |= own([function.start.block.parameters[0].type])
        for op in self.ops[function]:
            if op.name == "call":
                self.calls[op.detail].append((function, op))
                self._survey(op.detail)
            elif op.name == "changing":
                self._changeable |= own([op.operands[0].type])
            elif op.name == "catch":
                self.caught.add(op.detail)
        self.functions.append(self._open.pop())

    def graph(self, function: Instance) -> Graph:
        """Return a function's graph."""
        if function not in self._graphs:
            self._graphs[function] = Graph(function)
        return self._graphs[function]

    def origins(self, graph: Graph, value: Value) -> set[Origin]:
        """Return where the objects that a value refers to may have come from.

        A container's arrays count as part of it.
        """
        if value in self._origins:
            return self._origins[value]
        found: set[Origin] = set()
        waiting, seen = [value], set()
        while waiting:
            if (each := waiting.pop()) in seen or not each.type.has_addresses:
                continue
            seen.add(each)
            if not isinstance(each, Op):
                waiting += [given for _, given in graph.inputs.get(each, ())]
                if each in (parameters := graph.start.parameters):
                    found.add(ANYWHERE if graph.function.generator else parameters.index(each))
            elif each.name in _MADE_OF_OPERANDS or (each.name == "get" and each.type.kind is Array):
                waiting += each.operands
            elif each.name == "call":
                for origin in self._returned(each.detail):
                    if isinstance(origin, int):
                        waiting.append(each.operands[origin])
                    else:
                        found.add(each if origin == FRESH else origin)
            else:
                found.add(each if each.name in ("new", "allocate") else ANYWHERE)
        self._origins[value] = found
        return found

    def _returned(self, function: Instance) -> set[Origin]:
        if function not in self._returns:
            self._returns[function] = {ANYWHERE}  # which is true of a call within itself, too
            if not function.generator:
                graph = self.graph(function)
                results = [op.operands[0] for op in graph.ops() if op.name == "return"]
                found = {origin for each in results for origin in self.origins(graph, each)}
                self._returns[function] = {FRESH if isinstance(e, Op) else e for e in found}
        return self._returns[function]

    def of(self, graph: Graph, ops: Iterable[Op]) -> set[Effect]:
        """Return the effects of some operations."""
        found = set()
        for op in ops:
            if op.name == "call":
                for effect in self._of_call(op.detail):
                    if isinstance(effect.origin, int):
                        given = self.origins(graph, op.operands[effect.origin])
                        found |= {effect._replace(origin=each) for each in given}
                    else:
                        found.add(effect)
            for thing, how in _accesses(op):
                if (kind := thing.type.leader) in self._changeable or how != READ:
                    place = Place(kind, op.detail if kind.is_users else None)
                    found |= {Effect(each, place, how) for each in self.origins(graph, thing)}
        return found

    def with_updates(self, graph: Graph, ops: Iterable[Op]) -> set[Effect]:
        """Return the effects of some operations, taking the like of `counts[key] += n` for one."""
        by_step: defaultdict[Step, list[Op]] = defaultdict(list)
        for op in ops:
            by_step[op.step].append(op)
        found: set[Effect] = set()
        for load, store, way in list(sums.updates(graph, by_step)):
            if load in by_step and store in by_step:
                both = by_step[load] + by_step[store]
                calls = any(op.name == "call" for op in both)
                if effects := _as_update(store, self.of(graph, both), calls, way):
                    found |= effects
                    del by_step[load], by_step[store]
        return found | self.of(graph, (op for each in by_step.values() for op in each))

    def _of_call(self, function: Instance) -> set[Effect]:
        """Return a function's effects on what was there before it was called."""
        if function in self._summaries:
            return self._summaries[function]
        if not any(each.type.has_addresses for each in function.start.block.parameters):
            return set()
        if function in self._open:
            return self._of_recursion(function)
        self._open.append(function)
        graph = self.graph(function)
        effects = (self.of if function.is_library else self.with_updates)(graph, graph.ops())
        found = {each for each in effects if not isinstance(each.origin, Op)}
        self._open.pop()
        self._summaries[function] = _in_role(function, found)
        return self._summaries[function]

    def _of_recursion(self, function: Instance) -> set[Effect]:
        """Put down to a recursive call all that it could do, to whatever object."""
        found, functions, leading = set(), [function], [*self._open]
        for each in leading:  # the others have summaries, which leave out what they only make
            leading += {caller for caller, _ in self.calls[each]}.difference(leading)
        for each in functions:
            graph, ops = self.graph(each), []
            for op in graph.ops():
                if op.name != "call" or op.detail not in (
                    self._open if op.detail.code in ROLES else leading
                ):
                    ops.append(op)
                elif op.detail not in functions:
                    functions.append(op.detail)
            found |= {e for e in self.of(graph, ops) if not isinstance(e.origin, Op)}
        return {effect._replace(origin=ANYWHERE) for effect in found}


def _accesses(op: Op) -> Sequence[tuple[Value, Hashable]]:
    name, operands = op.name, op.operands
    if name in ("get", "has", "load"):
        return ((operands[0], READ),)
    if name in ("set", "store"):
        kind = operands[0].type
        is_variable = kind.is_users or kind.kind is Cell
        is_flag = is_variable and type(operands[-1].type) is Const
        return ((operands[0], operands[-1].type if is_flag else WRITE),)
    if name == "copy_items":
        return (operands[0], WRITE), (operands[1], READ)
    if name == "changing" and not (kind := operands[0].type).is_users:
        return () if issubclass(kind.kind, Buffer | Table | Cell) else ((operands[0], WRITE),)
    return ()


def _in_role(function: Instance, effects: set[Effect]) -> set[Effect]:
    """Replace what a function does to its first argument by what its role says."""
    played = ROLES.get(function.code)
    kinds = [each.type for each in function.start.block.parameters]
    mine = {each for each in effects if each.origin == 0}
    if played is Role.WATCHES:
        return set()
    if played is None or not mine or not isinstance(kinds[0], Heap):
        return effects
    container, how = kinds[0].leader, played
    if played in (Role.PUTS, Role.STORES) and type(kinds[2]) is Const:
        how = kinds[2]  # type: ignore[assignment]
    if played is Role.STORES and slice not in classes_of(kinds[1]):
        if not (arrays := arrays_of(container)):
            return effects - mine | {Effect(0, Place(container), how)}
        stores = {each for each in mine if each.how == WRITE and each.place.kind in arrays}
        return effects - stores | {each._replace(how=how) for each in stores}
    if played is Role.COUNTS:
        counts = container.fields["value_at"].leader.fields.values()  # type: ignore[attr-defined]
        if not classes_of(*counts, kinds[2]) <= {int, bool}:
            return effects
    is_bounded = container.fields.get("maxlen", NONE) is not NONE
    adds_keys = played is Role.LOOKS_UP and any(each.how != READ for each in mine)
    if (played in _WHOLESALE and not is_bounded) or adds_keys:
        return effects - mine | {Effect(0, Place(container), how)}
    return effects


def _as_update(store: Step, effects: set[Effect], calls: bool, way: Hashable) -> set[Effect]:
    """Return the effects of a load and a store together, unless the user's own code does either."""
    written = {each.place for each in effects if each.how != READ}
    if store.name == "store_item":
        container = own([store.operands[1].type])
        is_plain = {each.how for each in effects} <= {READ, Role.STORES, Role.PUTS, Role.LOOKS_UP}
        is_plain = is_plain and all(e.kind in container and not e.kind.is_users for e in written)
    else:
        is_plain = not calls
    if not is_plain or len(written) != 1:
        return set()
    (place,) = written
    updated = {each._replace(how=Update(way)) for each in effects if each.place == place}
    within = arrays_of(place.kind) if store.name == "store_item" else []
    return updated | {e for e in effects if e.place != place and e.place.kind not in within}
