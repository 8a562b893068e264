"""Tiles, spots and fields, to and from the names that a save knows them by."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from msgspec import UNSET, structs

from tilewright.errors import MapError, Place, quoted
from tilewright.model.cell_layer import CellLayer
from tilewright.model.layers import Layer
from tilewright.model.objects import MapObject
from tilewright.model.tiles import Tile, Tileset
from tilewright.model.world import Room
from tilewright.motion.spots import Spot
from tilewright.scene import targets
from tilewright.scene.actor import Actor
from tilewright.scene.save_format import SpotRecord, ThingRecord, TileRecord

if TYPE_CHECKING:
    from tilewright.scene.scene import Scene

OLD_MAP = "Restore the map as it was when the game was saved, or start a new game."


def _tilesets_for(scene: Scene, room: Room) -> list[Tileset]:
    """A room's own first. An actor may have brought a tile from another."""
    rooms = dict.fromkeys([room, *scene.changes])
    maps = [each.tilemap for each in rooms]
    icons = (thing.icon.tileset for each in maps for thing in each.objects if thing.icon)
    return list(dict.fromkeys([*(tileset for each in maps for tileset in each.tilesets), *icons]))


class Recorder:
    def __init__(self, scene: Scene) -> None:
        self.scene = scene

    def tile(self, tile: Tile | None, room: Room) -> TileRecord | None:
        if tile is None:
            return None
        tileset, flips = tile.tileset.original, 0
        for on in (tile.flip_x, tile.flip_y, tile.flip_diagonal, tile.rotate_120):
            flips = 2 * flips + on
        alike = [each for each in room.tilemap.tilesets if each.name == tileset.name]
        glyph, namesake = (
            tile.properties.get("glyph"),
            alike.index(tileset) if tileset in alike else 0,
        )
        still = tileset is not tile.tileset
        return TileRecord(
            tileset.name, tile.id, flips, glyph if isinstance(glyph, str) else "", namesake, still
        )

    def spot(self, spot: Spot) -> SpotRecord:
        if isinstance(spot.body, Actor):
            return SpotRecord(key=spot.body.key)
        thing = spot.object or spot.layer
        if spot.room is None or thing is None:
            return SpotRecord()
        changes = self.scene.changes[spot.room]
        if thing not in changes.keys:
            changes.name_new_things()
        return SpotRecord(self.scene.key_of(spot.room), changes.keys.get(thing, ""), spot.cell)

    def differences(self, now: dict[str, Any], before: dict[str, Any], room: Room) -> ThingRecord:
        changed = {
            name: value
            for name, value in now.items()
            if name not in before or before[name] != value
        }
        if "tile" in changed:
            changed["tile"] = self.tile(changed["tile"], room)
        new, old = now["properties"], before.get("properties", {})
        changed["properties"] = {k: v for k, v in new.items() if k not in old or old[k] != v}
        return ThingRecord(**changed, dropped_properties=[name for name in old if name not in new])


class Resolver:
    """Each method raises `MapError` if the maps no longer have what a save names."""

    def __init__(self, scene: Scene, place: Place) -> None:
        self.scene, self.place = scene, place
        self.actors: dict[str, Actor] = {}
        self._things: dict[Room, dict[str, Layer | MapObject]] = {}
        self._tilesets: dict[Room, list[Tileset]] = {}

    def error(self, cause: str) -> MapError:
        return MapError(self.place, f"the save no longer fits: {cause}", OLD_MAP)

    def room(self, key: str) -> Room:
        room = self.scene.rooms.by_key(key, self.place)
        self.scene.zone_of(room)
        return room

    def things(self, room: Room) -> dict[str, Layer | MapObject]:
        if room not in self._things:
            self._things[room] = {
                key: thing for thing, key in self.scene.changes[room].keys.items()
            }
        return self._things[room]

    def cell_layer(self, room: Room, key: str, cell: tuple[int, int]) -> CellLayer:
        layer, name = self.things(room).get(key), key.rpartition("#")[0]
        if not isinstance(layer, CellLayer):
            raise self.error(f"room {quoted(room.name)} has no {name}")
        if not room.tilemap.infinite and not layer.area.holds(*cell):
            raise self.error(f"cell {cell} is outside {name} of room {quoted(room.name)}")
        return layer

    def tile(self, record: TileRecord | None, room: Room) -> Tile | None:
        if record is None:
            return None
        if room not in self._tilesets:
            self._tilesets[room] = _tilesets_for(self.scene, room)
        tilesets = self._tilesets[room]
        if record.glyph:
            infos = ((each, n, info) for each in tilesets for n, info in each.tiles.items())
            found = (
                each[n] for each, n, info in infos if info.properties.get("glyph") == record.glyph
            )
            what = f"glyph {quoted(record.glyph)}"
        else:
            alike = [each for each in tilesets if each.name == record.tileset][record.namesake :][
                :1
            ]
            found = (each[record.id] for each in alike if record.id in each)
            what = f"tile {record.id} in a tileset {quoted(record.tileset)}"
        if (tile := next(found, None)) is None:
            raise self.error(f"room {quoted(room.name)} has no {what}")
        x, y, diagonal, turned = (bool(record.flips & bit) for bit in (8, 4, 2, 1))
        tile = replace(
            tile,
            tileset=tile.tileset.original,
            flip_x=x,
            flip_y=y,
            flip_diagonal=diagonal,
            rotate_120=turned,
        )
        return tile.still() if record.still else tile

    def spot(self, record: SpotRecord) -> Spot | None:
        """`None` for an object or an actor that is gone, which leaves nothing to do."""
        if not record.room:
            actor = self.actors.get(record.key)
            return actor.spot if actor else None
        room = self.room(record.room)
        if record.cell is not None:
            return targets.in_layer(
                room, record.cell, self.cell_layer(room, record.key, record.cell)
            )
        thing = self.things(room).get(record.key)
        return (
            Spot(room, thing.layer, None, thing.tile, thing)
            if isinstance(thing, MapObject)
            else None
        )

    def fields(self, record: ThingRecord, before: dict[str, Any], room: Room) -> dict[str, Any]:
        """The fields that a thing should have, given those that its file gave it."""
        given = {k: v for k, v in structs.asdict(record).items() if v is not UNSET and k in before}
        if "tile" in given:
            given["tile"] = self.tile(given["tile"], room)
        kept = {k: v for k, v in before["properties"].items() if k not in record.dropped_properties}
        return before | given | {"properties": kept | record.properties}
