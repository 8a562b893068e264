"""A room's changes, to and from their record in a save."""

from collections.abc import Callable

from tilewright.errors import quoted
from tilewright.model.cell_layer import CellLayer
from tilewright.model.data_layer import DataLayer
from tilewright.model.objects import MapObject, ObjectLayer
from tilewright.model.tile_layer import TileLayer
from tilewright.model.values import Cell
from tilewright.model.world import Room
from tilewright.scene.changes import fields_of, set_fields
from tilewright.scene.references import Recorder, Resolver
from tilewright.scene.save_format import (
    AddedObject,
    CellRecord,
    RoomRecord,
)


def record_room(recorder: Recorder, room: Room) -> RoomRecord:
    changes = recorder.scene.rooms.changes[room]
    changes.name_new_things()
    record, keys = RoomRecord(), changes.keys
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
    if record != RoomRecord():
        record.layer_ids = {keys[layer]: layer.id for layer in changes.layers if layer.id}
    return record


def plan_room(resolver: Resolver, room: Room, record: RoomRecord) -> Callable[[], None]:
    """Check a record now, and return a function that applies it to the room as it began.

    A change to a layer or an object that the map has since lost is passed over.
    """
    resolver.find_renamed_layers(room, record.layer_ids)
    changes, things = resolver.scene.rooms.changes[room], resolver.things(room)
    cells = [_cell_edit(resolver, room, each) for each in record.cells]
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


def _cell_edit(resolver: Resolver, room: Room, record: CellRecord) -> tuple[CellLayer, Cell, int]:
    layer, value = resolver.cell_layer(room, record.layer, record.cell), record.value
    if isinstance(layer, DataLayer) != isinstance(value, int):
        raise resolver.error(f"layer {quoted(layer.name)} is of another kind")
    if not isinstance(value, int):
        value = room.tilemap.tilesets.cell(resolver.tile(value, room))
    return layer, record.cell, value


def _new_object(
    resolver: Resolver, room: Room, record: AddedObject
) -> tuple[ObjectLayer, MapObject]:
    layer = resolver.things(room).get(record.layer)
    if not isinstance(layer, ObjectLayer):
        raise resolver.error(f"room {quoted(room.name)} has no {record.layer.rpartition('#')[0]}")
    thing = MapObject(
        record.name, class_name=record.class_name, shape=record.shape, points=tuple(record.points)
    )
    set_fields(thing, resolver.fields(record.fields, fields_of(thing), room))
    return layer, thing
