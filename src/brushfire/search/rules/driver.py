"""The loops over rows, which are compiled around the user's rules.

Each takes its constants and six words, `(job, rows, count, out, n, ends)`, and returns how many
rows it finished. `job[STATUS]` says why it stopped.

- `expand` writes up to `n` successors to `out`, and the number so far after each row to `ends`.
- `test` and `find_goal` stop at the first row that passes. Rows are `n` words apart.
- `measure` writes a float to `out` for each row. Rows are `n` words apart.
"""

import math
from collections.abc import Callable, Mapping
from typing import Any

from brushfire.compiler.ir.context import CHECKPOINT, FUEL
from brushfire.compiler.library.memory import checkpoint, rewind
from brushfire.compiler.library.objects.copying import none_met
from brushfire.compiler.library.order import Role, role
from brushfire.compiler.library.primitives import (
    address_of,
    allocate_like,
    context,
    deoptimise,
    forget,
    instruction,
    is_known,
    knows,
    learn,
    peek,
    poke,
    refuse,
)
from brushfire.compiler.library.table import inline, machine
from brushfire.search.rules.facts import BORROWS, CHANGED_STATE, DEEP_COPIES, FLOATS
from brushfire.search.rules.forms.form import Form
from brushfire.search.rules.forms.slots import Slots, plain
from brushfire.search.rules.status import DONE, FINISHED, FOUND, FULL, MISFIT, SPENT, STATUS, TABLE
from brushfire.search.rules.tables import payload_of
from brushfire.search.states.numbers import EXACT_FLOATS

__library__ = True

Rule = Callable[..., Any]

_FUEL_FOR_A_STATE, _FUEL_FOR_A_CALL = 1 << 27, 1 << 22
_LISTS_AS_MOVES = "lists as moves"
_SKIPPED = -2  # a move that leaves no row


def stopping(first_fault: int) -> Callable[[int, int], int]:
    """Return what is run in place of a unit that stops."""

    @machine
    def stopped(job: int, fault: int) -> int:
        if (mark := peek(context() + 8 * CHECKPOINT)) > 0:
            rewind(mark)
        poke(job + 8 * STATUS, first_fault + fault)
        return peek(job + 8 * FINISHED)

    return stopped


@inline
@machine
def _over_rows(step: Any, given: Any, job: int, row: int, count: int, words: int) -> int:
    """Take a step for each row. One that goes on gives a count, which the next is told."""
    done = spent = made = 0
    stop = DONE
    poke(job + 8 * SPENT, 0)
    while done < count and spent < _FUEL_FOR_A_CALL:
        poke(job + 8 * FINISHED, done)
        poke(context() + 8 * FUEL, _FUEL_FOR_A_STATE)
        mark = checkpoint()
        stop, made = step(given, row, done, made)
        rewind(mark)
        if stop != DONE:
            break
        spent += _FUEL_FOR_A_STATE - peek(context() + 8 * FUEL)
        poke(job + 8 * SPENT, spent)
        row, done = row + 8 * words, done + 1
    poke(job + 8 * STATUS, stop)
    return done


def expand(
    rules: Any, form: Form, job: int, rows: int, count: int, out: int, n: int, ends: int
) -> int:
    """Write the successors of some rows."""
    return _over_rows(_expand, (rules, form, out, n, ends), job, rows, count, form.width)


def test(rule: Rule, form: Form, job: int, rows: int, count: int, _: int, n: int, __: int) -> int:
    """Find the first row for which a rule holds."""
    return _over_rows(_test, (rule, form), job, rows, count, n)


def measure(
    rule: Rule, form: Form, job: int, rows: int, count: int, out: int, n: int, _: int
) -> int:
    """Write the number that a rule gives for each row."""
    return _over_rows(_measure, (rule, form, out), job, rows, count, n)


@machine
def find_goal(words: Any, job: int, rows: int, count: int, _: int, n: int, __: int) -> int:
    """Find the first row whose key, of so many words, is in the job's table."""
    table, done = peek(job + 8 * TABLE), 0
    while done < count and payload_of(table, rows + 8 * n * done, words) < 0:
        done += 1
    poke(job + 8 * STATUS, FOUND if done < count else DONE)
    poke(job + 8 * SPENT, 0)
    return done


@inline
def _test(given: Any, row: int, done: int, made: int) -> tuple[int, int]:
    rule, form = given
    slots = form.unpack(row)
    state = form.load(slots)
    stop = FOUND if rule(state) else DONE
    _require_unchanged(form, state, slots)
    return stop, 0


@inline
@machine
def _measure(given: Any, row: int, done: int, made: int) -> tuple[int, int]:
    rule, form, out = given
    slots = form.unpack(row)
    state = form.load(slots)
    poke(out + 8 * done, instruction("float_bits", _amount(rule(state))))
    _require_unchanged(form, state, slots)
    return DONE, 0


@inline
@role(Role.EMITS)
def _expand(given: Any, row: int, done: int, made: int) -> tuple[int, int]:
    rules, form, out, room, ends = given
    slots = form.unpack(row)
    state = form.load(slots)
    moves = rules.moves(state)
    if len(rules.parts) == 2 and isinstance(moves, Mapping):
        moves = moves.items()
    if (form.can_change or knows(None, _LISTS_AS_MOVES)) and not isinstance(moves, (list, tuple)):
        moves = list(moves)  # as Python does, so that later changes show
    _require_unchanged(form, state, slots)
    for move in moves:
        if made == room:
            return FULL, 0
        stop = emit(rules, form, state, slots, row, move, out, made)
        if stop == MISFIT:
            return MISFIT, 0
        made = instruction("add", made, 1 if stop == DONE else 0)
    poke(instruction("add", ends, instruction("shl", done, 3)), made)
    return DONE, made


@inline
@machine
def emit(
    rules: Any,
    form: Form,
    state: Any,
    slots: Slots,
    row: int,
    move: Any,
    out: int,
    made: int,
) -> int:
    """Write the row of a move, after so many others."""
    out += 8 * (form.width + rules.weighed) * made
    after, cost = (move, 1) if len(rules.parts) == 1 else _parts(rules, move)
    following = allocate_like(slots, form.slots)
    seen = none_met() if knows(None, BORROWS) or knows(None, DEEP_COPIES) else None
    if not (form.store(after, following, seen) and form.pack(following, out)):
        return MISFIT
    if knows(None, BORROWS):
        after = form.load(following)
    elif form.can_change and forget(False):  # never run: it shows whether these change a state
        if rules.key is not None:
            rules.key(form.load(following))
        if rules.cost is not None:
            rules.cost(state, form.load(following))
    if form.pack_key is not None:
        key = after if rules.key is None else rules.key(after)
        if not form.pack_key(key, out):
            return MISFIT
        _require_unchanged(form, after, following)
    if not rules.weighed:
        return DONE
    if not _are_same(row, out, form.key_words):
        amount = _amount(cost if rules.cost is None else rules.cost(state, after))
        _require_unchanged(form, state, slots)
        _require_unchanged(form, after, following)
        if amount < 0.0:
            deoptimise("a cost was negative")
        if amount == math.inf:
            return _SKIPPED
    elif _are_same(row, out, form.width):
        return _SKIPPED
    else:  # a move that keeps the key is never taken, but the search must see what a key merges
        amount = math.inf
    poke(out + 8 * form.width, instruction("float_bits", amount))
    return DONE


@inline
def _parts(rules: Any, move: Any) -> tuple[Any, Any]:
    """Return a move's state and its cost."""
    if isinstance(move, list):
        learn(None, _LISTS_AS_MOVES)
    elif not isinstance(move, tuple):
        deoptimise("a move was not a tuple")
    if len(move) != len(rules.parts):
        deoptimise("a move had too many parts, or too few")
    cost = move[rules.parts.index("cost")] if "cost" in rules.parts else 1
    return move[rules.parts.index("state")], cost


def _amount(value: Any) -> float:
    """Return a cost or a measure as a float."""
    number = plain(value)
    if isinstance(number, float):
        if not (is_known(number) and math.isinf(number)):
            learn(None, FLOATS)
        if number != number:
            deoptimise("a cost or an estimate was NaN")
        return number
    if isinstance(number, int):
        if not -EXACT_FLOATS <= number <= EXACT_FLOATS:
            deoptimise("a cost or an estimate was too large for a float")
        return float(number)
    if type(number).__module__ in ("fractions", "decimal"):
        refuse("gives a Fraction or a Decimal", "use ints or floats")
    deoptimise("a cost or an estimate was not a number")


@inline
def _require_unchanged(form: Form, state: Any, slots: Slots) -> None:
    if knows(None, BORROWS):
        again = allocate_like(slots, form.slots)
        fits = form.store(state, again, none_met())
        if not (fits and _are_same(address_of(slots), address_of(again), form.slots)):
            deoptimise(CHANGED_STATE)


@inline
@machine
def _are_same(first: int, second: int, words: Any) -> bool:
    if words == 1:
        return peek(first) == peek(second)
    at = 0
    while at < 8 * words and peek(first + at) == peek(second + at):
        at += 8
    return bool(at == 8 * words)
