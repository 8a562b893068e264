"""The collector of errors that work can step over, so that one run finds them all."""

from collections.abc import Iterator
from contextlib import contextmanager

from tilewright.errors import LimitError, MapError
from tilewright.model.tilemap import TileMap
from tilewright.model.tiles import Tile
from tilewright.model.tilesets import Tilesets


class Diagnostics:
    """A list of errors, each once, in `found`. Unless `collect`, the first is raised instead."""

    shows_what_is_missing = False
    """Whether a missing file is stepped over, as the editor does."""

    def __init__(self, collect: bool = False) -> None:
        self._collect = collect
        self.found: list[MapError] = []
        self._seen: set[tuple[object, ...]] = set()

    def add(self, error: MapError) -> None:
        if not self._collect or isinstance(error, LimitError):
            raise error
        if error.args not in self._seen:
            self._seen.add(error.args)
            self.found.append(error)

    def stale_tile(self, error: MapError, tilesets: Tilesets) -> Tile | None:
        """Add the error for an id that no tileset has. Returns what to show in its place."""
        self.add(error)
        return None

    def stale_frame(self, error: MapError) -> None:
        """Add the error for an animation with a frame that its tileset does not have."""
        self.add(error)

    def fill_in(self, tilemap: TileMap) -> None:
        """If it `shows_what_is_missing`: give a picture to everything that a map draws."""

    @contextmanager
    def skipping(self) -> Iterator[None]:
        """A block that an error ends, without ending the work around it."""
        try:
            yield
        except MapError as error:
            self.add(error)
