"""The objects of a map that are marked `camera_zone`."""

from typing import NamedTuple

from tilewright.model.changes import Change, listens_to
from tilewright.model.layers import LayerChanged
from tilewright.model.objects import MapObject, ObjectChanged
from tilewright.model.values import Point, Rect
from tilewright.model.world import Room


class CameraZone(NamedTuple):
    """An area that holds the camera while its target is inside, and a factor for its zoom."""

    rect: Rect
    zoom: float


class CameraZones:
    """The camera zones of one room, kept up to date from its map's notices."""

    def __init__(self, room: Room) -> None:
        self._room = room
        self._zones: dict[MapObject, CameraZone] = {}
        self._is_stale = True
        room.tilemap.changes.subscribe(self._on_change)

    def at(self, point: Point) -> CameraZone | None:
        """The smallest zone that holds a world position."""
        if self._is_stale:
            self._zones, self._is_stale = {}, False
            for thing in self._room.tilemap.objects:
                self._update(thing)
        inside = [zone for zone in self._zones.values() if zone.rect.holds(*point)]
        return min(inside, key=lambda zone: zone.rect.w * zone.rect.h, default=None)

    @listens_to(ObjectChanged, LayerChanged)
    def _on_change(self, change: Change) -> None:
        match change:
            case ObjectChanged(thing, _, field) if field != "properties":
                self._update(thing)
            case LayerChanged(_, "parent"):
                self._is_stale = True
            case LayerChanged(_, "offset"):
                for thing in list(self._zones):
                    self._update(thing)

    def _update(self, thing: MapObject) -> None:
        if thing.layer is not None and thing.traits.camera_zone and not self._is_stale:
            rect = thing.rect.moved(*self._room.position)
            self._zones[thing] = CameraZone(rect, thing.traits.camera_zoom or 1)
        else:
            self._zones.pop(thing, None)
