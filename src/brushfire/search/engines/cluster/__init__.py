"""Layers in the memory of Dask's workers.

Every piece is the result of a plain, deterministic task. So Dask can spill it, move it, and compute
it again from the tasks before it when a worker is lost.
"""

from brushfire.search.engines.cluster.connection import connect
from brushfire.search.engines.cluster.store import Cluster

__all__ = ["Cluster", "connect"]
