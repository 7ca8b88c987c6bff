"""The frontier method: decide one edge at a time, and merge the choices that look alike ahead."""

from collections.abc import Generator
from itertools import islice

from brushfire.runtime.memory import loading_code
from brushfire.search.counting.mates import Outcome, Plan, Step, make_plan
from brushfire.search.counting.network import Attempt, Job, Network
from brushfire.search.counting.order import order_edges

_BATCH = 4096
_EFFORT_AN_OUTCOME = 10
_BYTES_A_STATE = 200
# Kernels take over when a step has enough states to repay its calls, and the steps that remain
# promise enough to repay loading NumPy.
_NATIVE_STATES = 1000
_NATIVE_EFFORT = 300_000


def count_by_frontier(network: Network, job: Job) -> Attempt:
    """Tally a network, in time linear in its length and exponential in its width."""
    edges = yield from order_edges(network, job)
    plan = edges and make_plan(network, edges, job.budget)
    if not plan:
        return None
    states = {plan.start: 1}
    for index, step in enumerate(plan.steps):
        promise = len(states) * (len(plan.steps) - index)
        is_large = len(states) >= _NATIVE_STATES and promise >= _NATIVE_EFFORT
        if job.native or (is_large and job.native is None):
            if not job.native:
                yield _NATIVE_EFFORT  # a rival may yet finish for less than the import costs
            with loading_code:
                from brushfire.search.counting.native import finish_natively
            states = yield from finish_natively(plan, index, states, job)
            break
        if len(states) > _BATCH:
            job.budget.reserve(len(states) * _BYTES_A_STATE)
        states = yield from _advance(plan, step, states)
    return plan.tally(states)


def _advance(
    plan: Plan, step: Step, states: dict[int, int]
) -> Generator[int, None, dict[int, int]]:
    """Return the states after one more edge, each with the number of ways to it."""
    first, second = plan.shifts[step.first.slot], plan.shifts[step.second.slot]
    code_mask, moves_mask, limit, gain = plan.code_mask, plan.moves_mask, plan.limit, step.gain
    pair_mask = code_mask << first | code_mask << second
    outcomes: dict[int, Outcome] = {}
    following: dict[int, int] = {}
    ways_to = following.get
    items = iter(states.items())
    for begun in range(0, len(states), _BATCH):
        known = len(outcomes)
        for state, count in islice(items, _BATCH):
            pair = state & pair_mask
            if pair not in outcomes:
                codes = pair >> first & code_mask, pair >> second & code_mask
                outcomes[pair] = plan.outcome(step, *codes)
            skip, take, close = outcomes[pair]
            if skip is not None:
                child = state ^ skip
                following[child] = ways_to(child, 0) + count
            if take is not None:
                child = state ^ take
            elif close is not None and not (state ^ close) & plan.ends_mask:
                child = state & plan.tally_mask | plan.done
            else:
                continue
            if state & moves_mask < limit:
                child += gain
                following[child] = ways_to(child, 0) + count
        yield min(len(states) - begun, _BATCH) + (len(outcomes) - known) * _EFFORT_AN_OUTCOME
    return following
