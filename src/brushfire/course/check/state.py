"""Checks of what a simulation holds: after the constructor, adding and `clear`."""

from dataclasses import replace
from typing import Any

from brushfire.course.check.faults import Fault
from brushfire.course.check.learner import Learner
from brushfire.course.check.scenes import Cells, Scene
from brushfire.runtime.checks import brief

OTHER = {"zombie": "human", "human": "zombie"}


def check_setup(learner: Learner, scene: Scene) -> Fault | None:
    """The constructor keeps what it is given."""
    learner.build(scene)
    fault = compare(learner, scene, scene, "the constructor", "keep each list as it is given")
    return fault or _strays(learner, scene)


def check_adding(learner: Learner, scene: Scene) -> Fault | None:
    """Agents are kept in the order added, and belong to one simulation alone."""
    learner.build(Scene(scene.height, scene.width))
    for who in OTHER:
        for cell in scene.agents(who):
            learner.call(f"add_{who}", *cell)
    scene = replace(scene, walls=())
    fault = compare(learner, scene, scene, "adding agents", "append (row, col) to the right list")
    return fault or _strays(learner, scene)


def check_clear(learner: Learner, scene: Scene) -> Fault | None:
    """`clear` removes the walls as well as the agents."""
    learner.build(scene)
    learner.call("clear")
    advice = "call `poc_grid.Grid.clear(self)`, and empty both lists"
    return compare(learner, scene, Scene(scene.height, scene.width), "`clear`", advice)


def compare(learner: Learner, scene: Scene, due: Scene, doer: str, advice: str) -> Fault | None:
    """Compare all that can be seen of the simulation with the scene that is due."""
    for part, cells in (("walls", due.walls), ("zombies", due.zombies), ("humans", due.humans)):
        seen = learner.walls(due) if part == "walls" else learner.call(part)
        found = as_cells(seen)
        if found != cells:
            message = f"after {doer}, the {part} were wrong: {advice}"
            if found is None:
                message = f"after {doer}, `{part}()` did not yield (row, col) pairs"
            elif sorted(found) == sorted(cells):
                message = f"after {doer}, the {part} were reordered: yield them in the order added"
            happened = brief(seen if found is None else list(found))
            return Fault(f"state:{doer}", message, scene, [str(list(cells))], [happened])
        count = len(cells) if part == "walls" else learner.call(f"num_{part}")
        if count != len(cells):
            message = f"`num_{part}` gave the wrong number: return the length of the list"
            return Fault(f"num_{part}", message, scene, [str(len(cells))], [brief(count)])
    return None


def as_cells(value: Any) -> Cells | None:
    """Return a listing as cells, or `None` if it is anything else."""
    if isinstance(value, list) and all(
        isinstance(cell, list) and [type(part) for part in cell] == [int, int] for cell in value
    ):
        return tuple((row, col) for row, col in value)
    return None


def _strays(learner: Learner, scene: Scene) -> Fault | None:
    """Look for agents in a new, empty simulation. They would haunt every later scene too."""
    learner.build(Scene(scene.height, scene.width))
    if not any(as_cells(learner.call(f"{who}s")) for who in OTHER):
        return None
    message = "a new simulation had the agents of an earlier one: make new lists in `__init__`"
    return Fault("shared", message, scene, is_fatal=True)
