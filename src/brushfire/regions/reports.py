"""What ran natively, and what kept the rest in Python."""

import time

from brushfire.compiler.program.refusals import Obstacle
from brushfire.regions.scheduler import Scheduler
from brushfire.regions.sites import CALL, Site

_NOTABLE = 0.1  # seconds
_TOO_SHORT = Obstacle(
    "",
    0,
    "each run of it was too short to repay copying its data",
    "see what keeps its caller here",
)
_IN_A_THREAD = Obstacle(
    "", 0, "only the main thread runs natively", "call the search without a thread"
)
_TOO_SOON = Obstacle("", 0, "it ended before it had been compiled")


def _where(site: Site, lines: range) -> str:
    span = f"line {lines[0]}" if len(lines) == 1 else f"lines {lines[0]} to {lines[-1]}"
    call = f" ({site.code.co_name})" if site.kind == CALL else ""
    return f"{site.code.co_filename}, {span}{call}"


def _told(obstacle: Obstacle) -> list[str]:
    place = f"{obstacle.file}, line {obstacle.line}: " if obstacle.line else ""
    lines = [f"  {place}{obstacle.reason}"]
    lines += [f"      {obstacle.source}"] * bool(obstacle.source)
    return lines + [f"    Instead: {obstacle.remedy}"] * bool(obstacle.remedy)


def _reason(site: Site, scheduler: Scheduler) -> Obstacle:
    record = site.record
    waited = _TOO_SOON if record.is_long and not record.plans else _TOO_SHORT
    return record.refusal or record.stop or scheduler.hindrance or waited


def _unexplained(site: Site, native: list[Site]) -> float:
    """Python's time in a site, less that in which it only waited for another site's code."""
    related = (e for e in native if e in site.record.callers or site in e.record.callers)
    return site.record.heat - max((each.record.heat for each in related), default=0.0)


def report(scheduler: Scheduler, seconds: float) -> str:
    """Give an account of a program that has run for so long."""
    native = [each for each in scheduler.sites if each.record.entries]
    total = sum(each.record.native for each in native)
    lines = [f"Of {seconds:.2f} s, {total:.2f} s ran natively."]
    for site in native:
        record, last = site.record, max(site.record.last_line, site.lines[-1])
        times = f", in {record.entries:,} runs" * (record.entries > 1)
        where = _where(site, range(site.lines[0], last + 1))
        lines.append(f"{where}: native for {record.native:.2f} s{times}, with all that it calls.")
    told: set[Obstacle] = set()
    busy = [each for each in scheduler.sites if _unexplained(each, native) >= _NOTABLE]
    busy.sort(key=lambda each: -each.record.heat)
    if scheduler.hindrance and not (native or busy):
        lines += _told(scheduler.hindrance)
    elsewhere = time.process_time() - time.thread_time() - scheduler.entrance.native_seconds
    if elsewhere > seconds / 3 + _NOTABLE:
        lines += [f"Other threads worked for {elsewhere:.2f} s.", *_told(_IN_A_THREAD)]
    stopped = [each for each in busy if each.record.refusal or each.record.stop]
    for site in stopped if stopped or native else busy[:1]:
        record, reason = site.record, _reason(site, scheduler)
        if reason not in told:
            told.add(reason)
            lines += [
                f"{_where(site, site.lines)}: in Python for {record.heat:.2f} s.",
                *_told(reason),
            ]
    return "\n".join(lines)
