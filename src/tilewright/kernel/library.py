"""The compiled kernel."""

import sys
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from tilewright.kernel._ffi import ffi

__all__ = ["address", "ffi", "lib"]

_SUFFIX = {"win32": ".dll", "darwin": ".dylib"}.get(sys.platform, ".so")
lib = ffi.dlopen(str(Path(__file__).with_name(f"libkernel{_SUFFIX}")))


def address(array: NDArray[Any]) -> Any:
    """A pointer to the first element of any array, which the caller must keep alive."""
    return ffi.cast("void *", array.ctypes.data)
