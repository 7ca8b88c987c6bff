import pytest

from tests.exactness import exact
from tests.search.compiler.generated.trials import Tally, run_batch

BATCHES = [range(first, first + 50) for first in range(0, 150, 50)]


@pytest.mark.native
def test_random_rules_mostly_compile_and_always_mean_the_same_even_after_a_change():
    tally = Tally()
    for batch in BATCHES:
        tally.add(run_batch(batch))
    assert not tally.failures, str(tally)
    assert tally.compiled >= 0.85 * sum(map(len, BATCHES)), str(tally)
    assert tally.changed >= 0.3 * tally.compiled, str(tally)
    assert tally.states["native"] > 4 * tally.handed_over, str(tally)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ((1, [True]), (1, [1])),
        (frozenset({1.0}), frozenset({1})),
        ({1}, frozenset({1})),
        ({1: 2, 3: 4}, {3: 4, 1: 2}),
    ],
)
def test_the_comparison_tells_apart_what_equality_does_not(one, other):
    assert one == other
    assert exact(one) != exact(other)
