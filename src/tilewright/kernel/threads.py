"""How many threads draw a frame."""

import os
import warnings

from tilewright.kernel.library import lib

MAX_THREADS: int = lib.TW_MAX_THREADS
_MOST_BY_DEFAULT = 4  # Beyond this the memory is the limit, and the game needs cores too.


def set_threads(count: int | None = None) -> None:
    """Draw every frame on this many threads; 1 uses the caller's alone.

    `None`, the default, uses up to four, and only on frames large enough to share. The environment
    variable `TILEWRIGHT_THREADS` gives a count to start with. Pictures are the same with any.
    """
    if count is None:
        lib.tw_set_threads(min(_usable_cores(), _MOST_BY_DEFAULT), False)
    elif 1 <= count <= MAX_THREADS:
        lib.tw_set_threads(count, True)
    else:
        raise ValueError(f"the number of threads must be from 1 to {MAX_THREADS}, not {count!r}")


def _set_from_environment() -> None:
    asked = os.environ.get("TILEWRIGHT_THREADS", "").strip()
    try:
        set_threads(int(asked) if asked else None)
    except ValueError:
        warnings.warn(
            f"TILEWRIGHT_THREADS={asked!r} is ignored: it must be from 1 to {MAX_THREADS}",
            stacklevel=2,
        )
        set_threads()


def _usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


_set_from_environment()  # Here, so that it comes before any call of a game's.
