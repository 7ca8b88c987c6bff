"""Rush Hour with Vehicle objects, and a grid that is drawn afresh for each state."""


class Vehicle(object):
    def __init__(self, name, x, y, length, orientation):
        self.name = name
        self.x = x
        self.y = y
        self.length = length
        self.orientation = orientation

    def cells(self):
        if self.orientation == "H":
            return [(self.x + i, self.y) for i in range(self.length)]
        return [(self.x, self.y + i) for i in range(self.length)]

    def shifted(self, d):
        dx, dy = (d, 0) if self.orientation == "H" else (0, d)
        return Vehicle(self.name, self.x + dx, self.y + dy, self.length, self.orientation)


CARS = ["X122H", "A002H", "B013V", "C313V", "D503V", "E042V", "F442H", "G253H"]
start = [Vehicle(s[0], int(s[1]), int(s[2]), int(s[3]), s[4]) for s in CARS]


def get_board(vehicles):
    board = [[" "] * 6 for _ in range(6)]
    for v in vehicles:
        for x, y in v.cells():
            board[y][x] = v.name
    return board


def moves(vehicles):
    board = get_board(vehicles)
    for i, v in enumerate(vehicles):
        for d in (-1, 1):
            w = v.shifted(d)
            if all(
                0 <= x < 6 and 0 <= y < 6 and board[y][x] in (" ", v.name) for x, y in w.cells()
            ):
                yield vehicles[:i] + [w] + vehicles[i + 1 :]


def key(vehicles):
    return "".join("".join(row) for row in get_board(vehicles))


def goal(vehicles):
    return vehicles[0].x == 4
