"""Decides which regions to compile, and when to enter them.

A timer looks at Python's stack every few milliseconds. The outermost sites that are busy are
compiled in the background. When code comes, its region is run again from a checkpoint if it has
one, and is otherwise entered when Python next reaches its site.
"""

import atexit
import os
import signal
import sys
import time
import weakref
from _thread import get_ident
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache, partial
from itertools import islice
from types import CellType, CodeType, FrameType
from typing import TYPE_CHECKING, Any

from brushfire.compiler.program.definitions import is_foreign
from brushfire.compiler.program.moments import Unavailable
from brushfire.compiler.program.refusals import Obstacle, Refusal
from brushfire.regions import starts, surroundings
from brushfire.regions.entering import Entrance
from brushfire.regions.extents import PLACE
from brushfire.regions.sites import CALL, HEAD, START, Activation, Site
from brushfire.regions.starts import Start

if TYPE_CHECKING:
    from brushfire.regions.background import Answer, Job
    from brushfire.regions.plans import Order

# All in seconds of the processor's time
HOT, LONG = 0.012, 0.003  # spent in a site in all, and at a time
_PATIENCE = 0.02  # for Python to reach a site that has been armed, before one within it is tried
_QUICK_TICK, _SLOW_TICK, _TIMES_A_TICKS_COST = 0.004, 0.02, 40
_FOR_A_CHECKPOINT = {CALL: 0.005, START: 0.06, HEAD: 0.001}
_FOR_ALL_CHECKPOINTS, _SHARE_FOR_CHECKPOINTS = 0.08, 0.04
_FOR_REPEATED_CHECKPOINTS, _MOST_REPEATS = 0.003, 30  # at one site, before it is known to be busy

_FOR_A_BLOCK = 0.6e-6  # to copy one of Python's objects in, and back

_MOST_COMPILATIONS = 4
_MOST_MISSES = 8  # of the chance to run a region again, before those within it are tried too
_SPARE_FRAMES = 200
_UNSTEADY = Obstacle("", 0, "is given other types or functions each time", "keep to one of each")


class Scheduler:
    """There is one, which works in the main thread."""

    def __init__(self) -> None:
        self.entrance, self.thread = Entrance(), 0
        self.sites: list[Site] = []
        self.hindrance: Obstacle | None = None
        self._sites_in: dict[int, tuple[CodeType, list[Site]]] = {}
        self._open: dict[Site, weakref.ref[Activation]] = {}
        self._job: Job | None = None
        self._is_busy = self._is_ticking = self.keeps_ticking = False
        self._began = self._last_tick = self._now()
        self._checkpoint_seconds = 0.0

    def _now(self) -> float:
        """The time that Python has spent."""
        return time.thread_time()

    def add(self, sites_in: Mapping[CodeType, list[Site]]) -> None:
        """Know the sites in some code."""
        for code, sites in sites_in.items():
            self._sites_in[id(code)] = code, sites
            self.sites += sites

    # The timer

    def begin(self) -> bool:
        """Take the timer, if this is the main thread and nothing else has it. Tell whether so."""
        if (
            not self.thread
            and hasattr(signal, "setitimer")
            and not signal.getsignal(signal.SIGVTALRM)
        ):
            with suppress(ValueError):
                signal.signal(signal.SIGVTALRM, self._tick)
                signal.siginterrupt(signal.SIGVTALRM, False)
                self.thread = get_ident()
                atexit.register(self.end)
                os.register_at_fork(after_in_child=self._leave_to_parent)
        return self.thread == get_ident()

    def start_ticking(self, seconds: float = _QUICK_TICK) -> None:
        """Have the timer go off once."""
        if not self._is_ticking and self.thread == get_ident():
            self._is_ticking, self._last_tick = True, self._now()
            signal.setitimer(signal.ITIMER_VIRTUAL, seconds)

    def _rest(self) -> None:
        """Stop the timer, unless something that Python is running may need it."""
        if self._is_ticking and not (self.keeps_ticking or self._open):
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
            self._is_ticking = False
            self.entrance.taps.release()

    @contextmanager
    def ticking(self) -> Iterator[None]:
        """Keep the timer going, within."""
        before, self.keeps_ticking = self.keeps_ticking, True
        self.begin()
        self.start_ticking()
        try:
            yield
        finally:
            if not before:  # a traceback may still hold the frames, and so their activations
                self._open.clear()
            self.keeps_ticking = before
            self._rest()

    def after_a_call(self, site: Site, seconds: float) -> None:
        """Hear how long a call of a decorated function took, which no timer may have seen."""
        record = site.record
        if self.thread != get_ident() or self._is_busy:
            return
        self._rest()
        if seconds >= LONG and not record.refusal:
            record.heat, record.is_long = record.heat + seconds, True
            with self._turn():
                self.hear()
                site.arm(not self._job if record.wants_code else self.entrance.is_worth_it(site))

    def end(self) -> None:
        """Leave all to Python from now on."""
        if self.thread > 0:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
            if self._job:
                self._job.cancel()
        self._leave_to_parent()

    def _leave_to_parent(self) -> None:
        self.thread, self._job = -1, None

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """No trouble here may reach the program, and nothing may interrupt this but Ctrl-C."""
        limit, self._is_busy = sys.getrecursionlimit(), True
        try:
            sys.setrecursionlimit(limit + _SPARE_FRAMES)
            yield
        except Exception as error:
            self.end()
            self.hindrance = Obstacle("", 0, f"compiling ended at {error!r}", "please report it")
            if "BRUSHFIRE_VERIFY" in os.environ:
                raise
        finally:
            self._is_busy = False
            with suppress(RecursionError):
                sys.setrecursionlimit(limit)

    def _tick(self, _: int, frame: FrameType | None) -> None:
        self._is_ticking, began, last = False, self._now(), self._last_tick
        if self.thread < 0:
            return
        try:
            if not self._is_busy and frame and not is_foreign(frame.f_globals):
                with self._turn():
                    self._look(frame, began - last)
                last = began
        finally:
            is_quick = self._job or began - self._began < 50 * _SLOW_TICK
            cost = min(self._now() - began, _QUICK_TICK) * _TIMES_A_TICKS_COST
            if self.keeps_ticking or self._open:
                self.start_ticking(max(_QUICK_TICK if is_quick else _SLOW_TICK, cost))
            self._last_tick = last

    # What is busy

    def _activations(self) -> list[Activation]:
        return [each for ref in list(self._open.values()) if (each := ref())]

    def _active(self, top: FrameType) -> dict[Site, list[FrameType]]:
        """Return the sites that Python is within, the outermost first, each with its frames."""
        found: dict[Site, list[FrameType]] = {}
        unlisted = {each.frame: each.site for each in self._activations() if each.site.is_decorated}
        for frame in reversed(list(surroundings.frames_from(top))):
            if (entry := self._sites_in.get(id(frame.f_code))) is not None:
                line = surroundings.line_of(frame)
                for site in entry[1]:
                    if line in site.lines and (site in self._open or not site.runs_once):
                        found.setdefault(site, []).append(frame)
            elif id(frame) in unlisted:
                found[unlisted[id(frame)]] = [frame]
        return found

    def _look(self, top: FrameType, seconds: float) -> None:
        self.entrance.forget_landing()
        active, now = self._active(top), self._now()
        for depth, site in enumerate(active):
            site.record.heat += seconds
            site.record.callers.update(islice(active, depth))
        self.hear()
        if not self._activations():
            self.entrance.taps.release()
        chosen: list[tuple[Site, Start]] = []
        for site, frames in active.items():
            record, ref = site.record, self._open.get(site)
            if record.refusal or record.heat < HOT:
                continue
            activation = ref and ref()
            frame = next((e for e in frames if activation and id(e) == activation.frame), None)
            is_long = activation and frame and now - activation.began >= LONG
            record.is_long |= bool(is_long) or (site.is_recursive and len(frames) > 2)
            start = activation.start if activation and is_long else None
            if activation and frame and start and self.entrance.is_worth_it(site):
                self._run_again(activation, start, frame, top)
                if activation.misses < _MOST_MISSES:
                    return
            if start and record.wants_code:
                chosen.append((site, start))
            elif not chosen and self._is_awaited(site, now):
                break
        if chosen:
            self._compile(chosen, active)

    def _is_awaited(self, site: Site, now: float) -> bool:
        """Arm a site if there is any point. Tell whether Python may well reach it soon."""
        record = site.record
        comes_again = site.kind == HEAD or site.code.co_name != "<module>"
        is_wanted = not self._job if record.wants_code else self.entrance.is_worth_it(site)
        if not (comes_again and is_wanted and record.heat >= record.rests_until):
            return False
        if not (site.armed or site.tracks):
            site.arm()
            record.armed_at = now
        return now - record.armed_at < _PATIENCE

    def _run_again(
        self, activation: Activation, start: Start, frame: FrameType, top: FrameType
    ) -> None:
        site = activation.site
        lines = range(0) if is_foreign(frame.f_globals) else site.lines
        if surroundings.can_unwind(top, frame, lines) and self._is_allowed():
            activation.start = None
            self.entrance.enter(activation, start, frame, self._now() - activation.began)
            activation.start = start if site.record.wants_code else None
        else:  # the timer may always find Python where it cannot be stopped
            activation.misses += 1

    def _is_allowed(self) -> bool:
        with self.entrance.modules.apart():
            hindrance = surroundings.hindrance()
        self.hindrance = hindrance or self.hindrance
        return hindrance is None

    # Compiling

    def _compile(self, chosen: list[tuple[Site, Start]], active: Mapping[Site, Any]) -> None:
        if job := self._job:
            sites = [each.site for each in job.orders]
            if any(each in active or each.record.was_cancelled for each in sites):
                return
            job.cancel()
            self._job = None
            for site in sites:
                site.record.was_cancelled = True
        if not self._is_allowed():
            return
        with self.entrance.modules.apart():
            from brushfire.regions.background import Job

        if orders := [order for each in chosen if (order := self.order_for(*each))]:
            self._job = Job(orders, self.entrance.modules.apart)
            self.start_ticking()

    def order_for(self, site: Site, start: Start) -> "Order | None":
        """Return an order for a site's code, or else refuse it."""
        from brushfire.regions.plans import Order

        try:
            if site.record.compilations >= _MOST_COMPILATIONS:
                raise Refusal(_UNSTEADY)
            return Order(site, start)
        except Refusal as refusal:
            self.take(site, refusal.obstacle, None)
            return None

    def hear(self) -> None:
        """Take any answers from the background."""
        for order, answer in self._job.answers() if self._job else ():
            if isinstance(answer, str):
                self.entrance.preload()
            else:
                self.take(order.site, answer, order)
        if self._job and not self._job.orders:
            self._job = None

    def take(self, site: Site, answer: "Answer", order: "Order | None") -> None:
        """Give a site its code, or its refusal."""
        record = site.record
        if isinstance(answer, Obstacle):
            record.refusal = answer
            site.arm(False)
            for activation in self._activations():
                activation.start = None if activation.site is site else activation.start
        elif order and not isinstance(answer, str):
            from brushfire.regions.plans import Plan

            record.plans.append(Plan(answer, order.outline))
            record.compilations += 1
            record.wants_code, record.rests_until = False, 0.0
            record.is_unbounded, record.varying = answer.is_unbounded, frozenset(answer.varying)

    # At a site

    def arrive(self, activation: Activation, frame: FrameType, cells: dict[str, CellType]) -> None:
        """See `sites.Keeper`."""
        self.arrive_with(
            activation, frame, lambda: starts.variables_of(frame), frame.f_globals, cells
        )

    def arrive_with(
        self,
        activation: Activation,
        frame: FrameType,
        variables: Callable[[], Mapping[str, Any]],
        namespace: dict[str, Any],
        cells: dict[str, CellType],
    ) -> None:
        """The same, where the frame is not the one that has the variables."""
        site, record = activation.site, activation.site.record
        if self.thread != get_ident() or self._is_busy:
            site.arm(False)
            return
        if record.passes:
            record.passes -= 1
            return

        def start(allowance: float | None = None) -> Start:
            values = {**variables(), **activation.inputs()} if site.is_for else variables()
            assert site.extent is not None
            return Start(site.extent, values, namespace, cells, allowance)

        with self._turn():
            site.arm(False)
            if site.extent is None:
                record.refusal = record.refusal or site.obstacle()
            self._note(activation, frame)
            if record.refusal:
                return
            if not self.entrance.is_worth_it(site):
                self._prepare(activation, start)
            elif self._is_allowed() and not self._ends_too_soon(activation):
                activation.start = None
                try:
                    self.entrance.enter(activation, start(), frame, None)
                finally:
                    site.arm(self.entrance.is_worth_it(site))

    def _ends_too_soon(self, activation: Activation) -> bool:
        """Tell whether Python will finish a `for` loop before all its data could be copied."""
        spent, record = self._now() - activation.began, activation.site.record
        if record.entries or not (done := activation.inputs().get(PLACE)) or spent < LONG:
            return False
        left, copying = (
            spent * (len(activation.items) / done - 1),
            _FOR_A_BLOCK * sys.getallocatedblocks(),
        )
        if is_soon := max(left, record.heat / 2) < copying:
            record.rests_until = record.heat + 2 * left
        return is_soon

    def _note(self, activation: Activation, frame: FrameType) -> None:
        if not activation.frame:
            site = activation.site
            activation.frame, activation.began = id(frame), self._now()
            site.record.activations += 1
            if not ((ref := self._open.get(site)) and ref()):
                closing = partial(self._close, site, activation.began)
                self._open[site] = weakref.ref(activation, closing)

    def _close(self, site: Site, began: float, ref: "weakref.ref[Activation]") -> None:
        """An activation has ended. The next may be the long one, if checkpoints are cheap here."""
        record = site.record
        if self._open.get(site) is ref:
            del self._open[site]
        record.is_long |= record.heat >= HOT and self._now() - began >= LONG
        is_cheap = record.checkpoint_seconds < _FOR_REPEATED_CHECKPOINTS
        is_early = is_cheap and record.activations < _MOST_REPEATS
        if not record.refusal and (is_early or (record.is_long and record.wants_code and is_cheap)):
            site.arm()
        elif not record.is_long:
            record.rests_until = 1.5 * record.heat

    def _prepare(self, activation: Activation, start: Callable[..., Start]) -> None:
        """Take a checkpoint if that is cheap. If the site is known to be busy, have it compiled."""
        site, record, began = activation.site, activation.site.record, self._now()
        if self._open.get(site, lambda: None)() is activation and not activation.start:
            left = _FOR_ALL_CHECKPOINTS + _SHARE_FOR_CHECKPOINTS * (began - self._began)
            own = _FOR_A_CHECKPOINT[START if site.is_recursive or site.is_decorated else site.kind]
            allowance = min(left - self._checkpoint_seconds, own + _SHARE_FOR_CHECKPOINTS * began)
            with suppress(Unavailable):
                activation.start, activation.began = start(allowance), began
                activation.start.positions = self.entrance.taps.positions()
            record.checkpoint_seconds += (spent := self._now() - began)
            self._checkpoint_seconds += spent
        if record.is_long and record.wants_code and record.heat >= HOT and self._has_way(site):
            self._compile([(site, activation.start or start())], {})

    def _has_way(self, site: Site) -> bool:
        """Tell whether the compiler is free, or has not got far with what lies within a site."""
        if not (job := self._job):
            return True
        records = [each.site.record for each in job.orders]
        return not job.is_near and all(site in e.callers and not e.was_cancelled for e in records)

    def land(self, site: Site, frame: FrameType) -> bool:
        """See `sites.Keeper`."""
        was_busy, self._is_busy = self._is_busy, True
        try:
            return self.entrance.land(site, frame, not site.is_decorated)
        finally:
            self._is_busy = was_busy


@cache
def the_scheduler() -> Scheduler:
    """Return the one scheduler."""
    return Scheduler()
