"""Ferry a wolf, a goat and a cabbage over a river, one at a time, so that nothing gets eaten.

python examples/wolf_goat_cabbage.py
brushfire solve examples/wolf_goat_cabbage.py --all --graph crossing.svg
"""

import brushfire as bf

NAMES = ("farmer", "wolf", "goat", "cabbage")
FARMER, WOLF, GOAT, CABBAGE = range(4)


def is_safe(banks):
    return banks[GOAT] == banks[FARMER] or banks[GOAT] not in (banks[WOLF], banks[CABBAGE])


def cross(banks):
    """A state is the bank, 0 or 1, that each of the four is on."""
    for passenger in (FARMER, WOLF, GOAT, CABBAGE):  # taking the farmer is going alone
        if banks[passenger] == banks[FARMER]:
            after = list(banks)
            after[FARMER] = after[passenger] = 1 - banks[FARMER]
            if is_safe(after):
                yield tuple(after)


def describe(before, after):
    way = "over" if after[FARMER] else "back"
    for passenger in (WOLF, GOAT, CABBAGE):
        if before[passenger] != after[passenger]:
            return f"take the {NAMES[passenger]} {way}"
    return f"row {way} alone"


def draw(banks):
    sides = [[NAMES[i][0] if banks[i] == bank else "." for i in range(4)] for bank in (0, 1)]
    return " ~~ ".join("".join(side) for side in sides)


problem = bf.Problem(
    start=(0, 0, 0, 0),
    moves=cross,
    goal=(1, 1, 1, 1),
    describe=describe,
    draw=draw,
    reversible=True,
)

if __name__ == "__main__":
    print(*bf.solve(problem).steps, sep="\n")
    print(bf.count_solutions(problem), "solutions in all")
