"""A fresh board for a sliding puzzle."""

import random

from brushfire.puzzles import notation
from brushfire.puzzles.pictures import Board
from brushfire.search import Problem

_SLIDES = 80  # enough to mix a small board, and few enough for a 4 × 4 to be solved in seconds
_MOST_BARE_TILES = 10  # so many need no commas, as each is one digit


def can_scramble(problem: Problem) -> bool:
    """Say whether the tiles of a sliding puzzle can pass each other."""
    assert isinstance(problem.draw, Board)
    rows = problem.draw.cells(problem.start)
    return min(len(rows), len(rows[0])) > 1


def scrambled(problem: Problem, text: str) -> str:
    """Return a puzzle's notation with another board, made by slides from its goal."""
    assert isinstance(problem.draw, Board)
    before = tiles = problem.goals[0]
    left = _SLIDES + random.randrange(len(tiles))
    while left > 0 or tiles in (problem.start, problem.goal):
        onward = [after for after in problem.moves(tiles) if after != before]
        before, tiles, left = tiles, random.choice(onward), left - 1
    width, comma = len(problem.draw.cells(tiles)[0]), "," * (len(tiles) > _MOST_BARE_TILES)
    rows = (comma.join(map(str, tiles[at : at + width])) for at in range(0, len(tiles), width))
    kept = (f"{name}={value}" for name, value in notation.settings(text)[1].items())
    return " ".join(["/".join(rows), *kept])
