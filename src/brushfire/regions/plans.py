"""Gets the code for a region: from the cache, or else from the compiler."""

import marshal
import os
from collections.abc import Callable
from typing import Any, NamedTuple

from brushfire.compiler.program.outlines import Outline
from brushfire.regions.extents import AT_THE_HEAD
from brushfire.regions.sites import HEAD, Site
from brushfire.regions.starts import Start
from brushfire.runtime import code_cache


class Code(NamedTuple):
    """A `Program` as bytes, and how it was compiled."""

    content: bytes
    is_unbounded: bool
    varying: tuple[str, ...]


class Plan:
    """Code, and the outline that it is for. It is loaded when it is first entered."""

    def __init__(self, code: Code, outline: Outline) -> None:
        self.code, self.digest, self.extras = code, outline.digest, outline.extras
        self.loaded: Any = None


class Order:
    """A wish for the code of a site's region, from one start."""

    def __init__(self, site: Site, start: Start) -> None:
        self.site, self._start, self._function = site, start, start.function
        self.outline = Outline(self._function, start.moment)

    def request(self) -> Any:
        """Return what the compiler is asked."""
        from brushfire.compiler.regions import Request

        site, extent, record = self.site, self._start.extent, self.site.record
        comes_again = site.kind == HEAD or site.is_recursive or site.is_decorated
        comes_again = comes_again or record.activations > 1
        return Request(
            *(self._function, self._start.moment, self.outline, extent.gates),
            again=extent.saved[AT_THE_HEAD] if site.kind == HEAD else None,
            may_stop_in=extent.code if site.kind == HEAD or site.is_recursive else None,
            needless=extent.needless,
            must_repeat=self._start.moment.is_checkpoint and not comes_again,
            is_unbounded=record.is_unbounded,
            varying_names=record.varying,
        )

    def fill(self, on_typed: Callable[[], object] = lambda: None) -> Code:
        """Return code, or raise `NotCompilable`. `on_typed` hears that it is likely to come."""
        record = self.site.record
        wish = self._start.extent.needless, self.site.kind, os.uname()
        name = code_cache.name_for(self.outline.digest + repr(wish).encode())
        if kept := code_cache.recall(name):
            code = Code(*marshal.loads(kept))
            is_enough = code.is_unbounded >= record.is_unbounded and record.varying <= {
                *code.varying
            }
            if is_enough and all(code.content != each.code.content for each in record.plans):
                return code
            record.is_unbounded |= code.is_unbounded
            record.varying |= {*code.varying}
        from brushfire.compiler import regions

        typed = regions.infer(request := self.request())
        on_typed()
        code = Code(regions.generate(request, typed), record.is_unbounded, tuple(record.varying))
        code_cache.keep(name, marshal.dumps(tuple(code)))
        return code

    def forget_start(self) -> None:
        """Let go of the data, which only the compiler needs."""
        del self._start, self._function
        self.outline.things.clear()
