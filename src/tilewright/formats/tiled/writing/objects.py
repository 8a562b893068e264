"""Objects, with their templates where those still apply."""

from contextlib import suppress

from tilewright.errors import MapError
from tilewright.formats.tiled.source_nodes import origin_of
from tilewright.formats.tiled.templates import template_at
from tilewright.formats.tiled.writing.parts import Part
from tilewright.formats.tiled.writing.properties import add_properties, tile_reference
from tilewright.formats.tiled.writing.tiled_file import TiledFile
from tilewright.model.objects import MapObject, Text

_NO_TEMPLATE = MapObject()
_TEXT_FIELDS = {"font": "fontfamily", "size": "pixelsize"}


def object_part(thing: MapObject, number: int, target: TiledFile) -> Part:
    part = Part("object", origin_of(thing._as_read), {"id": number}, place=thing.place)
    base, tile = _template(thing, target), thing.tile
    part.fields["template"] = base.template and target.relative(base.template)
    part.put("name", thing.name, base.name)
    part.put_class(thing.class_name, base.class_name or (tile.class_name if tile else ""))
    part.put("gid", tile and target.tilesets.cell(tile), _gid_from(base, thing, target))
    part.fields |= {"x": thing.x, "y": thing.y}
    size = thing.width, thing.height
    if target.is_json and base.template is None:  # Tiled 1.8 does not find a tile's size itself.
        with suppress(MapError):
            size = thing.size
    # A size overrides a template's only as a whole.
    resized = base.template and size != (base.width, base.height)
    part.put("width", size[0], None if resized else base.width)
    part.put("height", size[1], None if resized else base.height)
    for name in ("rotation", "opacity", "visible"):
        part.put(name, getattr(thing, name), getattr(base, name))

    icon = thing.icon and tile_reference(thing.icon, target)
    inherited = target.reading.properties.defaults(thing.class_name, "object")
    if tile is not None:
        of_tile = target.properties_of(tile.tileset.info(tile.id))
        inherited |= target.reading.passed_on(tile, of_tile, thing.class_name)
    inherited |= base.properties
    extra = {
        "iid": thing.iid,
        "icon": icon,
        "icon_fit": thing.icon_fit and thing.icon_fit._asdict(),
    }
    add_properties(part, target.properties_of(thing), target, inherited, extra)

    stated = part.origin is not None and part.origin.has(thing.shape)
    if stated or (thing.shape, thing.points, thing.text) != (base.shape, base.points, base.text):
        _add_shape(part, thing)
    return part


def _template(thing: MapObject, target: TiledFile) -> MapObject:
    """An object is detached from its template once it lacks something that the template has."""
    if thing.template is None:
        return _NO_TEMPLATE
    with suppress(MapError):
        base = template_at(thing.template, thing.place, target.reading)
        lacks = (
            any(getattr(base, n) and not getattr(thing, n) for n in ("name", "class_name", "tile"))
            or (thing.shape == "rectangle" and base.shape != "rectangle")
            or (
                (thing.width, thing.height) != (base.width, base.height)
                and min(thing.width, thing.height) <= 0
            )
            or base.properties.keys() - thing.properties.keys()
        )
        return _NO_TEMPLATE if lacks else base
    return _NO_TEMPLATE


def _gid_from(base: MapObject, thing: MapObject, target: TiledFile) -> int | None:
    return target.tilesets.cell(thing.tile) if thing.tile and thing.tile == base.tile else None


def _add_shape(part: Part, thing: MapObject) -> None:
    if thing.text is not None:
        text = part.add("text")
        text.content = thing.text.text
        for name, default in Text._field_defaults.items():
            value = getattr(thing.text, name)
            spelt = (str(value), str(default)) if name == "color" else (value, default)
            text.put(_TEXT_FIELDS.get(name, name), *spelt)
    elif thing.shape in ("polygon", "polyline"):
        part.add(thing.shape, points=[(x, y) for x, y in thing.points])
    elif thing.shape in ("ellipse", "capsule", "point"):
        part.add(thing.shape)
