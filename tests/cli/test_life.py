import json

import numpy as np
import pytest
from PIL import Image

import brushfire as bf


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "glider.rle").write_text("x = 3, y = 3\nbo$2bo$3o!")
    (tmp_path / "broken.rle").write_text("x = 3, y = 3\nbo$2?")
    scene = {"format": "brushfire-scene", "version": 1}
    for name, members in {
        "blinker": {"options": {"rule": "B36/S23"}, "points": [[-4, 0], [-4, 1], [-4, 2]]},
        "odd": {"options": {"colour": 1}},
        "balls": {"kind": "balls"},
    }.items():
        (tmp_path / f"{name}.json").write_text(json.dumps({**scene, "kind": "life", **members}))
    return tmp_path


def test_it_runs_a_soup_that_its_seed_repeats(run):
    first = run("life", "--steps", 5, "--json").json
    assert (first["edges"], first["shape"], first["tick"]) == ("wrap", [40, 72], 5)
    assert run("life", "--steps", 5, "--json", "--seed", first["seed"]).json == first
    full = run("life", "--steps", 0, "--size", "3x7", "--density", 1, "--edges", "open")
    assert "population 21" in full.out


@pytest.mark.native
def test_the_r_pentomino_settles_as_in_golly(run, folder):
    (folder / "r.cells").write_text(".OO\nOO\n.O\n")
    assert run("life", "r.cells", "--steps", 1103, "--json").json["population"] == 116


def test_edges_decide_a_gliders_fate(run):
    def fate(*options):
        summary = run("life", "glider.rle", "--steps", 36, "--json", *options).json
        return summary["population"], summary["bounds"]

    assert fate() == (5, [9, 9, 3, 3])
    assert fate("--edges", "wrap", "--size", 9) == (5, [0, 0, 3, 3])
    assert fate("--edges", "dead", "--size", 9) == (4, [4, 4, 2, 2])
    assert fate("--rule", "B/S") == (0, None)


def test_a_run_goes_on_from_its_rle(run):
    assert run("life", "glider.rle", "--steps", 4, "-o", "later.RLE").status == 0
    assert bf.load_life("later.RLE").bounds == (1, 1, 3, 3)
    assert run("life", "later.RLE", "--steps", 2, "--csv", "-").out.split() == [
        "tick,population",
        *(f"{tick},5" for tick in (4, 5, 6)),
    ]


def test_pictures_show_the_cells(run):
    run("life", "glider.rle", "--steps", 0, "-o", "a.png", "--view=-1,0,4,4", "--pixels", 16)
    lit = np.asarray(Image.open("a.png").convert("L"))[::4, ::4] > 128
    assert np.argwhere(lit).tolist() == [[1, 1], [2, 2], [3, 0], [3, 1], [3, 2]]
    run("life", "glider.rle", "--steps", 120, "--every", 10, "-o", "a.gif", "--pixels", 32)
    with Image.open("a.gif") as gif:
        assert gif.n_frames == 13
        for frame in range(13):  # the camera follows
            gif.seek(frame)
            assert (np.asarray(gif.convert("L")) > 128).sum() == 5


def test_a_saved_scene_is_opened(run):
    summary = run("life", "blinker.json", "--steps", 1, "--json").json
    assert (summary["rule"], summary["bounds"]) == ("B36/S23", [-5, 1, 3, 1])
    assert run("life", "blinker.json", "--rule", "B/S", "--json").json["population"] == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("missing.rle", "cannot read missing.rle"),
        ("broken.rle", "broken.rle, line 2, column 5"),
        ("balls.json", "brushfire balls"),
        ("odd.json", "odd.json: a life scene has no option 'colour'"),
        ("--rule B9/S", "unknown rule"),
        ("glider.rle --rule B0/S", "dead or wrapped"),
        ("glider.rle --size 9", "dead or wrapped"),
        ("glider.rle --size 2 --edges dead", "off the board"),
        ("glider.rle --density 0.5", "random soup"),
        ("glider.rle -o glider.rle", "named twice"),
        ("--edges round", "'open', 'dead', 'wrap'"),
        ("--steps -1", "--steps"),
        ("--view 0,0,0,5", "--view"),
        ("-o run.txt", ".rle"),
        ("-o nowhere/run.rle", "cannot write"),
    ],
)
def test_mistakes_are_explained(run, arguments, message):
    outcome = run("life", *arguments.split())
    assert (outcome.status, outcome.out) == (2, "")
    assert message in outcome.err


def test_a_scene_lies_in_the_middle_of_a_new_board_as_a_pattern_does(run):
    common = "life", "blinker.json", "--edges", "dead", "--steps", 1, "--json"
    summary = run(*common, "--size", 3).json
    assert (summary["shape"], summary["bounds"]) == ([3, 3], [-5, 1, 3, 1])
    assert run(*common).json["shape"] == [1, 3]
