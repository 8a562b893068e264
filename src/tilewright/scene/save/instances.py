"""Instances that hold data beside pictures, sounds and the like.

No save can make such an instance again. It holds the data, which a restore puts back into the
instance that the game set its owner up with. Each is named by the path at which it was then.
"""

from collections.abc import Hashable, Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple

from tilewright.model.baseline import baseline_of
from tilewright.model.contents import (
    IMMUTABLE,
    SEQUENCES,
    Contents,
    are_alike,
    has_members,
    has_state,
    members_of,
    parts_of,
    set_part,
)
from tilewright.model.snapshots import added_attributes, copy_value, same_value
from tilewright.scene.actor import Entity
from tilewright.scene.registry import first_contents, holds_scene
from tilewright.scene.save.actors import attributes_of
from tilewright.scene.save.context import SceneParts
from tilewright.scene.save.errors import Damaged, Unsavable
from tilewright.scene.save.format import InstanceRecord, Value
from tilewright.scene.save.owners import KeyPath, Owner, decode_key
from tilewright.scene.save.values import Decoder, Encoder, is_data

Instances = list[tuple[KeyPath, dict[Any, Any], dict[Any, KeyPath]]]
"""`InstanceRecord`s, decoded."""

_REMEDY = (
    "Give it at the start of the game, or in an actor's __init__ or actors= function. Or start"
    " the attribute's name with an underscore to have it left alone"
)
_NOTHING = Contents({})


class _Table(NamedTuple):
    """Attributes or properties. One that is not data may stay if it is the same in `before`."""

    values: Mapping[Any, Any]
    before: Mapping[Any, Any]


def write_actors_instances(
    parts: SceneParts, entity: Entity, encoder: Encoder, owner: str
) -> list[InstanceRecord]:
    """Raises `Unsavable` if some data could not be put back."""
    first, properties = entity.first_contents or _NOTHING, entity.actor.properties
    tables: dict[KeyPath, _Table] = {(): _Table(_public(attributes_of(entity)), first.root)}
    if "properties" in first.root:
        tables["properties",] = _Table(properties, properties)
    if entity.controller is not None:
        tables["controller",] = _Table(
            _public(members_of(entity.controller)), first.root.get("controller", {})
        )
    return _write(tables, first, parts.registry.owner, encoder, owner)


def write_things_instances(
    parts: SceneParts, owners: list[Owner], encoder: Encoder
) -> list[tuple[Value, list[InstanceRecord]]]:
    """Those that are not an actor's. A generated object that is as it was made has none."""
    entries, rooms = [], parts.rooms.loaded
    generated = {thing for room in rooms for thing in baseline_of(room.tilemap).generated}
    for owner in owners:
        first = first_contents(owner.thing) if owner.first else None
        attributes = added_attributes(owner.thing)
        if first is None and IMMUTABLE.issuperset(map(type, attributes.values())):
            continue
        if first and owner.thing in generated and _is_as_set_up(owner.thing, first):
            continue
        tables: dict[KeyPath, _Table] = {(): _Table(attributes, (first or _NOTHING).root)}
        if first and "properties" in first.root:
            tables["properties",] = _Table(owner.properties, owner.properties)
        records = _write(tables, first or _NOTHING, parts.registry.owner, encoder, owner.label)
        if first:
            entries.append((encoder.encode(owner.key, owner.label), records))
    return entries


def _public(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if name[0] != "_"}


def _is_as_set_up(thing: object, first: Contents) -> bool:
    names = first.root.keys() - {"properties"}
    now = {name: each for name, each in added_attributes(thing).items() if not is_data(each)}
    return are_alike(now, {name: first.root[name] for name in names}) and not first.has_changed()


def _write(
    tables: dict[KeyPath, _Table], first: Contents, scene: object, encoder: Encoder, owner: str
) -> list[InstanceRecord]:
    paths = dict(_first_paths(first))
    records: list[InstanceRecord] = []
    seen: set[int] = set()
    is_game = partial(holds_scene, scene=scene)

    def visit(
        path: KeyPath, parts: Mapping[Any, Any], before: Mapping[Any, Any], label: str
    ) -> None:
        data, links = {}, {}
        for key, value in parts.items():
            if type(value) in IMMUTABLE or is_data(value):
                data[key] = value
                continue
            name = f"{label}.{key}" if isinstance(key, str) else f"{label}[{key!r}]"
            if first.has_unnamed_change(value):
                _refuse(value, name, encoder)
            if id(value) in paths:
                links[key] = paths[id(value)]
                enter(value, name)
            elif not same_value(value, before.get(key)) and has_state(value, is_game):
                _refuse(value, name, encoder)
        if path in tables:  # Their data is saved with their owner's fields.
            data = {}
        if data or links:
            records.append(InstanceRecord(*(encoder.encode(v, label) for v in (path, data, links))))

    def enter(value: object, name: str) -> None:
        if id(value) in paths and id(value) not in seen:
            seen.add(id(value))
            parts, before = parts_of(value) or {}, first.parts_in(value) or {}
            if not has_members(value):
                if not are_alike(parts, before) and has_state(value, is_game):
                    _refuse(value, name, encoder)
                parts = {key: each for key, each in parts.items() if type(each) not in IMMUTABLE}
            visit(paths[id(value)], parts, before, name)

    for path, table in tables.items():
        visit(path, *table, ".".join((owner, *path)))
    if ("controller",) in tables:  # The one that it began with may be taken up again.
        for name, value in first.root.get("controller", {}).items():
            enter(value, f"{owner}.controller.{name}")
    return records


def read_instances(records: list[InstanceRecord], decoder: Decoder) -> Instances:
    found = [tuple(map(decoder.decode, (each.at, each.data, each.links))) for each in records]
    for path, data, links in found:
        is_sound = isinstance(data, dict) and isinstance(links, dict)
        if not (is_sound and all(isinstance(each, tuple) for each in (path, *links.values()))):
            raise Damaged("an attribute is not as any is saved")
    return found


def read_things_instances(
    entries: list[tuple[Value, list[InstanceRecord]]], decoder: Decoder
) -> dict[Hashable, Instances]:
    """By `Owner.key`, without the owners that the maps have lost."""
    keys = ((decode_key(key, decoder), records) for key, records in entries)
    return {key: read_instances(records, decoder) for key, records in keys if key is not None}


def set_actors_instances(entity: Entity, saved: Instances | None) -> None:
    """`None` is for one that was as it had been set up."""
    tables = {("properties",): entity.actor.properties, ("controller",): entity.controller}
    _set({(): entity.actor, **tables}, entity.first_contents, saved)


def set_things_instances(owners: list[Owner], saved: dict[Hashable, Instances]) -> None:
    set_up = [
        (each, first) for each in owners if each.first and (first := first_contents(each.thing))
    ]
    for owner, first in set_up:
        if owner.key not in saved:
            first.put_back()
    for owner, first in set_up:
        _set({(): owner.thing, ("properties",): owner.properties}, first, saved.get(owner.key))


def _set(tables: dict[KeyPath, Any], first: Contents | None, saved: Instances | None) -> None:
    """What the game no longer sets the owner up with is passed over."""
    if first is None:
        return
    if saved is None:
        saved = list(_first_links(tables, first))
    for path, data, links in saved:
        holder = tables[path] if path in tables else _first_at(first, path)
        if holder is None:
            continue
        now = parts_of(holder) or {}
        is_instance = not isinstance(holder, (dict, *SEQUENCES))
        values = {k: copy_value(v) for k, v in data.items() if not same_value(v, now.get(k, now))}
        linked = {key: _first_at(first, to) for key, to in links.items()}
        values |= {key: each for key, each in linked.items() if each is not None}
        for key, value in values.items():
            has_place = isinstance(key, str) if is_instance else key in now
            is_engines = path in tables and is_instance and str(key)[:1] == "_"
            if has_place and not (is_engines or isinstance(holder, tuple)):
                _set_if_possible(holder, key, value)
        if is_instance and path not in tables:
            for name in now.keys() - (first.parts_in(holder) or {}).keys() - data.keys():
                if is_data(now[name]):
                    object.__delattr__(holder, name)


def _first_links(
    tables: dict[KeyPath, Any], first: Contents
) -> Iterator[tuple[KeyPath, dict[Any, Any], dict[Any, KeyPath]]]:
    """Records that put each instance back under the name that it first had."""
    for path in tables:
        values = first.root.get(path[0], {}) if path else first.root
        names = (key for key in values if (*path, key) not in tables and not is_data(values[key]))
        yield path, {}, {name: (*path, name) for name in names}


def _set_if_possible(holder: object, key: object, value: object) -> None:
    try:
        set_part(holder, key, value)
    except AttributeError:  # Its class has lost that slot.
        return


def _first_paths(first: Contents) -> Iterator[tuple[int, KeyPath]]:
    waiting: list[tuple[KeyPath, object]] = [((), first.root)]
    seen = {id(first.root)}
    for path, holder in waiting:
        for key, value in (first.parts_in(holder) or {}).items():
            if id(value) not in seen and first.parts_in(value) is not None and is_data(key):
                seen.add(id(value))
                waiting.append(((*path, key), value))
                yield id(value), (*path, key)


def _first_at(first: Contents, path: KeyPath) -> Any:
    value: object = first.root
    for key in path:
        parts = first.parts_in(value) or {}
        value = next((each for own, each in parts.items() if same_value(own, key)), None)
    return value if first.parts_in(value) is not None else None


def _refuse(value: object, name: str, encoder: Encoder) -> None:
    try:
        encoder.encode(value, name)
    except Unsavable as error:
        cause = f"{name} holds data too, and has been given or changed during play"
        raise Unsavable(f"{error}; {cause}. {_REMEDY}") from None
