"""Layers in the memory of Dask's workers.

Every piece is the result of a plain, deterministic task, so Dask can spill it, move it and retry
it. Now and then the pieces are cut loose from the tasks that made them, which the scheduler would
otherwise keep for good. If one is lost after that, the search starts again.
"""

from brushfire.search.engines.cluster.connection import connect
from brushfire.search.engines.cluster.store import Cluster

__all__ = ["Cluster", "connect"]
