"""What a scene does when a room is taken out of its world, and when it is put back."""

from dataclasses import dataclass, field

from tilewright.model.layers import Layer
from tilewright.model.objects import MapObject
from tilewright.model.values import Pixel
from tilewright.model.world import Room, World
from tilewright.scene.actor import Entity
from tilewright.scene.animations import EventAnimations
from tilewright.scene.game_state import GameState
from tilewright.scene.lights import Light
from tilewright.scene.registry import ActorRegistry
from tilewright.scene.rooms import Rooms
from tilewright.scene.spawner import Spawner
from tilewright.scene.zone import Zone


@dataclass
class _Belongings:
    """What left a scene with a room. The room keeps it, so that both are forgotten together."""

    was_populated: bool
    zone: Zone
    own: list[Entity]
    """The actors of its objects."""
    living: dict[Entity, tuple[Zone, int]] = field(default_factory=dict)
    """Those and the others that stood in it, each with its zone and its `jump_count`."""
    checkpoints: dict[Entity, tuple[Room, Pixel]] = field(default_factory=dict)
    lights: dict[MapObject, tuple[Room, Light]] = field(default_factory=dict)
    lit: list[Light] = field(default_factory=list)
    changed_first: list[MapObject] = field(default_factory=list)
    hidden: set[Layer | MapObject] = field(default_factory=set)


class RoomRemoval:
    """Takes a room's actors and lights out with it, and brings them back with it as they were."""

    def __init__(
        self,
        state: GameState,
        rooms: Rooms,
        registry: ActorRegistry,
        spawner: Spawner,
        animations: EventAnimations,
    ) -> None:
        self._state, self._rooms, self._registry = state, rooms, registry
        self._spawner, self._animations = spawner, animations
        rooms.removing.subscribe(self._check)
        rooms.removed.subscribe(self._take_out)
        rooms.added.subscribe(self._put_back)

    def _check(self, world: World, room: Room) -> None:
        hero = self._state.hero
        if room is self._state.room or (hero is not None and hero.alive and hero.room is room):
            raise ValueError(f"{room!r} cannot be removed while a scene or its hero is in it")
        self._animations.finish_in({room})

    def _take_out(self, world: World, room: Room) -> None:
        state, rooms, registry, spawner = self._state, self._rooms, self._registry, self._spawner
        if state.room is room:  # Only during a restore, which then says where it is.
            state.room = world.start
        zone, entities = rooms.zone_around(room), list(registry.by_key.values())
        own = [each for each in entities if each.home is room]
        kept = room._belongings[self] = _Belongings(room in rooms.populated, zone, own)
        for entity in entities:
            if entity.checkpoint and entity.checkpoint[0] is room:
                kept.checkpoints[entity], entity.checkpoint = entity.checkpoint, None
            is_inside = entity.host is zone and _was_in(room, entity, world)
            if entity.alive and (is_inside or entity.home is room):
                host = rooms.zone_around(room if is_inside else entity.room)
                kept.living[entity] = host, entity.jump_count
                entity.leave()
            if is_inside and not world.adjoining:  # Its zone is going too.
                entity.host = rooms.zone_around(state.room)
        for entity in own:
            registry.discard(entity)
        kept.lights = {key: each for key, each in spawner.map_lights.items() if each[0] is room}
        lights = {light for _, light in kept.lights.values()}
        kept.lit = [each for each in state.lights if each in lights or each.room is room]
        state.lights[:] = [each for each in state.lights if each not in kept.lit]
        kept.changed_first = [key for key, home in spawner.changed_first.items() if home is room]
        for thing in kept.lights:
            del spawner.map_lights[thing]
        for thing in kept.changed_first:
            del spawner.changed_first[thing]
        if room.is_loaded:
            kept.hidden = state.hidden & {*room.tilemap.layers.walk(), *room.tilemap.objects}
            state.hidden -= kept.hidden
        rooms.forget(room)
        spawner.recount_sleepers()

    def _put_back(self, world: World, room: Room) -> None:
        state, spawner, kept = self._state, self._spawner, room._belongings.pop(self, None)
        if isinstance(kept, _Belongings):
            self._rooms.remember(room, kept.zone, kept.was_populated)
            for entity in kept.own:
                self._registry.add(entity)
            for entity, (zone, jump_count) in kept.living.items():
                if not entity.alive and entity.jump_count == jump_count:
                    entity.enter(zone)
                    self._registry.add(entity)
            for entity, checkpoint in kept.checkpoints.items():
                entity.checkpoint = entity.checkpoint or checkpoint
            spawner.map_lights |= kept.lights
            spawner.changed_first |= dict.fromkeys(kept.changed_first, room)
            state.lights += kept.lit
            state.hidden.update(kept.hidden)
        spawner.recount_sleepers()


def _was_in(room: Room, entity: Entity, world: World) -> bool:
    """Whether an actor of a removed room's zone is left with no room to stand in."""
    if not world.adjoining:
        return True
    rect = room.rect if room.is_loaded else room.listed_rect
    return rect.holds(*entity.center) and not (len(world) and world.room_at(entity.center))
