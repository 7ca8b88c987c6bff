"""The project that a map belongs to. A map does not name it, so it is sought in the folders."""

from pathlib import Path

from brushfire.formats import reading
from brushfire.formats.maps.tiled.parsing import Node, parse


def project_of(path: Path | None) -> Node | None:
    """Return the nearest project that holds a map on disk, unless two are as near."""
    if path is None:
        return None
    path = path.resolve()
    for folder in path.parents:
        files = folder.glob("[!.]*.tiled-project")
        projects = [parse(reading.read_bytes(file), str(file)) for file in files]
        if holders := [project for project in projects if _holds(project, folder, path)]:
            return holders[0] if len(holders) == 1 else None
    return None


def _holds(project: Node, folder: Path, path: Path) -> bool:
    listed = [(folder / name).resolve() for name in project.get("folders") or ["."]]
    return folder == path.parent or any(map(path.is_relative_to, listed))
