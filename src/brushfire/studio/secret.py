"""The secret in the studio's address, and how it stays hidden from the machine's other users.

It is a part of the path and never a cookie, which a browser would send to every port of the host.
"""

import hmac
import os
import secrets
import sys
import tempfile
import time
import webbrowser
from pathlib import Path

from platformdirs import user_state_path

from brushfire.runtime.code_cache import is_private

_KEY_BYTES, _SECRET_BYTES = 32, 16
_BROWSER_START_SECONDS = 60


def for_port(port: int) -> str:
    """Return this user's secret for a port, which is the same each time.

    An old tab shows its secret to whoever has taken its port, so no other port has the same.
    """
    return hmac.digest(_key(), str(port).encode(), "sha256")[:_SECRET_BYTES].hex()


def _key() -> bytes:
    usual = user_state_path("brushfire", appauthor=False) / "studio-key"
    path = Path(os.environ.get("BRUSHFIRE_STUDIO_KEY_FILE") or usual)
    try:
        return _kept(path)
    except OSError as error:
        words = f"The studio's address will change when it restarts: cannot keep {path}"
        print(f"{words}: {error.strerror or error}", file=sys.stderr)
        return secrets.token_bytes(_KEY_BYTES)


def _kept(path: Path) -> bytes:
    """Return the key in a file, which is made if it is absent."""
    if not path.exists():
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        path.touch(0o600)
    if not is_private(path):
        raise OSError("other users can read or write it, so delete it")
    if not path.stat().st_size:
        path.write_text(secrets.token_hex(_KEY_BYTES))
    if len(key := path.read_bytes()) < _KEY_BYTES:
        raise OSError("it is damaged, so delete it")
    return key


def open_in_browser(address: str) -> None:
    """Send a browser on from a private file, as anyone can read its command line. This blocks."""
    # A browser that is a snap can read neither the temporary folder nor a hidden one.
    parent = Path.home() if (Path.home() / "snap").is_dir() else None
    with tempfile.TemporaryDirectory(prefix="brushfire-", dir=parent) as folder:
        page = Path(folder, "studio.html")
        page.write_text(f'<!doctype html><meta http-equiv="refresh" content="0; url={address}">')
        webbrowser.open(page.as_uri())
        time.sleep(_BROWSER_START_SECONDS)
