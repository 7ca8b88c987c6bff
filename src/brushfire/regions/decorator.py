"""`@native`: a function whose outermost call is a site.

The function's code is a short one that tells the scheduler. It has the user's own code while a call
lasts, so recursion costs no more than it did, and no source is needed.
"""

import functools
import sys
import threading
import time
import weakref
from collections.abc import Callable
from contextlib import suppress
from types import CodeType, FunctionType, TracebackType
from typing import Any, TypeVar, overload

from brushfire.compiler.program.classes import codes_in
from brushfire.compiler.program.definitions import CACHED, original, with_original
from brushfire.regions.calls import arguments_of, compile_now
from brushfire.regions.scheduler import the_scheduler
from brushfire.regions.sites import CALL, Activation, Site, cells_of
from brushfire.runtime.checks import brief, one_of
from brushfire.runtime.errors import InvalidInput

F = TypeVar("F", bound=Callable[..., Any])

_PAUSING = 0x20 | 0x80 | 0x200  # the flags of a generator, a coroutine and an async generator
_PLACEHOLDER = "\0caller"
_OWN_FRAMES, _HIGHEST_LIMIT = 2, 1 << 30
_MAIN_THREAD = threading.main_thread().ident  # the limit is shared, so no other may change it

_sites: dict[tuple[CodeType, str, str], Site] = {}


@overload
def native(function: F, /, *, engine: str = "auto") -> F: ...


@overload
def native(*, engine: str = "auto") -> Callable[[F], F]: ...


def native(function: Any = None, /, *, engine: str = "auto") -> Any:
    """Return a function that does the same, and runs natively when that pays.

    What it calls is compiled with it. `engine="compiled"` compiles at the first call, or raises
    `NotCompilable`, and `"python"` changes nothing.

    >>> import brushfire as bf
    >>> @bf.native
    ... def steps(n):
    ...     count = 0
    ...     while n > 1:
    ...         n, count = 3 * n + 1 if n % 2 else n // 2, count + 1
    ...     return count
    >>> steps(27)
    111
    """
    one_of("engine", engine, ("auto", "python", "compiled"))
    if function is None:
        return functools.partial(native, engine=engine)
    if isinstance(function, staticmethod | classmethod):
        return type(function)(native(function.__func__, engine=engine))
    if type(function) is CACHED:
        if (inner := native(function.__wrapped__, engine=engine)) is function.__wrapped__:
            return function
        return functools.lru_cache(**function.cache_parameters())(inner)
    if type(function) is not FunctionType:
        raise InvalidInput(f"native takes a function written in Python, not {brief(function)}")
    if engine == "python" or function.__code__.co_flags & _PAUSING:
        return function
    return _Caller(function, engine).made


@functools.cache
def _template(cells: tuple[str, ...]) -> CodeType:
    """Return code that has some cells, and leaves no trace in a traceback."""
    text = (
        f"def around({', '.join(cells)}):\n"
        f"  def native(*__given__, **__named__):\n"
        f"    if 0: ({', '.join(cells)})\n"
        f"    try: return {_PLACEHOLDER!r}.call(__given__, __named__)\n"
        f"    except BaseException as __error__:\n"
        f"      {_PLACEHOLDER!r}.hide(__error__)\n"
        f"      raise"
    )
    return list(codes_in(compile(text, "<native>", "exec")))[2]


class _Caller:
    """Is a constant of the function's short code, and so may hold the function only weakly."""

    def __init__(self, function: FunctionType, engine: str) -> None:
        self._code = code = original(function.__code__)
        self._is_eager, self._scheduler = engine == "compiled", the_scheduler()
        if (key := (code, code.co_filename, engine)) not in _sites:
            last = max(line or 0 for *_, line in code.co_lines())
            _sites[key] = Site(self._scheduler, CALL, code, range(code.co_firstlineno, last + 1))
            _sites[key].is_decorated = True
            self._scheduler.sites.append(_sites[key])
        self._site, template = _sites[key], _template(code.co_freevars)
        constants = tuple(self if each == _PLACEHOLDER else each for each in template.co_consts)
        self._short = with_original(template.replace(co_consts=constants), code)
        made = FunctionType(code, function.__globals__, None, None, function.__closure__)
        made.__defaults__, made.__kwdefaults__ = function.__defaults__, function.__kwdefaults__
        functools.update_wrapper(made, function).__code__ = self._short  # type: ignore[attr-defined]
        self._function, self._made = weakref.ref(made), [made]

    @property
    def made(self) -> FunctionType:
        """The function, which is given once."""
        return self._made.pop()

    def __reduce__(self) -> tuple[Any, ...]:
        return _Plain, (self._function().__wrapped__,)  # type: ignore[union-attr]

    def call(self, given: tuple[Any, ...], named: dict[str, Any]) -> Any:
        function: Any = self._function()
        site, scheduler, began = self._site, self._scheduler, time.perf_counter()
        function.__code__ = self._code
        activation, limit = None, sys.getrecursionlimit()
        makes_room = threading.get_ident() == _MAIN_THREAD and limit < _HIGHEST_LIMIT
        try:
            if makes_room:
                sys.setrecursionlimit(limit + _OWN_FRAMES)
            if self._is_eager or site.armed:
                activation = Activation(site)
                self._arrive(activation, function, given, named)
            return function(*given, **named)
        except site.landing:
            site.land()
            return site.returned.pop()
        finally:
            function.__code__, activation = self._short, None
            if not self._is_eager:
                scheduler.after_a_call(site, time.perf_counter() - began)
            if makes_room and sys.getrecursionlimit() == limit + _OWN_FRAMES:
                with suppress(RecursionError):  # this very frame may be at the limit
                    sys.setrecursionlimit(limit)

    def _arrive(
        self, activation: Activation, function: Any, given: tuple[Any, ...], named: dict[str, Any]
    ) -> None:
        frame, cells = sys._getframe(1), cells_of(function)
        if (values := arguments_of(function, given, named)) is None:
            return  # the call itself will say what is wrong
        if self._is_eager:
            with _ONE_AT_A_TIME:
                compile_now(activation, frame, values, function.__globals__, cells)
        elif self._scheduler.begin():
            self._scheduler.arrive_with(activation, frame, values.copy, function.__globals__, cells)
            self._scheduler.start_ticking()

    @staticmethod
    def hide(error: BaseException) -> None:
        """Take the frames that the user's own call would not have had out of a traceback."""
        traceback: TracebackType | None = error.__traceback__
        while traceback and (
            traceback.tb_frame.f_code.co_filename == "<native>"
            or str(traceback.tb_frame.f_globals.get("__name__")).startswith("brushfire.")
        ):
            traceback = traceback.tb_next
        error.__traceback__ = traceback


_ONE_AT_A_TIME = threading.RLock()


class _Plain:
    """A caller that has been sent to another process."""

    hide = staticmethod(_Caller.hide)

    def __init__(self, function: FunctionType) -> None:
        self._function = function

    def call(self, given: tuple[Any, ...], named: dict[str, Any]) -> Any:
        return self._function(*given, **named)
