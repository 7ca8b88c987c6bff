"""Layouts of the game Pelita: text maps in which `a`, `b`, `x` and `y` are the four players."""

from brushfire.formats.maps import legend, text
from brushfire.formats.maps.source import Format, MapFile
from brushfire.grid import Grid

_PLAYERS = "abxy"


def recognises(file: MapFile) -> bool:
    # Each must stand once: in other legends, these letters are walls.
    return "".join(sorted(file.opening.translate(dict.fromkeys(b"#. \t\n")))) == _PLAYERS


def read(file: MapFile, walls: object = "", floor: object = "", marks: object = "") -> Grid:
    named = legend.amended({}, walls, floor, marks)
    players = "".join(player for player in _PLAYERS if player not in named)
    return text.read(file, walls, floor, players + legend.characters("marks", marks))


FORMAT = Format("pelita", "a Pelita layout", recognises, read, text.FORMAT.options, (".layout",))
