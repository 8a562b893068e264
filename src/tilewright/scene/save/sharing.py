"""Lists, dictionaries and other mutable values that are held in more than one place.

Each place is saved with its own copy. The save also lists the places that held one and the same
value, and once a restore has set everything else, it gives them one again.
"""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from tilewright.model.contents import (
    IMMUTABLE,
    has_members,
    is_flat,
    members_of,
    parts_of,
    set_part,
)
from tilewright.model.snapshots import added_attributes, copy_value, same_value
from tilewright.model.tiles import Tile
from tilewright.scene.actor import Entity
from tilewright.scene.save import actors
from tilewright.scene.save.context import SceneParts
from tilewright.scene.save.errors import Damaged, NoLongerFits
from tilewright.scene.save.format import Value
from tilewright.scene.save.owners import KeyPath, Owner
from tilewright.scene.save.values import Decoder, Encoder, is_data


class _Table(NamedTuple):
    """An owner's properties or attributes. `first` is what they are without a save."""

    owner: object
    name: str
    holder: Any
    values: Mapping[Any, Any]
    first: Mapping[Any, Any] | None = None
    entity: Entity | None = None


class _Place(NamedTuple):
    path: KeyPath
    """An owner's key, or `None` for the scene; the name of one of its tables; and keys in that."""
    value: object
    is_changed: bool
    """Otherwise the game and its maps give this very value in every run."""


def write_shared(
    parts: SceneParts, owners: list[Owner], entities: Iterable[Entity], encoder: Encoder
) -> list[Value]:
    """For each such value, its places. The first has the value that the others are given."""
    return [
        [
            encoder.encode(list(place.path), "a shared value's place")
            for place in (places[0], *(each for each in places[1:] if each.is_changed))
        ]
        for places in _shared_in(parts, list(_tables(parts, owners, entities)))
    ]


def read_shared(records: list[Value], decoder: Decoder) -> list[list[KeyPath]]:
    """Without the places whose owners the maps have lost."""
    groups: list[list[KeyPath]] = []
    for record in records:
        groups.append([])
        for each in record if isinstance(record, list) else [None]:
            try:
                path = decoder.decode(each)
                if not isinstance(path, list) or len(path) < 2:
                    raise TypeError
                hash(tuple(path))
            except NoLongerFits:
                continue
            except TypeError:
                raise Damaged("a shared value has a place that is none") from None
            groups[-1].append(tuple(path))
    return groups


def set_shared(parts: SceneParts, owners: list[Owner], groups: list[list[KeyPath]]) -> None:
    """Make one value of each group's, and part those that have come to be one since the save."""
    listed = list(_tables(parts, owners, parts.registry.by_key.values()))
    saved = {path: number for number, group in enumerate(groups) for path in group}
    tables = {(each.owner, each.name): each for each in listed}
    kept = [each for each in listed if each.owner is not None]  # The scene's own are new.
    for first, *others in _shared_in(parts, kept):
        for path, value, is_changed in others:
            is_kept = path in saved and saved[path] == saved.get(first.path)
            if is_changed and not is_kept and not has_members(value):
                _put(tables[path[:2]], path[2:], copy_value(value))
    for group in groups:
        places = [(tables[path[:2]], path[2:]) for path in group if path[:2] in tables]
        found = [(*each, value) for each in places if _is_mutable(value := _value_at(*each))]
        for table, keys, value in found[1:]:
            if value is not found[0][2] and isinstance(found[0][2], type(value)):
                _put(table, keys, found[0][2])


def _shared_in(parts: SceneParts, tables: list[_Table]) -> list[list[_Place]]:
    """Those that a save must tell of. What is unchanged is looked through first."""
    places: dict[int, list[_Place]] = {}
    dictionaries = [each for each in tables if each.holder is each.values]
    tops = [(_is_changed(parts, *each), *each) for each in _suspects(tables)]
    if not tops and len({id(each.holder) for each in dictionaries}) == len(dictionaries):
        return []
    for table in dictionaries:
        place = _Place((table.owner, table.name), table.holder, table.first is None)
        places.setdefault(id(table.holder), []).append(place)
    for is_changed, table, key in sorted(tops, key=lambda each: each[0]):
        first = table.entity.first_contents if table.entity else None
        start: KeyPath = table.owner, table.name, key
        waiting = [(start, table.values[key], table.holder is table.values)]
        for path, value, is_known_data in waiting:
            is_known_data = is_known_data or is_data(value)
            if not is_known_data and (first is None or first.parts_in(value) is None):
                continue
            if _is_mutable(value):
                own = places.setdefault(id(value), [])
                own += [_Place(path, value, is_changed)] * (is_known_data or not own)
                if own[0].path is not path:
                    continue
            items = enumerate(value) if type(value) is list else (parts_of(value) or {}).items()
            waiting += [
                ((*path, name), each, is_known_data)
                for name, each in items
                if type(each) not in IMMUTABLE and (is_known_data or is_data(name))
            ]
    return [each for each in places.values() if any(place.is_changed for place in each[1:])]


def _suspects(tables: list[_Table]) -> list[tuple[_Table, Any]]:
    """The entries that lead to something that is reached twice. This is far quicker than paths."""
    entries = [
        (table, key)
        for table in tables
        for key, value in table.values.items()
        if type(value) not in IMMUTABLE
    ]
    reached_from = {id(table.holder): -1 for table in tables if table.holder is table.values}
    suspects: set[int] = set()
    for number, (table, key) in enumerate(entries):
        first = table.entity.first_contents if table.entity else None
        waiting = [table.values[key]]
        while waiting:
            if (kind := type(value := waiting.pop())) in IMMUTABLE:
                continue
            if kind is not tuple:
                if id(value) in reached_from:
                    suspects.update((number, reached_from[id(value)]))
                    continue
                if _is_mutable(value):
                    reached_from[id(value)] = number
            if kind in (list, tuple, dict):
                waiting += value.values() if kind is dict else value
            elif (inside := parts_of(value)) and (
                (first and first.parts_in(value) is not None) or is_data(value)
            ):
                waiting += inside.values()
    return [entries[number] for number in sorted(suspects - {-1})]


def _is_changed(parts: SceneParts, table: _Table, key: object) -> bool:
    value = table.values[key]
    if table.first is None or key not in table.first or not same_value(value, table.first[key]):
        return True
    return table.entity is not None and (
        id(value) not in parts.first_values.get(table.entity, ())
        or actors.has_changed_inside(table.entity)
    )


def _is_mutable(value: object) -> bool:
    if type(value) in (list, dict):
        return True
    if getattr(getattr(value, "__dataclass_params__", None), "frozen", False):
        return False
    return is_flat(value) or (not isinstance(value, tuple) and parts_of(value) is not None)


def _tables(parts: SceneParts, owners: list[Owner], entities: Iterable[Entity]) -> Iterator[_Table]:
    for entity in entities:
        actor, start = entity.actor, parts.starts.get(entity, {})
        own = actor.properties
        yield _Table(actor, "properties", own, own, start.get("properties"), entity)
        if attributes := actors.attributes_of(entity):
            yield _Table(actor, "attributes", actor, attributes, start.get("attributes"), entity)
        if (controller := entity.controller) is not None and (members := members_of(controller)):
            yield _Table(actor, "controller", controller, members)
    for owner in owners:
        key, first = owner.key, owner.first or {}
        if (own := owner.properties) is not None:
            yield _Table(key, "properties", own, own, first.get("properties"))
        if attributes := added_attributes(owner.thing):
            yield _Table(key, "attributes", owner.thing, attributes, first.get("attributes"))
    yield _Table(None, "data", parts.state.data, parts.state.data)
    yield _Table(None, "flags", parts.state.flags, parts.state.flags)


def _value_at(table: _Table, keys: KeyPath) -> object:
    if not keys:
        return table.holder if table.holder is table.values else None
    if keys[0] not in table.values:
        return None
    value = _part_of(table.holder, keys[0])
    for key in keys[1:]:
        if key not in (parts_of(value) or {}):
            return None
        value = _part_of(value, key)
    return value


def _part_of(holder: Any, key: Any) -> object:
    is_container = isinstance(holder, dict | list | tuple) or not isinstance(key, str)
    return holder[key] if is_container else object.__getattribute__(holder, key)


def _put(table: _Table, keys: KeyPath, value: object) -> None:
    if keys:
        _with_part(table.holder, keys, value)
    elif table.name == "properties" and not isinstance(table.owner, Tile | tuple):
        setattr(table.owner, table.name, value)


def _with_part(holder: Any, keys: KeyPath, value: object) -> object:
    """The holder, with a value at some depth in it. A tuple is made anew."""
    old = _part_of(holder, keys[0])
    if (new := _with_part(old, keys[1:], value) if keys[1:] else value) is old:
        return holder
    if isinstance(holder, tuple):
        return tuple.__new__(type(holder), (*holder[: keys[0]], new, *holder[keys[0] + 1 :]))
    set_part(holder, keys[0], new)
    return holder
