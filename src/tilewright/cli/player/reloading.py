"""Noticing that the editor has saved."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from weakref import WeakSet

from tilewright.cli.player.game import Game
from tilewright.errors import MapError
from tilewright.formats.files import absolute, archive_holding
from tilewright.model.layers import ImageLayer
from tilewright.model.tilemap import TileMap

Stamp = tuple[int, int] | None

POLL_MS = 250


def _stamp(path: Path) -> Stamp:
    try:
        status = (archive_holding(path) or path).stat()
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
        self._stamps: dict[Path, Stamp] = {}
        self._suspects: list[Path] = []
        self._maps: WeakSet[TileMap] = WeakSet()
        self._due_ms = 0.0
        self._add([options.path, options.picture, options.loading.rules, options.loading.project])
        self.follow(game)

    def follow(self, game: Game) -> None:
        """Add the files of any rooms that have been loaded since."""
        for room in game.scene.rooms.changes:
            if room.tilemap not in self._maps:
                self._maps.add(room.tilemap)
                self._add([game.scene.rooms.world_of(room).path, *_files_of(room.tilemap)])

    def suspect(self, error: MapError) -> None:
        """Mending it may mean saving the file named, or adding a file beside it."""
        if (file := error.place.file) is not None:
            self._suspects += self._add([file.parent])
            self._add([file])

    def clear_suspects(self) -> None:
        for folder in self._suspects:
            del self._stamps[folder]
        self._suspects = []

    def changed(self, game: Game, ms: float) -> bool:
        self._due_ms -= ms
        if self._due_ms > 0:
            return False
        self._due_ms = POLL_MS
        self.follow(game)
        old, self._stamps = self._stamps, {path: _stamp(path) for path in self._stamps}
        return old != self._stamps

    def _add(self, paths: Iterable[Path | None]) -> list[Path]:
        """Returns those that are new. The others keep their times, so no save is missed."""
        new = {absolute(path) for path in paths if path} - self._stamps.keys()
        self._stamps |= {path: _stamp(path) for path in new}
        return list(new)
