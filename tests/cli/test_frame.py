import subprocess
import sys

import pytest

import brushfire
from brushfire import cli


@pytest.mark.parametrize("command", [[], *([name] for name in cli.COMMANDS)])
def test_help_shows_no_value_beside_flags(run, command):
    outcome = run(*command, "--help")
    assert (outcome.status, "--help" in outcome.out, "<bool>" in outcome.out) == (0, True, False)


def test_the_version_is_shown_and_an_unknown_command_is_bad_input(run):
    assert run("--version").out == f"brushfire {brushfire.__version__}\n"
    assert run("jug").status == 2


def test_a_closed_pipe_ends_a_command_quietly():
    command = [sys.executable, "-m", "brushfire", "jugs", "24", "13", "11", "5", "--all"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)
