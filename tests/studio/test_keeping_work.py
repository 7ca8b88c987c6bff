"""Nothing that was drawn or set is lost: by a slip, by Restart, or when the studio stops."""

import json
import random
from urllib.parse import urlsplit

import pytest

from brushfire.course import poc_zombie
from brushfire.formats import parse_life
from brushfire.formats.scene import load_scene, parse_scene
from brushfire.studio import limits, openings
from brushfire.studio.server import Server
from tests.studio.driver import DEVICES, SCENES, expect, until

VIEWS = openings.standard().views
TOOLS = {
    "map": ("wall", "cost", "erase"),
    "zombies": ("wall", "human", "zombie", "exit", "erase"),
    "wildfire": ("ignite", "cut", "plant"),
    "life": ("draw", "erase"),
    "balls": ("add", "erase"),
}
RULES = {
    "map": [("moves", 8), ("limit", 3), ("wrap", True)],
    "zombies": [("seed", 5), ("catch", "turn"), ("rules", "Outbreak")],
    "wildfire": [("seed", 5), ("chance", 0.5)],
    "life": [("edges", "wrap"), ("rule", "B36/S23")],
    "balls": [("radius", 0.5), ("count", 3), ("method", "all-pairs")],
}


def stored(kind):
    return VIEWS[kind](load_scene(SCENES / f"{kind}-1.json"))


def saved(view):
    return json.loads(view.do_save()["file"])


def paint(view, tool, *cell):
    view.perform("paint", {"tool": tool, "start": list(cell), "end": list(cell)})


def any_edit(view, rng):
    start, end = ([rng.randrange(3), rng.randrange(7)] for _ in range(2))
    where = {"point": start} if view.KIND == "balls" else {"start": start, "end": end}
    strokes = [("paint", {"tool": tool, **where}) for tool in TOOLS[view.KIND]]
    name, value = rng.choice(RULES[view.KIND])
    data = (SCENES / f"{view.KIND}-1.json").read_bytes()
    others = [
        ("set", {"name": name, "value": value}),
        ("clear", {}),
        ("new", {"preset": rng.choice(view.PRESETS), "size": "14"}),
        ("open", {"names": ["stored.json"], "sizes": [len(data)], "data": data}),
        ("place", {"mark": "goal", "index": None, "cell": start})
        if view.KIND == "map"
        else ("restart", {}),
    ]
    return rng.choice(2 * strokes + others)


@pytest.mark.parametrize("kind", TOOLS)
def test_any_edits_are_undone_and_redone_one_by_one(kind):
    rng, view, changes = random.Random(4), stored(kind), []
    for _ in range(40):
        if kind != "map" and rng.random() < 0.3:
            view.do_step(2)
        before, depth = view.files(), len(view.undo_stack.past)
        view.perform(*any_edit(view, rng))
        if len(view.undo_stack.past) > depth:
            changes.append(before)
        else:
            assert view.files() == before
    assert len(changes) > 15
    last = view.files()
    for before in reversed(changes):
        view.do_undo()
        assert view.files() == before
    assert not view.frame()["canUndo"]
    for _ in changes:
        view.do_redo()
    assert view.files() == last


def test_undo_keeps_to_its_memory_but_always_holds_the_last_edit(monkeypatch):
    monkeypatch.setattr(limits, "MOST_UNDO_BYTES", 1)
    view = stored("map")
    paint(view, "wall", 4, 0)
    paint(view, "wall", 4, 1)
    view.do_undo()
    assert (saved(view)["map"]["rows"][4], view.frame()["canUndo"]) == ("#..#...", False)


def test_a_stroke_across_old_work_is_undone_whole_by_key_or_button(visit):
    tab = visit("map")
    tab.open_stored("map")
    rows = tab.rows()
    tab.drag((2, 1), (2, 5), (1, 5), (1, 1))
    drawn = tab.rows()
    tab.page.keyboard.press("Control+z")
    assert tab.rows() == rows != drawn
    tab.page.keyboard.press("Control+Shift+z")
    assert tab.rows() == drawn
    tab.press("Clear", "Maze", "Undo", "Undo")
    assert tab.rows() == drawn
    tab.press("Undo", "Undo")
    assert len(tab.rows()) == 34
    expect(tab.button("Undo")).to_be_disabled()
    expect(tab.view.get_by_text("Opened")).to_be_hidden()


def test_a_firebreak_begun_at_a_clearing_plants_nothing(visit):
    tab = visit("wildfire")
    tab.open_stored("wildfire")
    tab.press("Cut")
    tab.drag((0, 4), (0, 5))
    tab.drag((0, 5), (0, 6))
    assert tab.rows()[0] == "....###"


def test_a_learners_edits_are_undone_too(visit, serve):
    obj = poc_zombie.Zombie(3, 7, [(1, 1)], [(0, 0)], [(0, 2)])
    tab = visit("", serve(openings.for_learner("zombies", obj)))
    tab.press("Human")
    tab.drag((2, 3), (2, 4))
    tab.press("Clear all", "Undo")
    assert (obj.num_humans(), obj.is_empty(1, 1)) == (3, False)
    tab.press("Undo")
    assert list(obj.humans()) == [(0, 2)]
    tab.press("Erase")
    tab.drag((1, 1))
    assert obj.is_empty(1, 1)


def test_restart_keeps_a_chases_edits_and_a_new_seed_keeps_its_start():
    view = stored("zombies")
    view.do_step(1)
    for tool, *cell in (("exit", 0, 6), ("zombie", 2, 0), ("human", 2, 1), ("erase", 2, 1)):
        paint(view, tool, *cell)
    paint(view, "wall", 2, 2)
    view.do_set("seed", 11)
    view.do_restart()
    scene = saved(view)
    assert (scene["exits"], scene["zombies"]) == ([[2, 6], [0, 6]], [[0, 0], [2, 0]])
    assert (scene["humans"], scene["seed"]) == ([[0, 3], [2, 1]], 11)  # one is beside the new wall
    assert (scene["map"]["rows"][2], view.counts()[0]) == ("..#....", 0)


def test_restart_keeps_a_fires_breaks_and_lifes_edges():
    fire = stored("wildfire")
    fire.do_step(2)
    paint(fire, "cut", 0, 6)
    paint(fire, "ignite", 2, 6)
    fire.do_set("seed", 8)
    fire.do_restart()
    scene = saved(fire)
    assert (scene["map"]["rows"][0], scene["ignitions"]) == ("....#.#", [[1, 1], [2, 6]])
    life = stored("life")
    start = saved(life)["points"]
    for _ in range(4):
        life.do_step(100)  # the glider goes far from where it started
    life.do_set("edges", "wrap")
    life.do_restart()
    assert (saved(life)["points"], life.settings()["edges"]) == (start, "wrap")


def test_a_saved_or_restored_chase_keeps_its_counts_and_its_start():
    view, restored = stored("zombies"), VIEWS["zombies"]()
    view.do_step(20)
    restored.do_restore(view.backup()["files"])
    for other in (restored, VIEWS["zombies"](parse_scene(view.do_save()["file"], "saved"))):
        assert (other.frame()["caught"], other.counts()) == (1, (6, 0, 1, 1))
    restored.do_restart()
    assert saved(restored) == saved(stored("zombies"))


def test_every_goal_is_kept_and_the_nearest_is_measured(visit):
    tab = visit("map")
    tab.open_text("S....G", "......", "G.....")
    expect(tab.figure("To the goal")).to_have_text("2")
    assert tab.saved()["goals"] == [[0, 5], [2, 0]]


def level(name="map"):
    return openings.for_scene(load_scene(SCENES / f"{name}-1.json"), "level.json")


def reconnect(tab):
    tab.page.get_by_role("button", name="Reconnect").click()
    expect(tab.page.locator("#offline")).to_be_hidden()
    tab.settle()


def copied(tab, view, edit):
    """Make an edit, and wait for the tab to have its copy."""
    copy = f"sessionStorage['scene {view}']"
    before = until(lambda: tab.page.evaluate(copy))
    edit()
    until(lambda: tab.page.evaluate(copy) != before)


def test_edits_to_a_file_outlive_the_studio_and_are_saved_without_it(visit):
    with Server(level()) as first:
        tab, port = visit("", first), urlsplit(first.address).port
        copied(tab, "map", lambda: tab.drag((4, 0)))
        scene = tab.saved()
    expect(tab.page.locator("#offline")).to_contain_text("Your scene is kept in this tab.")
    assert tab.saved() == scene
    with Server(level(), port):
        reconnect(tab)
        assert tab.saved() == scene
    expect(tab.page.locator("#offline")).to_be_visible()
    other = parse_scene((SCENES / "map-1.json").read_bytes().replace(b"3.", b"7."), "level.json")
    with Server(openings.for_scene(other, "level.json"), port):
        reconnect(tab)
        expect(tab.notice).to_contain_text("level.json as it is on disk")
        assert tab.figure("To the goal").inner_text() == "16"
        tab.press("Bring that back")
        assert tab.saved() == scene


@pytest.mark.parametrize(
    ("runs", "device"),
    [*((runs, "desktop") for runs in ("---", "aaa", "-aa", "a-b", "abc", "aba")), ("abb", "phone")],
)
def test_a_drawing_outlives_two_restarts_on_any_files(visit, runs, device):
    """Each letter is the file of one run, and a dash is none."""

    def opening(name):
        data = (SCENES / "map-1.json").read_bytes().replace(b"3.", b"%d." % ("-abc".find(name) + 2))
        scene = parse_scene(data, "level.json")
        return openings.standard() if name == "-" else openings.for_scene(scene, "level.json")

    with Server(opening(runs[0])) as first:
        tab, port = visit("", first, **DEVICES[device]), urlsplit(first.address).port
        copied(tab, "map", lambda: tab.drag((4, 1), (4, 2)))
        drawn = tab.rows()
    for count, name in enumerate(runs[1:]):
        tab.page.evaluate("sessionStorage.removeItem('scene map')")
        with Server(opening(name), port):
            reconnect(tab)
            until(lambda: tab.page.evaluate("sessionStorage['scene map']"))
            if count and runs not in ("---", "aaa"):
                tab.press("Bring that back")
            assert (tab.rows() == drawn) == (bool(count) or name in (runs[0], "-"))


def test_without_a_studio_life_saves_its_pattern_and_the_address_stays_sound(visit):
    with Server(level("life")) as server:
        tab = visit("", server)
        until(lambda: tab.page.evaluate("sessionStorage['scene life']"))
        tab.show("Jugs")
        tab.press("pour 5 from the 8-jug into the 5-jug")
        address = tab.page.url
    expect(tab.page.locator("#offline")).to_be_visible()
    tab.press("Undo", "Restart")
    tab.show("Life")
    assert parse_life(tab.download("Save RLE")).population == 5
    tab.show("Jugs")
    assert tab.page.url == address
    with Server(level("life"), urlsplit(address).port):
        reconnect(tab)
        expect(tab.status).to_have_text("1 move made · 6 to go")
    tab.errors[:] = [error for error in tab.errors if "CONNECTION_REFUSED" not in error]  # its icon


def test_a_learners_page_does_not_claim_to_keep_anything(visit):
    with Server(openings.for_learner("zombies", poc_zombie.Zombie(2, 2))) as server:
        tab = visit("", server)
    expect(tab.page.locator("#offline")).to_contain_text("ends with your program")


def test_a_reload_keeps_the_hidden_board_and_its_undo(visit):
    tab = visit("jugs")
    tab.press("pour 3 from the 8-jug into the 3-jug")
    tab.enter("Jugs", "10,7,3")
    tab.press("pour 7 from the 10-jug into the 7-jug")
    tab.show("Puzzles")
    tab.page.reload()
    tab.settle()
    tab.show("Jugs")
    levels = tab.view.locator(".vessel strong")
    expect(levels).to_have_text(["3", "7", "0"])
    tab.press("Undo", "Undo")
    expect(levels).to_have_text(["5", "0", "3"])
    expect(tab.field("Jugs")).to_have_value("8,5,3")
    tab.page.keyboard.press("Control+y")
    expect(levels).to_have_text(["10", "0", "0"])
