"""What keeps other web sites, and the machine's other users, away from the studio."""

import hmac
import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import HTMLResponse, PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocket, WebSocketClose

# Any port passes, so that an SSH tunnel works: it is the name that a foreign site cannot have.
_LOCAL_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:[0-9]{1,5})?")

# It is also the reason for closing a WebSocket, which has room for 123 bytes.
_NO_SECRET = (
    "This address lacks the studio's secret. "
    'Open the whole address that its terminal shows after "The studio is at".'
)
_NO_SECRET_PAGE = (
    '<!doctype html><meta name="viewport" content="width=device-width">'
    f"<title>brushfire studio</title><p>{_NO_SECRET}"
)
_CLOSE_REFUSED = 1008

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}


def _is_local(headers: Headers) -> bool:
    """Say whether a request is addressed to this machine, by no page but the studio's own."""
    hosts = [host.lower() for host in headers.getlist("host")]
    if len(hosts) != 1 or not _LOCAL_HOST.fullmatch(hosts[0]):
        return False
    return all(origin.lower() == f"http://{hosts[0]}" for origin in headers.getlist("origin"))


def _begins_with(secret: str, path: str) -> bool:
    first = path.removeprefix("/").partition("/")[0]
    return hmac.compare_digest(first.encode(errors="replace"), secret.encode())


async def _ask_for_secret(scope: Scope, receive: Receive, send: Send) -> None:
    if scope["type"] == "http":
        await HTMLResponse(_NO_SECRET_PAGE, 403)(scope, receive, send)
    else:  # a page is told why a WebSocket was closed, but not why one was refused
        line = WebSocket(scope, receive, send)
        await line.accept()
        await line.close(_CLOSE_REFUSED, _NO_SECRET)


def guarded(app: ASGIApp, secret: str) -> ASGIApp:
    """Refuse a foreign `Host` or `Origin`, and a path that does not begin with the secret.

    The page is forbidden to load or run anything else.
    """

    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        answer = app
        if not _is_local(Headers(scope=scope)):
            refusal = PlainTextResponse("The studio answers only its own page.", 403)
            answer = refusal if scope["type"] == "http" else WebSocketClose()
        elif not _begins_with(secret, scope["path"]):
            answer = _ask_for_secret
        await answer(scope, receive, send_with_policy)

    return guard
