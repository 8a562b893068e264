"""Finding the rooms, layers, objects, tiles, actors and lights that a save names."""

from collections.abc import Callable
from typing import Any

import msgspec

from tilewright.errors import MissingFileError, Place, UnknownNameError, quoted
from tilewright.model.baseline import baseline_of
from tilewright.model.cell_layer import CellLayer
from tilewright.model.objects import MapObject
from tilewright.model.tiles import Tileset
from tilewright.model.values import Pixel
from tilewright.model.world import Room, RoomCell
from tilewright.scene.actor import Actor, Entity, Spot
from tilewright.scene.lights import Light
from tilewright.scene.save.art import art_resolvers, games_tilesets, tile_reader
from tilewright.scene.save.context import SceneParts
from tilewright.scene.save.errors import Damaged, NoLongerFits
from tilewright.scene.save.format import Pair, RoomRecord, Save, SpotRecord, ThingRef
from tilewright.scene.save.room_reader import RoomReader
from tilewright.scene.save.tiles import TileReader
from tilewright.scene.save.values import Decoder


def listed_room(parts: SceneParts, place: Place, key: str) -> Room:
    try:
        return parts.rooms.loader.by_key(key, place)
    except (UnknownNameError, MissingFileError) as error:
        raise NoLongerFits(error.cause) from None


class References:
    """What the names in one save mean in a scene. Making one loads the save's rooms."""

    def __init__(
        self, parts: SceneParts, save: Save, place: Place, room_reader: type[RoomReader]
    ) -> None:
        self._room_reader = room_reader
        self.parts, self.save, self._place = parts, save, place
        self.current_room = self.room(save.room)
        self.readers: dict[Room, RoomReader] = {}
        for key, record in save.rooms.items():
            room = self.room(key)
            self.readers[room] = self.new_reader(room, record)
        for reader in self.readers.values():
            for key, record_of_object in reader.record.objects.items():
                if record_of_object.moved_from is not None:
                    reader.objects[key] = self.map_object(record_of_object.moved_from)
        self.tiles = self.new_tile_reader(save, games_tilesets(parts))
        self.decoder = Decoder(self._resolvers(), parts.folder)
        self.entities: dict[str, Entity] = {}
        """By key in the save. Filled before any value is decoded, as `own_lights` is."""
        self.own_lights: list[Light] = []

    def room(self, key: str) -> Room:
        """Loaded, and with its actors."""
        self.parts.rooms.zone_of(room := self.listed_room(key))
        return room

    def listed_room(self, key: str) -> Room:
        return listed_room(self.parts, self._place, key)

    def reader(self, key: str) -> RoomReader:
        if (room := self.room(key)) not in self.readers:
            raise Damaged(f"it has no record of room {quoted(key)}")
        return self.readers[room]

    def origin(self, room: Room) -> Pixel:
        """Where the room's corner, as it was saved, now is."""
        dx, dy = self.readers[room].shift.pixels if room in self.readers else (0, 0)
        return room.position[0] + dx, room.position[1] + dy

    def map_object(self, ref: ThingRef) -> MapObject | None:
        return self.reader(ref[0]).map_object(ref[1])

    def actor(self, key: str | None) -> Actor | None:
        """`None` for one whose object the map has lost."""
        entity = self.entities.get(key or "")
        return entity.actor if entity else None

    def spot(self, record: SpotRecord) -> Spot | None:
        """`None` for an object or an actor that is gone, which leaves nothing to do."""
        if record.room is None:
            actor = self.actor(record.actor)
            return None if actor is None else actor.spot
        if record.object is None and record.layer is None and record.cell is None:
            return Spot(self.room(record.room))
        reader = self.reader(record.room)
        try:
            tile = self.tiles.tile(record.tile)
        except NoLongerFits:
            tile = None
        if record.object is not None:
            thing = reader.map_object(record.object)
            return Spot(reader.room, reader.layer_of(thing), None, tile, thing) if thing else None
        layer = None if record.layer is None else reader.layer(record.layer)
        if record.cell is None or not isinstance(layer, CellLayer | None):
            raise NoLongerFits(f"layer {quoted(layer and layer.name)} is of another kind")
        return Spot(reader.room, layer, reader.cell(layer, record.cell), tile)

    def new_reader(self, room: Room, record: RoomRecord) -> RoomReader:
        firsts = [baseline_of(each.tilemap).objects for each in self.parts.rooms.loaded]

        def is_maps_own(thing: MapObject) -> bool:
            return any(thing in each for each in firsts)

        return self._room_reader(room, record, self.parts.added, is_maps_own)

    def new_tile_reader(self, save: Save, games_own: list[Tileset]) -> TileReader:
        return tile_reader(self.parts, save, self.room, games_own)

    def _resolvers(self) -> dict[str, Callable[[Any], object]]:
        """By the tag that a value has in the save."""
        convert = msgspec.convert
        return art_resolvers(self.tiles) | {
            "spot": lambda record: self.spot(convert(record, SpotRecord)) or Spot(),
            "actor": lambda key: self.actor(convert(key, str)),
            "light": self._light,
            "cell": self._cell,
            "room": lambda key: self.room(convert(key, str)),
            "map": lambda key: self.room(convert(key, str)).tilemap,
            "layer": lambda ref: self.reader(convert(ref, ThingRef)[0]).layer(ref[1]),
            "object": lambda ref: self.map_object(convert(ref, ThingRef)),
        }

    def _cell(self, ref: Any) -> RoomCell:
        key, cell = msgspec.convert(ref, tuple[str, Pair])
        return RoomCell.of(self.listed_room(key), cell)

    def _light(self, ref: Any) -> Light | None:
        if isinstance(ref, int):
            return self.own_lights[ref]
        made = self.parts.spawner.map_lights
        thing = self.map_object(msgspec.convert(ref, ThingRef))
        return made[thing][1] if thing is not None and thing in made else None
