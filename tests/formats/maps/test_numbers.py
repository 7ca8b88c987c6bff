import io
import random
import re

import numpy as np
import pytest

import brushfire as bf
from brushfire.formats import parse_grid
from brushfire.formats.maps import source, table
from tests.formats.maps.samples import FLOOR, ROOM, costs, npy_bytes, picture


def read(text, **options):
    return parse_grid(text.encode(), "map.csv", **options)


@pytest.mark.parametrize(
    "text",
    [
        "2,0,1.5\n1,10,3",
        "2;0;1,5\n1;10;3",
        "2\t0\t1.5\n1\t10\t3",
        "2, 0, 1.5\n1, 10, 3",
        "  2   0 1.5\n  1  10   3",
        '"2","0","1,5"\n"1","10","3"',
        "2,0,1.5,\n1,10,3,",
        "2,inf,1.5\n\n1,1e1,3",
        "2,#,1.5\n.,10,3",
        "sep=;\n2;0;1.5\n1;10;3",
        "# made by hand, today\n2,0,1.5\n1,10,3\n,,",
        "Ground floor,,\n,,\n2,0,1.5\n1,10,3",
        "A,B,C\n2,0,1.5\n1,10,3",
        ",0,1,2\n0,2,0,1.5\n1,1,10,3",
        '"","V1","V2","V3"\n"1",2,0,1.5\n"2",1,10,3',
    ],
)
def test_a_table_of_costs_is_read_as_programs_and_people_save_it(text):
    assert costs(read(text)) == [[2, 0, 1.5], [1, 10, 3]]


def test_random_tables_and_arrays_come_back_as_they_were_written(monkeypatch):
    monkeypatch.setattr(source, "_BAND_CELLS", 8)
    rng = np.random.default_rng(2)
    for _ in range(150):
        choices = [0, 1, 2, 9, 300, 0.25, 1e-9, 2**31][: rng.integers(3, 9)]
        sheet = rng.choice(choices, rng.integers(2, 7, 2))
        sheet[0, 0] = 7
        separator = rng.choice(list(",;\t "))
        text = "\n".join(separator.join(f"{value:.12g}" for value in row) for row in sheet)
        assert costs(read(text)) == sheet.tolist()
        assert costs(parse_grid(npy_bytes(sheet), "a")) == sheet.tolist()


@pytest.mark.parametrize(
    "data",
    [b"0,1\n1,1", b"0.0;1.0\n1.0;0.0", b"TRUE,FALSE\nTRUE,TRUE", b"1,,1\n1,1,1", npy_bytes(FLOOR)],
    ids=range(5),
)
def test_zeros_and_ones_are_ambiguous_until_the_wall_is_named(data):
    with pytest.raises(bf.InvalidInput, match=r"only 0 and 1.*--walls 1"):
        parse_grid(data, "a")
    assert 0 < parse_grid(data, "a", walls=1).passable.mean() < 1


@pytest.mark.parametrize(
    "text",
    [
        '"1,200",0.5\n2,3',
        "1.200;0,5\n2;3",
        "1,200.0\t0.5\n2\t3",
        "1\xa0200;0,5\n2;3",
        "1200;0.5\n2;3",
    ],
)
def test_the_numbers_show_which_mark_parts_thousands(text):
    assert costs(read(text)) == [[1200, 0.5], [2, 3]]


@pytest.mark.parametrize(
    ("text", "grouping"), [('2,3\n"1,200",4', ","), ("2;3\n1.200;4", "."), ("2;3\n1,200;4", ",")]
)
def test_a_mark_that_could_be_either_needs_the_decimal_option(text, grouping):
    with pytest.raises(bf.InvalidInput, match=r"line 2: 1.200 could have decimals.*--decimal"):
        read(text)
    assert costs(read(text, decimal=grouping))[1] == [1.2, 4]
    assert costs(read(text, decimal=".,".replace(grouping, "")))[1] == [1200, 4]


def test_one_column_is_a_table_only_by_its_name():
    assert costs(read("12\n1.5\n")) == [[12], [1.5]]
    assert costs(parse_grid(b"12\n1.5\n", "map.txt")) == [[1, 2, 1], [1, 1, 5]]


def test_what_numpy_saves_as_text_is_read_at_any_width():
    for width in range(60, 110, 3):
        file = io.BytesIO()
        np.savetxt(file, np.full((45, width), 2.5), header="floor costs")
        assert parse_grid(file.getvalue(), "a.txt").shape == (45, width)


def test_several_numbers_can_be_walls():
    assert picture(read("0,100,-1\nnan,0,0", walls="100,-1,nan")) == [".##", "#.."]
    assert costs(read("0,5,-1\n9,0,0", walls=[-1, 9])) == [[1, 5, 0], [0, 1, 1]]


def test_a_maze_drawn_in_a_spreadsheet_has_empty_cells_for_floor():
    grid = read("X,X,X\nS,,X\n,,\nX,G\n", walls="X")
    assert picture(grid) == ["###", "..#", "...", "#.."]
    assert dict(grid.marks) == {"S": [(1, 0)], "G": [(3, 1)]}


def test_a_first_row_that_counts_up_needs_the_header_option():
    with pytest.raises(bf.InvalidInput, match=r"line 1: .*--header.*--no-header"):
        read("0,1,2\n3,0,3")
    assert costs(read("0,1,2\n3,0,3", header=True)) == [[3, 0, 3]]
    assert costs(read("0,1,2\n3,0,3", header=False)) == [[0, 1, 2], [3, 0, 3]]


BODY = [[5, 3, 8], [2, 9, 4], [7, 2, 6]]


def labelled(top, left=None, separator=","):
    rows = [[*([left[row]] if left else ()), *map(str, cells)] for row, cells in enumerate(BODY)]
    return "\n".join([top, *map(separator.join, rows)]).strip("\n")


@pytest.mark.parametrize(
    "text",
    [
        labelled("y,0,1,2", "012"),
        labelled("row,A,B,C", "123"),
        labelled("Unnamed: 0,north,mid,south", "012"),
        labelled("street,1st,2nd,3rd", ["Elm", "Oak", "Ash"]),
        labelled(",0,1,2", ["10", "4", "7"]),
        labelled(",1,2,3", "123"),
        labelled(",1,2,3", "abc"),
        labelled(",aa,bb,cc", ["2024-01-01", "2024-01-02", "2024-01-03"]),
        labelled('"V1","V2","V3"', ['"1"', '"2"', '"3"']),
        labelled('"V1" "V2" "V3"', ['"1"', '"2"', '"3"'], " "),
        labelled('"V1" "V2" "V3"', None, " "),
        labelled("V1\tV2\tV3", "123", "\t"),
        labelled(",Yard,"),
        labelled("# the yard, by night"),
    ],
)
def test_the_labels_of_pandas_r_and_spreadsheets_are_not_costs(text):
    assert costs(read(text)) == BODY


@pytest.mark.parametrize(
    ("text", "option"),
    [
        (labelled("1,2,3"), "header"),
        (labelled('"1","2","3"'), "header"),
        (labelled("0.0,1.0,2.0"), "header"),
        (labelled("wall,wall,wall"), "header"),
        (labelled("cost,cost,cost"), "header"),
        (labelled("#DIV/0!,#DIV/0!,#REF!"), "header"),
        (labelled("#DIV/0!,,"), "header"),
        (labelled("water,lava,ice"), "header"),
        (labelled("S,rock,G"), "header"),
        (labelled(",1,2,3", "852"), "header"),
        (labelled("", "012"), "index"),
        (labelled("", ["Elm", "Oak", "Ash"]), "index"),
        (labelled("plot,c0,c1,c2", ["101", "40", "7"]), "index"),
        (labelled("plot,north,mid,south", "312"), "index"),
        (labelled("year,north,mid,south", ["2000", "2010", "2020"]), "index"),
        (labelled("id,north,mid,south", "852"), "index"),
        (labelled(",A,B,C", "775"), "index"),
        (labelled(",,A,B,C", ["1,1", "1,2", "2,1"]), "index"),
    ],
)
def test_what_could_be_labels_or_cells_is_refused_until_an_option_says(text, option):
    with pytest.raises(bf.InvalidInput, match=f"{option}=True.*{option}=False"):
        read(text)
    assert costs(read(text, **{option: True})) == BODY


def test_a_row_or_a_column_that_is_said_to_be_cells_is_kept():
    assert costs(read(labelled("1,2,3"), header=False)) == [[1, 2, 3], *BODY]
    assert costs(read(labelled("", "012"), index=False))[2] == [2, 7, 2, 6]
    assert read("0,1,2\n1,2,3\n2,3,4", header=False).shape == (3, 3)
    with pytest.raises(bf.InvalidInput, match="line 1, column 1: 'tree' is not a number"):
        read(labelled("tree,rock,bush"), header=False)


def test_years_could_be_names_but_a_slope_is_costs():
    with pytest.raises(bf.InvalidInput, match="--header"):
        read("2019,2020,2021,2022,2023\n5,3,8,2,2")
    assert read("2,3,4,5,6\n3,4,5,6,7").shape == (2, 5)


@pytest.mark.parametrize("word", ["wall", "Stone", "#DIV/0!", "#WERT!", "#NV", "Err:502"])
def test_a_word_can_be_named_as_a_wall_and_is_never_a_comment(word):
    text = f"{word},{word},{word}\nS,3,4\n{word},{word},2\n5,2,2"
    assert picture(read(text, walls=word)) == ["###", "...", "##.", "..."]
    with pytest.raises(bf.InvalidInput, match=r"line 2, column 1: .*is not a number.*--walls"):
        read(text.partition("\n")[2])


def test_any_jumble_of_labels_and_cells_is_read_or_refused():
    rng, refused = random.Random(1), 0
    cells = ["", "1", "2", "0", "wall", "#", "S", "y", "A", "B", "C", "NA", "#REF!", '"', "# to do"]
    for _ in range(1000):
        rows = [rng.choices(cells, k=rng.randint(1, 4)) for _ in range(rng.randint(1, 3))]
        header, index = rng.choices([None, True, False], k=2)
        text = "\n".join(map(rng.choice(",;\t ").join, rows))
        try:
            read(text, format="csv", header=header, index=index, walls=rng.choice([None, "nan"]))
        except bf.InvalidInput:
            refused += 1
    assert 0 < refused < 1000


def test_a_sheet_may_be_all_words():
    assert picture(read("wall,floor\nfloor,floor", walls="wall", floor="floor")) == ["#.", ".."]


def test_totals_are_not_costs():
    with pytest.raises(bf.InvalidInput, match="'Total' is no part of a map"):
        read("aa,bb,Total\n5,3,8\n2,2,4")
    with pytest.raises(bf.InvalidInput, match="'All' is no part of a map"):
        read(",aa,bb\nxx,3,8\nAll,3,8")


@pytest.mark.parametrize("separator", ",;\t")
def test_empty_rows_at_the_edges_are_floor_in_a_sheet_that_draws_only_walls(separator):
    grid = read(",,,,\n,S,#,G,\n,,,,\n".replace(",", separator))
    assert (picture(grid), grid.marks["G"]) == ([".....", "..#..", "....."], [(1, 3)])
    assert picture(read(",,\n.,#,.\n,,\n".replace(",", separator))) == [".#."]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("2,0,1\n2,0", "line 2, column 3: this cell is empty"),
        ("2,0,1\n\n2,,1", "line 3, column 2: this cell is empty"),
        ("A,B,C\n2,0,\n2,1,", "line 2, column 3: this cell is empty"),
        ("2,0\n2,0,1", "line 1, column 3: this cell is empty"),
        ("2,0,1\n2,1,wall", "line 2, column 3: 'wall' is not a number"),
        ("2,0,1\n2,X,1", "line 2, column 2: unknown character 'X'"),
        ("2,0,1\n2,-1,1", "line 2, column 2: -1 cannot be a cost.*--walls '-1'"),
        ("2,0,1\nnan,1,1", "line 2, column 1: nan cannot be a cost"),
        ("name,age\nann,bob", "no rows of numbers"),
    ],
)
def test_a_bad_cell_is_reported_with_its_place(text, message):
    with pytest.raises(bf.InvalidInput, match=message):
        read(text)


@pytest.mark.parametrize("dtype", ["?", "u1", "i1", ">i4", "i8", "f2", ">f8"])
@pytest.mark.parametrize("order", "CF")
def test_an_array_of_any_type_and_order_is_read(dtype, order):
    array = np.array(FLOOR, dtype, order=order)
    assert picture(parse_grid(npy_bytes(array), "a", walls=0)) == ROOM
    assert picture(parse_grid(npy_bytes(np.array(~FLOOR, dtype)), "a", walls=True)) == ROOM


def test_an_array_of_three_dimensions_has_six_moves_unless_told_otherwise():
    data = npy_bytes(np.zeros((2, 3, 4)))
    assert parse_grid(data, "a", walls=1).moves == 6
    assert parse_grid(data, "a", walls=1, moves=26).moves == 26


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (npy_bytes(np.array([[None]])), "not object"),
        (npy_bytes(np.ones((2, 2), complex)), "not complex128"),
        (npy_bytes(np.ones(4)), r"not shape \(4,\)"),
        (npy_bytes(np.ones((0, 4))), "has no cells"),
        (npy_bytes(np.array([[2, 3], [-4, 1]])), r"at \(1, 0\), -4 cannot be a cost"),
        (npy_bytes(FLOOR)[:-1], "15 cells, and there are 14"),
        (npy_bytes(FLOOR)[:30], "not a sound .npy file"),
    ],
    ids=range(7),
)
def test_a_bad_array_is_explained(data, message):
    with pytest.raises(bf.InvalidInput, match=message):
        parse_grid(data, "a")


@pytest.mark.parametrize("header", [False, None])
@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("NA,NA,NA\n1,5,3\n2,2,4", ["###", "...", "..."]),
        (",,\n1,5,3\n2,2,4", ["###", "...", "..."]),
        ("1,5,\n2,2,\n3,4,", ["..#", "..#", "..#"]),
        ('"1";"5";""\n2;#N/A;\n;;', ["..#", ".##", "###"]),
        ("\t7\t3\n\t5\t\nnan\t2\t4", ["#..", "#.#", "#.."]),
        ("Yard,,\n,,\n1,,3", [".#."]),
        ("Yard,,\n,,\nab,cd,ef\n,,\n1,,3", ["###", ".#."]),
        (",1,2\n7,5,3\n2,2,4", ["#..", "...", "..."]),
        ("\t\t\n1\t5\t\n2\t2\t\n\t\t\n", ["###", "..#", "..#", "###"]),
    ],
)
def test_with_nan_for_walls_empty_and_missing_cells_are_walls_anywhere(text, rows, header):
    assert picture(read(text, walls="nan", header=header)) == rows


def test_labels_from_pandas_are_dropped_round_missing_cells():
    assert costs(read(",0,1,2\n0,,,\n1,2,,3\n", walls="nan")) == [[0, 0, 0], [2, 0, 3]]


def test_a_row_of_missing_values_is_never_taken_for_names():
    with pytest.raises(bf.InvalidInput, match=r"line 1, column 1: .*--walls nan"):
        read("NA,NA,NA\n1,5,3\n2,2,4")
    assert costs(read("EU,NA,AS\n1,5,3")) == [[1, 5, 3]]


@pytest.mark.parametrize("walls", ["light", "one", "walls=1", "X", 2])
def test_walls_that_name_neither_0_nor_1_are_an_error(walls):
    with pytest.raises(bf.InvalidInput, match="--walls 1"):
        read("0,1\n1,0", walls=walls)


@pytest.mark.parametrize("no_data", [np.finfo("f4").min, np.float32(-3.4e38), np.float32(-0.1)])
def test_the_hint_for_no_data_can_be_followed(no_data):
    data = npy_bytes(np.array([[2, no_data]], "f4"))
    with pytest.raises(bf.InvalidInput) as refusal:
        parse_grid(data, "a")
    for walls in (re.search("walls='(.*?)'", str(refusal.value))[1], f"{no_data:g}"):
        assert costs(parse_grid(data, "a", walls=walls)) == [[2, 0]]


def test_in_tileds_csv_minus_one_is_floor():
    text = "-1,0,-1\n17,-1,-2147483631\n"
    with pytest.raises(bf.InvalidInput, match="--floor '-1'"):
        read(text)
    assert picture(read(text, floor=-1)) == picture(read(text, floor="-1")) == [".#.", "#.#"]
    assert costs(read("0,4,9", floor=0)) == [[1, 4, 9]]
    assert costs(read("-1,4,9", floor=-1, walls=9)) == [[1, 4, 0]]


@pytest.mark.parametrize("data", [b"0,1,3", b"013", npy_bytes(np.array([[0, 1, 3]]))], ids=range(3))
def test_zero_can_be_free_ground(data):
    assert bf.distance_field(parse_grid(data, "a", zero="free"), (0, 2))[0, 0] == 1
    assert picture(parse_grid(data, "a", zero="wall")) == ["#.."]


def test_long_rows_are_read_in_pieces(monkeypatch):
    monkeypatch.setattr(table, "_PIECE", 7)
    numbers = np.random.default_rng(3).choice([0, 2, 1.5, 300], (3, 40))
    for separator, form, mark in ((",", "{}", "."), (" ", " {}", "."), (",", '"{}"', ",")):
        rows = [separator.join(map(form.format, row)).replace(".", mark) for row in numbers]
        assert costs(read("\n".join(rows))) == numbers.tolist()
    with pytest.raises(bf.InvalidInput, match="line 2, column 31: 'what'"):
        read("2," * 39 + "2\n" + "2," * 30 + "what" + ",2" * 9)
