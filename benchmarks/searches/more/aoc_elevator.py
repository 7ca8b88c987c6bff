"""Advent of Code: chips and generators in a lift, parsed with `re`, with combinations and Counter."""
import re
from collections import Counter, deque
from itertools import chain, combinations

INPUT = """\
Floor one has a tin generator, a tin microchip, a zinc generator, a neon generator, a gold generator and a gold microchip.
Floor two has a zinc microchip and a neon microchip.
Floor three has a lead generator, a lead microchip, an iron generator and an iron microchip.
Floor four has nothing.
"""


def parse(text):
    return [set(re.findall(r"(\w+) (generator|microchip)", line)) for line in text.strip().split("\n")]


def is_valid(floor):
    generators = {name for name, kind in floor if kind == "generator"}
    return not generators or all(name in generators for name, kind in floor if kind == "microchip")


def next_states(state):
    moves, lift, floors = state
    for load in chain(combinations(floors[lift], 2), combinations(floors[lift], 1)):
        for target in (lift + 1, lift - 1):
            if not 0 <= target < len(floors):
                continue
            new = floors.copy()
            new[lift] = new[lift].difference(load)
            new[target] = new[target].union(load)
            if is_valid(new[lift]) and is_valid(new[target]):
                yield moves + 1, target, new


def signature(state):
    _, lift, floors = state
    return lift, tuple(tuple(sorted(Counter(kind for _, kind in floor).items())) for floor in floors)


def solve(floors):
    seen = set()
    q = deque([(0, 0, floors)])
    while q:
        state = q.popleft()
        if not any(state[2][:-1]):
            return state[0]
        for nxt in next_states(state):
            if (key := signature(nxt)) not in seen:
                seen.add(key)
                q.append(nxt)


floors = parse(INPUT)
print(f"Part 1: {solve(floors)}")
floors[0] |= {("argon", "generator"), ("argon", "microchip")}
print(f"Part 2: {solve(floors)}")
