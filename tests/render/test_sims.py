import numpy as np
import pytest

from brushfire.render.sims import BOTH, EXIT, HUMAN, ZOMBIE, chase_picture, fire_picture


@pytest.mark.parametrize("size", [1, 3, 9])
def test_everything_in_a_chase_has_a_colour_of_its_own(size):
    passable, cost = np.array([[1, 1, 1, 1, 1, 1, 0]], bool), np.array([[1, 1, 1, 1, 1, 5, 1.0]])
    crowds = [np.array(cells) for cells in ([(0, 0)], [(0, 1), (0, 3)], [(0, 2), (0, 3)])]
    picture = chase_picture(passable, cost, crowds, (size, 100))
    centres = [tuple(colour) for colour in picture[size // 2, size // 2 :: size].tolist()]
    assert centres[:4] == [EXIT, HUMAN, ZOMBIE, BOTH]
    assert len(set(centres)) == 7


def test_a_lone_zombie_stays_in_sight_on_a_shrunken_map():
    nobody = np.empty((0, 2), int)
    picture = chase_picture(
        np.ones((101, 99), bool), None, (nobody, nobody, np.array([(100, 98)])), (10, 20)
    )
    assert picture.shape == (10, 9, 3)
    assert tuple(picture[-1, -1]) == ZOMBIE


def test_every_state_of_a_fire_has_a_colour_of_its_own():
    states = np.array([["wall", "bare", "tree", "burning", "burnt"]])
    age = np.array([[-np.inf, -np.inf, -np.inf, 0, 1]])
    picture = fire_picture(
        states != "wall", None, states == "tree", states == "burning", age, (9, 9)
    )
    assert len(np.unique(picture[0], axis=0)) == 5
