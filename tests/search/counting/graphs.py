"""Graphs to count, as (successors, is_goal)."""

from itertools import permutations


def graph_of(start, moves, is_goal):
    states, number, successors = [start], {start: 0}, []
    for state in states:
        afters = [] if is_goal(state) else [a for a in dict.fromkeys(moves(state)) if a != state]
        for after in afters:
            if after not in number:
                number[after] = len(states)
                states.append(after)
        successors.append([number[after] for after in afters])
    return successors, [is_goal(state) for state in states]


def lattice(height, width, steps=((0, 1), (1, 0), (0, -1), (-1, 0))):
    def moves(cell):
        cells = [(cell[0] + down, cell[1] + right) for down, right in steps]
        return [(row, col) for row, col in cells if 0 <= row < height and 0 <= col < width]

    return graph_of((0, 0), moves, lambda cell: cell == (height - 1, width - 1))


def hanoi(discs):
    def moves(pegs):
        for disc, peg in enumerate(pegs):
            if peg not in pegs[:disc]:
                for other in {0, 1, 2} - {*pegs[:disc]}:
                    yield (*pegs[:disc], other, *pegs[disc + 1 :])

    return graph_of((0,) * discs, moves, lambda pegs: pegs == (2,) * discs)


def jugs(capacities, start, goal, tap=False):
    def moves(amounts):
        for i, j in permutations(range(len(amounts)), 2):
            poured = min(amounts[i], capacities[j] - amounts[j])
            yield tuple(a - poured * (k == i) + poured * (k == j) for k, a in enumerate(amounts))
            if tap:
                yield from ((*amounts[:i], a, *amounts[i + 1 :]) for a in (0, capacities[i]))

    def is_goal(amounts):
        return all(wanted in (None, amount) for wanted, amount in zip(goal, amounts, strict=True))

    return graph_of(start, moves, is_goal)


def complete(size):
    return graph_of(0, lambda _: range(size), lambda vertex: vertex == size - 1)


def random_graph(chance, most=13):
    """Symmetric, directed or mixed; loose or strung out; with any number of goals."""
    size = chance.randint(2, most)
    two_way = chance.choice([0, 0.5, 0.9, 1, 1])
    reach = chance.choice([2, 3, size, size])
    arcs = [set() for _ in range(size)]
    for _ in range(int(size * chance.uniform(1, 3.5))):
        u = chance.randrange(size)
        v = u + chance.randint(-reach, reach)
        if u != v and 0 <= v < size:
            arcs[u].add(v)
            if chance.random() < two_way:
                arcs[v].add(u)
    goals = {size - 1, *chance.choices(range(1, size), k=chance.choice([0, 0, 1, 3]))}
    successors = [
        [] if u in goals else chance.sample(sorted(vs), len(vs)) for u, vs in enumerate(arcs)
    ]
    return successors, [vertex in goals for vertex in range(size)]
