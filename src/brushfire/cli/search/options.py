"""The options that the searching commands share, and the keywords that they turn into."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, astuple, dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from brushfire.cli.output import progress_line
from brushfire.runtime.checks import whole
from brushfire.runtime.errors import InvalidInput, LimitReached
from brushfire.runtime.limits import Budget, Progress
from brushfire.runtime.threads import thread_count

# So that a negative number is an argument. `refuse_unknown_options` catches the rest.
CONTEXT = {"ignore_unknown_options": True}
SECONDS_BEFORE_A_HINT = 3

# The library's advice at a limit names keywords, which here are options.
_KEYWORD = re.compile(r"\bmax_(states|seconds|moves)\b|(?<=[Rr]aise )(memory|width)\b")


def _option(panel: str, flag: str, text: str, metavar: str | None = None) -> Any:
    return typer.Option(flag, help=text, metavar=metavar, rich_help_panel=panel, show_default=False)


_LISTING, _METHOD = "Solutions", "Method"
_ENGINE, _SCALE = "Engine and limits", "Beyond memory"

Order = Annotated[
    Literal["breadth", "depth"],
    _option(_LISTING, "--order", "Breadth first finds a best solution; depth first finds any."),
]
Maximize = Annotated[
    bool,
    _option(_METHOD, "--maximize", "Find the state of highest `score`, pruned by any `bound`."),
]
Depth = Annotated[
    int | None, _option("Options", "--max-moves", "Only states within N moves of the start.", "N")
]
Graph = Annotated[
    Path | None,
    _option("Options", "--graph", "Draw the state graph in a .svg or .dot file.", "FILE"),
]


@dataclass(frozen=True)
class Wanted:
    """Which solutions to find: the options of a `Listing`."""

    everything: Annotated[
        bool, _option(_LISTING, "--all", "List every solution that repeats no state.")
    ] = False
    shortest: Annotated[bool, _option(_LISTING, "--shortest", "List all the best solutions.")] = (
        False
    )
    counting: Annotated[
        bool, _option(_LISTING, "--count", "Count all solutions, or with --shortest the best ones.")
    ] = False
    limit: Annotated[
        int | None, _option(_LISTING, "--limit", "List the first N solutions.", "N")
    ] = None
    max_moves: Annotated[
        int | None, _option(_LISTING, "--max-moves", "Only solutions of at most N moves.", "N")
    ] = None


@dataclass(frozen=True)
class Method:
    """Which algorithm looks for a solution."""

    order: Annotated[
        Literal["breadth", "depth", "deepening", "greedy", "beam"],
        _option(
            _METHOD,
            "--order",
            "`breadth` (A\\* with a heuristic) and `deepening` (IDA\\*, in little memory) find a"
            " best solution; `depth`, `greedy` and `beam` find any.",
            "ORDER",
        ),
    ] = "breadth"
    weight: Annotated[
        float | None,
        _option(_METHOD, "--weight", "Weighted A\\*: at most W times the best cost.", "W"),
    ] = None
    width: Annotated[
        int | None, _option(_METHOD, "--width", "The states that a beam keeps in each layer.", "N")
    ] = None


@dataclass(frozen=True)
class Effort:
    """The engine that searches, and its limits. These are keywords of every call."""

    engine: Annotated[
        Literal["auto", "python", "compiled"],
        _option(_ENGINE, "--engine", "By default, rules are compiled once the search is large."),
    ] = "auto"
    threads: Annotated[
        int | None, _option(_ENGINE, "--threads", "By default, one for each processor.", "N")
    ] = None
    max_states: Annotated[
        int | None, _option(_ENGINE, "--max-states", "Stop after N states.", "N")
    ] = None
    max_seconds: Annotated[
        float | None, _option(_ENGINE, "--max-seconds", "Stop after S seconds.", "S")
    ] = None
    memory: Annotated[
        str | None, _option(_ENGINE, "--memory", "The most memory to use, such as 2GB.", "SIZE")
    ] = None


@dataclass(frozen=True)
class Place:
    """Where a search keeps its states, if not in memory."""

    workdir: Annotated[
        Path | None,
        _option(_SCALE, "--workdir", "Keep the search in this folder, or resume it there.", "PATH"),
    ] = None
    cluster: Annotated[
        str | None, _option(_SCALE, "--cluster", "Run on this Dask scheduler's workers.", "ADDRESS")
    ] = None
    workers: Annotated[
        int | None, _option(_SCALE, "--workers", "Run on a local Dask cluster of N workers.", "N")
    ] = None


class Search:
    """How to search. Within `running`, `keywords` go to any call and `scale` to the main one."""

    def __init__(
        self, effort: Effort, place: Place | None = None, max_moves: int | None = None
    ) -> None:
        # A bad value is refused even where the answer needs no search.
        thread_count(effort.threads)
        Budget(effort.max_states, effort.max_seconds, effort.memory)
        if max_moves is not None:
            whole("--max-moves", max_moves, 0)
        workdir, cluster, workers = astuple(place or Place())
        places = {"--workdir": workdir, "--cluster": cluster, "--workers": workers}
        refuse_together(places)
        self._cluster = cluster
        self._workers = None if workers is None else whole("--workers", workers, 1)
        self.scale_flag = next((flag for flag in places if places[flag] is not None), None)
        self.scale: dict[str, Any] = {} if workdir is None else {"workdir": workdir}
        self.keywords: dict[str, Any] = {**asdict(effort), "progress": self._report}
        self.hint = ""  # shown under the progress line once the wait is long
        self._line = ExitStack()
        self._show = self._line.enter_context(progress_line())

    @contextmanager
    def running(self) -> Iterator[None]:
        """Hold the cluster, if there is one, and leave no progress line behind."""
        with ExitStack() as stack:
            stack.callback(self.wipe_progress)
            if self._cluster is not None or self._workers is not None:
                from brushfire.search.engines.cluster import connect

                self.scale["client"] = stack.enter_context(connect(self._cluster, self._workers))
            try:
                yield
            except LimitReached as error:
                error.args = (
                    _KEYWORD.sub(lambda word: "--" + word[0].replace("_", "-"), str(error)),
                )
                raise

    def wipe_progress(self) -> None:
        """Make way for results. The line comes back if the work that follows is long."""
        self._line.close()
        self._show = self._line.enter_context(progress_line())

    def _report(self, progress: Progress) -> None:
        is_hinted = self.hint and progress.seconds >= SECONDS_BEFORE_A_HINT
        self._show(f"{progress}\n{self.hint}" if is_hinted else progress)


def refuse_unknown_options(command: str, words: Iterable[str]) -> None:
    """Raise if one of a command's arguments was meant as an option."""
    for word in words:
        if re.match(r"-[-a-zA-Z]", word):
            raise InvalidInput(f"there is no option {word}: see `brushfire {command} --help`")


def refuse_together(*groups: Mapping[str, object]) -> None:
    """Raise if two options of one group were both given."""
    for group in groups:
        given = [flag for flag, value in group.items() if value is not None and value is not False]
        if len(given) > 1:
            raise InvalidInput(f"{given[0]} and {given[1]} cannot be used together: choose one")
