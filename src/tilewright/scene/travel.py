"""Taking actors from one place to another without walking: by exits, doors and warps."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from tilewright.errors import UnknownNameError, quoted
from tilewright.model.objects import MapObject
from tilewright.model.values import Cell, Point
from tilewright.model.world import Room
from tilewright.motion.movement import start_of
from tilewright.motion.spots import Spot
from tilewright.scene import starts, targets
from tilewright.scene.events import Event
from tilewright.script.names import LocationRef

if TYPE_CHECKING:
    from tilewright.scene.actor import Actor
    from tilewright.scene.scene import Scene


def locate(scene: Scene, where: LocationRef, origin: Room) -> tuple[Room, Spot]:
    """A place that is named from a room."""
    room = scene.rooms.destination(origin, where.room_name, None)
    scene.zone_of(room)
    try:
        found = scene.rooms.changes[room].removed_object(where.what) or where.within(room)
    except ValueError as error:
        cause = f"the place is {quoted(where.what)}, {error}"
        raise UnknownNameError(origin.tilemap.place, cause, "Correct it.") from None
    if not isinstance(found, MapObject):
        return room, Spot(room, None, found)
    actor = scene.cast.by_object.get(found)
    return room, actor.spot if actor else targets.of_object(room, found)


def warp(
    actor: Actor, origin: Room, to: LocationRef | None, name: str | None, file: str | None
) -> None:
    """What it arrives on counts as already entered, so that a door does not send it back."""
    scene = actor.scene
    room = scene.rooms.destination(origin, name, file)
    if to is not None:
        room, spot = locate(scene, to, room)
    else:
        start = start_of(room.tilemap)
        spot = targets.of_object(room, start) if start else Spot(room, None, _middle_of(room))
    was_in = actor.senses.inside
    put(actor, room, _corner_at(actor, room, spot))
    starts.find_footing(actor, search=to is None and spot.object is None)
    actor.senses.settle()
    actor.senses.report_leaving(was_in)
    scene.display.cuts += actor is scene.hero


def take_exit(actor: Actor) -> None:
    """If it has reached one of its room's exits."""
    by_cell = actor.scene.rooms.movement_of(actor.room) == "cell"
    if way := actor.zone.way_out(actor, by_cell):
        was_in = actor.senses.inside
        put(actor, *way)
        actor.senses.report_leaving(was_in)
        actor.senses.report_arriving()


def put(actor: Actor, room: Room, corner: Cell) -> None:
    """Move the box's top left to a world position in a room, setting nothing off."""
    if (zone := actor.scene.zone_of(room)) is not actor.zone or not actor.alive:
        actor.enter_zone(zone)
    actor.stop()
    actor.place(*corner)
    actor.find_plane()
    actor.senses.settle()
    follow_hero(actor.scene)


def follow_hero(scene: Scene) -> None:
    """Make the hero's room the scene's."""
    hero, left = scene.hero, scene.room
    if hero is None or not hero.alive or (room := hero.room) is left:
        return
    scene.room = room
    if scene.zone_of(left) is not scene.zone_of(room):
        scene.animations.finish_in(scene.zone_of(left).collision.world)
    scene.journal.report(Event("room", room.name, hero, Spot(room)))


def _middle_of(room: Room) -> Cell:
    return room.cell_at(room.rect.center)


def _corner_at(actor: Actor, room: Room, spot: Spot) -> Cell:
    """In the middle of a cell, or standing on an object's bottom centre."""
    width, height = actor.rect.size
    if spot.cell is None and actor.scene.rooms.movement_of(room) != "cell":
        return spot.rect.centerx - width // 2, spot.rect.bottom - height
    middle: Point = room.center_of(spot.cell or room.cell_at(spot.center))
    return math.floor(middle[0] - width / 2), math.floor(middle[1] - height / 2)
