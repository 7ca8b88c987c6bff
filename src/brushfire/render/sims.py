"""Pictures of a chase and of a fire, from arrays. Each fits a room of rows and columns."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from brushfire.render import palette
from brushfire.render.palette import Colour

Array = NDArray[Any]
Rgb = NDArray[np.uint8]

HUMAN, ZOMBIE, BOTH, EXIT = palette.SKY, palette.ORANGE, palette.PAPER, palette.GREEN
# Humans and zombies are equally bright, so without colour they are letters. The last goes on top.
LETTERS = {EXIT: "E", HUMAN: "H", ZOMBIE: "Z", BOTH: "X"}
_STREET: Colour = (18, 20, 28)
_MUD: Colour = (62, 46, 34)
_ROOF: Colour = (56, 62, 82)
_EAVES: Colour = (82, 90, 116)

_BARE: Colour = (58, 50, 44)
_WATER: Colour = (44, 84, 132)
_TREES: tuple[Colour, ...] = ((74, 140, 98), (18, 78, 66))  # quick to slow
_FLAME: tuple[Colour, ...] = (palette.HEAT[0], palette.HEAT[1], palette.HEAT[2])
_EMBERS: tuple[Colour, ...] = ((168, 58, 28), (84, 34, 30), (24, 22, 26))
_SHADES = 8
_ROUND_FROM = 4  # pixels a cell
_FINE_FROM = 300  # pixels a side, from which a speck of one or two is hard to find
_MOST_COVERED = 0.1  # of the picture, by a crowd whose specks are enlarged


def chase_picture(
    passable: Array, cost: Array | None, crowds: Sequence[Array], room: tuple[int, int]
) -> Rgb:
    """Draw a map with `crowds`: the cells of its exits, its humans and its zombies.

    Agents are drawn after a large map is shrunk, so that a lone one stays in sight. Where they
    would be specks in a large picture, a thin crowd is drawn a pixel larger all round.

    >>> nobody, walker = np.empty((0, 2), int), np.array([[0, 1]])
    >>> picture = chase_picture(np.ones((1, 2), bool), None, (nobody, walker, nobody), (1, 2))
    >>> tuple(picture[0, 1].tolist()) == HUMAN
    True
    """
    colours = np.vstack([palette.ramp((_STREET, _MUD), _SHADES), _ROOF])
    rgb, shrink = _fitted(np.where(passable, _cost_shades(passable, cost), _SHADES), colours, room)
    exits, humans, zombies = (_where(cells // shrink, rgb.shape[:2]) for cells in crowds)
    rgb[exits] = EXIT
    size = 1 if shrink > 1 else min(room[0] // len(rgb), room[1] // rgb.shape[1])
    dot = np.ones((size, size), bool)
    rgb = rgb.repeat(size, axis=1).repeat(size, axis=0)
    tiles = rgb.reshape(len(exits), size, -1, size, 3).transpose(0, 2, 1, 3, 4)
    if size >= _ROUND_FROM:
        offsets = np.arange(size) - (size - 1) / 2
        dot = np.hypot(*np.meshgrid(offsets, offsets)) <= 0.48 * size
        _outline(tiles, ~passable)
    both = humans & zombies if shrink == 1 else np.zeros_like(humans)
    for where, colour in ((humans, HUMAN), (zombies, ZOMBIE), (both, BOTH)):
        tiles[where] = np.where(dot[..., np.newaxis], colour, tiles[where])
        if size < 3 and max(rgb.shape) >= _FINE_FROM:
            specks = where.repeat(size, axis=1).repeat(size, axis=0)
            if np.count_nonzero(where) * (size + 2) ** 2 <= _MOST_COVERED * specks.size:
                rgb[_grown(specks)] = colour
    return rgb


def fire_picture(
    passable: Array,
    cost: Array | None,
    unburnt: Array,
    burning: Array,
    age: Array,
    room: tuple[int, int],
) -> Rgb:
    """Draw a fire. `age` is the ticks since each cell was lit, negative where none has been.

    >>> yes, no = np.ones((1, 1), bool), np.zeros((1, 1), bool)
    >>> fire_picture(yes, None, no, yes, np.zeros((1, 1)), (9, 9)).tolist()
    [[[255, 243, 176]]]
    """
    ramps = (palette.ramp(stops, _SHADES) for stops in (_TREES, _EMBERS, _FLAME))
    colours = np.vstack([*ramps, _BARE, _WATER])
    trees, embers, flame, bare, water = 0, _SHADES, 2 * _SHADES, 3 * _SHADES, 3 * _SHADES + 1
    index = np.full(passable.shape, bare, np.uint8)
    np.copyto(index, trees + _cost_shades(passable, cost), where=unburnt)
    lit = age >= 0
    fuel = 1 if cost is None else np.clip(cost[lit], 1, 2**53)
    index[lit] = embers + np.clip(age[lit] - fuel, 0, _SHADES - 1)
    index[burning] = flame + np.minimum(2 * age[burning], _SHADES - 1)
    index[~passable] = water
    rgb, shrink = _fitted(index, colours, room)
    if shrink > 1:  # a thin front would be averaged away
        rgb[_where(np.argwhere(burning) // shrink, rgb.shape[:2])] = _FLAME[1]
    return rgb


def _cost_shades(passable: Array, cost: Array | None) -> Array:
    """Return each cell's cost as one of `_SHADES`, from the cheapest floor to the dearest."""
    if cost is None or not passable.any():
        return np.zeros((), np.uint8)
    least, most = float(cost[passable].min()), float(cost[passable].max())
    share = (np.clip(cost, least, most) - least) / ((most - least) or 1)
    return np.asarray(share * (_SHADES - 1)).round().astype(np.uint8)


def _fitted(index: Array, colours: Array, room: tuple[int, int]) -> tuple[Rgb, int]:
    """Colour a map and shrink it into the room. Also return the cells along a pixel's side."""
    rgb = colours.astype(np.uint8).take(index, axis=0)
    shrink = max(-(-side // space) for side, space in zip(index.shape, room, strict=True))
    return (np.array(Image.fromarray(rgb).reduce(shrink)) if shrink > 1 else rgb), shrink


def _where(cells: Array, shape: tuple[int, ...]) -> Array:
    mask = np.zeros(shape, bool)
    mask[cells[:, 0], cells[:, 1]] = True
    return mask


def _grown(mask: Array) -> Array:
    around = np.pad(mask, 1)
    tall = around[:-2] | around[1:-1] | around[2:]
    return np.asarray(tall[:, :-2] | tall[:, 1:-1] | tall[:, 2:])


def _outline(tiles: Array, walls: Array) -> None:
    """Line the sides of walls that face the floor. `tiles` has a square of pixels for each cell."""
    around = np.pad(walls, 1, constant_values=True)
    tiles[:, :, 0][walls & ~around[:-2, 1:-1]] = _EAVES
    tiles[:, :, -1][walls & ~around[2:, 1:-1]] = _EAVES
    tiles[:, :, :, 0][walls & ~around[1:-1, :-2]] = _EAVES
    tiles[:, :, :, -1][walls & ~around[1:-1, 2:]] = _EAVES
