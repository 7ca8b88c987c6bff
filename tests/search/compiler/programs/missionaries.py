"""Missionaries and cannibals, with a State class that has __eq__ and __hash__."""

TOTAL_M, TOTAL_C, BOAT = 40, 28, 4


class State:
    def __init__(self, missionaries, cannibals, boat):
        self.missionaries = missionaries
        self.cannibals = cannibals
        self.boat = boat

    def is_valid(self):
        m, c = self.missionaries, self.cannibals
        if m < 0 or c < 0 or m > TOTAL_M or c > TOTAL_C:
            return False
        return (m == 0 or m >= c) and (m == TOTAL_M or TOTAL_M - m >= TOTAL_C - c)

    def successors(self):
        sign, other = (-1, "right") if self.boat == "left" else (1, "left")
        children = []
        for m in range(BOAT + 1):
            for c in range(BOAT + 1 - m):
                child = State(self.missionaries + sign * m, self.cannibals + sign * c, other)
                if m + c >= 1 and child.is_valid():
                    children.append(child)
        return children

    def __eq__(self, other):
        return isinstance(other, State) and self.__dict__ == other.__dict__

    def __hash__(self):
        return hash((self.missionaries, self.cannibals, self.boat))


start = State(TOTAL_M, TOTAL_C, "left")
goal = State(0, 0, "right")
moves = State.successors
