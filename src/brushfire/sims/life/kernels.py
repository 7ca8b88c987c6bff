"""Life on a sparse set of 64×64 tiles.

A tile is 64 words, one a row, with column `c` in bit `c`. It holds two generations, and a step
overwrites the older. If nothing that a tile can see differs from two generations ago, the older
copy is already the answer, so the tile *sleeps*: still lifes and blinkers cost nothing.

An absent tile is just a sleeping tile that is empty in both generations. So waking a tile creates
it, and an empty sleeper may be dropped at any time. Tile 0 stands in for every absent one.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from brushfire.runtime.intrinsics import on_stack, trailing_zeros
from brushfire.runtime.kernels import Cube, Matrix, Vector, kernel, subroutine

Words = NDArray[np.uint64]
Integers = NDArray[np.int64]
Word = np.uint64

SIDE = 64
ABSENT = 0

# The columns of `Pool.tiles`. The first eight are links; the opposite of link `d` is `7 - d`.
NW, NORTH, NE, WEST, EAST, SW, SOUTH, SE, ROW, COL, LAST_ROW, LAST_COL = range(12)
TILE_FIELDS = 12
# The entries of `Pool.state`.
COUNT, TICK, HEIGHT, WIDTH, WRAPS = range(5)
# One tile's step or edit creates at most itself and its neighbours.
HEADROOM = 9

_SUMS, _RULE_WORDS = 2 * (SIDE + 2), 20
_ZERO, _ONE, _ALL = Word(0), Word(1), Word(2**64 - 1)


class Pool(NamedTuple):
    """Every tile of one board. The first index of `cells` and `awake` is a tick's parity."""

    cells: Cube[Word]  # (2, capacity, SIDE); bits beyond the board's edge are clear
    tiles: Matrix[
        np.int64
    ]  # (capacity, TILE_FIELDS); ROW and COL count tiles, the LAST_ ones cells
    awake: Matrix[Word]  # (2, capacity / 64): a bit for each tile to step from that tick
    slots: Vector[np.int64]  # an open-addressed table of tiles by place, at most half full
    state: Vector[np.int64]


@subroutine
def _slot(tiles: Integers, slots: Integers, row: int, col: int) -> int:
    """Return the slot that holds the tile at a place, or else the free one where it belongs."""
    mixed = Word(row % 2_147_483_647) * Word(2_654_435_761) + Word(col % 2_147_483_629)
    mixed = ((mixed ^ (mixed >> Word(29))) & Word(0xFFFF_FFFF)) * Word(2_246_822_519)
    slot = int(np.int64(mixed >> Word(24))) & (len(slots) - 1)
    while slots[slot] and (tiles[slots[slot], ROW] != row or tiles[slots[slot], COL] != col):
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@subroutine
def _beside(state: Integers, row: int, col: int, link: int) -> tuple[int, int]:
    """Return the place of a tile's neighbour, or (-1, -1) beyond a dead edge."""
    rows, cols = (state[HEIGHT] + SIDE - 1) // SIDE, (state[WIDTH] + SIDE - 1) // SIDE
    square = link + (link >= EAST)  # in the 3×3 block, row by row
    row, col = row + square // 3 - 1, col + square % 3 - 1
    if state[WRAPS]:
        return row % rows, col % cols
    return (row, col) if 0 <= row < rows and 0 <= col < cols else (-1, -1)


@subroutine
def _claim(tiles: Integers, slots: Integers, state: Integers, row: int, col: int) -> int:
    """Return the tile at a place, creating and linking it if it is absent."""
    slot = _slot(tiles, slots, row, col)
    if slots[slot] == ABSENT:
        tile = slots[slot] = state[COUNT]
        state[COUNT] += 1
        tiles[tile, ROW], tiles[tile, COL] = row, col
        tiles[tile, LAST_ROW] = min(state[HEIGHT] - row * SIDE, SIDE) - 1
        tiles[tile, LAST_COL] = min(state[WIDTH] - col * SIDE, SIDE) - 1
        for link in range(8):
            near_row, near_col = _beside(state, row, col, link)
            near = slots[_slot(tiles, slots, near_row, near_col)]
            if near != ABSENT:
                tiles[tile, link], tiles[near, 7 - link] = near, tile
    return int(slots[slot])


@subroutine
def _create_links(tiles: Integers, slots: Integers, state: Integers, tile: int, links: int) -> None:
    """Create the absent neighbours among `links`, which has a bit for each."""
    for link in range(8):
        if links >> link & 1 and tiles[tile, link] == ABSENT:
            row, col = _beside(state, tiles[tile, ROW], tiles[tile, COL], link)
            if row >= 0:
                _claim(tiles, slots, state, row, col)


def _watchers(top: Word, anywhere: Word, bottom: Word, last_col: Word) -> int:
    """Return a bit for each neighbour that can see a change in the top, any or the bottom row."""
    east = _ONE << last_col
    links: int = (
        ((top & _ONE) != _ZERO) * (1 << NW)
        | (top != _ZERO) * (1 << NORTH)
        | ((top & east) != _ZERO) * (1 << NE)
        | ((anywhere & _ONE) != _ZERO) * (1 << WEST)
        | ((anywhere & east) != _ZERO) * (1 << EAST)
        | ((bottom & _ONE) != _ZERO) * (1 << SW)
        | (bottom != _ZERO) * (1 << SOUTH)
        | ((bottom & east) != _ZERO) * (1 << SE)
    )
    return links


def _wake(awake: Words, parity: int, tile: int) -> None:
    awake[parity, Word(tile) >> Word(6)] |= _ONE << (Word(tile) & Word(63))


def _wake_links(tiles: Integers, awake: Words, parity: int, tile: int, links: int) -> int:
    """Wake the neighbours among `links`, without a branch. Return the links that lead nowhere."""
    absent = 0
    for link in range(8):
        near = tiles[tile, link]
        absent |= (near == ABSENT) * (1 << link)
        awake[parity, Word(near) >> Word(6)] |= Word(links >> link & 1) << (Word(near) & Word(63))
    return absent & links


def _add(a: Word, b: Word, c: Word) -> tuple[Word, Word]:
    """Add three bits in each of 64 lanes: the ones and the twos."""
    either = a ^ b
    return either ^ c, (a & b) | (either & c)


def _across(west: Word, row: Word, east: Word, west_last: Word, last: Word) -> tuple[Word, Word]:
    """Add each cell of a row to the two beside it."""
    return _add((row << _ONE) | (west >> west_last), row, (row >> _ONE) | (east << last))


def _down(sums: Words, row: int) -> tuple[Word, Word, Word, Word]:
    """Return the four bits of each 3×3 block's total, from three rows of `_across`."""
    ones, carry = _add(sums[0, row], sums[0, row + 1], sums[0, row + 2])
    twos, fours = _add(sums[1, row], sums[1, row + 1], sums[1, row + 2])
    spill = twos & carry
    return ones, twos ^ carry, fours ^ spill, fours & spill


def _pick(choice: Word, if_clear: Word, if_set: Word) -> Word:
    return (if_clear & ~choice) | (if_set & choice)


def _outcome(rule: Words, even: int, alive: Word, ones: Word) -> Word:
    """Return the next cells, supposing that each block's total is `even` plus its bit of `ones`."""
    low = rule[2 * even] ^ (alive & rule[2 * even + 1])
    return _pick(ones, low, rule[2 * even + 2] ^ (alive & rule[2 * even + 3]))


@kernel
def advance(pool: Pool, masks: Vector[Word], conway: bool, until: int, effort: int) -> None:
    """Step towards tick `until`, stopping early after `effort` tiles or when the pool is full.

    It may stop within a generation, which is harmless: the current cells are not written, and the
    tiles still to do stay awake. For a 3×3 total `t`, `masks[2 * t]` is all ones if a dead cell is
    born, and `masks[2 * t + 1]` is all ones if a live cell does the opposite.

    The three loops over rows have a fixed length and no branch, so they become vector code.
    """
    cells, tiles, awake, slots, state = pool
    sums = on_stack(_SUMS, Word).reshape(2, SIDE + 2)  # `_across` of rows -1 to 64
    # Copies on the stack are known not to overlap the cells, and so stay in registers.
    rule = on_stack(_RULE_WORDS, Word)
    for index in range(_RULE_WORDS):
        rule[index] = masks[index]
    while state[TICK] < until and effort > 0:
        now = state[TICK] & 1
        after = 1 - now
        restless = False
        groups = (state[COUNT] + 63) // 64
        effort -= 1 + groups // 64
        awake[now, 0] &= ~_ONE  # tile 0 is never stepped
        for group in range(groups):
            restless |= awake[after, group] != _ZERO
            while awake[now, group]:
                if state[COUNT] + HEADROOM > len(tiles):
                    return
                tile = group * 64 + trailing_zeros(awake[now, group])
                awake[now, group] &= awake[now, group] - _ONE
                effort -= 1

                west, east = Word(tiles[tile, WEST]), Word(tiles[tile, EAST])
                last_row, last_col = tiles[tile, LAST_ROW], Word(tiles[tile, LAST_COL])
                west_last = Word(tiles[west, LAST_COL])
                for row in range(SIDE):
                    sums[0, row + 1], sums[1, row + 1] = _across(
                        cells[now, west, row],
                        cells[now, tile, row],
                        cells[now, east, row],
                        west_last,
                        last_col,
                    )
                for link, halo in ((NORTH, 0), (SOUTH, last_row + 2)):
                    left, right = Word(tiles[tile, link - 1]), Word(tiles[tile, link + 1])
                    middle = Word(tiles[tile, link])
                    # Only the last row of tiles can be short, and it lies above only the first.
                    edge = SIDE - 1 if tiles[tile, ROW] else (state[HEIGHT] - 1) & (SIDE - 1)
                    edge = edge if link == NORTH else 0
                    sums[0, halo], sums[1, halo] = _across(
                        cells[now, left, edge],
                        cells[now, middle, edge],
                        cells[now, right, edge],
                        Word(tiles[left, LAST_COL]),
                        last_col,
                    )

                top, bottom = cells[after, tile, 0], cells[after, tile, last_row]
                columns = _ALL >> (Word(SIDE - 1) - last_col)
                changed = _ZERO
                if conway:
                    for row in range(SIDE):
                        ones, twos, fours, _ = _down(sums, row)
                        # A total of 3, or of 4 with the cell itself among them.
                        new = (ones ^ fours) & (twos ^ fours) & (ones | cells[now, tile, row])
                        new &= columns if row <= last_row else _ZERO
                        changed |= new ^ cells[after, tile, row]
                        cells[after, tile, row] = new
                else:
                    for row in range(SIDE):
                        ones, twos, fours, eights = _down(sums, row)
                        old = cells[now, tile, row]
                        low = _pick(
                            twos, _outcome(rule, 0, old, ones), _outcome(rule, 2, old, ones)
                        )
                        mid = _pick(
                            twos, _outcome(rule, 4, old, ones), _outcome(rule, 6, old, ones)
                        )
                        new = _pick(eights, _pick(fours, low, mid), _outcome(rule, 8, old, ones))
                        new &= columns if row <= last_row else _ZERO
                        changed |= new ^ cells[after, tile, row]
                        cells[after, tile, row] = new

                if changed:
                    restless = True
                    top ^= cells[after, tile, 0]
                    bottom ^= cells[after, tile, last_row]
                    links = _watchers(top, changed, bottom, last_col)
                    _wake(awake, after, tile)
                    if _wake_links(tiles, awake, after, tile, links):
                        _create_links(tiles, slots, state, tile, links)
                        _wake_links(tiles, awake, after, tile, links)
        # With every tile asleep, the two generations alternate for ever.
        state[TICK] = state[TICK] + 1 if restless else until


@kernel
def paint(
    pool: Pool, rows: Vector[np.int64], cols: Vector[np.int64], words: Vector[Word], alive: bool
) -> int:
    """Set or clear the bits `words[i]` in cell row `rows[i]` of tile column `cols[i]`.

    Return how many were done before the pool filled.
    """
    cells, tiles, awake, slots, state = pool
    now = state[TICK] & 1
    tile = ABSENT
    for i in range(len(words)):
        if state[COUNT] + HEADROOM > len(tiles):
            return i
        place, row, word = rows[i] // SIDE, rows[i] % SIDE, words[i]
        if tile == ABSENT or tiles[tile, ROW] != place or tiles[tile, COL] != cols[i]:
            if not alive and slots[_slot(tiles, slots, place, cols[i])] == ABSENT:
                continue
            tile = _claim(tiles, slots, state, place, cols[i])
        old = cells[now, tile, row]
        cells[now, tile, row] = old | word if alive else old & ~word
        # An edited tile no longer follows from its past, so it must be stepped twice.
        _wake(awake, 0, tile)
        _wake(awake, 1, tile)
        top = word if row == 0 else _ZERO
        bottom = word if row == tiles[tile, LAST_ROW] else _ZERO
        links = _watchers(top, word, bottom, Word(tiles[tile, LAST_COL]))
        if links and _wake_links(tiles, awake, now, tile, links):
            _create_links(tiles, slots, state, tile, links)
            _wake_links(tiles, awake, now, tile, links)
    return len(words)


@kernel
def adopt(pool: Pool, old: Pool, kept: Vector[np.int64]) -> None:
    """Copy the tiles `kept` from another pool, in that order."""
    cells, tiles, awake, slots, state = pool
    for source in kept:
        tile = _claim(tiles, slots, state, old.tiles[source, ROW], old.tiles[source, COL])
        for parity in range(2):
            for row in range(SIDE):
                cells[parity, tile, row] = old.cells[parity, source, row]
            if old.awake[parity, source // 64] >> Word(source % 64) & _ONE:
                _wake(awake, parity, tile)


@kernel
def draw(
    cells: Matrix[Word], corners: Matrix[np.int64], scale: int, picture: Matrix[np.bool_]
) -> None:
    """Set the pixel of each live cell. `corners` places each tile, in cells from the picture's."""
    height, width = picture.shape[0] * scale, picture.shape[1] * scale
    for tile in range(len(cells)):
        top, left = corners[tile, 0], corners[tile, 1]
        for row in range(max(-top, 0), min(height - top, SIDE)):
            word, line = cells[tile, row], (top + row) // scale
            while word:
                col = left + trailing_zeros(word)
                word &= word - _ONE
                if 0 <= col < width:
                    picture[line, col // scale] = True
