"""A map or a distance field drawn in a terminal, with colour or with characters alone."""

import math

import numpy as np
from numpy.typing import ArrayLike
from rich.console import Console, Group, RenderableType
from rich.style import Style
from rich.text import Text

from brushfire.render import palette
from brushfire.render.cells import draw_cells, has_colour
from brushfire.render.shading import Array, Shading, is_known, number, share

MOST_LINES = 64
_PREVIEW_LINES = 32
_ARROWS = "↖↑↗←•→↙↓↘"
_PLAIN_ARROWS = "\\^/<o>/v\\"
_SCALE_WIDTH = 24


def map_text(
    console: Console,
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
    label: str = "distance",
    goal_name: str = "goal",
) -> RenderableType | None:
    """Return a drawing that fits `console`, of the same things that `heatmap_png` draws.

    Cells show their values where there is room, and otherwise one character each. A map too large
    for that is shrunk where there is colour, and is `None` where there is not. A goal is drawn as
    the initial of `goal_name`.

    >>> console = Console(color_system=None)
    >>> floor = np.array([[1, 0, 1], [1, 1, 1]], bool)
    >>> values = np.array([[0, np.inf, 4], [1, 2, 3]])
    >>> console.print(map_text(console, floor, values, sources=[(0, 0)], path=[(0, 0), (1, 0)]))
      S###  4
     *1  2  3
    # wall  S source  * path
    """
    shape = np.shape(passable)
    is_coloured = has_colour(console)
    lines = math.prod(shape[:-1])
    is_small = lines <= MOST_LINES and shape[-1] * (1 + hex) + hex <= console.width
    if not (is_small or (is_coloured and len(shape) == 2)):
        return None
    shading = Shading(passable, values, cost, groups)
    marks = {
        sign: np.asarray(cells, np.int64).reshape(-1, len(shape))
        for sign, cells in (("*", path), ("S", sources), ("G", goals))
    }
    names = {"S": "source", "G": goal_name}
    label = "cost" if values is None else label
    if not is_small:
        return Group(_preview(shading, marks, console.width), _colour_key(shading, marks, label))
    arrows = _ARROWS if console.encoding.startswith("utf") else _PLAIN_ARROWS
    room = console.width // (2 * shape[-1] + 1) * 2 if hex else console.width // shape[-1]
    if hex and directions is not None:
        directions = _on_hexagons(directions)
    words, is_tenths = _words(shading, directions, arrows, room - 1)
    if is_coloured:
        body = _rows(*_coloured(shading, words, is_tenths, marks, names, room), hex)
        return Group(body, _colour_key(shading, marks, label))
    body = _rows(*_plain(shading, words, marks, names, room), hex)
    return Group(body, _plain_key(shading, marks, names, label if is_tenths else ""))


def _on_hexagons(directions: Array) -> Array:
    """Return steps as they look, in rows and half cells, when odd rows are shifted right."""
    down, across = np.moveaxis(directions, -1, 0)
    rows = np.arange(len(directions))[:, None]
    return np.stack([down, 2 * across + (rows + down) % 2 - rows % 2], axis=-1)


def _words(
    shading: Shading, directions: Array | None, arrows: str, room: int
) -> tuple[Array, bool]:
    """Return what each cell says, and whether that is only its tenth of the range of values."""
    words = np.full(shading.passable.shape, "", object)
    if shading.shown is None or shading.span is None:
        return words, False
    known = shading.passable & is_known(shading.shown)
    if directions is not None:
        down, across = np.sign(directions[known][:, -2:]).T
        words[known] = [arrows[index] for index in 3 * down + across + 4]
        if directions.shape[-1] == 3:
            is_upright = known & ~directions[..., 1:].any(axis=-1)
            words[is_upright] = [
                f"-{arrows[4]}+"[np.sign(z) + 1] for z in directions[is_upright, 0]
            ]
        return words, False
    shown = shading.shown[known]
    texts = [number(value).replace(",", "") for value in shown.tolist()]
    is_tenths = max(map(len, texts)) > max(room, 1)
    if is_tenths:
        digits = shown % 10 if shading.groups else np.minimum(share(shown, shading.span) * 10, 9)
        texts = [str(int(digit)) for digit in digits]
    words[known] = texts
    if shading.values is None:
        words[shading.shown == 1] = ""
    return words, is_tenths


def _plain(
    shading: Shading, words: Array, marks: dict[str, Array], names: dict[str, str], room: int
) -> tuple[Array, None]:
    longest = max(map(len, words.flat))
    has_values = shading.values is not None and longest > 0
    is_spaced = longest < room and (has_values or longest > 1)
    width = min(longest + 1 + bool(len(marks["*"])), room) if is_spaced else 1
    words = np.where(words == "", ".", words)
    words[~shading.passable] = "#" * width
    on_path = tuple(marks["*"].T)
    words[on_path] = "*" + words[on_path] if width > 1 else "*"
    for sign, name in names.items():
        words[tuple(marks[sign].T)] = name[0].upper()
    return np.char.rjust(words.astype(str), width), None


def _coloured(
    shading: Shading,
    words: Array,
    is_tenths: bool,
    marks: dict[str, Array],
    names: dict[str, str],
    room: int,
) -> tuple[Array, Array]:
    if is_tenths:
        words = np.full_like(words, "")
    width = min(max(map(len, words.flat), default=0) + 1, room)
    colours = shading.paint()
    colours[tuple(marks["*"].T)] = palette.PATH
    for sign, colour in (("S", palette.SOURCE), ("G", palette.GOAL)):
        cells = tuple(marks[sign].T)
        words[cells], colours[cells] = names[sign][0].upper(), colour
    if shading.values is None:  # on pale floor, the colour alone is too faint a path
        is_bare = words[tuple(marks["*"].T)] == ""
        words[tuple(marks["*"][is_bare].T)] = "•"
    return np.char.rjust(words.astype(str), max(width, min(room, 2), 1)), colours


def _rows(words: Array, colours: Array | None, hex: bool) -> Text:
    """Lay cells out in rows, and a third dimension in layers."""
    if hex and len(words.flat[0]) % 2:  # odd rows shift by half a cell
        words = np.char.add(words, " ")
    lines = []
    for at in np.ndindex(words.shape[:-1]):
        if len(at) == 2 and at[1] == 0:
            lines.append(Text(f"layer {at[0]}"))
        line = Text(" " * (len(words.flat[0]) // 2) if hex and at[-1] % 2 else "")
        for col, word in enumerate(words[at].tolist()):
            line.append(word, None if colours is None else _style(colours[at][col].tolist()))
        lines.append(line)
    return Text("\n", no_wrap=True, overflow="crop").join(lines)


def _preview(shading: Shading, marks: dict[str, Array], columns: int) -> RenderableType:
    height, width = shading.passable.shape
    factor = max(math.ceil(width / columns), math.ceil(height / (2 * _PREVIEW_LINES)))
    colours = shading.shrunk((), factor)
    for sign, colour in (("*", palette.PATH), ("S", palette.SOURCE), ("G", palette.GOAL)):
        colours[tuple(marks[sign].T // factor)] = colour
    return draw_cells(colours)


def _plain_key(
    shading: Shading, marks: dict[str, Array], names: dict[str, str], label: str
) -> Text:
    keys = ["# wall"] * (not shading.passable.all()) + [". not reached"] * shading.has_unreached()
    keys += [f"{name[0].upper()} {name}" for sign, name in names.items() if len(marks[sign])]
    keys += ["* path"] * (len(marks["*"]) > 0)
    if label and shading.groups:
        keys.append(f"0-9 last digit of {label}")
    elif label and shading.span is not None:
        keys.append(f"0-9 {label}, in tenths from {' to '.join(map(number, shading.span))}")
    return Text("  ".join(keys))


def _colour_key(shading: Shading, marks: dict[str, Array], label: str) -> Text:
    key = Text()
    if shading.span is not None and not shading.groups:
        key.append(f"{label} {number(shading.span[0])} ")
        for tone in np.linspace(0, len(shading.ramp) - 1, _SCALE_WIDTH).astype(int):
            key.append(" ", _style(shading.ramp[tone].tolist()))
        key.append(f" {number(shading.span[1])}  ")
    for name, colour, is_shown in (
        ("wall", palette.WALL, not shading.passable.all()),
        ("not reached", palette.FLOOR, shading.has_unreached()),
        ("path", palette.PATH, len(marks["*"]) > 0),
    ):
        if is_shown:
            key.append("  ", _style(list(colour))).append(f" {name}  ")
    return key


def _style(colour: list[int]) -> Style:
    red, green, blue = colour
    ink = palette.css(palette.ink_on(colour))
    return Style(color=ink, bgcolor=palette.css((red, green, blue)))
