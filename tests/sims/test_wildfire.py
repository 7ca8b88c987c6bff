import math
import random
import threading

import numpy as np
import pytest

import brushfire as bf
from brushfire.sims import Wildfire, burn_probability
from tests import naive


def meadow(rows, cols, **options):
    return bf.Grid(walls=np.zeros((rows, cols)), **options)


def cells(mask):
    return {tuple(cell) for cell in np.argwhere(mask).tolist()}


def test_every_tick_agrees_with_the_oracle():
    for seed in range(120):
        dice = random.Random(seed)
        height, width = dice.randint(1, 9), dice.randint(1, 9)
        prices = dice.choice([[1], [0, 1, 1, 1], [0, 1, 2, 7], [0, 0.25, 1.5, 2.75]])
        costs = [dice.choices(prices, k=width) for _ in range(height)]
        costs[0][0] = 1
        floor = [(r, c) for r in range(height) for c in range(width) if costs[r][c]]
        ignitions, wrap = dice.choices(floor, k=dice.randint(0, 3)), dice.random() < 0.3
        neighbours, wind = dice.choice([4, 8]), dice.choice([(0, 0), (0, 1), (-0.7, 0.7), (2, 0.3)])
        cuts = {dice.randrange(8): dice.choices(floor, k=3) for _ in range(dice.randint(0, 2))}
        history, lit = naive.fire_history(costs, ignitions, 25, neighbours, wind, wrap, cuts)
        fire = Wildfire(bf.Grid(cost=costs, wrap=wrap), ignitions, neighbours=neighbours, wind=wind)
        for tick in sorted({*cuts, *dice.sample(range(25), dice.choice([2, 25])), 25}):
            fire.step(tick - fire.tick)
            fire.cut(cuts.get(tick, []))
            assert cells(fire.burning) == history[tick], seed
            assert cells(fire.burnt) == {c for c in lit if lit[c] <= tick} - history[tick], seed
            assert (fire.burning_count, fire.burnt_count) == (fire.burning.sum(), fire.burnt.sum())
        assert {cell: fire.arrival[cell] for cell in cells(fire.arrival < math.inf)} == lit
        assert fire.ended == next((t for t, burning in enumerate(history) if not burning), None)


def test_arrival_is_the_distance_field():
    cost = np.random.default_rng(1).integers(0, 5, (30, 40))
    cost[3, 4] = cost[20, 30] = 1
    grid, sources = bf.Grid(cost=cost), [(3, 4), (20, 30)]
    fire, field = Wildfire(grid, sources), bf.distance_field(grid, sources, toward=True)
    fire.run()
    assert np.array_equal(fire.arrival, np.where(field.reached, field.distances, np.inf))


def test_eight_way_fire_is_a_square_and_follows_the_grid_by_default():
    fire = Wildfire(meadow(7, 7, moves=8), (3, 3))
    fire.step(2)
    assert (fire.burning_count, fire.burnt_count) == (16, 9)


def test_wind_slows_fire_across_and_against_it():
    fire = Wildfire(meadow(3, 3), (1, 1), wind=(0, 2))
    fire.run()
    assert [fire.arrival[cell] for cell in [(1, 2), (0, 1), (2, 1), (1, 0)]] == [1, 3, 3, 5]


def test_the_wind_can_turn():
    fire = Wildfire(meadow(1, 20), (0, 0), wind=(0, -1))
    fire.step(6)
    fire.change_rules(wind=(0, 1))
    fire.step(2)
    assert fire.arrival[0, :6].tolist() == [0, 3, 6, 7, 8, math.inf]


def test_very_slow_fuel_is_waited_out_at_once():
    fire = Wildfire(bf.Grid(cost=[[2**40, 2**40, 1]]), (0, 0))
    fire.run()
    assert fire.ended == 2**41 + 1


def test_a_wall_set_on_the_grid_stops_the_fire_and_an_opened_one_lets_it_by():
    grid = bf.Grid(cost=[[1, 1, 5, 0, 1, 1]])
    fire = Wildfire(grid, (0, 0), wind=(0, 1))
    fire.step(10)
    grid.set_cost((0, 3), 1)
    grid.set_passable((0, 5), False)
    fire.run()
    assert fire.arrival.tolist() == [[0, 1, 2, 11, 12, math.inf]]


def test_a_fire_can_be_lit_again_but_not_on_ashes():
    fire = Wildfire(meadow(1, 5), [(0, 0), (0, 0)], burnt=[(0, 2)])
    fire.step(10)
    assert (fire.tick, fire.ended, fire.burnt_count) == (10, 2, 3)
    fire.ignite([(0, 1), (0, 4)])
    assert (fire.ended, cells(fire.burning), cells(fire.unburnt)) == (None, {(0, 4)}, {(0, 3)})
    fire.run()
    assert fire.ended == 12


def test_a_chancy_fire_depends_on_its_seed_and_not_on_batches():
    def arrival(seed, batches):
        fire = Wildfire(meadow(25, 25), (12, 12), chance=0.8, density=0.9, wind=(1, 0), seed=seed)
        for ticks in batches:
            fire.step(ticks)
        return fire.arrival.tolist()

    assert arrival(1, [20]) == arrival(1, [1, 0, 7, 12]) != arrival(2, [20])


def test_a_random_forest_has_its_density_and_only_trees_burn():
    fire = Wildfire(meadow(100, 100), density=0.7, seed=1)
    trees = fire.unburnt
    assert trees.mean() == pytest.approx(0.7, abs=0.02)
    fire.ignite(trees & (np.arange(100) == 0))
    fire.run()
    assert fire.burnt_count > 5000
    assert not (fire.burnt & ~trees).any()


def share_that_cross(side, runs, **options):
    left = np.zeros((side, side), bool)
    left[:, 0] = True
    crossed = 0
    for seed in range(runs):
        fire = Wildfire(bf.Grid(walls=np.zeros_like(left)), left, seed=seed, **options)
        fire.run()
        crossed += fire.burnt[:, -1].any()
    return crossed / runs


@pytest.mark.native
def test_four_way_fire_crosses_half_of_all_forests_at_the_percolation_threshold():
    # 0.5927 is the site percolation threshold of the square lattice.
    assert share_that_cross(256, 400, density=0.5927) == pytest.approx(0.5, abs=0.075)
    assert share_that_cross(256, 50, density=0.5727) < 0.1
    assert share_that_cross(256, 50, density=0.6127) > 0.9


@pytest.mark.native
def test_fire_with_an_even_chance_crosses_half_the_time():
    # The bond percolation threshold of the square lattice is exactly one half.
    assert share_that_cross(128, 400, chance=0.5) == pytest.approx(0.5, abs=0.075)


def test_burn_probability_along_a_strip_is_a_power_of_the_chance():
    shares = burn_probability(meadow(1, 5), (0, 0), 1500, chance=0.7, steps=3, seed=0)
    assert shares[0] == pytest.approx([1, 0.7, 0.49, 0.343, 0], abs=0.04)


def test_burn_probability_is_the_same_on_any_number_of_threads():
    one, three = (
        burn_probability(meadow(12, 12), (6, 6), 20, density=0.6, seed=4, threads=threads)
        for threads in (1, 3)
    )
    assert np.array_equal(one, three)
    assert 0 < one[6, 7] < 1


def test_an_interruption_stops_the_endless_runs_of_other_threads():
    has_begun = threading.Event()

    def begin(seed):
        if seed == 0:
            has_begun.wait(10)
            raise KeyboardInterrupt
        has_begun.set()
        return bf.sims.Balls(5, seed=seed)

    with pytest.raises(KeyboardInterrupt):
        bf.sims.repeat(begin, 2, steps=2**53, seed=0, threads=2)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"ignitions": (0, 1)}, r"ignition at \(0, 1\) is on a wall"),
        ({"ignitions": (0, -1)}, r"ignition at \(0, -1\) is off the map"),
        ({"ignitions": np.ones((3, 3), bool)}, r"mask of shape \(2, 2\)"),
        ({"neighbours": 6}, "neighbours must be one of 4, 8"),
        ({"chance": 1.5}, "chance must be a number from 0 to 1"),
        ({"density": -0.1}, "density must be a number from 0 to 1"),
        ({"wind": "NE"}, r"wind must be \(rows, cols\)"),
        ({"wind": 3}, r"wind must be \(rows, cols\)"),
        ({"wind": (0, math.inf)}, "wind must be a number"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(bf.InvalidInput, match=message):
        Wildfire(bf.Grid(walls=[[0, 1], [0, 0]]), **arguments)


def test_cells_from_a_generator_serve_every_fire_of_a_probability_map():
    strip = bf.Grid(walls=np.zeros((1, 4)))
    shares = bf.sims.burn_probability(strip, iter([(0, 0)]), runs=4, burnt=iter([(0, 2)]))
    assert shares.tolist() == [[1, 1, 1, 0]]


@pytest.mark.parametrize("wrap", [False, True])
def test_among_hexagons_fire_spreads_to_the_six_that_touch(wrap):
    walls = np.random.default_rng(1).random((12, 15)) < 0.3
    walls[5, 5] = False
    grid = bf.Grid(walls=walls, moves="hex", wrap=wrap)
    fire, field = bf.sims.Wildfire(grid, (5, 5)), bf.distance_field(grid, (5, 5))
    fire.run()
    assert field.reached.sum() > 50
    assert (fire.arrival == np.where(field.reached, field.distances, np.inf)).all()


def test_among_hexagons_the_wind_acts_by_the_true_angle():
    fire = bf.sims.Wildfire(bf.Grid(walls=np.zeros((3, 3)), moves="hex"), (1, 1), wind=(0, 1))
    fire.run()
    assert fire.arrival[:, 1:].tolist() == [[2.5, 1.5], [0, 1], [2.5, 1.5]]


def test_a_fire_resumes_from_its_ages_and_a_doused_cell_is_unburnt():
    fire = Wildfire(bf.Grid(cost=[[1, 3, 1, 3, 1]]), [(0, 3), (0, 1)], ages=[2, 0])
    fire.douse([(0, 1), (0, 0)])
    assert (fire.burning_count, fire.burnt_count, fire.unburnt[0, 1]) == (1, 0, True)
    fire.run()
    assert fire.arrival.tolist() == [[5, 2, 1, -2, 1]]
    for ages in (-1, [1, 2], "old"):
        with pytest.raises(bf.InvalidInput, match="ages must be"):
            fire.ignite((0, 0), ages)
