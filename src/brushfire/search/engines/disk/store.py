"""The two passes on files, by several threads, within a budget of memory."""

import errno
import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import numpy as np

from brushfire.runtime.checks import brief
from brushfire.runtime.errors import InvalidInput
from brushfire.runtime.limits import Budget
from brushfire.runtime.memory import format_size
from brushfire.search.engines.disk import files
from brushfire.search.engines.disk.checkpoints import Checkpoints
from brushfire.search.engines.disk.files import FilePiece
from brushfire.search.engines.disk.folder import Folder, Layer
from brushfire.search.engines.disk.identity import Identity
from brushfire.search.engines.partitioned import buckets
from brushfire.search.engines.partitioned.buckets import (
    MOST_BITS,
    MemoryPiece,
    Piece,
    Sifting,
)
from brushfire.search.engines.partitioned.merges import Merged
from brushfire.search.engines.partitioned.row_rules import RowRules
from brushfire.search.engines.partitioned.store import Audit, Checkpoint, Doubt, Made, Round, Scan
from brushfire.search.problem import Problem
from brushfire.search.states import Layout, Words

T = TypeVar("T")
R = TypeVar("R")

LEAST_MEMORY = 16_000_000  # also the least that makes another thread worth having
# What does not shrink with the budget: threads, kernels and the manifest; a lane and its input.
_BYTES_FOR_THE_SEARCH, _BYTES_FOR_A_THREAD = 6_000_000, 3_000_000
_POLL_SECONDS = 0.05
_USUAL_SLICES = 64
_LEAST_SLICE_BYTES = 1 << 24
_BYTES_FOR_A_SIFTED_WORD = 48  # a table at its emptiest, the rows kept, and their copy
_SMALL_PIECE_ROWS = 1 << 13


class Disk:
    """A store in a folder, to be used in a `with` block."""

    name = "disk"
    doubt: Doubt | None = None

    def __init__(
        self,
        path: str | os.PathLike[str],
        problem: Problem,
        task: str,
        budget: Budget,
        threads: int,
    ) -> None:
        if not isinstance(path, str | os.PathLike) or path == "":
            raise InvalidInput(f"workdir must be the path of a folder, not {brief(path)}")
        if budget.memory < LEAST_MEMORY:
            raise InvalidInput(
                f"a search on disk needs memory of at least {format_size(LEAST_MEMORY)},"
                f" not {format_size(budget.memory)}"
            )
        self._path, self._identity, self._budget = (
            Path(path),
            Identity(problem, task),
            budget,
        )
        self._threads = min(threads, budget.memory // LEAST_MEMORY)
        self._share = (budget.memory - _BYTES_FOR_THE_SEARCH) // self._threads - _BYTES_FOR_A_THREAD
        self._stopping = threading.Event()
        self._syncs: list[Future[None]] = []
        self._own = threading.local()
        self._small: dict[FilePiece, Words] = {}
        budget.advice = f"Run again with a higher limit to resume from {path}."

    def __enter__(self) -> "Disk":
        try:
            self._folder = Folder(self._path, self._identity)
        except OSError as error:
            raise self._explained(error) from error
        self._checkpoints = Checkpoints(self._folder)
        self._pool = ThreadPoolExecutor(self._threads, thread_name_prefix="brushfire")
        self._waiter = ThreadPoolExecutor(1, thread_name_prefix="brushfire")
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        self._stopping.set()
        try:
            self._pool.shutdown(cancel_futures=True)
            self._waiter.shutdown(cancel_futures=True)
            with suppress(OSError):  # the next run will do it
                self._checkpoints.tidy()  # first, as the disk may be full
            self._checkpoints.write()
        except (OSError, InvalidInput) as failure:
            error = error or failure
        finally:
            self._folder.close()
        self._identity.note_changes()
        cause = error.__cause__ if isinstance(error, InvalidInput) else error
        if isinstance(cause, OSError) and not hasattr(cause, "__notes__"):  # not from the rules
            raise self._explained(cause) from cause

    def _explained(self, error: OSError) -> Exception:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            self._budget.advice = f"Free some space and run again to resume from {self._path}."
            return self._budget.stop("disk", "the disk's space")
        return InvalidInput(f"cannot use the folder {self._path}: {error.strerror or error}")

    def restore(self, like: Layout) -> Checkpoint[Layer] | None:
        """Return the last checkpoint, if there is one."""
        checkpoint = self._folder.restore(like, self._budget.check)
        self.doubt = self._folder.doubt
        if checkpoint is None:
            self.start_afresh()
        return checkpoint

    def start_afresh(self) -> None:
        """Let the folder's checkpoint stand only until another is as deep."""
        self._checkpoints.least_depth = self._folder.depth

    def commit(self, checkpoint: Checkpoint[Layer]) -> None:
        """Go on from a checkpoint. It is written soon, and all other files are then removed."""
        self._finish_writing()
        self._checkpoints.offer(checkpoint)

    def release(self, layer: Layer) -> None:
        """Remove the files of a layer that is in no checkpoint."""
        self._finish_writing()
        _remove(layer)

    def _finish_writing(self) -> None:
        while self._syncs:
            self._syncs.pop().result()

    def hold(self, rows: Words) -> Layer:
        """Return a layer of a few rows."""
        return [self._keep(buckets.single(rows))]

    def _keep(self, piece: MemoryPiece) -> FilePiece:
        """Write part of a layer. Another thread waits for the disk, so this one can go on."""
        stored = files.write(piece, self._folder.new_file("layer"), is_kept=True)
        self._syncs.append(self._waiter.submit(files.sync, stored))
        return stored

    def scan(self, rules: RowRules, layer: Layer, function: Scan[R]) -> list[R]:
        """Call a function on each thread's files of a layer, and join the results."""

        def scan_some(first: int) -> list[R]:
            pieces = layer[first :: self._threads]
            return function(
                rules, (rows for p in pieces for rows in p.chunks(0, p.size)), self._pulse
            )

        parts = self._map(scan_some, range(min(self._threads, len(layer))))
        return [result for part in parts for result in part]

    def make(self, work: Round[Layer]) -> Made[Layer]:
        """Make a layer."""
        width, recent = work.rules.layout.width, _pieces(work.recent)
        in_tables = sum(piece.size for piece in recent)
        work = replace(work, bits=self._bits(work.bits, work.expected + in_tables, width))
        spills = self._spill(work)
        moves = sum(piece.size for piece in spills)
        if self._bits(work.bits, moves + in_tables, width) > work.bits:  # far more than expected
            _remove(spills)
            return self.make(replace(work, expected=moves))

        older = self._bundled(_pieces(work.older))

        def sift(span: tuple[int, int, int]) -> tuple[FilePiece, Merged]:
            log = work.watch.log()
            piece = Sifting(work.watch, log, spills, recent, older).piece(*span, self._pulse)
            return self._keep(piece), work.watch.share(log, *span)

        spans = self._spans(work.bits, moves + in_tables, self._slice_rows(work.expected, width))
        layer, shares = zip(*self._map(sift, spans), strict=True)
        _remove(spills)
        return Made([*layer], sum(piece.size for piece in layer), moves, work.watch.joined(shares))

    def audit(self, work: Audit[Layer]) -> int:
        """Return how many distinct states some layers have, besides the start."""
        width = work.rules.layout.width
        pieces = self._bundled(_pieces(work.layers))
        bits = self._bits(work.bits, work.size, width)
        counts = self._map(
            lambda span: buckets.count_distinct(work.rules.root, pieces, span, self._pulse),
            self._spans(bits, work.size, self._slice_rows(work.size, width)),
        )
        return sum(counts)

    def _bits(self, least: int, rows: int, width: int) -> int:
        """Return a division of some rows in which a thread has the memory to sift a bucket."""
        most = self._share // (2 * _BYTES_FOR_A_SIFTED_WORD * width)
        return max(least, min((rows // most).bit_length(), MOST_BITS))

    def _spans(self, bits: int, rows: int, rows_at_once: int) -> list[tuple[int, int, int]]:
        """Divide all the buckets of some rows among the threads."""
        return buckets.spans(bits, 0, 1 << bits, rows, rows_at_once, self._threads)

    def _slice_rows(self, rows: int, width: int) -> int:
        """Return how many of some rows a thread holds at once. It holds them twice as it sorts."""
        wanted = max(rows * 8 * width // _USUAL_SLICES, _LEAST_SLICE_BYTES)
        return min(wanted, self._share // 8) // (8 * width)

    def _spill(self, work: Round[Layer]) -> list[FilePiece]:
        room = self._slice_rows(work.expected, work.rules.layout.width)
        words = 2 * room * work.rules.layout.width
        step = max(
            min(work.size * room * 7 // 8 // work.expected, -(-work.size // self._threads)), 1
        )
        slices = [(piece, at) for piece in work.source for at in range(0, piece.size, step)]

        def spill(part: tuple[FilePiece, int]) -> list[FilePiece]:
            piece, start = part
            if len(getattr(self._own, "room", ())) < words:  # fresh memory is slow, so it is kept
                self._own.room = np.empty(words, np.uint64)
            rows = piece.chunks(start, min(start + step, piece.size))
            return [
                files.write(candidates, self._folder.new_file("spill"), is_kept=False)
                for candidates in work.rules.candidates(
                    rows, work.bits, self._own.room, self._pulse
                )
            ]

        return [piece for pieces in self._map(spill, slices) for piece in pieces]

    def _bundled(self, pieces: list[FilePiece]) -> list[Piece]:
        """Join the smallest pieces in memory: a deep search would open each for every layer."""
        small, large, room = {}, [], self._share // 64
        for piece in pieces:
            if (
                piece.size <= _SMALL_PIECE_ROWS
                and (room := room - 8 * piece.width * piece.size) > 0
            ):
                small[piece] = (
                    self._small[piece] if piece in self._small else piece.read(0, piece.size)
                )
            else:
                large.append(piece)
        self._small = small
        return [*large, buckets.single(np.concatenate(list(small.values())))] if small else [*large]

    def _pulse(self) -> None:
        if self._stopping.is_set():
            raise CancelledError

    def _map(self, function: Callable[[T], R], items: Sequence[T]) -> list[R]:
        """Run on the threads while this one watches the limits. The first item to fail raises."""
        futures = [self._pool.submit(function, item) for item in items]
        try:
            for future in futures:
                while not wait([future], _POLL_SECONDS).done:
                    self._budget.check()
                future.result()
            self._budget.check()
        except BaseException:
            self._stopping.set()
            wait([future for future in futures if not future.cancel()])
            self._stopping.clear()
            raise
        return [future.result() for future in futures]


def _pieces(layers: Sequence[Layer]) -> list[FilePiece]:
    return [piece for layer in layers for piece in layer]


def _remove(pieces: list[FilePiece]) -> None:
    for piece in pieces:
        piece.path.unlink()
