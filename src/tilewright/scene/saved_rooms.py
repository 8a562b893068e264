"""A room's changes, to and from their record in a save."""

from collections.abc import Callable

from tilewright.errors import quoted
from tilewright.model.data_layer import DataLayer
from tilewright.model.objects import MapObject, ObjectLayer
from tilewright.model.tile_layer import TileLayer
from tilewright.model.world import Room
from tilewright.scene.changes import RoomChanges, fields_of, set_fields
from tilewright.scene.references import Recorder, Resolver
from tilewright.scene.save_format import (
    AddedObject,
    CellRecord,
    RoomRecord,
    ThingRecord,
    TileRecord,
)


def record_room(recorder: Recorder, changes: RoomChanges) -> RoomRecord:
    changes.name_new_things()
    record, room, keys = RoomRecord(), changes.room, changes.keys
    for layer, cell in changes.edited_cells():
        value = (
            recorder.tile(layer[cell], room) if isinstance(layer, TileLayer) else layer.raw(*cell)
        )
        record.cells.append(CellRecord(keys[layer], cell, value))
    for thing, before in changes.first_fields().items():
        if isinstance(thing, MapObject) and thing.layer is None:
            record.removed.append(keys[thing])
        if (now := fields_of(thing)) != before:
            record.changed[keys[thing]] = recorder.differences(now, before, room)
    for thing in room.tilemap.objects:
        if thing not in changes.objects and thing.layer is not None:
            fields = recorder.differences(fields_of(thing), {}, room)
            about = thing.name, thing.class_name, thing.shape, list(thing.points)
            record.added.append(AddedObject(keys[thing], keys[thing.layer], *about, fields))
    return record


def plan_room(resolver: Resolver, room: Room, record: RoomRecord) -> Callable[[], None]:
    """Check a record now, and return a function that applies it to the room as it began.

    A change to a layer or an object that the map has since lost is passed over.
    """
    changes, things = resolver.scene.changes[room], resolver.things(room)
    cells = []
    for each in record.cells:
        layer, value = resolver.cell_layer(room, each.layer, each.cell), each.value
        if isinstance(layer, DataLayer) != isinstance(value, int):
            raise resolver.error(f"layer {quoted(layer.name)} is of another kind")
        tile = resolver.tile(value, room) if isinstance(value, TileRecord) else None
        cells.append(
            (
                layer,
                each.cell,
                value if isinstance(value, int) else room.tilemap.tilesets.cell(tile),
            )
        )
    first = changes.first_fields()
    changed = [
        (thing, resolver.fields(fields, first[thing], room))
        for key, fields in record.changed.items()
        if (thing := things.get(key)) is not None and thing in first
    ]
    added = [_new_object(resolver, room, each) for each in record.added]

    def apply() -> None:
        for layer, cell, value in cells:
            layer.set_raw(*cell, value)
        for thing, fields in changed:
            set_fields(thing, fields)
        for gone in map(things.get, record.removed):
            if isinstance(gone, MapObject) and gone.layer is not None:
                gone.layer.remove(gone)
        changes.keys = {
            thing: key
            for thing, key in changes.keys.items()
            if thing in first or not isinstance(thing, MapObject)
        }
        for each, (objects, new) in zip(record.added, added, strict=True):
            changes.keys[objects.add(new)] = each.key
            things[each.key] = new

    return apply


def _new_object(
    resolver: Resolver, room: Room, record: AddedObject
) -> tuple[ObjectLayer, MapObject]:
    layer = resolver.things(room).get(record.layer)
    if not isinstance(layer, ObjectLayer):
        raise resolver.error(f"room {quoted(room.name)} has no {record.layer.rpartition('#')[0]}")
    thing = MapObject(
        record.name, class_name=record.class_name, shape=record.shape, points=tuple(record.points)
    )
    set_fields(thing, resolver.fields(record.fields or ThingRecord(), fields_of(thing), room))
    return layer, thing
