"""The options that a reader offers, as a question with buttons for answers."""

from collections.abc import Mapping
from typing import Any

from brushfire.formats.remedies import NeedsOption, Option
from brushfire.studio.protocol import Message

_LABELS: dict[tuple[str, object], str] = {
    ("header", True): "They are labels",
    ("header", False): "They are cells",
    ("index", True): "They are labels",
    ("index", False): "They are cells",
    ("walls", "none"): "No walls",
    ("walls", "negative"): "They are walls",
    ("zero", "wall"): "0 is a wall",
    ("floor", 0): "0 is floor, of cost 1",
}
_FREE_GROUND = Option("zero", "free")  # which a scene cannot hold


def asked_by(error: NeedsOption, options: Mapping[str, Any]) -> Message:
    """Return the `error` in the page's words, with any `answers` that would settle it.

    Each answer has a `label`, and the `options` with which to open the file again. Where those are
    only examples, `typed` names the option whose value may be typed in their place.

    >>> error = NeedsOption("1 or 0 is the wall", ": say which", [Option("walls", 1, "cell")])
    >>> asked_by(error, {})["answers"]
    [{'label': '1 is a wall', 'options': {'walls': 1}}]
    """
    offers = [offer for offer in dict.fromkeys(error.offers) if offer != _FREE_GROUND]
    if not (offers or error.open_ended):
        return {"error": f"{error.problem}. The commands can read it."}
    return {
        "error": "\n".join([error.problem, *error.notes]),
        "answers": [{"label": _label(each), "options": _with(each, options)} for each in offers],
        "typed": error.open_ended,
    }


def _label(offer: Option) -> str:
    name, value = offer.name, offer.value
    if label := _LABELS.get((name, value)):
        return label
    if offer.kind == "setting":
        return f"{name.capitalize()}: {value}"
    named = list(str(value)) if offer.kind == "characters" else [str(value)]
    meaning = "is floor" if name == "floor" else "are walls" if named[1:] else "is a wall"
    return " ".join([*named, meaning])


def _with(offer: Option, options: Mapping[str, Any]) -> Message:
    """Return the earlier answers and this one."""
    name, value = offer.name, offer.value
    if name in options and offer.kind != "setting":
        value = f"{options[name]}{',' * (offer.kind == 'cell')}{value}"
    return {**options, name: value}
