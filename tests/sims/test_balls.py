import numpy as np
import pytest

import brushfire as bf
from brushfire.sims import Balls, colliding_pairs
from brushfire.sims.balls import pairs
from tests import naive

LAYOUTS = {
    "dense": lambda rng, n: rng.random((n, 2)) * 5,
    "even": lambda rng, n: rng.random((n, 2)) * 20 - 10,
    "lattice": lambda rng, n: rng.integers(-6, 6, (n, 2)),
    "row": lambda rng, n: rng.random((n, 2)) * (0, n),
    "column": lambda rng, n: rng.random((n, 2)) * (n, 0),
    "one place": lambda rng, n: np.full((n, 2), 7.0),
    "far clusters": lambda rng, n: rng.random((n, 2)) * 3 + rng.integers(-1, 2, (n, 2)) * 1e12,
    "strays": lambda rng, n: rng.random((n, 2)) * 4 * rng.choice([1, 1, 1, 1e100], (n, 1)),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("count", [0, 1, 2, 17, 150])
def test_both_methods_find_the_oracles_pairs(layout, count):
    centres = LAYOUTS[layout](np.random.default_rng(count), count)
    expected = naive.touching_discs(centres.tolist(), 0.5)
    for method in ("buckets", "all-pairs"):
        found = colliding_pairs(centres, 0.5, method=method)
        assert (found.tolist(), found.shape) == (expected, (len(expected), 2))


@pytest.mark.parametrize("radius", [0.05, 0.1, 0.35, 1e-7])
def test_rounding_loses_no_pair_that_just_touches(radius):
    centres = (np.argwhere(np.ones((12, 12))) + 1000) * (2 * radius)
    expected = naive.touching_discs(centres.tolist(), radius)
    assert colliding_pairs(centres, radius).tolist() == expected != []


def test_work_in_small_batches_gives_the_same_pairs(monkeypatch):
    monkeypatch.setattr(pairs, "_TESTS_A_CALL", 10)
    monkeypatch.setattr(pairs, "_PAIRS_A_CALL", 50)
    centres = np.random.default_rng(0).random((100, 2)) * 5
    for method in pairs.METHODS:
        found = colliding_pairs(centres, 0.5, method=method)
        assert found.tolist() == naive.touching_discs(centres.tolist(), 0.5)


@pytest.mark.native
@pytest.mark.parametrize("side", [60, 170, 2000])
def test_many_strips_agree_with_all_pairs(side):
    centres = np.random.default_rng(side).random((12_000, 2)) * side
    found = colliding_pairs(centres, 0.5)
    assert len(found) > 0
    assert np.array_equal(found, colliding_pairs(centres, 0.5, method="all-pairs"))


@pytest.mark.native
@pytest.mark.parametrize("spread", [(1, 0), (0, 1), (1, 1), (1, -1), None])
def test_tests_stay_linear_for_lines_clusters_and_strays(spread):
    rng, count = np.random.default_rng(0), 50_000
    if spread is None:
        centres = rng.random((count, 2)) * 200 + rng.integers(0, 2, (count, 2)) * 1e9
    else:
        centres = np.arange(count)[:, np.newaxis] * np.array(spread, float) + 1e13
    centres[0] = 1e200
    assert pairs.bucket_tests(centres, 1.0) < 8 * count


def test_any_numeric_array_is_taken_and_left_alone():
    centres = np.array([(0, 0), (5, 5), (0, 1)], float)
    frozen = centres.copy()
    frozen.flags.writeable = False
    for given in (centres, frozen, np.asfortranarray(centres), centres.astype("f4")[:, ::-1]):
        assert colliding_pairs(given, 0.5).tolist() == [[0, 2]]
    assert np.array_equal(centres, frozen)


def test_too_many_pairs_for_the_memory_is_a_limit(monkeypatch):
    monkeypatch.setattr(pairs, "_PAIRS_A_CALL", 100)
    monkeypatch.setattr(pairs.memory, "available", lambda: 1000)
    with pytest.raises(bf.LimitReached, match="smaller radius"):
        colliding_pairs(np.zeros((100, 2)), 1)


@pytest.mark.parametrize(("count", "box"), [(50, None), (50, (10, 20)), (9, (2.5, 900)), (0, None)])
def test_balls_begin_apart_and_from_the_seed(count, box):
    balls = Balls(count, box=box, seed=4)
    assert (balls.count, len(colliding_pairs(balls.positions, 0.999))) == (count, 0)
    assert np.array_equal(balls.velocities, Balls(count, box=box, seed=4).velocities)


def test_balls_can_be_added_and_cleared():
    balls = Balls(0, box=(20, 20), speed=0.5, seed=0)
    balls.step()
    balls.add([(5, 5), (5, 6), (15, 15)])
    assert balls.energy == pytest.approx(3 * 0.125)
    assert balls.pair_tests == {"buckets": 1, "all-pairs": 3}
    balls.clear()
    assert (balls.count, balls.tick, balls.pair_tests["buckets"]) == (0, 0, 0)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: colliding_pairs([(0, 0), (np.nan, 1)], 1), "row 1 is"),
        (lambda: colliding_pairs([(0, np.inf)], 1, method="all-pairs"), "finite"),
        (lambda: colliding_pairs([(0, 0, 0)], 1), "n×2"),
        (lambda: colliding_pairs([(0, 0), (1,)], 1), "n×2"),
        (lambda: colliding_pairs([(0, 0)], 0), "more than 0"),
        (lambda: colliding_pairs([(0, 0)], 1, method="tree"), "'buckets', 'all-pairs'"),
        (lambda: Balls(26, box=(10, 10)), "no room for 26 balls.*takes 25"),
        (lambda: Balls(25, box=(10, 10)).add((5, 5)), "no room"),
        (lambda: Balls(1, box=(2, 10)), "twice the radius"),
        (lambda: Balls(1, box=10), "height, width"),
        (lambda: Balls(-1), "count"),
        (lambda: Balls(10**12), "count"),
        (lambda: Balls(1).add((-1, 3)), "outside the box"),
        (lambda: Balls(1).add((3, 3), (np.nan, 0)), "velocities"),
        (lambda: Balls(1).add([(3, 3), (6, 6)], [(0, 0)]), "one of each"),
        (lambda: Balls(1, speed=1e13), r"at most 1e\+12 a tick"),
        (lambda: Balls(1, radius=1e-9).add((0, 0), (0, -1e4)), "at most 1000 a tick"),
    ],
)
def test_bad_arguments_are_explained(call, message):
    with pytest.raises(bf.InvalidInput, match=message):
        call()
