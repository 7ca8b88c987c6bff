"""A reader's remedies, which name keywords and flags, as a question with buttons for answers."""

import ast
import re
from collections.abc import Mapping
from typing import Any

from brushfire.runtime.errors import InvalidInput
from brushfire.studio.protocol import Message

_LITERAL = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[^\s()]+"""
# As `formats.maps.source.option` spells them: `walls='*' (--walls '*')`, or `layer (--layer)`.
_OPTION = re.compile(rf"(\w+)(?:=({_LITERAL}))? \(--[\w-]+(?: (?:{_LITERAL}))?\)")
_LABELS = {"walls": "{} is a wall", "floor": "{} is floor", "decimal": "“{}” is the decimal mark"}
_HEADER_LABELS = {True: "They are labels", False: "They are cells"}
_CUMULATIVE = ("walls", "floor")


def asked_by(error: InvalidInput, options: Mapping[str, Any]) -> Message | None:
    """Return the `error` in the page's words, with `answers`, if it names options as remedies.

    Each answer has a `label`, and the `options` with which to open the file again.

    >>> error = InvalidInput("a.csv: 0 or 1? Choose: use walls=1 (--walls 1)")
    >>> asked_by(error, {})["answers"]
    [{'label': '1 is a wall', 'options': {'walls': 1}}]
    """
    text = str(error)
    if not (remedies := list(_OPTION.finditer(text))):
        return None
    cause = text[: remedies[0].start()].rpartition(": ")[0] or text
    offers = [(found[1], ast.literal_eval(found[2])) for found in remedies if found[2]]
    # Of several unknown characters, perhaps only the first is a wall.
    if isinstance(floor := dict(offers).get("floor"), str) and ("walls", floor) not in offers:
        offers.insert(1, ("walls", floor))
    if not offers:
        cause += ". The commands can read it."
    answers = [
        {"label": _label(name, value), "options": {**options, name: _with(options, name, value)}}
        for name, value in offers
    ]
    return {"error": cause, "answers": answers}


def _label(name: str, value: Any) -> str:
    if name == "header":
        return _HEADER_LABELS[value]
    if name == "walls" and isinstance(value, str) and len(value) > 1 and not _is_number(value):
        return f"{' '.join(value)} are walls"
    return _LABELS.get(name, f"{name.replace('_', ' ').capitalize()}: {{}}").format(value)


def _is_number(text: str) -> bool:
    return re.fullmatch(r"-?[\d.]+(e[-+]?\d+)?|nan|-inf", text) is not None


def _with(options: Mapping[str, Any], name: str, value: Any) -> Any:
    """An answer about one character or number adds to the earlier answers about others."""
    if name not in _CUMULATIVE or name not in options:
        return value
    return f"{options[name]}{',' * _is_number(str(value))}{value}"
