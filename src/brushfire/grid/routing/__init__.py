"""Searching from one start to one goal, on a network's flat arrays."""
