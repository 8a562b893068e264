# The module itself is generated from kernel.h when the package is built.
from typing import Any

ffi: Any
