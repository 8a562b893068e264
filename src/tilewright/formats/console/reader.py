"""An export, read back as a map: its blocks if it has them, else its 8x8 entries."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from tilewright.errors import MapError, Place
from tilewright.formats.console import decoding, encoding
from tilewright.formats.console.encoding import Words
from tilewright.formats.console.machines import TILE
from tilewright.formats.console.manifest import FORMAT, Manifest, MapRecord, Version
from tilewright.formats.files import Files
from tilewright.model.animation import Animation
from tilewright.model.grids import SquareGrid
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tilemap import TileMap
from tilewright.model.tiles import TileInfo, Tileset
from tilewright.model.values import Color
from tilewright.model.world import Room, World

Numbers = NDArray[np.intp]

_AGAIN = "Export it again."


def read_export(path: Path, files: Files) -> TileMap | World:
    """Read a `.console` file and the binaries beside it. Several levels give a world."""
    return _Reader(path, files).read()


class _Reader:
    def __init__(self, path: Path, files: Files) -> None:
        self._files, self._place, self._budget = files, Place(path), files.budget
        self._manifest = manifest = _parse(files.read(path, "map"), self._place)
        self._machine = machine = decoding.machine_called(manifest.target, self._place)
        tiles, palette = self._read("tiles")[0], self._read("palette")[0]
        first = manifest.first_tile, manifest.first_palette
        self._graphics = decoding.Graphics(machine, tiles, palette, first, self._place)
        self._tilesets: dict[tuple[bool, bool], Tileset] = {}
        self._infos: dict[int, TileInfo] = {}
        self._animations: dict[int, Animation] = {}
        for record in manifest.maps:
            self._budget.spend("layers", 1, self._place)
            self._budget.spend("cells", record.columns * record.rows, self._place)
        # `_blocks` is entries `[block, y, x]`. Without a block set, each entry is a block.
        self._blocks, self._maps = self._read_blocks() if manifest.blocks else self._read_entries()
        self._raised = encoding.decode_entries(machine, self._blocks).priority.astype(bool)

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

    def _read_entries(self) -> tuple[Words, list[Numbers]]:
        maps, layout = [], self._manifest.layout
        for record in self._manifest.maps:
            data, place = self._read("map", record.name)
            size = record.columns, record.rows
            maps.append(decoding.map_words(self._machine, data, *size, layout, place))
        distinct = np.unique(np.concatenate([words.ravel() for words in maps]))
        return distinct.reshape(-1, 1, 1), [distinct.searchsorted(words) for words in maps]

    def _read_blocks(self) -> tuple[Words, list[Numbers]]:
        blocks = decoding.block_words(self._machine, *self._read("blocks"))
        self._read_marks(len(blocks))
        if self._manifest.animated:
            self._read_animations(len(blocks))
        maps, number_type = [], encoding.block_number_type(self._machine, len(blocks))
        for record in self._manifest.maps:
            rows, columns = (record.rows + 1) // 2, (record.columns + 1) // 2
            numbers = self._table("blockmap", number_type, rows * columns, len(blocks), record.name)
            maps.append(numbers.astype(np.intp).reshape(rows, columns))
        return blocks, maps

    def _read_marks(self, count: int) -> None:
        behaviours = [{}, *self._manifest.behaviours]
        words = self._table("collision", self._machine.word_type, count, 1 << 16).tolist()
        numbers = self._table("behaviour", "u1", count, len(behaviours)).tolist()
        for block, (word, number) in enumerate(zip(words, numbers, strict=True)):
            quarters = {"quarters": f"{word:04X}"} if word else {}
            self._infos[block] = TileInfo(properties=quarters | behaviours[number])

    def _read_animations(self, count: int) -> None:
        data, place = self._read("animations")
        decoding.count_in(data, 2, "the animation table", place)
        table, at = np.frombuffer(data, self._machine.word_type).tolist(), 0
        while at < len(table):
            block, length = [*table[at : at + 2], 0][:2]
            frames = table[at + 2 : (at := at + 2 + 2 * length)]
            if not length or at > len(table) or max(block, *frames[::2]) >= count:
                raise MapError(place, f"the animation of block {block} is damaged", _AGAIN)
            self._animations[block] = Animation.timed(frames[::2], frames[1::2])

    def _table(
        self, kind: str, dtype: str, count: int, below: int, plane: str = ""
    ) -> NDArray[Any]:
        data, place = self._read(kind, plane)
        decoding.check_length(data, count * np.dtype(dtype).itemsize, "the file", place)
        table = np.frombuffer(data, dtype)
        if (highest := int(table.max())) >= below:
            cause = f"item {table.argmax()} is {highest}, and the highest allowed is {below - 1}"
            raise MapError(place, cause, _AGAIN)
        return table

    def _read(self, kind: str, plane: str = "") -> tuple[bytes, Place]:
        path = self._files.locate(self._manifest.file(kind, plane), self._place)
        return self._files.read(path, "file", self._place), Place(path)


def _parse(data: bytes, place: Place) -> Manifest:
    try:
        text = data.decode("utf-8-sig")
        if (version := msgspec.json.decode(text, type=Version).format) != FORMAT:
            cause = f"this is format {version}, and this tilewright reads format {FORMAT}"
            raise MapError(place, cause, "Upgrade tilewright, or export it again.")
        return msgspec.json.decode(text, type=Manifest)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise MapError(place, f"this is not an export's description: {error}", _AGAIN) from None
