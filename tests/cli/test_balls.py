import csv
import json
import math

import numpy as np
import pytest
from PIL import Image

from brushfire.render import palette


def test_both_methods_give_the_same_run(run):
    common = ("balls", "--count", 40, "--steps", 20, "--json")
    fast = run(*common).json
    slow = run(*common, "--method", "all-pairs", "--seed", fast["seed"]).json
    assert fast["pair_tests"] < slow["pair_tests"] == 780
    assert (fast["collisions"], fast["energy"]) == (slow["collisions"], slow["energy"])


def test_each_tick_has_the_same_energy(run):
    printed = run("balls", "--steps", 10, "--speed", 0.5, "--seed", 1, "--csv", "-").out
    energies = [float(row["energy"]) for row in csv.DictReader(printed.splitlines())]
    assert energies == pytest.approx([60 * 0.125] * 11)


def test_the_picture_has_the_area_of_the_discs(run, tmp_path):
    run("balls", "--count", 7, "--box", "12x18", "--steps", 0, "-o", tmp_path / "a.png")
    rgb = np.asarray(Image.open(tmp_path / "a.png"))
    assert rgb.shape == (480, 720, 3)
    assert (rgb != palette.INK).any(axis=2).mean() == pytest.approx(7 * math.pi / 216, rel=0.01)


def test_a_saved_scene_is_opened(run, tmp_path):
    scene = {"format": "brushfire-scene", "version": 1, "kind": "balls"}
    scene |= {"positions": [[5, 2], [5, 8]], "velocities": [[0, 1], [0, 0]]}
    (path := tmp_path / "two.json").write_text(json.dumps(scene))
    assert "give --box" in run("balls", path).err
    path.write_text(json.dumps({**scene, "options": {"box": [10, 20], "radius": 1}}))
    summary = run("balls", path, "--steps", 6, "--json").json
    assert (summary["count"], summary["collisions"], summary["energy"]) == (2, 1, 0.5)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--count 500 --box 10x10", "no room"),
        ("--count -3", "count must be"),
        ("--count 99999999999", "20,000,000"),
        ("--radius 0", "more than 0"),
        ("--speed nan", "speed must be"),
        ("--box 10", "HEIGHTxWIDTH"),
        ("--method tree", "'all-pairs'"),
        ("missing.json", "cannot read"),
        ("scene.json --count 3", "its own balls"),
    ],
)
def test_mistakes_are_explained(run, arguments, message):
    outcome = run("balls", *arguments.split())
    assert (outcome.status, outcome.out) == (2, "")
    assert message in outcome.err
