"""Birth/survival rules, in the spellings that pattern files use."""

import re
from dataclasses import dataclass

from brushfire.runtime.checks import brief
from brushfire.runtime.errors import InvalidInput

_NAMED = {
    "life": "B3/S23",
    "conway": "B3/S23",
    "highlife": "B36/S23",
    "seeds": "B2/S",
    "day&night": "B3678/S34678",
    "dayandnight": "B3678/S34678",
}
_BIRTH, _SURVIVAL = r"(?P<birth>[0-8]*b?[0-8]*)", r"(?P<survival>[0-8]*s?[0-8]*)"
_SPELLINGS = (
    rf"{_SURVIVAL}[/_]{_BIRTH}",  # tried first, for a rule with no letter
    rf"{_BIRTH}[/_]{_SURVIVAL}",
    r"(?P<birth>b[0-8]*)(?P<survival>s[0-8]*)?",
    r"(?P<survival>s[0-8]*)(?P<birth>b[0-8]*)?",
    r"(?P<birth>[0-8]+b)|(?P<survival>[0-8]+s)",
)
_HENSEL = r"[bs]?([0-8][-aceijknqrtwyz]*)*+"  # counts, with letters for their arrangements
_OTHER_FAMILIES = {
    r"[bs]?\d*/[bs]?\d*/[cg]?\d+[hv]?": "a multi-state (Generations) rule",
    r".*(history|super)|wireworld": "a multi-state rule",
    r"r\d+,.*": "a Larger than Life rule",
    r"w\d+": "a one-dimensional rule",
    r"[bs]?[0-8]*/?[bs]?[0-8]*[hv]": "a rule for a hexagonal or von Neumann neighbourhood",
    rf"map.*|(?=.*[-ac-rt-z]){_HENSEL}[/_]?{_HENSEL}": "a non-totalistic rule",
}
_BOARD = re.compile(r":[ptkcs][0-9,]")
_LONGEST = 200


@dataclass(frozen=True)
class Rule:
    """The neighbour counts at which a dead cell is born, and at which a live one survives."""

    birth: frozenset[int]
    survival: frozenset[int]

    def __str__(self) -> str:
        birth, survival = ("".join(map(str, sorted(each))) for each in (self.birth, self.survival))
        return f"B{birth}/S{survival}"


def parse_rule(rule: str) -> Rule:
    """Read a rule as Golly does. One letter names both lists; with none, survival comes first.

    >>> [str(parse_rule(rule)) for rule in ("b3/s23", "23/3", "S23/B63", "B2/S", "HighLife")]
    ['B3/S23', 'B3/S23', 'B36/S23', 'B2/S', 'B36/S23']
    >>> [str(parse_rule(rule)) for rule in ("B3/23", "3/S23", "S23")]
    ['B3/S23', 'B3/S23', 'B/S23']
    """
    remedy = "give neighbour counts from 0 to 8 for birth and survival, such as B3/S23"
    if not isinstance(rule, str):
        raise InvalidInput(f"unknown rule {brief(rule)}: {remedy}")
    text = "".join(rule[:_LONGEST].lower().split())
    text = _NAMED.get(text, text).lower()
    for spelling in _SPELLINGS:
        if len(rule) <= _LONGEST and (match := re.fullmatch(spelling, text)):
            return Rule(_counts(match["birth"]), _counts(match["survival"]))
    if _BOARD.search(text):
        raise InvalidInput(
            f"{brief(rule)} names a board as well as a rule: leave out all from the colon on, "
            "and give the board's edges and size apart from it"
        )
    for spelling, family in _OTHER_FAMILIES.items():
        if re.fullmatch(spelling, text):
            raise InvalidInput(f"{brief(rule)} is {family}, which is not supported: {remedy}")
    raise InvalidInput(f"unknown rule {brief(rule)}: {remedy}")


def _counts(part: str | None) -> frozenset[int]:
    return frozenset(int(letter) for letter in part or "" if letter.isdigit())


CONWAY = parse_rule("B3/S23")
