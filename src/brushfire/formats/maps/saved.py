"""The map in a scene that the studio has saved."""

from brushfire.formats.maps.source import Format, MapFile
from brushfire.formats.scene import is_scene, parse_scene, size_watch
from brushfire.grid import Grid
from brushfire.runtime.errors import InvalidInput


def recognises(file: MapFile) -> bool:
    return is_scene(file.data)


def read(file: MapFile) -> Grid:
    scene = parse_scene(file.data, file.name, file.admit)
    try:
        return scene.grid(**file.rules)
    except InvalidInput:
        try:
            scene.grid()
        except InvalidInput as error:
            raise file.error(str(error)) from None
        raise  # the caller's rules are at fault, and not the file


FORMAT = Format(
    "scene",
    "a saved scene",
    recognises,
    read,
    extensions=(".json",),
    watch=lambda start: size_watch(start.name, start.admit),
)
