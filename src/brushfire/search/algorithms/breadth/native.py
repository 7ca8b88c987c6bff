"""Breadth-first search on a hash table. It meets states in Python's order, on any threads."""

import sys
from collections.abc import Hashable, Iterator, Sequence
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

from brushfire.search.algorithms.breadth import Keep, kernels
from brushfire.search.algorithms.breadth.kernels import HEAD, LAYER_END, LAYERS, TAIL, TESTED
from brushfire.search.engines.expander import Lane
from brushfire.search.engines.memory.promise_kernels import note_all
from brushfire.search.engines.memory.promises import PackedReversals
from brushfire.search.engines.memory.session import Session
from brushfire.search.engines.memory.table import (
    MOST_PARTS,
    KeySet,
    places_for,
    reserved,
    scratch,
    set_of,
)
from brushfire.search.engines.memory.table_kernels import Table
from brushfire.search.problem import State
from brushfire.search.rules import status
from brushfire.search.states import Words

_BATCH_STATES, _BATCH_MOVES = 512, 4096
_WORK_FOR_A_STEP, _WORK_FOR_A_ROUND = 1 << 22, 1 << 26
_LAYERS_FOR_A_STEP = 1 << 14
_SHARED_MOVES = 1 << 18  # the candidates that threads keep, and then insert, in one round
_SHARED_WIDTH = 1 << 14
_ROWS_AT_ONCE = 1 << 18
_LEAST_QUEUE = 1 << 15  # rows; a shorter queue would be moved too often
_SMALL_TABLE = 1 << 16  # places; a smaller one grows fourfold


class _Helper:
    """One thread's buffers, with room for so many candidates."""

    def __init__(self, session: Session, like: Lane, room: int, has_parents: bool) -> None:
        self.lane, self._scratch = session.lane(like.moves, like.states), scratch(like.moves)
        self.kept = np.empty((room, session.layout.width), np.uint64)
        self.ends = np.empty(room * has_parents, np.int64)

    def sift(self, rows: Words, table: Table) -> tuple[int, int]:
        """Do `kernels.find_candidates`."""
        buffers, work = self.lane.buffers, _WORK_FOR_A_ROUND
        return kernels.find_candidates(
            rows, table, buffers, self._scratch, self.kept, self.ends, work
        )


class Breadth:
    """A search from the starts, or from other `roots`. States are numbered as they are met.

    If it `seeks_goal`, it ends at the first, whose number is `found`. If it `undoes` moves, or
    keeps only its last layers, it tries whether they can be undone.
    """

    def __init__(
        self,
        session: Session,
        keep: Keep,
        roots: Sequence[State] | None = None,
        seeks_goal: bool = False,
        undoes: bool = False,
    ) -> None:
        space = session.space
        first = list((space.starts if roots is None else space.distinct(roots)).values())
        rows = session.encode(first)
        self.session, self.layout = session, session.layout
        self.keep = Keep.STATES if keep is Keep.KEYS and self.layout.key else keep
        self.sizes = [len(rows)]
        self.found: int | None = None
        self._seen: KeySet
        self._root, self._seeks_goal, self._is_reported = first[0], seeks_goal, roots is None
        self._ends = [0, len(rows)]  # where each layer begins, and where the last ends
        self._dropped = 0  # the states that have left the head of the queue
        self._forgotten = 0  # the states that have left the table
        back = np.zeros(len(rows) * (keep is Keep.PARENTS), np.uint32)
        marks = np.array([0, len(rows), len(rows), 0, 0], np.int64)
        self._queue = kernels.Queue(rows, back, marks, np.empty(_LAYERS_FOR_A_STEP, np.int64))
        self._room_for_rows = rows
        self._lane = session.lane(_BATCH_MOVES, _BATCH_STATES)
        self._scratch = scratch(_BATCH_MOVES)
        self._helpers: list[_Helper] = []
        self._reversals = None
        if (undoes or keep is Keep.LAST_LAYERS) and not space.problem._is_built_in:
            self._reversals = PackedReversals(session, undoes and roots is not None)
        self._rebuild(_BATCH_MOVES)

    @property
    def count(self) -> int:
        """The number of states met."""
        return self._dropped + int(self._queue.marks[TAIL])

    def rows(self, first: int = 0, end: int | None = None) -> Words:
        """Return the rows of some states that are held, in the session's layout."""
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
        session, queue, marks, lane = self.session, self._queue, self._queue.marks, self._lane
        space, head = session.space, self._dropped + marks.item(HEAD)
        allowed = space.most_states - others - self._dropped
        layers = int(min(layers, space.max_moves + 1 - len(self.sizes)))
        width = _SHARED_WIDTH if session.workers.count > 1 else sys.maxsize
        tail = int(min(self._spare(lane.moves), allowed))
        marks[LAYERS] = 0
        outcome = kernels.advance(
            queue,
            self._seen.table,
            session.merges.log,
            lane.buffers,
            self._scratch,
            kernels.Bounds(_WORK_FOR_A_STEP, layers, tail, width),
            self._seeks_goal,
        )
        self._count_expanded(head, self._dropped + marks.item(HEAD))
        ends = (queue.layer_ends[: marks[LAYERS]] + self._dropped).tolist()
        self.sizes += [end - start for start, end in pairwise([self._ends[-1], *ends])]
        self._ends += ends
        if outcome == kernels.STOPPED_IN_GOAL and marks[TESTED] < allowed:
            if lane.status == status.FOUND:
                self.found = marks.item(TESTED)
            else:
                session.resolve(lane)
            return self.found is None
        self._report(others)
        if outcome == kernels.NEEDS_ROOM:
            self._make_room(lane.moves)
        elif outcome == kernels.IS_WIDE:
            self._step_together()
        elif outcome == kernels.STOPPED_IN_MOVES:
            self._resolve(self._lane)
        is_tested = not self._seeks_goal or marks[TESTED] == marks[TAIL]
        return outcome != kernels.EXHAUSTED and not (layers == 0 and is_tested)

    def advance(self, others: int = 0) -> bool:
        """Find the next layer, and return whether there is one."""
        depth = len(self.sizes)
        while len(self.sizes) == depth and self.step(1, others):
            pass
        return len(self.sizes) > depth

    def finish(self) -> None:
        """Find all the layers, or those up to a goal."""
        while self.step():
            pass

    def resume(self, sizes: list[int]) -> None:
        """Take the roots for the last states of a search whose layers have these sizes."""
        marks = self._queue.marks
        self.sizes, self._ends = sizes.copy(), [0, *accumulate(sizes)]
        self._dropped = self._forgotten = self._ends[-1] - marks.item(TAIL)
        marks[HEAD], self._is_reported = marks[TAIL] - sizes[-1], True

    def advance_with(self, successors: Words) -> bool:
        """Do `advance`, given all the successors of the newest layer."""
        self._follow_layout()
        marks = self._queue.marks
        if self._reversals:
            self._reversals.try_among(self.layer(), self._ends[-2], is_current=False)
        self._make_room(len(successors))
        fresh = self._seen.absent(successors, insert=True)
        note_all(self.session.merges.log, self._seen.table, successors)
        kernels.append(self._queue, successors, np.array([len(successors)]), fresh, 0, marks[TAIL])
        if len(fresh):
            marks[HEAD], marks[TAIL] = marks[TAIL], marks[TAIL] + len(fresh)
            marks[LAYER_END] = marks[TAIL]
            self.sizes.append(len(fresh))
            self._ends.append(self.count)
        self._report(0)
        return len(fresh) > 0

    def is_any_new(self, rows: Words) -> bool:
        """Tell whether any of some rows has not been met."""
        self._follow_layout()
        return len(self._seen.absent(rows)) > 0

    def _count_expanded(self, first: int, end: int) -> None:
        self.session.space.expanded += end - first
        if self._reversals:
            self._reversals.try_among(self.rows(first, end), first)

    def _report(self, others: int) -> None:
        budget = self.session.budget
        budget.reach(self.sizes if self._is_reported else budget.layer_sizes, self.count + others)

    def _resolve(self, lane: Lane) -> None:
        self.session.resolve(lane)
        if len(self._scratch.homes) < lane.moves:
            self._lane.moves, self._scratch, self._helpers = lane.moves, scratch(lane.moves), []

    def _step_together(self) -> None:
        """Let the threads sift the successors of slices of the layer, and then insert the rest."""
        session, marks = self.session, self._queue.marks
        if not self._helpers:
            count = min(session.workers.count, MOST_PARTS)
            room = min(_SHARED_MOVES, session.budget.memory >> 10) // count + self._lane.moves
            has_parents = self.keep is Keep.PARENTS
            self._helpers = [_Helper(session, self._lane, room, has_parents) for _ in range(count)]
            self._share = room // 16 + 1
        helpers, room = self._helpers, len(self._helpers[0].kept)
        waiting = self._queue.rows[marks[HEAD] : marks[LAYER_END]]
        share = min(self._share, -(-len(waiting) // len(helpers)))
        jobs = [(helper, waiting[at * share :][:share]) for at, helper in enumerate(helpers)]
        results = session.workers.map(lambda job: job[0].sift(job[1], self._seen.table), jobs)
        outs, ends, made, finished = [], [], 0, 0
        for (helper, rows), (done, kept) in zip(jobs, results, strict=True):
            outs.append(helper.kept[:kept])
            ends.append(helper.ends[:done] + made)
            made, finished = made + kept, finished + done
            if done < len(rows):  # the later slices would come out of order
                self._share = done * 3 // 4 + 1
                break
        else:
            if 2 * made < len(jobs) * room and share == self._share:
                self._share = min(share * 3 // 2 + 1, room)
        del waiting, jobs, rows
        if not finished:
            self._resolve(helpers[0].lane)
            return
        self._make_room(made)
        out = np.concatenate(outs)
        fresh = self._seen.insert_together(out, session.workers)
        note_all(session.merges.log, self._seen.table, out)
        kernels.append(self._queue, out, np.concatenate(ends), fresh, marks[HEAD], marks[TAIL])
        marks[HEAD] += finished
        marks[TAIL] += len(fresh)
        head = self._dropped + marks.item(HEAD)
        self._count_expanded(head - finished, head)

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
        if self.count - self._forgotten + incoming <= self._seen.capacity:
            return
        if self.keep is Keep.LAST_LAYERS:
            self._rebuild(incoming)
        else:
            session, keys, places = self.session, self._seen.table.keys, self._places(incoming)
            session.budget.reserve((places - len(keys)) * keys[0].nbytes)
            self._seen.grow(places, session.workers, session.pulse)

    def _places(self, incoming: int) -> int:
        held = self.count - self._forgotten
        places = places_for(held + held // 2 + incoming)
        return 2 * places if held > 1 and places < _SMALL_TABLE else places

    def _move_queue(self, kept: Words, incoming: int) -> None:
        """Put the rows that are still needed at the head of the queue, or of a larger one."""
        rows, back, marks, layer_ends = self._queue
        capacity, row_bytes = len(kept) + incoming, 8 * kept.shape[1] + 4
        if kept.base is not self._room_for_rows or 3 * capacity > 2 * len(rows):
            budget = self.session.budget
            budget.reserve(capacity * row_bytes)
            growth = 4 if self.keep in (Keep.PARENTS, Keep.STATES) else 2  # unused pages are free
            if growth * capacity > _LEAST_QUEUE:
                capacity = min(growth * capacity, max(budget.room() // row_bytes, capacity))
            else:
                capacity = _LEAST_QUEUE
            if kept.base is not self._room_for_rows or capacity > len(self._room_for_rows):
                self._room_for_rows = reserved(capacity, kept.shape[1])
            rows = self._room_for_rows[:capacity]
            if len(back):
                back, old = np.empty(capacity, np.uint32), back
                back[: len(kept)] = old[: len(kept)]
        rows[: len(kept)] = kept
        dropped = int(marks[TAIL]) - len(kept)
        marks[[HEAD, TAIL, LAYER_END, TESTED]] -= dropped
        self._dropped += dropped
        self._queue = kernels.Queue(rows, back, marks, layer_ends)

    def _rebuild(self, incoming: int) -> None:
        """Make a new table, with room to grow, in the session's layout."""
        session, old_layout = self.session, self.layout
        self.layout = layout = session.layout
        if self.keep is Keep.KEYS and self._dropped:
            source = self._seen.table.keys
        else:  # the queue holds all that matters, so the old table can go first
            self._forgotten = self._first_needed() if self.keep is Keep.LAST_LAYERS else 0
            source, old_layout = self.rows(self._forgotten), layout
            self.__dict__.pop("_seen", None)
        self._seen = session.key_set(session.encode([self._root])[0], self._places(incoming))
        for first in range(0, len(source), _ROWS_AT_ONCE):
            session.pulse()
            rows = source[first : first + _ROWS_AT_ONCE]
            rows = rows if old_layout is layout else layout.recoded(rows, old_layout)
            self._seen.insert_together(rows, session.workers)

    def _follow_layout(self) -> None:
        if self.layout is not self.session.layout:
            kept = self._queue.rows[self._first_needed() - self._dropped : self._queue.marks[TAIL]]
            self._move_queue(self.session.layout.recoded(kept, self.layout), 0)
            self._rebuild(0)
            self._helpers = []

    def meeting(self, other: "Breadth") -> list[Hashable]:
        """Return the keys of the newest layer that the other search has met too."""
        other._follow_layout()
        layer, common = self.layer(), []
        for first in range(0, len(layer), _ROWS_AT_ONCE):
            self.session.pulse()
            rows = layer[first : first + _ROWS_AT_ONCE]
            if len(present := other._seen.present(rows)):
                common += self.layout.decode_keys(rows[present])
        return common

    def _among_newest(self, keys: list[Hashable]) -> NDArray[np.intp]:
        """Return the numbers of the states in the newest layer that have these keys."""
        layer = self.layer()
        return self._ends[-2] + set_of(self.layout.encode_keys(keys)).present(layer)

    def path(self, key: Hashable) -> list[Hashable]:
        """Return the keys from a root to a key of the newest layer."""
        return self.path_to(int(self._among_newest([key])[0]))

    def path_to(self, number: int) -> list[Hashable]:
        """Return the keys from a root to a state."""
        numbers = np.empty(len(self.sizes) + 1, np.int64)
        count = kernels.trace(self._queue.back, number, numbers)
        return self.layout.decode_keys(self.rows()[numbers[:count][::-1]])

    def leading_to(self, keys: list[Hashable]) -> set[Hashable]:
        """Return the keys on all shortest ways from a root to some of the newest layer."""
        return self.ancestors(self.rows()[self._among_newest(keys)])

    def ancestors(self, useful: Words) -> set[Hashable]:
        """Do `leading_to` for rows. Each layer is expanded again, against a small table."""
        found = [useful]
        for depth in reversed(range(len(self.sizes) - 1)):
            onward = set_of(found[-1][:, : self.layout.key_words].copy())
            found.append(np.concatenate(list(self._leading_into(self.layer(depth), onward))))
        return set(self.layout.decode_keys(np.concatenate(found)))

    def _leading_into(self, rows: Words, onward: KeySet) -> Iterator[Words]:
        for parents, out, ends in self.session.successors(rows):
            leads = np.zeros(len(parents), np.bool_)
            leads[np.searchsorted(ends, onward.present(out), side="right")] = True
            yield parents[leads]
