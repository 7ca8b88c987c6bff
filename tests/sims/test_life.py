import copy
import pickle
import random

import numpy as np
import pytest

import brushfire as bf
from brushfire.formats.patterns import parse_life
from brushfire.sims import Life
from brushfire.sims.life import kernels, plane
from tests import naive

GLIDER = [".O.", "..O", "OOO"]
GUN = (
    "24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$2o8bo3bob2o4bobo$"
    "10bo5bo7bo$11bo3bo$12b2o!"
)
# Population by generation on the unbounded plane, computed with Golly 3.3.
GOLLY = {
    "b2o$2o$bo!": (
        (0, 1, 10, 100, 500, 821, 1000, 1102, 1103, 1104, 2000),
        (5, 6, 11, 121, 174, 319, 156, 118, 116, 116, 116),
    ),
    "bo$3bo$2o2b3o!": (
        (0, 1, 100, 1000, 4408, 5000, 5205, 5206, 5207),
        (7, 8, 76, 457, 1057, 804, 635, 633, 633),
    ),
    "6bo$2o$bo3b3o!": ((0, 1, 50, 100, 129, 130), (7, 8, 24, 23, 2, 0)),
    GUN: (
        (0, 1, 30, 60, 100, 120, 300, 1000, 3000, 10000),
        (36, 39, 41, 46, 63, 56, 86, 213, 536, 1713),
    ),
}


def alive(life):
    return set(map(tuple, life.points.tolist()))


def spelt(birth, survival):
    return f"B{''.join(map(str, birth))}/S{''.join(map(str, survival))}"


def blot(rng, shape):
    """Return random cells round a corner of a tile or of the board."""
    sides = shape or (0, 0)
    centre = [rng.choice([0, 64, side]) for side in sides]
    cells = [[at + rng.randint(-4, 3) for at in centre] for _ in range(rng.randint(1, 35))]
    return {tuple(x % side if side else x for x, side in zip(c, sides, strict=True)) for c in cells}


@pytest.mark.native
@pytest.mark.parametrize("rle", GOLLY, ids=["r-pentomino", "acorn", "diehard", "gun"])
def test_populations_are_gollys(rle):
    life = parse_life(rle)
    for tick, population in zip(*GOLLY[rle], strict=True):
        life.step(tick - life.tick)
        assert (life.tick, life.population) == (tick, population)


@pytest.mark.parametrize("seed", range(60))
def test_any_rule_board_and_edits_agree_with_the_oracle(seed, monkeypatch):
    rng = random.Random(seed)
    monkeypatch.setattr(plane, "_SPARE_TILES", 11)  # so that the pool fills within generations
    edges = ("open", "dead", "wrap")[seed % 3]
    shape = None
    if edges != "open":
        shape = (rng.choice([1, 2, 5, 63, 64, 65, 130]), rng.choice([0, 1, 3, 63, 64, 65, 129]))
        shape = shape[:: rng.choice([1, -1])]
    birth, survival = [3], [2, 3]
    if seed % 2:
        may_fill = shape and 0 < shape[0] * shape[1] < 5000
        birth = [n for n in range(0 if may_fill else 1, 9) if rng.random() < 0.4]
        survival = [n for n in range(9) if rng.random() < 0.4]
    expected = blot(rng, shape)
    life = Life.from_points(expected, rule=spelt(birth, survival), edges=edges, shape=shape)
    for _ in range(4 if seed % 2 else 12):
        life.step(n := rng.randint(0, 3 if seed % 2 else 7))
        for _ in range(n):
            expected = naive.life_step(expected, birth, survival, edges, shape)
        assert life.points.tolist() == sorted(map(list, expected))
        assert life.population == len(expected)
        cells, value = blot(rng, shape), rng.random() < 0.6
        life.set_cells(cells, value)
        expected = expected | cells if value else expected - cells


@pytest.mark.parametrize("count", range(9))
def test_each_neighbour_count_is_told_apart(count):
    rng = np.random.default_rng(count)
    picture = rng.random((12, 70)) < np.linspace(0, 1, 70)
    for birth, survival in (([count], []), ([], [count])):
        life = Life(picture, rule=spelt(birth, survival), edges="dead")
        expected = naive.life_step(alive(life), birth, survival, "dead", picture.shape)
        life.step()
        assert alive(life) == expected != set()


@pytest.mark.parametrize("rest", [10, 11])
def test_an_edit_wakes_a_sleeping_neighbour(rest):
    life = Life.from_points([(62, 62), (62, 63), (63, 62), (63, 63), (0, 9), (0, 10), (0, 11)])
    life.step(rest)
    life.set_cells([(64, 64), (300, 300)])
    expected = alive(life)
    for _ in range(5):
        life.step()
        assert alive(life) == (expected := naive.life_step(expected, [3], [2, 3]))


def test_b0_fills_tiles_that_held_nothing():
    life = Life(np.zeros((70, 130)), rule="B0/S", edges="wrap")
    for tick in range(1, 5):
        life.step()
        assert life.population == 70 * 130 * (tick % 2)


def test_a_settled_pattern_costs_nothing_to_run():
    life = Life(["OOO"])
    life.step(10**15 + 1)
    assert (life.tick, life.points.tolist()) == (10**15 + 1, [[-1, 1], [0, 1], [1, 1]])


@pytest.mark.native
def test_memory_follows_the_live_area():
    glider = Life(GLIDER).points
    life = Life.from_points(np.concatenate([glider + 10**14, -glider - 10**14]))
    life.step(400_000)
    reach = 10**14 + 100_002
    assert (life.population, life.bounds) == (10, (-reach, -reach, 2 * reach + 1, 2 * reach + 1))
    assert len(life._plane._pool.tiles) < 200


@pytest.mark.native
def test_a_large_soup_agrees_with_plain_arrays():
    life = Life.soup((2100, 1030), seed=1, edges="wrap")
    cells = life.cells
    life.step(8)
    for _ in range(8):
        rows = sum(np.roll(cells, shift, 0).astype(np.uint8) for shift in (-1, 0, 1))
        total = sum(np.roll(rows, shift, 1) for shift in (-1, 0, 1))
        cells = (total == 3) | (cells & (total == 4))
    assert np.array_equal(life.cells, cells)
    assert np.array_equal(life.points, np.argwhere(cells))


def test_ctrl_c_leaves_a_whole_generation(monkeypatch):
    life, whole = Life.soup((20, 20), seed=2), Life.soup((20, 20), seed=2)
    advance = kernels.advance

    def interrupted(*arguments):
        advance(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(plane, "_TILES_A_CALL", 20)
        patch.setattr(kernels, "advance", interrupted)
        with pytest.raises(KeyboardInterrupt):
            life.step(10**9)
    whole.step(life.tick)
    assert 0 < life.tick < 20
    assert alive(life) == alive(whole)


def test_growth_past_the_memory_is_a_limit_and_the_run_can_go_on(monkeypatch):
    monkeypatch.setattr(plane, "_SPARE_TILES", 11)
    start = {(62, 62), (62, 63)}
    life = Life.from_points(start, rule="B2/S")
    with monkeypatch.context() as patch:
        patch.setattr(plane, "_UNWATCHED_BYTES", 0)
        patch.setattr(plane.memory, "available", lambda: 1)
        with pytest.raises(bf.LimitReached, match="not enough memory"):
            life.step(1000)
    life.step(3)
    for _ in range(life.tick):
        start = naive.life_step(start, [2], [])
    assert alive(life) == start


@pytest.mark.parametrize("scale", [1, 3, 100])
def test_a_window_shows_any_live_cell_in_each_square(scale):
    points = np.random.default_rng(scale).integers(-200, 200, (300, 2))
    life = Life.from_points(points)
    squares = {((row + 77) // scale, (col + 130) // scale) for row, col in points.tolist()}
    expected = [[(row, col) in squares for col in range(150)] for row in range(90)]
    assert life.window(-77, -130, 90, 150, scale=scale).tolist() == expected
    assert life.bounds == (*points.min(axis=0), *(np.ptp(points, axis=0) + 1))


def test_pictures_may_be_arrays_lists_or_text():
    array = np.array([[0, 1, 0], [0, 0, 1], [1, 1, 1]])
    for picture in (array, array * 255.0, array.T.copy().T, array.tolist(), ".O\n..O\nOOO", GLIDER):
        assert np.array_equal(Life(picture).cells, array)
    assert Life(" O\n  O\nOOO").cells.tolist() == Life(GLIDER).cells.tolist()
    assert (Life([]).population, Life([]).bounds, Life([[0]]).cells.shape) == (0, None, (0, 0))


def test_a_board_keeps_its_origin_when_cleared():
    life = Life.from_points([(-2, -3)], edges="wrap", shape=(4, 6), origin=(-2, -3), tick=7)
    assert (life.cells[0, 0], life.tick) == (True, 7)
    life.clear()
    assert (life.population, life.tick, life.origin, life.shape) == (0, 0, (-2, -3), (4, 6))


def test_copies_run_alike_and_apart():
    life = Life.soup((9, 9), seed=3)
    copies = [copy.deepcopy(life), pickle.loads(pickle.dumps(life))]
    life.step(5)
    for other in copies:
        assert other.tick == 0
        other.step(5)
        assert alive(other) == alive(life)


def test_a_refused_edit_changes_nothing():
    life = Life(GLIDER, edges="dead")
    with pytest.raises(bf.InvalidInput, match=r"\(1, 3\) is off the board.*from 0 to 2"):
        life.set_cells([(0, 0), (1, 3)])
    assert life.population == 5


# As bgolly 3.3 names them.
@pytest.mark.parametrize(
    ("rule", "spellings"),
    [
        ("B3/S23", "B3/23 3/S23 23/B3 S23/3 23/3 b3s23 s32b3 3B/23S 23S/3B 3/23S B33/S223"),
        ("B23/S3", "B23/3 23/S3 3/B23 S3/23 3/23"),
        ("B/S23", "S23 s23/ /S23 23/ B/23 BS23 S23B 23/B 23S"),
        ("B23/S", "B23 b23/ /B23 /23 S/23 SB23 B23S 23/S 23B"),
        ("B/S", "B S / BS B/ /S"),
    ],
)
def test_rules_are_read_as_golly_reads_them(rule, spellings):
    for spelling in spellings.split():
        assert Life(GLIDER, rule=spelling).rule == rule
        assert parse_life(f"x = 1, y = 1, rule = {spelling}:T8,8\no!").rule == rule
        assert parse_life(f"#r {spelling}\nx = 1, y = 1\no!").rule == rule
        assert parse_life(f"#Life 1.05\n#R {spelling}\n*").rule == rule


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("3", "unknown rule"),
        ("B3/B23", "unknown rule"),
        ("B3S2/3", "unknown rule"),
        ("23B3", "unknown rule"),
        ("B3/S23:T8,8", "names a board"),
        ("B9/S23", "unknown rule 'B9/S23'"),
        ("banana", "unknown rule"),
        ("", "unknown rule"),
        (None, "unknown rule"),
        ("B0/S8", "dead or wrapped edges"),
        ("345/2/4", "multi-state"),
        ("LifeHistory", "multi-state"),
        ("B2-a/S12", "non-totalistic"),
        ("B2cek3i_S12cei", "non-totalistic"),
        ("B2/S34H", "hexagonal"),
        ("R5,C0,M1,S34..58,B34..45,NM", "Larger than Life"),
    ],
)
def test_other_rules_are_refused_by_name(rule, message):
    with pytest.raises(bf.InvalidInput, match=message):
        Life(GLIDER, rule=rule)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Life([1, 0, 1]), "must be a picture"),
        (lambda: Life([[1, 0], [1]]), "equal length"),
        (lambda: Life([[np.nan]]), "must be a picture"),
        (lambda: Life("glider.rle"), "load_life"),
        (lambda: Life(GLIDER, edges="torus"), "'open', 'dead', 'wrap'"),
        (lambda: Life([], edges="wrap"), "at least one cell"),
        (lambda: Life(np.zeros((0, 5)), edges="dead"), "at least one cell"),
        (lambda: Life(GLIDER).step(-1), "n must be"),
        (lambda: Life.from_points([(0.5, 1)]), "whole numbers"),
        (lambda: Life.from_points([(10**30, 1)]), "whole numbers"),
        (lambda: Life.from_points([(-(2**63), 1)]), "off the board"),
        (lambda: Life.from_points([], edges="dead"), "needs the board's shape"),
        (lambda: Life.from_points([], shape=(3, 3)), "no shape"),
        (lambda: Life.from_points([], rule="B0/S", edges="dead", shape=(10**6,) * 2), "smaller"),
        (lambda: Life.from_points([(0, 0), (10**6, 10**6)]).cells, "too large"),
        (lambda: Life.soup((5, 5), 35), "density"),
    ],
)
def test_bad_arguments_are_explained(call, message):
    with pytest.raises(bf.InvalidInput, match=message):
        call()
