"""The `patrol` of an object: a polyline or polygon that it names, or a list of points."""

from typing import Any

from tilewright.errors import MapError, Place, quoted
from tilewright.limits import MAX_COORDINATE
from tilewright.model import origins
from tilewright.model.objects import EntityRef, MapObject
from tilewright.model.values import ObjectRef, Point
from tilewright.model.world import Room
from tilewright.motion.routes import Repeat
from tilewright.scene.actor import Actor
from tilewright.scene.object_actors import box_of

_USUAL_CELLS_A_SECOND = 2


def start_patrol(actor: Actor, thing: MapObject, room: Room) -> None:
    if (route := route_of(thing, room)) is None:
        return
    if (speed := thing.traits.speed) is None:
        speed = _USUAL_CELLS_A_SECOND * room.tilemap.grid.tile_height
    (points, repeat, waits), (left, top) = route, room.position
    in_world = [(x + left, y + top) for x, y in points]
    Actor.patrol(actor, in_world, speed, repeat, wait_ms=waits)  # A game may have its own `patrol`.


def route_of(thing: MapObject, room: Room) -> tuple[list[Point], Repeat, list[float]] | None:
    """The points in the room's own pixels, and the wait at each. Raises `MapError` if wrong."""
    if not thing.traits.patrol:
        return None
    points, repeat, line = _points_of(thing, room)
    waits = thing.traits.wait_ms or (line and line.traits.wait_ms) or (0,)
    if len(waits) not in (1, len(points)):
        cause = f"wait_ms has {len(waits)} times, and the patrol has {len(points)} points"
        raise MapError(_place_of(thing), cause, "Give one time, or one for each point.")
    return points, repeat, list(waits) * (len(points) // len(waits))


def _points_of(thing: MapObject, room: Room) -> tuple[list[Point], Repeat, MapObject | None]:
    value = thing.traits.patrol
    home = box_of(thing, room).center
    if isinstance(value, str | ObjectRef | EntityRef):
        try:
            line = _in_own_chunk(thing, value, room) or room.tilemap.object(value)
        except KeyError:
            cause = f"patrol: there is no object {quoted(value)}"
            raise MapError(_place_of(thing), cause, "Name a polyline or a polygon.") from None
        if line.shape == "point":
            return [home, *line.outline], "back", line
        return line.outline, "back" if line.shape == "polyline" else "loop", line
    try:
        points = [_point(each, room) for each in (value if isinstance(value, list) else [value])]
    except (TypeError, ValueError, OverflowError):
        cause = f"patrol is {quoted(value)}, not an object or a list of points"
        remedy = "Name a polyline, or list cells as [[x, y], ...]."
        raise MapError(_place_of(thing), cause, remedy) from None
    return [home, *points], "back", None


def _in_own_chunk(thing: MapObject, name: object, room: Room) -> MapObject | None:
    """Every chunk of an endless map may have a line of one name."""
    generator = room.tilemap._generator
    if generator is None or (origin := generator.objects.origins.get(thing)) is None:
        return None
    others = generator.objects.by_chunk.get(origin.chunk, {}).values()
    return next((each for each in others if name in (each.name, each.id)), None)


def _point(value: Any, room: Room) -> Point:
    """LDtk's points are tuples of pixels; a text map's are lists that name cells."""
    if not isinstance(value, list | tuple):
        raise TypeError
    x, y = value if isinstance(value, tuple) else room.tilemap.grid.center(*map(int, value))
    if not abs(x) + abs(y) < MAX_COORDINATE:
        raise ValueError
    return x, y


def _place_of(thing: MapObject) -> Place:
    written = origins.place_of(thing, "patrol") or thing.place
    return written.within(f"object {quoted(thing.name or thing.id)}")
