"""The tiles of one board: their memory, and cells on their way in and out."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from brushfire.runtime import memory
from brushfire.runtime.errors import LimitReached
from brushfire.runtime.limits import DEFAULT_MEMORY_SHARE
from brushfire.sims.life import kernels
from brushfire.sims.life.kernels import COL, COUNT, ROW, SIDE, TICK, Integers, Pool, Word, Words
from brushfire.sims.life.rules import CONWAY, Rule

MOST_TILES = 2_000_000
_TILE_BYTES = 2 * SIDE * 8 + kernels.TILE_FIELDS * 8 + 32
_SPARE_TILES = 64
_UNWATCHED_BYTES = 32_000_000
_CACHE_LINE = 64
# Work between returns to Python, where Ctrl-C is noticed.
_TILES_A_CALL = 200_000
_TILES_A_COPY = 2**13
_WORDS_A_CALL = 2**16


class Plane:
    """A board whose cells are counted from 0. An open plane is simply a vast board."""

    def __init__(self, height: int, width: int, wraps: bool, rule: Rule) -> None:
        self.rule = rule
        self._pool = _empty_pool(_SPARE_TILES, np.array([1, 0, height, width, wraps], np.int64))
        flags = [
            flag
            for total in range(10)
            for flag in (total in rule.birth, (total in rule.birth) != (total - 1 in rule.survival))
        ]
        self._masks = np.array([2**64 - 1 if flag else 0 for flag in flags], Word)
        if 0 in rule.birth:  # empty space does not stay empty, so wake all of it
            rows, cols = np.indices((-(-height // SIDE), -(-width // SIDE)), np.int64).reshape(
                2, -1
            )
            self._paint(rows * SIDE, cols, np.zeros(len(rows), Word), True)

    @property
    def tick(self) -> int:
        """The generations stepped."""
        return int(self._pool.state[TICK])

    def advance(self, generations: int) -> None:
        """Step. If this is interrupted, the plane is whole, at an earlier tick."""
        until = self.tick + generations
        while self.tick < until:
            self._make_room()
            kernels.advance(self._pool, self._masks, self.rule == CONWAY, until, _TILES_A_CALL)

    def set_points(self, points: Integers, alive: bool) -> None:
        """Set or clear cells, which must be on the board."""
        rows, cols = np.ascontiguousarray(points.T)
        self._paint(rows, cols // SIDE, Word(1) << (cols % SIDE).astype(Word), alive)

    def set_words(self, rows: Integers, lefts: Integers, words: Words) -> None:
        """Set the cells of words that begin at any column, and so may lie across two tiles."""
        cols, shift = lefts // SIDE, (lefts % SIDE).astype(Word)
        for place, part in ((cols, words << shift), (cols + 1, words >> 1 >> (SIDE - 1 - shift))):
            live = np.flatnonzero(part)
            self._paint(rows[live], place[live], part[live].astype(Word), True)

    def set_picture(self, picture: NDArray[np.bool_], top: int, left: int) -> None:
        """Set the true cells of a picture. `left` is a multiple of the tile's side."""
        packed = np.zeros((len(picture), -(-picture.shape[1] // SIDE) * 8), np.uint8)
        packed[:, : -(-picture.shape[1] // 8)] = np.packbits(picture, axis=1, bitorder="little")
        words = packed.view("<u8")
        rows, cols = np.nonzero(words)
        self._paint(rows + top, cols + left // SIDE, words[rows, cols].astype(Word), True)

    def population(self) -> int:
        """Count the live cells."""
        return sum(int(np.bitwise_count(cells).sum()) for cells, _ in self._blocks())

    def bounds(self) -> tuple[int, int, int, int] | None:
        """Return the first and the last row and column that hold live cells."""
        firsts, lasts = [], []
        for cells, corners in self._blocks():
            columns = np.bitwise_or.reduce(cells, axis=1)
            live = columns != 0
            if live.any():
                used = np.stack([cells[live] != 0, _bits(columns[live])], axis=1)
                firsts.append((corners[live] + used.argmax(axis=2)).min(axis=0))
                lasts.append(
                    (corners[live] + SIDE - 1 - used[..., ::-1].argmax(axis=2)).max(axis=0)
                )
        if not firsts:
            return None
        (top, left), (bottom, right) = np.min(firsts, 0).tolist(), np.max(lasts, 0).tolist()
        return top, left, bottom, right

    def points(self) -> Iterator[Integers]:
        """Yield the live cells in batches, row by row."""
        cells, places = self._current()
        order = np.lexsort((places[:, 1], places[:, 0]))
        # Bands of whole tile rows, so that each can be put in order by itself.
        rows = places[order, 0]
        cuts = np.unique(np.searchsorted(rows, rows[:: _WORDS_A_CALL // SIDE]))
        for band in np.split(order, cuts[1:]):
            tile, row = np.nonzero(cells[band])
            tile = band[tile]
            by_row = np.argsort(places[tile, 0] * SIDE + row, kind="stable")
            for start in range(0, len(by_row), _WORDS_A_CALL):
                part = by_row[start : start + _WORDS_A_CALL]
                corners = places[tile[part]] * SIDE
                word, bit = np.nonzero(_bits(cells[tile[part], row[part]]))
                yield np.stack([(corners[:, 0] + row[part])[word], corners[word, 1] + bit], axis=1)

    def draw(self, picture: NDArray[np.bool_], top: int, left: int, scale: int) -> None:
        """Set each pixel whose square of `scale` cells a side holds a live one."""
        reach = np.array(picture.shape) * scale
        for cells, corners in self._blocks():
            corners -= (top, left)
            seen = ((corners > -SIDE) & (corners < reach)).all(axis=1)
            kernels.draw(cells[seen], corners[seen], scale, picture)

    def _current(self) -> tuple[Words, Integers]:
        """Return the rows and the place of every tile."""
        count = self._pool.state[COUNT]
        return self._pool.cells[self.tick & 1, 1:count], self._pool.tiles[1:count, ROW : COL + 1]

    def _blocks(self) -> Iterator[tuple[Words, Integers]]:
        """Yield the rows and top-left cells of the tiles, a bounded number at a time."""
        cells, places = self._current()
        for start in range(0, len(cells), _TILES_A_COPY):
            block = slice(start, start + _TILES_A_COPY)
            yield cells[block], places[block] * SIDE

    def _paint(self, rows: Integers, cols: Integers, words: Words, alive: bool) -> None:
        rows, cols, done = np.ascontiguousarray(rows), np.ascontiguousarray(cols), 0
        while done < len(words):
            self._make_room()
            part = slice(done, done + _WORDS_A_CALL)
            done += kernels.paint(self._pool, rows[part], cols[part], words[part], alive)

    def _make_room(self) -> None:
        """When the pool is full, move to a new one without the empty sleepers.

        The tiles go in row order, so that a step finds a tile's neighbours in the cache.
        """
        old = self._pool
        count = int(old.state[COUNT])
        if count + kernels.HEADROOM <= len(old.tiles):
            return
        needed = _bits(old.awake[0] | old.awake[1]).ravel()[:count]
        for start in range(0, count, _TILES_A_COPY):
            block = slice(start, min(start + _TILES_A_COPY, count))
            needed[block] |= old.cells[:, block].any(axis=(0, 2))
        kept = np.flatnonzero(needed[1:]) + 1
        kept = kept[np.lexsort((old.tiles[kept, COL], old.tiles[kept, ROW]))]
        capacity = 2 * len(kept) + _SPARE_TILES
        size = capacity * _TILE_BYTES
        if size > _UNWATCHED_BYTES and size > memory.available() * DEFAULT_MEMORY_SHARE:
            raise LimitReached(
                f"the pattern has spread over {len(kept):,} tiles of {SIDE}×{SIDE} cells, and there"
                " is not enough memory for more. Take fewer steps, or use dead or wrapped edges.",
                "memory",
            )
        pool = _empty_pool(capacity, old.state)
        for start in range(0, len(kept), _TILES_A_COPY):
            kernels.adopt(pool, old, kept[start : start + _TILES_A_COPY])
        self._pool = pool


def _empty_pool(capacity: int, state: Integers) -> Pool:
    # Tiles begin on cache lines, so that no vector load of their rows straddles two.
    words = np.zeros(2 * capacity * SIDE + _CACHE_LINE // 8, Word)
    skip = -words.ctypes.data % _CACHE_LINE // 8
    pool = Pool(
        cells=words[skip : skip + 2 * capacity * SIDE].reshape(2, capacity, SIDE),
        tiles=np.zeros((capacity, kernels.TILE_FIELDS), np.int64),
        awake=np.zeros((2, -(-capacity // 64)), Word),
        slots=np.zeros(1 << (2 * capacity).bit_length(), np.int64),
        state=state.copy(),
    )
    pool.state[COUNT] = 1
    return pool


def _bits(words: Words) -> NDArray[np.bool_]:
    """Return a row of 64 flags for each word, lowest bit first."""
    octets = words.astype("<u8").view(np.uint8)
    return np.unpackbits(octets, bitorder="little").view(np.bool_).reshape(-1, SIDE)
