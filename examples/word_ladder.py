"""Change one word into another, a letter at a time, with a real word at every step.

    python examples/word_ladder.py
    brushfire solve examples/word_ladder.py head tail
    brushfire solve examples/word_ladder.py flour bread word_list=/usr/share/dict/words

States are strings here, so the search runs in Python.
"""

from pathlib import Path

import brushfire as bf

FOUR_LETTER_WORDS = """
    bald ball band bard bold bond cold cord card care core corm fail fall farm fold food ford form
    hail hall hard harm head heal heat held hell herd hold lead load lord mail sail seal tail tall
    teal tell told toll ward warm wart weld well wold wood word wore work worm
"""


def problem(start="cold", goal="warm", word_list=None):
    text = Path(word_list).read_text("utf-8-sig", "replace") if word_list else FOUR_LETTER_WORDS
    words = set(text.split())
    for word in (start, goal):
        if word not in words:
            raise bf.InvalidInput(f"{word!r} is not in the word list")

    # A letter keeps its case, so that names and abbreviations stay out of a ladder of plain words.
    letters = sorted(filter(str.isalpha, set(text)))
    alphabets = {case: [c for c in letters if c.isupper() == case] for case in (False, True)}

    def moves(word):
        for i, old in enumerate(word):
            for letter in alphabets[old.isupper()] if old.isalpha() else ():
                if (after := word[:i] + letter + word[i + 1 :]) in words:
                    yield after

    return bf.Problem(start, moves, goal, draw=str, reversible=True)


if __name__ == "__main__":
    for ladder in bf.solutions(problem(), shortest=True):
        print(" -> ".join(ladder.states))
