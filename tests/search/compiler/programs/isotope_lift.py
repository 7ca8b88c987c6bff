"""Chips and generators in a lift: a list of sets of strings, and a key for symmetry."""

from itertools import combinations

start = (0, [{"CoG", "CoM", "PuG", "RuG"}, {"PuM", "RuM"}, {"SrG", "SrM"}, set()])


def safe(floor):
    generators = {item[:-1] for item in floor if item.endswith("G")}
    return not generators or all(item[:-1] in generators for item in floor if item[-1] == "M")


def moves(state):
    lift, floors = state
    loads = list(combinations(floors[lift], 2)) + list(combinations(floors[lift], 1))
    for to in (lift + 1, lift - 1):
        if 0 <= to < len(floors):
            for load in loads:
                new = [floor.copy() for floor in floors]
                new[lift].difference_update(load)
                new[to].update(load)
                if safe(new[lift]) and safe(new[to]):
                    yield to, new


def key(state):
    lift, floors = state
    where = {item: n for n, floor in enumerate(floors) for item in floor}
    return lift, tuple(
        sorted((n, where[item[:-1] + "G"]) for item, n in where.items() if "M" in item)
    )


def goal(state):
    return not any(state[1][:-1])
