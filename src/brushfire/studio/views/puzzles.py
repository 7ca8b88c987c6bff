"""The Puzzles view: the built-in puzzles, and a user's own."""

from collections.abc import Callable
from functools import partial
from typing import Any

from brushfire.puzzles import notation, registry
from brushfire.puzzles.pictures import Board
from brushfire.runtime.checks import brief
from brushfire.runtime.errors import InvalidInput
from brushfire.search import Problem
from brushfire.studio.faults import BadField, blame, fault_report
from brushfire.studio.following import Followed
from brushfire.studio.protocol import Message
from brushfire.studio.views.checks import Model, Properties, checked, explained, scope_of
from brushfire.studio.views.explorer import Explorer
from brushfire.studio.views.scramble import can_scramble, scrambled

OWN = "own"
_MOST_TEXT = 20_000
_MOST_ON_A_BANK = 8
_COST_UNITS = {"bridge": "minute"}
_WAYS_OUT = {"rush-hour": "right", "klotski": "bottom"}


class PuzzlesView(Explorer):
    """Its address has the `puzzle`'s name and its notation as `text`."""

    def __init__(self, own: Followed[Model] | None = None, title: str = "") -> None:
        super().__init__()
        self._own = own
        self._properties: Properties = {}
        if own:
            own.listen(self)
        built_in = [entry for entry in registry.PUZZLES.values() if entry.name != "jugs"]
        self._catalogue = [{"name": OWN, "label": title}] * (own is not None) + [
            {"name": entry.name, "label": entry.name.replace("-", " ").capitalize()}
            for entry in built_in
        ]

    def frame(self) -> Message:
        frame = super().frame() | {"catalogue": self._catalogue}
        if self._own:
            latest = self._own.latest
            frame["file"] = {"version": latest.number, "fault": latest.fault}
        return frame | {"verdict": self.result("check"), "explanation": self.result("explain")}

    def do_search(self, job: Any, deadlock: Any = False) -> None:
        if job == "check":
            self.start(job, partial(checked, self.walk, self._properties, bool(deadlock)))
        elif job == "explain":
            self.start(job, partial(explained, self.walk.problem))
        else:
            super().do_search(job)

    def do_reread(self) -> Message:
        """Take up the file's latest version. The page asks, as the path in its address changes."""
        try:
            reply: Message = {"isKept": self.reopen()}
        except Exception as error:
            reply = fault_report(error)
        return reply | {"path": self.walk.path}

    def do_scramble(self) -> Message:
        """Reply with the notation of a sliding puzzle like this one, freshly mixed."""
        problem = self.walk.problem
        if not self._facts.get("canScramble"):
            raise InvalidInput("only a sliding puzzle of at least 2 × 2 can be scrambled")
        return {"text": scrambled(problem, str(self._facts["text"]))}

    def read(self, puzzle: dict[str, str]) -> tuple[Problem, Message, Callable[[Any], Any]]:
        name = puzzle.get("puzzle") or (OWN if self._own else "rush-hour")
        if name == OWN:
            if self._own is None:
                raise BadField("puzzle", "to see your own puzzle, run `brushfire studio FILE.py`")
            latest = self._own.latest
            problem, self._properties = latest.value.problem, latest.value.properties
            own = {"name": OWN, "text": "", "version": latest.number}
            return problem, own | scope_of(self._properties), partial(_picture, problem)
        with blame("puzzle"):
            entry = registry.find(name)
        text = puzzle.get("text", entry.example)
        try:
            problem = entry.parse(text)
        except InvalidInput as error:
            raise BadField("text", str(error)) from error
        draw: Callable[[Any], Message] = partial(
            _picture, problem, way_out=_WAYS_OUT.get(entry.name)
        )
        if entry.name == "river" and problem.start[0] <= _MOST_ON_A_BANK:
            draw = partial(_river, problem.start[0])
        elif entry.name == "bridge" and len(problem.start) <= 2 * _MOST_ON_A_BANK:
            draw = partial(_bridge, notation.items("the minutes", text))
        facts = {"name": entry.name, "text": text, "usage": entry.usage, "statement": entry.summary}
        if entry.name == "rush-hour" and isinstance(problem.draw, Board):
            facts["statement"] = f"Slide cars until {problem.draw.hero}, the red one, can leave."
        self._properties, is_sliding = {}, entry.name == "sliding"
        more = {
            "costUnit": _COST_UNITS.get(entry.name),
            "canScramble": is_sliding and can_scramble(problem),
        }
        return problem, facts | more | scope_of(self._properties), draw


def _picture(problem: Problem, state: Any, way_out: str | None = None) -> Message:
    draw = problem.draw
    if isinstance(draw, Board):
        return {"kind": draw.kind, "cells": draw.cells(state), "hero": draw.hero, "wayOut": way_out}
    return {"kind": "text", "text": whole_text(draw or repr, state)}


def whole_text(draw: Callable[[Any], Any], state: Any) -> str:
    """Return a state's picture, cut short only if it is huge."""
    try:
        text = str(draw(state))
    except ValueError:
        if draw is not repr:
            raise
        text = brief(state)  # an int has more digits than Python will write
    return text[:_MOST_TEXT] + "…" * (len(text) > _MOST_TEXT)


def _river(pairs: int, state: tuple[int, int, int]) -> Message:
    *near, boats = state
    people = [
        [letter, int(person >= count)]
        for letter, count in zip("MC", near, strict=True)
        for person in range(pairs)
    ]
    return {"kind": "banks", "people": people, "carrier": ["boat", 1 - boats]}


def _bridge(names: list[str], state: tuple[int, ...]) -> Message:
    people = list(zip(names, state[:-1], strict=True))
    return {"kind": "banks", "people": people, "carrier": ["torch", state[-1]]}
