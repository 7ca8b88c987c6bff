"""What every map format is given, and what it must provide."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from brushfire.formats import reading
from brushfire.formats.remedies import NeedsOption, Option, Problem, prefixed
from brushfire.grid import Grid
from brushfire.runtime import memory
from brushfire.runtime.errors import InvalidInput, LimitReached

MAX_CELLS = 400_000_000  # 20,000²

Array = NDArray[Any]
Marks = dict[str, list[tuple[int, int]]]

_BAND_CELLS = 1 << 21
_SMALL_CELLS = 1 << 24  # so few that free memory is not worth asking about
_WORKING_BYTES = 4  # a cell, at the least, to read a map and hold it


@dataclass(frozen=True)
class MapFile:
    """A map file's unpacked bytes, with the keywords of `Grid` that its reader passes on."""

    data: bytes
    name: str
    rules: Mapping[str, Any] = field(default_factory=dict)
    max_cells: int = MAX_CELLS
    read_beside: Callable[[str], bytes] | None = None
    path: Path | None = None  # where just these bytes lie on disk, if they do

    @cached_property
    def opening(self) -> str:
        """The first of the text, from its first character that is not blank."""
        return reading.opening(self.data, 1 << 16).lstrip()

    def in_utf8(self, encoding: str | None) -> "MapFile":
        """Return a text file that is in `encoding` as one that any reader can decode."""
        if encoding is None:
            return self
        return replace(
            self, data=reading.decode(self.data, self.name, encoding).encode("utf-8", "replace")
        )

    def lines(self, blanks: str | None = None) -> tuple[int, list[str]]:
        """Return the lines, less blanks on the right and at both ends, after the first's number."""
        self.line_watch()(self.data)
        text = reading.decode(self.data, self.name)
        lines = [line.rstrip(blanks) for line in text.split("\n")]
        filled = [index for index, line in enumerate(lines) if line]
        if not filled:
            raise self.error("the file is empty")
        return filled[0] + 1, lines[filled[0] : filled[-1] + 1]

    def line_watch(self) -> reading.Watch:
        """Return a function that counts the lines in pieces of the file, and refuses too many."""
        count = 0

        def watch(piece: bytes) -> None:
            nonlocal count
            count += piece.count(b"\n") or piece.count(b"\r")
            if count > reading.MAX_LINES:
                raise self.error(f"it has more than the limit of {reading.MAX_LINES:,} lines")

        return watch

    def beside(self, name: str) -> bytes:
        """Return the unpacked bytes of a file that this one names."""
        if self.read_beside is None:
            raise InvalidInput(f"it needs the file {name} too")
        return reading.unpack(self.read_beside(name), name)

    def admit(self, *shape: int) -> None:
        """Refuse a map of this shape if it is empty or too large. Call it before allocating."""
        size, cells = " × ".join(f"{side:,}" for side in shape), math.prod(shape)
        if min(shape) < 1:
            raise self.error(f"a map of {size} has no cells")
        if cells > self.max_cells:
            raise self.too_large(f"a map of {size}")
        if cells > _SMALL_CELLS and cells * _WORKING_BYTES > (free := memory.available()):
            message = f"a map of {size} needs more memory than the {memory.format_size(free)} free"
            raise LimitReached(f"{self.name}: {message}", "memory")

    def too_large(self, what: str) -> InvalidInput:
        """Return the error for a map of more than `max_cells`."""
        problem = f"{what} is over the limit of {self.max_cells:,} cells"
        return self.error(NeedsOption(problem, f": crop it, or raise {Option('max_cells')}"))

    def grid(self, passable: Array, **details: Any) -> Grid:
        """Build the grid. The user's rules overrule any among `details`."""
        return Grid(passable=passable, **{**details, **self.rules})

    def error(self, problem: Problem, line: int = 0, column: int = 0) -> InvalidInput:
        """Return an error that names this file, and the place in it if one is given."""
        place = self.name + f", line {line}" * bool(line) + f", column {column}" * bool(column)
        return prefixed(f"{place}: ", problem)


@dataclass(frozen=True)
class Format:
    """One map format.

    Attributes:
        name: The value of the `format` option that chooses it.
        title: What messages call a file of this format.
        recognises: Tells from a file's content whether it is of this format.
        read: Takes a `MapFile` and any of `options`.
        extensions: Where no format recognises a file, these decide.
        stated_shape: Reads the shape in a header from a file's start alone. It raises
            `InvalidInput` if that is not enough.
        watch: Given a packed file's start, returns a function that sees each piece as it is
            unpacked, and raises once the map is known to be too large.
    """

    name: str
    title: str
    recognises: Callable[[MapFile], bool]
    read: Callable[..., Grid]
    options: tuple[str, ...] = ()
    extensions: tuple[str, ...] = ()
    stated_shape: Callable[[MapFile], tuple[int, ...]] | None = None
    watch: Callable[[MapFile], reading.Watch] | None = None


def bands(height: int, row_cells: int) -> Iterator[slice]:
    """Yield slices of rows, each small enough to keep memory low and Ctrl-C prompt."""
    rows = max(_BAND_CELLS // max(row_cells, 1), 1)
    return (slice(top, min(top + rows, height)) for top in range(0, height, rows))
