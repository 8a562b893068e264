"""An export, read back as a map: its blocks if it has them, else its 8x8 entries."""

from collections import defaultdict
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tilewright.errors import MapError
from tilewright.formats.console import decoding, encoding
from tilewright.formats.console.machines import TILE
from tilewright.formats.console.manifest import MapRecord
from tilewright.formats.console.stored import StoredExport
from tilewright.formats.files import Files
from tilewright.model.animation import Animation
from tilewright.model.grids import SquareGrid
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tilemap import TileMap
from tilewright.model.tiles import TileInfo, Tileset
from tilewright.model.values import Color
from tilewright.model.world import Room, World

Numbers = NDArray[np.intp]


def read_export(path: Path, files: Files) -> TileMap | World:
    """Read a `.console` file and the binaries beside it. Several levels give a world."""
    if not (stored := StoredExport(path, files)).maps:
        cause = "this export has tiles, but neither a map nor blocks"
        raise MapError(stored.place, cause, "Export it again without --no-map.")
    return _Reader(stored, files).read()


class _Reader:
    def __init__(self, stored: StoredExport, files: Files) -> None:
        self._files, self._place, self._manifest = files, stored.place, stored.manifest
        self._machine, self._graphics = stored.machine, stored.graphics
        self._blocks, self._maps = stored.blocks, stored.maps
        self._raised = encoding.decode_entries(self._machine, self._blocks).priority.astype(bool)
        self._tilesets: dict[tuple[bool, bool], Tileset] = {}
        behaviours = [{}, *stored.manifest.behaviours]
        self._infos = {
            block: TileInfo(
                properties=({"quarters": f"{word:04X}"} if word else {}) | behaviours[number]
            )
            for block, (word, number) in enumerate(stored.attributes)
        }
        self._animations = {
            block: Animation.timed(*zip(*frames, strict=True))
            for block, frames in stored.animations.items()
        }

    def read(self) -> TileMap | World:
        levels = defaultdict(list)
        for record, numbers in zip(self._manifest.maps, self._maps, strict=True):
            levels[record.level].append((record, numbers))
        rooms = [
            Room(name, self._level(name, maps), maps[0][0].position)
            for name, maps in levels.items()
        ]
        return rooms[0].tilemap if len(rooms) == 1 else World(rooms, self._place.file)

    def _level(self, name: str, maps: list[tuple[MapRecord, Numbers]]) -> TileMap:
        (first, numbers), side = maps[0], TILE * self._blocks.shape[1]
        rows, columns = numbers.shape
        tilemap = TileMap(columns, rows, SquareGrid(side, side), name=name or self._manifest.name)
        tilemap.path, tilemap.limits = self._place.file, self._files.limits
        if (size := (first.columns * TILE, first.rows * TILE)) != tilemap.rect.size:
            tilemap.pixel_size, tilemap.clip_to_bounds = size, True
        if self._machine.transparent:
            tilemap.background = Color(*self._graphics.colors[0, 0].tolist())
        # What has priority is drawn again, in layers over the sprites.
        raised = self._raised.max(axis=(1, 2))
        for above in False, True:
            for record, numbers in maps:
                if not above or raised[numbers].any():
                    tileset = self._tileset(record.opaque and not above, above)
                    ids = numbers + tilemap.tilesets.first_id(tileset)
                    cells = np.where(raised[numbers] | (not above), ids, 0).astype(np.uint32)
                    title = (record.name or "background") + " priority" * above
                    layer = TileLayer(title, cells, tilemap.tilesets, properties={"above": above})
                    tilemap.layers.add(layer)
        return tilemap

    def _tileset(self, opaque: bool, raised_only: bool) -> Tileset:
        if (key := (opaque, raised_only)) not in self._tilesets:
            area = self._blocks.size * TILE * TILE
            self._files.limits.check("image_pixels", area, self._place, "the blocks' area")
            cells = self._graphics.draw(self._blocks, opaque)
            cells[~self._raised & raised_only] = 0
            name = "priority" if raised_only else "opaque blocks" if opaque else "blocks"
            self._tilesets[key] = tileset = decoding.sheet_of(name, decoding.joined(cells))
            tileset.tiles = {} if raised_only else dict(self._infos)
            for number, animation in self._animations.items():
                tileset.animate(number, animation)
        return self._tilesets[key]
