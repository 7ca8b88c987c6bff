import sys
import textwrap

import pytest


@pytest.fixture
def model(tmp_path, monkeypatch):
    """Write a user's file from some pieces of source, and return its path."""
    monkeypatch.setattr(sys, "path", list(sys.path))

    def write(*pieces):
        path = tmp_path / "model.py"
        path.write_text("\n".join(map(textwrap.dedent, pieces)), encoding="utf-8")
        return path

    return write
