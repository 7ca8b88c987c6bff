"""The rules of the zombie project. Each check tries one scene and returns a fault, or `None`."""

from collections.abc import Callable
from functools import partial

from brushfire.course.check.faults import Fault
from brushfire.course.check.fields import check_fields
from brushfire.course.check.learner import Learner
from brushfire.course.check.moves import check_moves
from brushfire.course.check.scenes import Scene
from brushfire.course.check.state import check_adding, check_clear, check_setup
from brushfire.course.check.walls import USERS_OF_WALLS, check_new_walls

Check = Callable[[Learner, Scene], Fault | None]

SETUP = "the constructor"
# Each check, under the name of what it tries.
CHECKS: dict[str, Check] = {
    SETUP: check_setup,
    "adding agents": check_adding,
    "`clear`": check_clear,
    "`compute_distance_field`": check_fields,
    "`move_humans`": partial(check_moves, "human"),
    "`move_zombies`": partial(check_moves, "zombie"),
    **{f"`{method}` on new walls": partial(check_new_walls, method) for method in USERS_OF_WALLS},
}
# A check that is made only if another has found nothing, since it would find the same again.
FOLLOWS = {f"`{method}` on new walls": f"`{method}`" for method in USERS_OF_WALLS}
