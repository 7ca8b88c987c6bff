import random

import pytest

from brushfire.runtime import machine_code
from brushfire.search.compiler import program, translation
from tests.search.compiler.differential import compare
from tests.search.compiler.idioms import IDIOMS

DICE = random.Random(1)
STATES = [(1, 1, 1, 1), *(tuple(DICE.randint(-5, 5) for _ in range(4)) for _ in range(150))]


@pytest.mark.parametrize("moves", IDIOMS, ids=lambda moves: moves.__name__)
@pytest.mark.parametrize("way", ["unrolled", "looped", "wide"])
def test_an_idiom_compiles_and_means_the_same(moves, way, monkeypatch):
    if way != "unrolled":
        monkeypatch.setattr(translation, "_FOR_FLAT_STATES", 2)
        monkeypatch.setattr(translation, "_FOR_RICH_STATES", 2)
        monkeypatch.setattr(program, "_proven", program.Recent(1))
    assert compare(moves, STATES, wide=way == "wide") == []


@pytest.mark.parametrize("moves", IDIOMS[::4], ids=lambda moves: moves.__name__)
def test_the_lighter_optimisation_of_long_rules_means_the_same(moves, monkeypatch):
    monkeypatch.setattr(machine_code, "_MOST_LINES_TO_OPTIMISE", 0)
    monkeypatch.setattr(machine_code, "_compiled", machine_code.MachineCode)
    assert compare(moves, STATES) == []
