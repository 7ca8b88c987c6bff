"""Depth-first search on packed states."""

import sys
from typing import NamedTuple

import numpy as np

from brushfire.runtime.intrinsics import wide
from brushfire.runtime.kernels import Vector, kernel
from brushfire.search.engines.contract import Path
from brushfire.search.engines.memory.index_kernels import (
    NODES,
    OPEN,
    Nodes,
    add,
    foresee,
    locate,
    write,
)
from brushfire.search.engines.memory.nodes import Tree
from brushfire.search.engines.memory.promise_kernels import Log, note
from brushfire.search.engines.memory.session import Session
from brushfire.search.engines.rule_calls import GOAL, Buffers, Rows, expand, find
from brushfire.search.rules.status import DONE, FOUND, SPENT, STATUS

_PAUSED, _EXHAUSTED, _STOPPED, _AT_GOAL = range(4)
_HEIGHT, _EXPANDED = 0, 1
_FIRST_MOVES = 256
_WORK_FOR_A_CALL = 1 << 22


class Stack(NamedTuple):
    """The nodes that wait. `marks` holds how many they are, and how many have been expanded."""

    nodes: Vector[np.uint32]
    marks: Vector[np.int64]
    max_moves: int  # or -1


@kernel
def push(nodes: Nodes, stack: Stack, log: Log, out: Rows, here: int) -> None:
    """Stack the new successors of a node, or with -1 the roots, so that the first is on top."""
    marks = stack.marks
    bottom, moves = marks[_HEIGHT], 0 if here < 0 else np.int64(nodes.moves[here]) + 1
    for move in range(len(out)):
        foresee(nodes.index, out, move)
    for move in range(len(out)):
        node, place, tag = locate(nodes.index, nodes.rows, out, move)
        if node < 0:
            node = add(nodes, place, tag)
        else:
            note(log, nodes.rows, node, out, move)
            if stack.max_moves < 0 or nodes.moves[node] <= moves:
                continue
        write(nodes, node, out, move, here, moves)
        nodes.flags[node], stack.nodes[marks[_HEIGHT]] = OPEN, node
        marks[_HEIGHT] += 1
    fresh = stack.nodes[bottom : marks[_HEIGHT]]
    for low in range(len(fresh) // 2):
        fresh[low], fresh[-1 - low] = fresh[-1 - low], fresh[low]


@kernel
def descend(nodes: Nodes, stack: Stack, log: Log, buffers: Buffers, most_nodes: int) -> int:
    """Take nodes off the stack for a while. The one at which it stops stays on top."""
    marks, out, work = stack.marks, buffers.out, 0
    while work < _WORK_FOR_A_CALL and nodes.counts[NODES] <= most_nodes:
        if not marks[_HEIGHT]:
            return _EXHAUSTED
        if marks[_HEIGHT] + len(out) > len(stack.nodes):
            break
        here, made = wide(stack.nodes[marks[_HEIGHT] - 1]), 0
        if nodes.flags[here]:
            find(buffers, GOAL, nodes.rows, here, 1)
            if buffers.job[STATUS] != DONE:
                return _AT_GOAL if buffers.job[STATUS] == FOUND else _STOPPED
            if nodes.moves[here] != stack.max_moves:
                if not expand(buffers, nodes.rows, here, 1, len(out)):
                    return _STOPPED
                made = buffers.ends[0]
                marks[_EXPANDED] += 1
        nodes.flags[here] = 0
        marks[_HEIGHT] -= 1
        push(nodes, stack, log, out[:made], here)
        work += 32 * (made + 1) + buffers.job[SPENT]
    return _PAUSED


def search(session: Session) -> Path:
    """Return the keys of the solution that a stack finds."""
    space, lane = session.space, session.lane(_FIRST_MOVES, 1)
    starts = session.encode(list(space.starts.values()))
    tree, marks = Tree(session), np.zeros(2, np.int64)
    max_moves = -1 if space.max_moves > sys.maxsize else int(space.max_moves)
    stack = Stack(np.empty(len(starts), np.uint32), marks, max_moves)
    tree.make_room(len(starts))
    push(tree.nodes, stack, session.merges.log, starts, -1)
    while True:
        tree.make_room(lane.moves)
        if (height := marks.item(_HEIGHT)) + lane.moves > len(stack.nodes):
            stack = stack._replace(nodes=tree.grown(stack.nodes, height, 2 * (height + lane.moves)))
        most_nodes = int(min(len(tree.nodes.rows) - lane.moves, space.most_states))
        outcome = descend(tree.nodes, stack, session.merges.log, lane.buffers, most_nodes)
        space.expanded = marks.item(_EXPANDED)
        tree.report()
        if outcome == _EXHAUSTED:
            return None
        if outcome == _AT_GOAL:
            return tree.path_to(stack.nodes.item(marks[_HEIGHT] - 1))
        if outcome == _STOPPED:
            session.resolve(lane)
