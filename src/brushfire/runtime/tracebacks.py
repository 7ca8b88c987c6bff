"""The part of a traceback that is the user's own code."""

import os
import sysconfig
import traceback
from functools import cache
from pathlib import Path

_LIBRARIES = (
    "<",  # frozen modules and generated code
    f"{Path(__file__).parent.parent}{os.sep}",
    f"{sysconfig.get_path('stdlib')}{os.sep}",
)
_PACKAGE_FOLDERS = {"site-packages", "dist-packages"}


@cache
def is_users(filename: str) -> bool:
    """Say whether code is neither brushfire's, nor Python's, nor an installed package's."""
    return not (filename.startswith(_LIBRARIES) or _PACKAGE_FOLDERS & set(Path(filename).parts))


def users_frames(error: BaseException, own: str | None = None) -> list[traceback.FrameSummary]:
    """Return the user's frames, outermost first. The file `own` counts wherever it lies."""
    frames = traceback.extract_tb(error.__traceback__)
    return [frame for frame in frames if frame.filename == own or is_users(frame.filename)]
