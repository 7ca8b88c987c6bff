import gzip
import json
from pathlib import Path

import numpy as np
import pytest

import brushfire as bf
from brushfire.formats.scene import LISTS, Scene, dump_scene, is_scene, load_scene, parse_scene

# Written by the first release. Every later one must open them, so they are never edited.
STORED = Path(__file__).parent / "scenes"


def stored(kind, **changes):
    return json.dumps(json.loads((STORED / f"{kind}-1.json").read_text()) | changes).encode()


@pytest.mark.parametrize("kind", LISTS)
def test_a_stored_scene_of_each_kind_opens_and_is_written_back_the_same(kind):
    path = STORED / f"{kind}-1.json"
    scene = load_scene(path)
    assert scene.kind == kind
    assert json.loads(dump_scene(scene)) == json.loads(path.read_text())


def test_a_stored_map_means_what_it_did():
    scene = load_scene(STORED / "map-1.json")
    grid = scene.grid()
    assert grid.marks == {"S": [(0, 0)], "G": [(0, 6)]}
    assert bf.distance_field(grid, scene.sources, **scene.options)[0, 6] == 2 + 6 + 2 + 2
    assert scene.grid(moves=8).moves == 8


@pytest.mark.parametrize(
    ("command", "kind", "expected"),
    [
        (["path"], "map", {"cost": 12}),
        (["zombies", "--steps", 20], "zombies", {"caught": 1, "escaped": 1, "survivors": 0}),
        (["fire"], "wildfire", {"burnt": 12}),
        (["life", "--steps", 4], "life", {"population": 5, "tick": 8}),
        (["balls", "--steps", 5], "balls", {"collisions": 1, "count": 2}),
    ],
)
def test_the_commands_open_the_stored_scenes(run, command, kind, expected):
    outcome = run(*command, STORED / f"{kind}-1.json", "--json")
    assert {key: outcome.json[key] for key in expected} == expected


@pytest.mark.parametrize("choices", [(0, 1), (0, 1, 2, 9), (0, 1, 10, 255), (0, 1e-9, 0.1, 2.5)])
def test_any_costs_survive_saving(choices):
    cost = np.random.default_rng(1).choice(choices, (7, 11))
    assert np.array_equal(parse_scene(dump_scene(Scene("map", cost)), "a.json").cost, cost)


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: f"\r\n{text}\r\n".replace("\n", "\r\n").encode(),
        lambda text: json.dumps(json.loads(text), sort_keys=True, indent=4).encode(),
        lambda text: json.dumps(json.loads(text, parse_int=float)).encode(),
    ],
)
def test_a_scene_saved_again_by_an_editor_is_the_same_scene(resave):
    original = (STORED / "zombies-1.json").read_text()
    data = resave(original)
    assert is_scene(data)
    for packed in (data, gzip.compress(data)):
        assert json.loads(dump_scene(parse_scene(packed, "a.json"))) == json.loads(original)


@pytest.mark.parametrize("data", [b"", b"..#\n", b'{"image": "map.pgm"}', b"\x89PNG\r\n\x1a\n\0\0"])
def test_other_files_are_not_scenes(data):
    assert not is_scene(data)


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b'{"format": "brushfire-scene",\n "version" 1}', "line 2, column 12"),
        (b"[" * 100_000, "nested too deeply"),
        (b"[1]", "not a scene"),
        (stored("map", version=2), "upgrade brushfire"),
        (stored("map", version="1"), "version must be a whole number"),
        (stored("map", seed=-1), "seed must be"),
        (stored("map", humans=[]), "no key 'humans'"),
        (stored("map", options=[]), "options must be an object"),
        (stored("map", options={"limit": float("nan")}), "NaN"),
        (stored("map", sources=[[0, 3]]), r"\(0, 3\), a wall"),
        (stored("map", sources=[[-1, 0]]), r"\(-1, 0\), off the map"),
        (stored("map", sources=[[0.5, 0]]), "pairs"),
        (stored("map", sources=[[0, 0], [1]]), "pairs"),
        (stored("map", sources=[[0, 10**30]]), "pairs"),
        (stored("map", map={}), 'must have "rows"'),
        (stored("map", map={"rows": ["..", "."]}), "row 1 has 1 cells"),
        (stored("map", map={"rows": ["..", ".é"]}), r"'é' at \(1, 1\)"),
        (stored("map", map={"rows": ["..", [1, 1]]}), "all text or all lists"),
        (stored("map", map={"rows": [[1, -1]]}), "costs of 0"),
        (stored("map", map={"rows": ["."], "move": 8}), "no key 'move'"),
        (stored("balls", velocities=[]), "2 positions and 0 velocities"),
        (stored("life").replace(b'"life"', b'["life"]'), "kind must be one of"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_faulty_scene_is_refused_by_name_and_cause(data, words):
    with pytest.raises(bf.InvalidInput, match=f"^yard.json.*{words}"):
        parse_scene(data, "yard.json")


def test_a_scene_without_a_map_names_the_command_for_it():
    with pytest.raises(bf.InvalidInput, match="brushfire life"):
        load_scene(STORED / "life-1.json").grid()


@pytest.mark.parametrize(
    ("command", "kind", "changes", "message"),
    [
        ("field", "map", {"options": {"limit": "far"}}, "limit must be"),
        ("path", "map", {"options": {"start_values": [1, 2]}}, "start_values must be"),
        ("path", "map", {"map": {"rows": ["......."], "moves": 5}}, "moves must be"),
        ("zombies", "zombies", {"options": {"catch": "eat"}}, "catch must be"),
        ("fire", "wildfire", {"options": {"wind": "E"}}, "wind must be"),
        ("field", "life", {}, "a life scene has no map"),
    ],
)
def test_a_bad_value_in_a_scene_is_blamed_on_the_file(
    run, tmp_path, command, kind, changes, message
):
    (path := tmp_path / "odd.json").write_bytes(stored(kind, **changes))
    result = run(command, path)
    assert (result.status, f"odd.json: {message}" in result.err) == (2, True)


def test_a_bad_option_is_not_blamed_on_the_scene(run):
    assert run("field", STORED / "map-1.json", "--corners", "cut").err.startswith(
        "brushfire: corners"
    )


@pytest.mark.parametrize(
    "rules",
    [
        {"moves": {(0, 1): 1, (1, 0): 5}},
        {"spacing": (2, 3), "step_cost": "mean", "wrap": (False, True)},
    ],
)
def test_a_scene_keeps_every_rule_of_its_grid(rules):
    grid = parse_scene(dump_scene(Scene("map", np.ones((3, 3), int), rules)), "a").grid()
    assert {name: getattr(grid, name) for name in rules} == rules
