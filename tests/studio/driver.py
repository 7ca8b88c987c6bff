"""The two ways in which tests use the studio: as a person in a tab, and as the page on a socket."""

import json
import os
import shutil
import time
from pathlib import Path

import pytest
from websockets.sync.client import connect

from brushfire.studio import openings, protocol

CHROMIUM_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]
DEVICES = {
    "desktop": {"viewport": {"width": 1100, "height": 720}},
    "phone": {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True},
}
SCENES = Path(__file__).parent.parent / "formats" / "scenes"
PATIENCE = 120  # seconds: the first use of a view may compile its kernels


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.01)
    return result


def own_view(problem):
    """Return the Puzzles view of a user's problem, with no server."""
    return openings.for_problem(problem, "own.py").views["puzzles"]()


def find_browser(program, variable):
    path = os.environ.get(variable) or shutil.which(program)
    if not path:
        give_up = pytest.fail if os.environ.get("BRUSHFIRE_REQUIRE_BROWSER") == "1" else pytest.skip
        give_up(f"no browser: put {program} on PATH, or set {variable}")
    return path


def expect(locator):
    from playwright import sync_api

    sync_api.expect.set_options(timeout=30_000)
    return sync_api.expect(locator)


class Tab:
    def __init__(self, page, address, view):
        self.page, self.errors = page, []
        page.set_default_timeout(PATIENCE * 1000)
        page.on("pageerror", lambda error: self.errors.append(error.stack))
        page.on("console", lambda line: line.type == "error" and self.errors.append(line.text))
        page.on(
            "request", lambda sent: sent.url.startswith(address) or self.errors.append(sent.url)
        )
        self.view = page.locator(".view:not([hidden])")
        self.canvas = self.view.locator("canvas")
        self.notice = self.view.locator(".notice")
        self.readout = self.view.locator(".readout")
        self.status = self.view.locator(".status")
        page.goto(f"{address}#{view}")
        self.settle()

    def settle(self):
        """Wait until the page has drawn the outcome of everything that it has asked for."""
        self.page.evaluate(
            """async () => {
              do await new Promise(requestAnimationFrame);
              while (document.querySelector(".view:not([hidden])")?.ariaBusy !== "false");
            }"""
        )

    def button(self, name):
        return self.view.get_by_role("button", name=name, exact=True)

    def press(self, *names):
        for name in names:
            self.button(name).click()
            self.settle()

    def show(self, name):
        """Press a view's tab."""
        self.page.get_by_role("link", name=name).click()
        expect(self.view).to_have_attribute("aria-label", name)
        self.settle()

    def field(self, label):
        return self.view.get_by_label(label, exact=True)

    def enter(self, label, text):
        self.field(label).fill(str(text))
        self.field(label).press("Enter")
        self.settle()

    def choose(self, label, option):
        self.field(label).select_option(label=option)
        self.settle()

    def problem(self, label):
        """The message beside a field."""
        return self.view.locator(f"#{self.field(label).get_attribute('aria-describedby')}")

    def figure(self, name):
        return self.view.locator(f'[data-figure="{name}"]')

    def number(self, name):
        return float(self.figure(name).inner_text().replace(",", ""))

    def camera(self):
        return [float(part) for part in self.canvas.get_attribute("data-camera").split(",")]

    def at(self, cell, within=0.5):
        (top, left, scale, row_scale), box = self.camera(), self.canvas.bounding_box()
        x, y = (cell[1] + within - left) * scale, (cell[0] + within - top) * row_scale
        return box["x"] + x, box["y"] + y

    def drag(self, first, *rest):
        self.page.mouse.move(*self.at(first))
        self.page.mouse.down()
        for cell in rest:
            self.page.mouse.move(*self.at(cell))
        self.page.mouse.up()
        self.settle()

    def colour(self, cell, within=0.5):
        return tuple(
            self.canvas.evaluate(
                """(canvas, [x, y]) => {
                  const { left, top } = canvas.getBoundingClientRect();
                  const probe = new OffscreenCanvas(1, 1).getContext("2d");
                  const corner = [left - x, top - y].map((at) => Math.round(at * devicePixelRatio));
                  probe.drawImage(canvas, ...corner);
                  return [...probe.getImageData(0, 0, 1, 1).data.slice(0, 3)];
                }""",
                self.at(cell, within),
            )
        )

    def theme_colour(self, name):
        script = "name => getComputedStyle(document.body).getPropertyValue(`--${name}`)"
        return tuple(bytes.fromhex(self.page.evaluate(script, name).strip()[1:]))

    def offer(self, files):
        """Choose files, given by name, in the Open dialogue."""
        given = [{"name": name, "mimeType": "", "buffer": data} for name, data in files.items()]
        self.view.locator("input[type=file]").set_input_files(given)

    def open(self, files):
        self.offer(files)
        expect(self.view.get_by_text(f"Opened {' and '.join(files)}")).to_be_visible()
        self.settle()

    def open_text(self, *rows):
        self.open({"drawn.txt": "\n".join(rows).encode()})

    def open_stored(self, kind):
        self.open({"stored.json": (SCENES / f"{kind}-1.json").read_bytes()})

    def download(self, name):
        with self.page.expect_download() as saving:
            self.button(name).click()
        return Path(saving.value.path()).read_bytes()

    def rows(self):
        return self.saved()["map"]["rows"]

    def saved(self):
        return json.loads(self.download("Save"))


class Line:
    """A session as the page has it."""

    def __init__(self, server, resume="", **options):
        address = f"{server.address.replace('http', 'ws')}session?resume={resume}"
        self.socket = connect(address, proxy=None, max_size=None, **options).__enter__()
        self.hello = self.receive()
        self.frames = []
        self._asked = 0

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.socket.close()

    def receive(self):
        return protocol.decode(self.socket.recv(PATIENCE))

    def send(self, view, action, **arguments):
        self.socket.send(protocol.encode({"view": view, "do": action, **arguments}))

    def ask(self, view, action, **arguments):
        """Return the reply. Frames that come before it are put in `frames`, unacknowledged."""
        self._asked += 1
        self.send(view, action, id=self._asked, **arguments)
        while (message := self.receive()).get("id") != self._asked:
            self.frames += [message] * (message["type"] == "frame")
        return message

    def frame(self):
        while (message := self.receive())["type"] != "frame":
            pass
        return message
