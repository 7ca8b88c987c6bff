"""`queue.Queue` and its kin, for one thread; and `itertools.count`, as an object that changes."""

import itertools
import queue
from collections.abc import Sequence
from typing import Any

from brushfire.compiler.library.iteration.tools import count
from brushfire.compiler.library.primitives import changing, deoptimise, is_known
from brushfire.compiler.library.sequences.slices import word
from brushfire.compiler.library.table import (
    EXPORTERS,
    REGION_FILES,
    REGION_IMPORTERS,
    Column,
    Exporter,
    Fields,
    Words,
    fills,
    imports,
    in_regions,
)
from brushfire.compiler.program import insides
from brushfire.compiler.program.moments import Moment
from brushfire.compiler.program.refusals import Refusal
from brushfire.compiler.types.representations import Mutable

REGION_FILES.add(queue.__file__)


@in_regions(queue.Queue.__init__)
def _initialise(self: Any, maxsize: Any = 0) -> None:
    self.maxsize = maxsize
    self._init(maxsize)
    self.unfinished_tasks = 0


def _require_open(self: Any) -> None:
    if getattr(self, "is_shutdown", False):
        deoptimise("a queue had been shut down")


@in_regions(queue.Queue.put)
def _put(self: Any, item: Any, block: Any = True, timeout: Any = None) -> None:
    _require_open(self)
    if 0 < self.maxsize <= self._qsize():
        if block:
            deoptimise("a queue was full")
        raise queue.Full
    self._put(item)
    self.unfinished_tasks += 1


@in_regions(queue.Queue.get)
def _get(self: Any, block: Any = True, timeout: Any = None) -> Any:
    _require_open(self)
    if (block and not self._qsize()) or (timeout is not None and timeout < 0):
        deoptimise("a queue was empty")
    if not self._qsize():
        raise queue.Empty
    return self._get()


@in_regions(queue.Queue.task_done)
def _task_done(self: Any) -> None:
    if self.unfinished_tasks <= 0:
        raise ValueError
    self.unfinished_tasks -= 1


in_regions(queue.Queue.qsize)(lambda self: self._qsize())
in_regions(queue.Queue.empty)(lambda self: not self._qsize())
in_regions(queue.Queue.full)(lambda self: 0 < self.maxsize <= self._qsize())


def _give_locks(_: Fields, blanks: list[Any]) -> None:
    for blank in blanks:
        vars(blank).update(vars(queue.Queue()) | vars(blank))


EXPORTERS[queue.Queue] = Exporter(None, _give_locks)


class Counting(Mutable, represents=itertools.count):
    """A counter that goes up by 1."""

    number: int

    def __step__(self) -> Any:
        changing(self)
        self.number = (number := self.number) + 1
        return number, self


@in_regions(itertools.count)
def _count(start: Any = 0, step: Any = 1) -> Any:
    if type(start) is int and is_known(step) and type(step) is int and step == 1:
        return Counting(_near(start))
    return count(start, step)


def _near(start: Any) -> Any:
    if not -(1 << 61) < start < 1 << 61:
        deoptimise("a count began very far out")
    return word(start)


@imports(itertools.count, table=REGION_IMPORTERS)
def _import(counters: Sequence[Any], moment: Moment) -> tuple[type, dict[str, Column]]:
    if None in (numbers := list(map(moment.state, counters))):
        raise Refusal.of("uses a count() whose step is not 1", "count in a variable")
    return Counting, {"number": Words(numbers)}


@fills(Counting)
def _fill(fields: Fields, counters: list[Any]) -> None:
    for pair in zip(counters, fields.column("number"), strict=True):
        insides.fill_count(*pair)
