"""Layers in a folder, each of them a checkpoint. `docs/scale.md` describes the format."""

from brushfire.search.engines.disk.store import Disk

__all__ = ["Disk"]
