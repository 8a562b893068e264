# The module itself is generated from c/*/api.h when the package is built.
from typing import Any

ffi: Any
