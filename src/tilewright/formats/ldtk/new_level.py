"""`new_level`: a blank level, made from the definitions of an LDtk project."""

import operator
from collections.abc import Iterable
from functools import partial
from typing import Any, Unpack

from tilewright.errors import MapError, Place, UnknownNameError, quoted
from tilewright.formats.loading import LoadOptions, MapPath, diagnostics_for, read_with
from tilewright.formats.nodes import JsonNode
from tilewright.formats.registry import LDTK
from tilewright.formats.tables import choose_from
from tilewright.limits import Limits
from tilewright.model.tilemap import TileMap
from tilewright.model.values import Properties, SizeLike, as_cell
from tilewright.model.world import World


def new_level(
    project_file: MapPath,
    size: SizeLike,
    *,
    name: str = "New_level",
    seed: int = 0,
    fields: Properties | None = None,
    optional_rules: Iterable[str] = (),
    **options: Unpack[LoadOptions],
) -> TileMap:
    """A level with an LDtk project's layers and rules, and nothing in them.

    `size` is in cells of the project's default grid. `fields` become its properties, and choose
    its biome. `optional_rules` names the optional groups of rules to turn on.
    """
    if min(size := as_cell(size)) < 1:
        raise ValueError(f"a level has at least one cell each way, not {size}")
    wanted = [optional_rules] if isinstance(optional_rules, str) else list(optional_rules)
    settings = name, size, operator.index(seed), wanted
    describe = partial(_describe, *settings, options.get("limits") or Limits())
    diagnostics = diagnostics_for(options)
    world = read_with(project_file, options, diagnostics, added_level=describe)
    if not isinstance(world, World) or world.source.format != LDTK.name:
        raise MapError(Place(world.path), "this is not an LDtk project", "Name an .ldtk file.")
    tilemap = list(world)[-1].tilemap
    tilemap.properties.update(fields or {})
    tilemap.retile()
    return tilemap


def _describe(
    name: str,
    size: tuple[int, int],
    seed: int,
    optional_rules: list[str],
    limits: Limits,
    root: JsonNode,
) -> JsonNode:
    """The level as LDtk would save it."""
    defs = root.child("defs") or JsonNode({}, root.file)
    width, height = (each * root.integer("defaultGridSize", 16, low=1) for each in size)
    groups = [group for layer in defs.each("layers") for group in layer.each("autoRuleGroups")]
    names = [each.text("name") for each in groups if each.flag("isOptional")]
    for each in optional_rules:
        if each not in names:
            cause = f"the project has no optional group of rules named {quoted(each)}"
            raise UnknownNameError(Place(root.file), cause, choose_from(each, names))
    chosen = [each.raw("uid") for each in groups if each.text("name") in optional_rules]
    layers, total = [], 0
    for layer in defs.each("layers"):
        side, kind = layer.integer("gridSize", None, low=1), layer.text("__type")
        columns, rows = -(-width // side), -(-height // side)
        limits.check("cells", total := total + columns * rows, layer.place, "the number of cells")
        tileset = "tilesetDefUid" if layer.has("tilesetDefUid") else "autoTilesetDefUid"
        layers.append(
            {
                "__identifier": layer.raw("identifier"),
                "__type": kind,
                "__gridSize": side,
                "__opacity": layer.raw("displayOpacity"),
                "__pxTotalOffsetX": layer.raw("pxOffsetX"),
                "__pxTotalOffsetY": layer.raw("pxOffsetY"),
                "__tilesetDefUid": layer.raw(tileset),
                "layerDefUid": layer.raw("uid"),
                "intGridCsv": [0] * (columns * rows if kind == "IntGrid" else 0),
                "optionalRules": chosen,
                "seed": seed % 2**32,
            }
        )
    level = {
        "identifier": name,
        "pxWid": width,
        "pxHei": height,
        "__bgColor": root.raw("defaultLevelBgColor"),
        "fieldInstances": [_field(each) for each in defs.each("levelFields")],
        "layerInstances": layers,
    }
    return JsonNode(level, root.file, "the new level")


def _field(definition: JsonNode) -> dict[str, Any]:
    default = definition.child("defaultOverride")
    value = next(iter(default.array("params")), None) if default else None
    return {
        "__identifier": definition.raw("identifier"),
        "__type": definition.raw("__type"),
        "__value": [] if definition.flag("isArray") else value,
        "defUid": definition.raw("uid"),
    }
