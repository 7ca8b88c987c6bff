"""Undo and redo, as whole snapshots of a view."""

from typing import Generic, Protocol, TypeVar

from brushfire.studio import limits


class Measured(Protocol):
    """A snapshot. Two are equal if an edit between them changed nothing."""

    @property
    def nbytes(self) -> int: ...


S = TypeVar("S", bound=Measured)


class UndoStack(Generic[S]):
    """The snapshots from before each edit, and from before each undoing of one."""

    def __init__(self) -> None:
        self.past: list[S] = []
        self.future: list[S] = []

    def push(self, before: S) -> None:
        """Note an edit. The oldest are dropped to stay within the limits, but never this one."""
        self.past, self.future = [*self.past, before][-limits.MOST_UNDOS :], []
        while len(self.past) > 1 and sum(s.nbytes for s in self.past) > limits.MOST_UNDO_BYTES:
            del self.past[0]
