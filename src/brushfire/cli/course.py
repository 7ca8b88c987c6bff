"""`brushfire course`: run or check a program written for Principles of Computing."""

import textwrap
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from brushfire.cli.maps.options import EncodingOption
from brushfire.cli.output import JsonOption, Status, print_json, say
from brushfire.runtime.errors import InvalidInput

if TYPE_CHECKING:
    from brushfire.course.check import Report

_KEYS = ("kind", "message", "scene", "expected", "happened")


def command(
    file: Annotated[str, typer.Argument(metavar="FILE.py", help="The learner's program.")],
    check: Annotated[
        bool, typer.Option("--check", help="Test the file's zombie class against the rules.")
    ] = False,
    no_gui: Annotated[
        bool, typer.Option("--no-gui", help="Make `run_gui` print the grid and return.")
    ] = False,
    port: Annotated[
        int | None, typer.Option(metavar="N", help="The studio's port, for `run_gui`.")
    ] = None,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Serve the studio without opening a browser.")
    ] = False,
    python2: Annotated[
        bool,
        typer.Option("--python2", help="Take the file for Python 2, even if nothing shows it."),
    ] = False,
    encoding: EncodingOption = None,
    as_json: JsonOption = False,
) -> None:
    """Run a Principles of Computing program, with its `poc_*` modules importable."""
    if check:
        from brushfire.course.check import check_file

        report = check_file(file, python2, encoding)
        if as_json:
            document = asdict(report)
            document["faults"] = [{key: each[key] for key in _KEYS} for each in document["faults"]]
            print_json({"correct": not report.faults, **document})
        else:
            _show(report, file)
        raise typer.Exit(Status.NO_SOLUTION if report.faults else Status.DONE)
    if as_json:
        raise InvalidInput("--json goes with --check: a program prints what it likes")

    from brushfire.course import install
    from brushfire.course.running import run_file

    install(gui=not no_gui, port=port, browser=not no_browser)
    run_file(file, python2, encoding)


def _show(report: "Report", file: str) -> None:
    subject = f"{report.name} in {file}" if report.name else file
    count = len(report.faults)
    if not count:
        say(f"{subject} follows the rules on all {report.grids} grids.")
        return
    say(f"{subject} has {count} fault{'s' * (count > 1)}.")
    for number, fault in enumerate(report.faults, 1):
        say(f"\n{number}. {textwrap.indent(fault.message, '   ').lstrip()}")
        if fault.scene:
            say(textwrap.indent("\n".join(["", *fault.drawing()]), "   "))
    if any(fault.scene for fault in report.faults):
        say("\n# is a wall, Z a zombie and H a human. A cell is (row, col), from the top left.")
