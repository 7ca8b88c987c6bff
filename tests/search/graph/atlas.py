"""Many small random graphs in one table, so that their rules are compiled only once."""

import math
import random
from fractions import Fraction

import brushfire as bf

LABELS = 5
COSTS = {
    "ints": [1, 2, 3, 5],
    "free moves": [0, 0, 1, 2],
    "floats": [0.1, 0.2, 0.3, 0.30000000000000004, 0.5, 0.0],
    "ints and infinity": [1, 2, math.inf],
    "floats and infinity": [0.5, 1.0, math.inf],
    "floats of unlike size": [1e-40, 1e-20, 1.0, 1e20],
    "ints whose sums are huge": [1, 2**52, 2**52 + 1],
    "huge ints": [1, 10**30, 10**30 + 1],
    "fractions": [Fraction(1, 3), Fraction(2, 3), Fraction(1, 7), 1],
}
NEVER_COMPILED = ("huge ints", "fractions")


class Atlas:
    """A node is a number. `rows[node]` has its moves, as `(label, target, cost, flip)`.

    If it is `keyed`, a state is a node and a bit that no rule heeds, which some moves flip.
    """

    def __init__(self, count, costs=None, keyed=False, most_nodes=7, seed=0):
        rng = random.Random(seed)
        self.costs, self.keyed, self.starts = costs, keyed, []
        rows, marks, ends = [], [], []
        for _ in range(count):
            nodes = range(len(rows), len(rows) + rng.randint(1, most_nodes))
            degrees = rng.choice([(0, 1, 2), (1, 2, 2, 3), (0, 2, 3, 4), (1, 1, 2), (2, 3)])
            goes_forward, share = rng.random() < 0.2, rng.choice([0.15, 0.3])
            for node in nodes:
                onward = range(node, nodes.stop) if goes_forward else nodes
                targets = rng.choices(onward, k=rng.choice(degrees))
                prices = COSTS[costs] if costs else [1]
                rows.append(
                    tuple(
                        (rng.randrange(LABELS), target, rng.choice(prices), rng.randrange(2))
                        for target in targets
                    )
                )
                marks.append((rng.random() < share) + 2 * (rng.random() < 0.4))
                ends.append(rng.choice([1, -1, -1, 0]) if rng.random() < share else None)
            self.starts.append([nodes[0], *rng.choices(nodes, k=rng.choice([0, 0, 1, 2]))])
        self.rows = rows = tuple(rows)
        marks, ends = tuple(marks), tuple(ends)

        def node_of(state):
            return state[0] if keyed else state

        def after(state, target, flip):
            return (target, state[1] ^ flip) if keyed else target

        def labelled(state):
            for label, target, _, flip in rows[node_of(state)]:
                yield label, after(state, target, flip)

        def priced(state):
            for label, target, cost, flip in rows[node_of(state)]:
                yield label, after(state, target, flip), cost

        self.node_of, self.moves = node_of, priced if costs else labelled
        self.is_goal = lambda state: marks[node_of(state)] & 1
        self.asks = lambda state: marks[node_of(state)] & 2
        self.outcome = lambda state: ends[node_of(state)]

    def state(self, node):
        return (node, 0) if self.keyed else node

    def at_nodes(self, rule):
        return lambda node: rule(self.state(node))

    def problems(self):
        """Yield each graph's starts, and its problem."""
        for starts in self.starts:
            problem = bf.Problem(
                bf.any_of(map(self.state, starts)),
                self.moves,
                self.is_goal,
                yields="label, state, cost" if self.costs else "label, state",
                key=self.node_of if self.keyed else None,
            )
            yield list(dict.fromkeys(starts)), problem

    def arcs(self, loops="none"):
        """Return a function from a node to its `(label, target, cost)`, with some of the loops."""

        def arcs_from(node):
            return [
                (label, target, cost)
                for label, target, cost, flip in self.rows[node]
                if cost != math.inf
                if target != node or loops == "all" or (loops == "unequal" and self.keyed and flip)
            ]

        return arcs_from

    def assert_follows_the_rules(self, solution, starts):
        assert solution.states[0] in map(self.state, starts)
        steps = zip(solution.states, solution.labels, solution.states[1:], strict=False)
        assert len(solution.labels) == solution.length
        least = 0
        for before, label, after in steps:
            made = [move for move in self.moves(before) if move[:2] == (label, after)]
            least += min(move[2] if self.costs else 1 for move in made)
        assert solution.cost == least < math.inf
