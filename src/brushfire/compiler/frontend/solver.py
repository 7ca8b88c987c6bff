"""Finds all types, by a fixed point over the blocks of every function that can be reached.

A function is specialised for the types of its arguments, as an `Instance`. Where its paths meet
there is a `Node`, whose block has a parameter for each live variable. To run a node is to write its
operations for the types known so far. It is run again whenever one that it relied on has widened:
a parameter's, a callee's result, or a field's. When no node waits, what was last written is right.
"""

import inspect
import math
from collections.abc import Callable, Hashable, Sequence
from types import CellType, CodeType
from typing import Any, NamedTuple

from brushfire.compiler.frontend.constants import Constants
from brushfire.compiler.ir.form import Block, Function, Op, Value
from brushfire.compiler.library.protocols import Statics
from brushfire.compiler.library.table import (
    INLINING,
    MACHINE,
    REGION_FILES,
    REGION_STAND_INS,
    STAND_INS,
)
from brushfire.compiler.program.budget import Budget
from brushfire.compiler.program.classes import CONTAINER_FILES, is_dataclass_code
from brushfire.compiler.program.definitions import Variable
from brushfire.compiler.program.moments import Moment
from brushfire.compiler.program.refusals import Obstacle, Refusal
from brushfire.compiler.program.routine import routine_of
from brushfire.compiler.types.heap import Heap
from brushfire.compiler.types.records import Generator
from brushfire.compiler.types.scalars import BOOL, Type

START = -1  # stands for the instruction of a function's first node
_DEEPEST_CALLS, _DEEPEST_VALUE = 70, 20
_MOST_STEPS = 600_000


class Settings(NamedTuple):
    """How to compile.

    Attributes:
        slot: Which word, at the address in the first argument, has the address of the context.
        is_unbounded: Whether integers may have any size. Otherwise an overflow stops the code.
        defers: Whether what is pure and does not compile is refused only if its result is used.
        allowance: The seconds of work beyond which compiling is `Postponed`.
        is_thorough: Whether longer loops are unrolled, and LLVM runs all its usual passes.
        trusts_order: Whether constant sets may be relied on to keep the order that they have now.
        varying: Cells whose contents are data, so that the code can serve other closures too.
        moment: The data of a region, which may change what lies outside it. Rules have none.
        varying_names: The variables of a region that are never taken for constants.
        lists_all: Whether to go on past an obstacle in a region, where it would stop.
    """

    slot: int = 0
    is_unbounded: bool = False
    defers: bool = False
    allowance: float = math.inf
    is_thorough: bool = False
    trusts_order: bool = True
    varying: Sequence[CellType] = ()
    moment: Moment | None = None
    varying_names: frozenset[str] = frozenset()
    lists_all: bool = False


class TooLong(Exception):
    """There is more to compile than could be worth it. It may say where values nest without end."""


def is_library(namespace: dict[str, Any]) -> bool:
    """Tell whether some globals are those of the compiler's own Python."""
    name = str(namespace.get("__name__"))
    return "__library__" in namespace or name.startswith("brushfire.compiler.")


class Node:
    """A place where paths meet. Its parameters are the variables in some `slots`, then the stack.

    There is one for each `key`, which says how far any unrolled loops have come.
    """

    def __init__(self, instance: "Instance", at: int, key: Hashable, slots: list[int]) -> None:
        self.instance, self.at, self.key, self.slots = instance, at, key, slots
        self.block, self.rank = Block(), (at, len(instance.nodes))
        self.obstacle: Obstacle | None = None

    def wake(self) -> None:
        """Have this node run again."""
        self.instance.waiting[self] = None
        self.instance.solver.waiting[self.instance] = None


class Instance(Function):
    """A function while its types are being found.

    Attributes:
        caller: The one that first called it.
        origin: The file and the line of the user's own that led to that call.
        is_anonymous: Whether its lines mean nothing to the user, so that the caller's are blamed.
        obstacle: Why an anonymous one does not compile.
        sites: The type of what each of its instructions allocates.
        refusals: The instructions that depend on the order of a set.
        checks: What the ledger of each loop over a set checks, if it needs one.
        allocates: Whether it has any such site, or its anonymous callees do.
    """

    def __init__(
        self,
        solver: "Solver",
        code: CodeType,
        namespace: dict[str, Any],
        caller: "Instance | None",
        origin: tuple[str, int],
    ) -> None:
        super().__init__(code, is_library(namespace), INLINING.get(code))
        self.solver, self.namespace, self.caller, self.origin = solver, namespace, caller, origin
        self.routine = routine_of(code, namespace, solver.is_region and not self.is_library)
        is_generated = is_dataclass_code(code)
        self.is_anonymous = self.is_library or is_generated or code.co_filename in solver.files
        is_inner = caller is not None and caller.is_machine and code in caller.code.co_consts
        self.is_machine: bool = code in MACHINE or is_inner
        self.depth: int = caller.depth + 1 if caller else 0
        self.generator = Generator(self) if code.co_flags & inspect.CO_GENERATOR else None
        self.nodes: dict[Hashable, Node] = {}
        self.waiting: dict[Node, None] = {}
        self.callers: dict[Node, None] = {}
        self.sites: dict[Hashable, Heap] = {}
        self.obstacle: Obstacle | None = None
        self.arguments: tuple[Type, ...] = ()
        self.refusals: dict[int, Obstacle] = {}
        self.checks: dict[int, int] = {}
        self.allocates = self.is_running = False

    @property
    def start(self) -> Node:
        """The node at which a call begins."""
        return self.nodes[START, ()]

    def arrive(self, at: int, key: Hashable, slots: list[int], kinds: Sequence[Type]) -> Node:
        """Return the node for an instruction, widened to hold variables of some types."""
        if (node := self.nodes.get((at, key))) is None:
            node = self.nodes[at, key] = Node(self, at, key, slots)
            node.block.parameters = list(map(Value, kinds))
            node.wake()
            return node
        for parameter, kind in zip(node.block.parameters, kinds, strict=True):
            if kind is not (old := parameter.type):
                parameter.type = self.solver.lattice.join(old, kind)
                if parameter.type.depth > old.depth > _DEEPEST_VALUE:
                    place = self.code.co_filename, self.routine.ops[max(at, 0)].line
                    raise TooLong(*self.origin if self.is_anonymous else place)
                if parameter.type is not old:
                    node.wake()
        return node

    def may_return(self, kind: Type) -> None:
        """Widen the type of the result."""
        old, self.returns = self.returns, self.solver.lattice.join(self.returns, kind)
        if self.returns is not old:
            self.wake_callers()

    def may_raise(self, error: type) -> None:
        """Add to the exceptions that can leave the function."""
        if error not in self.raises:
            self.raises[error] = None
            self.wake_callers()

    def wake_callers(self) -> None:
        """Have the nodes that call this function run again."""
        callers, self.callers = self.callers, {}
        for node in callers:
            node.wake()

    def wake_all(self) -> None:
        """Have all the nodes of this function run again."""
        for node in self.nodes.values():
            node.wake()

    def is_within(self, other: "Instance") -> bool:
        """Tell whether this is another instance, or was first called by way of it."""
        inner: Instance | None = self
        while inner and inner is not other:
            inner = inner.caller
        return inner is not None

    def arrange(self) -> None:
        """A generator's function begins by going to where the generator was paused."""
        if self.generator:
            self.entry = block = Block([state := Value(self.generator)])
            for place, (point, variables) in enumerate(self.generator.points.items(), 1):
                if place < len(self.generator.points):
                    test, here, onward = Op("paused_at", [state], BOOL, point), Block(), Block()
                    block.ops += [test, Op("branch", [test], detail=(here, onward))]
                else:
                    here = onward = block
                kinds = enumerate(parameter.type for _, parameter in variables)
                saved = [Op("saved", [state], kind, (point, at)) for at, kind in kinds]
                here.ops, block = [*saved, Op("jump", saved, detail=point)], onward
        super().arrange()


class Solver:
    """One program's instances. `run` writes the operations of a node.

    Attributes:
        files: Those of the standard library that are compiled as they are.
        folded: The variables of a region that it takes for constants, other than definitions.
    """

    def __init__(self, settings: Settings, run: Callable[[Node], None]) -> None:
        self.settings, self._run = settings, run
        self.watches = Budget(settings.allowance)
        self.is_region = settings.moment is not None
        self.stand_ins = STAND_INS | REGION_STAND_INS if self.is_region else STAND_INS
        self.files = {*CONTAINER_FILES, *(REGION_FILES if self.is_region else ())}
        self.folded: dict[Variable, Any] = {}
        self.constants = Constants(settings.moment or self.watches, settings.varying)
        self.lattice = self.constants.lattice
        self.statics = Heap(Statics)  # also holds the facts about the whole program
        self.waiting: dict[Instance, None] = {}
        self.memo: dict[Hashable, Any] = {}  # what must be the same object each time a node runs
        self._instances: dict[Hashable, Instance] = {}
        self._steps = 0

    def begin(self, settings: Settings) -> None:
        """Get ready for one more entry, with an allowance of its own."""
        self.settings, self._steps = settings, 0
        self.watches.allowance, self.watches.effort = settings.allowance, 0.0

    def specialise(
        self,
        code: CodeType,
        namespace: dict[str, Any],
        kinds: Sequence[Type],
        caller: Instance | None = None,
        site: Hashable = None,
        origin: tuple[str, int] = ("", 0),
    ) -> Instance:
        """Return the instance for some arguments and cells, with all that can be known of it yet.

        Instances are shared, but for the library's that return what they allocate: if all lists
        came from one place, they would all have one type of items.
        """
        kinds = tuple([each.leader if type(each) is Heap else each for each in kinds])
        key = id(code), id(namespace), kinds
        instance = self._instances.get(key) or self._instances.get((key, caller, site))
        if instance is None:
            instance = _recursive(code, namespace, kinds, caller)
            is_new = instance is None
            instance = instance or self._instance(code, namespace, kinds, caller, origin)
            self._begin(instance, kinds)
            self._drain(instance)
            is_own = instance.is_anonymous and instance.allocates and instance.returns.has_addresses
            is_own = is_own or (instance.is_library and not is_new)
            self._instances[(key, caller, site) if is_own else key] = instance
        self._drain(instance)
        return instance

    def _instance(
        self,
        code: CodeType,
        namespace: dict[str, Any],
        kinds: tuple[Type, ...],
        caller: Instance | None,
        origin: tuple[str, int],
    ) -> Instance:
        instance = Instance(self, code, namespace, caller, origin)
        if instance.depth > _DEEPEST_CALLS:
            raise Refusal.of("nests calls or values too deeply", "flatten them")
        instance.arguments = kinds
        return instance

    def _begin(self, instance: Instance, kinds: tuple[Type, ...]) -> None:
        count, cells = len(instance.routine.slots), len(instance.code.co_freevars)
        slots = [*range(len(kinds) - cells), *range(count - cells, count)]
        block = instance.arrive(START, (), slots, kinds).block
        if instance.generator:
            instance.generator.points[block] = list(zip(slots, block.parameters, strict=True))
        else:
            instance.entry = block

    def count(self, steps: int) -> None:
        """Count some instructions as translated."""
        self._steps += steps
        if self._steps > _MOST_STEPS:
            raise TooLong
        self.watches.step(steps)

    def _drain(self, instance: Instance) -> None:
        """Run an instance's nodes, the earliest first, unless that is going on already."""
        if instance.is_running or not instance.waiting:
            return
        instance.is_running = True
        while instance.waiting:
            node = min(instance.waiting, key=lambda each: each.rank)
            del instance.waiting[node]
            self._run(node)
        instance.is_running = False
        self.waiting.pop(instance, None)
        obstacle = next((node.obstacle for node in instance.nodes.values() if node.obstacle), None)
        if obstacle != instance.obstacle:
            instance.obstacle = obstacle
            instance.wake_callers()

    def solve(self) -> None:
        """Run nodes until none waits."""
        while self.waiting:
            self._drain(self.waiting.popitem()[0])


def _recursive(
    code: CodeType, namespace: dict[str, Any], kinds: tuple[Type, ...], caller: Instance | None
) -> Instance | None:
    """Return the instance that a call within it is to share, so that there is an end of them.

    The library's functions call themselves on the parts of a value, and need one for each type.
    """
    while caller:
        is_same = caller.code is code and caller.namespace is namespace
        if is_same and (not caller.is_anonymous or caller.arguments == kinds):
            return caller
        caller = caller.caller
    return None
