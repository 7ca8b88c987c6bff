import os
import signal
import sys
import threading
import traceback
from contextlib import suppress

import numpy as np
import psutil
import pytest

import brushfire as bf
from brushfire.search.engines import cluster
from brushfire.search.engines.partitioned import buckets, merges, store
from tests.search.problems import NINE_PANCAKE_LAYERS, PROBLEMS, pancakes, trapdoor

pytestmark = pytest.mark.native


@pytest.fixture(autouse=True)
def small_tasks(monkeypatch):
    monkeypatch.setattr(store, "_ROWS_FOR_A_BUCKET", 64)
    monkeypatch.setattr(cluster.store, "_LEAST_BYTES_FOR_A_TASK", 1024)


def test_a_local_cluster_listens_on_the_loopback_address_alone(client):
    processes = [psutil.Process(pid) for pid in (os.getpid(), *client.run(os.getpid).values())]
    listening = [c.laddr.ip for p in processes for c in p.net_connections() if c.status == "LISTEN"]
    assert set(listening) == {"127.0.0.1"}


@pytest.mark.parametrize(
    ("name", "engine"),
    [("pancakes", "auto"), ("one way", "python"), ("late jump", "auto"), ("many words", "auto")],
)
def test_a_cluster_agrees_with_memory(client, name, engine):
    problem = PROBLEMS[name]
    found = bf.explore(problem, client=client, engine=engine)
    assert (found, found.engine) == (bf.explore(problem), "cluster")
    if name != "late jump":
        assert bf.solve(problem, client=client, engine=engine).length == bf.solve(problem).length


def test_a_late_one_way_move_changes_no_layer(client):
    problem = trapdoor((6, 5), (1, 0), size=9)
    assert bf.explore(problem, client=client) == bf.explore(problem)


def test_a_range_of_buckets_is_sifted_alike_in_parts(monkeypatch):
    rows = np.random.default_rng(0).integers(1, 900, (3, 500, 1), np.uint64)
    new, recent, older = (buckets.grouped(some, 1, 5, np.empty_like(some)) for some in rows)
    watch = merges.Watch(np.zeros(1, np.uint64), 1)
    whole = cluster.worker.sift(watch, [[new]], [recent], [older], 5, 3, 30)
    monkeypatch.setattr(cluster.worker, "_ROOM_WORDS", 150)
    parts = cluster.worker.sift(watch, [[new]], [recent], [older], 5, 3, 30)
    assert set(whole.rows.flat) == set(new.part(3, 30).rows.flat) - set(rows[1:].flat)
    assert (parts.first, parts.starts.tolist()) == (3, whole.starts.tolist())
    assert parts.rows.tolist() == whole.rows.tolist()


def test_an_exception_in_the_rules_arrives_as_itself(client):
    with pytest.raises(ZeroDivisionError, match="for the state 5") as caught:
        bf.explore(bf.Problem(0, lambda n: [n + 1 + 0 // (n - 5)]), client=client)
    assert traceback.extract_tb(caught.tb)[-1].filename == __file__


def test_a_timeout_in_the_rules_is_not_taken_for_a_slow_task(client):
    def moves(_):
        raise TimeoutError("the database is away")

    with pytest.raises(TimeoutError, match="the database is away"):
        bf.explore(bf.Problem(0, moves), client=client, max_seconds=60)


def test_results_may_take_longer_to_fetch_than_a_poll(client, monkeypatch):
    monkeypatch.setattr(cluster.tasks, "_POLL_SECONDS", 0.001)
    found = bf.explore(pancakes(4), client=client, engine="python", max_seconds=60)
    assert found.layer_sizes == [1, 3, 6, 11, 3]


def test_the_command_reaches_a_scheduler_by_its_address(client, run):
    outcome = run("explore", "pancake", "5", "--cluster", client.scheduler.address, "--json")
    assert (outcome.json["state_count"], outcome.json["engine"]) == (120, "cluster")


def test_losing_a_worker_costs_only_time(client):
    victims = [min(client.run(os.getpid).values())]

    def kill_one(progress):
        if progress.depth >= 6 and victims:
            os.kill(victims.pop(), signal.SIGTERM if sys.platform == "win32" else signal.SIGKILL)

    found = bf.explore(pancakes(9, reversible=True), client=client, progress=kill_one)
    assert (found.layer_sizes, victims) == (NINE_PANCAKE_LAYERS, [])


def test_the_scheduler_forgets_the_tasks_of_past_layers(client, monkeypatch):
    counts, commit = [], cluster.Cluster.commit

    def counted(*arguments):
        counts.append(client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks)))
        commit(*arguments)

    monkeypatch.setattr(cluster.Cluster, "commit", counted)
    problem = bf.Problem(0, lambda n: [(n + 1) % 90, (n - 1) % 90], reversible=True)
    assert bf.explore(problem, client=client, engine="python").state_count == 90
    assert max(counts) < 50  # there are four for each of 46 layers


def test_a_task_that_fails_by_chance_is_tried_again(client, tmp_path):
    home = os.getpid()

    def moves(n):
        if n == 2 and os.getpid() != home and not (tmp_path / "failed").exists():
            (tmp_path / "failed").touch()
            raise ConnectionError
        return [(n + 1) % 4]

    assert bf.explore(bf.Problem(0, moves), client=client).state_count == 4
    assert (tmp_path / "failed").exists()


NEIGHBOUR = """
import functools, os
import my_sizes
STEP = 1

@functools.cache
def after(n):
    return (n + STEP + 0 * os.getpid()) % my_sizes.SIZE if n >= 0 else after(-n)
"""


@pytest.mark.parametrize(
    "rules",
    [
        "import my_steps\nmy_steps.STEP = 2\ndef moves(n): return [my_steps.after(n)]",
        "from my_steps import after\ndef moves(n): return [after(after(n))]",
        "def moves(n):\n    from my_steps import after\n    return [after(after(n))]",
    ],
)
def test_rules_bring_the_users_other_files_with_them(client, run, tmp_path, monkeypatch, rules):
    (tmp_path / "my_steps.py").write_text(NEIGHBOUR)
    (tmp_path / "my_sizes.py").write_text("import my_steps\nSIZE = 8")
    (tmp_path / "rules.py").write_text(
        f"import brushfire as bf\n{rules}\nproblem = bf.Problem(0, moves)"
    )
    monkeypatch.setattr(sys, "path", sys.path[:])
    outcome = run("explore", tmp_path / "rules.py", "--cluster", client.scheduler.address, "--json")
    del sys.modules["my_steps"], sys.modules["my_sizes"]
    assert (outcome.status, outcome.json["state_count"]) == (0, 4)


def test_rules_that_cannot_be_sent_are_refused_in_a_sentence(client):
    lock = threading.Lock()
    with pytest.raises(bf.InvalidInput, match=r"cannot be sent to the workers: .*lock"):
        bf.explore(bf.Problem(0, lambda n: [lock.locked()]), client=client)


def test_a_cluster_with_no_workers_says_so(monkeypatch):
    from distributed import Client, LocalCluster

    monkeypatch.setattr(cluster.tasks, "_SECONDS_BETWEEN_HEADCOUNTS", 0)
    with (
        LocalCluster(
            n_workers=0,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
        ) as empty,
        Client(empty, set_as_default=False) as idle,
        pytest.warns(UserWarning, match="no workers: start some, as with `dask worker tcp"),
        pytest.raises(bf.LimitReached, match="has no workers") as caught,
    ):
        bf.explore(pancakes(3), client=idle, engine="python", max_seconds=1.5)
    assert "Raise max_seconds" not in str(caught.value)


def test_losing_the_cluster_is_an_error_that_says_so(client):
    with type(client)(client.scheduler.address, set_as_default=False) as doomed:

        def hang_up(progress):
            if progress.depth >= 2:
                doomed.close()

        with pytest.raises(bf.BrushfireError, match="the cluster has closed"):
            bf.explore(bf.Problem(0, lambda n: [n + 1]), client=doomed, progress=hang_up)


def test_local_workers_are_not_waited_for_after_an_interruption(monkeypatch):
    from distributed import Nanny

    waits, close = [], Nanny.close

    def record(nanny, timeout=5, **more):
        waits.append(timeout)
        return close(nanny, timeout, **more)

    monkeypatch.setattr(Nanny, "close", record)
    with suppress(KeyboardInterrupt), cluster.connect(None, 1) as own:
        (worker,) = map(psutil.Process, own.run(os.getpid).values())
        raise KeyboardInterrupt
    assert waits[0] < 1
    assert not worker.is_running()


def test_without_dask_the_message_names_the_extra(monkeypatch, run):
    monkeypatch.setitem(sys.modules, "distributed", None)
    outcome = run("explore", "pancake", "5", "--workers", "2")
    assert (outcome.status, "[cluster]" in outcome.err) == (2, True)


def test_only_a_client_will_do():
    with pytest.raises(bf.InvalidInput, match=r"must be a dask\.distributed\.Client"):
        bf.explore(pancakes(4), client="tcp://127.0.0.1:1")
