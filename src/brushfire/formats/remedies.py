"""The errors that a reader's options would settle, with those options as data."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from brushfire.runtime.errors import InvalidInput


@dataclass(frozen=True)
class Option:
    """A reader's option, which is spelt as both Python and the command take it.

    Attributes:
        kind: `"characters"`, and one `"cell"`'s number or word, go with any others that the option
            already names. A `"setting"` is its whole value.

    >>> print(Option("walls", "*"), "|", Option("max_cells"), "|", Option("header", False))
    walls='*' (--walls '*') | max_cells (--max-cells) | header=False (--no-header)
    """

    name: str
    value: object = None
    kind: Literal["characters", "cell", "setting"] = "setting"

    def __str__(self) -> str:
        name, value, flag = self.name, self.value, self.name.replace("_", "-")
        if value is None:
            return f"{name} (--{flag})"
        if isinstance(value, bool):
            return f"{name}={value} (--{'' if value else 'no-'}{flag})"
        is_plain = str(value).isalnum() or name == "encoding"
        return f"{name}={value!r} (--{flag} {value if is_plain else repr(value)})"


class NeedsOption(InvalidInput):
    """A file that cannot be read until an option says more. The message is `problem + remedy`.

    Attributes:
        problem: What is in doubt, in words that name no option.
        remedy: The rest of the message, from its punctuation on.
        offers: The options, each with a value, that could settle it.
        open_ended: The name of an option whose `offers` are only examples.
        notes: Lines that help to choose a value which is not among them.
    """

    def __init__(
        self,
        problem: str,
        remedy: str,
        offers: Sequence[Option] = (),
        open_ended: str | None = None,
        notes: Sequence[str] = (),
    ) -> None:
        super().__init__(problem + remedy)
        self.problem, self.remedy, self.offers = problem, remedy, tuple(offers)
        self.open_ended, self.notes = open_ended, tuple(notes)

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.problem, self.remedy, self.offers, self.open_ended, self.notes)


Problem = str | InvalidInput


def prefixed(words: str, problem: Problem) -> InvalidInput:
    """Return an error with words, such as its place, in front. It keeps any offers."""
    if not isinstance(problem, NeedsOption):
        return InvalidInput(f"{words}{problem}")
    return NeedsOption(
        words + problem.problem, problem.remedy, problem.offers, problem.open_ended, problem.notes
    )


def which_encoding() -> NeedsOption:
    """Return the error for a byte that could not be decoded."""
    latin, dos = offers = Option("encoding", "latin-1"), Option("encoding", "cp437")
    remedy = f": name the file's encoding, as in {latin} or, for DOS, {dos}"
    return NeedsOption("a byte here is not UTF-8", remedy, offers, "encoding")
