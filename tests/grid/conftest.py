import pytest

from brushfire.grid import flood, kernels


@pytest.fixture(autouse=True)
def compiled(monkeypatch):
    """Use compiled kernels even on tiny grids, whichever tests ran before."""
    monkeypatch.setattr(kernels, "_plain_cells_left", 0)


@pytest.fixture
def plain(monkeypatch, compiled):
    """Run the kernels as plain Python, as a program's first tiny jobs do."""
    monkeypatch.setattr(kernels, "_plain_cells_left", 10**12)
    monkeypatch.setattr(kernels, "_compiled", {})


@pytest.fixture
def cramped(monkeypatch):
    """Make every buffer fill up and every kernel return early, as on a huge grid."""
    monkeypatch.setattr(flood, "HUGE", 0)
    monkeypatch.setattr(kernels, "BATCH", 3)
    monkeypatch.setattr(kernels, "FIRST_CAPACITY", 2)


@pytest.fixture(params=["compiled", "cramped", "plain"])
def rounds(request):
    """Choose how the kernels run, and return the seeds of the random cases to try that way."""
    request.getfixturevalue(request.param)
    return {"compiled": range(24), "cramped": range(100, 108), "plain": range(200, 204)}[
        request.param
    ]
