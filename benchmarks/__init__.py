"""brushfire and its peers, side by side: `python -m benchmarks [SUITE…]`."""
