import gzip
import random
import re
import shutil
import subprocess

import numpy as np
import pytest

import brushfire as bf
from brushfire.formats.patterns import dump_rle, parse_life, pattern, rle, save_life
from brushfire.sims import Life

GLIDER = [[0, 1], [1, 2], [2, 0], [2, 1], [2, 2]]
GLIDERS = {
    "rle": "#N Glider\n#C Café $5!\nx = 3, y = 3, rule = B3/S23\nbob$2bo$\n3o!\n",
    "cells": "!Name: Glider\n!Café $5! x = 1\n.O\n..O\nOOO\n",
    "105": "#Life 1.05\n#D Café\n#N\n#P 1 0\n*\n.*\n#P 0 2\n***\n",
    "106": "#Life 1.06\n#D Café\n1 0\n2 1\n0 2\n1 2\n2 2\n",
}
SAVED = {
    "clean": lambda text: text.encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "latin-1": lambda text: text.encode("latin-1"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "trailing spaces": lambda text: text.replace("\n", " \t\n").encode(),
    "blank lines": lambda text: f"\n \n{text}\n\n".encode(),
    "no last newline": lambda text: text.rstrip().encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
}


def points(text, **options):
    return parse_life(text, **options).points.tolist()


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("kind", GLIDERS)
def test_every_format_is_read_however_it_was_saved_or_named(kind, saved, tmp_path):
    path = tmp_path / "GLIDER.LIF"
    path.write_bytes(SAVED[saved](GLIDERS[kind]))
    life = bf.load_life(path)
    assert (life.points.tolist(), life.rule, life.edges) == (GLIDER, "B3/S23", "open")


@pytest.mark.parametrize(
    "text",
    [
        "bo$2bo$3o!",
        "bo$2bo$3o",
        "BO$2BO$3O!",
        ".A$2.A$3A!",
        "bx$2by$3z!",
        "x=3,y=3\nbo$2bo$3o!\nx = 9 and $2 more!",
        "bo$2bo$3o!\nx = 1, y = 1\no!",
        "x = 1, y = 1\nbo$2bo$3o!",
        "x = 3, y = 3\nbo$2bo$3o",
        "   #C indented\n   x = 3, y = 3\n   b o $ 2b o $\n#C between\n   3o !",
        "A glider, from a letter:\nx = 3, y = 3\nbo$2bo$3o!",
        ".*.\n..*\n***",
        ".o\n! between\n..o\nooo",
        "#P 0 0\n.*\n#D between\n..*\n***",
        "1 0\n2\t1\n 0 2\n+1 2\n\n2 2\n2 2",
    ],
)
def test_the_ways_real_files_bend_the_formats(text):
    assert points(text) == GLIDER


@pytest.mark.parametrize("rule", ["B36/S23", "b36/s23", "23/36", "s23/b36", "B36S23", "HighLife"])
def test_rules_are_read_in_every_spelling(rule):
    for text in (f"x = 1, y = 1, rule = {rule}\no!", f"#r {rule}\no!", f"#R {rule}\n#P 0 0\n*"):
        assert parse_life(text).rule == "B36/S23"


def test_a_pattern_takes_an_encoding_and_asks_for_one_only_at_a_cell():
    assert parse_life("#C é\n3o!".encode("cp500"), encoding="cp500").population == 3
    with pytest.raises(bf.InvalidInput, match=r"line 2, column 2: .*encoding="):
        parse_life(b"!\xe9\n.\xdb\n")


def test_counts_rows_and_places():
    assert points("1\n2bo3$o!") == [[0, 12], [3, 0]]
    assert points("!\n\nO\n\n.O") == [[1, 0], [3, 1]]
    assert points("#Life 1.05\n#P -3 -7\n*\n\n.*") == [[-7, -3], [-5, -2]]
    assert points("#Life 1.06\n-5000000000 7") == [[7, -5_000_000_000]]
    life = parse_life("#CXRLE Pos=-4,9 Gen=1200\nx = 2, y = 1, rule = B2/S\nbo!")
    assert (life.points.tolist(), life.tick, life.rule) == ([[9, -3]], 1200, "B2/S")


def test_bounded_grids_are_placed_as_golly_places_them():
    torus = parse_life("x = 3, y = 1, rule = B3/S23:T9,4\n3o!")
    assert (torus.edges, torus.shape, torus.origin) == ("wrap", (4, 9), (-2, -4))
    assert torus.points.tolist() == [[0, -1], [0, 0], [0, 1]]
    plane = parse_life("x = 0, y = 0, rule = B3/S23:P5\no!")
    assert (plane.edges, plane.shape, plane.points.tolist()) == ("dead", (5, 5), [[-2, -2]])
    assert parse_life("x = 1, y = 1, rule = B3/S23:T0,6\no!").shape == (6, 0)


def test_the_caller_can_overrule_the_file():
    text = "x = 5, y = 4, rule = Strange\nbo$2bo$3o!"
    framed = parse_life(text, rule="B0/S2", edges="dead")
    assert (framed.rule, framed.shape, framed.points.tolist()) == ("B0/S2", (4, 5), GLIDER)
    roomy = parse_life(GLIDERS["cells"], edges="wrap", shape=(7, 9))
    assert np.array_equal(roomy.cells, np.pad(Life.from_points(GLIDER).cells, ((2, 2), (3, 3))))
    assert parse_life("x = 1, y = 1, rule = B3/S23:T9,4\no!", edges="open").shape is None


@pytest.mark.parametrize("seed", range(12))
def test_what_is_written_is_read_back_in_any_size_of_piece(seed, monkeypatch):
    rng = random.Random(seed)
    for module in (pattern, rle):
        monkeypatch.setattr(module, "CHUNK", rng.choice([7, 100, 2**20]))
    shape, edges = (rng.randint(1, 30), rng.randint(1, 150)), ("open", "dead", "wrap")[seed % 3]
    life = Life.soup(
        shape, rng.choice([0, 0.02, 0.5, 0.97]), seed=seed, rule="B36/S23", edges=edges
    )
    life.step(seed % 2)
    written = dump_rle(life).decode()
    again = parse_life(written)
    assert np.array_equal(again.cells, life.cells)
    assert (again.rule, again.edges, again.tick) == (life.rule, edges, life.tick)
    assert all(len(line) <= 70 and re.search("[bo$!]$", line) for line in written.splitlines()[2:])
    picture = "\n".join("".join(".O"[cell] for cell in row) for row in life.cells.tolist())
    listing = "\n".join(f"{col} {row}" for row, col in np.argwhere(life.cells).tolist())
    for text in (f"!\n{picture}", f"#Life 1.05\n#P 0 0\n{picture}", f"#Life 1.06\n{listing}"):
        assert points(text) == np.argwhere(life.cells).tolist()


def test_written_rle_is_as_golly_writes_it(tmp_path):
    life = Life.from_points([(-3, 5), (-3, 6), (0, 10**12)], tick=9)
    save_life(life, tmp_path / "far.rle")
    assert (tmp_path / "far.rle").read_text() == (
        "#CXRLE Pos=5,-3 Gen=9\nx = 999999999996, y = 4, rule = B3/S23\n2o3$999999999995bo!\n"
    )
    board = Life(["O....", ".....", ".....", "....O"], edges="dead")
    assert dump_rle(board) == b"#CXRLE Pos=-2,-2\nx = 5, y = 4, rule = B3/S23:P5,4\no3$4bo!\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" \n", "is empty"),
        ("\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0", "not text"),
        ("hello", "line 1, column 1: 'h' is not a cell"),
        ("!c\n.O.\n.X.", "line 3, column 2: 'X' is not a cell"),
        ("#C c\nx = 3, y = 3\nbo$\n2b?o!", r"line 4, column 3: '\?' is not RLE"),
        ("x = 3, y = 3\n.A$2.B!", "multi-state"),
        ("x = 3, y = -3\no!", "line 1, column 1: the header"),
        ("x = 3, y = 3\nbo$2", "cut short"),
        ("x = 3, y = 3\nbo$2bo$", "only 2 of 3 rows"),
        ("x = 3, y = 3\n", "cut short"),
        ("x = 1, y = 1, rule = WireWorld\nA!", "column 22: 'WireWorld' is a multi-state rule"),
        ("x = 1, y = 1, rule = B2-a/S12\no!", "non-totalistic"),
        ("x = 1, y = 1, rule = B0/S1\no!", "dead or wrapped edges"),
        ("x = 1, y = 1, rule = B3/S23:K4*,4\no!", "Klein bottle"),
        ("x = 1, y = 1, rule = B3/S23:T30+5,20\no!", "shifted"),
        ("x = 9, y = 1, rule = B3/S23:T4,4\n9o!", "off the board"),
        ("#CXRLE Pos=here\nx = 1, y = 1\no!", "Pos=-5,7"),
        ("#Life 1.05\n#P 1\n*", "line 2.*#P takes two"),
        ("#Life 1.06\n1 2\n3 4 5", "line 3.*'3 4 5'"),
        ("#Life 1.06\n1 " + "9" * 30, "line 2"),
        ("[M2] (golly 3.3)\n$$*$", "macrocell"),
        ("999999999999o!", "more than 50,000,000 live cells"),
        ("49000000o!", "more than 250,000 tiles"),
        ("9" * 5000 + "o!", "5,000 digits"),
        ("9999999999999999bo!", "from the origin"),
        ("9999999999999999$" * 2000 + "o!", "from the origin"),
    ],
    ids=lambda value: ascii(value[:30]),
)
def test_bad_files_are_explained(text, message):
    with pytest.raises(bf.InvalidInput, match=f"^odd.rle.*{message}"):
        parse_life(text.encode(), "odd.rle")


def test_spaces_that_only_part_the_cells_are_ignored():
    assert points("! glider\n. O .\n. . O \nO O O") == GLIDER
    assert points("O O\n O") == [[0, 0], [0, 2], [1, 1]]
    assert points("######\n# glider\n######\n.O\n..O\nOOO") == GLIDER


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("##\n##", "line 1, column 1: '#' is not a cell"),
        ("# blinker\n...\n###\n...", "line 3, column 1: '#' is not a cell"),
        ("OOO\n#..\n.O.", "line 2, column 1: '#' is not a cell"),
        ("#N Glider\n#C The rest is lost", "has only comments"),
    ],
)
def test_a_pattern_is_never_lost_among_the_comments(text, message):
    with pytest.raises(bf.InvalidInput, match=message):
        parse_life(text)


@pytest.mark.parametrize("seed", range(10))
def test_runs_of_any_length_at_any_place_are_decoded(seed):
    rng = random.Random(seed)
    row, col = top, left = rng.randint(-200, 200), rng.randint(-200, 200)
    text, cells = f"#CXRLE Pos={left},{top}\nx = 0, y = 0\n", []
    for _ in range(300):
        count, tag = rng.choice([1, 1, 2, 3, 63, 64, 65, 128, 700]), rng.choice("bbooo$")
        text += rng.choice(["", "\n"]).join(f"{count if count > 1 else ''}{tag}")
        cells += [[row, col + n] for n in range(count) if tag == "o"]
        row, col = (row + count, left) if tag == "$" else (row, col + count)
    assert parse_life(text + "!").points.tolist() == cells


@pytest.mark.parametrize(
    ("start", "unit", "limit"),
    [
        (b"x = 0, y = 0\n", b"9ob" * 50 + b"$", "live cells"),
        (b"x = 0, y = 0\n", b"o$", "tiles"),
        (b"!Name: much\n", b"OOOOOOO.", "live cells"),
    ],
)
def test_a_packed_pattern_past_a_limit_is_refused_before_its_end(start, unit, limit):
    packed = gzip.compress(start) + gzip.compress(unit * (4_000_000 // len(unit))) * 20
    with pytest.raises(bf.InvalidInput, match=f"more than .* {limit}"):
        parse_life(packed[:-9])  # reading this far would be another error


@pytest.mark.skipif(not shutil.which("bgolly"), reason="Golly's bgolly is not installed")
@pytest.mark.parametrize("edges", ["open", "dead", "wrap"])
@pytest.mark.parametrize("rule", ["B3/S23", "B36/S23"])
def test_bgolly_reads_what_is_saved_and_runs_it_to_the_same_cells(tmp_path, edges, rule):
    life = Life.soup((37, 150), seed=4, rule=rule, edges=edges)
    life.step(7)
    save_life(life, saved := tmp_path / "saved.rle")
    command = ["bgolly", "-m", "57", "-o", result := tmp_path / "result.rle", saved]
    subprocess.run(command, check=True, capture_output=True)
    life.step(50)
    theirs = bf.load_life(result, edges="open")
    assert (theirs.rule, theirs.population > 100) == (rule, True)
    assert theirs.cells.tolist() == life.window(*life.bounds).tolist()
