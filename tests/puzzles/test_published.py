"""Published sizes and optima, reproduced by search."""

from dataclasses import replace

import pytest

import brushfire as bf
from brushfire import puzzles
from brushfire.puzzles.registry import find

# Sliding: OEIS A090034, A089473 and A090036. Pancakes and the cube: CayleyPy's growth tables.
LAYERS = {
    "sliding 2x3": "1 2 3 5 6 7 10 12 12 16 23 25 28 39 44 40 29 21 18 12 6 1",
    "sliding 3x3": """
        1 2 4 8 16 20 39 62 116 152 286 396 748 1024 1893 2512 4485 5638 9529 10878 16993
        17110 23952 20224 24047 15578 14560 6274 3910 760 221 2
    """,
    "sliding 2x5": """
        1 2 3 6 11 19 30 44 68 112 176 271 411 602 851 1232 1783 2530 3567 4996 6838 9279
        12463 16597 21848 28227 35682 44464 54597 65966 78433 91725 104896 116966 126335
        131998 133107 128720 119332 106335 91545 75742 60119 45840 33422 23223 15140 9094
        5073 2605 1224 528 225 75 20 2
    """,
    "pancake 7": "1 6 30 149 543 1357 1903 1016 35",
    "pancake 9": "1 8 56 391 2278 10666 38015 93585 132697 79379 5804",
    "pocket-cube ": "1 9 54 321 1847 9992 50136 227536 870072 1887748 623800 2644",
}
SMALL = ("sliding 2x3", "pancake 7")


@pytest.mark.parametrize(
    "puzzle",
    [key if key in SMALL else pytest.param(key, marks=pytest.mark.native) for key in LAYERS],
)
def test_the_layers_are_the_published_ones(puzzle):
    name, text = puzzle.split(" ")
    sizes = bf.explore(find(name).parse(text)).layer_sizes
    assert list(sizes) == [int(size) for size in LAYERS[puzzle].split()]


# OEIS A007664.
@pytest.mark.parametrize(("discs", "moves"), list(enumerate([0, 1, 3, 5, 9, 13, 17, 25, 33, 41])))
def test_hanoi_on_four_pegs_takes_the_frame_stewart_number_of_moves(discs, moves):
    assert bf.solve(puzzles.hanoi(discs, pegs=4), engine="python").length == moves


@pytest.mark.native
@pytest.mark.parametrize(("discs", "moves"), list(enumerate([49, 65, 81], 10)))
def test_taller_towers_on_four_pegs_do_too(discs, moves):
    assert bf.solve(puzzles.hanoi(discs, pegs=4)).length == moves


# OEIS A125295.
@pytest.mark.parametrize(("discs", "total"), list(enumerate([1, 2, 12, 1872, 6563711232])))
def test_hanoi_has_the_published_number_of_solutions(discs, total):
    assert bf.count_solutions(puzzles.hanoi(discs)) == total


def test_michael_foglemans_rush_hour_board_takes_51_moves():
    problem = puzzles.rush_hour("BCDDE./BCF.EG/B.FAAG/HHHI.G/..JIKK/LLJMM.")
    assert (bf.solve(problem).length, bf.explore(problem).state_count) == (51, 4780)


def test_classic_klotski_takes_81_moves_or_116_single_steps():
    problem = puzzles.klotski("BAAC/BAAC/DEEF/DGHF/I..J")
    assert bf.solve(problem, engine="python").length == 81
    assert bf.explore(problem, engine="python").state_count == 25955

    def single_steps(places):
        return [after for after in problem.moves(places) if abs(sum(after) - sum(places)) in (1, 4)]

    assert bf.solve(replace(problem, moves=single_steps), engine="python").length == 116


def test_three_missionaries_cross_in_11_trips_in_4_ways():
    assert bf.solve(puzzles.river()).length == 11
    assert bf.count_solutions(puzzles.river(), shortest=True) == 4


def test_the_bridge_takes_17_minutes():
    assert bf.solve(puzzles.bridge((1, 2, 5, 10))).cost == 17
