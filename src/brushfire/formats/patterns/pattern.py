"""What every pattern reader fills in, and the limits that hold for all of them."""

import re
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from brushfire.formats.reading import UNDECODED
from brushfire.formats.remedies import Problem, prefixed, which_encoding
from brushfire.runtime.checks import one_of
from brushfire.runtime.errors import InvalidInput
from brushfire.sims.life.kernels import SIDE, Word, Words
from brushfire.sims.life.model import EDGES, FARTHEST, Life, as_pair, end_bits, set_words
from brushfire.sims.life.rules import parse_rule

MOST_CELLS = 50_000_000
MOST_TILES = 250_000
CHUNK = 2**20  # characters or cells at a time, which bounds memory and the wait for Ctrl-C

Integers = NDArray[np.int64]
Box = tuple[int, int, int, int]  # top, left, height, width

_TILE_BITS = 6
_ALL = Word(2**64 - 1)
_ROW_FACTOR = 0x5851_F42D_4C95_7F2D  # mixes a tile's row and column into one number


class Pattern:
    """A pattern as it is read. Its cells stay as words of 64 until its size is known to be sound.

    Attributes:
        board: The file's bounded grid, if it has one, and `edges` its kind.
        frame: The rectangle that the file draws the pattern in, if it has one.
    """

    def __init__(self, name: str, rule: str | None, keeps_cells: bool = True) -> None:
        self.name = name
        self.edges = "open"
        self.board: Box | None = None
        self.frame: Box | None = None
        self.tick = 0
        self._is_overruled = rule is not None
        self._rule = "B3/S23" if rule is None else str(parse_rule(rule))
        self._keeps_cells = keeps_cells
        self._words: list[tuple[Integers, Integers, Words]] = []
        self._population = 0
        self._tiles = np.empty(0, np.int64)

    def error(self, text: str, at: int, problem: Problem) -> InvalidInput:
        """Return an error that names the line and column of `text[at]`."""
        line, column = text.count("\n", 0, at) + 1, at - text.rfind("\n", 0, at)
        if text.startswith(UNDECODED, at):
            problem = which_encoding()
        return prefixed(f"{self.name}, line {line}, column {column}: ", problem)

    def too_large(self, reason: str) -> InvalidInput:
        """Return the error for a pattern past a limit."""
        return InvalidInput(f"{self.name} is corrupt or too large: {reason}")

    def set_rule(self, rule: str, text: str, at: int) -> None:
        """Take the rule that stands at `text[at]`, unless the caller has given another."""
        if not self._is_overruled:
            try:
                self._rule = str(parse_rule(rule))
            except InvalidInput as error:
                raise self.error(text, at, error) from None

    def add_runs(self, rows: Integers, cols: Integers, lengths: Integers) -> None:
        """Add live runs that go rightwards from `(rows[i], cols[i])`."""
        if not len(rows):
            return
        if self._population + lengths.sum(dtype=float) > MOST_CELLS:
            raise self._too_many()
        first = cols >> _TILE_BITS
        spans = ((cols + lengths - 1) >> _TILE_BITS) - first + 1
        places = _spread(first, spans)
        starts = cols.repeat(spans) - (places << _TILE_BITS)
        stops = np.minimum(starts + lengths.repeat(spans), SIDE)
        words = (_ALL << starts.clip(0).astype(Word)) & (_ALL >> (SIDE - stops).astype(Word))
        self.add_words(rows.repeat(spans), places, words)

    def add_words(self, rows: Integers, places: Integers, words: Words) -> None:
        """Add the cells `(rows[i], 64 * places[i] + b)` for each bit `b` of `words[i]`."""
        if not len(rows):
            return
        top, left, bottom, right = _span(rows, places, words)
        if max(-top, -left, bottom - 1, right - 1) > FARTHEST:
            raise self.too_large(f"a cell is more than {FARTHEST:,} from the origin")
        self.count(int(np.bitwise_count(words).sum()))
        tiles = (rows >> _TILE_BITS) * _ROW_FACTOR + places
        tiles = np.sort(np.append(self._tiles, tiles[np.append(True, tiles[1:] != tiles[:-1])]))
        self._tiles = tiles[np.append(True, tiles[1:] != tiles[:-1])]
        if len(self._tiles) > MOST_TILES:
            raise self.too_large(f"its cells lie in more than {MOST_TILES:,} tiles of 64×64")
        if self._keeps_cells:
            self._words.append((rows, places, words))

    def count(self, live_cells: int) -> None:
        """Add to the population, which has a limit."""
        self._population += live_cells
        if self._population > MOST_CELLS:
            raise self._too_many()

    def _too_many(self) -> InvalidInput:
        return self.too_large(f"it has more than {MOST_CELLS:,} live cells")

    def build(self, edges: str | None, shape: tuple[int, int] | None) -> Life:
        """Return the model. `edges` and `shape` overrule the file's."""
        edges = self.edges if edges is None else one_of("edges", edges, EDGES)
        origin = (0, 0)
        if edges != "open":
            top, left, height, width = self.board or self._extent()
            shape = (height, width) if shape is None else as_pair("shape", shape, 0)
            origin = (top + height // 2 - shape[0] // 2, left + width // 2 - shape[1] // 2)
        try:
            life = Life.from_points(
                (), rule=self._rule, edges=edges, shape=shape, origin=origin, tick=self.tick
            )
            for rows, places, words in self._words:
                set_words(life, rows, places << _TILE_BITS, words)
        except InvalidInput as error:
            raise InvalidInput(f"{self.name}: {error}") from None
        return life

    def _extent(self) -> Box:
        """Return the least rectangle that holds the frame and every cell."""
        spans = [_span(*each) for each in self._words]
        if self.frame:
            top, left, height, width = self.frame
            spans.append((top, left, top + height, left + width))
        tops, lefts, bottoms, rights = zip(*spans or [(0, 0, 0, 0)], strict=True)
        top, left = min(tops), min(lefts)
        return top, left, max(bottoms) - top, max(rights) - left


def chunks(text: str, boundary: str) -> Iterator[tuple[int, str]]:
    """Yield pieces of `text` with their offsets, each ending at a match of `boundary`."""
    start, ends = 0, re.compile(boundary)
    while start < len(text):
        match = ends.search(text, start + CHUNK)
        stop = match.end() if match else len(text)
        yield start, text[start:stop]
        start = stop


def without_comments(text: str, marks: str) -> str:
    """Empty the lines that begin with one of `marks`. Everything else keeps its line and column."""
    comment = re.compile(rf"^[^\S\n]*+[{marks}].*", re.MULTILINE)
    head = up_to_last(text, marks)
    return "".join(comment.sub("", piece) for _, piece in chunks(head, "\n")) + text[len(head) :]


def up_to_last(text: str, marks: str) -> str:
    """Return the lines up to the last that has one of `marks`, and spare the rest a slow search."""
    last = max(map(text.rfind, marks))
    return "" if last < 0 else text[: text.find("\n", last) + 1 or None]


def find(expression: str, text: str) -> tuple[int, str] | None:
    """Return the place and text of the first match within a line, without a long wait."""
    wanted = re.compile(expression, re.MULTILINE | re.IGNORECASE)
    for start, piece in chunks(text, "\n"):
        if match := wanted.search(piece):
            return start + match.start(), match[0]
    return None


def _span(rows: Integers, places: Integers, words: Words) -> tuple[int, int, int, int]:
    """Return the first row and column of some words' cells, and those just past the last."""
    least, most = int(places.min()), int(places.max())
    first, last = end_bits(
        np.array([np.bitwise_or.reduce(words[places == n]) for n in (least, most)])
    )
    left, right = least * SIDE + int(first[0]), most * SIDE + int(last[1]) + 1
    return int(rows.min()), left, int(rows.max()) + 1, right


def _spread(firsts: Integers, lengths: Integers) -> Integers:
    """Return `lengths[i]` consecutive numbers from each `firsts[i]`."""
    numbers: Integers = (firsts - lengths.cumsum() + lengths).repeat(lengths)
    numbers += np.arange(len(numbers))
    return numbers
