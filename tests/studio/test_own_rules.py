"""A user's file in the Puzzles view: it is followed as it is saved, and checked."""

import os
import sys
from pathlib import Path

import pytest

from brushfire.cli.maps.options import MapOptions
from brushfire.cli.studio import _opening
from tests.studio.driver import DEVICES, expect

on_each_device = pytest.mark.parametrize("device", DEVICES.values(), ids=DEVICES)

COUNTER = """\
from dataclasses import dataclass

@dataclass(frozen=True)
class At:
    n: int

start, goal = At(0), At(12)
draw = lambda at: f"at {{at.n}}"
describe = lambda before, after: f"add {{after.n - before.n}}"

def moves(at):
    return [At(at.n + step) for step in {steps} if at.n + step <= 12]
"""

LOCK = """\
from typing import NamedTuple

class Lock(NamedTuple):
    ann: str = "idle"
    bob: str = "idle"

NEXT = {"idle": "waiting", "waiting": "inside", "inside": "idle"}
start, yields = Lock(), "label, state"

def moves(lock):
    if lock.ann != "waiting" or lock.bob != "inside":
        yield "ann", lock._replace(ann=NEXT[lock.ann])
    if lock.bob != "waiting" or lock.ann != "inside":
        yield "bob", lock._replace(bob=NEXT[lock.bob])
"""
SERVED = 'leads_to = {"served": (lambda s: s.ann == "waiting", lambda s: s.ann == "inside")}\n'


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield tmp_path / "mine.py"
    sys.modules.pop("strides", None)


@pytest.fixture
def show(visit, serve):
    """Open a tab on a file, as `brushfire studio FILE` does."""
    return lambda path, **device: visit("", serve(_opening(str(path), [], MapOptions())), **device)


@on_each_device
def test_saved_rules_are_read_again_and_the_position_is_kept_while_it_can_be(show, file, device):
    file.write_text(COUNTER.format(steps=(2, 3)))
    tab = show(file, **device)
    board, news = tab.view.locator(".picture"), tab.view.locator(".file-news")
    tab.press("add 2", "add 3")

    file.write_text(COUNTER.format(steps=(7, 3, 2)))
    expect(tab.status).to_have_text("2 moves made · 1 to go")
    expect(news).to_have_text("Your file was read again.")
    expect(board).to_have_text("at 5")
    assert tab.page.url.endswith("path=2.1")

    file.write_text(COUNTER.format(steps="(2, 3"))
    expect(news).to_contain_text("mine.py, line 12: SyntaxError")
    tab.view.locator(".moves button", has_text="add 2").click()
    expect(board).to_have_text("at 7")
    expect(news).to_contain_text("The last good version stays.")

    file.write_text(COUNTER.format(steps=(1, 6)))
    expect(news).to_have_text("Your file was read again.")
    expect(tab.status).to_contain_text("2 moves made")
    expect(board).to_have_text("at 7")

    file.write_text(COUNTER.format(steps=(4,)))
    expect(news).to_contain_text("no longer in reach")
    expect(board).to_have_text("at 0")


def test_a_module_beside_the_file_is_followed_past_its_bytecode(show, file, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    module, second = file.with_name("strides.py"), 10**18

    def save(text, nanoseconds):
        (draft := module.with_suffix(".new")).write_text(text)
        os.utime(draft, ns=(second, second + nanoseconds))
        draft.replace(module)

    save("STEPS = 2, 3\n", 0)
    file.write_text("from strides import STEPS\n" + COUNTER.format(steps="STEPS"))
    tab = show(f"{file}:")
    save("STEPS = 2, ?\n", 1000)
    expect(tab.view.locator(".file-news")).to_contain_text("strides.py, line 1")
    save("STEPS = 2, 4\n", 2000)
    expect(tab.button("add 4")).to_be_visible()


def test_explain_quotes_the_version_that_runs(show, file):
    rules = "import os\nstart = 0\ndef moves(n):\n    return [(n + len(os.listdir('/'))) % 5]\n"
    file.write_text(rules)
    tab = show(file)
    report, news = tab.view.locator(".explanation"), tab.view.locator(".file-news")
    tab.press("Explain")
    expect(report).to_contain_text("mine.py, line 4")
    file.write_text(f"\n\n{rules}")
    expect(news).to_be_visible()
    file.write_text("def (\n")
    expect(news).to_contain_text("SyntaxError")
    tab.press("Explain")
    expect(report).to_contain_text("mine.py, line 6")
    expect(report.locator("li pre")).to_contain_text("os.listdir")


def test_with_nothing_to_check_that_is_said(show, visit, file):
    file.write_text(LOCK)
    tab = show(file)
    tab.press("Check every state")
    expect(tab.view.locator(".verdict")).to_contain_text("nothing to check but asserts")
    tab = visit("puzzles?puzzle=hanoi")
    expect(tab.view.get_by_text("There is nothing to check")).to_be_visible()
    expect(tab.button("Check every state")).to_be_hidden()


@on_each_device
def test_a_liveness_fault_shows_its_loop_and_fairness_is_heeded(show, file, device):
    file.write_text(LOCK + SERVED)
    tab = show(file, **device)
    verdict, news = tab.view.locator(".verdict"), tab.view.locator(".file-news")
    tab.press("Check every state")
    expect(verdict).to_contain_text("“served” is broken by a loop of 3 moves that begins after 1")
    expect(tab.view.locator(".trace .looped mark")).to_have_text(
        ["bob: 'idle' → 'waiting'", "bob: 'waiting' → 'inside'", "bob: 'inside' → 'idle'"]
    )
    tab.press("To the fault", "Next")
    expect(tab.view.locator(".place")).to_have_text("Step 2 of 4")

    file.write_text(LOCK + SERVED + "strongly_fair = lambda label: label\n")
    expect(tab.view.get_by_text("Only strongly fair runs count.")).to_be_visible()
    tab.press("Check every state")
    expect(verdict).to_have_text("Everything holds in 8 states.")

    file.write_text(LOCK + 'sometimes = {"both": lambda s: s == ("inside", "inside")}\n')
    expect(tab.view.get_by_text("In some state: “both”.")).to_be_visible()
    expect(news).to_be_visible()
    tab.press("Check every state")
    expect(verdict).to_contain_text("“both” is broken.")


@on_each_device
def test_next_stays_under_the_pointer_all_along_a_trace(show, device):
    tab = show(Path(__file__).parents[2] / "examples" / "faulty_lock.py", **device)
    tab.press("Check every state")
    expect(tab.view.locator(".verdict")).to_contain_text("is broken after 6 moves")
    tab.button("Next").scroll_into_view_if_needed()
    box = tab.button("Next").bounding_box()
    for step in range(1, 7):
        tab.page.mouse.click(box["x"] + 10, box["y"] + 10)
        tab.settle()
        expect(tab.view.locator(".place")).to_have_text(f"Step {step} of 6")
        assert tab.button("Next").bounding_box() == pytest.approx(box, abs=1)
