"""The built-in games. Connect Four's counts are John Tromp's."""

import dataclasses
import random
from itertools import product

import pytest

import brushfire as bf
from brushfire.puzzles import chase, connect_four, noughts
from brushfire.puzzles.registry import GAMES, find


@pytest.mark.parametrize("engine", ["python", pytest.param("compiled", marks=pytest.mark.native)])
@pytest.mark.parametrize(
    ("problem", "worth", "counts"),
    [
        (noughts(), (0, None), (2836, 1574, 1068)),
        (chase(zombies=1), (0, None), (87, 27, 1344)),
        (chase(), (1, 31), (10206, 10179, 0)),
    ],
)
def test_the_small_games_have_their_known_values(problem, worth, counts, engine):
    game = bf.solve_game(problem, engine=engine)
    assert ((game.value, game.length), game.counts, game.engine) == (worth, counts, engine)


@pytest.mark.native
def test_connect_four_is_a_draw_on_the_smallest_board():
    game = bf.solve_game(connect_four(), engine="compiled")
    assert (len(game), game.value, game.counts) == (161_029, 0, (38675, 32234, 90120))


@pytest.mark.native
def test_a_position_of_six_columns_by_four_takes_one_word():
    nearly_full = connect_four(6, 4, "66665555")
    _, layout, *_ = bf.distances(nearly_full, max_moves=9, engine="compiled")._table()
    assert layout.width == 1


def test_no_move_is_made_once_a_game_is_over():
    assert bf.explore(noughts(), engine="python").state_count == 5478
    assert bf.explore(chase(zombies=1), engine="python").state_count == 1458
    early = bf.explore(connect_four(7, 6), max_moves=5, engine="python")
    assert early.layer_sizes == [1, 7, 49, 238, 1120, 4263]
    won = connect_four(7, 6, "1212121")
    assert (won.outcome(won.start), list(won.moves(won.start))) == (-1, [])


@pytest.mark.parametrize(("width", "height"), [(7, 6), (9, 1), (1, 5), (12, 2), (4, 9), (3, 3)])
def test_connect_four_ends_when_its_picture_shows_four_in_a_line(width, height):
    rng, problem = random.Random(width), connect_four(width, height)
    for _ in range(30):
        state, played, stones = problem.start, [], {}
        while problem.outcome(state) is None:
            before, state = state, rng.choice(list(problem.moves(state)))
            mark, *_, column = problem.describe(before, state).split()
            stones[played.count(int(column)), int(column) - 1] = mark
            played.append(int(column))
            has_line = any(
                all(stones.get((y + n * up, x + n * across)) == mark for n in range(4))
                for (y, x), (up, across) in product(stones, [(0, 1), (1, 0), (1, 1), (1, -1)])
            )
            is_full = len(stones) == width * height
            assert problem.outcome(state) == (-1 if has_line else 0 if is_full else None)
        picture = [[stones.get((y, x), ".") for x in range(width)] for y in range(height)]
        assert problem.draw.cells(state) == picture[::-1]
        assert connect_four(width, height, played).start == state


@pytest.mark.parametrize("name", GAMES)
def test_each_move_is_described_apart_and_passes_the_turn(name):
    problem = GAMES[name].parse(GAMES[name].example)
    for state in bf.distances(problem, max_moves=6, engine="python"):
        choices = set(problem.moves(state))
        assert len({problem.describe(state, choice) for choice in choices}) == len(choices)
        assert all(problem.players(choice) == problem.players(state)[::-1] for choice in choices)


def test_a_game_starts_from_a_given_position():
    assert noughts(["x o .", ". X .", ". . ."]).start == noughts("XO..X....").start == "XO..X...."
    assert connect_four(5, 4, "335").start == connect_four(5, 4, [3, 3, 5]).start
    assert connect_four(12, 4, "11").start == connect_four(12, 4, [11]).start
    assert chase("Z.Z\n#H#", 1, first="human").start == (((0, 0),), (1, 1), "human")
    later = dataclasses.replace(noughts(), start="XX.OO....")
    assert bf.solve_game(later).line().steps == ["X takes the top right"]


def test_the_yard_shows_a_crowd_and_a_catch():
    draw = chase("Z#/ZH").draw
    assert draw((((1, 0), (1, 0)), (1, 1), "human")) == ". #\n2 H"
    assert draw((((0, 0), (1, 1)), (1, 1), "human")) == "Z #\n. *"


@pytest.mark.parametrize("text", ["5 4", "5x4", "5,4", "5", "width=5 height=4 played="])
def test_the_size_of_connect_four_is_read_in_several_ways(text):
    problem = find("connect_four", GAMES).parse(text)
    assert problem.draw(problem.start) == "\n".join([". . . . ."] * 4)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("noughts", "XO./...", "three rows of three"),
        ("noughts", "XO../../...", "three rows of three"),
        ("noughts", "X0./.../...", "has '0'"),
        ("noughts", "XX./.../...", "2 X and 0 O"),
        ("noughts", "XXX/OO./O..", "after X had won"),
        ("connect-four", "0 4", "width must be"),
        ("connect-four", "4 4 4", "too many numbers"),
        ("connect-four", "played=5", "from 1 to 4, not 5"),
        ("connect-four", "played=11111", "move 5 .* column 1, now full"),
        ("connect-four", "played=12121212", "move 8 .* after the game is over"),
        ("chase", "Z..", "one H"),
        ("chase", "H..", "no zombie"),
        ("chase", "Z.H/..", "ragged"),
        ("chase", "Z.H/.q.", "'q' at row 2, column 2"),
        ("chase", "zombies=3", "from 1 to 2, not 3"),
        ("chase", "first=me", "first must be one of"),
    ],
)
def test_a_malformed_game_gets_a_message_that_names_the_cause(name, text, message):
    with pytest.raises(bf.InvalidInput, match=message):
        GAMES[name].parse(text)


def test_a_game_is_not_among_the_puzzles():
    with pytest.raises(bf.InvalidInput, match="there is no puzzle 'noughts'"):
        find("noughts")
