"""Saved scenes that have no map, as `life` and `balls` open them."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from brushfire.runtime.checks import one_of
from brushfire.runtime.errors import InvalidInput

if TYPE_CHECKING:
    from brushfire.formats.scene import Scene


@contextmanager
def scene_options(
    scene: "Scene", path: Path, kind: str, known: Collection[str]
) -> Iterator[dict[str, Any]]:
    """Yield the options of a scene of the right kind. Errors within the block name its file."""
    try:
        if scene.kind != kind:
            raise InvalidInput(f"this is a {scene.kind} scene: open it with `{scene.command}`")
        for name in scene.options:
            one_of(f"each option of a {kind} scene", name, known)
        yield dict(scene.options)
    except InvalidInput as error:
        raise InvalidInput(f"{path}: {error}") from None
