"""The puzzles' rules, notations, words and pictures."""

import random
import re
from fractions import Fraction
from functools import partial
from itertools import pairwise, permutations

import numpy as np
import pytest

import brushfire as bf
from brushfire import puzzles
from brushfire.puzzles.pictures import Board
from brushfire.puzzles.registry import GAMES, PUZZLES, find
from tests import naive

RUSH = "BCDDE./BCF.EG/B.FAAG/HHHI.G/..JIKK/LLJMM."
SMALL = {
    "bridge": "1 2 5 10 12",
    "hanoi": "5 4",
    "jugs": "9 5 4 tap goal=3,_,_",
    "klotski": "AAB/ACD/.C./E..",
    "pancake": "3,6,1,5,2,4",
    "permutations": "3,5,1,4,2 swap=(1 2) roll=(1 2 3 4 5)",
    "river": "5 3",
    "rush-hour": RUSH,
    "sliding": "450/123",
}


def test_every_puzzle_is_registered():
    assert {find(name, PUZZLES | GAMES).name for name in puzzles.__all__} == {*PUZZLES, *GAMES}
    assert set(PUZZLES) == {*SMALL, "pocket-cube"}


@pytest.mark.parametrize("name", PUZZLES)
def test_each_example_is_solved_by_moves_that_are_described_drawn_and_undone(name):
    problem = PUZZLES[name].parse(PUZZLES[name].example)
    best = bf.solve(problem, engine="python")
    assert best.length > 1
    for before, after in pairwise(best.states):
        assert problem.draw(before) != problem.draw(after)
        choices = set(problem.moves(before))
        assert len({problem.describe(before, choice) for choice in choices}) == len(choices)
        if problem.reversible:
            assert all(before in problem.moves(choice) for choice in choices)
        if isinstance(problem.draw, Board):
            assert len({len(row) for row in problem.draw.cells(after)}) == 1


@pytest.mark.native
@pytest.mark.parametrize("name", SMALL)
def test_each_puzzle_compiles_and_agrees_with_python(name):
    problem = PUZZLES[name].parse(SMALL[name])
    compiled, python = (bf.explore(problem, engine=engine) for engine in ("compiled", "python"))
    assert (compiled.engine, compiled.layer_sizes) == ("compiled", python.layer_sizes)
    compiled, python = (bf.solve(problem, engine=engine) for engine in ("compiled", "python"))
    assert (compiled.engine, compiled.cost) == ("compiled", python.cost)


@pytest.mark.native
def test_the_pocket_cube_compiles_and_agrees_with_python():
    problem = puzzles.pocket_cube("R U F' D2 L B' U")
    compiled, python = (bf.solve(problem, engine=engine) for engine in ("compiled", "python"))
    assert (compiled.engine, compiled.length) == ("compiled", python.length)


@pytest.mark.parametrize(("height", "width"), [(2, 2), (2, 3), (3, 2), (1, 4), (4, 1), (1, 1)])
def test_a_sliding_board_is_called_impossible_just_when_it_is(height, width):
    boards = list(permutations(range(height * width)))
    for goal in random.Random(2).choices(boards, k=2):
        depths = naive.puzzle_depths(goal, partial(naive.sliding_moves, width=width))
        rows = np.reshape(goal, (height, width))
        assert dict(bf.distances(puzzles.sliding(rows))) == depths
        for board in boards:
            problem = puzzles.sliding(np.reshape(board, (height, width)), rows)
            assert (problem.impossible is None) == (board in depths)


def test_loyds_fifteen_puzzle_is_refuted_without_a_search():
    problem = puzzles.sliding("1234/5678/9ABC/DFE0")
    assert "parity" in problem.impossible
    assert bf.solve(problem, max_states=1) is None


@pytest.mark.parametrize(
    "board",
    [
        "867/254/301",
        "867254301",
        "8,6,7/2,5,4/3,0,1",
        "8 6 7 / 2 5 4 / 3 _ 1",
        "8 6 7 2 5 4 3 0 1",
        "\r\n  8 6 7\r\n  2 5 4\r\n  3 . 1\r\n\r\n",
        "867 254 301",
        ["867", "254", "301"],
    ],
)
def test_a_sliding_board_is_read_however_it_is_written(board):
    assert puzzles.sliding(board).draw(puzzles.sliding(board).start) == "8 6 7\n2 5 4\n3 . 1"


@pytest.mark.parametrize(
    ("stack", "start"),
    [(3, (1, 2, 3)), ("12", tuple(range(1, 13))), ("312", (3, 1, 2)), ("2 0 1", (2, 0, 1))],
)
def test_a_stack_is_a_permutation_or_a_size(stack, start):
    problem = puzzles.pancake(stack)
    assert (problem.start, problem.goal) == (start, tuple(sorted(start)))


def test_the_cubes_solutions_solve_a_cube_that_turns_in_space():
    rng = random.Random(3)
    for _ in range(25):
        turns = [rng.choice("URFDLBxyz") + rng.choice(("", "'", "2")) for _ in range(7)]
        best = bf.solve(puzzles.pocket_cube(" ".join(turns)), engine="python")
        answer = [re.search(r"\((.*)\)", step)[1] for step in best.steps]
        assert naive.cube_is_solved(turns + answer)
        assert not answer or not naive.cube_is_solved(turns + answer[:-1])


def test_the_cube_is_drawn_unfolded():
    problem = puzzles.pocket_cube("R")
    assert problem.draw(problem.start).splitlines() == [
        "    U F",
        "    U F",
        "L L F D R R U B",
        "L L F D R R U B",
        "    D B",
        "    D B",
    ]
    assert puzzles.pocket_cube("RU’F2").start == puzzles.pocket_cube("R U' F2").start


@pytest.mark.parametrize("generator", [(2, 0, 1, 3), (3, 1, 2, 4), "(1 2 3)", "(0,1,2)", "3,1,2,4"])
def test_a_generator_is_a_list_of_sources_or_cycles(generator):
    problem = puzzles.permutations("abcd", [generator])
    assert list(problem.moves(problem.start)) == [tuple("cabd")]
    assert not problem.reversible


def test_permuted_items_may_repeat():
    problem = puzzles.permutations([1, 1, 0, 0], ["(1 2)", "(2 3)", "(3 4)"])
    assert problem.reversible
    assert (bf.explore(problem).state_count, bf.solve(problem).length) == (6, 4)


@pytest.mark.parametrize(
    ("puzzle", "board"),
    [
        (puzzles.rush_hour, RUSH),
        (puzzles.rush_hour, "..B.#/AAB../..CC./#...."),
        (puzzles.klotski, "BAAC/BAAC/DEEF/DGHF/I..J"),
        (puzzles.klotski, ".AB../AA.#./..CC./D..C."),
    ],
)
def test_blocks_move_as_they_do_on_a_picture_of_the_board(puzzle, board):
    problem, rng = puzzle(board), random.Random(4)

    def rows(state):
        return tuple(problem.draw(state).replace(" ", "").splitlines())

    state = problem.start
    assert rows(state) == tuple(board.split("/"))
    for _ in range(100):
        choices = list(problem.moves(state))
        expected = naive.block_moves(rows(state), straight=puzzle is puzzles.rush_hour)
        assert sorted(map(rows, choices)) == sorted(expected)
        state = rng.choice(choices)


@pytest.mark.parametrize(
    "board",
    [
        RUSH.replace("/", "").replace(".", "o"),
        RUSH.replace("/", " "),
        RUSH.split("/"),
        "\n" + " ".join(RUSH).replace("/", "\r\n") + "\n",
    ],
)
def test_a_lettered_board_is_read_however_it_is_written(board):
    problem, clean = puzzles.rush_hour(board), puzzles.rush_hour(RUSH)
    assert problem.draw(problem.start) == clean.draw(clean.start)


def test_the_red_car_is_x_where_there_is_one():
    assert bf.solve(puzzles.rush_hour("AA./XX./..x")).steps == ["slide X right 1"]


def test_klotskis_hero_is_not_mistaken_for_a_piece_of_its_shape():
    assert bf.solve(puzzles.klotski("A../.B.")).length == 2


def test_four_pairs_need_a_boat_for_three():
    assert bf.solve(puzzles.river(4, 2)) is None
    assert bf.solve(puzzles.river(4, 3)).length == 9


def test_times_on_the_bridge_are_exact():
    assert bf.solve(puzzles.bridge([0.1, 0.2, 0.5, 1])).cost == Fraction(17, 10)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("sliding", "123/45/780", "ragged: row 2 has 2 cells"),
        ("sliding", "123/455/780", "tile 5 twice and no 6"),
        ("sliding", "123/456/789", "tile 9 and no blank"),
        ("sliding", "12/3?", "row 2 .* not '\\?'"),
        ("sliding", "", "the board is empty"),
        ("sliding", "9999x9999", "from 1 to 1,024"),
        ("sliding", "2x3 goal=3x2", "the goal is 3x2, but the board is 2x3"),
        ("sliding", "2x3 end=2x3", "'end=' means nothing"),
        ("pancake", "1,2,2", "has no 3"),
        ("pancake", "0", "number of pancakes"),
        ("pancake", "1000000", "number of pancakes"),
        ("pancake", "1 two", "not 'two'"),
        ("hanoi", "", "discs is missing"),
        ("hanoi", "-1", "discs must be"),
        ("hanoi", "3 2", "pegs must be"),
        ("hanoi", "3 4 5", "too many numbers"),
        ("pocket-cube", "R Q", "'Q' in the scramble"),
        ("pocket-cube", "R3", "'R3' in the scramble"),
        ("permutations", "1,2,3", "at least one generator"),
        ("permutations", "1,2,3 a=1,2", "a has 2 places"),
        ("permutations", "1,2,3 a=1,1,2", "a has no 3"),
        ("permutations", "1,2,3 a=(1 4)", "from 1 to 3, not 4"),
        ("permutations", "1,2,3 a=(1 2)(2 3)", "place 2 twice"),
        ("permutations", "1,2,3 a=(1 2) goal=1,2,4", "must hold the items"),
        ("rush-hour", "AA./BB./B..", "car B, at row 2, column 1, is bent"),
        ("rush-hour", "AAB/B../...", "car B, .* is bent"),
        ("rush-hour", "AA./..B/...", "car B, .* has one cell"),
        ("rush-hour", "A../A../...", "must lie along a row"),
        ("rush-hour", "BB./.../...", "no red car"),
        ("rush-hour", "AA./..", "ragged"),
        ("rush-hour", "AA./.!.", "'!' at row 2, column 2"),
        ("klotski", "B./..", "no piece A"),
        ("klotski", "AB./..B", "piece B has a separate part at row 2, column 3"),
        ("river", "0", "pairs must be"),
        ("bridge", "1 -2", "more than 0, not -2"),
        ("bridge", "", "number of people"),
    ],
)
def test_a_malformed_puzzle_gets_a_message_that_names_the_cause(name, text, message):
    with pytest.raises(bf.InvalidInput, match=message):
        find(name).parse(text)


@pytest.mark.parametrize("name", puzzles.__all__)
@pytest.mark.parametrize("value", [None, 2.5, [[None]], [[]], {1, 2}, b"12", "/", ",", object()])
def test_arguments_of_the_wrong_type_are_invalid_input(name, value):
    with pytest.raises(bf.InvalidInput):
        getattr(puzzles, name)(*[value] * (2 if name == "permutations" else 1))


@pytest.mark.parametrize(
    "board",
    [
        [4, 1, 3, 7, 2, 6, 5, 8, 0],
        "[[4, 1, 3], [7, 2, 6], [5, 8, 0]]",
        "((4,1,3),(7,2,6),(5,8,0))",
        "[[4 1 3]\n [7 2 6]\n [5 8 0]]",
    ],
)
def test_a_sliding_board_may_be_a_state_or_printed_rows(board):
    problem = bf.puzzles.sliding(board)
    assert (problem.start, bf.solve(problem).length) == ((4, 1, 3, 7, 2, 6, 5, 8, 0), 8)


def test_a_flat_sliding_board_must_be_square():
    with pytest.raises(bf.InvalidInput, match="6 tiles, which make no square"):
        bf.puzzles.sliding([1, 2, 3, 4, 0, 5])


@pytest.mark.parametrize("board", ["A00/B0C", "Aoo/BoC", "#####/#A..#/#B.C#/#####"])
def test_other_ways_to_draw_a_tray_are_not_read_as_a_dead_end(board):
    assert bf.solve(bf.puzzles.klotski(board)).steps == ["move A down 1 and right 1"]


def test_zeros_are_spaces_in_a_car_park_that_has_no_others():
    assert bf.solve(bf.puzzles.rush_hour("AA00/BBCC")).length == 1


@pytest.mark.parametrize(("board", "message"), [("AXX/BCD", "no space"), ("AA B/CC B", "a gap")])
def test_a_board_whose_spaces_are_not_written_is_refused(board, message):
    with pytest.raises(bf.InvalidInput, match=message):
        bf.puzzles.klotski(board)


def test_a_board_that_suits_a_goal_with_the_blank_first_says_so():
    assert "blank first" in bf.puzzles.sliding([1, 0, *range(2, 16)]).impossible
    assert "blank first" not in bf.puzzles.sliding("213/456/780").impossible
