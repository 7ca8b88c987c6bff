"""`brushfire check`: hold every reachable state against properties, and trace a fault."""

from itertools import pairwise
from typing import Annotated, Any

import typer

import brushfire as bf
from brushfire.cli.output import JsonOption, Status, print_json, say
from brushfire.cli.search import options
from brushfire.cli.search.listing import engine_words, limit_data
from brushfire.cli.search.problems import (
    PuzzleArgument,
    WordsArgument,
    opened_with_names,
    properties_in,
)
from brushfire.cli.search.subject import Subject, show
from brushfire.puzzles.notation import count
from brushfire.runtime.errors import LimitReached
from brushfire.search.changes import changes

CONTEXT = options.CONTEXT


def command(
    puzzle: PuzzleArgument,
    words: WordsArgument = None,
    *,
    always: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="A predicate of the file's that must hold. By default, its `always`.",
            show_default=False,
        ),
    ] = None,
    deadlock: Annotated[
        bool, typer.Option("--deadlock", help="A state with no move that is no goal is a fault.")
    ] = False,
    max_moves: options.Depth = None,
    as_json: JsonOption = False,
    effort: options.Effort,
) -> None:
    """Check every reachable state of a model, and show a shortest way to any fault.

    The file's `always` is a predicate on states, or a dict of them by name. A failed `assert` in
    the rules is a fault too. For example: `brushfire check protocol.py --deadlock`.
    """
    options.refuse_unknown_options("check", [puzzle, *(words or ())])
    search = options.Search(effort, max_moves=max_moves)
    with opened_with_names(puzzle, words or ()) as (problem, names), search.running():
        properties = properties_in(puzzle, names, always)
        try:
            verdict = bf.check(
                problem, properties, deadlock=deadlock, max_moves=max_moves, **search.keywords
            )
        except LimitReached as error:
            search.wipe_progress()
            if as_json:
                print_json(limit_data(error))
            raise
        search.wipe_progress()
        subject = Subject(problem)
        if as_json:
            print_json(_data(subject, verdict))
        elif verdict.trace is not None:
            _show_fault(subject, verdict, verdict.trace)
        else:
            held = [*properties, *["no deadlock"] * deadlock, "no failed assert"]
            reach = "" if verdict.complete else f" within {count(max_moves or 0, 'move')}"
            say(f"Holds in all {count(verdict.state_count, 'state')}{reach}: {', '.join(held)}.")
            if not verdict.complete:
                say("Further states were not checked: raise --max-moves to go on.")
            say(engine_words(verdict))
    if not verdict:
        raise typer.Exit(Status.NO_SOLUTION)


def _data(subject: Subject, verdict: "bf.Verdict") -> dict[str, Any]:
    names = ("holds", "broken", "message", "state_count", "complete", "engine", "engine_note")
    way = None
    if (trace := verdict.trace) is not None:
        changed = [list(changes(*move)) for move in pairwise(trace.states)]
        way = subject.solution_data(trace) | {"changes": changed}
    return {name: getattr(verdict, name) for name in names} | {"trace": way}


def _show_fault(subject: Subject, verdict: "bf.Verdict", trace: "bf.Solution") -> None:
    faults = {"assert": "An assert fails", "deadlock": "Deadlock", "always": "Broken"}
    fault = faults.get(verdict.broken or "", f"Broken: {verdict.broken},")
    say(
        f"{fault} after {count(trace.length, 'move')}:"
        if trace.length
        else f"{fault} at the start:"
    )
    digits = len(str(trace.length)) + 2
    indent = "\n" + " " * (digits + 3)
    show(f"{0:>{digits}}   " + indent.join(subject.picture(trace.states[0]).splitlines()))
    for number, move in enumerate(pairwise(trace.states), 1):
        lines = list(changes(*move))
        if subject.has_words:
            lines = [trace.steps[number - 1], *(f"  {line}" for line in lines)]
        say(f"{number:>{digits}}   " + indent.join(lines))
    if trace.length:
        show(
            f"\nThe last state:{indent}"
            + indent.join(subject.picture(trace.states[-1]).splitlines())
        )
    if verdict.message:
        say(f"\n{verdict.message}")
