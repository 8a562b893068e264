"""The parts of a map that a body can meet."""

from typing import TYPE_CHECKING, NamedTuple

from tilewright.model.cell_layer import CellLayer
from tilewright.model.data_layer import DataLayer
from tilewright.model.layers import Layer
from tilewright.model.objects import MapObject
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tiles import Tile, TileInfo
from tilewright.model.values import Cell, Point, Rect
from tilewright.model.world import Room

if TYPE_CHECKING:
    from tilewright.motion.bodies import Body


class Spot(NamedTuple):
    """A cell of a layer, an object or a body. With none of them, the edge of the map."""

    room: Room | None = None
    layer: Layer | None = None
    cell: Cell | None = None
    tile: Tile | None = None
    object: MapObject | None = None
    body: "Body | None" = None

    @property
    def rect(self) -> Rect:
        """Its box, in world pixels."""
        if self.body is not None:
            return self.body.rect
        if self.room is None:
            return Rect(0, 0, 0, 0)
        if self.object is not None:
            return self.object.rect.moved(*self.room.position)
        if self.cell is None:
            return self.room.rect
        grid = self.layer.grid if self.layer else self.room.tilemap.grid
        dx, dy = map(round, self.layer.total_offset if self.layer else (0, 0))
        return grid.bounds(Rect(*self.cell, 1, 1)).moved(dx, dy).moved(*self.room.position)

    @property
    def center(self) -> Point:
        x, y, width, height = self.rect
        return x + width / 2, y + height / 2


class Contact(NamedTuple):
    """What stopped or turned a move. `normal` points away from it: (0, -1) is a floor."""

    normal: Cell
    room: Room | None = None
    layer: Layer | None = None
    cell: Cell | None = None
    tile: Tile | None = None
    object: MapObject | None = None
    body: "Body | None" = None

    @property
    def is_edge(self) -> bool:
        """The edge of the map, or of the upper plane."""
        return self.layer is None and self.body is None


class Hit(NamedTuple):
    """Where a ray ended, and on what."""

    point: Point
    distance: float
    contact: Contact


def meaning_of(layer: CellLayer, value: int) -> tuple[TileInfo | None, Tile | None]:
    """What a raw cell value of a layer stands for."""
    if isinstance(layer, DataLayer):
        return layer.meanings.get(value), None
    tile = layer.tilemap.tilesets.tile(value) if isinstance(layer, TileLayer) else None
    return tile.tileset.info(tile.id) if tile else None, tile
