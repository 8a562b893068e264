"""Turning a scene into a `Save`."""

from collections import Counter, deque

import msgspec

from tilewright.errors import quoted
from tilewright.model.baseline import baseline_of, things_of, tileset_baseline
from tilewright.model.images import Image
from tilewright.model.layers import Layer
from tilewright.model.objects import MapObject
from tilewright.model.snapshots import Fields, same_value
from tilewright.model.tilemap import TileMap
from tilewright.model.tiles import Tile, Tileset
from tilewright.model.world import Room, RoomCell
from tilewright.model.world_baseline import keep_world_baseline
from tilewright.scene.actor import Actor, Entity, Spot
from tilewright.scene.animations import Playing
from tilewright.scene.lights import Light
from tilewright.scene.save import actors, routes
from tilewright.scene.save.actors import ControllerRecord, LookRecord, SensesRecord
from tilewright.scene.save.context import SceneParts
from tilewright.scene.save.errors import Unsavable
from tilewright.scene.save.fields import WORLD, only_data, write_fields
from tilewright.scene.save.fog import write_fog
from tilewright.scene.save.format import (
    KIND,
    VERSION,
    ActorRecord,
    EventRecord,
    LightRecord,
    PlayingRecord,
    RoomRecord,
    Save,
    SpotRecord,
    ThingRef,
)
from tilewright.scene.save.instances import write_actors_instances, write_things_instances
from tilewright.scene.save.layouts import write_layouts
from tilewright.scene.save.lights import LIGHT, check_light, light_state
from tilewright.scene.save.owners import Owner, owners_in, write_attributes
from tilewright.scene.save.room_writer import RoomWriter
from tilewright.scene.save.sharing import write_shared
from tilewright.scene.save.tiles import TileWriter
from tilewright.scene.save.values import Encoder, Tagged, class_ref, may_change_unseen
from tilewright.scene.spawner import origin_of


def map_name(parts: SceneParts) -> str:
    path = parts.rooms.loader.first.path
    return path.stem if path else ""


class SaveWriter:
    """Writes one save. Whatever a value refers to is written too, until nothing is left."""

    def __init__(self, parts: SceneParts) -> None:
        self._parts, self._loader = parts, parts.rooms.loader
        self._layouts = write_layouts(parts)
        loaded = sorted(parts.rooms.loaded, key=self._loader.key_of)
        self._encoder = Encoder(self._refer, parts.folder)
        self._tiles = TileWriter(self._tileset_homes(loaded), parts.art, parts.limits)
        self._rooms = {
            each: RoomWriter(each, self._encoder, self._tiles, parts.added, self._first_ref)
            for each in loaded
        }
        self._homes: dict[Layer | MapObject, Room] = {}
        for room in loaded:
            first = baseline_of(room.tilemap)
            self._homes |= dict.fromkeys(first.layers, room) | dict.fromkeys(first.objects, room)
        self._placed_in: set[Room] = set()  # Rooms in which the save holds a position.
        self._actors: dict[Entity, ActorRecord] = {}
        self._unwritten: deque[Entity] = deque()

    def write(self) -> Save:
        parts, state, encode = self._parts, self._parts.state, self._encoder.encode
        parts.animations.drop_overridden()
        for room, writer in self._rooms.items():
            writer.write()
            if writer.record != RoomRecord():  # So that it matters not when a view first sees it.
                parts.rooms.populate(room)
        save = Save(KIND, VERSION, map_name(parts), state.time_ms, self._loader.key_of(state.room))
        save.data = encode(dict(state.data), "scene.data")
        save.flags = encode(dict(state.flags), "scene.flags")
        try:
            check_light((0, 0, 0) if state.ambient is None else state.ambient, None, ValueError)
        except ValueError as error:
            raise Unsavable(f"scene.ambient: {error}") from None
        save.ambient = encode(state.ambient, "scene.ambient")
        save.spawned, save.hero = parts.registry.spawned, self._key_of(state.hero)
        save.layouts = self._layouts
        save.worlds, save.lights = self._worlds(), self._lights()
        save.fog = write_fog(parts, self._key_of, self._placed_in)
        self._write_hidden(save)
        self._write_queues(save)
        for room in self._rooms.keys() - parts.rooms.populated:
            parts.registry.finish_setup_of_things(things_of(room.tilemap))
        owners = owners_in(parts)
        save.attributes = write_attributes(owners, self._encoder)
        save.instances = write_things_instances(parts, owners, self._encoder)
        self._write_actors(save, owners)
        self._placed_in.update(
            room for room, each in self._rooms.items() if each.record != RoomRecord()
        )
        if any(each.room and (each.fields or each.infos) for each in self._tiles.tilesets):
            self._placed_in.update(parts.rooms.populated)  # They got their actors before that.
        needed = (room for room in self._rooms if room in self._placed_in)
        save.rooms = {self._loader.key_of(room): self._finish(room) for room in needed}
        save.tilesets, save.tiles = self._tiles.tilesets, self._tiles.tiles
        save.images = self._tiles.images
        return save

    def close(self) -> None:
        """Break its cycles. Until they were collected, they would keep far objects from leaving."""
        vars(self).clear()

    def _finish(self, room: Room) -> RoomRecord:
        here = [each for each in self._actors if room.tilemap.endless and each.room is room]
        hero = next((each.cell for each in here if each.actor is self._parts.state.hero), None)
        return self._rooms[room].finish([each.cell for each in here], hero)

    def _tileset_homes(self, rooms: list[Room]) -> dict[Tileset, tuple[str, int]]:
        homes: dict[Tileset, tuple[str, int]] = {}
        for room in rooms:
            seen: Counter[str] = Counter()
            for tileset in baseline_of(room.tilemap).tilesets:
                first = tileset_baseline(tileset)
                name = first.fields["name"] if first else tileset.name
                homes.setdefault(tileset, (self._loader.key_of(room), seen[name]))
                seen[name] += 1
        return homes

    def _refer(self, value: object, name: str) -> Tagged | None:
        match value:
            case Tile():
                return "tile", self._tiles.tile(value)
            case Tileset():
                return "tileset", self._tiles.tileset(value._original)
            case Image():
                return "image", self._tiles.image(value, name)
            case Spot():
                return "spot", msgspec.to_builtins(self._spot(value))
            case Actor() if self._has_left(value):
                raise Unsavable(f"{name} is an actor of a removed room, or of another scene")
            case Actor() if value._entity.host in self._parts.rooms.zones:
                return "actor", self._key_of(value)
            case Actor():
                raise Unsavable(f"{name} is an actor of another scene")
            case Light() if value in self._parts.state.lights:
                return "light", self._light_ref(value)
            case RoomCell() if value.room and self._loader.has(value.room):
                return "cell", [self._loader.key_of(value.room), list(value)]
            case Room() if self._loader.has(value):
                return "room", self._loader.key_of(value)
            case TileMap() if room := self._parts.rooms.holding(value):
                return "map", self._loader.key_of(room)
            case Layer() | MapObject() if ref := self._thing(value):
                return "layer" if isinstance(value, Layer) else "object", ref
            case Layer() | MapObject():
                raise Unsavable(f"{name} is {value!r:.60}, which is in none of the scene's maps")
        return None

    def _thing(self, thing: Layer | MapObject, likeliest: Room | None = None) -> ThingRef | None:
        """`None` for one of another scene's maps, or a layer of the game's that is in no map."""
        if ref := self._first_ref(thing):
            return ref
        layer = thing if isinstance(thing, Layer) else thing.layer
        room = self._parts.rooms.holding(layer.tilemap) if layer and layer.in_map else None
        if room is None and layer is not None:
            room = self._homes.get(layer)
        if room is None and isinstance(thing, MapObject) and not (layer and layer.in_map):
            room = likeliest or self._parts.state.room  # On no layer, as in an inventory.
        return None if room is None else self._ref_in(room, thing)

    def _first_ref(self, thing: Layer | MapObject) -> ThingRef | None:
        """In the room that it began in, if it began in one."""
        return self._ref_in(self._homes[thing], thing) if thing in self._homes else None

    def _ref_in(self, room: Room, thing: Layer | MapObject) -> ThingRef:
        writer = self._rooms[room]
        key = writer.layer_key(thing) if isinstance(thing, Layer) else writer.object_key(thing)
        return self._loader.key_of(room), key

    def _key_of(self, actor: Actor | None) -> str | None:
        """An actor that anything refers to gets a record, even if it has not changed."""
        if actor is None or self._has_left(actor):
            return None
        if (entity := actor._entity) not in self._actors:
            if self._parts.registry.by_key.get(entity.key, entity) is not entity:
                entity.key = f"#0-{entity.serial}"  # It was removed, and another has its name.
            self._parts.registry.by_key[entity.key] = entity
            self._actors[entity] = ActorRecord()
            self._unwritten.append(entity)
        return entity.key

    def _has_left(self, actor: Actor) -> bool:
        """Whether it is an object's actor, and that object's room is in none of the worlds."""
        home = actor._entity.home
        return home is not None and not self._loader.has(home)

    def _spot(self, spot: Spot) -> SpotRecord:
        if spot.body is not None:
            return SpotRecord(actor=self._key_of(spot.body))
        if spot.room is None or not self._loader.has(spot.room):
            return SpotRecord()
        thing = spot.object or spot.layer
        ref = thing and self._thing(thing, spot.room)
        if thing and not ref:
            return SpotRecord()  # Its layer has gone, which leaves nothing to do.
        self._placed_in.add(spot.room)
        record = SpotRecord(room=ref[0] if ref else self._loader.key_of(spot.room), cell=spot.cell)
        setattr(record, "object" if spot.object else "layer", ref and ref[1])
        if spot.tile and spot.tile.id in spot.tile.tileset:
            record.tile = self._tiles.tile(spot.tile)
        return record

    def _worlds(self) -> dict[str, Fields]:
        records = {}
        for world in self._loader.worlds.values():
            first = keep_world_baseline(world)
            now, before = {"properties": world.properties}, {"properties": first.properties}
            if record := write_fields(self._encoder, now, before, WORLD, "the world"):
                records[self._loader.key_of(next(iter(world)))] = record
        return records

    def _light_ref(self, light: Light) -> object:
        made = {each: thing for thing, (_, each) in self._parts.spawner.map_lights.items()}
        own = [each for each in self._parts.state.lights if each not in made]
        return self._thing(made[light]) if light in made else own.index(light)

    def _lights(self) -> list[LightRecord]:
        parts, records = self._parts, []
        lit, made = dict.fromkeys(parts.state.lights), set()
        for thing, (room, light) in parts.spawner.map_lights.items():
            made.add(light)
            first = (
                {} if thing in parts.spawner.changed_first else parts.light_starts.get(light, {})
            )
            if light not in lit:
                records.append(LightRecord(self._thing(thing, room)))
            elif fields := self._light(light, first):
                records.append(LightRecord(self._thing(thing, room), fields))
        records.sort(key=lambda record: record.of or ())
        return records + [
            LightRecord(None, self._light(each, {}))
            for each in parts.state.lights
            if each not in made
        ]

    def _light(self, light: Light, before: Fields) -> Fields:
        check_light(light.color, light.at, Unsavable)
        if not isinstance(light.at, Actor) and light.source is None:
            self._placed_in.add(light.room or self._parts.state.room)
        return write_fields(self._encoder, light_state(light), before, LIGHT, "a light")

    def _write_hidden(self, save: Save) -> None:
        hidden, usual = self._parts.state.hidden, self._parts.spawner.usually_hidden
        for things, record in ((hidden - usual, save.hidden), (usual - hidden, save.shown)):
            for thing in sorted(things, key=lambda each: (each.name, each.id, type(each).__name__)):
                layer = thing if isinstance(thing, Layer) else thing.layer
                if thing in self._homes or (layer and layer.in_map and self._thing(thing)):
                    record.append(self._encoder.encode(thing, "scene.hidden"))

    def _write_queues(self, save: Save) -> None:
        parts, encode = self._parts, self._encoder.encode
        save.animations = [self._playing(each) for each in parts.animations.playing]
        save.done = [(trigger, self._spot(spot)) for (trigger, _), spot in parts.done.items()]
        save.waiting = [
            (trigger, self._key_of(entity.actor if entity else None), self._spot(spot))
            for trigger, entity, spot in parts.triggers.queue
        ]
        save.events = [
            EventRecord(
                event.kind,
                encode(event.name, "an event's name"),
                self._key_of(event.actor),
                self._spot(event.spot),
                encode(event.value, f"the value of event {quoted(event.name)}"),
            )
            for event in parts.events.events
        ]

    def _playing(self, playing: Playing) -> PlayingRecord:
        clip, then, tile = playing.clip, playing.then, self._tiles.tile
        return PlayingRecord(
            spot=self._spot(playing.spot),
            screen=self._spot(playing.screen),
            name=clip.name,
            frames=list(zip(map(tile, clip.frames), clip.durations, strict=True)),
            started_ms=playing.started_ms,
            original=tile(playing.original),
            then=None if then is None else (tile(then.tile), then.number),
        )

    def _write_actors(self, save: Save, owners: list[Owner]) -> None:
        parts, states = self._parts, {}
        for entity in list(parts.registry.by_key.values()):
            if entity.source is None:
                is_saved = entity.alive
            else:
                if entity.source in parts.spawner.changed_first:
                    parts.starts.pop(entity, None)
                states[entity] = actors.state_of(entity, self._loader.key_of)
                is_saved = self._may_have_changed(entity, states[entity])
            if is_saved:
                self._key_of(entity.actor)
        for thing in sorted(
            parts.spawner.changed_first.keys() & self._homes.keys(),
            key=lambda each: (each.id, each.name),
        ):
            writer = self._rooms[self._homes[thing]]
            writer.record.objects[writer.object_key(thing)].changed_first = True
        self._write_pending(states)
        entities = dict.fromkeys([*sorted(self._actors, key=_save_order), *states])
        save.shared = write_shared(parts, owners, entities, self._encoder)
        self._write_pending(states)
        in_order = sorted(self._actors, key=_save_order)
        save.actors = {each.key: self._actors[each] for each in in_order}

    def _may_have_changed(self, entity: Entity, state: Fields) -> bool:
        """For the actor of an object. One with instances always may, unless it is generated."""
        if entity.state.is_sensor or actors.has_changed_inside(entity):
            return True
        if not origin_of(entity) and (entity.first_contents or may_change_unseen(state)):
            return True
        return not same_value(state, self._parts.starts.get(entity))

    def _write_pending(self, states: dict[Entity, Fields]) -> None:
        while self._tiles.write_pending(self._encoder) or self._unwritten:
            while self._unwritten:
                entity = self._unwritten.popleft()
                self._write_actor(
                    entity, states.get(entity) or actors.state_of(entity, self._loader.key_of)
                )

    def _write_actor(self, entity: Entity, state: Fields) -> None:
        record, actor = self._actors[entity], entity.actor
        owner = f"actor {quoted(actor.name or actor.class_name or entity.key)}"
        before = dict(self._parts.starts.get(entity) or actors.DEFAULTS)
        if entity not in self._parts.starts:  # So that losing one of these is noted.
            before["attributes"] = dict.fromkeys(entity.first_attributes or (), object())
        if any(not same_value(state[name], before.get(name)) for name in actors.WHEREABOUTS):
            before = {
                name: value for name, value in before.items() if name not in actors.WHEREABOUTS
            }
            self._placed_in.add(entity.room)
        if entity.checkpoint and state["checkpoint"] != before["checkpoint"]:
            self._placed_in.add(entity.checkpoint[0])
        record.instances = write_actors_instances(self._parts, entity, self._encoder, owner)
        records: Fields = {}
        if not same_value(state["image"], before["image"]):
            records["image"] = self._look(entity, owner)
        controller = state["controller"]
        if may_change_unseen(controller) or not same_value(controller, before["controller"]):
            records["controller"] = controller and self._controller(entity, controller, owner)
        if entity.state.is_sensor and entity.alive:
            records["senses"] = self._senses(entity)
        plain = {
            name: value for name, value in state.items() if name not in ("image", "controller")
        }
        record.fields = write_fields(
            self._encoder, plain, before, actors.ACTOR, owner
        ) | msgspec.to_builtins(records)
        if entity.source is not None:
            record.source = self._thing(entity.source, entity.home)
        if entity.made_by and entity.made_by[0].alive:
            record.made_by = entity.made_by[0].key, entity.made_by[1]
        record.is_clear = "box" in record.fields and entity.alive and entity.fits(*entity.rect[:2])
        start = self._parts.starts.get(entity)
        record.on_own_route = bool(start) and routes.is_same_patrol(state, start or {})
        if type(actor) is not Actor:
            record.cls = class_ref(type(actor))
        self._parts.registry.in_saves.add(entity.key)

    def _look(self, entity: Entity, owner: str) -> LookRecord:
        image = entity.image
        record = LookRecord(is_none=image is None)
        is_own = entity.source is None and not isinstance(image, Tile)
        record.as_spawned = is_own and image is entity.first_image
        if isinstance(image, Tile) or (
            isinstance(image, actors.IMAGES) and only_data(self._encoder, {"_image": image})
        ):
            record.value = self._encoder.encode(image, f"{owner}.image")
        return record

    def _controller(
        self, entity: Entity, state: tuple[type, Fields], owner: str
    ) -> ControllerRecord:
        kind, members = state
        data = only_data(self._encoder, members)
        attributes = {name: self._encoder.encode(value, name) for name, value in data.items()}
        try:
            actors.check_controller(kind, members)
        except ValueError as error:
            raise Unsavable(f"{owner}: {error}") from None
        if kind not in self._parts.registry.first_controllers.get(entity, ()):
            _check_can_be_made(kind, members.keys() - data.keys(), owner)
        return ControllerRecord(class_ref(kind), attributes, len(data) == len(members))

    def _senses(self, entity: Entity) -> SensesRecord:
        senses = self._parts.triggers.state_of(entity)
        return SensesRecord(
            [self._spot(spot) for spot in senses.inside.values()],
            [self._spot(spot) for spot in senses.touching.values()],
            [(self._spot(senses.touching[key]), speed) for key, speed in senses.pushes.items()],
            senses.thrown,
            (senses.use_held, senses.use_pressed, senses.use_repeats),
            senses.bumped_edge,
            senses.last_cell,
        )


def _check_can_be_made(kind: type, not_data: set[str], owner: str) -> None:
    """For a controller that was given during play, which a new run would lack."""
    if actors.controller_class(class_ref(kind)) is not kind:
        cause = "is local to a function"
    elif not_data and kind not in actors.BUILT_IN:
        cause = f"holds {quoted(min(not_data))}, which is not data"
    else:
        return
    raise Unsavable(
        f"{owner}.controller was given during play, and a restore could not make it again:"
        f" {kind.__name__} {cause}. Give the actor one at the start of the game too"
    )


def _save_order(entity: Entity) -> tuple[bool, str, int]:
    """Objects' actors by key, since rooms load in any order; then the rest as they were spawned."""
    return entity.source is None, entity.key if entity.source else "", entity.serial
