"""The tile-map engine for Python: load a map, then draw it exactly as its editor does."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from tilewright.draw.render import render
from tilewright.errors import LimitError, MapError, MissingFileError
from tilewright.formats.loading import load, load_world
from tilewright.limits import Limits
from tilewright.model.animation import Animation
from tilewright.model.data_layer import DataLayer
from tilewright.model.describe import describe
from tilewright.model.grids import IsometricGrid, SquareGrid, StaggeredGrid
from tilewright.model.images import Image
from tilewright.model.layers import Group, ImageLayer, Layer
from tilewright.model.objects import MapObject, ObjectLayer
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tilemap import TileMap
from tilewright.model.tiles import Tile, Tileset
from tilewright.model.values import Color, Rect
from tilewright.model.world import Room, World

if TYPE_CHECKING:
    from tilewright.draw.view import View

__all__ = [
    "Animation",
    "Color",
    "DataLayer",
    "Group",
    "Image",
    "ImageLayer",
    "IsometricGrid",
    "Layer",
    "LimitError",
    "Limits",
    "MapError",
    "MapObject",
    "MissingFileError",
    "ObjectLayer",
    "Rect",
    "Room",
    "SquareGrid",
    "StaggeredGrid",
    "Tile",
    "TileLayer",
    "TileMap",
    "Tileset",
    "View",
    "World",
    "describe",
    "load",
    "load_world",
    "render",
]

# Imported on first use, so that a server never imports pygame.
_LATE = {"View": "tilewright.draw.view"}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _LATE:
            raise AttributeError(f"module 'tilewright' has no attribute {name!r}")
        globals()[name] = getattr(import_module(_LATE[name]), name)
        return globals()[name]
