"""Advent of Code: beams among mirrors, with an Enum, a frozen dataclass and `match`."""
import random
from dataclasses import dataclass
from enum import Enum


class Direction(Enum):
    UP = (-1, 0)
    DOWN = (1, 0)
    LEFT = (0, -1)
    RIGHT = (0, 1)


@dataclass(frozen=True)
class Beam:
    row: int
    col: int
    heading: Direction

    def step(self, heading: Direction) -> "Beam":
        dr, dc = heading.value
        return Beam(self.row + dr, self.col + dc, heading)


def bounce(tile: str, heading: Direction) -> list[Direction]:
    dr, dc = heading.value
    match tile, heading:
        case "|", Direction.LEFT | Direction.RIGHT:
            return [Direction.UP, Direction.DOWN]
        case "-", Direction.UP | Direction.DOWN:
            return [Direction.LEFT, Direction.RIGHT]
        case "/", _:
            return [Direction((-dc, -dr))]
        case "\\", _:
            return [Direction((dc, dr))]
        case _:
            return [heading]


def energized(grid: dict[tuple[int, int], str], start: Beam) -> int:
    seen: set[Beam] = set()
    beams = [start]
    while beams:
        beam = beams.pop()
        if beam in seen or (tile := grid.get((beam.row, beam.col))) is None:
            continue
        seen.add(beam)
        beams.extend(beam.step(heading) for heading in bounce(tile, beam.heading))
    return len({(beam.row, beam.col) for beam in seen})


random.seed(16)
SIZE = 90
lines = ["".join(random.choices(".|-/\\", weights=[30, 1, 1, 1, 1], k=SIZE)) for _ in range(SIZE)]
grid = {(r, c): ch for r, line in enumerate(lines) for c, ch in enumerate(line)}

print("Part 1:", energized(grid, Beam(0, 0, Direction.RIGHT)))
starts = [Beam(i, 0, Direction.RIGHT) for i in range(SIZE)] + [Beam(0, i, Direction.DOWN) for i in range(SIZE)]
starts += [Beam(i, SIZE - 1, Direction.LEFT) for i in range(SIZE)]
print("Part 2:", max(energized(grid, start) for start in starts))
