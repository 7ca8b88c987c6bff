"""Screening a native search's merges and reversals on rows. Python tries whatever does not pass."""

import numpy as np
from numpy.typing import NDArray

from brushfire.search.engines.expander import Expander
from brushfire.search.engines.memory import promise_kernels as kernels
from brushfire.search.engines.memory.promise_kernels import (
    BAR,
    HEAD,
    HELD,
    NEEDS_PYTHON,
    PARTS,
    TAIL,
)
from brushfire.search.engines.memory.table import KeySet, places_for
from brushfire.search.merges import FIRST_PAIRS, LOTS, MOST_PAIRS, Allowance
from brushfire.search.promises import pairs
from brushfire.search.promises.reversals import Reversals, next_tried
from brushfire.search.states import Words

_PAIRS_FOR_LOOPS = 256


class PackedMerges:
    """The pairs that a native search merges. Its kernels fill the `log`."""

    def __init__(self, rules: Expander) -> None:
        self._rules, self._layout, self._allowance = rules, rules.layout, Allowance()
        self.is_watching = rules.space.merges is not None
        room = MOST_PAIRS * self.is_watching
        rows = np.empty((2 * room, rules.layout.width), np.uint64)
        self._log = kernels.Log(rows, np.empty(room, np.int64), np.array([0, 0, LOTS], np.int64))

    @property
    def log(self) -> kernels.Log:
        """The pairs, in the layout of the moment."""
        if (layout := self._rules.layout) is not self._layout:
            old, held = self._log.rows, 2 * self._log.marks.item(HELD)
            rows = np.empty((len(old), layout.width), np.uint64)
            rows[:held] = layout.recoded(old[:held], self._layout)
            self._log, self._layout = self._log._replace(rows=rows), layout
        return self._log

    def follow(self, is_current: bool = True) -> None:
        """Follow the pairs since the last call, in Python unless the compiled rules are current."""
        if not self._log.marks[HELD]:
            return
        rules, (rows, lots, marks) = self._rules, self.log
        numbers, steps = self._allowance.plan(lots[: marks[HELD]].tolist(), rules.space.expanded)
        marks[HELD], marks[BAR] = 0, LOTS
        if numbers:
            first = rows.reshape(len(lots), -1)[numbers]
            natively = is_current and not rules.space.kind_of  # rows have no labels
            if natively and rules.space.is_loop:  # and the screen passes over loops
                _in_python(rules, first[:: len(first) // _PAIRS_FOR_LOOPS + 1], 0)
            self._allowance.spend(follow_rows(rules, first, steps, natively, 2 * FIRST_PAIRS))


def follow_rows(rules: Expander, first: Words, steps: int, natively: bool, spare: int) -> int:
    """Follow pairs, which lie one to a row, and return in how many steps.

    Python has so many `spare` steps for the pairs that the compiled rules leave to it.
    """
    if not natively:
        return _in_python(rules, first, steps)
    followed, fates = _screened(rules, first, steps)
    if (fates == PARTS).any():  # from the beginning, to name the states that were merged
        _in_python(rules, first, steps)
    _in_python(rules, followed[fates == NEEDS_PYTHON][:FIRST_PAIRS], spare)
    return len(fates)


def _in_python(rules: Expander, first: Words, steps: int) -> int:
    states = rules.layout.decode(first.reshape(-1, rules.layout.width))
    both = list(zip(states[::2], states[1::2], strict=True))
    return pairs.follow(rules.space, rules.needs, both, steps)


def _screened(rules: Expander, first: Words, steps: int) -> tuple[Words, NDArray[np.uint8]]:
    """Return all the pairs that the compiled rules followed, and their fates."""
    layout = rules.layout
    rules.space.budget.reserve(64 * steps * layout.width)
    seen = KeySet(np.tile(first[0, : layout.width], 2), places_for(steps))  # that is no pair
    walk = kernels.Walk(
        np.empty((2 * steps, layout.width), np.uint64),
        np.zeros(steps, np.uint8),
        np.zeros(2, np.int64),
        seen.table,
        seen.scratch,
        layout.key_words,
        rules.names.index("score") if "score" in rules.needs.measures else 0,
        rules.needs.goal,
    )
    kernels.begin(walk, first.reshape(-1, layout.width))
    while walk.marks[HEAD] < walk.marks[TAIL]:
        rules.pulse()
        kernels.follow(walk, *(lane.buffers for lane in rules.spare_lanes))
    count = walk.marks[TAIL]
    return walk.rows.reshape(steps, -1)[:count], walk.fates[:count]


class PackedReversals:
    """Tries the moves of one native search."""

    def __init__(self, rules: Expander, is_from_goals: bool) -> None:
        self._rules, self._plain = rules, Reversals(rules.space, is_from_goals)

    def try_among(self, rows: Words, first: int, is_current: bool = True) -> None:
        """Try the sample among some rows, whose numbers begin at `first`."""
        rules, layout, number, is_doubtful = self._rules, self._rules.layout, first, True
        while (number := next_tried(number)) < first + len(rows):
            if is_current:
                rules.pulse()
                buffers = (lane.buffers for lane in rules.spare_lanes)
                number, is_doubtful = kernels.try_reversals(
                    rows, first, number, layout.key_words, *buffers
                )
            if is_doubtful:
                (state,) = layout.decode(rows[number - first][None])
                self._plain.try_moves(state, number)
                number += 1
