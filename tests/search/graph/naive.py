"""The answers by definition, for tiny graphs. `arcs(node)` lists `(label, target, cost)`."""

import math
from fractions import Fraction
from itertools import combinations, count


def depths(starts, arcs, max_moves=None):
    """Return the fewest moves to each node, in breadth-first order."""
    found, queue = dict.fromkeys(starts, 0), list(starts)
    for node in queue:
        for _, target, _ in arcs(node) if found[node] != max_moves else ():
            if target not in found:
                found[target] = found[node] + 1
                queue.append(target)
    return found


def edges(nodes, arcs):
    """Return the cost and the label of the first cheapest move for each pair."""
    found = {}
    for node in nodes:
        for label, target, cost in arcs(node):
            if cost < found.get((node, target), [math.inf])[0]:
                found[node, target] = cost, label
    return found


def relaxed(sources, pairs):
    """Return the exact least costs from some nodes, by Bellman and Ford's method."""
    least, before = dict.fromkeys(sources, 0), None
    while least != before:
        before = dict(least)
        for (one, other), cost in pairs.items():
            if one in least and least[one] + Fraction(cost) < least.get(other, math.inf):
                least[other] = least[one] + Fraction(cost)
    return least


def solutions(starts, arcs, is_goal):
    """Return the paths that repeat no node, and end at the first goal that they meet."""
    found, paths = [], [[start] for start in starts]
    for path in paths:
        if is_goal(path[-1]):
            found.append(path)
        else:
            onward = {target for _, target, _ in arcs(path[-1])} - {*path}
            paths += [[*path, target] for target in onward]
    return found


def is_fair(nodes, taken, arcs, fair, strongly_fair):
    """Judge a run that meets just these nodes, and takes just these labels, again and again."""
    for name, combine in (fair, set.intersection), (strongly_fair, set.union):
        if name:
            owed = combine(*({name(label) for label, _, _ in arcs(node)} for node in nodes))
            if owed - {None} - set(map(name, taken)):
                return False
    return True


def last_resorts(nodes, arcs, fair, strongly_fair):
    """Return those of some nodes where a fair run can end, or that it can meet for ever."""
    found = {node for node in nodes if not arcs(node)}
    for size in range(1, len(nodes) + 1):
        for some in combinations(nodes, size):
            inner = {node: [arc for arc in arcs(node) if arc[1] in some] for node in some}
            if all(inner.values()) and all(len(depths([e], inner.get)) == size for e in some):
                taken = [label for each in inner.values() for label, _, _ in each]
                if is_fair(some, taken, arcs, fair, strongly_fair):
                    found.update(some)
    return found


def shortest_way_in(starts, nodes, arcs, asks, answers, fair, strongly_fair):
    """Return after how few moves a fair run can wait in vain. Without `asks`, starts do."""
    traps = last_resorts([e for e in nodes if not answers(e)], arcs, fair, strongly_fair)
    now = {(node, (not asks or bool(asks(node))) and not answers(node)) for node in starts}
    for moves in range(2 * len(nodes)):
        if any(waits and node in traps for node, waits in now):
            return moves
        now = {
            (target, bool(waits or (asks and asks(target))) and not answers(target))
            for node, waits in now
            for _, target, _ in arcs(node)
            if target in nodes
        }
    return None


def game_values(nodes, arcs, outcome):
    """Return `(value, length)`, by asking who can force the end within 0, 1, 2… moves."""
    ends = {node: outcome(node) for node in nodes if outcome(node) is not None}
    known = {node: (value, 0) for node, value in ends.items() if value}
    known |= {node: (-1, 0) for node in nodes if node not in ends and not arcs(node)}
    for length in count(1):
        new = {}
        for node in set(nodes) - {*known} - {*ends}:
            values = {known.get(target, [0])[0] for _, target, _ in arcs(node)}
            if -1 in values or values == {1}:
                new[node] = 1 if -1 in values else -1, length
        if not new:
            break
        known |= new
    return {node: known.get(node, (0, None)) for node in nodes}
