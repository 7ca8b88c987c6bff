"""The views that a studio offers, and what each of them opens on."""

import hashlib
import pickle
from collections.abc import Callable
from functools import partial
from typing import Any

from brushfire.formats.scene import Scene
from brushfire.runtime.checks import one_of
from brushfire.search import Problem
from brushfire.studio.session import Opening
from brushfire.studio.views.balls import BallsView
from brushfire.studio.views.base import BaseView
from brushfire.studio.views.jugs import JugsView
from brushfire.studio.views.learner import (
    Advise,
    LearnerLife,
    LearnerWildfire,
    Shared,
)
from brushfire.studio.views.learner_zombies import LearnerZombies
from brushfire.studio.views.life import LifeView
from brushfire.studio.views.map import MapView
from brushfire.studio.views.puzzles import Properties, PuzzlesView
from brushfire.studio.views.wildfire import WildfireView
from brushfire.studio.views.zombies import ZombiesView

# In the order of the page's tabs. A view of a scene has the name of the scene's kind.
_VIEWS: dict[str, Callable[..., BaseView]] = {
    "jugs": JugsView,
    "puzzles": PuzzlesView,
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


def for_problem(problem: Problem, title: str, properties: Properties | None = None) -> Opening:
    """Open on a user's own puzzle, with the `properties` that should always hold in it."""
    make = partial(PuzzlesView, problem, title, properties)
    return Opening(_VIEWS | {"puzzles": make}, "puzzles", title)


def for_learner(kind: str, obj: Any, advise: Advise | None = None) -> Opening:
    """Offer only the view of a learner's object. There is one object, so all tabs share it."""
    make = partial(_LEARNERS[one_of("kind", kind, _LEARNERS)], Shared(obj, advise))
    return Opening({kind: make}, kind, f"Your {type(obj).__name__}", is_learners=True)
