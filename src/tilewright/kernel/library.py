"""The compiled kernel."""

import ctypes
import sys
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from tilewright.kernel._ffi import ffi

__all__ = ["address", "ffi", "lib"]

_SUFFIX = {"win32": ".dll", "darwin": ".dylib", "emscripten": ".wasm"}.get(sys.platform, ".so")
_PATH = str(Path(__file__).with_name(f"libkernel{_SUFFIX}"))
if sys.platform == "emscripten":
    try:
        lib = ffi.dlopen(_PATH)
    except OSError as error:
        raise ImportError(
            "tilewright's kernel cannot be loaded here. It needs a browser with WebAssembly SIMD, "
            f"a Python that can load shared libraries, as Pyodide can, and the file {_PATH}"
        ) from error
else:
    lib = ffi.dlopen(_PATH)
    ctypes.CDLL(_PATH)  # Unlike cffi this never unloads it, which at exit would strand its threads.


def address(array: NDArray[Any]) -> Any:
    """A pointer to the first element of any array, which the caller must keep alive."""
    return ffi.cast("void *", array.ctypes.data)
