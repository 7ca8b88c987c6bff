"""Checks of `move_humans` and `move_zombies`, and the mistakes that give each wrong move."""

from dataclasses import replace
from itertools import permutations, product

from brushfire.course.check.faults import Fault
from brushfire.course.check.fields import right_field
from brushfire.course.check.learner import Learner
from brushfire.course.check.scenes import Cells, Scene
from brushfire.course.check.state import OTHER, as_cells, compare
from brushfire.course.poc_grid import Cell
from brushfire.course.poc_zombie import Field, Zombie
from brushfire.runtime.checks import brief


def check_moves(who: str, learner: Learner, scene: Scene) -> Fault | None:
    """Each agent makes one of its best moves, and nothing else changes."""
    method, before = f"move_{who}s", scene.agents(who)
    field = right_field(scene, OTHER[who])
    learner.build(scene)
    learner.call(method, [row[:] for row in field])
    seen = learner.call(f"{who}s")
    after = as_cells(seen)
    best = [best_moves(scene, who, cell, field) for cell in before]
    expected = [in_words(who, cell, moves) for cell, moves in zip(before, best, strict=True)]
    if after is None or len(after) != len(before):
        message = (
            f"`{method}` must leave one (row, col) for each {who}, even where two share a cell"
        )
        return Fault(f"{who}-lost", message, scene, expected or ["none"], [brief(seen)])

    wrong = [index for index, cell in enumerate(after) if cell not in best[index]]
    if not wrong:
        later = scene.with_agents(who, after)
        return compare(learner, scene, later, f"`{method}`", f"change only the {who}s' cells")
    kind, message = _explain_move(learner, scene, who, wrong[0], after[wrong[0]])
    happened = [in_words(who, old, [new]) for old, new in zip(before, after, strict=True)]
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


def best_moves(scene: Scene, who: str, here: Cell, field: Field) -> list[Cell]:
    """Return the cells to which an agent may rightly go."""
    grid = Zombie(scene.height, scene.width)
    neighbors = grid.eight_neighbors(*here) if who == "human" else grid.four_neighbors(*here)
    choices = [here, *(cell for cell in neighbors if cell not in scene.walls)]
    best = (max if who == "human" else min)(field[row][col] for row, col in choices)
    return [(row, col) for row, col in choices if field[row][col] == best]


def moved(who: str, learner: Learner, field: Field) -> Cells:
    """Move the agents of the simulation as it stands, and return their cells."""
    learner.call(f"move_{who}s", [row[:] for row in field])
    return as_cells(learner.call(f"{who}s")) or ()


def in_words(who: str, old: Cell, choices: list[Cell]) -> str:
    """Describe an agent's move, or its choice of moves."""
    return f"{who} {old} " + " or ".join("stays" if new == old else f"to {new}" for new in choices)


def _explain_move(
    learner: Learner, scene: Scene, who: str, index: int, new: Cell
) -> tuple[str, str]:
    """Return the kind of an agent's wrong move, and its message."""
    old = scene.agents(who)[index]
    best = best_moves(scene, who, old, right_field(scene, OTHER[who]))
    if new not in scene.cells:
        return "edge", f"a {who} left the grid, for {new}: choose among the grid's neighbours"
    if not _is_near(old, new):
        return "jump", f"a {who} jumped from {old} to {new}: move each one step at most"
    if new in scene.walls:
        return "wall", f"a {who} stepped onto the wall at {new}: check `is_empty` before moving"
    if who == "zombie" and new[0] != old[0] and new[1] != old[1]:
        return "diagonal", f"a zombie moved diagonally, from {old} to {new}: use `four_neighbors`"
    if who == "human" and _takes_far_for_a_wall(learner, scene, index):
        return "far", (
            f"a human took {best[0]} for a wall, because its distance is height × width "
            f"({scene.height * scene.width}). An open cell that no zombie can reach holds that "
            "too, and is the safest of all: tell walls by `is_empty`"
        )
    if old in best:
        message = f"a {who} left {old} for a worse cell: let it stay put when that is best"
        return "stay", message
    if all(row != old[0] and col != old[1] for row, col in best) and all(
        1 in cell for _, went in _flights(learner) for cell in went
    ):
        return "choice", f"a human missed the diagonal step to {best[0]}: use `eight_neighbors`"
    aim = "largest" if who == "human" else "smallest"
    return "choice", f"a {who} missed the step to {best[0]}: choose the {aim} distance"


def _never_moves(who: str, learner: Learner) -> bool:
    """Try an agent on a slope, which it would leave whether it sought high ground or low."""
    slope = Scene(3, 3).with_agents(who, ((1, 1),)).with_agents(OTHER[who], ((0, 0),))
    learner.build(slope)
    return moved(who, learner, right_field(slope, OTHER[who])) == slope.agents(who)


def _flights(learner: Learner) -> list[tuple[Cell, Cells]]:
    """Chase a human from each corner of an open grid. Return its best move, and what it did."""
    flights = []
    for row, col in product((0, 2), repeat=2):
        scene = Scene(3, 3, (), ((row, col),), ((1, 1),))
        learner.build(scene)
        flights.append(((2 - row, 2 - col), moved("human", learner, right_field(scene, "zombie"))))
    return flights


def _takes_far_for_a_wall(learner: Learner, scene: Scene, index: int) -> bool:
    """Say whether a human's wrong move comes right once no open cell holds height × width."""
    far, field = scene.height * scene.width, right_field(scene, "zombie")
    lowered = [row[:] for row in field]
    for row, col in set(scene.cells) - set(scene.walls):
        lowered[row][col] = min(field[row][col], far - 1)
    if lowered == field or any(went != (best,) for best, went in _flights(learner)):
        return False
    learner.build(scene)
    after = moved("human", learner, lowered)[index : index + 1]
    return bool(set(after) & set(best_moves(scene, "human", scene.humans[index], lowered)))


def _is_near(old: Cell, new: Cell) -> bool:
    return abs(new[0] - old[0]) <= 1 and abs(new[1] - old[1]) <= 1
