"""Coursework: an abstract Problem, and a best-first search that is handed its function."""
import heapq
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any


class Problem(ABC):
    def __init__(self, initial, goal=None):
        self.initial, self.goal = initial, goal

    @abstractmethod
    def actions(self, state): ...

    @abstractmethod
    def result(self, state, action): ...

    def goal_test(self, state):
        return state in self.goal if isinstance(self.goal, list) else state == self.goal

    def step_cost(self, state, action):
        return 1


class EightPuzzle(Problem):
    DELTA = {"Up": -3, "Down": 3, "Left": -1, "Right": 1}

    def __init__(self, initial):
        super().__init__(initial, goal=(1, 2, 3, 4, 5, 6, 7, 8, 0))

    def actions(self, state):
        row, col = divmod(state.index(0), 3)
        blocked = {"Up": row == 0, "Down": row == 2, "Left": col == 0, "Right": col == 2}
        return [action for action in self.DELTA if not blocked[action]]

    def result(self, state, action):
        tiles = list(state)
        i = tiles.index(0)
        j = i + self.DELTA[action]
        tiles[i], tiles[j] = tiles[j], tiles[i]
        return tuple(tiles)

    def h(self, node):
        return sum(s != g for s, g in zip(node.state, self.goal) if s)


class Node:
    created = 0

    def __init__(self, state, parent=None, action=None, g=0):
        self.__dict__.update(state=state, parent=parent, action=action, g=g)
        Node.created += 1

    def expand(self, problem):
        for action in problem.actions(self.state):
            yield Node(problem.result(self.state, action), self, action, self.g + problem.step_cost(self.state, action))

    @property
    def solution(self):
        return [] if self.parent is None else self.parent.solution + [self.action]


@dataclass(order=True)
class Entry:
    priority: int
    item: Any = field(compare=False)


def best_first_search(problem, f):
    node = Node(problem.initial)
    frontier, reached = [Entry(f(node), node)], {node.state: node}
    while frontier:
        node = heapq.heappop(frontier).item
        if problem.goal_test(node.state):
            return node
        for child in node.expand(problem):
            if child.state not in reached or child.g < reached[child.state].g:
                reached[child.state] = child
                heapq.heappush(frontier, Entry(f(child), child))


def astar_search(problem, h=None):
    h = h or problem.h
    return best_first_search(problem, lambda n: n.g + h(n))


for tiles in (7, 2, 4, 5, 0, 6, 8, 3, 1), (8, 6, 7, 2, 5, 4, 3, 0, 1):
    moves = astar_search(EightPuzzle(tiles)).solution
    print(f"{len(moves):>3} moves, {Node.created:>7} nodes:", "".join(move[0] for move in moves))
