"""Makes one checkpoint from another. Nothing here is committed."""

from dataclasses import dataclass, replace
from typing import Generic

from brushfire.search.engines.partitioned.promises import Promises
from brushfire.search.engines.partitioned.row_rules import RowRules
from brushfire.search.engines.partitioned.store import Audit, Checkpoint, L, Round, Store, bits_for
from brushfire.search.problem import State

_WIDE_FAN, _MOVES_WORTH_A_SAMPLE = 16, 1 << 20


@dataclass(frozen=True)
class Layers(Generic[L]):
    """Unless it `keeps_all`, a checkpoint holds only its last two layers."""

    store: Store[L]
    rules: RowRules
    starts: list[State]
    keeps_all: bool
    promises: Promises

    def first(self) -> Checkpoint[L]:
        """Return the layer of the starts."""
        layout = self.rules.layout
        rows = layout.encode(self.starts, self.rules.problem().key)
        return Checkpoint(layout, [len(rows)], {0: self.store.hold(rows)})

    def following(self, now: Checkpoint[L]) -> Checkpoint[L]:
        """Make the next layer. It holds all the states of its depth, and none that lies deeper."""
        depth = now.depth
        older = [layer for at, layer in now.layers.items() if at < depth - 1]
        recent = [layer for at, layer in now.layers.items() if at >= depth - 1]
        expected = int(now.sizes[-1] * self._branching(now)) + 1
        bits = bits_for(expected + sum(now.sizes[-2:]), sum(now.sizes) if older else 0)
        sieved = older if now.falls_back else []
        if not self.keeps_all:
            self.promises.try_reversals(self.store, self.rules, now)
        size = now.sizes[-1]
        watch = self.promises.watch(self.rules, size)
        work = Round(self.rules, now.newest, size, expected, recent, sieved, bits, watch)
        made = self.store.make(work)
        self.promises.follow(self.rules, made.merged, size)
        if not made.size:
            self.store.release(made.layer)
            return replace(now, is_finished=True)
        kept = now.layers if self.keeps_all else {depth: now.newest}
        return replace(
            now,
            sizes=[*now.sizes, made.size],
            layers={**kept, depth + 1: made.layer},
            branching=made.moves / size,
            unchecked=now.unchecked + (len(sieved) < len(older)),
        )

    def audited(self, now: Checkpoint[L]) -> Checkpoint[L]:
        """Accept the unchecked layers if no state occurs twice, and otherwise drop them all."""
        exact, size = now.checked_sizes, sum(now.sizes)
        work = Audit(self.rules, list(now.layers.values()), size, bits_for(size, 0))
        if self.store.audit(work) == size - 1:
            return replace(now, unchecked=0)
        kept = {depth: now.layers[depth] for depth in range(len(exact))}
        return Checkpoint(now.layout, exact, kept, now.branching, falls_back=True)

    def repacked(self, now: Checkpoint[L]) -> Checkpoint[L]:
        """Move the layers to the rules' layout. Their hashes change, so each is divided anew."""
        rules, layers = replace(self.rules, earlier=now.layout), {}
        for depth, layer in now.layers.items():
            size = now.sizes[depth]
            if depth:
                work = Round(rules, layer, size, size, [], [], bits_for(size, 0), rules.unwatched)
                layers[depth] = self.store.make(work).layer
            else:
                layers[depth] = self.first().newest
        return replace(now, layout=rules.layout, layers=layers)

    def _branching(self, now: Checkpoint[L]) -> float:
        """Foresee the newest layer's moves for each state. A wide fan may end, so try a sample."""
        last = now.branching
        if last <= _WIDE_FAN or now.sizes[-1] * last <= _MOVES_WORTH_A_SAMPLE:
            return last
        sample = self.store.scan(self.rules, now.newest, RowRules.some_move_counts)
        return min(last, 2 * sum(sample) / len(sample) + 1)
