import pytest

from brushfire.search.engines import cluster


@pytest.fixture(scope="package")
def client():
    with cluster.connect(None, 2) as connected:
        yield connected
