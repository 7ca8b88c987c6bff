"""Classic puzzles and games. Each function returns a `Problem`, and reads its players' notation.

>>> import brushfire as bf
>>> bf.solve(bf.puzzles.hanoi(3)).length
7
"""

from brushfire.puzzles.bridge import bridge
from brushfire.puzzles.chase import chase
from brushfire.puzzles.connect_four import connect_four
from brushfire.puzzles.hanoi import hanoi
from brushfire.puzzles.jugs import jugs
from brushfire.puzzles.klotski import klotski
from brushfire.puzzles.noughts import noughts
from brushfire.puzzles.pancake import pancake
from brushfire.puzzles.permutations import permutations
from brushfire.puzzles.pocket_cube import pocket_cube
from brushfire.puzzles.river import river
from brushfire.puzzles.rush_hour import rush_hour
from brushfire.puzzles.sliding import sliding

__all__ = [
    "bridge",
    "chase",
    "connect_four",
    "hanoi",
    "jugs",
    "klotski",
    "noughts",
    "pancake",
    "permutations",
    "pocket_cube",
    "river",
    "rush_hour",
    "sliding",
]
