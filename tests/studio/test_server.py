import gc
import http.client
import itertools
import os
import shutil
import threading
import weakref
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from websockets.exceptions import ConnectionClosedError, InvalidStatus

import brushfire as bf
from brushfire.studio import limits, openings
from brushfire.studio.server import Server
from brushfire.studio.session import Opening
from brushfire.studio.views.map import MapView
from brushfire.studio.worker import FRAMES_IN_FLIGHT
from tests.studio.driver import Line, expect, until

HANDSHAKE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "YnJ1c2hmaXJlIHN0dWRpbw==",
}


def get(server, path="/", **headers):
    """Ask for a path under the secret."""
    address = urlsplit(server.address)
    connection = http.client.HTTPConnection(address.netloc)
    try:
        connection.request("GET", address.path.rstrip("/") + path, headers=headers)
        return connection.getresponse()
    finally:
        connection.close()


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.invalid"},
        {"Host": "127.0.0.1.example.invalid"},
        {"Host": "example.invalid", "Origin": "http://example.invalid"},
        {"Origin": "http://example.invalid"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
    ids=str,
)
def test_a_foreign_host_or_origin_is_refused_for_pages_and_sockets(server, headers):
    assert get(server, **headers).status == 403
    assert get(server, "/session", **HANDSHAKE, **headers).status == 403


def test_its_own_page_is_answered_also_through_a_tunnel(server):
    tunnel = {"Host": "localhost:9000", "Origin": "http://localhost:9000"}
    for headers in ({"Origin": f"http://{urlsplit(server.address).netloc}"}, tunnel):
        assert get(server, **headers).status == 200
        assert get(server, "/session", **HANDSHAKE, **headers).status == 101


def test_the_page_may_load_nothing_from_outside_and_may_not_be_framed(server):
    policy = get(server).headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert "frame-ancestors 'none'" in policy
    assert "unsafe" not in policy


@pytest.mark.parametrize("path", ["/../server.py", "/%2e%2e/server.py", "/js/../../server.py"])
def test_only_the_static_files_are_served(server, path):
    assert get(server, path).status == 404


def test_the_page_loads_from_an_install_of_links_with_no_way_out(
    visit, serve, monkeypatch, tmp_path
):
    static = Path(bf.__file__).parent / "studio" / "static"
    shutil.copytree(static, tmp_path / "static", copy_function=os.symlink)
    (tmp_path / "beside.txt").write_text("private")
    monkeypatch.setattr("brushfire.studio.server._STATIC", tmp_path / "static")
    own = serve(openings.standard())
    expect(visit("jugs", own).status).to_contain_text("to go")
    for path in ("/../beside.txt", "/js/%2e%2e/%2e%2e/beside.txt", f"/{tmp_path}/beside.txt"):
        assert get(own, path).status == 404


def test_there_is_no_other_socket(server):
    from websockets.sync.client import connect

    with pytest.raises(InvalidStatus), connect(server.address.replace("http", "ws"), proxy=None):
        pass


def test_an_uploaded_ros_map_cannot_name_a_file_on_disk(server, tmp_path):
    image = tmp_path / "map.pgm"
    image.write_bytes(b"P5 2 1 255 \xff\x00")
    header = (
        f"image: {image}\nresolution: 1\norigin: [0, 0, 0]\noccupied_thresh: 0.6\nfree_thresh: 0.2"
    )
    with Line(server) as line:
        name, data = str(tmp_path / "map.yaml"), header.encode()
        reply = line.ask("map", "open", names=[name], sizes=[len(data)], data=data)
    assert "choose 'map.pgm' together with it" in reply["error"]


@pytest.mark.parametrize("data", ["text", b"", b"\xff\xff\xff\xff", b"\x02\0\0\0[]"])
def test_what_is_not_a_message_ends_only_that_connection(server, data):
    with Line(server) as line, Line(server) as other:
        line.socket.send(data)
        with pytest.raises(ConnectionClosedError, match="1003"):
            line.receive()
        assert "error" not in other.ask("jugs", "watch")


def test_a_bad_action_is_explained_and_the_view_lives_on(server):
    with Line(server) as line:
        assert "cannot 'frame'" in line.ask("map", "frame")["error"]
        assert "missing" in line.ask("map", "hover")["error"]
        assert "row must be" in line.ask("map", "hover", cell=[-1, 0])["error"]
        assert "error" not in line.ask("map", "hover", cell=[0, 0])


def test_a_page_that_falls_behind_gets_the_newest_frame_and_no_backlog(server):
    with Line(server) as line:
        line.ask("map", "watch")
        line.ask("map", "new", preset="Empty", size="40x40")
        for col in range(30):
            line.ask("map", "place", mark="source", index=0, cell=[0, col])
        assert len(line.frames) == FRAMES_IN_FLIGHT
        line.send("map", "ack")
        assert line.frame()["sources"] == [[0, 29]]


def test_a_frame_holds_a_byte_a_cell_and_only_what_has_changed(server):
    with Line(server) as line:
        line.ask("map", "new", preset="Empty", size="40x50")
        line.ask("map", "watch")
        assert len(line.frame()["terrain"]) == 2000
        line.ask("map", "place", mark="source", index=0, cell=[0, 0])
        frame = line.frame()
    assert len(frame["shade"]) == 2000
    assert "terrain" not in frame


def test_a_closed_tab_frees_its_view_and_its_thread(serve, monkeypatch):
    monkeypatch.setattr(limits, "LINGER_SECONDS", 0.01)
    made = []

    def make():
        view = MapView()
        made.extend([weakref.ref(view), threading.current_thread()])
        return view

    own = serve(Opening({"map": make}, "map"))
    gc.disable()  # the server must not count on a collection that an idle process never makes
    try:
        with Line(own) as line:
            line.ask("map", "watch")
        until(lambda: made[0]() is None and not made[1].is_alive())
    finally:
        gc.enable()
    assert line.hello["session"] not in own.sessions


def test_a_session_is_resumed_after_a_reload_but_never_shared(server):
    with Line(server) as first:
        first.ask("life", "clear")
        key = first.hello["session"]
        with Line(server, resume=key) as duplicate:
            assert duplicate.hello["alive"] == []

    def resumed():
        with Line(server, resume=key) as line:
            return line.hello["alive"] == ["life"]

    until(resumed)


def test_tabs_past_the_limit_are_told_so(serve, monkeypatch):
    monkeypatch.setattr(limits, "MOST_TABS", 1)
    own = serve(openings.standard())
    with Line(own), pytest.raises(ConnectionClosedError, match="up to 1 tabs"):
        Line(own)


def test_closing_a_tab_stops_its_search(serve):
    calls = itertools.count()
    endless = bf.Problem("", lambda word: [str(next(calls))], goal="never")
    with Line(serve(openings.for_problem(endless, "endless.py"))) as line:
        line.ask("puzzles", "visit", puzzle={}, path=[])
        line.ask("puzzles", "search", job="solve")
        searches = [each for each in threading.enumerate() if each.name == "studio search"]
        assert searches
    until(lambda: not any(each.is_alive() for each in searches))


def test_a_port_in_use_is_explained(server):
    with pytest.raises(bf.InvalidInput, match=r"cannot serve on port .* Choose another"):
        Server(openings.standard(), urlsplit(server.address).port)
