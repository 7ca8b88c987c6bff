"""Every view, briefly, in Firefox. It is driven over WebDriver BiDi, which it has built in."""

import json
import re
import subprocess

import pytest
from websockets.sync.client import connect

from tests.studio.driver import PATIENCE, find_browser, until

PREFERENCES = {
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
}
SHOWN = "document.querySelector('.view:not([hidden])')"


class Firefox:
    def __init__(self, socket):
        self.socket, self.errors = socket, []
        self.call("session.new", capabilities={})
        self.call("session.subscribe", events=["log.entryAdded"])
        self.tab = self.call("browsingContext.create", type="tab")["context"]

    def call(self, method, **params):
        self.socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        while (message := json.loads(self.socket.recv(PATIENCE)))["type"] == "event":
            if message["params"]["level"] == "error":
                self.errors.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]

    def value(self, expression):
        target = {"context": self.tab}
        outcome = self.call(
            "script.evaluate", expression=expression, target=target, awaitPromise=True
        )
        assert outcome["type"] == "success", outcome
        return outcome["result"].get("value")

    def picture(self):
        """Wait for the view to come to rest, and return what it shows."""
        self.value("new Promise(requestAnimationFrame)")
        until(lambda: self.value(f"{SHOWN}?.ariaBusy === 'false'"))
        board = f"{SHOWN}.querySelector('canvas, .moves')"
        # A move's distance to the goal arrives after the view rests, so it is left out.
        parts = f"[...{board}.children].flatMap((move) => [...move.childNodes])"
        words = f"{parts}.map((part) => part.className === 'distance' ? '' : part.textContent)"
        return self.value(f"{board}.toDataURL?.() ?? {words}.join('')")

    def click(self, selector):
        """Press and let go a little way off, which on a canvas is a stroke."""
        box = f"{SHOWN}.querySelector({selector!r}).getBoundingClientRect()"
        box = json.loads(self.value(f"JSON.stringify({box})"))
        first, last = (
            {"type": "pointerMove", "x": round(box["x"] + box["width"] * share)}
            | {"y": round(box["y"] + box["height"] * share)}
            for share in (0.4, 0.55)
        )
        down, up = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
        steps = [first, down, last, up]
        mouse = {"type": "pointer", "id": "mouse", "actions": steps}
        self.call("input.performActions", context=self.tab, actions=[mouse])


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    path, profile = find_browser("firefox-esr", "BRUSHFIRE_FIREFOX"), tmp_path_factory.mktemp("fox")
    lines = [f'user_pref("{name}", {json.dumps(value)});' for name, value in PREFERENCES.items()]
    (profile / "user.js").write_text("\n".join(lines))
    command = [path, "--headless", "--profile", profile, "--remote-debugging-port", "0"]
    log = profile / "log.txt"
    with log.open("w") as file, subprocess.Popen(command, stdout=file, stderr=file) as process:
        try:
            address = until(lambda: re.search(r"ws://127\.0\.0\.1:\d+\s", log.read_text()))[0]
            with connect(f"{address.strip()}/session", proxy=None, max_size=None) as socket:
                yield Firefox(socket)
        finally:
            process.terminate()


@pytest.mark.parametrize("view", ["jugs", "puzzles", "map", "zombies", "wildfire", "life", "balls"])
def test_a_view_is_drawn_changed_by_a_click_and_undone(firefox, server, view):
    url = f"{server.address}#{view}"
    firefox.call("browsingContext.navigate", context=firefox.tab, url=url, wait="complete")
    until(lambda: firefox.value(f"{SHOWN}?.id") == f"{view}-view")
    first = until(firefox.picture)
    firefox.click(".moves button" if view in ("jugs", "puzzles") else "canvas")
    until(lambda: firefox.picture() != first)
    firefox.click("[title=Undo]")
    until(lambda: firefox.picture() == first)
    assert firefox.errors == []
