"""An edit does just what it shows, and Undo, Restart and a saved scene lose nothing of a run."""

import json

import numpy as np
import pytest

import brushfire as bf
from brushfire.formats.scene import Scene, parse_scene
from brushfire.studio import openings
from tests.studio.driver import SCENES, expect

VIEWS = openings.standard().views
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
sizes = pytest.mark.parametrize("device", [{}, PHONE], ids=["desktop", "phone"])

ROS = {
    "lab.yaml": b"image: lab.pgm\nresolution: 0.05\norigin: [-1.5, 2, 0.3]\nnegate: 0\n"
    b"occupied_thresh: 0.65\nfree_thresh: 0.2\n",
    "lab.pgm": b"P5 8 4 255\n" + b"\xfe" * 32,
}
RASTER = {"slope.asc": b"ncols 4\nnrows 2\nxllcorner 100\nyllcorner 7\ncellsize 30\n" + b"2 3 " * 4}
RUNS = {
    "classic": ("zombies", "Empty", {}),
    "slow": ("zombies", "Hills", {"catch": "turn", "human_speed": 0.6, "zombie_speed": 1.3}),
    "thickets": ("wildfire", "Forest", {"chance": 0.9}),
    "wind": ("wildfire", "Solid", {"chance": 0.8, "wind": [0, 1.7], "neighbours": 8}),
}


def begun(name):
    kind, preset, rules = RUNS[name]
    view = VIEWS[kind]()
    view.open(view.preset(preset, (24, 30), seed=3))
    for rule, value in rules.items():
        view.do_set(rule, value)
    view.do_step(4)
    return view


def saved(view):
    return json.loads(view.do_save()["file"])


def paint(view, tool, start, end=None):
    view.perform("paint", {"tool": tool, "start": list(start), "end": list(end or start)})


def file_of(kind, rows, **parts):
    head = {"format": "brushfire-scene", "version": 1, "kind": kind, "seed": 1}
    return json.dumps(head | {"map": {"rows": rows}} | parts).encode()


def tap(tab, cell, device):
    (tab.page.touchscreen.tap if device else tab.page.mouse.click)(*tab.at(cell))
    tab.settle()


def in_sight(tab):
    tab.canvas.scroll_into_view_if_needed()
    return tab


@pytest.mark.parametrize(("files", "device"), [(ROS, {}), (RASTER, PHONE)], ids=["ros", "raster"])
def test_the_commands_measure_a_saved_map_as_they_do_its_file(visit, run, tmp_path, files, device):
    tab = visit("map", **device)
    tab.open(files)
    for name, data in (files | {"scene.json": tab.download("Save")}).items():
        (tmp_path / name).write_bytes(data)
    original, scene = tmp_path / next(iter(files)), tmp_path / "scene.json"
    frame = bf.load_grid(original).frame
    assert bf.load_grid(scene).frame == frame
    start, goal = ("{},{}".format(*frame.to_metres(cell)) for cell in ((0, 0), (1, 3)))
    for command in ("path", "field"):
        ends = "--metres", f"--from={start}", f"--to={goal}", "--json"
        ours, theirs = (run(command, path, *ends).json for path in (scene, original))
        assert ours | {"seconds": 0} == theirs | {"seconds": 0}


@pytest.mark.parametrize("kind", ["map", "zombies", "wildfire"])
def test_every_view_of_a_map_keeps_its_frame_through_edits(kind):
    view = VIEWS[kind]()
    view.do_open([*ROS], [*map(len, ROS.values())], b"".join(ROS.values()))
    view.perform("clear", {})
    assert saved(view)["map"]["frame"]["origin"] == [-1.5, 2, 0.3]


def test_an_older_scene_in_degrees_has_the_frame_of_its_spacing():
    place = {"transform": [10, 0, 0, 0, -10, 80], "unit": "°", "crs": None}
    data = file_of("map", [], map={"rows": ["..."] * 6, "spacing": place})
    old = parse_scene(data, "old.json")
    new = parse_scene(VIEWS["map"](old).do_save()["file"], "new.json")
    assert new.grid().frame.to_metres((0, 0)) == (5, 75)
    north, south = (bf.find_path(new.grid(), (row, 0), (row, 1)).cost for row in (0, 5))
    assert north < south / 3


def test_an_older_scenes_world_is_its_frame():
    world = {"transform": [0.5, 0, 10, 0, -0.5, 20], "unit": "ft"}
    data = file_of("map", ["...."], sources=[[0, 0]], goals=[[0, 3]], display={"world": world})
    view = VIEWS["map"](parse_scene(data, "old.json"))
    frame = parse_scene(view.do_save()["file"], "new.json").grid().frame
    assert (frame.to_metres((0, 0)), frame.unit) == ((10.25, 19.75), "ft")


@pytest.mark.parametrize(
    ("parts", "words"),
    [
        ({"human_stamina": [0.5]}, "for each of the 2 humans"),
        ({"human_stamina": [0.5, 2]}, "human_stamina must have"),
        ({"human_origins": "all"}, "human_origins must have"),
        ({"ignition_ages": []}, "no key 'ignition_ages'"),
        ({"walks": 3}, "walks must be"),
        ({"walks": [1, -1]}, "each of the walks"),
        ({"map": {"rows": [".."], "frame": 3}}, "frame must have a transform"),
        ({"map": {"rows": [".."], "frame": {"resolution": 0}}}, "resolution must be above 0"),
        ({"map": {"rows": [".."], "frame": {"transform": [1], "unit": "m"}}}, "transform must be"),
    ],
)
def test_a_faulty_frame_or_run_is_refused(parts, words):
    with pytest.raises(bf.InvalidInput, match=f"^odd.json.*{words}"):
        parse_scene(file_of("zombies", [".."], humans=[[0, 0], [0, 1]], **parts), "odd.json")


@sizes
def test_drawing_and_erasing_a_human_leaves_the_others_their_stamina(visit, device):
    tab = visit("zombies", **device)
    crowds = {"humans": [[0, 2], [2, 2]], "zombies": [[0, 0], [2, 0]]}
    options = {"human_speed": 0.5, "zombie_speed": 0}
    rows = [".......", "#######", "......."]
    tab.open({"slow.json": file_of("zombies", rows, options=options, **crowds)})
    tab.press("Step", "Human")
    tap(in_sight(tab), (0, 5), device)
    tab.press("Erase")
    tap(in_sight(tab), (2, 2), device)
    tab.press("Step")
    assert tab.saved()["humans"] == [[0, 3], [0, 5]]


@pytest.mark.parametrize("name", RUNS)
def test_the_same_run_follows_undo_and_reopening(name):
    plain, undone = begun(name), begun(name)
    reopened = VIEWS[plain.KIND](parse_scene(plain.do_save()["file"], "saved"))
    paint(undone, "erase" if plain.KIND == "zombies" else "cut", (13, 0), (13, 29))
    undone.perform("set", {"name": "seed", "value": 9})
    undone.perform("restart", {})
    for _ in range(3):
        undone.do_undo()
    for view in (plain, undone, reopened):
        view.do_step(9)
    runs = [
        {key: part for key, part in saved(view).items() if not key.endswith("origins")}
        for view in (plain, undone, reopened)
    ]
    assert runs[0] == runs[1] == runs[2]
    assert plain.counts()[0] == 13


@pytest.mark.parametrize("name", ["slow", "wind"])
def test_the_commands_go_on_with_a_saved_run(run, tmp_path, name):
    view, path = begun(name), tmp_path / "run.json"
    path.write_bytes(view.do_save()["file"])
    view.do_step(9)
    if view.KIND == "zombies":
        assert run("zombies", path, "--steps", 9, "--json").json["survivors"] == view.counts()[1]
    else:
        outcome = run("fire", path, "--steps", 9, "--arrival", tmp_path / "lit.png", "--json").json
        assert (outcome["burning"], outcome["burnt"]) == (view.counts()[1], view.frame()["burnt"])


@sizes
@pytest.mark.parametrize(("name", "tool"), [("slow", "Exit"), ("wind", "Cut")])
def test_the_page_plays_the_same_run_after_undo_and_after_reopening(visit, device, name, tool):
    view = begun(name)
    tab = visit(view.KIND, **device)
    tab.open({"first.json": view.do_save()["file"]})
    tab.press("Step", tool)
    tap(in_sight(tab), saved(view)[view.MOVING[0]][0], device)
    tab.press("Undo", "Step")
    tab.open({"second.json": tab.download("Save")})
    tab.press("10 steps")
    view.do_step(12)
    shown, expected = tab.saved(), saved(view)
    assert [shown[key] for key in view.MOVING] == [expected[key] for key in view.MOVING]


@sizes
def test_an_agent_that_is_erased_far_from_its_start_stays_away(visit, device):
    tab = visit("zombies", **device)
    tab.open_text("Z.H......", "#########", "Z.H......")
    tab.press("Step", "Step", "Erase")
    tap(in_sight(tab), (0, 4), device)
    tap(tab, (2, 2), device)
    tab.press("Restart")
    scene = tab.saved()
    assert (scene["humans"], scene["zombies"]) == ([[2, 2]], [[0, 0]])


def test_erasing_follows_agents_through_catches_drawing_undo_and_the_tabs_copy():
    crowds = {"humans": [[0, 1], [2, 2], [4, 2]], "zombies": [[0, 0], [2, 0], [4, 0]]}
    rows = ["..#######", "#" * 9, "." * 9, "#" * 9, "." * 9]
    data = file_of("zombies", rows, options={"catch": "turn"}, **crowds)
    first, view = VIEWS["zombies"](parse_scene(data, "lanes")), VIEWS["zombies"]()
    first.do_step(1)
    paint(first, "human", (2, 6))
    paint(first, "human", (4, 6))
    first.do_step(1)
    paint(first, "erase", (4, 4))
    first.do_undo()
    paint(first, "erase", (2, 4))
    view.do_restore(first.backup()["files"])
    paint(view, "erase", (2, 7))
    paint(view, "erase", (0, 1))  # a zombie, and the human whom it turned
    view.do_restart()
    scene = saved(view)
    assert (scene["humans"], scene["zombies"]) == ([[0, 1], [4, 2], [4, 6]], [[2, 0], [4, 0]])


def test_an_erased_ball_stays_away():
    view = VIEWS["balls"](parse_scene((SCENES / "balls-1.json").read_bytes(), "balls"))
    start = saved(view)
    view.do_step(10)
    view.do_paint("erase", saved(view)["positions"][0])
    view.do_restart()
    assert [saved(view)[key] for key in view.MOVING] == [start[key][1:] for key in view.MOVING]


def test_only_the_cells_that_were_seen_to_be_erased_leave_lifes_start():
    block, blinker = [[0, 0], [0, 1], [1, 0], [1, 1]], [[5, 0], [5, 1], [5, 2]]
    view = VIEWS["life"](Scene("life", points=np.array(block + blinker)))
    view.do_step(1)
    for ends in (((0, 0), (0, 1)), ((1, 0), (1, 1)), ((5, 0), (5, 0))):
        paint(view, "erase", *ends)
    view.do_restart()
    assert saved(view)["points"] == blinker


@sizes
def test_a_break_through_flames_and_ash_leaves_burnt_as_it_is(visit, device):
    tab = visit("wildfire", **device)
    tab.open_text(".......", "...S...", ".......")
    tab.press("Step", "Step", "Cut")
    for cell in ((0, 3), (1, 1), (1, 0)):
        tap(in_sight(tab), cell, device)
        assert (tab.number("Burnt"), tab.colour(cell)) == (5, tab.theme_colour("bare"))
    assert tab.number("Burning") == 5
    tab.press("Undo", "Redo")
    tab.open({"cut.json": tab.download("Save")})
    assert (tab.number("Burnt"), tab.number("Burning")) == (5, 5)


def test_an_ignition_that_is_cut_and_replanted_is_not_lit_by_restart():
    view = VIEWS["wildfire"](parse_scene(file_of("wildfire", ["....."], ignitions=[[0, 0]]), "a"))
    view.do_step(1)
    for tool in ("ignite", "cut", "plant"):
        paint(view, tool, (0, 4))
    assert (view.frame()["burnt"], view.frame()["shade"][0, 4]) == (1, 0)
    view.do_restart()
    assert saved(view)["ignitions"] == [[0, 0]]


@sizes
def test_erasing_beside_the_source_erases_the_wall_and_not_the_source(visit, device):
    tab = visit("map", **device)
    rows = ["." * 70] * 20 + ["." * 30 + "#.#" + "." * 37] + ["." * 70] * 30
    tab.open({"wide.json": file_of("map", rows, sources=[[20, 31]])})
    tab.press("Erase")
    for cell in ((20, 30), (20, 32)):
        tap(in_sight(tab), cell, device)
    scene = tab.saved()
    assert (scene["sources"], scene["map"]["rows"][20]) == ([[20, 31]], "." * 70)
    tap(in_sight(tab), (20, 31), device)
    assert tab.saved()["sources"] == []


@sizes
def test_restart_and_its_undo_keep_life_in_sight(visit, device):
    tab = visit("life", **device)
    tab.open({"glider.rle": b"x = 3, y = 3\nbo$2bo$3o!"})
    tab.press("Step", "Zoom in")
    zoomed = tab.camera()
    tab.press("Restart")
    assert tab.camera() == zoomed
    tab.press("Step")
    for _ in range(9):
        tab.canvas.press("-")
    tab.press("Restart")
    assert tab.camera()[2] > zoomed[2] / 2
    tab.field("Speed").fill("9")
    tab.press("Play")
    expect(tab.figure("Generation")).to_contain_text(",")
    tab.press("Pause", "Fit")
    for button in ("Restart", "Undo"):
        tab.press(button)
        tab.settle()
        cell = tab.saved()["points"][0]
        assert in_sight(tab).colour(cell) == tab.theme_colour("human")
