"""The rules, wrapped for workers that have none of the user's files."""

import dis
import functools
import io
import marshal
import pickle
import sys
import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields, replace
from types import CodeType, ModuleType
from typing import Any, NoReturn
from weakref import WeakValueDictionary

import cloudpickle

from brushfire.runtime.errors import InvalidInput
from brushfire.runtime.tracebacks import is_users
from brushfire.search.engines.partitioned.row_rules import RowRules, Setback
from brushfire.search.problem import Problem

_REGISTRY_LOCK = threading.Lock()
_CACHED_FUNCTION = type(functools.cache(len))

# A worker within the client's own process finds the rules here, and so copies none of them.
_originals: WeakValueDictionary[str, RowRules] = WeakValueDictionary()
_lent_modules: set[str] = set()


class ClientNeeded(Setback):
    """Python must run the rules, and only the client's may."""


@dataclass(frozen=True)
class Parcel:
    """`whole` has the problem too. Compiled rules seldom need it, so they can do with `bare`."""

    name: str
    whole: bytes | str | None  # or why there is none; `None` if the problem stays with the client
    bare: bytes | None

    @staticmethod
    def of(rules: RowRules, with_problem: bool) -> "Parcel":
        """Wrap the rules. The layout goes with the problem, so that they share their classes."""
        name, given = uuid.uuid4().hex, rules.problem()
        _originals[name] = rules
        problem = Problem(
            given.starts[0],
            given.moves,
            given.goal if rules.has_goal else None,
            key=given.key,
            yields=given.yields,
        )
        parts = {each.name: getattr(rules, each.name) for each in fields(rules) if each.init}
        parts["problem"] = None
        whole = _pickled((parts, problem)) if with_problem else None
        bare = _pickled((parts, None)) if rules.source or not with_problem else ""
        if not isinstance(whole, bytes) and isinstance(bare, str):
            _refuse(whole or bare)
        return Parcel(name, whole, None if isinstance(bare, str) else bare)

    def opened(self) -> RowRules:
        """Return the rules, which each process unwraps once."""
        return _originals.get(self.name) or _unwrapped(self)

    def __sizeof__(self) -> int:
        """Tell Dask what moving this involves."""
        return len(self.whole or "") + len(self.bare or "")


@functools.lru_cache(maxsize=3)
def _unwrapped(parcel: Parcel) -> RowRules:
    reason = parcel.whole
    if isinstance(reason, bytes):
        try:
            return _unpickled(reason, "")
        except (ImportError, AttributeError) as error:
            reason = f"a worker cannot load them ({error}): install that on every worker"
    return _unpickled(parcel.bare, reason) if parcel.bare else _refuse(reason)


def _unpickled(data: bytes, reason: str | None) -> RowRules:
    (parts, problem), modules = pickle.loads(data)
    for name, module in modules.items():
        if name in _lent_modules or name not in sys.modules:
            sys.modules[name] = module
            _lent_modules.add(name)
    return replace(RowRules(**parts), problem=lambda: problem or _refuse(reason))


def _refuse(reason: str | None) -> NoReturn:
    if reason is None:
        raise ClientNeeded
    raise InvalidInput(f"the rules cannot be sent to the workers: {reason}")


def _pickled(value: object) -> bytes | str:
    """Return a value with the user's modules inside it, or else named, or else why it cannot go."""
    try:
        with _users_modules_by_value():
            modules: dict[str, ModuleType] = {}
            while True:
                pickler = _Pickler()
                data = pickler.dumps((value, modules))
                if pickler.imported.keys() <= modules.keys():
                    return data
                modules |= pickler.imported
    except (pickle.PicklingError, TypeError):  # such a module may hold more than the rules use
        try:
            return _Pickler().dumps((value, {}))
        except (pickle.PicklingError, TypeError) as error:
            return str(error)


def _is_users(module: object) -> bool:
    file = vars(module).get("__file__") if isinstance(module, ModuleType) else None
    return isinstance(file, str) and file.endswith(".py") and is_users(file)


@contextmanager
def _users_modules_by_value() -> Iterator[None]:
    with _REGISTRY_LOCK:
        earlier = cloudpickle.list_registry_pickle_by_value()
        modules = [
            module
            for name, module in list(sys.modules.items())
            if _is_users(module) and name == module.__name__ and name not in earlier
        ]
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
        try:
            yield
        finally:
            for module in modules:
                cloudpickle.unregister_pickle_by_value(module)


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Also takes functions under `@cache`, and notes the user's modules that functions import."""

    def __init__(self) -> None:
        self._file = io.BytesIO()
        self.imported: dict[str, ModuleType] = {}
        super().__init__(self._file)

    def dumps(self, value: object) -> bytes:
        self.dump(value)
        return self._file.getvalue()

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, _CACHED_FUNCTION):
            return _cached, (value.__wrapped__, value.cache_parameters())
        if (
            isinstance(value, ModuleType)
            and value.__name__ in cloudpickle.list_registry_pickle_by_value()
        ):
            # Its members follow it, so that modules may import one another.
            skipped = ("__builtins__", "__loader__", "__spec__")
            members = {name: each for name, each in vars(value).items() if name not in skipped}
            return ModuleType, (value.__name__,), members
        if isinstance(value, CodeType):
            for step in dis.get_instructions(value):
                if step.opname == "IMPORT_NAME":
                    self._note(step.argval)
            return marshal.loads, (marshal.dumps(value),)  # with its file's name, for tracebacks
        return super().reducer_override(value)

    def _note(self, name: str) -> None:
        parts = name.split(".")
        for module in (".".join(parts[: end + 1]) for end in range(len(parts))):
            if _is_users(sys.modules.get(module)):
                self.imported[module] = sys.modules[module]


def _cached(function: Callable[..., Any], options: dict[str, Any]) -> Any:
    return functools.lru_cache(**options)(function)
