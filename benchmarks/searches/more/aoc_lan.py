"""Advent of Code: the largest clique, by Bron and Kerbosch, in the algebra of sets of names."""
import random
import string
from collections import defaultdict
from itertools import combinations, product

random.seed(23)
names = ["".join(pair) for pair in product(string.ascii_lowercase, repeat=2)][:330]
data = "\n".join(f"{a}-{b}" for a, b in combinations(names, 2) if random.random() < 0.33)

G = defaultdict(set)
for line in data.splitlines():
    a, b = line.split("-")
    G[a].add(b)
    G[b].add(a)


def bron_kerbosch(R, P, X):
    if not P and not X:
        yield R
        return
    pivot = max(P | X, key=lambda v: len(G[v]))
    for v in P - G[pivot]:
        yield from bron_kerbosch(R | {v}, P & G[v], X & G[v])
        P.remove(v)
        X.add(v)


triangles = {tuple(sorted([a, b, c])) for a in G if a.startswith("c") for b in G[a] for c in G[a] & G[b]}
print(len(triangles))
cliques = [",".join(sorted(clique)) for clique in bron_kerbosch(set(), set(G), set())]
print(len(cliques), max(sorted(cliques), key=len))
