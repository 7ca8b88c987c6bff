"""Conway's Life and every other birth/survival rule, 64 cells to a machine word."""

from brushfire.sims.life.model import Life

__all__ = ["Life"]
