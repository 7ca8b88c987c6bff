"""A search's folder: who may use it, and its manifest, whose replacement commits a checkpoint."""

import hashlib
import json
import os
import re
import sys
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from brushfire.runtime.errors import InvalidInput
from brushfire.runtime.files import whole_file
from brushfire.search.engines.disk import files
from brushfire.search.engines.disk.files import Stored, damaged
from brushfire.search.engines.partitioned.buckets import Pulse
from brushfire.search.engines.partitioned.store import Checkpoint
from brushfire.search.states import Layout

FORMAT, VERSION = "brushfire-search", 1
MANIFEST, LOCK = "brushfire.json", "brushfire.lock"

Layer = list[Stored]

_DATA = re.compile(r"brushfire-[0-9a-f]{16}\.(layer|spill)")
_DRAFT = re.compile(r"\.brushfire\.json\.[0-9a-f]+\.part")
_LEFT_BY_SYSTEMS = re.compile(r"\.DS_Store|Thumbs\.db|desktop\.ini|lost\+found|\.nfs[0-9a-f]+")
_DIFFERENCES = {
    "name": "another problem, or another version of its rules",
    "start": "a search from another start",
    "moves": "a search whose moves, or a value that they read, were different",
    "key": "a search with another key",
    "goal": "a search for another goal",
    "reversible": "a search with the opposite value of reversible",
}


class Folder:
    """A folder that this process has to itself until `close`."""

    def __init__(self, path: Path, identity: dict[str, Any]) -> None:
        self.path, self._identity = path, identity
        self._named: set[str] | None = None  # the files of the checkpoint, once it is known
        if path.exists() and not path.is_dir():
            raise InvalidInput(f"workdir must be a folder, but {path} is a file")
        path.mkdir(parents=True, exist_ok=True)
        for name in sorted(entry.name for entry in path.iterdir()):
            if name not in (MANIFEST, LOCK) and not any(
                kind.fullmatch(name) for kind in (_DATA, _DRAFT, _LEFT_BY_SYSTEMS)
            ):
                raise InvalidInput(
                    f"the folder {path} holds {name}, which is not part of a search:"
                    " give workdir a new or empty folder"
                )
        self._lock = FileLock(path / LOCK)
        try:
            self._lock.acquire(blocking=False)
        except Timeout:
            raise InvalidInput(
                f"the folder {path} is in use by another run: wait for it, or use another folder"
            ) from None

    def close(self) -> None:
        """Let another run have the folder."""
        self._lock.release()

    def new_file(self, kind: str) -> Path:
        """Return a name that no file has."""
        return self.path / f"brushfire-{os.urandom(8).hex()}.{kind}"

    def restore(self, pulse: Pulse) -> Checkpoint[Layer] | None:
        """Check the whole folder, and only then remove what an unfinished layer left."""
        if not (self.path / MANIFEST).exists():
            if any(_DATA.fullmatch(entry.name) for entry in self.path.iterdir()):
                raise damaged(self.path / MANIFEST, "it is missing")
            self._write({"problem": self._identity, "layers": {}})
        body = self._read()
        self._require_same(body["problem"])
        checkpoint = None
        if body["layers"]:
            layout = Layout.restored(body["packing"])
            layers = {
                int(depth): [
                    files.verified(self._data_file(e["file"]), e, layout.width, pulse)
                    for e in entries
                ]
                for depth, entries in sorted(body["layers"].items(), key=lambda pair: int(pair[0]))
            }
            rest = (body[name] for name in ("branching", "finished", "unchecked", "falls_back"))
            checkpoint = Checkpoint(layout, body["layer_sizes"], layers, *rest)
        self._keep_only(checkpoint.layers if checkpoint else {})
        return checkpoint

    def commit(self, checkpoint: Checkpoint[Layer]) -> None:
        """Make a checkpoint, whose files are already on the disk, the folder's own."""
        self._named = None  # if this is interrupted, either manifest may stand
        self._sync()
        self._write(
            {
                "problem": self._identity,
                "packing": checkpoint.layout.saved(),
                "layer_sizes": checkpoint.sizes,
                "branching": checkpoint.branching,
                "finished": checkpoint.is_finished,
                "unchecked": checkpoint.unchecked,
                "falls_back": checkpoint.falls_back,
                "layers": {
                    str(depth): list(map(files.entry_for, layer))
                    for depth, layer in checkpoint.layers.items()
                },
            }
        )
        self._keep_only(checkpoint.layers)

    def tidy(self) -> None:
        """Remove our files that the checkpoint does not name."""
        if self._named is not None:
            for name in {entry.name for entry in os.scandir(self.path)} - self._named:
                if _DATA.fullmatch(name) or _DRAFT.fullmatch(name):
                    (self.path / name).unlink()

    def _keep_only(self, layers: dict[int, Layer]) -> None:
        self._named = {piece.path.name for layer in layers.values() for piece in layer}
        self.tidy()

    def _data_file(self, name: str) -> Path:
        if not _DATA.fullmatch(name):
            raise damaged(self.path / MANIFEST, "it names a file that is not a layer")
        return self.path / name

    def _write(self, body: dict[str, Any]) -> None:
        document = {"format": FORMAT, "version": VERSION, "sha256": _checksum(body), "search": body}
        with whole_file(self.path / MANIFEST) as file:
            file.write(json.dumps(document).encode() + b"\n")
        self._sync()

    def _read(self) -> dict[str, Any]:
        path = self.path / MANIFEST
        try:
            document = json.loads(path.read_bytes())
        except (ValueError, RecursionError):
            raise damaged(path, "it is not JSON") from None
        if not isinstance(document, dict) or document.get("format") != FORMAT:
            raise damaged(path, "it is not the manifest of a search")
        if document.get("version") != VERSION:
            raise InvalidInput(
                f"the folder {self.path} has format version {document.get('version')}, but this"
                f" brushfire reads only up to {VERSION}: update brushfire"
            )
        body: dict[str, Any] = document.get("search", {})
        if document.get("sha256") != _checksum(body):
            raise damaged(path, "its checksum is wrong")
        return body

    def _require_same(self, stored: dict[str, Any]) -> None:
        differences = {"task": f"a search made by {stored['task']}", **_DIFFERENCES}
        for part, what in differences.items():
            if stored.get(part) != self._identity.get(part):
                name = f" ({stored['name']})" if stored["name"] else ""
                raise InvalidInput(
                    f"the folder {self.path} holds {what}{name}. Nothing was changed."
                    " Resume it with the same problem, or use another folder"
                )

    def _sync(self) -> None:
        """Make the folder's list of names survive a power cut, where the system allows it."""
        if sys.platform != "win32":
            descriptor = os.open(self.path, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)


def _checksum(body: object) -> str:
    return hashlib.sha256(json.dumps(body, sort_keys=True).encode()).hexdigest()
