"""Recognises Python 2, and says what to change."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from brushfire.course.edits import Edit, apply, statement_end, substitute, without_text

_STATEMENT = re.compile(r"(?:^|(?<=[:;]))[ \t]*(print|exec|raise)\b[ \t]*", re.MULTILINE)

# Syntax that Python 3 refuses: a pattern, and what takes its place.
_SYNTAX = (
    (r"<>", "!="),
    (r"`([^`\n]+)`", r"repr(\1)"),
    (r"\b(except +(?:\([^()\n]*\)|[\w.]+)) *, *(\w+ *:)", r"\1 as \2"),
    (r"(?<![\w.])(?<![\d.][eE][-+])0+([1-7][0-7]*)(?![\w.])", r"0o\1"),
    (r"\b(\d+|0[xX][\da-fA-F]+)[lL]\b", r"\1"),
    (r"\b[uU]([rR]['\"])", r"\1"),
)
_TUPLE_PARAMETER = re.compile(r"\bdef +\w+ *\((?:[^()\n]*, *)?\(|\blambda +(?:\w+ *, *)*\(")

# Names that are gone: the error's words, the name in the code, and what takes its place.
_RENAMED = (
    ("name 'xrange'", r"\bxrange\b", "range"),
    ("name 'raw_input'", r"\braw_input\b", "input"),
    ("name '(unicode|basestring)'", r"\b(?:unicode|basestring)\b", "str"),
    ("name 'unichr'", r"\bunichr\b", "chr"),
    ("name 'long'", r"\blong(?= *[()])", "int"),
    ("name 'file'", r"\bfile(?= *\()", "open"),
    ("attribute 'iter(items|keys|values)'", r"\.iter(items|keys|values)\b", r".\1"),
    ("attribute 'has_key'", r"([\w.]+)\.has_key\(((?:[^()]|\([^()]*\))*)\)", r"(\2 in \1)"),
    ("attribute 'next'", r"([\w.]+(?:\(\))?)\.next\(\)", r"next(\1)"),
    ("attribute 'maxint'", r"\bmaxint\b", "maxsize"),
    ("attribute 'clock'", r"\btime\.clock\b", "time.perf_counter"),
    ("'string' has no attribute", r"\bstring\.(letters|lowercase|uppercase)", r"string.ascii_\1"),
    ("module named 'Queue'", r"\bimport Queue\b", "import queue as Queue"),
    ("module named 'urllib2'", r"\bimport urllib2\b", "import urllib.request as urllib2"),
    ("module named 'Queue'", r"\bfrom Queue\b", "from queue"),
)

# Values that have changed type: the error's words, the reason, and what makes such a value.
_CALL = r"\((?:[^()\n]|\((?:[^()\n]|\([^()\n]*\))*\))*\)"
_RETYPED = (
    (
        r"indices must be integers.*(float|__index__)|'float' object cannot be interpreted"
        r"|non-int of type 'float'|non-integer .* for randrange",
        "In Python 3, / always gives a float: use // for a whole number.",
        (r"(?<!/)/(?!/)", "//"),
    ),
    (
        r"""['"]range['"]""",
        "In Python 3, range(...) is not a list: write list(range(...)).",
        (rf"(?<!list\()(?<! in )\b(range{_CALL})", r"list(\1)"),
    ),
    (
        r"""['"](map|filter|zip)['"]""",
        "In Python 3, map, filter and zip do not give lists: put list(...) round them.",
        (rf"(?<!list\()(?<! in )(?<!\.)\b((?:map|filter|zip){_CALL})", r"list(\1)"),
    ),
    (
        r"""['"]dict_(keys|values|items)['"]|dictionary changed size""",
        "In Python 3, keys(), values() and items() do not give lists: put list(...) round them.",
        (r"(?<!list\()(?<![\w.])([\w.]+\.(?:keys|values|items)\(\))", r"list(\1)"),
    ),
)

# Other habits: the error's words, and the advice.
_HABITS = (
    ("name 'reduce'", "In Python 3, reduce needs a line at the top: from functools import reduce"),
    ("name 'cmp'", "Python 3 has no cmp(a, b): write (a > b) - (a < b)."),
    (
        r"sort\(\) takes no positional|keyword argument 'cmp'|'cmp' is an invalid|sorted expected",
        "Python 3 sorts by a key, not a comparison: pass key=functools.cmp_to_key(compare).",
    ),
    (
        r"not supported between instances of .*'NoneType'",
        'Python 3 cannot order None: start from float("inf") or float("-inf"), or test "is None".',
    ),
    (
        r"not supported between instances of '(str' and '(int|float)|(int|float)' and 'str)'",
        "Python 3 cannot order text against a number: convert one of them.",
    ),
    (
        r"'string' has no attribute '(join|split|lower|upper|strip|replace|find|count)'",
        'In Python 3, these are methods of the text: " ".join(words), text.split() and so on.',
    ),
    ("Population must be a sequence", "Python 3 cannot sample a set: put list(...) round it."),
    (
        r"module named '(simplegui|simpleplot|simplemap|poc_\w+|user\d+_\w+)'",
        "That module exists only on the CodeSkulptor site: remove it, or save it beside this file.",
    ),
)
_MOST_SUSPECTS = 5


@dataclass(frozen=True, order=True)
class Change:
    """What to do to a line, which is numbered from 1."""

    line: int
    advice: str


def syntax_changes(source: str) -> list[Change]:
    """Find all the Python 2 syntax in a file, so that it can be mended in one go.

    >>> syntax_changes('x = 1\\nprint "x is", x')
    [Change(line=2, advice='write  print("x is", x)')]
    """
    code = without_text(source)
    mended = apply(source, list(_statement_edits(source, code)))
    for pattern, replacement in _SYNTAX:
        mended = substitute(mended, pattern, replacement)
    changes = _differences(source, mended)
    for match in _TUPLE_PARAMETER.finditer(code):
        advice = "take the tuple as one parameter, and unpack or index it in the body"
        changes.append(Change(code.count("\n", 0, match.start()) + 1, advice))
    return sorted(changes)


def habit(error: BaseException, source: str, line: int) -> tuple[str, list[Change]]:
    """Name the Python 2 habit that may have caused an error at a line, and the changes to make.

    >>> habit(NameError("name 'xrange' is not defined"), "steps = xrange(3)", 1)[1]
    [Change(line=1, advice='write  steps = range(3)')]
    """
    words = str(error)
    for symptom, pattern, replacement in _RENAMED:
        if re.search(symptom, words) and (
            changes := _differences(source, substitute(source, pattern, replacement))
        ):
            return "That name is from Python 2.", changes
    for symptom, reason, (pattern, replacement) in _RETYPED:
        if re.search(symptom, words):
            changes = _differences(source, substitute(source, pattern, replacement))
            return reason, _suspects(changes, source, line)
    for symptom, advice in _HABITS:
        if re.search(symptom, words):
            return advice, []
    code = without_text(source)
    if "not supported between instances" in words and re.search(r"\bdef +__cmp__\b", code):
        return "Python 3 ignores __cmp__: define __lt__ and __eq__.", []
    if isinstance(error, TypeError | AttributeError):
        changes = [change for change in syntax_changes(source) if change.line == line]
        if changes:
            return "In Python 3, print is a function.", changes
    return "", []


def _suspects(changes: list[Change], source: str, line: int) -> list[Change]:
    """Prefer the line that failed, then the lines that set a name which it uses, then any."""
    lines = without_text(source).split("\n")
    names = set(re.findall(r"\w+", "".join(lines[line - 1 : line]))) - {"self"}

    def sets_a_name(change: Change) -> bool:
        target, equals, _ = lines[change.line - 1].partition("=")
        return bool(equals and names & set(re.findall(r"\w+", target)))

    here = [change for change in changes if change.line == line]
    return (here or list(filter(sets_a_name, changes)) or changes)[:_MOST_SUSPECTS]


def _statement_edits(source: str, code: str) -> Iterator[Edit]:
    """Yield the edits that turn `print`, `exec` and `raise` statements into calls."""
    for match in _STATEMENT.finditer(code):
        word, start = match[1], match.end()
        end, commas = statement_end(code, start)
        rest = source[start:end]
        if word == "raise":
            if commas:
                yield commas[0], end, f"({source[commas[0] + 1 : end].lstrip(' ')})"
            continue
        is_call = rest.startswith("(") and statement_end(code, start + 1)[0] >= end - 1
        if is_call or rest.startswith("="):
            continue
        extras = []
        if commas and commas[-1] == end - 1:
            rest = rest[:-1]
            extras.append('end=" "')
        if rest.startswith(">>"):
            file, _, rest = rest[2:].partition(",")
            extras.append(f"file={file.strip()}")
        yield match.end(1), end, f"({', '.join(filter(None, [rest.strip(' '), *extras]))})"


def _differences(source: str, mended: str) -> list[Change]:
    pairs = enumerate(zip(source.split("\n"), mended.split("\n"), strict=False), 1)
    return [Change(line, f"write  {new.strip()}") for line, (old, new) in pairs if old != new]
