"""The functions that Dask's workers run."""

import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from brushfire.search.engines.partitioned import buckets
from brushfire.search.engines.partitioned.buckets import Held, Pulse, Sifting
from brushfire.search.engines.partitioned.job import Job
from brushfire.search.states import Words

R = TypeVar("R")

_ROOM_WORDS = 1 << 22
_own = threading.local()


def no_pulse() -> None:
    """Let a task run on: Dask cannot interrupt one."""


def _room() -> NDArray[np.uint64]:
    """Return this thread's working memory. It is kept: Dask's workers reuse none once freed."""
    if not hasattr(_own, "room"):
        _own.room = np.empty(_ROOM_WORDS, np.uint64)
    room: NDArray[np.uint64] = _own.room
    return room


def expand(
    job: Job, piece: Held, start: int, stop: int, ranges: list[tuple[int, int]], bits: int
) -> list[list[Held]]:
    """Return the successors of a slice, as the pieces for each range of buckets."""
    parts: list[list[Held]] = [[] for _ in ranges]
    for kept in job.candidates(piece.chunks(start, stop), bits, _room(), no_pulse, lasting=True):
        for part, (low, high) in zip(parts, ranges, strict=True):
            part.append(kept.part(low, high))
    return parts


@dataclass(frozen=True, eq=False)
class Sifted(Held):
    """Part of a layer, and the number of candidates that it came from."""

    moves: int


def counts(piece: Sifted) -> tuple[int, int]:
    """Return all that the client learns of a piece."""
    return piece.size, piece.moves


def sift(
    job: Job,
    parts: list[list[Held]],
    recent: list[Held],
    older: list[Held],
    bits: int,
    low: int,
    high: int,
) -> Sifted:
    """Return the new states in a range of buckets, taking as many at once as fit the room."""
    candidates = [piece for part in parts for piece in part]
    sifting = Sifting(job.root, candidates, recent, older, _room())
    extents = (piece.extent(bits, low, high) for piece in (*candidates, *recent))
    words = job.layout.width * sum(stop - start for start, stop in extents)
    spans = buckets.spans(bits, low, high, words, _ROOM_WORDS * 7 // 8)
    whole = buckets.joined([sifting.piece(*span, no_pulse) for span in spans])
    return Sifted(**vars(whole), moves=sum(piece.size for piece in candidates))


def scan(function: Callable[[Iterable[Words], Pulse], list[R]], piece: Held) -> list[R]:
    """Call a function on the rows of a piece."""
    return function(piece.chunks(0, piece.size), no_pulse)
