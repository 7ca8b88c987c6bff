import math
import random
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest

import brushfire as bf
from brushfire.formats.scene import parse_scene
from brushfire.sims import Pursuit
from brushfire.sims.landscapes import city
from brushfire.sims.pursuit import tactics
from tests import naive


def chase_in(*rows, wrap=False, **options):
    """Build a chase from a picture, in which E is an exit and a digit is a cost."""
    letters = np.array([list(row) for row in rows])
    cost = np.array([[int(c) if c.isdigit() else int(c != "#") for c in row] for row in rows])
    grid = bf.Grid(cost=cost, wrap=wrap) if cost.max() > 1 else bf.Grid(passable=cost, wrap=wrap)
    return Pursuit(grid, letters == "H", letters == "Z", exits=letters == "E", **options)


def cells(array):
    return [tuple(cell) for cell in array.tolist()]


def random_world(dice, prices=(1,)):
    height, width, walls = dice.randint(1, 12), dice.randint(1, 12), dice.choice([0, 0.2, 0.45])
    costs = [
        [0 if dice.random() < walls else dice.choice(prices) for _ in range(width)]
        for _ in range(height)
    ]
    costs[0][0] = prices[0]
    floor = [(r, c) for r in range(height) for c in range(width) if costs[r][c]]
    array = np.array(costs, float)
    layout = {"cost": array} if len(prices) > 1 else {"passable": array > 0}
    moves = {"moves": dice.choice([4, 8]), "corners": dice.choice(["strict", "free"])}
    return costs, floor, bf.Grid(**layout, **moves, wrap=dice.random() < 0.3)


@pytest.fixture(params=["searches", "fields"])
def either_way(request, monkeypatch):
    """Make zombies go by their own searches alone, and then by whole fields alone."""
    if request.param == "fields":
        monkeypatch.setattr(tactics, "_QUEUE_CELLS", 1)
    else:
        monkeypatch.setattr(tactics, "_SNIFF_MAPS", 1000)


def test_every_classic_move_is_one_that_the_oracle_allows(either_way):
    for seed in range(150):
        dice = random.Random(seed)
        costs, floor, grid = random_world(dice)
        humans, zombies = (dice.choices(floor, k=dice.randint(0, 6)) for _ in range(2))
        chase = Pursuit(grid, humans, zombies, seed=seed)
        for _ in range(4):
            allowed = naive.human_choices(costs, zombies, grid.wrap)
            chase.move_humans()
            assert all(b in allowed(a) for a, b in zip(humans, cells(chase.humans), strict=True))
            assert cells(chase.zombies) == zombies
            humans = cells(chase.humans)
            allowed = naive.zombie_choices(costs, humans, grid.wrap)
            chase.move_zombies()
            assert all(b in allowed(a) for a, b in zip(zombies, cells(chase.zombies), strict=True))
            assert cells(chase.humans) == humans
            zombies = cells(chase.zombies)
        assert (chase.tick, chase.caught, chase.ended) == (4, 0, None)


@pytest.mark.parametrize("prices", [(1,), (1, 2, 5), (Fraction(11, 10), Fraction(22, 10))])
def test_a_crowd_takes_exactly_the_moves_that_the_oracle_allows(prices, either_way):
    for seed in range(40):
        dice = random.Random(seed)
        costs, floor, grid = random_world(dice, prices)
        start, enemies = dice.choice(floor), dice.choices(floor, k=dice.randint(1, 3))
        sight, flee = dice.choice([None, 0, 3, 4.5]), dice.choice([False, 1.2, 3])
        exits = dice.choices([c for c in floor if c != start] or [None], k=dice.randint(0, 1))
        exits = [cell for cell in exits if cell]
        chase = Pursuit(
            grid, [start] * 150, enemies, seed=seed, human_sight=sight, flee=flee, exits=exits
        )
        chase.move_humans()
        allowed = naive.human_choices(costs, enemies, grid.wrap, sight, flee, exits)(start)
        assert set(cells(chase.humans)) == allowed - set(exits), seed
        assert bool(chase.escaped) == bool(allowed & set(exits))
        chase = Pursuit(grid, enemies, [start] * 150, seed=seed, zombie_sight=sight)
        chase.move_zombies()
        allowed = naive.zombie_choices(costs, enemies, grid.wrap, sight)(start)
        assert set(cells(chase.zombies)) == allowed, seed


@pytest.mark.parametrize("prices", [(1,), (1, 3)])
def test_walks_at_any_speed_end_where_the_oracle_allows(prices):
    for seed in range(40):
        dice = random.Random(seed)
        costs, floor, grid = random_world(dice, prices)
        speeds = [dice.choice([0, 0.5, 1, 1.75, 3]) for _ in range(2)]
        crowds, flee = [[dice.choice(floor)], [dice.choice(floor)]], dice.choice([False, 1.5])
        rules = {"human_speed": speeds[0], "zombie_speed": speeds[1], "flee": flee}
        chase, staminas = Pursuit(grid, *crowds, seed=seed, **rules), [{0}, {0}]
        for side in [0, 1] * 5:
            if side:
                choices = naive.zombie_choices(costs, crowds[0], grid.wrap)
            else:
                choices = naive.human_choices(
                    costs, crowds[1], grid.wrap, None, flee, (), speeds[1]
                )
            ends = set().union(
                *(
                    naive.ends_of_a_walk(costs, crowds[side][0], saved + speeds[side], choices)
                    for saved in staminas[side]
                )
            )
            (chase.move_humans, chase.move_zombies)[side]()
            crowds = [cells(chase.humans), cells(chase.zombies)]
            staminas[side] = {saved for cell, saved in ends if cell == crowds[side][0]}
            assert staminas[side], seed


# From the grader of the Zombie Apocalypse project in Rice University's Principles of Computing.
@pytest.mark.parametrize(
    ("rows", "end"),
    [
        (["...", ".H.", "..Z"], (0, 0)),
        (["###", "#H.", ".Z."], (1, 2)),
        (["##Z", "#H#", "###"], (1, 1)),
    ],
)
def test_humans_flee_as_the_course_expects(rows, end):
    chase = chase_in(*rows)
    chase.move_humans()
    assert cells(chase.humans) == [end]


def test_a_human_slips_between_two_walls_to_floor_that_no_zombie_can_reach():
    chase = chase_in(".#....", "#H....", "Z.....")
    chase.step(5)
    assert cells(chase.humans) == [(0, 0)]


@pytest.mark.native
@pytest.mark.parametrize(
    ("shape", "wrap", "enemy", "side", "ties"),
    [
        ((3, 3), False, [(1, 1)], 0, 4),
        ((3, 3), False, [(0, 0), (0, 2), (1, 1)], 0, 2),
        ((3, 3), False, [(0, 1), (1, 0), (1, 2)], 1, 3),
        ((2, 3), True, [(0, 1), (1, 0), (1, 2)], 1, 3),  # up and down are one cell
    ],
)
def test_ties_are_broken_without_bias(shape, wrap, enemy, side, ties):
    count, grid = 60_000, bf.Grid(walls=np.zeros(shape), wrap=wrap)
    crowds = [[(1, 1)] * count, enemy][:: -1 if side else 1]
    chase = Pursuit(grid, *crowds, seed=1)
    (chase.move_humans, chase.move_zombies)[side]()
    ends = Counter(cells((chase.humans, chase.zombies)[side]))
    assert len(ends) == ties
    assert all(abs(n - count / ties) < 4 * math.sqrt(count / ties) for n in ends.values())


def test_one_agent_meets_a_fresh_coin_at_every_move():
    chase, ends = chase_in("H.Z.H", seed=3), Counter()
    for _ in range(400):
        chase.zombies = [(0, 2)]
        chase.move_zombies()
        ends.update(cells(chase.zombies))
    assert 160 < ends[0, 1] < 240


@pytest.mark.parametrize("rules", [{}, {"catch": "turn", "flee": True, "zombie_speed": 1.5}])
def test_a_run_depends_on_its_seed_and_not_on_threads_or_batches(rules, monkeypatch):
    monkeypatch.setattr(tactics, "_AGENTS_A_JOB", 16)
    grid = bf.Grid(walls=city(24, 30))

    def outcome(seed, threads, batches):
        chase = Pursuit(grid, 100, 3, seed=seed, threads=threads, **rules)
        for ticks in batches:
            chase.step(ticks)
        return chase.tick, cells(chase.humans), cells(chase.zombies)

    assert outcome(5, 1, [9]) == outcome(5, 3, [2, 0, 7]) != outcome(6, 1, [9])


def test_an_unseeded_run_tells_the_seed_that_repeats_it():
    grid = bf.Grid(walls=city(20, 20))
    first = Pursuit(grid, 30, 3)
    assert cells(Pursuit(grid, 30, 3, seed=first.seed).humans) == cells(first.humans)


def test_the_caught_die_and_the_rest_keep_their_order():
    chase = chase_in("H#HZ#H", catch="die")
    chase.step()
    assert (cells(chase.humans), chase.caught, chase.ended) == ([(0, 0), (0, 5)], 1, None)


def test_a_human_who_cannot_leave_a_zombie_is_caught_in_the_first_half_step():
    chase = Pursuit(bf.Grid(walls=[[0]]), [(0, 0)], [(0, 0)], catch="turn")
    chase.move_humans()
    assert (chase.survivors, chase.zombie_count, chase.ended) == (0, 2, 1)


def test_run_stops_at_the_end_and_step_goes_on():
    chase = chase_in("Z..H", catch="die")
    chase.run(50)
    assert chase.tick == chase.ended == 3
    chase.step(10**12)
    assert (chase.tick, chase.ended) == (10**12 + 3, 3)


def test_a_fast_human_stops_at_an_exit_and_is_saved():
    chase = chase_in("Z.H.E...", human_speed=4, catch="die")
    chase.step()
    assert (chase.escaped, chase.caught, chase.survivors, chase.ended) == (1, 0, 0, 1)


def test_a_walled_up_exit_is_shut_until_it_is_opened():
    chase = chase_in("H.E")
    chase.grid.set_passable((0, 2), False)
    chase.step(5)
    assert cells(chase.humans) == [(0, 0)]
    chase.grid.set_passable((0, 2), True)
    chase.run(5)
    assert chase.ended == 7


def test_ten_ticks_at_a_tenth_make_one_move():
    chase = chase_in("Z....H", zombie_speed=0.1)
    chase.step(9)
    assert cells(chase.zombies) == [(0, 0)]
    chase.step()
    assert cells(chase.zombies) == [(0, 1)]


@pytest.mark.parametrize(("terrain", "ended"), [(True, 4), (False, 2)])
def test_a_zombie_goes_round_a_swamp_unless_terrain_is_off(terrain, ended):
    chase = chase_in("Z9H", "...", human_speed=0, catch="die", terrain=terrain)
    chase.run(20)
    assert chase.ended == ended


def test_ground_that_costs_next_to_nothing_still_bounds_a_half_step():
    chase = Pursuit(bf.Grid(cost=np.full((1, 200), 1e-9)), [(0, 199)], [(0, 0)])
    chase.step()
    start = chase.zombies[0, 1]
    chase.step(2)
    assert cells(chase.zombies) == [(0, start + 2 * 64)]


def test_walls_count_as_soon_as_they_are_built_or_removed():
    chase = chase_in("Z...H", catch="die")
    chase.step()
    chase.grid.set_passable((0, 3), False)
    chase.step(5)
    assert cells(chase.zombies) == [(0, 1)]
    chase.grid.set_passable((0, 3), True)
    chase.run(10)
    assert chase.ended == 9


def test_a_new_wall_pushes_agents_to_the_nearest_floor():
    chase = chase_in("Z...H..")
    chase.grid.set_passable([(0, 0), (0, 1), (0, 3), (0, 4)], False)
    assert (cells(chase.zombies), cells(chase.humans)) == ([(0, 2)], [(0, 5)])


def test_rules_agents_and_exits_can_change_during_a_run():
    chase = chase_in("Z..H")
    chase.step(5)
    chase.change_rules(catch="die")
    chase.step(2)
    assert chase.caught == 1
    chase.humans, chase.zombies, chase.exits = [(0, 1)], [], [(0, 0)]
    assert chase.ended is None
    chase.step()
    assert (chase.escaped, chase.ended) == (1, 8)


def test_the_fields_are_four_way_whatever_the_grid():
    chase = Pursuit(bf.Grid(walls=np.zeros((2, 2)), moves=8), [(0, 0)], [(0, 1)])
    assert chase.human_field().distances.tolist() == [[0, 1], [1, 2]]
    assert chase.zombie_field().distances.tolist() == [[1, 0], [2, 1]]


@pytest.mark.native
def test_more_survive_the_city_with_a_flee_field():
    grid = bf.Grid(walls=city(40, 80))

    def caught(flee, seed):
        chase = Pursuit(grid, 100, 5, seed=seed, catch="die", flee=flee)
        chase.run(200)
        return chase.caught

    classic, fleeing = (sum(caught(flee, seed) for seed in range(5)) for flee in (False, True))
    assert fleeing < classic / 2


def test_the_callers_arrays_and_earlier_results_never_change():
    humans = np.asfortranarray(np.array([[0, 2], [0, 3]], np.uint8))
    chase = Pursuit(bf.Grid(walls=np.zeros((1, 9))), humans, np.array([[0.0, 0.0]]))
    before = chase.humans
    chase.step(2)
    assert humans.tolist() == before.tolist() == [[0, 2], [0, 3]]
    assert chase.humans.tolist() == [[0, 4], [0, 5]]


def test_scattered_agents_share_cells_only_when_they_must():
    grid = bf.Grid(walls=np.eye(4))
    chase = Pursuit(grid, 9, 3, seed=1)
    assert set(cells(chase.humans) + cells(chase.zombies)) == set(cells(np.argwhere(grid.passable)))
    crowded = Pursuit(grid, 500, 3, seed=1)
    assert len(crowded.humans) == 500
    assert not set(cells(crowded.humans)) & set(cells(crowded.zombies))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"humans": [(0, 1)]}, r"human at \(0, 1\) is on a wall"),
        ({"zombies": [(0, 0), (2, 0)]}, r"zombie at \(2, 0\) is off the map"),
        ({"humans": [(-1, 0)]}, "off the map"),
        ({"humans": [(math.inf, 0)]}, "off the map"),
        ({"exits": (0, 1)}, r"exit at \(0, 1\) is on a wall"),
        ({"humans": [(0.5, 0)]}, "whole numbers"),
        ({"humans": [(0, 0), (1,)]}, r"must be a \(row, col\)"),
        ({"humans": "many"}, "not 'many'"),
        ({"humans": -1}, "humans must be a whole number from 0"),
        ({"zombies": 10**12}, "zombies must be a whole number from 0"),
        ({"grid": bf.Grid(walls=np.ones((2, 2))), "humans": 3}, "no room for 3 humans"),
        ({"grid": bf.Grid(walls=np.zeros((2, 2, 2)), moves=6)}, "two dimensions"),
        ({"grid": np.zeros((2, 2))}, "needs a Grid"),
        ({"catch": "eat"}, "catch must be one of"),
        ({"speed": 2}, "no rule is called 'speed'"),
        ({"flee": 0.5}, "factor above 1"),
        ({"human_speed": math.nan}, "human_speed must be a number"),
        ({"zombie_sight": -1}, "zombie_sight must be a number"),
        ({"seed": -1}, "seed must be"),
    ],
)
def test_bad_input_is_named(arguments, message):
    usual = {"grid": bf.Grid(walls=[[0, 1], [0, 0]]), "humans": [], "zombies": []}
    with pytest.raises(bf.InvalidInput, match=message):
        Pursuit(**usual | arguments)


def test_cells_may_come_from_a_generator_as_they_may_for_a_grid():
    street = bf.Grid(walls=np.zeros((2, 4)))
    chase = Pursuit(street, ((0, col) for col in (1, 2)), {(1, 3): "first"}.keys())
    assert (cells(chase.humans), cells(chase.zombies)) == ([(0, 1), (0, 2)], [(1, 3)])


def test_a_chase_refuses_hexagons_but_a_stored_scene_with_them_still_plays():
    with pytest.raises(bf.InvalidInput, match="moves=4"):
        Pursuit(bf.Grid(walls=np.zeros((3, 3)), moves="hex"), [(0, 0)], [(2, 2)])
    scene = parse_scene(
        b"""{"format": "brushfire-scene", "version": 1, "kind": "zombies",
        "map": {"moves": "hex", "rows": ["...", "..."]},
        "humans": [[0, 0]], "zombies": [[1, 2]]}""",
        "chase.json",
    )
    assert Pursuit(scene.grid(), scene.humans, scene.zombies).survivors == 1
