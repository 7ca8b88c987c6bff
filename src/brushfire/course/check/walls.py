"""Checks that fields and moves follow `set_full`, `set_empty` and `clear`."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from brushfire.course.check.faults import Fault
from brushfire.course.check.fields import field_fault, right_field
from brushfire.course.check.learner import Learner
from brushfire.course.check.moves import best_moves, in_words, moved
from brushfire.course.check.scenes import Scene
from brushfire.course.check.state import OTHER, compare

_FIELDS = "compute_distance_field"
USERS_OF_WALLS = (_FIELDS, "move_humans", "move_zombies")
_MOST_CELLS_TO_CHANGE = 12


def check_new_walls(method: str, learner: Learner, scene: Scene) -> Fault | None:
    """A method that is right on the constructor's walls follows each way of changing them."""
    if scene.size[0] > _MOST_CELLS_TO_CHANGE:
        return None
    for change, later in _changes(scene):
        learner.build(scene)
        if method == _FIELDS:
            learner.field("zombie")  # it may keep something from its first call
        for name, *arguments in change:
            learner.call(name, *arguments)
        if compare(learner, later, later, "", ""):
            continue  # that is a fault in `clear` or in adding, which have their own checks
        if fault := _first_fault(method, learner, later):
            name, *arguments = change[0]
            message = (
                f"after {name}({', '.join(map(str, arguments))}), `{method}` still went by the "
                "old walls: ask `is_empty`, and keep no list or copy of the obstacles"
            )
            return Fault(f"old-walls:{method}", message, scene, fault.expected, fault.happened)
    return None


def _changes(scene: Scene) -> Iterator[tuple[list[tuple[Any, ...]], Scene]]:
    """Yield calls that change the walls, with the scene that they make."""
    taken = scene.walls + scene.zombies + scene.humans
    for cell in [cell for cell in scene.cells if cell not in taken][:1]:
        yield [("set_full", *cell)], replace(scene, walls=tuple(sorted((*scene.walls, cell))))
    if scene.walls:
        adding = [(f"add_{who}", *cell) for who in OTHER for cell in scene.agents(who)]
        yield [("clear",), *adding], replace(scene, walls=())
        yield [("set_empty", *scene.walls[0])], replace(scene, walls=scene.walls[1:])


def _first_fault(method: str, learner: Learner, scene: Scene) -> Fault | None:
    """Try a method on the simulation as it stands, which is `scene`. The fault has no words."""
    for who in OTHER:
        if method == _FIELDS and (field := learner.field(who)) != right_field(scene, who):
            return field_fault("", "", scene, who, field)
        if method == f"move_{who}s":
            field, before = right_field(scene, OTHER[who]), scene.agents(who)
            best = [best_moves(scene, who, cell, field) for cell in before]
            after = moved(who, learner, field)
            if len(after) != len(best) or not all(map(list.__contains__, best, after)):
                expected = list(map(partial(in_words, who), before, best))
                happened = [
                    in_words(who, *pair) for pair in zip(before, ([c] for c in after), strict=False)
                ]
                return Fault("", "", scene, expected, happened)
    return None
