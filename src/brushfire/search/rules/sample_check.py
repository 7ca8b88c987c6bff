"""Compiles the moves for sampled states, and compares the code with Python on those."""

from __future__ import annotations

import ctypes
import math
from collections import Counter
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from brushfire.compiler.program import caches
from brushfire.runtime.checks import brief
from brushfire.runtime.errors import NotCompilable
from brushfire.runtime.intrinsics import call_native
from brushfire.search.problem import Problem, State
from brushfire.search.rules import facts, layouts, status
from brushfire.search.rules.closures import Closures
from brushfire.search.rules.code import Code
from brushfire.search.rules.samples import Sample, samples_of
from brushfire.search.rules.units import Moves, Task, Translation, Unit, generated, inferred, shared
from brushfire.search.states import Layout

if TYPE_CHECKING:
    from brushfire.compiler.pipeline import Typed

MOST_CHECKED = 120
_MOVES_FOR_SHARED_CODE = 8


class Sampled(NamedTuple):
    """Compiled moves and their samples. It `is_checked` once the code has agreed with them."""

    unit: Unit
    samples: list[Sample]
    effort: float  # the seconds that the front end took
    is_checked: bool = False


def sampled(
    problem: Problem,
    rules: Moves,
    known: list[State],
    met: Sequence[State],
    given: Layout | None,
    pulse: Callable[[], object],
    allowance: float,
    vet: Callable[[Layout], object],
) -> Sampled:
    """Infer types first, which shows that the rules have no effects, and then sample them."""

    def attempt(constants: frozenset[type]) -> Sampled:
        vet(layout := given or layouts.layout_of(known, rules, constants))
        first = inferred(task := Task(rules, layout), allowance)
        samples, effort = _samples(problem, rules, first, met, pulse), first.watches.effort
        if given:
            return Sampled(generated(task, first), _held_by(given, samples, rules), effort)
        layout = layouts.with_hints(layout, first)
        while not layout.holds(states := [*known, *_states(samples)], rules.key):
            try:
                new = Layout.of(states, rules.key, layout.constants)
                layout = layouts.following(layout, new, first)
                break
            except NotCompilable:  # the walk has gone where no type can follow
                samples = samples[: len(samples) // 2]
        if layout is task.layout:
            return Sampled(generated(task, first), samples, effort)
        vet(layout)
        last = inferred(task := Task(rules, layout), earlier=first)
        return Sampled(generated(task, last), samples, effort + last.watches.effort)

    return layouts.with_constants(attempt)


def sampled_like(
    problem: Problem,
    rules: Moves,
    model: Unit,
    pulse: Callable[[], object],
    allowance: float,
) -> Sampled:
    """Compile closures as others of one function were. A few samples check their own data."""
    varying = sorted({*model.varying, *Closures.of(rules).differences(model.closures)})
    unit = shared(model.task._replace(rules=rules), varying, allowance)
    return sampled_briefly(problem, rules, unit, pulse)._replace(effort=unit.effort)


def sampled_briefly(
    problem: Problem, rules: Moves, unit: Unit, pulse: Callable[[], object]
) -> Sampled:
    """Take a few samples for code that has passed the whole check before."""
    samples = _samples(problem, rules, unit.compiled, (), pulse, _MOVES_FOR_SHARED_CODE)
    return Sampled(unit, _held_by(unit.task.layout, samples, rules), 0.0)


def _held_by(layout: Layout, samples: list[Sample], rules: Moves) -> list[Sample]:
    if layout.holds(_states(samples), rules.key):  # as is usual, and far quicker to ask
        return samples
    return [each for each in samples if layout.holds(_states([each]), rules.key)]


def _samples(
    problem: Problem,
    rules: Moves,
    program: Typed | Translation,
    met: Sequence[State],
    pulse: Callable[[], object],
    *most: int,
) -> list[Sample]:
    caches.require_right(program.watches.caches, pulse)
    # Where sets are walked, the layout decides the order of moves, so the clock may not.
    is_hurried, copies = facts.ITERATES_SETS not in program.facts, facts.BORROWS in program.facts
    with caches.unseen_by(program.watches.caches):
        return samples_of(problem, rules.weighed, met, pulse, is_hurried, copies, *most)


def _states(samples: list[Sample]) -> list[State]:
    return [state for each in samples for state in (each.state, *each.successors)]


def faults_in(moves: Sampled, rules: Moves, code: Code) -> Counter[int]:
    """Require Python's successors wherever the code gives any, and count where it gives none."""
    layout, samples = moves.unit.task.layout, moves.samples[:MOST_CHECKED]
    rows = layout.encode([sample.state for sample in samples], rules.key)
    wanted = layout.encode([s for each in samples for s in each.successors], rules.key).tolist()
    room = max((len(each.successors) for each in samples), default=0) + 1
    out, end = np.empty((room, layout.width + rules.weighed), np.uint64), ctypes.c_int64()
    job, expand, first, faults = code.job(), code.address("expand"), 0, Counter[int]()
    buffers = out.ctypes.data, room, ctypes.addressof(end)
    for at, sample in enumerate(samples):
        expected = wanted[first : (first := first + len(sample.successors))]
        done = call_native(expand, job.words.ctypes.data, rows[at:].ctypes.data, 1, *buffers)
        if (stop := int(job.words[status.STATUS])) >= status.MISFIT:
            faults[stop] += 1
            continue
        made = out[: end.value, : layout.width].tolist()
        if rules.weighed:
            costs = out[: end.value, -1].copy().view(np.float64).tolist()
            made = [[*row, cost] for row, cost in zip(made, costs, strict=True) if cost < math.inf]
            expected = [[*row, cost] for row, cost in zip(expected, sample.costs, strict=True)]
        arranged = sorted if facts.ITERATES_SETS in moves.unit.compiled.facts else list
        if not done or arranged(made) != arranged(expected):
            raise NotCompilable(
                f"the compiled rules and Python disagree on the state {brief(sample.state)}:"
                " the rules must give the same moves every time"
            )
    return faults
