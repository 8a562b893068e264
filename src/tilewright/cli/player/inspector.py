"""What is under the mouse, as lines of text."""

from collections.abc import Iterator

from tilewright import ObjectLayer, Point, Tile, TileLayer, View
from tilewright.typing import Properties

_FLIPS = ("flip_x", "flip_y", "flip_diagonal", "rotate_120")
_LONGEST_VALUE = 60
_REACH = 3  # World pixels by which a point or a thin object may be missed.


def inspect(view: View, mouse: Point) -> Iterator[str]:
    x, y = view.to_world(mouse)
    room = view.world.room_at((x, y)) or view.room
    prefix = f"{room.name}: " if len(view.world) > 1 else ""
    yield f"{prefix}cell {view.cell_at(mouse)}, pixel ({x // 1:.0f}, {y // 1:.0f})"
    for layer in reversed(list(room.tilemap.layers)):
        if isinstance(layer, TileLayer) and (tile := layer[view.cell_at(mouse, layer)]):
            yield f"{layer.name}: {_tile_text(tile)}"
            yield from _property_lines(tile.properties)
        elif isinstance(layer, ObjectLayer):
            x, y = view.to_world(mouse, layer)
            for thing in layer.objects_at((x - room.position[0], y - room.position[1]), _REACH):
                label = " ".join(filter(None, [thing.name, thing.class_name])) or thing.shape
                yield f"{layer.name}: object {thing.id} {label}"
                yield from _property_lines(thing.properties)


def _tile_text(tile: Tile) -> str:
    notes = [tile.class_name, *(flip for flip in _FLIPS if getattr(tile, flip))]
    notes += ["animated"] if tile.animation else []
    return ", ".join(filter(None, [f"{tile.tileset.name} {tile.id}", *notes]))


def _property_lines(properties: Properties) -> Iterator[str]:
    for name, value in properties.items():
        text = repr(value) if isinstance(value, str) else str(value)
        yield f"    {name} = {text[:_LONGEST_VALUE]}{'...' * (len(text) > _LONGEST_VALUE)}"
