"""Walking through a `Problem`: what the Jugs and Puzzles views share.

The page's address holds the puzzle and the path, as the number of each move among those on offer.
So the page sends both with every `visit`, and everything here is only a cache of what they imply.
"""

import dataclasses
from abc import abstractmethod
from collections.abc import Callable, Hashable, Iterator
from itertools import islice
from typing import Any

from brushfire import search
from brushfire.render.layout import lay_out
from brushfire.runtime.checks import brief, one_of, whole
from brushfire.runtime.errors import InvalidInput, LimitReached
from brushfire.search.graph import StateGraph, state_graph
from brushfire.studio import limits
from brushfire.studio.background import BackgroundSearch, Limits, Work
from brushfire.studio.protocol import Message
from brushfire.studio.views.base import BaseView
from brushfire.studio.views.walk import Walk

# For each state on a best way to the goal: the key of the next, and the moves and cost that remain.
Plan = dict[Hashable, tuple[Hashable, int, float]]


class Explorer(BaseView):
    """A place in a puzzle, and what searches have found out about it."""

    QUICK_STATES = 5000  # the size of the searches that are made unasked

    def __init__(self) -> None:
        super().__init__()
        self._puzzle: Message | None = None
        self._walk: Walk | None = None
        self._place: Message = {}
        self._offered: list[Hashable] = []
        self._plan: Plan = {}
        self._jobs: dict[str, BackgroundSearch] = {}

    @abstractmethod
    def read(self, puzzle: dict[str, str]) -> tuple[search.Problem, Message, Callable[[Any], Any]]:
        """Return the problem that an address names, facts about it, and a drawer of its states."""

    def caption(self, before: Any, after: Any) -> Message:
        """Return what the page needs to know of a move besides its words."""
        return {}

    @property
    def walk(self) -> Walk:
        if self._walk is None:
            raise InvalidInput("choose a puzzle first")
        return self._walk

    def do_visit(self, puzzle: Any, path: Any) -> None:
        if not (isinstance(puzzle, dict) and all(isinstance(v, str) for v in puzzle.values())):
            raise InvalidInput(f"a puzzle is named by text, not by {brief(puzzle)}")
        if puzzle != self._puzzle:
            problem, facts, self._draw = self.read(puzzle)
            self._facts = facts | {
                "hasGoal": problem.goal is not None,
                "hasPicture": bool(problem.draw),
            }
            self.stop_searches()
            self._puzzle, self._walk, self._plan, self._jobs = puzzle, Walk(problem), {}, {}
            self._place = {}
        try:
            self.watchdog.run(lambda: self.walk.follow(path))
        finally:  # a path that goes wrong is shown as far as it is right
            self._arrive()

    def do_search(self, job: Any) -> None:
        works: dict[str, Callable[[], Work]] = {
            "solve": self._solving,
            "layers": self._counting,
            "solutions": self._listing,
        }
        self._start(job, works[one_of("job", job, works)]())

    def do_stop(self, job: Any) -> None:
        self._jobs[one_of("job", job, self._jobs)].stop()

    def do_route(self, node: Any) -> Message:
        """Reply with a path to a state of the graph: one more move, or else a shortest one."""
        graph, _ = self._graph()
        if graph is None:
            raise InvalidInput("this puzzle has no graph")
        node, walk = whole("node", node, 0, len(graph.states) - 1), self.walk
        trail = [graph.index(state) for state in walk.states]
        if node in trail:
            trail = trail[: trail.index(node) + 1]
        elif node in graph.successors[trail[-1]]:
            trail.append(node)
        else:
            shortest = search.solve(search.Problem(0, graph.successors.__getitem__, node))
            trail = list(shortest.states) if shortest else trail
        return {"path": self.watchdog.run(lambda: walk.path_of(graph.states[n] for n in trail))}

    def do_plan(self) -> Message:
        """Reply with the path that goes on from here to the goal."""
        return {"path": self.watchdog.run(lambda: self.walk.extended(self._planned_keys()))}

    def stop_searches(self) -> None:
        for job in list(self._jobs.values()):
            job.stop()

    def frame(self) -> Message:
        if not self._place:
            return {"puzzle": None, "jobs": {}}
        jobs = {name: job.report() for name, job in self._jobs.items()}  # before their results
        graph, drawing = self._graph()
        return {
            **self._place,
            **self._outlook(jobs),
            "jobs": jobs,
            "graph": drawing,
            "trail": graph and [graph.index(state) for state in self.walk.states],
            **self._layers(),
            "solutions": self._result("solutions"),
        }

    def _arrive(self) -> None:
        walk = self.walk
        # What is shown if the user's rules fail here, so that there is still a way back.
        self._offered = []
        self._place = {
            "puzzle": self._puzzle,
            "facts": self._facts,
            "path": list(walk.path),
            "steps": list(walk.steps),
            "cost": sum(walk.costs) if walk.problem.cost else None,
            "board": {"kind": "text", "text": brief(walk.here)},
            "moves": [],
        }
        for name in ("solve", "glance"):
            if job := self._jobs.pop(name, None):
                job.stop()
        self._place |= self.watchdog.run(self._look_around)
        quick = {"max_states": self.QUICK_STATES, "engine": "python"}
        for name, work in (("graph", self._surveying()), ("sample", self._counting(**quick))):
            if name not in self._jobs or self._jobs[name].status == "stopped":
                self._start(name, work)
        if walk.problem.goal is not None and walk.key(walk.here) not in self._plan:
            self._start("glance", self._solving(**quick))

    def _look_around(self) -> Message:
        walk = self.walk
        options = walk.options(walk.here)
        moves = [
            {"words": walk.words(walk.here, after), "board": self._draw(after)}
            | self.caption(walk.here, after)
            for after in options.values()
        ]
        self._offered = list(options)
        return {"board": self._draw(walk.here), "moves": moves, "isGoal": walk.is_at_goal()}

    def _start(self, name: str, work: Work) -> None:
        if name in self._jobs:
            self._jobs[name].stop()
        self._jobs[name] = BackgroundSearch(work, self.wake)

    def _result(self, name: str) -> Any:
        return self._jobs[name].result if name in self._jobs else None

    def _graph(self) -> tuple[StateGraph | None, Message | None]:
        return self._result("graph") or (None, None)

    def _planned_keys(self) -> Iterator[Hashable]:
        key = self.walk.key(self.walk.here)
        while key in self._plan and self._plan[key][1]:
            key = self._plan[key][0]
            yield key

    def _outlook(self, jobs: dict[str, Message]) -> Message:
        """Say how far the goal is, or why it cannot be reached, if either is known."""
        walk = self.walk
        if known := self._plan.get(walk.key(walk.here)):
            after, moves, cost = known
            best = self._offered.index(after) if moves and after in self._offered else None
            return {
                "left": moves,
                "costLeft": cost if walk.problem.cost else None,
                "best": best,
                "isBest": True,
            }
        if any(jobs.get(name, {}).get("status") == "done" for name in ("glance", "solve")):
            return {"impossible": walk.problem.impossible or "every state in reach was searched"}
        return {}

    def _layers(self) -> Message:
        """Return the layer sizes, or as many of them as are known."""
        jobs = [self._jobs[name] for name in ("layers", "sample") if name in self._jobs]
        if complete := next((job.result for job in jobs if job.result), None):
            return {"layers": complete}
        return {"layers": max((job.learnt for job in jobs), key=len) or None, "hasMore": True}

    def _solving(self, **overrides: Any) -> Work:
        walk, plan = self.walk, self._plan
        problem = dataclasses.replace(walk.problem, start=walk.here)

        def work(keywords: Limits) -> Iterator[None]:
            if solution := search.solve(problem, **keywords | overrides):
                states = solution.states
                plan.setdefault(walk.key(states[-1]), (None, 0, 0.0))
                for before, after in zip(states[-2::-1], states[:0:-1], strict=True):
                    _, moves, cost = plan[walk.key(after)]
                    cost += float(problem.cost(before, after)) if problem.cost else 1
                    plan.setdefault(walk.key(before), (walk.key(after), moves + 1, cost))
            yield

        return work

    def _surveying(self) -> Work:
        problem, label = self.walk.problem, self.label

        def work(keywords: Limits) -> Iterator[tuple[StateGraph, Message]]:
            try:
                graph = state_graph(problem, **keywords | {"max_states": limits.MOST_DRAWN_STATES})
            except LimitReached:
                return
            layout = lay_out(graph.depths, graph.successors)
            drawing = {
                "places": layout.places,
                "edges": layout.edges,
                "layers": [len(layer) for layer in layout.layers],
                "labels": [label(state) for state in graph.states],
                "goals": [node for node, is_goal in enumerate(graph.is_goal) if is_goal],
            }
            yield graph, drawing

        return work

    def label(self, state: Any) -> str:
        """Return a state's name in the graph."""
        if isinstance(state, str):
            return state[:120]
        text = brief(state)
        return (text[1:-1].rstrip(",") if type(state) is tuple else text).replace(", ", " ")

    def _counting(self, **overrides: Any) -> Work:
        problem = self.walk.problem

        def work(keywords: Limits) -> Iterator[list[int]]:
            yield list(search.explore(problem, **keywords | overrides).layer_sizes)

        return work

    def _listing(self) -> Work:
        walk = self.walk

        def work(keywords: Limits) -> Iterator[Message]:
            listed: list[Message] = []
            found = search.solutions(walk.problem, **keywords)
            for solution in islice(found, limits.MOST_LISTED_SOLUTIONS):
                cost = float(solution.cost) if walk.problem.cost else None
                path = walk.path_of(solution.states)
                listed.append({"path": path, "length": solution.length, "cost": cost})
                yield {"listed": list(listed), "count": None}
            is_all = len(listed) < limits.MOST_LISTED_SOLUTIONS
            count = len(listed) if is_all else search.count_solutions(walk.problem, **keywords)
            yield {"listed": listed, "count": f"{count:,}"}  # as text: it may not fit a float

        return work
