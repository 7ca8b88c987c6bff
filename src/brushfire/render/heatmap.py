"""A map or a distance field as a PNG, with its path, its sources and a legend."""

import io
import math

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw

from brushfire.render import palette
from brushfire.render.legend import legend
from brushfire.render.pen import font, pen_over
from brushfire.render.shading import Array, Shading, is_known, number
from brushfire.render.tiling import Tiling

_WANTED_SIDE = 960
_LARGEST_SIDE = 2048
_MOST_LAYERS = 36
_MOST_MARKERS = 500  # more sources than this are a region, which the colours already show
_NUMBERED_CELL = 28  # from this many pixels a cell, a cell shows its value
_CONTOURED_CELL = 6  # below this many pixels a cell, distances have contours
_LEGEND_EMS = 36
_SMALLEST_CROPPED = 64


def heatmap_png(
    passable: Array,
    values: Array | None = None,
    *,
    cost: Array | None = None,
    path: ArrayLike = (),
    sources: ArrayLike = (),
    goals: ArrayLike = (),
    directions: Array | None = None,
    groups: bool = False,
    hex: bool = False,
    wrap: bool | tuple[bool, ...] = False,
    label: str = "distance",
    goal_name: str = "goal",
) -> bytes:
    r"""Return a PNG of a map, coloured by `values` or else by `cost`.

    `values` holds infinity where nothing is reached or, if it is int32 or int64, the type's largest
    value. With `groups` they name groups of cells. `path`, `sources` and `goals` are cells, and
    `directions` holds an offset for each cell. Three dimensions are drawn as layers along the first
    axis. A map of more than 2,048 cells a side is shrunk by averaging, and one that is mostly a
    margin of wall is cropped. The legend calls the values `label`, and the goals `goal_name`.

    >>> floor = np.ones((1, 3), bool)
    >>> heatmap_png(floor, np.array([[0, 1, 2.0]]), path=[(0, 0), (0, 1)])[:4]
    b'\x89PNG'
    """
    shape = np.shape(passable)
    walk, starts, ends = (
        np.asarray(cells, np.int64).reshape(-1, len(shape)) for cells in (path, sources, goals)
    )
    note = ""
    if box := _inner_box(np.asarray(passable, bool), np.vstack([walk, starts, ends])):
        passable = np.asarray(passable)[box]
        values, cost, directions = (
            None if array is None else np.asarray(array)[box]
            for array in (values, cost, directions)
        )
        walk, starts, ends = (
            cells - [box[0].start, box[1].start] for cells in (walk, starts, ends)
        )
        note = "rows {}, columns {}".format(*(f"{part.start} to {part.stop - 1}" for part in box))
    shading = Shading(passable, values, cost, groups)
    starts = starts if len(starts) else walk[:1]
    starts = starts if len(starts) <= _MOST_MARKERS else starts[:0]
    if not len(ends):
        ends = _far_end(walk, starts)
    sheet = _Sheet(shading, hex, note)
    covered = np.vstack([walk, starts, ends])
    if directions is not None:
        sheet.point(directions)
    elif sheet.tiling.cell >= _NUMBERED_CELL:
        sheet.write_values(covered)
    if len(covered):
        sheet.mark(_pieces(walk, shape, wrap), starts, ends)
    is_shown = {
        "wall": not shading.passable.all(),
        "floor": values is None and shading.cost is None,
        "not reached": shading.has_unreached(),
        "costly": sheet.tiling.hatches(shading),
        "source": len(starts) > 0,
        "goal": len(ends) > 0,
        "path": len(walk) > 1,
    }
    keys = {key: goal_name if key == "goal" else key for key in is_shown if is_shown[key]}
    sheet.add_legend("cost" if values is None else label, keys)
    file = io.BytesIO()
    sheet.picture.save(file, "PNG")
    return file.getvalue()


class _Sheet:
    """A page with one panel for each layer of the map, and room for the legend below."""

    def __init__(self, shading: Shading, hex: bool, note: str) -> None:
        self.shading = shading
        *depth, rows, cols = shading.passable.shape
        layers: list[tuple[int, ...]] = [()]
        if depth:
            chosen = np.linspace(0, depth[0] - 1, min(depth[0], _MOST_LAYERS)).round()
            layers = [(int(layer),) for layer in chosen]
        across = min(math.ceil(math.sqrt(len(layers) * rows / cols)), len(layers))
        down = math.ceil(len(layers) / across)
        across = math.ceil(len(layers) / down)
        panels = max(across * cols, down * rows) / max(rows, cols)
        self.tiling = Tiling.fitted(
            rows, cols, hex, int(_WANTED_SIDE / panels), int(_LARGEST_SIDE / panels)
        )
        if self.tiling.cell < _CONTOURED_CELL:
            shading.add_contours()
        width, height = self.tiling.size
        self.em = em = max(round(max(across * width, down * height) / 64), 14)
        self.margin = round(1.5 * em)
        caption = round(1.4 * em) if depth or note else 0
        pitch_x, pitch_y = width + em, height + caption + em
        self.width = max(across * pitch_x - em, _LEGEND_EMS * em)
        left = self.margin + (self.width - (across * pitch_x - em)) // 2
        size = self.width + 2 * self.margin, self.margin + down * pitch_y
        self.picture = Image.new("RGB", size, palette.PAPER)
        self.corners: dict[tuple[int, ...], tuple[int, int]] = {}
        for index, layer in enumerate(layers):
            x = left + index % across * pitch_x
            y = self.margin + index // across * pitch_y + caption
            self.corners[layer] = x, y
            self.picture.paste(self.tiling.draw(shading, layer), (x, y))
            title = f"layer {layer[0]}" if layer else note
            ImageDraw.Draw(self.picture).text(
                (x, y - 0.8 * em), title, palette.MUTED, font(em), "lm"
            )

    def mark(self, pieces: list[Array], sources: Array, goals: Array) -> None:
        """Draw a path's pieces and the markers."""
        cell = self.tiling.cell
        radius = max(0.27 * cell, 0.45 * self.em if len(sources) <= 20 else 0.2 * self.em)
        with pen_over(self.picture) as pen:
            lines = [points for piece in pieces if len(points := self._place(piece))]
            pen.path(lines, max(0.18 * cell, self.em / 5 if cell > 1 else 3))
            for x, y in self._place(sources).tolist():
                pen.source(x, y, radius)
            for x, y in self._place(goals).tolist():
                pen.goal(x, y, radius)

    def add_legend(self, label: str, keys: dict[str, str]) -> None:
        """Lengthen the page by a legend."""
        strip = legend(self.shading, label, keys, self.width, self.em)
        above = self.picture
        size = above.width, above.height + strip.height + self.em
        self.picture = Image.new("RGB", size, palette.PAPER)
        self.picture.paste(above)
        self.picture.paste(strip, (self.margin, above.height))

    def _place(self, cells: Array) -> Array:
        """Return the x and y of those cells whose layer is drawn."""
        return np.vstack(
            [
                self.tiling.centres(cells[(cells[:, :-2] == layer).all(axis=1)]) + corner
                for layer, corner in self.corners.items()
            ]
        )

    def point(self, directions: Array) -> None:
        """Draw arrows: one in each cell if there is room, and otherwise a lattice of them."""
        stride = math.ceil(1.3 * self.em / self.tiling.cell)
        lattice = (slice(stride // 2, None, stride),) * 2
        length = min(0.55 * stride * self.tiling.cell, 1.3 * self.em)
        with pen_over(self.picture) as pen:
            for layer, corner in self.corners.items():
                steps = directions[layer][lattice][..., -2:]
                is_drawn = steps.any(axis=-1)
                cells = np.argwhere(is_drawn) * stride + stride // 2
                middles = self.tiling.centres(cells)
                headings = self.tiling.centres(cells + steps[is_drawn]) - middles
                grounds = self.shading.paint((*layer, *lattice))[is_drawn]
                for middle, heading, ground in zip(middles, headings, grounds, strict=True):
                    pen.arrow(middle + corner, heading, length, palette.ink_on(ground))

    def write_values(self, covered: Array) -> None:
        """Write each cell's value in it, unless it is one of the cells `covered`."""
        shown = self.shading.shown
        if shown is None:
            return
        is_wanted = self.shading.passable & is_known(shown)
        is_wanted[tuple(covered.T)] = False
        draw, size = ImageDraw.Draw(self.picture), round(0.33 * self.tiling.cell)
        for layer, corner in self.corners.items():
            here = is_wanted[layer]
            places = (self.tiling.centres(np.argwhere(here)) + corner).tolist()
            texts = map(number, shown[layer][here].tolist())
            grounds = self.shading.paint(layer)[here]
            for place, text, ground in zip(places, texts, grounds, strict=True):
                face = font(max(size * 4 // max(len(text), 4), 6))
                draw.text(place, text, palette.ink_on(ground), face, "mm")


def _inner_box(passable: Array, marked: Array) -> tuple[slice, ...]:
    """Return the rows and columns in use, if they are under half of a large flat map."""
    if passable.ndim != 2 or max(passable.shape) < _SMALLEST_CROPPED or not passable.any():
        return ()
    box = []
    for axis, side in enumerate(passable.shape):
        used = np.concatenate([np.flatnonzero(passable.any(axis=1 - axis)), marked[:, axis]])
        margin = int(np.ptp(used)) // 20 + 2
        start = max(int(used.min()) - margin, 0) // 2 * 2  # hexagons' odd rows must stay odd
        box.append(slice(start, min(int(used.max()) + margin + 1, side)))
    return tuple(box) if 2 * passable[tuple(box)].size < passable.size else ()


def _far_end(walk: Array, sources: Array) -> Array:
    """Return the end of a path that is not a source: it may be walked in either direction."""
    if len(walk) < 2:
        return walk[:0]
    return walk[:1] if (sources == walk[-1]).all(axis=1).any() else walk[-1:]


def _pieces(walk: Array, shape: tuple[int, ...], wrap: bool | tuple[bool, ...]) -> list[Array]:
    """Cut a path where it changes layer, or leaves by one edge to come back by another."""
    if not len(walk):
        return []
    longest = np.where(wrap, np.maximum(np.array(shape) // 2, 1), shape)
    longest[:-2] = 0
    return np.split(walk, np.flatnonzero((np.abs(np.diff(walk, axis=0)) > longest).any(axis=1)) + 1)
