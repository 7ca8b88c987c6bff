"""The cells of a Tiled map, as its tiles and objects are laid on them."""

import math

import numpy as np

from brushfire.formats.maps.source import Array
from brushfire.formats.maps.tiled.choice import Offer, Thing
from brushfire.formats.maps.tiled.document import Object
from brushfire.formats.maps.tiled.lattice import Box, Lattice
from brushfire.formats.maps.tiled.shapes import Shape


class Canvas:
    """The cells of a box, on which things are laid from the bottom up as the options say."""

    def __init__(
        self, lattice: Lattice, box: Box, offer: Offer, walls: object, floor: object, cost: object
    ) -> None:
        self._lattice, self._box = lattice, box
        shape = (box[2] - box[0], box[3] - box[1])
        self._is_wall = offer.test("walls", () if walls is None else walls)
        self._is_floor = offer.test("floor", () if floor is None else floor)
        self._price = (lambda _: math.nan) if cost is None else offer.price(cost)
        self.walled = np.full(shape, walls is None and floor is not None)
        self.floored = np.zeros(shape, bool)
        self.costs = None if cost is None else np.ones(shape)

    def draw(self, thing: Thing, source: Object, offset: Array) -> None:
        """Lay an object. It is placed only if it matters, since that may need its tileset."""
        if not (self._is_wall(thing) or self._is_floor(thing)) and math.isnan(self._price(thing)):
            return
        cells = Shape(source, offset, self._lattice).covered(self._box)
        self.stamp([thing], np.zeros(len(cells), int), cells)

    def stamp(self, things: list[Thing], which: Array, cells: Array) -> None:
        """Lay `things[which[i]]` on each of Tiled's `cells[i]` that is in the box."""
        (rows, cols), (top, left, bottom, right) = cells.T, self._box
        inside = (top <= rows) & (rows < bottom) & (left <= cols) & (cols < right)
        which, where = which[inside], (rows[inside] - top, cols[inside] - left)
        self.walled[where] |= np.array(list(map(self._is_wall, things)))[which]
        self.floored[where] |= np.array(list(map(self._is_floor, things)))[which]
        if self.costs is not None:
            prices = np.array(list(map(self._price, things)))[which]
            self.costs[where] = np.where(np.isnan(prices), self.costs[where], prices)
