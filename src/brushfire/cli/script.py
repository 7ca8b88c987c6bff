"""`brushfire run`: run a Python file, with its busy loops and calls at native speed."""

from pathlib import Path
from typing import Annotated

import typer

from brushfire.formats.reading import read_bytes

CONTEXT = {"allow_interspersed_args": False, "ignore_unknown_options": True}

_MOST_BYTES = 50_000_000


def command(
    file: Annotated[str, typer.Argument(metavar="FILE.py", help="The program to run.")],
    arguments: Annotated[
        list[str] | None, typer.Argument(metavar="[ARGS]...", help="The program's own arguments.")
    ] = None,
    report: Annotated[
        bool,
        typer.Option(
            "--report", help="Afterwards, say what ran natively and what did not, and why."
        ),
    ] = False,
) -> None:
    """Run a Python file as `python` would, with its busy loops and calls at native speed.

    For example: `brushfire run day17.py input.txt`.
    """
    from brushfire.regions.scripts import run_script

    if not (Path(file).is_fifo() or Path(file).is_char_device()):  # those can be read only once
        read_bytes(file, _MOST_BYTES)  # for its clear errors
    run_script(file, arguments or (), report)
