"""Taking a scene to a `Save`. All is found and checked before anything changes."""

from collections.abc import Callable
from typing import Any

import msgspec

from tilewright.errors import MissingFileError, Place, UnknownNameError, quoted
from tilewright.model.baseline import baseline_of, keep_world_baseline
from tilewright.model.cell_layer import CellLayer
from tilewright.model.layers import Layer
from tilewright.model.objects import MapObject
from tilewright.model.snapshots import Fields, copy_value, make_equal, restore_attribute, same_value
from tilewright.model.tiles import Tile, Tileset
from tilewright.model.values import Pixel, Rect, as_point
from tilewright.model.world import Room
from tilewright.scene import targets
from tilewright.scene.actor import Actor, Entity, Spot
from tilewright.scene.animations import Playing
from tilewright.scene.events import Event
from tilewright.scene.lights import Light
from tilewright.scene.poses import first_picture
from tilewright.scene.save import actors
from tilewright.scene.save.actors import ControllerRecord, LookRecord, SensesRecord
from tilewright.scene.save.context import SceneParts
from tilewright.scene.save.errors import Damaged, NoLongerFits
from tilewright.scene.save.fields import Patch, completed, read_fields
from tilewright.scene.save.format import (
    ActorRecord,
    Count,
    PlayingRecord,
    RoomRecord,
    Save,
    SpotRecord,
    ThingRef,
    TileRef,
)
from tilewright.scene.save.room_reader import RoomReader
from tilewright.scene.save.tiles import TileReader
from tilewright.scene.save.values import Decoder, is_data, subclass_of
from tilewright.scene.save.writer import folder_of
from tilewright.scene.triggers import Fired, TriggerState
from tilewright.script.names import Clip, Fill


class SaveReader:
    """Restores one save. Making one loads its rooms and checks it all; `apply` cannot refuse."""

    def __init__(self, parts: SceneParts, save: Save, place: Place) -> None:
        self._parts, self._save, self._place = parts, save, place
        self._readers: dict[Room, RoomReader] = {}
        self._room = self._find_room(save.room)
        for key, record in save.rooms.items():
            room = self._find_room(key)
            self._readers[room] = self._room_reader(room, record)
        for reader in self._readers.values():
            for key, each in reader.record.objects.items():
                if each.moved_from is not None:
                    reader.objects[key] = self._object(each.moved_from)
        self._limits = limits = parts.rooms.loader.first.start.tilemap.limits
        self._tiles = TileReader(save, self._tilesets_of, self._games_tilesets(), parts.art, limits)
        self._decoder = Decoder(self._resolvers(), folder_of(parts))
        self._new: list[Entity] = []
        self._entities = self._match_actors()
        self._own_lights = self._match_lights()
        self._steps: list[Callable[[], None]] = []  # To take once the maps and actors are set.

        self._tiles.prepare(self._decoder)
        for reader in self._readers.values():
            reader.prepare(self._decoder, self._tiles)
        self._actor_fields = {
            key: self._read_actor(key, save.actors[key]) for key in self._entities
        }
        self._read_game()
        self._read_lights()
        self._read_queues()
        for room in parts.rooms.loaded:
            if room not in self._readers:
                self._readers[room] = self._room_reader(room, RoomRecord())
                self._readers[room].prepare(self._decoder, self._tiles)
        self._tiles.check()

    def apply(self) -> None:
        parts, save = self._parts, self._save
        for playing in parts.animations.playing:
            parts.animations.withdraw(playing)
        parts.triggers.queue.clear()
        self._rebuild_from_unchanged_objects()
        self._set_maps(list(self._readers.values()), self._tiles)
        parts.rooms.set_time(save.time_ms)
        self._set_actors()
        for step in self._steps:
            step()
        hero = self._entities.get(save.hero or "")
        parts.state.room, parts.state.hero = self._room, hero.actor if hero else None
        parts.state.teleport_count += 1
        parts.spawner.recount_sleepers()

    # Finding what the save names.

    def _find_room(self, key: str) -> Room:
        try:
            room = self._parts.rooms.loader.by_key(key, self._place)
        except (UnknownNameError, MissingFileError) as error:
            raise NoLongerFits(error.cause) from None
        self._parts.rooms.zone_of(room)
        return room

    def _room_reader(self, room: Room, record: RoomRecord) -> RoomReader:
        firsts = [baseline_of(each.tilemap).objects for each in self._parts.rooms.loaded]

        def is_maps_own(thing: MapObject) -> bool:
            return any(thing in each for each in firsts)

        return RoomReader(room, record, self._parts.added, is_maps_own, self._save.from_format_1)

    def _reader(self, key: str) -> RoomReader:
        if (room := self._find_room(key)) not in self._readers:
            raise Damaged(f"it has no record of room {quoted(key)}")
        return self._readers[room]

    def _origin(self, room: Room) -> Pixel:
        """Where the room's corner, as it was saved, now is."""
        dx, dy = self._readers[room].shift.pixels if room in self._readers else (0, 0)
        return room.position[0] + dx, room.position[1] + dy

    def _tilesets_of(self, key: str) -> list[Tileset]:
        """A room's own first. Another may have taken the tileset over, or lent it."""
        try:
            rooms = [self._find_room(key)]
        except NoLongerFits:
            rooms = []
        rooms += self._parts.rooms.loaded
        own = [each for room in rooms for each in baseline_of(room.tilemap).tilesets]
        return list(
            dict.fromkeys(own + (self._games_tilesets() if self._save.from_format_1 else []))
        )

    def _games_tilesets(self) -> list[Tileset]:
        rooms, pictures = self._parts.rooms.loaded, self._parts.registry.by_key.values()
        tiles = [first_picture(each.image) for each in pictures]
        tiles += [thing.tile for room in rooms for thing in room.tilemap.objects]
        used = [each for room in rooms for each in room.tilemap.tilesets]
        used += [tile.tileset for tile in tiles if isinstance(tile, Tile)]
        maps_own = {each for room in rooms for each in baseline_of(room.tilemap).tilesets}
        return [
            each for each in dict.fromkeys(one._original for one in used) if each not in maps_own
        ]

    def _resolvers(self) -> dict[str, Callable[[Any], object]]:
        convert = msgspec.convert
        return {
            "tile": lambda ref: self._tiles.tile(convert(ref, TileRef)),
            "tileset": lambda index: self._tiles.tileset(convert(index, Count)),
            "image": self._tiles.image,
            "spot": lambda record: self._spot(convert(record, SpotRecord)) or Spot(),
            "actor": lambda key: self._actor(convert(key, str)),
            "light": self._light,
            "room": lambda key: self._find_room(convert(key, str)),
            "map": lambda key: self._find_room(convert(key, str)).tilemap,
            "layer": lambda ref: self._reader(convert(ref, ThingRef)[0]).layer(ref[1]),
            "object": lambda ref: self._object(convert(ref, ThingRef)),
        }

    def _object(self, ref: ThingRef) -> MapObject | None:
        return self._reader(ref[0]).map_object(ref[1])

    def _actor(self, key: str | None) -> Actor | None:
        """`None` for one whose object the map has lost."""
        entity = self._entities.get(key or "")
        return entity.actor if entity else None

    def _light(self, ref: Any) -> Light | None:
        if isinstance(ref, int):
            return self._own_lights[ref]
        made = self._parts.spawner.map_lights
        thing = self._object(msgspec.convert(ref, ThingRef))
        return made[thing][1] if thing is not None and thing in made else None

    def _spot(self, record: SpotRecord) -> Spot | None:
        """`None` for an object or an actor that is gone, which leaves nothing to do."""
        if record.room is None:
            actor = self._actor(record.actor)
            return None if actor is None else actor.spot
        if record.object is None and record.layer is None and record.cell is None:
            return Spot(self._find_room(record.room))
        reader = self._reader(record.room)
        try:
            tile = self._tiles.tile(record.tile)
        except NoLongerFits:
            tile = None
        if record.object is not None:
            thing = reader.map_object(record.object)
            return Spot(reader.room, reader.layer_of(thing), None, tile, thing) if thing else None
        layer = None if record.layer is None else reader.layer(record.layer)
        if record.cell is None or not isinstance(layer, CellLayer | None):
            raise NoLongerFits(f"layer {quoted(layer and layer.name)} is of another kind")
        return Spot(reader.room, layer, reader.cell(layer, record.cell), tile)

    # Actors.

    def _match_actors(self) -> dict[str, Entity]:
        """The scene's own actor for each record where it has one, else a new one."""
        registry, save = self._parts.registry, self._save
        found: dict[str, Entity] = {}
        spawned = {key: each for key, each in save.actors.items() if each.source is None}
        for key, record in save.actors.items():
            if record.source is not None and (entity := self._actor_of_object(record)):
                found[key] = entity
        kinds = {key: self._class_of(key, each) for key, each in spawned.items()}
        live = {key: each for key, each in registry.by_key.items() if each.source is None}
        taken = {live[key] for key in spawned.keys() & live.keys()}
        spare = (each for each in live.values() if each.alive and each not in taken)
        numbered = {each.key.partition("-")[0]: each for each in spare}
        hero = self._parts.state.hero
        for key in spawned:
            entity = live.get(key)
            if entity is None and key[:1] == "#":
                other = numbered.get(key.partition("-")[0])
                entity = other if other and registry.may_be(other, key) else None
            if (
                entity is None
                and key == save.hero
                and hero is not None
                and hero._entity not in taken
            ):
                is_free = hero.source is None and hero._entity.key[0] == "#" == key[:1]
                entity = hero._entity if is_free else None
            if (
                entity is None
                or entity in found.values()
                or not isinstance(entity.actor, kinds[key] or Actor)
            ):
                if kinds[key] is None:
                    subclass_of(Actor, spawned[key].cls)  # Raises, naming the class.
                entity = registry.allocate(kinds[key] or Actor, Rect(0, 0, 1, 1), key)
                self._new.append(entity)
            found[key] = entity
            taken.add(entity)
        return found

    def _class_of(self, key: str, record: ActorRecord) -> type[Actor] | None:
        live = self._parts.registry.by_key.get(key)
        if live is not None and record.cls and type(live.actor).__qualname__ == record.cls[1]:
            return type(live.actor)
        try:
            return subclass_of(Actor, record.cls)
        except NoLongerFits:
            return None

    def _actor_of_object(self, record: ActorRecord) -> Entity | None:
        assert record.source is not None
        reader, spawner = self._reader(record.source[0]), self._parts.spawner
        if (thing := reader.map_object(record.source[1])) is None:
            return None
        entry, live = (
            reader.record.objects[record.source[1]],
            self._parts.registry.by_object.get(thing),
        )
        is_whole = entry.changed_first or entry.identity is None
        if live is not None and (is_whole or thing not in spawner.changed_first):
            return live
        if not is_whole and thing not in spawner.changed_first:
            return None  # The map no longer makes an actor of it.
        self._new.append(entity := spawner.allocate_for(thing, reader.room))
        return entity

    def _read_actor(self, key: str, record: ActorRecord) -> Fields:
        """Its changed fields, with what they refer to."""
        owner, decode = f"actor {quoted(key)}", self._decoder.decode
        fields = read_fields(self._decoder, record.fields, actors.ACTOR, owner)
        needed = actors.ACTOR.keys() - actors.DEFAULTS.keys() if self._is_whole(record) else set()
        if fields.keys() & actors.WHEREABOUTS:
            needed |= {"room", "box", "rest"}
        if missing := needed - fields.keys():
            raise Damaged(f"{owner} has no {min(missing)}")
        if "room" in fields:
            fields["route"] = msgspec.to_builtins(fields.get("route"))
            actors.check_place(fields, self._origin(self._find_room(fields["room"])), key)
        if fields.get("checkpoint"):
            self._find_room(fields["checkpoint"][0])
        if look := fields.get("image"):
            keeps_own = look.as_spawned and self._entities[key] not in self._new
            look.value = None if keeps_own else decode(look.value)
            if not isinstance(look.value, (*actors.IMAGES, type(None))):
                raise Damaged(f"{owner} has an image that is none")
        if saved := fields.get("controller"):
            saved.attributes = {name: decode(value) for name, value in saved.attributes.items()}
            try:
                kind = actors.controller_class(saved.cls, self._parts.classes)
                actors.check_controller(kind or object, saved.attributes)
            except ValueError as error:
                raise Damaged(f"{owner}: {error}") from None
        if fields.get("senses"):
            fields["senses"] = self._senses(fields["senses"], fields.get("room"))
        return fields

    def _is_whole(self, record: ActorRecord) -> bool:
        """Whether it is saved in full, and not as a difference from how its object makes it."""
        if record.source is None:
            return True
        entry = self._reader(record.source[0]).record.objects[record.source[1]]
        return entry.changed_first or entry.identity is None

    def _senses(self, record: SensesRecord, room: str | None) -> TriggerState:
        inside, touching = (
            {targets.key_of(spot): spot for spot in map(self._spot, spots) if spot}
            for spots in (record.inside, record.touching)
        )
        pushes = ((self._spot(spot), speed) for spot, speed in record.pushes)
        pushing = {targets.key_of(spot): speed for spot, speed in pushes if spot}
        pushing = {key: speed for key, speed in pushing.items() if key in touching}
        reader = self._readers.get(self._find_room(room)) if room else None
        cell = record.last_cell and (
            reader.cell(None, record.last_cell) if reader else record.last_cell
        )
        return TriggerState(
            inside, touching, pushing, record.thrown, *record.use, record.bumped_edge, cell
        )

    def _rebuild_from_unchanged_objects(self) -> None:
        """Where this scene was given objects that had already changed, and the save's was not."""
        parts, spawner = self._parts, self._parts.spawner
        stay = {
            thing: reader.room
            for reader in self._readers.values()
            for key, each in reader.record.objects.items()
            if (each.changed_first or not (each.identity or each.moved_from))
            and (thing := reader.objects[key])
        }
        outdated = {
            thing: room for thing, room in spawner.changed_first.items() if thing not in stay
        }
        kept = set(self._entities.values())
        for thing in (*outdated, *stay):
            if (entity := parts.registry.by_object.get(thing)) and entity not in kept:
                spawner.discard(entity)
            elif entity:
                parts.starts.pop(entity, None)
        if outdated:
            rooms = list(dict.fromkeys(outdated.values()))
            blank = msgspec.structs.replace(self._save, tilesets=[], tiles=[])
            tiles = TileReader(blank, self._tilesets_of, [], parts.art, self._limits)
            readers = [self._room_reader(room, RoomRecord()) for room in self._readers]
            for reader in readers:
                reader.prepare(self._decoder, tiles)
            self._set_maps(readers, tiles)
            spawner.changed_first.clear()
            for thing in outdated:
                spawner.forget_light(thing)
            spawner.build(made := [each for each in self._new if each.source in outdated])
            for room in rooms:
                spawner.populate(room, only=outdated)
            spawner.set_up(made)
        known = (
            thing
            for thing in stay
            if thing in parts.registry.by_object or thing in spawner.map_lights
        )
        spawner.changed_first = {thing: stay[thing] for thing in known} | {
            thing: reader.room
            for reader in self._readers.values()
            for key, each in reader.record.objects.items()
            if each.changed_first and (thing := reader.objects[key])
        }

    def _set_maps(self, readers: list[RoomReader], tiles: TileReader) -> None:
        for reader in readers:
            reader.revert_cells()

        def forget_values() -> None:
            for reader in readers:
                reader.forget_values()

        if not self._save.from_format_1:
            own = (each for reader in readers for each in baseline_of(reader.room.tilemap).tilesets)
            tiles.apply(own, forget_values)
        for reader in readers:
            reader.apply(is_data)
        for reader in readers:
            reader.drop_unwanted_tilesets()

    def _set_actors(self) -> None:
        parts, registry, save = self._parts, self._parts.registry, self._save
        registry.finish_setup()
        registry.note_restore(save.spawned)
        kept = set(self._entities.values())
        for key, entity in list(registry.by_key.items()):
            if entity.source is None and entity not in kept:
                entity.leave()
            if entity.source is None and (entity in kept or key in self._entities):
                del registry.by_key[key]
        for key, entity in self._entities.items():
            if entity.source is None:
                entity.key = key
                registry.add(entity)
            registry.in_saves.add(entity.key)
        for key, entity in self._entities.items():
            if entity in self._new and entity.source is None:
                self._introduce(entity, completed(self._actor_fields[key], actors.DEFAULTS))
            elif entity.source is not None and entity.source not in registry.by_object:
                assert entity.home is not None
                parts.spawner.changed_first[entity.source] = entity.home
                parts.spawner.build([entity])
                parts.spawner.set_up([entity])
        changed = {entity: self._actor_fields[key] for key, entity in self._entities.items()}
        for entity in dict.fromkeys([*changed, *registry.by_object.values()]):
            self._set_actor(entity, changed.get(entity, {}))

    def _introduce(self, entity: Entity, fields: Fields) -> None:
        """Let the game set up an actor that it has not spawned in this run."""
        room, actor = self._find_room(fields["room"]), entity.actor
        entity.enter(self._parts.rooms.zone_around(room))
        actors.set_state(entity, fields, self._origin(room))
        type(actor).__init__(actor)
        self._parts.registry.set_up(actor)
        entity.first_image, entity.first_attributes = (
            entity.image,
            set(actors.attributes_of(entity)),
        )

    def _set_actor(self, entity: Entity, changed: Fields) -> None:
        parts, actor, is_partial = self._parts, entity.actor, self._save.from_format_1
        start = parts.starts.get(entity)
        key_of = parts.rooms.loader.key_of
        if start is None and not changed:
            return  # Its room has only just been populated, from the restored maps.
        is_at_start = not changed and same_value(actors.state_of(entity, key_of), start)
        if is_at_start and not entity.state.is_sensor:
            return
        fields = completed(changed, start or actors.DEFAULTS)
        if is_partial and start is None:
            fields["image_offset"] = actor.image_offset
        room = self._find_room(fields["room"])
        if (zone := parts.rooms.zone_around(room)) is not entity.host or not entity.alive:
            entity.enter(zone)
        self._set_controller(entity, fields["controller"])
        self._set_image(entity, fields["image"])
        actors.set_state(entity, fields, self._origin(room) if "room" in changed else room.position)
        if checkpoint := fields["checkpoint"]:
            home = self._find_room(checkpoint[0])
            x, y = self._origin(home) if "checkpoint" in changed else home.position
            entity.checkpoint = home, (checkpoint[1][0] + x, checkpoint[1][1] + y)
        if not is_partial:
            self._set_attributes(entity, fields["attributes"], changed.get("attributes"))
        parts.triggers.set_state(entity, fields["senses"] or TriggerState())
        if not fields["alive"]:
            entity.leave()

    def _set_attributes(self, entity: Entity, wanted: Fields, patch: Patch | None) -> None:
        """One that the game gave it at the start stays, since an older save may not know of it."""
        own = (entity.first_attributes or set()) - set(patch.dropped if patch else ())
        for name, value in actors.attributes_of(entity).items():
            if name not in wanted and name not in own and is_data(value):
                delattr(entity.actor, name)
        for name, value in wanted.items():
            if isinstance(name, str) and name not in Actor.__slots__ and is_data(value):
                restore_attribute(entity.actor, name, value)

    def _set_image(self, entity: Entity, look: Any) -> None:
        if not isinstance(look, LookRecord):  # As the actor began.
            entity.set_image(
                entity.own_image
                if self._save.from_format_1 and not isinstance(look, Tile)
                else look
            )
        elif look.value is not None or (look.is_none and not look.as_spawned):
            entity.set_image(look.value)
        else:
            entity.set_image(entity.first_image if look.as_spawned else entity.own_image)

    def _set_controller(self, entity: Entity, saved: Any) -> None:
        """The game's own object is kept, since the game may hold it."""
        live, is_partial = entity.controller, self._save.from_format_1
        if saved is None:
            entity.set_controller(live if is_partial else None)
            return
        if isinstance(saved, ControllerRecord):
            kind, attributes = (
                actors.controller_class(saved.cls, self._parts.classes),
                saved.attributes,
            )
            is_whole, name = saved.is_whole, saved.cls[1]
        else:  # As the actor began.
            (kind, attributes), is_whole, name = saved, True, saved[0].__qualname__
        options = [
            each for each in (live, *entity.earlier_controllers.values()) if each is not None
        ]
        same = (
            each
            for each in options
            if type(each).__qualname__ == name or (is_partial and isinstance(each, kind or ()))
        )
        controller = next(same, None)
        if controller is None and kind is not None and is_whole:
            controller = actors.new_controller(kind)
        if controller is not None:
            for attribute in getattr(controller, "__dict__", {}).keys() - attributes.keys():
                if hasattr(type(controller), attribute) and is_data(vars(controller)[attribute]):
                    del vars(controller)[attribute]  # It was still at its class's default.
            for attribute, value in attributes.items():
                restore_attribute(controller, attribute, value)
            entity.set_controller(controller)

    # The rest of the game.

    def _read_game(self) -> None:
        parts, save, decode = self._parts, self._save, self._decoder.decode
        data, flags, ambient = decode(save.data), decode(save.flags), decode(save.ambient)
        if not (isinstance(data, dict) and isinstance(flags, dict)):
            raise Damaged("its data and flags must be tables")
        _check_light(ambient or (0, 0, 0), None)
        worlds = {}
        for key, record in save.worlds.items():
            world = parts.rooms.loader.world_of(self._find_room(key))
            worlds[world] = read_fields(self._decoder, record, {"properties": Patch}, "the world")
        hidden, shown = (
            set(filter(None, map(self._hideable, each))) for each in (save.hidden, save.shown)
        )

        def set_game() -> None:
            state = parts.state
            state.ambient = ambient
            for own, saved in ((state.data, data), (state.flags, flags)):
                own.clear()  # The game may hold these very dictionaries.
                own.update(saved)
            if save.from_format_1:
                return
            for world in parts.rooms.loader.worlds.values():
                first = {"properties": keep_world_baseline(world).properties}
                make_equal(world.properties, completed(worlds.get(world, {}), first)["properties"])
            state.hidden.clear()
            state.hidden.update((parts.spawner.usually_hidden | hidden) - shown)

        self._steps.append(set_game)

    def _hideable(self, value: object) -> Layer | MapObject | None:
        try:
            thing = self._decoder.decode(value)
        except NoLongerFits:
            return None
        return thing if isinstance(thing, Layer | MapObject) else None

    def _match_lights(self) -> list[Light]:
        """The game's own lights, in order, so that its variables still hold them."""
        made = {light for _, light in self._parts.spawner.map_lights.values()}
        live = [light for light in self._parts.state.lights if light not in made]
        count = sum(each.of is None for each in self._save.lights)
        return live[:count] + [Light((0, 0)) for _ in range(count - len(live))]

    def _read_lights(self) -> None:
        parts, own = self._parts, iter(self._own_lights)
        of_objects: dict[MapObject | None, Fields | None] = {}
        added: dict[Light, Fields] = {}
        for record in self._save.lights:
            fields = None if record.fields is None else self._light_fields(record.fields)
            if record.of is not None:
                of_objects[self._object(record.of)] = fields
            elif fields is None or fields.keys() != actors.LIGHT.keys():
                raise Damaged("a light is not whole")
            else:
                added[next(own)] = fields
        rooms = {
            self._object(each.of): self._reader(each.of[0]).room
            for each in self._save.lights
            if each.of
        }

        def set_lights() -> None:
            spawner, lights = parts.spawner, dict(added)
            for thing, fields in of_objects.items():
                if (
                    thing
                    and fields
                    and thing not in spawner.map_lights
                    and fields.keys() == actors.LIGHT.keys()
                ):
                    spawner.map_lights[thing] = rooms[thing], Light((0, 0))
                    spawner.changed_first[thing] = rooms[thing]
            made = {}
            for thing, (_, light) in list(spawner.map_lights.items()):
                if thing in spawner.changed_first and thing not in of_objects:
                    spawner.forget_light(thing)
                elif (fields := of_objects.get(thing, {})) is not None:
                    made[light] = parts.light_starts.get(light, {}) | fields
            lights = {
                light: fields
                for light, fields in (made | lights).items()
                if fields.get("at", 0) is not None
            }
            for light, fields in lights.items():
                for name, value in fields.items():
                    setattr(light, name, copy_value(value))
            parts.state.lights[:] = lights

        if not self._save.from_format_1:
            self._steps.append(set_lights)

    def _light_fields(self, record: Fields) -> Fields:
        fields = read_fields(self._decoder, record, actors.LIGHT, "a light")
        _check_light(fields.get("color", (0, 0, 0)), fields.get("at"))
        if (at := fields.get("at")) is not None and not isinstance(at, Actor):
            x, y = as_point(at)
            reader = self._readers.get(fields.get("room") or self._room)
            if reader and any(reader.shift.pixels):
                fields["at"] = x + reader.shift.pixels[0], y + reader.shift.pixels[1]
        return fields

    def _read_queues(self) -> None:
        parts, save, decode = self._parts, self._save, self._decoder.decode
        animations = [self._playing(each) for each in save.animations]
        done = [(trigger, spot) for trigger, each in save.done if (spot := self._spot(each))]
        waiting = [
            Fired(trigger, self._entities.get(key or ""), spot)
            for trigger, key, each in save.waiting
            if (spot := self._spot(each))
        ]
        events = [
            Event(
                e.kind,
                decode(e.name),
                self._actor(e.actor),
                self._spot(e.spot) or Spot(),
                decode(e.value),
            )
            for e in save.events
        ]

        def set_queues() -> None:
            for playing in filter(None, animations):
                parts.animations.resume(playing, save.time_ms)
            parts.done.clear()
            parts.done.update({(trigger, targets.key_of(spot)): spot for trigger, spot in done})
            parts.triggers.queue.clear()
            parts.triggers.queue.extend(waiting)
            parts.events.events = events

        self._steps.append(set_queues)

    def _playing(self, record: PlayingRecord) -> Playing | None:
        tile, spot, screen = self._tiles.tile, self._spot(record.spot), self._spot(record.screen)
        if spot is None or screen is None:
            return None
        for each in (spot, screen):
            if isinstance(each.layer, CellLayer) and each.cell and each.room:
                self._readers[each.room].check_cell(each.layer, each.cell)
        frames, durations = zip(*((tile(ref), ms) for ref, ms in record.frames), strict=True)
        then = record.then and Fill(tile(record.then[0]), record.then[1])
        clip = Clip(record.name, frames, durations)
        return Playing(spot, screen, clip, record.started_ms, tile(record.original), then)


def _check_light(color: object, at: object) -> None:
    try:
        actors.check_light(color, at)
    except ValueError as error:
        raise Damaged(str(error)) from None
