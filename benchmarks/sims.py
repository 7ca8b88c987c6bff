"""Simulations: ticks of a pursuit and of balls here, then Life and colliding pairs."""

import math
import zlib
from collections.abc import Iterator

import numpy as np

import brushfire as bf
from benchmarks import sims_life
from benchmarks.harness import Measurement, Work, agree, measure
from benchmarks.table import Row, speedup

SIDE, WALLS, HUMANS, ZOMBIES = 1024, 0.2, 100_000, 1_000
TICKS = 40
BALLS = 1_000_000
MOST_GROWTH = 2  # times what is linear: larger work fits the caches less well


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


def ball_tick(count: int, fastest: float = 0) -> Work:
    """Time a tick of balls that are listed in no order. The answer is its number of meetings."""
    side = math.sqrt(count * math.pi / sims_life.COVER)
    scattered = bf.sims.Balls(count, box=(side, side), seed=1)
    scattered.step()  # they begin on a lattice
    order = np.random.default_rng(1).permutation(count)
    velocities = scattered.velocities[order]
    velocities[0] += 0.6 * fastest, 0.8 * fastest
    balls = bf.sims.Balls.from_arrays(scattered.positions[order], velocities, box=(side, side))
    return Work(balls.step, lambda _: balls.collisions, varies=True)


def ball_flight(distance: float, count: int) -> Work:
    """Time a tick in which one ball runs up and down a clear lane beside a crowd at rest."""
    crowd = bf.sims.Balls(count, speed=0, seed=1)
    height, width = crowd.box
    balls = bf.sims.Balls.from_arrays(crowd.positions, crowd.velocities, box=(height, width + 3))
    balls.add((1, width + 2), (distance, 0))
    return Work(balls.step, lambda _: balls.collisions)


def ball_cradle(gap: float, count: int) -> Work:
    """Time a tick of a row of balls, each `gap` from the next."""
    centres = np.stack([np.full(count, 2.0), 1 + (2 + gap) * np.arange(count)], axis=1)
    velocities = np.random.default_rng(1).normal(size=(count, 2)) * (0, 1)
    balls = bf.sims.Balls.from_arrays(centres, velocities, box=(4, (2 + gap) * count))
    return Work(balls.step, lambda _: balls.collisions)


def _growth(work: str, more: Measurement, against: str, less: Measurement, factor: float) -> Row:
    growth, most = more.warm / less.warm, MOST_GROWTH * factor
    result, target = f"{growth:.1f}× the time", f"at most {most:.0f}×"
    return Row(work, more, result, target, growth <= most, against, less)


def ball_rows(count: int = BALLS) -> Iterator[Row]:
    fewer, few = count // 10, count // 100
    usual = measure(ball_tick, count)
    work = f"A tick of {count:,} balls, with every meeting"
    yield _growth(work, usual, f"{fewer:,} balls", measure(ball_tick, fewer), 10)
    struck = measure(ball_tick, count, 1000)
    yield _growth("The same, with one ball at speed 1,000", struck, "without it", usual, 1)

    far, near = (measure(ball_flight, distance, few) for distance in (10 * count, count))
    work = f"A tick in which one ball flies {10 * count:,} radii past {few:,} others"
    yield _growth(work, far, f"{count:,} radii", near, 10)

    tight, loose = (measure(ball_cradle, gap, few) for gap in (0.003, 0.03))
    work = f"A tick of {few:,} balls in a row, with {tight.answer:,} meetings"
    yield _growth(work, tight, f"{loose.answer:,} meetings", loose, tight.answer / loose.answer)


def rows() -> Iterator[Row]:
    yield from pursuit_rows()
    yield from ball_rows()
    yield from sims_life.rows()
