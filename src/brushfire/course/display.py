"""What the three `run_gui` functions do."""

from dataclasses import dataclass
from typing import Literal

from brushfire.runtime.errors import InvalidInput


@dataclass
class Options:
    """Set by `install`, because a learner's call of `run_gui` has no way to pass them."""

    is_on: bool = True
    port: int | None = None
    browser: bool = True
    is_quiet: bool = False  # while a class is checked, not even its `__str__` is called


options = Options()


def show(kind: Literal["zombies", "wildfire", "life"], simulation: object) -> None:
    """Show a learner's object in the studio until Ctrl-C, or print it if the GUI is off."""
    if isinstance(simulation, type):
        name = simulation.__name__
        raise InvalidInput(f"run_gui needs an object, not the class: write run_gui({name}(30, 40))")
    if options.is_on:
        from brushfire.course.advice import advice
        from brushfire.studio import show_learner

        show_learner(kind, simulation, port=options.port, browser=options.browser, advise=advice)
    elif not options.is_quiet:
        print(simulation)
