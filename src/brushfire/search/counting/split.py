"""Cuts a network into parts that are counted apart, and joins their tallies.

A path never returns to a strong component that it has left, nor to the near side of a cut vertex.
"""

from dataclasses import replace

from brushfire.search.counting.network import FAR, SOURCE, Job, Network, Tally, distances, paced
from brushfire.search.counting.race import count_block
from brushfire.search.counting.structure import block_chain, strong_components

# A block loses the arcs into its way in, so it may fall into components again, and so on inward.
_DEEPEST = 12

# The arcs that leave a component from one vertex: where each leads, and its label.
_Exits = tuple[tuple[int, int], ...]


def count_paths(network: Network, job: Job) -> Tally:
    """Tally the simple paths of a network. Arcs into its sink may be repeated."""
    network = network.trimmed(job.budget)
    if network.limit is not None and network.limit >= network.sink:
        network = replace(network, limit=None)
    return _across_components(network, strong_components(network, job.budget), job, 0)


def _across_components(
    network: Network, components: list[list[int]], job: Job, depth: int
) -> Tally:
    """Carry tallies from the source through each strong component in turn."""
    limit, stride = network.limit or 0, network.stride
    to_sink = network.distances_to_sink(job.budget) if stride else [0] * len(network.successors)
    arriving: dict[int, Tally] = {SOURCE: {(0, 0): 1}}
    for members in components:
        if members == [network.sink]:
            break
        entries = {vertex: arriving.pop(vertex) for vertex in members if vertex in arriving}
        if not entries:
            continue
        if len(members) == 1:
            leaving = {_exits(network, members[0], set()): entries[members[0]]}
        else:
            leaving = _through_component(network, members, entries, to_sink, job, depth)
        for exits, tally in leaving.items():
            for after, label in exits:
                job.budget.check()
                onward = arriving.get(after, {})
                _add_product(onward, {(label, stride): 1}, tally, limit - to_sink[after], job)
                if onward:
                    arriving[after] = onward
    return arriving.get(network.sink, {})


def _exits(network: Network, vertex: int, inside: set[int]) -> _Exits:
    afters = sorted(after for after in network.successors[vertex] if after not in inside)
    return tuple((after, network.labels.get((vertex, after), 0)) for after in afters)


def _through_component(
    network: Network,
    members: list[int],
    entries: dict[int, Tally],
    to_sink: list[int],
    job: Job,
    depth: int,
) -> dict[_Exits, Tally]:
    """Tally the paths that are about to leave a component, by the exits before them.

    The component gets a source and a sink of its own. Entries with equal tallies share a label, and
    so do vertices with equal exits.
    """
    inside = set(members)
    number = {vertex: index for index, vertex in enumerate(members, 1)}
    sink = len(members) + 1
    successors = [[number[vertex] for vertex in entries]]
    labels = {}
    ways_out: dict[_Exits, int] = {}
    for vertex in paced(members, job.budget):
        successors.append([number[v] for v in network.successors[vertex] if v in inside])
        if exits := _exits(network, vertex, inside):
            successors[-1].append(sink)
            labels[number[vertex], sink] = ways_out.setdefault(exits, len(ways_out))
    ways_in: dict[frozenset[tuple[tuple[int, int], int]], int] = {}
    for vertex, tally in paced(entries.items(), job.budget):
        way_in = ways_in.setdefault(frozenset(tally.items()), len(ways_in))
        labels[SOURCE, number[vertex]] = way_in * len(ways_out)

    limit = None
    if network.limit is not None:
        before = min(moves for tally in entries.values() for _, moves in tally)
        beyond = min(to_sink[after] for exits in ways_out for after, _ in exits)
        limit = network.limit - before - beyond + 1
    labels = {arc: label for arc, label in labels.items() if label}
    crossings = _along_blocks(Network([*successors, []], labels, limit), job, depth)

    tallies_in = [dict(items) for items in ways_in]
    tallies_out: list[Tally] = [{} for _ in ways_out]
    for (label, moves), count in crossings.items():
        way_in, way_out = divmod(label, len(ways_out))
        within = {(0, moves - 2 * network.stride): count}  # less the two added arcs
        _add_product(tallies_out[way_out], within, tallies_in[way_in], network.limit or 0, job)
    return dict(zip(ways_out, tallies_out, strict=True))


def _along_blocks(network: Network, job: Job, depth: int) -> Tally:
    """Multiply the tallies of the blocks between the source and the sink."""
    budget = job.budget
    there = distances(network.successors, SOURCE, budget) if network.stride else []
    total: Tally = {(0, 0): 1}
    for block in block_chain(network, budget):
        way_in, way_out = block[0], block[-1]
        so_far, limit = FAR, None
        if network.limit is not None:
            so_far = network.limit - (there[network.sink] - there[way_out])
            limit = so_far - there[way_in]
        if len(block) == 2:
            tally = {(network.labels.get((way_in, way_out), 0), network.stride): 1}
        else:
            tally = _across_block(network.part(block, limit, budget).trimmed(budget), job, depth)
        earlier, total = total, {}
        _add_product(total, tally, earlier, so_far, job)
    return total


def _across_block(block: Network, job: Job, depth: int) -> Tally:
    components = strong_components(block, job.budget)
    is_whole = len(components) == 3 and len(components[1]) > 1  # the source, the rest, the sink
    if is_whole or depth == _DEEPEST:
        return count_block(block, job)
    return _across_components(block, components, job, depth + 1)


def _add_product(total: Tally, first: Tally, second: Tally, most_moves: int, job: Job) -> None:
    """Add to `total` each path of `first` joined to each of `second`, unless it is too long."""
    for (label, moves), count in first.items():
        job.budget.check()
        for (more_label, more_moves), more_count in second.items():
            if moves + more_moves <= most_moves:
                kind = (label + more_label, moves + more_moves)
                total[kind] = total.get(kind, 0) + count * more_count
