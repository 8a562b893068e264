"""Restoring actors: their places, pictures, controllers and the game's own attributes."""

from typing import Any

import msgspec

from tilewright.errors import quoted
from tilewright.model.contents import members_of
from tilewright.model.snapshots import (
    Fields,
    copy_value,
    is_record,
    restore_attribute,
    same_value,
)
from tilewright.scene import targets
from tilewright.scene.actor import LOOK_SETTINGS, Actor, Entity
from tilewright.scene.save import actors, routes
from tilewright.scene.save.actor_matching import is_whole, match_actors
from tilewright.scene.save.actors import ControllerRecord, LookRecord, SensesRecord
from tilewright.scene.save.errors import Damaged
from tilewright.scene.save.fields import Patch, completed, read_fields
from tilewright.scene.save.format import ActorRecord
from tilewright.scene.save.instances import Instances, read_instances, set_actors_instances
from tilewright.scene.save.references import References
from tilewright.scene.save.values import is_data, is_plain_class
from tilewright.scene.spawn_point import find_footing
from tilewright.scene.triggers import TriggerState


class ActorReader:
    """A save's actors. Making one finds them, `prepare` checks them, and `apply` sets them."""

    def __init__(self, references: References) -> None:
        self._refs, self._parts, self._save = references, references.parts, references.save
        self.new = dict.fromkeys(match_actors(references))  # A set that keeps its order.
        self._fields: dict[str, Fields] = {}
        self._instances: dict[Entity, Instances] = {}
        self._set_in_place: set[int] = set()

    def prepare(self) -> None:
        for key, entity in self._refs.entities.items():
            self._fields[key] = self._read_actor(key, record := self._save.actors[key])
            self._instances[entity] = read_instances(record.instances, self._refs.decoder)

    def apply(self) -> None:
        """Once the maps are restored."""
        parts, registry, save = self._parts, self._parts.registry, self._save
        registry.finish_setup()
        registry.note_restore(save.spawned)
        kept = set(self._refs.entities.values())
        for key, entity in list(registry.by_key.items()):
            if entity.source is None and entity not in kept:
                entity.leave()
            if entity.source is None and (entity in kept or key in self._refs.entities):
                del registry.by_key[key]
        for key, entity in self._refs.entities.items():
            if entity.source is None:
                entity.key = key
                if entity.alive:
                    entity.host.note(entity)
                registry.add(entity)
            registry.in_saves.add(entity.key)
        self._introduce_spawned()
        for entity in self._refs.entities.values():
            if entity.source is not None and entity.source not in registry.by_object:
                assert entity.home is not None
                parts.spawner.changed_first[entity.source] = entity.home
                parts.spawner.build([entity])
                parts.spawner.set_up([entity], in_play=True)
        changed = {each: self._changes_of(key, each) for key, each in self._refs.entities.items()}
        for entity in reversed(registry.by_object.values()):  # The oldest knows a shared one best.
            if entity not in changed and entity.first_contents is not None:
                entity.first_contents.put_back()
        for entity in dict.fromkeys([*changed, *registry.by_object.values()]):
            self._set_actor(entity, changed.get(entity, {}))
        for entity in dict.fromkeys([*registry.by_object.values(), *changed]):
            if entity.first_contents is not None:
                set_actors_instances(entity, self._instances.get(entity))
        for key, entity in self._refs.entities.items():
            if save.actors[key].is_clear and entity.alive:
                _get_out_of_walls(entity)

    def _introduce_spawned(self) -> None:
        """What a constructor spawns again is the saved actor, or else is gone."""
        registry, entities, new = self._parts.registry, self._refs.entities, self.new
        waiting = {key: each for key, each in entities.items() if each in new and not each.source}
        for key, entity in entities.items():
            if (made_by := self._save.actors[key].made_by) and made_by[0] in entities:
                entity.made_by = entities[made_by[0]], made_by[1]
        registry.awaited = {each.made_by: each for each in waiting.values() if each.made_by}
        before = set(registry.by_key.values())
        try:
            for key, entity in waiting.items():
                if not entity.alive:
                    self._introduce(entity, completed(self._fields[key], actors.DEFAULTS))
        finally:
            registry.awaited = None
        for entity in set(registry.by_key.values()) - before:
            if entity.made_by:
                registry.discard(entity)
        for entity in waiting.values():
            registry.add(entity)  # A namesake may have been spawned over it.
            registry.finish_setup_of(entity)
            entity.first_attributes = copy_value(actors.attributes_of(entity))

    def _read_actor(self, key: str, record: ActorRecord) -> Fields:
        """Its changed fields, with what they refer to."""
        owner, decode = f"actor {quoted(key)}", self._refs.decoder.decode
        fields = read_fields(self._refs.decoder, record.fields, actors.ACTOR, owner)
        needed = (
            actors.ACTOR.keys() - actors.DEFAULTS.keys()
            if is_whole(self._refs, record.source)
            else set()
        )
        if fields.keys() & actors.WHEREABOUTS:
            needed |= {"room", "box", "rest"}
        if missing := needed - fields.keys():
            raise Damaged(f"{owner} has no {min(missing)}")
        if "room" in fields:
            fields["route"] = msgspec.to_builtins(fields.get("route"))
            actors.check_place(fields, self._refs.origin(self._refs.room(fields["room"])), key)
        if fields.get("checkpoint"):
            self._refs.room(fields["checkpoint"][0])
        if look := fields.get("image"):
            keeps_own = look.as_spawned and self._refs.entities[key] not in self.new
            look.value = None if keeps_own else decode(look.value)
            if not isinstance(look.value, (*actors.IMAGES, type(None))):
                raise Damaged(f"{owner} has an image that is none")
        if saved := fields.get("controller"):
            saved.attributes = {name: decode(value) for name, value in saved.attributes.items()}
            try:
                kind = actors.controller_class(saved.cls)
                actors.check_controller(kind or object, saved.attributes)
            except ValueError as error:
                raise Damaged(f"{owner}: {error}") from None
        if fields.get("senses"):
            fields["senses"] = self._senses(fields["senses"], fields.get("room"))
        return fields

    def _senses(self, record: SensesRecord, room: str | None) -> TriggerState:
        inside, touching = (
            {targets.key_of(spot): spot for spot in map(self._refs.spot, spots) if spot}
            for spots in (record.inside, record.touching)
        )
        pushes = ((self._refs.spot(spot), speed) for spot, speed in record.pushes)
        pushing = {targets.key_of(spot): speed for spot, speed in pushes if spot}
        pushing = {key: speed for key, speed in pushing.items() if key in touching}
        reader = self._refs.readers.get(self._refs.room(room)) if room else None
        cell = record.last_cell and (
            reader.cell(None, record.last_cell) if reader else record.last_cell
        )
        return TriggerState(
            inside, touching, pushing, record.thrown, *record.use, record.bumped_edge, cell
        )

    def _introduce(self, entity: Entity, fields: Fields) -> None:
        """Let the game set up an actor that it has not spawned in this run."""
        room, actor = self._refs.room(fields["room"]), entity.actor
        entity.enter(self._parts.rooms.zone_around(room))
        actors.set_state(entity, fields, self._refs.origin(room))
        self._parts.registry.construct(entity)
        self._parts.registry.set_up(actor)
        entity.first_image = entity.image

    def _changes_of(self, key: str, entity: Entity) -> Fields:
        """One whose patrol has since been corrected in the map sets off afresh on the new one."""
        fields, start = self._fields[key], self._parts.starts.get(entity)
        if not (start and self._save.actors[key].on_own_route and "room" in fields):
            return fields
        room, home = self._refs.room(fields["room"]), self._refs.room(start["room"])
        (x, y), (home_x, home_y) = self._refs.origin(room), home.position
        if routes.is_same_patrol(fields, start, (x - home_x, y - home_y)):
            return fields
        return {name: value for name, value in fields.items() if name not in actors.WHEREABOUTS}

    def _set_actor(self, entity: Entity, changed: Fields) -> None:
        parts = self._parts
        start = parts.starts.get(entity)
        key_of = parts.rooms.loader.key_of
        if start is None and not changed:
            return  # Its room has only just been populated, from the restored maps.
        is_at_start = not changed and same_value(actors.state_of(entity, key_of), start)
        if is_at_start and not entity.state.is_sensor:
            return
        fields = completed(changed, start or self._defaults_for(entity))
        room = self._refs.room(fields["room"])
        if (zone := parts.rooms.zone_around(room)) is not entity.host or not entity.alive:
            entity.enter(zone)
        self._set_controller(entity, fields["controller"])
        self._set_image(entity, fields["image"])
        actors.set_state(
            entity, fields, self._refs.origin(room) if "room" in changed else room.position
        )
        if checkpoint := fields["checkpoint"]:
            home = self._refs.room(checkpoint[0])
            x, y = self._refs.origin(home) if "checkpoint" in changed else home.position
            entity.checkpoint = home, (checkpoint[1][0] + x, checkpoint[1][1] + y)
        self._set_attributes(entity, fields["attributes"], changed.get("attributes"))
        parts.triggers.set_state(entity, fields["senses"] or TriggerState())
        if not fields["alive"]:
            entity.leave()

    def _defaults_for(self, entity: Entity) -> Fields:
        """What a spawned actor has where its record is silent."""
        return actors.DEFAULTS

    def _is_controller(self, controller: object, name: str, kind: type | None) -> bool:
        """Whether it is of a saved class, of which `kind` is the one that the game now has."""
        return type(controller).__qualname__ == name

    def _set_attributes(self, entity: Entity, wanted: Fields, patch: Patch | None) -> None:
        """One that the game gave it at the start stays, since an older save may not know of it."""
        own = set(entity.first_attributes or ()) - set(patch.dropped if patch else ())
        for name, value in actors.attributes_of(entity).items():
            if name not in wanted and name not in own and is_data(value):
                delattr(entity.actor, name)
        for name, value in wanted.items():
            is_own = isinstance(name, str) and name not in (*Actor.__slots__, *LOOK_SETTINGS)
            if is_own and is_data(value):
                _set_attribute(entity, name, value, self._set_in_place)

    def _set_image(self, entity: Entity, look: Any) -> None:
        if not isinstance(look, LookRecord):  # As the actor began.
            entity.set_image(look)
        elif look.value is not None or (look.is_none and not look.as_spawned):
            entity.set_image(look.value)
        else:
            entity.set_image(entity.first_image if look.as_spawned else entity.own_image)

    def _set_controller(self, entity: Entity, saved: Any) -> None:
        """The game's own object is kept, since the game may hold it."""
        if saved is None:
            entity.set_controller(None)
            return
        if isinstance(saved, ControllerRecord):
            kind = actors.controller_class(saved.cls)
            attributes, can_be_made, name = saved.attributes, saved.is_whole, saved.cls[1]
        else:  # As the actor began.
            (kind, attributes), can_be_made, name = saved, True, saved[0].__qualname__

        def likeness(each: object) -> int:
            members = members_of(each).items()
            return sum(same_value(value, attributes.get(name)) for name, value in members)

        own = entity.controller, *entity.earlier_controllers
        options = (each for each in own if self._is_controller(each, name, kind))
        controller = max(options, key=likeness, default=None)
        if controller is None and kind is not None and (can_be_made or kind in actors.BUILT_IN):
            controller = actors.new_controller(kind)
        if controller is not None:
            _set_members(controller, attributes)
            entity.set_controller(controller)


def _set_attribute(entity: Entity, name: str, value: object, done: set[int]) -> None:
    """An instance that the actor was set up with is changed in place, as others may hold it."""
    first = (entity.first_attributes or {}).get(name)
    is_instance = is_plain_class(type(value)) and not is_record(value)
    if type(first) is type(value) and is_instance and id(first) not in done:
        done.add(id(first))
        for member, saved in members_of(value).items():
            restore_attribute(first, member, saved)
        value = first
    restore_attribute(entity.actor, name, value)


def _set_members(controller: object, attributes: Fields) -> None:
    for name in getattr(controller, "__dict__", {}).keys() - attributes.keys():
        if hasattr(type(controller), name) and is_data(vars(controller)[name]):
            del vars(controller)[name]  # It was still at its class's default.
    for name, value in attributes.items():
        restore_attribute(controller, name, value)


def _get_out_of_walls(entity: Entity) -> None:
    """The map may have gained a wall where an actor stood, or lost that part of the room."""
    if entity.fits(*entity.rect.topleft) or entity.step_clear():
        return
    if entity.checkpoint and entity.checkpoint[0] in entity.host.collision.world.rooms.values():
        (x, y), (width, height) = entity.checkpoint[1], entity.rect.size
        entity.place(x - width // 2, y - height)
    find_footing(entity, search=False)
