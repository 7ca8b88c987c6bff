"""Finds or makes a module's object code, and turns its entry points into Python functions."""

import ctypes
import os
import sys
import threading
from collections.abc import Callable
from functools import cache, partial
from typing import Any, NoReturn

import numpy as np

from brushfire.runtime.errors import BrushfireError
from brushfire.runtime.kernels.signatures import misfits, signature
from brushfire.runtime.memory import loading_code

with loading_code:
    from brushfire.runtime import code_cache
    from brushfire.runtime.kernels import store
    from brushfire.runtime.object_code import ObjectCode, define, levels

PYTHON_API = (
    "PyBool_FromLong",
    "PyBytes_FromStringAndSize",
    "PyErr_Clear",
    "PyErr_Occurred",
    "PyEval_RestoreThread",
    "PyEval_SaveThread",
    "PyFloat_AsDouble",
    "PyFloat_FromDouble",
    "PyLong_AsLongLong",
    "PyLong_AsUnsignedLongLongMask",
    "PyLong_FromLongLong",
    "PyLong_FromUnsignedLongLong",
    "PyObject_CallFunctionObjArgs",
    "PyObject_IsTrue",
    "PyTuple_GetItem",
    "PyTuple_New",
    "PyTuple_SetItem",
    "PyTuple_Size",
    "PyType_IsSubtype",
    "Py_DecRef",
    "Py_IncRef",
)
"""What entry points call. It is all in the stable ABI, so one wheel serves every Python."""

OBJECTS = {"brushfire_ndarray": np.ndarray, "brushfire_none": None}

_LOADING = threading.Lock()
_new_function = ctypes.PYFUNCTYPE(
    ctypes.py_object, ctypes.c_void_p, ctypes.py_object, ctypes.c_void_p
)(("PyCFunction_NewEx", ctypes.pythonapi))

for _name in PYTHON_API:
    define(_name, ctypes.cast(ctypes.pythonapi[_name], ctypes.c_void_p).value or 0)
for _name, _value in OBJECTS.items():
    define(_name, id(_value))


def entry_point(function: Callable[..., Any], checked: bool) -> Callable[..., Any]:
    """Return the built-in function that runs a kernel's machine code."""
    with _LOADING:
        code = _loaded(sys.modules[function.__module__], checked)
    describe = code.address(f"kernel.{function.__name__}")
    if not describe:
        raise TypeError(f"the kernel {function.__qualname__} is not at the top level of its module")
    definition = ctypes.CFUNCTYPE(ctypes.c_void_p)(describe)()
    native: Callable[..., Any] = _new_function(definition, partial(_fail, function), None)
    return native


@cache  # for good, since the functions point into it
def _loaded(module: Any, checked: bool) -> ObjectCode:
    sources = store.digest(module)
    for folder in store.folders():
        for level in levels():
            name = store.file_name(module.__name__, sources, level, checked)
            if code := code_cache.read(folder / name):
                return ObjectCode(code)
    return ObjectCode(_compiled(module.__name__, checked))


def _compiled(module: str, checked: bool) -> bytes:
    """Compile in a child process, where Numba's settings are ours and Ctrl-C can stop it."""
    import subprocess

    command = [sys.executable, "-P", "-m", "brushfire.runtime.kernels.build", "--module", module]
    settings = {
        "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)),
        "BRUSHFIRE_KERNELS": "checked" * checked,
    }
    child = subprocess.run(
        command, env=os.environ | settings, stdin=subprocess.DEVNULL, capture_output=True
    )
    if child.returncode:
        raise BrushfireError(f"cannot compile {module}:\n{child.stderr.decode(errors='replace')}")
    name, _, code = child.stdout.partition(b"\n")
    code_cache.write(store.cache_folder() / name.decode(), code)
    return code


def _fail(function: Callable[..., Any], cause: bytes | tuple[Any, ...]) -> NoReturn:
    """Raise the exception that a kernel pickled, or say why its arguments were refused."""
    if isinstance(cause, bytes):
        import pickle

        kind, arguments, _ = pickle.loads(cause)
        raise kind(*arguments or ())
    faults = "; ".join(misfits(signature(function), cause, function.__name__))
    raise TypeError(faults or f"{function.__name__}: a number is too large, or dtypes disagree")
