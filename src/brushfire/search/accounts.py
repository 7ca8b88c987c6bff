"""What results say of themselves: a summary on one line, and a table of bounded size."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple, Protocol

from brushfire.render.table import Row, Table
from brushfire.render.text import counted, one_line, printable, shortened, wrapped
from brushfire.search.changes import changes
from brushfire.search.problem import State, apply_rule
from brushfire.search.spelling import spelt

# Rows. A table of more than the most keeps some at each end, and as many around a loop's start.
_MOST_STEPS, _END_STEPS = 100, 20
_MOST_LAYERS, _END_LAYERS = 40, 10
_MOST_CHANGES, _MOST_FARTHEST, _MOST_PICTURE_ROWS = 8, 5, 40
# Characters.
_WIDTH, _WORDS_WIDTH, _PICTURE_WIDTH, _SUMMARY_WIDTH = 80, 40, 160, 32
_MOST_STATE, _MOST_WORDS, _MOST_MESSAGE = 600, 160, 2000


class Account(Protocol):
    """One result, in words."""

    def summary(self) -> str:
        """Return one short line. It does not draw."""

    def table(self) -> Table:
        """Return the whole account."""


class Trace(NamedTuple):
    """Some states in a row. `words` tell the moves, and the last state repeats that at `loop`."""

    states: Sequence[State]
    words: Sequence[str] | None
    draw: Callable[[State], object] | None
    loop: int | None = None

    @property
    def length(self) -> int:
        return len(self.states) - 1

    def under(self, *sentences: str) -> Table:
        """Return the steps as a table."""
        columns = ["step", *["move"] * (self.words is not None), "what changed"]
        return Table(sentences, columns, list(self._rows()))

    def _rows(self) -> Iterator[Row]:
        loop, last = self.loop, self.length
        yield Row(["start", self._picture(0)])
        for number, left_out in _kept(last + 1, _MOST_STEPS + 1, _END_STEPS, loop):
            is_in_loop = loop is not None and number > loop
            if left_out:
                yield Row(["…", f"{counted(left_out, 'move')} left out"], is_in_loop)
            if number:
                yield Row([f"{number:,}", *self._words(number), self._change(number)], is_in_loop)
            if number == loop:
                origin = f"from\n{self._picture(number)}" if number else "from the start"
                yield Row(["loop", f"these moves repeat for ever, {origin}"], True)
        if loop is not None:
            place = f"the state after step {loop:,}" if loop else "the start"
            yield Row(["", f"and so back to {place}"], True)
        elif last:
            before, end = self._picture(last - 1), self._picture(last)
            if self._change(last) not in (end, f"{before} → {end}"):
                yield Row(["end", end])

    def _words(self, number: int) -> list[str]:
        if self.words is None:
            return []
        words = one_line(str(self.words[number - 1]), _MOST_WORDS)
        return ["\n".join(wrapped(words, _WORDS_WIDTH))]

    def _change(self, number: int) -> str:
        """Say what a step changed. A picture on one line says that best, if it shows it."""
        if self.draw is not None:
            picture = self._picture(number)
            if "\n" not in picture and picture != self._picture(number - 1):
                return picture
        lines = list(islice(changes(*self.states[number - 1 : number + 1]), _MOST_CHANGES + 1))
        if len(lines) > _MOST_CHANGES:
            lines[-1] = "and more"
        return joined if len(joined := "; ".join(lines)) <= _WIDTH - 20 else "\n".join(lines)

    def _picture(self, number: int) -> str:
        if self.draw is None:
            return _written(self.states[number])
        return _cut_picture(str(apply_rule("draw", self.draw, self.states[number])))


class SolutionAccount(NamedTuple):
    trace: Trace
    cost: Any
    score: Any

    def summary(self) -> str:
        states = self.trace.states
        ends = (one_line(spelt(state), _SUMMARY_WIDTH) for state in (states[0], states[-1]))
        return "{}, from {} to {}".format(self._figures(), *ends)

    def table(self) -> Table:
        return self.trace.under(f"{self._figures()}:")

    def _figures(self) -> str:
        figures = [counted(self.trace.length, "move")]
        if self.cost != self.trace.length:
            figures.append(f"cost {_figure(self.cost)}")
        if self.score is not None:
            figures.append(f"score {_figure(self.score)}")
        return ", ".join(figures)


class ExplorationAccount(NamedTuple):
    layer_sizes: Sequence[int]
    farthest: Sequence[State]

    def summary(self) -> str:
        count, depth = sum(self.layer_sizes), len(self.layer_sizes) - 1
        return f"{counted(count, 'state')} within {counted(depth, 'move')}"

    def table(self) -> Table:
        sizes, rows = self.layer_sizes, []
        digits = len(f"{max(sizes):,}")
        for depth, left_out in _kept(len(sizes), _MOST_LAYERS, _END_LAYERS):
            if left_out:
                rows.append(Row(["…", f"{counted(left_out, 'layer')} left out"]))
            size = " " * (digits - len(f"{sizes[depth]:,}")) + counted(sizes[depth], "state")
            rows.append(Row([counted(depth, "move") + " " * (depth == 1), size]))
        shown = [_written(state) for state in self.farthest[:_MOST_FARTHEST]]
        if more := sizes[-1] - len(shown):
            shown.append(f"and {more:,} more")
        rows.append(Row(["farthest", "\n".join(shown)]))
        return Table([f"{self.summary()} of the start:"], ["distance", "states"], rows)


class PassAccount(NamedTuple):
    state_count: int
    complete: bool
    max_moves: int | None

    def summary(self) -> str:
        states = counted(self.state_count, "state")
        if self.complete or self.max_moves is None:
            return f"holds in {states}"
        return f"holds within {counted(self.max_moves, 'move')} ({states})"

    def table(self) -> Table:
        rest = "No other can be reached." if self.complete else "Further states were not checked."
        return Table([f"Everything {self.summary()}. {rest}"])


class FaultAccount(NamedTuple):
    broken: str
    message: str | None
    trace: Trace | None
    state_count: int

    def summary(self) -> str:
        own = {"assert": "an assert fails", "deadlock": "deadlock"}
        fault = own.get(self.broken, f"broken: {one_line(self.broken, _WIDTH)},")
        if (trace := self.trace) is None:
            return f"{fault} in a search of {counted(self.state_count, 'state')}"
        moves = trace.length if trace.loop is None else trace.loop
        place = f"after {counted(moves, 'move')}" if moves else "at the start"
        if trace.loop is None:
            return f"{fault} {place}"
        return f"{fault} by a loop of {counted(trace.length - moves, 'move')} that begins {place}"

    def table(self) -> Table:
        sentences = [_sentence(self.summary())]
        if self.message:
            said = shortened(self.message, _MOST_MESSAGE)
            sentences.append(said if self.broken == "assert" else _sentence(said))
        return Table(sentences) if self.trace is None else self.trace.under(*sentences)


def _kept(count: int, most: int, end: int, middle: int | None = None) -> Iterator[tuple[int, int]]:
    """Yield the numbers of the rows to show, each with how many were left out before it."""
    spans = [range(count)] if count <= most else [range(end + 1), range(count - end, count)]
    if middle is not None:
        spans.append(range(max(middle - end // 2, 0), min(middle + end // 2 + 1, count)))
    previous = -1
    for number in sorted(set[int]().union(*spans)):
        yield number, number - previous - 1
        previous = number


def _written(state: State) -> str:
    text = printable(shortened(spelt(state), _MOST_STATE))
    return _cut_picture(text) if "\n" in text else "\n  ".join(wrapped(text, _WIDTH))


def _cut_picture(picture: str) -> str:
    rows, half = picture.rstrip("\n").split("\n"), _MOST_PICTURE_ROWS // 2
    if len(rows) > _MOST_PICTURE_ROWS:
        rows[half:-half] = [f"… {counted(len(rows) - 2 * half, 'row')} left out"]
    return "\n".join(shortened(row, _PICTURE_WIDTH) for row in rows)


def _figure(value: Any) -> str:
    if isinstance(value, int) and value.bit_length() < 64:
        return f"{value:,}"
    return one_line(spelt(value) if isinstance(value, int | tuple) else str(value), _SUMMARY_WIDTH)


def _sentence(words: str) -> str:
    return f"{words[:1].upper()}{words[1:]}."
