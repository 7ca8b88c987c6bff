"""Find the least tiring walk from any of three huts to a summit, by A*.

    python examples/mountain_route.py
    brushfire solve examples/mountain_route.py
    brushfire solve examples/mountain_route.py --weight 2

Each move comes with its name and its cost, and the heuristic is the effort on level ground.
"""

import brushfire as bf

MAP = """
0112234432
0123456543
1135677642
1246898531
0135797421
0024565310
0012343210
"""
HEIGHTS = [[int(digit) for digit in row] for row in MAP.split()]
HUTS, SUMMIT = [(0, 0), (6, 0), (6, 9)], (3, 5)
WAYS = {"north": (-1, 0), "south": (1, 0), "west": (0, -1), "east": (0, 1)}


def walk(cell):
    row, col = cell
    for way, (down, right) in WAYS.items():
        if 0 <= row + down < len(HEIGHTS) and 0 <= col + right < len(HEIGHTS[0]):
            climb = max(HEIGHTS[row + down][col + right] - HEIGHTS[row][col], 0)
            yield way, (row + down, col + right), 1 + climb * climb


def steps_to_go(cell):
    return abs(cell[0] - SUMMIT[0]) + abs(cell[1] - SUMMIT[1])


problem = bf.Problem(
    bf.any_of(HUTS), walk, SUMMIT, yields="label, state, cost", heuristic=steps_to_go
)

if __name__ == "__main__":
    route = bf.solve(problem)
    print(f"From the hut at {route.states[0]}: {', '.join(route.labels)}. Effort: {route.cost}.")
