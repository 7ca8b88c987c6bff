"""The breadth-first frontier.

States are met in the order of the roots and then of `moves`, and a state's parent is the first that
gave it. That holds in both engines, on any number of threads. No layer lies beyond `max_moves`.
"""

from enum import Enum, auto


class Keep(Enum):
    """Which states a search holds on to."""

    PARENTS = auto()  # all, and the way to each
    STATES = auto()  # all
    KEYS = auto()  # the newest layers, and the keys of all
    LAST_LAYERS = auto()  # the newest layers, which is enough where moves can be undone
