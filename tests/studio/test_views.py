"""The server's half of each view, driven without a page."""

import dataclasses
import gzip
import json
import random
from collections import deque

import numpy as np
import pytest

import brushfire as bf
from brushfire.formats.scene import Scene, load_scene, parse_scene
from brushfire.studio import limits, openings
from brushfire.studio.views.ground import stroke
from brushfire.studio.views.jugs import JugsView
from brushfire.studio.views.map import MapView
from brushfire.studio.views.puzzles import PuzzlesView
from tests.studio.driver import SCENES, own_view, until

VIEWS = openings.standard().views
KINDS = ("map", "zombies", "wildfire", "life", "balls")


def upload(view, name, data, **options):
    return view.do_open([name], [len(data)], data, **options)


def steps_from(passable, sources):
    steps, queue = dict.fromkeys(sources, 0), deque(sources)
    while queue:
        row, col = cell = queue.popleft()
        for r, c in ((row - 1, col), (row + 1, col), (row, col - 1), (row, col + 1)):
            is_inside = 0 <= r < len(passable) and 0 <= c < len(passable[0])
            if is_inside and passable[r][c] and (r, c) not in steps:
                steps[r, c] = steps[cell] + 1
                queue.append((r, c))
    return steps


def test_a_stroke_joins_its_ends_by_cells_that_share_a_side():
    rng = random.Random(1)
    for _ in range(200):
        start, end = ((rng.randrange(-9, 9), rng.randrange(-9, 9)) for _ in range(2))
        cells = stroke(start, end)
        assert (tuple(cells[0]), tuple(cells[-1])) == (start, end)
        assert (abs(np.diff(cells, axis=0)).sum(axis=1) == 1).all()


def test_after_any_edits_the_field_is_that_of_the_map_on_the_page():
    rng = random.Random(2)
    view = MapView(Scene("map", np.ones((7, 9), np.uint8), sources=np.array([[0, 0]])))
    view.do_look([0, 0, 7, 9], 1)
    for _ in range(80):
        start, end = ([rng.randrange(7), rng.randrange(9)] for _ in range(2))
        if rng.random() < 0.7:
            view.do_paint(rng.choice(["wall", "erase"]), start, end)
        else:
            view.do_place("source", rng.choice([0, None]), start)
        frame = view.frame()
        steps = steps_from(frame["terrain"].tolist(), [tuple(cell) for cell in frame["sources"]])
        shown = dict(zip(map(tuple, frame["samples"].tolist()), frame["numbers"], strict=True))
        assert shown == steps
        ranked = [frame["shade"][cell] for cell in sorted(steps, key=steps.get)]
        assert ranked == sorted(ranked)
        assert np.count_nonzero(frame["shade"]) == len(steps)


@pytest.mark.parametrize("kind", KINDS)
def test_every_ready_made_scene_runs_and_is_restored_from_its_copy(kind):
    view, other = VIEWS[kind](), VIEWS[kind]()
    for preset in view.PRESETS:
        for size in ("5x5", "23 × 40"):
            view.do_new(preset, size)
            if kind != "map":
                view.do_step(3)
            assert view.frame()["box"]
            other.do_restore(view.backup()["files"])
            assert other.do_save() == view.do_save()


@pytest.mark.parametrize("kind", KINDS[1:])
def test_restart_goes_back_to_the_scene_before_the_first_step(kind):
    view = VIEWS[kind](load_scene(SCENES / f"{kind}-1.json"))
    before = view.do_save()
    view.do_step(2)
    assert view.do_save() != before
    view.do_restart()
    assert view.do_save() == before


def test_a_saved_chase_runs_in_the_command_as_it_does_in_the_studio(run, tmp_path):
    view = VIEWS["zombies"]()
    view.do_set("rules", "Outbreak")
    (tmp_path / "chase.json").write_bytes(view.do_save()["file"])
    view.do_step(60)
    outcome = run("zombies", tmp_path / "chase.json", "--steps", 60, "--json").json
    assert (outcome["survivors"], outcome["caught"]) == (view.counts()[1], view.frame()["caught"])
    assert outcome["caught"] > 0


def test_a_random_forest_in_a_scene_burns_as_the_library_has_it():
    document = json.loads((SCENES / "wildfire-1.json").read_text())
    document |= {"map": {"rows": ["." * 30] * 30}, "options": {"density": 0.7}, "burnt": []}
    scene = parse_scene(json.dumps(document).encode(), "forest.json")
    view = VIEWS["wildfire"](scene)
    fire = bf.sims.Wildfire(scene.grid(), scene.ignitions, density=0.7, seed=scene.seed)
    view.do_step(25)
    fire.step(25)
    assert np.array_equal(view.frame()["shade"] > 0, fire.arrival < np.inf)
    assert fire.burnt_count > 10


def test_a_tick_of_balls_that_takes_too_long_is_given_up(monkeypatch):
    monkeypatch.setattr(limits, "MOST_TICK_SECONDS", 0.05)
    scene = load_scene(SCENES / "balls-1.json")
    view = VIEWS["balls"](dataclasses.replace(scene, velocities=scene.velocities * 1e12))
    with pytest.raises(bf.LimitReached, match="slower balls"):
        view.do_step()
    assert np.array_equal(view.scene().positions, scene.positions)


def test_the_record_of_a_long_run_stays_short_and_spans_it():
    view = VIEWS["balls"](load_scene(SCENES / "balls-1.json"))
    for _ in range(10):
        view.do_step(100)
    history = view.frame()["history"]
    assert (history[0][0], history[-1][0]) == (0, 1000)
    assert len(history) < 250


@pytest.mark.parametrize(
    ("name", "data", "words"),
    [
        ("wide.txt", b"." * 5000, "up to 4,096 × 4,096"),
        ("packed.gz", gzip.compress(b"." * 2000), "more than the limit"),
        ("odd.json", (SCENES / "map-1.json").read_bytes().replace(b"limit", b"reach"), "no option"),
        ("odd.json", (SCENES / "map-1.json").read_bytes().replace(b"distances", b"x"), "mode must"),
    ],
    ids=["wide", "packed", "option", "display"],
)
def test_a_file_that_is_refused_leaves_the_scene_as_it_was(name, data, words, monkeypatch):
    monkeypatch.setattr(limits, "MOST_UPLOAD_BYTES", 1000 if name == "packed.gz" else 10**6)
    view = MapView()
    before = view.do_save()
    with pytest.raises(bf.InvalidInput, match=words):
        upload(view, name, data)
    assert view.do_save() == before


def test_a_map_past_the_limit_is_refused_in_the_pages_words():
    reply = upload(MapView(), "huge.map", b"type octile\nheight 9000\nwidth 9000\nmap\n")
    assert reply["error"].endswith("the limit of 16,777,216 cells. The commands can read it.")


@pytest.mark.native
def test_real_maps_open_with_a_source_on_their_mainland(maps):
    view = MapView()
    header, image = ((maps / "ros" / name).read_bytes() for name in ("depot.yaml", "depot.pgm"))
    view.do_open(["depot.pgm", "depot.yaml"], [len(image), len(header)], image + header)
    assert np.array_equal(
        view.frame()["terrain"] > 0, bf.load_grid(maps / "ros/depot.yaml").passable
    )
    for name in ("movingai/arena.map", "mazes/normal.png"):
        upload(view, name, (maps / name).read_bytes())
        assert view.frame()["goalCost"] > 0


def test_the_moves_that_remain_and_the_hint_are_right_in_every_state_of_the_wine_puzzle():
    view, puzzle = JugsView(), {"jugs": "8,5,3"}
    wine = bf.puzzles.jugs((8, 5, 3))

    def visit(path):
        view.do_visit(puzzle, path)
        return until(lambda: (frame := view.frame()).get("left") is not None and frame)

    visit([])
    for node in range(len(until(lambda: view.frame()["graph"])["places"])):
        frame = visit(view.do_route(node)["path"])
        assert frame["trail"][-1] == node
        levels = tuple(int(level) for level, _ in frame["board"])
        assert frame["left"] == bf.solve(bf.Problem(levels, wine.moves, (4, 4, 0))).length
        if frame["left"]:
            assert visit([*frame["path"], frame["best"]])["left"] == frame["left"] - 1


@pytest.mark.parametrize("name", ["sliding", "hanoi", "pancake", "river", "bridge", "permutations"])
def test_the_plan_of_a_built_in_puzzle_ends_at_its_goal(name):
    view = PuzzlesView()
    view.do_visit({"puzzle": name}, [0])
    left = until(lambda: view.frame().get("left"))
    view.do_visit({"puzzle": name}, view.do_plan()["path"])
    assert view.frame()["isGoal"]
    assert len(view.frame()["path"]) == 1 + left
    assert view.frame()["board"]["kind"] != "text"
    view.interrupt()


def test_a_search_that_meets_a_limit_says_so_and_keeps_its_layers(monkeypatch):
    monkeypatch.setattr(limits, "MOST_SEARCH_STATES", 100)
    view = own_view(bf.Problem("", lambda word: [word + "a", word + "b"], goal="c"))
    view.do_visit({}, [])
    view.do_search("solve")
    until(lambda: all(job["status"] != "running" for job in view.frame()["jobs"].values()))
    frame = view.frame()
    assert "limit of 100 states" in frame["jobs"]["solve"]["words"]
    assert "impossible" not in frame
    assert (frame["layers"][:4], frame["hasMore"]) == ([1, 2, 4, 8], True)


def test_a_tiled_map_asks_for_its_walls_and_opens_with_the_answer():
    layers = [("Ground", [1, 1, 1, 1]), ("Hedges", [0, 2, 0, 0])]
    shape = {"width": 2, "height": 2}
    document = {"type": "map", "orientation": "orthogonal", "tilewidth": 8, "tileheight": 8}
    document["layers"] = [{"type": "tilelayer", "name": n, "data": d} | shape for n, d in layers]
    view, data = MapView(), json.dumps(document | shape | {"tilesets": []}).encode()
    question = upload(view, "yard.tmj", data)
    answers = {each["label"]: each["options"] for each in question["answers"]}
    assert (question["typed"], "--" in question["error"]) == ("walls", False)
    upload(view, "yard.tmj", data, options=answers["Walls: Hedges"])
    assert view.frame()["terrain"].tolist() == [[1, 0], [1, 1]]


def test_a_tiled_map_asks_about_a_class():
    data = b"""<map orientation="orthogonal" width="2" height="1" tilewidth="8" tileheight="8">
        <objectgroup name="Fence"><object type="Rock" x="8"><polyline points="0,0 0,8"/></object>
        <object type="Rock"><properties><property name="solid" value="1"/></properties></object>
        </objectgroup></map>"""
    view = MapView()
    (answer,) = upload(view, "yard.tmx", data, options={"walls": "solid"})["answers"]
    upload(view, "yard.tmx", data, options=answer["options"])
    assert view.frame()["terrain"].tolist() == [[0, 1]]


def test_a_raster_keeps_its_cell_size_and_asks_about_its_zeros():
    view, other = MapView(), MapView()
    data = b"ncols 4\nnrows 1\nxllcorner 100\nyllcorner 0\ncellsize 30\n2 2 2 0\n"
    answers = upload(view, "slope.asc", data)["answers"]
    assert [each["label"] for each in answers] == ["0 is a wall", "0 is floor, of cost 1"]
    upload(view, "slope.asc", data, options=answers[0]["options"])
    other.do_restore(view.backup()["files"])
    other.do_place("source", 0, [0, 0])
    other.do_hover([0, 2])
    assert (other.frame()["hover"]["value"], other.frame()["hover"]["point"]) == (120, (175, 15))


@pytest.mark.parametrize(
    ("data", "labels", "terrain"),
    [
        (
            b"ncols 4\nnrows 1\nxllcorner 0\nyllcorner 0\ncellsize 1\n-2 -3.5 0 4\n",
            ["0 is floor, of cost 1", "They are walls"],
            [[0, 0, 1, 4]],
        ),
        (b".\xdb\n..\n", ["Encoding: cp437", "█ is a wall"], [[1, 0], [1, 1]]),
    ],
    ids=["raster", "dos"],
)
def test_the_answers_to_a_files_questions_open_it(data, labels, terrain):
    view, options = MapView(), {}
    for label in labels:
        answers = upload(view, "yard", data, options=options)["answers"]
        options = next(each["options"] for each in answers if each["label"] == label)
    upload(view, "yard", data, options=options)
    assert view.frame()["terrain"].tolist() == terrain


def test_an_uploaded_raster_is_read_with_the_files_chosen_beside_it():
    files = {
        "a.hdr": b"nrows 1\nncols 2\nnbits 8\n",
        "a.bil": b"2<",
        "a.bil.aux.xml": b'<PAMDataset><PAMRasterBand band="1"><Scale>0.1</Scale></PAMRasterBand>'
        b"</PAMDataset>",
    }
    view = MapView()
    view.do_open([*files], [*map(len, files.values())], b"".join(files.values()))
    assert view.frame()["terrain"].tolist() == [[5, 6]]


def test_a_packed_scene_past_the_limit_is_refused_as_it_unpacks():
    head = b'{"format": "brushfire-scene", "version": 1, "kind": "map", "map": {"rows": ['
    with pytest.raises(bf.InvalidInput, match="up to 4,096 × 4,096"):
        upload(MapView(), "vast.json.gz", gzip.compress(head + b'"%s",' % (b"." * 9000) * 9000, 1))
