"""The Puzzles view: the built-in puzzles, and a user's own."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from brushfire import search
from brushfire.puzzles import notation, registry
from brushfire.puzzles.pictures import Board
from brushfire.runtime.checks import brief
from brushfire.runtime.errors import InvalidInput
from brushfire.search import Problem
from brushfire.search.explanation import explain
from brushfire.studio.background import Limits
from brushfire.studio.faults import BadField, blame
from brushfire.studio.protocol import Message
from brushfire.studio.views.explorer import Explorer
from brushfire.studio.views.walk import Walk

OWN = "own"
_MOST_TEXT = 20_000
_MOST_ON_A_BANK = 8
_COST_UNITS = {"bridge": "minute"}
_WAYS_OUT = {"rush-hour": "right", "klotski": "bottom"}


Properties = Mapping[str, Callable[[Any], object]]


class PuzzlesView(Explorer):
    """Its address has the `puzzle`'s name and its notation as `text`."""

    def __init__(
        self, own: Problem | None = None, title: str = "", properties: Properties | None = None
    ) -> None:
        super().__init__()
        self._own, self._properties = own, dict(properties or {})
        built_in = [entry for entry in registry.PUZZLES.values() if entry.name != "jugs"]
        self._catalogue = [{"name": OWN, "label": title}] * (own is not None) + [
            {"name": entry.name, "label": entry.name.replace("-", " ").capitalize()}
            for entry in built_in
        ]

    def frame(self) -> Message:
        frame = super().frame() | {"catalogue": self._catalogue}
        return frame | {"verdict": self.result("check"), "explanation": self.result("explain")}

    def do_search(self, job: Any, deadlock: Any = False) -> None:
        if job == "check":
            self.start(job, partial(self._checked, self.walk, bool(deadlock)))
        elif job == "explain":
            self.start(job, partial(_explained, self.walk.problem))
        else:
            super().do_search(job)

    def _checked(self, walk: Walk, deadlock: bool, limits: Limits) -> Iterator[Message]:
        always = self._properties if walk.problem is self._own else None
        verdict = search.check(walk.problem, always, deadlock=deadlock, **limits)
        yield {
            "deadlock": deadlock,
            "broken": verdict.broken and str(verdict.broken),
            "message": verdict.message,
            "states": verdict.state_count,
            "moves": verdict.trace and verdict.trace.length,
            "trace": verdict.trace and walk.path_of(verdict.trace.states),
        }

    def read(self, puzzle: dict[str, str]) -> tuple[Problem, Message, Callable[[Any], Any]]:
        name = puzzle.get("puzzle") or (OWN if self._own else "rush-hour")
        if name == OWN:
            if self._own is None:
                raise BadField("puzzle", "to see your own puzzle, run `brushfire studio FILE.py`")
            own = {"name": OWN, "text": "", "properties": list(map(str, self._properties))}
            return self._own, own, partial(_picture, self._own)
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
        return problem, facts | {"costUnit": _COST_UNITS.get(entry.name)}, draw


def _explained(problem: Problem, _: Limits) -> Iterator[Message]:
    report = explain(problem)
    obstacles = [
        {
            "place": f"{Path(each.file).name}, line {each.line}" if each.file and each.line else "",
            "source": each.source,
            "reason": each.reason,
            "remedy": f"Instead: {each.remedy}" if each.remedy else "",
        }
        for each in report.obstacles
    ]
    yield {"compiles": report.compiles, "stateType": report.state_type, "obstacles": obstacles}


def _picture(problem: Problem, state: Any, way_out: str | None = None) -> Message:
    draw = problem.draw
    if isinstance(draw, Board):
        return {"kind": draw.kind, "cells": draw.cells(state), "hero": draw.hero, "wayOut": way_out}
    return {"kind": "text", "text": _whole_text(draw or repr, state)}


def _whole_text(draw: Callable[[Any], Any], state: Any) -> str:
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
