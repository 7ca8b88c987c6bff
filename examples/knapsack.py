"""Pack the most valuable load that weighs no more than 15 kilograms.

    python examples/knapsack.py
    brushfire solve examples/knapsack.py --maximize

A state is the next thing to decide on, and the weight and the value so far. The bound pretends that
things can be cut, which can only raise the value, so whole branches are never opened.
"""

import brushfire as bf

LIMIT = 15
# A name, a weight and a value.
THINGS = [
    ("map", 1, 9),
    ("water", 4, 20),
    ("stove", 3, 12),
    ("tent", 6, 22),
    ("rope", 2, 7),
    ("blanket", 5, 14),
    ("book", 1, 2),
]
THINGS.sort(key=lambda thing: thing[1] / thing[2])  # the bound needs the best bargains first


def decide(state):
    at, weight, value = state
    if at < len(THINGS):
        name, more_weight, more_value = THINGS[at]
        if weight + more_weight <= LIMIT:
            yield f"take the {name}", (at + 1, weight + more_weight, value + more_value)
        yield f"leave the {name}", (at + 1, weight, value)


def score(state):
    return state[2]


def bound(state):
    at, weight, value = state
    for _, more_weight, more_value in THINGS[at:]:
        part = min(more_weight, LIMIT - weight)
        weight, value = weight + part, value + more_value * part / more_weight
    return value


problem = bf.Problem((0, 0, 0), decide, yields="label, state")

if __name__ == "__main__":
    best = bf.maximize(problem, score, bound=bound)
    print(f"A value of {best.score}: {', '.join(best.labels)}.")
