"""A fault in a learner's class, and how it is shown."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from brushfire.course.check.scenes import Scene


@dataclass(frozen=True)
class Fault:
    """What is wrong and how to mend it. Faults of one `kind` are reported once."""

    kind: str
    message: str
    scene: Scene | None = None
    expected: Sequence[str] = ()
    happened: Sequence[str] = ()
    is_fatal: bool = False  # the learner's process cannot be used again
    is_vague: bool = False  # it is reported only if its check finds nothing clearer

    def drawing(self) -> list[str]:
        """Draw the grid beside what was expected and what happened, then list its agents."""
        if self.scene is None:
            return []
        scene = self.scene
        panels = [[f"grid ({scene.height} × {scene.width})", *scene.picture()]]
        if self.expected:
            panels += [["expected", *self.expected], ["happened", *self.happened]]
        widths = [max(map(len, panel)) + 4 for panel in panels]
        rows = zip_longest(*panels, fillvalue="")
        lines = ["".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        lists = f"{list(scene.walls)}, {list(scene.zombies)}, {list(scene.humans)}"
        return [*lines, "", f"arguments: ({scene.height}, {scene.width}, {lists})"]
