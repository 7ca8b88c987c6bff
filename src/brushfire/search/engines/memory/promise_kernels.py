"""The loops that keep merged pairs, follow them, and try whether moves can be undone."""

from typing import Any, NamedTuple

import numpy as np

from brushfire.runtime.intrinsics import at, on_stack, prefetch
from brushfire.runtime.kernels import Vector, kernel, subroutine
from brushfire.search.engines.memory.table_kernels import (
    AHEAD,
    INSERT,
    Scratch,
    Table,
    claim,
    copy_words,
    hash_of,
    same_key,
)
from brushfire.search.engines.rule_calls import GOAL, Buffers, Rows, expand, find, measure
from brushfire.search.merges import FIRST_PAIRS, GOLDEN, LOTS
from brushfire.search.promises.pairs import ROUNDING
from brushfire.search.promises.reversals import STRIDE, next_tried
from brushfire.search.rules.status import DONE, FOUND, SPENT, STATUS

MET, HELD, BAR = range(3)  # the marks of a log: two counts, and a bound on the lots that it holds
HEAD, TAIL = range(2)  # the marks of a walk
AGREES, NEEDS_PYTHON, PARTS = range(3)  # the fates of a pair

_WORK_FOR_A_CALL = 1 << 22


class Log(NamedTuple):
    """Merged pairs, as `merges` chooses them. Pair `n` is rows `2n` and `2n + 1`.

    A search with no key to watch has a log with no room.
    """

    rows: Rows
    lots: Vector[np.int64]
    marks: Vector[np.int64]


class Walk(NamedTuple):
    """A queue of pairs, laid out as in a log. `seen` holds each pair as one row of twice the width.

    `score` is the number of that function, or 0. It counts only at goals if the search `has_goal`.
    """

    rows: Rows
    fates: Vector[np.uint8]
    marks: Vector[np.int64]
    seen: Table
    scratch: Scratch
    key_words: int
    score: int
    has_goal: bool


def _put(rows: Rows, pair: Any, lefts: Rows, left: Any, rights: Rows, right: Any) -> None:
    copy_words(lefts, left, rows, at(2 * pair), rows.shape[1])
    copy_words(rights, right, rows, at(2 * pair + 1), rows.shape[1])


@subroutine
def _thin(log: Log) -> None:
    rows, lots, marks = log
    marks[BAR] //= 2
    held, marks[HELD] = marks[HELD], 0
    for pair in range(held):
        if lots[pair] < marks[BAR]:
            lots[marks[HELD]] = lots[pair]
            _put(rows, marks[HELD], rows, 2 * pair, rows, 2 * pair + 1)
            marks[HELD] += 1


def note(log: Log, kept: Rows, first: Any, rows: Rows, row: Any) -> None:
    """Hear that a row has the key of one that is kept."""
    lots, marks = log.lots, log.marks
    if len(lots) and not same_key(kept, first, rows, row, log.rows.shape[1]):
        lot = 0 if marks[MET] < FIRST_PAIRS else marks[MET] % LOTS * GOLDEN % LOTS
        marks[MET] += 1
        if lot < marks[BAR]:
            lots[marks[HELD]] = lot
            _put(log.rows, marks[HELD], kept, first, rows, row)
            marks[HELD] += 1
            if marks[HELD] == len(lots):
                _thin(log)


def _place_of(table: Table, rows: Rows, row: int) -> Any:
    """Return the place that has a row's key, or else an empty one, and prefetch a later row's."""
    keys, root, shift = table
    later = hash_of(rows, min(row + AHEAD, len(rows) - 1), len(root)) >> shift
    prefetch(keys, np.int64(later) * keys.shape[1])
    place, empty = np.int64(hash_of(rows, row, len(root)) >> shift), root.reshape(1, -1)
    while not same_key(keys, at(place), rows, row, len(root)):
        if same_key(keys, at(place), empty, 0, len(root)):
            break
        place = (place + 1) & (len(keys) - 1)
    return at(place)


@kernel
def note_all(log: Log, table: Table, rows: Rows) -> None:
    """Do `note` for the rows whose keys are in a table of whole rows."""
    for row in range(len(rows) if len(log.lots) else 0):
        place = _place_of(table, rows, row)
        if same_key(table.keys, place, rows, row, len(table.root)):
            note(log, table.keys, place, rows, row)


def note_claimed(log: Log, table: Table, rows: Rows, scratch: Scratch) -> None:
    """Do `note_all` for rows that `claim` has just inserted, and so knows the places of.

    Most keys never merge unequal states, which a loop with no branch shows first.
    """
    unlike = np.uint64(0)
    for word in range(at(len(table.root)), at(table.keys.shape[1])):
        for row in range(at(len(rows))):
            unlike |= table.keys[scratch.homes[row], word] ^ rows[row, word]
    for row in range(at(len(rows) if unlike else 0)):
        note(log, table.keys, scratch.homes[row], rows, row)


def list_unlike(table: Table, rows: Rows, scratch: Scratch) -> int:
    """List at the head of `order` the rows that `claim` did not find just as they are."""
    count = 0
    for row in range(at(len(rows))):
        scratch.order[count] = row
        count += not same_key(table.keys, scratch.homes[row], rows, row, table.keys.shape[1])
    return count


def _are_close(one: float, other: float) -> bool:
    return one == other or abs(one - other) <= ROUNDING * min(abs(one), abs(other))


def _offer(walk: Walk, lefts: Rows, left: Any, rights: Rows, right: Any) -> None:
    rows, tail = walk.rows, walk.marks[TAIL]
    if tail < len(walk.fates) and not same_key(lefts, left, rights, right, rows.shape[1]):
        _put(rows, tail, lefts, left, rights, right)
        both = rows[2 * tail : 2 * tail + 2].reshape(1, -1)
        walk.marks[TAIL] += claim(walk.seen, both, walk.scratch, INSERT)


@subroutine
def _match(walk: Walk, pair: int, side: int, own: Buffers, other: Buffers) -> bool:
    """Match each move of one state of a pair with one of the other's, and queue where they lead."""
    rows, words, width = walk.rows, walk.key_words, walk.rows.shape[1]
    moves, others, count = own.out, other.out, other.ends[0]
    costs, other_costs = moves.view(np.float64), others.view(np.float64)
    for move in range(own.ends[0]):
        partners, partner = rows, 2 * pair + 1 - side
        if not same_key(moves, move, rows, partner, words):
            partners, partner = others, 0
            while partner < count and not (
                same_key(moves, move, others, partner, words)
                and (
                    moves.shape[1] == width
                    or other_costs[partner, width] <= costs[move, width]
                    or _are_close(other_costs[partner, width], costs[move, width])
                )
            ):
                partner += 1
            if partner == count:
                return False
        if side:
            _offer(walk, partners, partner, moves, move)
        else:
            _offer(walk, moves, move, partners, partner)
    return True


@subroutine
def _step(walk: Walk, pair: int, left: Buffers, right: Buffers) -> int:
    rows, scores, is_scored = walk.rows, on_stack(2, np.float64), walk.score > 0
    if is_scored and walk.has_goal:
        find(left, GOAL, rows, 2 * pair, 1)
        if left.job[STATUS] not in (DONE, FOUND):
            return NEEDS_PYTHON
        is_scored = left.job[STATUS] == FOUND
    for side in range(2 * is_scored):
        if not measure(left, walk.score, rows, 2 * pair + side, scores[side:], -np.inf):
            return NEEDS_PYTHON
    if is_scored and not _are_close(scores[0], scores[1]):
        return PARTS
    if not expand(left, rows, 2 * pair, 1, len(left.out)):
        return NEEDS_PYTHON
    if not expand(right, rows, 2 * pair + 1, 1, len(right.out)):
        return NEEDS_PYTHON
    is_matched = _match(walk, pair, 0, left, right) and _match(walk, pair, 1, right, left)
    return AGREES if is_matched else PARTS


@kernel
def begin(walk: Walk, rows: Rows) -> None:
    """Queue the pairs in some rows."""
    for row in range(0, len(rows), 2):
        _offer(walk, rows, row, rows, row + 1)


@kernel
def follow(walk: Walk, left: Buffers, right: Buffers) -> None:
    """Give pairs their fates in order, for a while."""
    marks, work = walk.marks, 0
    while marks[HEAD] < marks[TAIL] and work < _WORK_FOR_A_CALL:
        walk.fates[marks[HEAD]] = _step(walk, marks[HEAD], left, right)
        marks[HEAD] += 1
        work += 64 + left.job[SPENT] + right.job[SPENT] + left.ends[0] * right.ends[0]


@kernel
def try_reversals(
    rows: Rows, first: int, number: int, key_words: int, there: Buffers, back: Buffers
) -> tuple[int, bool]:
    """Try the sample among rows whose numbers begin at `first`, from `number` on, for a while.

    Return the number at which it stopped, and whether Python is to try that state.
    """
    number, work = next_tried(number), 0
    while number < first + len(rows) and work < _WORK_FOR_A_CALL:
        if not expand(there, rows, number - first, 1, len(there.out)):
            return number, True
        if there.ends[0]:
            after = number // STRIDE % there.ends[0]
            if not expand(back, there.out, after, 1, len(back.out)):
                return number, True
            is_undone = same_key(there.out, after, rows, number - first, key_words)
            for way in range(back.ends[0]):
                is_undone |= same_key(back.out, way, rows, number - first, key_words)
            if not is_undone:
                return number, True
            work += 16 * back.ends[0] + back.job[SPENT]
        number, work = next_tried(number + 1), work + 16 + there.job[SPENT]
    return number, False
