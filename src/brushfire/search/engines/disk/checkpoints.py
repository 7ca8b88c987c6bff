"""Chooses which of a search's checkpoints are written.

A manifest names every layer that is kept, so writing one for each of thousands of small layers
would cost far more than making them.
"""

import time

from brushfire.search.engines.disk.folder import Folder, Layer
from brushfire.search.engines.partitioned.store import Checkpoint

SHALLOW, SECONDS_APART = 64, 1.0


class Checkpoints:
    """Writes the shallow ones, then one a second, and the last; but none before `least_depth`."""

    def __init__(self, folder: Folder) -> None:
        self.least_depth = 0
        self._folder, self._next = folder, 0.0
        self._unwritten: Checkpoint[Layer] | None = None

    def offer(self, checkpoint: Checkpoint[Layer]) -> None:
        """Take a checkpoint whose files are on the disk."""
        if checkpoint.is_finished or len(checkpoint.checked_sizes) > self.least_depth:
            self.least_depth, self._unwritten = 0, checkpoint
        if checkpoint.depth < SHALLOW or time.monotonic() >= self._next:
            if self._unwritten:
                self.write()
            else:
                self._folder.tidy(in_use=checkpoint.layers)
            self._next = time.monotonic() + SECONDS_APART

    def tidy(self) -> None:
        """Remove the files of unfinished work."""
        self._folder.tidy(in_use=self._unwritten.layers if self._unwritten else None)

    def write(self) -> None:
        """Write the last checkpoint, unless that has been done."""
        if self._unwritten:
            self._folder.commit(self._unwritten)
            self._unwritten = None
