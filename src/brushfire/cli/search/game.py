"""`brushfire game`: say who wins a game for two players, and show best play."""

import inspect
from typing import Annotated, Any, NamedTuple

import typer

import brushfire as bf
from brushfire.cli.output import JsonOption, print_json, say
from brushfire.cli.search import options
from brushfire.cli.search.listing import engine_words, stopping_in_json
from brushfire.cli.search.problems import WordsArgument, opened_with_names
from brushfire.cli.search.subject import Subject, show
from brushfire.puzzles.notation import count
from brushfire.puzzles.registry import GAMES
from brushfire.puzzles.two_player import players_of
from brushfire.render.bars import picture_width, side_by_side
from brushfire.runtime.checks import brief
from brushfire.runtime.errors import InvalidInput
from brushfire.search import Problem, Solution
from brushfire.search.graph.game import Outcome, ValuedMove
from brushfire.search.problem import apply_rule

CONTEXT = options.CONTEXT
MOST_MOVES_SHOWN = 40


class Opening(NamedTuple):
    """A first move. Its value is for the player who makes it, and its length counts it."""

    step: str
    state: Any
    value: int
    length: int | None
    best: bool


def command(
    game: Annotated[
        str,
        typer.Argument(
            metavar="GAME", help="A built-in game, or `file.py[:name]`.", show_default=False
        ),
    ],
    words: WordsArgument = None,
    *,
    outcome: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="The file's function that says how a game has ended. By default, its `outcome`.",
            show_default=False,
        ),
    ] = None,
    as_json: JsonOption = False,
    effort: options.Effort,
) -> None:
    """Solve a game for two players: who wins, what each first move is worth, and best play.

    In your file, `outcome(state)` is 1, -1 or 0 for the player to move once the game is over, and
    `None` before. To have no move is to lose, and play for ever is a draw.
    """
    options.refuse_unknown_options("game", [game, *(words or ())])
    search = options.Search(effort)
    with opened_with_names(game, words or (), is_game=True) as (problem, names), search.running():
        rule, subject = outcome_in(game, problem, names, outcome), Subject(problem)
        with stopping_in_json(search, as_json):
            solved = bf.solve_game(problem, rule, **search.keywords)
        openings, line = _openings(subject, solved), solved.line()
        if as_json:
            print_json(_data(subject, solved, openings, line))
            return
        _show_value(problem, solved, rule)
        if openings:
            _show_openings(problem, openings)
            say()
            subject.show_solution(line, "Best play,")
            if (loop := _loop(problem, line)) is not None:
                say(f"\nThat is position {loop:,} again, so play can go on for ever.")
        else:
            show(f"\nThe game is over at the start:\n{subject.picture(problem.starts[0])}")


command.__doc__ = "\n".join(
    [
        f"{inspect.getdoc(command)}\n",
        *(f"* `brushfire game {e.name} {e.usage}`: {e.summary}" for e in GAMES.values()),
        "* `brushfire game mine.py`: The `Problem` in your file, or its `start` and `moves`.",
    ]
)


def outcome_in(
    game: str, problem: Problem, names: dict[str, Any], asked: str | None = None
) -> Outcome | None:
    """Return the function that is `asked` for, or else the game's own `outcome` or its file's."""
    if asked is not None and not callable(names.get(asked)):
        raise InvalidInput(f"{game} defines no function {brief(asked)}")
    own = getattr(problem, "outcome", names.get("outcome"))
    rule: Outcome | None = own if asked is None else names[asked]
    return rule


def _openings(subject: Subject, solved: "bf.Game") -> list[Opening]:
    start = subject.problem.starts[0]
    return [
        Opening(_in_words(subject, start, move), move.state, move.value, move.length, move.best)
        for move in solved.moves(start)
    ]


def _in_words(subject: Subject, start: Any, move: ValuedMove) -> str:
    if subject.problem.describe is not None:
        return str(apply_rule("describe", subject.problem.describe, start, move.state))
    return str(move.label) if subject.has_words else subject.picture(move.state)


def _loop(problem: Problem, line: Solution) -> int | None:
    """Return the place of the position that an endless game comes back to."""
    *earlier, last = map(problem._key_of, line.states)
    return earlier.index(last) if last in earlier else None


def _data(
    subject: Subject, solved: "bf.Game", openings: list[Opening], line: Solution
) -> dict[str, Any]:
    return {
        "value": solved.value,
        "length": solved.length,
        "players": players_of(subject.problem),
        "position_count": len(solved),
        **dict(zip(("won", "lost", "drawn"), solved.counts, strict=True)),
        "first_moves": [e._asdict() | {"state": subject.state_data(e.state)} for e in openings],
        "line": subject.solution_data(line),
        "loop": _loop(subject.problem, line),
        "engine": solved.engine,
        "engine_note": solved.engine_note,
    }


def _show_value(problem: Problem, solved: "bf.Game", outcome: Outcome | None) -> None:
    winner, (won, lost, drawn) = players_of(problem)[solved.value < 0], solved.counts
    if solved.length is None:
        say("With best play it is a draw.")
    else:
        say(f"With best play {winner} wins in {count(solved.length, 'move')}.")
    say(
        f"Of {count(len(solved), 'position')}, the player to move wins {won:,}, loses {lost:,}"
        f" and draws {drawn:,}."
    )
    if outcome is None:
        say("There is no outcome(state), so a game ends only when a player has no move, and loses.")
    say(engine_words(solved))


def _show_openings(problem: Problem, openings: list[Opening]) -> None:
    """List the first moves. Of very many, the best come first."""
    shown = openings
    if len(openings) > MOST_MOVES_SHOWN:
        shown = sorted(openings, key=lambda each: not each.best)[:MOST_MOVES_SHOWN]
    say(f"\nFirst moves for {players_of(problem)[0]}, with * at the best:")
    width = max(picture_width(each.step) for each in shown)
    for step, _, value, length, best in shown:
        verb = "wins" if value > 0 else "loses"
        worth = "draws" if length is None else f"{verb} in {count(length, 'move')}"
        row = side_by_side(["  *" if best else "   ", step, worth], (0, width))
        show("\n" * ("\n" in step.strip()) + row)
    if len(shown) < len(openings):
        say(f"      and {len(openings) - len(shown):,} more, which --json lists")
