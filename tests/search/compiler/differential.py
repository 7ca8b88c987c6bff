"""Runs rules both ways on many states: compiled, and in Python."""

import copy
from collections import Counter
from collections.abc import Mapping

import numpy as np

import brushfire as bf
from brushfire.runtime.intrinsics import call_native
from brushfire.search.rules import status
from tests.exactness import exact

_MET = 12
_ROOM = 4096


def successors(problem, state):
    """Return the states that the moves from a state lead to, without their labels and costs."""
    items, parts = problem.moves(state), problem.parts
    if len(parts) == 1:
        return list(items)
    items = items.items() if isinstance(items, Mapping) else items
    return [item[parts.index("state")] for item in items]


def compare(problem, states, *, widens=True, counts=None, wide=False):
    """Require Python's successors wherever compiled rules give any. Return the other states.

    `problem` may be just its `moves`. If it `widens`, the rules are first compiled knowing only a
    few states. They are compiled for all the states and their successors, and again only if a
    fault teaches the program something. States on which Python raises are not returned. `counts`, a
    Counter, is told what became of each state. `NotCompilable` passes through.
    """
    from brushfire.search.rules import Program

    if not isinstance(problem, bf.Problem):
        problem = bf.Problem(states[0], problem)
    counts = Counter() if counts is None else counts
    cases = [(state, in_python(problem, state)) for state in states]
    following = [after for _, found in cases if isinstance(found, list) for after in found]
    everything = [*states, *(after for after in following if _is_packable(after))]
    program = Program(problem, met=states[:_MET] if widens else everything)
    program.cover(everything)
    if wide:
        program._recompile(is_unbounded=True)

    raising = sum(isinstance(found, Exception) for _, found in cases)
    stopped = _unfinished(program, problem, cases)
    if any([program.learn(stop) for stop in {stop for *_, stop in stopped}]):  # noqa: C419
        _unfinished(program, problem, cases)  # The new code must be right on every state too.
        stopped = _unfinished(program, problem, [case[:2] for case in stopped])
    misfits = sum(stop == status.MISFIT for *_, stop in stopped)
    counts.update(
        native=len(cases) - raising - len(stopped),
        raising=raising,
        misfit=misfits,
        fault=len(stopped) - misfits,
    )
    return [state for state, *_ in stopped]


def _is_packable(state):
    return type(state) is not tuple or all(type(n) is not int or abs(n) < 2**248 for n in state)


def in_python(problem, state):
    """Return a state's successors, or what Python raises on the way to their keys."""
    try:
        found = successors(problem, copy.deepcopy(state))
        for after in found:
            hash(problem.key(after) if problem.key else after)
    except Exception as error:
        return error
    return found


def _unfinished(program, problem, cases):
    """Check each case. Return those that only Python finishes, each with the code's status."""
    layout, job, stopped = program.layout, program.code.job(), []
    expand = program.code.address("expand")
    out, ends = np.empty((_ROOM, layout.width), np.uint64), np.zeros(1, np.int64)
    for state, expected in cases:
        row = np.ascontiguousarray(layout.encode([state], problem.key))
        out.fill(0xA5A5A5A5A5A5A5A5)  # Shows up any word that the code leaves unwritten.
        words = job.words.ctypes.data, row.ctypes.data, 1, out.ctypes.data, _ROOM, ends.ctypes.data
        if call_native(expand, *words):
            assert isinstance(expected, list), f"Python raises {expected!r} for {state!r}"
            _require_same(program, problem.key, state, out[: ends[0]], expected)
        else:
            stop = int(job.words[status.STATUS])
            assert stop == status.MISFIT or stop >= status.FIRST_FAULT, f"status {stop}: {state!r}"
            if isinstance(expected, list):
                stopped.append((state, expected, stop))
    return stopped


def _require_same(program, key, state, rows, expected):
    layout, gather = program.layout, Counter if program.iterates_sets else list

    def require(what, native, python):
        assert gather(map(exact, native)) == gather(map(exact, python)), (
            f"the {what} of {state!r} are {native!r}, but in Python {python!r}"
        )

    require("successors", layout.decode(rows), expected)
    if key:
        assert gather(layout.decode_keys(rows)) == gather(map(key, expected)), state
    if expected:  # Engines tell states apart by these words alone.
        packed = layout.encode(expected, key)
        require("key words", *(some[:, : layout.key_words].tolist() for some in (rows, packed)))
