"""The compiled engine: packed states in this process's memory.

A `Session` holds the compiled rules. The tables here, and the algorithms' kernels, know nothing of
any puzzle: they see rows of words, and call the rules by their addresses.
"""
