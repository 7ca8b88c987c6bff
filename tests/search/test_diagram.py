"""What a diagram says in its boxes and on its moves."""

from itertools import combinations
from xml.etree import ElementTree

import brushfire as bf

SVG = "{http://www.w3.org/2000/svg}"


def groups(problem, kind):
    picture = ElementTree.fromstring(bf.Diagram(problem).svg().encode())
    return picture.findall(f"{SVG}g[@class='{kind}']")


def texts(problem, kind):
    return [[text.text for text in each.iter(f"{SVG}text")] for each in groups(problem, kind)]


def labelled(moves, goal=None):
    return bf.Problem(0, lambda n: moves.get(n, []), goal, yields="label, state")


def test_long_states_are_wrapped_and_lose_nothing():
    first, second = (*range(60), "shut"), (*range(60), "open")
    boxes = texts(bf.Problem(first, lambda state: [second]), "state")
    assert [" ".join(rows) for rows in boxes] == [repr(first), repr(second)]
    assert max(len(row) for rows in boxes for row in rows) <= 40


def test_a_large_picture_keeps_its_shape():
    problem = bf.Problem(0, lambda n: [], draw=lambda n: ("#" * 70 + "\n") * 20)
    assert texts(problem, "state") == [["#" * 70] * 20]


def test_states_that_are_drawn_alike_are_written_out_too():
    problem = bf.Problem(0, lambda n: [(n + 1) % 3], draw=lambda n: "ab"[n % 2])
    assert texts(problem, "state") == [["a", "0"], ["b"], ["a", "2"]]


def test_moves_have_their_labels_or_descriptions_and_costs():
    assert texts(labelled({0: [("go", 1)]}), "move") == [["go"]]
    problem = bf.Problem(0, lambda n: [1], describe=lambda a, b: f"to {b}", cost=lambda a, b: 7)
    assert texts(problem, "move") == [["to 1, cost 7"]]
    assert 'label="to 1, cost 7\\l"' in bf.Diagram(problem).dot()
    assert texts(bf.Problem(0, lambda n: [1]), "move") == []


def test_each_of_the_moves_between_two_states_is_named():
    problem = labelled({0: [("walk", 1), ("ride", 1), ("walk", 1)]})
    assert texts(problem, "move") == [["walk", "ride"]]
    many = labelled({0: [(n, 1) for n in range(100)]})
    assert texts(many, "move") == [["0", "1", "2", "3", "4", "and 95 more"]]


def test_a_move_and_its_reverse_each_keep_their_label():
    for goal in None, 1:
        problem = labelled({0: [("up", 1)], 1: [("down", 0)]}, goal)
        assert texts(problem, "move") == [["→ up", "← down"]]
        assert 'label="→ up\\l← down\\l"' in bf.Diagram(problem).dot()
    assert texts(labelled({0: [("flip", 1)], 1: [("flip", 0)]}), "move") == [["flip"]]


def test_within_a_layer_the_two_ways_are_told_apart():
    problem = labelled({0: [("a", 1), ("b", 2)], 1: [("on", 2)], 2: [("off", 1)]})
    assert ["↓ on", "↑ off"] in texts(problem, "move")
    edge = r'1 -> 2 [dir=both, arrowtail=empty, constraint=false, label="▶ on\l▷ off\l"]'
    assert edge in bf.Diagram(problem).dot()


def test_the_labels_of_moves_stay_text():
    problem = labelled({0: [('<a>"&\\N\x1b', 1)]})
    assert texts(problem, "move") == [['<a>"&\\N\\x1b']]
    assert r'label="<a>\"&amp;\\N\\x1b\l"' in bf.Diagram(problem).dot()


def test_the_labels_of_crossing_moves_do_not_cover_each_other():
    moves = {n: [(f"{n} to {to}", to) for to in (3, 4)] for n in (1, 2)} | {0: [("a", 1), ("b", 2)]}
    rectangles = [
        [float(each[0].get(name)) for name in ("x", "y", "width", "height")]
        for each in groups(labelled(moves), "move")
    ]
    assert len(rectangles) == 6
    for (x, y, width, height), (u, v, across, down) in combinations(rectangles, 2):
        assert x + width <= u or u + across <= x or y + height <= v or v + down <= y
