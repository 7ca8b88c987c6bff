"""Files from the page, as scenes. A name is only ever a label: nothing is read from disk."""

import re
from collections.abc import Callable, Mapping
from itertools import accumulate, pairwise
from pathlib import PureWindowsPath
from typing import Any

import numpy as np

from brushfire.formats import parse_grid, parse_life, patterns, reading
from brushfire.formats.maps import gdal
from brushfire.formats.scene import Scene, is_scene, parse_scene, size_watch
from brushfire.grid import Grid
from brushfire.grid.grid import rules_of
from brushfire.runtime.checks import brief, one_of, whole
from brushfire.runtime.errors import InvalidInput
from brushfire.runtime.memory import format_size
from brushfire.sims.life import Life
from brushfire.studio import limits

_PATTERN_EXTENSIONS = (".rle", ".cells", ".lif", ".life")
_PATTERN_HEADER = re.compile(r"^\s*(x\s*=\s*\d+\s*,\s*y\s*=|#Life 1\.0[56]|!Name:)", re.MULTILINE)

_CHOOSE = "choose one file, or a map together with its image, its tilesets or the files beside it"
_NAMING_EXTENSIONS = (".yaml", ".yml", ".tmx", ".tmj", ".tif", ".tiff", ".asc", *gdal.EXTENSIONS)
_READER_OPTIONS = ("walls", "floor", "header", "index", "decimal", "band", "encoding", "zero")

# For each kind of scene, the list that a map's marks go into.
_MARKS = {
    "map": {"S": "sources", "G": "goals"},
    "zombies": {"H": "humans", "Z": "zombies"},
    "wildfire": {"S": "ignitions"},
}


def split(names: Any, sizes: Any, data: Any) -> dict[str, bytes]:
    """Return the files that the page sent end to end, unpacked, by name."""
    is_listed = isinstance(names, list) and isinstance(sizes, list) and len(names) == len(sizes)
    if not (is_listed and isinstance(data, bytes) and names):
        raise InvalidInput(_CHOOSE)
    limits.check_count("files", len(names), limits.MOST_UPLOAD_FILES)
    if len(data) > limits.MOST_UPLOAD_BYTES:
        raise InvalidInput(f"the studio opens up to {format_size(limits.MOST_UPLOAD_BYTES)}")
    ends = pairwise(accumulate((whole("size", size, 0) for size in sizes), initial=0))
    return {
        name: reading.unpack(data[start:end], name, limits.MOST_UPLOAD_BYTES, early_refusal(name))
        for name, (start, end) in zip(map(str, names), ends, strict=True)
    }


def early_refusal(name: str) -> reading.Watch:
    """Return a function that stops the unpacking of a scene or a pattern that is too large."""
    chosen: list[reading.Watch] = []
    has_begun = False

    def watch(piece: bytes) -> None:
        nonlocal has_begun
        if not has_begun and is_scene(piece):
            chosen.append(size_watch(name, _admission(name)))
        elif not has_begun and is_pattern(piece, name):
            chosen.append(patterns.size_watch(name))
        has_begun = True
        for each in chosen:
            each(piece)

    return watch


def of_scene_file(data: bytes, name: str) -> Scene:
    """Read a scene, unless it is plainly more than the studio holds."""
    return parse_scene(data, name, _admission(name), limits.MOST_SCENE_PAIRS)


def _admission(name: str) -> Callable[[int, int], None]:
    return lambda rows, cols: limits.check_shape(name, (rows, cols))


def is_pattern(data: bytes, name: str) -> bool:
    """Tell a Life pattern from a map. A bare picture could be either, so its extension decides."""
    has_header = _PATTERN_HEADER.search(reading.opening(data)) is not None
    return has_header or reading.extension(name) in _PATTERN_EXTENSIONS


def read(files: Mapping[str, bytes], kind: str, options: Mapping[str, Any]) -> Scene:
    """Read a scene or a pattern, or else a map, which becomes a scene of `kind` if it can."""
    mains = [name for name in files if len(files) == 1 or _names_others(files[name], name)]
    if len(mains) > 1:  # a ROS map's image may be a TIFF
        mains = [name for name in mains if reading.extension(name) in (".yaml", ".yml")]
    if len(mains) != 1:
        raise InvalidInput(_CHOOSE)
    name = mains[0]
    if is_scene(files[name]):
        return of_scene_file(files[name], name)
    if kind == "life" or is_pattern(files[name], name):
        return of_pattern(parse_life(files[name], name, encoding=options.get("encoding")))
    others = {other.casefold(): other for other in files if other != name}

    def read_beside(path: str) -> bytes:
        wanted = PureWindowsPath(path).name
        if wanted.casefold() not in others:
            wrong = f", not {' or '.join(map(brief, others.values()))}" * bool(others)
            raise InvalidInput(f"choose {brief(wanted)} together with it{wrong}")
        return files[others[wanted.casefold()]]

    for option in options:
        one_of("option", option, _READER_OPTIONS)
    grid = parse_grid(
        files[name], name, read_beside=read_beside, max_cells=limits.MOST_SIDE**2, **options
    )
    return of_grid(grid, name, kind if kind in _MARKS else "map")


def _names_others(data: bytes, name: str) -> bool:
    """Say whether a file is of a kind that needs others beside it."""
    extension = reading.extension(name)
    return extension in _NAMING_EXTENSIONS or (extension == ".json" and b'"layers"' in data)


def of_grid(grid: Grid, name: str, kind: str) -> Scene:
    """Make a scene of a map and its marks."""
    limits.check_shape(name, grid.shape)
    cost = np.where(grid.passable, np.uint8(1) if grid.cost is None else grid.cost, np.uint8(0))
    if not cost[grid.passable].all():
        raise InvalidInput(f"{name} has ground that costs 0, which in the studio is a wall")
    if grid.moves == "hex" and kind != "map":
        raise InvalidInput(f"{name} has hexagons, and this view has squares: open it as a map")
    rules = rules_of(grid)
    del rules["zero"]
    if rules["step_cost"] == "entered":
        del rules["step_cost"]
    if grid.frame:
        rules["frame"] = grid.frame
    lists: dict[str, Any] = {
        key: np.array(grid.marks.get(letter, ()), np.int64).reshape(-1, 2)
        for letter, key in _MARKS[kind].items()
    }
    return Scene(kind, cost, rules, display={"bare": True}, **lists)


def of_pattern(life: Life) -> Scene:
    """Make a scene of a pattern, provided that it is not too large to list."""
    limits.check_count("live cells", life.population, limits.MOST_LIVE_CELLS)
    return of_life(life)


def of_life(life: Life) -> Scene:
    """Make a scene of a model as it stands."""
    options = {"rule": life.rule, "edges": life.edges, "tick": life.tick}
    board = {"shape": list(life.shape), "origin": list(life.origin)} if life.shape else {}
    return Scene("life", options=options | board, points=life.points)
