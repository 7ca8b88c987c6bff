"""Measures one contender in a process of its own, so that times and memory do not mix."""

import gc
import multiprocessing
import os
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

ROOT = Path(__file__).parent.parent
MAPS = Path(os.environ.get("BRUSHFIRE_MAPS", ROOT.parent / "shared" / "maps"))
LEAST_SECONDS = 1.0

# A process's `ru_maxrss` begins at its parent's size, so the parent is this small program.
_WAITER = """
import os, sys, time
began = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
print(f"\\n{time.perf_counter() - began} {usage.ru_maxrss * 1024}", end="")
sys.exit(os.waitstatus_to_exitcode(status))
"""


@dataclass
class Work:
    """What to time. `answer` turns a result, untimed, into plain data that peers must agree on.

    Where the work `varies` from call to call, the warm time is the median, and not the best.
    """

    run: Callable[[], Any]
    answer: Callable[[Any], Any] = lambda result: result
    repeats: int = 5
    varies: bool = False
    close: Callable[[], object] = lambda: None


@dataclass
class Measurement:
    """`cold` is the first call and `warm` the best of the later ones, in seconds.

    `peak` is the most bytes that the calls added to the process; for a whole process, its peak.
    """

    cold: float
    warm: float
    peak: int
    answer: Any


def measure(prepare: Callable[..., Work], *arguments: Any) -> Measurement | None:
    """Time the `Work` that a module-level function prepares. `None` if a peer is not installed."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(_measure, prepare, arguments).result()


def _measure(prepare: Callable[..., Work], arguments: Sequence[Any]) -> Measurement | None:
    try:
        work = prepare(*arguments)
    except ModuleNotFoundError as error:
        if (error.name or "").startswith("brushfire"):
            raise
        return None
    times, peaks, answer = [], [], None
    before = psutil.Process().memory_info().rss
    # Other loads come in bursts, so quick work is repeated until it has outlasted one.
    is_steady = work.repeats > 0 and not work.varies
    while len(times) <= work.repeats or (is_steady and sum(times[1:]) < LEAST_SECONDS):
        _forget_peak()
        began = time.perf_counter()
        result = work.run()
        times.append(time.perf_counter() - began)
        peaks.append(_peak(os.getpid()))
        if len(times) == 1:
            answer = work.answer(result)
        del result
        if times[-1] > 0.1:
            gc.collect()
    work.close()
    warm = (statistics.median if work.varies else min)(times[1:] or times)
    return Measurement(times[0], warm, max(peaks) - before, answer)


def measure_process(command: Sequence[str], repeats: int = 3, **options: Any) -> Measurement:
    """Time a whole process. Its answer is what it prints."""
    runs = [_run_process(command, options) for _ in range(repeats + 1)]
    times = [seconds for seconds, _, _ in runs]
    warm = min(times[1:] or times)
    return Measurement(times[0], warm, max(peak for _, peak, _ in runs), runs[0][2])


def _run_process(command: Sequence[str], options: dict[str, Any]) -> tuple[float, int, str]:
    began, peak, done = time.perf_counter(), 0, threading.Event()
    process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options)

    def watch() -> None:
        nonlocal peak
        while not done.wait(0.01):
            peak = max(peak, _peak(process.pid))

    threading.Thread(target=watch, daemon=True).start()
    printed, _ = process.communicate()
    seconds = time.perf_counter() - began
    done.set()
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return seconds, peak, printed.strip()


def measure_with_children(command: Sequence[str], **options: Any) -> Measurement:
    """Time a whole process once. Its peak is the greatest of its own and its children's."""
    waiter = [sys.executable, "-I", "-S", "-c", _WAITER, *command]
    printed, _, usage = subprocess.check_output(waiter, text=True, **options).rpartition("\n")
    seconds, peak = usage.split()
    return Measurement(float(seconds), float(seconds), int(peak), printed)


def _peak(pid: int) -> int:
    """Return Linux's record of the most memory that a process has held, or 0 without one."""
    try:
        words = Path(f"/proc/{pid}/status").read_text().split()
        return int(words[words.index("VmHWM:") + 1]) * 1024
    except (OSError, ValueError):
        return 0


def _forget_peak() -> None:
    if (control := Path("/proc/self/clear_refs")).exists():
        control.write_text("5")


def agree(work: str, *answers: Any) -> None:
    """Stop the benchmark unless all the answers are equal."""
    if any(answer != answers[0] for answer in answers):
        raise SystemExit(f"{work}: the answers differ: {answers!r:.600}")


def geometric_mean(measurements: Iterable[Measurement | None]) -> Measurement | None:
    """Combine one contender's measurements on several inputs. The peak is the largest."""
    all_of = list(measurements)
    present = [each for each in all_of if each is not None]
    if not present or len(present) < len(all_of):
        return None
    return Measurement(
        statistics.geometric_mean(each.cold for each in present),
        statistics.geometric_mean(each.warm for each in present),
        max(each.peak for each in present),
        [each.answer for each in present],
    )
