"""Slow, obvious readings of map files."""


def text_map_costs(text):
    """Each cell's cost in a text map, 0 in a wall."""
    rows = [row.rstrip() for row in text.splitlines()]
    width = max(len(row) for row in rows)
    return [
        [0 if char == "#" else int(char) if char.isdigit() else 1 for char in row.ljust(width)]
        for row in rows
    ]


def movingai_passable(text):
    return [[char in ".GS" for char in row] for row in text.splitlines()[4:]]


def trinary_state(grey, negate, free_thresh, occupied_thresh):
    occupancy = grey / 255 if negate else 1 - grey / 255
    if occupancy >= occupied_thresh:
        return "occupied"
    return "free" if occupancy <= free_thresh else "unknown"
