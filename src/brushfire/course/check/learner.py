"""A learner's class, behind calls that catch its exceptions and its endless loops."""

import random
import sys
import traceback
from collections.abc import Callable, Iterable, Mapping
from types import FrameType, ModuleType
from typing import Any, NoReturn, TypeVar

from brushfire.course import advice, running
from brushfire.course.check.faults import Fault
from brushfire.course.check.scenes import Scene
from brushfire.runtime.checks import brief
from brushfire.runtime.tracebacks import is_users, users_frames

T = TypeVar("T")

# Loops are found by counting lines, not seconds, so that a slow machine gives the same verdict.
_LINES_TO_LOAD = 10_000_000
_LEAST_LINES, _MOST_LINES = 100_000, 5_000_000
_LINES_A_PAIR_OF_CELLS = 500
_LATER_EDITION = {"human": 6, "zombie": 7}


class Crash(Exception):
    """The learner's code raised an exception."""

    def __init__(self, fault: Fault) -> None:
        self.fault = fault


class Learner:
    """Holds the class and one simulation of it.

    An endless loop could catch an exception, so it is ended by `give_up`, which leaves the process.
    """

    def __init__(self, module: ModuleType, give_up: Callable[[Fault], NoReturn]) -> None:
        self._module, self._give_up = module, give_up
        self._class: Any = None
        self._simulation: Any = None
        self._scene: Scene | None = None
        self._doing = ""
        self._lines_left = 0

    def load(self, path: str, source: str, is_python2: bool) -> tuple[str | None, Fault | None]:
        """Run the file. Return its class's name and its error: it may have either, or both."""
        fault = None
        try:
            self._guarded(
                "running the file", lambda: running.execute(source, path, self._module, is_python2)
            )
        except Crash as crash:
            fault = None if isinstance(crash.__cause__, SystemExit) else crash.fault
        self._class = _zombie_class(self._module)
        return self._class and self._class.__name__, fault

    def build(self, scene: Scene) -> None:
        """Make a simulation. An empty one is made without lists, as the course's own line does."""
        self._scene = scene
        random.seed(repr(scene))
        lists = [list(scene.walls), list(scene.zombies), list(scene.humans)]
        arguments = (scene.height, scene.width, *(lists if any(lists) else ()))
        self._simulation = self._guarded("the constructor", lambda: self._class(*arguments))

    def call(self, method: str, *arguments: object) -> Any:
        """Call one of the simulation's methods, and return its result as numbers and lists."""
        return self._guarded(
            f"`{method}`", lambda: _plain(getattr(self._simulation, method)(*arguments))
        )

    def field(self, who: str) -> Any:
        """Ask for the field that spreads from each `"zombie"` or each `"human"`."""
        return self.call("compute_distance_field", self._constant(who))

    def repeats_a_row(self, who: str) -> bool:
        """Say whether one list stands for several rows of a field."""

        def work() -> bool:
            field = self._simulation.compute_distance_field(self._constant(who))
            return isinstance(field, list) and len(set(map(id, field))) < len(field)

        return self._guarded("`compute_distance_field`", work)

    def _constant(self, who: str) -> object:
        """Return the name or number that the learner's edition has for `who`."""
        method = getattr(self._class, "compute_distance_field", None)
        names = vars(self._module) | getattr(method, "__globals__", {})
        usual = _LATER_EDITION[who] if self._class.__name__ == "Apocalypse" else who
        return names.get(who.upper(), usual)

    def walls(self, scene: Scene) -> Any:
        """Return the cells that are not empty."""
        simulation = self._simulation
        return self._guarded(
            "`is_empty`", lambda: [list(c) for c in scene.cells if not simulation.is_empty(*c)]
        )

    def _guarded(self, doing: str, work: Callable[[], T]) -> T:
        self._doing, self._lines_left = doing, _LINES_TO_LOAD
        if self._scene:
            pairs = (self._scene.height * self._scene.width) ** 2
            self._lines_left = min(_LEAST_LINES + _LINES_A_PAIR_OF_CELLS * pairs, _MOST_LINES)
        try:
            sys.settrace(self._watch)
            try:
                return work()
            finally:
                sys.settrace(None)
        except BaseException as error:
            own = [frame.lineno for frame in users_frames(error)]
            kind = f"exception:{type(error).__name__}:{own[-1] if own else doing}"
            opening = "" if isinstance(error, SyntaxError) else f"{doing} raised "
            raise Crash(Fault(kind, opening + advice.explain(error))) from error

    def _watch(self, frame: FrameType, event: str, _: object) -> Any:
        """Count the learner's own lines as they run."""
        if event == "call" and not is_users(frame.f_code.co_filename):
            return None
        self._lines_left -= 1
        if self._lines_left < 0:
            stack = [f for f in traceback.extract_stack(frame) if is_users(f.filename)]
            lines = advice.quote([(f.filename, f.lineno or 1) for f in stack])
            headline = f"{self._doing} seems to be in an endless loop. It was stopped here:"
            self._give_up(Fault(f"endless:{stack[0].name}", "\n".join([headline, *lines])))
        return self._watch


def _zombie_class(module: ModuleType) -> type | None:
    """Find the learner's class: the last that has the methods, or else one with the name."""
    classes = [
        value
        for value in vars(module).values()
        if isinstance(value, type) and not value.__module__.startswith("brushfire.")
    ]
    able = [kind for kind in classes if hasattr(kind, "compute_distance_field")]
    named = [kind for kind in classes if kind.__name__ in ("Apocalypse", "Zombie")]
    likely = [kind for kind in named if kind in able] or able or named
    return likely[-1] if likely else None


def _plain(value: Any, depth: int = 2) -> object:
    """Turn a result into numbers and lists. Anything else becomes its description."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if value is None or isinstance(value, int | float | str):
        return value
    if depth and isinstance(value, Iterable) and not isinstance(value, Mapping):
        return [_plain(item, depth - 1) for item in value]
    return brief(value)
