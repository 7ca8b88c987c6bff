"""`getattr`, `hasattr` and `setattr`. A name that varies is compared with each that it could be."""

from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any

from brushfire.compiler.frontend import attributes, constants, operators
from brushfire.compiler.frontend.builder import Builder
from brushfire.compiler.frontend.primitives import fields_of, means
from brushfire.compiler.frontend.values import class_of
from brushfire.compiler.ir.form import Value, constant
from brushfire.compiler.program import classes
from brushfire.compiler.program.refusals import Refusal
from brushfire.compiler.types.heap import Heap
from brushfire.compiler.types.scalars import Const

_MOST_NAMES = 64
_UNFORESEEN = "an attribute had a name that was not foreseen"


def _names(b: Builder, value: Value, name: Value) -> list[str]:
    """Return the attributes that an object of the user's may have, other than special ones."""
    kind = class_of(value)
    is_class = issubclass(kind, type)
    if class_of(name) is not str or not (is_class or attributes.is_users(kind)):
        b.refuse("names an attribute by text that it builds", "use a dict, or name the attribute")
    owner = value.type.value if is_class else kind
    listed = b.watches.read_all("dir", owner, lambda: chain.from_iterable(map(vars, owner.__mro__)))
    has_fields = type(value.type) is Heap or (type(value.type) is Const and not is_class)
    held = fields_of(b, value) if has_fields else ()
    return [each for each in dict.fromkeys([*held, *listed]) if not each.startswith("_")]


def _words_in(things: tuple[Any, ...]) -> Iterator[str]:
    for thing in things:
        if type(thing) is tuple:
            yield from _words_in(thing)
        elif type(thing) is str and thing.isidentifier():
            yield thing


def _by_name(
    b: Builder,
    name: Value,
    names: list[str],
    use: Callable[[str], Value],
    otherwise: Callable[[], Value],
) -> Value:
    if len(names) > _MOST_NAMES:
        b.refuse("chooses among many attributes by their names", "use a dict")
    if not names:
        return otherwise()

    def attempt() -> Value:
        start = b.block
        try:
            return use(names[0])
        except Refusal as refusal:
            if refusal.obstacle.is_effect:
                raise
            b.block, start.ops = start, []
            b.stop(f"this line {refusal.obstacle.reason}")

    is_it = operators.compare(b, "==", name, constant(names[0]))
    return b.either(is_it, attempt, lambda: _by_name(b, name, names[1:], use, otherwise))


def _read(b: Builder, value: Value, name: Value, use: Callable[[Value], Value]) -> Value:
    def absent() -> Value:
        is_class = issubclass(class_of(value), type)  # its metaclass has more
        is_special = b.call(str.startswith, name, constant("_"))
        b.stop(_UNFORESEEN) if is_class else b.stop_if(is_special, _UNFORESEEN)
        b.throw(AttributeError)

    def read(each: str) -> Value:
        return use(attributes.attribute(b, value, each))

    if type(name.type) is Const:
        return read(name.type.value) if name.type.kind is str else b.throw(TypeError)
    return _by_name(b, name, _names(b, value, name), read, absent)


@means(getattr, whole=(2,))
def _getattr(b: Builder, value: Value, name: Value, default: Value | None = None) -> Value:
    if default is None:
        return _read(b, value, name, lambda found: found)
    return b.catching(AttributeError, lambda: _getattr(b, value, name), lambda: default)


@means(hasattr)
def _hasattr(b: Builder, value: Value, name: Value) -> Value:
    own = class_of(value)
    is_open = constants.is_object(own) or classes.can_be_changed(own) or own.__dictoffset__
    if not (b.is_library or is_open) and type(name.type) is Const and name.type.kind is str:
        return constant(hasattr(own, name.type.value))
    return b.catching(
        AttributeError,
        lambda: _read(b, value, name, lambda _: constant(True)),
        lambda: constant(False),
    )


def _write(assign: Any, b: Builder, instance: Value, name: Value, value: Value) -> Value:
    """A new attribute's name is most likely written out in one of the functions that led here."""

    def write(each: str) -> Value:
        return assign(b, instance, each, value)  # type: ignore[no-any-return]

    if type(name.type) is Const:
        return write(name.type.value) if name.type.kind is str else b.throw(TypeError)
    kind = class_of(instance)
    names = [each for each in _names(b, instance, name) if not callable(getattr(kind, each, None))]
    for function in filter(None, (b.instance, b.instance.caller)):
        names += () if function.is_library else _words_in(function.code.co_consts)
    return _by_name(b, name, [*dict.fromkeys(names)], write, lambda: b.stop(_UNFORESEEN))


means(setattr, whole=(2,))(lambda b, x, name, value: _write(attributes.assign, b, x, name, value))
means(object.__setattr__, whole=(2,))(
    lambda b, x, name, value: _write(attributes.assign_plainly, b, x, name, value)
)
