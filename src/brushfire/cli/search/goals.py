"""`brushfire explore --goals`: where a puzzle is lost, and where it is hardest."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import brushfire as bf
from brushfire.cli.output import say
from brushfire.cli.search.options import Search
from brushfire.cli.search.subject import Subject
from brushfire.puzzles.notation import count
from brushfire.runtime.errors import InvalidInput
from brushfire.search import Problem, Solution
from brushfire.search.results import FARTHEST_SAMPLE


@dataclass(frozen=True)
class Goals:
    """A puzzle's whole graph, and what it says of the way to a goal.

    Attributes:
        from_start, from_hardest: The least costs to a goal, or `None` if there is no way.
        way_in: A best way from the start into a dead end, if there is one.
    """

    subject: Subject
    graph: "bf.StateGraph"
    from_start: Any
    from_hardest: Any
    way_in: Solution | None

    @staticmethod
    def of(subject: Subject, search: Search) -> "Goals":
        """Build the graph and work back from its goals."""
        problem = subject.problem
        if problem.goal is None:
            raise InvalidInput("the problem has no goal: give it one, or leave out --goals")
        graph = bf.graph(problem, **search.keywords)
        to_goal = graph.to_goal
        return Goals(
            subject,
            graph,
            min((to_goal[start] for start in problem.starts if start in to_goal), default=None),
            next((to_goal[state] for state in graph.hardest), None),
            _way_in(problem, graph, search),
        )

    def data(self) -> dict[str, Any]:
        """Return it all for JSON."""
        subject, graph = self.subject, self.graph
        hardest, dead_ends = graph.hardest, graph.dead_ends
        return {
            "layer_sizes": graph.layer_sizes,
            "state_count": len(graph),
            "move_count": graph.move_count,
            "depth": len(graph.layer_sizes) - 1,
            "cost": subject.cost_data(self.from_start),
            "hardest_count": len(hardest),
            "hardest_cost": subject.cost_data(self.from_hardest),
            "hardest": self._sample(hardest),
            "dead_end_count": len(dead_ends),
            "dead_ends": self._sample(dead_ends),
            "way_to_dead_end": self.way_in and subject.solution_data(self.way_in),
            "engine": graph.engine,
            "engine_note": graph.engine_note,
        }

    def show(self, examples: int) -> None:
        """Print the counts, and draw so many of the hardest states and of the dead ends."""
        subject, hardest, dead_ends = self.subject, self.graph.hardest, self.graph.dead_ends
        if self.from_start is None:
            say("\nNo goal can be reached, so every state is a dead end.")
            return
        say(f"\nThe start is {self._away(self.from_start)}.")
        which = "hardest state is" if len(hardest) == 1 else f"{len(hardest):,} hardest states are"
        say(f"The {which} {self._away(self.from_hardest)}.")
        if dead_ends:
            say(f"No goal can be reached from {count(len(dead_ends), 'dead end')}.")
        else:
            say("There is no dead end: a goal can be reached from every state.")
        subject.show_some(list(islice(hardest, examples)), len(hardest), "hardest state")
        subject.show_some(list(islice(dead_ends, examples)), len(dead_ends), "dead end")
        if self.way_in is not None:
            best = "cheapest" if subject.problem._has_costs else "shortest"
            say()
            subject.show_solution(self.way_in, f"The {best} way into a dead end,")
            if any(_is_goal(subject.problem, state) for state in self.way_in.states):
                say("\nThis way passes a goal. To end play there, give goals no moves.")

    def _sample(self, states: Iterable[Any]) -> list[Any]:
        return [self.subject.state_data(state) for state in islice(states, FARTHEST_SAMPLE)]

    def _away(self, cost: Any) -> str:
        if self.subject.problem._has_costs:
            return f"at {self.subject.cost_words(cost)} from a goal"
        return f"{count(cost, 'move')} from a goal"


def _way_in(problem: Problem, graph: "bf.StateGraph", search: Search) -> Solution | None:
    if not (dead_ends := graph.dead_ends):
        return None
    keywords = search.keywords
    goal: Any = bf.any_of(islice(dead_ends, 1))  # the first is the fewest moves away
    if problem._has_costs:  # but any of them may be the cheapest
        goal, keywords = dead_ends.__contains__, keywords | {"engine": "python"}
    return bf.solve(replace(problem, goal=goal, heuristic=None, impossible=None), **keywords)


def _is_goal(problem: Problem, state: Any) -> bool:
    if callable(problem.goal):
        return bool(problem.goal(state))
    return problem._key_of(state) in map(problem._key_of, problem.goals)
