"""Breadth-first search in bulk, for spaces that outgrow one machine's memory.

Each layer is made in two passes. The first expands slices of the last layer and groups the
successors into buckets by a hash of their keys. The second takes a bucket at a time, and drops its
repeats and the states of earlier layers. Neither needs more than a slice or a bucket in memory, so
a store can run them on files (`engines.disk`) or as tasks on other machines (`engines.cluster`).
"""

from brushfire.search.engines.partitioned.tasks import explore, solve

__all__ = ["explore", "solve"]
