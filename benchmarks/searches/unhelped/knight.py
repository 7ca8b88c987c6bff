"""A search that ends at about the time when compiling it would have begun to pay."""
from collections import deque

SIZE = 260
JUMPS = [(1, 2), (2, 1), (-1, 2), (-2, 1), (1, -2), (2, -1), (-1, -2), (-2, -1)]

steps, queue = {(0, 0): 0}, deque([(0, 0)])
while queue:
    x, y = queue.popleft()
    for dx, dy in JUMPS:
        there = x + dx, y + dy
        if 0 <= there[0] < SIZE and 0 <= there[1] < SIZE and there not in steps:
            steps[there] = steps[x, y] + 1
            queue.append(there)
print(max(steps.values()), sum(steps.values()))
