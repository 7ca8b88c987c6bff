"""The places where regions begin. The user's code holds them as constants, and calls them."""

import ast
import operator
import sys
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import islice
from types import CellType, CodeType, FunctionType
from typing import TYPE_CHECKING, Any, Protocol

from brushfire.compiler.program.classes import codes_in
from brushfire.compiler.program.refusals import Obstacle
from brushfire.regions.extents import (
    ITEMS,
    PLACE,
    SHIFT,
    Extent,
    Statements,
    can_be_taken,
    obstacle_in,
)
from brushfire.regions.places import Place, Scope

if TYPE_CHECKING:
    from brushfire.regions.starts import Start

CALL, START, HEAD = "call", "start", "head"

_SEQUENCES = (range, list, tuple, str)


class Overtaken(BaseException):
    """Unwinds Python's frames as far as a site, whose region has been run natively."""


class Keeper(Protocol):
    """What a site tells of Python's progress."""

    def arrive(self, activation: "Activation", frame: Any, cells: dict[str, CellType]) -> None:
        """Hear that Python is at an armed site. This may raise `Overtaken`."""

    def land(self, site: "Site", frame: Any) -> bool:
        """Do `Site.land`."""


class Activation:
    """One run of a site's call, statement or loop. Its frame holds it for as long as that lasts."""

    __slots__ = (
        "__weakref__",
        "began",
        "frame",
        "items",
        "iterator",
        "misses",
        "shift",
        "site",
        "start",
        "walk",
    )

    def __init__(self, site: "Site") -> None:
        self.site, self.frame, self.began, self.misses = site, 0, 0.0, 0
        self.start: Start | None = None  # a checkpoint
        self.items: Any = None
        self.iterator: Any = None
        self.walk: Any = None  # the iterator over the items, which `iterator` may enumerate
        self.shift: int | None = None

    def __iter__(self) -> Iterator[Any]:
        return self.iterator  # type: ignore[no-any-return]

    def inputs(self) -> dict[str, Any]:
        """Return those of a `for` loop, at the start of its body."""
        if self.iterator is None:
            return {}
        place = len(self.items) - operator.length_hint(self.walk) - 1
        return {ITEMS: self.items, PLACE: place, SHIFT: self.shift}

    def skip(self, count: int) -> None:
        """Pass over some items of a `for` loop."""
        next(islice(self.iterator, count, count), None)


class Record:
    """What has been learnt about a site. Times are in seconds.

    Attributes:
        heat: How long Python has spent within it.
        loss: By how much entering it has lately cost more than it has saved.
        is_long: Whether it has been seen to run for long enough at a time to be worth entering.
        wants_code: Whether none of its `plans` fits.
        callers: The sites that it has been seen within.
        plans: Each `plans.Plan` that has been compiled for it.
        refusal: Why it is left to Python for good.
        stop: Why native code last gave it back to Python.
    """

    def __init__(self) -> None:
        self.heat = self.loss = self.native = self.armed_at = self.rests_until = 0.0
        self.checkpoint_seconds = 0.0
        self.entries = self.activations = self.compilations = self.passes = self.last_line = 0
        self.is_long = self.is_unbounded = self.was_cancelled = False
        self.wants_code = True
        self.plans: list[Any] = []
        self.callers: set[Site] = set()
        self.varying: frozenset[str] = frozenset()
        self.refusal: Obstacle | None = None
        self.stop: Obstacle | None = None


class Site:
    """The code around it tests `armed`, and for a `for` loop `tracks`, before it calls anything.

    Attributes:
        landing: What the handler around it catches: nothing, until it is overtaken.
        goes_on: Whether native code has just run some rounds of the loop, and stopped at its head.
        is_done: Whether native code has run this statement of a module.
        token: For a module, which has no variable to spare, its activation.
    """

    __slots__ = ("__dict__", "armed", "goes_on", "is_done", "landing", "token", "tracks")

    def __init__(self, keeper: Keeper, kind: str, code: CodeType, lines: range) -> None:
        self.keeper, self.kind, self.code, self.lines = keeper, kind, code, lines
        self.armed = self.tracks = True
        self.goes_on = self.is_done = False
        self.landing: Any = ()
        self.token: Any = None
        self.scope: Scope | None = None
        self.place: Place | None = None
        self.following: list[Site] = []  # those of the later statements in a module's block
        self.record, self.is_counted, self.is_decorated = Record(), False, False
        self.returned: list[Any] = []

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return Idle, ()

    @cached_property
    def extent(self) -> Extent | None:
        """Its region, unless that could never compile."""
        if self.scope is None or self.place is None:
            return Extent(self.code)
        if not can_be_taken(self.place.statement, self.scope):
            return None
        extent = Statements(self.scope, self.place, self.kind == HEAD, self.is_counted)
        return extent if extent.is_possible else None

    def obstacle(self) -> Obstacle:
        """Say why it has no `extent`."""
        assert self.scope is not None
        assert self.place is not None
        return obstacle_in(self.place.statement, self.scope)

    @cached_property
    def is_recursive(self) -> bool:
        """Whether it is the call of a function that names itself."""
        code = self.code
        names = (e for code in codes_in(code) for e in (*code.co_names, *code.co_freevars))
        return self.kind == CALL and code.co_name in names

    @property
    def runs_once(self) -> bool:
        """Whether it is a module's statement. Its line, which others may share, says too little."""
        return self.kind == START and self.scope is not None and self.scope.is_module

    @property
    def is_for(self) -> bool:
        """Whether it is the head of a `for` loop."""
        return (
            self.kind == HEAD and self.place is not None and type(self.place.statement) is ast.For
        )

    def arm(self, is_armed: bool = True) -> None:
        """Have Python call it at the next chance, or no more."""
        self.armed = self.tracks = is_armed

    def track(self, items: Any) -> Any:
        """Return what a `for` loop is to go over: if it can, something that knows its place."""
        self.tracks = False
        shift: Any = None
        iterator = walk = iter(items) if type(items) in _SEQUENCES else items
        if type(items) is enumerate:
            walk, shift = _recipe(items)
            if type(walk).__module__ != "builtins" or not hasattr(walk, "__setstate__"):
                return items
            items = _recipe(walk)[0]
        if type(items) not in _SEQUENCES or (type(items) is range and not _is_modest(items)):
            return iterator
        if "extent" in vars(self) and self.is_counted != (shift is not None):
            return iterator
        activation, self.is_counted, self.armed = Activation(self), shift is not None, True
        activation.items, activation.iterator, activation.walk = items, iterator, walk
        if shift is not None:
            activation.shift = shift - len(items) + operator.length_hint(walk)
        return activation

    def enter(self, token: Any, cells: Callable[[], object] | None) -> Any:
        """Tell the keeper that Python is here. `cells` holds those of the frame."""
        self.goes_on = False
        if type(token) is not Activation:
            if self.is_for:
                self.armed = False
                return token
            token = Activation(self)
        self.keeper.arrive(token, sys._getframe(1), cells_of(cells))  # type: ignore[arg-type]
        return token

    def land(self) -> bool:
        """Give Python all that native code has done. Return whether the function has returned."""
        return self.keeper.land(self, sys._getframe(1))


class Idle:
    """A site in code that has been sent to another process."""

    armed = tracks = goes_on = is_done = False
    landing = ()


def cells_of(function: FunctionType | None) -> dict[str, CellType]:
    """Return a function's cells by their names."""
    if function is None:
        return {}
    return dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))


def _recipe(iterator: Any) -> Any:
    return iterator.__reduce__()[1]


def _is_modest(numbers: range) -> bool:
    return max(abs(numbers.start), abs(numbers.stop), abs(numbers.step)) < 1 << 61
