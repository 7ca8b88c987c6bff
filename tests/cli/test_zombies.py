import csv
import json
import statistics

import numpy as np
import pytest
from PIL import Image

import brushfire as bf
from brushfire.render.sims import HUMAN, ZOMBIE
from brushfire.sims.landscapes import city


@pytest.fixture
def corridor(tmp_path):
    path = tmp_path / "corridor.txt"
    path.write_text("#######\n#Z.H.G#\n#######\n")
    return path


def write_scene(path, **members):
    scene = {"format": "brushfire-scene", "version": 1, "kind": "zombies", **members}
    path.write_text(json.dumps(scene))
    return path


def test_with_no_arguments_it_runs_the_classic_rules_in_the_city(run):
    outcome = run("zombies")
    assert (outcome.status, outcome.err) == (0, "")
    assert outcome.out.startswith("tick 200 · survivors 107 · caught 0 · escaped 0 · zombies 5")


def test_the_command_and_the_library_agree(run):
    chase = bf.sims.Pursuit(
        bf.Grid(walls=city(20, 30)), 40, 6, seed=3, catch="turn", zombie_speed=2
    )
    chase.run(12)
    options = "--size 20x30 --humans 40 --zombies 6 --seed 3 --catch turn --zombie-speed 2"
    summary = run("zombies", *options.split(), "--steps", 12, "--json").json
    assert summary["caught"] == chase.caught > 0
    assert summary["zombies"] == 6 + chase.caught


def test_the_summary_gives_the_tick_at_which_it_ended(run, corridor):
    assert run("zombies", corridor, "--catch", "die", "--seed", 1, "--json").json == {
        "tick": 4, "survivors": 0, "caught": 1, "escaped": 0, "zombies": 1, "ended": 4, "seed": 1,
    }  # fmt: skip


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--exit G", {"escaped": 1, "ended": 2}),
        ("--exit 1,4", {"escaped": 1, "ended": 1}),
        ("--exit 0,5:2,5", {"escaped": 1, "ended": 2}),
        ("--build 1,3@1", {"survivors": 1, "ended": None, "tick": 500}),
        ("--build 1,3@1 --demolish 1,3@10", {"caught": 1, "ended": 13}),
        ("--build 1,1@99", {"ended": 4, "tick": 4}),
        ("--zombie-speed 0.5", {"ended": 8}),
        ("--human-speed 0", {"ended": 2}),
        ("--human-sight 0", {"ended": 2}),
        ("--zombie-sight 2 --steps 9", {"survivors": 1}),
        ("--humans 0 --steps 5", {"tick": 5, "survivors": 0, "zombies": 1}),
        ("--humans 7 --steps 0", {"tick": 0, "survivors": 7}),
    ],
)
def test_each_option_takes_effect(run, corridor, options, expected):
    summary = run("zombies", corridor, "--catch", "die", "--json", *options.split()).json
    assert {name: summary[name] for name in expected} == expected


def test_the_costs_of_a_map_slow_a_zombie(run, tmp_path):
    (path := tmp_path / "swamp.txt").write_text("Z5.H\n")
    assert run("zombies", path, "--catch", "die", "--json").json["ended"] == 7
    assert run("zombies", path, "--catch", "die", "--no-terrain", "--json").json["ended"] == 3


def test_a_png_shows_the_last_tick(run, corridor, tmp_path):
    run("zombies", corridor, "--steps", 1, "--pixels", 70, "-o", tmp_path / "last.png")
    picture = Image.open(tmp_path / "last.png")
    assert picture.size == (70, 30)
    assert (picture.getpixel((25, 15)), picture.getpixel((45, 15))) == (ZOMBIE, HUMAN)


def test_runs_give_the_mean_and_spread_of_single_runs(run, tmp_path):
    options = ["zombies", "--size", "16", "--catch", "die", "--zombie-speed", 2, "--steps", 10]
    singles = [run(*options, "--seed", seed, "--json").json["caught"] for seed in range(7, 13)]
    options += ["--seed", 7, "--runs", 6]
    summary = run(*options, "--json", "--threads", 3, "--csv", tmp_path / "runs.csv").json
    assert summary == run(*options, "--json", "--threads", 1).json
    assert summary["caught"]["mean"] == statistics.mean(singles)
    assert summary["caught"]["sd"] == pytest.approx(statistics.stdev(singles))
    assert summary["caught"]["sd"] > 0
    rows = csv.DictReader((tmp_path / "runs.csv").read_text().splitlines())
    assert [int(row["caught"]) for row in rows] == singles
    assert f"{statistics.mean(singles):.1f}" in run(*options).out


def test_each_run_meets_the_edits_afresh(run, corridor):
    summary = run("zombies", corridor, "--catch", "die", "--build", "1,2@2", "--runs", 3, "--json")
    assert summary.json["ended"] == {"mean": 4, "sd": 0, "min": 4, "max": 4, "runs": 3}


def test_a_scene_brings_its_agents_rules_and_seed_and_options_overrule_them(run, tmp_path):
    scene = write_scene(
        tmp_path / "chase.json",
        map={"rows": ["......"]},
        humans=[[0, 1], [0, 4]],
        zombies=[[0, 2]],
        exits=[[0, 5]],
        options={"catch": "turn"},
        seed=42,
    )
    assert run("zombies", scene, "--json").json == {
        "tick": 2, "survivors": 0, "caught": 1, "escaped": 1, "zombies": 2, "ended": 2, "seed": 42,
    }  # fmt: skip
    summary = run("zombies", scene, "--json", "--catch", "none", "--seed", 0, "--steps", 9).json
    assert (summary["survivors"], summary["seed"]) == (1, 0)


def test_a_scene_with_an_unknown_option_is_refused_by_name(run, tmp_path):
    scene = write_scene(tmp_path / "odd.json", map={"rows": [".."]}, options={"threads": 2})
    outcome = run("zombies", scene)
    assert outcome.status == 2
    assert "odd.json: a zombies scene has no option 'threads'" in outcome.err


def test_a_full_map_has_no_room(run, tmp_path):
    (path := tmp_path / "solid.txt").write_text("###\n###\n")
    outcome = run("zombies", path, "--humans", 2, "--zombies", 0)
    assert outcome.status == 2
    assert "no room for 2 humans" in outcome.err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--exit 0,0", "--exit 0,0 is a wall"),
        ("--exit 9,9", "--exit 9,9 is off the map"),
        ("--exit top", "--exit top is all wall"),
        ("--exit nowhere", "--exit must be ROW,COL"),
        ("--exit Q", "no mark Q"),
        ("--build 1,1:9,9", "(9, 9) is off the map"),
        ("--build 1,1@soon", "a tick must follow"),
        ("--humans -3", "humans must be a whole number"),
        ("--catch eat", "--catch must be one of"),
        ("--no-flee --flee-factor 2", "leave out --no-flee"),
        ("--size 9", "has a size of its own"),
        ("--runs 0", "--runs must be"),
        ("--runs 2 -o run.gif", "leave out --runs"),
        ("--steps -1", "--steps must be"),
    ],
)
def test_a_mistake_is_explained(run, corridor, options, message):
    outcome = run("zombies", corridor, *options.split())
    assert (outcome.status, outcome.out) == (2, "")
    assert message in outcome.err


@pytest.mark.parametrize("shape", [(1, 1), (3, 40), (17, 16), (40, 80), (201, 99)])
def test_every_street_and_yard_of_the_city_can_be_reached(shape):
    assert np.max(bf.Grid(walls=city(*shape)).regions()) == 0
