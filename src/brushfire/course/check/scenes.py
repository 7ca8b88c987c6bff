"""The grids that a class is tested on."""

import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

from brushfire.course.poc_grid import Cell

Cells = tuple[Cell, ...]

_TINY_SHAPES = ((1, 1), (1, 2), (2, 1), (1, 3), (3, 1), (2, 2))
_RANDOM_SCENES = 80
_PICTURES = (
    "ZZHH",
    "H.H.Z.Z",
    "Z../.H./...",
    "...../..Z../...../....H",
    ".#./#H#/.#Z",
    "###/#H#/###/Z.H",
    "Z#H/.#./...",
    "Z...#/###.#/H#..#/.#.##/.....",
    "H...H/...../..Z../...../H...H",
    "Z...Z/...../..H../...../Z...Z",
)


@dataclass(frozen=True)
class Scene:
    """A grid and what is on it, in the order of the arguments of a zombie class."""

    height: int
    width: int
    walls: Cells = ()
    zombies: Cells = ()
    humans: Cells = ()

    @property
    def cells(self) -> list[Cell]:
        """Every cell, row by row."""
        return list(product(range(self.height), range(self.width)))

    @property
    def size(self) -> tuple[int, int]:
        """What makes one scene smaller than another: its area, then the things on it."""
        return self.height * self.width, len(self.walls + self.zombies + self.humans)

    def agents(self, who: str) -> Cells:
        """Return the cells of each `"zombie"` or each `"human"`."""
        return self.zombies if who == "zombie" else self.humans

    def with_agents(self, who: str, cells: Cells) -> "Scene":
        """Return the scene with other zombies or other humans."""
        return replace(self, zombies=cells) if who == "zombie" else replace(self, humans=cells)

    def picture(self) -> list[str]:
        """Draw the rows: `#` is a wall, `Z` a zombie, `H` a human and `.` empty floor."""
        marks = {
            cell: "#" * (cell in self.walls)
            + "Z" * self.zombies.count(cell)
            + "H" * self.humans.count(cell)
            for cell in self.cells
        }
        rows, cols = range(self.height), range(self.width)
        return table([[marks[row, col] or "." for col in cols] for row in rows])

    def smaller(self) -> Iterator["Scene"]:
        """Yield the scenes that lack one row, one column, one agent or one wall."""
        for axis, length in enumerate((self.height, self.width)):
            for line in range(length if length > 1 else 0):
                yield self._without_line(axis, line)
        for who in ("zombie", "human"):
            cells = self.agents(who)
            for index in range(len(cells)):
                yield self.with_agents(who, cells[:index] + cells[index + 1 :])
        for index in range(len(self.walls)):
            yield replace(self, walls=self.walls[:index] + self.walls[index + 1 :])

    def _without_line(self, axis: int, line: int) -> "Scene":
        def closed_up(cells: Cells) -> Cells:
            return tuple(
                (row - (axis == 0 and row > line), col - (axis == 1 and col > line))
                for row, col in cells
                if (row, col)[axis] != line
            )

        height, width = self.height - (axis == 0), self.width - (axis == 1)
        return Scene(height, width, *map(closed_up, (self.walls, self.zombies, self.humans)))


def table(rows: list[list[str]]) -> list[str]:
    """Line up words in columns."""
    width = max((len(word) for row in rows for word in row), default=0)
    return [" ".join(word.rjust(width) for word in row) for row in rows]


def all_scenes() -> list[Scene]:
    """Return the fixed scenes and the random ones, smallest first. They are the same each time."""
    chance = random.Random(0)
    scenes = [*_tiny_scenes(), *map(_from_picture, _PICTURES), _random_scene(chance, 12, 16)]
    for _ in range(_RANDOM_SCENES):
        scenes.append(_random_scene(chance, chance.randint(1, 7), chance.randint(2, 7)))
    return sorted(dict.fromkeys(scenes), key=lambda scene: scene.size)


def _tiny_scenes() -> Iterator[Scene]:
    """Yield every tiny grid with at most one zombie and one human, and some with two of each."""
    for height, width in _TINY_SHAPES:
        cells = Scene(height, width).cells
        for is_wall in product((False, True), repeat=len(cells)):
            walls = tuple(cell for cell, wall in zip(cells, is_wall, strict=True) if wall)
            choices: list[Cells] = [(), *((cell,) for cell in cells if cell not in walls)]
            for zombies, humans in product(choices, repeat=2):
                yield Scene(height, width, walls, zombies, humans)
        for pair in product(cells, repeat=2):
            yield Scene(height, width, (), pair, (cells[0],))
            yield Scene(height, width, (), (cells[0],), pair)


def _from_picture(picture: str) -> Scene:
    rows = picture.split("/")
    cells = Scene(len(rows), len(rows[0])).cells
    marked = (tuple(c for c in cells if rows[c[0]][c[1]] == mark) for mark in "#ZH")
    return Scene(len(rows), len(rows[0]), *marked)


def _random_scene(chance: random.Random, height: int, width: int) -> Scene:
    cells = Scene(height, width).cells
    walls = chance.sample(cells, int(len(cells) * chance.uniform(0, 0.4)))
    floor = [cell for cell in cells if cell not in walls]
    zombies, humans = (tuple(chance.choices(floor, k=chance.randint(1, 4))) for _ in range(2))
    return Scene(height, width, tuple(sorted(walls)), zombies, humans)
