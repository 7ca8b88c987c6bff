"""Frames a second in the studio, from the real command to the canvas of a headless Chromium."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import brushfire as bf
from benchmarks.harness import MAPS, agree
from benchmarks.table import Row
from brushfire.formats.scene import Scene, dump_scene, parse_scene
from tests.studio.driver import CHROMIUM_FLAGS, Tab

TARGET = 20

# A frame counts only if it changed the text of `witness`, so it was computed afresh and drawn.
# With a `centre`, the pointer circles it, moving at every refresh of the screen as a hand would.
_COUNT_FRAMES = """async ([witness, centre, seconds]) => {
  const [canvas, figure] = ["canvas", witness].map((name) => document.querySelector(name));
  let [frames, last] = [0, figure.textContent];
  const count = () => {
    frames += figure.textContent !== last;
    last = figure.textContent;
  };
  addEventListener("frame", count);
  const began = performance.now();
  while (performance.now() - began < seconds * 1000) {
    const angle = (await new Promise(requestAnimationFrame)) / 300;
    if (!centre) continue;
    const clientX = centre[0] + 200 * Math.cos(angle);
    const clientY = centre[1] + 200 * Math.sin(angle);
    canvas.dispatchEvent(new PointerEvent("pointermove", { pointerId: 1, clientX, clientY }));
  }
  removeEventListener("frame", count);
  return frames / ((performance.now() - began) / 1000);
}"""


@contextmanager
def _studio(browser: Any, *arguments: object) -> Iterator[Tab]:
    command = [sys.executable, "-m", "brushfire", "studio", "--no-browser", *map(str, arguments)]
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(
            command,
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | {"BRUSHFIRE_STUDIO_KEY_FILE": str(Path(folder, "key"))},
        ) as server,
    ):
        try:
            address = re.findall(r"http\S+", server.stdout.readline())[0]
            with browser.new_page(viewport={"width": 1400, "height": 900}) as page:
                tab = Tab(page, address, "")
                yield tab
                agree("the page's errors", tab.errors, [])
        finally:
            server.terminate()


def _frames_a_second(tab: Tab, witness: str, centre: Any, seconds: float) -> float:
    tab.page.evaluate(_COUNT_FRAMES, [witness, centre, seconds / 4])  # to warm up
    rate = tab.page.evaluate(_COUNT_FRAMES, [witness, centre, seconds])
    if not rate:
        raise SystemExit(f"the studio drew no frame that changed {witness}")
    return rate


def _drag(browser: Any, path: Path, moves: int, seconds: float) -> float:
    with _studio(browser, path, "--moves", moves) as tab:
        scene = tab.saved()
        middle = len(scene["map"]["rows"]) // 2, len(scene["map"]["rows"][0]) // 2
        tab.page.mouse.move(*tab.at(scene["sources"][0]))
        tab.page.mouse.down()
        rate = _frames_a_second(tab, '[data-figure="To the goal"]', tab.at(middle), seconds)
        tab.page.mouse.up()
        tab.settle()
        field = bf.distance_field(bf.load_grid(path, moves=moves), tab.saved()["sources"])
        agree("cells reached", tab.number("Cells reached"), int(field.reached.sum()))
        return rate


def _chase(browser: Any, path: Path, humans: int, seconds: float) -> float:
    grid = bf.load_grid(path)
    chase = bf.sims.Pursuit(grid, humans, humans // 100, seed=1)
    crowds = {"humans": chase.humans, "zombies": chase.zombies}
    scene = Scene("zombies", grid.passable.astype("u1"), seed=1, display={"speed": 60}, **crowds)
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "chase.json")).write_bytes(dump_scene(scene))
        with _studio(browser, file) as tab:
            tab.press("Step", "Play")
            rate = _frames_a_second(tab, ".chart text:last-child", None, seconds)
            tab.press("Pause")
            tick = tab.view.locator(".chart text").last.text_content()
            chase.step(int(re.sub(r"\D", "", tick)))
            shown = parse_scene(tab.download("Save"), "the saved chase")
    agree("the humans' cells", shown.humans.tolist(), chase.humans.tolist())
    return rate


def _row(work: str, rate: float) -> Row:
    return Row(work, None, f"{rate:.1f} frames a second", f"{TARGET}", rate >= TARGET)


def rows(
    name: str = "Berlin_0_1024.map", humans: int = 10_000, seconds: float = 4
) -> Iterator[Row]:
    """Yield the studio's rows. The arguments are for a quick trial."""
    path = MAPS / "movingai" / name
    chromium = os.environ.get("BRUSHFIRE_CHROMIUM") or shutil.which("chromium")
    if not (chromium and path.exists()):
        yield Row(f"The studio on {name}", None, "map absent" if chromium else "Chromium absent")
        return
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)
        for moves in (4, 8):
            yield _row(
                f"Drag a source, {name}, {moves} moves", _drag(browser, path, moves, seconds)
            )
        yield _row(
            f"Play a chase of {humans:,} humans, {name}", _chase(browser, path, humans, seconds)
        )
