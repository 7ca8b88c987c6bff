"""The problem that a command line names: a built-in puzzle or game, or one in the user's file."""

import ast
import inspect
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Annotated, Any

import typer

from brushfire.cli.output import only_results
from brushfire.puzzles import registry
from brushfire.runtime.checks import brief
from brushfire.runtime.errors import BrushfireError, InvalidInput, LimitReached
from brushfire.runtime.tracebacks import users_frames
from brushfire.search import Problem

PuzzleArgument = Annotated[
    str,
    typer.Argument(
        metavar="PUZZLE", help="A built-in puzzle, or `file.py[:name]`.", show_default=False
    ),
]
WordsArgument = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="ARGS",
        help="The puzzle in its notation, or the arguments of your function.",
        show_default=False,
    ),
]

MOST_SOURCE_BYTES = 32 * 2**20
_MODULE = "__puzzle__"
_FUNCTIONS = ("cost", "heuristic", "describe", "draw", "key")
_VALUES = {"yields": str, "reversible": bool, "impossible": str}
_FILE = re.compile(r"(.+\.py)(?::([^:/\\]*))?", re.IGNORECASE | re.DOTALL)


def puzzle_help(command: str) -> str:
    """Return the list of puzzles for a command's help."""
    examples = [
        f"* `brushfire {command} {puzzle.name} {puzzle.example}`: {puzzle.summary}"
        for puzzle in registry.PUZZLES.values()
    ]
    return "\n".join([*examples, f"* `brushfire {command} mine.py`: The `Problem` in your file."])


@contextmanager
def opened(puzzle: str, words: Sequence[str] = ()) -> Iterator[Problem]:
    """Yield the problem. Within the block, an error in the user's code becomes `InvalidInput`."""
    with opened_with_names(puzzle, words) as (problem, _):
        yield problem


@contextmanager
def opened_with_names(
    puzzle: str, words: Sequence[str], is_game: bool = False
) -> Iterator[tuple[Problem, dict[str, Any]]]:
    """Do `opened`, and also yield all that the user's file defines.

    A function may give a game as `(start, moves, outcome)`.
    """
    named = _FILE.fullmatch(puzzle)
    if named is None:
        yield _built_in(puzzle, is_game).parse(" ".join(words)), {}
        return
    path = Path(named[1])
    with _blaming(path), _any_digits(), only_results():
        names = _run(path)
        found, where = _choose(path, names, named[2], words)
        if is_game and isinstance(found, tuple) and len(found) == 3:
            names = names | dict(zip(("start", "moves", "outcome"), found, strict=True))
            found = _assembled(names)
        if not isinstance(found, Problem):
            raise InvalidInput(f"{where} is {brief(found)}, which is not a Problem")
        yield found, names


def _built_in(name: str, is_game: bool) -> registry.Puzzle:
    try:
        return registry.find(name, registry.GAMES if is_game else registry.PUZZLES | registry.GAMES)
    except InvalidInput as error:
        kind = "game" if is_game else "puzzle"
        error.add_note(f"For a {kind} of your own, name a Python file: file.py or file.py:name")
        raise


@contextmanager
def _any_digits() -> Iterator[None]:
    """Let states be printed, even if they are ints of more digits than Python writes by default."""
    most = sys.get_int_max_str_digits()
    sys.set_int_max_str_digits(0)
    try:
        yield
    finally:
        sys.set_int_max_str_digits(most)


def _run(path: Path) -> dict[str, Any]:
    """Run a file as a module, and return its names."""
    try:
        with path.open("rb") as file:
            source = file.read(MOST_SOURCE_BYTES + 1)
    except OSError as error:
        raise InvalidInput(f"cannot read {path}: {error.strerror}") from error
    if len(source) > MOST_SOURCE_BYTES:
        raise InvalidInput(f"{path} is too large: the limit is {MOST_SOURCE_BYTES // 2**20} MiB")
    if b"\0" in source:
        raise InvalidInput(f"{path} is not text that Python reads: save it as UTF-8")
    module = ModuleType(_MODULE)
    module.__file__ = str(path.absolute())
    # The file may import its neighbours, but they must not hide the modules that brushfire needs.
    if (folder := str(path.absolute().parent)) not in sys.path:
        sys.path.append(folder)
    # Dataclasses look their module up as they are made. Afterwards it has to be absent, so that
    # the rules go to a cluster's workers by value.
    sys.modules[_MODULE] = module
    try:
        exec(compile(source, module.__file__, "exec", dont_inherit=True), vars(module))
    finally:
        del sys.modules[_MODULE]
    return vars(module)


def _choose(
    path: Path, names: dict[str, Any], name: str | None, words: Sequence[str]
) -> tuple[object, str]:
    """Return what should be the problem, and what to call it if it is not."""
    problems = {key: value for key, value in names.items() if isinstance(value, Problem)}
    if not name and ("problem" in problems or callable(names.get("problem"))):
        name = "problem"
    elif not name and len(set(map(id, problems.values()))) == 1:
        name = next(iter(problems))
    elif not name and problems:
        choices = " or ".join(f"{path}:{key}" for key in problems)
        raise InvalidInput(f"{path} defines several problems: choose {choices}")
    elif not name and "start" in names and "moves" in names:
        if inspect.isfunction(names["start"]):
            names = names | {"start": _call(f"start in {path}", names["start"], words)}
        elif words:
            raise InvalidInput(f"{path} has no function to call, so it takes no {brief(words[0])}")
        return _assembled(names), str(path)
    elif not name:
        raise InvalidInput(
            f"{path} defines no Problem: add `problem = bf.Problem(...)` at its top level, "
            f"define `start` and `moves` there, or name a function that returns one, as {path}:name"
        )
    if name not in names:
        known = f": it has {', '.join(problems)}" if problems else ""
        raise InvalidInput(f"{path} defines no {brief(name)}{known}")
    found, where = names[name], f"{path}:{name}"
    if callable(found):
        found = _call(where, found, words)
        where = f"what {where} returns"
    elif words and name in problems:
        raise InvalidInput(f"{where} is not a function, so it takes no {brief(words[0])}")
    return found, where


def _assembled(names: dict[str, Any]) -> Problem:
    """Return the problem whose arguments a file defines by their names.

    A name that holds something else than its argument would, such as a loop's `key`, is left out.
    """
    parts = {name: names[name] for name in _FUNCTIONS if callable(names.get(name))}
    parts |= {name: names[name] for name in _VALUES if isinstance(names.get(name), _VALUES[name])}
    return Problem(names["start"], names["moves"], names.get("goal"), **parts)


def _call(where: str, function: Any, words: Sequence[str]) -> object:
    """Call a function with words such as `3`, `cold` and `size=(2, 3)`."""
    values, keywords = [], {}
    for word in words:
        name, equals, value = word.partition("=")
        if equals and name.isidentifier():
            keywords[name] = _literal(value)
        else:
            values.append(_literal(word))
    try:
        inspect.signature(function).bind(*values, **keywords)
    except (TypeError, ValueError) as error:
        raise InvalidInput(f"cannot call {where} with these arguments: {error}") from None
    return function(*values, **keywords)


def _literal(word: str) -> object:
    try:
        return ast.literal_eval(word)
    except (ValueError, SyntaxError, TypeError, RecursionError):
        return word


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    """Turn an exception from the user's code into a message with its file and line."""
    try:
        yield
    except (LimitReached, MemoryError, BrokenPipeError, typer.Exit):
        raise
    except (Exception, SystemExit) as error:
        own = str(path.absolute())
        frames = [frame for frame in users_frames(error, own) if Path(frame.filename).is_file()]
        places = [(frame.filename, frame.lineno, frame.line) for frame in frames]
        what = f"{type(error).__name__}: {error}".removesuffix(": ")
        if isinstance(error, SyntaxError) and error.filename and Path(error.filename).is_file():
            places.append((error.filename, error.lineno, error.text))
            what = f"{type(error).__name__}: {error.msg}"
        notes = getattr(error, "__notes__", [])
        if isinstance(error, BrushfireError):
            what, notes = str(error), notes if places else []
        if not (places or notes):  # brushfire's own message, or its own fault
            raise
        filename, line, code = places[-1] if places else (own, None, None)
        where = f"{path if filename == own else filename}" + (f", line {line}" if line else "")
        report = InvalidInput(f"{where}: {what}")
        for note in ([f"    {code.strip()[:200]}"] if code else []) + notes:
            report.add_note(note)
        raise report from error
