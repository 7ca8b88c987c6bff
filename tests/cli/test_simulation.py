import gc
import json
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from PIL import Image, ImageSequence

from brushfire import InvalidInput
from brushfire.cli.sims.simulation import Output, play
from brushfire.sims.shows import Show


class Clock:
    """A model that only counts, and whose picture is its tick as a grey."""

    def __init__(self, breaks_at=None):
        self.tick, self.calls, self.breaks_at = 0, 0, breaks_at

    def step(self, n=1):
        self.tick, self.calls = self.tick + n, self.calls + 1
        if self.breaks_at is not None and self.tick >= self.breaks_at:
            raise KeyboardInterrupt

    def show(self, **more):
        def picture(rows, cols):
            return np.full((2, 4, 3), self.tick % 256, np.uint8)

        return Show(self, lambda: {"double": 2 * self.tick}, picture, lambda: {"seed": 1}, **more)


def greys(path):
    with Image.open(path) as gif:
        return [frame.convert("RGB").getpixel((0, 0))[0] for frame in ImageSequence.Iterator(gif)]


def test_a_run_that_nobody_watches_goes_in_few_batches(capsys):
    clock = Clock()
    play(clock.show(), 10**9, Output(json=True))
    assert json.loads(capsys.readouterr().out) == {"tick": 10**9, "double": 2 * 10**9, "seed": 1}
    assert clock.calls < 100


def test_a_gif_has_every_nth_tick_and_the_last_while_the_csv_has_all(tmp_path):
    gif, table = tmp_path / "RUN.GIF", tmp_path / "run.csv"
    play(Clock().show(), 7, Output(picture=gif, csv=table, every=3, pixels=18))
    assert greys(gif) == [0, 3, 6, 7]
    assert Image.open(gif).size == (16, 8)
    assert table.read_text().split() == ["tick,double", *(f"{t},{2 * t}" for t in range(8))]


def test_a_run_stops_where_it_ends(tmp_path):
    clock = Clock()
    show = clock.show(has_ended=lambda: clock.tick == 2, advance=lambda ticks: clock.step())
    play(show, 100, Output(picture=tmp_path / "run.gif"))
    assert greys(tmp_path / "run.gif") == [0, 1, 2]


@pytest.mark.parametrize("name", ["run.gif", "last.png"])
def test_an_interrupted_run_leaves_old_files_alone_and_no_new_ones(tmp_path, name):
    (old := tmp_path / "run.csv").write_text("precious")
    with pytest.raises(KeyboardInterrupt):
        play(Clock(breaks_at=5).show(), 9, Output(picture=tmp_path / name, csv=old))
    assert (list(tmp_path.iterdir()), old.read_text()) == ([old], "precious")


def test_a_file_that_cannot_be_written_is_found_out_before_the_run(tmp_path):
    clock = Clock()
    with pytest.raises(InvalidInput, match="cannot write"):
        play(clock.show(), 9, Output(picture=tmp_path / "nowhere" / "last.png"))
    assert clock.tick == 0


def test_memory_does_not_grow_with_the_length_of_a_run(tmp_path):
    clock, held = Clock(), []

    def advance(ticks):
        clock.step(ticks)
        if clock.tick in (100, 1100):
            gc.collect()
            held.append(tracemalloc.get_traced_memory()[0])

    tracemalloc.start()
    try:
        output = Output(picture=tmp_path / "run.gif", csv=tmp_path / "run.csv", every=1, pixels=32)
        play(clock.show(advance=advance), 1100, output)
    finally:
        tracemalloc.stop()
    assert held[1] - held[0] < 60_000


@pytest.mark.parametrize(("no_colour", "drawn"), [("", "▀▀▀▀"), ("1", "@@@@")])
def test_a_terminal_shows_each_frame_and_keeps_the_last(capsys, monkeypatch, no_colour, drawn):
    for name, value in {"FORCE_COLOR": "1", "TERM": "xterm", "NO_COLOR": no_colour}.items():
        monkeypatch.setenv(name, value)
    play(Clock().show(), 250, Output(animate=True, fps=1000, every=125))
    shown = capsys.readouterr().out
    assert drawn in shown
    assert "tick 125 · double 250" in shown
    assert shown.endswith("tick 250 · double 500 · seed 1\n")


def test_csv_taken_for_a_switch_overwrites_nothing(run, tmp_path):
    (path := tmp_path / "map.txt").write_text("H.Z\n")
    for swallowed in (path, "--json"):
        outcome = run("zombies", "--csv", swallowed)
        assert outcome.status == 2
        assert "--csv takes the file to write" in outcome.err
    assert path.read_text() == "H.Z\n"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("-o run.mp4", "-o takes a .gif or a .png"),
        ("--json --csv -", "need standard output"),
        ("maze.png -o maze.png", "named twice"),
        ("--fps 0", "--fps must be"),
        ("--every 0", "--every must be"),
        ("--seed -1", "seed must be"),
        ("--size 0x5", "--size must be"),
        ("--size 99999", "8,192"),
        ("--walls X", "says how to read a map"),
    ],
)
def test_a_mistake_is_explained(run, options, message):
    outcome = run("zombies", *options.split())
    assert outcome.status == 2
    assert message in outcome.err


@pytest.mark.parametrize(
    ("name", "argument"),
    [
        ("zombies", "MAP"),
        ("fire", "MAP"),
        ("life", "PATTERN"),
        ("balls", "SCENE"),
        ("studio", "FILE"),
    ],
)
def test_an_optional_argument_has_one_pair_of_brackets(run, name, argument):
    assert f" [{argument}] " in run(name, "--help").out.split("Usage:")[1].splitlines()[0]


def test_help_does_not_import_numba():
    program = (
        "import sys; from brushfire import cli\n"
        "statuses = [cli.run([name, '--help']) for name in ('zombies', 'fire')]\n"
        "sys.exit(statuses != [0, 0] or 'numba' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True).returncode == 0
