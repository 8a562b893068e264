"""A tree of parts as JSON."""

import json
import math
from typing import Any

from tilewright.formats.conversion.output import Output
from tilewright.formats.tiled.writing.parts import LAYER_DEFAULTS, Part, tidy

_LAYERS = {"layer": "tilelayer", **{tag: tag for tag in ("objectgroup", "imagelayer", "group")}}
# The array that each repeated element goes in, and the key of each element that holds a list.
_ARRAYS = {"tileset": "tilesets", "object": "objects", "tile": "tiles", "chunk": "chunks"}
_ARRAYS |= {"wangcolor": "colors", "wangtile": "wangtiles"} | dict.fromkeys(_LAYERS, "layers")
_ARRAYS |= {"wangcornercolor": "cornercolors", "wangedgecolor": "edgecolors"}
_LISTS = {"properties": "properties", "animation": "animation", "wangsets": "wangsets"}
_LISTS |= {"terraintypes": "terrains"}
_IMAGE_KEYS = {"source": "image", "width": "imagewidth", "height": "imageheight"}

# JSON states what XML leaves to defaults, and other programs' readers rely on that.
_STATED: dict[str, dict[str, Any]] = {
    "map": {"type": "map", "tilesets": (), "layers": ()},
    "tileset": {"margin": 0, "spacing": 0},
    "layer": LAYER_DEFAULTS,
    "group": LAYER_DEFAULTS | {"layers": ()},
    "imagelayer": LAYER_DEFAULTS | {"image": ""},
    "objectgroup": LAYER_DEFAULTS | {"draworder": "topdown", "objects": ()},
    "object": {"name": "", "type": "", "width": 0, "height": 0, "rotation": 0, "visible": True},
    "wangset": {"colors": (), "wangtiles": ()},
}


def to_tmj(root: Part, output: Output) -> bytes:
    # Half of a surrogate pair, which JSON can hold and UTF-8 cannot, becomes its JSON escape.
    return (_text(_object(root, output), "") + "\n").encode("utf-8", "backslashreplace")


def _object(part: Part, output: Output) -> dict[str, Any]:
    for element in part.foreign():
        output.lose(f"the XML element <{element.tag}> of {part.title}", part.place)
    fields = {name: tidy(value) for name, value in part.stated().items()}
    if part.tag in ("property", "item"):
        return fields | {"type": fields.get("type", "string"), "value": _value(part, output)}
    if part.tag in _LAYERS:
        fields["type"] = _LAYERS[part.tag]
    if part.content is not None:
        cells = not isinstance(part.content, str)
        fields["text" if part.tag == "text" else "data"] = (
            part.content.ravel().tolist() if cells else part.content
        )
    for child in part.children:
        _include(fields, child, part, output)
    if "template" not in fields and "source" not in fields:
        fields |= {k: v for k, v in _STATED.get(part.tag, {}).items() if k not in fields}
    return fields


def _include(fields: dict[str, Any], child: Part, parent: Part, output: Output) -> None:
    tag = child.tag
    if tag in _LISTS:
        _object(Part(tag, child.origin), output)
        fields[_LISTS[tag]] = [_object(each, output) for each in child.children]
        return
    inner = _object(child, output)
    if tag in _ARRAYS and parent.tag != "tile":
        fields.setdefault(_ARRAYS[tag], []).append(inner)
    elif tag == "image":
        if key := inner.pop("trans", None):
            fields["transparentcolor"] = f"#{key}"
        fields |= {_IMAGE_KEYS.get(name, f"image{name}"): value for name, value in inner.items()}
    elif tag == "data":
        fields |= {k: v for k, v in inner.items() if (k, v) != ("encoding", "csv")}
        fields |= {} if "data" in inner else _extent(inner.get("chunks", []))
    elif tag in ("polygon", "polyline"):
        fields[tag] = [{"x": tidy(x), "y": tidy(y)} for x, y in inner["points"]]
    else:
        fields[tag] = True if tag in ("ellipse", "capsule", "point") else inner


def _extent(chunks: list[dict[str, Any]]) -> dict[str, Any]:
    """What JSON says of an infinite layer."""
    fields: dict[str, Any] = {"chunks": chunks}
    for axis, side in (("x", "width"), ("y", "height")):
        start = fields[f"start{axis}"] = min((chunk[axis] for chunk in chunks), default=0)
        fields[side] = max((chunk[axis] + chunk[side] for chunk in chunks), default=0) - start
    return fields


def _value(part: Part, output: Output) -> Any:
    kind, value = part.fields.get("type"), part.fields["value"]
    if kind == "list":
        return [_object(item, output) for item in part.children]
    if kind == "class":
        members = (_object(each, output) for child in part.children for each in child.children)
        return {member["name"]: member["value"] for member in members}
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def _text(value: object, indent: str) -> str:
    """Indented, except that whatever holds only single values takes one line."""
    members = (
        value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    )
    if {dict, list}.isdisjoint(map(type, members)):
        return json.dumps(value, ensure_ascii=False, default=tidy)
    inner = indent + " "
    if isinstance(value, dict):
        lines = (f"{inner}{_text(key, inner)}: {_text(each, inner)}" for key, each in value.items())
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    return "[\n" + ",\n".join(inner + _text(each, inner) for each in members) + f"\n{indent}]"
