"""A tiny search: the wolf, the goat and the cabbage."""
from collections import deque

ALL = frozenset(["farmer", "wolf", "goat", "cabbage"])


def is_safe(bank):
    return "farmer" in bank or not ({"wolf", "goat"} <= bank or {"goat", "cabbage"} <= bank)


queue, seen = deque([(ALL, [])]), {ALL}
while queue:
    near, crossings = queue.popleft()
    if not near:
        print(crossings)
        break
    for cargo in sorted(near if "farmer" in near else ALL - near):
        after = near ^ {"farmer", cargo}
        if after not in seen and is_safe(after) and is_safe(ALL - after):
            seen.add(after)
            queue.append((after, crossings + [cargo]))
