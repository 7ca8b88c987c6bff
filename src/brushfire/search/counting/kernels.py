"""Kernels of the frontier method.

A row is a state's words and then its count, in limbs of 62 bits, lowest first. `pair` says where
the codes of an edge's two vertices lie: word, shift, word, shift and mask. Those two codes choose
an entry in the tables `kinds` and `flips`, which say for each of two branches (the edge left out,
the edge taken) whether there is a child and which bits change. So a kernel knows no rules.
"""

import numpy as np

from brushfire.runtime.intrinsics import on_stack, prefetch
from brushfire.runtime.kernels import Cube, Matrix, Vector, kernel

Words = Matrix[np.int64]
Pair = tuple[int, int, int, int, int]

BARRED, SKIP, TAKE, CLOSE = range(4)
NO_ROOM, NO_LIMB = -1, -2
LIMB_BITS = 62
MOST_ROWS = 2**32 - 1

_LIMB_MASK = (1 << LIMB_BITS) - 1
_MIX = 0x2545F4914F6CDD1D
_BLOCK = 32
CHILDREN = 2 * _BLOCK


def _pair_of(rows: Words, row: int, pair: Pair) -> int:
    first_word, first_shift, second_word, second_shift, mask = pair
    first: int = rows[row, first_word] >> first_shift & mask
    second: int = rows[row, second_word] >> second_shift & mask
    return first * (mask + 1) + second


def _hash(keys: Words, row: int) -> int:
    mixed = 0
    for word in range(keys.shape[1]):
        mixed = (mixed ^ keys[row, word]) * _MIX
        mixed ^= mixed >> 32 & 0xFFFFFFFF
    mixed *= _MIX
    return mixed ^ (mixed >> 32 & 0xFFFFFFFF)


@kernel
def count_pairs(rows: Words, pair: Pair, census: Vector[np.int64]) -> None:
    """Add to `census` how many rows have each pair of codes."""
    for row in range(len(rows)):
        census[_pair_of(rows, row, pair)] += 1


@kernel
def merge_children(
    parents: Words,
    pair: Pair,
    scalars: tuple[int, int, int, int],
    tables: tuple[Matrix[np.int8], Cube[np.int64], Words],
    share: tuple[int, int],
    index: Vector[np.uint32],
    keys: Words,
    rows: Words,
    size: int,
) -> int:
    """Add the parents' children to the first `size` of `rows`; return the new size, or a complaint.

    Only the children whose hashes fall in `share` (which, of how many) are kept, so threads need no
    locks. `index` is an open-addressed table of row numbers from 1, which leaves the rows dense and
    in the order found. Children are made a block ahead, in the `CHILDREN` rows of `keys`, while
    their table entries are fetched.
    """
    moves_mask, limit, gain, tally_mask = scalars
    kinds, flips, masks = tables
    words, columns, parent_columns = masks.shape[1], rows.shape[1], parents.shape[1]
    wrap = len(index) - 1
    homes = on_stack(CHILDREN, np.int64)
    parent_of = on_stack(CHILDREN, np.int64)

    for block in range(0, len(parents), _BLOCK):
        made = 0
        for parent in range(block, min(block + _BLOCK, len(parents))):
            entry = _pair_of(parents, parent, pair)
            for branch in range(2 if parents[parent, 0] & moves_mask < limit else 1):
                kind = kinds[entry, branch]
                if kind == BARRED:
                    continue
                for word in range(words):
                    keys[made, word] = parents[parent, word] ^ flips[entry, branch, word]
                if kind == CLOSE:
                    open_ends = 0
                    for word in range(words):
                        open_ends |= keys[made, word] & masks[0, word]
                        keys[made, word] = masks[1, word]
                    if open_ends:
                        continue
                    keys[made, 0] |= parents[parent, 0] & tally_mask
                keys[made, 0] += gain * branch
                mixed = _hash(keys, made)
                homes[made], parent_of[made] = mixed & wrap, parent
                is_mine = (mixed >> 48 & 0xFFFF) * share[1] >> 16 == share[0]
                prefetch(index, (mixed & wrap) * is_mine)
                made += is_mine

        for child in range(made):
            place, parent = homes[child], parent_of[child]
            row = np.int64(index[place]) - 1
            while row >= 0:
                difference = 0
                for word in range(words):
                    difference |= rows[row, word] ^ keys[child, word]
                if not difference:
                    break
                place = (place + 1) & wrap
                row = np.int64(index[place]) - 1
            if row < 0:
                if size == len(rows):
                    return NO_ROOM
                for word in range(words):
                    rows[size, word] = keys[child, word]
                for limb in range(words, columns):
                    rows[size, limb] = parents[parent, limb] if limb < parent_columns else 0
                size += 1
                index[place] = size
                continue
            carry = 0
            for limb in range(words, columns):
                carry += rows[row, limb] + (parents[parent, limb] if limb < parent_columns else 0)
                rows[row, limb] = carry & _LIMB_MASK
                carry >>= LIMB_BITS
            if carry:
                return NO_LIMB
    return size
