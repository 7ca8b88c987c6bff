import random
from collections import deque

import pytest

from brushfire import InvalidInput
from brushfire.course import poc_grid, poc_simpletest
from brushfire.course.poc_gol import GameOfLife
from brushfire.course.poc_grid import Grid
from brushfire.course.poc_queue import Queue
from brushfire.course.poc_stack import Stack
from brushfire.course.poc_string_sort import order_by_letter, string_sort
from brushfire.course.poc_wildfire import WildFire


def test_neighbours_come_in_the_courses_order_and_include_full_cells():
    grid = Grid(3, 4)
    grid.set_full(0, 1)
    sides = [(0, 1), (2, 1), (1, 0), (1, 2)]
    assert grid.four_neighbors(1, 1) == sides
    assert grid.eight_neighbors(1, 1) == [*sides, (0, 0), (0, 2), (2, 0), (2, 2)]
    assert grid.eight_neighbors(2, 3) == [(1, 3), (2, 2), (1, 2)]
    assert Grid(1, 1).eight_neighbors(0, 0) == []


def test_a_grid_is_a_list_of_separate_rows():
    grid = Grid(2, 3)
    grid.set_full(1, 2)
    grid.set_full(0, 0)
    grid.set_empty(0, 0)
    assert (grid.get_grid_height(), grid.get_grid_width()) == (2, 3)
    assert (grid._grid_height, grid._grid_width, grid._cells) == (2, 3, [[0, 0, 0], [0, 0, 1]])
    assert (poc_grid.EMPTY, poc_grid.FULL, grid.is_empty(1, 2)) == (0, 1, False)
    assert str(grid) == "[0, 0, 0]\n[0, 0, 1]\n"


def test_a_point_gives_a_whole_row_and_column():
    assert repr(Grid(9, 9).get_index((25.5, 70), 10.0)) == "(7, 2)"


def test_a_subclass_may_clear_itself_by_calling_its_constructor():
    class Mine(Grid):
        def __init__(self):
            Grid.__init__(self, 1, 2)

        def clear(self):
            self.__init__()

    mine = Mine()
    mine.set_full(0, 0)
    mine.clear()
    assert mine._cells == [[0, 0]]


def test_a_negative_side_is_refused():
    with pytest.raises(InvalidInput, match="-1 × 3"):
        Grid(-1, 3)


@pytest.mark.parametrize(
    ("kind", "put", "take", "models_take"),
    [(Queue, "enqueue", "dequeue", "popleft"), (Stack, "push", "pop", "pop")],
)
def test_queues_and_stacks_agree_with_a_deque(kind, put, take, models_take):
    chance, ours, model = random.Random(1), kind(), deque()
    for item in range(600):
        roll = chance.random()
        if roll < 0.02:
            ours.clear()
            model.clear()
        elif roll < 0.55:
            getattr(ours, put)(item)
            model.append(item)
        elif model:
            assert getattr(ours, take)() == getattr(model, models_take)()
        else:
            with pytest.raises(IndexError, match="empty"):
                getattr(ours, take)()
        assert (len(ours), list(ours), str(ours)) == (len(model), list(model), str(list(model)))


def test_a_loop_over_a_queue_sees_what_it_enqueues():
    line = Queue()
    line.enqueue(3)
    for number in line:
        if number:
            line.enqueue(number - 1)
    assert list(line) == [3, 2, 1, 0]


def test_a_suite_prints_only_failures(capsys):
    suite = poc_simpletest.TestSuite()
    suite.run_test([1], [1], "same")
    suite.run_test([1], (1,), "Test 2:")
    suite.report_results()
    printed = "Test 2: Computed: [1] Expected: (1,)\nRan 2 tests. 1 failures.\n"
    assert (capsys.readouterr().out, suite.total_tests, suite.failures) == (printed, 2, 1)


def burning_order(fire):
    fire.set_full(0, 0)
    fire.enqueue_boundary(0, 0)
    order = []
    while fire.boundary_size():
        waiting = set(fire.fire_boundary())
        fire.update_boundary()
        order += waiting - set(fire.fire_boundary())
    return order


def test_fire_is_breadth_first_with_a_queue_and_depth_first_with_a_stack():
    rings = [(0, 0), (1, 0), (0, 1), (1, 1), (0, 2), (1, 2)]
    assert burning_order(WildFire(2, 3)) == burning_order(WildFire(2, 3, Queue())) == rings
    winding = [(0, 0), (0, 1), (0, 2), (1, 2), (1, 1), (1, 0)]
    assert burning_order(WildFire(2, 3, queue=Stack())) == winding


def test_fires_share_nothing_and_enqueueing_burns_nothing():
    first, second = WildFire(2, 2), WildFire(2, 2)
    first.enqueue_boundary(1, 1)
    assert (first.is_empty(1, 1), first.boundary_size(), second.boundary_size()) == (True, 1, 0)
    first.update_boundary()
    assert first.dequeue_boundary() == (0, 1)
    first.clear()
    assert (first.boundary_size(), str(first)) == (0, str(second))


def test_a_glider_glides_and_becomes_a_block_at_the_dead_edge():
    def alive():
        return {(r, c) for r in range(6) for c in range(6) if not life.is_empty(r, c)}

    glider, life = {(0, 1), (1, 2), (2, 0), (2, 1), (2, 2)}, GameOfLife(height=6, width=6)
    for cell in glider:
        life.set_full(*cell)
    assert (life.update_cell(1, 0), life.update_cell(0, 1), alive()) == (1, 0, glider)
    for _ in range(4):
        life.update_gol()
    assert alive() == {(row + 1, col + 1) for row, col in glider}
    for _ in range(20):
        life.update_gol()
    assert alive() == {(4, 4), (4, 5), (5, 4), (5, 5)}


def test_bucket_sort_agrees_with_sorted():
    chance = random.Random(2)
    for _ in range(200):
        words = ["".join(chance.choices("abZ é\0🔥", k=chance.randrange(5))) for _ in range(9)]
        assert string_sort(words) == sorted(words)
        assert string_sort(words, 2) == sorted(words, key=lambda word: word[:2])
        assert order_by_letter(words, 1) == sorted(words, key=lambda word: word[1:2])
    assert string_sort([]) == []
