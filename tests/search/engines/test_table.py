import numpy as np
import pytest

from brushfire.runtime.threads import Workers
from brushfire.search.engines.memory import table


@pytest.mark.parametrize("threads", [1, 2, 5])
@pytest.mark.parametrize(("words", "width"), [(1, 1), (1, 2), (2, 2), (2, 3)])
def test_a_crowded_table_agrees_with_a_set(words, width, threads, monkeypatch):
    monkeypatch.setattr(table, "_BATCH", 16)
    monkeypatch.setattr(table, "_LEAST_SHARE", 2)
    dice = np.random.default_rng(threads)
    with Workers(threads) as workers:
        for _ in range(20):
            keys = dice.integers(2**64, size=(60, words), dtype=np.uint64)
            members, known = table.KeySet(keys[0], 64), {tuple(keys[0])}
            for size in (0, 1, 40, 90):
                rows = dice.integers(9, size=(size, width), dtype=np.uint64)
                rows[:, :words] = keys[dice.integers(len(keys), size=size)]
                drawn = [tuple(row[:words]) for row in rows]
                absent = [at for at, key in enumerate(drawn) if key not in known]
                assert members.absent(rows).tolist() == absent
                firsts = [at for at in absent if drawn.index(drawn[at]) == at]
                assert members.insert_together(rows, workers).tolist() == firsts
                known.update(drawn)


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize(("words", "width"), [(1, 1), (1, 2), (2, 2), (2, 3)])
def test_a_table_that_grows_in_place_keeps_its_rows(words, width, threads, monkeypatch):
    for name in ("_MOVED_AT_ONCE", "_SMALL_BYTES", "_LEAST_SPARE_BYTES"):
        monkeypatch.setattr(table, name, 8)
    dice = np.random.default_rng(threads)
    with Workers(threads) as workers:
        for _ in range(20):
            rows = dice.integers(2**64, size=(900, width), dtype=np.uint64)
            members = table.KeySet(rows[0], 16, key_words=words)
            for places in (32, 128, 256, 1024):
                count = len(members.table.keys) * 7 // 8
                members.absent(rows[:count], insert=True)
                members.grow(places, workers, lambda: None)
                assert members.absent(rows).tolist() == list(range(count, len(rows)))
                assert {*map(tuple, members.table.keys)} == {*map(tuple, rows[:count])}
