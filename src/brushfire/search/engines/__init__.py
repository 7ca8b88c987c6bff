"""Where searches run: in Python, natively in memory, on disk or on a cluster."""
