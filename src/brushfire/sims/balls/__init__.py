"""Equal discs in a box, and the search for those that touch."""

from brushfire.sims.balls.model import Balls
from brushfire.sims.balls.pairs import colliding_pairs

__all__ = ["Balls", "colliding_pairs"]
