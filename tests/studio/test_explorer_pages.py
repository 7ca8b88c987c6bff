import re

import brushfire as bf
from brushfire.studio import openings
from tests.studio.driver import expect

MARKUP = "<img src=x onerror=alert(1)>"


def levels(tab):
    return tab.view.locator(".vessel strong")


def test_pouring_by_clicks_with_undo_a_hint_and_the_back_button(visit):
    tab = visit("jugs")
    expect(tab.status).to_have_text("0 moves made · 7 to go")
    tab.press("8-jug, holding 8", "5-jug, holding 0")
    expect(levels(tab)).to_have_text(["3", "5", "0"])
    assert tab.page.url.endswith("#jugs?jugs=8,5,3&path=0")
    tab.press("Hint")
    expect(tab.view.locator(".moves .hinted")).to_contain_text("3 from the 5-jug into the 3-jug")
    tab.view.locator(".moves .hinted").click()
    expect(tab.status).to_have_text("2 moves made · 5 to go")
    shared = tab.page.url
    tab.press("Undo")
    expect(levels(tab)).to_have_text(["3", "5", "0"])
    tab.page.go_back()
    expect(levels(tab)).to_have_text(["3", "2", "3"])
    expect(levels(visit(shared.split("#")[1]))).to_have_text(["3", "2", "3"])


def test_the_liquid_is_animated(visit):
    tab = visit("jugs", viewport={"width": 1100, "height": 720})
    tab.page.evaluate("addEventListener('transitionrun', (e) => (window[e.target.className] = 1))")
    tab.press("pour 3 from the 8-jug into the 3-jug")
    tab.page.wait_for_function("() => window.liquid")


def test_all_sixteen_solutions_are_listed_and_any_can_be_played(visit):
    tab = visit("jugs?jugs=8,5,3")
    tab.page.clock.install()
    tab.press("List all solutions")
    expect(tab.view.get_by_text("16 solutions")).to_be_visible()
    listed = tab.view.get_by_role("list", name="Solutions").get_by_role("button")
    expect(listed).to_have_count(16)
    listed.nth(1).click()
    for made in range(1, 8):
        expect(tab.status).to_contain_text(f"{made} move")
        tab.page.clock.fast_forward(1000)
    expect(tab.status).to_have_text("Solved in 8 moves")


def test_a_click_in_the_graph_goes_to_that_state_and_lights_the_path(visit):
    tab = visit("jugs")
    expect(tab.view.locator(".node")).to_have_count(16)
    tab.press("6 2 0")
    expect(levels(tab)).to_have_text(["6", "2", "0"])
    expect(tab.view.locator(".node.passed text")).to_have_text(["8 0 0", "3 5 0", "3 2 3", "6 2 0"])


def test_the_jugs_are_set_and_bad_input_is_explained_beside_its_field(visit):
    tab = visit("jugs")
    tab.enter("Jugs", "5,0")
    expect(tab.problem("Jugs")).to_contain_text("more than 0")
    tab.enter("Jugs", "6,4")
    tab.enter("Start", "7,0")
    expect(tab.problem("Start")).to_contain_text("puts 7 in jug 1")
    expect(tab.problem("Jugs")).to_be_hidden()
    tab.enter("Start", "0,0")
    tab.field("Tap and drain").check()
    tab.enter("Goal", "3,_")
    expect(tab.status).to_contain_text("common divisor 2")
    tab.enter("Goal", "2,_")
    tab.press("Tap", "6-jug, holding 0", "6-jug, holding 6", "4-jug, holding 0")
    expect(tab.status).to_have_text("Solved in 2 moves")


def test_a_path_in_the_address_is_followed_as_far_as_it_is_possible(visit):
    tab = visit("jugs?jugs=8,5,3&path=0.99.x")
    expect(tab.notice).to_contain_text("move 2 of the path")
    expect(levels(tab)).to_have_text(["3", "5", "0"])


def test_a_link_to_a_faulty_puzzle_shows_the_fault_and_can_be_mended(visit):
    tab = visit("puzzles?puzzle=hanoi&text=many")
    expect(tab.field("Position")).to_have_value("many")
    expect(tab.problem("Position")).to_contain_text("whole number")
    tab.enter("Position", "2")
    expect(tab.status).to_have_text("0 moves made · 3 to go")


def test_built_in_puzzles_are_boards_whose_pieces_can_be_pressed(visit):
    tab = visit("puzzles?puzzle=sliding&text=123/405/786")
    tab.view.locator('[data-piece="5"]').click()
    expect(tab.status).to_have_text("1 move made · 1 to go")
    tab.press("Solve from here")
    expect(tab.status).to_have_text("Solved in 2 moves")
    tab.enter("Position", "123/455/780")
    expect(tab.problem("Position")).to_contain_text("5")
    tab.choose("Puzzle", "Hanoi")
    tab.view.locator('[data-piece="1"]').click()
    tab.view.locator(".ghost").first.click()
    expect(tab.view.get_by_role("list", name="Path")).to_have_text("move disc 1 from A to C")
    expect(tab.view.get_by_text("81 states, the farthest 15 moves away")).to_be_visible()
    for name in (
        "Pancake",
        "River",
        "Bridge",
        "Permutations",
        "Pocket cube",
        "Klotski",
        "Rush hour",
    ):
        tab.choose("Puzzle", name)
        tab.view.locator(".moves button").first.click()
        expect(tab.status).to_contain_text("1 move made")
        assert tab.view.locator(".table .piece").count() >= 5


def test_a_dragged_piece_goes_to_the_nearest_place_that_a_move_allows(visit):
    tab = visit("puzzles?puzzle=rush-hour&text=....../....../AA..../....../....../......")
    path = tab.view.get_by_role("list", name="Path").get_by_role("button")
    car = tab.view.locator('.table [data-piece="A"]')
    for cells, steps in ((0.3, []), (2.2, ["slide A right 2"])):
        box = car.bounding_box()
        x, y = box["x"] + 20, box["y"] + 20
        tab.page.mouse.move(x, y)
        tab.page.mouse.down()
        tab.page.mouse.move(x + cells * box["width"] / 1.9, y + 9)
        tab.page.mouse.up()
        tab.settle()
        assert path.all_inner_texts() == steps
        assert tab.view.locator(".ghost").count() == 0
    arrow = tab.view.locator(".table .way-out").bounding_box()
    assert box["y"] < arrow["y"] < box["y"] + box["height"]


def test_a_finger_drags_a_piece_and_not_the_page(visit):
    phone = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
    tab = visit("puzzles?puzzle=sliding&text=123/450/786", **phone)
    box = tab.view.locator('.table [data-piece="6"]').bounding_box()
    screen = tab.page.context.new_cdp_session(tab.page)
    for kind, rises in (("Start", [0]), ("Move", [30]), ("Move", [80]), ("End", [])):
        points = [{"x": box["x"] + 30, "y": box["y"] + 30 - rise} for rise in rises]
        screen.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
    expect(tab.status).to_have_text("Solved in 1 move")


def test_a_short_window_keeps_the_board_large_and_a_hint_comes_into_sight(visit):
    tab = visit("puzzles?puzzle=hanoi", viewport={"width": 900, "height": 520})
    assert tab.view.locator(".table .board").bounding_box()["height"] > 150
    tab.choose("Puzzle", "Pocket cube")
    tab.enter("Position", "F")
    tab.press("Hint")
    expect(tab.view.locator(".moves .hinted")).to_be_in_viewport(ratio=0.99)


def test_the_keyboards_focus_outlives_a_button_that_gives_way(visit):
    tab = visit("jugs")
    tab.button("List all solutions").press("Enter")
    expect(tab.button("7 moves")).to_be_focused()
    tab.button("Solve from here").press("Enter")
    expect(tab.button("Stop")).to_be_focused()
    tab.page.keyboard.press("Enter")
    expect(tab.button("Solve from here")).to_be_focused()


def test_a_users_own_puzzle_is_explored_and_its_words_stay_text(visit, serve):
    def moves(n):
        return [n + 1, 2 * n] if n != 6 else [1 // 0]

    own = bf.Problem(1, moves, 4, describe=lambda _, n: f"{MARKUP} {n}", draw=lambda n: f"<b>{n}")
    tab = visit("", serve(openings.for_problem(own, f"{MARKUP}.py")))
    expect(tab.page.locator("#title")).to_have_text(f"{MARKUP}.py")
    tab.press(f"{MARKUP} 2", f"{MARKUP} 3")
    expect(tab.view.locator(".picture")).to_have_text("<b>3")
    assert tab.view.locator("img, b").count() == 0
    tab.press(f"{MARKUP} 6")
    expect(tab.notice).to_contain_text(re.compile("ZeroDivisionError.*in moves", re.DOTALL))
    tab.press("Undo", f"{MARKUP} 4")
    expect(tab.status).to_have_text("Solved in 3 moves")


def test_a_long_search_blocks_nothing_and_can_be_stopped(visit, serve):
    endless = bf.Problem("0", lambda n: [str(int(n) + 1)], goal="never")
    tab = visit("", serve(openings.for_problem(endless, "endless.py")))
    tab.press("Count all the layers")
    report = tab.view.locator(".card", has_text="Layers").locator(".report")
    expect(report).to_contain_text("states")
    tab.press("go to '1'")
    expect(tab.status).to_have_text("1 move made")
    tab.press("Stop")
    expect(report).to_have_text("Stopped.")
