"""The rules of the zombie project. Each check tries one scene and returns a fault, or `None`."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import permutations
from typing import Any

from brushfire.course.check.faults import Fault
from brushfire.course.check.learner import Learner
from brushfire.course.check.scenes import Cells, Scene, table
from brushfire.course.poc_grid import Cell
from brushfire.course.poc_zombie import Field, Zombie
from brushfire.runtime.checks import brief

Check = Callable[[Learner, Scene], Fault | None]

_OTHER = {"zombie": "human", "human": "zombie"}


def check_setup(learner: Learner, scene: Scene) -> Fault | None:
    """The constructor keeps what it is given."""
    learner.build(scene)
    fault = _compare(learner, scene, scene, "the constructor", "keep each list as it is given")
    return fault or _strays(learner, scene)


def check_adding(learner: Learner, scene: Scene) -> Fault | None:
    """Agents are kept in the order added, and belong to one simulation alone."""
    learner.build(Scene(scene.height, scene.width))
    for who in _OTHER:
        for cell in scene.agents(who):
            learner.call(f"add_{who}", *cell)
    scene = replace(scene, walls=())
    fault = _compare(learner, scene, scene, "adding agents", "append (row, col) to the right list")
    return fault or _strays(learner, scene)


def check_clear(learner: Learner, scene: Scene) -> Fault | None:
    """`clear` removes the walls as well as the agents."""
    learner.build(scene)
    learner.call("clear")
    advice = "call `poc_grid.Grid.clear(self)`, and empty both lists"
    return _compare(learner, scene, Scene(scene.height, scene.width), "`clear`", advice)


def check_fields(learner: Learner, scene: Scene) -> Fault | None:
    """Fields are right, change nothing, and follow a change to the grid."""
    learner.build(scene)
    for who in _OTHER:
        field = learner.field(who)
        if field != _field(scene, who):
            learner.build(scene)
            if learner.field(who) == _field(scene, who):
                return _stale(scene, who, field, "after the other field")
            if _has_shape(field, scene) and learner.repeats_a_row(who):
                message = "has one list for all its rows: make each anew, not with `[row] * height`"
                return _field_fault("rows", message, scene, who, field)
            return _explain_field(scene, who, field)
        advice = "work on copies, not on the simulation's own grid and lists"
        if fault := _compare(learner, scene, scene, "`compute_distance_field`", advice):
            return fault
    if scene.humans:
        later = replace(scene, zombies=scene.zombies + scene.humans[:1])
        learner.call("add_zombie", *scene.humans[0])
        if _as_cells(learner.call("zombies")) != later.zombies:
            return None  # that is a fault in adding, which has its own check
        field = learner.field("zombie")
        if field != _field(later, "zombie"):
            learner.build(later)
            if learner.field("zombie") == _field(later, "zombie"):
                fault = _stale(later, "zombie", field, f"after add_zombie{scene.humans[0]}")
                return replace(fault, scene=scene)
    return None


def check_moves(who: str, learner: Learner, scene: Scene) -> Fault | None:
    """Each agent makes one of its best moves, and nothing else changes."""
    method, before = f"move_{who}s", scene.agents(who)
    field = _field(scene, _OTHER[who])
    learner.build(scene)
    learner.call(method, [row[:] for row in field])
    seen = learner.call(f"{who}s")
    after = _as_cells(seen)
    best = [_best_moves(scene, who, cell, field) for cell in before]
    expected = [_in_words(who, cell, moves) for cell, moves in zip(before, best, strict=True)]
    if after is None or len(after) != len(before):
        message = (
            f"`{method}` must leave one (row, col) for each {who}, even where two share a cell"
        )
        return Fault(f"{who}-lost", message, scene, expected or ["none"], [brief(seen)])

    wrong = [index for index, cell in enumerate(after) if cell not in best[index]]
    if not wrong:
        moved = scene.with_agents(who, after)
        return _compare(learner, scene, moved, f"`{method}`", f"change only the {who}s' cells")
    kind, message = _explain_move(scene, who, before[wrong[0]], after[wrong[0]], field)
    happened = [_in_words(who, old, [new]) for old, new in zip(before, after, strict=True)]
    if after == before and _never_moves(who, learner):
        message = (
            f"the {who}s never move: put each new cell in the list. Assigning to the variable of "
            "a `for` loop does not change the list"
        )
        return Fault(f"{who}-still", message, scene, expected, happened)
    fault = Fault(f"{who}-{kind}", message, scene, expected, happened)
    if len(before) == 1:
        return fault

    # In a crowd, a wrong move and a wrong order can look alike. Alone they cannot.
    alone = [check_moves(who, learner, scene.with_agents(who, (cell,))) for cell in before]
    if (
        not all(map(_is_near, before, after))
        and not any(each and each.kind == f"{who}-jump" for each in alone)
        and any(all(map(_is_near, before, order)) for order in permutations(after))
    ):
        message = f"`{method}` reordered the {who}s: keep each at its place in the list"
        return replace(fault, kind=f"{who}-order", message=message)
    message += f". Each {who} must keep its place in the list, and move as it would alone"
    vague = replace(fault, kind=f"{who}-crowd", message=message, is_vague=True)
    return next(filter(None, alone), vague)


SETUP = "the constructor"
# Each check, under the name of what it tries.
CHECKS: dict[str, Check] = {
    SETUP: check_setup,
    "adding agents": check_adding,
    "`clear`": check_clear,
    "`compute_distance_field`": check_fields,
    "`move_humans`": partial(check_moves, "human"),
    "`move_zombies`": partial(check_moves, "zombie"),
}


def _strays(learner: Learner, scene: Scene) -> Fault | None:
    """Look for agents in a new, empty simulation. They would haunt every later scene too."""
    learner.build(Scene(scene.height, scene.width))
    if not any(_as_cells(learner.call(f"{who}s")) for who in _OTHER):
        return None
    message = "a new simulation had the agents of an earlier one: make new lists in `__init__`"
    return Fault("shared", message, scene, is_fatal=True)


def _never_moves(who: str, learner: Learner) -> bool:
    """Try an agent on a slope, which it would leave whether it sought high ground or low."""
    slope = Scene(3, 3).with_agents(who, ((1, 1),)).with_agents(_OTHER[who], ((0, 0),))
    learner.build(slope)
    learner.call(f"move_{who}s", _field(slope, _OTHER[who]))
    return _as_cells(learner.call(f"{who}s")) == slope.agents(who)


def _in_words(who: str, old: Cell, choices: list[Cell]) -> str:
    return f"{who} {old} " + " or ".join("stays" if new == old else f"to {new}" for new in choices)


def _is_near(old: Cell, new: Cell) -> bool:
    return abs(new[0] - old[0]) <= 1 and abs(new[1] - old[1]) <= 1


def _compare(learner: Learner, scene: Scene, due: Scene, doer: str, advice: str) -> Fault | None:
    """Compare all that can be seen of the simulation with the scene that is due."""
    for part, cells in (("walls", due.walls), ("zombies", due.zombies), ("humans", due.humans)):
        seen = learner.walls(due) if part == "walls" else learner.call(part)
        found = _as_cells(seen)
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


def _as_cells(value: Any) -> Cells | None:
    if isinstance(value, list) and all(
        isinstance(cell, list) and [type(part) for part in cell] == [int, int] for cell in value
    ):
        return tuple((row, col) for row, col in value)
    return None


class _EightWay(Zombie):
    four_neighbors = Zombie.eight_neighbors


def _field(scene: Scene, who: str, kind: type[Zombie] = Zombie) -> Field:
    simulation = kind(scene.height, scene.width, scene.walls, scene.zombies, scene.humans)
    return simulation.compute_distance_field(who)


def _field_fault(kind: str, message: str, scene: Scene, who: str, field: Any) -> Fault:
    def drawn(rows: Any) -> list[str]:
        if not _has_shape(rows, scene):
            return [brief(rows)]
        return table([[brief(value) for value in row] for row in rows])

    message = f"the {who}s' distance field {message}"
    return Fault(f"field-{kind}", message, scene, drawn(_field(scene, who)), drawn(field))


def _has_shape(field: Any, scene: Scene) -> bool:
    rows = field if isinstance(field, list) else []
    return [isinstance(row, list) and len(row) for row in rows] == [scene.width] * scene.height


def _stale(scene: Scene, who: str, field: Any, when: str) -> Fault:
    message = f"was wrong {when}: start each search with a new queue, visited grid and field"
    return _field_fault("stale", message, scene, who, field)


def _explain_field(scene: Scene, who: str, field: Any) -> Fault:
    """Name the mistake that would give this field."""
    far, due = scene.height * scene.width, _field(scene, who)

    def is_like(other: Field) -> bool:
        return all(other[row][col] in (far, field[row][col]) for row, col in scene.cells)

    eight_way = _field(scene, who, _EightWay)
    if not _has_shape(field, scene):
        kind, message = (
            "shape",
            "must be returned as a list of rows, to be read as `field[row][col]`",
        )
    elif eight_way != due and is_like(eight_way):
        kind, message = "eight-way", "is eight-way: spread it with `four_neighbors`"
    elif field == _field(replace(scene, walls=()), who):
        kind, message = "walls", "goes through walls: check `is_empty` before spreading to a cell"
    elif scene.agents(_OTHER[who]) and field == _field(scene, _OTHER[who]):
        kind, message = "sources", f"starts from the {_OTHER[who]}s: check `entity_type`"
    elif is_like(due):
        kind, message = "far", f"must hold height × width ({far}) in walls and unreachable cells"
    else:
        kind = "distance"
        message = f"is wrong: put every {who} in one queue at 0, and visit each cell once"
    # Where the two crowds share a cell, other mistakes can give the wrong crowd's field by chance.
    is_vague = kind == "sources" and bool(set(scene.zombies) & set(scene.humans))
    return replace(_field_fault(kind, message, scene, who, field), is_vague=is_vague)


def _best_moves(scene: Scene, who: str, here: Cell, field: Field) -> list[Cell]:
    grid = Zombie(scene.height, scene.width)
    neighbors = grid.eight_neighbors(*here) if who == "human" else grid.four_neighbors(*here)
    choices = [here, *(cell for cell in neighbors if cell not in scene.walls)]
    best = (max if who == "human" else min)(field[row][col] for row, col in choices)
    return [(row, col) for row, col in choices if field[row][col] == best]


def _explain_move(scene: Scene, who: str, old: Cell, new: Cell, field: Field) -> tuple[str, str]:
    """Return the kind of a wrong move, and its message."""
    best = _best_moves(scene, who, old, field)
    if new not in scene.cells:
        return "edge", f"a {who} left the grid, for {new}: choose among the grid's neighbours"
    if not _is_near(old, new):
        return "jump", f"a {who} jumped from {old} to {new}: move each one step at most"
    if new in scene.walls:
        return "wall", f"a {who} stepped onto the wall at {new}: check `is_empty` before moving"
    if who == "zombie" and new[0] != old[0] and new[1] != old[1]:
        return "diagonal", f"a zombie moved diagonally, from {old} to {new}: use `four_neighbors`"
    if old in best:
        message = f"a {who} left {old} for a worse cell: let it stay put when that is best"
        return "stay", message
    if all(row != old[0] and col != old[1] for row, col in best):
        return "choice", f"a human missed the diagonal step to {best[0]}: use `eight_neighbors`"
    aim = "largest" if who == "human" else "smallest"
    return "choice", f"a {who} missed the step to {best[0]}: choose the {aim} distance"
