"""Pairing a save's actors with the scene's, so that the game's variables still hold them."""

from tilewright.model.values import Rect
from tilewright.scene.actor import Actor, Entity
from tilewright.scene.save.errors import NoLongerFits
from tilewright.scene.save.format import ActorRecord, ThingRef
from tilewright.scene.save.references import References
from tilewright.scene.save.values import subclass_of


def match_actors(references: References) -> list[Entity]:
    """Fill `references.entities`. Returns those that had to be made, which are in no room yet."""
    matcher = _Matcher(references)
    records = references.save.actors
    for key, record in records.items():
        if record.source is not None and (entity := matcher.of_object(record.source)):
            references.entities[key] = entity
    for key, record in records.items():
        if record.source is None:
            references.entities[key] = matcher.spawned(key, record)
    return matcher.new


def is_whole(references: References, source: ThingRef | None) -> bool:
    """Whether an actor is saved in full, and not as a difference from how its object makes it."""
    if source is None:
        return True
    entry = references.reader(source[0]).record.objects[source[1]]
    return entry.changed_first or entry.identity is None


class _Matcher:
    def __init__(self, references: References) -> None:
        self._refs, self._registry = references, references.parts.registry
        self.new: list[Entity] = []
        saved = {key for key, each in references.save.actors.items() if each.source is None}
        live = {key: each for key, each in self._registry.by_key.items() if each.source is None}
        self._by_key = {key: each for key, each in live.items() if key in saved}
        self._spare = {each for key, each in live.items() if key not in saved}
        self._by_number = {
            _number_of(each.key): each
            for each in live.values()
            if each.alive and each in self._spare
        }

    def of_object(self, source: ThingRef) -> Entity | None:
        reader, spawner = self._refs.reader(source[0]), self._refs.parts.spawner
        if (thing := reader.map_object(source[1])) is None:
            return None
        live = self._registry.by_object.get(thing)
        if is_whole(self._refs, source):
            if live is not None:
                return live
        elif thing not in spawner.changed_first:
            return live  # `None` if the map no longer makes an actor of it.
        self.new.append(entity := spawner.allocate_for(thing, reader.room))
        return entity

    def spawned(self, key: str, record: ActorRecord) -> Entity:
        entity = self._by_key.get(key) or self._stand_in(key)
        try:
            kind = self._class_of(key, record)
        except NoLongerFits:
            if entity is None:
                raise
            kind = Actor  # The class has been renamed, and the game's own actor will do.
        if entity is None or not isinstance(entity.actor, kind):
            self.new.append(entity := self._registry.allocate(kind, Rect(0, 0, 1, 1), key))
        self._spare.discard(entity)
        return entity

    def _stand_in(self, key: str) -> Entity | None:
        """For an actor with no name: the one that was spawned in the same turn, or the hero."""
        if not key.startswith("#"):
            return None
        other = self._by_number.get(_number_of(key))
        if other is not None and other in self._spare and self._registry.may_be(other, key):
            return other
        hero = self._refs.parts.state.hero
        if key == self._refs.save.hero and hero is not None and hero._entity in self._spare:
            return hero._entity if hero._entity.key.startswith("#") else None
        return None

    def _class_of(self, key: str, record: ActorRecord) -> type[Actor]:
        live = self._registry.by_key.get(key)
        if live is not None and record.cls and type(live.actor).__qualname__ == record.cls[1]:
            return type(live.actor)
        return subclass_of(Actor, record.cls)


def _number_of(key: str) -> str:
    return key.partition("-")[0]
