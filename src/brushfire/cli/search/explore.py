"""`brushfire explore`: visit every state of a puzzle, and show its layers and hardest states."""

import shutil
from collections.abc import Sequence
from typing import Annotated

import typer

import brushfire as bf
from brushfire.cli.output import JsonOption, print_json, say
from brushfire.cli.search import options
from brushfire.cli.search.graph_file import GraphFile
from brushfire.cli.search.listing import engine_words, limit_data
from brushfire.cli.search.problems import PuzzleArgument, WordsArgument, opened
from brushfire.cli.search.subject import Subject, show
from brushfire.puzzles.notation import count
from brushfire.puzzles.registry import PUZZLES
from brushfire.render.bars import layer_bars, picture_width, side_by_side
from brushfire.runtime.checks import whole
from brushfire.runtime.errors import LimitReached

CONTEXT = options.CONTEXT
GAP = 4


def command(
    puzzle: PuzzleArgument,
    words: WordsArgument = None,
    *,
    hardest: Annotated[
        int, typer.Option(metavar="N", help="Show up to N of the farthest states.")
    ] = 6,
    max_moves: options.Depth = None,
    graph: options.Graph = None,
    as_json: JsonOption = False,
    effort: options.Effort,
    place: options.Place,
) -> None:
    """Visit every state of a puzzle: how many lie at each depth, and which are the hardest.

    For example: `brushfire explore sliding 3x3`, `brushfire explore pancake 9`,
    `brushfire explore pocket-cube`, `brushfire explore my_puzzle.py`.

    The built-in puzzles, whose notations `brushfire solve --help` shows, are {names}.
    """
    options.refuse_unknown_options("explore", [puzzle, *(words or ())])
    whole("--hardest", hardest, 0)
    search = options.Search(effort, place, max_moves)
    with opened(puzzle, words or ()) as problem, search.running():
        subject = Subject(problem)
        graph_file = graph and GraphFile(graph, subject, search)
        try:
            result = bf.explore(problem, max_moves=max_moves, **search.keywords, **search.scale)
        except LimitReached as error:
            search.wipe_progress()
            if as_json:
                print_json(limit_data(error))
            elif error.layer_sizes:
                _show_layers(error.layer_sizes)
            raise
        search.wipe_progress()
        if as_json:
            names = ("layer_sizes", "state_count", "depth", "engine", "engine_note")
            farthest = [subject.state_data(state) for state in result.farthest]
            print_json({name: getattr(result, name) for name in names} | {"farthest": farthest})
        else:
            _show_result(subject, result, hardest, is_cut=result.depth == max_moves)
        if graph_file:
            graph_file.write()


command.__doc__ = (command.__doc__ or "").format(names=", ".join(PUZZLES))


def _show_layers(sizes: Sequence[int]) -> None:
    show("\n".join(layer_bars(sizes, min(shutil.get_terminal_size().columns - 1, 100))))


def _show_result(subject: Subject, result: "bf.Exploration", hardest: int, is_cut: bool) -> None:
    _show_layers(result.layer_sizes)
    moves = count(result.depth, "move")
    reach = " within" if is_cut else ", all within"
    say(f"\n{count(result.state_count, 'state')}{reach} {moves} of the start.")
    say(engine_words(result))
    pictures = [subject.picture(state) for state in result.farthest[:hardest]]
    if not pictures:
        return
    total = result.layer_sizes[-1]
    some = f"{len(pictures)} of the {total:,}" if len(pictures) < total else "The"
    say(f"\n{some} hardest state{'s' * (total > 1)}, {moves} away:")
    is_tall = any("\n" in picture for picture in pictures)
    across = shutil.get_terminal_size().columns // (max(map(picture_width, pictures)) + GAP)
    across = max(across, 1) if is_tall else 1
    for first in range(0, len(pictures), across):
        show("\n" * is_tall + side_by_side(pictures[first : first + across], gap=GAP))
