"""Shows a zombie apocalypse in the studio."""

from brushfire.course import display


def run_gui(simulation: object) -> None:
    """Show your own object, driven by its own methods, until Ctrl-C.

    >>> from brushfire.course import install, poc_zombie
    >>> install(gui=False)
    >>> run_gui(poc_zombie.Apocalypse(1, 3))
    [0, 0, 0]
    """
    display.show("zombies", simulation)
