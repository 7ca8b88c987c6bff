"""Breadth-first search on a hash table. It meets states in Python's order, on any threads."""

import sys
from collections.abc import Hashable, Iterator
from enum import Enum, auto
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from brushfire.search.compiler import ir
from brushfire.search.engines.compiled import expander as native
from brushfire.search.engines.compiled import kernels
from brushfire.search.engines.compiled.codecs import Words
from brushfire.search.engines.compiled.coding import CHUNK, recoded
from brushfire.search.engines.compiled.expander import Lane
from brushfire.search.engines.compiled.kernels import HEAD, LAYER_END, LAYERS, TAIL, TESTED
from brushfire.search.engines.compiled.program import Program
from brushfire.search.engines.compiled.table import MOST_PARTS, KeySet, places_for, scratch
from brushfire.search.problem import State

_BATCH_STATES, _BATCH_MOVES = 512, 4096
_WORK_FOR_A_STEP = 1 << 22
_LAYERS_FOR_A_STEP = 1 << 14
_SHARED_MOVES = 1 << 18  # the successors that threads make, and then insert, in one round
_SHARED_WIDTH = 1 << 14
_SMALL_TABLE = 1 << 21


class Keep(Enum):
    """Which states a search holds on to."""

    PARENTS = auto()  # all, and the way to each
    STATES = auto()  # all
    KEYS = auto()  # the newest layers, and the keys of all
    LAST_LAYERS = auto()  # the newest layers, which is enough where moves can be undone


class Breadth:
    """A search from one state. States are numbered as they are met; `found` is the first goal."""

    def __init__(self, program: Program, root: State, keep: Keep, seeks_goal: bool = True) -> None:
        program.cover([root])
        self.program, self.layout = program, program.layout
        self.keep = Keep.STATES if keep is Keep.KEYS and program.layout.key else keep
        self.sizes = [1]
        self.found: int | None = None
        self.is_reported = True
        self._seen: KeySet
        self._root, self._seeks_goal = root, seeks_goal
        self._ends = [0, 1]  # where each layer begins, and where the last ends
        self._dropped = 0  # the states that have left the head of the queue
        self._forgotten = 0  # the states that have left the table
        back = np.zeros(int(keep is Keep.PARENTS), np.uint32)
        marks = np.array([0, 1, 1, 0, 0], np.int64)
        self._queue = kernels.Queue(
            program.encode([root]), back, marks, np.empty(_LAYERS_FOR_A_STEP, np.int64)
        )
        self._equip(_BATCH_MOVES)
        self._rebuild(_BATCH_MOVES)

    @property
    def count(self) -> int:
        """The number of states met."""
        return self._dropped + int(self._queue.marks[TAIL])

    def rows(self, first: int = 0, end: int | None = None) -> Words:
        """Return the rows of some states that are held, in the program's layout."""
        self._follow_layout()
        end = self.count if end is None else end
        return self._queue.rows[first - self._dropped : end - self._dropped]

    def layer(self, depth: int = -1) -> Words:
        """Return the rows of a complete layer."""
        depth %= len(self.sizes)
        return self.rows(self._ends[depth], self._ends[depth + 1])

    def step(self, layers: int = _LAYERS_FOR_A_STEP, others: int = 0) -> bool:
        """Do a bounded amount of work. Return whether there is more. `others` count as held too."""
        self._follow_layout()
        program, queue, marks = self.program, self._queue, self._queue.marks
        allowed = program.space.most_states - others - self._dropped
        width = _SHARED_WIDTH if program.workers.count > 1 else sys.maxsize
        bounds = kernels.Bounds(
            _WORK_FOR_A_STEP, layers, int(min(self._spare(len(self._lane.out)), allowed)), width
        )
        marks[LAYERS] = 0
        outcome = kernels.advance(queue, self._seen.table, self._lane, self._scratch, bounds)
        ends = (queue.layer_ends[: marks[LAYERS]] + self._dropped).tolist()
        self.sizes += [end - start for start, end in pairwise([self._ends[-1], *ends])]
        self._ends += ends
        status = int(self._lane.job[native.STATUS])
        if outcome == kernels.STOPPED_IN_GOAL and marks[TESTED] < allowed:
            if status != native.FOUND:
                program.settle(status, self._state_at(TESTED), in_goal=True)
            self.found = int(marks[TESTED])
            return False
        program.budget.reach(
            self.sizes if self.is_reported else program.budget.layer_sizes, self.count + others
        )
        if outcome == kernels.NEEDS_ROOM:
            self._make_room(len(self._lane.out))
        elif outcome == kernels.IS_WIDE:
            self._step_together()
        elif outcome == kernels.STOPPED_IN_MOVES:
            self._settle(status)
        return outcome != kernels.EXHAUSTED

    def advance(self, others: int = 0) -> bool:
        """Find the next layer, and return whether there is one."""
        depth = len(self.sizes)
        while len(self.sizes) == depth and self.step(1, others):
            pass
        return len(self.sizes) > depth

    def _state_at(self, mark: int) -> State:
        at = self._queue.marks[mark]
        return self.program.decode(self._queue.rows[at : at + 1])[0]

    def _settle(self, status: int) -> None:
        if status == ir.FULL:
            self.program.budget.reserve(8 * self._lane.out.nbytes)
            self._equip(4 * len(self._lane.out))
        else:
            self.program.settle(status, self._state_at(HEAD))

    def _equip(self, moves: int) -> None:
        self._expander = self.program.expander  # the lanes hold only its addresses
        self._lane = self._expander.lane(moves, _BATCH_STATES)
        self._lane.job[native.FIND_GOAL] *= self._seeks_goal
        self._scratch = scratch(moves)
        self._lanes: list[Lane] = []

    def _step_together(self) -> None:
        """Let the threads expand slices of the layer, and then insert the successors."""
        workers, marks = self.program.workers, self._queue.marks
        if not self._lanes:
            lanes = min(workers.count, MOST_PARTS)
            room = max(
                min(_SHARED_MOVES, self.program.budget.memory >> 10) // lanes, len(self._lane.out)
            )
            self._lanes = [self._expander.lane(room, room) for _ in range(lanes)]
            self._share = room // 16
        waiting = self._queue.rows[marks[HEAD] : marks[LAYER_END]]
        share = min(self._share, -(-len(waiting) // len(self._lanes)))
        jobs = [
            (lane, native.EXPAND, waiting[at * share :][:share])
            for at, lane in enumerate(self._lanes)
        ]
        outs, ends, made = [], [], 0
        for (lane, _, rows), done in zip(
            jobs, workers.map(lambda job: native.run(*job), jobs), strict=True
        ):
            outs.append(native.made(lane, done))
            ends.append(lane.ends[:done] + made)
            made += len(outs[-1])
            if done < len(rows):  # the later slices would come out of order
                self._share = done * 3 // 4 + 1
                break
        else:
            is_roomy = 2 * made < len(jobs) * len(self._lanes[0].out) and share == self._share
            self._share = (
                min(share * 3 // 2 + 1, len(self._lanes[0].ends)) if is_roomy else self._share
            )
        del waiting, jobs, rows
        if len(ends[0]) == 0:
            self._settle(int(self._lanes[0].job[native.STATUS]))
            return
        self._make_room(made)
        out = np.concatenate(outs)
        fresh = self._seen.insert_together(out, workers)
        kernels.enqueue(self._queue, out, np.concatenate(ends), fresh)

    def _spare(self, incoming: int) -> int:
        """Return the greatest tail at which so many more states fit."""
        in_table = self._seen.capacity + self._forgotten - self._dropped
        return min(len(self._queue.rows), in_table) - incoming

    def _first_needed(self) -> int:
        if self.keep in (Keep.PARENTS, Keep.STATES):
            return 0
        return self._ends[-3 if self.keep is Keep.LAST_LAYERS and len(self._ends) > 2 else -2]

    def _make_room(self, incoming: int) -> None:
        if self._queue.marks[TAIL] + incoming > len(self._queue.rows):
            self._move_queue(self.rows(self._first_needed()), incoming)
        if self.count - self._forgotten + incoming > self._seen.capacity:
            self._rebuild(incoming)

    def _move_queue(self, kept: Words, incoming: int) -> None:
        """Put the rows that are still needed at the head of a new queue."""
        _, back, marks, layer_ends = self._queue
        capacity, row_bytes = len(kept) + incoming, 8 * kept.shape[1] + 4
        self.program.budget.reserve(capacity * row_bytes)
        capacity = min(2 * capacity, max(self.program.budget.room() // row_bytes, capacity))
        rows = np.empty((capacity, kept.shape[1]), np.uint64)
        rows[: len(kept)] = kept
        if len(back):
            back, old = np.empty(capacity, np.uint32), back
            back[: len(kept)] = old[: len(kept)]
        dropped = int(marks[TAIL]) - len(kept)
        marks[[HEAD, TAIL, LAYER_END, TESTED]] -= dropped
        self._dropped += dropped
        self._queue = kernels.Queue(rows, back, marks, layer_ends)

    def _rebuild(self, incoming: int) -> None:
        """Make a new table, with room to grow, in the program's layout."""
        program, old_layout = self.program, self.layout
        self.layout = program.layout
        if self.keep is Keep.KEYS and self._dropped:
            source = self._seen.table.keys
        else:  # the queue holds all that matters, so the old table can go first
            self._forgotten = self._first_needed() if self.keep is Keep.LAST_LAYERS else 0
            source, old_layout = self.rows(self._forgotten), self.layout
            self.__dict__.pop("_seen", None)
        held = self.count - self._forgotten
        places = places_for(held + held // 2 + incoming)
        places *= 2 if places < _SMALL_TABLE and program.budget.memory > 1 << 30 else 1
        program.budget.reserve(8 * places * self.layout.key_words)
        self._seen = KeySet(program.encode([self._root])[0, : self.layout.key_words], places)
        for first in range(0, len(source), 4 * CHUNK):
            program.budget.check()
            rows = source[first : first + 4 * CHUNK]
            self._seen.insert_together(
                rows if old_layout == self.layout else recoded(rows, old_layout, self.layout),
                program.workers,
            )

    def _follow_layout(self) -> None:
        if self._expander is not self.program.expander:
            kept = self._queue.rows[self._first_needed() - self._dropped : self._queue.marks[TAIL]]
            self._equip(len(self._lane.out))
            self._move_queue(recoded(kept, self.layout, self.program.layout), 0)
            self._rebuild(0)

    def goals(self) -> Words:
        """Return the rows of the goals in the newest layer."""
        rows, lane = self.layer(), self._expander.lane(0, 0)
        at, found = 0, []
        while at < len(rows):
            self.program.budget.check()
            at += native.run(lane, native.FIND_GOAL, rows[at : at + 16 * CHUNK])
            if (status := int(lane.job[native.STATUS])) == native.FOUND:
                found.append(at)
                at += 1
            elif status:
                self.program.settle(status, self.program.decode(rows[[at]])[0], in_goal=True)
        return rows[found]

    def meeting(self, other: "Breadth") -> list[Hashable]:
        """Return the keys of the newest layer that the other search has met too."""
        other._follow_layout()
        layer, common = self.layer(), []
        for first in range(0, len(layer), 16 * CHUNK):
            self.program.budget.check()
            rows = layer[first : first + 16 * CHUNK]
            common += self.program.coding.decode_keys(rows[other._seen.present(rows)])
        return common

    def _among_newest(self, keys: list[Hashable]) -> NDArray[np.intp]:
        """Return the numbers of the states in the newest layer that have these keys."""
        layer = self.layer()
        return self._ends[-2] + _set_of(self.program.coding.encode_keys(keys)).present(layer)

    def path(self, key: Hashable) -> list[Hashable]:
        """Return the keys from the root to a key of the newest layer."""
        return self.path_to(int(self._among_newest([key])[0]))

    def path_to(self, number: int) -> list[Hashable]:
        """Return the keys from the root to a state."""
        numbers = [number]
        while numbers[-1]:
            numbers.append(numbers[-1] - int(self._queue.back[numbers[-1]]))
        return self.program.coding.decode_keys(self.rows()[numbers[::-1]])

    def leading_to(self, keys: list[Hashable]) -> set[Hashable]:
        """Return the keys on all shortest ways from the root to some of the newest layer."""
        return self.ancestors(self.rows()[self._among_newest(keys)])

    def ancestors(self, useful: Words) -> set[Hashable]:
        """Do `leading_to` for rows. Each layer is expanded again, against a small table."""
        found = [useful]
        for depth in reversed(range(len(self.sizes) - 1)):
            onward = _set_of(found[-1][:, : self.layout.key_words].copy())
            found.append(np.concatenate(list(self._leading_into(self.layer(depth), onward))))
        return set(self.program.coding.decode_keys(np.concatenate(found)))

    def _leading_into(self, rows: Words, onward: KeySet) -> Iterator[Words]:
        lane = self._expander.lane(min(8 * len(rows), CHUNK) + len(self._lane.out), CHUNK)
        while len(rows):
            self.program.budget.check()
            done = native.run(lane, native.EXPAND, rows)
            if not done:
                lane = self._expander.lane(2 * len(lane.out), CHUNK)
            hits = onward.present(native.made(lane, done))
            yield rows[np.unique(np.searchsorted(lane.ends[:done], hits, side="right"))]
            rows = rows[done:]


def _set_of(keys: Words) -> KeySet:
    members = KeySet(keys[0], places_for(8 * len(keys)))
    members.absent(keys, insert=True)
    return members
