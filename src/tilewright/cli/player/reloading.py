"""Noticing that the editor has saved."""

from collections.abc import Iterable
from pathlib import Path
from weakref import WeakSet

from tilewright import MapError, TileMap
from tilewright.cli.player.game import Game

Stamp = tuple[int, int] | None

POLL_MS = 250


def _stamp(path: Path) -> Stamp:
    try:
        # A file in an archive changes with the archive.
        status = next(filter(Path.is_file, path.parents), path).stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size


class FileWatcher:
    """A poll of the files' times, which works alike on every system and with any way of saving."""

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
        for room in game.scene.world:
            if room.is_loaded and room.tilemap not in self._maps:
                self._maps.add(room.tilemap)
                self._add([game.scene.world.path, *room.tilemap.source.files])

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
        new = {path.absolute() for path in paths if path} - self._stamps.keys()
        self._stamps |= {path: _stamp(path) for path in new}
        return list(new)
