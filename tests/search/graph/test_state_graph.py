import math
from collections import Counter
from fractions import Fraction

import pytest

import brushfire as bf
from tests.search.graph import naive
from tests.search.graph.atlas import COSTS, NEVER_COMPILED, Atlas

KINDS = [(costs, False) for costs in (None, *COSTS)] + [(None, True), ("free moves", True)]
CASES = [("python", 120, *kind) for kind in KINDS]
CASES += [("compiled", 25, *kind) for kind in KINDS if kind[0] not in NEVER_COMPILED]


@pytest.mark.parametrize(("engine", "count", "costs", "keyed"), CASES)
def test_a_random_graph_is_as_the_definitions_say(engine, count, costs, keyed):
    atlas = Atlas(count, costs, keyed, most_nodes=9)
    for starts, problem in atlas.problems():
        graph = bf.graph(problem, engine=engine)
        assert graph.engine == engine
        depths = naive.depths(starts, atlas.arcs())
        edges = naive.edges(depths, atlas.arcs())
        assert_has_the_states(graph, atlas, depths)
        assert_has_the_moves(graph, atlas, list(depths), edges)
        assert_knows_the_ways_to_goals(graph, atlas, starts, list(depths), edges)
        assert_has_the_components(graph, list(depths), atlas.arcs())


def assert_has_the_states(graph, atlas, depths):
    assert list(map(atlas.node_of, graph.states)) == list(depths)
    assert [graph.index(atlas.state(node)) for node in depths] == list(range(len(graph)))
    assert [graph.states[number] for number in range(len(graph))] == list(graph)
    assert graph.layer_sizes == list(Counter(depths.values()).values())
    near = range(min(depths), min(max(depths) + 2, len(atlas.rows)))
    assert {node for node in near if atlas.state(node) in graph} == set(depths)


def assert_has_the_moves(graph, atlas, nodes, edges):
    assert graph.move_count == len(edges)
    matrix = graph.to_scipy()
    assert (matrix.format, matrix.shape, matrix.nnz) == ("csr", (len(nodes),) * 2, len(edges))
    stored = matrix.tocoo()
    assert {
        (nodes[row], nodes[col]): cost
        for row, col, cost in zip(stored.row, stored.col, stored.data, strict=True)
    } == {pair: float(cost) for pair, (cost, _) in edges.items()}
    network = graph.to_networkx()
    assert list(network) == list(graph.states)
    assert {
        (atlas.node_of(one), atlas.node_of(other)): (data["weight"], data["label"])
        for one, other, data in network.edges(data=True)
    } == edges


def assert_knows_the_ways_to_goals(graph, atlas, starts, nodes, edges):
    is_goal = atlas.at_nodes(atlas.is_goal)
    backward = {pair[::-1]: cost for pair, (cost, _) in edges.items()}
    exact = naive.relaxed(filter(is_goal, nodes), backward)
    has_floats = any(isinstance(cost, float) for cost in backward.values())
    shown = {node: float(exact[node]) if has_floats else exact[node] for node in exact}
    assert [(atlas.node_of(state), cost) for state, cost in graph.to_goal.items()] == [
        (node, shown[node]) for node in nodes if node in shown
    ]
    assert [graph.to_goal.get(atlas.state(node)) for node in nodes] == list(map(shown.get, nodes))
    if has_floats or "floats" not in (atlas.costs or ""):
        kinds = {float} if has_floats else {int, Fraction}
        assert set(map(type, graph.to_goal.values())) <= kinds

    onward = {pair: cost for pair, (cost, _) in edges.items() if not is_goal(pair[0])}
    spent, best = naive.relaxed(starts, onward), min(exact.get(e, math.inf) for e in starts)
    for found, expected in [
        (graph.dead_ends, [e for e in nodes if e not in exact]),
        (graph.hardest, [e for e in nodes if e in shown and shown[e] == max(shown.values())]),
        (
            graph.on_best_paths,
            [e for e in nodes if e in exact and e in spent and spent[e] + exact[e] == best],
        ),
    ]:
        assert (list(map(atlas.node_of, found)), len(found)) == (expected, len(expected))
        assert [node for node in nodes if atlas.state(node) in found] == expected


def assert_has_the_components(graph, nodes, arcs):
    numbers = dict(zip(nodes, graph.components.tolist(), strict=True))
    reach = {node: naive.depths([node], arcs) for node in nodes}
    assert set(numbers.values()) == set(range(max(numbers.values()) + 1))
    for one in nodes:
        mutual = {other for other in reach[one] if one in reach[other]}
        assert {other for other in nodes if numbers[other] == numbers[one]} == mutual
        assert min(map(numbers.get, reach[one])) == numbers[one]


@pytest.mark.parametrize("costs", [None, "ints"])
def test_the_states_on_best_paths_are_those_of_the_shortest_solutions(costs):
    for _, problem in Atlas(150, costs, seed=1).problems():
        best = bf.solutions(problem, shortest=True, engine="python")
        listed = {state for solution in best for state in solution.states}
        assert bf.graph(problem, engine="python").on_best_paths == listed


def test_a_float_cost_makes_floats_even_if_it_equals_an_int():
    table = {0: {1: 2**60}, 1: {2: float(2**60)}, 2: {}}
    graph = bf.graph(bf.Problem(0, table.get, 2, yields="state, cost"))
    assert set(map(type, graph.to_goal.values())) == {float}


@pytest.mark.parametrize("engine", ["python", "compiled"])
def test_the_states_are_a_sequence_and_the_chosen_ones_are_sets(engine):
    problem = bf.Problem(1, lambda n: [2 * n, n + 3] if n < 5 else [], goal=8)
    graph = bf.graph(problem, engine=engine)
    states = graph.states
    assert (states[-1], states[1:4], states[::-2], states[9:]) == (7, [2, 4, 5], [7, 5, 2], [])
    assert (states.index(5), list(reversed(states))) == (3, [7, 8, 5, 4, 2, 1])
    assert graph.dead_ends == {5, 7}
    assert graph.dead_ends | graph.hardest == {1, 2, 5, 7}
    assert not any(stranger in graph for stranger in (3, -1, 2**70, "1", None, (1,), 1.5))
    assert repr(graph.dead_ends) == "<2 states: 5, 7>"
    with pytest.raises(IndexError, match="no place 6 among 6 states"):
        states[6]
    with pytest.raises(bf.InvalidInput, match="the state 3 cannot be reached"):
        graph.index(3)


def test_one_rare_fraction_of_a_cost_makes_floats():
    costs = (*[1] * 501, 0.5, *[1] * 498)
    problem = bf.Problem(0, lambda n: [n + 1] * (n < 1000), 1000, cost=lambda n, _: costs[n])
    assert bf.graph(problem, engine="compiled").to_goal[0] == 999.5


@pytest.mark.parametrize("key", [None, abs])
def test_compiled_rules_can_read_to_goal_as_a_heuristic(key):
    def moves(n):
        return [(n + 1) % 500, 3 * n % 500]

    hints = bf.graph(bf.Problem(1, moves, lambda n: n == 499, key=key), engine="compiled").to_goal
    guided = bf.Problem(1, moves, goal=499, heuristic=lambda n: hints[n])
    assert bf.solve(guided, engine="compiled").length == hints[1] == 8


def test_only_the_ways_to_goals_need_a_goal():
    graph = bf.graph(bf.Problem(0, lambda n: [(n + 1) % 3]))
    assert graph.components.tolist() == [0, 0, 0]
    for name in "to_goal", "dead_ends", "hardest", "on_best_paths":
        with pytest.raises(bf.InvalidInput, match="this problem has no goal"):
            getattr(graph, name)


def test_states_that_cannot_be_hashed_go_to_networkx_by_their_keys():
    problem = bf.Problem(
        [0],
        lambda state: [[(state[0] + 1) % 2]],
        lambda state: state == [1],
        key=tuple,
        describe=lambda before, after: f"to {after[0]}",
    )
    network = bf.graph(problem).to_networkx()
    assert dict(network.nodes(data="state")) == {(0,): [0], (1,): [1]}
    assert list(network.edges(data="label")) == [((0,), (1,), "to 1"), ((1,), (0,), "to 0")]


def test_a_key_never_merges_a_goal_with_another_state():
    problem = bf.Problem(0, lambda n: [n + 1] * (n < 1), lambda n: n == 1, key=lambda n: 0)
    assert dict(bf.graph(problem).to_goal) == {0: 1, 1: 0}


def test_rules_that_have_changed_are_not_exported():
    table = {0: [1], 1: []}
    graph = bf.graph(bf.Problem(0, table.get))
    table[1] = [2]
    with pytest.raises(bf.InvalidInput, match="the same moves every time"):
        graph.to_networkx()
