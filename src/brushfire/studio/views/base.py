"""What a view must provide."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable

from brushfire.runtime.checks import brief
from brushfire.runtime.errors import InvalidInput
from brushfire.studio.protocol import Message
from brushfire.studio.watchdog import Watchdog


class BaseView(ABC):
    """One view's state. The page may call the methods named `do_…`, and nothing else."""

    READ_ONLY = ("look", "hover", "save", "cancel")  # the actions that change no scene

    def __init__(self) -> None:
        self.wake: Callable[[], None] = lambda: None  # asks for a frame, from any thread
        self.watchdog = Watchdog()

    @abstractmethod
    def frame(self) -> Message:
        """Return all that the page draws. A part that has been given is never changed in place."""

    def perform(self, name: object, arguments: Message) -> Message | None:
        """Carry out one of the page's actions, and return the reply."""
        action = getattr(self, f"do_{name}", None)
        if action is None:
            raise InvalidInput(f"this view cannot {brief(name)}")
        try:
            inspect.signature(action).bind(**arguments)
        except TypeError as error:
            raise InvalidInput(f"cannot {name}: {error}") from None
        reply: Message | None = action(**arguments)
        return reply

    def interrupt(self) -> None:
        """Stop whatever is running. It is called from another thread."""
        self.watchdog.interrupt()
        self.stop_searches()

    def stop_searches(self) -> None:
        """Stop the work that goes on beside the view. It too is called from another thread."""
        return

    def do_cancel(self) -> None:
        self.pause()

    def rest(self) -> float | None:
        """Return the seconds until `advance` is due, or `None` if the view is not playing."""
        return None

    def advance(self) -> None:
        """Play on. A view that is never due has nothing to play."""
        raise NotImplementedError

    def pause(self) -> None:
        """Stop playing."""
        return

    def backup(self) -> Message | None:
        """Return the copy from which `do_restore` can rebuild the view, if the address cannot."""
        return None
