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
