"""The functions that Dask's workers run.

A setback is a task's result, not its failure, since a retry could not help.
"""

import threading
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from brushfire.search.engines.cluster.parcel import ClientNeeded, Parcel
from brushfire.search.engines.partitioned import buckets
from brushfire.search.engines.partitioned.buckets import MemoryPiece, Pulse, Sifting
from brushfire.search.engines.partitioned.merges import Merged, Watch
from brushfire.search.engines.partitioned.row_rules import Setback
from brushfire.search.engines.partitioned.store import Scan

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
    parcel: Parcel,
    piece: MemoryPiece,
    start: int,
    stop: int,
    ranges: list[tuple[int, int]],
    bits: int,
    pulse: Pulse = no_pulse,
) -> list[list[MemoryPiece]] | list[Setback]:
    """Return the successors of a slice, as the pieces for each range of buckets."""
    parts: list[list[MemoryPiece]] = [[] for _ in ranges]
    rules, chunks = parcel.opened(), piece.chunks(start, stop)
    try:
        for kept in rules.candidates(chunks, bits, _room(), pulse, lasting=True):
            for part, (low, high) in zip(parts, ranges, strict=True):
                part.append(kept.part(low, high))
    except Setback as setback:
        return [type(setback)(*setback.args)] * len(ranges)
    return parts


@dataclass(frozen=True, eq=False)
class Sifted(MemoryPiece):
    """Part of a layer, the number of candidates that it came from, and pairs that were merged."""

    moves: int
    merged: Merged


def counts(piece: Sifted | Setback) -> tuple[int, int, Merged] | Setback:
    """Return all that the client learns of a piece."""
    return piece if isinstance(piece, Setback) else (piece.size, piece.moves, piece.merged)


def sift(
    watch: Watch,
    parts: list[list[MemoryPiece] | Setback],
    recent: list[MemoryPiece],
    older: list[MemoryPiece],
    bits: int,
    low: int,
    high: int,
) -> Sifted | Setback:
    """Return the new states in a range of buckets, taking as many at once as fit the room."""
    candidates = []
    for part in parts:
        if isinstance(part, Setback):
            return part
        candidates += part
    sifting = Sifting(watch, watch.log(), candidates, recent, older, _room())
    extents = (piece.extent(bits, low, high) for piece in (*candidates, *recent))
    words = candidates[0].width * sum(stop - start for start, stop in extents)
    spans = buckets.spans(bits, low, high, words, _ROOM_WORDS * 7 // 8)
    whole = buckets.joined([sifting.piece(*span, no_pulse) for span in spans])
    merged = watch.share(sifting.log, bits, low, high)
    return Sifted(**vars(whole), moves=sum(piece.size for piece in candidates), merged=merged)


def scan(parcel: Parcel, function: Scan[R], piece: MemoryPiece) -> list[R] | Setback:
    """Call a function on the rows of a piece."""
    try:
        return function(parcel.opened(), piece.chunks(0, piece.size), no_pulse)
    except Setback as setback:
        return type(setback)(*setback.args)


def needs_client(result: object) -> bool:
    """Tell whether `expand` or `scan` has left its work to the client."""
    first = result[0] if isinstance(result, list) and result else result
    return isinstance(first, ClientNeeded)


def some_rows(piece: MemoryPiece, start: int, stop: int) -> MemoryPiece:
    """Return a slice of a piece."""
    return buckets.single(piece.read(start, stop))


def keep(value: R) -> R:
    """Make a value a task's result, which Dask sends to each worker once, and cannot lose."""
    return value


def hand_over(piece: MemoryPiece, name: str) -> None:
    """Keep a piece on this worker as plain data, and leave its future in the variable `name`."""
    from distributed import Variable, get_client, get_worker

    client = get_client()
    (future,) = client.scatter([piece], workers=[get_worker().address], hash=False)
    Variable(name, client=client).set(future)
