"""Mistakes that a reader can step over, so that `check` finds them all in one run."""

from collections.abc import Iterator
from contextlib import contextmanager

from tilewright.errors import LimitError, MapError


class Problems:
    """Raises the first mistake or, if `collect`, lists them in `found`."""

    def __init__(self, collect: bool = False) -> None:
        self._collect = collect
        self.found: list[MapError] = []

    def add(self, error: MapError) -> None:
        if not self._collect or isinstance(error, LimitError):
            raise error
        self.found.append(error)

    @contextmanager
    def skipping(self) -> Iterator[None]:
        """A mistake ends only this block."""
        try:
            yield
        except MapError as error:
            self.add(error)
