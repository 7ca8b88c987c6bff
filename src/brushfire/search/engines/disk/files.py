"""Pieces of layers as files of little-endian words: the rows, then where each bucket begins."""

import os
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from brushfire.runtime.errors import InvalidInput
from brushfire.search.engines.compiled.codecs import Words
from brushfire.search.engines.partitioned.buckets import Held, Piece, Pulse

_BLOCK = 1 << 20


@dataclass(frozen=True, eq=False)
class Stored(Piece):
    """A piece in a file. Only those that a checkpoint will name have a checksum."""

    path: Path
    width: int
    checksum: int | None

    def read(self, start: int, stop: int) -> Words:
        """Return some of the rows."""
        rows = np.empty((stop - start, self.width), "<u8")
        with self.path.open("rb", buffering=0) as file:
            file.seek(8 * self.width * start)
            if file.readinto(rows.data) != rows.nbytes:
                raise damaged(self.path, "it is too short")
        return rows.astype(np.uint64, copy=False)


def damaged(path: Path, reason: str) -> InvalidInput:
    """Return the error for a file that is not as it was written."""
    return InvalidInput(
        f"the folder {path.parent} is damaged: {path.name} cannot be used, because {reason}."
        " Nothing was changed. Restore it from a copy, or start again in an empty folder"
    )


def write(piece: Held, path: Path, is_durable: bool) -> Stored:
    """Write a new file."""
    checksum = 0
    with path.open("xb") as file:
        for array in (piece.rows.astype("<u8", copy=False), piece.starts.astype("<i8", copy=False)):
            data = array.reshape(-1).view(np.uint8).data
            file.write(data)
            checksum = zlib.crc32(data, checksum) if is_durable else 0
        if is_durable:
            file.flush()
            os.fsync(file.fileno())
    return Stored(
        piece.bits,
        piece.first,
        piece.starts,
        path,
        piece.rows.shape[1],
        checksum if is_durable else None,
    )


def verified(path: Path, entry: dict[str, int], width: int, pulse: Pulse) -> Stored:
    """Return the piece that an entry of the manifest describes, if its file is whole."""
    if not path.is_file():
        raise damaged(path, "it is missing")
    checksum, row_bytes = 0, 8 * width * entry["rows"]
    if path.stat().st_size != row_bytes + 8 * (entry["buckets"] + 1):
        raise damaged(path, "it has the wrong length")
    with path.open("rb") as file:
        while block := file.read(_BLOCK):
            pulse()
            checksum = zlib.crc32(block, checksum)
        file.seek(row_bytes)
        starts = np.frombuffer(file.read(), "<i8").astype(np.int64)
    if checksum != entry["crc32"]:
        raise damaged(path, "its checksum is wrong")
    return Stored(entry["bits"], entry["first"], starts, path, width, checksum)


def entry_for(piece: Stored) -> dict[str, object]:
    """Return what the manifest says of a file."""
    return {
        "file": piece.path.name,
        "bits": piece.bits,
        "first": piece.first,
        "buckets": len(piece.starts) - 1,
        "rows": piece.size,
        "crc32": piece.checksum,
    }
