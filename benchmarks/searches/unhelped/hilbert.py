"""Gaussian elimination in Fractions."""
from fractions import Fraction

N = 55
rows = [[Fraction(1, i + j + 1) for j in range(N)] + [Fraction(1)] for i in range(N)]
for i in range(N):
    rows[i] = [value / rows[i][i] for value in rows[i]]
    for k in range(N):
        if k != i:
            factor = rows[k][i]
            rows[k] = [a - factor * b for a, b in zip(rows[k], rows[i])]
print(sum(row[-1] for row in rows), rows[-1][-1])
