"""Options that travel together, as one value.

A group is a dataclass whose fields are annotated as Typer's parameters are. A command takes a whole
group as one parameter, and `--help` lists its options in that parameter's place:

    def command(file: MapArgument, *, map_options: MapOptions) -> None: ...
"""

import dataclasses
import functools
from collections.abc import Callable
from inspect import Parameter, Signature, signature
from typing import Annotated, Any, get_args, get_origin


class Without:
    """In `Annotated[Group, Without(…)]`, the fields that a command does not offer."""

    def __init__(self, *names: str) -> None:
        self.names = names


def spread(command: Callable[..., None]) -> Callable[..., None]:
    """Return a command as Typer wants it, with a parameter for each option of its groups."""
    parameters: list[Parameter] = []
    groups: dict[str, tuple[Any, list[Parameter]]] = {}
    for name, parameter in signature(command).parameters.items():
        if group := _group(parameter.annotation):
            groups[name] = group
            parameters += group[1]
        else:
            parameters.append(parameter)

    @functools.wraps(command)
    def gather(**arguments: Any) -> None:
        values = {
            name: kind(**{option.name: arguments.pop(option.name) for option in options})
            for name, (kind, options) in groups.items()
        }
        command(**arguments, **values)

    gather.__annotations__ = {each.name: each.annotation for each in parameters}
    vars(gather)["__signature__"] = Signature(parameters)
    return gather


def _group(annotation: Any) -> tuple[Any, list[Parameter]] | None:
    """Return the class and the options of an annotation that names a group."""
    kind, *notes = get_args(annotation) if get_origin(annotation) is Annotated else [annotation]
    if not dataclasses.is_dataclass(kind):
        return None
    left_out = {name for note in notes if isinstance(note, Without) for name in note.names}
    return kind, [
        Parameter(field.name, Parameter.KEYWORD_ONLY, default=field.default, annotation=field.type)
        for field in dataclasses.fields(kind)
        if field.name not in left_out
    ]
