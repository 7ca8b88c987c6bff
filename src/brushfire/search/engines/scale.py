"""Chooses where a search that outgrows memory keeps its layers: in a folder, or on a cluster."""

import os
from collections.abc import Hashable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from brushfire.runtime.errors import InvalidInput, NotCompilable
from brushfire.runtime.memory import loading_code
from brushfire.search.engines.choice import Run
from brushfire.search.engines.partitioned import Search, Store
from brushfire.search.problem import State
from brushfire.search.promises.keys import refined
from brushfire.search.states import Layout

Folder = str | os.PathLike[str] | None


def explore(run: Run, workdir: Folder, client: Any) -> tuple[list[int], list[State]]:
    """Return the sizes of all layers, and a sample of the last."""
    with _store(run, "explore", workdir, client) as store:
        return Search(run, store, has_goal=False).explore()


def solve(run: Run, workdir: Folder, client: Any) -> list[Hashable] | None:
    """Return the keys of a shortest solution."""
    with _store(run, "solve", workdir, client) as store:
        return Search(run, store, has_goal=True).solve()


@contextmanager
def _store(run: Run, task: str, workdir: Folder, client: Any) -> Iterator[Store[Any]]:
    if workdir is not None and client is not None:
        raise InvalidInput(
            "give workdir or client, not both: a cluster's workers spill to their own disks"
        )
    problem = run.problem  # a store knows it as it was given
    run.take_up(refined(problem, goal=task == "solve"))
    try:
        Layout.of(run.problem.starts, run.problem.key)
    except NotCompilable as error:
        raise InvalidInput(
            f"on disk or on a cluster, states are kept as packed rows, but {error}"
        ) from None
    store: AbstractContextManager[Store[Any]]
    with loading_code:
        if workdir is None:
            from brushfire.search.engines.cluster import Cluster

            store = Cluster(client, problem, task == "solve", run.budget)
        else:
            from brushfire.search.engines.disk import Disk

            store = Disk(workdir, problem, task, run.budget, run.threads)
    with store as opened, run.space.aside():  # merges are watched as rows
        yield opened
