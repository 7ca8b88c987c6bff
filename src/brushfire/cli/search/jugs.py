"""`brushfire jugs`: measure out a liquid with unmarked jugs."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Annotated, Any

import typer

import brushfire as bf
from brushfire.cli.output import JsonOption, print_json, say
from brushfire.cli.search import options
from brushfire.cli.search.graph_file import GraphFile
from brushfire.cli.search.listing import Listing, limit_data, no_solution
from brushfire.cli.search.subject import Subject, plain, show
from brushfire.puzzles.jugs import Jugs, Levels
from brushfire.puzzles.notation import Amount, count, items
from brushfire.render.bars import side_by_side
from brushfire.runtime.errors import InvalidInput, LimitReached

CONTEXT = options.CONTEXT

NEAREST_SHOWN = 4
# When arithmetic has settled the answer, the nearest amounts are not worth a long search.
NEAREST_MOST_STATES = 200_000


@dataclass(frozen=True)
class Task:
    """What is in the jugs at first, and what is wanted of them."""

    goal: Annotated[
        str | None,
        typer.Option(metavar="A,B,...", help="The amount wanted in each jug; `_` is any amount."),
    ] = None
    amount: Annotated[
        str | None, typer.Option(metavar="N", help="Get this amount in any one jug.")
    ] = None
    start: Annotated[
        str | None, typer.Option(metavar="A,B,...", help="The amount in each jug at first.")
    ] = None
    tap: Annotated[bool, typer.Option("--tap", help="Jugs may be filled and drained.")] = False


def command(
    capacities: Annotated[
        list[str],
        typer.Argument(metavar="CAPACITY", help="What each jug holds, such as 8 or 1.5."),
    ],
    *,
    task: Task,
    least_poured: Annotated[
        bool, typer.Option("--least-poured", help="Move the least liquid, in any number of moves.")
    ] = False,
    reachable: Annotated[
        bool, typer.Option("--reachable", help="List every amount that can be measured.")
    ] = False,
    wanted: options.Wanted,
    order: options.Order = "breadth",
    graph: options.Graph = None,
    as_json: JsonOption = False,
    effort: options.Effort,
) -> None:
    """Measure out a liquid with unmarked jugs, as in `brushfire jugs 8 5 3 --goal 4,4,0`.

    A pour goes on until one jug is empty or the other is full. The first jug starts full, or with
    a tap all start empty. With no goal, the liquid is to be split evenly between the two largest.
    """
    options.refuse_unknown_options("jugs", capacities)
    for flag, amounts in (("--goal", task.goal), ("--start", task.start)):
        if amounts and len(capacities) > 1 and len(items(flag, amounts)) == 1:
            raise InvalidInput(
                f"{flag} {amounts} is one amount: give one for each jug, with commas and no spaces "
                "between them" + ", or use --amount for any jug" * (flag == "--goal")
            )
    listing = Listing(**asdict(wanted), order=order, as_json=as_json)
    search = options.Search(effort)
    jugs = Jugs.read(" ".join(capacities), **asdict(task))
    jugs = jugs.in_whole_units()
    subject = JugsSubject(jugs.problem(least_poured), jugs)
    depth_first: dict[str, object] = {"--order depth": order == "depth"}
    options.refuse_together(depth_first | {"--least-poured": least_poured})
    if reachable:
        listing.refuse_with("--reachable")
        others = depth_first | {
            "--goal": task.goal,
            "--amount": task.amount,
            "--least-poured": least_poured,
        }
        options.refuse_together({"--reachable": True} | others)
    elif subject.problem.goal is None:
        raise InvalidInput(
            "there is nothing to split between two jugs: give --goal, --amount or --reachable"
        )
    with search.running():
        graph_file = graph and GraphFile(graph, subject, search)
        is_solved, first = True, None
        if reachable:
            _show_reachable(subject, search, as_json)
        else:
            is_solved, first = listing.answer(subject, search)
        if not is_solved:
            _explain(subject, search, listing)
        if graph_file:
            graph_file.write(first)
    if not is_solved:
        no_solution()


@dataclass(frozen=True)
class JugsSubject(Subject):
    """Jugs that are searched in whole units, and shown in the user's own."""

    jugs: Jugs
    more_keys = ()

    def label(self, state: Levels) -> str:
        return self.jugs.spell(*state)

    def state_data(self, state: Levels) -> Any:
        return [plain(level * self.jugs.unit) for level in state]

    def cost_data(self, cost: Any) -> Any:
        return plain(cost * self.jugs.unit) if self.problem.cost else cost

    def cost_words(self, cost: Any) -> str:
        return f"{self.jugs.spell(cost)} poured"


def _states(subject: JugsSubject, keywords: dict[str, Any]) -> Iterator[tuple[int, Levels]]:
    """Yield every state, nearest first, with its number of moves."""
    for depth, layer in enumerate(bf.layers(subject.problem, **keywords)):
        for state in sorted(layer, reverse=True):  # an order that no engine can change
            yield depth, state


def _show_reachable(subject: JugsSubject, search: options.Search, as_json: bool) -> None:
    first: dict[Amount, tuple[int, Levels]] = {}
    state_count, stop = 0, None
    try:
        for depth, state in _states(subject, search.keywords):
            state_count += 1
            for level in filter(None, state):
                first.setdefault(level, (depth, state))
    except LimitReached as error:
        stop = error
    search.wipe_progress()
    rows = [(level, *first[level]) for level in sorted(first)]
    if as_json:
        found = [
            {
                "amount": subject.state_data((level,))[0],
                "moves": depth,
                "state": subject.state_data(state),
            }
            for level, depth, state in rows
        ]
        print_json(
            {"reachable": found, "state_count": state_count} | (limit_data(stop) if stop else {})
        )
    else:
        searched = count(state_count, "state") + " so far" * bool(stop)
        say(f"{count(len(rows), 'amount')} can be measured ({searched}):")
        width = max([len("amount"), *(len(subject.jugs.spell(level)) for level in first)])
        say(f"  {'amount':>{width}}   moves")
        for level, depth, state in rows:
            show(f"  {subject.jugs.spell(level):>{width}}   {depth:>5}   {subject.picture(state)}")
    if stop:
        raise stop


def _explain(subject: JugsSubject, search: options.Search, listing: Listing) -> None:
    """Say why there is no solution, and how near one can come."""
    keywords = dict(search.keywords)
    if subject.problem.impossible:
        keywords["max_states"] = min(
            keywords["max_states"] or NEAREST_MOST_STATES, NEAREST_MOST_STATES
        )
    nearest: list[tuple[int, Levels]] = []
    least_miss, state_count, is_whole = None, 0, True
    try:
        for depth, state in _states(subject, keywords):
            if listing.max_moves is not None and depth > listing.max_moves:
                is_whole = False
                break
            state_count += 1
            miss = subject.jugs.miss(state)
            if least_miss is None or miss < least_miss:
                least_miss, nearest = miss, []
            if miss == least_miss and len(nearest) < NEAREST_SHOWN:
                nearest.append((depth, state))
    except LimitReached:
        is_whole = False
    search.wipe_progress()
    reason = listing.reason(subject.problem)
    if is_whole and not subject.problem.impossible:
        reason = f"all {count(state_count, 'state')} that can be reached were searched"
    data = [{"state": subject.state_data(state), "moves": depth} for depth, state in nearest]
    listing.report_none(reason, nearest=data)
    if nearest and not listing.as_json:
        among = "" if is_whole else f", among the first {count(state_count, 'state')}"
        say(f"The nearest amounts that can be reached{among}:")
        columns = [
            "\n".join(f"  {subject.label(state)}" for _, state in nearest),
            "\n".join(subject.picture(state) for _, state in nearest),
            "\n".join(f"in {count(depth, 'move')}" for depth, _ in nearest),
        ]
        show(side_by_side(columns))
