"""Custom properties, and the classes whose members give them defaults.

A map holds only the members that were set on a thing. The defaults are in the project's file.
"""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from brushfire.formats.maps.tiled.parsing import Node
from brushfire.formats.maps.tiled.project import project_of


@dataclass(frozen=True)
class Record:
    """The value of a class. `kind` is the name of the class, if that is known."""

    kind: str
    members: "Members"


Value = str | list["Value"] | Record
Members = dict[str, Value]


@dataclass(frozen=True)
class Properties:
    """The properties of a tile, an object, a layer or a tileset.

    Attributes:
        values: As text, by names such as `solid` and `body.mass`. A list has one for each item.
        unseen: The classes whose defaults are not known, each after the start of its members'
            names: nothing for the thing's own class, and `body.` for that of a property.
    """

    values: dict[str, list[str]] = field(default_factory=dict)
    unseen: list[tuple[str, str]] = field(default_factory=list)


def members_of(node: Node) -> Members:
    """Return the properties that are set on a node."""
    return _members(node.get("properties"))


class Classes:
    """A project's classes or, without the project, what the map betrays of them."""

    def __init__(self, map_path: Path | None) -> None:
        self._map_path = map_path
        self._set_on: defaultdict[str, set[str]] = defaultdict(set)
        self._of_tiles: set[str] = set()

    @cached_property
    def _project(self) -> Node | None:
        """It is sought only for a map that has classes."""
        return project_of(self._map_path)

    @cached_property
    def _defaults(self) -> dict[str, Members]:
        types = (self._project or {}).get("propertyTypes", ())
        return {each["name"]: _members(each["members"]) for each in types if "members" in each}

    def _is_seen(self, kind: str) -> bool:
        if self._project is None:
            return False
        # Before Tiled 1.9, objects' types had a file of their own.
        return kind in self._defaults or not self._project.get("objectTypesFile")

    def notice(self, kind: str, members: Members, is_tile: bool = False) -> None:
        """Take note of the members that are set on one thing of a class."""
        for _, value in _walk(Record(kind, members), ""):
            if isinstance(value, Record) and value.kind:
                self._set_on[value.kind].update(name[:-1] for name, _ in _walk(value, ""))
        if is_tile and kind:
            self._of_tiles.add(kind)

    def may_have(self, kind: str, member: str) -> bool:
        """Say whether there is a sign that a class has a member. Tiles' classes tend to agree."""
        kin = self._of_tiles if kind in self._of_tiles else {kind}
        return any(member in self._set_on[each] for each in kin)

    def properties(self, kind: str, members: Members) -> Properties:
        """Return the properties of a thing of a class, with the defaults that are known."""
        found = Properties()
        for prefix, value in _walk(self._filled(Record(kind, members), ""), ""):
            if isinstance(value, str):
                found.values.setdefault(prefix[:-1], []).append(value)
            elif isinstance(value, list):
                found.values.setdefault(prefix[:-1], [])
            elif value.kind and not self._is_seen(value.kind):
                found.unseen.append((prefix, value.kind))
        return found

    def _filled(self, value: Value, default: Value) -> Value:
        if isinstance(value, list):
            return [self._filled(item, "") for item in value]
        if isinstance(value, str):
            return value
        outer = default if isinstance(default, Record) else Record("", {})
        kind = value.kind or outer.kind
        defaults = (self._defaults.get(kind, {}) if kind else {}) | outer.members
        members = defaults | value.members
        return Record(kind, {n: self._filled(members[n], defaults.get(n, "")) for n in members})


def _walk(value: Value, prefix: str) -> Iterator[tuple[str, Value]]:
    """Yield a value and all that it holds, each after its name and a dot."""
    yield prefix, value
    if isinstance(value, Record):
        for name, member in value.members.items():
            yield from _walk(member, f"{prefix}{name}.")
    elif isinstance(value, list):
        for item in value:
            yield from _walk(item, prefix)


def _members(given: Any) -> Members:
    if isinstance(given, dict):  # in JSON: a class's members, and all properties before Tiled 1.2
        return {name: _plain(value) for name, value in given.items()}
    return {each["name"]: _typed(each) for each in given or ()}


def _typed(entry: Node) -> Value:
    value, kind = entry.get("value", ""), entry.get("propertytype") or entry.get("propertyType")
    if entry.get("type") == "class":
        return Record(kind or "", _members(value))
    if kind and isinstance(value, str):  # an enum, which may be a set of flags
        return list(dict.fromkeys(filter(None, [value, *value.split(",")])))
    return _plain(value)


def _plain(value: Any) -> Value:
    if isinstance(value, dict):
        return Record("", _members(value))
    if isinstance(value, list):
        return [
            _typed(item) if isinstance(item, dict) and "value" in item else _plain(item)
            for item in value
        ]
    return value if isinstance(value, str) else json.dumps(value)
