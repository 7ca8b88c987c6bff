"""Breadth-first search at native speed: state spaces, grids and simulations.

>>> import brushfire as bf
>>> bf.solve(bf.puzzles.jugs((8, 5, 3), goal=(4, 4, 0))).length
7
"""

from typing import TYPE_CHECKING, Any

from brushfire.runtime.lazy import lazy_names

__version__ = "0.1.0"


def load_ipython_extension(shell: Any) -> None:
    """Add `%%native` to a notebook. `%load_ext brushfire` calls this."""
    from brushfire.regions.notebooks import run_cell

    shell.register_magic_function(lambda line, cell: run_cell(shell, line, cell), "cell", "native")


if TYPE_CHECKING:
    from brushfire import formats as formats
    from brushfire import puzzles as puzzles
    from brushfire import sims as sims
    from brushfire.formats import load_grid as load_grid
    from brushfire.formats import load_life as load_life
    from brushfire.grid import Field as Field
    from brushfire.grid import Grid as Grid
    from brushfire.grid import Path as Path
    from brushfire.grid import distance_field as distance_field
    from brushfire.grid import distance_fields as distance_fields
    from brushfire.grid import distance_matrix as distance_matrix
    from brushfire.grid import find_path as find_path
    from brushfire.grid.mazes import maze_openings as maze_openings
    from brushfire.grid.mazes import solve_maze as solve_maze
    from brushfire.regions.decorator import native as native
    from brushfire.runtime.errors import BrushfireError as BrushfireError
    from brushfire.runtime.errors import InvalidInput as InvalidInput
    from brushfire.runtime.errors import LimitReached as LimitReached
    from brushfire.runtime.errors import NotCompilable as NotCompilable
    from brushfire.runtime.limits import Progress as Progress
    from brushfire.search import Exploration as Exploration
    from brushfire.search import Problem as Problem
    from brushfire.search import Solution as Solution
    from brushfire.search import Verdict as Verdict
    from brushfire.search import any_of as any_of
    from brushfire.search import check as check
    from brushfire.search import count_solutions as count_solutions
    from brushfire.search import distances as distances
    from brushfire.search import explore as explore
    from brushfire.search import layers as layers
    from brushfire.search import maximize as maximize
    from brushfire.search import solutions as solutions
    from brushfire.search import solve as solve
    from brushfire.search.calls import graph as graph
    from brushfire.search.calls import solve_game as solve_game
    from brushfire.search.diagram import Diagram as Diagram
    from brushfire.search.explanation import explain as explain
    from brushfire.search.graph.game import Game as Game
    from brushfire.search.graph.state_graph import StateGraph as StateGraph
else:
    __all__, __getattr__, __dir__ = lazy_names(
        __name__,
        {
            "": "formats puzzles sims",
            "formats": "load_grid load_life",
            "grid": "Field Grid Path distance_field distance_fields distance_matrix find_path",
            "grid.mazes": "maze_openings solve_maze",
            "runtime.errors": "BrushfireError InvalidInput LimitReached NotCompilable",
            "regions.decorator": "native",
            "runtime.limits": "Progress",
            "search.calls": "graph solve_game",
            "search.diagram": "Diagram",
            "search.graph.game": "Game",
            "search.graph.state_graph": "StateGraph",
            "search.explanation": "explain",
            "search": "Exploration Problem Solution Verdict any_of check count_solutions distances "
            "explore layers maximize solutions solve",
        },
    )
