"""`brushfire check`: hold a model's states and runs against properties, and trace a fault."""

from itertools import pairwise
from typing import Annotated, Any

import typer

import brushfire as bf
from brushfire.cli.output import JsonOption, Status, print_json, say
from brushfire.cli.search import options
from brushfire.cli.search.listing import engine_words, stopping_in_json
from brushfire.cli.search.problems import PuzzleArgument, WordsArgument, opened_with_names
from brushfire.cli.search.properties import Asked
from brushfire.cli.search.subject import Subject, show
from brushfire.puzzles.notation import count
from brushfire.search.changes import changes

CONTEXT = options.CONTEXT

Properties = dict[str, dict[str, Any]]

_RUNS = {
    (): "Every run counts, even one in which a process never gets its turn.",
    ("fair",): "Only fair runs count.",
    ("strongly_fair",): "Only strongly fair runs count.",
    ("fair", "strongly_fair"): "Only runs that are fair and strongly fair count.",
}


def command(
    puzzle: PuzzleArgument,
    words: WordsArgument = None,
    *,
    asked: Asked,
    deadlock: Annotated[
        bool,
        typer.Option(
            "--deadlock",
            help="A state with no move that is no goal is a fault.",
            rich_help_panel="Properties",
        ),
    ] = False,
    max_moves: options.Depth = None,
    as_json: JsonOption = False,
    effort: options.Effort,
) -> None:
    """Check every state and every run of a model, and show a short way to any fault.

    The file's `always`, `sometimes` and `eventually` are each a predicate on states, or a list or
    a dict of them. Its `leads_to` is a pair of predicates, or several. Its `fair` and
    `strongly_fair` give the process that makes a move, from the move's label. Options that name
    the file's functions stand in their place. A failed `assert` in the rules is a fault too.

    For example: `brushfire check protocol.py --deadlock`,
    `brushfire check lock.py --leads-to waits,enters --fair thread`.
    """
    options.refuse_unknown_options("check", [puzzle, *(words or ())])
    search = options.Search(effort, max_moves=max_moves)
    with opened_with_names(puzzle, words or ()) as (problem, names), search.running():
        properties = asked.properties_in(puzzle, names)
        is_of_runs = bool(properties["eventually"] or properties["leads_to"])
        fairness = asked.fairness_in(puzzle, names, is_of_runs)
        keywords: dict[str, Any] = properties | fairness | search.keywords
        with stopping_in_json(search, as_json):
            verdict = bf.check(problem, deadlock=deadlock, max_moves=max_moves, **keywords)
        if as_json:
            checked = {kind: list(named) for kind, named in properties.items()}
            assumed = {"checked": checked | {"deadlock": deadlock}, "fairness": list(fairness)}
            print_json(_data(Subject(problem), verdict) | assumed)
        elif verdict:
            _show_held(verdict, properties, deadlock)
            if is_of_runs and fairness:
                say(_RUNS[tuple(fairness)])
            say(engine_words(verdict))
        else:
            show(str(verdict))
            if verdict.loop is not None and "label" in problem.parts:
                say(_RUNS[tuple(fairness)])
    if not verdict:
        raise typer.Exit(Status.NO_SOLUTION)


def _data(subject: Subject, verdict: "bf.Verdict") -> dict[str, Any]:
    names = "holds", "broken", "message", "state_count", "complete", "engine", "engine_note", "loop"
    way = None
    if (trace := verdict.trace) is not None:
        changed = [list(changes(*move)) for move in pairwise(trace.states)]
        way = subject.solution_data(trace) | {"changes": changed}
    return {name: getattr(verdict, name) for name in names} | {"trace": way}


def _show_held(verdict: "bf.Verdict", properties: Properties, deadlock: bool) -> None:
    held = [*properties["always"], *["no deadlock"] * deadlock, "no failed assert"]
    reach = "" if verdict.complete else f" within {count(verdict.max_moves or 0, 'move')}"
    say(f"Holds in all {count(verdict.state_count, 'state')}{reach}: {', '.join(held)}.")
    if properties["sometimes"]:
        say(f"Holds in some state: {', '.join(properties['sometimes'])}.")
    if of_runs := [*properties["eventually"], *properties["leads_to"]]:
        run = "every run" if verdict.complete else "every run that was not cut short"
        say(f"Holds in {run}: {', '.join(of_runs)}.")
    if not verdict.complete:
        say("Further states were not checked: raise --max-moves to go on.")
    if not (deadlock or any(properties.values())):
        say(
            "There was nothing to check but asserts. Define always, sometimes, eventually or"
            " leads_to in a file, or see `brushfire check --help`."
        )
