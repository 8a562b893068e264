"""A tile layer's cells in any of Tiled's encodings."""

import base64
import gzip
import zlib
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from tilewright.formats.nodes import Node, XmlNode
from tilewright.formats.tiled.writing.parts import Part
from tilewright.formats.tiled.zstandard import zstd
from tilewright.model.cell_layer import BLOCK, CellLayer
from tilewright.model.cells import Cells
from tilewright.model.values import Cell

_READABLE_CELLS = 512 * 512  # A new layer of more is compressed.
_PACKERS: dict[str, Callable[[bytes], bytes]] = {
    "": bytes,
    "zlib": zlib.compress,
    "gzip": partial(gzip.compress, mtime=0),
    "zstd": zstd.compress,
}


def add_cells(layer: Part, cells: Cells, origin: Cell, chunk_size: Cell | None) -> None:
    """Each `content` is base64 text, or an array for the caller to spell out."""
    content = cells if chunk_size is None else _chunks(cells, origin, chunk_size)
    _add_data(layer, cells.size, content)


def add_islands(part: Part, layer: CellLayer, size: Cell) -> None:
    """As `add_cells`, from a layer that is stored in chunks."""
    (width, height), areas = size, [area for area, _ in layer._pieces()]
    corners = {
        (y, x)
        for area in areas
        for y in range(area.top - area.top % height, area.bottom, height)
        for x in range(area.left - area.left % width, area.right, width)
    }
    chunks = ((x, y, layer.read((x, y, width, height))) for y, x in sorted(corners))
    _add_data(part, sum(area.w * area.h for area in areas), (c for c in chunks if c[2].any()))


def _add_data(layer: Part, count: int, content: Cells | Iterator[tuple[int, int, Cells]]) -> None:
    encoding, compression = _encoding(layer.origin, count)
    data = layer.add("data", encoding=encoding or None, compression=compression or None)

    def encoded(part: Cells) -> str | Cells:
        if encoding != "base64":
            return part
        return base64.b64encode(_PACKERS[compression](part.astype("<u4").tobytes())).decode()

    if isinstance(content, np.ndarray):
        data.content = encoded(content)
        return
    for x, y, part in content:
        fields = {"x": x, "y": y, "width": part.shape[1], "height": part.shape[0]}
        data.children.append(Part("chunk", None, fields, content=encoded(part)))


def chunk_size_of(root: Node | None) -> Cell:
    settings = root and root.child("editorsettings")
    size = settings and settings.child("chunksize")
    sides = (size.integer(side, BLOCK) if size else BLOCK for side in ("width", "height"))
    width, height = (min(max(side, 4), 1024) for side in sides)
    return width, height


def _encoding(layer: Node | None, count: int) -> tuple[str, str]:
    """That of the file that the layer came from."""
    holder = layer.child("data") if isinstance(layer, XmlNode) else layer
    if holder is None:
        return ("csv", "") if count <= _READABLE_CELLS else ("base64", "zlib")
    encoding = holder.text("encoding", "" if isinstance(holder, XmlNode) else "csv")
    return encoding, holder.text("compression") if encoding == "base64" else ""


def _chunks(cells: Cells, origin: Cell, size: Cell) -> Iterator[tuple[int, int, Cells]]:
    (width, height), (rows, columns) = size, cells.shape
    left, top = origin[0] % width, origin[1] % height
    padded = np.pad(cells, ((top, -(top + rows) % height), (left, -(left + columns) % width)))
    blocks = padded.reshape(padded.shape[0] // height, height, padded.shape[1] // width, width)
    for row, column in np.argwhere(blocks.any(axis=(1, 3))).tolist():
        x, y = origin[0] - left + column * width, origin[1] - top + row * height
        yield x, y, blocks[row, :, column]
