"""The built-in puzzles by name, for the command and the studio.

>>> import brushfire as bf
>>> entry = find("rush_hour")
>>> entry.name, bf.solve(entry.parse("AA.B/...B/....")).length
('rush-hour', 2)
"""

import difflib
from collections.abc import Callable
from dataclasses import dataclass

from brushfire.runtime.checks import brief
from brushfire.runtime.errors import InvalidInput
from brushfire.search import Problem

Parser = Callable[[str], Problem]


@dataclass(frozen=True)
class Puzzle:
    """A puzzle and its notation, which is one line of text.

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


def register(name: str, summary: str, *, usage: str, example: str) -> Callable[[Parser], Parser]:
    """Return a decorator that enters the parser of a puzzle's notation in `PUZZLES`."""

    def enter(parser: Parser) -> Parser:
        def parse(text: str) -> Problem:
            try:
                return parser(text.strip())
            except InvalidInput as error:
                error.add_note(f"The form is `{name} {usage}`, as in: {name} {example}")
                raise

        PUZZLES[name] = Puzzle(name, summary, usage, example, parse)
        return parser

    return enter


def find(name: str) -> Puzzle:
    """Return the puzzle of a name, in either case and with hyphens or underscores."""
    spelling = name.lower().replace("_", "-")
    if spelling in PUZZLES:
        return PUZZLES[spelling]
    guess = "".join(f" (try {like})" for like in difflib.get_close_matches(spelling, PUZZLES, 1))
    raise InvalidInput(
        f"there is no puzzle {brief(name)}{guess}. The puzzles are {', '.join(PUZZLES)}"
    )
