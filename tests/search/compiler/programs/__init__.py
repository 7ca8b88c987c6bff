"""Search programs in many people's styles, each with `start`, `moves` and perhaps more.

They stand for code that was written with no compiler in mind: do not change one to make it compile.
"""
