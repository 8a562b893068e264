"""The reader of packed files. Tiles keep the tilesets and ids that they had."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from tilewright.errors import MapError, Place, quoted
from tilewright.formats.files import Files
from tilewright.formats.images import ImageFile
from tilewright.formats.packed import layout, records
from tilewright.formats.packed.layout import EMPTY, INDEX_BITS, MOST_TILES, Sections
from tilewright.formats.packed.records import fields_of
from tilewright.formats.packed.values import Decoder
from tilewright.limits import MAX_COORDINATE, check_nesting
from tilewright.model.animation import Animation
from tilewright.model.cells import FLIP_DIAGONAL, FLIP_X, FLIP_Y, ROTATE_120, Cells
from tilewright.model.data_layer import DataLayer
from tilewright.model.grids import Grid, IsometricGrid, SquareGrid, StaggeredGrid
from tilewright.model.icon_fits import IconFit
from tilewright.model.layers import Group, ImageLayer, Layer
from tilewright.model.loose_tiles import LOOSE
from tilewright.model.objects import MapObject, ObjectLayer, Text
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tilemap import TileMap
from tilewright.model.tiles import Tile, TileInfo, Tileset
from tilewright.model.values import Color, Rect
from tilewright.model.world import Link, Room, World

_GRIDS: dict[type[records.GridRecord], type[Grid]] = {
    records.SquareRecord: SquareGrid,
    records.IsometricRecord: IsometricGrid,
    records.StaggeredRecord: StaggeredGrid,
}
_BITS = FLIP_X, FLIP_Y, FLIP_DIAGONAL, ROTATE_120


def read_packed(data: bytes, path: Path, files: Files) -> TileMap | World:
    sections = Sections(data, Place(path))
    try:
        description = msgspec.json.decode(sections.contents(b"DESC"), type=records.Description)
        return _Reader(description, sections, files, Place(path)).read()
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise sections.damaged(str(error)) from None


class _Reader:
    """A reader of one file. It raises `ValueError` where the file's parts disagree."""

    def __init__(
        self, description: records.Description, sections: Sections, files: Files, place: Place
    ) -> None:
        self._description, self._sections, self._place = description, sections, place
        self._limits, self._budget = files.limits, files.budget
        self._values = Decoder(self._tile, self._budget, place)
        self._picture = cache(
            lambda number: ImageFile(bytes(sections.contents(b"PICT", number)), files, place)
        )
        self._tilesets = [
            Tileset(**fields_of(each, records.TilesetRecord, "properties"), place=place)
            for each in description.tilesets
        ]
        self._tiles = [
            Tile(_item(self._tilesets, each.tileset, "tileset"), each.id)
            for each in description.tiles
        ]

    def read(self) -> TileMap | World:
        description = self._description
        self._budget.spend("rooms", len(description.rooms), self._place)
        self._read_tiles()
        self._read_animations()
        for tileset, record in zip(self._tilesets, description.tilesets, strict=True):
            tileset.properties = self._values.members(record.properties)
        properties = self._values.members(description.properties)
        rooms = [self._room(record) for record in description.rooms]
        if not description.world:
            return rooms[0].tilemap
        world = World(rooms, self._place.file, properties)
        if len(world) < len(rooms):
            raise ValueError("two rooms have one name")
        world.start = _item(rooms, description.start, "room")
        world.adjoining = description.adjoining
        return world

    def _read_tiles(self) -> None:
        count, array = len(self._tiles), self._sections.array
        rects = array(b"RECT", "<u2", 4 * count).reshape(count, 4).tolist()
        tables = array(b"COLL", "<u2", count).tolist(), array(b"BHVR", "u1", count).tolist()
        rows = zip(self._tiles, self._description.tiles, rects, *tables, strict=True)
        for tile, record, rect, collider, behaviour in sorted(rows, key=lambda row: row[0].id):
            self._limits.check("tile_id", tile.id, self._place, "a tile id")
            # A tile has an index for each way that layers' keywords change it.
            if tile.id not in tile.tileset:
                info = tile.tileset.tiles[tile.id] = self._info(record, collider, behaviour)
                info.image, info.image_rect = self._picture(record.picture), Rect(*rect)

    def _read_animations(self) -> None:
        table, at = self._sections.array(b"ANIM", "<u4").tolist(), 0
        while at < len(table):
            index, hz, count = [*table[at : at + 3], 0, 0][:3]
            steps = table[at + 3 : (at := at + 3 + 2 * count)]
            tile, *frames = (_item(self._tiles, each, "tile") for each in (index, *steps[::2]))
            if at > len(table) or any(frame.tileset is not tile.tileset for frame in frames):
                raise ValueError(f"the animation of tile {index} is cut short, or mixes tilesets")
            ids = tuple(frame.id for frame in frames)
            tile.tileset.animate(tile.id, Animation(ids, tuple(steps[1::2]), hz))

    def _info(self, record: records.Meaning, collider: int, behaviour: int) -> TileInfo:
        statements = _item([{}, *self._description.behaviours], behaviour, "behaviour")
        tabled = records.tabled_keywords(collider, statements)
        properties = self._values.members(record.properties, tabled)
        return TileInfo(record.class_name, properties, list(map(self._object, record.shapes)))

    def _tile(self, cell: int, tilemap: TileMap | None = None) -> Tile:
        tile = _item(self._tiles, cell % MOST_TILES, "tile")
        hexagonal = tilemap is not None and tilemap.grid.orientation == "hexagonal"
        bits = _item(layout.orientations(hexagonal), cell >> INDEX_BITS, "orientation")
        return Tile(tile.tileset, tile.id, *(bool(bits & bit) for bit in _BITS))

    def _room(self, record: records.RoomRecord) -> Room:
        own = "room", "position", "links", "tilesets", "layers", "backdrop", "lasting_ids"
        fields = self._fields(record, records.RoomRecord, *own)
        fields["grid"] = self._grid(record.grid)
        exact = record.clip_to_bounds is None and record.pixel_size is not None
        fields["clip_to_bounds"] = exact or bool(record.clip_to_bounds)
        tilemap = TileMap(**fields, path=self._place.file, limits=self._limits)
        tilemap.source.lasting_ids = record.lasting_ids
        self._check_extent(tilemap.rect.moved(*record.position))
        for number in record.tilesets:
            first = tilemap.tilesets.first_id(tileset := _item(self._tilesets, number, "tileset"))
            self._limits.check("tile_id", first + tileset._id_span - 1, self._place, "a tile id")
        self._fill(tilemap.layers, record.layers, tilemap, 0)
        self._fill(tilemap.backdrop, record.backdrop, tilemap, 0)
        for layer in tilemap.layers.walk() if exact else ():
            layer.editor_only = False
        links = [Link(side, room, self._place) for side, room in record.links]
        return Room(record.room, tilemap, record.position, links=links)

    def _grid(self, record: records.GridRecord) -> Grid:
        grid = _GRIDS[type(record)](**fields_of(record, type(record)))
        skew = getattr(grid, "skew", None) or (0, 0)
        sides = grid.tile_width, grid.tile_height, *map(abs, skew), getattr(grid, "side", 0) or 0
        self._limits.check("tile_side", max(sides), self._place, "the tile size")
        flat = skew[0] * skew[1] == grid.tile_width * grid.tile_height
        if flat or (isinstance(grid, StaggeredGrid) and min(grid.pitch) < 1):
            raise ValueError("a grid's cells have no area")
        return grid

    def _fill(
        self, group: Group, layers: list[records.AnyLayer], tilemap: TileMap, depth: int
    ) -> None:
        check_nesting(depth, self._place, "groups")
        for record in layers:
            layer = group.add(self._layer(record, tilemap))
            if isinstance(layer, Group) and isinstance(record, records.GroupRecord):
                self._fill(layer, record.layers, tilemap, depth + 1)

    def _layer(self, record: records.AnyLayer, tilemap: TileMap) -> Layer:
        self._budget.spend("layers", 1, self._place)
        style = self._fields(record, records.LayerRecord)
        style["place"] = self._place
        match record:
            case records.GroupRecord():
                return Group(**style)
            case records.ImageRecord(picture=number, repeat_x=repeat_x, repeat_y=repeat_y):
                image = None if number is None else self._picture(number)
                return ImageLayer(image=image, repeat_x=repeat_x, repeat_y=repeat_y, **style)
            case records.ObjectsRecord():
                color = None if record.color is None else Color(*record.color)
                things = ObjectLayer(draw_order=record.draw_order, color=color, **style)
                for thing in record.objects:
                    things.add(self._object(thing, tilemap))
                return things
        style |= {"origin": record.origin, "own_grid": record.grid and self._grid(record.grid)}
        area = Rect(*record.origin, record.columns, record.rows)
        self._check_extent((style["own_grid"] or tilemap.grid).bounds(area))
        self._budget.spend("cells", area.w * area.h, self._place)
        cells = self._sections.array(b"CELL", "<u2", area.w * area.h, record.cells)
        cells = cells.reshape(area.h, area.w)
        if isinstance(record, records.DataRecord):
            meanings = {v.value: self._info(v, v.collider, v.behaviour) for v in record.values}
            return DataLayer(cells=cells.astype(np.uint32), meanings=meanings, **style)
        raw = self._raw(cells, record, tilemap)
        layer = TileLayer(cells=raw, tilesets=tilemap.tilesets, **style)
        layer.parallax_scaling = record.parallax_scaling
        if record.loose is not None:
            layer.loose = self._loose(record.loose, record, tilemap)
        if record.data is not None:
            data = self._layer(record.data, tilemap)
            assert isinstance(data, DataLayer)
            layer.data = data
        return layer

    def _raw(self, cells: NDArray[Any], record: records.TilesRecord, tilemap: TileMap) -> Cells:
        """The model's cells for 16-bit ones."""
        table = np.zeros(EMPTY + 1, np.uint32)
        used = np.zeros(EMPTY + 1, bool)
        used[cells] = True
        for cell in np.flatnonzero(used[:EMPTY]).tolist():
            if cell % MOST_TILES >= len(self._tiles):
                *y, x = np.argwhere(cells == cell)[0].tolist()
                where = f"cell {x + record.origin[0], y[0] + record.origin[1]}" if y else "loose"
                place = self._place.within(f"layer {quoted(record.name)}, {where}")
                raise MapError(place, f"there is no tile {cell % MOST_TILES}", layout.AGAIN)
            if (tile := self._tile(cell, tilemap)).tileset not in tilemap.tilesets:
                raise ValueError(f"layer {quoted(record.name)} uses a tileset that its room lacks")
            table[cell] = tilemap.tilesets.cell(tile)
        raw: Cells = table[cells]
        return raw

    def _loose(self, number: int, record: records.TilesRecord, tilemap: TileMap) -> NDArray[Any]:
        stored = self._sections.array(b"LOOS", layout.LOOSE, number=number)
        self._budget.spend("cells", len(stored), self._place)
        loose = stored.astype(LOOSE)
        far = np.abs([loose["x"], loose["y"]], dtype=float) > MAX_COORDINATE
        if far.any() or not np.isfinite(loose["opacity"]).all():
            raise ValueError("a loose tile's place or opacity is out of range")
        loose["cell"] = self._raw(stored["cell"], record, tilemap)
        return loose

    def _object(self, record: records.ObjectRecord, tilemap: TileMap | None = None) -> MapObject:
        self._budget.spend("objects", 1, self._place)
        fields = self._fields(record, records.ObjectRecord)
        for name in "tile", "icon":
            fields[name] = None if fields[name] is None else self._tile(fields[name], tilemap)
        if (fit := record.icon_fit) is not None:
            fields["icon_fit"] = IconFit(fit.mode, fit.pivot, fit.borders)
        if (text := record.text) is not None:
            fields["text"] = Text(**fields_of(text, type(text), "color"), color=Color(*text.color))
        return MapObject(**fields, place=self._place)

    def _fields(self, record: Any, kind: type[records.Marked], *besides: str) -> dict[str, Any]:
        fields = fields_of(record, kind, *besides)
        fields["properties"] = self._values.members(record.properties)
        if fields.get("background") is not None:
            fields["background"] = Color(*fields["background"])
        return fields

    def _check_extent(self, rect: Rect) -> None:
        if max(map(abs, rect.edges)) > MAX_COORDINATE:
            raise ValueError(f"a room is more than {MAX_COORDINATE:,} pixels across")


def _item(items: Sequence[Any], index: int, what: str) -> Any:
    if index >= len(items):
        raise ValueError(f"there is no {what} {index}")
    return items[index]
