"""The things, other than actors, on which a game may keep properties and attributes."""

from collections.abc import Hashable, Iterator, Mapping
from itertools import count
from typing import Any, NamedTuple

from tilewright.errors import quoted
from tilewright.model.baseline import (
    BLANK_INFO,
    all_layers,
    baseline_of,
    table_baseline,
    tileset_baseline,
)
from tilewright.model.contents import IMMUTABLE
from tilewright.model.data_layer import DataLayer
from tilewright.model.snapshots import Fields, added_attributes, set_attributes
from tilewright.model.tiles import Tile, TileInfo, Tileset
from tilewright.model.world import Room, World
from tilewright.model.world_baseline import keep_world_baseline
from tilewright.scene.lights import Light
from tilewright.scene.registry import first_contents
from tilewright.scene.save.art import games_tilesets
from tilewright.scene.save.context import SceneParts
from tilewright.scene.save.errors import Damaged, NoLongerFits
from tilewright.scene.save.fields import ATTRIBUTES, completed, read_fields, write_fields
from tilewright.scene.save.format import FieldsRecord, Value
from tilewright.scene.save.values import Decoder, Encoder, is_data

KeyPath = tuple[Any, ...]
"""The keys, indices and attribute names that lead to a value, from the outside in."""

_BLANK: Fields = {"attributes": {}}


class Owner(NamedTuple):
    """A map, layer, object, tileset, tile's entry or shape, world, room or light."""

    thing: Any
    key: Hashable
    """A value that names it in a save."""
    first: Fields | None
    """Its fields as the maps began. `None` for one that a restore may have to make anew."""

    @property
    def label(self) -> str:
        """What a message calls it."""
        match self.key:
            case Tile(tileset=tileset, id=number):
                return f"tileset {quoted(tileset.name)}[{number}]"
            case DataLayer(name=name), number:
                return f"layer {quoted(name)}.meanings[{number}]"
        kind = type(self.thing).__name__
        return f"{kind} {quoted(self.thing.name)}" if hasattr(self.thing, "name") else kind

    @property
    def properties(self) -> Any:
        """`None` for a room or a light."""
        return getattr(self.thing, "properties", None)


def owners_in(parts: SceneParts) -> list[Owner]:
    """Without the tiles, rooms and lights that hold nothing of note. Removed things count."""
    firsts: dict[Any, Fields | None] = {}
    tilesets: dict[Tileset, None] = {}
    rooms = sorted(parts.rooms.loaded, key=parts.rooms.loader.key_of)
    for tilemap in (room.tilemap for room in rooms):
        baseline = baseline_of(tilemap)
        firsts[tilemap] = baseline.fields
        firsts.update(baseline.layers)
        firsts.update(baseline.objects)
        for thing in (*all_layers(tilemap), *tilemap.objects):
            firsts.setdefault(thing, None)
        tilesets |= dict.fromkeys(baseline.tilesets)
    return [
        *(Owner(each, each, first) for each, first in firsts.items()),
        *_art_owners(firsts, tilesets, games_tilesets(parts)),
        *_scene_owners(parts),
    ]


def decode_key(value: Value, decoder: Decoder) -> Hashable:
    """`None` for an owner that the maps have lost."""
    try:
        hash(key := decoder.decode(value))
    except NoLongerFits:
        return None
    except TypeError:
        raise Damaged(f"{quoted(value)} names nothing") from None
    return key  # type: ignore[no-any-return]


def write_attributes(owners: list[Owner], encoder: Encoder) -> list[tuple[Value, FieldsRecord]]:
    """Those of worlds, rooms and lights. The rest are saved with their owners' other fields."""
    entries = []
    for owner in owners:
        if isinstance(owner.thing, World | Room | Light):
            now = {"attributes": added_attributes(owner.thing)}
            if record := write_fields(encoder, now, owner.first or _BLANK, ATTRIBUTES, owner.label):
                entries.append((encoder.encode(owner.key, owner.label), record))
    return entries


def read_attributes(
    entries: list[tuple[Value, FieldsRecord]], decoder: Decoder
) -> dict[Hashable, Fields]:
    return {
        decode_key(key, decoder): read_fields(decoder, record, ATTRIBUTES, "an attribute")
        for key, record in entries
    }


def restore_attributes(parts: SceneParts, saved: Mapping[Hashable, Fields]) -> None:
    for thing, key, first in _scene_owners(parts, even_blank=bool(saved)):
        set_attributes(thing, completed(saved.get(key, {}), first or _BLANK)["attributes"], is_data)


def _art_owners(
    firsts: Mapping[Any, Fields | None], maps_own: Mapping[Tileset, None], games_own: list[Tileset]
) -> Iterator[Owner]:
    for tileset in (*maps_own, *games_own):
        baseline = tileset_baseline(tileset) if tileset in maps_own else None
        yield Owner(tileset, tileset, baseline.fields if baseline else None)
        for number, info in tileset.tiles.items():
            if _has_values(info):
                first = baseline.infos.get(number, BLANK_INFO) if baseline else None
                yield Owner(info, Tile(tileset, number), first)
            for index, shape in enumerate(info.shapes):
                if added_attributes(shape):
                    yield Owner(shape, (Tile(tileset, number), index), None)
    tables = {id(each.meanings): each for each in firsts if isinstance(each, DataLayer)}
    for layer in tables.values():  # Rooms may share one.
        infos = table_baseline(layer.meanings) if firsts[layer] else None
        for number, info in layer.meanings.items():
            if _has_values(info):
                first = None if infos is None else infos.get(number, BLANK_INFO)
                yield Owner(info, (layer, number), first)


def _scene_owners(parts: SceneParts, even_blank: bool = False) -> Iterator[Owner]:
    """The worlds, and the rooms and lights that have or had attributes."""
    loader = parts.rooms.loader
    for name, world in loader.worlds.items():
        first = keep_world_baseline(world)
        fields = {"properties": first.properties, "attributes": first.attributes.get(world, {})}
        yield Owner(world, ("world", name), fields)
        for room in world:
            had = first.attributes.get(room, {})
            if even_blank or had or added_attributes(room) or first_contents(room):
                fields = {"attributes": had}
                yield Owner(
                    room, ("room", loader.key_of(room)), fields if room in first.places else None
                )
    objects = {light: thing for thing, (_, light) in parts.spawner.map_lights.items()}
    numbers = count()
    for light in parts.state.lights:
        key = "light", objects[light] if light in objects else next(numbers)
        if even_blank or added_attributes(light):
            yield Owner(light, key, None)


def _has_values(info: TileInfo) -> bool:
    is_plain = IMMUTABLE.issuperset(map(type, info.properties.values()))
    return not is_plain or bool(added_attributes(info) or first_contents(info))
