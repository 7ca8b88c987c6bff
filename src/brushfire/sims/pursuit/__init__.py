"""Humans flee and zombies stalk, each by the other's distance field."""

from brushfire.sims.pursuit.model import Pursuit

__all__ = ["Pursuit"]
