"""The studio lets in only whoever has the address that it printed."""

import sys
import webbrowser
from types import SimpleNamespace
from urllib.parse import urljoin, urlsplit

import pytest
from websockets.exceptions import ConnectionClosedError

from brushfire.studio import openings, secret
from brushfire.studio.server import Server
from tests.studio.driver import Line, expect

needs_modes = pytest.mark.skipif(sys.platform == "win32", reason="files have no modes there")


@pytest.fixture
def key(tmp_path, monkeypatch):
    path = tmp_path / "state" / "key"
    monkeypatch.setenv("BRUSHFIRE_STUDIO_KEY_FILE", str(path))
    return path


@pytest.mark.parametrize("path", ["/", "/js/main.js", f"/{'0' * 32}/", "/%C3%A9/"])
def test_without_the_secret_there_is_only_advice(server, desktop, path):
    address = urljoin(server.address, path)
    with desktop.new_page() as page:
        assert page.goto(address).status == 403
        expect(page.locator("body")).to_contain_text("Open the whole address")
    with pytest.raises(ConnectionClosedError, match=r"1008.*Open the whole address"):
        Line(SimpleNamespace(address=address))


def test_a_tab_goes_on_after_a_restart_until_the_key_is_deleted(visit, key):
    with Server(openings.standard()) as first:
        tab, port = visit("jugs", first), urlsplit(first.address).port
    with Server(openings.standard(), port):
        tab.page.reload()
        expect(tab.status).to_contain_text("to go")
        assert tab.page.context.cookies() == []
    key.unlink()
    with Server(openings.standard(), port):
        tab.page.get_by_role("button", name="Reconnect").click()
        expect(tab.page.locator("#offline")).to_contain_text("Open the whole address")


@needs_modes
def test_the_key_is_private_and_one_that_is_not_goes_unused(key, capsys):
    kept = secret.for_port(1)
    assert secret.for_port(1) == kept != secret.for_port(2)
    assert (key.stat().st_mode & 0o777, capsys.readouterr().err) == (0o600, "")
    key.chmod(0o644)
    assert secret.for_port(1) != kept
    assert "other users can read" in capsys.readouterr().err


def test_with_nowhere_for_a_key_the_secret_lasts_for_one_run(key, capsys):
    key.parent.write_text("a file, where the folder should be")
    assert secret.for_port(1) != secret.for_port(1)
    assert "will change when it restarts" in capsys.readouterr().err


@needs_modes
def test_the_browser_gets_in_with_no_secret_on_its_command_line(
    server, desktop, monkeypatch, tmp_path
):
    seen = []

    def browse(address):
        [folder] = tmp_path.glob("brushfire-*")
        with desktop.new_page() as page:
            page.goto(address, wait_until="commit")
            page.wait_for_url(f"{server.address}#map")
        seen.append((urlsplit(server.address).path in address, folder.stat().st_mode & 0o777))

    (tmp_path / "snap").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr(webbrowser, "open", browse)
    monkeypatch.setattr(secret, "_BROWSER_START_SECONDS", 0)
    secret.open_in_browser(server.address)
    assert (seen, list(tmp_path.glob("brushfire-*"))) == ([(False, 0o700)], [])
