"""One level, as a map."""

from collections import Counter
from typing import Any

import numpy as np

from tilewright.autotile.auto_program import settled
from tilewright.formats.derived_images import ScaledImage
from tilewright.formats.diagnostics import Diagnostics
from tilewright.formats.ldtk.definitions import Definitions, TilesetDefinition
from tilewright.formats.ldtk.entities import EntityReader
from tilewright.formats.ldtk.layout import ListedLevel, size_of
from tilewright.formats.ldtk.rules import ProjectRules
from tilewright.formats.ldtk.tiles import read_tiles, read_values
from tilewright.formats.nodes import JsonNode
from tilewright.model.cells import Cells
from tilewright.model.data_layer import DataLayer
from tilewright.model.grids import SquareGrid
from tilewright.model.layers import ImageLayer, Layer
from tilewright.model.loose_tiles import PlacedTiles
from tilewright.model.objects import ObjectLayer
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tile_rules import NO_LOOSE
from tilewright.model.tilemap import TileMap

_KINDS = ("Tiles", "AutoLayer", "IntGrid", "Entities")
_TINY = 1e-6


def read_level(
    level: ListedLevel, definitions: Definitions, rules: ProjectRules, diagnostics: Diagnostics
) -> TileMap:
    node, sources = level.node, definitions.sources
    if node.raw("layerInstances") is None and node.has("externalRelPath"):
        path = sources.files.locate(node.text("externalRelPath"), node.place)
        node = sources.json(path, "level file", node.place)
    if node.raw("layerInstances") is None:
        raise node.error(f"level {level.name!r} has no layerInstances")
    return _LevelReader(level.name, node, definitions, rules, diagnostics).read()


class _LevelReader:
    def __init__(
        self,
        name: str,
        node: JsonNode,
        definitions: Definitions,
        rules: ProjectRules,
        diagnostics: Diagnostics,
    ) -> None:
        self._rules, self._saved = rules, dict[JsonNode, PlacedTiles]()
        self._node, self._definitions, self._diagnostics = node, definitions, diagnostics
        self._budget = definitions.sources.files.budget
        count = len(node.array("layerInstances"))
        self._budget.limits.check("layers", count, node.place, "the number of layers")
        self._budget.spend("world_layers", count, node.place, "the world's layers")
        self._layers = list(node.each("layerInstances"))[::-1]
        self._entities = EntityReader(definitions, self._budget)
        side, size = self._commonest_side(), size_of(node)
        self._map = TileMap(
            -(-size[0] // side),
            -(-size[1] // side),
            SquareGrid(side, side),
            name=name,
            background=node.color("__bgColor"),
            path=definitions.file,
            limits=definitions.sources.limits,
            pixel_size=size,
            clip_to_bounds=True,
        )

    def read(self) -> TileMap:
        tilemap, definitions = self._map, self._definitions
        for sheet in definitions.sheets.values():
            if sheet.drawable:
                self._first_id(sheet)
        tilemap.properties = self._entities.fields(self._node, tilemap.grid.tile_width)
        layers = {}
        for number, node in enumerate(self._layers, 1):
            with self._diagnostics.skipping():
                layers[node] = tilemap.layers.add(self._layer(node, number))
        by_uid = {node.text("layerDefUid"): layer for node, layer in layers.items()}
        for node in filter(self._rules.has_rules, layers):
            with self._diagnostics.skipping():
                self._rules.attach(self._node, node, by_uid, self._saved.get(node, NO_LOOSE))
        if self._entities.cutouts.tiles:
            tilemap.tilesets.add(self._entities.cutouts)
        if any(layer.parallax != (1, 1) for layer in tilemap.layers):
            tilemap.parallax_origin = tilemap.rect.w / 2, tilemap.rect.h / 2
        if self._node.has("bgRelPath") and (placing := self._node.child("__bgPos")):
            tilemap.backdrop.add(self._background(placing))
        return tilemap

    def _commonest_side(self) -> int:
        """The map's grid is that of most layers with cells; of equals, the lowest layer's."""
        with_cells = [node for node in self._layers if node.raw("__type") != "Entities"]
        sides = (self._definitions.side(node, "__gridSize") for node in with_cells or self._layers)
        return next((side for side, _ in Counter(sides).most_common()), self._definitions.grid_size)

    def _first_id(self, sheet: TilesetDefinition) -> int:
        first_id, tileset = self._map.tilesets.first_id(sheet.tileset), sheet.tileset
        last_id = first_id + tileset.declared_count - 1
        self._map.limits.check("tile_id", last_id, tileset.place, "a tile id")
        return first_id

    def _layer(self, node: JsonNode, number: int) -> Layer:
        definitions, definition = self._definitions, self._definitions.layer(node)
        kind, side = node.choice("__type", _KINDS), definitions.side(node, "__gridSize")
        style: dict[str, Any] = {
            "name": node.text("__identifier"),
            "id": number,
            "visible": node.flag("visible", True),
            "opacity": node.number("__opacity", 1),
            "offset": (node.number("__pxTotalOffsetX"), node.number("__pxTotalOffsetY")),
            "parallax": [1 - definition.number(f"parallaxFactor{axis}") for axis in "XY"],
            "place": node.place,
            "editor_only": False,  # Whatever its name: in LDtk, "Collisions" is the walls' art.
        }
        if kind == "Entities":
            objects = ObjectLayer(draw_order="index", **style)
            self._entities.fill(objects, node, side)
            return objects
        grid = None if side == self._map.grid.tile_width else SquareGrid(side, side)
        sheet, data = definitions.sheet(node), None
        if kind == "IntGrid":
            read_values(node, values := self._blank(node, side))
            own = style if sheet is None else {"name": style["name"], "place": node.place}
            data = DataLayer(
                cells=values, meanings=definitions.meanings(node), own_grid=grid, **own
            )
            if sheet is None:
                return data
        key = "gridTiles" if kind == "Tiles" else "autoLayerTiles"
        layer = self._tile_layer(node, key, sheet, side, style | {"own_grid": grid})
        layer.data = data
        layer.parallax_scaling = layer.parallax != (1, 1) and definition.flag(
            "parallaxScaling", True
        )
        return layer

    def _tile_layer(
        self,
        node: JsonNode,
        key: str,
        sheet: TilesetDefinition | None,
        side: int,
        style: dict[str, Any],
    ) -> TileLayer:
        cells, tilesets = self._blank(node, side), self._map.tilesets
        if not node.array(key):
            return TileLayer(cells=cells, tilesets=tilesets, **style)
        if sheet is None:
            cause = f"layer {style['name']!r} has tiles but no tileset"
            raise node.error(cause, "Choose the layer's tileset in LDtk.")
        definition, spare = self._definitions.layer(node), side - sheet.tileset.tile_width
        x, y = (definition.number(f"tilePivot{axis}", limit=1) for axis in "XY")
        pivot = (x, y) if key == "gridTiles" else (0, 0)
        first_id = self._first_id(sheet)
        listed = read_tiles(node, key, sheet, first_id, spare, pivot, self._diagnostics)
        tiles = listed.tiles
        if key == "autoLayerTiles" and self._rules.has_rules(node) and cells.size:
            self._rules.give_order(node, listed, cells.shape)
            self._saved[node] = tiles
        loose = tiles if spare else settled(tiles, cells, side)
        layer = TileLayer(cells=cells, tilesets=tilesets, **style)
        layer._set_placed(loose)
        return layer

    def _blank(self, node: JsonNode, side: int) -> Cells:
        across, down = (-(-each // side) for each in self._map.rect.size)
        width, height = node.integer("__cWid", across, low=0), node.integer("__cHei", down, low=0)
        place = node.place.within(f"layer {node.text('__identifier')!r}")
        self._budget.spend("cells", max(width, 1) * max(height, 1), place)
        return np.zeros((height, width), np.uint32)

    def _background(self, placing: JsonNode) -> ImageLayer:
        # Even in a level's own file, paths start from the project's.
        place = self._node.place._replace(file=self._definitions.file)
        file = self._definitions.image(self._node.text("bgRelPath"), place)
        (left, top), (across, down) = placing.numbers("topLeftPx", 2), placing.numbers("scale", 2)
        x, y, width, height = placing.numbers("cropRect", 4)
        if self._node.raw("bgPos") == "Repeat":
            offset = left - x, top - y
            return ImageLayer("Background", file, offset=offset, repeat_x=True, repeat_y=True)
        if min(across, down, width, height) < _TINY:
            raise placing.error("the background image's scale and size must be more than 0")
        size = max(round(left + width * across), 1), max(round(top + height * down), 1)
        image = ScaledImage(file, size, self._map.limits, placing.place)
        image.corner, image.scale, image.at = (x, y), (across, down), (int(left), int(top))
        return ImageLayer("Background", image)
