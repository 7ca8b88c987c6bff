import re
import signal
import subprocess
import sys
import threading
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest

from brushfire.studio import openings, secret, server, show_learner
from tests.studio.driver import SCENES, Line, until


@pytest.fixture
def greet(monkeypatch):
    """Have the server meet one tab and then get Ctrl-C. Return the greetings that the tab had."""
    greetings = []

    def wait(running):
        with Line(running) as line:
            greetings.append(line.hello)
        raise KeyboardInterrupt

    monkeypatch.setattr(server.Server, "wait", wait)
    return greetings


@pytest.mark.parametrize(
    ("name", "text", "view"),
    [
        ("yard.txt", "S.#\n..G\n", "map"),
        ("town.txt", "H.#\n..Z\n", "zombies"),
        ("glider.txt", "x = 3, y = 3\nbo$2bo$3o!", "life"),
        ("block.cells", "OO\nOO\n", "life"),
        ("saved.json", (SCENES / "balls-1.json").read_text(), "balls"),
        ("mine.py", "import brushfire as bf\nown = bf.Problem(0, lambda n: [n + 1])", "puzzles"),
    ],
    ids=lambda value: value[:11],
)
def test_a_file_opens_in_the_view_that_suits_it(run, greet, tmp_path, name, text, view):
    (tmp_path / name).write_text(text)
    assert run("studio", tmp_path / name, "--no-browser").status == 130
    assert (greet[0]["first"], greet[0]["title"]) == (view, name)


def test_a_function_gets_its_arguments_and_the_file_its_properties(run, monkeypatch, tmp_path):
    served = []
    monkeypatch.setattr(server, "serve", lambda opening, *_: served.append(opening))
    (tmp_path / "ring.py").write_text(
        "import brushfire as bf\n"
        "always = {'small': lambda n: n < 9}\n"
        "def problem(size, step=1):\n"
        "    return bf.Problem(size, lambda n: [(n + step) % 20])"
    )
    assert run("studio", tmp_path / "ring.py", 5, "step=3").status == 0
    view = served[0].views["puzzles"]()
    view.do_visit({}, [0])
    view.do_search("check")
    verdict = until(lambda: view.frame()["verdict"])
    assert (served[0].title, view.frame()["board"]["text"]) == ("ring.py 5 step=3", "8")
    assert (verdict["broken"], verdict["trace"]) == ("small", [0, 0])


def test_the_usual_port_gives_way_to_a_free_one_if_it_is_taken(greet, monkeypatch, capsys):
    with server.Server(openings.standard()) as first:
        monkeypatch.setattr(server, "USUAL_PORT", urlsplit(first.address).port)
        with pytest.raises(KeyboardInterrupt):
            server.serve(openings.standard(), browser=False)
        assert first.address not in capsys.readouterr().out


def test_the_browser_is_opened_at_the_address_that_is_printed(run, greet, monkeypatch):
    opened, done = [], threading.Event()
    monkeypatch.setattr(secret, "open_in_browser", lambda at: (opened.append(at), done.set()))
    outcome = run("studio")
    assert done.wait(30)
    assert opened == re.findall(r"http://127\.0\.0\.1:\d+/\w{32}/", outcome.out)


def test_a_learners_object_is_served_until_ctrl_c(greet, capsys):
    with pytest.raises(KeyboardInterrupt):
        show_learner("life", object(), browser=False)
    assert greet[0]["views"] == ["life"]
    assert "http://127.0.0.1:" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["absent.map"], "cannot read absent.map"),
        (["absent.py:wine"], "cannot read absent.py"),
        ([SCENES / "map-1.json", 3], "takes no '3'"),
        (["--port", 70000], "port must be"),
        (["--moves", 8], "no map is named"),
        ([SCENES / "map-1.json", "--moves", 8], "options of its own"),
    ],
)
def test_bad_input_is_refused_before_anything_is_served(run, greet, arguments, words):
    outcome = run("studio", "--no-browser", *arguments)
    assert (outcome.status, outcome.out, greet) == (2, "", [])
    assert words in outcome.err


@pytest.mark.skipif(sys.platform == "win32", reason="a test cannot send Ctrl-C there")
def test_ctrl_c_ends_the_process_quietly_with_a_tab_open():
    command = [sys.executable, "-m", "brushfire", "studio", "--no-browser"]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a shell's & ignores it
    ) as process:
        try:
            address = re.search(r"http\S+", process.stdout.readline())[0]
            with Line(SimpleNamespace(address=address)) as line:
                line.ask("jugs", "visit", puzzle={"jugs": "8,5,3"}, path=[])
                process.send_signal(signal.SIGINT)
                assert (process.wait(30), process.stderr.read()) == (130, "")
        finally:
            process.kill()
