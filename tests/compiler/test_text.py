"""Strings and bytes, compared with Python's round the lengths at which their form changes."""

import random
from collections import namedtuple

import pytest

from tests.compiler.harness import agree

RANDOM = random.Random(19)
LENGTHS = (0, 1, 1, 2, 3, 7, 8, 9, 14, 15, 16, 17, 24, 40)
ALPHABETS = ("ab", "ab", "a\0", "aB 1", "a\xe9\xc9", "aя", "a ,\t\r\n\x1c\x85", "'\"\\a\x7f\xa0")
Point = namedtuple("Point", "x y")


def text_of(alphabet, lengths=LENGTHS):
    return "".join(RANDOM.choices(alphabet, k=RANDOM.choice(lengths)))


def cases_of(alphabets, count=600):
    """Return two strings that often overlap or are equal, and two small integers."""
    cases = []
    for alphabet in RANDOM.choices(alphabets, k=count):
        s = text_of(alphabet)
        part = s[RANDOM.randrange(len(s) + 1) :][: RANDOM.choice(LENGTHS)]
        t = RANDOM.choice([s, s[:-1] + alphabet[0], part, text_of(alphabet, (0, 1, 1, 2, 9, 16))])
        cases.append((s, t, RANDOM.randint(-18, 18), RANDOM.choice([-17, -2, -1, 0, 1, 2, 8, 20])))
    return cases


TEXTS = cases_of(ALPHABETS)
WIDEST = cases_of((*ALPHABETS, "a\U0001f525", "\ud83d\udd25\xff"))
OCTETS = [
    (s.encode("latin-1"), t.encode("latin-1"), i, j)
    for s, t, i, j in cases_of(("ab", "a\0\xff", "'\"\\\n1"))
]
EDGES = [sign * 2**power + step for sign in (1, -1) for power in (3, 8, 15, 62) for step in (-1, 0)]
NUMBERS = [(n,) for n in (*range(-11, 12), *EDGES, 10**14, 10**15, 2**63 - 1, -(2**63))]


def each_of(table):
    return pytest.mark.parametrize("source", [line.strip() for line in table.strip().splitlines()])


def function(parameters, source):
    return eval(f"lambda {parameters}: ({source})", {"Point": Point})


@each_of("""
    s, len(s), bool(s), s + t, s + t + s, "x" + s, s + "0123456789", s * j, i * t
    s == t, s != t, s < t, s <= t, s > t, s >= t, s == "a", s < "b", s == i
    s[i], s[i] == t, s[i] < s[j], s[i] * j, ord(s[i]), s[i] + t, s[i] in t, t in s[i]
    s[i:], s[:i], s[i:j], s[j:i], s[1:], s[:-1], s[::-1], s[i::2], s[i:j:-3]
    s[:i] + s[i:] == s, len({s, t, s[:i] + s[i:], (s + "я")[:-1], (t + s)[len(t) :]})
    s[i:j:j]
    ord(t), chr(ord(t) + 1)
    chr(i * 65000)
    t in s, "a" in s, "ab" in s, t in "abab", s.find(t), s.find(t, i), s.find(t, i, j), s.find("a")
    s.rfind(t), s.rfind(t, j, i), s.count(t), s.count(t, j, i), s.count("a"), s.count("a", i)
    s.index(t, j), s.rindex(t)
    s.startswith(t), s.endswith(t), s.startswith(t, i), s.endswith(("b", t), j, i)
    s.removeprefix(t), s.removesuffix(t), s.replace(t, "xy"), s.replace("a", t, j)
    s.rsplit(t), s.rsplit(t, j)
    s.translate(str.maketrans(t, t[::-1], s[:1])), str.maketrans(s, t)
    s.split(t), s.split(t, j), s.partition(t), s.rpartition(t)
    s.strip(t), s.lstrip("a"), s.rstrip(t), s.isascii(), s.splitlines(), s.splitlines(True)
    s.ljust(i), s.rjust(i, "."), s.center(i, "я"), s.zfill(i), ("-" + s).zfill(i)
    s.center(i, t)
    "".join(list(s)), "".join(sorted(s)), "".join(reversed(s)), t.join(s), "".join([s, t] * j)
    ", ".join((s, t, s)), "".join(c + t for c in s), "".join(()), [ord(c) for c in s]
    s.translate({97: "xy", 98: None, 0: 1103}), ascii(s) if s.isascii() else ""
    f"{s}{i}<{t}>", f"{s:>9}|{t:*^12}|{s:05}|{s:.3}", f"{s:{abs(i)}}"
    "%s:%5s:%-9s%%" % (s, t, s), "{}-{:>4}".format(s, i), "{1}{0}{a}{{".format(s, j, a=t)
    s + i
    s.find(i)
    s[1.0]
""")
def test_strings_of_any_characters_behave_as_in_python(source):
    agree(function("s, t, i, j", source), WIDEST)


@each_of("""
    s.upper(), s.lower(), s.swapcase(), s.casefold(), s.capitalize()
    s.isalpha(), s.isalnum(), s.isdigit(), s.isspace(), s.isupper(), s.islower()
    s[i].isupper(), s[i].islower(), s[i].isdigit(), s[i].lower(), s[i].upper()
    s.title(), s.rsplit(None, j)
    s.split(), s.split(None, j), s.strip(), s.lstrip(), s.rstrip()
    repr(s), ascii(s), str(s), f"{s!r:>9}", "%r" % s
    str([s, t]), repr((s,)), str((i, t, None, i > j)), str({s: [i], t: []}), str(Point(i, s))
""")
def test_letters_are_classified_and_quoted_as_in_python(source):
    agree(function("s, t, i, j", source), TEXTS)


@pytest.mark.parametrize("length", [0, 1, 2, 7, 8, 9, 15, 16])
def test_strings_of_a_known_length_behave_as_any_others(length):
    cases = [(text_of("ab\xff", [length]), t, i, j) for _, t, i, j in WIDEST[:300]]
    source = "s[i:], s[j:i], s + t, t + s, s[:i] + s[i:] == s, s < t, s.find(t), s in t, s * j"
    agree(function("s, t, i, j", source), cases)


def test_strings_that_grow_from_one_string_stay_apart():
    def branches(s, t, i, j):
        found = [s]
        for step in range(30):
            found.append(found[step // 2 if step % 3 else -1] + (t, "x", "я", s)[(step + i) % 4])
        return found

    agree(branches, WIDEST[:100])


def test_long_strings_and_their_parts_outlast_collections():
    def churned(count):
        kept = [""] * 1000
        for step in range(count):
            kept[step * step % 997] = (f"{step:я>{step % 3 * 20}}" + str(step) * 9)[step % 7 :]
        return kept

    agree(churned, [(600_000,)])


def test_a_list_that_holds_itself_is_left_for_python_to_write():
    def written(n):
        items = [n]
        items.append(items)
        return str(items)

    assert agree(written, [(1,)], may_stop=True) == [(1,)]


def test_a_number_that_is_seldom_a_float_is_written_where_it_is_not():
    def written(n):
        least = n if n else 1 / (n + 2)
        return str(least), f"{least}", repr(least), f"{least:3}"

    assert agree(written, [(0,), (5,)], may_stop=True) == [(0,)]


def test_a_string_is_built_in_linear_time():
    def built(count):
        text = ""
        for step in range(count):
            text += "ab"[step % 3 == 0]
        return len(text), text.count("b"), text[-20:]

    agree(built, [(1_000_000,)])


@each_of("""
    str(n), bin(n), oct(n), hex(n), bin(n).count("1"), int(str(n)), int(hex(n), 16), str(n > 0)
    f"{n:5}|{n:<5}|{n:^+7}|{n:05}|{n: d}|{n:x<05}|{n:<05}|{n:*=8}"
    f"{n:b}|{n:#010b}|{n:o}|{n:#X}|{n:,}|{n:_x}|{n:>12,d}|{n > 0}|{n > 0:3}"
    f"{n:0{n % 13}b}", format(n, ("", "x", "+4", ">3d")[n % 4])
    "%d|%5d|%-5d|%05d|%+d|%x|%#X|%o|%s|%c" % (n, n, n, n, n, n, n, n, n, 97 + n % 26)
    str(n * 10**30), bin(n << 70), f"{n**3:,}|{n**3:#x}", int(str(n**5)), int(oct(n**5), 8)
""")
def test_integers_are_written_as_in_python(source):
    agree(function("n", source), NUMBERS)


@each_of("""
    int(s)
    int(s, base)
    int(s[0])
    int(s.encode(), base)
""")
def test_integers_are_read_as_in_python(source):
    pieces = ["0", "1", "1", "7", "9", "_", "-", "+", " ", "\n", "\x1c", "0x", "0B", "f", "Z", "@"]
    texts = [text_of(pieces, (0, 1, 2, 3, 4)) for _ in range(3000)]
    agree(function("s, base", source), [(s, RANDOM.choice((2, 8, 10, 16, 36))) for s in texts])


@each_of("""
    s, len(s), s + t, s * j, s[i:], s[i:j:-1], list(s), s == t, s < t, s == "a", len({s, t})
    s[i], bytes([i * 15, 1]), bytes(i)
    t in s, 97 in s, s.find(t, i), s.count(97), s.rfind(t), s.startswith(t), s.replace(t, b"x")
    s.hex(), repr(s), t.join([s, s]), s.hex().encode().decode(), bytes(c ^ 1 for c in s)
    bytearray(s), bytearray(s) + t, t + bytearray(s), bytearray(s)[i:], bytearray(s) == t
    bytearray(i), bytearray(s)[j], bytearray(s).index(t), bytes(bytearray(list(s))), ord(t)
""")
def test_bytes_behave_as_in_python(source):
    agree(function("s, t, i, j", source), OCTETS)


@each_of("""
    a[i] = j * 13
    a[i:j] = t; a.extend(a); a += t; a.append(7)
    a[::2] = t or b"x"
    del a[i:j]; del a[i]
    a.insert(i, 5); a.append(a.pop(j)); a.reverse(); a *= j
    a.remove(97); a.copy().clear()
""")
def test_a_bytearray_changes_as_in_python_and_its_copies_do_not(source):
    space = {}
    before = "a = bytearray(s); b = bytes(a), b'' + a, a[:]"
    exec(f"def change(s, t, i, j): {before}; {source}; return a, b, sum(a)", space)
    agree(space["change"], OCTETS)
