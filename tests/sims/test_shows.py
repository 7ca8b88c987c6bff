import io

import numpy as np
import pytest
from PIL import Image

import brushfire as bf
from brushfire.sims import Balls, Life, Pursuit, Wildfire, record, repeat


def yard(**rules):
    return bf.Grid(walls=np.zeros((6, 9)), **rules)


@pytest.mark.parametrize(
    ("model", "ticks"),
    [
        (lambda: Life(["OOO"]), 20),
        (lambda: Balls(5, seed=1), 20),
        (lambda: Wildfire(yard(), (0, 0)), 14),
        (lambda: Pursuit(yard(), 3, 1, seed=1), 20),
    ],
)
def test_every_model_can_be_recorded_to_its_end(tmp_path, model, ticks):
    record(running := model(), tmp_path / "run.gif", 20, every=2, pixels=90)
    with Image.open(tmp_path / "run.gif") as gif:
        assert (running.tick, gif.n_frames) == (ticks, ticks // 2 + 1)


@pytest.mark.parametrize(
    "begin",
    [
        lambda: Life(["OOO"]),
        lambda: Balls(5, seed=1),
        lambda: Wildfire(yard(), (0, 0)),
        lambda: Pursuit(yard(), 3, 1, seed=1),
    ],
)
def test_every_model_draws_its_current_tick_in_a_notebook(tmp_path, begin):
    first = (model := begin())._repr_png_()
    assert model.tick == 0
    model.step(1)
    record(begin(), tmp_path / "tick.png", 1, pixels=480)
    assert first != model._repr_png_() == (tmp_path / "tick.png").read_bytes()
    assert 240 < max(Image.open(io.BytesIO(first)).size) <= 480


def test_statistics_are_those_of_the_runs_one_by_one():
    def begin(seed):
        return Balls(20, seed=seed)

    alone = [begin(seed) for seed in range(5, 12)]
    for balls in alone:
        balls.step(30)
    found = repeat(begin, 7, steps=30, seed=5, threads=2)
    for name in ("collisions", "energy"):
        values = [getattr(balls, name) for balls in alone]
        wanted = np.mean(values), np.std(values, ddof=1), min(values), max(values), 7
        assert tuple(found[name].values()) == pytest.approx(wanted)


@pytest.mark.parametrize("wrap", [(True, False), (False, True)])
def test_models_wrap_each_axis_as_the_grid_does(wrap):
    grid = yard(wrap=wrap)
    fire = Wildfire(grid, (0, 0))
    fire.run()
    assert np.array_equal(fire.arrival, bf.distance_field(grid, (0, 0)).distances)
    chase = Pursuit(grid, [(5, 8)], [(0, 0)], human_speed=0, catch="die", seed=1)
    chase.run(99)
    assert chase.ended == fire.arrival[5, 8]


def test_zombies_cross_free_ground():
    grid = bf.Grid(cost=[[1, 0, 0, 0, 1]], zero="free")
    chase = Pursuit(grid, [(0, 4)], [(0, 0)], human_speed=0, catch="die")
    chase.run(9)
    assert chase.caught == 1
