"""What to tell a learner about an error: its words, their own lines, and any familiar cause."""

import linecache
import re
import traceback

from brushfire.course import python2
from brushfire.runtime.errors import BrushfireError
from brushfire.runtime.tracebacks import is_users, users_frames

_MOST_FRAMES = 4
_LONGEST_LINE = 300

# The error's words, and the advice.
_ALWAYS = (
    (
        "object has no attribute '_(cells|grid_height|grid_width)'",
        "Begin your __init__ with poc_grid.Grid.__init__(self, grid_height, grid_width).",
    ),
    (
        r"module named '(simplegui|simpleplot|simplemap|poc_\w+|user\d+_\w+)'",
        "That module exists only on the CodeSkulptor site: remove it, or save it beside this file.",
    ),
    (
        r"not supported between instances of '(str|list|tuple)' and '(int|float)'"
        r"|not supported between instances of '(int|float)' and '(str|list|tuple)'",
        "Python 2 let a number be ordered against anything, but the answer meant nothing: "
        "compare two numbers.",
    ),
)
# Errors of a file that may be Python 2 with nothing to show it, and how Python 3 differs.
_IF_PYTHON_3 = (
    (
        r"indices must be integers.*(float|__index__)|'float' object cannot be interpreted"
        r"|non-int of type 'float'|non-integer .* for randrange",
        "/ always gives a float, and // a whole number",
    ),
    (
        r"""['"](range|map|filter|zip|dict_keys|dict_values|dict_items)['"]"""
        "|dictionary changed size",
        "range, map, filter, zip, keys, values and items do not give lists",
    ),
    (
        r"sort\(\) takes no positional|keyword argument 'cmp'|'cmp' is an invalid|sorted expected",
        "sorting takes a key, not a comparison",
    ),
    ("not supported between instances", "None has no order, and __cmp__ is ignored"),
    ("Population must be a sequence", "a set cannot be sampled"),
    (r"'generator' object has no attribute 'next'", "it is next(items), not items.next()"),
    (r"module '(string|time)' has no attribute", "some of that module is gone"),
    (
        r"for -: 'builtin_function|'builtin_function_or_method' object is not subs",
        "print is a function",
    ),
)


def explain(error: BaseException) -> str:
    """Say what happened, at which of the learner's lines, and how it may be mended."""
    if isinstance(error, SyntaxError) and error.filename and is_users(error.filename):
        place = quote([(error.filename, error.lineno or 1)])
        return "\n".join([f"{type(error).__name__}: {error.msg}", *place])
    words = str(error) if isinstance(error, BrushfireError) else _headline(error)
    places = [(frame.filename, frame.lineno or 1) for frame in users_frames(error)]
    return "\n".join([words, *quote(places), *advice(error)])


def quote(places: list[tuple[str, int]]) -> list[str]:
    """Show the last few of a chain of calls, each a file and a line number."""
    return [
        f"  {filename}, line {line}:  {linecache.getline(filename, line).strip()[:_LONGEST_LINE]}"
        for filename, line in list(dict.fromkeys(reversed(places)))[:_MOST_FRAMES][::-1]
    ]


def _headline(error: BaseException) -> str:
    """Return an error's type and words."""
    try:
        return f"{type(error).__name__}: {str(error)[:_LONGEST_LINE]}".removesuffix(": ")
    except Exception:  # the learner's own exception, with a faulty __str__
        return type(error).__name__


def advice(error: BaseException) -> list[str]:
    """Return the lines that say how to mend an error, if its cause is a familiar one."""
    for symptom, words in _ALWAYS:
        if re.search(symptom, _headline(error)):
            return [words]
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    own = [frame for frame in frames if is_users(frame.f_code.co_filename)]
    if own and not python2.is_running_in(own[-1]):
        for symptom, words in _IF_PYTHON_3:
            if re.search(symptom, _headline(error)):
                return [f"This ran as Python 3, where {words}. If it is Python 2, add --python2."]
    return []
