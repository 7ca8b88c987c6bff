"""What an algorithm tells the engines: the rules that it calls, and how it runs in each."""

from abc import ABC, abstractmethod
from collections.abc import Hashable
from typing import TYPE_CHECKING, Generic, TypeVar

from brushfire.search.needs import Needs
from brushfire.search.problem import Problem
from brushfire.search.space import Space

if TYPE_CHECKING:
    from brushfire.search.engines.memory.session import Session

R = TypeVar("R")
Path = list[Hashable] | None  # the keys from a start to a goal, unless there is no way


class Algorithm(ABC, Generic[R]):
    """A search, written twice. Both versions meet states in one order and give one result.

    `native` imports what it uses, so that a plain search never loads NumPy.
    """

    is_layered = False
    """Whether `native` returns to Python after every layer, which pays only if those are wide."""

    walks_its_result = True
    """Whether Python walks the way to a goal, which in a corridor takes as long as the search."""

    def needs(self, problem: Problem) -> Needs:
        """Say which of the rules `native` calls."""
        return Needs()

    @abstractmethod
    def plain(self, space: Space) -> R:
        """Search in Python."""

    @abstractmethod
    def native(self, session: "Session") -> R:
        """Search with compiled rules."""
