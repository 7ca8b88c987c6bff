import sys

import pytest

from brushfire.course import display


@pytest.fixture(autouse=True)
def fresh_imports(monkeypatch):
    """Forget the names that a test installs, and the learners' modules that it imports."""

    def forget():
        for name in [name for name in sys.modules if name.startswith(("poc_", "my_"))]:
            del sys.modules[name]

    monkeypatch.setattr(display, "options", display.Options())
    monkeypatch.setattr(sys, "meta_path", sys.meta_path[:])
    forget()
    yield
    forget()


@pytest.fixture
def course(run, tmp_path, monkeypatch):
    """Save a program as `mine.py`, and run `brushfire course` on it."""
    monkeypatch.chdir(tmp_path)

    def run_program(program, *options):
        data = program.encode() if isinstance(program, str) else program
        (tmp_path / "mine.py").write_bytes(data)
        return run("course", "mine.py", *options)

    return run_program
