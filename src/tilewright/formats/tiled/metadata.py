"""The one property through which a Tiled file holds what Tiled has no form for.

Its value is a JSON object with a `format` number. docs/converting-to-tiled.md lists its keys.
"""

from contextlib import suppress
from pathlib import Path
from typing import Any

from tilewright.errors import MapError, Place, quoted
from tilewright.formats.files import absolute
from tilewright.formats.nodes import JsonNode, load_json
from tilewright.model.cells import ID_MASK
from tilewright.model.objects import EntityRef
from tilewright.model.tiles import Tile
from tilewright.model.tilesets import Tilesets
from tilewright.model.values import ClassValue, Color, ObjectRef

NAME = "tilewright.mark"
FORMAT = 1

# Tiled cannot subtract. Its difference is the same wherever the layer is the darker of the two.
NEAREST_MODE = {"subtract": "difference"}


class Metadata(JsonNode):
    """The contents of a `tilewright.mark` property. It is empty for whatever has none."""

    def __init__(self, text: object = None, place: Place | None = None) -> None:
        self.fields, self.file, self.path = {}, Path(), NAME
        self._place = place.within(NAME) if place else Place()
        if text is None:
            return
        self.file = self._place.file or Path()
        with suppress(ValueError, TypeError, RecursionError):
            self.fields = dict(load_json(str(text)))
        if not self.has("format"):
            raise self.error(f"{quoted(text)} is damaged")
        if self.raw("format") != FORMAT:
            cause = f"this is format {quoted(self.raw('format'))}, but only {FORMAT} is known"
            raise self.error(cause, "Upgrade tilewright.")

    @property
    def place(self) -> Place:
        return self._place

    def error(self, cause: str, remedy: str = "Convert the map again, or delete it.") -> MapError:
        return MapError(self.place, cause, remedy)

    def restore(self, value: Any, hint: Any, tilesets: Tilesets) -> Any:
        """A property as it was before it was written. One that no longer fits stays as it is."""
        if isinstance(value, dict) and isinstance(hint, dict):
            for name in value.keys() & hint.keys():
                value[name] = self.restore(value[name], hint[name], tilesets)
            if isinstance(value, ClassValue):
                value.class_name = value.class_name or str(hint.get(NAME, ""))
        elif isinstance(value, list):
            hints = hint + [None] * len(value) if isinstance(hint, list) else [hint] * len(value)
            return [self.restore(*pair, tilesets) for pair in zip(value, hints, strict=False)]
        elif hint and isinstance(value, str | int):
            with suppress(ValueError, LookupError):
                return None if value == "" else self._typed(str(value), hint, tilesets, value)
        return value

    def _typed(self, text: str, hint: object, tilesets: Tilesets, value: object) -> object:
        if hint == "point":
            x, y = map(float, text.split(","))
            return x, y
        if hint == "entity":
            if isinstance(value, int) and (in_this_map := self.child("entities")):
                text = in_this_map.text(text)
            level, iid = text.rsplit("#", 1)
            return EntityRef(level, iid)
        if hint == "tile":
            return tile_named(text, tilesets)
        if hint == "file":
            return absolute(self.file.parent / text)
        if hint == "float":
            return float(text)
        if hint == "color":
            return Color.parse(text) or value
        return ObjectRef(text) if hint == "object" else value


NO_METADATA = Metadata()


def metadata_text(fields: dict[str, Any]) -> str:
    import json  # Only writers need it.

    return json.dumps({"format": FORMAT} | fields, separators=(",", ":"))


def name_of(tile: Tile, tilesets: Tilesets) -> str:
    """A tile as `Tileset#id`, since Tiled renumbers map-wide ids. The id has the flip bits."""
    return f"{tile.tileset.name}#{tilesets.cell(tile) & ~ID_MASK | tile.id}"


def tile_named(text: str, tilesets: Tilesets) -> Tile:
    """The tile that `name_of` gave a name. Raises `LookupError` or `ValueError` if none."""
    name, number = text.rsplit("#", 1)
    tile = tilesets[name][int(number) & ID_MASK]
    return tilesets.tile(tilesets.cell(tile) | int(number) & ~ID_MASK) or tile
