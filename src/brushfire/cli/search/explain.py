"""`brushfire explain`: say whether a problem's rules compile, and what stands in the way."""

import brushfire as bf
from brushfire.cli.output import JsonOption, print_json, say
from brushfire.cli.search import options
from brushfire.cli.search.problems import PuzzleArgument, WordsArgument, opened
from brushfire.cli.search.subject import plain

CONTEXT = options.CONTEXT


def command(
    puzzle: PuzzleArgument, words: WordsArgument = None, as_json: JsonOption = False
) -> None:
    """Say whether rules compile. If not, list each obstacle, its line and what to write instead.

    For example: `brushfire explain my_puzzle.py`.
    """
    options.refuse_unknown_options("explain", [puzzle, *(words or ())])
    with opened(puzzle, words or ()) as problem:
        report = bf.explain(problem)
        if as_json:
            obstacles = [each._asdict() | {"source": each.source} for each in report.obstacles]
            print_json(plain(report) | {"obstacles": obstacles})
        else:
            say(report)
