"""The state of a light as fields, and restoring the maps' lights and the game's own."""

import math
from typing import Any

from tilewright.errors import quoted
from tilewright.model.objects import MapObject
from tilewright.model.snapshots import Fields, copy_value
from tilewright.model.values import as_point
from tilewright.model.world import Room
from tilewright.scene.actor import Actor
from tilewright.scene.lights import Light, light_color
from tilewright.scene.save.errors import Damaged
from tilewright.scene.save.fields import OneOf, read_fields
from tilewright.scene.save.format import Real
from tilewright.scene.save.references import References

LIGHT = {
    "at": OneOf(object),
    "radius": Real,
    "color": OneOf(object),
    "shadows": bool,
    "room": OneOf(Room),
    "source": OneOf(MapObject),
}


def light_state(light: Light) -> Fields:
    return {name: copy_value(getattr(light, name)) for name in LIGHT}


def check_light(color: Any, at: Any, refusal: type[Exception]) -> None:
    """Raises `refusal` unless a light could be drawn so."""
    try:
        light_color(color)
        if not (at is None or isinstance(at, Actor) or all(map(math.isfinite, as_point(at)))):
            raise ValueError("it is not finite")
    except (TypeError, ValueError, OverflowError) as error:
        raise refusal(f"a light of colour {quoted(color)} at {quoted(at)}: {error}") from None


class LightReader:
    """A save's lights. The game's own are matched in order, so its variables still hold them."""

    def __init__(self, references: References) -> None:
        self._refs, self._parts = references, references.parts
        made = {light for _, light in self._parts.spawner.map_lights.values()}
        live = [light for light in self._parts.state.lights if light not in made]
        count = sum(each.of is None for each in references.save.lights)
        references.own_lights = live[:count] + [Light((0, 0)) for _ in range(count - len(live))]
        self._added: dict[Light, Fields] = {}
        self._of_objects: dict[MapObject, tuple[Room, Fields | None]] = {}
        """The changed fields, or `None` for a light that the game has taken away."""

    def prepare(self) -> None:
        own = iter(self._refs.own_lights)
        for record in self._refs.save.lights:
            fields = None if record.fields is None else self._read_fields(record.fields)
            if record.of is not None:
                if thing := self._refs.map_object(record.of):
                    self._of_objects[thing] = self._refs.reader(record.of[0]).room, fields
            elif fields is None or not _is_whole(fields):
                raise Damaged("a light is not whole")
            else:
                self._added[next(own)] = fields

    def apply(self) -> None:
        wanted = self._map_lights() | self._added
        # One that followed an actor which the map has lost has nowhere to be.
        wanted = {light: each for light, each in wanted.items() if each.get("at", 0) is not None}
        for light, fields in wanted.items():
            for name, value in fields.items():
                setattr(light, name, copy_value(value))
        self._parts.state.lights[:] = wanted

    def _map_lights(self) -> dict[Light, Fields]:
        spawner, lights = self._parts.spawner, {}
        for thing, (room, fields) in self._of_objects.items():
            if fields and _is_whole(fields) and thing not in spawner.map_lights:
                spawner.map_lights[thing] = room, Light((0, 0))
                spawner.changed_first[thing] = room
        for thing, (room, light) in list(spawner.map_lights.items()):
            _, fields = self._of_objects.get(thing, (room, {}))
            if thing in spawner.changed_first and thing not in self._of_objects:
                spawner.forget_light(thing)
            elif fields is not None:
                lights[light] = self._parts.light_starts.get(light, {}) | fields
        return lights

    def _read_fields(self, record: Fields) -> Fields:
        fields = read_fields(self._refs.decoder, record, LIGHT, "a light")
        check_light(fields.get("color", (0, 0, 0)), fields.get("at"), Damaged)
        if (at := fields.get("at")) is not None and not isinstance(at, Actor):
            x, y = as_point(at)
            reader = self._refs.readers.get(fields.get("room") or self._refs.current_room)
            if reader and any(reader.shift.pixels):
                fields["at"] = x + reader.shift.pixels[0], y + reader.shift.pixels[1]
        return fields


def _is_whole(fields: Fields) -> bool:
    return fields.keys() == LIGHT.keys()
