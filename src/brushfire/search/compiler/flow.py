"""Branches and loops: paths that part, and the variables that they bring when they meet."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from brushfire.search.compiler import constants, heap, ir, memory, registers, shapes
from brushfire.search.compiler.context import Context
from brushfire.search.compiler.refusals import DeadEnd, Refusal
from brushfire.search.compiler.shapes import Exactly
from brushfire.search.compiler.values import NONE, Choice, Const, Number, Ref, Value, Variant
from brushfire.search.states.tree import Type, within

_MOST_WIDENINGS = 16
_MOST_CASES = 64


@dataclass(eq=False, slots=True)
class Path:
    """A way through the rules that has been set aside. Its block is not yet ended."""

    block: ir.Block
    variables: dict[Hashable, Value]
    is_waiting: bool = True


def leave(cx: Context) -> Path:
    """Set the current path aside."""
    assert isinstance(cx.code.lines, ir.Block)
    return Path(cx.code.lines, cx.variables)


def resume(cx: Context, path: Path) -> None:
    """Make a path the current one."""
    cx.code.lines, cx.variables, path.is_waiting = path.block, path.variables, False


def fork(cx: Context, condition: str) -> tuple[Path, Path]:
    """End the current path in two: where a condition holds, and where it does not."""
    yes, no = cx.code.block(), cx.code.block()
    cx.code.do(f"br i1 {condition}, label %{yes.label}, label %{no.label}")
    return Path(yes, cx.variables), Path(no, cx.variables.copy())


class Mark:
    """A point to which the translation can go back."""

    def __init__(self, cx: Context) -> None:
        self.cx, self.first, self.size = cx, len(cx.code.blocks), cx.code.size
        self.activation, self.variables = cx.activation, cx.variables.copy()
        cx.code.do(f"br label %{(block := cx.code.block()).label}")
        cx.code.lines = block

    def go_back(self) -> None:
        """Drop all that was translated since."""
        cx, blocks = self.cx, self.cx.code.blocks
        for block in blocks[self.first :]:
            block.dead = True
        blocks.append(again := ir.Block(blocks[self.first].label))
        cx.code.lines, cx.code.size = again, self.size
        cx.activation, cx.variables = self.activation, self.variables


def meet(cx: Context, paths: Iterable[Path]) -> None:
    """Go on from wherever some paths end."""
    live = [path for path in paths if not path.block.dead]
    if not live:
        raise DeadEnd
    if len(live) == 1:
        resume(cx, live[0])
        return
    cx.code.lines = ir.Lines()
    junction = _Junction(cx, live[0].variables, _widened(cx, live[0].variables, {}, live[1:]))
    for path in live:
        junction.receive(path)
    junction.enter()


def branches(cx: Context, ways: Iterable[tuple[str, Callable[[], Value]]]) -> Value:
    """Return what the first function whose condition holds computes. One of them must hold."""
    result, ends, activation = object(), [], cx.activation
    for condition, compute in ways:
        if condition == "false":
            continue
        here, rest = (leave(cx), None) if condition == "true" else fork(cx, condition)
        resume(cx, here)
        with suppress(DeadEnd):
            value = compute()
            cx.variables[result] = value
            ends.append(leave(cx))
        cx.activation = activation
        if rest is None:
            break
        resume(cx, rest)
    meet(cx, ends)
    return cx.variables.pop(result)


def either(cx: Context, condition: str, yes: Callable[[], Value], no: Callable[[], Value]) -> Value:
    """Return what one function or the other computes."""
    if condition in ("true", "false"):
        return yes() if condition == "true" else no()
    return branches(cx, [(condition, yes), ("true", no)])


def _by_tag(
    cx: Context, tag: Value, options: Iterable[Value], use: Callable[[Value], Value]
) -> Value:
    *firsts, last = options
    ways = [
        (registers.test(cx, "==", tag, Const(place)), option) for place, option in enumerate(firsts)
    ]
    return branches(cx, [(test, lambda o=o: use(o)) for test, o in [*ways, ("true", last)]])


def by_class(cx: Context, value: Value, use: Callable[[Value], Value]) -> Value:
    """Translate a use of a value once for each class that it may have.

    Python takes over in a case that does not compile, provided that another does.
    """
    subject, value = value, constants.by_class(cx, value) if isinstance(value, Choice) else value
    if not isinstance(value, Variant):
        return use(value)
    refusals: list[Refusal] = []
    compiled: list[tuple[Value, Value]] = []

    def attempt(option: Value) -> Value:
        mark = Mark(cx)
        try:
            compiled.append((option, result := by_class(cx, option, use)))
        except Refusal as refusal:
            if refusal.is_effect:
                raise
            mark.go_back()
            refusals.append(refusal)
            cx.fail(f"this line {refusal.obstacle.reason}")
        return result

    try:
        merged = _by_tag(cx, value.tag, value.options, attempt)
    except DeadEnd:
        if refusals and not compiled:
            raise refusals[0] from None
        raise
    if isinstance(merged, Number) and merged.kind is bool:
        merged.test = test = registers.test_of(cx, merged)
        sides = ([each for each, answer in compiled if answer != Const(no)] for no in (False, True))
        cx.narrowings[test] = subject, *(side[0] if len(side) == 1 else subject for side in sides)
    return merged


def narrow(cx: Context, test: str, holds: bool) -> None:
    """Let variables know which option of a variant they are, on one side of a test of it."""
    if found := cx.narrowings.get(test):
        for name, value in cx.variables.items():
            if value is found[0] and type(name) is tuple:
                cx.variables[name] = found[2 - holds]


def by_option(cx: Context, value: Choice, use: Callable[[Value], Value]) -> Value:
    """Translate a use of a choice once for each constant that it may be."""
    if len(value.options) > _MOST_CASES:
        cx.refuse(f"chooses among {len(value.options):,} functions or names", "use a table")
    return _by_tag(cx, value.index, map(Const, value.options), use)


def raise_if(cx: Context, condition: str, error: type) -> None:
    """Raise an exception if a condition holds."""
    if condition == "true":
        cx.throw(error)
    if condition != "false" and cx.is_caught():
        either(cx, condition, lambda: cx.throw(error), lambda: NONE)
    else:
        cx.guard(condition, f"{error.__name__} was raised")


@contextmanager
def _round(cx: Context) -> Iterator[None]:
    cx.loops.append(next(cx.unit.clock))
    try:
        with suppress(DeadEnd):
            yield
    finally:
        cx.loops.pop()


def loop(cx: Context, one_round: Callable[[], None], changing: dict[Hashable, Type]) -> None:
    """Repeat a round for ever. It leaves by setting paths aside, so no path is current afterwards.

    Variables are taken not to change until a round is seen to change them. Then that translation of
    the round is dropped, and it is made again with wider types, which are kept for the next time.
    """
    entry, site, activation = leave(cx), cx.site("loop"), cx.activation
    remembered = cx.plans.loops.get(site, {})
    for name, value in entry.variables.items() if remembered else ():
        before, after = remembered.get(_lasting(name), (None, None))
        if after and name not in changing and before == shapes.general(shapes.type_of(cx, value)):
            changing[name] = after
    for _ in range(_MOST_WIDENINGS):
        first_block, size = len(cx.code.blocks), cx.code.size
        head = _Junction(cx, entry.variables, changing)
        head.enter()
        again = []
        with _round(cx):
            one_round()
            burn_fuel(cx)
            again.append(leave(cx))
        cx.activation, cx.code.lines = activation, ir.Lines()
        wider = _widened(cx, entry.variables, changing, again)
        wider = {name: shapes.general(kind) for name, kind in wider.items()}
        lost = {name for path in again for name in entry.variables if name not in path.variables}
        if wider == changing and not lost:
            for path in (entry, *again):
                head.receive(path)
            cx.plans.loops[site] = {
                _lasting(name): (shapes.general(shapes.type_of(cx, entry.variables[name])), kind)
                for name, kind in changing.items()
                if _lasting(name) and not any(isinstance(part, Exactly) for part in within(kind))
            }
            return
        for name in lost:
            del entry.variables[name]
        changing, cx.code.size = wider, size
        for block in cx.code.blocks[first_block:]:
            block.dead = True
    cx.refuse("has a loop in which a value keeps changing its type", "keep to one type")


def _lasting(name: Hashable) -> Hashable:
    """Return what names a variable in every translation of its code."""
    if isinstance(name, Ref):
        return name.sites
    return (name[0].activation.site, name[1]) if type(name) is tuple else None


def burn_fuel(cx: Context) -> None:
    """Count one round of a loop, or one call."""
    code = cx.code
    fuel = code.get(f"sub i64 {code.load('i64', '%run', 8 * ir.FUEL)}, 1")
    code.store("i64", fuel, "%run", 8 * ir.FUEL)
    cx.guard(code.get(f"icmp slt i64 {fuel}, 0"), "a loop ran too long for one state")


def _widened(
    cx: Context, first: dict[Hashable, Value], known: dict[Hashable, Type], paths: list[Path]
) -> dict[Hashable, Type]:
    """Return the types of the variables that differ between some paths."""
    kinds = dict(known)
    for path in paths:
        for name, value in first.items():
            other = path.variables.get(name)
            if other is None:
                kinds.pop(name, None)
            elif other is not value or name in kinds:
                kinds[name] = shapes.widened(cx, kinds.get(name) or Exactly(value), other)
    return {
        name: heap.owning(name.kind, kind) if isinstance(name, Ref) else kind
        for name, kind in kinds.items()
        if not isinstance(kind, Exactly) and all(name in path.variables for path in paths)
    }


class _Junction:
    """A block that several paths lead to. The variables that differ pass through the stack."""

    def __init__(
        self, cx: Context, first: dict[Hashable, Value], kinds: dict[Hashable, Type]
    ) -> None:
        self.cx, self.kinds, self.block = cx, kinds, cx.code.block()
        self.variables = dict(first)
        self.homes = {
            name: [(word, cx.code.local(word)) for word in memory.word_types(cx, kind)]
            for name, kind in kinds.items()
        }

    def receive(self, path: Path) -> None:
        cx = self.cx
        resume(cx, path)
        for name, homes in self.homes.items():
            words = memory.to_words(cx, path.variables[name], self.kinds[name])
            for word, (word_type, home) in zip(words, homes, strict=True):
                cx.code.store(word_type, word, home)
        cx.code.do(f"br label %{self.block.label}")
        for name in self.variables.keys() - path.variables.keys():
            del self.variables[name]

    def enter(self) -> None:
        cx = self.cx
        resume(cx, Path(self.block, dict(self.variables)))
        for name, homes in self.homes.items():
            words = [cx.code.load(word_type, home) for word_type, home in homes]
            cx.variables[name] = memory.from_words(cx, self.kinds[name], iter(words))
