"""The allocator's slow path and the collector. They are compiled once, apart from any program."""
