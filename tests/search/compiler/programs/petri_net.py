"""A Petri net of transition objects, made by a factory and bound with partial."""

from dataclasses import dataclass
from functools import partial


@dataclass
class Transition:
    name: str
    takes: dict
    gives: dict

    def enabled(self, marking):
        return all(marking.get(place, 0) >= n for place, n in self.takes.items())

    def fire(self, marking):
        result = dict(marking)
        for place, n in self.takes.items():
            result[place] -= n
        for place, n in self.gives.items():
            result[place] = result.get(place, 0) + n
        return frozenset((place, n) for place, n in result.items() if n > 0)


def philosophers(count):
    for i in range(count):
        left, right = f"fork{i}", f"fork{(i + 1) % count}"
        yield Transition(f"left{i}", {f"think{i}": 1, left: 1}, {f"wait{i}": 1})
        yield Transition(f"right{i}", {f"wait{i}": 1, right: 1}, {f"eat{i}": 1})
        yield Transition(f"done{i}", {f"eat{i}": 1}, {f"think{i}": 1, left: 1, right: 1})


def step(net, state):
    marking = dict(state)
    return [t.fire(marking) for t in net if t.enabled(marking)]


start = frozenset((f"{place}{i}", 1) for place in ("think", "fork") for i in range(8))
moves = partial(step, list(philosophers(8)))
