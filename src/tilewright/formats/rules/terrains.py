"""The `[terrains]` of a rules file: plain sheets, autotiled as by `add_terrain`."""

from collections.abc import Callable
from typing import Any, cast

from tilewright.autotile.auto_layer import AutoLayer
from tilewright.autotile.layouts import LAYOUTS, LayoutName, MaskTable
from tilewright.errors import quoted
from tilewright.formats.diagnostics import Diagnostics
from tilewright.formats.files import Files
from tilewright.formats.rules.selectors import matches
from tilewright.formats.sheets import SHEET_KEYS, SheetSpec
from tilewright.formats.tables import TomlTable, choose_from, is_whole
from tilewright.model import origins
from tilewright.model.cells import ID_MASK
from tilewright.model.data_layer import DataLayer
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tilemap import TileMap
from tilewright.model.tiles import Tile, Tileset
from tilewright.model.world import Room
from tilewright.script.names import Names

_KEYS = (
    *("layer", "layout", "tileset", "first", "table", "values", "replaces", "joins"),
    *("over", "runs_off_map", *SHEET_KEYS),
)


class TerrainRules:
    """Adds a file's terrains to each room. Rooms share the sheets."""

    def __init__(self, section: TomlTable, files: Files, diagnostics: Diagnostics) -> None:
        self._section, self._files, self._diagnostics = section, files, diagnostics
        self._sheets: dict[SheetSpec, Tileset] = {}
        files.limits.check("rules", len(section.data), section.place(), "the number of terrains")

    def apply(self, tilemap: TileMap) -> None:
        for name in self._section.data:
            with self._diagnostics.skipping():
                table = self._section.table(name)
                if (layout := table.text("layout")) not in LAYOUTS:
                    cause = f"there is no layout {quoted(layout)}"
                    raise table.error(cause, choose_from(layout, LAYOUTS), "layout")
                if (layer := _layer_of(table, tilemap)) is not None:
                    self._add(layer, name, cast(LayoutName, layout), table)

    def _add(
        self, layer: TileLayer | DataLayer, name: str, layout: LayoutName, table: TomlTable
    ) -> None:
        from tilewright.autotile.sheet_terrains import add_terrain  # It loads the kernel.

        # Each terrain is run over the whole layer, and may add another as large.
        size = max(layer.area.w, 1) * max(layer.area.h, 1)
        table.budget.spend("cells", size, table.place(), "the number of cells, with the terrains'")
        if not isinstance(runs_off_map := table.data.get("runs_off_map", True), bool):
            raise table.wrong("runs_off_map", "true or false")
        values = _list(
            table, "values", "a list of values", lambda each: is_whole(each, 1, 2**32 - 1)
        )
        joins = _list(table, "joins", "a list of terrains", lambda each: type(each) in (str, int))
        properties = table.properties(_KEYS)
        try:
            tiles = add_terrain(
                layer,
                name,
                self._tileset(table, layer.tilemap),
                layout,
                first=table.integer("first", 0, ID_MASK, 0),
                table=_masks(table),
                values=values,
                replaces=_tiles(table, "replaces", layer.tilemap),
                over=_over(table, layer.tilemap),
                joins=joins,
                runs_off_map=runs_off_map,
                properties=properties,
            )
        except ValueError as error:
            raise table.error(str(error), "Correct the terrain, or its sheet.") from None
        data = layer if isinstance(layer, DataLayer) else tiles.terrain_data
        assert data is not None
        for value in filter(None, values or [data.value_of(name)]):
            for keyword in properties:
                origins.record(
                    data.info(value), origins.Origin(keyword, table.place(keyword), True)
                )

    def _tileset(self, table: TomlTable, tilemap: TileMap) -> Tileset:
        """Its own sheet, or a tileset of the map: the one that it names, or the first."""
        if "sheet" not in table:
            names = [each.name for each in tilemap.tilesets]
            if (name := table.text("tileset", next(iter(names), ""))) not in names:
                remedy = choose_from(name, names) if names else "Name a sheet."
                raise table.error(f"the map has no tileset {quoted(name)}", remedy, "tileset")
            return tilemap.tilesets[name]
        size = tilemap.grid.tile_width, tilemap.grid.tile_height
        sheet = SheetSpec.read(table, self._files).over(SheetSpec(tile_size=size))
        key = SheetSpec(sheet.source, sheet.tile_size, sheet.margin, sheet.spacing, sheet.color_key)
        if key not in self._sheets:
            tileset = sheet.tileset(self._files, table.place("sheet"), assumed_count=1)
            assert tileset.image is not None
            _ = tileset.image.size  # The layout needs its columns, so a bad file is refused here.
            self._sheets[key] = tileset
        return self._sheets[key]


def _layer_of(table: TomlTable, tilemap: TileMap) -> TileLayer | DataLayer | None:
    """The lowest of that name. The numbers behind a tile layer come before it if it has rules."""
    wanted = table.text("layer", "*")
    for layer in tilemap.cell_layers:
        if matches(wanted, layer.name) or matches(wanted, layer.path):
            if isinstance(layer, TileLayer):
                return layer.data if isinstance(layer._rules, AutoLayer) and layer.data else layer
            if isinstance(layer, DataLayer):
                return layer
    return None


def _list(table: TomlTable, key: str, wanted: str, is_item: Callable[[Any], bool]) -> list[Any]:
    """One item may stand for a list of it."""
    given = table.data.get(key, [])
    items = given if isinstance(given, list) else [given]
    if not all(map(is_item, items)):
        raise table.wrong(key, wanted)
    return items


def _masks(table: TomlTable) -> MaskTable | None:
    def is_row(row: Any) -> bool:
        return isinstance(row, list) and all(is_whole(each, -1, 255) for each in row)

    rows = _list(table, "table", "rows of masks, with -1 for a tile that is not used", is_row)
    return [[None if each < 0 else each for each in row] for row in rows] or None


def _tiles(table: TomlTable, key: str, tilemap: TileMap) -> list[Tile]:
    names, tiles = Names(Room(tilemap.name, tilemap), None), []
    for each in _list(table, key, "a tile", lambda each: type(each) in (str, int)):
        try:
            tiles.append(names.tile(each))
        except ValueError as error:
            cause = f"it names {quoted(each)}, {error}"
            raise table.error(cause, "Give a glyph, class, id or TILESET:ID.", key) from None
    return tiles


def _over(table: TomlTable, tilemap: TileMap) -> Tile | bool:
    if isinstance(over := table.data.get("over", False), bool):
        return over
    if isinstance(over, list):
        raise table.wrong("over", "true, false or one tile")
    return _tiles(table, "over", tilemap)[0]
