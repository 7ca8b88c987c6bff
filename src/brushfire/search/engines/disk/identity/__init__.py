"""What makes two searches the same, in a form that outlasts a process and a version of Python."""

import time
import uuid
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

from brushfire.search.engines.disk.identity import version1
from brushfire.search.engines.inspection import hashing
from brushfire.search.engines.inspection.fingerprint import Fingerprint, parts_of
from brushfire.search.engines.inspection.outline import Outline
from brushfire.search.engines.inspection.sources import hashed
from brushfire.search.engines.inspection.writes import written_names
from brushfire.search.problem import Problem
from brushfire.search.promises.keys import refined

_PROCESS = uuid.uuid4().hex
_SECONDS_FOR_A_LAST_LOOK = 0.4


class _Digests(NamedTuple):
    exact: dict[str, str]
    circumstances: dict[str, Any]


# For rules that a search of this process left with a fuller memo, the digests that they began with.
_origins: dict[str, _Digests] = {}


class Identity:
    """`data` differs for any search whose layers could differ, but for `gaps` and for hashes.

    A gap is something that the rules read and that a fingerprint cannot account for, in words.
    `circumstances` has the parts' outlines, and what tells this process's hashes from another's.
    """

    def __init__(self, problem: Problem, task: str) -> None:
        self.is_named = problem._identity is not None
        # Format 1 knew rules only in part, and its searches gave bools to Python as 0 and 1.
        items = problem.start if isinstance(problem.start, tuple) else [problem.start]
        self.trusts_version_1 = self.is_named and bool not in map(type, items)
        self._all_parts = parts_of(problem, has_goal=task == "solve")
        self._parts = {"start": problem.start} if self.is_named else self._all_parts
        self._plain = {
            "task": task,
            "name": problem._identity,
            "reversible": bool(problem.reversible),
        }
        if problem.parts != ("state",):
            self._plain["yields"] = ", ".join(problem.parts)
        self.has_goal_in_key = task == "solve" and refined(problem) is not problem
        self._prints = prints = self._fingerprints()
        self._origin = _origins.get(_summary(prints)) or _digests(prints)
        self.data = self._plain | self._origin.exact
        self.circumstances = self._origin.circumstances
        self.reaching_brushfire = {name for name, each in prints.items() if each.reaches_brushfire}
        gaps = (gap for each in prints.values() for gap in each.gaps)
        self.gaps = sorted({"brushfire" if "brushfire." in gap else gap for gap in gaps})

    def _fingerprints(self, deadline: float | None = None) -> dict[str, Fingerprint]:
        return {
            name: Fingerprint(part, not self.is_named, deadline)
            for name, part in self._parts.items()
        }

    def note_changes(self) -> None:
        """Remember that whatever the rules have done to their own data left them the same rules."""
        with suppress(TimeoutError):  # the next search will have to compare the layers
            now = self._fingerprints(time.monotonic() + _SECONDS_FOR_A_LAST_LOOK)
            if _summary(now) != _summary(self._prints):
                _origins[_summary(now)] = self._origin

    @cached_property
    def _prints_with_code(self) -> list[Fingerprint]:
        if self.is_named:
            return list(map(Fingerprint, self._all_parts.values()))
        return list(self._prints.values())

    def dependence_on_hashes(self) -> str | None:
        """Say what the rules do that may give other states in another process, if anything."""
        return hashing.dependence(self._prints_with_code)

    def classes(self) -> list[type]:
        """Return all the user's classes that a state may hold."""
        return [cls for each in self._prints_with_code for cls in each.classes]

    @cached_property
    def objects(self) -> tuple[list[object], str]:
        """What the problem holds that equals only itself, and a digest of where it holds each.

        Where this digest and `data` are as they were, so is each object's place in the list.
        """
        met = [thing for each in self._prints_with_code for thing in each.objects]
        distinct = {id(thing): thing for thing in met}
        numbers = {address: number for number, address in enumerate(distinct)}
        code = [each.digest for each in self._prints_with_code] * self.is_named  # `data` lacks it
        return list(distinct.values()), hashed([*code, repr([numbers[id(each)] for each in met])])

    @cached_property
    def data_of_version_1(self) -> dict[str, Any]:
        """What a folder of format 1 would have stored."""
        return self._plain | {name: version1.digest(part) for name, part in self._parts.items()}


def _summary(prints: dict[str, Fingerprint]) -> str:
    return hashed([_hashes(prints), *(f"{name}={each.digest}" for name, each in prints.items())])


def _hashes(prints: dict[str, Fingerprint]) -> str:
    """Sum up all that decides the order of a set: the process, addresses, and each set's past."""
    orders = sorted(order for each in prints.values() for order in each.orders)
    addresses = sorted({id(thing) for each in prints.values() for thing in each.objects})
    return hashed([_PROCESS, *orders, repr(addresses)])


def _digests(prints: dict[str, Fingerprint]) -> _Digests:
    written = {name for each in prints.values() for name in written_names(each)}
    outlines = {name: Outline(each, written).digest for name, each in prints.items()}
    return _Digests(
        {name: each.digest for name, each in prints.items()},
        {"outline": outlines, "seed": hash("brushfire"), "hashes": _hashes(prints)},
    )
