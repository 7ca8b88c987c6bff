"""Views of a learner's own object, which call only the methods that the course lists."""

import sys
from abc import abstractmethod
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from functools import partial
from itertools import islice
from typing import Any, ClassVar, TypeVar

import numpy as np
from numpy.typing import NDArray

from brushfire.formats.scene import Cells
from brushfire.runtime.checks import brief, one_of
from brushfire.runtime.errors import InvalidInput
from brushfire.studio import limits
from brushfire.studio.faults import fault_report
from brushfire.studio.protocol import Message
from brushfire.studio.views.ground import among, shade
from brushfire.studio.views.player import Player
from brushfire.studio.views.wildfire import BURNING, COLD
from brushfire.studio.views.zombies import OVERLAY, crowd

T = TypeVar("T")
Advise = Callable[[Exception], list[str]]


class Learner(Player):
    """The object is read after every change, and whatever is wrong with it is put on the page."""

    def __init__(self, obj: Any, lock: AbstractContextManager[Any], advise: Advise | None) -> None:
        super().__init__()
        self.obj, self._lock, self._advise = obj, lock, advise
        self.tick = 0
        self.shape = (1, 1)
        self.figures: tuple[int, ...] = (0, 0, 0)
        self._parts: Message = {"box": [0, 0, 1, 1], "terrain": np.ones(1, np.uint8)}

    @abstractmethod
    def read(self, is_empty: NDArray[np.bool_]) -> Message:
        """Return the rest of a frame, given the grid, and bring `figures` up to date."""

    @abstractmethod
    def update(self) -> None:
        """Have the object take one step."""

    @abstractmethod
    def paint(self, tool: str, cells: Cells, pressed: tuple[int, int] | None) -> None:
        """Apply a stretch of a stroke. `pressed` is given for the first."""

    def clear(self) -> None:
        self.obj.clear()

    def call(self, work: Callable[[], T]) -> T:
        """Run the learner's code, which can be stopped, and which one tab at a time may run."""
        with self._lock:
            try:
                return self.watchdog.run(work)
            except Exception as error:
                for line in self._advise(error) if self._advise else ():
                    error.add_note(line)
                raise

    def cells(self, method: str) -> Cells:
        """Return what one of the object's generators yields, provided that it is cells."""
        found = getattr(self.obj, method)()
        if not isinstance(found, Iterable):
            raise InvalidInput(f"{method}() gave {brief(found)}: it should yield (row, col) pairs")
        listed = list(islice(found, limits.MOST_AGENTS + 1))
        limits.check_count(f"cells from {method}()", len(listed), limits.MOST_AGENTS)
        for cell in listed:
            is_pair = isinstance(cell, tuple | list | np.ndarray) and len(cell) == 2
            if not (is_pair and all(isinstance(at, int | np.integer) for at in cell)):
                raise InvalidInput(f"{method}() gave {brief(cell)}, which is not a (row, col) pair")
            if not all(0 <= at < side for at, side in zip(cell, self.shape, strict=True)):
                raise InvalidInput(f"{method}() gave {brief(cell)}, which is off the grid")
        return np.array(listed, np.int64).reshape(-1, 2)

    def step(self) -> None:
        self.call(self.update)
        self.tick += 1

    def counts(self) -> tuple[int, ...]:
        return self.tick, *self.figures

    def do_clear(self) -> None:
        self.pause()
        self.call(self.clear)
        self.tick = 0
        self.forget()

    def do_paint(self, tool: Any, start: Any, end: Any, first: Any) -> None:
        cells = self.brushed(start, end, self.shape)
        self.call(partial(self.paint, tool, cells, (start[0], start[1]) if first else None))

    def frame(self) -> Message:
        try:
            self.call(self._read)
        except Exception as error:
            self._parts = self._parts | {"trouble": fault_report(error)}
        if self._parts.get("trouble"):
            self.pause()
        return super().frame() | self._parts | {"isLearner": True, "epoch": str(self.shape)}

    def _read(self) -> None:
        shape = self.obj.get_grid_height(), self.obj.get_grid_width()
        limits.check_shape("the grid", shape)
        rows, cols = map(range, shape)
        is_empty = np.array([[bool(self.obj.is_empty(row, col)) for col in cols] for row in rows])
        # The grid is shown even if the rest cannot be read.
        self.shape, self._parts = shape, {"box": [0, 0, *shape], "terrain": is_empty.view(np.uint8)}
        self._parts |= self.read(is_empty)

    def fill(self, cells: Cells, pressed: tuple[int, int] | None) -> None:
        """Make cells full, or empty if the stroke began on a full one."""
        if pressed:
            self.is_erasing = not self.obj.is_empty(*pressed)
        for row, col in cells.tolist():
            (self.obj.set_empty if self.is_erasing else self.obj.set_full)(row, col)


class LearnerZombies(Learner):
    """A `Zombie` or an `Apocalypse`."""

    DISPLAY: ClassVar = {**Player.DISPLAY, "overlay": OVERLAY}

    def _field(self, entity: str) -> Any:
        return self.obj.compute_distance_field(_constant(self.obj, entity))

    def _flee(self) -> None:
        self.obj.move_humans(self._field("ZOMBIE"))

    def _stalk(self) -> None:
        self.obj.move_zombies(self._field("HUMAN"))

    def do_flee(self) -> None:
        self.pause()
        self.call(self._flee)

    def do_stalk(self) -> None:
        self.pause()
        self.record()
        self.call(self._stalk)
        self.tick += 1

    def update(self) -> None:
        self._flee()
        self._stalk()

    def paint(self, tool: str, cells: Cells, pressed: tuple[int, int] | None) -> None:
        if one_of("tool", tool, ("wall", "human", "zombie")) == "wall":
            if pressed:
                self.is_erasing = not self.obj.is_empty(*pressed)
            taken = np.concatenate([self.cells("humans"), self.cells("zombies")])
            self.fill(cells if self.is_erasing else cells[~among(cells, taken)], None)
            return
        for row, col in cells[~among(cells, self.cells(f"{tool}s"))].tolist():
            if self.obj.is_empty(row, col):
                getattr(self.obj, f"add_{tool}")(row, col)

    def read(self, is_empty: NDArray[np.bool_]) -> Message:
        crowds = {"human": self.cells("humans"), "zombie": self.cells("zombies")}
        self.figures = (*map(len, crowds.values()), 0)
        parts = crowd(crowds["human"], crowds["zombie"], self.shape[1])
        for name, cells in crowds.items():
            for cell in cells[~is_empty[cells[:, 0], cells[:, 1]]][:1].tolist():
                words = (
                    f"A {name} is standing in the wall at {tuple(cell)}. A wall holds the largest "
                    f"distance in a field: check is_empty in move_{name}s before moving."
                )
                parts["trouble"] = {"error": words, "cell": cell}
        if overlay := self.display["overlay"]:
            self._parts |= parts
            distances = self._distances("ZOMBIE" if overlay == "zombies" else "HUMAN")
            parts |= shade(distances, is_empty & (distances < is_empty.size))
        return parts

    def _distances(self, entity: str) -> NDArray[np.float64]:
        field = self._field(entity)
        try:
            return np.array(field, np.float64).reshape(self.shape).clip(0)
        except (TypeError, ValueError):
            raise InvalidInput(
                f"compute_distance_field gave {brief(field)}: it should return "
                f"{self.shape[0]} lists of {self.shape[1]} numbers"
            ) from None


class LearnerWildfire(Learner):
    """A `WildFire`, of which a step takes one cell from the boundary."""

    def update(self) -> None:
        if self.obj.boundary_size():
            self.obj.update_boundary()

    def is_over(self) -> bool:
        return not self.call(self.obj.boundary_size)

    def clear(self) -> None:
        self.obj.clear()
        for _ in range(self.obj.boundary_size()):
            self.obj.dequeue_boundary()

    def paint(self, tool: str, cells: Cells, pressed: tuple[int, int] | None) -> None:
        for row, col in cells.tolist():
            if self.obj.is_empty(row, col):
                self.obj.set_full(row, col)
                self.obj.enqueue_boundary(row, col)

    def read(self, is_empty: NDArray[np.bool_]) -> Message:
        shades = np.where(is_empty, 0, COLD).astype(np.uint8)
        self._parts |= {"terrain": np.ones_like(shades), "shade": shades}
        boundary = self.cells("fire_boundary")
        shades[boundary[:, 0], boundary[:, 1]] = BURNING
        self.figures = (len(boundary),)
        return {"burnt": int(np.count_nonzero(shades == COLD))}


class LearnerLife(Learner):
    """A `GameOfLife`."""

    def update(self) -> None:
        self.obj.update_gol()

    def paint(self, tool: str, cells: Cells, pressed: tuple[int, int] | None) -> None:
        self.fill(cells, pressed)

    def read(self, is_empty: NDArray[np.bool_]) -> Message:
        self.figures = (int(np.count_nonzero(~is_empty)),)
        board = [0, 0, *self.shape]
        return {"board": board, "window": [*board, 1], "alive": (~is_empty).view(np.uint8)}


def _constant(obj: Any, name: str) -> Any:
    """Return the learner's own `HUMAN` or `ZOMBIE`, from the globals where their class was made.

    A file that is run is not always left in `sys.modules`, but its methods keep its globals.
    """
    for cls in type(obj).__mro__:
        method = vars(cls).get("compute_distance_field")
        others = (getattr(member, "__globals__", {}) for member in (method, *vars(cls).values()))
        for names in (*others, getattr(sys.modules.get(cls.__module__), "__dict__", {})):
            if name in names:
                return names[name]
    return name.lower()
