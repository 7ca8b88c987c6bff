"""What every other layer stands on: errors, limits, threads, files and compile policy."""
