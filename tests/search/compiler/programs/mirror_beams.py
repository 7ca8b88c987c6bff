"""Beams among mirrors: complex numbers, a dict for the grid, and match."""

import random

random.seed(16)
text = "\n".join("".join(random.choices("./\\|-", [12, 1, 1, 2, 2], k=50)) for _ in range(50))
grid = {x + y * 1j: c for y, line in enumerate(text.splitlines()) for x, c in enumerate(line)}
start = (25 + 25j, 1 + 0j)


def moves(beam):
    p, d = beam
    match grid[p]:
        case "|" if d.real:
            ds = [1j, -1j]
        case "-" if d.imag:
            ds = [1, -1]
        case "/":
            ds = [-complex(d.imag, d.real)]
        case "\\":
            ds = [complex(d.imag, d.real)]
        case _:
            ds = [d]
    return [(p + e, complex(e)) for e in ds if p + e in grid]
