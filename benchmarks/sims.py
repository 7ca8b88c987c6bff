"""Simulations: a pursuit tick here, then Life and balls."""

import zlib
from collections.abc import Iterator

import numpy as np

import brushfire as bf
from benchmarks import sims_life
from benchmarks.harness import Work, agree, measure
from benchmarks.table import Row, speedup

SIDE, WALLS, HUMANS, ZOMBIES = 1024, 0.2, 100_000, 1_000
TICKS = 40


def _world(side: int, humans: int, zombies: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    random = np.random.default_rng(1)
    passable = random.random((side, side)) >= WALLS
    cells = random.choice(np.argwhere(passable), humans + zombies, replace=False)
    return passable, cells[:humans], cells[humans:]


def _fingerprint(fields: list[np.ndarray]) -> list[int]:
    return [zlib.crc32(np.ascontiguousarray(field, np.int32)) for field in fields]


def our_ticks(side: int, humans: int, zombies: int, threads: int) -> Work:
    """Time the ticks of one chase. The answer is the two fields that it starts with."""
    passable, *crowds = _world(side, humans, zombies)
    grid = bf.Grid(passable=passable)

    def first_fields(_: None) -> list[int]:
        fresh = bf.sims.Pursuit(grid, *crowds)
        return _fingerprint([fresh.human_field().distances, fresh.zombie_field().distances])

    chase = bf.sims.Pursuit(grid, *crowds, seed=1, threads=threads)
    return Work(chase.step, first_fields, repeats=TICKS, varies=True)


def tcod_fields(side: int, humans: int, zombies: int) -> Work:
    import tcod.path

    passable, *crowds = _world(side, humans, zombies)
    cost = passable.astype(np.int8)

    def fields() -> list[np.ndarray]:
        results = []
        for cells in crowds:
            distances = tcod.path.maxarray(cost.shape, np.int32)
            distances[cells[:, 0], cells[:, 1]] = 0
            results.append(tcod.path.dijkstra2d(distances, cost, 1, None, out=distances))
        return results

    return Work(fields, _fingerprint)


def pursuit_rows(side: int = SIDE, humans: int = HUMANS, zombies: int = ZOMBIES) -> Iterator[Row]:
    work = (
        f"A whole pursuit tick: {side}², {WALLS:.0%} walls, {humans:,} humans, {zombies:,} zombies"
    )
    ours = measure(our_ticks, side, humans, zombies, 1)
    theirs = measure(tcod_fields, side, humans, zombies)
    agree(work, *(each.answer for each in (ours, theirs) if each))
    yield speedup(f"{work}, one thread", ours, "only the two fields, by tcod", theirs, 15)


def rows() -> Iterator[Row]:
    yield from pursuit_rows()
    yield from sims_life.rows()
