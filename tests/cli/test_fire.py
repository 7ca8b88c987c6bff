import json
import random

import numpy as np
import pytest
from PIL import Image

import brushfire as bf
from brushfire.cli.sims.stage import parse_places


@pytest.fixture
def heath(tmp_path):
    path = tmp_path / "heath.txt"
    path.write_text("S..#.\n.3...\n")
    return path


def test_with_no_arguments_it_burns_the_built_in_wood_to_the_end(run):
    summary = run("fire", "--json").json
    assert summary["burnt"] > 2000
    assert (summary["burning"], summary["ended"]) == (0, summary["tick"])


def test_the_csv_tells_burning_from_burnt(run, heath):
    assert run("fire", heath, "--steps", 3, "--csv", "-").out == (
        "tick,burning,burnt\n0,1,0\n1,2,1\n2,2,3\n3,2,4\n"
    )


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("", {"ended": 7, "burnt": 9, "unburnt": 0, "crossed": True}),
        ("--ignite 0,4 --ignite 0,0", {"ended": 5}),
        ("--ignite edges --steps 0", {"burning": 9, "ended": None}),
        ("--neighbours 8", {"ended": 5}),
        ("--wrap", {"ended": 5}),
        ("--wind E --steps 2", {"burning": 4, "burnt": 0}),
        ("--chance 0", {"burnt": 1, "unburnt": 8}),
        ("--density 0", {"burnt": 1, "unburnt": 0}),
        ("--firebreak 1,3@3", {"burnt": 6, "unburnt": 2, "crossed": False}),
        ("--firebreak 1,3@5", {"burnt": 9}),
    ],
)
def test_each_option_takes_effect(run, heath, options, expected):
    summary = run("fire", heath, "--json", *options.split()).json
    assert {name: summary[name] for name in expected} == expected


def test_the_arrival_map_is_written_in_each_format(run, heath, tmp_path):
    for name in ("times.npy", "times.csv", "times.png"):
        assert run("fire", heath, "--arrival", tmp_path / name).status == 0
    expected = [[0, 1, 2, np.inf, 6], [1, 2, 3, 4, 5]]
    assert np.load(tmp_path / "times.npy").tolist() == expected
    assert np.loadtxt(tmp_path / "times.csv", delimiter=",").tolist() == expected
    assert Image.open(tmp_path / "times.png").format == "PNG"


def test_the_probability_map_is_the_librarys(run, heath, tmp_path):
    files = ["--probability", tmp_path / "p.npy", "-o", tmp_path / "p.png"]
    summary = run("fire", heath, "--chance", 0.7, "--runs", 30, "--seed", 5, "--json", *files).json
    shares = bf.sims.burn_probability(bf.load_grid(heath), (0, 0), 30, chance=0.7, seed=5)
    assert np.array_equal(np.load(tmp_path / "p.npy"), shares)
    assert summary["burnt"]["mean"] == pytest.approx(shares.sum())
    assert Image.open(tmp_path / "p.png").format == "PNG"


def test_a_long_fire_makes_a_gif_of_few_frames(run, tmp_path):
    (path := tmp_path / "fuse.txt").write_text("S" + "9" * 200)
    run("fire", path, "-o", tmp_path / "fuse.gif", "--pixels", 201)
    assert 400 < Image.open(tmp_path / "fuse.gif").n_frames <= 501


def test_a_scene_brings_its_fire_and_ashes(run, tmp_path):
    scene = {
        "format": "brushfire-scene",
        "version": 1,
        "kind": "wildfire",
        "map": {"rows": ["....."]},
        "ignitions": [[0, 0]],
        "burnt": [[0, 3]],
        "options": {"wind": [0, -1]},
        "seed": 8,
    }
    (path := tmp_path / "fire.json").write_text(json.dumps(scene))
    summary = run("fire", path, "--json").json
    assert [summary[name] for name in ("ended", "burnt", "unburnt", "seed")] == [9, 4, 1, 8]


def test_any_line_joins_its_ends_by_cells_that_share_sides():
    dice, grid = random.Random(1), bf.Grid(walls=np.zeros((9, 9)))
    for _ in range(200):
        a, b, c, d = (dice.randrange(9) for _ in range(4))
        line = parse_places([f"{a},{b}:{c},{d}"], "--firebreak", grid)
        assert (line[0].tolist(), line[-1].tolist()) == ([a, b], [c, d])
        assert (np.abs(np.diff(line, axis=0)).sum(axis=1) == 1).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--ignite 0,3", "--ignite 0,3 is a wall"),
        ("--ignite 2,0", "--ignite 2,0 is off the map"),
        ("--ignite -1,0", "off the map"),
        ("--neighbours 5", "neighbours must be one of 4, 8"),
        ("--wind up", "--wind must be"),
        ("--wind E:-2", "--wind must be"),
        ("--chance 2", "chance must be a number from 0 to 1"),
        ("--probability p.npy", "add --runs"),
        ("--arrival times.txt", "must end in .png, .npy, .csv, .tif or .asc"),
        ("--runs 2 -o run.gif", "leave out --runs"),
        ("--arrival a.png -o a.png", "named twice"),
    ],
)
def test_a_mistake_is_explained(run, heath, options, message, monkeypatch):
    monkeypatch.chdir(heath.parent)
    outcome = run("fire", heath, *options.split())
    assert (outcome.status, outcome.out) == (2, "")
    assert message in outcome.err
    assert list(heath.parent.iterdir()) == [heath]


def test_a_map_of_walls_has_nothing_to_burn(run, tmp_path):
    (path := tmp_path / "rock.txt").write_text("##\n##\n")
    assert "nothing to burn" in run("fire", path).err
