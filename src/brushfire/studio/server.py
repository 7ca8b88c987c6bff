"""The web server: static files and one WebSocket, on this machine's own address only."""

import asyncio
import contextlib
import mimetypes
import socket
import threading
import time
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.routing import Mount, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.websockets import WebSocket, WebSocketDisconnect

from brushfire.runtime.checks import whole
from brushfire.runtime.errors import InvalidInput
from brushfire.studio import limits, protocol, secret
from brushfire.studio.guards import guarded
from brushfire.studio.session import Opening, Session, Sessions

_HOST = "127.0.0.1"
USUAL_PORT = 8642  # so that a tab finds a studio that was started again
_STATIC = Path(__file__).with_name("static")
_ENVELOPE_BYTES = 1 << 20
_CLOSE_UNREADABLE, _CLOSE_FULL = 1003, 1013


class Server:
    """A studio that runs on a thread of its own for the length of a `with` block."""

    def __init__(self, opening: Opening, port: int | None = None) -> None:
        # A Windows registry may give other types, for which a browser refuses these files.
        for suffix, kind in ((".js", "text/javascript"), (".css", "text/css")):
            mimetypes.add_type(kind, suffix)
        self._socket = _listen(port)
        port = self._socket.getsockname()[1]
        word = secret.for_port(port)
        self.address = f"http://{_HOST}:{port}/{word}/"
        self.sessions = Sessions(opening)
        routes = [
            WebSocketRoute(f"/{word}/session", self._converse),
            WebSocketRoute("/{path:path}", WebSocket.close),
            # An installer may make each file a link. A path is still held within the folder.
            Mount(f"/{word}", StaticFiles(directory=_STATIC, html=True, follow_symlink=True)),
        ]
        config = uvicorn.Config(
            guarded(Starlette(routes=routes), word),
            interface="asgi3",
            lifespan="off",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            ws="websockets-sansio",
            ws_max_size=limits.MOST_UPLOAD_BYTES + _ENVELOPE_BYTES,
            ws_per_message_deflate=False,  # deflating a frame takes longer than computing it
            timeout_graceful_shutdown=1,
        )
        self._uvicorn = uvicorn.Server(config)
        self._thread = threading.Thread(
            target=self._uvicorn.run, args=([self._socket],), name="studio", daemon=True
        )

    def __enter__(self) -> "Server":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._uvicorn.should_exit = True
        self._thread.join(0.8)
        self.sessions.close()

    def wait(self) -> None:
        """Block until Ctrl-C, which on Windows would not interrupt a `join`."""
        while self._thread.is_alive():
            time.sleep(0.2)

    async def _converse(self, line: WebSocket) -> None:
        await line.accept()
        session = self.sessions.claim(line.query_params.get("resume", ""))
        if session is None:
            await line.close(_CLOSE_FULL, f"The studio serves up to {limits.MOST_TABS} tabs.")
            return
        loop = asyncio.get_running_loop()
        outbox: asyncio.Queue[bytes] = asyncio.Queue()

        def send(data: bytes) -> None:
            with contextlib.suppress(RuntimeError):  # the server has stopped
                loop.call_soon_threadsafe(outbox.put_nowait, data)

        session.attach(send)
        writing = asyncio.create_task(_write(line, outbox))
        try:
            await _read(line, session)
        finally:
            writing.cancel()
            self.sessions.release(session, loop)


async def _read(line: WebSocket, session: Session) -> None:
    while (event := await line.receive())["type"] == "websocket.receive":
        try:
            session.receive(protocol.decode(event.get("bytes") or b""))
        except InvalidInput:
            await line.close(_CLOSE_UNREADABLE, "That was not a studio message.")
            return


async def _write(line: WebSocket, outbox: asyncio.Queue[bytes]) -> None:
    with contextlib.suppress(WebSocketDisconnect, RuntimeError):  # the tab has gone
        while True:
            await line.send_bytes(await outbox.get())


def _listen(port: int | None) -> socket.socket:
    number = 0 if port is None else whole("port", port, 0, 65535)
    try:
        listener = socket.create_server((_HOST, number))
    except OSError as error:
        reason = (error.strerror or str(error)).split(" (")[0]
        raise InvalidInput(
            f"cannot serve on port {number}: {reason}. Choose another, or none for a free one"
        ) from error
    # Inherited by each connection. Without it a small frame waits for the last one's TCP receipt.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _on_usual_port(opening: Opening) -> Server:
    try:
        return Server(opening, USUAL_PORT)
    except InvalidInput:
        return Server(opening)


def serve(opening: Opening, port: int | None = None, browser: bool = True) -> None:
    """Print the studio's address, open it in a browser, and serve it until Ctrl-C."""
    with _on_usual_port(opening) if port is None else Server(opening, port) as server:
        print(f"The studio is at {server.address} (Ctrl-C stops it)", flush=True)
        if browser:  # on a thread, because a terminal's browser does not return
            threading.Thread(
                target=secret.open_in_browser, args=(server.address,), daemon=True
            ).start()
        server.wait()
