"""How the user names tiles and objects: by layer, by property or by id."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from brushfire.formats.maps.costs import as_number
from brushfire.formats.maps.source import option
from brushfire.formats.maps.tiled.document import Level, Properties
from brushfire.runtime.checks import brief
from brushfire.runtime.errors import InvalidInput

_IDS = re.compile(r"([0-9]{1,10})(?:\s*-\s*([0-9]{1,10}))?")
_KINDS = ("layer", "property", "id")
_MOST_LISTED = 60
_MOST_VALUES = 8  # of one property
_LIKELY_WALLS = re.compile("wall|colli|block|solid|obstacle", re.IGNORECASE)


@dataclass(frozen=True)
class Thing:
    """An object, or a kind of tile in a layer. Its properties include its layer's."""

    path: tuple[str, ...]
    gid: int
    properties: Properties


Test = Callable[[Thing], bool]


class Offer:
    """What a map has that can be named."""

    def __init__(self, level: Level, things: Sequence[Thing]) -> None:
        self._paths = [layer.path for layer in level.layers]
        self._layers = dict.fromkeys(name for path in self._paths for name in path)
        self._ids = sorted({thing.gid for thing in things} - {0})
        self._faults = list(dict.fromkeys(filter(None, (level.owner(n).fault for n in self._ids))))
        self._overlays = [layer.path[-1] for layer in level.layers if layer.chunks][1:]
        unused = (each for tileset in level.tilesets for each in tileset.tiles.values())
        self._values: dict[str, dict[str, None]] = {}
        for properties in (*(thing.properties for thing in things), *unused):
            for name, value in properties.items():
                self._values.setdefault(name, {})[value] = None

    def test(self, name: str, given: object) -> Test:
        """Return the test that the option `walls` or `floor` stands for."""
        if isinstance(given, Mapping):
            given = [f"property:{key}={value}" for key, value in given.items()]
        words = [given] if isinstance(given, str) or not isinstance(given, Iterable) else given
        tests = [test for word in words for test in self._tests(name, str(word))]
        return lambda thing: any(test(thing) for test in tests)

    def check_property(self, name: str, given: object) -> str:
        """Return the name of a property, provided that the map has it."""
        if not isinstance(given, str) or given not in self._values:
            raise self.error(f"{name} must name a property, and the map has no {brief(given)}")
        self._need_tilesets()
        return given

    def error(self, problem: str) -> InvalidInput:
        """Return an error that lists what the map offers."""
        runs = groupby(enumerate(self._ids), lambda pair: pair[1] - pair[0])
        spans = [[gid for _, gid in run] for _, run in runs]
        offers = {
            "layers": [brief(name) for name in self._layers],
            "properties": [
                brief(f"{name}={value}")
                for name in self._values
                for value in list(self._values[name])[:_MOST_VALUES]
            ],
            "tile ids": [f"{run[0]}" + f"-{run[-1]}" * (len(run) > 1) for run in spans],
        }
        lines = [
            f"  {title}: {', '.join(names[:_MOST_LISTED]) or 'none'}"
            + f" and {len(names) - _MOST_LISTED:,} more" * (len(names) > _MOST_LISTED)
            for title, names in offers.items()
        ]
        faults = [f"  a tileset was not read: {fault}" for fault in self._faults]
        return InvalidInput("\n".join([f"{problem}. It has", *lines, *faults]))

    def advice(self) -> InvalidInput:
        """Return the error for a map whose walls have not been named."""
        likely = [name for name in (*self._layers, *self._values) if _LIKELY_WALLS.search(name)]
        example = (likely or self._overlays or self._ids or ["none"])[0]
        return self.error(
            "a Tiled map does not say what is a wall: name layers, properties or tile ids, as in "
            f"{option('walls', example)}, or give {option('walls', 'none')}"
        )

    def _tests(self, name: str, text: str) -> list[Test]:
        kind, _, word = text.partition(":")
        kinds, word = ([kind], word) if kind in _KINDS else (list(_KINDS), text)
        readings = {"layer": self._layer, "property": self._property, "id": self._id}
        found = {kind: test for kind in kinds if (test := readings[kind](word))}
        if len(found) > 1:
            remedies = " or ".join(option(name, f"{kind}:{word}") for kind in found)
            raise InvalidInput(f"{brief(word)} could be a {' or a '.join(found)}: give {remedies}")
        if "property" in found:
            self._need_tilesets()
        if found or text == "none":
            return list(found.values())
        if "," in text:
            return [test for part in text.split(",") for test in self._tests(name, part.strip())]
        raise self.error(f"{name} names {brief(text)}, which the map does not have")

    def _layer(self, word: str) -> Test | None:
        paths = {path for path in self._paths if f"/{word}/" in f"/{'/'.join(path)}/"}
        return (lambda thing: thing.path in paths) if paths else None

    def _property(self, word: str) -> Test | None:
        name, has_value, value = (part.strip() for part in word.partition("="))
        known = self._values.get(name, ())
        if has_value:
            same = {each for each in known if _meaning(each) == _meaning(value)}
        else:
            same = {each for each in known if _meaning(each) not in (0, "no")}
        if not (same or (known and not has_value)):
            return None
        return lambda thing: thing.properties.get(name) in same

    def _id(self, word: str) -> Test | None:
        if not (span := _IDS.fullmatch(word.strip())):
            return None
        ids = range(max(int(span[1]), 1), int(span[2] or span[1]) + 1)
        return (lambda thing: thing.gid in ids) if ids else None

    def _need_tilesets(self) -> None:
        if self._faults:
            raise InvalidInput(f"properties are in the map's tilesets: {self._faults[0]}")


def _meaning(value: str) -> object:
    """Return a property's value so that `2` equals `2.0`, and `true` equals `1`."""
    number = as_number(value)
    return value if number is None or number != number else number
