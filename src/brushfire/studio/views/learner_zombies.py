"""The view of a learner's zombie class, which says what put an agent out of place."""

import sys
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from brushfire.formats.scene import Cells
from brushfire.runtime.checks import brief, one_of
from brushfire.runtime.errors import InvalidInput
from brushfire.studio.protocol import Message
from brushfire.studio.views.ground import among
from brushfire.studio.views.learner import Agent, Learner
from brushfire.studio.views.player import Player
from brushfire.studio.views.shading import shade
from brushfire.studio.views.zombies import OVERLAY, crowd
from brushfire.studio.watchdog import Interrupted


class LearnerZombies(Learner):
    """A `Zombie` or an `Apocalypse`."""

    DISPLAY: ClassVar = {**Player.DISPLAY, "overlay": OVERLAY}
    LISTS: ClassVar = {"humans": "add_human", "zombies": "add_zombie"}

    def _watched(self, method: str, *arguments: object) -> Any:
        """Call a method, and put down to it each agent that it leaves out of place."""
        self._inspect(None)
        try:
            return getattr(self.obj, method)(*arguments)
        finally:
            self._inspect(method)

    def _inspect(self, method: str | None) -> None:
        """Find the agents in walls or off the grid. One that is new is the fault of `method`."""
        shared, agents, misplaced = self.shared, set(), {}
        for name in ("human", "zombie"):
            listing = self.listing(f"{name}s")
            cells = [(row, col) for row, col in listing.cells.tolist()]
            agents |= {(name, cell) for cell in cells}
            walled = [cell for cell in cells if not self.obj.is_empty(*cell)]
            for index, cell in enumerate([*listing.strays, *walled]):
                fault = shared.misplaced.get((name, cell))
                is_stray = index < len(listing.strays)
                misplaced[name, cell] = fault or self._blame((name, cell), is_stray, method)
        shared.agents, shared.misplaced = agents, misplaced

    def _blame(self, agent: Agent, is_stray: bool, method: str | None) -> Message:
        name, cell = agent
        if self.shared.agents is None:
            cause = "It began there: check the constructor, and the lists that it is given."
        elif method is None:
            cause = f"No move put it there: check add_{name} and {name}s."
        elif agent in self.shared.agents:
            cause = f"{method} made that cell full: mark cells on a grid of your own, not on self."
        elif method != f"move_{name}s":
            cause = f"{method} put it there, and should leave the {name}s alone."
        elif is_stray:
            cause = f"In {method}, choose among the grid's neighbours."
        else:
            cause = (
                "A wall holds the largest distance in a field: "
                f"check is_empty in {method} before moving."
            )
        if is_stray:
            return {"error": f"A {name} is off the grid, at {brief(cell)}. {cause}"}
        return {"error": f"A {name} is standing in the wall at {cell}. {cause}", "cell": cell}

    def _field(self, entity: str) -> Any:
        try:
            return self._watched("compute_distance_field", _constant(self.obj, entity))
        except Interrupted:
            self.display["overlay"] = None  # or else the next frame would call it again
            raise

    def _flee(self) -> None:
        self._watched("move_humans", self._field("ZOMBIE"))

    def _stalk(self) -> None:
        self._watched("move_zombies", self._field("HUMAN"))

    def do_flee(self) -> None:
        self.pause()
        self.change(self._flee)

    def do_stalk(self) -> None:
        self.pause()
        self.record()
        self.tick(self._stalk)

    def clear(self) -> None:
        self._watched("clear")

    def legal(self, cells: Cells, is_empty: NDArray[np.bool_]) -> Cells:
        return cells[is_empty[cells[:, 0], cells[:, 1]]]

    def census(self) -> tuple[int, ...]:
        return len(self.listing("humans")), len(self.listing("zombies")), 0

    def update(self) -> None:
        self._flee()
        self._stalk()

    def paint(self, tool: str, cells: Cells) -> None:
        if one_of("tool", tool, ("wall", "erase", "human", "zombie")) == "erase":
            self.fill(cells, is_full=False)
        elif tool == "wall":
            taken = np.concatenate([self.listing(who).cells for who in ("humans", "zombies")])
            self.fill(cells[~among(cells, taken)], is_full=True)
        else:
            for row, col in cells[~among(cells, self.listing(f"{tool}s").cells)].tolist():
                if self.obj.is_empty(row, col):
                    getattr(self.obj, f"add_{tool}")(row, col)

    def read(self, is_empty: NDArray[np.bool_]) -> Message:
        self._inspect(None)
        humans, zombies = self.listing("humans"), self.listing("zombies")
        parts = crowd(humans.cells, zombies.cells, self.shape[1])
        if fault := humans.fault or zombies.fault or next(iter(self.shared.misplaced.values()), {}):
            parts["trouble"] = fault
        if overlay := self.display["overlay"]:
            self._parts |= parts
            distances = self._distances("ZOMBIE" if overlay == "zombies" else "HUMAN")
            parts |= shade(distances, is_empty & (distances < is_empty.size))
        return parts

    def _distances(self, entity: str) -> NDArray[np.float64]:
        rows = self._field(entity)
        try:
            return np.array(rows, np.float64).reshape(self.shape).clip(0)
        except (TypeError, ValueError):
            raise InvalidInput(
                f"compute_distance_field gave {brief(rows)}: it should return "
                f"{self.shape[0]} lists of {self.shape[1]} numbers"
            ) from None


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
