import random

import pytest

from brushfire.search.compiler import rules
from tests.search.compiler.differential import compare
from tests.search.compiler.idioms import IDIOMS

DICE = random.Random(1)
STATES = [(1, 1, 1, 1), *(tuple(DICE.randint(-5, 5) for _ in range(4)) for _ in range(150))]


@pytest.mark.parametrize("moves", IDIOMS, ids=lambda moves: moves.__name__)
@pytest.mark.parametrize("way", ["unrolled", "looped", "wide"])
def test_an_idiom_compiles_and_means_the_same(moves, way, monkeypatch):
    if way != "unrolled":
        monkeypatch.setattr(rules, "_UNROLLINGS", (2,))
    assert compare(moves, STATES, wide=way == "wide") == []
