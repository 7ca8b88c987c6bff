import random

import pytest

from tests.search.compiler.differential import compare
from tests.search.compiler.idioms import IDIOMS

DICE = random.Random(1)
STATES = [(1, 1, 1, 1), *(tuple(DICE.randint(-5, 5) for _ in range(4)) for _ in range(150))]


@pytest.mark.parametrize(
    ("moves", "way"),
    [*((moves, "narrow") for moves in IDIOMS), *((moves, "wide") for moves in IDIOMS[1::4])],
    ids=lambda part: getattr(part, "__name__", part),
)
def test_an_idiom_compiles_and_means_the_same(moves, way):
    assert compare(moves, STATES, widens=False, wide=way == "wide") == []
