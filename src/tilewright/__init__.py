"""The tile-map engine for Python: load a map, then draw it exactly as its editor does."""

from importlib import import_module
from typing import TYPE_CHECKING

from tilewright.model import terrain_sets as _terrain_sets

if TYPE_CHECKING:
    from tilewright.model.cell_layer import CellLayer

# Each is imported on first use, so that a program pays only for what it uses, and a server never
# imports pygame. __init__.pyi gives the same names to type checkers.
_EXPORTS = {
    "autotile.sheet_terrains": ["add_terrain"],
    "checks": ["check"],
    "draw.targets": ["Followable"],
    "draw.minimap": ["minimap"],
    "draw.pictures": ["to_surface"],
    "draw.render": ["render"],
    "draw.sprites": ["ImageLike", "SpriteLike"],
    "draw.view": ["View"],
    "errors": [
        "LimitError",
        "MapError",
        "MissingFileError",
        "MissingTileError",
        "Place",
        "UnknownNameError",
    ],
    "formats.arrays": ["from_array"],
    "formats.files": ["Opener"],
    "formats.images": ["load_image"],
    "formats.ldtk.new_level": ["new_level"],
    "formats.loading": ["FileOptions", "LoadOptions", "load", "load_tileset", "load_world"],
    "formats.rules": ["rules_path"],
    "formats.rules.writer": ["Rule", "format_rules", "save_rules"],
    "formats.saving": ["save"],
    "formats.tiled.automapping": ["AutomapRules", "automap"],
    "guess": ["guess_rules"],
    "input": ["read_controls"],
    "kernel.threads": ["set_threads"],
    "limits": ["Limits"],
    "model.animation": ["Animation"],
    "model.cell_colors": ["CellColors", "ColorsChanged"],
    "model.cell_layer": ["CellLayer", "CellsChanged"],
    "model.cell_masks": ["CellsLike", "VisibleCells"],
    "model.changes": ["Change", "Signal"],
    "model.conventions": ["start_of"],
    "model.data_layer": ["DataLayer"],
    "model.describe": ["describe"],
    "model.figures": ["Figure"],
    "model.grids": ["Grid", "IsometricGrid", "SquareGrid", "StaggeredGrid"],
    "model.icon_fits": ["IconFit"],
    "model.images": ["Image", "Mirrored"],
    "model.keywords": [
        "LayerTraits",
        "MapTraits",
        "Movement",
        "ObjectTraits",
        "TileTraits",
        "Traits",
        "Transition",
        "Trigger",
        "Wrap",
    ],
    "model.layers": ["Blend", "Group", "ImageLayer", "Layer", "LayerChanged", "LayerStyle"],
    "model.objects": ["EntityRef", "MapObject", "ObjectChanged", "ObjectLayer", "Text"],
    "model.source": ["SourceInfo"],
    "model.tile_layer": ["TileLayer"],
    "model.tilemap": ["MapChanged", "TileMap"],
    "model.tiles": [
        "Tile",
        "TileChanged",
        "TileInfo",
        "TileTable",
        "Tileset",
        "TilesetChanged",
        "WangColor",
        "WangSet",
    ],
    "model.tilesets": ["Tilesets"],
    "model.values": [
        "Cell",
        "CellLike",
        "ClassValue",
        "Color",
        "ColorLike",
        "Direction",
        "ObjectRef",
        "Pixel",
        "Point",
        "PointLike",
        "Rect",
        "RectLike",
        "Size",
        "SizeLike",
    ],
    "model.world": ["Link", "Room", "World"],
    "motion.controls": ["Controls"],
    "motion.routes": ["Route"],
    "scene.actor": ["Actor", "Contact", "Controller", "Hit", "Spot"],
    "scene.controllers": ["Platformer", "Stepper", "Walker"],
    "scene.crowd": ["Crowd"],
    "scene.distance_field": ["DistanceField"],
    "scene.events": ["Event", "EventKind"],
    "scene.fog": ["Fog", "Visibility"],
    "scene.game_state": ["Flags"],
    "scene.lights": ["Light"],
    "scene.poses": ["ActorImage", "Poses"],
    "scene.scene": ["Action", "ColliderKind", "Scene"],
    "scene.tactics": ["Reachable", "SceneGrid"],
    "script.opcodes": ["opcode"],
}
_MODULES = {name: module for module, names in _EXPORTS.items() for name in names}
_PACKAGES = ("consoles", "terrain", "typing")

__all__ = sorted([*_MODULES, "terrain"])


def _wang_brush(layer: "CellLayer") -> _terrain_sets.TerrainSets:
    from tilewright.autotile.wang_brush import WangBrush

    return WangBrush(layer)


_terrain_sets.for_layer = _wang_brush


def __getattr__(name: str) -> object:
    if name in _PACKAGES:
        return import_module(f"tilewright.{name}")
    if name not in _MODULES:
        raise AttributeError(f"module 'tilewright' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"tilewright.{_MODULES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted({*__all__, *_PACKAGES})
