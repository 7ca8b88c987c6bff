"""The `brushfire` command. Each subcommand is the function `command` in the module of its name."""

import importlib
import io
import os
import sys
import warnings
from collections.abc import Sequence
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperCommand, TyperGroup

import brushfire
from brushfire.cli.groups import spread
from brushfire.cli.output import Status, complain
from brushfire.render.text import printable
from brushfire.runtime.errors import BrushfireError, LimitReached

COMMANDS = {
    "run": "script",
    "jugs": "search.jugs",
    "solve": "search.solve",
    "explore": "search.explore",
    "check": "search.check",
    "game": "search.game",
    "explain": "search.explain",
    "field": "maps.field",
    "path": "maps.path",
    "zombies": "sims.zombies",
    "fire": "sims.fire",
    "life": "sims.life",
    "balls": "sims.balls",
    "course": "course",
    "studio": "studio",
}
"""The module of each subcommand, in the order of `--help`."""


def _with_bare_flags(parameters: list[Any]) -> list[Any]:
    """Keep Typer from writing `<bool>` beside options that take no value."""
    for parameter in parameters:
        if getattr(parameter, "is_flag", False):
            parameter.metavar = ""
    return parameters


class _Command(TyperCommand):
    def get_params(self, ctx: Any) -> list[Any]:
        return _with_bare_flags(super().get_params(ctx))


class _Group(TyperGroup):
    def get_params(self, ctx: Any) -> list[Any]:
        return _with_bare_flags(super().get_params(ctx))


def main() -> NoReturn:
    """Run the command line and exit with its status."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    warnings.formatwarning = lambda message, *_, **__: printable(f"brushfire: {message}\n")
    try:
        status = run(sys.argv[1:])
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader has all that it wants. Python would complain again on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = Status.DONE
    sys.exit(status)


def run(arguments: Sequence[str]) -> int:
    """Run one command and return its exit status."""
    try:
        _application(arguments)(list(arguments), prog_name="brushfire")
    except SystemExit as end:
        if isinstance(end.__context__, BrokenPipeError):
            raise end.__context__ from None
        return end.code if isinstance(end.code, int) else int(end.code is not None)
    except KeyboardInterrupt:
        return Status.INTERRUPTED
    except LimitReached as error:
        complain(error)
        return Status.LIMIT
    except MemoryError:
        complain("there is not enough memory for this")
        return Status.LIMIT
    except BrushfireError as error:
        complain(error)
        return Status.BAD_INPUT
    return Status.DONE


def _application(arguments: Sequence[str]) -> typer.Typer:
    """Build the parser, importing only the command that is asked for."""
    app = typer.Typer(
        cls=_Group,
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode="markdown",
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_root)
    for name in [name for name in COMMANDS if name in arguments[:1]] or COMMANDS:
        module = importlib.import_module(f"{__name__}.{COMMANDS[name]}")
        settings = getattr(module, "CONTEXT", None)
        app.command(name, cls=_Command, context_settings=settings)(spread(module.command))
    return app


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"brushfire {brushfire.__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Breadth-first search at native speed: puzzles, distance fields and simulations."""
