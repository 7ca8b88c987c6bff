"""Robots that gather ore to build robots, with Counter arithmetic."""

from collections import Counter

BLUEPRINT = {
    "ore": Counter(ore=2),
    "clay": Counter(ore=2),
    "glass": Counter(ore=2, clay=3),
}
start = (11, Counter(ore=1), Counter())


def moves(state):
    time, robots, stock = state
    if time == 0:
        return []
    options = [(time - 1, robots, stock + robots)]
    for kind, price in BLUEPRINT.items():
        if robots[kind] < 3 and all(stock[item] >= n for item, n in price.items()):
            options.append((time - 1, robots + Counter([kind]), stock - price + robots))
    return options


def key(state):
    time, robots, stock = state
    return (time, *(robots[k] for k in BLUEPRINT), *(stock[k] for k in BLUEPRINT))


def goal(state):
    return state[2]["glass"] >= 6
