"""How the user names tiles and objects: by layer, by property or by id."""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby

from brushfire.formats.maps.costs import as_number
from brushfire.formats.maps.tiled.document import Level
from brushfire.formats.maps.tiled.properties import Properties
from brushfire.formats.remedies import NeedsOption, Option
from brushfire.runtime.checks import brief
from brushfire.runtime.errors import InvalidInput

_IDS = re.compile(r"([0-9]{1,10})(?:\s*-\s*([0-9]{1,10}))?")
_KINDS = ("layer", "property", "id")
_STATED = "stated:"  # before a property: as the files set it, whatever a class's default may be
_PROJECT = "put the .tiled-project file in the map's folder or one above it"
_MOST_LISTED = 60
_MOST_VALUES = 8  # of one property
_LIKELY_WALLS = re.compile("wall|colli|block|solid|obstacle", re.IGNORECASE)


@dataclass(frozen=True)
class Thing:
    """An object, or a kind of tile in a layer.

    Attributes:
        properties: Its own, and then those that it inherits: its tileset's and its layer's.
        fault: Why its tileset was not read, if it was not.
    """

    path: tuple[str, ...]
    gid: int
    properties: tuple[Properties, ...]
    fault: str = ""

    def __str__(self) -> str:
        owner = f"tile {self.gid}" if self.gid else "an object"
        return f"{owner} in the layer {brief(self.path[-1])}"


Test = Callable[[Thing], bool]


class _Unseen(Exception):
    """The default of a class would decide, and it is not known."""


class Offer:
    """What a map has that can be named."""

    def __init__(self, level: Level, things: Sequence[Thing]) -> None:
        self._paths = [layer.path for layer in level.layers]
        self._layers = dict.fromkeys(name for path in self._paths for name in path)
        self._ids = sorted({thing.gid for thing in things} - {0})
        self._faults = list(dict.fromkeys(thing.fault for thing in things if thing.fault))
        self._overlays = [layer.path[-1] for layer in level.layers if layer.chunks][1:]
        self._classes = level.classes
        used = [each for thing in things for each in thing.properties]
        self._has_unseen = any(thing.properties[0].unseen for thing in things)
        tiles = (tile for tileset in level.tilesets for tile in tileset.tiles.values())
        self._values: dict[str, dict[str, None]] = {}
        for properties in (*used, *(level.properties(tile.kind, tile.members) for tile in tiles)):
            for name, values in properties.values.items():
                self._values.setdefault(name, {}).update(dict.fromkeys(values))

    def test(self, name: str, given: object) -> Test:
        """Return the test that the option `walls` or `floor` stands for."""
        if isinstance(given, Mapping):
            given = [f"property:{key}={value}" for key, value in given.items()]
        words = [given] if isinstance(given, str) or not isinstance(given, Iterable) else given
        tests = dict(pair for word in words for pair in self._tests(name, str(word)))

        def is_named(thing: Thing) -> bool:
            doubts = {}
            for word, test in tests.items():
                try:
                    if test(thing):
                        return True
                except _Unseen as doubt:
                    doubts[word] = doubt
            if doubts:
                settled = (_stated(word) if word in doubts else word for word in tests)
                raise _refusal(next(iter(doubts.values())), name, ", ".join(settled))
            return False

        return is_named

    def price(self, given: object) -> Callable[[Thing], float]:
        """Return the function for the option `cost`. It gives NaN for a thing that has none."""
        name = str(given).removeprefix(_STATED)
        if not isinstance(given, str) or name not in self._values:
            problem = f"cost must name a property, and the map has no {brief(given)}"
            raise self._lacks("cost", problem)
        self._need_tilesets()

        def price(thing: Thing) -> float:
            try:
                text = ",".join(self._look_up(thing, name, is_stated=name != given))
            except _Unseen as doubt:
                raise _refusal(doubt, "cost", _stated(name)) from None
            number = as_number(text)
            if text and (number is None or not number >= 0 or text in ("true", "false")):
                raise InvalidInput(
                    f"{thing} has {name}={brief(text)}: a cost is a number of at least 0"
                )
            return number if text and number is not None else math.nan

        return price

    def error(
        self, option: str, problem: str, remedy: str = "", examples: Sequence[Option] = ()
    ) -> NeedsOption:
        """Return an error that lists what the map offers for an option."""
        runs = groupby(enumerate(self._ids), lambda pair: pair[1] - pair[0])
        spans = [[gid for _, gid in run] for _, run in runs]
        layers = list(self._layers)
        properties = [
            f"{name}={value}"
            for name in self._values
            for value in list(self._values[name])[:_MOST_VALUES]
        ]
        notes = [
            _listing("tile ids", [f"{run[0]}" + f"-{run[-1]}" * (len(run) > 1) for run in spans]),
            *(f"  a tileset was not read: {fault}" for fault in self._faults),
        ]
        lines = [
            f"{remedy}. It has",
            _listing("layers", list(map(brief, layers))),
            _listing("properties", list(map(brief, properties))),
            *notes,
        ]
        names = (*layers[:_MOST_LISTED], *properties[:_MOST_LISTED])
        offers = [Option(option, name) for name in (self._values if option == "cost" else names)]
        return NeedsOption(problem, "\n".join(lines), [*examples, *offers], option, notes)

    def advice(self) -> NeedsOption:
        """Return the error for a map whose walls have not been named."""
        likely = [name for name in (*self._layers, *self._values) if _LIKELY_WALLS.search(name)]
        example = Option("walls", (likely or self._overlays or self._ids or ["none"])[0])
        none = Option("walls", "none")
        return self.error(
            "walls",
            "a Tiled map does not say what is a wall",
            f": name layers, properties or tile ids, as in {example}, or give {none}",
            [example, none],
        )

    def _lacks(self, option: str, problem: str) -> NeedsOption:
        hint = f", unless as a class's default: {_PROJECT}" * self._has_unseen
        return self.error(option, problem + hint)

    def _tests(self, name: str, text: str) -> list[tuple[str, Test]]:
        """Return each of the words in some text, with its test."""
        readings: dict[str, Callable[[str], Test | None]] = {
            "layer": self._layer,
            "property": self._property,
            "id": self._id,
            "stated": partial(self._property, is_stated=True),
        }
        kind, _, word = text.partition(":")
        kinds, word = ([kind], word) if kind in readings else (list(_KINDS), text)
        found = {kind: test for kind in kinds if (test := readings[kind](word))}
        if len(found) > 1:
            offers = [Option(name, f"{kind}:{word}") for kind in found]
            problem = f"{brief(word)} could be a {' or a '.join(found)}"
            raise NeedsOption(problem, f": give {' or '.join(map(str, offers))}", offers)
        if found.keys() & {"property", "stated"}:
            self._need_tilesets()
        if found or text == "none":
            return [(text, test) for test in found.values()]
        if "," in text:
            return [pair for part in text.split(",") for pair in self._tests(name, part.strip())]
        raise self._lacks(name, f"{name} names {brief(text)}, which the map does not have")

    def _layer(self, word: str) -> Test | None:
        paths = {path for path in self._paths if f"/{word}/" in f"/{'/'.join(path)}/"}
        return (lambda thing: thing.path in paths) if paths else None

    def _property(self, word: str, is_stated: bool = False) -> Test | None:
        name, has_value, value = (part.strip() for part in word.partition("="))
        known = self._values.get(name, ())
        if has_value:
            same = {each for each in known if _meaning(each) == _meaning(value)}
        else:
            same = {each for each in known if _meaning(each) not in (0, "no")}
        if not (same or (name in self._values and not has_value)):
            return None
        return lambda thing: not same.isdisjoint(self._look_up(thing, name, is_stated, not same))

    def _look_up(
        self, thing: Thing, name: str, is_stated: bool, doubts_all: bool = False
    ) -> list[str]:
        """Return the values of a thing's property, unless a class that is not seen may hold them.

        With `doubts_all` any class may, as when the name would otherwise stand for nothing.
        """
        if name == "class":  # its own does not hide its layer's
            return [kind for each in thing.properties for kind in each.values.get(name, ())]
        for properties in thing.properties:
            if name in properties.values:
                return properties.values[name]
            for prefix, kind in () if is_stated or name == "collider" else properties.unseen:
                member = name.removeprefix(prefix)
                if name.startswith(prefix) and (doubts_all or self._classes.may_have(kind, member)):
                    raise _Unseen(
                        f"{thing} does not set {brief(name)}, so the default of the class "
                        f"{brief(kind)} decides, and Tiled keeps that in the project"
                    )
        return []

    def _id(self, word: str) -> Test | None:
        if not (span := _IDS.fullmatch(word.strip())):
            return None
        ids = range(max(int(span[1]), 1), int(span[2] or span[1]) + 1)
        return (lambda thing: thing.gid in ids) if ids else None

    def _need_tilesets(self) -> None:
        if self._faults:
            raise InvalidInput(f"properties are in the map's tilesets: {self._faults[0]}")


def _stated(word: str) -> str:
    return _STATED + word.removeprefix("property:")


def _refusal(doubt: _Unseen, name: str, settled: str) -> NeedsOption:
    offer = Option(name, settled)
    return NeedsOption(
        str(doubt), f": {_PROJECT}, or count only what is set, with {offer}", [offer]
    )


def _listing(title: str, names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_LISTED:,} more" * (len(names) > _MOST_LISTED)
    return f"  {title}: {', '.join(names[:_MOST_LISTED]) or 'none'}{more}"


def _meaning(value: str) -> object:
    """Return a property's value so that `2` equals `2.0`, and `true` equals `1`."""
    number = as_number(value)
    return value if number is None or number != number else number
