"""Numbers and lists as people type them, for the puzzles' arguments."""

import re
from collections.abc import Iterable, Mapping, Sequence, Set
from fractions import Fraction
from typing import Any

from brushfire.runtime.checks import brief, whole
from brushfire.runtime.errors import InvalidInput

Amount = int | Fraction

_INTEGER = re.compile(r"[-+]?\d{1,100}")
_NUMBER = re.compile(
    r"[-+]?((\d{1,100}\.?\d{0,100}|\.\d{1,100})([eE][-+]?\d\d?)?|\d{1,100}/[1-9]\d{0,99})"
)


def items(name: str, value: Any) -> list[Any]:
    """Return the members of a sequence, or the words of text that commas or spaces divide.

    >>> items("the stack", "(3, 1, 2)"), items("the stack", range(2))
    (['3', '1', '2'], [0, 1])
    """
    if not isinstance(value, str):
        if not isinstance(value, Iterable) or isinstance(value, Set | Mapping | bytes):
            raise InvalidInput(f"{name} must be a sequence, not {brief(value)}")
        return list(value)
    text = value.strip().strip("()[]").strip()
    if re.search(r"\d,\d", text) and re.search(r"[^,\s]\s+[^,\s]", text):
        raise InvalidInput(
            f"{name} {brief(value)} is divided by both commas and spaces: use one or the other, "
            "and write decimals with a point"
        )
    words = re.split(r"\s*,\s*|\s+", text.removesuffix(",").strip()) if text else []
    if "" in words:
        raise InvalidInput(f"{name} {brief(value)} has a comma with nothing before it")
    return words


def integer(name: str, value: Any, least: int | None = None, most: int | None = None) -> int:
    """Return a whole number within bounds, which may be given as text."""
    if isinstance(value, str) and _INTEGER.fullmatch(value.strip()):
        value = int(value)
    return whole(name, value, least, most)


def exact(name: str, value: Any) -> Amount:
    """Return a number just as it is written: an int where it is whole, or else a `Fraction`.

    >>> exact("a capacity", 0.1), exact("a capacity", "8.0")
    (Fraction(1, 10), 8)
    """
    text = str(value).strip()
    if not _NUMBER.fullmatch(text):
        raise InvalidInput(f"{name} must be a number such as 3 or 1.5, not {brief(value)}")
    number = Fraction(text)
    return number.numerator if number.denominator == 1 else number


def spell(amount: Amount) -> str:
    """Write an amount exactly, as a decimal where it is one.

    >>> spell(Fraction(3, 2)), spell(Fraction(1, 3)), spell(40)
    ('1.5', '1/3', '40')
    """
    for places in range(amount.denominator.bit_length()):
        if 10**places % amount.denominator == 0:
            units, rest = divmod(int(abs(amount) * 10**places), 10**places)
            return "-" * (amount < 0) + str(units) + (f".{rest:0{places}}" if places else "")
    return str(amount)


def settings(text: str, *names: str) -> tuple[str, dict[str, str]]:
    """Split a line of notation into its main part and the `name=value` parts that follow.

    With no `names`, any name is allowed.

    >>> settings("8 5 3 goal=4, 4, 0", "goal", "start")
    ('8 5 3', {'goal': '4, 4, 0'})
    """
    main, *parts = re.split(r"(?:^|\s)([^\s=]+)=", text)
    found: dict[str, str] = {}
    for name, value in zip(parts[::2], parts[1::2], strict=True):
        if names and name not in names:
            known = ", ".join(f"{known}=" for known in names)
            raise InvalidInput(f"{brief(name + '=')} means nothing here: use {known}")
        if name in found:
            raise InvalidInput(f"{brief(name + '=')} is given twice")
        found[name] = value.strip()
    return main.strip(), found


def arguments(text: str, *names: str) -> dict[str, int]:
    """Read whole numbers that are given in the order of `names`, or as `name=value`.

    >>> arguments("5 pegs=4", "discs", "pegs")
    {'discs': 5, 'pegs': 4}
    """
    main, named = settings(text, *names)
    words = items("the list", main)
    if len(words) > len(names) or named.keys() & names[: len(words)]:
        raise InvalidInput(f"{brief(text)} has too many numbers: give only {' and '.join(names)}")
    given = dict(zip(names, words, strict=False)) | named
    return {name: integer(name, word) for name, word in given.items()}


def rows(name: str, board: Any) -> list[Any]:
    """Return the rows of a board: a sequence, or text in which slashes or line ends divide them.

    Rows that are text come back without spaces at their ends.
    """
    if isinstance(board, str):
        board = re.split(r"\s*/\s*|\s*[\r\n]\s*", board.strip().strip("/"))
    found = [row.strip() if isinstance(row, str) else row for row in items(name, board)]
    if not found or (isinstance(found[0], str) and found == [""]):
        raise InvalidInput(f"{name} is empty")
    return found


def rectangle(name: str, grid: list[list[Any]], most_cells: int) -> tuple[int, int]:
    """Return the height and width of rows of cells, provided that they make a small rectangle."""
    height, width = len(grid), len(grid[0])
    for number, row in enumerate(grid, 1):
        if len(row) != width:
            raise InvalidInput(
                f"{name} is ragged: row {number} has {count(len(row), 'cell')}, "
                f"and row 1 has {width}"
            )
    whole(f"the number of cells in {name}", height * width, 1, most_cells)
    return height, width


def count(number: int, noun: str, plural: str = "") -> str:
    """Return a number with its noun.

    >>> count(1, "move"), count(1200, "move")
    ('1 move', '1,200 moves')
    """
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def permutation(name: str, numbers: tuple[int, ...]) -> tuple[int, ...]:
    """Return a permutation of 0 to n - 1, given one of those or of 1 to n."""
    first = 0 if 0 in numbers else 1
    if missing := set(range(first, first + len(numbers))) - set(numbers):
        raise InvalidInput(
            f"{name} has no {min(missing)}: use each of {first} to {first + len(numbers) - 1} once"
        )
    return tuple(number - first for number in numbers)


def changed(before: Sequence[object], after: Sequence[object]) -> int:
    """Return the first slot in which two states differ."""
    return next(slot for slot, value in enumerate(before) if value != after[slot])
