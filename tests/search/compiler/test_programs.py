"""Whole programs, as people write them."""

import importlib
import pkgutil
from collections import Counter

import pytest

import brushfire as bf
from benchmarks.programs import ANSWERS
from tests.exactness import exact
from tests.search.compiler import programs

OTHERS = [each.name for each in pkgutil.iter_modules(programs.__path__)]
IN_PYTHON = {"lights_numpy": "NumPy array"}


def problem_in(module):
    names = ("start", "moves", "key", "goal", "cost", "heuristic", "yields")
    rules = vars(importlib.import_module(module))
    return bf.Problem(**{name: rules[name] for name in names if name in rules})


@pytest.mark.native
@pytest.mark.parametrize("name", ANSWERS)
def test_each_of_the_eighteen_is_explored_natively(name):
    found = bf.explore(problem_in(f"benchmarks.programs.{name}"), engine="compiled")
    sizes = found.layer_sizes
    assert (found.state_count, found.depth, max(sizes), sizes[-1]) == ANSWERS[name]


@pytest.mark.parametrize("name", [name for name in OTHERS if name not in IN_PYTHON])
def test_a_program_in_another_style_gives_pythons_states_and_cost(name):
    problem = problem_in(f"{programs.__name__}.{name}")
    key = problem.key or exact
    ours, pythons = (
        [Counter(map(key, layer)) for layer in bf.layers(problem, engine=engine)]
        for engine in ("compiled", "python")
    )
    assert ours == pythons
    if problem.goal is not None:
        ours, pythons = (bf.solve(problem, engine=engine) for engine in ("compiled", "python"))
        assert (ours and ours.cost) == (pythons and pythons.cost)


@pytest.mark.parametrize(("name", "cause"), IN_PYTHON.items())
def test_the_others_say_why_not(name, cause):
    assert cause in str(bf.explain(problem_in(f"{programs.__name__}.{name}")))
