"""Making actors from a room's objects."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from tilewright.draw.sprites import pixels_of
from tilewright.errors import MapError, quoted
from tilewright.kernel.space import Flag
from tilewright.model import words
from tilewright.model.images import Image
from tilewright.model.objects import EntityRef, MapObject
from tilewright.model.values import ObjectRef, Point, Rect
from tilewright.model.world import Room
from tilewright.motion.bodies import MAX_SIDE
from tilewright.motion.marks import has_handlers, marks_of
from tilewright.motion.movement import start_of
from tilewright.scene.actor import Actor
from tilewright.scene.poses import Poses
from tilewright.scene.routes import Repeat

if TYPE_CHECKING:
    from tilewright.scene.scene import Scene

Setup = Callable[[Actor], object]

_FACINGS = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}
_ACTOR_CLASSES = ("actor", "npc")


class Cast:
    """Every actor that a scene has had, by a key that is the same in the next run."""

    def __init__(self, scene: Scene, setups: Mapping[str, Setup] | None) -> None:
        self._scene = scene
        self.setups = {words.plain(name): setup for name, setup in (setups or {}).items()}
        self.by_key: dict[str, Actor] = {}
        self.by_object: dict[MapObject, Actor] = {}
        self.spawned = 0
        self.starts: dict[str, Any] = {}
        """How each actor made from an object began, as a save would record it."""
        self._homes: dict[Actor, Room] = {}

    def home_of(self, actor: Actor) -> Room:
        """The room whose object an actor was made from."""
        return self._homes[actor]

    def new_key(self, name: str) -> str:
        self.spawned += 1
        taken = name in self.by_key and self.by_key[name].alive
        return name if name and not taken and not name.startswith("/") else f"#{self.spawned}"

    def forget_removed(self) -> None:
        """Those made from objects are kept, since a save may bring them back."""
        self.by_key = {k: actor for k, actor in self.by_key.items() if actor.alive or actor.source}

    def populate(self, room: Room) -> list[Actor]:
        start = start_of(room.tilemap)
        things = [
            thing for thing in room.tilemap.objects if thing is not start and self._acts(thing)
        ]
        self._scene.hidden.update(things)
        return [self._make(thing, room) for thing in things]

    def _acts(self, thing: MapObject) -> bool:
        said = words.marked("actor", thing.properties, thing.class_name)
        if said is not None:
            return said
        kind = words.plain(thing.class_name)
        patrols = words.value_of("patrol", thing.properties)
        return bool(kind in self.setups or kind in _ACTOR_CLASSES or patrols or thing.icon)

    def _make(self, thing: MapObject, room: Room) -> Actor:
        scene, whole = self._scene, thing.rect
        box = box_of(thing, room)
        key = f"/{scene.key_of(room)}/{scene.changes[room].keys[thing]}"
        actor = Actor(scene, scene.zone_of(room), box.moved(*room.position), image_of(thing), key)
        actor.name, actor.class_name, actor.source = thing.name, thing.class_name, thing
        actor.properties, actor.visible = dict(thing.properties), thing.visible
        if thing.tile:
            actor.image_offset = whole.centerx - box.centerx, whole.bottom - box.bottom
        self.by_key[key] = self.by_object[thing] = actor
        self._homes[actor] = room

        marks = marks_of(thing.properties, thing.class_name)
        blocks = marks.get(
            "solid", bool(thing.tile and thing.tile.shapes and not marks.get("on_enter"))
        )
        actor.solid = "one_way" if marks.get("one_way") else blocks
        actor.plane = marks.get("upper", 0)
        actor.swims = bool(words.marked("swims", thing.properties))
        actor.ghost = bool(
            words.marked("ghost", thing.properties)
            or words.marked("platform", thing.properties, thing.class_name)
        )
        actor.facing = _FACINGS.get(
            words.plain(str(words.value_of("facing", thing.properties))), (0, 1)
        )
        if has_handlers(marks):
            actor.mark_as_trigger()
        if scene.movement_of(room) == "platform" and not actor.is_platform:
            actor.state.stops &= ~Flag.ONE_WAY  # A route is followed as drawn.
        try:
            set_patrol(actor, thing, room)
        except MapError as error:
            scene.complain(error)
        return actor


def image_of(thing: MapObject) -> Any:
    tile = thing.tile or thing.icon
    if tile is None:
        return None
    width, height = (min(max(round(side), 1), MAX_SIDE) for side in thing.size)
    if thing.tile is None or (width, height) == tile.size:
        return Poses.of_tile(tile) or tile
    pixels = pixels_of(tile)
    rows, columns = (
        (np.arange(new) + 0.5) * old // new
        for new, old in zip((height, width), pixels.shape, strict=False)
    )
    return Image(pixels[np.ix_(rows.astype(int), columns.astype(int))]) if pixels.size else None


def box_of(thing: MapObject, room: Room) -> Rect:
    """Round its tile's shapes if it has any, else its own box; a point has half a cell."""
    rect, tile = thing.rect, thing.tile
    if tile and tile.shapes and all(tile.size):
        left, top, right, bottom = Rect.around(shape.rect for shape in tile.shapes).edges
        across, down = rect.w / tile.size[0], rect.h / tile.size[1]
        if tile.flip_x:
            left, right = tile.size[0] - right, tile.size[0] - left
        edges = left * across, top * down, right * across, bottom * down
        rect = Rect.from_edges(*map(round, edges)).moved(*rect.topleft)
    if not (rect.w and rect.h):
        grid = room.tilemap.grid
        width, height = max(grid.tile_width // 2, 1), max(grid.tile_height // 2, 1)
        rect = Rect(rect.centerx - width // 2, rect.bottom - height, width, height)
    return Rect(rect.x, rect.y, min(rect.w, MAX_SIDE), min(rect.h, MAX_SIDE))


def route_of(thing: MapObject, room: Room) -> tuple[list[Point], Repeat] | None:
    """`patrol` names a polyline or polygon, or lists points or cells. Positions are the room's."""
    value = words.value_of("patrol", thing.properties)
    if not value:
        return None
    place = thing.place.within(f"object {quoted(thing.name or thing.id)}")
    if isinstance(value, str | ObjectRef | EntityRef):
        try:
            line = room.tilemap.object(value)
        except KeyError:
            cause = f"patrol: there is no object {quoted(value)}"
            raise MapError(place, cause, "Name a polyline or a polygon.") from None
        return line.outline, "back" if line.shape in ("polyline", "point") else "loop"
    try:
        listed = [value] if isinstance(value, tuple) else value
        # LDtk's points are pixels; a text map's lists are cells.
        points = [
            p if isinstance(p, tuple) else room.tilemap.grid.center(*map(int, p)) for p in listed
        ]
        if not all(abs(x) + abs(y) < 2**28 for x, y in points):
            raise ValueError
    except (TypeError, ValueError, OverflowError):
        cause = f"patrol is {quoted(value)}, not an object or a list of points"
        raise MapError(place, cause, "Name a polyline, or list cells as [[x, y], ...].") from None
    return [box_of(thing, room).center, *points], "back"


def set_patrol(actor: Actor, thing: MapObject, room: Room) -> None:
    if (route := route_of(thing, room)) is None:
        return
    speed = words.value_of("speed", thing.properties)
    usable = isinstance(speed, int | float) and 0 <= speed < math.inf
    (points, repeat), (left, top) = route, room.position
    pace = speed if usable else 2 * room.tilemap.grid.tile_height
    actor.patrol([(x + left, y + top) for x, y in points], pace, repeat)
