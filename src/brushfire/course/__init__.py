"""The modules of Rice University's Principles of Computing, for Python 3 on your own machine."""

import importlib
import os
import sys
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from types import ModuleType

from brushfire.course import display
from brushfire.runtime.checks import whole

__all__ = ["install"]

# These always come from here: a copy saved from the course needs Python 2 or CodeSkulptor.
_PROVIDED = (
    "poc_grid",
    "poc_queue",
    "poc_stack",
    "poc_simpletest",
    "poc_zombie_gui",
    "poc_wildfire_gui",
    "poc_gol_gui",
)
# These give way to a file of the same name, which is likely to be the learner's own answer.
_FALLBACKS = ("poc_zombie", "poc_wildfire", "poc_gol", "poc_string_sort", "codeskulptor")


def install(*, gui: bool | None = None, port: int | None = None, browser: bool = True) -> None:
    """Make the `poc_*` names importable. Calling it again changes only the options.

    `run_gui` serves the studio on `port` and opens a `browser`. With `gui=False`, which is the
    default under pytest, it prints the grid instead.

    >>> install()
    >>> import poc_grid
    >>> poc_grid.Grid(3, 3).four_neighbors(0, 1)
    [(1, 1), (0, 0), (0, 2)]
    """
    display.options.port = None if port is None else whole("port", port, 0, 65535)
    display.options.is_on = "PYTEST_VERSION" not in os.environ if gui is None else gui
    display.options.browser = browser
    for name in _PROVIDED:
        sys.modules[name] = importlib.import_module(f"{__name__}.{name}")
    if _LAST_RESORT not in sys.meta_path:
        sys.meta_path.append(_LAST_RESORT)


class _LastResort:
    """An importer that Python asks after it has looked everywhere else."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, _Alias()) if name in _FALLBACKS else None


class _Alias(Loader):
    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = importlib.import_module(f"{__name__}.{module.__name__}")


_LAST_RESORT = _LastResort()
