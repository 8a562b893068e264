"""The lock on collision spaces. Other threads run during a kernel call, and could free its data."""

import functools
import threading
from collections.abc import Callable
from typing import ParamSpec, TypeVar

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")

LOCK = threading.RLock()
"""Held by whatever changes a collision space, or asks of one and reads the answer."""


def locked(function: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
    @functools.wraps(function)
    def holding(*arguments: _Parameters.args, **options: _Parameters.kwargs) -> _Result:
        with LOCK:
            return function(*arguments, **options)

    return holding
