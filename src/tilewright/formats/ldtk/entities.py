"""Entities as objects, and custom fields as properties."""

from typing import Any, get_args

from tilewright.errors import quoted
from tilewright.formats.files import absolute
from tilewright.formats.ldtk.definitions import Definitions
from tilewright.formats.nodes import JsonNode
from tilewright.limits import Budget
from tilewright.model.icon_fits import FitMode, IconFit
from tilewright.model.keywords import find_property
from tilewright.model.objects import EntityRef, MapObject, ObjectLayer
from tilewright.model.tiles import Tile, Tileset
from tilewright.model.values import Color, Point, Properties, Rect


class EntityReader:
    """A reader of one level's entities. A field's odd value is kept, and stops no load."""

    def __init__(self, definitions: Definitions, budget: Budget) -> None:
        self._definitions, self._budget = definitions, budget
        self._count = 0
        self._cutouts: dict[tuple[Tileset, Rect], Tile] = {}
        self.cutouts = Tileset("Cutouts", 0, 0)
        """Icons and tile fields that are not exactly one tile of their sheet."""

    def fill(self, layer: ObjectLayer, node: JsonNode, side: int) -> None:
        for each in node.each("entityInstances"):
            self._budget.spend("objects", 1, each.place)
            self._count += 1
            (x, y), (across, down) = each.numbers("px", 2), each.numbers("__pivot", 2, (0, 0))
            width, height = each.number("width", side), each.number("height", side)
            properties: Properties = dict.fromkeys(map(str, each.array("__tags")), True)
            properties |= self.fields(each, side, layer.offset)
            kind, name = each.text("__identifier"), find_property("name", properties)
            thing = MapObject(
                name if name and isinstance(name, str) else kind,
                x - across * width,
                y - down * height,
                width,
                height,
                id=self._count,
                iid=each.text("iid"),
                class_name=kind,
                icon=self._tile(icon) if (icon := each.child("__tile")) else None,
                properties=properties,
                place=each.place,
            )
            if thing.icon and thing.icon.tileset.nominal_size(thing.icon.id) != (width, height):
                thing.icon_fit = _fit(self._definitions.entity(each), (across, down))
            layer.add(thing)

    def fields(self, owner: JsonNode, side: int, offset: Point = (0, 0)) -> Properties:
        """Custom fields as properties. Points count in the grid of `side` and `offset`."""
        properties = {}
        for field in owner.each("fieldInstances"):
            kind = field.text("__type").removeprefix("Array<").removesuffix(">")
            value = field.raw("__value")
            items = value if isinstance(value, list) else [value]
            self._budget.spend("properties", len(items), field.place)
            items = [self._value(kind, item, field, side, offset) for item in items]
            properties[field.text("__identifier")] = items if isinstance(value, list) else items[0]
        return properties

    def _value(self, kind: str, value: Any, field: JsonNode, side: int, offset: Point) -> Any:
        if isinstance(value, dict):
            node = JsonNode(value, field.file, f"{field.path}.__value")
            if kind == "Point":
                x, y = ((node.number(axis) + 0.5) * side for axis in ("cx", "cy"))
                return x + offset[0], y + offset[1]
            if kind == "EntityRef":
                level = self._definitions.level_names.get(node.text("levelIid"))
                return EntityRef(level, node.text("entityIid")) if level else None
            if kind == "Tile":
                return self._tile(node)
        if isinstance(value, dict | list):
            return quoted(value, 10_000)
        if kind == "Float" and type(value) is int and abs(value) < 2**53:
            return float(value)
        if kind == "Color":
            return Color.parse(value) or value
        if kind == "FilePath" and value and isinstance(value, str) and "://" not in value:
            return absolute(self._definitions.file.parent / value.replace("\\", "/"))
        return value

    def _tile(self, node: JsonNode) -> Tile | None:
        sheet = self._definitions.sheets.get(node.text("tilesetUid"))
        if sheet is None or not sheet.drawable:
            return None
        if node.has("srcRect"):  # Before LDtk 1.0.
            rect = Rect(*map(int, node.numbers("srcRect", 4)))
        else:
            rect = Rect(*(node.integer(field) for field in "xywh"))
        tileset, side = sheet.tileset, sheet.tileset.tile_width
        step = side + tileset.spacing
        (column, off_x), (row, off_y) = (divmod(at - tileset.margin, step) for at in rect.topleft)
        if not (0 <= column < sheet.columns and 0 <= row < sheet.rows and min(rect.size) > 0):
            return None
        if rect.size == (side, side) and not off_x and not off_y:
            return Tile(tileset, row * sheet.columns + column)
        if (tileset, rect) not in self._cutouts:
            self._budget.limits.check("image_pixels", rect.w * rect.h, node.place, "a tile's area")
            cutouts = self.cutouts
            info = cutouts.info(number := len(self._cutouts))
            info.image, info.image_rect = tileset.image, rect
            cutouts.tile_width = max(cutouts.tile_width, rect.w)
            cutouts.tile_height = max(cutouts.tile_height, rect.h)
            self._cutouts[tileset, rect] = Tile(cutouts, number)
        return self._cutouts[tileset, rect]


def _fit(definition: JsonNode | None, pivot: Point) -> IconFit | None:
    """An entity's tile render mode, with LDtk's own defaults for what is missing or unknown."""
    if definition is None:
        return None
    name = definition.text("tileRenderMode")
    name = "Cover" if name == "Crop" else name  # Before LDtk 0.8.1.
    mode: FitMode = next((each for each in get_args(FitMode) if each == name), "FitInside")
    if mode != "NineSlice":
        return IconFit(mode, pivot)
    has_borders = len(definition.array("nineSliceBorders")) == 4
    borders = definition.numbers("nineSliceBorders", 4) if has_borders else [2] * 4
    top, right, bottom, left = (max(int(each), 0) for each in borders)
    return IconFit(mode, pivot, (top, right, bottom, left))
