"""A breadth-first front of fire: a model for teaching and games, not for forecasts."""

from brushfire.sims.wildfire.model import Wildfire
from brushfire.sims.wildfire.probability import burn_probability

__all__ = ["Wildfire", "burn_probability"]
