"""Tile maps with height: height fields, stacked objects, The Sentinel's landscapes, a 3D view."""

from tilewright.terrain.camera import Camera
from tilewright.terrain.field import HeightField, Hit
from tilewright.terrain.gltf import to_glb
from tilewright.terrain.landscape import Landscape
from tilewright.terrain.palettes import PALETTES, Palette
from tilewright.terrain.pieces import Kind, Piece, PlacementError
from tilewright.terrain.slopes import SHAPE_NAMES
from tilewright.terrain.view import TerrainView

__all__ = [
    "PALETTES",
    "SHAPE_NAMES",
    "Camera",
    "HeightField",
    "Hit",
    "Kind",
    "Landscape",
    "Palette",
    "Piece",
    "PlacementError",
    "TerrainView",
    "to_glb",
]
