"""Making the actors that a game asks for."""

from __future__ import annotations

import math
from os import PathLike
from typing import TYPE_CHECKING, Any

from tilewright.draw.sprites import size_of
from tilewright.errors import UnknownNameError, quoted
from tilewright.model.objects import MapObject
from tilewright.model.tiles import Tile
from tilewright.model.values import Cell, Point, Rect
from tilewright.model.world import Room
from tilewright.motion.controllers import STEEPEST, Controller
from tilewright.motion.movement import start_of
from tilewright.scene import starts
from tilewright.scene.actor import Actor
from tilewright.scene.poses import Poses

if TYPE_CHECKING:
    from tilewright.scene.scene import Scene


def spawn(
    scene: Scene,
    image: Any,
    at: Point | str | MapObject | None,
    size: Cell | None,
    name: str,
    controller: Controller | None,
) -> Actor:
    if isinstance(image, str | PathLike):
        raise TypeError(f"expected a picture, such as pygame.image.load gives; not {image!r}")
    if isinstance(image, Tile):
        image = Poses.of_tile(image) or image
    if at is None or isinstance(at, str | MapObject):
        room, marker = _marker(scene, at)
        feet: Point = marker.rect.moved(*room.position).midbottom if marker else room.rect.center
    else:
        room, marker, feet = scene.world.room_at((at[0], at[1] - 1)) or scene.room, None, at
    width, height = map(int, _usual_size(image, room) if size is None else size)
    box = Rect(math.floor(feet[0]) - width // 2, math.floor(feet[1]) - height, width, height)

    actor = Actor(scene, scene.zone_of(room), box, image, scene.cast.new_key(name))
    scene.cast.by_key[actor.key] = actor
    actor.name, actor.triggers = name, True
    actor.climb = STEEPEST if scene.rooms.movement_of(room) == "platform" else 0
    if controller is not None:
        actor.controller = controller
    if marker is not None and marker is start_of(room.tilemap):
        _stand_in_for(marker, actor)
    actor.find_plane()
    if at is None:
        starts.find_footing(actor, search=marker is None)
    actor.senses.settle()
    return actor


def _stand_in_for(start: MapObject, actor: Actor) -> None:
    """The start's picture gives way to the actor, who takes up its light."""
    if start.tile:
        actor.scene.hidden.add(start)
    for light in actor.scene.lights:
        if light.source is start:
            light.at, light.room, light.source = actor, None, None


def _usual_size(image: Any, room: Room) -> Cell:
    picture = image.frame("idle", (0, 1), 0) if isinstance(image, Poses) else image
    grid = room.tilemap.grid
    return (grid.tile_width, grid.tile_height) if picture is None else size_of(picture)


def _marker(scene: Scene, at: str | MapObject | None) -> tuple[Room, MapObject | None]:
    if isinstance(at, MapObject):
        loaded = (room for room in scene.world if room.is_loaded)
        return next((room for room in loaded if at in room.tilemap.objects), scene.room), at
    return (scene.room, start_of(scene.tilemap)) if at is None else _named(scene, at)


def _named(scene: Scene, name: str) -> tuple[Room, MapObject]:
    """In the current room if it has one of that name, else in the first that has."""
    for room in dict.fromkeys([scene.room, *scene.world]):
        marker = next((thing for thing in room.tilemap.objects if thing.name == name), None)
        if marker is None and name == "start":
            marker = start_of(room.tilemap)
        if marker is not None:
            return room, marker
    known = sorted({thing.name for thing in scene.tilemap.objects} - {""})
    remedy = f"Add one, or choose from {quoted(known, 200)}."
    raise UnknownNameError(scene.tilemap.place, f"no object is named {quoted(name)}", remedy)
