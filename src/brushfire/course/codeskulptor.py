"""Stands in for the module by which programs ask the CodeSkulptor site for more time."""


def set_timeout(seconds: float) -> None:
    """Do nothing: a program on your own machine has no time limit.

    >>> set_timeout(20)
    """
