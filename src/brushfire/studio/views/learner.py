"""Views of a learner's own object, which call only the methods that the course lists."""

import threading
from abc import abstractmethod
from collections.abc import Callable, Iterable
from copy import copy, deepcopy
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from typing import Any, TypeVar
from weakref import WeakSet

import numpy as np
from numpy.typing import NDArray

from brushfire.formats.scene import Cells
from brushfire.runtime.checks import brief, one_of
from brushfire.runtime.errors import InvalidInput
from brushfire.studio import limits
from brushfire.studio.faults import fault_report
from brushfire.studio.protocol import Message
from brushfire.studio.views.player import Player
from brushfire.studio.views.record import Record
from brushfire.studio.views.undo import Measured, UndoStack
from brushfire.studio.views.wildfire import BURNING, COLD

T = TypeVar("T")
Advise = Callable[[Exception], list[str]]
Agent = tuple[str, tuple[int, int]]  # "human" or "zombie", and its cell

_BYTES_A_CELL = 32  # a guess at what a learner's lists take


@dataclass
class Shared:
    """The one object, and what all of its tabs know about it."""

    obj: Any
    advise: Advise | None
    lock: threading.Lock = field(default_factory=threading.Lock)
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
    """The object is read after every change, and whatever is wrong with it is put on the page."""

    def __init__(self, shared: Shared) -> None:
        super().__init__()
        self.obj, self.shared, self.history = shared.obj, shared, shared.history
        self.undo_stack = shared.undo_stack
        self.shape = (1, 1)
        self.figures: tuple[int, ...] = (0, 0, 0)
        self._parts: Message = {"box": [0, 0, 1, 1], "terrain": np.ones(1, np.uint8)}
        with shared.lock:
            shared.views.add(self)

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

    def call(self, work: Callable[[], T]) -> T:
        """Run the learner's code, which can be stopped, and which one tab at a time may run."""

        def measured() -> T:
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
        try:
            self.call(self._read)
        except Exception as error:
            self._parts = self._parts | {"trouble": fault_report(error)}
        if self._parts.get("trouble") not in (None, earlier):
            self.pause()
        return super().frame() | self._parts | {"isLearner": True, "epoch": str(self.shape)}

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


class LearnerWildfire(Learner):
    """A `WildFire`, of which a step takes one cell from the boundary."""

    def update(self) -> None:
        if self.obj.boundary_size():
            self.obj.update_boundary()

    def ending(self) -> str | None:
        try:
            is_burning = self.call(self.obj.boundary_size)
        except Exception:  # the next step will meet it too, and report it
            return None
        return None if is_burning else "The boundary is empty. Ignite a cell."

    def clear(self) -> None:
        self.obj.clear()
        for _ in range(self.obj.boundary_size()):
            self.obj.dequeue_boundary()

    def paint(self, tool: str, cells: Cells) -> None:
        for row, col in cells.tolist():
            if self.obj.is_empty(row, col):
                self.obj.set_full(row, col)
                self.obj.enqueue_boundary(row, col)

    def read(self, is_empty: NDArray[np.bool_]) -> Message:
        shades = np.where(is_empty, 0, COLD).astype(np.uint8)
        boundary = self.listing("fire_boundary")
        shades[boundary.cells[:, 0], boundary.cells[:, 1]] = BURNING
        burnt = int(np.count_nonzero(shades == COLD))
        parts: Message = {"terrain": np.ones_like(shades), "shade": shades, "burnt": burnt}
        if boundary.fault or boundary.strays:
            parts["trouble"] = boundary.fault or {
                "error": f"fire_boundary() gave {brief(boundary.strays[0])}, which is off the grid"
            }
        return parts

    def census(self) -> tuple[int, ...]:
        return (len(self.listing("fire_boundary")),)


class LearnerLife(Learner):
    """A `GameOfLife`."""

    def update(self) -> None:
        self.obj.update_gol()

    def paint(self, tool: str, cells: Cells) -> None:
        self.fill(cells, one_of("tool", tool, ("draw", "erase")) == "draw")

    def census(self) -> tuple[int, ...]:
        return (int(np.count_nonzero(~self.empty_cells())),)

    def read(self, is_empty: NDArray[np.bool_]) -> Message:
        board = [0, 0, *self.shape]
        return {"board": board, "window": [*board, 1], "alive": (~is_empty).view(np.uint8)}
