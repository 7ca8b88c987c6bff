"""Coursework: a generic constraint solver, with constraints as objects and assignments as dicts."""
from typing import Dict, Generic, List, Optional, TypeVar

V = TypeVar("V")
D = TypeVar("D")


class Constraint:
    def __init__(self, *variables):
        self.variables = variables

    def holds(self, assignment) -> bool:
        raise NotImplementedError


class AllDifferent(Constraint):
    def holds(self, assignment):
        values = [assignment[v] for v in self.variables if v in assignment]
        return len(set(values)) == len(values)


class Check(Constraint):
    def __init__(self, test, *variables):
        super().__init__(*variables)
        self.test = test

    def holds(self, assignment):
        if any(v not in assignment for v in self.variables):
            return True
        return self.test(*[assignment[v] for v in self.variables])


class CSP(Generic[V, D]):
    def __init__(self, domains: Dict[V, List[D]], constraints: List[Constraint]):
        self.domains = domains
        self.constraints = {v: [c for c in constraints if v in c.variables] for v in domains}
        self.stats = {"calls": 0, "failures": 0}

    def backtrack(self, assignment: Dict[V, D]) -> Optional[Dict[V, D]]:
        self.stats["calls"] += 1
        unassigned = [v for v in self.domains if v not in assignment]
        if not unassigned:
            return assignment
        var = min(unassigned, key=lambda v: (len(self.domains[v]), -len(self.constraints[v])))
        for value in self.domains[var]:
            attempt = {**assignment, var: value}
            if all(c.holds(attempt) for c in self.constraints[var]):
                result = self.backtrack(attempt)
                if result is not None:
                    return result
        self.stats["failures"] += 1
        return None


def number(*digits):
    return int("".join(map(str, digits)))


letters = "SENDMORY"
csp = CSP(
    {letter: list(range(letter in "SM", 10)) for letter in letters},
    [
        AllDifferent(*letters),
        Check(lambda d, e, y: (d + e) % 10 == y, *"DEY"),
        Check(lambda s, e, n, d, m, o, r, y: number(s, e, n, d) + number(m, o, r, e) == number(m, o, n, e, y), *letters),
    ],
)
print(csp.backtrack({}))
print(csp.stats)
