"""The map in a scene that the studio has saved."""

from brushfire.formats.maps.source import Format, MapFile
from brushfire.formats.scene import is_scene, parse_scene
from brushfire.grid import Grid


def recognises(file: MapFile) -> bool:
    return is_scene(file.data)


def read(file: MapFile) -> Grid:
    scene = parse_scene(file.data, file.name)
    if scene.cost is not None:
        file.admit(*scene.cost.shape)
    return scene.grid(**file.rules)


FORMAT = Format("scene", "a saved scene", recognises, read, extensions=(".json",))
