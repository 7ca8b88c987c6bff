"""What `field` and `path` print and write: words and JSON for a path, drawings and files."""

import json
import math
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path as FilePath
from typing import TYPE_CHECKING, Annotated, Any, BinaryIO

import typer

from brushfire.cli.maps.options import OpenMap
from brushfire.cli.maps.units import Units, figure
from brushfire.cli.output import console, say
from brushfire.runtime.errors import InvalidInput

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from brushfire.grid import Grid, Path

DrawOption = Annotated[
    bool, typer.Option("--draw/--no-draw", help="Draw the map in the terminal, if it fits.")
]


_OUTPUTS = (".png", ".npy", ".csv", ".tif", ".tiff", ".asc")


def heading(opened: OpenMap) -> str:
    """Return a line that describes a map."""
    import numpy as np

    from brushfire.grid.ground.spacing import surface_in

    grid = opened.grid
    size = " × ".join(f"{side:,}" for side in grid.shape)
    moves = grid.moves if isinstance(grid.moves, int | str) else f"{len(grid.moves)} custom"
    facts = [f"{size} cells", f"{np.count_nonzero(grid.passable):,} open", f"{moves} moves"]
    if grid.cost is not None:
        facts.append("with costs")
    if grid.wrap:
        facts.append("wrapping")
    if sides := grid.spacing or (grid.frame and [grid.frame.resolution]):
        size = " × ".join(dict.fromkeys(f"{side:g}" for side in sides))
        cell = "a cell in the middle" if surface_in(grid.spacing) else "a cell"
        facts.append(" ".join(filter(None, [size, Units(grid, False).symbol, cell])))
    return f"{FilePath(opened.name).name}: {', '.join(facts)}"


def path_words(path: "Path", units: Units, is_escape: bool = False, step: str = "step") -> str:
    """Return a sentence about a path. An escape's `cost` is a flee value, and is left out."""
    cells, length = path.cells, path.length / units.ground
    steps = f"{len(cells) - 1:,} {step}{'s' * (len(cells) != 2)}"
    measure = f"length {units.length(length)}"
    if not (is_escape or math.isclose(length, path.cost)):
        measure += f", cost {figure(path.cost * units.scale)}"
    noun = "Escape" if is_escape else "Path"
    return f"{noun} from {units.place(cells[0])} to {units.place(cells[-1])}: {steps}, {measure}."


def path_document(path: "Path", units: Units) -> dict[str, Any]:
    """Return a path as JSON. On a map with a scale it also has its points and length in metres."""
    cells = path.cells
    document = {"cells": cells, "cost": path.cost * units.scale}
    if units.grid.spacing:
        document["length"] = path.length
    if (frame := units.grid.frame) is not None:
        document["points"] = frame.to_metres(cells).round(9).tolist()
        if units.symbol == "m":
            document["metres"] = path.length
    return document


def print_with_arrays(document: Mapping[str, Any], arrays: Mapping[str, "NDArray[Any]"]) -> None:
    """Print one JSON document. Arrays go out a row at a time, with `null` where not reached."""
    import numpy as np

    from brushfire.render.shading import is_known

    sys.stdout.write(json.dumps(document, allow_nan=False)[:-1])
    for key, array in arrays.items():
        sys.stdout.write(f', "{key}": ')
        for index, row in enumerate(array):
            plain = np.where(is_known(row), row.astype(object), np.array(None)).tolist()
            sys.stdout.write(("," if index else "[") + json.dumps(plain, separators=(",", ":")))
        sys.stdout.write("]")
    print("}")


def check_outputs(outputs: Sequence[FilePath], source: FilePath) -> None:
    """Refuse, before any slow work, a file that could not or should not be written."""
    from brushfire.formats.results import kind_of

    for output in outputs:
        kind_of(output, _OUTPUTS)
        try:
            has_folder = output.parent.is_dir()
            is_source = output.exists() and source.exists() and output.samefile(source)
        except OSError as error:
            raise InvalidInput(f"cannot write {output}: {error.strerror}") from error
        if not has_folder:
            raise InvalidInput(f"cannot write {output}: there is no folder {output.parent}")
        if is_source:
            raise InvalidInput(f"-o {output} would overwrite the map: choose another name")


def write_outputs(
    outputs: Sequence[FilePath],
    grid: "Grid",
    drawing: Mapping[str, Any],
    write: Callable[[BinaryIO, str], None],
) -> None:
    """Draw `drawing` (see `heatmap_png`) in each `.png`, and `write(file, suffix)` the others."""
    for output in outputs:
        from brushfire.formats.results import result_file

        with result_file(output, grid.frame) as file:
            if (kind := output.suffix.lower()) == ".png":
                from brushfire.render.heatmap import heatmap_png

                file.write(heatmap_png(**_ground(grid), wrap=grid.wrap, **drawing))
            else:
                write(file, kind)


def draw_map(grid: "Grid", drawing: Mapping[str, Any]) -> bool:
    """Draw a map on standard output, and tell whether it was small enough."""
    from brushfire.render.textmap import map_text

    screen = console()
    picture = map_text(screen, **_ground(grid), **drawing)
    if picture is not None:
        screen.print(picture)
    return picture is not None


def show(
    opened: OpenMap,
    lines: Sequence[str],
    drawing: Mapping[str, Any] | None,
    written: Sequence[FilePath],
) -> None:
    """Print a result for people: the map's description, its drawing, and `lines`."""
    say(heading(opened))
    is_hidden = drawing is not None and not draw_map(opened.grid, drawing)
    for line in lines:
        say(line)
    for output in written:
        say(f"Wrote {output}.")
    if is_hidden and not written:
        say("The map is too large to draw here: add -o FILE.png for a picture.")


def _ground(grid: "Grid") -> dict[str, Any]:
    return {"passable": grid.passable, "cost": grid.cost, "hex": grid.moves == "hex"}
