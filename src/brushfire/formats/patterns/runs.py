"""RLE's runs, decoded straight into words of 64 cells."""

import numpy as np

from brushfire.runtime.kernels import Vector, kernel

Word = np.uint64

# What a byte is. A digit is its own value.
SKIPPED, DEAD, ALIVE, ROW_END = range(10, 14)
KINDS = np.full(256, SKIPPED, np.uint8)
KINDS[list(b"0123456789")] = range(10)
KINDS[list(b"bB.")], KINDS[list(b"oOxyzA")], KINDS[ord("$")] = DEAD, ALIVE, ROW_END

# The entries of a cursor. COUNT is that of a run not yet ended, and OWED is live cells not yet put.
ROW, COL, COUNT, OWED, LEFT = range(5)
TOO_FAR = -1

_FARTHEST, _LONGEST_RUN = 2**61, 10**16  # so that no sum overflows
_ZERO, _ALL = Word(0), Word(2**64 - 1)


@kernel
def decode(
    letters: Vector[np.uint8],
    kinds: Vector[np.uint8],
    cursor: Vector[np.int64],
    rows: Vector[np.int64],
    cols: Vector[np.int64],
    words: Vector[Word],
) -> tuple[int, int]:
    """Decode until the letters end or the arrays fill. Return how many of each were used.

    Bit `b` of `words[i]` is the cell `(rows[i], 64 * cols[i] + b)`. A run too long to place gives
    `TOO_FAR` for the letters. Counts and tags alternate at random in a soup, so a letter that stays
    within its word takes no branch.
    """
    row, col, count, owed = cursor[ROW], cursor[COL], cursor[COUNT], cursor[OWED]
    at = filled = 0
    while filled < len(words) and (owed or at < len(letters)):
        place, bit, word = col >> 6, col & 63, _ZERO
        rows[filled], cols[filled] = row, place
        if owed:
            run = min(owed, 64 - bit)
            word = _ALL >> Word(64 - run) << Word(bit)
            owed, bit = owed - run, bit + run
        kind = run = 0
        while bit < 64 and at < len(letters):
            kind = int(kinds[letters[Word(at)]])
            at += 1
            is_digit, is_tag = -int(kind < SKIPPED), -int(kind > SKIPPED)
            run = max(count, 1) & is_tag  # Golly reads a count of 0 as 1, too
            count = (count + ((9 * count + kind) & is_digit)) & ~is_tag
            if (bit + run >= 64) | (kind == ROW_END) | (count >= _LONGEST_RUN):
                break
            alive = Word(kind == ALIVE)
            word |= ((alive << Word(run)) - alive) << Word(bit)
            bit, run = bit + run, 0
        col = (place << 6) + bit
        if kind == ROW_END:
            row, col = row + run, cursor[LEFT]
        elif kind == ALIVE and run:
            word |= _ALL << Word(bit)
            col, owed = col + 64 - bit, run - (64 - bit)
        else:
            col += run
        if max(row, col) > _FARTHEST or count >= _LONGEST_RUN:
            return TOO_FAR, filled
        words[filled] = word
        filled += word != _ZERO
    cursor[ROW], cursor[COL], cursor[COUNT], cursor[OWED] = row, col, count, owed
    return at, filled
