"""The tile-map engine for Python: load a map, then draw it exactly as its editor does."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from tilewright.draw.render import render
from tilewright.errors import LimitError, MapError, MissingFileError
from tilewright.formats.loading import load, load_world
from tilewright.kernel.threads import set_threads
from tilewright.limits import Limits
from tilewright.model.animation import Animation
from tilewright.model.data_layer import DataLayer
from tilewright.model.describe import describe
from tilewright.model.grids import IsometricGrid, SquareGrid, StaggeredGrid
from tilewright.model.images import Image
from tilewright.model.layers import Group, ImageLayer, Layer
from tilewright.model.objects import EntityRef, MapObject, ObjectLayer
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tilemap import TileMap
from tilewright.model.tiles import Tile, Tileset
from tilewright.model.values import Color, Rect
from tilewright.model.world import Room, World

if TYPE_CHECKING:
    from tilewright import terrain
    from tilewright.checks import check
    from tilewright.draw.view import View
    from tilewright.formats.arrays import from_array
    from tilewright.formats.saving import save
    from tilewright.input import read_controls
    from tilewright.motion.controllers import Controls, Platformer, Stepper, Walker
    from tilewright.motion.crowds import Crowd
    from tilewright.motion.spots import Contact
    from tilewright.scene.actor import Actor
    from tilewright.scene.events import Event
    from tilewright.scene.lights import Light
    from tilewright.scene.opcodes import Action
    from tilewright.scene.poses import Poses
    from tilewright.scene.scene import Scene
    from tilewright.script.opcodes import opcode

__all__ = [
    "Action",
    "Actor",
    "Animation",
    "Color",
    "Contact",
    "Controls",
    "Crowd",
    "DataLayer",
    "EntityRef",
    "Event",
    "Group",
    "Image",
    "ImageLayer",
    "IsometricGrid",
    "Layer",
    "Light",
    "LimitError",
    "Limits",
    "MapError",
    "MapObject",
    "MissingFileError",
    "ObjectLayer",
    "Platformer",
    "Poses",
    "Rect",
    "Room",
    "Scene",
    "SquareGrid",
    "StaggeredGrid",
    "Stepper",
    "Tile",
    "TileLayer",
    "TileMap",
    "Tileset",
    "View",
    "Walker",
    "World",
    "check",
    "describe",
    "from_array",
    "load",
    "load_world",
    "opcode",
    "read_controls",
    "render",
    "save",
    "set_threads",
    "terrain",
]

# Imported on first use, so that a program pays only for what it uses, and a server never
# imports pygame.
_LATE = {
    name: module
    for module, names in {
        "checks": ["check"],
        "draw.view": ["View"],
        "formats.arrays": ["from_array"],
        "formats.saving": ["save"],
        "input": ["read_controls"],
        "motion.controllers": ["Controls", "Platformer", "Stepper", "Walker"],
        "motion.crowds": ["Crowd"],
        "motion.spots": ["Contact"],
        "scene.actor": ["Actor"],
        "scene.events": ["Event"],
        "scene.lights": ["Light"],
        "scene.opcodes": ["Action"],
        "script.opcodes": ["opcode"],
        "scene.poses": ["Poses"],
        "scene.scene": ["Scene"],
    }.items()
    for name in names
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name == "terrain":
            return import_module("tilewright.terrain")
        if name not in _LATE:
            raise AttributeError(f"module 'tilewright' has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"tilewright.{_LATE[name]}"), name)
        return globals()[name]
