"""Slow, obvious oracles for counting and for the course kit."""


def simple_path_lengths(successors, is_goal):
    """List the length of every path from vertex 0 that repeats nothing and ends at a goal."""

    def extend(path):
        if is_goal[path[-1]]:
            return [len(path) - 1]
        afters = [after for after in successors[path[-1]] if after not in path]
        return [length for after in afters for length in extend([*path, after])]

    return extend([0])
