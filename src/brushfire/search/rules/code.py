"""Compiled rules, and what a thread needs in order to call them. `driver` says how."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from brushfire.search.rules import status

if TYPE_CHECKING:
    from brushfire.compiler.backend.loading import Module

_MOST_BYTES = 1 << 29  # for the memos of one unit on one thread


class Source(NamedTuple):
    """Each unit's module, in the order of their numbers. Any process can load them."""

    modules: "dict[str, Module]"
    goals: NDArray[np.int64]

    def load(self) -> "Code":
        """Make machine code, unless the same was made lately."""
        return Code(self)


class Job(NamedTuple):
    """One thread's words for the native functions, and all that those point to."""

    words: NDArray[np.int64]
    kept: tuple[object, ...]


class Code:
    """A native function for each unit."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self._loaded = {name: module.load() for name, module in source.modules.items()}

    def address(self, name: str) -> int:
        """Return where a native function starts."""
        return self._loaded[name].address

    def job(self) -> Job:
        """Make a job, with memory of its own."""
        contexts = [each.context(_MOST_BYTES) for each in self._loaded.values()]
        words = np.array([0] * status.FIRST_UNIT + [each.address for each in contexts], np.int64)
        words[status.TABLE] = self.source.goals.ctypes.data
        return Job(words, (self, *contexts))
