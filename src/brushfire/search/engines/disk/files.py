"""Pieces of layers as files of little-endian words: the rows, then where each bucket begins."""

import sys
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from brushfire.runtime.errors import InvalidInput
from brushfire.runtime.files import sync as sync_file
from brushfire.search.engines.partitioned.buckets import MemoryPiece, Piece, Pulse
from brushfire.search.states import Words

_BLOCK = 1 << 20


@dataclass(frozen=True, eq=False)
class FilePiece(Piece):
    """A piece in a file. Only those that a checkpoint will name have a checksum."""

    path: Path
    checksum: int

    def read(self, start: int, stop: int, into: Words | None = None) -> Words:
        """Return some of the rows."""
        rows = np.empty((stop - start, self.width), np.uint64) if into is None else into
        with self.path.open("rb", buffering=0) as file:
            file.seek(8 * self.width * start)
            if len(rows) and file.readinto(rows.data) != rows.nbytes:
                raise damaged(self.path, "it is too short")
        return rows if sys.byteorder == "little" else rows.byteswap(inplace=True)


def damaged(path: Path, reason: str) -> InvalidInput:
    """Return the error for a file that is not as it was written."""
    return InvalidInput(
        f"the folder {path.parent} is damaged: {path.name} cannot be used, because {reason}."
        " Nothing was changed. Restore it from a copy, or start again in an empty folder"
    )


def write(piece: MemoryPiece, path: Path, is_kept: bool) -> FilePiece:
    """Write a new file. One that is kept gets a checksum, and needs `sync` before a checkpoint."""
    checksum = 0
    with path.open("xb") as file:
        for array in (piece.rows.astype("<u8", copy=False), piece.starts.astype("<i8", copy=False)):
            data = array.reshape(-1).view(np.uint8).data
            file.write(data)
            checksum = zlib.crc32(data, checksum) if is_kept else 0
    return FilePiece(piece.bits, piece.first, piece.width, piece.starts, path, checksum)


def sync(piece: FilePiece) -> None:
    """Wait until a file would survive a power cut."""
    with piece.path.open("r+b") as file:
        sync_file(file)


def verified(path: Path, entry: dict[str, int], width: int, pulse: Pulse) -> FilePiece:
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
    return FilePiece(entry["bits"], entry["first"], width, starts, path, checksum)


def entry_for(piece: FilePiece) -> dict[str, object]:
    """Return what the manifest says of a file."""
    return {
        "file": piece.path.name,
        "bits": piece.bits,
        "first": piece.first,
        "buckets": len(piece.starts) - 1,
        "rows": piece.size,
        "crc32": piece.checksum,
    }
