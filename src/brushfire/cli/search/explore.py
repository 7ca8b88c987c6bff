"""`brushfire explore`: visit every state of a puzzle, and show its layers and farthest states."""

import shutil
from collections.abc import Sequence
from typing import Annotated

import typer

import brushfire as bf
from brushfire.cli.output import JsonOption, print_json, say
from brushfire.cli.search import options
from brushfire.cli.search.goals import Goals
from brushfire.cli.search.graph_file import GraphFile
from brushfire.cli.search.listing import engine_words, limit_data
from brushfire.cli.search.problems import PuzzleArgument, WordsArgument, opened
from brushfire.cli.search.subject import Subject, show
from brushfire.puzzles.notation import count
from brushfire.puzzles.registry import PUZZLES
from brushfire.render.bars import layer_bars
from brushfire.runtime.checks import whole
from brushfire.runtime.errors import InvalidInput, LimitReached

CONTEXT = options.CONTEXT


def command(
    puzzle: PuzzleArgument,
    words: WordsArgument = None,
    *,
    goals: Annotated[
        bool,
        typer.Option("--goals", help="Work back from the goals, to dead ends and hardest states."),
    ] = False,
    examples: Annotated[
        int,
        typer.Option("--show", "--hardest", metavar="N", help="Draw up to N states of each kind."),
    ] = 6,
    max_moves: options.Depth = None,
    graph: options.Graph = None,
    as_json: JsonOption = False,
    effort: options.Effort,
    place: options.Place,
) -> None:
    """Visit every state of a puzzle: how many lie at each depth, and which are the farthest.

    For example: `brushfire explore sliding 3x3`, `brushfire explore pancake 9`,
    `brushfire explore pocket-cube`, `brushfire explore my_puzzle.py --goals`.

    The built-in puzzles, whose notations `brushfire solve --help` shows, are {names}.
    """
    options.refuse_unknown_options("explore", [puzzle, *(words or ())])
    whole("--show", examples, 0)
    search = options.Search(effort, place, max_moves)
    if goals and max_moves is not None:
        raise InvalidInput(
            "--goals takes no --max-moves, as the edge of a search that was cut short would pass"
            " for dead ends: set --max-states to bound its work"
        )
    if goals and search.scale_flag:
        raise InvalidInput(
            f"--goals takes no {search.scale_flag}, as it works in this process's memory"
        )
    with opened(puzzle, words or ()) as problem, search.running():
        subject = Subject(problem)
        graph_file = graph and GraphFile(graph, subject, search)
        try:
            result = (
                Goals.of(subject, search)
                if goals
                else bf.explore(problem, max_moves=max_moves, **search.keywords, **search.scale)
            )
        except LimitReached as error:
            search.wipe_progress()
            if as_json:
                print_json(limit_data(error))
            elif error.layer_sizes:
                _show_layers(error.layer_sizes)
            raise
        search.wipe_progress()
        if isinstance(result, Goals):
            if as_json:
                print_json(result.data())
            else:
                _show_space(result.graph, is_cut=False)
                result.show(examples)
        elif as_json:
            names = ("layer_sizes", "state_count", "depth", "engine", "engine_note")
            farthest = [subject.state_data(state) for state in result.farthest]
            print_json({name: getattr(result, name) for name in names} | {"farthest": farthest})
        else:
            _show_space(result, is_cut=result.depth == max_moves)
            away = f", {count(result.depth, 'move')} away"
            total = result.layer_sizes[-1]
            subject.show_some(result.farthest[:examples], total, "farthest state", away)
        if graph_file:
            graph_file.write()


command.__doc__ = (command.__doc__ or "").format(names=", ".join(PUZZLES))


def _show_layers(sizes: Sequence[int]) -> None:
    show("\n".join(layer_bars(sizes, min(shutil.get_terminal_size().columns - 1, 100))))


def _show_space(result: "bf.Exploration | bf.StateGraph", is_cut: bool) -> None:
    _show_layers(sizes := result.layer_sizes)
    moves = count(len(sizes) - 1, "move")
    reach = " within" if is_cut else ", all within"
    say(f"\n{count(sum(sizes), 'state')}{reach} {moves} of the start.")
    say(engine_words(result))
