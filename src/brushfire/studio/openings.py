"""The views that a studio offers, and what each of them opens on."""

import hashlib
import pickle
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from brushfire.formats.scene import Scene
from brushfire.runtime.checks import one_of
from brushfire.search import Problem
from brushfire.search.graph.game import Outcome
from brushfire.studio.following import Followed
from brushfire.studio.session import Opening
from brushfire.studio.views.balls import BallsView
from brushfire.studio.views.base import BaseView
from brushfire.studio.views.checks import Model, Properties
from brushfire.studio.views.games import GamesView
from brushfire.studio.views.jugs import JugsView
from brushfire.studio.views.learner import Advise, Shared
from brushfire.studio.views.learner_life import LearnerLife
from brushfire.studio.views.learner_wildfire import LearnerWildfire
from brushfire.studio.views.learner_zombies import LearnerZombies
from brushfire.studio.views.life import LifeView
from brushfire.studio.views.map import MapView
from brushfire.studio.views.puzzles import PuzzlesView
from brushfire.studio.views.wildfire import WildfireView
from brushfire.studio.views.zombies import ZombiesView

# In the order of the page's tabs. A view of a scene has the name of the scene's kind.
_VIEWS: dict[str, Callable[..., BaseView]] = {
    "jugs": JugsView,
    "puzzles": PuzzlesView,
    "games": GamesView,
    "map": MapView,
    "zombies": ZombiesView,
    "wildfire": WildfireView,
    "life": LifeView,
    "balls": BallsView,
}
_LEARNERS: dict[str, Callable[..., BaseView]] = {
    "zombies": LearnerZombies,
    "wildfire": LearnerWildfire,
    "life": LearnerLife,
}


def standard() -> Opening:
    """Every view on its own first scene."""
    return Opening(_VIEWS, "map")


def for_scene(scene: Scene, title: str) -> Opening:
    """Open on a scene. One that its view would refuse is refused now."""
    make = partial(_VIEWS[scene.kind], scene)
    make()
    fingerprint = hashlib.sha256(pickle.dumps(scene)).hexdigest()
    return Opening(_VIEWS | {scene.kind: make}, scene.kind, title, fingerprint)


def for_problem(
    problem: Problem,
    title: str,
    properties: Properties | None = None,
    path: Path | None = None,
    read: Callable[[], Model] | None = None,
    outcome: Outcome | None = None,
) -> Opening:
    """Open on a user's own puzzle and its `properties`. A save of `path` has them `read` again.

    It can be played as a game too, and is shown as one if it has an `outcome`.
    """
    own = Followed(Model(problem, properties or {}, outcome), path, read)
    views = {name: partial(_VIEWS[name], own, title) for name in ("puzzles", "games")}
    return Opening(_VIEWS | views, "games" if outcome else "puzzles", title)


def for_learner(
    kind: str,
    obj: Any,
    advise: Advise | None = None,
    path: Path | None = None,
    read: Callable[[], Any] | None = None,
) -> Opening:
    """Offer only the view of a learner's object. There is one object, so all tabs share it.

    Whenever the program at `path` is saved, `read` makes the object anew.
    """
    program = Followed(obj, path, read)
    shared = Shared(program, program.latest, advise)
    make = partial(_LEARNERS[one_of("kind", kind, _LEARNERS)], shared)
    return Opening({kind: make}, kind, f"Your {type(obj).__name__}", is_learners=True)
