"""Scenes: a map, what stands on it, options and a seed, as one versioned JSON document."""

import dataclasses
import json
import math
import os
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from brushfire.formats.reading import MAX_LINES, Watch, decode, opening, read_bytes, unpack
from brushfire.runtime.checks import brief, one_of, whole
from brushfire.runtime.errors import InvalidInput

if TYPE_CHECKING:
    from brushfire.grid import Frame, Grid

FORMAT = "brushfire-scene"
VERSION = 1
MOST_BYTES = 500_000_000

# The lists of pairs that each kind of scene may hold.
LISTS = {
    "map": ("sources", "goals"),
    "zombies": ("humans", "zombies", "exits"),
    "wildfire": ("ignitions", "burnt"),
    "life": ("points",),
    "balls": ("positions", "velocities"),
}
# The optional lists with a number for each pair of another: that list, and the least and the most.
CARRIED = {
    "human_stamina": ("humans", -math.inf, 1),
    "zombie_stamina": ("zombies", -math.inf, 1),
    "human_origins": ("humans", 0, 2**53),
    "zombie_origins": ("zombies", 0, 2**53),
    "ignition_ages": ("ignitions", 0, 2**53),
}
_ON_A_MAP = ("map", "zombies", "wildfire")
_GRID_OPTIONS = ("moves", "diagonal", "corners", "wrap", "spacing", "step_cost", "lengths")
_RASTER_FRAME = ("transform", "unit", "crs")
_PLAIN_FRAME = ("resolution", "origin", "unit", "crs")
_SIGNATURE = re.compile(rb'"format"\s*:\s*"%s"' % FORMAT.encode())
_ROWS_START = re.compile(rb'"rows"\s*:\s*\[')
_NOT_SYNTAX = bytes(set(range(256)) - set(b'[]", \t\r\n'))
_SPARE_LISTS = 10_000  # for a map's rows and the options

Admit = Callable[[int, int], None]
Cells = NDArray[np.int64]


def _no_pairs() -> NDArray[Any]:
    return np.empty((0, 2), np.int64)


def _no_numbers() -> NDArray[np.float64]:
    return np.empty(0)


@dataclass(frozen=True, eq=False)
class Scene:
    """What the studio saves and the commands open.

    Attributes:
        kind: `"map"`, `"zombies"`, `"wildfire"`, `"life"` or `"balls"`.
        cost: The map as each cell's cost, 0 in a wall. `None` for Life and balls.
        grid_options: Keyword arguments of `Grid`, with its `frame` if it has one.
        options: Keyword arguments of `distance_field`, `Pursuit`, `Wildfire`, `Life` or `Balls`.
        display: How the studio shows the scene. It never changes a result.
        walks: The half steps that a chase's humans and zombies have taken, which its random
            choices depend on.

    The lists named in `LISTS` are n×2 arrays, and empty in a scene of another kind. Those named in
    `CARRIED` let a run go on as it would have, and are empty where all their numbers are 0.

    >>> scene = parse_scene(b'''{"format": "brushfire-scene", "version": 1, "kind": "map",
    ...     "map": {"rows": [".#.", "..3"], "moves": 8}, "sources": [[0, 0]]}''', "yard.json")
    >>> scene.grid().shape, scene.grid_options, scene.sources.tolist()
    ((2, 3), {'moves': 8}, [[0, 0]])
    """

    kind: str
    cost: NDArray[Any] | None = None
    grid_options: Mapping[str, Any] = field(default_factory=dict)
    options: Mapping[str, Any] = field(default_factory=dict)
    seed: int | None = None
    display: Mapping[str, Any] = field(default_factory=dict)
    sources: Cells = field(default_factory=_no_pairs)
    goals: Cells = field(default_factory=_no_pairs)
    humans: Cells = field(default_factory=_no_pairs)
    zombies: Cells = field(default_factory=_no_pairs)
    exits: Cells = field(default_factory=_no_pairs)
    ignitions: Cells = field(default_factory=_no_pairs)
    burnt: Cells = field(default_factory=_no_pairs)
    points: Cells = field(default_factory=_no_pairs)
    positions: NDArray[np.float64] = field(default_factory=_no_pairs)
    velocities: NDArray[np.float64] = field(default_factory=_no_pairs)
    walks: tuple[int, int] = (0, 0)
    human_stamina: NDArray[np.float64] = field(default_factory=_no_numbers)
    zombie_stamina: NDArray[np.float64] = field(default_factory=_no_numbers)
    human_origins: NDArray[Any] = field(default_factory=_no_numbers)
    zombie_origins: NDArray[Any] = field(default_factory=_no_numbers)
    ignition_ages: NDArray[np.float64] = field(default_factory=_no_numbers)

    def __post_init__(self) -> None:
        for key in CARRIED:
            if not getattr(self, key).any():
                object.__setattr__(self, key, _no_numbers())

    def carried(self, key: str) -> NDArray[Any]:
        """Return one of the `CARRIED` lists, with its zeros."""
        numbers: NDArray[Any] = getattr(self, key)
        return numbers if len(numbers) else np.zeros(len(getattr(self, CARRIED[key][0])))

    def adding(self, name: str, pairs: NDArray[Any]) -> "Scene":
        """Return the scene with more pairs in one of its lists. They carry nothing."""
        lists: dict[str, Any] = {name: np.concatenate([getattr(self, name), pairs])}
        lists |= {key: np.pad(self.carried(key), (0, len(pairs))) for key in _carried_by(name)}
        return dataclasses.replace(self, **lists)

    def keeping(self, name: str, staying: NDArray[np.bool_]) -> "Scene":
        """Return the scene with only some pairs of one of its lists, and what those carry."""
        lists: dict[str, Any] = {name: getattr(self, name)[staying]}
        lists |= {key: self.carried(key)[staying] for key in _carried_by(name)}
        return dataclasses.replace(self, **lists)

    def grid(self, **options: Any) -> "Grid":
        """Build the map. `options` are keywords of `Grid` that overrule the scene's own.

        Its `marks` hold the sources (`S`), goals (`G`), humans (`H`) and zombies (`Z`).
        """
        from brushfire.grid import Grid

        if self.cost is None:
            raise InvalidInput(f"a {self.kind} scene has no map: open it with `{self.command}`")
        lists = {"S": self.sources, "G": self.goals, "H": self.humans, "Z": self.zombies}
        marks = {key: [(r, c) for r, c in at.tolist()] for key, at in lists.items() if len(at)}
        passable = self.cost > 0
        cost = None if np.array_equal(passable, self.cost) else self.cost
        rules = dict(self.grid_options)
        if options.keys() & {"spacing", "diagonal"}:  # each takes the place of the other
            rules = {key: rules[key] for key in rules.keys() - {"spacing", "diagonal"}}
        return Grid(passable=passable, cost=cost, marks=marks, **rules | options)

    @property
    def command(self) -> str:
        """The command that runs a scene of this kind."""
        return "brushfire " + {"map": "field", "wildfire": "fire"}.get(self.kind, self.kind)


def _carried_by(*names: str) -> list[str]:
    return [key for key, (owner, _, _) in CARRIED.items() if owner in names]


def is_scene(data: bytes) -> bool:
    """Say whether a file's unpacked bytes are meant as a scene, sound or not."""
    if not opening(data).lstrip().startswith("{"):
        return False
    return bool(_SIGNATURE.search(data.replace(b"\0", b"")))  # UTF-16 has zeros between letters


def load_scene(path: str | os.PathLike[str]) -> Scene:
    """Read a scene file."""
    name = os.fspath(path)
    return parse_scene(read_bytes(path, MOST_BYTES, size_watch(name)), name)


def parse_scene(
    data: bytes, name: str, admit: Admit | None = None, most_pairs: int | None = None
) -> Scene:
    """Read a scene from a file's bytes. `name` is for messages.

    Parsing takes many times a file's size, so a caller with limits of its own can refuse it first:
    `admit(rows, cols)` may raise, and `most_pairs` bounds the lists of cells and balls together.
    """
    data = unpack(data, name, MOST_BYTES, size_watch(name, admit))
    size_watch(name, admit)(data)
    if most_pairs is not None and data.count(b"[") > most_pairs + _SPARE_LISTS:
        raise InvalidInput(f"{name} lists more than the limit of {most_pairs:,} cells or balls")
    text = decode(data, name)
    try:
        return _scene(json.loads(text, parse_float=_number, parse_constant=_number))
    except json.JSONDecodeError as error:
        place = f"{name}, line {error.lineno}, column {error.colno}"
        raise InvalidInput(f"{place}: the scene is not valid JSON: {error.msg}") from None
    except RecursionError:
        raise InvalidInput(f"{name}: lists are nested too deeply for a scene") from None
    except ValueError as error:
        raise InvalidInput(f"{name}: {error}") from None


def size_watch(name: str, admit: Admit | None = None) -> Watch:
    """Return a function that measures a scene's map from its bytes, given in order."""
    has_begun = has_ended = False
    lists = quotes = commas = letters = 0

    def watch(piece: bytes) -> None:
        nonlocal has_begun, has_ended, lists, quotes, commas, letters
        piece = piece.replace(b"\0", b"")
        if not has_begun and (start := _ROWS_START.search(piece)):
            has_begun, piece = True, piece[start.end() :]
        if has_ended or not has_begun:
            return
        if ends := [at for sign in b":}" if (at := piece.find(sign)) >= 0]:  # no row has these
            has_ended, piece = True, piece[: piece.rfind(b"]", 0, min(ends)) + 1]
        signs = piece.translate(None, _NOT_SYNTAX)
        lists, quotes = lists + signs.count(b"["), quotes + signs.count(b'"')
        commas, letters = commas + signs.count(b","), letters + len(piece) - len(signs)
        rows = lists + (quotes + 1) // 2
        if rows > MAX_LINES:
            raise InvalidInput(f"{name}: the map has more than the limit of {MAX_LINES:,} rows")
        if admit and rows and (cols := (commas + 1 if lists else letters) // rows):
            admit(rows, cols)

    return watch


def dump_scene(scene: Scene) -> bytes:
    """Write a scene as JSON, with a line for each row of the map."""
    members = {"format": FORMAT, "version": VERSION, "kind": scene.kind, "seed": scene.seed}
    lines = [f' "{key}": {json.dumps(value)}' for key, value in members.items()]
    for key, value in (("options", scene.options), ("display", scene.display)):
        lines.append(f' "{key}": {json.dumps(dict(value), allow_nan=False)}')
    for key in LISTS[scene.kind]:
        pairs = json.dumps(getattr(scene, key).tolist(), separators=(",", ":"))
        lines.append(f' "{key}": {pairs}')
    if any(scene.walks):
        lines.append(f' "walks": {json.dumps(scene.walks)}')
    for key in CARRIED:
        if len(numbers := getattr(scene, key)):
            lines.append(f' "{key}": {json.dumps(numbers.tolist(), separators=(",", ":"))}')
    if scene.cost is not None:
        given = dict(scene.grid_options)
        if isinstance(moves := given.get("moves"), Mapping):
            given |= {"moves": list(moves), "lengths": list(moves.values())}
        if given.get("steps"):
            raise InvalidInput("a scene cannot hold a grid's steps: pickle the grid instead")
        if surface := getattr(given.get("spacing"), "surface", None):
            given["spacing"] = _written_frame(surface.frame, _RASTER_FRAME)
        if frame := given.pop("frame", None):
            given["frame"] = _written_frame(frame)
        rules = "".join(f'"{key}": {json.dumps(value)}, ' for key, value in given.items())
        rows = ",\n  ".join(_written_rows(scene.cost))
        lines.append(f' "map": {{{rules}"rows": [\n  {rows}\n ]}}')
    return ("{\n" + ",\n".join(lines) + "\n}\n").encode()


def checked_options(scene: Scene, known: Collection[str]) -> dict[str, Any]:
    """Return a copy of a scene's options, provided that all of them are `known`."""
    _only(scene.options, f"a {scene.kind} scene", known, "option")
    return dict(scene.options)


def _written_frame(frame: "Frame", keys: Collection[str] = ()) -> dict[str, Any]:
    from brushfire.grid import Frame

    keys = keys or (_PLAIN_FRAME if type(frame) is Frame else _RASTER_FRAME)
    return {key: getattr(frame, key) for key in keys}


def _written_rows(cost: NDArray[Any]) -> list[str]:
    if cost.max() <= 9 and np.array_equal(digits := cost.astype(np.uint8), cost):
        return [f'"{row.tobytes().decode()}"' for row in np.frombuffer(b"#.23456789", "u1")[digits]]
    return [json.dumps(row, separators=(",", ":")) for row in cost.tolist()]


def _number(word: str) -> float:
    """Read 3.0 as 3, because other programs write whole numbers so."""
    number = float(word)
    if not math.isfinite(number):
        raise InvalidInput(f"{word} is not a number that a scene can hold: write a finite one")
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


def _scene(document: Any) -> Scene:
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InvalidInput(f'this is not a scene, which has "format": "{FORMAT}"')
    if (version := whole("version", document.get("version"), 1)) > VERSION:
        raise InvalidInput(
            f"the scene has version {version}, and this release reads up to {VERSION}: "
            "upgrade brushfire"
        )
    kind = one_of("kind", document.get("kind", ""), LISTS)
    common = ("format", "version", "kind", "seed", "options", "display")
    own = (*["map"] * (kind in _ON_A_MAP), *LISTS[kind], *["walks"] * (kind == "zombies"))
    _only(document, f"a {kind} scene", (*common, *own, *_carried_by(*own)))
    seed = document.get("seed")
    lists: dict[str, Any] = {key: _pairs(document, key, kind) for key in LISTS[kind]}
    carried: dict[str, Any] = {
        key: _carried(document[key], key, len(lists[CARRIED[key][0]]))
        for key in CARRIED
        if key in document
    }
    scene = Scene(
        kind,
        options=_table(document, "options"),
        display=_table(document, "display"),
        seed=None if seed is None else whole("seed", seed, 0),
        walks=_walks(document.get("walks", [0, 0])),
        **lists,
        **carried,
    )
    if len(scene.positions) != len(scene.velocities):
        counts = f"{len(scene.positions):,} positions and {len(scene.velocities):,} velocities"
        raise InvalidInput(f"there are {counts}: give each ball one of each")
    if kind not in _ON_A_MAP:
        return scene
    rules = _table(document, "map")
    _only(rules, "map", ("rows", "frame", *_GRID_OPTIONS))
    cost = _cost(rules.pop("rows", None))
    if kind == "zombies" and rules.get("moves") == "hex":  # its chase was played on squares
        del rules["moves"]
    if "lengths" in rules:
        rules["moves"] = _with_lengths(rules.get("moves"), rules.pop("lengths"))
    display = dict(scene.display)
    rules |= _placed(rules, display.pop("world", None), cost.shape)
    for key, cells in lists.items():
        _check_on_floor(key, cells, cost)
    return dataclasses.replace(scene, cost=cost, grid_options=rules, display=display)


def _placed(rules: Mapping[str, Any], world: Any, shape: tuple[int, ...]) -> dict[str, Any]:
    """Return a map's `frame`, and its `spacing` if its cells differ on the ground.

    Older scenes have no frame but that of such a spacing, or else the `world` in their display.
    """
    placed: dict[str, Any] = {}
    if world is not None:
        placed["frame"] = _frame("world", world, shape)
    if isinstance(rules.get("spacing"), dict):
        from brushfire.grid.ground.spacing import ground_spacing

        placed["frame"] = _frame("spacing", rules["spacing"], shape)
        placed["spacing"] = ground_spacing(placed["frame"], shape)
    if "frame" in rules:
        placed["frame"] = _frame("frame", rules["frame"], shape)
    return placed


def _frame(name: str, place: Any, shape: tuple[int, ...]) -> "Frame":
    from brushfire.grid import Frame

    if not isinstance(place, dict) or not place.keys() & {"transform", "resolution"}:
        raise InvalidInput(
            f"{name} must have a transform, or a resolution and an origin, not {brief(place)}"
        )
    _only(place, name, _PLAIN_FRAME if "resolution" in place else _RASTER_FRAME)
    unit, crs = place.get("unit", "m"), place.get("crs")
    if not (isinstance(unit, str) and isinstance(crs, str | None)):
        raise InvalidInput(f"the unit and the crs of {name} must be text, not {brief(place)}")
    if "resolution" in place:
        return Frame(place["resolution"], place.get("origin", (0, 0, 0)), shape[0], unit, crs)
    if not isinstance(transform := place["transform"], list):
        raise InvalidInput(f"the transform of {name} must be six numbers, not {brief(transform)}")
    return Frame.of_raster(transform, shape[0], unit, crs, width=shape[1])


def _with_lengths(moves: Any, lengths: Any) -> dict[tuple[int, ...], Any]:
    offsets = _numbers(moves, "i")
    if offsets is None or not isinstance(lengths, list) or len(lengths) != len(offsets):
        raise InvalidInput('map must have one of its "lengths" for each offset in its "moves"')
    return dict(zip(map(tuple, offsets.tolist()), lengths, strict=True))


def _only(table: Mapping[str, Any], owner: str, keys: Collection[str], noun: str = "key") -> None:
    if unknown := [key for key in table if key not in keys]:
        raise InvalidInput(f"{owner} has no {noun} {brief(unknown[0])}: it has {', '.join(keys)}")


def _table(document: Mapping[str, Any], key: str) -> dict[str, Any]:
    table = document.get(key, {})
    if not isinstance(table, dict):
        raise InvalidInput(f"{key} must be an object, not {brief(table)}")
    return table


def _numbers(value: Any, kinds: str) -> NDArray[Any] | None:
    """Return a rectangle of numbers as an array, or `None` for anything else."""
    try:
        array = np.array(value)
    except ValueError:
        return None
    is_sound = array.ndim == 2 and array.dtype.kind in kinds
    return array if is_sound else None


def _pairs(document: Mapping[str, Any], key: str, kind: str) -> NDArray[Any]:
    value = document.get(key, [])
    kinds, dtype, form = ("if", "f8", "two numbers") if kind == "balls" else ("i", "i8", "row, col")
    if value == []:
        return np.empty((0, 2), dtype)
    array = _numbers(value, kinds)
    if array is None or array.shape[1] != 2:
        raise InvalidInput(f"{key} must be a list of [{form}] pairs, not {brief(value)}")
    return array.astype(dtype)


def _carried(value: Any, key: str, count: int) -> NDArray[np.float64]:
    owner, least, most = CARRIED[key]
    row = _numbers([value], "if")
    if row is None or row.size != count or ((row < least) | (row > most)).any():
        raise InvalidInput(
            f"{key} must have a number from {least:g} to {most:g} for each of the {count:,} "
            f"{owner}, not {brief(value)}: mend it, or leave it out"
        )
    return np.asarray(row[0], np.float64)


def _walks(value: Any) -> tuple[int, int]:
    if not isinstance(value, list) or len(value) != 2:
        raise InvalidInput(f"walks must be [the humans', the zombies'], not {brief(value)}")
    humans, zombies = (whole("each of the walks", count, 0) for count in value)
    return humans, zombies


def _cost(rows: Any) -> NDArray[Any]:
    if not isinstance(rows, list) or not rows or not rows[0]:
        raise InvalidInput(f'map must have "rows" such as ["..#", ".5."], not {brief(rows)}')
    for index, row in enumerate(rows):
        if not isinstance(row, str | list) or type(row) is not type(rows[0]):
            raise InvalidInput(f"map rows must be all text or all lists, not {brief(row)}")
        if len(row) != len(rows[0]):
            raise InvalidInput(
                f"map row {index} has {len(row):,} cells and row 0 has {len(rows[0]):,}: "
                "make them equal"
            )
    if isinstance(rows[0], list):
        cost = _numbers(rows, "if")
        if cost is None or (cost < 0).any():
            raise InvalidInput("map rows that are lists must hold costs of 0 (a wall) or more")
        return cost
    letters = "".join(rows).encode("ascii", "replace")
    if strays := letters.translate(None, b"#.123456789"):
        row, col = divmod(letters.index(strays[0]), len(rows[0]))
        raise InvalidInput(
            f"the map has {rows[row][col]!r} at ({row}, {col}): use # for a wall, "
            ". for floor and 1 to 9 for a cost"
        )
    costs = letters.translate(bytes.maketrans(b"#.123456789", bytes([0, 1, *range(1, 10)])))
    return np.frombuffer(costs, np.uint8).reshape(len(rows), -1).copy()


def _check_on_floor(key: str, cells: Cells, cost: NDArray[Any]) -> None:
    height, width = cost.shape
    if len(outside := cells[((cells < 0) | (cells >= cost.shape)).any(axis=1)]):
        cell = tuple(outside[0].tolist())
        raise InvalidInput(f"{key} has {cell}, off the map of {height:,} rows by {width:,} columns")
    walled = cells[cost[cells[:, 0], cells[:, 1]] == 0]
    if len(walled) and key != "burnt":  # a firebreak may be cut through ash
        raise InvalidInput(f"{key} has {tuple(walled[0].tolist())}, a wall: move it to the floor")
