"""Checks of `compute_distance_field`, and the mistakes that give each wrong field."""

from dataclasses import replace
from typing import Any

from brushfire.course.check.faults import Fault
from brushfire.course.check.learner import Learner
from brushfire.course.check.scenes import Scene, table
from brushfire.course.check.state import OTHER, as_cells, compare
from brushfire.course.poc_zombie import Field, Zombie
from brushfire.runtime.checks import brief


def check_fields(learner: Learner, scene: Scene) -> Fault | None:
    """Fields are right, change nothing, and follow a change to the grid."""
    learner.build(scene)
    for who in OTHER:
        field = learner.field(who)
        if field != right_field(scene, who):
            learner.build(scene)
            if learner.field(who) == right_field(scene, who):
                return _stale(scene, who, field, "after the other field")
            if _has_shape(field, scene) and learner.repeats_a_row(who):
                message = "has one list for all its rows: make each anew, not with `[row] * height`"
                return field_fault("rows", message, scene, who, field)
            return _explain_field(scene, who, field)
        advice = "work on copies, not on the simulation's own grid and lists"
        if fault := compare(learner, scene, scene, "`compute_distance_field`", advice):
            return fault
    if scene.humans:
        later = replace(scene, zombies=scene.zombies + scene.humans[:1])
        learner.call("add_zombie", *scene.humans[0])
        if as_cells(learner.call("zombies")) != later.zombies:
            return None  # that is a fault in adding, which has its own check
        field = learner.field("zombie")
        if field != right_field(later, "zombie"):
            learner.build(later)
            if learner.field("zombie") == right_field(later, "zombie"):
                fault = _stale(later, "zombie", field, f"after add_zombie{scene.humans[0]}")
                return replace(fault, scene=scene)
    return None


class _EightWay(Zombie):
    four_neighbors = Zombie.eight_neighbors


def right_field(scene: Scene, who: str, kind: type[Zombie] = Zombie) -> Field:
    """Return the field that spreads from each `"zombie"` or each `"human"`."""
    simulation = kind(scene.height, scene.width, scene.walls, scene.zombies, scene.humans)
    return simulation.compute_distance_field(who)


def field_fault(kind: str, message: str, scene: Scene, who: str, field: Any) -> Fault:
    """Return a fault that shows a field beside the right one."""

    def drawn(rows: Any) -> list[str]:
        if not _has_shape(rows, scene):
            return [brief(rows)]
        return table([[brief(value) for value in row] for row in rows])

    message = f"the {who}s' distance field {message}"
    return Fault(f"field-{kind}", message, scene, drawn(right_field(scene, who)), drawn(field))


def _has_shape(field: Any, scene: Scene) -> bool:
    rows = field if isinstance(field, list) else []
    return [isinstance(row, list) and len(row) for row in rows] == [scene.width] * scene.height


def _stale(scene: Scene, who: str, field: Any, when: str) -> Fault:
    message = f"was wrong {when}: start each search with a new queue, visited grid and field"
    return field_fault("stale", message, scene, who, field)


def _explain_field(scene: Scene, who: str, field: Any) -> Fault:
    """Name the mistake that would give this field."""
    far, due = scene.height * scene.width, right_field(scene, who)

    def is_like(other: Field) -> bool:
        return all(other[row][col] in (far, field[row][col]) for row, col in scene.cells)

    eight_way = right_field(scene, who, _EightWay)
    if not _has_shape(field, scene):
        kind, message = (
            "shape",
            "must be returned as a list of rows, to be read as `field[row][col]`",
        )
    elif eight_way != due and is_like(eight_way):
        kind, message = "eight-way", "is eight-way: spread it with `four_neighbors`"
    elif field == right_field(replace(scene, walls=()), who):
        kind, message = "walls", "goes through walls: check `is_empty` before spreading to a cell"
    elif scene.agents(OTHER[who]) and field == right_field(scene, OTHER[who]):
        kind, message = "sources", f"starts from the {OTHER[who]}s: check `entity_type`"
    elif is_like(due):
        kind, message = "far", f"must hold height × width ({far}) in walls and unreachable cells"
    else:
        kind = "distance"
        message = f"is wrong: put every {who} in one queue at 0, and visit each cell once"
    # Where the two crowds share a cell, other mistakes can give the wrong crowd's field by chance.
    is_vague = kind == "sources" and bool(set(scene.zombies) & set(scene.humans))
    return replace(field_fault(kind, message, scene, who, field), is_vague=is_vague)
