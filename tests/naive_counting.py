"""Slow, obvious oracles for counting and for the course kit."""


def simple_path_lengths(successors, is_goal):
    """List the length of every path from vertex 0 that repeats nothing and ends at a goal."""

    def extend(path):
        if is_goal[path[-1]]:
            return [len(path) - 1]
        afters = [after for after in successors[path[-1]] if after not in path]
        return [length for after in afters for length in extend([*path, after])]

    return extend([0])


def course_field(height, width, walls, sources):
    """Lower every floor cell to one more than its lowest neighbour, until nothing changes."""
    far = height * width
    cells = [(row, col) for row in range(height) for col in range(width)]
    value = {cell: 0 if cell in sources else far for cell in cells}
    before = None
    while value != before:
        before = dict(value)
        for row, col in set(cells) - set(walls):
            for beside in (row - 1, col), (row + 1, col), (row, col - 1), (row, col + 1):
                value[row, col] = min(value[row, col], value.get(beside, far) + 1)
    return [[value[row, col] for col in range(width)] for row in range(height)]
