"""Files to grids and Life patterns, and results to files. See `docs/formats.md`."""

from typing import TYPE_CHECKING

from brushfire.runtime.lazy import lazy_names

if TYPE_CHECKING:
    from brushfire.formats.maps import load_grid as load_grid
    from brushfire.formats.maps import parse_grid as parse_grid
    from brushfire.formats.maps.scenario import load_scenario as load_scenario
    from brushfire.formats.maps.scenario import run_scenario as run_scenario
    from brushfire.formats.patterns import load_life as load_life
    from brushfire.formats.patterns import parse_life as parse_life
    from brushfire.formats.results import save_field as save_field
    from brushfire.formats.results import save_path as save_path
else:
    __all__, __getattr__, __dir__ = lazy_names(
        __name__,
        {
            "maps": "load_grid parse_grid",
            "maps.scenario": "load_scenario run_scenario",
            "patterns": "load_life parse_life",
            "results": "save_field save_path",
        },
    )
