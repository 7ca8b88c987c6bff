"""Counts by walking from the source, and merging the walks that have the same future."""

from collections import defaultdict

from brushfire.runtime.limits import Budget
from brushfire.search.counting.network import SOURCE, Attempt, Network, Tally, paced

_BATCH = 500


def count_by_remainders(network: Network, budget: Budget) -> Attempt:
    """Tally a network that has no limit.

    A walk's future depends only on its remainder: the unused vertices that it can still reach. A
    remainder is a bit set and shrinks with each move, so the largest are taken first.
    """
    sink, labels = network.sink, network.labels
    size = sink + 1
    width = 1 + size // 1000  # the effort of one operation on a set
    yield size * width  # setting up is quadratic, so a rival may finish first
    if width > 1:
        budget.reserve(size * size // 7)
    onward = [sum(1 << v for v in afters) for afters in paced(network.successors, budget)]

    tally: Tally = defaultdict(int)
    waiting: list[dict[tuple[int, int, int], int]] = [defaultdict(int) for _ in range(size)]
    waiting[-1][SOURCE, (1 << size) - 2, 0] = 1
    effort = 0
    while waiting:
        for (vertex, remainder, label), count in waiting.pop().items():
            for after in network.successors[vertex]:
                if not remainder >> after & 1:
                    continue
                marked = label + labels.get((vertex, after), 0)
                if after == sink:
                    tally[marked, 0] += count
                    continue
                allowed = remainder ^ (1 << after)
                unreached, edge = allowed, onward[after] & allowed
                while edge and (unreached := unreached & ~edge):
                    last = edge.bit_length() - 1
                    edge ^= 1 << last | onward[last] & unreached
                    effort += width
                reached = allowed ^ unreached
                if reached >> sink:
                    waiting[reached.bit_count()][after, reached, marked] += count
                effort += 3
                if effort >= _BATCH:
                    yield effort
                    effort = 0
    return tally


def count_by_trails(network: Network, to_sink: list[int]) -> Attempt:
    """Tally a network that has a limit, one move at a time.

    A walk remembers only its trail: the used vertices from which the sink is still near enough to
    be worth a visit. Under a tight limit trails are short, however wide the network is.
    """
    sink, labels, limit = network.sink, network.labels, network.limit or 0
    tally: Tally = defaultdict(int)
    walks: dict[tuple[int, tuple[int, ...], int], int] = {(SOURCE, (), 0): 1}
    effort = 0
    for moves in range(1, min(limit, sink) + 1):
        left = limit - moves
        longer: dict[tuple[int, tuple[int, ...], int], int] = defaultdict(int)
        for (vertex, trail, label), count in walks.items():
            kept = tuple(sorted(used for used in (*trail, vertex) if to_sink[used] < left))
            for after in network.successors[vertex]:
                if to_sink[after] <= left and after not in trail:
                    marked = label + labels.get((vertex, after), 0)
                    if after == sink:
                        tally[marked, moves] += count
                    else:
                        longer[after, kept, marked] += count
            effort += (4 + len(network.successors[vertex])) * (1 + len(trail) // 16)
            if effort >= _BATCH:
                yield effort
                effort = 0
        walks = longer
    return tally
