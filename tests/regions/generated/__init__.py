"""Random programs with effects, sharing, exceptions and output, compared with CPython."""
