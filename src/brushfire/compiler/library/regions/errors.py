"""What an exception holds, where the user's own code has made it."""

import builtins
from typing import Any

from brushfire.compiler.library.primitives import deoptimise, get_field, has_field, set_field
from brushfire.compiler.library.table import in_regions, methods
from brushfire.compiler.program.classes import is_plain_error

_PLAIN = [e for e in vars(builtins).values() if isinstance(e, type) and is_plain_error(e)]


def _arguments(error: Any) -> Any:
    if not has_field(error, "args"):
        deoptimise("the message of one of Python's own errors was read")
    return get_field(error, "args")


@in_regions(methods([each for each in _PLAIN if each is not SystemExit], "__init__"))
def _initialise(error: Any, /, *arguments: Any) -> None:
    set_field(error, "args", arguments)


@in_regions(methods(SystemExit, "__init__"))
def _initialise_an_exit(error: Any, /, *arguments: Any) -> None:
    set_field(error, "args", arguments)
    if arguments:
        set_field(error, "code", arguments[0] if len(arguments) == 1 else arguments)


@in_regions(methods(BaseException, "args"))
def _args(error: Any, /) -> Any:
    return _arguments(error)


@in_regions(methods((BaseException, KeyError), "__str__"))
def _message(error: Any, /) -> Any:
    if len(arguments := _arguments(error)) != 1:
        return str(arguments) if arguments else ""
    return repr(arguments[0]) if isinstance(error, KeyError) else str(arguments[0])


@in_regions(methods(BaseException, "__repr__"))
def _written(error: Any, /) -> Any:
    arguments = _arguments(error)
    listed = f"({arguments[0]!r})" if len(arguments) == 1 else repr(arguments)
    return type(error).__name__ + listed
