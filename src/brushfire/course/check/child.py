"""The process in which a learner's code runs. `sandbox` starts it and describes its messages."""

import os
import pickle
from dataclasses import replace
from typing import NoReturn

from brushfire import course
from brushfire.course import display, running
from brushfire.course.check.faults import Fault
from brushfire.course.check.learner import Crash, Learner
from brushfire.course.check.rules import CHECKS


def main() -> None:
    """Load a file, then run checks until there are no more requests."""
    # The pipes are kept for messages, out of the reach of the learner's `print` and `input`.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)

    def reply(fault: Fault | None, name: str | None = None) -> None:
        replies.write(pickle.dumps((fault, name)))
        replies.flush()

    def give_up(fault: Fault) -> NoReturn:
        reply(replace(fault, is_fatal=True))
        os._exit(1)

    course.install(gui=False)
    display.options.is_quiet = True
    path, source, is_python2 = pickle.load(requests)
    with running.as_program(path, "learner", is_python2) as module:
        learner = Learner(module, give_up)
        name, fault = learner.load(path, source, is_python2)
        reply(fault, name)
        while requests.peek(1):
            check, scenes = pickle.load(requests)
            for scene in scenes:
                try:
                    reply(CHECKS[check](learner, scene))
                except Crash as crash:
                    reply(crash.fault)


if __name__ == "__main__":
    main()
