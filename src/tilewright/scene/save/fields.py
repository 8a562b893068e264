"""The changed fields of anything, to and from a record, by a table of what each may hold."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import msgspec
import numpy as np
from msgspec import Meta

from tilewright.errors import quoted
from tilewright.model.contents import IMMUTABLE, has_instance, has_state, is_pygame_value
from tilewright.model.data_layer import DataLayer
from tilewright.model.figures import Shape
from tilewright.model.grids import Grid
from tilewright.model.icon_fits import IconFit
from tilewright.model.images import Image
from tilewright.model.layers import Blend
from tilewright.model.objects import MapObject, Text
from tilewright.model.snapshots import Fields, fields_of, same_value
from tilewright.model.tiles import Alignment, Tile
from tilewright.model.values import Color, Rect
from tilewright.scene.save.errors import Damaged, Unsavable
from tilewright.scene.save.format import Count, FieldsRecord, Length, Pair, Point, Real
from tilewright.scene.save.values import Decoder, Encoder, is_data, may_change_unseen


class OneOf:
    """A field that holds an instance of one of these classes, or `None`."""

    def __init__(self, *kinds: type) -> None:
        self.kinds = *kinds, type(None)


class Patch(NamedTuple):
    """What has changed in a dictionary."""

    set: dict[Any, Any]
    dropped: list[Any]

    def onto(self, before: Mapping[Any, Any]) -> dict[Any, Any]:
        return {k: v for k, v in before.items() if k not in self.dropped} | self.set


Schema = Mapping[str, Any]
"""For each field a `OneOf`, `Patch`, a schema for a list of records, or a type for msgspec."""

BLANK_OBJECT = fields_of(MapObject())

_NAME = OneOf(str)
ATTRIBUTES = {"attributes": Patch}
_COMMON = {"properties": Patch, **ATTRIBUTES, "class_name": _NAME}
_SIDE = Annotated[int, Meta(ge=1, le=2**16)]
WORLD = {"properties": Patch}
MAP = _COMMON | {
    "name": _NAME,
    "background": OneOf(Color, tuple),
    "parallax_origin": Point,
    "clip_to_bounds": bool,
}
LAYER = _COMMON | {
    "name": _NAME,
    "id": int,
    "visible": bool,
    "opacity": Real,
    "tint": OneOf(Color),
    "blend": Blend,
    "offset": Point,
    "parallax": Point,
    "editor_only": bool | None,
    "image": OneOf(Image),
    "repeat_x": bool,
    "repeat_y": bool,
    "draw_order": Literal["topdown", "index"],
    "color": OneOf(Color, tuple),
    "own_grid": OneOf(Grid),
    "seed": int,
    "data": OneOf(DataLayer),
    "parallax_scaling": bool,
}
OBJECT = _COMMON | {
    **dict.fromkeys(("x", "y", "width", "height", "rotation", "opacity"), Real),
    "name": _NAME,
    "id": int,
    "iid": _NAME,
    "shape": Shape,
    "visible": bool,
    "points": tuple[Point, ...],
    "tile": OneOf(Tile),
    "icon": OneOf(Tile),
    "icon_fit": OneOf(IconFit),
    "text": OneOf(Text),
    "template": OneOf(Path),
}
TILESET = _COMMON | {
    "name": _NAME,
    "tile_width": _SIDE,
    "tile_height": _SIDE,
    "image": OneOf(Image),
    "margin": Length,
    "spacing": Length,
    "offset": Pair,
    "object_alignment": Alignment,
    "render_size": Literal["tile", "grid"],
    "fill_mode": Literal["stretch", "preserve-aspect-fit"],
    "isometric_grid": tuple[_SIDE, _SIDE] | None,
    "transformations": tuple[str, ...],
    "wang_sets": OneOf(list),
    "declared_count": Count,
}
TILE_INFO = _COMMON | {
    "image": OneOf(Image),
    "image_rect": OneOf(Rect),
    "probability": float,
    "shapes": OBJECT,
}


def write_fields(
    encoder: Encoder, now: Fields, before: Fields, schema: Schema, owner: str
) -> FieldsRecord:
    """The fields that differ. `owner` is what a message calls their owner."""
    record: FieldsRecord = {}
    for name, value in now.items():
        if type(value) in IMMUTABLE and name in before and value is before[name]:
            continue
        if name in before and same_value(value, before[name]) and not _may_differ(name, value):
            continue
        if name not in schema:
            raise Unsavable(f"the {name} of {owner} has changed, and only its file can give that")
        kind, label = schema[name], f"{owner}.{name}"
        if kind is Patch:
            if patch := _write_patch(encoder, value, before.get(name, {}), label, name):
                record[name] = patch
        elif isinstance(kind, dict):
            record[name] = [
                write_fields(encoder, each, BLANK_OBJECT, kind, label) for each in value
            ]
        elif isinstance(kind, OneOf):
            if not _is_one_of(value, kind):
                raise Unsavable(f"{label} is {quoted(value)}, which it cannot be")
            record[name] = encoder.encode(value, label)
        else:
            record[name] = write_typed(value, kind, label)
    return record


def write_typed(value: object, kind: Any, label: str) -> Any:
    """A value as JSON, if it would come back equal as that type."""
    plain = _plain(value)
    try:
        back = msgspec.to_builtins(msgspec.convert(plain, kind, strict=False))
    except (ValueError, TypeError) as error:
        raise Unsavable(f"{label} is {quoted(value)}: {error}") from None
    if _plain(back) != plain:
        raise Unsavable(f"{label} is {quoted(value)}, which would come back as {quoted(back)}")
    return plain if type(plain) is int and type(back) is float else back


def read_fields(decoder: Decoder, record: FieldsRecord, schema: Schema, owner: str) -> Fields:
    """Check a record, and give its fields. `completed` lays them over the unchanged ones."""
    fields: Fields = {}
    for name, value in record.items():
        kind = schema.get(name)
        try:
            if kind is None:
                raise ValueError("there is no such field")
            if kind is Patch:
                parts = decoder.decode(value)
                fields[name] = Patch(dict(parts.get("set", {})), list(parts.get("dropped", [])))
            elif isinstance(kind, dict):
                items = (read_fields(decoder, each, kind, owner) for each in value)
                fields[name] = [completed(each, BLANK_OBJECT) for each in items]
            elif isinstance(kind, OneOf):
                fields[name] = decoder.decode(value)
                if not _is_one_of(fields[name], kind):
                    raise ValueError(f"it cannot be {quoted(value)}")
            else:
                typed = msgspec.convert(value, kind)
                fields[name] = value if type(value) is int else typed
        except (ValueError, TypeError, AttributeError) as error:
            raise Damaged(f"{owner}: {name}: {error}") from None
    return fields


def completed(changed: Fields, before: Fields) -> Fields:
    """All the fields that something should have."""
    return before | {
        name: value.onto(before.get(name, {})) if isinstance(value, Patch) else value
        for name, value in changed.items()
    }


def _may_differ(field: str, value: Any) -> bool:
    """From a snapshot that it equals, since the two share an instance."""
    if field in ("properties", "attributes"):
        return bool(value) and may_change_unseen(value)
    return field in ("shapes", "wang_sets") and bool(value) and has_instance(value)


def _write_patch(encoder: Encoder, now: Any, before: Any, label: str, field: str) -> FieldsRecord:
    changed = {
        key: value
        for key, value in now.items()
        if key not in before
        or not same_value(value, before[key])
        or (may_change_unseen(value) and is_data(value))
    }
    if field == "attributes":
        changed = only_data(encoder, changed)
    parts = {"set": changed, "dropped": [key for key in before if key not in now]}
    return {part: encoder.encode(value, label) for part, value in parts.items() if value}


def only_data(encoder: Encoder, attributes: Fields) -> Fields:
    """A game may keep anything in attributes. Those that are not data are left alone."""
    data = {}
    for name, value in attributes.items():
        try:
            encoder.encode(value, name, depth=2)
        except Unsavable:
            # `instances.py` takes this for data, so would not refuse it.
            if name[:1] != "_" and is_data(value) and has_state(value, lambda _: False):
                raise
            continue
        data[name] = value
    return data


def _is_one_of(value: object, kind: OneOf) -> bool:
    return isinstance(value, kind.kinds) and not (value is None and kind is _NAME)


def _plain(value: Any) -> Any:
    """With lists for every kind of sequence, and Python's own numbers."""
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, list | tuple) or is_pygame_value(value):
        return [_plain(item) for item in value]
    return {key: _plain(item) for key, item in value.items()} if isinstance(value, dict) else value
