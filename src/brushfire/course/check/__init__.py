"""Tests a learner's zombie class against the rules, and finds the smallest grid for each fault."""

from contextlib import closing
from dataclasses import dataclass

from brushfire.course.check.faults import Fault
from brushfire.course.check.rules import CHECKS, FOLLOWS, SETUP
from brushfire.course.check.sandbox import Sandbox
from brushfire.course.check.scenes import all_scenes
from brushfire.course.running import read_source
from brushfire.runtime.errors import InvalidInput

# A fatal fault costs a new process each time, so only so many are spent on shrinking its grid.
_MOST_RESTARTS = 12


@dataclass(frozen=True)
class Report:
    """The class that was tested, on how many grids, and what is wrong with it."""

    name: str | None
    grids: int
    faults: list[Fault]


def check_file(path: str, is_python2: bool = False, encoding: str | None = None) -> Report:
    """Check the zombie class in a file, and report one fault of each kind."""
    with closing(Sandbox(path, read_source(path, encoding), is_python2)) as sandbox:
        error, name = sandbox.load()
        found = {error.kind: error} if error else {}
        if name is None:
            if error:
                return Report(None, 0, [error])
            raise InvalidInput(
                f"{path} has no zombie class of its own to check: "
                "define a class called Apocalypse or Zombie"
            )
        scenes = all_scenes()
        failed = set()
        for check in CHECKS:
            if FOLLOWS.get(check) in failed:
                continue
            faults = sandbox.run(check, scenes)
            if faults:
                failed.add(check)
            for fault in [each for each in faults if not each.is_vague] or faults:
                if fault.kind not in found or found[fault.kind] is error:
                    found[fault.kind] = _shrink(fault, check, sandbox)
            # The other checks would all fail too, and mislead, on a class that cannot be set up.
            if (faults and check == SETUP) or "hung" in found:
                break
        return Report(name, len(scenes), list(found.values()))


def _shrink(fault: Fault, check: str, sandbox: Sandbox) -> Fault:
    """Keep taking away a row, a column, a wall or an agent, while the same fault remains."""
    restarts = 0
    while fault.scene and fault.kind != "hung" and restarts < _MOST_RESTARTS:
        faults = sandbox.run(check, list(fault.scene.smaller()))
        restarts += any(each.is_fatal for each in faults)
        alike = [each for each in faults if each.kind == fault.kind]
        if not alike:
            break
        fault = alike[0]
    return fault
