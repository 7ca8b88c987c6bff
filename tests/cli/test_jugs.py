import os
import subprocess
import sys
from xml.etree import ElementTree

import pytest

WINE = ("jugs", 8, 5, 3)


def test_each_pour_is_shown_in_words_with_the_levels_drawn(run):
    outcome = run(*WINE)
    assert (outcome.status, outcome.err) == (0, "")
    lines = outcome.out.splitlines()
    assert len(lines) == 9
    assert lines[:3] == [
        "Solved in 7 moves:",
        "  0   [████████] 8  [·····] 0  [···] 0   start",
        "  1   [███·····] 3  [█████] 5  [···] 0   pour 5 from the 8-jug into the 5-jug",
    ]


@pytest.mark.parametrize("options", ["", "--all", "--count", "--reachable", "--goal 4,2,2"])
def test_small_jugs_import_neither_numpy_nor_numba(options):
    script = (
        f"import sys; from brushfire import cli; cli.run('jugs 8 5 3 {options}'.split()); "
        "print({'numpy', 'numba'} & set(sys.modules))"
    )
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, env=environment)
    assert (done.stdout.splitlines()[-1], done.stderr) == (b"set()", b"")


def test_json_holds_the_solutions(run):
    (best,) = run(*WINE, "--goal", "4,4,0", "--json").json["solutions"]
    assert list(best) == ["states", "steps", "length", "cost"]
    assert (best["states"][1], len(best["steps"]), best["length"], best["cost"]) == (
        [3, 5, 0],
        7,
        7,
        7,
    )


@pytest.mark.parametrize(
    ("options", "lengths"),
    [
        ("--all", [7, 8, 9, 9, 10, 10, 11, 11, 11, 12, 12, 13, 14, 14, 15, 15]),
        ("--shortest", [7]),
        ("--limit 3", [7, 8, 9]),
        ("--all --limit 2", [7, 8]),
        ("--all --max-moves 9", [7, 8, 9, 9]),
        ("--max-moves 9", [7]),
    ],
)
def test_solutions_are_listed_shortest_first(run, options, lengths):
    found = run(*WINE, *options.split(), "--json").json["solutions"]
    assert [solution["length"] for solution in found] == lengths
    assert run(*WINE, *options.split()).out.count("start") == len(lengths)


def test_solutions_are_counted(run):
    assert run(*WINE, "--count").out == "16 solutions\n"
    loyd = ("jugs", 40, 40, 5, 4, "--start", "40,40,0,0", "--goal", "_,_,2,2")
    assert run(*loyd, "--shortest", "--count", "--json").json == {"count": 4}


def test_a_tap_fills_and_drains(run):
    out = run("jugs", 5, 3, "--tap", "--amount", 4).out
    assert "6 moves" in out
    assert "fill the 5-jug" in out
    assert "drain the 3-jug" in out


def test_the_least_poured_is_that_of_the_sample_of_uva_10603(run):
    out = run("jugs", 96, 97, 199, "--start", "0,0,199", "--amount", 62, "--least-poured").out
    assert "9859 poured" in out


def test_decimal_amounts_are_exact_and_in_the_users_units(run):
    tenths = ("jugs", 0.8, 0.5, 0.3, "--json")
    (best,) = run(*tenths).json["solutions"]
    assert (best["states"][2], best["cost"]) == ([0.3, 0.2, 0.3], 7)
    assert best["steps"][0] == "pour 0.5 from the 0.8-jug into the 0.5-jug"
    assert run(*tenths, "--least-poured").json["solutions"][0]["cost"] == 2.2


def test_reachable_gives_each_amount_and_its_fewest_moves(run):
    found = run(*WINE, "--reachable", "--json").json
    moves = {row["amount"]: row["moves"] for row in found["reachable"]}
    assert moves == {1: 4, 2: 2, 3: 1, 4: 6, 5: 1, 6: 3, 7: 5, 8: 0}
    assert found["state_count"] == 16
    assert "8 amounts can be measured" in run(*WINE, "--reachable").out


@pytest.mark.parametrize(
    ("arguments", "reason", "nearest"),
    [
        ("8 6 2 --goal 5,3,0", "common divisor 2", "6,2,0"),
        ("8 5 3 --goal 5,5,0", "total of 10", "3,5,0"),
        ("8 5 3 --goal 4,2,2", "all 16 states", "3,2,3"),
        ("8 5 3 --goal 4,2,2 --count", "all 16 states", "3,2,3"),
        ("8 5 3 --max-moves 2 --all", "in 2 moves or fewer", "3,5,0"),
        ("3 1.5 --tap --amount 2", "common divisor 1.5", "0,1.5"),
        ("7 5 3", "every amount is a whole number, and 3.5 is not", "4,3,0"),
        ("1.5 2.5 4", "common divisor 0.5, so every amount is a multiple of it", "0,1.5,0"),
    ],
)
def test_an_impossible_puzzle_says_why_and_gives_the_nearest_amounts(
    run, arguments, reason, nearest
):
    outcome = run("jugs", *arguments.split())
    assert outcome.status == 1
    assert reason in outcome.out
    assert f"  {nearest}  " in outcome.out
    found = run("jugs", *arguments.split(), "--json").json
    assert reason in found["impossible"]
    assert [float(part) for part in nearest.split(",")] in [
        near["state"] for near in found["nearest"]
    ]
    assert not found["count" if "--count" in arguments else "solutions"]


def test_arithmetic_refutes_a_puzzle_too_large_to_search(run):
    outcome = run("jugs", 2 * 10**9, 10**9 + 2, 14, "--amount", 7, "--max-states", 50)
    assert outcome.status == 1
    assert "among the first" in outcome.out


@pytest.mark.parametrize("options", ["", "--all", "--count", "--reachable"])
def test_a_limit_is_not_reported_as_no_solution(run, options):
    outcome = run(*WINE, *options.split(), "--max-states", 5, "--json")
    assert outcome.status == 3
    assert outcome.json["limit"] == "max_states"
    assert not {"solutions", "count"} & set(outcome.json)


def test_the_graph_has_every_state_and_the_solution_marked(run, tmp_path):
    assert run(*WINE, "--graph", tmp_path / "wine.SVG").status == 0
    picture = ElementTree.parse(tmp_path / "wine.SVG")
    assert len(picture.findall(".//*[@class='state']")) == 16
    assert len(picture.findall(".//*[@class='solution']")) == 7
    assert run(*WINE, "--count", "--graph", tmp_path / "wine.dot").status == 0
    assert (tmp_path / "wine.dot").read_text().count("penwidth") == 7


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("8 0 3", "more than 0, not 0"),
        ("8 -5 3", "more than 0, not -5"),
        ("8 five 3", "not 'five'"),
        ("8 5 3 --gaol 4,4,0", "no option --gaol"),
        ("8 5 3 --goal 4,4", "2 amounts for 3 jugs"),
        ("8 5 3 --goal 4 4 0", "with commas"),
        ("8 5 3 --goal 0,8,0", "8 in jug 2"),
        ("8 5 3 --amount 9", "no jug can hold"),
        ("8 5 3 --amount 4 --goal 4,4,0", "not both"),
        ("5 3 --tap", "--goal, --amount or --reachable"),
        ("8 5 3 --limit 0", "--limit must be"),
        ("8 5 3 --count --limit 2", "--count and --limit"),
        ("8 5 3 --reachable --all", "--reachable and --all"),
        ("8 5 3 --order depth --all", "--order depth and --all"),
        ("8 6 2 --amount 3 --memory lots", "500MB"),
        ("8 5 3 --graph wine.png", ".svg or a .dot"),
        ("8 5 3 --graph nowhere/wine.svg", "no folder nowhere"),
    ],
)
def test_bad_input_gets_status_2_and_a_message(run, arguments, message):
    outcome = run("jugs", *arguments.split())
    assert (outcome.status, outcome.out) == (2, "")
    assert message in outcome.err
