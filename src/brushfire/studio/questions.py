"""A reader's remedies, which name keywords and flags, as a question with buttons for answers."""

import ast
import re
from collections.abc import Mapping
from typing import Any

from brushfire.runtime.errors import InvalidInput
from brushfire.studio.protocol import Message

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_LITERAL = rf"{_QUOTED}|[^\s()]+"
# As `formats.maps.source.option` spells them: `walls='*' (--walls '*')`, or `layer (--layer)`.
_OPTION = re.compile(rf"(\w+)(?:=({_LITERAL}))? \(--[\w-]+(?: (?:{_LITERAL}))?\)")
# A Tiled map's error goes on to list what could be its walls.
_LISTED = re.compile(r"^  (?:layers|properties): .*\n?", re.MULTILINE)
_RESTATED = re.compile(r"\b(?:layer|property|id|stated):")  # a Tiled name, made plain
_LABELS = {
    ("header", True): "They are labels",
    ("header", False): "They are cells",
    ("index", True): "They are labels",
    ("index", False): "They are cells",
    ("walls", "none"): "No walls",
    ("walls", "negative"): "They are walls",
    ("zero", "wall"): "0 is a wall",
    ("floor", 0): "0 is floor, of cost 1",
}
_FREE_GROUND = ("zero", "free")  # which a scene cannot hold


def asked_by(error: InvalidInput, options: Mapping[str, Any]) -> Message | None:
    """Return the `error` in the page's words, with `answers`, if options could settle it.

    Each answer has a `label`, and the `options` with which to open the file again. Where those are
    only examples, `typed` names the option whose value may be typed in their place.

    >>> error = InvalidInput("a.csv: 1 or 0 is the wall: say which with walls=1 (--walls 1)")
    >>> asked_by(error, {})["answers"]
    [{'label': '1 is a wall', 'options': {'walls': 1}}]
    """
    first, _, listing = str(error).partition("\n")
    remedies, listed = list(_OPTION.finditer(first)), "".join(_LISTED.findall(listing))
    if not (remedies or listed):
        return None
    cause = without_remedies(first)
    offers = [(found[1], ast.literal_eval(found[2])) for found in remedies if found[2]]
    offers += [("walls", ast.literal_eval(name)) for name in re.findall(_QUOTED, listed)]
    offers = [offer for offer in offers if offer != _FREE_GROUND]
    if not (offers or listed):
        return {"error": f"{cause}. The commands can read it."}
    if floor := dict(offers).get("floor"):
        offers.insert(1, ("walls", floor))  # of several unknown characters, perhaps only the first
    answer = _about_characters if floor else _about_names if listed else _about_numbers
    answers = [answer(name, value, options) for name, value in dict.fromkeys(offers)]
    return {
        "error": "\n".join([cause.removesuffix(". It has"), _LISTED.sub("", listing)]).strip(),
        "answers": answers,
        "typed": "walls" if listed else offers[0][0] if ", as in " in first else None,
    }


def without_remedies(message: str) -> str:
    """Return a reader's message, less any options that it goes on to name."""
    remedy = _OPTION.search(message)
    return message[: remedy.start()].rpartition(": ")[0] if remedy else message


def _about_characters(name: str, characters: str, options: Mapping[str, Any]) -> Message:
    """It adds to the earlier answers about other characters."""
    if name not in ("walls", "floor"):
        return _about_names(name, characters, options)
    meaning = "is floor" if name == "floor" else "are walls" if characters[1:] else "is a wall"
    return {
        "label": f"{' '.join(characters)} {meaning}",
        "options": {**options, name: f"{options.get(name, '')}{characters}"},
    }


def _about_names(name: str, value: Any, options: Mapping[str, Any]) -> Message:
    label = _LABELS.get((name, value), f"{name.capitalize()}: {value}")
    return {"label": label, "options": {**options, name: value}}


def _about_numbers(name: str, value: Any, options: Mapping[str, Any]) -> Message:
    """A number or a word that is a wall adds to the earlier ones, unless it restates them."""
    if name != "walls" or _RESTATED.search(str(value)):
        return _about_names(name, value, options)
    walls = f"{options[name]},{value}" if name in options else value
    return {
        "label": _LABELS.get((name, value), f"{value} is a wall"),
        "options": {**options, name: walls},
    }
