"""What the three `run_gui` functions do."""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

from brushfire.runtime.errors import InvalidInput


@dataclass
class Options:
    """Set by `install`, because a learner's call of `run_gui` has no way to pass them."""

    is_on: bool = True
    port: int | None = None
    browser: bool = True
    is_quiet: bool = False  # while a class is checked, not even its `__str__` is called
    path: Path | None = None  # of the program, if `brushfire course` is running it
    run_again: Callable[[], None] = lambda: None


options = Options()
_is_rerun = ContextVar("is_rerun", default=False)


class _Reached(BaseException):
    """Ends a rerun at its `run_gui`. The program's own `except Exception` lets it by."""

    def __init__(self, kind: str, simulation: object) -> None:
        self.kind, self.simulation = kind, simulation


def show(kind: Literal["zombies", "wildfire", "life"], simulation: object) -> None:
    """Show a learner's object in the studio until Ctrl-C, or print it if the GUI is off."""
    if isinstance(simulation, type):
        name = simulation.__name__
        raise InvalidInput(f"run_gui needs an object, not the class: write run_gui({name}(30, 40))")
    if _is_rerun.get():
        raise _Reached(kind, simulation)
    if options.is_on:
        from brushfire.course.advice import advice
        from brushfire.studio import show_learner

        show_learner(
            kind,
            simulation,
            port=options.port,
            browser=options.browser,
            advise=advice,
            path=options.path,
            read=partial(_made_anew, kind),
        )
    elif not options.is_quiet:
        print(simulation)


def _made_anew(kind: str) -> object:
    """Run the program again, as far as its call of `run_gui`, and return what that is given."""
    from brushfire.course.advice import advice

    token = _is_rerun.set(True)
    try:
        options.run_again()
    except _Reached as reached:
        if reached.kind == kind:
            return reached.simulation
        raise InvalidInput(
            f"your program now shows {reached.kind}, not {kind}: stop it, and run it again"
        ) from None
    except Exception as error:
        for line in advice(error):
            error.add_note(line)
        raise
    finally:
        _is_rerun.reset(token)
    raise InvalidInput("your program now ends without calling run_gui")
