"""The options of a chase."""

from dataclasses import dataclass, fields
from typing import Any

from brushfire.runtime.checks import brief, one_of, real
from brushfire.runtime.errors import InvalidInput

FLEE_FACTOR = 1.2
MOST_MOVES = 64  # by one agent in one half step, however cheap the ground


@dataclass(frozen=True)
class Rules:
    """How a chase departs from the classic rules, which are the defaults.

    Attributes:
        catch: What becomes of a human in a zombie's cell: `None`, `"die"` or `"turn"`.
        flee: Whether humans walk down a flee field. A number is that field's factor.
        human_speed: Moves in a tick. At 0.5, a move every second tick.
        zombie_speed: The same for zombies.
        human_sight: The walking distance within which a human senses a zombie. `None` is any.
        zombie_sight: The same for a zombie that senses a human.
        terrain: Whether the grid's costs, if it has any, count in distances and slow agents.
    """

    catch: str | None = None
    flee: bool | float = False
    human_speed: float = 1
    zombie_speed: float = 1
    human_sight: float | None = None
    zombie_sight: float | None = None
    terrain: bool = True

    def __post_init__(self) -> None:
        one_of("catch", self.catch, (None, "die", "turn"))
        one_of("terrain", self.terrain, (True, False))
        if not isinstance(self.flee, bool) and not 1 < real("flee", self.flee) <= 1000:
            raise InvalidInput(
                f"flee must be True, False or a factor above 1 and up to 1,000, not {self.flee}"
            )
        for name in ("human_speed", "zombie_speed"):
            real(name, getattr(self, name), 0, MOST_MOVES)
        for name in ("human_sight", "zombie_sight"):
            if getattr(self, name) is not None:
                real(name, getattr(self, name), 0)

    @property
    def flee_factor(self) -> float:
        """The factor of the flee field, or 0 where humans use none."""
        return FLEE_FACTOR if self.flee is True else float(self.flee)

    def but(self, changes: dict[str, Any]) -> "Rules":
        """Return these rules with some changed."""
        names = [field.name for field in fields(self)]
        if unknown := [name for name in changes if name not in names]:
            raise InvalidInput(f"no rule is called {brief(unknown[0])}: use {', '.join(names)}")
        return Rules(**{**vars(self), **changes})
