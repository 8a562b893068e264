"""What a zone's actors look like. Those that look alike share an entry, and so share its cost."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from tilewright.draw.sprites import ImageLike, size_of
from tilewright.kernel.body_sprites import POSES, SpriteCuller
from tilewright.kernel.space import Space
from tilewright.model.changes import listens_to
from tilewright.model.objects import MapObject, ObjectChanged
from tilewright.model.tiles import Tile, Tileset
from tilewright.model.values import Size
from tilewright.scene.actor import Actor, Entity
from tilewright.scene.poses import ActorImage, Poses, picture_at, revision_of

# If a game's class has its own form of one of these, its actors are asked in every frame.
_DRAWN_FROM = (
    *("picture", "visible", "pose", "map_layer", "image_offset"),
    *("moving", "on_ground", "in_water"),
)


class _Key(NamedTuple):
    image: object
    pose: str | None
    map_layer: str | None
    is_animated: bool


@dataclass(slots=True)
class Appearance:
    """An image, with any pose and layer that it has been given."""

    key: _Key
    image: ActorImage
    tilesets: set[Tileset]
    users: int = 0

    def picture(self, pose: int, time_ms: float) -> ImageLike:
        """`pose` is an index in `POSES`."""
        if not self.key.is_animated:
            assert not isinstance(self.image, Poses)
            return self.image
        activity, facing = POSES[pose]
        return picture_at(self.image, self.key.pose or activity, facing, time_ms)


class Appearances:
    """Keeps each actor's `look` in the kernel up to date. Nothing is done until a view asks."""

    def __init__(self, space: Space) -> None:
        self.culler = SpriteCuller(space)
        self.by_number: dict[int, Appearance] = {}
        self._numbers: dict[_Key, int] = {}
        self._free: list[int] = []
        self._by_object: dict[MapObject, Entity] = {}
        self._tileset_users: Counter[Tileset] = Counter()
        self._revisions: dict[Tileset, tuple[int, int]] = {}
        # Dictionaries, as sets that keep their order.
        self._changed: dict[Entity, None] = {}
        self._steered: dict[Entity, None] = {}  # Their controllers have more to tell.
        self._custom: dict[Entity, None] = {}
        self._parked: dict[Entity, None] = {}

    @property
    def has_parked(self) -> bool:
        return bool(self._parked)

    def note(self, entity: Entity) -> None:
        """After an actor has come or gone, or anything that it is drawn from has changed."""
        if entity.alive:
            self._changed[entity] = None
            if entity.controller is not None:
                self._steered[entity] = None
            return
        for members in (self._changed, self._steered, self._custom, self._parked):
            members.pop(entity, None)
        if entity.source is not None:
            self._by_object.pop(entity.source, None)
        self._show(entity, 0)

    def park(self, entities: Iterable[Entity]) -> None:
        """Stop asking actors of a game's own classes for their pictures, until `unpark`."""
        for entity in entities:
            if _is_custom(entity):
                self._custom.pop(entity, None)
                self._changed.pop(entity, None)
                self._parked[entity] = None
                self._show(entity, 0)

    def unpark(self, entities: Iterable[Entity]) -> None:
        self._changed.update((each, None) for each in entities if each in self._parked)

    def poll_controllers(self) -> None:
        for entity in [each for each in self._steered if not each.builtin._update_look(each)]:
            del self._steered[entity]

    def refresh(self) -> None:
        """Before drawing."""
        if self._steered:
            self.poll_controllers()
        if self._changed:
            for entity in [*self._changed]:
                self._read(entity)
                self._changed.pop(entity, None)  # One whose picture is faulty is tried again.
        for entity in [*self._custom]:
            if entity.alive:
                self._ask(entity)
        # Last, since an edit may have deleted a tile that actors have just given up.
        for tileset, revision in self._revisions.items():
            if revision != revision_of(tileset):
                self._measure_again(tileset)

    def _read(self, entity: Entity) -> None:
        self._parked.pop(entity, None)
        look, image = entity.state.look, entity.image
        if entity.source is not None and entity.home is not None:
            look.sort_offset = entity.source.traits.sort_offset or 0
            self._by_object[entity.source] = entity
            entity.home.tilemap.changes.subscribe(self._on_map_change)
        if _is_custom(entity):
            self._custom[entity] = None
            return
        self._custom.pop(entity, None)
        look.offset_x, look.offset_y = entity.image_offset
        if entity.is_animating:
            image = entity.frame
        shown = image if entity.visible else None
        pose = entity.pose if isinstance(image, Poses) else None
        self._show(entity, self._number_of(shown, pose, entity.map_layer, not entity.is_animating))

    def _ask(self, entity: Entity) -> None:
        actor = entity.actor
        picture, offset = actor.picture if actor.visible else None, actor.image_offset
        entity.state.look.offset_x, entity.state.look.offset_y = offset
        layer = actor.map_layer
        if entity.alive:  # The game's code has just run.
            self._show(entity, self._number_of(picture, None, layer, False))

    def _number_of(
        self, image: ActorImage | None, pose: str | None, map_layer: str | None, is_animated: bool
    ) -> int:
        if image is None:
            return 0
        key = _Key(image._key if isinstance(image, Poses) else image, pose, map_layer, is_animated)
        try:
            return self._numbers.get(key) or self._add(key, image)
        except TypeError:
            _largest_size(image)  # It says more than "unhashable" of a list of frames.
            raise

    def _add(self, key: _Key, image: ActorImage) -> int:
        size, is_posed = _largest_size(image), isinstance(image, Poses)
        self._numbers[key] = number = self._free.pop() if self._free else len(self.by_number) + 1
        self.culler.set_appearance(number, size, is_posed)
        tilesets = {each.tileset for each in _pictures_of(image) if isinstance(each, Tile)}
        for tileset in tilesets:
            self._tileset_users[tileset] += 1
            self._revisions.setdefault(tileset, revision_of(tileset))
        # Poses are copied, since this one may change while equal ones do not.
        own = image._snapshot() if isinstance(image, Poses) else image
        self.by_number[number] = Appearance(key, own, tilesets)
        return number

    def _drop(self, number: int) -> None:
        appearance = self.by_number.pop(number)
        del self._numbers[appearance.key]
        self._free.append(number)
        for tileset in appearance.tilesets:
            self._tileset_users[tileset] -= 1
            if not self._tileset_users[tileset]:
                del self._tileset_users[tileset], self._revisions[tileset]

    def _show(self, entity: Entity, number: int) -> None:
        look = entity.state.look
        old, look.appearance = look.appearance, number
        if number:
            self.by_number[number].users += 1
        if old:
            (left := self.by_number[old]).users -= 1
            if not left.users:
                self._drop(old)

    def _measure_again(self, tileset: Tileset) -> None:
        for number, each in self.by_number.items():
            if tileset in each.tilesets:
                is_posed = isinstance(each.image, Poses)
                self.culler.set_appearance(number, _largest_size(each.image), is_posed)
        self._revisions[tileset] = revision_of(tileset)

    @listens_to(ObjectChanged)
    def _on_map_change(self, change: ObjectChanged) -> None:
        if change.field != "traits":
            return
        if entity := self._by_object.get(change.object):  # It may have a new `sort_offset`.
            self._changed[entity] = None


def _pictures_of(image: ActorImage) -> list[ImageLike]:
    return image._pictures if isinstance(image, Poses) else [image]


def _largest_size(image: ActorImage) -> Size:
    sizes = [size for picture in _pictures_of(image) for size in _sizes_of(picture)]
    return max(width for width, _ in sizes), max(height for _, height in sizes)


def _sizes_of(picture: ImageLike) -> Iterator[Size]:
    yield size_of(picture)
    if isinstance(picture, Tile) and picture.animation and picture.tileset.image is None:
        yield from (size_of(replace(picture, id=frame)) for frame in picture.animation.frames)


def _is_custom(entity: Entity) -> bool:
    kind, image = type(entity.actor), entity.image
    if isinstance(image, Poses) and type(image) is not Poses:
        return True
    return kind is not Actor and any(
        getattr(kind, name) is not getattr(Actor, name) for name in _DRAWN_FROM
    )
