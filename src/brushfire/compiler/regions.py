"""Compiles a region: a part of the user's own search, which changes what lies around it.

Its function has numbered exits. What follows an exit is taken in only if that compiles too.
"""

from collections.abc import Iterator, Sequence
from types import CodeType, FunctionType
from typing import Any, NamedTuple

from brushfire.compiler import library, pipeline
from brushfire.compiler.backend.image import Offset
from brushfire.compiler.backend.loading import ENTRY, PREPARE, collector_from
from brushfire.compiler.exchange import forms
from brushfire.compiler.exchange.describing import Describer
from brushfire.compiler.exchange.programs import AT_ANY_TIME, Entry, Program, dumped, is_found_again
from brushfire.compiler.exchange.unpacking import foreign_in
from brushfire.compiler.ir.context import BY_RETURN
from brushfire.compiler.ir.form import Function, reachable
from brushfire.compiler.library.order import ASKS_IN_ITS_OWN_ORDER
from brushfire.compiler.library.regions import running
from brushfire.compiler.library.table import EXPORTERS
from brushfire.compiler.pipeline import Settings, Typed
from brushfire.compiler.program.classes import in_words
from brushfire.compiler.program.definitions import Variable, is_foreign, is_users_class
from brushfire.compiler.program.moments import Moment
from brushfire.compiler.program.outlines import Outline
from brushfire.compiler.program.refusals import Obstacle, Refusal
from brushfire.compiler.types import heap
from brushfire.compiler.types.heap import Heap
from brushfire.compiler.types.records import Record, Union
from brushfire.compiler.types.scalars import Const, Type
from brushfire.runtime.machine_code import machine_code, target

_EFFORT_FOR_THE_REST, _TIMES_THE_FIRST = 0.15, 2  # beyond which no more statements are taken in
_HAS_EFFECTS = "changes something, and the built-ins here would not call it as often as Python's do"
_UNREPEATABLE = (
    "reads the clock or loops over a set of objects, so what Python had begun could not be redone",
    "do that outside this call",
)
_UNFOUND = "uses a function or a class that only a large table leads to", "give it a global name"


class Request(NamedTuple):
    """What to compile.

    Attributes:
        gates: The exits that are followed by more statements, in order.
        again: For a loop, the names of the variables that it has at exit 0, which is its head.
        may_stop_in: The code in which an obstacle is only a reason to stop, if there is any.
        needless: An exit at which nothing need go back to Python.
        must_repeat: Whether the code is of use only to run again what Python has begun.
    """

    function: FunctionType
    moment: Moment
    outline: Outline
    gates: Sequence[int] = ()
    again: Sequence[str] | None = None
    may_stop_in: CodeType | None = None
    needless: int | None = None
    must_repeat: bool = False
    is_unbounded: bool = False
    varying_names: frozenset[str] = frozenset()


class _Inference:
    """The types of a region, which can be found again as more is learnt."""

    def __init__(self, request: Request, lists_all: bool = False) -> None:
        library.load(for_regions=True)
        moment, self._request = request.moment, request
        moment.is_strict = False
        self._settings = Settings(
            is_unbounded=request.is_unbounded,
            moment=moment,
            varying_names=request.varying_names,
            lists_all=lists_all,
        )
        self._inputs = tuple(Variable(moment.inputs, name) for name in moment.inputs)
        self.typed, self.effort = self._infer(None), 0.0
        self.effort += self.typed.watches.effort

    def _infer(self, earlier: Typed | None) -> Typed:
        arguments = self._request.function, self._inputs
        return pipeline.infer(running.run, arguments, running.stopped, self._settings, earlier)

    def learn(self, *facts: Any) -> None:
        for fact in facts:
            self.typed.solver.statics.learn(fact)
        self.typed = self._infer(self.typed)
        self.effort += self.typed.watches.effort

    def obstacles(self) -> list[Obstacle]:
        """Return all that keeps the region from being worth entering."""
        typed, lenient = self.typed, self._request.may_stop_in
        hindered = [e for e in typed.functions if any(op.name == "obstacle" for op in e.ops())]
        goes_on = (0 if self._request.again is not None else BY_RETURN) in _left_by(typed)
        if goes_on and all(each.code is lenient for each in hindered):
            return list(_hidden_effects(typed))
        return [*typed.obstacles, *_hidden_effects(typed)]

    def take_in_more(self) -> None:
        most = _TIMES_THE_FIRST * self.effort + _EFFORT_FOR_THE_REST
        for gate in self._request.gates:
            known = self.typed.obstacles
            if self.effort > most:
                return
            self.learn((heap.OPEN, gate))
            if self.typed.obstacles != known or self.obstacles():
                self.learn((heap.SHUT, gate))
                return

    def foresee(self) -> None:
        """Let the region be entered with whatever it could itself have left in its data."""
        solver = self.typed.solver
        left = solver.statics.fields.get(running.field_for(0))
        parts = getattr(left, "parts", ())[1:]
        for name, kind in zip(self._request.again or (), parts, strict=False):
            given = solver.memo.get((Variable, (id(self._request.moment.inputs), name)))
            if given and isinstance(cell := solver.constants.type_of(Const(given)), Heap):
                solver.lattice.store(cell, "contents", kind)
        while True:
            imported = _reached(batch.kind for batch in solver.constants.batches)
            new = [
                each
                for each in imported
                if heap.IMPORTED not in each.facts and (each.is_users or each.kind in EXPORTERS)
            ]
            for kind in new:
                solver.constants.foresee(kind)
            if not (new or solver.waiting):
                return
            self.learn()


def _reached(kinds: Any) -> list[Heap]:
    found: dict[Heap, None] = {}
    waiting: list[Type] = list(kinds)
    while waiting:
        if isinstance(kind := waiting.pop(), Heap) and kind.leader not in found:
            found[kind.leader] = None
            waiting += kind.leader.fields.values()
        elif isinstance(kind, Record | Union):
            waiting += kind.parts if isinstance(kind, Record) else kind.options
    return list(found)


def _hidden_effects(typed: Typed) -> Iterator[Obstacle]:
    """Yield the user's comparisons, hashes and lengths whose calls could be counted."""
    asking = [each for each in typed.functions if each.code in ASKS_IN_ITS_OWN_ORDER]
    called: list[Any] = [each for each in reachable(asking) if not each.is_library]
    for function in (each for each in called if not each.is_anonymous):
        if any(map(_has_effect, reachable([function]))):
            code = function.code
            yield Obstacle(code.co_filename, code.co_firstlineno, _HAS_EFFECTS, "keep it pure")


def _has_effect(function: Function) -> bool:
    names = {op.name for op in function.ops()}
    return not names.isdisjoint(("mark", "call_address")) or (
        not function.is_library and "changing" in names
    )


def obstacles_in(request: Request) -> list[Obstacle]:
    """List all that keeps a region from compiling."""
    try:
        return _Inference(request._replace(may_stop_in=None), lists_all=True).obstacles()
    except Refusal as refusal:
        return [refusal.obstacle]


def infer(request: Request) -> Typed:
    """Run the front end, or raise `Refusal`."""
    inference = _Inference(request)
    if not inference.obstacles():
        if heap.UNSTEADY not in inference.typed.facts:
            inference.typed.solver.statics.learn(heap.REPEATABLE)
        elif request.must_repeat:
            raise Refusal.of(*_UNREPEATABLE)
        inference.take_in_more()
        inference.foresee()
    if obstacles := inference.obstacles():
        raise Refusal(obstacles[0])
    return inference.typed


def generate(request: Request, typed: Typed) -> bytes:
    """Return a `Program` as bytes, or raise `Refusal`."""
    outline, solver = request.outline, typed.solver
    with pipeline.compiling():
        writer = pipeline.written(typed)
        describer = Describer(
            writer.layouts,
            solver.constants,
            [typed.roots[ENTRY]],
            lambda thing: dumped(thing, outline) is not None,
        )
        entries = [
            Entry(_value_of(source, describer), describer.form(kind), places)
            for (source, kind), words in writer.image.table.entries.items()
            if (places := {at: int(e) for at, e in enumerate(words) if type(e) is Offset})
        ]
        _require_portable(entries, typed, outline)
        firsts = writer.layouts.shape(solver.statics).places
        exits = {
            number: (firsts[name], describer.form(solver.statics.fields[name]))
            for number in _left_by(typed)
            for name in (running.field_for(number),)
        }
        hindrances = _hindrances(entries, exits, request.needless)
        if exits and all(number in hindrances for number in exits):
            what = f"keeps {next(iter(hindrances.values()))} where Python could find it afterwards"
            raise Refusal.of(what, "keep it in a local variable of a function")
        facts = {each for each in typed.facts if type(each) is str}
        code = machine_code(writer.text(), ENTRY)[0].code
        program = Program(
            *(
                code,
                collector_from(pipeline.collector_text()).code,
                PREPARE in typed.roots,
                entries,
                list(writer.faults),
            ),
            *(list(solver.folded.items()), exits, hindrances, facts, target()),
        )
        content = dumped(program, outline)
    if content is None or not all(map(outline.numbers.__contains__, map(id, _relied_on(typed)))):
        raise Refusal.of(*_UNFOUND)
    return content


def _require_portable(entries: list[Entry], typed: Typed, outline: Outline) -> None:
    """Data would never fit a form that is one object, unless the stored program finds it again."""
    for form in forms.within(each.form for each in entries if type(each.value) is Variable):
        what = form.what if type(form) is forms.Foreign and not form.words else None
        if type(form) is forms.Constant and not is_found_again(form.value, outline):
            what = in_words(form.sort)
        if what:
            held = Obstacle("", 0, f"its data holds {what}", "keep that out of the search")
            raise Refusal([*typed.obstacles, held][0])


def _left_by(typed: Typed) -> list[int]:
    leaving = (each for each in typed.functions if each.code is running.leave.__code__)
    return sorted({each.entry.parameters[0].type.value for each in leaving})


def _value_of(source: Any, describer: Describer) -> Any:
    return source.value if type(source) is Const else describer.form(source)


def _hindrances(
    entries: list[Entry], exits: dict[int, tuple[int, forms.Form]], needless: int | None
) -> dict[int, str]:
    imported = forms.within(each.form for each in entries)
    changed = [each for each in imported if type(each) is forms.Thing and each.is_changed]
    inner = [form for each in changed for form in each.inner()]
    found = {n: foreign_in([form, *inner]) for n, (_, form) in exits.items() if n != needless}
    found[AT_ANY_TIME] = foreign_in(inner)
    return {number: what for number, what in found.items() if what}


def _relied_on(typed: Typed) -> Iterator[Any]:
    """Yield the user's functions and classes that the front end has looked into."""
    for _, subject in typed.watches.questions():
        is_function = type(subject) is FunctionType and not is_foreign(subject.__globals__)
        if is_function or (isinstance(subject, type) and is_users_class(subject)):
            yield subject
