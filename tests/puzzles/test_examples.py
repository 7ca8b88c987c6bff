import random
import runpy
from collections import deque
from pathlib import Path

import pytest

import brushfire as bf

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(scope="module")
def sokoban():
    return runpy.run_path(str(EXAMPLES / "sokoban.py"))


def fewest(problem):
    best = bf.solve(problem, engine="python")
    return None if best is None else best.length


def naive_sokoban(rows):
    """Search every position, with no pruning."""
    marks = {complex(r, c): mark for r, row in enumerate(rows) for c, mark in enumerate(row)}
    keeper = next(cell for cell in marks if marks[cell] in "@+")
    start = keeper, frozenset(cell for cell in marks if marks[cell] in "$*")
    depths, queue = {start: 0}, deque([start])
    while queue:
        keeper, boxes = state = queue.popleft()
        if all(marks[box] in ".+*" for box in boxes):
            return depths[state]
        for way in (1, -1, 1j, -1j):
            moved = frozenset(box + way * (box == keeper + way) for box in boxes)
            is_clear = all(marks.get(cell, "#") != "#" for cell in (keeper + way, *moved))
            if is_clear and len(moved) == len(boxes) and (keeper + way, moved) not in depths:
                depths[keeper + way, moved] = depths[state] + 1
                queue.append((keeper + way, moved))
    return None


def test_sokoban_agrees_with_a_search_that_prunes_nothing(sokoban):
    rng, answers = random.Random(1), []
    for _ in range(150):
        marks = list(rng.choice(["@$.", "@$.*", "+$", "+$$.", "@$$..", "@$..", "@*"]))
        marks += rng.choices("# -_  ", k=20 - len(marks))
        rng.shuffle(marks)
        rows = ["".join(marks[at : at + 5]) for at in range(0, 20, 5)]
        answers.append(naive_sokoban(rows))
        assert fewest(sokoban["sokoban"](rows)) == answers[-1], rows
    assert 30 < answers.count(None) < 120


@pytest.mark.parametrize(
    "text",
    [
        "######\n#    #\n#+$  #\n#*####\n###",
        "; 1\r\n\r\n######\r\n#----#\r\n#+$__#\r\n#*####\r\n###\r\nTitle: Café\r\n",
        "6#|#4-#|#+$2-#|#*4#|3#",
        "######\n#\n#+$\n#*####\n###",
    ],
)
def test_sokoban_reads_the_standard_notation(sokoban, tmp_path, text):
    (path := tmp_path / "level.xsb").write_bytes(text.encode("latin-1"))
    problem = sokoban["from_file"](path)
    assert fewest(problem) == 5
    assert problem.draw(problem.start).splitlines()[2].startswith("#+$")


@pytest.mark.parametrize(
    ("row", "message"),
    [("@$x.", "'x' at row 1, column 3"), ("$.", "has 0"), ("@+$", "has 2"), ("@$$.", "2 for 1")],
)
def test_sokoban_refuses_what_is_no_level(sokoban, row, message):
    with pytest.raises(bf.InvalidInput, match=message):
        sokoban["sokoban"]([row])


@pytest.mark.parametrize("words", ["COLD CORD CARD", "väl vål mål", "кот кит кид"])
def test_a_word_ladder_takes_its_letters_from_the_list(tmp_path, words):
    (path := tmp_path / "words.txt").write_text(words, "utf-8")
    start, _, goal = words.split()
    assert (
        fewest(runpy.run_path(str(EXAMPLES / "word_ladder.py"))["problem"](start, goal, path)) == 2
    )
