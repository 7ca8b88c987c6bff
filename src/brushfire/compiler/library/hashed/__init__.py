"""Dicts, sets and their kin, which share one hash table."""

from brushfire.compiler.library.hashed import counters, dicts, importers, sets, views

__all__ = ["counters", "dicts", "importers", "sets", "views"]
