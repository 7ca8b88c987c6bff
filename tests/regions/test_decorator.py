"""`@native` and `explain`, with the undecorated function as the oracle."""

import asyncio
import inspect
import pickle
import signal
import subprocess
import sys
import threading
import traceback
import weakref
from collections import deque
from functools import cache, lru_cache, partial

import pytest

import brushfire as bf
from brushfire.regions import surroundings
from brushfire.regions.scheduler import the_scheduler

compiled = bf.native(engine="compiled")


def entries():
    return sum(each.record.entries for each in the_scheduler().sites)


def natively(function, *arguments, **named):
    """Make a call, which native code must take."""
    before = entries()
    with pytest.MonkeyPatch.context() as patch:  # other tests may have left threads behind
        patch.setattr(surroundings, "hindrance", lambda: None)
        result = function(*arguments, **named)
    assert entries() > before
    return result


def fewest(start: int, goal: int = 100, /, *, steps=(1, 7)) -> int | None:
    """Count the moves."""
    queue, seen = deque([(start, 0)]), {start}
    while queue:
        n, moves = queue.popleft()
        if n == goal:
            return moves
        for step in steps:
            if n + step <= goal and n + step not in seen:
                seen.add(n + step)
                queue.append((n + step, moves + 1))
    return None


@bf.native
def double(n):
    return 2 * n


def evaluate(text):
    return eval(text)


# The same function


def test_it_keeps_its_name_signature_and_source():
    made = bf.native(fewest)
    assert inspect.isfunction(made)
    for name in ("__name__", "__qualname__", "__module__", "__doc__", "__annotations__"):
        assert getattr(made, name) == getattr(fewest, name)
    assert inspect.signature(made) == inspect.signature(fewest)
    assert inspect.getsource(made) == inspect.getsource(fewest)


def test_it_is_pickled_by_name():
    assert pickle.loads(pickle.dumps(double)) is double


def test_a_nested_one_can_be_sent_by_value():
    cloudpickle, factor = pytest.importorskip("cloudpickle"), 3

    @bf.native
    def scale(n, more=1):
        return factor * n + more

    assert pickle.loads(cloudpickle.dumps(scale))(5) == 16


def test_it_is_freed_with_what_it_holds():
    def make(thing):
        return bf.native(lambda: thing)

    function = make(thing := {1})
    assert function() is thing
    watched = weakref.ref(thing)
    del function, thing
    assert watched() is None


def test_arguments_are_taken_in_every_way():
    made = compiled(fewest)
    assert natively(made, 0) == 16
    assert natively(made, 0, 9, steps=(2, 4)) is None
    assert natively(made, 0, 8, steps=(2, 4)) == 2


@pytest.mark.parametrize("engine", ["auto", "compiled"])
@pytest.mark.parametrize(("given", "named"), [((), {}), ((1, 2, 3), {}), ((1,), {"goal": 2})])
def test_a_wrong_call_has_pythons_message(engine, given, named):
    with pytest.raises(TypeError) as expected:
        fewest(*given, **named)
    with pytest.raises(TypeError) as raised:
        bf.native(fewest, engine=engine)(*given, **named)
    assert str(raised.value) == str(expected.value)


def test_decorating_twice_does_no_harm():
    assert bf.native(double)(4) == 8
    assert natively(compiled(double), 4) == 8


# What it is put on


def test_methods_of_each_kind():
    class Tally:
        STEP = 2

        def __init__(self):
            self.total = 0

        @compiled
        def add(self, count):
            for _ in range(count):
                self.total += self.twice(self.step())
            return self

        @bf.native
        @classmethod
        def step(cls):
            return cls.STEP

        @staticmethod
        @bf.native
        def twice(n):
            return 2 * n

    class Loud(Tally):
        @bf.native
        def add(self, count):
            return super().add(count + 1)

    tally = Loud()
    assert natively(tally.add, 4) is tally
    assert (tally.total, Tally.step(), tally.twice(4)) == (20, 2, 8)


def test_a_nested_recursive_function_changes_its_own_closure():
    def queens(size):
        count, columns = 0, []

        @compiled
        def place(row):
            nonlocal count
            count += row == size
            for column in range(size):
                if all(abs(column - c) not in (0, row - r) for r, c in enumerate(columns)):
                    columns.append(column)
                    place(row + 1)
                    columns.pop()

        natively(place, 0)
        return count, columns

    assert [queens(6), queens(5)] == [(4, []), (10, [])]


def test_recursion_in_python_goes_as_deep_as_it_did():
    def plain(n):
        try:
            return plain(n + 1)
        except RecursionError:
            return n

    @bf.native
    def decorated(n):
        try:
            return decorated(n + 1)
        except RecursionError:
            return n

    def decorating(n):
        try:
            return bf.native(lambda: decorating(n + 2))()
        except RecursionError:
            return n

    limit = sys.getrecursionlimit()
    assert decorated(0) >= plain(0)
    assert decorating(0) >= plain(0) - 10  # the decorator itself needs a few frames
    assert sys.getrecursionlimit() == limit


def test_native_recursion_ends_at_the_limit():
    @compiled
    def depth(n):
        return depth(n - 1) + 1 if n else 0

    assert natively(depth, 500) == 500
    with pytest.raises(RecursionError):
        depth(-1)
    assert natively(depth, 5) == 5


def test_a_generator_is_still_lazy_and_is_compiled_with_its_caller():
    @bf.native
    def squares(log):
        n = 0
        while True:
            log.append(n := n + 1)
            yield n * n

    @compiled
    def first_above(least, log):
        for square in squares(log):
            if square > least:
                return square
        return None

    assert inspect.isgeneratorfunction(squares)
    assert (next(squares(log := [])), log) == (1, [1])
    assert (natively(first_above, 10, log), log) == (16, [1, 1, 2, 3, 4])


def test_a_coroutine_is_still_one():
    @bf.native
    async def answer():
        return 42

    assert inspect.iscoroutinefunction(answer)
    assert asyncio.run(answer()) == 42


@pytest.mark.parametrize(
    ("outer", "inner"),
    [(compiled, cache), (cache, compiled), (compiled, lru_cache(4, typed=True))],
    ids=["above", "below", "bounded"],
)
def test_a_cache_tells_the_truth(outer, inner):
    def make(outer, inner):
        @outer
        @inner
        def ways(n):
            return 1 if n < 2 else ways(n - 1) + ways(n - 2)

        return ways

    ways, plain = make(outer, inner), make(lambda f: f, outer if inner is compiled else inner)
    for n in (30, 100):
        assert natively(ways, n) == plain(n)
        assert ways.cache_info() == plain.cache_info()
    assert (ways.__name__, ways.cache_parameters()) == ("ways", plain.cache_parameters())
    ways.cache_clear()
    plain.cache_clear()
    assert (natively(ways, 10), ways.cache_info()) == (plain(10), plain.cache_info())


@pytest.mark.parametrize("thing", [len, int, 5, "compiled", partial(fewest, 0), property(fewest)])
def test_anything_else_is_refused(thing):
    with pytest.raises(bf.InvalidInput, match="native takes a function"):
        bf.native(thing)


# Engines


def test_the_python_engine_changes_nothing():
    assert bf.native(engine="python")(fewest) is fewest
    cached = cache(fewest)
    assert bf.native(cached, engine="python") is cached


def test_an_unknown_engine_is_refused_at_once():
    with pytest.raises(bf.InvalidInput, match=r"engine.*compiled"):
        bf.native(engine="fast")


def test_what_does_not_compile_runs_in_python_unless_it_must_be_compiled():
    assert bf.native(evaluate)("1 + 1") == 2
    strict = compiled(evaluate)
    for _ in range(2):
        with pytest.raises(bf.NotCompilable, match="eval"):
            strict("1 + 1")


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="all stays in Python")
def test_by_default_a_busy_function_comes_to_run_natively(tmp_path):
    (script := tmp_path / "main.py").write_text(
        "import signal, brushfire as bf\n"
        "from collections import deque\n"
        "from brushfire.regions.scheduler import the_scheduler\n"
        f"@bf.native\n{inspect.getsource(fewest)}\n"
        "answers = {fewest(0, 70_000)}\n"
        "while not any(each.record.entries for each in the_scheduler().sites):\n"
        "    answers.add(fewest(0, 70_000))\n"
        "print(answers, signal.getitimer(signal.ITIMER_VIRTUAL))\n"
    )
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=120)
    assert (done.stdout, done.stderr) == ("{10000} (0.0, 0.0)\n", "")


@pytest.mark.parametrize("engine", ["auto", "compiled"])
def test_threads_may_call_it_at_once(engine):
    made, answers = bf.native(fewest, engine=engine), {}

    def work(goal):
        answers[goal] = {made(0, goal) for _ in range(20)}

    threads = [threading.Thread(target=work, args=(7 * n,)) for n in (100, 200, 300)]
    for each in threads:
        each.start()
    for each in threads:
        each.join()
    assert answers == {700: {100}, 1400: {200}, 2100: {300}}


# Effects


def test_arguments_are_changed_in_place_and_output_appears_once(capsys):
    @compiled
    def record(rows, index, count):
        for n in range(count):
            rows[n % 2].append(n)
            index[n] = rows[0]
            print(n, end=" ")
        return rows[1]

    row, index = [7], {9: [0]}
    assert natively(record, [row, row], index, 3) is row
    assert (row, list(index)) == ([7, 0, 1, 2], [9, 0, 1, 2])
    assert index[2] is row
    assert capsys.readouterr().out == "0 1 2 "


def test_other_types_and_changed_variables_are_noticed():
    extra = 1

    @compiled
    def add(a, b):
        return a + b + extra

    assert repr(natively(add, 1, 2)) == "4"
    assert repr(natively(add, 1, 2.0)) == "4.0"
    extra = 2
    assert natively(add, 2**62, 2**62) == 2**63 + 2


@pytest.mark.parametrize("engine", ["auto", "compiled"])
def test_an_exception_has_pythons_traceback_and_leaves_what_was_done(engine, capsys):
    def divide(numbers, done):
        for n in numbers:
            print(n)
            done.append(12 // n)

    def ending(function):
        with pytest.raises(ZeroDivisionError) as raised:
            function([3, 2, 0, 1], done := [])
        return traceback.format_exception(raised.value), done, capsys.readouterr()

    assert ending(bf.native(divide, engine=engine)) == ending(divide)


def test_a_call_within_a_handler_leaves_the_exception_as_it_was():
    first = KeyError("first")
    try:
        raise first
    except KeyError:
        assert natively(compiled(fewest), 0) == 16
        assert sys.exception() is first
        with pytest.raises(TypeError) as raised:
            double(None)
        assert raised.value.__context__ is first


# explain


def test_explain_runs_nothing(capsys):
    def note(log, *, times):
        print("ran")
        log += [1] * times

    explanation = bf.explain(note, log := [0], times=2)
    assert (explanation.compiles, explanation.obstacles) == (True, [])
    assert str(explanation) == "It compiles."
    assert (log, capsys.readouterr().out) == ([0], "")


def test_explain_names_the_line_in_a_function_that_is_called():
    explanation = bf.explain(bf.native(lambda: evaluate("1")))
    (obstacle,) = explanation.obstacles
    assert not explanation.compiles
    assert (obstacle.file, obstacle.line) == (__file__, evaluate.__code__.co_firstlineno + 1)
    assert str(explanation).startswith("It runs in Python: 1 obstacle.")
    assert "return eval(text)" in str(explanation)


def test_explain_takes_methods_caches_partials_and_generators():
    class Box:
        def double(self, n):
            return 2 * n

    def count(n, *, step):
        yield from range(0, n, step)

    def evaluations(text):
        yield eval(text)

    cached = cache(fewest)
    assert bf.explain(Box().double, 1).compiles
    assert bf.explain(cached, 0).compiles
    assert cached.cache_info().misses == 0
    assert bf.explain(partial(count, step=1), 3).compiles
    assert bf.explain(count, 3, step=1).compiles
    assert "eval" in str(bf.explain(evaluations, "1"))


def test_explain_says_what_is_wrong_with_its_arguments():
    with pytest.raises(bf.InvalidInput, match="fewest cannot be called with those arguments"):
        bf.explain(fewest)
    with pytest.raises(bf.InvalidInput, match="Python function"):
        bf.explain(len, [])
    with pytest.raises(bf.InvalidInput, match="only after a function"):
        bf.explain(bf.Problem(0, lambda n: []), 1)
