import pytest

from brushfire.studio import limits
from brushfire.studio.views.map import MapView
from tests.studio.driver import SCENES, expect, until


@pytest.fixture
def tab(visit):
    """The stored map: a wall down column 3 with a gap of cost 3, from (0, 0) to (0, 6)."""
    opened = visit("map")
    assert opened.number("To the goal") > 0
    opened.open_stored("map")
    return opened


def test_each_tool_does_one_thing_wherever_its_stroke_begins(tab):
    tab.drag((4, 3), (4, 5))
    assert tab.colour((4, 5)) == tab.theme_colour("wall")
    tab.press("Erase")
    tab.drag((1, 5), (1, 3))
    expect(tab.figure("To the goal")).to_have_text("8")
    tab.press("Cost")
    tab.drag((3, 0), (3, 4))
    tab.choose("Cost", "9")
    tab.drag((3, 1), (3, 2))
    assert tab.rows() == ["...#...", ".......", "...3...", "599#5..", "...###."]


def test_the_field_follows_a_source_while_it_is_dragged(tab):
    tab.page.mouse.move(*tab.at((0, 0)))
    tab.page.mouse.down()
    tab.page.mouse.move(*tab.at((2, 2)))
    expect(tab.figure("To the goal")).to_have_text("8")
    tab.page.mouse.up()
    tab.drag((0, 6), (2, 4))
    expect(tab.figure("To the goal")).to_have_text("4")
    tab.press("Source")
    for cell in ((4, 0), (4, 6), (2, 2)):
        tab.drag(cell)
    assert tab.saved()["sources"] == [[4, 0], [4, 6]]


def test_a_map_finer_than_the_screen_looks_the_same_during_a_drag(tab):
    rows = [b"S" + b"." * 1599] + [b"." * 1600] * 39 + [b"." * 800 + b"#" * 800] * 40
    tab.open({"fine.txt": b"\n".join(rows)})
    cells = [(20, 400), (20, 1590), (70, 790), (70, 810), (46, 1590), (90, 400)]
    at_rest = [part for cell in cells for part in tab.colour(cell)]
    tab.page.mouse.move(*tab.at((0, 0)))
    tab.page.mouse.down()
    tab.page.mouse.move(*tab.at((4, 4)))
    tab.settle()
    assert [part for cell in cells for part in tab.colour(cell)] == pytest.approx(at_rest, abs=6)
    assert tab.colour((70, 810)) == tab.theme_colour("wall")


def test_hovering_gives_the_distance_and_draws_the_path(tab):
    before = tab.colour((3.4, 0))
    tab.page.mouse.move(*tab.at((4, 0)))
    expect(tab.view.locator(".readout")).to_have_text("(4, 0) · distance 4")
    assert tab.colour((3.4, 0)) != before
    tab.page.mouse.move(*tab.at((0, 3)))
    expect(tab.view.locator(".readout")).to_have_text("(0, 3) · wall")


def test_the_pointer_shows_what_can_be_dragged(tab):
    for cell, cursor in (((0, 0), "grab"), ((3, 1), "crosshair"), ((0, 6), "grab")):
        tab.page.mouse.move(*tab.at(cell))
        expect(tab.canvas).to_have_css("cursor", cursor)


def test_what_has_no_bearing_on_the_picture_is_not_offered(tab):
    expect(tab.field("Cut corners")).to_be_disabled()
    tab.choose("Moves", "Eight ways")
    expect(tab.field("Cut corners")).to_be_enabled()
    tab.press("Race")
    expect(tab.field("Limit")).to_be_hidden()


def test_the_flee_field_has_no_path_to_the_goal():
    view = MapView()
    assert view.frame()["path"][-1].tolist() == view.frame()["goals"][0]
    view.do_set("mode", "flee")
    assert view.frame()["path"] is None


def test_each_way_of_showing_the_field_draws_its_own_picture(tab):
    tab.press("Source")
    tab.drag((4, 6))
    pictures = set()
    for mode in ("Flow", "Flee", "Distances", "Nearest"):
        tab.press(mode)
        pictures.add(tab.canvas.evaluate("canvas => canvas.toDataURL()"))
    assert len(pictures) == 4
    west, east = tab.colour((1, 0), 0.2), tab.colour((3, 6), 0.2)
    assert (west[2] > west[0], east[2] > east[0]) == (True, False)  # blue, and orange


def test_the_wavefront_is_scrubbed(tab):
    floor = tab.theme_colour("floor")
    tab.field("Wavefront").fill("250")
    expect(tab.view.locator(".front")).to_have_text("Up to 3")
    assert [tab.colour((row, 0), 0.2) == floor for row in (1, 2, 3, 4)] == [0, 0, 0, 1]
    tab.press("Flood")
    until(lambda: tab.colour((4, 0), 0.2) != floor)


def test_the_rules_of_movement_change_the_field_and_a_bad_limit_is_explained(tab):
    tab.field("Wrap at edges").check()
    expect(tab.figure("To the goal")).to_have_text("1")
    tab.field("Wrap at edges").uncheck()
    tab.choose("Moves", "Eight ways")
    expect(tab.figure("To the goal")).to_have_text("9.66")
    tab.enter("Limit", "far")
    expect(tab.problem("Limit")).to_contain_text("'far'")
    tab.enter("Limit", 5)
    expect(tab.figure("To the goal")).to_have_text("beyond the limit")
    tab.enter("Size of a new one", "9000 x 2")
    tab.press("Maze")
    expect(tab.problem("Size of a new one")).to_contain_text("4,096")


def test_zooming_keeps_the_cell_under_the_pointer_and_panning_carries_it_along(tab):
    tab.open({"wide.txt": (b"." * 40 + b"\n") * 30})
    fitted, (x, y) = tab.camera(), tab.at((5, 5))
    tab.page.mouse.move(x, y)
    tab.page.mouse.wheel(0, -400)
    until(lambda: tab.camera()[2] > fitted[2])
    assert tab.at((5, 5)) == pytest.approx((x, y), abs=2)
    tab.press("Pan")
    target = tab.at((7, 8))
    tab.drag((5, 5), (7, 8))
    assert tab.at((5, 5)) == pytest.approx(target, abs=2)
    tab.press("Fit")
    assert tab.camera() == fitted


def test_files_are_opened_or_explained_and_their_names_stay_text(tab):
    tab.offer({"<b>.csv": b"0,1\n0,0\n"})
    expect(tab.notice).to_contain_text("<b>.csv: the map has only 0 and 1")
    expect(tab.notice).not_to_contain_text("walls=")
    expect(tab.button("0 is a wall")).to_be_in_viewport()
    tab.press("1 is a wall")
    expect(tab.figure("Cells reached")).to_have_text("3")
    header = (
        b"image: a.pgm\nresolution: 1\norigin: [0, 0, 0]\noccupied_thresh: 0.6\nfree_thresh: 0.2"
    )
    tab.offer({"a.yaml": header, "b.pgm": b"P5 1 1 255 \xff"})
    expect(tab.notice).to_contain_text("choose 'a.pgm' together with it, not 'b.pgm'")
    tab.open({"a.yaml": header, "a.pgm": b"P5 5 1 255 \xff\xff\xff\xff\x00"})
    expect(tab.figure("Cells reached")).to_have_text("4")
    expect(tab.notice).to_be_hidden()
    tab.offer({"glider.json": (SCENES / "life-1.json").read_bytes()})
    expect(tab.figure("Alive")).to_have_text("5")
    assert tab.page.url.endswith("#life")


def test_an_upload_past_the_limit_is_refused_before_it_is_sent(visit, monkeypatch):
    monkeypatch.setattr(limits, "MOST_UPLOAD_BYTES", 10_000)
    tab = visit("map")
    tab.offer({"big.txt": b"." * 10_001})
    expect(tab.notice).to_contain_text("big.txt: the studio opens up to")


def test_a_reload_loses_nothing_even_after_the_server_has_let_the_session_go(
    tab, server, monkeypatch
):
    tab.press("Flow", "Zoom out")
    tab.drag((2, 3))
    scene, camera = tab.saved(), tab.camera()
    tab.page.reload()
    tab.settle()
    assert (tab.saved(), tab.camera()) == (scene, camera)

    monkeypatch.setattr(limits, "LINGER_SECONDS", 0)
    tab.page.evaluate("sessionStorage.removeItem('scene map')")
    tab.drag((4, 0))
    scene = tab.saved()
    tab.page.wait_for_function("() => sessionStorage['scene map']")
    session = tab.page.evaluate("JSON.parse(sessionStorage.session)")
    tab.page.reload()
    tab.settle()
    assert session not in server.sessions
    assert tab.saved() == scene


def test_two_tabs_do_not_disturb_each_other(tab, visit):
    other = visit("map")
    other.open_stored("map")
    other.drag((2, 3))
    expect(other.figure("To the goal")).to_have_text("no way")
    assert tab.saved()["map"]["rows"][2] == "...3..."


def test_the_keyboard_alone_paints_and_drags(tab):
    tab.canvas.focus()
    for keys in ("ArrowDown", "ArrowLeft", "Enter", "Shift+ArrowLeft", "4", "ArrowUp", "Enter"):
        tab.page.keyboard.press(keys)
    scene = tab.saved()
    assert scene["map"]["rows"][3] == ".###..."
    assert scene["sources"] == [[0, 0], [2, 1]]


def test_a_phone_shows_every_view_in_the_dark_and_takes_taps_strokes_and_pinches(visit):
    phone = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
    tab = visit("map", color_scheme="dark", **phone)
    for name in ("Jugs", "Puzzles", "Games", "Zombies", "Wildfire", "Life", "Balls", "Map"):
        tab.page.get_by_role("link", name=name).tap()
        expect(tab.view).to_have_attribute("aria-label", name)
        tab.settle()
        assert tab.page.evaluate("document.documentElement.scrollWidth") == 360
    tab.open_stored("map")
    tab.page.touchscreen.tap(*tab.at((4, 0)))
    screen = tab.page.context.new_cdp_session(tab.page)

    def touch(*moments):
        for kind, cells in zip(
            ("touchStart", "touchMove", "touchEnd"), (*moments, []), strict=True
        ):
            points = [dict(zip("xy", tab.at(cell), strict=True)) for cell in cells]
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        tab.settle()

    touch([(4, 4)], [(4, 6)])
    scale = tab.camera()[2]
    touch([(2, 2), (2, 4)], [(2, 1), (2, 5)])
    assert tab.camera()[2] > scale * 1.5
    assert tab.saved()["map"]["rows"] == ["...#...", "...#...", "...3...", "...#...", "#..####"]
    tab.press("Fit")
    dark = tab.colour((0, 3))
    tab.page.get_by_role("button", name="Switch light and dark").tap()
    tab.settle()
    assert dark != tab.colour((0, 3)) == tab.theme_colour("wall")
