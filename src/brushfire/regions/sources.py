"""Gives the scheduler the sites in some source of the user's, unless that is best left alone."""

import ast
from types import CodeType

from brushfire.compiler.program.definitions import names_in
from brushfire.compiler.program.refusals import Obstacle
from brushfire.regions.instrumenting import instrumented
from brushfire.regions.scheduler import the_scheduler

# The timer would outlive an `exec`, and a wait for any child would find the compiler.
_NEED_THE_PROCESS = {
    *("ITIMER_VIRTUAL", "SIGVTALRM", "SIGCHLD", "fork", "waitpid"),
    *(f"exec{end}" for end in ("l", "le", "lp", "lpe", "v", "ve", "vp", "vpe")),
}
_PROCESS_IS_NEEDED = Obstacle("", 0, "the program forks, or replaces its own process")
_MAY_READ_CODE = {
    *("numba", "cloudpickle", "dill", "joblib", "dask", "ray", "marshal", "dis", "brushfire"),
    *("pdb", "breakpoint", "__code__", "f_locals"),
}


def with_sites(tree: ast.Module, code: CodeType, is_script: bool = False) -> CodeType:
    """Return code that does what a module's own does. See `Source` for `is_script`."""
    scheduler, names = the_scheduler(), names_in(code)[1]
    if not scheduler.begin():
        return code
    if not _NEED_THE_PROCESS.isdisjoint(names):
        scheduler.hindrance = _PROCESS_IS_NEEDED
        scheduler.end()
    elif found := _MAY_READ_CODE & names:
        reason = f"{code.co_filename} names {min(found)}, which may look at its code"
        scheduler.hindrance = Obstacle("", 0, reason, "put @bf.native on its busy function")
    else:
        code, sites = instrumented(tree, code, scheduler, is_script)
        scheduler.add(sites)
    return code
