"""Life against Golly's QuickLife, and colliding pairs against SciPy's k-d tree."""

import hashlib
import math
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.harness import Measurement, Work, agree, measure, measure_process
from benchmarks.table import Row, speedup

DENSITY = 0.35
COVER = 0.15  # the share of the square that the balls would cover, if none overlapped
MOST_GROWTH = 13


def rows(side: int = 2048, generations: int = 1000, count: int = 1_000_000) -> Iterator[Row]:
    from brushfire.formats.patterns import save_life
    from brushfire.sims import Life

    with tempfile.TemporaryDirectory() as folder:
        save_life(Life(_soup(side)), path := str(Path(folder, "soup.rle")))
        loaded, (whole, stepping) = measure(_loaded, path, generations), _golly(path, generations)
    ours = measure(_life, side, generations)
    work = f"Life: {generations:,} generations of a {side}² soup at {DENSITY:.0%}, open edges"
    agree(work, *(each.answer for each in (ours, loaded, whole) if each))
    yield speedup(work, ours, "bgolly QuickLife, less its start and reading", stepping, 3)
    yield speedup(
        "The same, loaded from RLE", loaded, "bgolly QuickLife, reading included", whole, 3
    )

    ours, theirs = measure(_buckets, count), measure(_tree, count)
    work = f"Colliding pairs among {count:,} balls"
    agree(work, *(each.answer for each in (ours, theirs) if each))
    yield speedup(work, ours, "SciPy cKDTree, build and query_pairs", theirs, 5)

    fewer = measure(_buckets, count // 10)
    growth = ours.warm / fewer.warm
    result, target = f"{growth:.1f}× the time", f"at most {MOST_GROWTH}×"
    yield Row(work, ours, result, target, growth <= MOST_GROWTH, f"{count // 10:,} balls", fewer)


def _soup(side: int) -> np.ndarray:
    return np.random.default_rng(1).random((side, side)) < DENSITY


def _life(side: int, generations: int) -> Work:
    from brushfire.sims import Life

    soup = _soup(side)

    def run() -> int:
        life = Life(soup)
        life.step(generations)
        return life.population

    return Work(run)


def _loaded(path: str, generations: int) -> Work:
    from brushfire import load_life

    def run() -> int:
        life = load_life(path)
        life.step(generations)
        return life.population

    return Work(run)


def _golly(path: str, generations: int) -> tuple[Measurement | None, Measurement | None]:
    """Time bgolly in one stride, its fastest way: whole, and less a run of no generations."""
    if not shutil.which("bgolly"):
        return None, None
    command = ["bgolly", "-a", "QuickLife", "-i", str(generations), "-m"]
    whole, idle = (measure_process([*command, str(n), path]) for n in (generations, 0))
    whole = replace(whole, answer=int(whole.answer.split()[-1].replace(",", "")))
    return whole, replace(whole, warm=whole.warm - idle.warm)


def _centres(count: int) -> np.ndarray:
    """Return centres in no order, at one density for every count. The radius is 1."""
    return np.random.default_rng(2).random((count, 2)) * math.sqrt(count * math.pi / COVER)


def _digest(pairs: np.ndarray) -> tuple[int, str]:
    ordered = pairs[np.lexsort(pairs.T[::-1])].astype(np.int64)
    return len(pairs), hashlib.sha256(ordered.tobytes()).hexdigest()


def _buckets(count: int) -> Work:
    from brushfire.sims import colliding_pairs

    centres = _centres(count)
    return Work(lambda: colliding_pairs(centres, 1), _digest, repeats=15)


def _tree(count: int) -> Work:
    from scipy.spatial import cKDTree

    centres = _centres(count)

    def run() -> np.ndarray:
        # The quicker way to build, which suits evenly spread points.
        tree = cKDTree(centres, balanced_tree=False, compact_nodes=False)
        return tree.query_pairs(2, output_type="ndarray")

    return Work(run, _digest)
