"""Layers and objects that the game added in code, brought back by a restore.

Each is the game's own live object where it still has one, so that its variables stay good.
"""

from collections import deque
from collections.abc import Callable, MutableMapping

import numpy as np

from tilewright.model.baseline import all_layers, baseline_of
from tilewright.model.cell_layer import CellLayer
from tilewright.model.data_layer import DataLayer
from tilewright.model.layers import Group, ImageLayer, Layer
from tilewright.model.objects import MapObject, ObjectLayer
from tilewright.model.snapshots import Fields, fields_of
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tilemap import TileMap
from tilewright.model.values import Rect
from tilewright.model.world import Room
from tilewright.scene.save.errors import Damaged
from tilewright.scene.save.format import LayerRecord, RoomRecord
from tilewright.scene.save.values import subclass_of

Added = MutableMapping[tuple[Room, str], Layer | MapObject]
"""What was added in code, by its room and its key in the last save."""

_Likeness = tuple[type, str, str]


def revive_layers(room: Room, record: RoomRecord, added: Added) -> dict[str, Layer]:
    tilemap, first = room.tilemap, baseline_of(room.tilemap).layers
    spares = [each for each in all_layers(tilemap) if each not in first]
    found: dict[str, Layer] = {}
    for key, entry in record.layers.items():
        if entry.identity is not None:
            continue
        kind, area = subclass_of(Layer, entry.cls), Rect(*(entry.area or (0, 0, 0, 0)))
        if area.w * area.h > tilemap.limits.cells:
            raise Damaged("a layer is larger than the limit")
        options = [each for each in spares if each.path == entry.path]
        last = added.get((room, key))
        if isinstance(last, Layer) and last.name == entry.fields.get("name", ""):
            options.insert(0, last)
        for layer in options:
            if type(layer) is kind and layer not in found.values() and _fits(layer, tilemap, area):
                found[key] = layer
                break
        else:
            found[key] = _blank_layer(kind, tilemap, _area_now(tilemap, record, entry, area))
    return found


def revive_objects(
    room: Room, record: RoomRecord, added: Added, is_maps_own: Callable[[MapObject], bool]
) -> dict[str, MapObject]:
    spares: dict[_Likeness, deque[MapObject]] = {}
    for thing in room.tilemap.objects:
        if not is_maps_own(thing):
            spares.setdefault(_likeness(thing), deque()).append(thing)
    keys: dict[MapObject, str] = {}
    for key, entry in record.objects.items():
        if entry.identity is not None or entry.moved_from is not None:
            continue
        kind, fields = subclass_of(MapObject, entry.cls), entry.fields
        likeness = kind, repr(fields.get("name", "")), repr(fields.get("class_name", ""))
        options, last = spares.get(likeness, deque()), added.get((room, key))
        if isinstance(last, MapObject) and _likeness(last) == likeness and not is_maps_own(last):
            options.appendleft(last)
        while options and options[0] in keys:
            options.popleft()
        keys[options.popleft() if options else _blank_object(kind)] = key
    return {key: thing for thing, key in keys.items()}


def first_fields(layer: Layer, tilemap: TileMap) -> Fields:
    """What a layer's saved fields count from: the map's own, or a blank one of its class."""
    own = baseline_of(tilemap).layers.get(layer)
    return own or fields_of(_blank_layer(type(layer), tilemap, Rect(0, 0, 0, 0)))


def _blank_layer(kind: type[Layer], tilemap: TileMap, area: Rect) -> Layer:
    """An empty layer of a class. A game's subclass is made without running its constructor."""
    cells, layer = np.zeros((area.h, area.w), np.uint32), kind.__new__(kind)
    if isinstance(layer, TileLayer):
        TileLayer.__init__(layer, "", cells, tilemap.tilesets, area.topleft)
    elif isinstance(layer, DataLayer):
        DataLayer.__init__(layer, "", cells, origin=area.topleft)
    elif isinstance(layer, CellLayer):
        CellLayer.__init__(layer, "", cells, area.topleft)
    else:
        bases = ObjectLayer, ImageLayer, Group, Layer
        next(each for each in bases if isinstance(layer, each)).__init__(layer)
    return layer


def _blank_object(kind: type[MapObject]) -> MapObject:
    MapObject.__init__(thing := kind.__new__(kind))
    return thing


def _fits(layer: Layer, tilemap: TileMap, area: Rect) -> bool:
    if layer.in_map and layer.tilemap is not tilemap:
        return False
    return not isinstance(layer, CellLayer) or layer.area.size == area.size or tilemap.infinite


def _area_now(tilemap: TileMap, record: RoomRecord, entry: LayerRecord, area: Rect) -> Rect:
    """A layer that covered the map covers it still, if that has been resized."""
    whole = Rect(0, 0, *(record.landmarks.size if record.landmarks else (0, 0)))
    if tilemap.infinite or entry.fields.get("own_grid") or area != whole:
        return area
    return Rect(0, 0, tilemap.width, tilemap.height)


def _likeness(thing: MapObject) -> _Likeness:
    return type(thing), repr(thing.name), repr(thing.class_name)
