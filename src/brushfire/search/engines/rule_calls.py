"""How kernels call compiled rules.

Where the rules stop at a row, these functions use the answer that Python has given for it. If there
is none yet, they leave the row in `stop`. The kernel then returns, and is called again once the
expander has dealt with that row. So no kernel needs to know why the rules stopped.
"""

from typing import Any, NamedTuple

import numpy as np

from brushfire.runtime.intrinsics import call_native
from brushfire.runtime.kernels import Matrix, Vector, kernel, subroutine
from brushfire.search.rules.status import DONE, FIRST_FAULT, FOUND, FULL, SPENT, STATUS

Rows = Matrix[np.uint64]

# The numbers of the functions. The tests and then the measures follow, in the order of `Needs`.
EXPAND, GOAL, FIRST_EXTRA = 0, 1, 2

# `answers` begins with the heads of chains. An answer is the next in its chain, the function, the
# number of items, the row, and the items: successors, a truth value or the bits of a float.
CHAINS = 1021
_NEXT, _FUNCTION, _COUNT, _ROW = range(4)

_WORK_FOR_A_CALL = 1 << 22


class Buffers(NamedTuple):
    """One thread's means of calling the rules. `stop` is a function's number, and then a row."""

    job: Vector[np.int64]
    addresses: Vector[np.int64]
    out: Rows
    ends: Vector[np.int64]
    stop: Vector[np.uint64]
    answers: Vector[np.uint64]


def hold(buffers: Buffers, function: int, rows: Rows, row: Any) -> None:
    """Leave a row for the expander."""
    stop = buffers.stop
    stop[0] = function
    for word in range(1, len(stop)):
        stop[word] = rows[row, word - 1]


@subroutine
def _recall(buffers: Buffers, function: int, rows: Rows, row: Any) -> int:
    """Return where Python's answer for a row begins, or 0 after holding the row for it."""
    hold(buffers, function, rows, row)
    stop, answers, chain = buffers.stop, buffers.answers, np.uint64(0)
    for word in range(1, len(stop)):
        chain ^= stop[word]
    answer = np.int64(answers[chain % np.uint64(CHAINS)])
    while answer:
        is_same = answers[answer + _FUNCTION] == stop[0]
        for word in range(1, len(stop)):
            is_same &= answers[answer + _ROW + word - 1] == stop[word]
        if is_same:
            buffers.job[STATUS] = DONE
            break
        answer = np.int64(answers[answer + _NEXT])
    return answer  # type: ignore[return-value]


def _item(buffers: Buffers, answer: int) -> int:
    return answer + _ROW + len(buffers.stop) - 1


def _call(
    buffers: Buffers, function: int, rows: Rows, first: Any, count: Any, out: Any, room: int
) -> int:
    job, source = buffers.job.ctypes.data, np.int64(rows.ctypes.data) + first * rows.strides[0]
    address, ends = buffers.addresses[function], buffers.ends.ctypes.data
    return call_native(address, job, source, count, out, room, ends)


@subroutine
def _recall_successors(buffers: Buffers, rows: Rows, row: Any, room: int) -> int:
    answer = 0 if buffers.job[STATUS] == FULL else _recall(buffers, EXPAND, rows, row)
    if not answer:
        return 0
    out, count = buffers.out, np.int64(buffers.answers[answer + _COUNT])
    if count > room:
        buffers.job[STATUS] = FULL
        return 0
    for move in range(count):
        for word in range(out.shape[1]):
            out[move, word] = buffers.answers[_item(buffers, answer) + move * out.shape[1] + word]
    buffers.ends[0] = count
    return 1


def expand(buffers: Buffers, rows: Rows, first: Any, count: Any, room: int) -> int:
    """Fill `out` and `ends` for up to `count` rows, and return for how many. 0 is a stop."""
    done = _call(buffers, EXPAND, rows, first, count, buffers.out.ctypes.data, room)
    return done if done else _recall_successors(buffers, rows, first, room)


def find(buffers: Buffers, test: int, rows: Rows, first: Any, count: Any) -> int:
    """Return how many rows a test passed over. The status is DONE, FOUND, or else a stop."""
    done = _call(buffers, test, rows, first, count, 0, rows.shape[1])
    if buffers.job[STATUS] in (DONE, FOUND):
        return done
    answer = _recall(buffers, test, rows, first + done)
    if answer and buffers.answers[_item(buffers, answer)]:
        buffers.job[STATUS] = FOUND
        return done
    return done + (answer != 0)


@kernel
def mark_passing(
    buffers: Buffers, test: int, rows: Rows, first: int, passes: Vector[np.bool_]
) -> int:
    """Mark the rows that pass a test, for a while or until a stop. Return the next row."""
    work = 0
    while first < len(rows) and work < _WORK_FOR_A_CALL:
        first += find(buffers, test, rows, first, len(rows) - first)
        work += 16 + buffers.job[SPENT]
        if buffers.job[STATUS] == FOUND:
            passes[first] = True
            first += 1
        elif buffers.job[STATUS] != DONE:
            break
    return first


def measure(
    buffers: Buffers, function: int, rows: Rows, row: Any, value: Vector[np.float64], least: float
) -> bool:
    """Put a row's measure in `value[0]`, or return False for a stop. Python refuses one too low."""
    done = _call(buffers, function, rows, row, 1, value.ctypes.data, rows.shape[1])
    if done and value[0] >= least:
        return True
    if done:
        buffers.job[STATUS] = FIRST_FAULT
    answer = _recall(buffers, function, rows, row)
    value[0] = buffers.answers.view(np.float64)[_item(buffers, answer)]
    return answer != 0


def measure_all(
    buffers: Buffers, function: int, rows: Rows, count: int, values: Vector[np.float64]
) -> bool:
    """Do `measure` for the first rows, none of which may be negative."""
    is_fine = _call(buffers, function, rows, 0, count, values.ctypes.data, rows.shape[1]) == count
    for row in range(count):
        is_fine &= values[row] >= 0
    for row in range(0 if is_fine else count):
        if not measure(buffers, function, rows, row, values[row:], 0.0):
            return False
    return True
