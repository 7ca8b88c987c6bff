"""A digest of a region's definitions, which says nothing of its data.

Code that was compiled for one outline is right for any other with that digest, in any process,
once each definition that it names is replaced by the one of the same number.
"""

import marshal
from collections.abc import Iterable
from hashlib import blake2b
from types import FunctionType
from typing import Any

from brushfire.compiler.program import classes
from brushfire.compiler.program.definitions import (
    ATOMS,
    Variable,
    Walk,
    is_definition,
    is_foreign,
    is_users_class,
)
from brushfire.compiler.program.moments import Moment
from brushfire.compiler.program.refusals import Refusal
from brushfire.compiler.program.watches import MISSING

_MOST_VISITS = 100_000
_WRITTEN_AS_THEY_ARE = (int, bool, float, complex, str, bytes)


class Outline(Walk):
    """Of a function at a moment, and of the `extras`: definitions that only data leads to.

    Attributes:
        things: The definitions, the data that they hold for good, and the owners of variables.
        numbers: The places of those, by their `id`s.
    """

    def __init__(
        self, function: FunctionType, moment: Moment, extras: Iterable[Any] | None = None
    ) -> None:
        super().__init__()
        self.things: list[Any] = []
        self.numbers: dict[int, int] = {}
        self._moment, self._facts = moment, list[Any]()
        for name in moment.inputs:
            self.look_at(Variable(moment.inputs, name))
        self.go_through([function])
        if extras is None:
            extras = (each for each in moment.definitions if id(each) not in self.numbers)
            extras = sorted(extras, key=_name_of)
        self.extras = list(extras)
        self.go_through(self.extras)
        self.digest = blake2b(marshal.dumps(self._facts, 2), digest_size=16).digest()
        del self._moment

    def _is_new(self, thing: Any) -> bool:
        self._facts.append(number := self.numbers.setdefault(id(thing), len(self.things)))
        if is_new := number == len(self.things):
            self.things.append(thing)
        return is_new

    def look_at(self, variable: Variable) -> None:
        self._is_new(variable.owner)
        value = self._moment.value(variable)
        self._facts.append((variable.name, is_definition(value)))
        if is_definition(value):
            self.waiting.append(value)

    def visit(self, thing: Any) -> None:
        if len(self._facts) > _MOST_VISITS:
            raise Refusal.of("reaches too much code to compile", "search in a function of its own")
        if (kind := type(thing)) in ATOMS:
            self._facts.append([thing if kind in _WRITTEN_AS_THEY_ARE else _text_of(thing)])
        elif kind in (tuple, slice) or classes.is_named_tuple(kind):
            items = (thing.start, thing.stop, thing.step) if kind is slice else thing
            self._facts.append((len(items),))
            self.waiting += (kind, *items)
        elif not self._is_new(thing):
            pass
        elif is_definition(thing):
            anatomy = self.open(thing)
            self._facts.append((len(anatomy.parts), *anatomy.facts))
            if type(thing) is FunctionType and not is_foreign(thing.__globals__):
                self._is_new(vars(thing))
                self._is_new(thing.__globals__)
        else:
            self.waiting.append(kind if is_users_class(kind) else kind.__name__)


def _text_of(atom: Any) -> tuple[str]:
    return ("" if atom is MISSING else repr(atom),)


def _name_of(definition: Any) -> tuple[str, int]:
    line = definition.__code__.co_firstlineno if type(definition) is FunctionType else 0
    has_name = isinstance(definition, type | FunctionType)
    return (definition if has_name else type(definition)).__qualname__, line
