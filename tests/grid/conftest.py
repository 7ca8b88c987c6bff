import pytest

from brushfire.grid import kernels
from brushfire.grid.flooding import drivers, flood, patch
from brushfire.grid.routing import guide
from brushfire.runtime.kernels import MODE


@pytest.fixture
def cramped(monkeypatch):
    """Make every buffer fill up and every kernel return early, as on a huge grid."""
    monkeypatch.setattr(flood, "HUGE", 0)
    monkeypatch.setattr(drivers, "LARGE", 0)
    monkeypatch.setattr(patch, "SHARE", 1.01)
    monkeypatch.setattr(guide, "_LEAST_TRIAL", 6)
    monkeypatch.setattr(kernels, "BATCH", 3)
    monkeypatch.setattr(kernels, "FIRST_CAPACITY", 2)


@pytest.fixture(params=["roomy", "cramped"])
def rounds(request):
    """Choose how the kernels run, and return the seeds of the random cases to try that way."""
    if request.param == "roomy":
        return range(4 if MODE == "plain" else 24)
    request.getfixturevalue("cramped")
    return range(100, 102 if MODE == "plain" else 108)
