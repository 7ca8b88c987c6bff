"""Many small random graphs in one set of tables, so that their rules are compiled once."""

import math
import random

import brushfire as bf

SIZE = 12


class World:
    """Graph `g` has the states from `g * SIZE`. Its heuristic is admissible, but not consistent."""

    def __init__(self, seed, prices, graphs=30):
        dice = random.Random(seed)
        self.graphs, count = graphs, graphs * SIZE
        self.table = table = [
            [
                (here - here % SIZE + dice.randrange(SIZE), dice.choice(prices or [1]), label)
                for label in range(dice.choice([0, 1, 2, 2, 3, 4]))
            ]
            for here in range(count)
        ]
        self.ends = ends = [dice.random() < 0.12 for _ in range(count)]
        self.scores = scores = [dice.randint(-9, 9) for _ in range(count)]
        self.starts = [
            [graph * SIZE + n for n in dice.choices(range(SIZE), k=dice.choice([1, 1, 2, 3]))]
            for graph in range(graphs)
        ]
        rests = [self.best_cost([here]) for here in range(count)]
        guesses = [
            dice.choice([math.inf, 3]) if rest is None else dice.choice([0, rest // 2, rest // 1])
            for rest in rests
        ]
        guesses = [float(guess) for guess in guesses]
        highest = [max(scores[s] for s in self.costs([here])) for here in range(count)]
        bounds = [most + dice.choice([0, 0, 4]) for most in highest]
        self.yields = "label, state, cost" if prices else "state, label"
        if prices:
            self.moves = lambda here: [(label, to, cost) for to, cost, label in table[here]]
        else:
            self.moves = lambda here: [(to, label) for to, _, label in table[here]]
        self.goal, self.heuristic = lambda here: ends[here], lambda here: guesses[here]
        self.score, self.bound = lambda here: scores[here], lambda here: bounds[here]

    def problem(self, graph, informed=False, goal=True):
        starts = self.starts[graph]
        return bf.Problem(
            bf.any_of(starts) if len(starts) > 1 else starts[0],
            self.moves,
            self.goal if goal else None,
            yields=self.yields,
            heuristic=self.heuristic if informed else None,
        )

    def costs(self, starts, max_moves=None):
        """Bellman and Ford: the least cost of each state, by ways of at most so many moves."""
        least = dict.fromkeys(starts, 0)
        for _ in range(SIZE if max_moves is None else max_moves):
            for here, spent in list(least.items()):
                for there, cost, _ in self.table[here]:
                    if spent + cost < least.get(there, math.inf):
                        least[there] = spent + cost
        return least

    def best_cost(self, starts, max_moves=None):
        costs = self.costs(starts, max_moves)
        return min((cost for state, cost in costs.items() if self.ends[state]), default=None)

    def layers(self, starts):
        found = [list(dict.fromkeys(starts))]
        while True:
            met = {state for layer in found for state in layer}
            following = (to for here in found[-1] for to, _, _ in self.table[here] if to not in met)
            if not (layer := list(dict.fromkeys(following))):
                return found
            found.append(layer)

    def paths(self, starts):
        """Every solution that repeats no state, with its cost, in the order of the moves."""

        def extend(path, spent):
            if self.ends[path[-1]]:
                yield path, spent
                return
            for there in dict.fromkeys(
                to for to, cost, _ in self.table[path[-1]] if cost < math.inf
            ):
                if there not in path:
                    cost = min(cost for to, cost, _ in self.table[path[-1]] if to == there)
                    yield from extend([*path, there], spent + cost)

        return [each for start in dict.fromkeys(starts) for each in extend([start], 0)]

    def verify(self, solution, graph, max_moves=None):
        """Require a real way, whose labels are those of the first cheapest moves."""
        assert solution.states[0] in self.starts[graph]
        assert solution.length <= (SIZE if max_moves is None else max_moves)
        taken = [
            min((move for move in self.table[here] if move[0] == there), key=lambda move: move[1])
            for here, there in zip(solution.states, solution.states[1:], strict=False)
        ]
        assert solution.labels == [label for _, _, label in taken]
        assert solution.steps == [str(label) for _, _, label in taken]
        assert solution.cost == sum(cost for _, cost, _ in taken)
