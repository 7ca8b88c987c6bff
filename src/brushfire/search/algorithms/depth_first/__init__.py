"""Any solution, by a stack.

The first move that leads to a new state is followed first. A state counts as met once it is on the
stack. With `max_moves`, one that is met again in fewer moves goes back on the stack, so that no
solution within the limit is missed.
"""

import math
from collections.abc import Hashable
from typing import TYPE_CHECKING

from brushfire.search.algorithms.breadth.plain import ROOT, trace
from brushfire.search.engines.contract import Algorithm, Path
from brushfire.search.needs import Needs
from brushfire.search.problem import Problem
from brushfire.search.space import Space

if TYPE_CHECKING:
    from brushfire.search.engines.memory.session import Session


class DepthFirst(Algorithm[Path]):
    def needs(self, problem: Problem) -> Needs:
        return Needs(weighed=problem._has_costs, goal=True)

    def plain(self, space: Space) -> Path:
        parents: dict[Hashable, Hashable] = dict.fromkeys(space.starts, ROOT)
        depths = dict.fromkeys(space.starts, 0)
        stack = [(state, key, 0) for key, state in reversed(space.starts.items())]
        is_limited, room = space.max_moves < math.inf, 0
        while stack:
            state, here, depth = stack.pop()
            if depth > depths[here]:
                continue
            if space.is_goal(state, here):
                return trace(parents, here)
            if depth == space.max_moves:
                continue
            space.expanded += 1
            fresh = []
            for after, key in space.passable(state):
                if key not in depths or (is_limited and depth + 1 < depths[key]):
                    parents[key], depths[key] = here, depth + 1
                    fresh.append((after, key, depth + 1))
            stack += reversed(fresh)
            space.budget.state_count = len(depths)
            if len(depths) > room:
                space.budget.reach([], len(depths))
                room = space.room(len(depths), tables=2)
        return None

    def native(self, session: "Session") -> Path:
        from brushfire.search.algorithms.depth_first import native

        return native.search(session)
