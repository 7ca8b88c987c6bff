import random

import pytest

from brushfire import InvalidInput
from brushfire.course import poc_zombie
from brushfire.course.poc_zombie import Apocalypse, Zombie
from tests import naive

# From students' public tests for Principles of Computing; the last is by a plain search.
FIELDS = [
    ((3, 3, [], [], [(2, 2)]), "human", [[4, 3, 2], [3, 2, 1], [2, 1, 0]]),
    ((3, 3, [], [(1, 1)], []), "zombie", [[2, 1, 2], [1, 0, 1], [2, 1, 2]]),
    ((2, 3, [], [(0, 0)], []), "zombie", [[0, 1, 2], [1, 2, 3]]),
    ((2, 3, [], [], [(1, 2)]), "human", [[3, 2, 1], [2, 1, 0]]),
    ((3, 3, [(0, 1), (1, 1)], [(1, 2)], []), "zombie", [[5, 9, 1], [4, 9, 0], [3, 2, 1]]),
    ((3, 3, [(1, 1), (2, 1)], [(2, 2)], [(0, 1)]), "human", [[1, 0, 1], [2, 9, 2], [3, 9, 3]]),
    (
        (4, 6, [], [(1, 5), (3, 2)], []),
        "zombie",
        [[5, 4, 3, 3, 2, 1], [4, 3, 2, 2, 1, 0], [3, 2, 1, 2, 2, 1], [2, 1, 0, 1, 2, 2]],
    ),
    ((3, 3, [], [(1, 1)], [(1, 1)]), "zombie", [[2, 1, 2], [1, 0, 1], [2, 1, 2]]),
    ((3, 3, [], [], []), "human", [[9, 9, 9], [9, 9, 9], [9, 9, 9]]),
]
# From the course's grader.
MOVES = [
    ((3, 3, [], [(2, 2)], [(1, 1)]), "humans", [[4, 3, 2], [3, 2, 1], [2, 1, 0]], [(0, 0)]),
    (
        (3, 3, [], [(1, 1)], [(2, 2)]),
        "zombies",
        [[4, 3, 2], [3, 2, 1], [2, 1, 0]],
        [(1, 2), (2, 1)],
    ),
    ((3, 3, [], [(1, 1)], [(1, 1)]), "zombies", [[2, 1, 2], [1, 0, 1], [2, 1, 2]], [(1, 1)]),
    (
        (3, 3, [(0, 0), (0, 1), (0, 2), (1, 0)], [(2, 1)], [(1, 1)]),
        "humans",
        [[9, 9, 9], [9, 1, 2], [1, 0, 1]],
        [(1, 2)],
    ),
    (
        (3, 3, [(0, 0), (0, 1), (1, 0), (1, 2), (2, 0), (2, 1), (2, 2)], [(0, 2)], [(1, 1)]),
        "humans",
        [[9, 9, 0], [9, 9, 9], [9, 9, 9]],
        [(1, 1)],
    ),
]


@pytest.mark.parametrize("kind", [Zombie, Apocalypse])
@pytest.mark.parametrize(("arguments", "entity", "expected"), FIELDS)
def test_fields_match_the_courses_cases_in_either_edition(kind, arguments, entity, expected):
    town = kind(*arguments)
    assert town.compute_distance_field(entity) == expected
    assert town.compute_distance_field({"human": 6, "zombie": 7}[entity]) == expected


@pytest.mark.parametrize("kind", [Zombie, Apocalypse])
@pytest.mark.parametrize(("arguments", "movers", "field", "allowed"), MOVES)
def test_moves_match_the_courses_cases(kind, arguments, movers, field, allowed):
    random.seed(0)
    seen = set()
    for _ in range(40):
        town = kind(*arguments)
        getattr(town, f"move_{movers}")(field)
        seen.update(getattr(town, movers)())
    assert seen == set(allowed)


@pytest.mark.parametrize("large", [1, 10**9], ids=["kernel", "python"])
def test_fields_agree_with_relaxation(monkeypatch, large):
    monkeypatch.setattr(poc_zombie, "_LARGE", large)
    chance = random.Random(3)
    for _ in range(60):
        height, width = chance.randint(1, 8), chance.randint(1, 8)
        cells = [(row, col) for row in range(height) for col in range(width)]
        walls = chance.sample(cells, len(cells) // 3)
        zombies = chance.choices(cells, k=chance.randrange(4))  # in walls too, as learners put them
        field = Zombie(height, width, walls, zombies).compute_distance_field("zombie")
        assert field == naive.course_field(height, width, walls, zombies)
        assert {type(value) for row in field for value in row} == {int}


def test_a_large_grid_uses_the_kernel(monkeypatch):
    monkeypatch.setattr(poc_zombie, "Queue", None)
    field = Zombie(200, 300, [(5, 5)], [(0, 0)]).compute_distance_field("zombie")
    assert (field[199][299], field[5][5]) == (498, 60_000)


def test_a_large_grid_keeps_a_subclasss_own_neighbours(monkeypatch):
    class Diagonal(Zombie):
        four_neighbors = Zombie.eight_neighbors

    monkeypatch.setattr(poc_zombie, "_LARGE", 1)
    assert Diagonal(2, 2, [], [(0, 0)]).compute_distance_field(7) == [[0, 1], [1, 1]]


def test_agents_stay_in_the_order_added_and_the_callers_lists_are_untouched():
    zombies = [(0, 3)]
    town = Zombie(1, 5, zombie_list=zombies)
    town.add_zombie(0, 1)
    town.add_zombie(0, 3)
    town.add_human(0, 0)
    town.move_zombies(town.compute_distance_field(poc_zombie.HUMAN))
    assert (list(town.zombies()), zombies) == ([(0, 2), (0, 0), (0, 2)], [(0, 3)])
    assert (town.num_zombies(), town.num_humans(), next(town.humans())) == (3, 1, (0, 0))
    town.set_full(0, 4)
    town.clear()
    assert (town.num_zombies(), town.num_humans(), town.is_empty(0, 4)) == (0, 0, True)


def test_an_agent_with_nothing_better_stays():
    town = Zombie(3, 3, human_list=[(1, 1)] * 9)
    town.move_humans(town.compute_distance_field("zombie"))
    assert set(town.humans()) == {(1, 1)}


@pytest.mark.parametrize("entity", [poc_zombie.OBSTACLE, 5])
def test_the_obstacles_field_is_the_distance_to_a_wall(entity):
    assert Zombie(1, 3, [(0, 0)]).compute_distance_field(entity) == [[0, 1, 2]]


def test_mistakes_are_named():
    with pytest.raises(InvalidInput, match=r"zombie at \(-1, 0\) is off the 2 × 3 grid"):
        Zombie(2, 3).add_zombie(-1, 0)
    with pytest.raises(InvalidInput, match=r"obstacle at \(2, 0\)"):
        Zombie(2, 3, [(2, 0)])
    with pytest.raises(InvalidInput, match="not 'ghost'"):
        Zombie(2, 3).compute_distance_field("ghost")
