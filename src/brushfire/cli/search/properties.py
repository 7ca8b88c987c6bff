"""The properties that `check` takes from the user's file: those it defines, or those named."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any

import typer

from brushfire.cli.output import complain
from brushfire.cli.search.options import refuse_together
from brushfire.runtime.checks import brief
from brushfire.runtime.errors import InvalidInput
from brushfire.search.checking import pairs, predicates

KINDS = "always", "sometimes", "eventually", "leads_to"
FAIRNESS = "fair", "strongly_fair"

Names = Mapping[str, Any]


def _option(flag: str, text: str, metavar: str | None = "NAME") -> Any:
    return typer.Option(
        flag, help=text, metavar=metavar, rich_help_panel="Properties", show_default=False
    )


@dataclass(frozen=True)
class Asked:
    """Properties and fairness by name. They stand in place of those that the file defines."""

    always: Annotated[list[str] | None, _option("--always", "Every state has it.")] = None
    sometimes: Annotated[list[str] | None, _option("--sometimes", "Some state has it.")] = None
    eventually: Annotated[
        list[str] | None, _option("--eventually", "Every run meets a state that has it.")
    ] = None
    leads_to: Annotated[
        list[str] | None,
        _option("--leads-to", "In every run, Q comes with or after each P. Or name a pair.", "P,Q"),
    ] = None
    fair: Annotated[
        str | None,
        _option("--fair", "Gives a label's process. One that can always move does in the end."),
    ] = None
    strongly_fair: Annotated[
        str | None, _option("--strongly-fair", "The same, if it can move again and again.")
    ] = None
    no_fairness: Annotated[
        bool, _option("--no-fairness", "Leave out the file's fairness.", None)
    ] = False

    def __post_init__(self) -> None:
        for kind in FAIRNESS:
            refuse_together({_flag(kind): getattr(self, kind), "--no-fairness": self.no_fairness})

    def properties_in(self, puzzle: str, names: Names) -> dict[str, dict[str, Any]]:
        """Return the properties of each kind, by their names."""
        if any(getattr(self, kind) for kind in KINDS):
            return {kind: _chosen(kind, getattr(self, kind) or [], puzzle, names) for kind in KINDS}
        for kind in KINDS[1:]:  # a file may use these words for other things
            if names.get(kind) is not None and not _could_be(kind, names[kind]):
                form = "a pair of functions" if kind == "leads_to" else "a function"
                complain(f"{kind} is left out, as it is not {form} but {brief(names[kind])}")
        return {"always": _named("always", names.get("always"))} | {
            kind: _defined(kind, names) for kind in KINDS[1:]
        }

    def fairness_in(self, puzzle: str, names: Names, is_needed: bool) -> dict[str, Any]:
        """Return the functions that name processes, if a property of runs needs them."""
        asked = {kind: name for kind in FAIRNESS if (name := getattr(self, kind)) is not None}
        if asked and not is_needed:
            raise InvalidInput(
                f"{_flag(next(iter(asked)))} bears only on eventually and leads_to, and neither is"
                " being checked: add --eventually or --leads-to"
            )
        if asked:
            return {kind: _function(name, puzzle, names) for kind, name in asked.items()}
        if self.no_fairness or not is_needed:
            return {}
        return {kind: names[kind] for kind in FAIRNESS if names.get(kind) is not None}


def keywords_in(puzzle: str, names: Names) -> dict[str, Any]:
    """Return the properties and the fairness that a file defines, as keywords of `check`."""
    properties = Asked().properties_in(puzzle, names)
    is_of_runs = bool(properties["eventually"] or properties["leads_to"])
    return properties | Asked().fairness_in(puzzle, names, is_of_runs)


def _flag(kind: str) -> str:
    return "--" + kind.replace("_", "-")


def _could_be(kind: str, value: object) -> bool:
    return isinstance(value, Mapping | list | tuple) or (callable(value) and kind != "leads_to")


def _named(kind: str, given: Any) -> dict[str, Any]:
    named = pairs(given) if kind == "leads_to" else predicates(kind, given)
    return {str(name): rule for name, rule in named.items()}


def _defined(kind: str, names: Names) -> dict[str, Any]:
    return _named(kind, names[kind]) if _could_be(kind, names.get(kind)) else {}


def _chosen(kind: str, asked: list[str], puzzle: str, names: Names) -> dict[str, Any]:
    """Look each name up among the file's properties of a kind, and then among all it defines."""
    known, found = _defined(kind, names) if asked else {}, {}
    for name in asked:
        if name in known:
            found[name] = known[name]
        elif name in names:
            rule = names[name]
            is_group = isinstance(rule, Mapping) or (
                isinstance(rule, list | tuple)
                and not (kind == "leads_to" and any(map(callable, rule)))
            )
            found |= _named(kind, rule if is_group else {name: rule})
        elif kind == "leads_to" and name.count(",") == 1:
            both = [each.strip() for each in name.split(",")]
            found[" leads to ".join(both)] = tuple(_function(each, puzzle, names) for each in both)
        else:
            has = f": its properties are {', '.join(known)}" if known else ""
            raise InvalidInput(f"{puzzle} defines no {brief(name)}{has}")
    return found


def _function(name: str, puzzle: str, names: Names) -> Any:
    if not callable(names.get(name)):
        raise InvalidInput(f"{puzzle} defines no function {brief(name)}")
    return names[name]
