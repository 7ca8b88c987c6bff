"""A loop whose time is all in NumPy's calls."""
import numpy as np

cells = np.random.default_rng(5).integers(0, 2, (400, 400), dtype=np.uint8)
for generation in range(600):
    around = sum(np.roll(cells, (r, c), (0, 1)) for r in (-1, 0, 1) for c in (-1, 0, 1))
    cells = ((around == 3) | (cells == 1) & (around == 4)).astype(np.uint8)
print(cells.sum())
