"""Breadth-first search in bulk, for spaces that outgrow one machine's memory.

Each layer is made in two passes. The first expands slices of the last layer and groups the
successors into buckets by a hash of their keys. The second takes a bucket at a time, and drops its
repeats and the states of earlier layers. Neither needs more than a slice or a bucket in memory, so
a store can run them on files (`engines.disk`) or as tasks on other machines (`engines.cluster`).
Those two build on this package, which knows neither; `engines.scale` joins them.
"""

from brushfire.search.engines.partitioned.search import Search
from brushfire.search.engines.partitioned.store import Store

__all__ = ["Search", "Store"]
