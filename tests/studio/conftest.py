import gc
from contextlib import ExitStack

import pytest

from brushfire.studio import openings
from brushfire.studio.server import Server
from tests.studio.driver import CHROMIUM_FLAGS, Tab, find_browser


@pytest.fixture(scope="package", autouse=True)
def _without_what_other_tests_left():
    """Each view that closes collects garbage, which would go through all of that every time."""
    gc.collect()
    gc.freeze()
    yield
    gc.unfreeze()


@pytest.fixture(scope="package")
def server():
    with Server(openings.standard()) as running:
        yield running


@pytest.fixture
def serve():
    """Start a server of the test's own, on an `Opening`."""
    with ExitStack() as stack:
        yield lambda opening: stack.enter_context(Server(opening))


@pytest.fixture(scope="package")
def browser():
    path = find_browser("chromium", "BRUSHFIRE_CHROMIUM")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=CHROMIUM_FLAGS)


@pytest.fixture(scope="package")
def desktop(browser):
    return browser.new_context(viewport={"width": 1100, "height": 720}, reduced_motion="reduce")


@pytest.fixture
def visit(browser, desktop, server):
    """Open a tab at a view. The test fails if any of its tabs reports an error."""
    tabs = []
    with ExitStack() as stack:

        def open_tab(view, at=server, **device):
            context = stack.enter_context(browser.new_context(**device)) if device else desktop
            tabs.append(Tab(stack.enter_context(context.new_page()), at.address, view))
            return tabs[-1]

        yield open_tab
    assert [error for tab in tabs for error in tab.errors] == []
