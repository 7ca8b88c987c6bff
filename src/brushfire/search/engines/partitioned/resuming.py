"""Decides whether a search may go on from layers that another run stored."""

import time
from collections.abc import Callable
from typing import Generic

from brushfire.runtime.errors import InvalidInput
from brushfire.runtime.memory import loading_code
from brushfire.search import mistakes
from brushfire.search.engines.choice import Run
from brushfire.search.engines.partitioned.layers import Layers
from brushfire.search.engines.partitioned.preparation import Preparation
from brushfire.search.engines.partitioned.recheck import Disagreement, Recheck
from brushfire.search.engines.partitioned.row_rules import Misfit, Setback
from brushfire.search.engines.partitioned.store import (
    SECONDS_WORTH_A_WARNING,
    STATES_ON_TRIAL,
    Checkpoint,
    Doubt,
    L,
)

_REMEDY = 'To vouch for the rules yourself, search problem.named("name", arguments) in a new folder'


class Resumption(Generic[L]):
    """Settles a doubt about a `stored` checkpoint."""

    def __init__(
        self, run: Run, prepared: Preparation, stored: Checkpoint[L], doubt: Doubt
    ) -> None:
        self._budget, self._prepared, self._stored, self._doubt = (
            run.budget,
            prepared,
            stored,
            doubt,
        )
        self._causes = [*doubt.changes]
        self._fears_hashes = bool(doubt.hashes) and not self._is_order_free(run)
        if self._fears_hashes:
            self._causes.append(f"the rules {doubt.hashes}")
        self._has_warned = False

    def _is_order_free(self, run: Run) -> bool:
        with loading_code:
            from brushfire.search.engines.partitioned.order import is_order_free

            return is_order_free(run.problem, self._prepared.rules.has_goal, self._stored.layout)

    def settled(
        self, layers: Callable[[], Layers[L]], report: Callable[[Checkpoint[L]], None]
    ) -> Checkpoint[L] | None:
        """Return the checkpoint to go on from, or `None` if this process must start afresh."""
        if not self._causes:
            return self._stored
        check, advice = Recheck(self._stored), self._budget.advice
        self._budget.advice = (
            f"The layers in {self._doubt.place} were being made again, as {self._causes[0]}."
            f" Allow enough for them all. {_REMEDY}."
        )
        try:
            while True:
                try:
                    return self._compared(check, layers(), report)
                except (Misfit, Disagreement):  # all that the stored layers led to has fitted
                    self._require_same_rules()
                    return None
                except Setback as setback:
                    self._prepared.mend(setback)
        finally:
            self._budget.advice = advice

    def _compared(
        self, check: Recheck[L], layers: Layers[L], report: Callable[[Checkpoint[L]], None]
    ) -> Checkpoint[L]:
        doubt, patience = self._doubt, time.monotonic() + SECONDS_WORTH_A_WARNING
        for again in check.agreeing(layers):
            if doubt.is_vouched_for and not doubt.changes and sum(again.sizes) > STATES_ON_TRIAL:
                return self._stored
            report(again)
            if time.monotonic() > patience:
                self._warn()
        if doubt.has_gaps:
            self._warn()
        return again if again.layout.key else self._stored

    def _warn(self) -> None:
        """Explain the wait, once."""
        if not self._has_warned:
            self._has_warned = True
            mistakes.warn(
                f"{self._causes[0]}, so all of the {len(self._stored.sizes):,} layers in"
                f" {self._doubt.place} are made again and compared. {_REMEDY}"
            )

    def _require_same_rules(self) -> None:
        """Refuse layers that disagree, unless only this process's hashes can be the cause."""
        doubt = self._doubt
        if doubt.changes or doubt.is_vouched_for:
            hashes = (
                f" If you changed nothing, it is because they {doubt.hashes}: sort the set, leave"
                " the call out, or set PYTHONHASHSEED as it was."
            )
            raise InvalidInput(
                f"{doubt.place} holds a search whose moves, or a value that they read, were"
                f" different: the rules no longer give its layers.{hashes * self._fears_hashes}"
                " Nothing was changed. Resume it with the same problem, or use another folder"
            ) from None
