"""A textbook Problem class, with actions and results, behind bound methods."""


class Problem:
    def __init__(self, initial=None, goal=None, **kwds):
        self.__dict__.update(initial=initial, goal=goal, **kwds)

    def actions(self, state):
        raise NotImplementedError

    def is_goal(self, state):
        return state == self.goal

    def expand(self, state):
        return [(action, self.result(state, action)) for action in self.actions(state)]


class Jugs(Problem):
    def actions(self, state):
        jugs = range(len(state))
        fills = [("fill", j) for j in jugs if state[j] < self.sizes[j]]
        drains = [("drain", j) for j in jugs if state[j]]
        return fills + drains + [("pour", j, k) for j in jugs for k in jugs if j != k]

    def result(self, state, action):
        levels = list(state)
        verb, j, *rest = action
        if verb == "fill":
            levels[j] = self.sizes[j]
        elif verb == "drain":
            levels[j] = 0
        else:
            k = rest[0]
            amount = min(levels[j], self.sizes[k] - levels[k])
            levels[j] -= amount
            levels[k] += amount
        return tuple(levels)

    def is_goal(self, state):
        return self.goal in state


problem = Jugs((0, 0, 0), 1, sizes=(11, 17, 23))
start, moves, goal = problem.initial, problem.expand, problem.is_goal
yields = "label, state"
