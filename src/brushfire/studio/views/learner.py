"""Views of a learner's own object, which call only the methods that the course lists."""

import threading
import time
from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from copy import copy, deepcopy
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from typing import Any, ClassVar, TypeVar
from weakref import WeakSet

import numpy as np
from numpy.typing import NDArray

from brushfire.formats.scene import Cells
from brushfire.runtime.checks import brief
from brushfire.runtime.errors import InvalidInput
from brushfire.studio import limits
from brushfire.studio.faults import fault_report
from brushfire.studio.following import Followed, Version
from brushfire.studio.protocol import Message
from brushfire.studio.views.player import Player
from brushfire.studio.views.record import Record
from brushfire.studio.views.undo import Measured, UndoStack
from brushfire.studio.watchdog import Stopped

T = TypeVar("T")
Advise = Callable[[Exception], list[str]]
Agent = tuple[str, tuple[int, int]]  # "human" or "zombie", and its cell

_BYTES_A_CELL = 32  # a guess at what a learner's lists take


@dataclass
class Shared:
    """The one object, and what all of its tabs know about it."""

    program: Followed[Any]
    version: Version[Any]  # the one that is shown, whose value is the object
    advise: Advise | None
    news: str | None = None  # what became of the last save
    fault: Message | None = None  # and what was wrong with it
    is_changed: bool = False  # since the program made it
    lock: threading.Lock = field(default_factory=threading.Lock)
    following: threading.Lock = field(default_factory=threading.Lock)
    views: "WeakSet[Learner]" = field(default_factory=WeakSet)
    history: Record = field(default_factory=Record)
    undo_stack: UndoStack[Measured] = field(default_factory=UndoStack)
    tick: int = 0
    # The agents when they were last looked at, and the fault of each that was out of place.
    agents: set[Agent] | None = None
    misplaced: dict[Agent, Message] = field(default_factory=dict)


@dataclass(frozen=True)
class Listing:
    """What one of the object's generators yields: cells, pairs off the grid, and a fault."""

    cells: Cells
    strays: list[tuple[int, int]]
    fault: Message | None = None

    def __len__(self) -> int:
        return len(self.cells) + len(self.strays)


@dataclass(frozen=True)
class _Position:
    """The grid, and the cells of each of a view's `LISTS`."""

    is_empty: list[list[bool]]
    lists: dict[str, list[list[int]]]


@dataclass(frozen=True)
class _Snapshot:
    """A copy of the object's attributes. Edits are told apart by how the object `looks`."""

    looks: tuple[bytes, tuple[int, ...]]
    tick: int
    attributes: dict[str, Any] = field(compare=False)
    history: Record = field(compare=False)
    misplaced: dict[Agent, Message] = field(compare=False)

    @property
    def nbytes(self) -> int:
        return _BYTES_A_CELL * len(self.looks[0])


class Learner(Player):
    """The object is read after every change, and whatever is wrong with it is put on the page.

    `LISTS` names each generator of cells that a position holds, and the method that adds to it.
    """

    LISTS: ClassVar[Mapping[str, str]] = {}

    def __init__(self, shared: Shared) -> None:
        super().__init__()
        self.shared, self.history = shared, shared.history
        self.undo_stack = shared.undo_stack
        self.shape = (1, 1)
        self.figures: tuple[int, ...] = (0, 0, 0)
        self._parts: Message = {"box": [0, 0, 1, 1], "terrain": np.ones(1, np.uint8)}
        self._is_stopping = False  # from a press of Stop until its turn among the actions
        self._stuck_on: Any = None  # the object, if its frame was stopped and no action followed
        with shared.lock:
            shared.views.add(self)
        shared.program.listen(self)

    @property
    def obj(self) -> Any:
        return self.shared.version.value

    @property
    def _is_held(self) -> bool:
        """Code that has just been stopped must not be started again unasked."""
        return self._is_stopping or self._stuck_on is self.obj

    @abstractmethod
    def read(self, is_empty: NDArray[np.bool_]) -> Message:
        """Return the rest of a frame, given the grid."""

    @abstractmethod
    def census(self) -> tuple[int, ...]:
        """Return the figures to chart, as they are now."""

    @abstractmethod
    def update(self) -> None:
        """Have the object take one step."""

    @abstractmethod
    def paint(self, tool: str, cells: Cells) -> None:
        """Apply a stretch of a stroke."""

    def clear(self) -> None:
        self.obj.clear()

    def legal(self, cells: Cells, is_empty: NDArray[np.bool_]) -> Cells:
        """Return those cells of a list that may be where they are."""
        return cells

    def interrupt(self) -> None:
        self._is_stopping = True
        super().interrupt()

    def perform(self, name: object, arguments: Message) -> Message | None:
        if name == "cancel":
            self._is_stopping = False
        elif self._is_stopping and name != "set":
            return None  # it was waiting behind the call that was stopped
        elif name not in self.READ_ONLY:
            self._stuck_on = None
            self._follow()
        return super().perform(name, arguments)

    def call(self, work: Callable[[], T]) -> T:
        """Run the learner's code, which can be stopped, and which one tab at a time may run."""

        def measured() -> T:
            if self._is_held:
                raise Stopped("your code was stopped")
            shape = self.obj.get_grid_height(), self.obj.get_grid_width()
            limits.check_shape("the grid", shape)
            self.shape = shape
            return work()

        with self.shared.lock:
            try:
                return self.watchdog.run(measured)
            except Exception as error:
                self._advise(error)
                raise

    def change(self, work: Callable[[], object]) -> None:
        """Run code that may change the object, and have every tab show it."""
        try:
            self.call(work)
        finally:
            with self.shared.lock:
                self.shared.is_changed = True
                views = list(self.shared.views)
            for view in views:
                view.wake()

    def _advise(self, error: Exception) -> Exception:
        for line in self.shared.advise(error) if self.shared.advise else ():
            error.add_note(line)
        return error

    def listing(self, method: str) -> Listing:
        """Read one of the object's generators. What is wrong with one item spoils no other."""
        items: list[Any] = []
        fault = None
        try:
            found = getattr(self.obj, method)()
            if not isinstance(found, Iterable):
                words = f"{method}() gave {brief(found)}: it should yield (row, col) pairs"
                raise InvalidInput(words)
            items.extend(islice(found, limits.MOST_AGENTS + 1))
            limits.check_count(f"cells from {method}()", len(items), limits.MOST_AGENTS)
        except Exception as error:
            fault = fault_report(self._advise(error))
        cells, strays = [], []
        for item in items:
            is_pair = isinstance(item, tuple | list | np.ndarray) and len(item) == 2
            if not (is_pair and all(isinstance(at, int | np.integer) for at in item)):
                words = f"{method}() gave {brief(item)}, which is not a (row, col) pair"
                fault = fault or {"error": words}
            elif all(0 <= at < side for at, side in zip(item, self.shape, strict=True)):
                cells.append(item)
            else:
                strays.append((int(item[0]), int(item[1])))
        return Listing(np.array(cells, np.int64).reshape(-1, 2), strays, fault)

    def tick(self, work: Callable[[], None]) -> None:
        """Do some work that ends a tick."""

        def counted() -> None:
            work()
            self.shared.tick += 1

        self.change(counted)

    def step(self) -> None:
        self.tick(self.update)

    def record(self) -> None:
        self.figures = self.call(self.census)
        super().record()

    def counts(self) -> tuple[int, ...]:
        return self.shared.tick, *self.figures

    def do_clear(self) -> None:
        def start_again() -> None:
            self.clear()
            self.shared.tick = 0
            self.forget()

        self.pause()
        self.change(start_again)

    def do_paint(self, tool: Any, start: Any, end: Any) -> None:
        self.change(partial(self.paint, tool, self.brushed(start, end, self.shape)))

    def snapshot(self) -> _Snapshot | None:
        """The listed methods cannot take an agent back, so the attributes are copied."""
        shared = self.shared

        def take() -> _Snapshot:
            looks = self.empty_cells().tobytes(), self.census()
            attributes = deepcopy(vars(self.obj), {id(self.obj): self.obj})
            return _Snapshot(looks, shared.tick, attributes, copy(self.history), shared.misplaced)

        try:
            return self.call(take)
        except Exception:  # an object that cannot be copied can still be edited
            return None

    def return_to(self, snapshot: _Snapshot) -> None:
        def put_back() -> None:
            vars(self.obj).clear()
            vars(self.obj).update(snapshot.attributes)
            self.shared.tick, self.shared.misplaced = snapshot.tick, snapshot.misplaced
            self.history.become(snapshot.history)

        self.change(put_back)

    def frame(self) -> Message:
        earlier = self._parts.get("trouble")
        if not self._is_stopping:
            self._follow()
        try:
            if not self._is_held:
                self.call(self._read)
        except Exception as error:
            self._stuck_on = self.obj if isinstance(error, Stopped) else None
            self._parts = self._parts | {"trouble": fault_report(error)}
        if self._parts.get("trouble") not in (None, earlier):
            self.pause()
        own = {
            "isLearner": True,
            "epoch": str(self.shape),
            "news": self.shared.news,
            "trouble": self.shared.fault or self._parts.get("trouble"),
        }
        return super().frame() | self._parts | own

    def _follow(self) -> None:
        """Take up the last save of the learner's program, unless some tab has done so."""
        shared = self.shared
        with shared.following:
            if (latest := shared.program.latest) is not shared.version:
                self.pause()
                shared.fault = latest.fault
                if latest.value is self.obj:
                    shared.version, outcome = latest, "The last good version stays."
                else:
                    outcome = self._take_up(latest)
                shared.news = f"Your program was read again at {time.strftime('%X')}. {outcome}"

    def _take_up(self, version: Version[Any]) -> str:
        """Go on with a new object, from the old one's position if that can be. Say which."""
        shared, position, self._stuck_on = self.shared, None, None
        if shared.is_changed:
            with suppress(Exception):  # the fault in the old object may be what has been mended
                position = self.call(self._position)
        with shared.lock:
            shared.version, shared.agents, shared.misplaced = version, None, {}
            self.undo_stack.past, self.undo_stack.future = [], []  # copies of the old object
        try:
            if position and self.call(partial(self._place, position)):
                return "The position is kept."
        except Exception as error:
            shared.fault = fault_report(error)
        shared.tick, shared.is_changed = 0, False
        self.forget()
        return "The position did not fit it." if position else "This is its own start."

    def _position(self) -> _Position:
        is_empty = self.empty_cells()
        lists = {name: self.legal(self.listing(name).cells, is_empty) for name in self.LISTS}
        return _Position(is_empty.tolist(), {name: cells.tolist() for name, cells in lists.items()})

    def _place(self, position: _Position) -> bool:
        """Set up a position by the object's own methods, and say whether it then has it."""
        is_empty = np.array(position.is_empty)
        if is_empty.shape != self.shape:
            return False
        self.clear()
        self.fill(np.argwhere(~is_empty), is_full=True)
        for name, cells in position.lists.items():
            for row, col in cells:
                getattr(self.obj, self.LISTS[name])(row, col)
        return self._position() == position

    def _read(self) -> None:
        is_empty = self.empty_cells()
        # The grid is shown even if the rest cannot be read.
        self._parts = {"box": [0, 0, *self.shape], "terrain": is_empty.view(np.uint8)}
        self.figures = self.census()
        self._parts |= self.read(is_empty)

    def empty_cells(self) -> NDArray[np.bool_]:
        """Ask the object about each of its cells."""
        rows, cols = map(range, self.shape)
        return np.array([[bool(self.obj.is_empty(row, col)) for col in cols] for row in rows])

    def fill(self, cells: Cells, is_full: bool) -> None:
        """Make cells full or empty."""
        for row, col in cells.tolist():
            (self.obj.set_full if is_full else self.obj.set_empty)(row, col)
