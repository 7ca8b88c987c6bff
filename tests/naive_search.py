"""Slow, obvious oracles for searches over states."""

from fractions import Fraction
from itertools import pairwise


def breadth_layers(start, moves, key=lambda state: state):
    layers, seen = [[start]], {key(start)}
    while True:
        layer = []
        for state in layers[-1]:
            for after in moves(state):
                if key(after) not in seen:
                    seen.add(key(after))
                    layer.append(after)
        if not layer:
            return layers
        layers.append(layer)


def path_cost(path, cost):
    return sum(Fraction(cost(*move)) if cost else 1 for move in pairwise(path))


def ordered_solutions(start, moves, is_goal, cost=None, shortest=False, max_moves=None):
    """Walk every path in the order of the moves, and sort stably by cost and length."""

    def walk(path):
        if is_goal(path[-1]):
            yield path
        elif max_moves is None or len(path) <= max_moves:
            for after in dict.fromkeys(moves(path[-1])):
                if after not in path:
                    yield from walk([*path, after])

    paths = sorted(walk([start]), key=lambda path: (path_cost(path, cost), len(path)))
    best = [path for path in paths if path_cost(path, cost) == path_cost(paths[0], cost)]
    return best if shortest else paths


def least_costs(start, moves, cost):
    """Relax every move until nothing improves."""
    least, changed = {start: 0}, True
    while changed:
        changed = False
        for state in list(least):
            for after in moves(state):
                offer = least[state] + Fraction(cost(state, after)) if after != state else None
                if offer is not None and (after not in least or offer < least[after]):
                    least[after], changed = offer, True
    return least
