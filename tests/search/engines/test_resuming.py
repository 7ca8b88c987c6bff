"""Folders from earlier runs and earlier releases: resumed if they are right, and never if not."""

import json
import os
import shutil
from pathlib import Path

import pytest

import brushfire as bf
from brushfire.runtime import limits
from tests.search.engines import stored_rules
from tests.search.engines.stored_rules import FORMAT_1, FORMAT_2

STORED = Path(__file__).parent / "stored"

# Kernels that run as plain Python wrap round as they hash.
pytestmark = pytest.mark.filterwarnings("error", "ignore:overflow encountered:RuntimeWarning")


@pytest.fixture(autouse=True)
def no_waiting_for_the_disk(monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: None)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.suffix != ".lock"}


def manifest(folder):
    return json.loads((folder / "brushfire.json").read_text())


@pytest.mark.parametrize("engine", ["compiled", "python"])
@pytest.mark.parametrize("name", [*FORMAT_1, *FORMAT_2])
def test_a_stored_folder_resumes(name, engine, tmp_path):
    call, problem = (FORMAT_1 | FORMAT_2)[name]
    folder = shutil.copytree(STORED / name, tmp_path / name)
    before, counts = manifest(folder), []
    assert (before["version"], before["search"]["finished"]) == (1 + (name in FORMAT_2), False)
    found = call(problem, workdir=folder, engine=engine, progress=counts.append)
    expected = call(problem, engine="python")
    if call is bf.solve:
        assert (found.length, repr(found.states[-1])) == (expected.length, repr(problem.goal))
    else:
        assert found.layer_sizes == expected.layer_sizes
        assert problem.key or set(found.farthest) == set(expected.farthest)
    assert manifest(folder)["version"] == 2
    assert call(problem, workdir=folder) == found


def test_an_earlier_releases_folder_resumes_if_the_rules_read_the_same_grid(tmp_path, monkeypatch):
    problem = bf.Problem((0, 0), stored_rules.cross_the_yard)
    same, other = (shutil.copytree(STORED / "yard", tmp_path / name) for name in "ab")
    with pytest.warns(UserWarning, match="made again and compared"):
        assert bf.explore(problem, workdir=same).layer_sizes == bf.explore(problem).layer_sizes
    monkeypatch.setattr(stored_rules, "YARD", bf.Grid(walls=[[0] * 5] * 4))
    with pytest.raises(bf.InvalidInput, match="no longer give its layers"):
        bf.explore(problem, workdir=other)


def test_an_edit_that_format_1_could_not_see_is_found_in_its_layers(tmp_path, monkeypatch):
    folder = shutil.copytree(STORED / "stride", tmp_path / "stride")
    monkeypatch.setattr(stored_rules.Stride.__init__, "__defaults__", (8,))
    with pytest.raises(bf.InvalidInput, match="no longer give its layers"):
        bf.explore(FORMAT_1["stride"][1], workdir=folder)
    assert contents(folder) == contents(STORED / "stride")


def test_a_stored_search_whose_key_hid_its_goal_starts_again(tmp_path):
    folder = shutil.copytree(STORED / "hidden_goal", tmp_path / "hidden_goal")
    assert len(manifest(folder)["search"]["layer_sizes"]) > 2
    assert bf.solve(stored_rules.HIDDEN_GOAL, workdir=folder).states == [(0, 0), (0, 1)]


class Setting:
    """A number that no fingerprint can see."""

    def __init__(self, path, value):
        self.path = path
        self.set(value)

    def set(self, value):
        self.path.write_text(str(value))

    def get(self):
        return int(self.path.read_text())


def ring(setting, reversible=False):
    """A ring with one spur, from the state that the setting names."""

    def moves(n):
        end = setting.get()
        return [n - 100] if n >= 100 else [(n + 1) % 24, (n - 1) % 24, n + 100 * (n == end)]

    return bf.Problem(0, moves, reversible=reversible)


@pytest.mark.parametrize("reversible", [False, True])
class TestRulesThatReadAFile:
    @pytest.fixture(autouse=True)
    def finished(self, tmp_path, reversible):
        self.setting, self.folder = Setting(tmp_path / "n", 5), tmp_path / "search"
        self.problem = ring(self.setting, reversible)
        self.found = bf.explore(self.problem, workdir=self.folder)

    def test_they_resume_with_a_warning(self):
        with pytest.warns(UserWarning, match=r"pathlib.*all of the 13 layers.*named\("):
            assert bf.explore(self.problem, workdir=self.folder) == self.found

    @pytest.mark.parametrize("value", [6, 12, 99])
    def test_a_change_to_a_single_move_is_refused(self, value):
        before = contents(self.folder)
        self.setting.set(value)
        with pytest.raises(bf.InvalidInput, match="no longer give its layers"):
            bf.explore(self.problem, workdir=self.folder)
        assert contents(self.folder) == before

    def test_a_change_to_a_layer_between_the_first_and_the_last_is_refused(self):
        self.setting.set(99)
        bf.explore(self.problem, workdir=self.folder.with_name("plain"))
        self.setting.set(6)
        with pytest.raises(bf.InvalidInput, match="no longer give its layers"):
            bf.explore(self.problem, workdir=self.folder.with_name("plain"))

    def test_the_comparison_reports_its_progress(self, monkeypatch):
        monkeypatch.setattr(limits, "REPORT_SECONDS", 0)
        reports = []
        with pytest.warns(UserWarning, match="made again"):
            bf.explore(self.problem, workdir=self.folder, progress=reports.append)
        assert {report.depth for report in reports} == set(range(13))

    def test_a_limit_ends_the_comparison_and_changes_nothing(self):
        before = contents(self.folder)
        with pytest.raises(bf.LimitReached, match=r"were being made again.*named\(") as caught:
            bf.explore(self.problem, workdir=self.folder, max_states=8)
        assert caught.value.layer_sizes == self.found.layer_sizes[:4]
        assert contents(self.folder) == before

    def test_so_does_ctrl_c(self, monkeypatch):
        def interrupt(report):
            if report.depth == 7:
                raise KeyboardInterrupt

        monkeypatch.setattr(limits, "REPORT_SECONDS", 0)
        before = contents(self.folder)
        with pytest.raises(KeyboardInterrupt):
            bf.explore(self.problem, workdir=self.folder, progress=interrupt)
        assert contents(self.folder) == before


def test_states_that_changed_behind_the_same_keys_are_replaced(tmp_path):
    setting = Setting(tmp_path / "n", 6)
    problem = bf.Problem((0, 7), lambda s: [(min(s[0] + 1, 3), setting.get())], key=lambda s: s[0])
    assert bf.explore(problem, workdir=tmp_path / "search").farthest == [(3, 6)]
    setting.set(7)
    with pytest.warns(UserWarning, match="made again"):
        assert bf.explore(problem, workdir=tmp_path / "search").farthest == [(3, 7)]


def test_a_goal_that_has_come_nearer_is_refused(tmp_path):
    setting = Setting(tmp_path / "n", 6)
    problem = bf.Problem(0, lambda n: [n + 1], lambda n: n >= setting.get())
    assert bf.solve(problem, workdir=tmp_path / "search").length == 6
    setting.set(3)
    with pytest.raises(bf.InvalidInput, match="no longer give its layers"):
        bf.solve(problem, workdir=tmp_path / "search")


def test_a_name_vouches_for_the_rules(tmp_path):
    problem = ring(Setting(tmp_path / "n", 5)).named("ring", [5])
    first, second = (bf.explore(problem, workdir=tmp_path / "search") for _ in range(2))
    assert first == second == bf.explore(problem)
