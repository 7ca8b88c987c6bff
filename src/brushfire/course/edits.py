"""Edits to source text that leave strings and comments alone. The text need not parse."""

import re

_STRING_OR_COMMENT = re.compile(
    r"#[^\n]*|('''|\"\"\")(?:\\.|[^\\])*?\1|(['\"])(?:\\.|[^\\\n])*?\2", re.DOTALL
)

# Where a piece of text starts and ends, and what takes its place.
Edit = tuple[int, int, str]


def without_text(source: str) -> str:
    """Blank out comments and the insides of strings, leaving all else in its place."""

    def blank(match: re.Match[str]) -> str:
        text = match[0]
        if text[0] == "#":
            return " " * len(text)
        inside = re.sub(r"[^\n]", " ", text[1:-1])
        # Brackets make a string of several lines read as one piece of its statement.
        return f"[{inside}]" if "\n" in text else f'"{inside}"'

    return _STRING_OR_COMMENT.sub(blank, source)


def statement_end(code: str, start: int) -> tuple[int, list[int]]:
    """Return where a statement or its enclosing bracket ends, and where its own commas are."""
    depth, end = 0, start
    commas: list[int] = []
    for place in range(start, len(code)):
        letter = code[place]
        depth += (letter in "([{") - (letter in ")]}")
        is_inside = code[start - 1] == "(" or code[place - 1] == "\\"
        if depth < 0 or (depth == 0 and letter in ";\n" and not is_inside):
            return (place if depth < 0 else end), commas
        if depth == 0 and letter == ",":
            commas.append(place)
        if not letter.isspace():
            end = place + 1
    return end, commas


def substitute(source: str, pattern: str, replacement: str) -> str:
    """Do as `re.sub` does, but not in strings or comments."""

    def edit(match: re.Match[str]) -> Edit:
        text = re.sub(r"\\(\d)", lambda ref: source[slice(*match.span(int(ref[1])))], replacement)
        return match.start(), match.end(), text

    return apply(source, [edit(match) for match in re.finditer(pattern, without_text(source))])


def apply(source: str, edits: list[Edit]) -> str:
    """Make edits that are in order of place. One that overlaps the one before is left out."""
    pieces, done = [], 0
    for start, end, text in edits:
        if start >= done:
            pieces += [source[done:start], text]
            done = end
    return "".join([*pieces, source[done:]])
