"""A user's model, and what the Puzzles view says of it: a check's verdict, and if it compiles."""

from collections.abc import Iterator, Mapping
from itertools import groupby, islice, pairwise
from pathlib import Path
from typing import Any, NamedTuple

from brushfire import search
from brushfire.search import Problem, Solution
from brushfire.search.changes import changes
from brushfire.search.explanation import explain
from brushfire.search.graph.game import Outcome
from brushfire.studio.background import Limits
from brushfire.studio.protocol import Message
from brushfire.studio.views.walk import Walk

# Keywords of `check`: the properties of each kind by their names, and any fairness.
Properties = Mapping[str, Any]

_KINDS = "always", "sometimes", "eventually", "leads_to"
_FAIRNESS = "fair", "strongly_fair"
_MOST_CHANGES = 8  # shown for one step


class Model(NamedTuple):
    """What a user's file defines."""

    problem: Problem
    properties: Properties
    outcome: Outcome | None = None  # if it is a game


def scope_of(properties: Properties) -> Message:
    """Return the names of the `properties` of each kind, and the kinds of `fairness`."""
    return {
        "properties": {kind: list(map(str, properties.get(kind, ()))) for kind in _KINDS},
        "fairness": [kind for kind in _FAIRNESS if kind in properties],
    }


def checked(
    walk: Walk, properties: Properties, deadlock: bool, limits: Limits
) -> Iterator[Message]:
    """Yield the verdict, with any `trace` as a path, and its `steps`."""
    verdict = search.check(walk.problem, deadlock=deadlock, **properties, **limits)
    report: Message = {
        "deadlock": deadlock,
        "broken": verdict.broken and str(verdict.broken),
        "message": verdict.message,
        "states": verdict.state_count,
        "loop": verdict.loop,
    }
    if trace := verdict.trace:
        # A loop may stay among states of one key, between which the board has no move.
        stays = [list(alike) for _, alike in groupby(trace.states, walk.space().key_of)]
        depths = [depth for depth, stay in enumerate(stays, walk.lead) for _ in stay]
        report["trace"] = walk.path_of(stay[0] for stay in stays)
        report["steps"] = [
            step | {"depth": depth}
            for step, depth in zip(_steps(walk.problem, trace), depths, strict=True)
        ]
    yield report


def _steps(problem: Problem, trace: Solution) -> Iterator[Message]:
    """Yield the start, and then each move's words and what it changed."""
    yield {"words": "start", "changes": []}
    has_words = problem.describe is not None or trace.labels is not None
    for place, move in enumerate(pairwise(trace.states)):
        changed = list(islice(changes(*move), _MOST_CHANGES + 1))
        yield {
            "words": trace.steps[place][:500] if has_words else "",
            "changes": changed[:_MOST_CHANGES] + ["…"] * (len(changed) > _MOST_CHANGES),
        }


def explained(problem: Problem, _: Limits) -> Iterator[Message]:
    """Yield the report of `explain`."""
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
