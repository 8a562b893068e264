"""Tiles, spots and fields, to and from the names that a save knows them by."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from msgspec import UNSET, structs

from tilewright.errors import MapError, MissingFileError, Place, UnknownNameError, quoted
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
_FLIP_BITS = {"flip_x": 8, "flip_y": 4, "flip_diagonal": 2, "rotate_120": 1}


def _tilesets_for(scene: Scene, room: Room) -> list[Tileset]:
    """A room's own first. An actor may have brought a tile from another."""
    rooms = dict.fromkeys([room, *scene.rooms.changes])
    maps = [each.tilemap for each in rooms]
    icons = (thing.icon.tileset for each in maps for thing in each.objects if thing.icon)
    return list(dict.fromkeys([*(tileset for each in maps for tileset in each.tilesets), *icons]))


def _glyph(glyph: str, tilesets: list[Tileset]) -> Tile | None:
    for tileset in tilesets:
        for tile_id, info in tileset.tiles.items():
            if info.properties.get("glyph") == glyph:
                return tileset[tile_id]
    return None


def _numbered(record: TileRecord, tilesets: list[Tileset]) -> Tile | None:
    alike = [each for each in tilesets if each.name == record.tileset][record.namesake :]
    return alike[0][record.id] if alike and record.id in alike[0] else None


class Recorder:
    def __init__(self, scene: Scene) -> None:
        self.scene = scene

    def tile(self, tile: Tile | None, room: Room) -> TileRecord | None:
        if tile is None:
            return None
        tileset = tile.tileset.original
        flips = sum(bit for name, bit in _FLIP_BITS.items() if getattr(tile, name))
        alike = [each for each in room.tilemap.tilesets if each.name == tileset.name]
        glyph = tile.properties.get("glyph")
        return TileRecord(
            tileset.name,
            tile.id,
            flips,
            glyph=glyph if isinstance(glyph, str) else "",
            namesake=alike.index(tileset) if tileset in alike else 0,
            still=tileset is not tile.tileset,
        )

    def spot(self, spot: Spot) -> SpotRecord:
        if isinstance(spot.body, Actor):
            return SpotRecord(key=spot.body.key)
        if spot.room is None:
            return SpotRecord()
        rooms, thing = self.scene.rooms, spot.object or spot.layer
        if thing is None:
            return SpotRecord(rooms.key_of(spot.room))
        changes = rooms.changes[spot.room]
        if thing not in changes.keys:
            changes.name_new_things()
        return SpotRecord(rooms.key_of(spot.room), changes.keys.get(thing, "gone"), spot.cell)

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

    def __init__(self, scene: Scene, place: Place, hint: str) -> None:
        self.scene, self._place, self._hint = scene, place, hint
        self.actors: dict[str, Actor] = {}
        self._things: dict[Room, dict[str, Layer | MapObject]] = {}
        self._tilesets: dict[Room, list[Tileset]] = {}

    def error(self, cause: str) -> MapError:
        return MapError(self._place, f"the save no longer fits: {cause}{self._hint}", OLD_MAP)

    def damaged(self, cause: str) -> MapError:
        return MapError(self._place, f"the save is damaged: {cause}", "Use another save.")

    def room(self, key: str) -> Room:
        try:
            room = self.scene.rooms.by_key(key, self._place)
        except (UnknownNameError, MissingFileError) as error:
            raise self.error(error.cause) from None
        self.scene.zone_of(room)
        return room

    def things(self, room: Room) -> dict[str, Layer | MapObject]:
        if room not in self._things:
            keys = self.scene.rooms.changes[room].keys
            self._things[room] = {key: thing for thing, key in keys.items()}
        return self._things[room]

    def find_renamed_layers(self, room: Room, ids: dict[str, int]) -> None:
        things = self.things(room)
        renamed = {
            layer.id: layer
            for key, layer in things.items()
            if isinstance(layer, Layer) and key not in ids
        }
        things |= {key: renamed[n] for key, n in ids.items() if key not in things and n in renamed}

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
        if record.glyph:
            tile, what = _glyph(record.glyph, self._tilesets[room]), f"glyph {quoted(record.glyph)}"
        else:
            tile = _numbered(record, self._tilesets[room])
            what = f"tile {record.id} in a tileset {quoted(record.tileset)}"
        if tile is None:
            raise self.error(f"room {quoted(room.name)} has no {what}")
        flips = {name: bool(record.flips & bit) for name, bit in _FLIP_BITS.items()}
        tile = Tile(tile.tileset.original, tile.id, **flips)
        return tile.still() if record.still else tile

    def spot(self, record: SpotRecord) -> Spot | None:
        """`None` for an object or an actor that is gone, which leaves nothing to do."""
        if not record.room:
            actor = self.actors.get(record.key)
            return actor.spot if actor else None
        room = self.room(record.room)
        if not record.key:
            return Spot(room)
        if record.cell is not None:
            layer = self.cell_layer(room, record.key, record.cell)
            return targets.in_layer(room, record.cell, layer)
        thing = self.things(room).get(record.key)
        return targets.of_object(room, thing) if isinstance(thing, MapObject) else None

    def fields(self, record: ThingRecord, before: dict[str, Any], room: Room) -> dict[str, Any]:
        """The fields that a thing should have, given those that its file gave it."""
        given = {k: v for k, v in structs.asdict(record).items() if v is not UNSET and k in before}
        if "tile" in given:
            given["tile"] = self.tile(given["tile"], room)
        kept = {k: v for k, v in before["properties"].items() if k not in record.dropped_properties}
        return before | given | {"properties": kept | record.properties}
