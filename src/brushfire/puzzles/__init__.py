"""Classic puzzles. Each function returns a `Problem`, and reads the notation of its players.

>>> import brushfire as bf
>>> bf.solve(bf.puzzles.hanoi(3)).length
7
"""

from brushfire.puzzles.bridge import bridge
from brushfire.puzzles.hanoi import hanoi
from brushfire.puzzles.jugs import jugs
from brushfire.puzzles.klotski import klotski
from brushfire.puzzles.pancake import pancake
from brushfire.puzzles.permutations import permutations
from brushfire.puzzles.pocket_cube import pocket_cube
from brushfire.puzzles.river import river
from brushfire.puzzles.rush_hour import rush_hour
from brushfire.puzzles.sliding import sliding

__all__ = [
    "bridge",
    "hanoi",
    "jugs",
    "klotski",
    "pancake",
    "permutations",
    "pocket_cube",
    "river",
    "rush_hour",
    "sliding",
]
