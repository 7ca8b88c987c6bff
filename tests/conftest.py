import json
import os
from dataclasses import dataclass
from pathlib import Path

import pytest

from brushfire import cli
from brushfire.runtime.kernels import MODE

ROOT = Path(__file__).parent.parent

# No test may depend on an earlier run, or fill the cache of whoever runs it.
os.environ["BRUSHFIRE_CACHE"] = "0"
os.environ["BRUSHFIRE_VERIFY"] = "1"


@pytest.fixture(scope="session", autouse=True)
def _without_the_users_studio_key(tmp_path_factory):
    os.environ["BRUSHFIRE_STUDIO_KEY_FILE"] = str(tmp_path_factory.mktemp("studio") / "key")


def pytest_configure(config):
    if MODE == "plain":  # hashes wrap round on purpose
        config.addinivalue_line("filterwarnings", "ignore:overflow encountered:RuntimeWarning")


def pytest_runtest_setup(item):
    if item.get_closest_marker("native") and MODE == "plain":
        pytest.skip("too large for kernels that run as plain Python")


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def run(capsys):
    """Run `brushfire ARGS…` in this process."""

    def run_command(*arguments):
        capsys.readouterr()
        status = cli.run([str(argument) for argument in arguments])
        return Outcome(status, *capsys.readouterr())

    return run_command


@pytest.fixture(scope="session")
def maps():
    """The folder of real maps, which are other people's and so are not in the project."""
    folder = Path(os.environ.get("BRUSHFIRE_MAPS", ROOT.parent / "shared" / "maps"))
    if not folder.is_dir():
        give_up = pytest.fail if os.environ.get("BRUSHFIRE_REQUIRE_MAPS") == "1" else pytest.skip
        give_up(f"no folder of real maps at {folder}: set BRUSHFIRE_MAPS")
    return folder.resolve()
