"""The engine that runs translated rules on packed states.

The user's rules become one native function that expands a batch of states (`expander`). The
searches are cached Numba kernels that know nothing of any puzzle and call it by its address.
"""
