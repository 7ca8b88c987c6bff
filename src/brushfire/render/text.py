"""Users' text, made safe for a terminal and fitted to it."""

import re

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_BREAKS = re.compile(r", (?=\w+=)"), re.compile(r"[)\]}], "), re.compile(", "), re.compile(" ")


def printable(text: str) -> str:
    r"""Spell out control characters, so that text cannot drive a terminal. Lines and tabs stay.

    >>> print(printable("a\x1b[2Jb"))
    a\x1b[2Jb
    """
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def counted(number: int, noun: str) -> str:
    """Return a number with its noun.

    >>> counted(1, "move"), counted(1200, "move")
    ('1 move', '1,200 moves')
    """
    return f"{number:,} {noun}{'s' * (number != 1)}"


def one_line(text: str, most: int) -> str:
    r"""Return printable text on one line, cut in the middle if it is too long.

    >>> one_line("a\nb", 9), one_line("abcdefghijklm", 9)
    ('a b', 'abc … klm')
    """
    return shortened(re.sub(r"\n\s*|\t", " ", printable(shortened(text, most))), most)


def shortened(text: str, most: int) -> str:
    """Cut out the middle of text that has more than `most` characters."""
    half = (most - 3) // 2
    return text if len(text) <= most else f"{text[:half]} … {text[-half:]}"


def wrapped(line: str, width: int) -> list[str]:
    """Break a line, losing only spaces: if possible before a field, after a comma or at a space.

    >>> wrapped("Room(lamp=(1, 2), keys=(3, 4, 5, 6, 7, 8, 9))", 24)
    ['Room(lamp=(1, 2),', 'keys=(3, 4, 5, 6, 7, 8,', '9))']
    """
    rows, first = [], 0
    while len(line) - first > width:
        ahead = line[first : first + 2 * width]
        for pattern in _BREAKS:
            ends = [match.end() for match in pattern.finditer(ahead)]
            if end := max((end for end in ends if width // 3 < end <= width + 1), default=0):
                rows.append(ahead[: end - 1])
                break
        else:
            rows.append(ahead[: (end := width)])
        first += end
    return [*rows, line[first:]]
