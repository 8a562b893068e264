"""Taking a scene to a `Save`. All is found and checked before anything changes."""

from collections.abc import Callable, Iterator

import msgspec

from tilewright.errors import Place
from tilewright.model.baseline import baseline_of
from tilewright.model.cell_layer import CellLayer
from tilewright.model.layers import Layer
from tilewright.model.objects import MapObject
from tilewright.model.snapshots import Fields, make_equal
from tilewright.model.world import Room, World
from tilewright.model.world_baseline import EmptyBaseline, keep_world_baseline
from tilewright.scene import targets
from tilewright.scene.actor import Spot
from tilewright.scene.animations import Playing
from tilewright.scene.events import Event
from tilewright.scene.save.actor_reader import ActorReader
from tilewright.scene.save.context import SceneParts
from tilewright.scene.save.errors import Damaged
from tilewright.scene.save.fields import WORLD, completed, read_fields
from tilewright.scene.save.fog import read_fog
from tilewright.scene.save.format import (
    EventRecord,
    ObjectRecord,
    PlayingRecord,
    RoomRecord,
    Save,
    Value,
)
from tilewright.scene.save.instances import read_things_instances, set_things_instances
from tilewright.scene.save.lights import LightReader, check_light
from tilewright.scene.save.owners import decode_key, owners_in, read_attributes, restore_attributes
from tilewright.scene.save.references import References
from tilewright.scene.save.room_reader import RoomReader
from tilewright.scene.save.sharing import read_shared, set_shared
from tilewright.scene.save.tiles import TileReader
from tilewright.scene.save.values import read_data_and_flags
from tilewright.scene.triggers import Fired
from tilewright.script.names import Clip, Fill


class SaveReader:
    """Restores one save. Making one loads its rooms and checks it all; `apply` cannot refuse."""

    _ROOM_READER, _ACTOR_READER = RoomReader, ActorReader

    def __init__(self, parts: SceneParts, save: Save, place: Place) -> None:
        self._parts, self._save = parts, save
        self._refs = refs = References(parts, save, place, self._ROOM_READER)
        self._actors, self._lights = self._ACTOR_READER(refs), LightReader(refs)

        refs.tiles.prepare(refs.decoder)
        for reader in refs.readers.values():
            reader.prepare(refs.decoder, refs.tiles)
        self._actors.prepare()
        self._read_game()
        self._lights.prepare()
        self._attributes = read_attributes(save.attributes or [], refs.decoder)
        self._instances = read_things_instances(save.instances, refs.decoder)
        self._shared = read_shared(save.shared, refs.decoder)
        self._set_queues, self._set_fog = self._read_queues(), read_fog(refs)
        for room in parts.rooms.loaded:
            if room not in refs.readers:
                refs.readers[room] = self._as_it_began(room, refs.tiles)
        refs.tiles.check()

    def apply(self) -> None:
        parts, save, refs = self._parts, self._save, self._refs
        for playing in parts.animations.playing:
            parts.animations.withdraw(playing)
        parts.triggers.queue.clear()
        self._rebuild_from_unchanged_objects()
        self._set_maps(list(refs.readers.values()), refs.tiles)
        for room in refs.readers:
            if isinstance(baseline_of(room.tilemap), EmptyBaseline):
                parts.rooms.rethink_movement(room)
        parts.rooms.set_time(save.time_ms)
        self._actors.apply()
        parts.state.ambient = self._ambient
        parts.set_data_and_flags(*self._data_and_flags)
        self._set_worlds_and_lights()
        self._set_queues()
        self._set_fog()
        self._set_games_values()
        parts.state.room, parts.state.hero = refs.current_room, refs.actor(save.hero)
        parts.state.teleport_count += 1
        parts.spawner.recount_sleepers()
        for part in (refs, *refs.readers.values()):  # Their cycles would hold every object.
            vars(part).clear()

    def _set_worlds_and_lights(self) -> None:
        parts = self._parts
        for world in parts.rooms.loader.worlds.values():
            first = {"properties": keep_world_baseline(world).properties}
            saved = completed(self._worlds.get(world, {}), first)
            make_equal(world.properties, saved["properties"])
        parts.state.hidden.clear()
        parts.state.hidden.update((parts.spawner.usually_hidden | self._hidden) - self._shown)
        self._lights.apply()

    def _set_games_values(self) -> None:
        if self._save.attributes is not None:
            restore_attributes(self._parts, self._attributes)
        owners = owners_in(self._parts)
        set_things_instances(owners, self._instances)
        set_shared(self._parts, owners, self._shared)

    def _as_it_began(self, room: Room, tiles: TileReader) -> RoomReader:
        reader = self._refs.new_reader(room, RoomRecord())
        reader.prepare(self._refs.decoder, tiles)
        return reader

    def _saved_objects(self) -> Iterator[tuple[MapObject, Room, ObjectRecord]]:
        for reader in self._refs.readers.values():
            for key, record in reader.record.objects.items():
                if thing := reader.objects[key]:
                    yield thing, reader.room, record

    def _rebuild_from_unchanged_objects(self) -> None:
        """Make again the actors and lights of objects that had changed before they were made.

        A save holds an actor as its difference from what the unchanged object gives.
        """
        parts, spawner = self._parts, self._parts.spawner
        whole = {
            thing: room
            for thing, room, each in self._saved_objects()
            if each.changed_first or not (each.identity or each.moved_from)
        }
        outdated = {
            thing: room for thing, room in spawner.changed_first.items() if thing not in whole
        }
        kept = set(self._refs.entities.values())
        for thing in (*outdated, *whole):
            if (entity := parts.registry.by_object.get(thing)) and entity not in kept:
                spawner.discard(entity)
            elif entity:
                parts.starts.pop(entity, None)
        if outdated:
            self._rebuild(outdated)
        made = parts.registry.by_object.keys() | spawner.map_lights.keys()
        spawner.changed_first = {thing: room for thing, room in whole.items() if thing in made} | {
            thing: room for thing, room, each in self._saved_objects() if each.changed_first
        }

    def _rebuild(self, outdated: dict[MapObject, Room]) -> None:
        spawner = self._parts.spawner
        no_tiles = msgspec.structs.replace(self._save, tilesets=[], tiles=[])
        tiles = self._refs.new_tile_reader(no_tiles, [])
        self._set_maps([self._as_it_began(room, tiles) for room in self._refs.readers], tiles)
        spawner.changed_first.clear()
        for thing in outdated:
            spawner.forget_light(thing)
        spawner.build(made := [each for each in self._actors.new if each.source in outdated])
        for room in dict.fromkeys(outdated.values()):
            spawner.populate(room, only=outdated)
        spawner.set_up(made)

    def _set_maps(self, readers: list[RoomReader], tiles: TileReader) -> None:
        for reader in readers:
            reader.revert_cells()
        self._set_tiles(readers, tiles)
        for reader in readers:
            reader.apply()
        for reader in readers:
            reader.drop_unwanted_tilesets()

    def _set_tiles(self, readers: list[RoomReader], tiles: TileReader) -> None:
        def forget_values() -> None:
            for reader in readers:
                reader.forget_values()

        own = (each for reader in readers for each in baseline_of(reader.room.tilemap).tilesets)
        tiles.apply(own, forget_values)

    def _read_game(self) -> None:
        refs, save, decoder = self._refs, self._save, self._refs.decoder
        self._data_and_flags = read_data_and_flags(save, decoder)
        self._ambient = decoder.decode(save.ambient)
        check_light((0, 0, 0) if self._ambient is None else self._ambient, None, Damaged)
        self._worlds: dict[World, Fields] = {}
        for key, record in save.worlds.items():
            world = self._parts.rooms.loader.world_of(refs.room(key))
            self._worlds[world] = read_fields(decoder, record, WORLD, "the world")
        self._hidden, self._shown = self._things_in(save.hidden), self._things_in(save.shown)

    def _things_in(self, values: list[Value]) -> set[Layer | MapObject]:
        things = (decode_key(each, self._refs.decoder) for each in values)
        return {each for each in things if isinstance(each, Layer | MapObject)}

    def _read_queues(self) -> Callable[[], None]:
        parts, save = self._parts, self._save
        animations = [self._playing(each) for each in save.animations]
        done = [(trigger, spot) for trigger, each in save.done if (spot := self._refs.spot(each))]
        waiting = [
            Fired(trigger, self._refs.entities.get(key or ""), spot)
            for trigger, key, each in save.waiting
            if (spot := self._refs.spot(each))
        ]
        events = [self._event(each) for each in save.events]

        def set_queues() -> None:
            for playing in filter(None, animations):
                parts.animations.resume(playing, save.time_ms)
            parts.done.clear()
            parts.done.update({(trigger, targets.key_of(spot)): spot for trigger, spot in done})
            parts.triggers.queue.clear()
            parts.triggers.queue.extend(waiting)
            parts.events.events = events

        return set_queues

    def _event(self, record: EventRecord) -> Event:
        refs, decode = self._refs, self._refs.decoder.decode
        actor, spot = refs.actor(record.actor), refs.spot(record.spot) or Spot()
        return Event(record.kind, decode(record.name), actor, spot, decode(record.value))

    def _playing(self, record: PlayingRecord) -> Playing | None:
        tile, spot, screen = (
            self._refs.tiles.tile,
            self._refs.spot(record.spot),
            self._refs.spot(record.screen),
        )
        if spot is None or screen is None:
            return None
        for each in (spot, screen):
            if isinstance(each.layer, CellLayer) and each.cell and each.room:
                self._refs.readers[each.room].check_cell(each.layer, each.cell)
        frames, durations = zip(*((tile(ref), ms) for ref, ms in record.frames), strict=True)
        then = record.then and Fill(tile(record.then[0]), record.then[1])
        clip = Clip(record.name, frames, durations)
        return Playing(spot, screen, clip, record.started_ms, tile(record.original), then)
