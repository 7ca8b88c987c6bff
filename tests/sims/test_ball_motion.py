import math
import threading

import numpy as np
import pytest

from brushfire.sims import Balls, colliding_pairs, repeat
from brushfire.sims.balls import events, ticks
from brushfire.sims.balls.pairs import METHODS
from tests import naive


def run_soundly(balls, steps):
    """Step, and check after each tick that the balls are apart, in the box, and as energetic."""
    energy, radius = balls.energy, balls.radius
    for _ in range(steps):
        balls.step()
        assert len(colliding_pairs(balls.positions, radius * (1 - 2e-9))) == 0
        assert (balls.positions >= radius).all()
        assert (balls.positions <= np.subtract(balls.box, radius)).all()
        assert balls.energy == pytest.approx(energy, rel=1e-11)


def state(balls):
    return balls.positions.tolist(), balls.velocities.tolist(), balls.collisions


def assert_agrees_with_the_oracle(balls, steps):
    centres, velocities, bounces = naive.bounce_discs(
        *state(balls)[:2], balls.radius, balls.box, steps
    )
    speed = abs(balls.velocities).max()
    balls.step(steps)
    assert balls.collisions == bounces > 0
    assert balls.positions == pytest.approx(np.array(centres), abs=1e-5 * balls.radius)
    assert balls.velocities == pytest.approx(np.array(velocities), abs=1e-5 * speed)


@pytest.fixture
def effort(monkeypatch):
    """A list of the looks ahead and pair tests that each batch of a tick makes."""
    work, spent = events.work, []

    def counted(*arguments):
        outcome = work(*arguments)
        spent.append(sum(outcome[-2:]))
        return outcome

    monkeypatch.setattr(events, "work", counted)
    return spent


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("count", "radius", "box", "speed", "steps"),
    [
        (20, 1, (14, 18), 0.25, 16),
        (20, 1, (14, 18), 4, 1),
        (20, 1, (30, 40), 1, 25),
        (12, 1, (90, 70), 150, 1),
        (6, 1, (2.5, 40), 10, 2),
        (15, 1e-6, (2e-5, 3e-5), 1e-5, 2),
    ],
)
def test_a_run_agrees_with_the_oracle(count, radius, box, speed, steps, seed):
    balls = Balls(count, radius=radius, box=box, speed=speed, seed=seed)
    assert_agrees_with_the_oracle(balls, steps)


def test_one_fast_ball_among_slow_ones_agrees_with_the_oracle():
    slow = Balls(25, box=(40, 40), speed=0.01, seed=2)
    velocities = slow.velocities.copy()
    velocities[0] = 90, 70
    assert_agrees_with_the_oracle(Balls.from_arrays(slow.positions, velocities, box=slow.box), 1)


@pytest.mark.parametrize("speed", [0.25, 1, 17, 1e4, 1e9])
@pytest.mark.parametrize("offset", [0, 1, 1.9, 1.999999, 2, 2.000001])
def test_balls_on_a_course_to_meet_do_so_however_slight_the_graze(speed, offset):
    side, away = 100 + 40 * speed, 3 + 0.37 * speed
    centres = [(5, side / 2 - away), (5 + offset, side / 2 + away)]
    balls = Balls.from_arrays(centres, [(0, speed), (0, -speed)], box=(side, side))
    balls.step(math.ceil(away / speed) + 1)
    assert balls.collisions == (offset < 2)
    turn = 2 * math.acos(min(offset / 2, 1))
    expected = math.sin(turn), -math.cos(turn)
    assert balls.velocities[1] / speed == pytest.approx(expected, abs=1e-5)


def test_a_meeting_after_a_wall_and_another_ball_is_found_in_the_same_tick():
    centres = [(5, 11), (5, 33), (5, 55)]
    balls = Balls.from_arrays(centres, [(0, -80), (0, 0), (0, 0)], box=(10, 100))
    balls.step()
    assert state(balls) == ([[5, 31], [5, 53], [5, 75]], [[0, 0], [0, 0], [0, 80]], 2)


def test_a_blow_passes_through_a_long_row_of_touching_balls_and_back_off_a_wall():
    centres = [(5, 1 + 2 * at) for at in range(100)] + [(5, 201.5)]
    balls = Balls.from_arrays(centres, [(0, 0)] * 100 + [(0, -1)], box=(10, 203))
    balls.step()
    assert state(balls) == ([list(each) for each in centres], [[0, 0]] * 100 + [[0, 1]], 200)


def test_a_touching_rack_keeps_its_momentum():
    rack = [(50 + 2 * at - row, 50 + 3**0.5 * row) for row in range(6) for at in range(row + 1)]
    balls = Balls.from_arrays([(50, 45), *rack], [(0, 9)] + [(0, 0)] * 21, box=(100, 100))
    run_soundly(balls, 2)
    assert balls.collisions >= 21
    assert balls.velocities.sum(axis=0) == pytest.approx([0, 9])


@pytest.mark.parametrize(("count", "box"), [(30, (13, 15)), (30, (60, 60)), (12, (6, 8))])
def test_neither_the_method_nor_the_batches_change_a_run(count, box, monkeypatch):
    def run(method):
        balls = Balls(count, box=box, speed=2.5, seed=1, method=method)
        run_soundly(balls, 4)
        return state(balls)

    monkeypatch.setattr(ticks, "_FIT_IN_CACHE", 20)
    expected = run("all-pairs")
    assert run("buckets") == expected
    monkeypatch.setattr(ticks, "_TESTS_A_CALL", 100)
    assert run("buckets") == expected


def test_squares_may_shrink_in_the_middle_of_a_tick(monkeypatch):
    monkeypatch.setattr(ticks, "_TESTS_A_CALL", 300)
    monkeypatch.setattr(ticks, "_CROWDED", 12)
    work, batches = events.work, []
    monkeypatch.setattr(events, "work", lambda *given: batches.append(given) or work(*given))
    random = np.random.default_rng(0)
    starts = random.random((30, 2)) * 1000
    moves = 2 * (500 + random.random((30, 2)) * 20 - starts)
    assert_agrees_with_the_oracle(Balls.from_arrays(starts, moves, box=(1000, 1000)), 1)
    assert any(now > 0 and filed == 0 for *_, now, filed, _ in batches)


def test_a_copy_goes_on_as_the_original_does():
    balls = Balls(20, box=(14, 18), speed=1, seed=3)
    balls.step(5)
    copy = Balls.from_arrays(balls.positions, balls.velocities, box=balls.box)
    balls.step(20)
    copy.step(20)
    assert state(copy)[:2] == state(balls)[:2]


@pytest.mark.parametrize("spare", [0, 1e-12, 1e-6])
@pytest.mark.parametrize("radius", [1, 0.3])
def test_balls_in_a_packed_box_stay_where_they_are(radius, spare):
    balls = Balls(12, radius=radius, box=(6 * radius + spare, 8 * radius + spare), seed=1)
    before = balls.positions
    run_soundly(balls, 2)
    assert balls.positions == pytest.approx(before, abs=1e-5)


def test_a_row_from_wall_to_wall_slides_along_them():
    balls = Balls.from_arrays([(5, 1), (5, 3), (5, 5)], [(1, 0.5), (1, 0), (1, -2)], box=(50, 6))
    run_soundly(balls, 3)
    assert balls.positions.tolist() == [[8, 1], [8, 3], [8, 5]]


def test_a_jam_from_corner_to_corner_ends():
    centres = 1 + np.outer(range(4), (1.2, 1.6))
    balls = Balls.from_arrays(centres, [(0.3, 0.4)] * 4, box=tuple(centres[-1] + 1))
    run_soundly(balls, 2)
    assert balls.positions == pytest.approx(centres)


def test_balls_run_along_a_channel_that_only_just_takes_them():
    balls = Balls.from_arrays([(1, 2), (1, 8)], [(1, 1), (-1, 0)], box=(2 + 1e-12, 20))
    run_soundly(balls, 6)
    assert balls.positions[:, 1] == pytest.approx([6, 10])


@pytest.mark.parametrize("place", [(10, 10), (1, 10), (1, 1), (19, 19)])
@pytest.mark.parametrize("velocity", [(0, 0), (0.1, 0.2)])
def test_coincident_balls_part_in_the_first_tick(place, velocity):
    run_soundly(Balls.from_arrays([place] * 4, [velocity] * 4, box=(20, 20)), 1)


@pytest.mark.parametrize(("count", "box"), [(12, (6, 8)), (11, (7, 9)), (9, (2.5, 18))])
def test_overlapping_balls_part_even_where_they_fill_the_box(count, box):
    random = np.random.default_rng(count)
    centres, velocities = random.random((2, count, 2))
    run_soundly(Balls.from_arrays(centres * box, velocities, box=box), 1)


@pytest.mark.native
def test_parting_a_great_heap_leaves_other_balls_alone():
    centres = [(100, 100)] * 2000 + [(400.3, 400.7)]
    balls = Balls.from_arrays(centres, np.zeros((2001, 2)), box=(500, 500))
    run_soundly(balls, 1)
    assert balls.positions[-1].tolist() == [400.3, 400.7]


def test_overlapping_balls_that_are_parting_do_not_bounce_back():
    balls = Balls.from_arrays([(5, 9.9), (5, 10.1)], [(0, -0.01), (0, 0.01)], box=(10, 20))
    balls.step(10)
    assert (balls.collisions, balls.velocities[:, 1].tolist()) == (0, [-0.01, 0.01])


def test_a_ball_in_a_wall_turns_once():
    balls = Balls.from_arrays([(0, 5)], [(-0.01, 0)], box=(10, 10))
    for tick in range(1, 10):
        balls.step()
        assert balls.positions[0, 0] == pytest.approx(1 + tick / 100)


def test_a_ball_faster_than_the_box_stays_inside():
    balls = Balls.from_arrays([(2, 2)], [(0, 1001)], box=(4, 4))
    balls.step()
    assert balls.positions[0] == pytest.approx([2, 3])


@pytest.mark.native
@pytest.mark.parametrize("method", METHODS)
def test_a_crowd_has_as_many_meetings_in_one_long_tick_as_in_many_short_ones(method):
    long, short = (Balls(2000, speed=speed, seed=1, method=method) for speed in (8, 0.5))
    run_soundly(long, 1)
    run_soundly(short, 16)
    assert long.collisions == short.collisions > 1000


@pytest.mark.native
def test_squares_that_share_buckets_lose_no_meeting():
    crowd = Balls(3000, speed=3, seed=2)
    fast, slow = (
        Balls.from_arrays(crowd.positions + 5e4, crowd.velocities, box=(1e6, 1e6), method=method)
        for method in METHODS
    )
    run_soundly(fast, 3)
    slow.step(3)
    assert state(fast) == state(slow)
    assert fast.collisions > 1000
    assert fast.velocities.sum(axis=0) == pytest.approx(crowd.velocities.sum(axis=0))


@pytest.mark.native
def test_one_fast_ball_costs_the_others_nothing(effort):
    slow = Balls(40_000, radius=0.01, box=(400, 400), speed=0.001, seed=1)
    velocities = slow.velocities.copy()
    velocities[0] = 300, 400
    balls = Balls.from_arrays(slow.positions, velocities, box=slow.box, radius=0.01)
    balls.step()
    assert balls.collisions > 0
    assert sum(effort) < 10 * balls.count


@pytest.mark.native
@pytest.mark.parametrize("flight", [0, 1e7])
def test_a_crowd_in_a_corner_of_a_vast_box_takes_linear_work(flight, effort):
    crowd = Balls(40_000, seed=1)
    balls = Balls.from_arrays(crowd.positions, crowd.velocities, box=(1e9, 1e9))
    balls.add((5e8, 5e8), (0, flight))
    balls.step()
    assert sum(effort) < 100 * balls.count + flight


def test_an_interruption_in_a_huge_tick_leaves_the_tick_before(monkeypatch):
    work = events.work

    def interrupted(*arguments):
        work(*arguments)
        raise KeyboardInterrupt

    monkeypatch.setattr(ticks, "_TESTS_A_CALL", 1000)
    monkeypatch.setattr(events, "work", interrupted)
    balls = Balls(5, speed=1e12, seed=1)
    before = state(balls)
    with pytest.raises(KeyboardInterrupt):
        balls.step()
    assert (balls.tick, state(balls)) == (0, before)


def test_an_interruption_stops_a_huge_tick_on_another_thread(monkeypatch):
    work, is_under_way = events.work, threading.Event()
    monkeypatch.setattr(ticks, "_TESTS_A_CALL", 1000)
    monkeypatch.setattr(events, "work", lambda *given: is_under_way.set() or work(*given))

    def begin(seed):
        if seed == 0:
            is_under_way.wait(10)
            raise KeyboardInterrupt
        return Balls(5, speed=1e12, seed=seed)

    with pytest.raises(KeyboardInterrupt):
        repeat(begin, 2, steps=1, seed=0, threads=2)
