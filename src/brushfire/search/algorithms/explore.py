"""The size of every layer, and a sample of the last. The goal is ignored.

Only keys are kept, and only those of the last layers if moves can be undone. Natively, the search
starts again with a dense table once that is worth its memory.
"""

from typing import TYPE_CHECKING

from brushfire.search.algorithms.breadth import Keep, plain
from brushfire.search.engines.contract import Algorithm
from brushfire.search.problem import State
from brushfire.search.results import FARTHEST_SAMPLE, are_integers, sample_of
from brushfire.search.space import Space

if TYPE_CHECKING:
    from brushfire.search.engines.memory.session import Session

Explored = tuple[list[int], list[State]]


class Explore(Algorithm[Explored]):
    def plain(self, space: Space) -> Explored:
        search = plain.Breadth(space, _keep(space))
        search.finish()
        return search.sizes, sample_of(search.layer)

    def native(self, session: "Session") -> Explored:
        from brushfire.search.algorithms.breadth.native import Breadth
        from brushfire.search.algorithms.dense import native as dense

        search, chooser = Breadth(session, _keep(session.space)), dense.Chooser(session)
        while search.step():
            if explored := dense.explore(chooser, search.count, len(search.sizes)):
                return explored
        layer = search.layer()
        first = session.layout.decode(layer[:FARTHEST_SAMPLE])
        if len(layer) > FARTHEST_SAMPLE and are_integers(first):
            return search.sizes, sample_of(session.layout.least_states([layer], session.pulse))
        return search.sizes, sample_of(first)


def _keep(space: Space) -> Keep:
    return Keep.LAST_LAYERS if space.problem.reversible else Keep.KEYS
