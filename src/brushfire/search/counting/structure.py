"""Strong components and blocks, by depth-first searches that keep their own stacks."""

from brushfire.runtime.limits import Budget
from brushfire.search.counting.network import FAR, SOURCE, Network, paced


def strong_components(network: Network, budget: Budget) -> list[list[int]]:
    """Return the strong components that the source reaches, so ordered that arcs lead onward."""
    arcs = network.successors
    # Tarjan's method. A vertex's rank is its place among the open ones, from 1; FAR once closed.
    low = [0] * len(arcs)
    low[SOURCE] = 1
    unclosed = [SOURCE]
    stack = [(SOURCE, 1, iter(arcs[SOURCE]))]
    components = []
    for _ in paced(iter(stack.__len__, 0), budget):
        vertex, rank, afters = stack[-1]
        for after in afters:
            if not low[after]:
                unclosed.append(after)
                low[after] = len(unclosed)
                stack.append((after, len(unclosed), iter(arcs[after])))
                break
            low[vertex] = min(low[vertex], low[after])
        else:
            stack.pop()
            if low[vertex] < rank:
                parent = stack[-1][0]
                low[parent] = min(low[parent], low[vertex])
                continue
            components.append(sorted(unclosed[rank - 1 :]))
            del unclosed[rank - 1 :]
            for member in components[-1]:
                low[member] = FAR
    return components[::-1]


def block_chain(network: Network, budget: Budget) -> list[list[int]]:
    """Return the biconnected blocks that every path crosses, each from its way in to its way out.

    A path that strayed into any other block could only come back through a vertex it had used.
    """
    neighbours = network.neighbours(budget)
    rank, low, parent = ([0] * len(neighbours) for _ in range(3))
    rank[SOURCE] = low[SOURCE] = 1
    found = [SOURCE]
    stack = [(SOURCE, iter(neighbours[SOURCE]))]
    for _ in paced(iter(stack.__len__, 0), budget):
        vertex, others = stack[-1]
        for other in others:
            if not rank[other]:
                found.append(other)
                rank[other] = low[other] = len(found)
                parent[other] = vertex
                stack.append((other, iter(neighbours[other])))
                break
            low[vertex] = min(low[vertex], rank[other])
        else:
            stack.pop()
            low[parent[vertex]] = min(low[parent[vertex]], low[vertex])

    # Each vertex shares the list of the block that holds the tree edge above it, top vertex first.
    block_of: dict[int, list[int]] = {}
    for vertex in paced(found[1:], budget):
        above = parent[vertex]
        block_of[vertex] = [above] if low[vertex] >= rank[above] else block_of[above]
        block_of[vertex].append(vertex)

    chain = []
    way_out = network.sink
    while way_out != SOURCE:
        budget.check()
        way_in, *members = block_of[way_out]
        chain.append([way_in, *sorted(v for v in members if v != way_out), way_out])
        way_out = way_in
    return chain[::-1]
