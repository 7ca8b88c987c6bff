"""Walking through a `Problem`: what the Jugs and Puzzles views share.

The page's address holds the puzzle and the path, as the number of each move among those on offer.
So the page sends both with every `visit`, and everything here is only a cache of what they imply.
"""

import math
from abc import abstractmethod
from collections.abc import Callable, Hashable, Iterator
from functools import partial
from itertools import islice
from typing import Any

from brushfire import search
from brushfire.render.layout import lay_out
from brushfire.runtime.checks import brief, one_of, whole
from brushfire.runtime.errors import InvalidInput, LimitReached
from brushfire.search import calls
from brushfire.search.graph.state_graph import StateGraph
from brushfire.search.space import Move
from brushfire.studio import limits
from brushfire.studio.background import BackgroundSearch, Limits, Work
from brushfire.studio.protocol import Message
from brushfire.studio.views import distances
from brushfire.studio.views.base import BaseView
from brushfire.studio.views.planner import Planner, methods_for
from brushfire.studio.views.walk import CHOOSING, Walk

_NO_START = {"kind": "text", "text": "Choose a start"}
_GLANCE_SECONDS = 2


class Explorer(BaseView):
    """A place in a puzzle, and what searches have found out about it."""

    QUICK_STATES = 5000  # the size of the searches that are made unasked

    def __init__(self) -> None:
        super().__init__()
        self._puzzle: Message | None = None
        self._walk: Walk | None = None
        self._place: Message = {}
        self._offered: dict[Hashable, Move] = {}
        self._method = ""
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
            self._open(puzzle)
        try:
            self.watchdog.run(lambda: self.walk.follow(path))
        finally:  # a path that goes wrong is shown as far as it is right
            self._arrive()

    def reopen(self) -> bool:
        """Read the puzzle again, and say whether the position could be kept."""
        before = self.walk
        self._open(self._puzzle or {})
        try:
            return self.watchdog.run(lambda: self.walk.retrace(before, self.QUICK_STATES))
        finally:
            self._arrive()

    def _open(self, puzzle: dict[str, str]) -> None:
        problem, facts, self._draw = self.read(puzzle)
        walk = Walk(problem)
        self._facts = facts | {
            "hasGoal": problem.goal is not None,
            "hasPicture": bool(problem.draw),
            "hasHeuristic": bool(problem.heuristic),
        }
        self.stop_searches()
        self._puzzle, self._walk, self._jobs, self._place = puzzle, walk, {}, {}
        self._has_costs, self._methods = walk.space().has_costs, methods_for(problem)
        self._method = self._method if self._is_offered(self._method) else ""
        self._plan_by(self._method or next(iter(self._methods)))

    def do_method(self, name: Any) -> None:
        """Choose how to search, for this puzzle and for later ones that allow it."""
        problem = self.walk.problem
        self._method = one_of("method", name, list(filter(self._is_offered, methods_for(problem))))
        self._plan_by(self._method)
        self._arrive()

    def _is_offered(self, name: str) -> bool:
        method = self._methods.get(name)
        return method is not None and bool(
            method.heuristic != "needed" or self.walk.problem.heuristic
        )

    def _plan_by(self, name: str) -> None:
        self._planner = Planner(self._methods[name])

    def do_search(self, job: Any) -> None:
        works: dict[str, Callable[[], Work]] = {
            "solve": self._solving,
            "layers": self._counting,
            "solutions": self._listing,
            "distances": self._measuring,
        }
        self.start(job, works[one_of("job", job, works)]())

    def do_stop(self, job: Any) -> None:
        self._jobs[one_of("job", job, self._jobs)].stop()

    def do_route(self, node: Any) -> Message:
        """Reply with a path to a state of the graph: one more move, or else a shortest one."""
        graph, _ = self._graph()
        if graph is None:
            raise InvalidInput("this puzzle has no graph")
        node, walk = whole("node", node, 0, len(graph.states) - 1), self.walk
        trail, successors = list(map(graph.index, walk.states)), graph._structure.successors()
        if node in trail:
            trail = trail[: trail.index(node) + 1]
        elif trail and node in successors[trail[-1]]:
            trail.append(node)
        else:
            starts = search.any_of(map(graph.index, walk.problem.starts))
            shortest = search.solve(search.Problem(starts, successors.__getitem__, node))
            trail = list(shortest.states) if shortest else trail
        return {"path": self.watchdog.run(lambda: walk.path_of(graph.states[n] for n in trail))}

    def do_plan(self) -> Message:
        """Reply with the path that goes on from here to the goal."""
        keys = self._planner.keys_after(self.walk.here.key)
        return {"path": self.watchdog.run(lambda: self.walk.extended(keys))}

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
            "methods": [
                {"name": name, "label": method.label, "isOffered": self._is_offered(name)}
                for name, method in self._methods.items()
            ],
            "method": self._method or next(iter(self._methods)),
            **self._distances(),
            "graph": drawing,
            "trail": graph and [graph.index(state) for state in self.walk.states],
            **self._layers(),
            "solutions": self.result("solutions"),
        }

    def _arrive(self) -> None:
        walk = self.walk
        # What is shown if the user's rules fail here, so that there is still a way back.
        self._offered = {}
        self._place = {
            "puzzle": self._puzzle,
            "facts": self._facts,
            "path": list(walk.path),
            "steps": list(walk.steps),
            "made": len(walk.states[1:]),
            "cost": sum(float(move.cost) for move in walk.made) if self._has_costs else None,
            "board": {"kind": "text", "text": brief(walk.here.state)},
            "moves": [],
        }
        for name in ("solve", "glance"):
            if job := self._jobs.pop(name, None):
                job.stop()
        self.watchdog.run(self._look_around)
        quick = {"max_states": self.QUICK_STATES, "engine": "python"}
        unasked = {"graph": self._surveying(), "sample": self._counting(**quick)}
        if walk.problem.goal is not None and not walk.problem.impossible:
            unasked["nearby"] = self._measuring(**distances.UNASKED)
        for name, work in unasked.items():
            if name not in self._jobs or self._jobs[name].status == "stopped":
                self.start(name, work)
        if walk.problem.goal is not None and walk.here.key not in self._planner.plan:
            self.start("glance", self._solving(max_seconds=_GLANCE_SECONDS, **quick))

    def _look_around(self) -> None:
        walk, here = self.walk, self.walk.here.state
        self._place["board"] = _NO_START if here is CHOOSING else self._draw(here)
        options, estimate = walk.options(here), walk.estimate()
        moves = [
            {"words": walk.words(here, move), "board": self._draw(move.state)}
            | self.caption(here, move.state)
            for move in options.values()
        ]
        self._offered = options
        self._place |= {
            "moves": moves,
            "isGoal": walk.is_at_goal(),
            "estimate": "dead end" if estimate == math.inf else estimate,
        }

    def start(self, name: str, work: Work) -> None:
        """Begin a search beside the view, in place of any other of that name."""
        if name in self._jobs:
            self._jobs[name].stop()
        self._jobs[name] = BackgroundSearch(work, self.wake)

    def result(self, name: str) -> Any:
        """Return what a search has found so far."""
        return self._jobs[name].result if name in self._jobs else None

    def _graph(self) -> tuple[StateGraph | None, Message | None]:
        return self.result("graph") or (None, None)

    def _outlook(self, jobs: dict[str, Message]) -> Message:
        """Say how far the goal is, or why it cannot be reached, if either is known."""
        walk = self.walk
        if onward := self._planner.plan.get(walk.here.key):
            best = (choice for choice, key in enumerate(self._offered) if key in onward.next)
            return {
                "left": onward.moves,
                "costLeft": onward.cost if self._has_costs else None,
                "best": next(best, None),
                "isBest": onward.found["isBest"],
                "found": onward.found if onward.found["length"] else None,
            }
        is_over = any(jobs.get(name, {}).get("status") == "done" for name in ("glance", "solve"))
        if is_over or (walk.states and self._distance(walk.here.state) == math.inf):
            return {"impossible": walk.problem.impossible or "every state in reach was searched"}
        return {}

    def _measured(self) -> distances.GoalDistances | None:
        found: distances.GoalDistances | None = self.result("nearby") or self.result("distances")
        return found

    def _distance(self, state: Any) -> float | None:
        if self.walk.problem.impossible:
            return math.inf
        return measured.of(state) if (measured := self._measured()) else None

    def _distances(self) -> Message:
        """Say how far the goal is after each move on offer, where that is known."""
        measured, after = self._measured(), (move.state for move in self._offered.values())
        return {
            "measured": measured and measured.state_count,
            "distances": [
                "dead end" if far == math.inf else far for far in map(self._distance, after)
            ],
        }

    def _layers(self) -> Message:
        """Return the layer sizes, or as many of them as are known."""
        jobs = [self._jobs[name] for name in ("layers", "sample") if name in self._jobs]
        if complete := next((job.result for job in jobs if job.result), None):
            return {"layers": complete}
        return {"layers": max((job.learnt for job in jobs), key=len) or None, "hasMore": True}

    def _solving(self, **overrides: Any) -> Work:
        planner, problem, here = self._planner, self.walk.onward(), self.walk.here.key

        def work(keywords: Limits) -> Iterator[None]:
            planner.solve(problem, here, **keywords | overrides)
            yield

        return work

    def _measuring(self, **overrides: Any) -> Work:
        return partial(distances.measured, self.walk.problem, overrides)

    def _surveying(self) -> Work:
        problem, label = self.walk.problem, self.label

        def work(keywords: Limits) -> Iterator[tuple[StateGraph, Message]]:
            try:
                keywords |= {"engine": "python", "max_states": limits.MOST_DRAWN_STATES}
                graph = calls.graph(problem, **keywords)
            except LimitReached:
                return
            structure = graph._structure
            layout = lay_out(structure.depths(), structure.successors())
            drawing = {
                "places": layout.places,
                "edges": layout.edges,
                "layers": [len(layer) for layer in layout.layers],
                "labels": [label(state) for state in graph.states],
                "goals": [node for node, is_goal in enumerate(structure.is_goal) if is_goal],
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
        walk, has_costs = self.walk, self._has_costs

        def work(keywords: Limits) -> Iterator[Message]:
            listed: list[Message] = []
            found = search.solutions(walk.problem, **keywords)
            for solution in islice(found, limits.MOST_LISTED_SOLUTIONS):
                cost = float(solution.cost) if has_costs else None
                path = walk.path_of(solution.states)
                listed.append({"path": path, "length": solution.length, "cost": cost})
                yield {"listed": list(listed), "count": None}
            is_all = len(listed) < limits.MOST_LISTED_SOLUTIONS
            count = len(listed) if is_all else search.count_solutions(walk.problem, **keywords)
            yield {"listed": listed, "count": f"{count:,}"}  # as text: it may not fit a float

        return work
