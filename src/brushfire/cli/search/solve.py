"""`brushfire solve`: find, list or count the solutions of a puzzle."""

import inspect
from dataclasses import asdict, replace

from brushfire.cli.output import JsonOption
from brushfire.cli.search import options
from brushfire.cli.search.graph_file import GraphFile
from brushfire.cli.search.listing import Listing, no_solution
from brushfire.cli.search.problems import (
    PuzzleArgument,
    WordsArgument,
    opened_with_names,
    puzzle_help,
)
from brushfire.cli.search.subject import Subject
from brushfire.runtime.errors import InvalidInput

CONTEXT = options.CONTEXT


def command(
    puzzle: PuzzleArgument,
    words: WordsArgument = None,
    *,
    wanted: options.Wanted,
    method: options.Method,
    maximize: options.Maximize = False,
    graph: options.Graph = None,
    as_json: JsonOption = False,
    effort: options.Effort,
    place: options.Place,
) -> None:
    """Solve a built-in puzzle or your own, or list or count its solutions."""
    options.refuse_unknown_options("solve", [puzzle, *(words or ())])
    listing = Listing(**asdict(wanted), **asdict(method), as_json=as_json)
    if maximize:
        listing.refuse_with("--maximize")
        options.refuse_together(*({"--maximize": True, flag: True} for flag in listing.method))
    search = options.Search(effort, place)
    if search.scale_flag:
        listing.refuse_with(search.scale_flag)
        for flag in [*listing.method, *["--maximize"] * maximize]:
            options.refuse_together({search.scale_flag: True, flag: True})
    with opened_with_names(puzzle, words or ()) as (problem, names), search.running():
        if search.scale_flag and problem._has_costs:
            raise InvalidInput(
                f"{search.scale_flag} finds the fewest moves, but this puzzle's moves have costs:"
                " leave it out"
            )
        if maximize and not callable(names.get("score")):
            raise InvalidInput(f"--maximize needs a function score(state), which {puzzle} lacks")
        if maximize:
            bound = names.get("bound")
            listing = replace(
                listing, score=names["score"], bound=bound if callable(bound) else None
            )
        subject = Subject(problem)
        graph_file = graph and GraphFile(graph, subject, search)
        is_solved, first = listing.answer(subject, search)
        if not is_solved:
            listing.report_none(listing.reason(problem))
        if graph_file:
            graph_file.write(first)
    if not is_solved:
        no_solution()


command.__doc__ = f"{inspect.getdoc(command)}\n\n{puzzle_help('solve')}"
