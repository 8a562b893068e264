"""A scene's actors, each by a key that is the same in the next run."""

import itertools
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any
from weakref import WeakKeyDictionary

from tilewright.draw.sprites import size_of
from tilewright.model.baseline import baseline_of, tileset_baseline
from tilewright.model.contents import (
    IMMUTABLE,
    Contents,
    has_instance,
    has_members,
    has_state,
    is_pygame_value,
    members_of,
)
from tilewright.model.holders import private_values
from tilewright.model.keywords import normalize
from tilewright.model.objects import MapObject
from tilewright.model.snapshots import added_attributes, copy_value
from tilewright.model.tilemap import TileMap
from tilewright.model.values import Rect
from tilewright.scene.actor import Actor, BuiltinController, Entity
from tilewright.scene.poses import ActorImage, first_picture
from tilewright.scene.save.values import is_data

Setup = Callable[[Actor], object]

_SPAWNS_BETWEEN_SWEEPS = 64
_DEFAULTS = {
    "name": "",
    "class_name": "",
    "visible": True,
    "image_offset": (0, 0),
    "map_layer": None,
    "pose": None,
}


def holds_scene(value: object, scene: object) -> bool:
    return has_members(value) and any(each is scene for each in members_of(value).values())


def first_contents(thing: object) -> Contents | None:
    """Of the instances with pictures that a map, tile or the like had when play reached it."""
    contents: Contents | None = vars(thing).get("_first_contents")
    return contents


class ActorRegistry:
    """Makes actors and finds them again.

    A key is the name given to `spawn`; `/room/object` for an actor made from an object; or `#` and
    its number in the order of spawning. One spawned during play also has `-` and a checksum of
    when and how, so that no save takes it for another of the same number.
    """

    def __init__(self, setups: Mapping[str, Setup] | None, owner: Any) -> None:
        self.owner = owner  # Only handed on to games, as `Actor.scene`.
        self.setups = {normalize(name): setup for name, setup in (setups or {}).items()}
        self.by_key: dict[str, Entity] = {}
        self.by_object: dict[MapObject, Entity] = {}
        self.in_saves: set[str] = set()
        """The keys of those that a save may bring back after they are removed."""
        self.spawned = 0
        self._before_restoring: set[str] | None = None  # The keys when it first restored.
        self._being_set_up: dict[Entity, None] = {}
        self.things_being_set_up: list[object] = []
        """Worlds, rooms, maps, layers and objects that play has only just reached."""
        self.first_controllers: WeakKeyDictionary[Entity, set[type]] = WeakKeyDictionary()
        """The classes of those that each actor was set up with."""
        self._spawned_in_play: dict[Entity, object] = {}  # With the controller given to `spawn`.
        self._private: dict[Entity, set[int]] = {}  # As set up, before any snapshot shared them.
        self._serials = itertools.count()
        self._sweep_at = _SPAWNS_BETWEEN_SWEEPS
        self._constructing: list[tuple[Entity, Iterator[int]]] = []
        self.awaited: dict[tuple[Entity, int], Entity] | None = None
        """During a restore, the saved actors that constructors will spawn again, by `made_by`."""

    def named(self, name: str) -> Actor:
        living = [entity.actor for entity in self.by_key.values() if entity.alive]
        for actor in living:
            if actor.name == name:
                return actor
        known = sorted({actor.name for actor in living} - {""})
        raise KeyError(f"no actor is named {name!r}; there are {known}")

    def _next_key(self, name: str, time_ms: float, box: Rect, image: ActorImage | None) -> str:
        self.spawned += 1
        if len(self.by_key) >= self._sweep_at:
            self._forget_removed()
        taken = name in self.by_key and self.by_key[name].alive
        if name and not taken and name[0] not in "/#":
            return name
        if not time_ms and self._before_restoring is None:
            return f"#{self.spawned}"
        picture = first_picture(image)
        birth = float(time_ms), *box, picture is not None and size_of(picture)
        key = f"#{self.spawned}-{zlib.crc32(repr(birth).encode()):08x}"
        while key in self.in_saves or key in self.by_key:  # Its twin, from before a restore.
            key += "+"
        return key

    def allocate(self, cls: type[Actor], box: Rect, key: str) -> Entity:
        """An actor that is in no zone yet, and whose `__init__` has not run."""
        if cls.__hash__ is None:
            raise TypeError(f"{cls.__name__} must be hashable; for a dataclass, pass eq=False")
        actor = cls.__new__(cls)
        actor._entity = Entity(actor, box, key, next(self._serials))
        actor.scene, actor.properties = self.owner, {}
        for name, value in _DEFAULTS.items():
            if not hasattr(actor, name):  # A subclass may have its own.
                setattr(actor, name, value)
        self._being_set_up[actor._entity] = None
        return actor._entity

    def for_spawning(
        self,
        cls: type[Actor],
        box: Rect,
        name: str,
        time_ms: float,
        image: ActorImage | None,
        controller: object,
    ) -> Entity:
        """A new actor, or the saved one that a constructor is spawning again."""
        made_by = None
        if self._constructing:
            parent, counter = self._constructing[-1]
            made_by = parent, next(counter)
        entity = self.awaited.get(made_by) if self.awaited and made_by else None
        if entity is not None and isinstance(entity.actor, cls):
            entity.state.x, entity.state.y, entity.state.width, entity.state.height = box
        else:
            entity = self.allocate(cls, box, self._next_key(name, time_ms, box, image))
        entity.made_by = made_by
        if made_by is None and (time_ms or self._before_restoring is not None):
            self._spawned_in_play[entity] = controller
        return entity

    def construct(self, entity: Entity) -> None:
        """Run the constructor of the game's class."""
        self._constructing.append((entity, itertools.count()))
        try:
            type(entity.actor).__init__(entity.actor)
        finally:
            self._constructing.pop()
        entity.first_image = entity.image
        if entity in self._spawned_in_play and type(entity.actor) is not Actor:
            self._note_contents(entity, self._spawned_in_play[entity])

    def finish_setup(self) -> None:
        """When play goes on: note what the game has given its new actors and rooms."""
        while self._being_set_up:
            self.finish_setup_of(self._being_set_up.popitem()[0])
        if self.things_being_set_up:
            self.finish_setup_of_things(self.things_being_set_up)
            self.things_being_set_up.clear()

    def finish_setup_of(self, entity: Entity) -> None:
        """One spawned during play may be made again, with only what its class then gives it."""
        self._being_set_up.pop(entity, None)
        is_late = entity in self._spawned_in_play
        self._spawned_in_play.pop(entity, None)
        if not is_late or (self.setups and normalize(entity.actor.class_name) in self.setups):
            self._note_contents(entity)
        self._private.pop(entity, None)
        entity.first_attributes = copy_value(vars(entity.actor))

    def finish_setup_of_things(self, things: Iterable[Any]) -> None:
        is_game = self._is_game_unless(set())
        for thing in _with_art(things):
            attributes, properties = added_attributes(thing), getattr(thing, "properties", {})
            is_plain = not attributes and IMMUTABLE.issuperset(map(type, properties.values()))
            if is_plain or first_contents(thing):
                continue
            own = _mixed(attributes, is_game)
            if mixed := _mixed(properties, is_game):
                own["properties"] = mixed
            if own:
                vars(thing)["_first_contents"] = Contents(own, is_game)

    def _note_contents(self, entity: Entity, passed_over: object = None) -> None:
        """Note what its instances hold, and those of its controller unless that is passed over."""
        actor = entity.actor
        controller = None if entity.controller is passed_over else entity.controller
        kinds = {*map(type, vars(actor).values()), *map(type, actor.properties.values())}
        if controller is not None:
            kinds.update(map(type, _given_to(controller).values()))
            self.first_controllers[entity] = {*map(type, (controller, *entity.earlier_controllers))}
        if kinds <= IMMUTABLE and type(actor).__slots__ is Actor.__slots__:
            return
        is_game = self._is_game_unless(self._private.get(entity) or _private_to(entity))
        members = members_of(actor) | {"properties": dict(actor.properties)}
        own = {
            name: value
            for name, value in members.items()
            if type(value) not in IMMUTABLE
            and name not in ("_entity", "scene")
            and (has_instance(value) or (name[0] != "_" and _is_mixed(value, is_game)))
            and not is_game(value)
        }
        if mixed := _mixed(_given_to(controller), is_game):
            own["controller"] = mixed
        entity.first_contents = Contents(own, is_game) if own else None

    def _is_game_unless(self, private: set[int]) -> Callable[[object], bool]:
        """An instance that holds the scene, and is held from elsewhere too, is the game."""
        return lambda value: id(value) not in private and holds_scene(value, self.owner)

    def may_be(self, entity: Entity, saved_key: str) -> bool:
        """Whether an actor is the one that a save has under another key of the same number.

        One of the two must be of the start of a game, which every run goes through alike.
        """
        is_early = self._before_restoring is None or entity.key in self._before_restoring
        return is_early and ("-" not in entity.key or "-" not in saved_key)

    def note_restore(self, spawned: int) -> None:
        if self._before_restoring is None:
            self._before_restoring = set(self.by_key)
        self.spawned = spawned

    def find(self, key: str) -> Entity | None:
        return self.by_key.get(key)

    def add(self, entity: Entity) -> None:
        self.by_key[entity.key] = entity
        if entity.source is not None:
            self.by_object[entity.source] = entity

    def discard(self, entity: Entity) -> None:
        """Remove it for good."""
        entity.leave()
        if self.by_key.get(entity.key) is entity:
            del self.by_key[entity.key]
        if entity.source is not None:
            self.by_object.pop(entity.source, None)

    def set_up(self, actor: Actor) -> None:
        """Call the game's function for its class."""
        if setup := self.setups.get(normalize(actor.class_name)):
            setup(actor)
            if private := _private_to(actor._entity):
                self._private[actor._entity] = private

    def clear(self) -> None:
        for entity in list(self.by_key.values()):
            self.discard(entity)
        self.in_saves.clear()
        self.spawned, self._before_restoring = 0, None

    def _forget_removed(self) -> None:
        self.by_key = {
            key: entity
            for key, entity in self.by_key.items()
            if entity.alive or entity.source or key in self.in_saves
        }
        self._sweep_at = 2 * len(self.by_key) + _SPAWNS_BETWEEN_SWEEPS


def _given_to(controller: object) -> Mapping[str, object]:
    """The members that may be the game's. Those that the kernel holds are slow to read."""
    is_builtin = controller is None or isinstance(controller, BuiltinController)
    members = getattr(controller, "__dict__", {}) if is_builtin else members_of(controller)
    return {name: value for name, value in members.items() if name[0] != "_"}


def _private_to(entity: Entity) -> set[int]:
    own = private_values(vars(entity.actor))
    return own | private_values(getattr(entity.controller, "__dict__", {}))


def _mixed(values: Mapping[Any, object], is_game: Callable[[object], bool]) -> dict[Any, Any]:
    return {
        name: value
        for name, value in values.items()
        if type(value) not in IMMUTABLE
        and (not is_data(value) if has_instance(value) else _is_mixed(value, is_game))
        and not is_game(value)
    }


def _is_mixed(value: object, is_game: Callable[[object], bool]) -> bool:
    """Whether it has state but is not data, so that no save could make it again."""
    return not is_pygame_value(value) and has_state(value, is_game) and not is_data(value)


def _with_art(things: Iterable[Any]) -> Iterator[Any]:
    """Each map brings its numbers' meanings, and the tilesets and tiles that no other has."""
    for thing in things:
        yield thing
        if isinstance(thing, TileMap):
            for layer in baseline_of(thing).meanings:
                yield from layer.meanings.values()
            for tileset in baseline_of(thing).tilesets:
                if (baseline := tileset_baseline(tileset)) and not baseline.is_set_up:
                    baseline.is_set_up = True
                    yield from (tileset, *tileset.tiles.values())
