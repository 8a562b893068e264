"""Writing MAGE files, and upgrading two layers to three."""

import numpy as np

from tilewright.errors import MapError, quoted
from tilewright.formats.fitting import Fit, own_words
from tilewright.formats.mage import MAGIC
from tilewright.formats.mage.planes import (
    ANIMATED,
    BANK,
    FOREGROUND,
    HALF_TURN,
    NAMES,
    ROTATED,
    Planes,
    bytes_from,
    cells_from,
)
from tilewright.formats.mage.reader import HEADER, TWO_BANKS
from tilewright.model.cells import ID_MASK, Cells
from tilewright.model.data_layer import DataLayer
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tilemap import TileMap

_MAX_SIDE = 0xFFFF


def mage_bytes(tilemap: TileMap, lost: list[str]) -> bytes:
    """Two layers, unless the map has a third or its tiles need one."""
    planes = Planes.in_map(tilemap)
    layers = _own_planes(tilemap, planes, lost) if planes else _new_planes(tilemap, lost)
    height, width = layers[0].shape
    if not (0 < width <= _MAX_SIDE and 0 < height <= _MAX_SIDE):
        cause = f"a MAGE map is 1 to {_MAX_SIDE:,} cells on a side, not {width}x{height}"
        raise MapError(tilemap.place, cause, "Save it as TMX.")
    return HEADER.pack(MAGIC, width, height) + np.array(layers, np.uint8).tobytes()


def _own_planes(tilemap: TileMap, planes: Planes, lost: list[str]) -> list[Cells]:
    Fit(tilemap, lost, keep=planes.looks).numbers(TWO_BANKS)
    stored = planes.stored_cells(planes.layer.area)
    if ((planes.own != stored) & (planes.own > 0)).any():
        lost.append("flipped tiles, or those of another tileset")
    visual, bits = bytes_from(stored)
    special = _bytes_of(planes.special, lost)
    if planes.metadata is None:
        return [visual, special, bits] if bits.any() else [visual, special]
    return [visual, special, _bytes_of(planes.metadata, lost) | bits]


def _new_planes(tilemap: TileMap, lost: list[str]) -> list[Cells]:
    """A map that was MAGE before it went to Tiled still has its layers, by their names."""
    data = [each for each in tilemap.cell_layers if isinstance(each, DataLayer)]
    data = [each for each in data if each.area == tilemap.area]
    named = {each.name: each for each in data}
    old_visual, special, metadata = map(named.get, NAMES)
    if special is None:
        old_visual, special, metadata = None, next(iter(data), None), None
    copies = [each for each in tilemap.layers.of(TileLayer) if each.name == "foreground"]
    copies = copies[:1] if old_visual else []
    fit = Fit(tilemap, lost, keep=filter(None, [old_visual, special, metadata, *copies]))
    cells = fit.numbers(TWO_BANKS)
    if (odd := ~np.isin(cells & ~np.uint32(ID_MASK), (0, HALF_TURN))).any():
        lost.append("flips other than a half turn")
        cells[odd] &= ID_MASK
    visual, bits = bytes_from(cells)

    def plane(layer: DataLayer | None) -> Cells:
        if layer is not None and layer.cells.shape == cells.shape:
            return _bytes_of(layer, lost)
        if layer is not None:
            lost.append(f"layer {quoted(layer.name)}")
        return np.zeros_like(cells)

    old_bits = plane(metadata)
    unchanged = cells_from(plane(old_visual), old_bits) == cells
    if old_visual is not None and not unchanged.all():
        lost.append(f"layer 'visual', where it differs from layer {quoted(fit.layer.name)}")
    bits = np.where(unchanged, old_bits, old_bits & ~np.uint32(BANK | ROTATED) | bits)
    for layer in copies:
        if layer.count and not _repeats(layer, fit.cells * (bits & FOREGROUND > 0)):
            lost.append(f"layer {quoted(layer.name)}")
    layers = [visual, plane(special)]
    return [*layers, bits] if metadata is not None or bits.any() else layers


def _repeats(layer: TileLayer, cells: Cells) -> bool:
    """Whether a layer shows just these cells. Lifted tiles are in a copy of their tileset."""
    if layer.cells.shape != cells.shape:
        return False

    def look(value: int) -> tuple[int, int] | None:
        tile = layer.tilemap.tilesets.tile(value)
        return None if tile is None else (tile.id, value & ~ID_MASK)

    pairs = np.unique([layer.cells.ravel(), cells.ravel()], axis=1).T.tolist()
    return all(look(shown) == look(wanted) for shown, wanted in pairs)


def _bytes_of(layer: DataLayer, lost: list[str]) -> Cells:
    if (layer.cells > 255).any():
        lost.append(f"values above 255 in layer {quoted(layer.name)}")
    if any(map(own_words, layer.meanings.values())):
        lost.append(f"what the values of layer {quoted(layer.name)} mean")
    return layer.cells * (layer.cells <= 255)


def upgrade(tilemap: TileMap) -> None:
    """Add the metadata layer, with the ExtraBlocks and foreground that the map's rules state.

    The special bytes stay, since they say more than that.
    """
    planes = Planes.in_map(tilemap)
    if planes is None or planes.metadata is not None:
        raise MapError(tilemap.place, "this is not a two-layer MAGE map", "Leave it as it is.")
    if not planes.looks[planes.special]:
        remedy = "Give --rules that `show` and `lift` tiles for its special values."
        raise MapError(tilemap.place, "nothing says which cells are foreground or banked", remedy)
    visual, bits = bytes_from(planes.stored_cells(planes.layer.area))
    for value, look in planes.looks[planes.special].items():
        where = planes.special.cells == value
        if look.lift:
            bits[where] |= FOREGROUND
        if look.frames and isinstance(first := look.frames[0], int) and 255 <= first < TWO_BANKS:
            visual[where] = first + 1 - 256
            bits[where] = bits[where] & (FOREGROUND | ROTATED) | BANK
            bits[where] |= ANIMATED * (len(look.frames) > 1)
    with planes.visual.edit() as draft:
        draft[:] = visual
    with planes.add_metadata().edit() as draft:
        draft[:] = bits
