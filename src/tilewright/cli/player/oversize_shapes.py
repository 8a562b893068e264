"""Shapes too large to collide with, which must not keep a map from opening."""

from collections.abc import Iterator

from tilewright import MapError, MapObject, Rect, Tile, TileLayer, TileMap

_TALLEST = 2**15  # Pixels. A slanted shape costs a rectangle for each of its rows.
_REMEDY = "Make it smaller, or a plain rectangle."


def drop_oversize_shapes(tilemap: TileMap) -> Iterator[MapError]:
    """Yields a note of each."""
    layers, tilesets = tilemap.layers.of(TileLayer), tilemap.tilesets
    cells = [*(layer.values for layer in layers), *(each.loose["cell"].tolist() for each in layers)]
    described = tilesets.described(value for values in cells for value in values)
    stretches = dict.fromkeys(filter(None, map(tilesets.tile, described)), 1.0)
    for thing in list(tilemap.objects):
        if thing.tile is not None:
            stretches[thing.tile] = max(
                stretches.get(thing.tile, 1), _stretch_of(thing, thing.tile)
            )
        elif _is_oversize(thing) and thing.layer is not None:
            place = thing.place.within(f"object {thing.name or thing.id!r}")
            yield MapError(place, "the shape is too large, and is left out", _REMEDY)
            thing.layer.remove(thing)
    for tile, stretch in stretches.items():
        if tile.shapes and _reach_of(tile) * stretch > _TALLEST:
            place = tile.tileset.place.within(f"tile {tile.id} of {tile.tileset.name!r}")
            yield MapError(place, "its shapes are too large, and are left out", _REMEDY)
            tile.tileset.info(tile.id).shapes = []


def _stretch_of(thing: MapObject, tile: Tile) -> float:
    return max(abs(side) / max(own, 1) for side, own in zip(thing.size, tile.size, strict=True))


def _reach_of(tile: Tile) -> int:
    return max(Rect.around(shape.rect for shape in tile.shapes).size)


def _is_oversize(thing: MapObject) -> bool:
    if thing.layer is None or thing.rect.h <= _TALLEST:
        return False
    upright = thing.layer.grid.orientation == "orthogonal" and not thing.rotation % 90
    is_marked = thing.traits.is_marked or thing.layer.content_traits.is_marked
    return is_marked and not (upright and thing.shape == "rectangle")
