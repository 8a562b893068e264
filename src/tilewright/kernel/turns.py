"""Python lets other threads run during a call to the kernel, and they could free what it reads."""

import functools
import threading
from collections.abc import Callable
from typing import ParamSpec, TypeVar

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")

TURN = threading.RLock()
"""Held by whatever changes a collision space, or asks of one and reads the answer."""


def in_turn(function: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
    @functools.wraps(function)
    def holding(*arguments: _Parameters.args, **options: _Parameters.kwargs) -> _Result:
        with TURN:
            return function(*arguments, **options)

    return holding
