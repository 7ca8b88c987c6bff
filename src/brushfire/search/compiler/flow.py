"""Branches and loops: paths that part, and the variables that they bring when they meet."""

from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from dataclasses import dataclass

from brushfire.search.compiler import ir, memory, numbers, shapes
from brushfire.search.compiler.context import Context, DeadEnd
from brushfire.search.compiler.values import Const, Same, Shape, Value

_MOST_WIDENINGS = 12


@dataclass
class Path:
    """A way through the rules that has been set aside. Its block is not yet ended."""

    block: ir.Block
    variables: dict[Hashable, Value]


def leave(cx: Context) -> Path:
    """Set the current path aside."""
    assert isinstance(cx.code.lines, ir.Block)
    return Path(cx.code.lines, cx.variables)


def resume(cx: Context, path: Path) -> None:
    """Make a path the current one."""
    cx.code.lines, cx.variables = path.block, path.variables


def fork(cx: Context, condition: Value) -> tuple[Path, Path]:
    """End the current path in two: where an integer is not zero, and where it is."""
    test = cx.code.get(f"icmp ne {cx.int} {numbers.as_int(cx, condition)}, 0")
    yes, no = cx.code.block(), cx.code.block()
    cx.code.do(f"br i1 {test}, label %{yes.label}, label %{no.label}")
    return Path(yes, cx.variables), Path(no, cx.variables.copy())


def meet(cx: Context, paths: Iterable[Path]) -> None:
    """Go on from wherever some paths end. A variable that one of them lacks is lost."""
    live = [path for path in paths if not path.block.dead]
    if not live:
        raise DeadEnd
    if len(live) == 1:
        resume(cx, live[0])
        return
    start: dict[Hashable, Shape] = {name: Same(value) for name, value in live[0].variables.items()}
    junction = _Junction(cx, _widened(cx, start, live[1:]))
    for path in live:
        junction.receive(path)
    junction.enter()


def either(
    cx: Context, condition: Value, yes: Callable[[], Value], no: Callable[[], Value]
) -> Value:
    """Return what one function or the other computes."""
    if isinstance(condition, Const):
        return yes() if condition.value else no()
    result, ends = object(), []
    for path, compute in zip(fork(cx, condition), (yes, no), strict=True):
        resume(cx, path)
        with suppress(DeadEnd):
            value = compute()
            cx.variables[result] = value
            ends.append(leave(cx))
    meet(cx, ends)
    return cx.variables.pop(result)


def loop(cx: Context, one_round: Callable[[], None], counter: Hashable = None) -> None:
    """Repeat a round for ever. It leaves by setting paths aside, so no path is current afterwards.

    Variables but `counter` are taken not to change until a round is seen to change them. Then that
    translation of the round is dropped, and it is made again with wider shapes.
    """
    entry = leave(cx)
    assumed: dict[Hashable, Shape] = {name: Same(value) for name, value in entry.variables.items()}
    if counter is not None:
        assumed[counter] = shapes.INT
    for _ in range(_MOST_WIDENINGS):
        first_block, size = len(cx.code.blocks), cx.code.size
        head = _Junction(cx, assumed)
        head.enter()
        again = []
        with suppress(DeadEnd):
            one_round()
            _burn_fuel(cx)
            again.append(leave(cx))
        wider = _widened(cx, assumed, again)
        if wider == assumed:
            for path in (entry, *again):
                head.receive(path)
            return
        assumed, cx.code.size = wider, size
        for block in cx.code.blocks[first_block:]:
            block.dead = True
    cx.refuse("has a loop in which a variable keeps changing its type: give it one type")


def _burn_fuel(cx: Context) -> None:
    code = cx.code
    fuel = code.get(f"sub i64 {code.load('i64', '%run', 8 * ir.FUEL)}, 1")
    code.store("i64", fuel, "%run", 8 * ir.FUEL)
    cx.guard(code.get(f"icmp slt i64 {fuel}, 0"), "a loop ran too long for one state")


def _widened(cx: Context, known: dict[Hashable, Shape], paths: list[Path]) -> dict[Hashable, Shape]:
    for path in paths:
        known = {
            name: shape
            if isinstance(shape, Same) and shape.value is value
            else shapes.join(cx, shape, Same(value))
            for name, shape in known.items()
            if (value := path.variables.get(name)) is not None
        }
    return known


class _Junction:
    """A block that several paths lead to. Changing variables pass through the stack."""

    def __init__(self, cx: Context, variables: dict[Hashable, Shape]) -> None:
        self.cx, self.variables, self.block = cx, variables, cx.code.block()
        self.homes = {
            name: [(kind, cx.code.local(kind)) for kind in memory.word_types(cx, shape)]
            for name, shape in variables.items()
            if not isinstance(shape, Same)
        }

    def receive(self, path: Path) -> None:
        cx = self.cx
        with cx.code.into(path.block):
            for name, homes in self.homes.items():
                words = memory.to_words(cx, path.variables[name], self.variables[name])
                for word, (kind, home) in zip(words, homes, strict=True):
                    cx.code.store(kind, word, home)
            cx.code.do(f"br label %{self.block.label}")

    def enter(self) -> None:
        cx = self.cx
        resume(cx, Path(self.block, {}))
        for name, shape in self.variables.items():
            words = [cx.code.load(kind, home) for kind, home in self.homes.get(name, ())]
            cx.variables[name] = memory.from_words(cx, shape, iter(words))
