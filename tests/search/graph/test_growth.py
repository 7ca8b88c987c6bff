"""The native builder gives just what Python's does, by whatever turns it takes."""

import math
from collections import Counter

import pytest

import brushfire as bf
from brushfire.search.engines import timing
from brushfire.search.engines.choice import Run
from brushfire.search.graph import growth
from brushfire.search.graph.building import Build
from brushfire.search.graph.structure import Loops
from brushfire.search.promises.keys import refined
from brushfire.search.rules import samples

SIZE = 401


def mixing(n):
    return [(3 * n + 1) % SIZE, n, (5 * n + 2) % SIZE, n // 2, (3 * n + 1) % SIZE]


def widening(n):
    return [*mixing(n), *([2**40 + n] if n % 97 == 96 else [])] if n < SIZE else [n % SIZE, n]


def one(needs_python):
    """Only Python reads digits that are not ASCII."""
    return int("1\u0661"[needs_python])


def stumbling(n):
    return [*mixing(n), (n + one(n % 5 == 4)) % SIZE]


def bursting(n):
    return [*mixing(n), *(7 * k % SIZE for k in range(5 * n if n % 50 == 49 else 0))]


def mirrored(n):
    return [*mixing(abs(n)), *(-each for each in mixing(abs(n))[: abs(n) % 4] if each != abs(n))]


def flipping(n):
    return [*(e for e in mirrored(n) if e != abs(n)), n, *[-n] * (n % 3 == 0)]


def priced(n):
    for place, after in enumerate(bursting(n) + widening(n) if n < SIZE else [0]):
        yield after, math.inf if (n + place) % 7 == 6 else (n - place) % 4 / 2


def is_rare(n):
    return abs(n) % 23 == 22


def is_rare_in_python(n):
    return (n + one(n % 3 == 0)) % 23 == 0


PROBLEMS = {
    "repeats": bf.Problem(bf.any_of([1, 2, 1, 300]), mixing, is_rare),
    "late widening": bf.Problem(1, widening, is_rare),
    "states that need Python": bf.Problem(1, stumbling, is_rare_in_python),
    "more moves than a lane holds": bf.Problem(1, bursting, bf.any_of([22, 45])),
    "keys that merge": bf.Problem(1, flipping, is_rare, key=abs),
    "weighed moves": bf.Problem(1, priced, is_rare, yields="state, cost"),
}
TESTS = {"is odd": lambda n: n % 2 == 1}
MEASURES = {"size": lambda n: abs(n) % 1000}
QUESTIONS = [  # the loops, whether goals end, max_moves, and whether to look beyond that
    (Loops.NONE, False, None, False),
    (Loops.ALL, True, None, False),
    (Loops.UNEQUAL, False, 5, True),
    (Loops.NONE, True, 5, False),
    (Loops.NONE, False, 0, True),
]


@pytest.fixture
def turns(monkeypatch):
    """Make small graphs take the turns that large ones do, and count them."""
    for name, value in {
        "_BATCH_STATES": 5,
        "_BATCH_MOVES": 12,
        "_LAYERS_FOR_A_STEP": 2,
        "_SHARED_WIDTH": 4,
        "_SHARED_MOVES": 60,
        "_COPIED_AT_ONCE": 7,
        "_QUICK_GROWTH": 0,
    }.items():
        monkeypatch.setattr(growth, name, value)
    monkeypatch.setattr(samples, "_NEAR_STATES", 4)  # so that layouts widen during the search
    monkeypatch.setattr(samples, "_WALKED_STATES", 0)
    counts = Counter()

    def counted(name, method):
        return lambda *arguments: counts.update([name]) or method(*arguments)

    for name in "_step_together", "_resolve", "_make_helpers", "_grown":
        monkeypatch.setattr(growth.Growth, name, counted(name, getattr(growth.Growth, name)))
    return counts


def built(problem, loops, ends_at_goals, max_moves, looks_beyond, **options):
    run = Run(problem, options, max_moves)
    run.take_up(refined(problem))
    run.space.ends_at_goals = ends_at_goals
    graph = run.perform(Build(True, loops, TESTS, MEASURES, looks_beyond))
    assert run.engine == options["engine"]
    return {
        "states": list(graph.states.at(range(len(graph)))),
        "first": list(graph.first),
        "targets": list(graph.targets),
        "costs": None if graph.costs is None else list(graph.costs),
        "layer_sizes": graph.layer_sizes,
        "is_goal": list(graph.is_goal),
        **{name: list(answers) for name, answers in graph.answers.items()},
    }


@pytest.mark.parametrize("name", PROBLEMS)
def test_a_graph_depends_on_neither_the_engine_nor_the_threads(name, turns):
    problem = PROBLEMS[name]
    for loops, *rest in QUESTIONS:
        if problem._has_costs or (loops is Loops.UNEQUAL and not problem.key):
            loops = Loops.NONE
        expected = built(problem, loops, *rest, engine="python")
        for threads in 3, 1:
            assert built(problem, loops, *rest, engine="compiled", threads=threads) == expected
    assert turns["_step_together"] > 10
    assert turns["_grown"] > 50
    assert turns["_resolve"] or name in ("repeats", "keys that merge")


@pytest.mark.parametrize("threads", [1, 3])
def test_a_layout_that_widens_to_more_words_keeps_all_that_was_built(threads, turns):
    def moves(state):
        n, a, _ = state
        return [(e, 0, 0) for e in mixing(n)] + [(n, 2**62 - n, -(2**61))] * (n == jump and not a)

    jump = list(bf.distances(bf.Problem(1, mixing), engine="python"))[-1 - threads]
    problem = bf.Problem((1, 0, 0), moves)
    graph, plain = bf.graph(problem, engine="compiled", threads=threads), bf.graph(problem)
    assert list(graph) == list(plain)
    assert (graph.to_scipy() != plain.to_scipy()).nnz == 0
    assert turns["_make_helpers"] > 1


@pytest.mark.usefixtures("turns")
@pytest.mark.parametrize("max_states", [1, 2, 30, 200])
def test_max_states_stops_both_engines_at_the_same_place(max_states):
    def stop(**options):
        with pytest.raises(bf.LimitReached) as caught:
            bf.graph(bf.Problem(1, mixing), max_states=max_states, **options)
        return caught.value.limit, caught.value.state_count, caught.value.layer_sizes

    assert stop(engine="python")[:2] == ("max_states", max_states + 1)
    for threads in 1, 3:
        assert stop(engine="compiled", threads=threads) == stop(engine="python")


@pytest.mark.native
def test_auto_goes_over_to_the_compiled_engine_and_gives_the_same_graph(monkeypatch):
    monkeypatch.setattr(timing, "HEAD_START", 0)
    problem = bf.Problem(1, lambda n: [(3 * n + 1) % 60_013, (n + 7) % 60_013, n // 2], goal=0)
    graph, plain = bf.graph(problem, threads=2), bf.graph(problem, engine="python")
    assert (graph.engine, max(graph.layer_sizes) > growth._SHARED_WIDTH) == ("compiled", True)
    assert list(graph.to_goal.items()) == list(plain.to_goal.items())
    assert (graph.to_scipy() != plain.to_scipy()).nnz == 0
