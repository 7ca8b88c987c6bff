"""Rules translated for the states that Python has met, and compared with Python on samples."""

import ctypes
import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from brushfire.runtime.checks import brief
from brushfire.runtime.errors import NotCompilable
from brushfire.runtime.intrinsics import call_native
from brushfire.search.compiler import caches, fitting, heap, status
from brushfire.search.compiler.context import Settings
from brushfire.search.compiler.driver import Code
from brushfire.search.compiler.fitting import Fit
from brushfire.search.compiler.rules import Moves
from brushfire.search.compiler.samples import Sample, samples_of
from brushfire.search.compiler.translation import translate
from brushfire.search.problem import Problem, State
from brushfire.search.states import Layout

MOST_CHECKED = 120


@dataclass
class Proof:
    """A translation and its samples. It `is_checked` once its code has agreed with them."""

    fit: Fit
    samples: list[Sample]
    is_checked: bool = False


def prepared(
    problem: Problem,
    rules: Moves,
    known: list[State],
    met: Sequence[State],
    given: Layout | None,
    pulse: Callable[[], object],
    allowance: float,
) -> Proof:
    """Translate first, which shows that the rules have no effects, and then sample them."""

    def attempt(constants: frozenset[type]) -> Proof:
        layout = given or fitting.layout_of(known, rules, constants)
        first = Fit(layout, translate(rules, layout, Settings(), allowance=allowance))
        caches.require_right(first.translation.caches, pulse)
        # Where sets are walked, the layout decides the order of moves, so the clock may not.
        is_hurried = not first.translation.iterates_sets
        copies = heap.BORROWS in first.translation.plans.facts
        with caches.unseen_by(first.translation.caches):
            samples = samples_of(problem, rules.weighed, met, pulse, is_hurried, copies)
        if given:
            return Proof(first, [s for s in samples if given.holds(_states([s]), rules.key)])
        layout = fitting.with_hints(first)
        while not layout.holds(states := [*known, *_states(samples)], rules.key):
            try:
                roomier = Layout.of(states, rules.key, layout.constants)
            except NotCompilable:  # the walk has gone where no type can follow
                samples = samples[: len(samples) // 2]
            else:
                layout = fitting.with_hints(Fit(roomier, first.translation))
                break
        if layout is first.layout:
            return Proof(first, samples)
        lender = first.translation
        return Proof(fitting.fitted(rules, layout, lender.settings, lender), samples)

    proof = fitting.with_constants(attempt)
    proof.fit.translation.world.allowance = math.inf
    return proof


def _states(samples: list[Sample]) -> list[State]:
    return [state for each in samples for state in (each.state, *each.successors)]


def faults_in(proof: Proof, rules: Moves, code: Code) -> Counter[int]:
    """Require Python's successors wherever the code gives any, and count where it gives none."""
    (layout, translation), samples = proof.fit, proof.samples[:MOST_CHECKED]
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
            faults[stop] += stop != status.MISFIT
            continue
        made = out[: end.value, : layout.width].tolist()
        if rules.weighed:
            costs = out[: end.value, -1].copy().view(np.float64).tolist()
            made = [[*row, cost] for row, cost in zip(made, costs, strict=True) if cost < math.inf]
            expected = [[*row, cost] for row, cost in zip(expected, sample.costs, strict=True)]
        arranged = sorted if translation.iterates_sets else list
        if not done or arranged(made) != arranged(expected):
            raise NotCompilable(
                f"the compiled rules and Python disagree on the state {brief(sample.state)}:"
                " the rules must give the same moves every time"
            )
    return +faults
