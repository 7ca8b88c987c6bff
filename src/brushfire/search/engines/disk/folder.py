"""A search's folder: who may use it, and its manifest, whose replacement commits a checkpoint."""

import errno
import hashlib
import json
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from brushfire.runtime.errors import InvalidInput, NotCompilable
from brushfire.runtime.files import UNSUPPORTED, whole_file
from brushfire.search import mistakes
from brushfire.search.engines.disk import files, layouts
from brushfire.search.engines.disk.files import FilePiece, damaged
from brushfire.search.engines.disk.identity import Identity
from brushfire.search.engines.disk.identity.comparison import doubt_about
from brushfire.search.engines.partitioned.buckets import Pulse
from brushfire.search.engines.partitioned.store import Checkpoint, Doubt
from brushfire.search.states import Layout

FORMAT, VERSION = "brushfire-search", 2
MANIFEST, LOCK = "brushfire.json", "brushfire.lock"

Layer = list[FilePiece]

_DATA = re.compile(r"brushfire-[0-9a-f]{16}\.(layer|spill)")
_DRAFT = re.compile(r"\.brushfire\.json\.[0-9a-f]+\.part")
_LEFT_BY_SYSTEMS = re.compile(
    r"""
    \._.* | \.DS_Store | \.Apple\w+ | \.Trashes | \.TemporaryItems | \.fseventsd | Icon\r  # macOS
    | \.Spotlight-V100 | \.DocumentRevisions-V100 | \.VolumeIcon\.icns | \.localized | \.apdisk
    | \.metadata_never_index | \.com\.apple\..+
    | (eh)?thumbs\.db | desktop\.ini | \$RECYCLE\.BIN | System\ Volume\ Information  # Windows
    | lost\+found | \.Trash(-\d+)? | \.directory  # Linux
    | \.(nfs|smbdelete|afpDeleted|fuse_hidden|__afs|__smb).+  # removed, but still open somewhere
    | \.snapshots? | \.zfs | @eaDir | [@\#]recycle  # file servers
    """,
    re.VERBOSE | re.IGNORECASE,
)


class Folder:
    """A folder that this process has to itself until `close`."""

    def __init__(self, path: Path, identity: Identity) -> None:
        self.version = VERSION  # of the manifest that was found
        self.depth = 0  # of its search
        self.doubt: Doubt | None = None  # about its layers
        self._saved: tuple[Layout, object] | None = None
        self.path, self._identity = path, identity
        self._problem = identity.data | identity.circumstances
        self._problem["goal_in_key"] = identity.has_goal_in_key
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
        self._lock = FileLock(path / LOCK, fallback_to_soft=False)
        try:
            self._lock.acquire(blocking=False)
        except Timeout:
            raise InvalidInput(
                f"the folder {path} is in use by another run: wait for it, or use another folder"
            ) from None
        except OSError as error:
            if error.errno not in (*UNSUPPORTED, errno.ENOLCK):
                raise
            raise InvalidInput(
                f"the disk of the folder {path} does not support locks ({error.strerror}), so two"
                " runs could spoil each other's files: give workdir a folder on another disk, or"
                " mount this one with locking"
            ) from None

    def close(self) -> None:
        """Let another run have the folder."""
        self._lock.release()

    def new_file(self, kind: str) -> Path:
        """Return a name that no file has."""
        return self.path / f"brushfire-{os.urandom(8).hex()}.{kind}"

    def restore(self, like: Layout, pulse: Pulse) -> Checkpoint[Layer] | None:
        """Check the whole folder, and only then remove what an unfinished layer left."""
        if not (self.path / MANIFEST).exists():
            if any(_DATA.fullmatch(entry.name) for entry in self.path.iterdir()):
                raise damaged(self.path / MANIFEST, "it is missing")
            self._write({"problem": self._problem, "layers": {}})
        body = self._read()
        self.doubt = doubt_about(self.path, body["problem"], self.version, self._identity)
        self.depth, checkpoint = max(map(int, body["layers"]), default=0), None
        if body["layers"] and (layout := self._layout_in(body, like)):
            layers = {
                int(depth): [
                    files.verified(self._data_file(e["file"]), e, layout.width, pulse)
                    for e in entries
                ]
                for depth, entries in sorted(body["layers"].items(), key=lambda pair: int(pair[0]))
            }
            rest = (body[name] for name in ("branching", "finished", "unchecked", "falls_back"))
            checkpoint = Checkpoint(layout, body["layer_sizes"], layers, *rest)
        self._named = {entry["file"] for entries in body["layers"].values() for entry in entries}
        self.tidy()
        return checkpoint

    def commit(self, checkpoint: Checkpoint[Layer]) -> None:
        """Make a checkpoint, whose files are already on the disk, the folder's own."""
        self._named = None  # if this is interrupted, either manifest may stand
        self._sync()
        self._write(
            {
                "problem": self._problem,
                "layout": self._as_data(checkpoint.layout),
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
        self._named = _names_in(checkpoint.layers)
        self.tidy()

    def tidy(self, in_use: dict[int, Layer] | None = None) -> None:
        """Remove our files that the checkpoint does not name, unless they are `in_use`."""
        if self._named is not None:
            kept = self._named | _names_in(in_use or {})
            for name in {entry.name for entry in os.scandir(self.path)} - kept:
                if _DATA.fullmatch(name) or _DRAFT.fullmatch(name):
                    (self.path / name).unlink()

    def _as_data(self, layout: Layout) -> object:
        if self._saved is None or self._saved[0] is not layout:
            try:
                self._saved = layout, layouts.saved(layout, self._identity)
            except NotCompilable as error:
                if self._saved is None or self._saved[1] is not None:
                    mistakes.warn(
                        f"the search in {self.path} cannot be resumed if it stops: {error}"
                    )
                self._saved = layout, None
        return self._saved[1]

    def _layout_in(self, body: dict[str, Any], like: Layout) -> Layout | None:
        if body["problem"].get("goal_in_key", False) != self._identity.has_goal_in_key:
            return None  # its key may have merged a goal with a state that is none
        if self.version == 1:
            return layouts.of_version_1(body["packing"], like)
        if body["layout"] is None:
            return None
        try:
            return layouts.restored(body["layout"], like, self._identity)
        except LookupError as error:
            raise InvalidInput(
                f"the folder {self.path} holds states that these rules do not have: {error}."
                " Nothing was changed. Resume it with the same problem, or use another folder"
            ) from None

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
        if document.get("version") not in range(1, VERSION + 1):
            raise InvalidInput(
                f"the folder {self.path} has format version {document.get('version')}, but this"
                f" brushfire reads only up to {VERSION}: update brushfire"
            )
        self.version = document["version"]
        body: dict[str, Any] = document.get("search", {})
        if document.get("sha256") != _checksum(body):
            raise damaged(path, "its checksum is wrong")
        return body

    def _sync(self) -> None:
        """Make the folder's list of names survive a power cut, where the system allows it."""
        with suppress(
            OSError
        ):  # Windows cannot open a folder, and many other disks cannot sync one
            descriptor = os.open(self.path, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)


def _names_in(layers: dict[int, Layer]) -> set[str]:
    return {piece.path.name for layer in layers.values() for piece in layer}


def _checksum(body: object) -> str:
    return hashlib.sha256(json.dumps(body, sort_keys=True).encode()).hexdigest()
