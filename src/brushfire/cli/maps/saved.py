"""The options of a saved scene, as the commands read them."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from brushfire.runtime.errors import InvalidInput

if TYPE_CHECKING:
    from brushfire.cli.maps.options import OpenMap
    from brushfire.formats.scene import Scene


@contextmanager
def scene_options(
    scene: "Scene", path: Path | str, kind: str, known: Collection[str]
) -> Iterator[dict[str, Any]]:
    """Yield the options of a scene of the right kind. Errors within the block name its file."""
    from brushfire.formats.scene import checked_options

    try:
        if scene.kind != kind:
            raise InvalidInput(f"this is a {scene.kind} scene: open it with `{scene.command}`")
        yield checked_options(scene, known)
    except InvalidInput as error:
        raise InvalidInput(f"{path}: {error}") from None


def map_scene_options(
    opened: "OpenMap", kind: str, known: Collection[str], check: Callable[..., object]
) -> dict[str, Any]:
    """Return the options that came with a map. A scene of another kind lends only its map.

    `check` is called with them, so that the error for a bad value names the file.
    """
    if opened.scene is None or opened.scene.kind != kind:
        return {}
    with scene_options(opened.scene, opened.name, kind, known) as options:
        check(**options)
        return options
