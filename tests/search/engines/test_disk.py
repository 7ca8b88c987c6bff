import dataclasses
import errno
import json
import os
import random
import subprocess
import sys
import time
from itertools import pairwise
from pathlib import Path

import pytest

import brushfire as bf
from brushfire.search.engines.disk import Disk, checkpoints, files
from brushfire.search.engines.disk.folder import Folder
from brushfire.search.engines.partitioned import store
from tests.search.problems import PROBLEMS, pancakes, random_graph, scrambler, trapdoor

SCRAMBLER = scrambler(3001)


@pytest.fixture(autouse=True)
def small_buckets(monkeypatch):
    monkeypatch.setattr(store, "_ROWS_FOR_A_BUCKET", 64)
    monkeypatch.setattr(os, "fsync", lambda _: None)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def half_done(folder, problem=SCRAMBLER):
    with pytest.raises(bf.LimitReached, match="resume"):
        bf.explore(problem, workdir=folder, max_states=200)
    return contents(folder)


@pytest.mark.parametrize("engine", ["compiled", "python"])
@pytest.mark.parametrize("name", [name for name, problem in PROBLEMS.items() if not problem.cost])
def test_a_search_on_disk_agrees_with_one_in_memory(name, engine, tmp_path):
    problem = PROBLEMS[name]
    expected = bf.explore(problem, engine="python")
    found = bf.explore(problem, workdir=tmp_path / "all", engine=engine, threads=2)
    assert (found.layer_sizes, found.engine) == (expected.layer_sizes, "disk")
    assert (found.engine_note is None) == (engine == "compiled")
    key = problem.key or (lambda state: state)
    assert set(map(key, found.farthest)) == set(map(key, expected.farthest))
    solution = bf.solve(problem, workdir=tmp_path / "one", engine=engine)
    assert solution.length == bf.solve(problem, engine="python").length
    assert all(after in problem.moves(before) for before, after in pairwise(solution.states))
    assert bf.solve(problem, workdir=tmp_path / "one", threads=1) == solution


class TestOneWayMoves:
    """Layers are checked against old ones only now and then, until a move is seen to fall back."""

    @pytest.mark.parametrize(
        ("door", "landing"),
        [((2, 2), (0, 1)), ((9, 9), (8, 8)), ((14, 9), (1, 0)), ((23, 23), (23, 20))],
    )
    def test_a_single_one_changes_no_layer(self, door, landing, tmp_path):
        problem = trapdoor(door, landing)
        assert bf.explore(problem, workdir=tmp_path / "all") == bf.explore(problem)
        assert bf.solve(problem, workdir=tmp_path / "one").length == 46

    def test_random_graphs_agree_with_memory(self, tmp_path):
        dice = random.Random(5)
        for trial in range(40):
            problem = random_graph(dice).named("graph", [trial])
            found = bf.explore(problem, workdir=tmp_path / str(trial), engine="python")
            assert found == bf.explore(problem)

    def test_a_short_cycle_after_many_states_ends_soon(self, tmp_path):
        def moves(n):
            return range(1, 20_000) if n == 0 else [n - 1 if -5 < n < 0 else -1]

        problem, depths = bf.Problem(0, moves), []
        found = bf.explore(problem, workdir=tmp_path, progress=lambda p: depths.append(p.depth))
        assert found.layer_sizes == bf.explore(problem).layer_sizes
        assert max(depths) <= 2 * len(found.layer_sizes)

    def test_a_limit_reports_no_unchecked_layer(self, tmp_path, monkeypatch):
        problem, make = trapdoor((9, 9), (0, 1)), Disk.make
        exact = bf.explore(problem).layer_sizes

        def out_of_time(disk, work):
            if made:
                raise disk._budget.stop("max_seconds", "a layer's time")
            made.append(work)
            return make(disk, work)

        monkeypatch.setattr(Disk, "make", out_of_time)
        while True:
            made = []
            try:
                assert bf.explore(problem, workdir=tmp_path).layer_sizes == exact
                break
            except bf.LimitReached as stop:
                learnt = stop.layer_sizes, stop.state_count
            assert learnt == (exact[: len(learnt[0])], sum(learnt[0]))

    @pytest.mark.parametrize("most", [215, 300, 575])
    def test_stale_states_do_not_count_towards_max_states(self, most, tmp_path):
        problem, learnt = trapdoor((9, 9), (0, 1)), []
        for options in ({}, {"workdir": tmp_path}):
            with pytest.raises(bf.LimitReached) as caught:
                bf.explore(problem, max_states=most, **options)
            learnt.append(caught.value.layer_sizes)
        assert learnt[0] == learnt[1]
        assert bf.explore(problem, max_states=576, workdir=tmp_path).state_count == 576

    def test_without_any_the_old_layers_are_seldom_read(self, tmp_path, monkeypatch):
        counts, read = [], files.FilePiece.read

        def counted(piece, start, stop, into=None):
            counts.append(stop - start)
            return read(piece, start, stop, into)

        monkeypatch.setattr(files.FilePiece, "read", counted)
        monkeypatch.setattr("brushfire.search.engines.disk.store._SMALL_PIECE_ROWS", 0)
        found = bf.explore(trapdoor(None, None, 60), workdir=tmp_path, threads=1)
        assert 0 < sum(counts) < 20 * found.state_count  # each of 119 layers would read half


def test_no_solution_is_proved_on_disk(tmp_path):
    assert bf.solve(dataclasses.replace(SCRAMBLER, goal=-1), workdir=tmp_path) is None


def test_an_exception_in_the_rules_arrives_as_itself(tmp_path):
    with pytest.raises(ZeroDivisionError, match="for the state 70"):
        bf.explore(bf.Problem(0, lambda n: [n + 1 + 0 // (n - 70)]), workdir=tmp_path)


def test_a_stopped_search_resumes_without_repeating_its_layers(tmp_path):
    half_done(tmp_path)
    reports = []
    assert bf.explore(SCRAMBLER, workdir=tmp_path, progress=reports.append) == bf.explore(SCRAMBLER)
    assert all(report.state_count in (0, *range(201, 3002)) for report in reports)
    finished = contents(tmp_path)
    assert bf.explore(SCRAMBLER, workdir=tmp_path) == bf.explore(SCRAMBLER)
    assert contents(tmp_path) == finished


def test_quick_layers_share_a_manifest_and_the_last_is_always_written(tmp_path, monkeypatch):
    depths, commit = [], Folder.commit
    monkeypatch.setattr(checkpoints, "SECONDS_APART", 60)
    monkeypatch.setattr(checkpoints, "SHALLOW", 3)
    monkeypatch.setattr(Folder, "commit", lambda f, c: depths.append(c.depth) or commit(f, c))
    line = bf.Problem(0, lambda n: [min(n + 1, 90)])
    with pytest.raises(bf.LimitReached):
        bf.explore(line, workdir=tmp_path, engine="python", max_states=40)
    assert depths == [0, 1, 2, 40]
    assert bf.explore(line, workdir=tmp_path, engine="python").state_count == 91
    assert depths == [0, 1, 2, 40, 41, 90]


def test_a_reversible_search_keeps_only_its_last_two_layers(tmp_path):
    bf.explore(pancakes(6, reversible=True), workdir=tmp_path)
    layers = json.loads((tmp_path / "brushfire.json").read_text())["search"]["layers"]
    assert list(layers) == ["6", "7"]
    assert len(list(tmp_path.glob("*.layer"))) == sum(map(len, layers.values()))


@pytest.mark.parametrize("fault", [OSError(errno.ENOSPC, "No space left"), KeyboardInterrupt()])
@pytest.mark.parametrize("victim", [(files, "write"), (Path, "replace"), (Path, "unlink")])
@pytest.mark.parametrize("shallow", [64, 0])
def test_a_full_disk_or_ctrl_c_at_any_step_loses_nothing(
    fault, victim, shallow, tmp_path, monkeypatch
):
    monkeypatch.setattr(checkpoints, "SHALLOW", shallow)
    original, dice, stops = getattr(*victim), random.Random(1), 0
    problem = PROBLEMS["late jump"]

    def flaky(*arguments, **keywords):
        result = original(*arguments, **keywords)
        if stops < 8 and dice.random() < (0.1 if shallow else 0.4):
            raise fault
        return result

    monkeypatch.setattr(*victim, flaky)
    while True:
        try:
            found = bf.explore(problem, workdir=tmp_path, threads=1)
            break
        except (bf.LimitReached, KeyboardInterrupt):
            stops += 1
    assert stops > 0
    assert found == bf.explore(problem)


@pytest.mark.native
def test_a_killed_search_resumes(tmp_path):
    command = [
        sys.executable,
        "-m",
        "brushfire",
        "explore",
        "pancake",
        "9",
        "--json",
        "--workdir",
        tmp_path,
    ]
    manifest = tmp_path / "brushfire.json"
    for depth in (3, 7):
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
            while process.poll() is None and not (
                manifest.exists() and f'"{depth}": [' in manifest.read_text()
            ):
                time.sleep(0.001)
            process.kill()
    assert (
        json.loads(subprocess.check_output(command))["layer_sizes"]
        == bf.explore(pancakes(9)).layer_sizes
    )


class TestRefusals:
    def refused(self, folder, message, problem=SCRAMBLER, call=bf.explore):
        before = contents(folder)
        with pytest.raises(bf.InvalidInput, match=message) as caught:
            call(problem, workdir=folder)
        assert str(folder) in str(caught.value)
        assert contents(folder) == before

    def test_another_problem(self, tmp_path):
        half_done(tmp_path)
        self.refused(tmp_path, "a value that they read", scrambler(3002))
        self.refused(tmp_path, "another start", dataclasses.replace(SCRAMBLER, start=1))
        self.refused(tmp_path, "another key", dataclasses.replace(SCRAMBLER, key=abs))
        self.refused(
            tmp_path, "another start", dataclasses.replace(SCRAMBLER, start=bf.any_of([0, 1]))
        )
        self.refused(tmp_path, "made by explore", dataclasses.replace(SCRAMBLER, goal=5), bf.solve)
        self.refused(tmp_path, "another problem", bf.puzzles.pancake(5))

    def test_another_version_of_named_rules(self, tmp_path):
        half_done(tmp_path, SCRAMBLER.named("scrambler", [3001]))
        self.refused(
            tmp_path, "another version.*scrambler", SCRAMBLER.named("scrambler", [3001], version=2)
        )

    def test_other_peoples_files(self, tmp_path):
        (tmp_path / "thesis.tex").write_text("years of work")
        self.refused(tmp_path, r"holds thesis\.tex")

    @pytest.mark.parametrize("pattern", ["*.layer", "*.json"])
    @pytest.mark.parametrize(
        "harm", [lambda data: data[:-3], lambda data: data[:-9] + b"7" + data[-8:], None]
    )
    def test_damage(self, pattern, harm, tmp_path):
        half_done(tmp_path)
        path = min(tmp_path.glob(pattern))
        path.write_bytes(harm(path.read_bytes())) if harm else path.unlink()
        self.refused(tmp_path, f"is damaged: {path.name}")

    def test_a_later_format(self, tmp_path):
        half_done(tmp_path)
        manifest = tmp_path / "brushfire.json"
        manifest.write_text(manifest.read_text().replace('"version": 2', '"version": 3'))
        self.refused(tmp_path, "format version 3")

    def test_a_folder_in_use(self, tmp_path):
        tries = []

        def intrude(_):
            if not tries:
                with pytest.raises(bf.InvalidInput, match="in use by another run") as caught:
                    bf.explore(SCRAMBLER, workdir=tmp_path)
                tries.append(caught)

        assert bf.explore(SCRAMBLER, workdir=tmp_path, progress=intrude).state_count == 3001
        assert tries

    @pytest.mark.parametrize(
        ("problem", "options", "message"),
        [
            (bf.Problem((0,) * 100_000, lambda s: [], any), {}, "kept as packed rows"),
            (dataclasses.replace(SCRAMBLER, goal=5), {"memory": "1MB"}, "at least 16 MB"),
            (dataclasses.replace(SCRAMBLER, goal=5), {"order": "depth"}, "breadth first"),
            (dataclasses.replace(SCRAMBLER, goal=5, cost=max), {}, "leave out cost"),
        ],
    )
    def test_what_cannot_go_on_disk(self, problem, options, message, tmp_path):
        with pytest.raises(bf.InvalidInput, match=message):
            bf.solve(problem, workdir=tmp_path, **options)
        assert not contents(tmp_path)


@pytest.mark.native
@pytest.mark.parametrize("on_disk", [False, True])
def test_loading_the_compiler_is_not_charged_to_the_search(on_disk, tmp_path):
    options = ["--workdir", tmp_path] if on_disk else ["--engine", "compiled"]
    command = [sys.executable, "-m", "brushfire", "explore", "pancake", "8", "--memory", "20MB"]
    assert "40,320 states" in subprocess.check_output([*command, *options], encoding="utf-8")


LATE_AND_WIDE = """
import brushfire as bf

def moves(state):
    for slot in range(4):
        if state[slot] < 35:
            after = list(state)
            after[slot] += 1
            after[4] = 2**40 if after[0] > 30 else 0
            yield tuple(after)

problem = bf.Problem((0, 0, 0, 0, 0), moves)
"""


@pytest.mark.native
def test_the_least_memory_is_enough_to_widen_and_to_audit(tmp_path):
    (tmp_path / "late.py").write_text(LATE_AND_WIDE, encoding="utf-8")
    options = ["--workdir", "w", "--memory", "16MB", "--max-states", "500000", "--json"]
    command = [sys.executable, "-m", "brushfire", "explore", "late.py", *options]
    ended = subprocess.run(command, cwd=tmp_path, capture_output=True, check=False)
    assert json.loads(ended.stdout)["limit"] == "max_states"


@pytest.mark.native
def test_a_wide_fan_that_ends_is_not_planned_for(tmp_path, monkeypatch):
    plans, make = [], Disk.make
    monkeypatch.setattr(Disk, "make", lambda disk, work: plans.append(work) or make(disk, work))
    problem = bf.Problem(0, lambda n: range(1, 3001) if n == 0 else [-abs(n)])
    assert bf.explore(problem, workdir=tmp_path).layer_sizes == [1, 3000, 3000]
    assert max(plan.expected for plan in plans) < 10_000


def test_an_error_from_progress_is_not_blamed_on_the_folder(tmp_path):
    def give_up(_):
        raise TimeoutError("enough")

    with pytest.raises(TimeoutError, match="enough"):
        bf.explore(SCRAMBLER, workdir=tmp_path, engine="python", progress=give_up)
