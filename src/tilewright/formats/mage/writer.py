"""The writer of MAGE files, and the upgrade from two layers to three."""

import numpy as np

from tilewright.errors import MapError
from tilewright.formats.conversion.flat import FlatMap
from tilewright.formats.mage import MAGIC
from tilewright.formats.mage.byte_layers import (
    ANIMATED,
    BANK,
    FOREGROUND,
    HALF_TURN,
    NAMES,
    ROTATED,
    ByteLayers,
    bytes_from,
    cells_from,
)
from tilewright.formats.mage.reader import HEADER, TWO_BANKS
from tilewright.model.cells import ID_MASK, Cells
from tilewright.model.data_layer import DataLayer
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tilemap import TileMap

_MAX_SIDE = 0xFFFF


def mage_bytes(flat: FlatMap) -> bytes:
    """A MAGE file: two layers, unless the map has a third or its tiles need one."""
    tilemap = flat.layer.tilemap
    planes = ByteLayers.in_map(tilemap)
    layers = _own_planes(flat, planes) if planes else _new_planes(flat)
    height, width = layers[0].shape
    if not (0 < width <= _MAX_SIDE and 0 < height <= _MAX_SIDE):
        cause = f"a MAGE map is 1 to {_MAX_SIDE:,} cells on a side, not {width}x{height}"
        raise MapError(tilemap.place, cause, "Save it as TMX.")
    return HEADER.pack(MAGIC, width, height) + np.array(layers, np.uint8).tobytes()


def _own_planes(flat: FlatMap, planes: ByteLayers) -> list[Cells]:
    own = (planes.special, planes.metadata, planes.lifted)
    flat.written.layers |= {layer: layer.name for layer in own if layer is not None}
    # With no third layer, a number of the second bank is whole here, and is split when written.
    if planes.metadata is not None or not 255 < planes.visual.cells.max() <= TWO_BANKS:
        flat.written.layers[planes.visual] = planes.visual.name
    visual, bits = bytes_from(planes.stored_cells(planes.layer.area))
    special = _as_bytes(planes.special.cells)
    if planes.metadata is None:
        return [visual, special, bits] if bits.any() else [visual, special]
    return [visual, special, _as_bytes(planes.metadata.cells) | bits]


def _new_planes(flat: FlatMap) -> list[Cells]:
    """A map that was MAGE before it went to Tiled still has its layers, by their names."""
    tilemap, written = flat.layer.tilemap, flat.written.layers
    data = [each for each in tilemap.cell_layers if isinstance(each, DataLayer)]
    data = [each for each in data if (each.area, each.grid) == (flat.area, flat.layer.grid)]
    old_visual, special, metadata = map({each.name: each for each in data}.get, NAMES)
    if special is None:
        old_visual, special, metadata = None, next(iter(data), None), None
    layers = zip((old_visual, special, metadata), NAMES, strict=True)
    written |= {layer: name for layer, name in layers if layer is not None}
    lifted = tilemap.layers.get("foreground")
    if old_visual is not None and isinstance(lifted, TileLayer):
        written.setdefault(lifted, lifted.name)

    cells = flat.numbers(TWO_BANKS)
    cells[~np.isin(cells & ~np.uint32(ID_MASK), (0, HALF_TURN))] &= ID_MASK
    visual, bits = bytes_from(cells)

    def plane(layer: DataLayer | None) -> Cells:
        return np.zeros_like(cells) if layer is None else _as_bytes(layer.cells)

    old_bits = plane(metadata)
    unchanged = cells_from(plane(old_visual), old_bits) == cells
    bits = np.where(unchanged, old_bits, old_bits & ~np.uint32(BANK | ROTATED) | bits)
    planes = [visual, plane(special)]
    return [*planes, bits] if metadata is not None or bits.any() else planes


def _as_bytes(values: Cells) -> Cells:
    return values * (values <= 255)


def upgrade(tilemap: TileMap) -> None:
    """Add the metadata layer, with the ExtraBlocks and foreground that the map's rules state.

    The special bytes stay, since they say more than that.
    """
    planes = ByteLayers.in_map(tilemap)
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
