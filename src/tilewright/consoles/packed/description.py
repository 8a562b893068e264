"""Building a packed file's description, and the sections that its layers need."""

from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from tilewright.consoles.diagnostics import ExportDiagnostics, UseSite
from tilewright.consoles.packed.linked_maps import LinkedMaps
from tilewright.consoles.packed.tile_usage import Entry, TableRow, TileUsage
from tilewright.formats.image_writer import png_bytes
from tilewright.formats.packed import layout, records
from tilewright.formats.packed.layout import EMPTY, INDEX_BITS, MOST_TILES
from tilewright.formats.packed.records import fields_of
from tilewright.formats.packed.values import encoded
from tilewright.model.cell_layer import CellLayer
from tilewright.model.cells import FLIP_DIAGONAL, FLIP_X, FLIP_Y, ROTATE_120, Cells, distinct
from tilewright.model.data_layer import DataLayer
from tilewright.model.grids import Grid, IsometricGrid, SquareGrid, StaggeredGrid
from tilewright.model.images import Image
from tilewright.model.keywords import Traits
from tilewright.model.layers import Group, ImageLayer, Layer
from tilewright.model.objects import MapObject, ObjectLayer, as_object
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tiles import Tile, TileInfo, Tileset
from tilewright.model.values import Properties
from tilewright.model.world import Room, World

_GRIDS: dict[type[Grid], type[records.AnyGrid]] = {
    SquareGrid: records.SquareRecord,
    IsometricGrid: records.IsometricRecord,
    StaggeredGrid: records.StaggeredRecord,
}
# Of the ways to say one orientation, the first is written: turns before flips.
_PREFERRED = sorted(range(16), key=lambda bits: ((bits & 3).bit_count(), bits))


class DescriptionBuilder:
    """A builder of one world's records and sections."""

    def __init__(
        self, world: World, used: TileUsage, linked: LinkedMaps, diagnostics: ExportDiagnostics
    ) -> None:
        self._world, self._used, self._linked, self._diagnostics = world, used, linked, diagnostics
        self._folder = world.path.parent if world.path else Path()
        self.sections: defaultdict[bytes, list[bytes]] = defaultdict(list)
        self.sections[b"PICT"].append(b"")  # The place of the atlas.
        self.names: list[str] = []
        """Of each CELL section's room and layer."""
        self._tilesets: dict[Tileset, int] = {}
        self.pictures: dict[Image, int] = {}
        """The section of each image layer's picture."""

    def description(self, is_world: bool) -> records.Description:
        world, used = self._world, self._used
        rooms = [self._room(room) for room in world]
        properties = self._values(world.properties, UseSite(world.start))
        tiles: list[records.TileRecord] = []
        tilesets: list[records.TilesetRecord] = []
        # Describing a tile or a tileset may bring in others, which its properties name.
        while len(tiles) < len(used.sites) or len(tilesets) < len(self._tilesets):
            entries = list(zip(used.indexes, used.sites, strict=True))[len(tiles) :]
            tiles += [self._tile(entry, site) for entry, site in entries]
            for tileset in list(self._tilesets)[len(tilesets) :]:
                fields = self._fields(tileset, records.TilesetRecord, UseSite(world.start))
                tilesets.append(records.TilesetRecord(**fields))
        return records.Description(
            tilesets=tilesets,
            tiles=tiles,
            behaviours=list(used.behaviours.values())[1:],
            rooms=rooms,
            world=is_world,
            start=list(world).index(world.start),
            adjoining=world.adjoining,
            properties=properties,
        )

    def add_section(self, tag: bytes, data: bytes) -> int:
        self.sections[tag].append(data)
        return len(self.sections[tag]) - 1

    def _room(self, room: Room) -> records.RoomRecord:
        tilemap = room.tilemap
        own = "room", "position", "links", "lasting_ids"
        fields = self._fields(tilemap, records.RoomRecord, UseSite(room), *own)
        fields |= {
            "grid": _grid(tilemap.grid),
            "lasting_ids": tilemap.source.lasting_ids,
            "clip_to_bounds": tilemap.clip_to_bounds or (False if tilemap.pixel_size else None),
            "tilesets": [self._tileset_number(tileset) for tileset in tilemap.tilesets],
            "layers": [self._layer(layer, room) for layer in tilemap.layers.children],
            "backdrop": [self._layer(layer, room) for layer in tilemap.backdrop.children],
        }
        links = [(link.side, link.room) for link in room.links]
        return records.RoomRecord(room=room.name, position=room.position, links=links, **fields)

    def _layer(self, layer: Layer, room: Room) -> records.AnyLayer:
        style = self._fields(layer, records.LayerRecord, UseSite(room))
        if isinstance(layer, Group):
            layers = [self._layer(each, room) for each in layer.children]
            return records.GroupRecord(layers=layers, **style)
        if isinstance(layer, ImageLayer):
            style |= {"repeat_x": layer.repeat_x, "repeat_y": layer.repeat_y}
            return records.ImageRecord(picture=self._picture(layer.image), **style)
        if isinstance(layer, ObjectLayer):
            style |= {"draw_order": layer.draw_order, "color": layer.color}
            objects = [self._object(thing, UseSite(room, thing=thing)) for thing in layer]
            return records.ObjectsRecord(objects=objects, **style)
        if isinstance(layer, DataLayer):
            return self._numbers(layer, room)
        assert isinstance(layer, TileLayer)
        style |= self._cells(layer, room, self._packed(layer.cells, layer, room))
        if len(layer.loose):
            loose = np.zeros(
                len(layer.loose), layout.LOOSE
            )  # Its padding must not be left to chance.
            for name in "x", "y", "opacity":
                loose[name] = layer.loose[name]
            loose["cell"] = self._packed(layer.loose["cell"], layer, room)
            style["loose"] = self.add_section(b"LOOS", loose.tobytes())
        data = None if layer.data is None else self._numbers(layer.data, room)
        return records.TilesRecord(data=data, parallax_scaling=layer.parallax_scaling, **style)

    def _numbers(self, layer: DataLayer, room: Room) -> records.DataRecord:
        values = []
        for value in sorted({*distinct(layer.cells), *layer.meanings}):
            site, info = UseSite(room, layer, value), layer.meanings.get(value)
            if value > 0xFFFF:
                cause = "a number is over the limit of 65,535"
                self._diagnostics.refuse([site], cause, "Use smaller numbers.")
            elif value or info:
                tabled = self._used.tabled(layer, info or TileInfo(), None, site)
                if info or any(tabled):
                    fields = self._meaning(info or TileInfo(), tabled, site)
                    fields |= {"collider": tabled.collider, "behaviour": tabled.behaviour}
                    values.append(records.ValueRecord(value=value, **fields))
        style = self._fields(layer, records.LayerRecord, UseSite(room))
        return records.DataRecord(values=values, **style, **self._cells(layer, room, layer.cells))

    def _cells(self, layer: CellLayer, room: Room, cells: Cells) -> dict[str, Any]:
        self.names.append(f"{room.name * (len(self._world) > 1)} {layer.path}")
        return {
            "cells": self.add_section(b"CELL", cells.astype("<u2").tobytes()),
            "columns": layer.area.w,
            "rows": layer.area.h,
            "origin": layer.origin,
            "grid": layer.own_grid and _grid(layer.own_grid),
        }

    def _packed(self, cells: Cells, layer: TileLayer, room: Room) -> Cells:
        values, table = sorted(distinct(cells)), []
        for value in values:
            tile, site = room.tilemap.tilesets.tile(value), UseSite(room, layer, value)
            index = None if tile is None else self._used.index_on(layer, tile, site)
            table.append(EMPTY if tile is None else self._cell(tile, site, index))
        packed: Cells = np.array(table, np.uint32)[np.array(values, np.uint32).searchsorted(cells)]
        return packed

    def _cell(
        self, tile: Tile, site: UseSite, index: int | None = None, on_grid: bool = True
    ) -> int:
        hexagonal = on_grid and site.room.tilemap.grid.orientation == "hexagonal"
        wanted = FLIP_X * tile.flip_x | FLIP_Y * tile.flip_y | FLIP_DIAGONAL * tile.flip_diagonal
        wanted |= ROTATE_120 * (tile.rotate_120 and hexagonal)
        orientations = layout.orientations(hexagonal)
        bits = next(bits for bits in _PREFERRED if orientations[bits] == wanted)
        index = self._used.index_of(tile, site) if index is None else index
        if (cell := bits << INDEX_BITS | index % MOST_TILES) == EMPTY:
            cause = "the last tile cannot be flipped both ways and turned by 180 degrees"
            self._diagnostics.refuse([site], cause, "Place it unturned, which looks the same.")
        return cell

    def _tile(self, entry: Entry, site: UseSite) -> records.TileRecord:
        tile = entry.tile
        fields = self._meaning(tile.tileset.info(tile.id), entry.tabled, site)
        return records.TileRecord(tileset=self._tileset_number(tile.tileset), id=tile.id, **fields)

    def _meaning(self, info: TileInfo, tabled: TableRow, site: UseSite) -> dict[str, Any]:
        """A keyword whose value the tables hold refers to them, so that it is said only once."""
        behaviour = list(self._used.behaviours.values())[tabled.behaviour]
        said = records.tabled_keywords(tabled.collider, behaviour)
        properties = self._values(info.properties, site)
        for name, value in properties.items():
            for keyword in Traits.read({name: value}).said.keys() & said.keys():
                if type(value) is type(said[keyword]) and value == said[keyword]:
                    properties[name] = {"tabled": keyword}
        return {
            "class_name": info.class_name,
            "properties": properties,
            "shapes": [self._object(as_object(shape), site) for shape in info.shapes],
            "inexact": tabled.inexact,
        }

    def _object(self, thing: MapObject, site: UseSite) -> records.ObjectRecord:
        fields = self._fields(thing, records.ObjectRecord, site)
        for name in "tile", "icon":
            fields[name] = fields[name] and self._cell(fields[name], site)
        fit = thing.icon_fit
        fields["icon_fit"] = fit and records.IconFitRecord(**fit._asdict())
        fields["text"] = thing.text and records.TextRecord(**thing.text._asdict())
        return records.ObjectRecord(**fields)

    def _fields(
        self, source: Any, kind: type[records.Marked], site: UseSite, *besides: str
    ) -> dict[str, Any]:
        properties = self._values(source.properties, site)
        return fields_of(source, kind, *besides) | {"properties": properties}

    def _values(self, properties: Properties, site: UseSite) -> dict[str, Any]:
        if not properties:
            return {}
        redirected = {
            name: self._linked.redirected(text, properties, site)
            for name, text in properties.items()
            if isinstance(text, str) and Traits.read({name: text}).handlers
        }
        place = site.thing.place if site.thing else site.room.tilemap.place
        table: dict[str, Any] = encoded(
            {**properties, **redirected},
            partial(self._cell, site=site, on_grid=False),
            self._folder,
            place,
        )["table"]
        return table

    def _tileset_number(self, tileset: Tileset) -> int:
        return self._tilesets.setdefault(tileset, len(self._tilesets))

    def _picture(self, image: Image | None) -> int | None:
        if image is not None and image not in self.pictures:
            self.pictures[image] = self.add_section(b"PICT", png_bytes(image.pixels))
        return None if image is None else self.pictures[image]


def _grid(grid: Grid) -> records.AnyGrid:
    kind = _GRIDS[type(grid)]
    return kind(**fields_of(grid, kind))
