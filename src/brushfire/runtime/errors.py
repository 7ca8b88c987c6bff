"""Every exception that brushfire raises on its own account."""

from collections.abc import Sequence


class BrushfireError(Exception):
    """The root of all of brushfire's errors."""


class InvalidInput(BrushfireError, ValueError):
    """A value or a file that cannot be used. The message names it, its place and the remedy."""


class NotCompilable(InvalidInput):
    """Native speed was demanded of rules that only Python can run."""


class LimitReached(BrushfireError):
    """The work stopped at a limit, which says nothing about whether a solution exists.

    Attributes:
        limit: The argument that would raise the limit: `max_states`, `max_seconds` or `memory`.
        state_count: How many states had been found.
        layer_sizes: The sizes of the breadth-first layers that were complete.
    """

    def __init__(
        self, message: str, limit: str = "", state_count: int = 0, layer_sizes: Sequence[int] = ()
    ) -> None:
        super().__init__(message)
        self.limit = limit
        self.state_count = state_count
        self.layer_sizes = list(layer_sizes)

    @property
    def depth(self) -> int:
        """The depth of the last complete layer."""
        return max(len(self.layer_sizes) - 1, 0)
