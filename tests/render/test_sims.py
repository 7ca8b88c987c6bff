import io

import numpy as np
import pytest
from rich.console import Console

from brushfire.render.animation import animation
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


def test_a_thin_crowd_on_a_large_map_is_more_than_specks():
    floor, nobody = np.ones((400, 400), bool), np.empty((0, 2), int)
    throng = np.argwhere(floor[:100:2, ::2]) * 2
    picture = chase_picture(floor, None, (nobody, throng, np.array([(300, 300)])), (720, 720))
    assert (
        (picture == ZOMBIE).all(axis=2).sum()
        == (picture[299:302, 299:302] == ZOMBIE).all(axis=2).sum()
        == 9
    )
    assert (picture == HUMAN).all(axis=2).sum() == len(throng)


def test_without_colour_the_sides_are_told_apart_by_letters():
    crowds = [np.array(cells) for cells in ([(0, 0)], [(0, 1), (1, 3)], [(1, 2), (1, 3)])]
    console = Console(file=io.StringIO(), color_system=None, width=5)
    with animation(console, fps=1000) as show:
        show(lambda *room: chase_picture(np.ones((2, 5), bool), None, crowds, room), "")
    assert console.file.getvalue().strip() == "EHZX"
