"""Reading and changing the tile of a cell, an object or an actor, in one way."""

from collections.abc import Hashable

from tilewright.errors import NOWHERE, MapError, quoted
from tilewright.model.cell_layer import CellLayer
from tilewright.model.data_layer import DataLayer
from tilewright.model.objects import MapObject
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tiles import Tile
from tilewright.model.values import Cell, Rect
from tilewright.model.world import Room
from tilewright.scene.actor import Spot
from tilewright.script.names import Fill


def key_of(spot: Spot) -> Hashable:
    """What identifies a spot, and stays the same while a cell's tile changes."""
    if spot.body is not None:
        return spot.body._entity
    return spot.object or (spot.layer, spot.cell)


def of_object(room: Room, thing: MapObject) -> Spot:
    return Spot(room, thing.layer, None, thing.tile, thing)


def tile_at(spot: Spot) -> Tile | None:
    """What a spot shows now."""
    if spot.body is not None:
        image = spot.body.image
        return image if isinstance(image, Tile) else None
    if spot.object is not None:
        return spot.object.tile
    return spot.layer[spot.cell] if isinstance(spot.layer, TileLayer) and spot.cell else None


def show(spot: Spot, tile: Tile | None) -> None:
    if spot.body is not None:
        spot.body.image = tile
    elif spot.object is not None:
        spot.object.tile = tile
    elif isinstance(spot.layer, TileLayer) and spot.cell:
        spot.layer[spot.cell] = tile


def check_fill(spot: Spot, content: Fill) -> None:
    if isinstance(spot.layer, DataLayer) and spot.cell:
        if content.number is None:
            cause = f"layer {quoted(spot.layer.name)} holds numbers, not tiles"
            raise MapError(spot.layer.place, cause, "Give a number, or name a layer with layer=.")
    elif content.tile is None and content.number:
        place = spot.layer.place if spot.layer else NOWHERE
        raise MapError(place, f"there is no tile {content.number}", "Correct the behaviour.")


def fill(spot: Spot, content: Fill) -> None:
    """Filling an object or an actor with nothing removes it."""
    check_fill(spot, content)
    if isinstance(spot.layer, DataLayer) and spot.cell:
        spot.layer[spot.cell] = content.number or 0
    elif content.tile is None and spot.body is not None:
        type(spot.body).remove(spot.body)  # A subclass's method, but not a game's `remove` flag.
    elif content.tile is None and spot.object is not None:
        if spot.object.layer is not None:
            spot.object.layer.remove(spot.object)
    else:
        show(spot, content.tile)


def paint(room: Room, spot: Spot, terrain: str | None, layer: CellLayer | None) -> None:
    """The cell at a spot or, for an object with no picture, the cells under it."""
    (x, y), (left, top) = spot.center, room.position
    point = x - left, y - top
    layer = layer or room.tilemap.layer_to_paint(terrain, point, spot.layer)
    if layer is None and terrain is not None:
        cause = f"room {quoted(room.name)} has no terrain {quoted(terrain)}"
        raise MapError(room.tilemap.place, cause, "Correct the behaviour.")
    if isinstance(layer, TileLayer | DataLayer):
        cells = [layer.cell_at(point)]
        if spot.object is not None and spot.object.tile is None:
            cells = cells_under(spot.object, room, layer) or cells
        layer.paint(cells, terrain)


def in_layer(room: Room, cell: Cell, layer: CellLayer | None, usual: object = None) -> Spot:
    """With no layer named: the topmost under the sprites that has a tile there, else `usual`."""
    if layer is None:
        layer = _likeliest_layer(room, cell, usual)
    return Spot(room, layer, cell, layer[cell] if isinstance(layer, TileLayer) else None)


def _likeliest_layer(room: Room, cell: Cell, usual: object) -> CellLayer:
    layers = [each for each in room.tilemap.layers.of(TileLayer) if not each.fixed]
    low = [each for each in layers if not each.above and each.blend == "normal"] or layers
    if filled := [each for each in low if each[cell]]:
        return filled[-1]
    if isinstance(usual, CellLayer):
        return usual
    if not low:
        raise MapError(room.tilemap.place, "the map has no layer of tiles", "Add one.")
    return low[-1]


def cells_under(thing: MapObject, room: Room, layer: CellLayer | None = None) -> list[Cell]:
    """The cells whose centres are in an object's box, or else the one under its own centre."""
    grid, rect, area = room.tilemap.grid, thing.rect, room.tilemap.area
    if layer is not None:
        (dx, dy), area = layer.total_offset, area if room.tilemap.infinite else layer._bounds
        grid, rect = layer.grid, rect.move(-dx, -dy)
    corners = [grid.cell_at(x, y) for x in (rect.left, rect.right) for y in (rect.top, rect.bottom)]
    xs, ys = zip(*corners, strict=True)
    if room.tilemap.endless:
        area = Rect.around(Rect(*cell, 1, 1) for cell in corners)
    rows = range(max(min(ys), area.top), min(max(ys) + 1, area.bottom))
    columns = range(max(min(xs), area.left), min(max(xs) + 1, area.right))
    inside = [(x, y) for y in rows for x in columns if rect.holds(*grid.center(x, y))]
    middle = grid.cell_at(*rect.center)
    return inside or [middle] * area.holds(*middle)
