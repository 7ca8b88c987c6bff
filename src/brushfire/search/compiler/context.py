"""The state of one translation."""

import itertools
import os
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn

from brushfire.search.compiler import ir, status
from brushfire.search.compiler.refusals import DeadEnd, Obstacle, Refusal
from brushfire.search.compiler.values import Const, Record, Value
from brushfire.search.compiler.world import World
from brushfire.search.states.classes import CONTAINER_FILES
from brushfire.search.states.tree import Type

if TYPE_CHECKING:
    from brushfire.search.compiler.caches import Cache
    from brushfire.search.compiler.order import Unordered

PRELUDE = os.path.join(os.path.dirname(__file__), "prelude")  # noqa: PTH118, PTH120 (a prefix)
NARROW_BITS, WIDE_BITS = 64, 256
OVERFLOW = "an integer grew too large"
STRAY_ITEM = "a set met an item that no state has held"
NEW_KEY = "a defaultdict that the rules also search gained a key"
INSPECTS = "inspects"  # a fact: the rules catch errors, or ask for a class or an identity
SIGNS = "signs"  # a fact: the rules can tell -0.0 from 0.0
CHANGED_STATE = "changes a state in place: change a copy of it, or put it back as it was"
ALIASED = "a state held one list or object twice"


class Mode(Enum):
    """What to do about something that does not compile."""

    STRICT = auto()
    LABELS = auto()  # carry it along, as it may be only a label
    EXPLAIN = auto()  # note it, and look for more


class Settings(NamedTuple):
    """How to translate. `unrolling` is the most instructions that one loop may be unrolled into."""

    bits: int = NARROW_BITS
    has_masks: bool = True
    unrolling: int = 0
    may_split: bool = False
    mode: Mode = Mode.STRICT


@dataclass
class Plans:
    """What one pass over the rules has learnt for the next."""

    sites: dict[Hashable, int] = field(default_factory=dict)
    boxes: dict[Hashable, Type] = field(default_factory=dict)
    box_leaders: dict[Hashable, Hashable] = field(default_factory=dict)
    signatures: dict[Hashable, Type] = field(default_factory=dict)
    loops: dict[Hashable, dict[Hashable, tuple[Type, Type]]] = field(default_factory=dict)
    copies: set[Hashable] = field(default_factory=set)  # the sites of the things in states
    facts: set[Hashable] = field(default_factory=set)
    sought: Value | None = None

    def lasting(self) -> "Plans":
        """Return what will hold for a wider type of states too."""
        boxes, leaders = dict(self.boxes), dict(self.box_leaders)
        return Plans(dict(self.sites), boxes, leaders, {}, {}, set(self.copies), set(self.facts))


class Unit:
    """One pass over the functions that are compiled together. If it `is_stale`, another follows."""

    def __init__(
        self,
        number: int,
        settings: Settings,
        world: World,
        plans: Plans,
        call: Callable[..., Value],
    ) -> None:
        self.call = call  # `calls.call`, which the operations beneath it need too
        self.number, self.settings, self.world, self.plans = number, settings, world, plans
        self.functions: dict[Hashable, ir.Function] = {}
        self.declarations: dict[str, None] = {}
        self.namespaces: dict[int, dict[str, Any]] = {}
        self.faults: dict[Obstacle, int] = {}
        self.obstacles: dict[Obstacle, None] = {}
        self.caches: dict[Cache, None] = {}
        self.hints: dict[Type, Type] = {}
        self.key_hints: dict[Type, Type] = {}
        self.clock = itertools.count(1)
        self.memos = self.steps = 0
        self.may_borrow = False
        self.is_stale = self.iterates_sets = self.has_labels = self.has_floats = False

    def learn(self, fact: Hashable) -> None:
        """Record something that what has been translated so far did not know."""
        if fact not in self.plans.facts:
            self.plans.facts.add(fact)
            self.is_stale = True


@dataclass(eq=False, slots=True)
class Activation:
    """One call in the chain that leads to the instruction being translated."""

    filename: str
    line: int
    caller: "Activation | None" = None
    frame: Any = None
    site: Hashable = None
    at: int = 0


class Context:
    """The function being written, and the variables on the current path."""

    def __init__(self, unit: Unit, code: ir.Function, root: Activation) -> None:
        self.unit, self.code, self.activation = unit, code, root
        self.world, self.plans, self.bits = unit.world, unit.plans, unit.settings.bits
        self.int = f"i{self.bits}"
        self.limits = -(1 << self.bits - 1), (1 << self.bits - 1) - 1
        self.variables: dict[Hashable, Value] = {}
        self.loops: list[int] = []  # when each loop round here began, by the unit's clock
        self.unordered: list[Unordered] = []
        self.loaded: dict[int, tuple[Value, Type, str]] = {}  # values that lie in slots already
        self.is_updating = False  # `counts[key] += n` is being translated
        self.narrowings: dict[str, tuple[Value, ...]] = {}  # a value, if a test holds, and if not
        self.counters: dict[Hashable, Type] = {}  # what the `for` that is beginning will write
        self.visited: set[int] = set()  # the constants that the walk may have met
        self.visit = 0  # the walk over lists and objects that is going on, by the unit's clock
        self.universes: list[tuple[Any, ...]] = []  # those of the sets in states
        self.may_split: Value | None = None  # the state, while it may be sought in
        self.places: dict[tuple[int, Value], Value] = {}  # known results of `index`

    def beside(self, code: ir.Function, root: Activation) -> "Context":
        """Return the context for another function of the same unit."""
        other = Context(self.unit, code, root)
        other.universes = self.universes
        return other

    def call(self, function: Any, /, *arguments: Value, **named: Value) -> Value:
        """Translate a call. The function is a value, or else a Python object."""
        return self.unit.call(self, function, *arguments, **named)

    def _catcher(self, error: type | None = None) -> Any:
        call: Activation | None = self.activation
        while call and call.frame:
            if call.frame.routine.ops[call.at].handler:
                return call.frame
            if error is StopIteration and call.frame.is_generator:
                break
            call = call.caller
        return None

    def is_caught(self) -> bool:
        """Tell whether a `try` of the rules lies around the current instruction."""
        return self._catcher() is not None

    def throw(self, error: type) -> NoReturn:
        """Raise an exception: to a handler in the rules, or else by handing over to Python."""
        if frame := self._catcher(error):
            frame.catch(error)
            raise DeadEnd
        self.fail(f"{error.__name__} was raised")

    def obstacle(self, reason: str, remedy: str = "") -> Obstacle:
        """Return something to say about the innermost line that is the user's own."""
        call = self.activation
        while call.caller and call.filename.startswith((PRELUDE, "<string>", *CONTAINER_FILES)):
            if not call.caller.line:
                break
            call = call.caller
        return Obstacle(call.filename, call.line, reason, remedy)

    def site(self, detail: Hashable = None) -> int:
        """Identify the current instruction, together with the calls that led to it."""
        sites = self.plans.sites
        return sites.setdefault((self.activation.site, self.activation.at, detail), len(sites))

    def refuse(self, reason: str, remedy: str, is_effect: bool = False) -> NoReturn:
        """Give up on compiling."""
        raise Refusal(self.obstacle(reason, remedy), is_effect)

    def fault(self, reason: str) -> int:
        """Return the status that hands the current state over to Python."""
        faults, first = self.unit.faults, self.unit.number * status.FAULTS_FOR_A_UNIT
        return faults.setdefault(self.obstacle(reason), first + status.FIRST_FAULT + len(faults))

    def guard(self, bad: str, reason: str) -> None:
        """Hand over to Python if a condition holds."""
        if bad != "false":
            self.code.exit_if(bad, self.fault(reason))

    def fail(self, reason: str) -> NoReturn:
        """Hand over to Python whenever this path is taken."""
        self.code.do(f"ret i32 {self.fault(reason)}")
        raise DeadEnd

    def use(self, declaration: str) -> None:
        """Add a declaration or a definition to the unit, unless it is there."""
        self.unit.declarations[declaration] = None

    def intrinsic(self, result: str, name: str, *operands: str) -> str:
        """Call one of LLVM's own functions. Each operand begins with its type."""
        kinds = ", ".join(operand.split()[0] for operand in operands)
        self.use(f"declare {result} @llvm.{name}({kinds})")
        return self.code.get(f"call {result} @llvm.{name}({', '.join(operands)})")

    def record(
        self,
        kind: Any,
        items: "list[Value] | tuple[Value, ...]",
        names: tuple[str, ...] | None = None,
    ) -> Value:
        """Make a value of separate parts. A tuple or a string of constants is a constant."""
        if kind in _FROM_CONSTANTS:
            known = [item.value for item in items if type(item) is Const]
            if len(known) == len(items):
                return Const(_FROM_CONSTANTS[kind](known))
        self.code.lines.append(anchor := ir.Lines())
        return Record(kind, tuple(items), anchor, {}, names)


_FROM_CONSTANTS: dict[Any, Callable[[list[Any]], Any]] = {
    tuple: tuple,
    bytes: bytes,
    str: lambda codes: "".join(map(chr, codes)),
    complex: lambda parts: complex(*parts),
    slice: lambda parts: slice(*parts),
}
