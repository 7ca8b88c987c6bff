"""Compiles the kernels and the collector into a wheel. An editable install does so on demand."""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class KernelsHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict) -> None:
        self.folder = TemporaryDirectory()
        if version == "editable":
            return
        paths = [str(Path(self.root, "src")), *sys.path]
        settings = {"PYTHONPATH": os.pathsep.join(paths), "BRUSHFIRE_KERNELS": ""}
        # Without -S, pip would take the source off the path if it is also installed as editable.
        for task in ("brushfire.runtime.kernels.build", "--into"), ("brushfire.compiler.prebuilt",):
            command = [sys.executable, "-B", "-S", "-m", *task, self.folder.name]
            subprocess.run(command, env=os.environ | settings, check=True)
        # The wheel still suits every platform: code that does not fit is passed over.
        build_data["force_include"][self.folder.name] = "brushfire/runtime/kernels/built"

    def finalize(self, version: str, build_data: dict, artifact_path: str) -> None:
        self.folder.cleanup()
