"""The built-in puzzles and games by name, for the command and the studio.

>>> import brushfire as bf
>>> entry = find("rush_hour")
>>> entry.name, bf.solve(entry.parse("AA.B/...B/....")).length
('rush-hour', 2)
"""

import difflib
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from brushfire.runtime.checks import brief
from brushfire.runtime.errors import InvalidInput
from brushfire.search import Problem

Parser = Callable[[str], Problem]


@dataclass(frozen=True)
class Puzzle:
    """A puzzle or a game, and its notation, which is one line of text.

    Attributes:
        name: Its name in the command.
        summary: Its statement, in a line.
        usage: The form of its notation.
        example: A quick, solvable instance.
        parse: Turns the notation into a `Problem`, or raises `InvalidInput`.
    """

    name: str
    summary: str
    usage: str
    example: str
    parse: Parser


PUZZLES: dict[str, Puzzle] = {}
GAMES: dict[str, Puzzle] = {}  # apart from the puzzles, since they have no goal


def register(
    name: str, summary: str, *, usage: str, example: str, among: dict[str, Puzzle] = PUZZLES
) -> Callable[[Parser], Parser]:
    """Return a decorator that enters the parser of a puzzle's notation in `PUZZLES` or `GAMES`."""

    def enter(parser: Parser) -> Parser:
        def parse(text: str) -> Problem:
            try:
                return parser(text.strip())
            except InvalidInput as error:
                error.add_note(f"The form is `{name} {usage}`, as in: {name} {example}")
                raise

        among[name] = Puzzle(name, summary, usage, example, parse)
        return parser

    return enter


def find(name: str, among: Mapping[str, Puzzle] = PUZZLES) -> Puzzle:
    """Return the puzzle of a name, in either case and with hyphens or underscores."""
    spelling = name.lower().replace("_", "-")
    if spelling in among:
        return among[spelling]
    guess = "".join(f" (try {like})" for like in difflib.get_close_matches(spelling, among, 1))
    kinds = {"puzzle": PUZZLES, "game": GAMES}
    known = {kind: names for kind, names in kinds.items() if names.keys() <= among.keys()}
    lists = [f"The {kind}s are {', '.join(names)}" for kind, names in known.items()]
    raise InvalidInput(f"there is no {next(iter(known))} {brief(name)}{guess}. {'. '.join(lists)}")
