from brushfire.formats import parse_life
from tests.studio.driver import expect, until


def test_a_chase_is_laid_out_and_taken_a_half_step_at_a_time(visit):
    tab = visit("zombies")
    assert tab.number("Humans") > tab.number("Zombies") > 0
    tab.open_stored("zombies")
    tab.press("Clear all")
    tab.choose("When caught", "Nothing")
    tab.drag((1, 0), (1, 6))
    tab.press("Human")
    tab.drag((0, 5))
    tab.press("Zombie")
    tab.drag((0, 3))
    tab.press("Humans flee")
    assert [tab.colour(cell) for cell in ((0, 3), (0, 6))] == [
        tab.theme_colour("zombie"),
        tab.theme_colour("human"),
    ]
    tab.press("Zombies stalk", "Step", "Step")
    assert tab.colour((0, 6), 0.3) == tab.theme_colour("both")
    scene = tab.saved()
    assert (scene["humans"], scene["zombies"], scene["exits"]) == ([[0, 6]], [[0, 6]], [])


def test_a_chase_plays_to_its_end_under_rules_overlays_and_a_chart(visit):
    tab = visit("zombies")
    tab.open_stored("zombies")
    seen = {tab.colour((0, 1))}
    for overlay in ("From zombies", "To humans"):
        tab.choose("Distance field", overlay)
        seen.add(tab.colour((0, 1)))
    assert len(seen) == 3
    tab.enter("Human speed", -1)
    expect(tab.problem("Human speed")).to_contain_text("from 0 to 64, not -1")
    tab.choose("When caught", "Humans turn")
    tab.field("Speed").fill("9")
    tab.press("Play")
    expect(tab.figure("Humans")).to_have_text("0")
    expect(tab.button("Play")).to_be_visible()
    assert [tab.number(name) for name in ("Zombies", "Caught", "Escaped")] == [2, 1, 1]
    assert len(tab.view.locator(".chart polyline").first.get_attribute("points").split()) == 7
    tab.press("Restart")
    expect(tab.figure("Humans")).to_have_text("2")
    tab.enter("Humans", 10**6)
    tab.press("Scatter")
    expect(tab.problem("Humans")).to_contain_text("200,000")
    tab.enter("Humans", 4)
    tab.press("Scatter")
    expect(tab.figure("Humans")).to_have_text("4")


def test_a_fire_is_lit_stepped_cut_and_cleared(visit):
    tab = visit("wildfire")
    tab.press("10 steps")
    assert tab.number("Burnt") > 10
    tab.open_stored("wildfire")
    tab.press("Clear")
    tab.drag((1, 1))
    tab.press("Step")
    assert (tab.number("Burning"), tab.number("Burnt")) == (4, 1)
    flame, fuel = tab.theme_colour("flame"), tab.theme_colour("fuel")
    assert (tab.colour((1, 2)), tab.colour((1, 3))) == (flame, fuel)
    assert tab.colour((1, 1)) not in (flame, fuel)
    tab.press("Plant")
    tab.drag((0, 4))
    tab.press("Cut")
    tab.drag((0, 6), (2, 6))
    tab.press("Play")
    expect(tab.figure("Burning")).to_have_text("0")
    assert tab.number("Burnt") == 12 + 1 + 3


def test_life_is_drawn_played_saved_and_opened_as_rle(visit):
    tab = visit("life")
    tab.press("10 steps", "10 steps", "10 steps")
    expect(tab.figure("Alive")).to_have_text("41")  # the gun and its first glider
    tab.press("Clear")
    tab.drag((2, 1), (2, 4))
    tab.press("Erase")
    tab.drag((2, 4))
    tab.press("Step")
    assert parse_life(tab.download("Save RLE")).points.tolist() == [[1, 2], [2, 2], [3, 2]]
    assert tab.colour((1, 2)) == tab.theme_colour("human")
    tab.enter("Birth and survival", "B9")
    expect(tab.problem("Birth and survival")).to_contain_text("B9")
    tab.open({"far.rle": b"#CXRLE Pos=-5000000000,7\nx = 3, y = 3, rule = B36/S23\nbo$2bo$3o!"})
    expect(tab.field("Birth and survival")).to_have_value("B36/S23")
    assert tab.colour((7, -4_999_999_999)) == tab.theme_colour("human")
    tab.choose("Edges", "Wrapped")
    tab.canvas.press(" ")
    until(lambda: tab.number("Generation") > 2)
    tab.press("Pause")
    assert b":T72,48" in tab.download("Save RLE")


def test_balls_are_added_and_bounce_with_their_buckets_and_pair_tests_shown(visit):
    tab = visit("balls")
    assert 0 < tab.number("By buckets") < tab.number("By all pairs")
    tab.open_stored("balls")
    tab.press("10 steps")
    expect(tab.figure("Collisions")).to_have_text("1")
    with_buckets = tab.canvas.evaluate("canvas => canvas.toDataURL()")
    tab.field("Show buckets").uncheck()
    tab.choose("Method", "All pairs")
    assert tab.canvas.evaluate("canvas => canvas.toDataURL()") != with_buckets
    tab.drag((1, 1), (1, 5))
    expect(tab.figure("By all pairs")).to_have_text("6")
    tab.enter("Balls", 500)
    expect(tab.problem("Balls")).to_contain_text("no room")
    tab.press("Play")
    until(lambda: tab.number("Tick") > 12)
    tab.press("Clear")
    expect(tab.field("Balls")).to_have_value("0")
