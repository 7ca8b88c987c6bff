"""The colours of every picture. They stay apart under the common kinds of colour blindness.

The named hues are those of Okabe and Ito's Color Universal Design set. Each ramp changes steadily
in lightness, so it also reads in grey. Importing this module does not import NumPy.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Colour = tuple[int, int, int]

ORANGE: Colour = (230, 159, 0)
SKY: Colour = (86, 180, 233)
GREEN: Colour = (0, 158, 115)
YELLOW: Colour = (240, 228, 66)
BLUE: Colour = (0, 114, 178)
VERMILION: Colour = (213, 94, 0)
PURPLE: Colour = (204, 121, 167)
CATEGORIES = (BLUE, ORANGE, GREEN, PURPLE, SKY, VERMILION, YELLOW)

PAPER: Colour = (255, 255, 255)
INK: Colour = (24, 26, 34)
MUTED: Colour = (104, 108, 122)
WALL: Colour = (30, 32, 42)
FLOOR: Colour = (224, 227, 233)
PATH: Colour = (110, 240, 255)
SOURCE: Colour = PAPER
GOAL: Colour = PATH

# Near to far. The far end stays well clear of WALL.
HEAT: tuple[Colour, ...] = (
    (255, 243, 176),
    (253, 203, 96),
    (248, 152, 72),
    (229, 103, 88),
    (186, 70, 121),
    (130, 60, 146),
    (72, 62, 150),
)
# Cheap to dear ground.
COST: tuple[Colour, ...] = (FLOOR, (200, 184, 144), (156, 126, 78), (110, 82, 50))


def css(colour: Colour) -> str:
    """Return a colour as CSS, SVG and Rich spell it.

    >>> css(BLUE)
    '#0072b2'
    """
    return "#{:02x}{:02x}{:02x}".format(*colour)


def ramp(stops: Sequence[Colour] = HEAT, size: int = 256) -> "NDArray[np.uint8]":
    """Return a table of `size` RGB colours that runs evenly through `stops`.

    >>> ramp([(0, 0, 0), (200, 100, 0)], 3).tolist()
    [[0, 0, 0], [100, 50, 0], [200, 100, 0]]
    """
    import numpy as np

    places = np.linspace(0, len(stops) - 1, size)
    channels = [np.interp(places, range(len(stops)), part) for part in zip(*stops, strict=True)]
    return np.stack(channels, axis=-1).round().astype(np.uint8)


def ink_on(colour: Sequence[int]) -> Colour:
    """Return the text colour that is easier to read on a background.

    >>> ink_on(YELLOW) == INK, ink_on(BLUE) == PAPER
    (True, True)
    """
    red, green, blue = map(int, colour)
    return INK if 0.299 * red + 0.587 * green + 0.114 * blue > 135 else PAPER
