"""A call as a region that is compiled here and now: for `engine="compiled"` and `explain`."""

from collections.abc import Mapping
from functools import partial
from types import CellType, FrameType, FunctionType, MethodType
from typing import Any

from brushfire.compiler.program.definitions import CACHED, original
from brushfire.compiler.program.refusals import Obstacle, Refusal
from brushfire.regions import surroundings
from brushfire.regions.extents import Extent
from brushfire.regions.scheduler import the_scheduler
from brushfire.regions.sites import CALL, Activation, Site, cells_of
from brushfire.regions.starts import Start
from brushfire.runtime.checks import brief
from brushfire.runtime.errors import InvalidInput

_MOST_TRIES, _MOST_PLANS = 3, 8
_GENERATOR = 0x20


def arguments_of(
    function: FunctionType, given: tuple[Any, ...], named: dict[str, Any]
) -> dict[str, Any] | None:
    """Return the value of each parameter, unless the arguments do not fit."""
    code = original(function.__code__)
    if not named and len(given) == code.co_argcount == len(Extent(code).inputs):
        return dict(zip(code.co_varnames, given, strict=False))
    import inspect

    plain = FunctionType(code, {}, None, function.__defaults__, function.__closure__)
    plain.__kwdefaults__ = function.__kwdefaults__
    try:
        bound = inspect.signature(plain).bind(*given, **named)
    except TypeError:
        return None
    bound.apply_defaults()
    return bound.arguments


def compile_now(
    activation: Activation,
    frame: FrameType,
    values: Mapping[str, Any],
    namespace: dict[str, Any],
    cells: dict[str, CellType],
) -> None:
    """Run a call natively and raise `Overtaken` or `NotCompilable`, or else leave it to Python."""
    from brushfire.regions.plans import Order

    site, scheduler = activation.site, the_scheduler()
    record, activation.frame = site.record, id(frame)
    assert site.extent is not None
    for _ in range(_MOST_TRIES):
        start = Start(site.extent, values, namespace, cells)
        if record.wants_code:
            order = Order(site, start)
            scheduler.take(site, order.fill(), order)
            del record.plans[:-_MOST_PLANS]
        if surroundings.hindrance():
            return
        scheduler.entrance.enter(activation, start, frame, None)
        if not record.wants_code:
            return


def obstacles_in(function: Any, given: tuple[Any, ...], named: dict[str, Any]) -> list[Obstacle]:
    """List all that keeps a call from compiling. Nothing of the user's is run."""
    from brushfire.compiler import regions
    from brushfire.regions.plans import Order

    if type(function) is MethodType:
        return obstacles_in(function.__func__, (function.__self__, *given), named)
    if type(function) is partial:
        return obstacles_in(function.func, (*function.args, *given), function.keywords | named)
    if type(function) is CACHED:
        return obstacles_in(function.__wrapped__, given, named)
    if type(function) is not FunctionType:
        raise InvalidInput(f"explain takes a Problem or a Python function, not {brief(function)}")
    if (values := arguments_of(function, given, named)) is None:
        raise InvalidInput(
            f"{function.__name__} cannot be called with those arguments:"
            " give explain the function, and then the arguments of one call"
        )
    if original(function.__code__).co_flags & _GENERATOR:
        return obstacles_in(_go_through, (function, given, tuple(named.items())), {})
    code = original(function.__code__)
    site = Site(the_scheduler(), CALL, code, range(0))
    try:
        start = Start(Extent(code), values, function.__globals__, cells_of(function))
        return regions.obstacles_in(Order(site, start).request())
    except Refusal as refusal:
        return [refusal.obstacle]


# As the user's own code would be, this is compiled with a namespace that is no part of brushfire.
_go_through: Any = eval(
    "lambda function, given, pairs: list(function(*given, **dict(pairs)))", {"__name__": "a loop"}
)
