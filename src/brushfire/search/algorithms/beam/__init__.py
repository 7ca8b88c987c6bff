"""Any solution, by keeping only the `width` most promising states of each layer.

A state's promise is its cost so far plus its heuristic, added as floats; in a tie the first met
stands. A state that has been kept is never taken again. The search ends in the first layer that
holds a goal, at the cheapest. If it runs dry after dropping any state, it has proved nothing, and
raises `LimitReached`. States whose promise is clearly beyond `max_cost` are no candidates.
"""

import math
from collections.abc import Hashable
from dataclasses import dataclass
from operator import itemgetter
from typing import TYPE_CHECKING, Any

from brushfire.search.algorithms.best_first import Priority
from brushfire.search.algorithms.breadth.plain import ROOT, trace
from brushfire.search.algorithms.ceiling import rank_ceiling
from brushfire.search.engines.contract import Algorithm, Path
from brushfire.search.needs import Needs
from brushfire.search.problem import Problem
from brushfire.search.space import Space

if TYPE_CHECKING:
    from brushfire.search.engines.memory.session import Session

_BYTES_TO_CHOOSE = 200  # for each candidate: its rank, its place in the order, and its parent


@dataclass(frozen=True)
class Beam(Algorithm[Path]):
    width: int
    is_layered = True

    def needs(self, problem: Problem) -> Needs:
        return Priority(problem.heuristic).needs(goal=True)

    def plain(self, space: Space) -> Path:
        heuristic = space.problem.heuristic
        assert heuristic is not None
        parents: dict[Hashable, Hashable] = {}
        candidates: list[Any] = [(0.0, state, key, ROOT) for key, state in space.starts.items()]
        sizes: list[int] = []
        has_dropped, most = False, rank_ceiling(space.max_cost)
        while candidates:
            if goals := [each for each in candidates if space.is_goal(each[1], each[2])]:
                _, _, key, parents[key] = min(goals, key=itemgetter(0))
                return trace(parents, key)
            if len(sizes) == space.max_moves:
                break
            space.budget.reserve(_BYTES_TO_CHOOSE * len(candidates))
            ranks = [c[0] + float(space.measure("heuristic", heuristic, c[1])) for c in candidates]
            layer: list[Any] = []
            for number in sorted(range(len(ranks)), key=ranks.__getitem__):
                _, _, key, parent = candidate = candidates[number]
                if ranks[number] > most:
                    break
                if key not in parents and ranks[number] < math.inf:
                    if len(layer) == self.width:
                        has_dropped = True
                        break
                    parents[key] = parent
                    layer.append(candidate)
            if space.merges is not None:
                space.merges.forget(key for _, _, key, _ in candidates if key not in parents)
            sizes.append(len(layer))
            space.budget.reach(sizes, len(parents))
            space.expanded += len(layer)
            candidates = [
                (spent + float(move.cost), move.state, move.key, here)
                for spent, state, here, _ in layer
                for move in space.moves(state)
                if move.key not in parents
            ]
            if most < math.inf:
                candidates = [each for each in candidates if each[0] <= most]
        self._run_dry(space, has_dropped)
        return None

    def native(self, session: "Session") -> Path:
        from brushfire.search.algorithms.beam.native import Search

        search = Search(session, self.width)
        if (path := search.run()) is None:
            self._run_dry(session.space, search.has_dropped)
        return path

    def _run_dry(self, space: Space, has_dropped: bool) -> None:
        if has_dropped:
            space.budget.layer_sizes = []
            states = f"{self.width:,} state{'s' * (self.width > 1)}"
            raise space.budget.stop("width", f"{states} in a layer")
