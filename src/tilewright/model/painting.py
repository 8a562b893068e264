"""Finding the layer to paint when only a terrain and a place are named, as in a behaviour."""

from tilewright.model import terrain_sets
from tilewright.model.data_layer import DataLayer
from tilewright.model.layers import Layer
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tilemap import TileMap
from tilewright.model.values import Point

Paintable = TileLayer | DataLayer


def terrains_of(tilemap: TileMap) -> list[str]:
    """Every terrain that some layer can be painted with. A value with no name gives its number."""
    names = [
        info.class_name or str(value)
        for layer in _data_layers(tilemap)
        for value, info in layer.meanings.items()
        if value
    ]
    for layer in tilemap.layers.of(TileLayer)[:1]:  # Terrain sets are the map's.
        names += terrain_sets.for_layer(layer).names()
    return list(dict.fromkeys(names))


def layer_to_paint(
    tilemap: TileMap, terrain: str | None, point: Point, usual: Layer | None = None
) -> Paintable | None:
    """The layer that has a terrain, or for `None` has any at a point. `usual` comes first.

    A terrain set goes on the topmost layer that has its tiles there, or else has them anywhere.
    """
    own = usual.terrain_data if isinstance(usual, TileLayer) else usual
    numbers = [own] if isinstance(own, DataLayer) else []
    tiles = [usual] if isinstance(usual, TileLayer) else []
    numbers += reversed(_data_layers(tilemap))
    tiles += reversed(tilemap.layers.of(TileLayer))

    def has_set_at_point(layer: TileLayer) -> bool:
        return terrain_sets.for_layer(layer).uses(terrain, {layer.raw(*layer.cell_at(point))})

    if terrain is None:
        in_order: list[Paintable] = [*numbers[: own is not None], *tiles[: usual is not None]]
        for layer in *in_order, *numbers, *tiles:
            if has_set_at_point(layer) if isinstance(layer, TileLayer) else _is_set(layer, point):
                return layer
        return None
    if found := [each for each in numbers if value_named(each, terrain) is not None]:
        return found[0]
    if not tiles or not (sets := terrain_sets.for_layer(tiles[0])).has(terrain):
        return None
    anywhere = (each for each in tiles if sets.uses(terrain, each.values))
    fallback = usual if isinstance(usual, TileLayer) else tiles[-1]
    return next(filter(has_set_at_point, tiles), None) or next(anywhere, fallback)


def value_named(layer: DataLayer, terrain: str) -> int | None:
    """By its class or, if the layer describes it, its number."""
    if (value := layer.value_of(terrain)) is None and terrain.isdecimal() and len(terrain) < 10:
        return int(terrain) if int(terrain) in layer.meanings else None
    return value


def paint_cells(
    layer: Paintable, cells: list[tuple[int, int]], terrain: str | None, between: bool = False
) -> None:
    """`layer.paint`, for any name of `terrains_of`."""
    data = layer.terrain_data if isinstance(layer, TileLayer) else layer
    if data is not None and terrain and (value := value_named(data, terrain)) is not None:
        data.paint(cells, value)
    elif isinstance(layer, TileLayer):
        layer.paint(cells, terrain, between=between)
    else:
        layer.paint(cells, terrain)


def _data_layers(tilemap: TileMap) -> list[DataLayer]:
    return [each for each in tilemap.cell_layers if isinstance(each, DataLayer)]


def _is_set(layer: DataLayer, point: Point) -> bool:
    return layer[layer.cell_at(point)] != 0
