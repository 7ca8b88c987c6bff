"""The `brushfire` command, and `python -m brushfire`."""

import os
import sys


def main() -> None:
    """A usual `run` needs no parser, which would take longer to import than a short script runs."""
    words = sys.argv[2:] if sys.argv[1:2] == ["run"] else []
    reports = words[:1] == ["--report"]
    at = reports + (words[reports : reports + 1] == ["--"])
    if words[at:] and os.path.isfile(path := words[at]) and os.access(path, os.R_OK):  # noqa: PTH113
        from brushfire.regions.scripts import run_script

        run_script(path, words[at + 1 :], reports)
    else:
        from brushfire import cli

        cli.main()


if __name__ == "__main__":
    main()
