"""`brushfire run FILE`, with `python FILE` as the oracle."""

import os
import re
import signal
import subprocess
import sys
import sysconfig
import time
from pathlib import Path
from textwrap import dedent
from typing import NamedTuple

import psutil
import pytest

from brushfire.regions.scheduler import Scheduler
from brushfire.regions.sites import HEAD, Site

PYTHON = [sys.executable]
MODULE = [sys.executable, "-m", "brushfire", "run"]
COMMAND = [str(Path(sysconfig.get_path("scripts"), "brushfire")), "run"]

needs_a_timer = pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="all stays in Python")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")

# A program cannot tell where it runs, so this asks the scheduler. `eval` keeps this loop in Python.
WAITING = """
import sys, time

def until_native(work):
    module, deadline = sys.modules.get("brushfire.regions.scheduler"), time.monotonic() + 30
    sites = module and [e for e in module.the_scheduler().sites if e.code.co_filename != __file__]
    while module and not eval("any(each.record.entries for each in sites)", {"sites": sites}):
        assert time.monotonic() < deadline, "nothing ran natively"
        work()
    return work()
"""

COLLATZ = """
def longest(limit):
    best = 0
    for n in range(1, limit):
        steps = 0
        while n > 1:
            n, steps = 3 * n + 1 if n % 2 else n // 2, steps + 1
        if steps > best:
            best = steps
    return best
"""


class Ending(NamedTuple):
    status: int
    out: str
    err: str


def write(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content if type(content) is bytes else dedent(content).encode())


def launch(*words, stdin=""):
    options = {"encoding": "utf-8", "errors": "replace", "timeout": 60}
    done = subprocess.run(words, input=stdin, capture_output=True, **options)
    return Ending(done.returncode, done.stdout, done.stderr)


def alike(source, *arguments, path="main.py", command=COMMAND, stdin=""):
    """Return how a program ends, which must be as it does under `python`."""
    write({path: source})
    expected = launch(*PYTHON, path, *arguments, stdin=stdin)
    assert launch(*command, path, *arguments, stdin=stdin) == expected
    return expected


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONIOENCODING", "utf-8")
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    write({"waiting.py": WAITING})


# What a program finds


@pytest.mark.parametrize("command", [COMMAND, MODULE, [*MODULE, "--"]], ids=["own", "-m", "parsed"])
def test_all_after_the_file_is_the_programs_own(command):
    arguments = ["--report", "--help", "-x", "", "two words", "--", "é"]
    source = "import sys; print(sys.argv, sys.path); sys.exit(7)"
    ending = alike(source, *arguments, path="days/main.py", command=command)
    assert ending.status == 7
    assert ending.out.startswith(str(["days/main.py", *arguments]))


@pytest.mark.parametrize("path", ["main.py", "./days/../days/no suffix"])
def test_the_main_module_has_what_python_gives_it(path):
    write({"days/input.txt": ""})
    source = """
        "A docstring."
        import sys
        def f(n):
            for i in range(n):
                pass
            return sorted(locals())
        for i in range(3):
            pass
        print(list(globals()), f(2), __name__, __doc__, __file__, __spec__, __package__)
        print(type(__loader__), __builtins__, vars(sys.modules["__main__"]) is globals())
        print(f.__code__.co_filename, sys.path[0], sys.getrecursionlimit())
    """
    assert "__main__ A docstring." in alike(source, path=path).out


@linux_only
def test_a_link_to_a_program_finds_the_modules_beside_the_program():
    write({"real/helper.py": "N = 5"})
    Path("link.py").symlink_to("real/main.py")
    assert alike("import helper; print(helper.N, __file__)", path="link.py").out.startswith("5")


def test_a_safe_path_is_left_alone(monkeypatch):
    monkeypatch.setenv("PYTHONSAFEPATH", "1")
    assert "No module named 'waiting'" in alike("import sys; print(sys.path); import waiting").err


def test_standard_input_is_the_programs():
    source = "import sys; print(input('n? '), sum(map(int, sys.stdin))); input()"
    ending = alike(source, stdin="é\n1\n2\n")
    assert ending.out == "n? é 3\n"
    assert "EOFError" in ending.err


@linux_only
def test_a_program_can_come_through_a_pipe():
    assert launch(*COMMAND, "/dev/stdin", stdin="print(6 * 7)") == (0, "42\n", "")


def test_a_program_can_read_and_test_itself():
    source = """
        import doctest, inspect, unittest
        def double(n):
            '''
            >>> double(2)
            5
            '''
            while n:
                return 2 * n
        print(inspect.getsource(double), inspect.signature(double), doctest.testmod())
    """
    assert "failed=1" in alike(source).out


# How it ends


@pytest.mark.parametrize(
    ("source", "status"),
    [
        ("", 0),
        ("exit(3)", 3),
        ("raise SystemExit('no path')", 1),
        ("import os; print('kept', flush=True); os._exit(4)", 4),
        ("import sys; sys.stdout.close()", 0),
    ],
)
def test_the_exit_status_is_pythons(source, status):
    assert alike(source).status == status


def test_what_is_left_open_is_finished_at_the_exit():
    source = """
        import atexit, sys, threading
        class Last:
            def __del__(self):
                print("finalised")
        def late():
            threading.main_thread().join()
            print("thread")
        last, unclosed = Last(), open(sys.stdout.fileno(), "w", closefd=False)
        atexit.register(print, "atexit")
        threading.Thread(target=late).start()
        for i in range(3):
            unclosed.write("unclosed\\n")
    """
    write({"main.py": source})
    expected, ending = launch(*PYTHON, "main.py"), launch(*COMMAND, "main.py")
    assert sorted(ending.out.split()) == sorted(expected.out.split())
    assert {"finalised", "thread", "atexit"} <= {*ending.out.split()}


FAILURES = {
    "in a loop": """
        def f(rows):
            for row in rows:
                while row:
                    row = 1 + row // (row - 1)
        f([0, 1])
    """,
    "chained": """
        try:
            import broken
        except KeyError as error:
            raise ValueError("second") from error
    """,
    "in a group": """
        try:
            import broken
        except KeyError as error:
            errors = [error]
        raise ExceptionGroup("all", errors)
    """,
    "in the library": "import json; json.loads('[1', parse_int=lambda text: 1 / 0)",
    "a misspelt name": "def f(queue):\n  while queue:\n    queu.pop()\nf([1])",
    "a module that does not parse": "import unparsed",
    "a module that does not parse, caught": """
        import traceback
        try:
            import unparsed
        except SyntaxError:
            traceback.print_exc()
    """,
    "a group of them": """
        try:
            import unparsed
        except SyntaxError as error:
            errors = [error]
        raise ExceptionGroup("all", errors)
    """,
    "with a hook": """
        import sys, traceback
        sys.excepthook = lambda *error: traceback.print_exception(*error)
        1 / 0
    """,
    "that cannot be hashed": """
        from dataclasses import dataclass
        @dataclass
        class Found(Exception):
            depth: int
        try:
            raise Found(1)
        except Found:
            raise Found(1)
    """,
    "a bad limit": "import sys; sys.setrecursionlimit(1e6)",
    "an interruption": "raise KeyboardInterrupt",
}


@pytest.mark.parametrize("name", FAILURES)
def test_a_traceback_is_pythons(name):
    write({"broken.py": "for key in 'a':\n    {}[key]", "unparsed.py": "def f(:"})
    assert "Traceback" in alike(FAILURES[name]).err


def test_a_traceback_is_pythons_when_the_command_line_has_been_parsed():
    assert "OSError: mine" in alike("raise OSError('mine')", command=[*COMMAND, "--"]).err


@pytest.mark.parametrize(
    "source",
    [
        b"print('never')\nfor x in range(3)\n    pass\n",
        b"if 1:\n\tx = 1\n        y = 2\n",
        b"x = (1,\n",
        b"for x in []:\n    pass\nreturn 1\n",
    ],
)
def test_a_syntax_error_is_pythons(source):
    ending = alike(source)
    assert (ending.status, ending.out) == (1, "")
    assert "Error" in ending.err


@pytest.mark.parametrize("source", [b"x = 1\0\n", b"print('caf\xe9')\n", b"# coding: nonsense\n"])
def test_what_is_not_text_is_an_error_without_a_traceback(source):
    write({"main.py": source})
    ending = launch(*COMMAND, "main.py")
    assert (ending.status, ending.out) == (1, "")
    assert "Error: " in ending.err
    assert "Traceback" not in ending.err


def test_a_warning_about_syntax_is_given_once():
    assert alike("for n in [1]:\n    print(n is 1)").err.count("SyntaxWarning") == 1


@pytest.mark.parametrize(
    "source",
    [
        "\ufefffor c in 'é':\r\n    print(c)\r\n".encode(),
        "#!/usr/bin/env python\n# coding: latin-1\nfor c in 'é': print(c)".encode("latin-1"),
        "\ffor ñ in 'é':\r    print(ñ)".encode(),
    ],
    ids=["BOM", "latin-1", "old line ends"],
)
def test_source_is_decoded_as_python_does(source):
    assert alike(source) == (0, "é\n", "")


@pytest.mark.parametrize("words", [["absent.py"], ["--report", "absent.py"], ["."], []])
def test_without_a_file_it_says_so(run, words):
    outcome = run("run", *words)
    assert (outcome.status, outcome.out) == (2, "")
    assert (words or ["FILE"])[-1] in outcome.err


# Modules, processes and threads


def test_modules_and_packages_beside_it_are_imported():
    files = {"pack/__init__.py": "from .inner import N", "pack/inner.py": "N = 4", "bare/a.py": ""}
    write(files)
    source = """
        import importlib, inspect, pkgutil, pack, bare.a
        print(pack.N, pack.__file__, pack.inner.__package__, inspect.getsource(pack.inner))
        print([each.name for each in pkgutil.iter_modules(pack.__path__)], bare.a.__name__)
        print(importlib.reload(pack).N)
    """
    assert alike(source).out.endswith("['inner'] bare.a\n4\n")


@needs_a_timer
def test_modules_named_like_standard_ones_are_the_programs_even_while_it_is_compiled():
    names = ["queue", "heapq", "random", "signal", "ast", "hashlib", "copy", "token", "numbers"]
    names += ["platformdirs", "llvmlite", "psutil"]
    write({f"days/{name}.py": f"print('my {name}')" for name in names})
    write({"days/graphlib.py": COLLATZ, "days/waiting.py": WAITING})
    source = """
        import queue, signal, graphlib, waiting
        print(waiting.until_native(lambda: graphlib.longest(3000)))
        import ast, heapq, hashlib, queue
    """
    ending = alike(source, path="days/main.py")
    assert ending.out == "my queue\nmy signal\n216\nmy ast\nmy heapq\nmy hashlib\n"


@needs_a_timer
def test_a_fraction_of_the_programs_own_keeps_its_hash():
    own = "class Fraction:\n    def __hash__(self):\n        return 7"
    write({"waiting.py": WAITING, "fractions.py": own})
    source = """
        from fractions import Fraction
        from waiting import until_native
        def total():
            return sum(hash(Fraction()) for _ in range(30_000))
        print(until_native(total))
    """
    assert alike(source).out == "210000\n"


def test_its_classes_and_functions_can_be_pickled():
    source = """
        import pickle
        class Node:
            def total(self):
                while self.left:
                    return sum(self.left)
        node = Node()
        node.left = [1, 2]
        again, total = pickle.loads(content := pickle.dumps((node, Node.total)))
        print(content, total(again), total is Node.total)
    """
    assert alike(source).out.endswith(" 3 True\n")


@pytest.mark.parametrize("method", ["spawn", pytest.param("fork", marks=linux_only)])
def test_a_pool_of_processes_works(method):
    source = f"""{COLLATZ}
if __name__ == "__main__":
    import multiprocessing
    with multiprocessing.get_context({method!r}).Pool(1) as pool:
        print(pool.map(longest, [10, 3000]))
"""
    assert alike(source) == (0, "[19, 216]\n", "")


@linux_only
def test_a_program_that_waits_for_any_child_finds_only_its_own():
    source = f"""{COLLATZ}
import os
print(longest(20_000), flush=True)
if not (child := os.fork()):
    os._exit(0)
print(os.wait()[0] == child)
"""
    assert alike(source) == (0, "278\nTrue\n", "")


@needs_a_timer
def test_an_idle_pool_of_threads_is_no_hindrance():
    source = f"""{COLLATZ}
from concurrent.futures import ThreadPoolExecutor
from waiting import until_native
with ThreadPoolExecutor() as pool:
    print(pool.submit(longest, 10).result(), until_native(lambda: longest(3000)))
"""
    assert alike(source) == (0, "19 216\n", "")


@needs_a_timer
def test_a_search_that_is_timed_is_taken_from_its_start():
    source = """
        import time
        def ways(n):
            return ways(n - 1) + ways(n - 2) if n > 1 else 1
        began = time.perf_counter()
        print(ways(40))
        print(time.perf_counter() > began)
    """
    write({"main.py": source})
    ending = launch(*COMMAND, "--report", "main.py")
    assert ending.out == "165580141\nTrue\n"
    assert "lines 6 to 7: native" in ending.err


@needs_a_timer
@pytest.mark.parametrize("after", ["", "except ValueError: pass", "finally: total += 0"])
def test_a_loop_is_seen_at_the_jump_that_closes_it(after, monkeypatch):
    """It calls nothing and ends in an `if`, so the timer finds it only where it has no line."""
    monkeypatch.setenv("BRUSHFIRE_VERIFY", "1")
    source = f"""
        total = 0
        {"try" if after else "if total == 0"}:
            for i in range(30_000):
                for j in range(30_000):
                    if i == j:
                        total += 1
        {after}
        print(total)
    """
    write({"main.py": source})
    ending = launch(*COMMAND, "--report", "main.py")
    assert ending[:2] == (0, "30000\n")
    assert ": native for" in ending.err


def test_a_busy_loop_sees_what_another_thread_does():
    source = """
        import threading, time
        done, count = False, 0
        def stop():
            global done
            time.sleep(0.3)
            done = True
        threading.Thread(target=stop).start()
        while not done:
            count += 1
        print("stopped")
    """
    assert alike(source) == (0, "stopped\n", "")


@needs_a_timer
def test_a_loop_over_an_array_has_numpys_types_changes_and_errors():
    source = """
        import numpy as np
        from waiting import until_native
        def total(size):
            result = 0
            for i in range(size):
                result += field[i] * 2
            return result
        field = np.ones(100_000, np.int64)
        print(repr(until_native(lambda: total(100_000))))
        field[-2:] += 1
        print(repr(total(100_000)))
        total(100_001)
    """
    ending = alike(source)
    assert ending.out == "np.int64(200000)\nnp.int64(200004)\n"
    assert "IndexError" in ending.err


# Limits


@needs_a_timer
def test_ctrl_c_stops_native_code_and_a_handler_reads_the_state():
    source = """
        count, counts = 0, [0, 0, 0]
        try:
            while True:
                counts[count % 3] += 1
                count += 1
                if count == 100_000_000:
                    print("under way", flush=True)
        except KeyboardInterrupt:
            print(count >= 100_000_000, sum(counts) - count in (0, 1), flush=True)
            raise
    """
    write({"main.py": source})
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    options["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen([*COMMAND, "--report", "main.py"], **options) as process:
        try:
            assert process.stdout.readline() == "under way\n"
            meter = psutil.Process(process.pid)
            before = sum(meter.cpu_times()[:2])  # which a busy machine does not stretch
            process.send_signal(signal.SIGINT)
            while meter.status() != psutil.STATUS_ZOMBIE:
                assert sum(meter.cpu_times()[:2]) - before < 1
                time.sleep(0.01)
            out, err = process.communicate()
        finally:
            process.kill()
    assert (process.returncode, out) == (-signal.SIGINT, "True True\n")
    assert "native for" in err
    assert re.findall(r'File ".*?(\w+\.py)"', err) == ["main.py"]


@needs_a_timer
def test_recursion_goes_as_deep_as_the_limit_and_then_fails_as_usual():
    source = """
        import sys
        from waiting import until_native
        def depth(n):
            return depth(n - 1) + 1 if n else 0
        print(depth(995))
        sys.setrecursionlimit(60_000)
        print(until_native(lambda: depth(59_990)), sys.getrecursionlimit())
        try:
            depth(-1)
        except RecursionError as error:
            print(error)
    """
    assert alike(source).out == "995\n59990 60000\nmaximum recursion depth exceeded\n"


def test_endless_recursion_has_only_the_programs_frames_in_its_traceback():
    write({"main.py": "def down(n):\n    return down(n + 1)\ndown(0)"})
    expected, ending = launch(*PYTHON, "main.py"), launch(*COMMAND, "main.py")
    assert ending.status == 1
    assert re.sub(r"\d+ more", "", ending.err) == re.sub(r"\d+ more", "", expected.err)


@linux_only
@pytest.mark.parametrize("is_compiled", [False, True])
def test_running_out_of_memory_is_an_exception(is_compiled):
    source = f"""
        import resource
        from waiting import until_native
        def hoard(count, width):
            rows = []
            for i in range(count):
                rows.append([i] * width)
            return len(rows)
        if {is_compiled}:
            until_native(lambda: hoard(100_000, 2))
        size = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        room = 100 << 20
        resource.setrlimit(resource.RLIMIT_AS, (size + room, size + room))
        try:
            hoard(10**9, 1_000_000)
        except MemoryError:
            print("no room")
        print(hoard(1000, 2))
    """
    write({"main.py": source})
    assert launch(*COMMAND, "main.py") == (0, "no room\n1000\n", "")


# The report and the cache


def test_the_report_of_a_short_program_is_one_line():
    write({"main.py": "import sys; print('out'); sys.stdout.close(); sys.exit(5)"})
    ending = launch(*MODULE, "--report", "main.py")
    assert ending[:2] == (5, "out\n")
    assert re.fullmatch(r"Of \d+\.\d\d s, 0\.00 s ran natively\.\n", ending.err)


def test_the_report_goes_to_the_real_standard_error():
    write({"main.py": "import sys; sys.stderr = sys.stdout"})
    ending = launch(*COMMAND, "--report", "main.py")
    assert ending.out == ""
    assert "ran natively" in ending.err


@needs_a_timer
def test_the_report_names_the_line_that_keeps_a_loop_in_python():
    source = """\
        import sys
        def busy():
            total = 0
            for i in range(10_000):
                total += eval("i")
        sites = sys.modules["brushfire.regions.scheduler"].the_scheduler().sites
        while not any(each.record.refusal and each.record.heat > 0.1 for each in sites):
            busy()
    """
    write({"main.py": source})
    ending = launch(*COMMAND, "--report", "main.py")
    assert "0.00 s ran natively" in ending.err
    assert re.search(r'main\.py, line 5: .*eval.*\n +total \+= eval\("i"\)', ending.err)


@needs_a_timer
def test_the_report_tells_apart_the_statements_of_one_line():
    source = """
        import sys
        read = sys.stdin.readline
        sites = sys.modules["brushfire.regions.scheduler"].the_scheduler().sites
        def busy():
            while read() or not any(e.record.refusal and e.record.heat > 0.1 for e in sites):
                pass
        longest(9); busy()
        print([each.record.heat > 0.1 for each in sites if each.following][-2:])
    """
    write({"main.py": COLLATZ + dedent(source)})
    ending = launch(*COMMAND, "--report", "main.py")
    assert ending.out == "[False, True]\n"
    assert "Instead: read it all into a list beforehand" in ending.err


@needs_a_timer
def test_the_report_says_when_an_error_has_ended_compiling(monkeypatch):
    monkeypatch.delenv("BRUSHFIRE_VERIFY", raising=False)
    source = """
        import os, sys
        def pipe():
            raise OSError("no more files")
        os.pipe = pipe
        while sys.modules["brushfire.regions.scheduler"].the_scheduler().thread > 0:
            longest(300)
    """
    write({"main.py": COLLATZ + dedent(source)})
    ending = launch(*COMMAND, "--report", "main.py")
    assert ending.status == 0
    assert "compiling ended at OSError('no more files')" in ending.err


@linux_only
def test_a_second_run_takes_its_code_from_the_cache_unless_the_program_has_changed(monkeypatch):
    monkeypatch.setenv("BRUSHFIRE_CACHE", "1")
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path("cache").resolve()))
    main = "from waiting import until_native\nprint(until_native(lambda: longest(3000)))"

    def kept():
        return {each.name: each.stat().st_ino for each in Path("cache").rglob("rules/*.bin")}

    write({"main.py": COLLATZ + main})
    first, files = launch(*COMMAND, "--report", "main.py"), kept()
    assert first[:2] == (0, "216\n")
    assert re.search(r"main\.py, lines? \d+.*: native for \d+\.\d\d s", first.err)
    assert files
    for name in files:
        os.utime(Path("cache/brushfire/rules", name), (0, 0))
    assert launch(*COMMAND, "main.py") == (0, "216\n", "")
    assert files.items() <= kept().items()
    assert any(Path("cache/brushfire/rules", name).stat().st_mtime for name in files)
    write({"main.py": COLLATZ.replace("steps + 1", "steps + 2") + main})
    assert launch(*COMMAND, "main.py") == (0, "432\n", "")


@pytest.mark.parametrize(("done", "is_left"), [(999_000, True), (10, False)])
def test_a_loop_that_will_end_before_its_data_is_copied_is_left_to_python(done, is_left):
    scheduler = Scheduler()
    site = Site(scheduler, HEAD, alike.__code__, range(1, 2))
    activation = site.track(range(1_000_000))
    activation.skip(done)
    activation.began = time.thread_time() - 0.01
    assert scheduler._ends_too_soon(activation) is is_left
