"""A word ladder that tries every letter in every place, and may add or drop one."""

import string

ONSETS = "b c d f g h l m n p r s t w bl br cl cr st tr".split()
WORDS = {
    a + v + z
    for a in ONSETS
    for v in "aeiou"
    for z in ["d", "g", "n", "p", "t", "ld", "l", "rm", "rd"]
}
start = "cold"
goal = "warm"


def moves(word):
    splits = [(word[:i], word[i:]) for i in range(len(word) + 1)]
    swaps = [a + c + b[1:] for a, b in splits if b for c in string.ascii_lowercase]
    drops = [a + b[1:] for a, b in splits if b]
    adds = [a + c + b for a, b in splits for c in "lr"]
    return WORDS.intersection(swaps + drops + adds) - {word}


def heuristic(word):
    return len(set(goal) - set(word))
