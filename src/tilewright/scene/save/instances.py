"""Instances in an actor's attributes that hold data beside pictures, sounds and the like.

No save can make such an instance again. It holds the data, which a restore puts back into the
instance that the game set the actor up with. Each is named by the path at which it was then.
"""

from collections.abc import Iterator, Mapping
from typing import Any

from tilewright.model.contents import (
    IMMUTABLE,
    SEQUENCES,
    Contents,
    are_alike,
    has_members,
    is_flat,
    parts_of,
    set_part,
)
from tilewright.model.snapshots import copy_value, same_value
from tilewright.scene.actor import Entity
from tilewright.scene.registry import holds_scene
from tilewright.scene.save.actors import attributes_of
from tilewright.scene.save.errors import Damaged, Unsavable
from tilewright.scene.save.format import InstanceRecord
from tilewright.scene.save.values import Decoder, Encoder, is_data

Path = tuple[Any, ...]
Instances = list[tuple[Path, dict[Any, Any], dict[Any, Path]]]
"""`InstanceRecord`s, decoded."""

_REMEDY = "Start the attribute's name with an underscore to have it left alone"


def write_instances(
    entity: Entity, encoder: Encoder, owner: str, is_set_up_again: bool
) -> list[InstanceRecord]:
    """Raises `Unsavable` if some data could not be put back."""
    attributes, first = attributes_of(entity), entity.first_contents or Contents({})
    paths = dict(_first_paths(first))
    records: list[InstanceRecord] = []
    seen: set[int] = set()

    def visit(path: Path, parts: Mapping[Any, Any], before: Mapping[Any, Any], label: str) -> None:
        data, links = {}, {}
        for key, value in parts.items():
            name = f"{label}.{key}" if isinstance(key, str) else f"{label}[{key!r}]"
            if is_data(value):
                data[key] = value
            elif id(value) in paths:
                links[key] = paths[id(value)]
                enter(value, name)
            elif not same_value(value, before.get(key)) and _has_state(value, entity):
                _refuse(value, name, encoder)
        if (data and path) or links:
            values = data if path else {}, links
            records.append(InstanceRecord(*(encoder.encode(v, label) for v in (path, *values))))

    def enter(value: object, name: str) -> None:
        if id(value) not in seen:
            seen.add(id(value))
            parts, before = parts_of(value) or {}, first.parts_in(value) or {}
            if not has_members(value):
                if not are_alike(parts, before) and _has_state(value, entity):
                    _refuse(value, name, encoder)
                parts = {key: each for key, each in parts.items() if type(each) not in IMMUTABLE}
            visit(paths[id(value)], parts, before, name)

    public = {name: value for name, value in attributes.items() if name[0] != "_"}
    visit((), public, entity.first_attributes or {}, owner)
    if records and not is_set_up_again and first.has_changed():
        name = next(name for name, value in public.items() if id(value) in seen)
        raise Unsavable(
            f"{owner}.{name} holds data beside what is not data, and a restore could not make it."
            f" Set it in the __init__ of a subclass of Actor. Or else: {_REMEDY.lower()}"
        )
    return records


def read_instances(records: list[InstanceRecord], decoder: Decoder) -> Instances:
    found = [tuple(map(decoder.decode, (each.at, each.data, each.links))) for each in records]
    for path, data, links in found:
        is_sound = isinstance(data, dict) and isinstance(links, dict)
        if not (is_sound and all(isinstance(each, tuple) for each in (path, *links.values()))):
            raise Damaged("an attribute of an actor is not as any is saved")
    return found


def set_instances(entity: Entity, saved: Instances) -> None:
    """What the game no longer sets the actor up with is passed over."""
    if (first := entity.first_contents) is None or not saved:
        return
    for path, data, links in saved:
        holder = _first_at(first, path) if path else entity.actor
        if (before := first.parts_in(holder if path else first.root)) is None:
            continue
        is_instance, now = not path or has_members(holder), parts_of(holder) or {}
        values = {k: copy_value(v) for k, v in data.items() if not same_value(v, now.get(k, now))}
        linked = {key: _first_at(first, to) for key, to in links.items()}
        values |= {key: each for key, each in linked.items() if each is not None}
        for key, value in values.items():
            has_place = isinstance(key, str) if is_instance else key in now
            if has_place and not isinstance(holder, tuple) and (path or key[:1] != "_"):
                _set_if_possible(holder, key, value)
        for name in now.keys() - before.keys() - data.keys() if is_instance else ():
            if is_data(now[name]):
                object.__delattr__(holder, name)


def _set_if_possible(holder: object, key: object, value: object) -> None:
    try:
        set_part(holder, key, value)
    except AttributeError:  # Its class has lost that slot.
        return


def _first_paths(first: Contents) -> Iterator[tuple[int, Path]]:
    waiting: list[tuple[Path, object]] = [((), first.root)]
    seen = {id(first.root)}
    for path, holder in waiting:
        for key, value in (first.parts_in(holder) or {}).items():
            if id(value) not in seen and first.parts_in(value) is not None and is_data(key):
                seen.add(id(value))
                waiting.append(((*path, key), value))
                yield id(value), (*path, key)


def _first_at(first: Contents, path: Path) -> Any:
    value: object = first.root
    for key in path:
        parts = first.parts_in(value) or {}
        value = next((each for own, each in parts.items() if same_value(own, key)), None)
    return value if first.parts_in(value) is not None else None


def _has_state(value: object, entity: Entity) -> bool:
    """Whether there are numbers or text anywhere in it."""
    waiting, seen = [value], set()
    while waiting:
        if isinstance(each := waiting.pop(), int | float | str) or is_flat(each):
            return True
        if id(each) not in seen and not holds_scene(each, entity.actor.scene):
            seen.add(id(each))
            waiting += (parts_of(each) or {}).values()
    return False


def _refuse(value: object, name: str, encoder: Encoder) -> None:
    try:
        encoder.encode(value, name)
    except Unsavable as error:
        what = "changed" if isinstance(value, (dict, *SEQUENCES)) else "been made"
        cause = f"{name} holds data too, and has {what} during play"
        raise Unsavable(f"{error}; {cause}. {_REMEDY}") from None
