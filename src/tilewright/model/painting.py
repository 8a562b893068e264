"""Finding the layer to paint when only a terrain and a place are named."""

from collections.abc import Sequence

from tilewright.model import terrain_sets
from tilewright.model.cell_layer import CellLayer
from tilewright.model.data_layer import DataLayer
from tilewright.model.layers import Layer
from tilewright.model.tile_layer import TileLayer
from tilewright.model.values import Point


def terrains_of(layers: Sequence[CellLayer]) -> list[str]:
    names = [name for each in layers if isinstance(each, DataLayer) for name in each.terrains]
    if tiles := next((each for each in layers if isinstance(each, TileLayer)), None):
        names += terrain_sets.for_layer(tiles).names()  # They are the same for every layer.
    return list(dict.fromkeys(names))


def layer_to_paint(
    layers: Sequence[CellLayer], terrain: str | None, point: Point, usual: Layer | None
) -> TileLayer | DataLayer | None:
    """See `TileMap.layer_to_paint`. `layers` run from bottom to top."""
    own = [usual.terrain_data, usual] if isinstance(usual, TileLayer) else [usual]
    numbers = [each for each in (*own, *reversed(layers)) if isinstance(each, DataLayer)]
    tiles = [each for each in (*own, *reversed(layers)) if isinstance(each, TileLayer)]

    def has_it_at_point(layer: TileLayer | DataLayer) -> bool:
        value = layer.raw(*layer.cell_at(point))
        if isinstance(layer, DataLayer):
            return value != 0
        return terrain_sets.for_layer(layer).uses(terrain, {value})

    if terrain is None:
        in_order = *own, *numbers, *tiles
        paintable = (each for each in in_order if isinstance(each, TileLayer | DataLayer))
        return next(filter(has_it_at_point, paintable), None)
    if found := [each for each in numbers if each.value_of(terrain) is not None]:
        return found[0]
    if not tiles or not (sets := terrain_sets.for_layer(tiles[0])).has(terrain):
        return None
    anywhere = (each for each in tiles if sets.uses(terrain, each.values))
    fallback = usual if isinstance(usual, TileLayer) else tiles[-1]
    return next(filter(has_it_at_point, tiles), None) or next(anywhere, fallback)
