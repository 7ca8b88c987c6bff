"""Problems that several tests share, written as a user would write them."""

import brushfire as bf

CAPACITY = (8, 5, 3)


def pour(jugs):
    for i in range(3):
        for j in range(3):
            amount = min(jugs[i], CAPACITY[j] - jugs[j])
            if i != j and amount > 0:
                after = list(jugs)
                after[i] -= amount
                after[j] += amount
                yield tuple(after)


WINE = bf.Problem(start=(8, 0, 0), moves=pour, goal=(4, 4, 0))

# OEIS A089473
EIGHT_PUZZLE_LAYERS = [
    *(1, 2, 4, 8, 16, 20, 39, 62, 116, 152, 286, 396, 748, 1024, 1893, 2512, 4485, 5638, 9529),
    *(10878, 16993, 17110, 23952, 20224, 24047, 15578, 14560, 6274, 3910, 760, 221, 2),
]
# CayleyPy's pancake_cayley_growth.csv
NINE_PANCAKE_LAYERS = [1, 8, 56, 391, 2278, 10666, 38015, 93585, 132697, 79379, 5804]


def sliding(rows, columns, **options):
    def slide(board):
        blank = board.index(0)
        row, column = divmod(blank, columns)
        for down, right in ((-1, 0), (1, 0), (0, -1), (0, 1)):
            if 0 <= row + down < rows and 0 <= column + right < columns:
                tile = blank + down * columns + right
                after = list(board)
                after[blank], after[tile] = after[tile], after[blank]
                yield tuple(after)

    return bf.Problem(tuple(range(rows * columns)), slide, **options)


def pancakes(size, **options):
    def flip(stack):
        return [stack[:k][::-1] + stack[k:] for k in range(2, size + 1)]

    return bf.Problem(tuple(range(size)), flip, **options)


def lattice(size, **options):
    def step(cell):
        row, column = cell
        for after in ((row + 1, column), (row, column + 1), (row - 1, column), (row, column - 1)):
            if 0 <= after[0] < size and 0 <= after[1] < size:
                yield after

    return bf.Problem((0, 0), step, **options)


def scrambler(size, **options):
    """One-way moves that reach every number below `size`, in a few wide layers."""
    return bf.Problem(0, lambda n: ((n + 1) % size, n * 7 % size, (n * n + 3) % size), **options)


def random_graph(dice, reversible=False, costs=None):
    """A small problem in tables, with repeated moves and moves to the state itself."""
    size = dice.randint(1, 8)
    table = [[dice.randrange(size) for _ in range(dice.randint(0, 4))] for _ in range(size)]
    for here in range(size if reversible else 0):
        for there in list(table[here]):
            table[there].insert(dice.randint(0, len(table[there])), here)
    prices = [[dice.choice(costs or [1]) for _ in range(size)] for _ in range(size)]
    goals = set(dice.sample(range(size), dice.randint(1, min(size, 2))))
    return bf.Problem(
        0,
        lambda state: table[state],
        min(goals) if len(goals) == 1 else lambda state: state in goals,
        cost=(lambda before, after: prices[before][after]) if costs else None,
        reversible=reversible,
    )


def goal_test(problem):
    return problem.goal if callable(problem.goal) else lambda state: state == problem.goal


def late_jump(state):
    """Stays small for a long time, and then needs many more bits, negative ones too."""
    a, b = state
    if b == 0:
        yield from (((a * 5 + 1) % 1500, 0), ((a + 1) % 1500, 0))
    if a == 1400 or 0 < abs(b) < 2**58:
        yield (-a if b == 0 else a, b * -1000 or 1)


def leaves_the_permutations(state):
    yield from (state[1:] + state[:1], state[1::-1] + state[2:])
    if state == (1, 0, 6, 5, 4, 3, 2):
        yield (1, 1, 1, 1, 1, 1, 0)


def trapdoor(door, landing, size=24):
    """A lattice of two-way moves, and a single one-way move from `door` back to `landing`."""
    step = lattice(size).moves
    return bf.Problem((0, 0), lambda c: [*step(c), landing if c == door else c], (size - 1,) * 2)


def many_words(state):
    for at in (0, 13, 39):
        yield (
            *state[:at],
            (state[at] * 3 + state[at - 1] + 2**40) % 2**41 % 7 * 2**50 - 9,
            *state[at + 1 :],
        )


STEP = lattice(30).moves
PROBLEMS = {
    "sliding": sliding(2, 3, goal=(5, 4, 0, 2, 1, 3)),
    "reversible sliding": sliding(2, 3, goal=(5, 4, 0, 2, 1, 3), reversible=True),
    "pancakes": pancakes(6, goal=(1, 3, 5, 0, 2, 4), reversible=True),
    "lattice": lattice(40, goal=(30, 39), reversible=True),
    "walls": bf.Problem(
        (0, 1),
        lambda c: [a for a in STEP(c) if (a[0] * 7 + a[1] * 3) % 11],
        (29, 28),
        reversible=True,
    ),
    "one way": scrambler(3001, goal=lambda n: n % 1000 == 999),
    "late jump": bf.Problem((0, 0), late_jump, lambda s: s[1] > 2**55),
    "late jump with costs": bf.Problem(
        (0, 0), late_jump, (-1400, 10**12), cost=lambda a, b: b[0] % 3 / 4
    ),
    "not all permutations": bf.Problem(
        tuple(range(7)), leaves_the_permutations, (0, 1, 1, 1, 1, 1, 1)
    ),
    "many words": bf.Problem((5,) * 40, many_words, lambda s: s[0] == s[13] == s[39] > 5),
    "many moves": bf.Problem(0, lambda n: range(n, min(2 * n + 2, 400)), 399),
    "symmetry": lattice(40, goal=(35, 3), key=lambda c: (min(c), max(c)), reversible=True),
    "wide integers": bf.Problem(
        2**70, lambda n: [n + 1, n + 7] if n < 2**70 + 500 else [], 2**70 + 99
    ),
    "overflow": bf.Problem(
        (1, 0),
        lambda s: [(s[0] * -3, s[1]), (s[0], (s[1] + 1) % 5)][abs(s[0]) > 2**90 :],
        (3**50, 4),
    ),
}
