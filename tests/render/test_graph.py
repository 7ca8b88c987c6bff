from xml.etree import ElementTree

from brushfire.render.bars import layer_bars, side_by_side
from brushfire.render.graph import Drawing
from brushfire.render.layout import lay_out

SVG = "{http://www.w3.org/2000/svg}"


def test_a_layout_uncrosses_edges():
    layout = lay_out([0, 1, 1, 2, 2], [[1, 2], [4], [3], [], []])
    assert layout.layers == [[0], [1, 2], [4, 3]]


def test_labels_stay_text_in_svg():
    label = '<script>"&\x00\uffff\n]]>'
    picture = ElementTree.fromstring(Drawing(lay_out([0], [[]]), [label]).svg().encode())
    texts = [text.text for text in picture.find(f"{SVG}g").iter(f"{SVG}text")]
    assert texts == ['<script>"&\\x00\ufffd', "]]>"]


def test_labels_stay_text_in_dot():
    dot = Drawing(lay_out([0], [[]]), ['"];\\N\n&lt;']).dot()
    assert r'label="\"];\\N\l&amp;lt;\l"' in dot


def test_the_path_is_marked_in_its_own_direction_and_drawn_once():
    drawing = Drawing(lay_out([0, 1, 1], [[1, 2], [0, 2], [1]]), "abc", {1}, [0, 2, 1])
    edges = [line.strip() for line in drawing.dot().splitlines() if "->" in line]
    assert [(edge[:6], "penwidth" in edge) for edge in edges] == [
        ("0 -> 1", False),
        ("0 -> 2", True),
        ("2 -> 1", True),
    ]


def test_very_many_layers_share_bars_and_lose_no_state():
    lines = layer_bars([3] * 1001)[1:]
    assert len(lines) <= 200
    assert lines[0].split()[:2] == ["0-5", "18"]
    assert sum(int(line.split()[1]) for line in lines) == 3003


def test_the_smallest_layer_still_has_a_bar():
    assert layer_bars([1, 10**9])[1].endswith("▏")


def test_wide_characters_keep_pictures_in_line():
    assert side_by_side(["水\nab", "x\ny"], gap=1) == "水 x\nab y"
