"""Noticing that the editor has saved."""

from collections.abc import Iterator
from pathlib import Path

from tilewright.cli.player.game import Game
from tilewright.errors import MapError
from tilewright.formats.files import absolute
from tilewright.model.layers import ImageLayer
from tilewright.model.tilemap import TileMap

Stamp = tuple[int, int] | None

POLL_MS = 250


def _stamp(path: Path) -> Stamp:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size


def _files_of(tilemap: TileMap) -> Iterator[Path | None]:
    yield tilemap.path
    for tileset in tilemap.tilesets:
        images = [tileset.image, *(info.image for info in tileset.tiles.values())]
        yield from (tileset.path, *(image.path for image in images if image))
    for layer in [*tilemap.layers, *tilemap.backdrop]:
        yield layer.place.file
        yield layer.image.path if isinstance(layer, ImageLayer) and layer.image else None
    yield from {thing.template for thing in tilemap.objects}


class Watch:
    """Looks at the files' times, which works alike on every system and with any way of saving."""

    def __init__(self, game: Game) -> None:
        options = game.options
        given = options.path, options.picture, options.loading.rules, options.loading.project
        self._stamps = {absolute(path): _stamp(path) for path in given if path}
        self._rooms: set[TileMap] = set()
        self._due_ms = 0.0
        self.follow(game)

    def follow(self, game: Game) -> None:
        """Add the files of any rooms that have been loaded since."""
        scene = game.scene
        for tilemap in {
            room.tilemap for room in [*scene.rooms.changes] if room.is_loaded
        } - self._rooms:
            self._rooms.add(tilemap)
            self._stamps = {
                path: _stamp(path) for path in _files_of(tilemap) if path
            } | self._stamps

    def note(self, error: MapError) -> None:
        """Mending it may mean saving the file named, or adding a file beside it."""
        if (file := error.place.file) is not None:
            self._stamps = {path: _stamp(path) for path in (file, file.parent)} | self._stamps

    def changed(self, game: Game, ms: float) -> bool:
        self._due_ms -= ms
        if self._due_ms > 0:
            return False
        self._due_ms = POLL_MS
        self.follow(game)
        old, self._stamps = self._stamps, {path: _stamp(path) for path in self._stamps}
        return old != self._stamps
