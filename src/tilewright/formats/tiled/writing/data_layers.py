"""A tileset of coloured squares, so that Tiled can hold and paint a data layer's numbers."""

import colorsys
from dataclasses import replace

import numpy as np

from tilewright.limits import Limits
from tilewright.model.data_layer import DataLayer
from tilewright.model.images import Image
from tilewright.model.tiles import Tileset
from tilewright.model.values import Color

_COLUMNS = 16
_ALPHA = 160  # Lets the map show through when the layer is turned on in Tiled.
_GOLDEN_RATIO = 0.618034  # Steps of hue that keep neighbouring numbers far apart.


def value_set(layer: DataLayer, name: str, limits: Limits) -> tuple[Tileset, list[int]]:
    """The tileset, and the number that each of its tiles stands for."""
    values = sorted({*layer.values - {0}, *layer.meanings}) or [1]
    columns, rows = min(len(values), _COLUMNS), -(-len(values) // _COLUMNS)
    width, height = layer.grid.tile_width, layer.grid.tile_height
    place = layer.place
    limits.check("image_pixels", columns * rows * width * height, place, f"the area of {name!r}")
    colors = np.zeros((rows * columns, 4), np.uint8)
    colors[: len(values)] = [(*_color(layer, value)[:3], _ALPHA) for value in values]
    image = Image(colors.reshape(rows, columns, 4).repeat(height, 0).repeat(width, 1))
    tiles = {
        index: replace(layer.meanings[value])
        for index, value in enumerate(values)
        if value in layer.meanings
    }
    return Tileset(name, width, height, image, tiles=tiles, place=place), values


def _color(layer: DataLayer, value: int) -> Color:
    given = layer.meanings[value].properties.get("color") if value in layer.meanings else None
    if isinstance(given, Color):
        return given
    channels = colorsys.hsv_to_rgb(value * _GOLDEN_RATIO % 1, 0.7, 1)
    return Color(*(round(255 * channel) for channel in channels))
