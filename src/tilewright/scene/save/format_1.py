"""Saves of format 1: migrating one to the present format, and restoring no more than it holds.

Format 1 knew nothing of much that a scene now saves. Its games set that up in code, so a restore
must leave it as it is, where a present save that is silent means "as the map began".
"""

from typing import Any

import msgspec

from tilewright.model.objects import MapObject
from tilewright.model.snapshots import Fields, set_fields
from tilewright.model.tiles import Tile
from tilewright.scene.actor import Entity
from tilewright.scene.save.actor_reader import ActorReader
from tilewright.scene.save.actors import LookRecord
from tilewright.scene.save.errors import Damaged
from tilewright.scene.save.fields import Patch
from tilewright.scene.save.format import VERSION, Save
from tilewright.scene.save.reader import SaveReader
from tilewright.scene.save.room_reader import RoomReader
from tilewright.scene.save.tiles import TileReader
from tilewright.scene.save.values import Encoder, is_data

Json = dict[str, Any]

_RENAMED = ("airborne_ms", "pressed_ms", "jump_held")  # Each has gained an underscore.
_DROPPED = ("waiting_ms", "last_step")  # A glide between two cells, which is simply over.
_FIELDS = frozenset(
    "visible opacity offset tint x y width height rotation tile properties".split()  # noqa: SIM905
)


def migrate(old: Json) -> Save:
    """Raises `Damaged` if the file is not as format 1 was."""
    try:
        return msgspec.convert(_Migration().of(old), Save)
    except (LookupError, TypeError, AttributeError, ValueError) as error:
        raise Damaged(f"{type(error).__name__}: {error}") from None


class _Migration:
    """Format 1 had the keys `layer NAME#N` and `object ID#N`, and kept no evidence."""

    def __init__(self) -> None:
        self._rooms: dict[str, Json] = {}
        self._tilesets: list[Json] = []
        self._tiles: list[Json] = []
        self._mentioned: list[str | None] = []
        self._encoder = Encoder()

    def of(self, old: Json) -> Json:
        self._here = old["room"]
        for key, room in old.get("rooms", {}).items():
            self._migrate_room(key, room)
        homes = sorted(old.get("homes", []), key=len, reverse=True)
        new: Json = {
            name: old[name]
            for name in ("kind", "map", "time_ms", "room", "spawned", "hero")
            if name in old
        }
        new["actors"] = {
            key: self._actor(key, each, homes) for key, each in old.get("actors", {}).items()
        }
        new |= {
            "format": VERSION,
            "from_format_1": True,
            "data": self._value(old.get("data", {})),
            "flags": self._value(old.get("flags", {})),
            "ambient": self._value(old.get("ambient") and tuple(old["ambient"])),
            "animations": [self._animation(each) for each in old.get("animations", [])],
            "done": [(trigger, self._spot(spot)) for trigger, spot in old.get("done", [])],
            "waiting": [
                (name, key, self._spot(spot)) for name, key, spot in old.get("waiting", [])
            ],
            "events": [
                each | {"spot": self._spot(each["spot"]), "value": self._value(each["value"])}
                for each in old.get("events", [])
            ],
        }
        mentioned = [
            new.get("hero"),
            *(each[1] for each in new["waiting"]),
            *(e["actor"] for e in new["events"]),
        ]
        for key in (*mentioned, *self._mentioned):
            if key and key[0] == "/" and key not in new["actors"]:
                new["actors"][key] = self._actor(key, {}, homes)
        return new | {"rooms": self._rooms, "tilesets": self._tilesets, "tiles": self._tiles}

    def _value(self, value: object) -> Any:
        return self._encoder.encode(value, "a value")

    def _room(self, key: str) -> Json:
        return self._rooms.setdefault(key, {"layers": {}, "objects": {}})

    def _thing(self, room: str, key: str) -> Json:
        """The record of a layer or an object, under the key that format 1 gave it."""
        if key.startswith("layer "):
            identity = {"kind": "", "name": key[6:].rpartition("#")[0], "format_1_key": key}
        else:
            identity = {"format_1_key": key}
        records = self._room(room)["layers" if "kind" in identity else "objects"]
        entry: Json = records.setdefault(key, {"identity": identity})
        return entry

    def _tile(self, tile: Json | None, room: str) -> list[int] | None:
        if tile is None:
            return None
        tileset = {"name": tile["tileset"], "room": room, "namesake": tile.get("namesake", 0)}
        entry = {
            "tileset": _index(self._tilesets, tileset),
            "id": tile["id"],
            "glyph": tile.get("glyph", ""),
        }
        return [_index(self._tiles, entry), tile.get("flips", 0) | 16 * tile.get("still", False)]

    def _fields(self, old: Json, room: str) -> Json:
        new = {name: value for name, value in old.items() if "properties" not in name}
        if old.get("tile"):
            new["tile"] = {"$": "tile", "v": self._tile(old["tile"], room)}
        if old.get("tint"):
            new["tint"] = {"$": "Color", "v": old["tint"]}
        changes = {"set": old.get("properties", {}), "dropped": old.get("dropped_properties", [])}
        return new | {"properties": self._value(changes)}

    def _migrate_room(self, room: str, old: Json) -> None:
        for turn, (key, cell, value) in enumerate(old.get("cells", [])):
            content = value if isinstance(value, int) else self._tile(value, room)
            self._thing(room, key).setdefault("edits", []).append((cell, content, turn))
        for key, fields in old.get("changed", {}).items():
            self._thing(room, key)["fields"] = self._fields(fields, room)
        for key in old.get("removed", []):
            self._thing(room, key)["removed"] = True
        for each in old.get("added", []):
            about = {name: each[name] for name in ("name", "class_name", "shape", "points")}
            self._room(room)["objects"][each["key"]] = {
                "fields": about | self._fields(each["fields"], room)
            }
            self._thing(room, each["layer"]).setdefault("appended", []).append(each["key"])
        for key, number in old.get("layer_ids", {}).items():
            self._thing(room, key)["identity"]["id"] = number

    def _spot(self, old: Json) -> Json:
        room, key = old.get("room"), old.get("key")
        if not room:
            self._mentioned.append(key)
            return {"actor": key or None}
        if not key or key == "gone":
            return {} if key else {"room": room}
        self._thing(room, key)
        is_cell = old.get("cell") is not None
        return (
            {"room": room, "layer": key, "cell": old["cell"]}
            if is_cell
            else {"room": room, "object": key}
        )

    def _actor(self, key: str, old: Json, homes: list[str]) -> Json:
        room: str = old.get("room") or self._here
        record: Json = {}
        if key.startswith("/"):
            home = next(
                (each for each in homes if key.startswith(f"/{each}/")),
                key[1:].rpartition("/object ")[0],
            )
            self._thing(home, thing := key[len(home) + 2 :])
            record["source"], room = (home, thing), old.get("room") or home
        fields = {
            name: value for name, value in old.items() if name not in ("stops", "tile", "state")
        }
        if "stops" in old:
            fields["collision_mask"] = old["stops"]
        if "tile" in old:
            fields["image"] = {
                "value": old["tile"] and {"$": "tile", "v": self._tile(old["tile"], room)}
            }
        if old.get("state") is not None:
            fields["properties"] = self._fields(old["state"], room)["properties"]
        if old.get("controller"):
            name, values = old["controller"]
            kept = {
                f"_{n}" if n in _RENAMED else n: v for n, v in values.items() if n not in _DROPPED
            }
            fields["controller"] = {"cls": ("", name), "attributes": kept}
        if senses := old.get("senses"):
            spots = {
                name: [self._spot(each) for each in senses.get(name, [])]
                for name in ("inside", "touching")
            }
            pushes = [(self._spot(spot), speed) for spot, speed in senses.get("pushes", [])]
            fields["senses"] = senses | spots | {"pushes": pushes}
        return record | {"fields": fields}

    def _animation(self, old: Json) -> Json:
        room = old["spot"].get("room") or self._here
        return old | {
            "spot": self._spot(old["spot"]),
            "screen": self._spot(old["screen"]),
            "frames": [(self._tile(tile, room), ms) for tile, ms in old["frames"]],
            "original": self._tile(old["original"], room),
            "then": old["then"] and (self._tile(old["then"][0], room), old["then"][1]),
        }


def _index(table: list[Json], entry: Json) -> int:
    if entry not in table:
        table.append(entry)
    return table.index(entry)


class _RoomReader(RoomReader):
    def _set_layers_and_fields(self) -> None:
        firsts: dict[Any, Fields] = {**self._baseline.layers}
        firsts |= self._baseline.objects
        for thing, fields in (firsts | self._fields).items():
            if thing in firsts:
                set_fields(thing, {name: fields[name] for name in fields if name in _FIELDS})
            elif isinstance(thing, MapObject):
                set_fields(thing, fields, drop=is_data)

    def _set_colors(self) -> None:
        pass


class _ActorReader(ActorReader):
    def _defaults_for(self, entity: Entity) -> Fields:
        return super()._defaults_for(entity) | {"image_offset": entity.actor.image_offset}

    def _set_attributes(self, entity: Entity, wanted: Fields, patch: Patch | None) -> None:
        pass

    def _set_image(self, entity: Entity, look: Any) -> None:
        is_held = isinstance(look, LookRecord | Tile)
        super()._set_image(entity, look if is_held else entity.own_image)

    def _set_controller(self, entity: Entity, saved: Any) -> None:
        if saved is not None:
            super()._set_controller(entity, saved)

    def _is_controller(self, controller: object, name: str, kind: type | None) -> bool:
        """It named a game's subclass by its built-in base."""
        return super()._is_controller(controller, name, kind) or isinstance(controller, kind or ())


class Format1Reader(SaveReader):
    """Restores a migrated save."""

    _ROOM_READER, _ACTOR_READER = _RoomReader, _ActorReader

    def _set_tiles(self, readers: list[RoomReader], tiles: TileReader) -> None:
        pass

    def _set_worlds_and_lights(self) -> None:
        pass

    def _set_games_values(self) -> None:
        pass
