"""Compares a problem with the one that a folder was made for."""

from pathlib import Path
from typing import Any

from brushfire.runtime.errors import InvalidInput
from brushfire.search.engines.disk.identity import Identity
from brushfire.search.engines.partitioned.store import Doubt

_DIFFERENCES = {
    "name": "another problem, or another version of its rules",
    "start": "a search from another start",
    "moves": "a search whose moves, or a value that they read, were different",
    "yields": "a search whose moves yield other parts",
    "key": "a search with another key",
    "goal": "a search for another goal",
    "reversible": "a search with the opposite value of reversible",
}
_OTHER_SEED = (
    " If you changed nothing, a value may come from hash() or from the order of a set, which differ"
    " with each process's hash seed: sort the set, or set PYTHONHASHSEED as it was."
)


def doubt_about(path: Path, stored: dict[str, Any], version: int, own: Identity) -> Doubt:
    """Refuse a folder that is another problem's. Otherwise return why it still might be."""
    changes = []
    if own.gaps:
        changes.append(
            f"the rules read {', '.join(own.gaps)}, which no fingerprint can account for"
        )
    if version == 1 and not own.trusts_version_1:
        changes.append("the folder's format knows the rules only in part")
    data, now = own.data_of_version_1 if version == 1 else own.data, own.circumstances
    for part, what in {"task": f"a search made by {stored['task']}", **_DIFFERENCES}.items():
        if stored.get(part) == data.get(part):
            continue
        if part in own.reaching_brushfire:
            changes.append(
                "the rules read objects of brushfire's, which another release holds otherwise"
            )
            continue
        is_digest = part in now["outline"]
        if not (is_digest and now["outline"][part] == stored.get("outline", {}).get(part)):
            name = f" ({stored['name']})" if stored["name"] else ""
            hint = _OTHER_SEED * (is_digest and stored.get("seed") != now["seed"])
            raise InvalidInput(
                f"the folder {path} holds {what}{name}.{hint} Nothing was changed."
                " Resume it with the same problem, or use another folder"
            )
        changes.append("a table that the rules read has been filled or reordered")
    hashes = None if stored.get("hashes") == now["hashes"] else own.dependence_on_hashes()
    return Doubt(f"the folder {path}", changes, bool(own.gaps), hashes, own.is_named)
