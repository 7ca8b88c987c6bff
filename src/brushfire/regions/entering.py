"""Enters regions, keeps the account of what that gains, and lands Python where they were left."""

import math
import sys
import time
from types import FrameType
from typing import TYPE_CHECKING, Any

from brushfire.compiler.ir.context import BY_RETURN
from brushfire.regions import surroundings
from brushfire.regions.extents import AT_THE_HEAD, PLACE
from brushfire.regions.sites import Activation, Overtaken, Site
from brushfire.regions.starts import Start
from brushfire.regions.streams import Taps
from brushfire.regions.surroundings import OwnModules

if TYPE_CHECKING:
    from brushfire.regions.transactions import Ending, Outcome

_TIMES_AS_FAST = 8  # as native code is taken to be
_SECONDS_AT_RISK, _SHARE_AT_RISK = 0.04, 0.04  # of the time that Python spends in a site


class Entrance:
    """`is_read` says whether anything could read the data once Ctrl-C has ended the program."""

    def __init__(self) -> None:
        self.taps, self.modules, self.is_read = Taps(), OwnModules(), True
        self.native_seconds = 0.0
        self._pending: tuple[Site, int, Outcome] | None = None

    def is_worth_it(self, site: Site) -> bool:
        """Tell whether a site has code that may fit, and has not lost too much by it."""
        record = site.record
        is_ready = record.plans and not (record.wants_code or record.refusal)
        return bool(is_ready and record.loss < _SECONDS_AT_RISK + _SHARE_AT_RISK * record.heat)

    def preload(self) -> None:
        """Import what it takes to run native code."""
        with self.modules.apart():
            from brushfire.compiler import library
            from brushfire.regions import transactions  # noqa: F401

            library.load(for_regions=True)

    def enter(
        self, activation: Activation, start: Start, frame: FrameType, age: float | None
    ) -> None:
        """Try a region natively. If Python is to go on elsewhere than here, raise `Overtaken`."""
        site = activation.site
        if (outcome := self._attempt(site, start, frame, age)) is None:
            return
        if outcome.exit != AT_THE_HEAD:
            self._pending, site.landing = (site, activation.frame, outcome), Overtaken
            raise Overtaken
        first = start.moment.inputs.get(PLACE)
        ending = self._commit(site, outcome, frame)
        if first is not None:
            activation.skip(ending.result - first - 1)
        site.goes_on, site.record.passes = True, 1
        if ending.error:
            raise ending.error

    def _attempt(
        self, site: Site, start: Start, frame: FrameType, age: float | None
    ) -> "Outcome | None":
        self.preload()
        from brushfire.regions.transactions import Declined, Transaction

        record, began = site.record, time.perf_counter()
        if age is None:
            start.positions = self.taps.positions(is_needed=True)
        transaction = Transaction(
            record, start, age, lambda: surroundings.may_see_an_exit(frame, site.lines)
        )
        outcome = record.stop = None
        try:
            outcome = transaction.attempt()
            record.entries += 1
            record.native += transaction.seconds
        except Declined as declined:
            record.stop = declined.args[0]
        except (MemoryError, RuntimeError):  # there was no room for the copy, or for a thread
            record.loss = math.inf
        self.native_seconds += transaction.seconds
        gain = _TIMES_AS_FAST * transaction.seconds * (outcome is not None)
        record.loss += time.perf_counter() - began - gain
        if outcome is None:
            record.loss = max(record.loss, 0.0) * (age is None)
        return outcome

    def _commit(self, site: Site, outcome: "Outcome", frame: FrameType | None) -> "Ending":
        began, frames = time.perf_counter(), surroundings.frames_from(frame)
        is_read = self.is_read or (
            outcome.exit < BY_RETURN and surroundings.may_catch_ctrl_c(frames)
        )
        ending = outcome.commit(frame, is_read)
        site.record.loss = max(site.record.loss + time.perf_counter() - began, 0.0)
        return ending

    def land(self, site: Site, frame: FrameType, is_users: bool = True) -> bool:
        """Do `Site.land`, in the handler of `Overtaken`. A frame may not be the user's own."""
        overtaken: Any = sys.exception()
        if not (self._pending and self._pending[:2] == (site, id(frame))):
            raise overtaken
        outcome, overtaken.__traceback__ = self._pending[2], None
        self.forget_landing()
        ending = self._commit(site, outcome, frame if is_users else None)
        if error := ending.error:
            try:
                raise error
            finally:
                error.__context__ = overtaken.__context__
        for each in site.following[: max(ending.exit - 1, 0)]:
            each.is_done, site.record.last_line = True, each.lines[-1]
        if ending.exit == BY_RETURN and site.scope:
            site.record.last_line = getattr(site.scope.node, "end_lineno", 0)
        site.returned += [ending.result] * (ending.exit == BY_RETURN)
        return ending.exit == BY_RETURN

    def forget_landing(self) -> None:
        """Drop any outcome that waits. If it was never caught, Python has gone on without it."""
        if self._pending:
            self._pending[0].landing, self._pending = (), None
