"""An export on disk: its manifest and its binaries, checked against one another."""

from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from tilewright.errors import MapError, Place
from tilewright.formats.console import decoding, encoding
from tilewright.formats.console.compression import unpacked
from tilewright.formats.console.encoding import Words
from tilewright.formats.console.manifest import FORMAT, Manifest, Version
from tilewright.formats.files import Files

Numbers = NDArray[np.intp]

_AGAIN = "Export it again."


class StoredExport:
    """The tables of a `.console` file and the binaries beside it.

    `blocks` is map entries `[block, y, x]`, and each of `maps` is block numbers. Without a block
    set, each distinct entry is a block of its own.
    """

    def __init__(self, path: Path, files: Files) -> None:
        self._files, self.place = files, Place(path)
        self.manifest = manifest = parse_manifest(files.read(path, "map"), self.place)
        self.machine = decoding.machine_called(manifest.target, manifest.depth, self.place)
        tiles, palette = self._read("tiles")[0], self._read("palette")[0]
        first = manifest.first_tile, manifest.first_palette
        self.graphics = decoding.Graphics(self.machine, tiles, palette, first, self.place)
        self.attributes: list[tuple[int, int]] = []
        """Each block's collision word and behaviour number."""
        self.animations: dict[int, list[tuple[int, int]]] = {}
        """By block: each frame's block and milliseconds."""
        for record in manifest.maps:
            files.budget.spend("layers", 1, self.place)
            files.budget.spend("cells", record.columns * record.rows, self.place)
        self.blocks, self.maps = np.zeros((0, 1, 1), np.uint16), list[Numbers]()
        if manifest.blocks or manifest.entries:
            read = self._read_blocks if manifest.blocks else self._read_entries
            self.blocks, self.maps = read()

    def _read_entries(self) -> tuple[Words, list[Numbers]]:
        maps, layout = [], self.manifest.layout
        for record in self.manifest.maps:
            data, place = self._read("map", record.name)
            if layout == "split":
                attributes, there = self._read("attributes", record.name)
                decoding.check_length(attributes, record.columns * record.rows, "the file", there)
                data += attributes
            size = record.columns, record.rows
            maps.append(decoding.map_words(self.machine, data, *size, layout, place))
        distinct = np.unique(np.concatenate([words.ravel() for words in maps]))
        return distinct.reshape(-1, 1, 1), [distinct.searchsorted(words) for words in maps]

    def _read_blocks(self) -> tuple[Words, list[Numbers]]:
        blocks = decoding.block_words(self.machine, *self._read("blocks"))
        self._read_attributes(len(blocks))
        if self.manifest.animated:
            self._read_animations(len(blocks))
        maps, number_type = [], encoding.block_number_type(self.machine, len(blocks))
        for record in self.manifest.maps:
            rows, columns = (record.rows + 1) // 2, (record.columns + 1) // 2
            numbers = self._table("blockmap", number_type, rows * columns, len(blocks), record.name)
            maps.append(numbers.astype(np.intp).reshape(rows, columns))
        return blocks, maps

    def _read_attributes(self, count: int) -> None:
        behaviours = 1 + len(self.manifest.behaviours)
        words = self._table("collision", self.machine.word_type, count, 1 << 16).tolist()
        numbers = self._table("behaviour", "u1", count, behaviours).tolist()
        self.attributes = list(zip(words, numbers, strict=True))

    def _read_animations(self, count: int) -> None:
        data, place = self._read("animations")
        decoding.count_in(data, 2, "the animation table", place)
        table, at = np.frombuffer(data, self.machine.word_type).tolist(), 0
        while at < len(table):
            block, length = [*table[at : at + 2], 0][:2]
            frames = table[at + 2 : (at := at + 2 + 2 * length)]
            if not length or at > len(table) or max(block, *frames[::2]) >= count:
                raise MapError(place, f"the animation of block {block} is damaged", _AGAIN)
            self.animations[block] = list(zip(frames[::2], frames[1::2], strict=True))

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
        path = self._files.locate(self.manifest.file(kind, plane), self.place)
        data, place = self._files.read(path, "file", self.place), Place(path)
        return unpacked(data, place) if kind in self.manifest.compressed else data, place


def parse_manifest(data: bytes, place: Place) -> Manifest:
    try:
        text = data.decode("utf-8-sig")
        if not 1 <= (version := msgspec.json.decode(text, type=Version).format) <= FORMAT:
            cause = f"this is format {version}, and this tilewright reads formats 1 to {FORMAT}"
            raise MapError(place, cause, "Upgrade tilewright, or export it again.")
        return msgspec.json.decode(text, type=Manifest)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise MapError(place, f"this is not an export's description: {error}", _AGAIN) from None
