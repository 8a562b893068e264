"""The tiles of a text map. One tileset holds them all, so that any can be a frame of any other."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from tilewright.errors import quoted
from tilewright.formats import spectrum
from tilewright.formats.clips import as_property, clip_table, read_clip
from tilewright.formats.diagnostics import Diagnostics
from tilewright.formats.files import Files
from tilewright.formats.sheets import SheetSpec, beyond
from tilewright.formats.tables import TomlTable, is_whole
from tilewright.formats.text.rows import glyphs_in
from tilewright.model import origins
from tilewright.model.animation import Animation
from tilewright.model.images import Image
from tilewright.model.keywords import set_properties
from tilewright.model.tiles import TileInfo, Tileset
from tilewright.model.values import Properties, Rect

PICTURE_KEYS = ("tile", "bitmap", "attribute", "glyph")
_WHITE_ON_BLACK = 0x07


class GlyphTable:
    """The tile of each glyph in a text map.

    A sheet's tiles keep their numbers. Bitmaps, and second uses of a tile, come after them.
    """

    def __init__(
        self, root: TomlTable, sheet: SheetSpec, files: Files, diagnostics: Diagnostics
    ) -> None:
        self._limits, self._named = files.limits, root.table("animations")
        self._budget = files.budget
        self._sheet: Tileset | None = None
        if sheet.source is not None:
            numbers = [n for n in _tile_numbers(root.data) if is_whole(n, 0, files.limits.tile_id)]
            self._sheet = sheet.tileset(files, root.place(), max(numbers, default=0) + 1)
        size = sheet.tile_size or (8, 8)
        self._collection = Tileset(spectrum.GLYPHS, *size, place=root.place())
        self._next_id = 0 if self._sheet is None else len(self._sheet)
        self.ids: dict[str, int] = {}
        self.faulty: set[str] = set()

        glyphs = root.table("glyphs")
        defined = {}
        for key in glyphs.data:
            self.faulty.add(glyph := "".join(glyphs_in(key)))
            with diagnostics.skipping():
                if len(glyphs_in(key)) != 1 or glyph in self.ids:
                    remedy = "Give each glyph one character of its own."
                    raise glyphs.error(f"{quoted(key)} is not one new character", remedy, key)
                self.ids[glyph] = self._add_glyph(glyph, glyphs.table(key))
                defined[glyph] = glyphs.table(key)
                self.faulty.remove(glyph)
        self._clips: dict[int, Animation] = {}
        for glyph, table in defined.items():
            with diagnostics.skipping():
                if "animation" in table:
                    clip = clip_table(table, "animation", self._named)
                    self._clips[self.ids[glyph]] = Animation(*read_clip(clip, self._frame))
        self.animations: Properties = {}
        for name in self._named.data:
            with diagnostics.skipping():
                self.animations[name] = as_property(self._named.table(name), self._frame)

    def picture_of(self, table: TomlTable) -> int | None:
        """The id of the tile that the player or an object looks like."""
        if "glyph" in table:
            return self._glyph_id(table.text("glyph"), table, "glyph")
        if "tile" in table:
            if "bitmap" in table:
                raise table.error("there is both a tile and a bitmap", "Remove one of them.")
            return self._sheet_id(table.integer("tile", 0, self._limits.tile_id), table, "tile")
        if "bitmap" not in table and "attribute" not in table:
            return None
        attribute = table.integer("attribute", 0, 255, _WHITE_ON_BLACK)
        bitmap = table.data.get("bitmap", [0] * 8)
        try:
            tile = spectrum.add_cell(self._collection, self._next_id, bitmap, attribute)
        except ValueError as error:
            raise table.error(str(error), "Correct it.", "bitmap") from None
        self._next_id += 2 if attribute & spectrum.FLASH else 1
        return tile.id

    def finish(self) -> Tileset:
        """The plain sheet if that is enough, else a collection of its tiles and the others."""
        tileset, sheet = self._collection, self._sheet
        if sheet is not None and self._next_id == len(sheet):
            sheet.tiles, tileset = tileset.tiles, sheet
        elif sheet is not None:
            self._budget.spend("objects", len(sheet), sheet.place, "the tiles cut from the sheet")
            tileset.margin, tileset.spacing = sheet.margin, sheet.spacing
            for tile_id in range(len(sheet)):
                self._cut(tileset.info(tile_id), tile_id)
        if tileset.image is None and (tileset.tile_width, tileset.tile_height) != (8, 8):
            tileset.render_size = "grid"
        for tile_id, animation in self._clips.items():
            tileset.animate(tile_id, animation)
        return tileset

    def _add_glyph(self, glyph: str, table: TomlTable) -> int:
        if "glyph" in table:
            raise table.error("a glyph cannot borrow another", "Repeat its picture.", "glyph")
        tile_id = first = self.picture_of(table)
        if tile_id is None or "glyph" in self._collection.info(tile_id).properties:
            tile_id, self._next_id = self._next_id, self._next_id + 1
            if first is None:
                self._collection.info(tile_id).image = Image(np.zeros((8, 8, 4), np.uint8))
            else:
                self._cut(self._collection.info(tile_id), first)
        info = self._collection.info(tile_id)
        info.class_name, info.properties["glyph"] = table.text("class", ""), glyph
        origins.record(info, origins.Origin("glyph", table.place()))
        if info.properties.get("attribute", 0) & spectrum.BRIGHT:
            info.properties["solid"] = True
        said = table.properties((*PICTURE_KEYS, "class", "animation"))
        set_properties(info.properties, said)
        for keyword in said:
            origins.record(info, origins.Origin(keyword, table.place(keyword)))
        return tile_id

    def _cut(self, info: TileInfo, number: int) -> None:
        sheet = self._sheet
        assert sheet is not None
        assert sheet.image is not None
        row, column = divmod(number, sheet._shape_in(sheet.image.declared_size or (0, 0))[0] or 1)
        x = sheet.margin + column * (sheet.tile_width + sheet.spacing)
        y = sheet.margin + row * (sheet.tile_height + sheet.spacing)
        info.image, info.image_rect = sheet.image, Rect(x, y, sheet.tile_width, sheet.tile_height)

    def _frame(self, frame: Any, clip: TomlTable) -> int:
        if isinstance(frame, str):
            return self._glyph_id(frame, clip, "frames")
        if not is_whole(frame, 0, self._limits.tile_id):
            raise clip.wrong("frames", "a list of glyphs or tile numbers")
        return self._sheet_id(frame, clip, "frames")

    def _glyph_id(self, text: str, table: TomlTable, key: str) -> int:
        if (glyph := "".join(glyphs_in(text))) not in self.ids:
            raise table.error(f"unknown glyph {quoted(glyph)}", "Define it under [glyphs].", key)
        return self.ids[glyph]

    def _sheet_id(self, number: int, table: TomlTable, key: str) -> int:
        if self._sheet is None:
            remedy = 'Add sheet = "tiles.png" and tile_size = 16 at the top of the file.'
            raise table.error("a tile number needs a sheet", remedy, key)
        if number >= len(self._sheet):
            raise beyond(self._sheet, number, table.place(key))
        return number


def _tile_numbers(data: dict[str, Any]) -> Iterator[Any]:
    """Whatever may be one, anywhere in the file."""
    waiting = [data]
    while waiting:
        table = waiting.pop()
        yield table.get("tile")
        yield from frames if isinstance(frames := table.get("frames"), list) else ()
        waiting += [value for value in table.values() if isinstance(value, dict)]
