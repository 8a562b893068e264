"""The glyphs of a text map that is being written: one for each tile with each set of keywords."""

import itertools
import string
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilewright.errors import MapError, Place
from tilewright.formats import spectrum
from tilewright.formats.conversion.flat import FlatMap, keywords_of, main_sheet, number_in
from tilewright.formats.conversion.references import Owner, calls_of
from tilewright.formats.text.glyph_table import PICTURE_KEYS
from tilewright.formats.text.rows import glyphs_in
from tilewright.model.keywords import Traits, set_properties
from tilewright.model.layers import Layer
from tilewright.model.tiles import Tile, TileInfo, Tileset
from tilewright.model.values import Properties
from tilewright.model.world import Room

# Single-width characters that need no escape, and then as many as any sheet could want. Digits are
# left for behaviours, in which they are tile numbers.
_SPARE = (string.ascii_letters + "+*-~:!?%&@^_|/<>()[]{}").encode()
_MORE = (range(0xC0, 0x250), range(0x4E00, 0xA000), range(0x20000, 0x2A6E0))


class _Glyph(NamedTuple):
    character: str
    owner: Owner
    """Where the names in its behaviours start from."""
    tile: Tile | None
    class_name: str
    properties: Properties


def stating(properties: Properties, wanted: Properties, given: Properties) -> Properties:
    """Properties with keywords added, so that they have the traits `wanted` and not `given`."""
    stated = dict(properties)
    new: Properties = {word: False for word in given if word not in wanted}
    new |= {word: value for word, value in wanted.items() if given.get(word) != value}
    if "quarters" in new:
        new["quarters"] = new["quarters"] and f"{new['quarters']:04x}"
    set_properties(stated, new)
    return stated


class Glyphs:
    """The glyphs of one file. A text map's layer has no keywords, so its glyphs state them."""

    def __init__(self, flats: Mapping[Room, FlatMap], path: Path) -> None:
        self._flats, self._path = flats, path
        # The rooms of a Tiled world may each have a copy of one tileset.
        tilesets = dict.fromkeys(each for room in flats for each in room.tilemap.tilesets)
        firsts: dict[object, Tileset] = {}
        self._first = {each: firsts.setdefault(_signature(each), each) for each in tilesets}
        described = [
            Tile(tileset, tile_id)
            for tileset in firsts.values()
            for tile_id, info in tileset.tiles.items()
            if tile_id in range(tileset._id_span) and _is_described(Tile(tileset, tile_id))
        ]
        described += [Tile(each, n) for each in firsts.values() for n in each.animations]
        used = [tile for flat in flats.values() for tile in flat.tiles.values()]
        self.sheet = main_sheet(used) or main_sheet(e for e in described if e.traits.glyph)
        self.sheet = self.sheet or main_sheet(
            tile for room in flats for e in room.tilemap.objects if (tile := e.tile or e.icon)
        )
        self._described = [
            tile
            for tile in dict.fromkeys(described)
            if tile.traits.glyph or number_in(self.sheet, tile) is not None
        ]
        self._own: dict[Tile, str] = {}
        self._taken = {word for e in self._described for word in (e.class_name, e.traits.name)}
        reserved = {"\n"}
        for tile in self._described:
            glyph = tile.traits.glyph or ""
            if len(glyphs_in(glyph)) == 1 and glyph not in reserved:
                self._own[tile] = glyph
                reserved.add(glyph)
        self._taken |= reserved
        # Then each tile has one glyph, and its number, class and name go on meaning it.
        self._is_direct = len(firsts) == 1 and all(
            sum(map(bool, flat.written.layers.values())) == 1 and not flat.layer.content_traits.said
            for flat in flats.values()
        )
        self._glyphs: dict[object, _Glyph] = {}
        self._fences: set[str] = set()
        self._spare = self._spare_characters()

    def of_cell(self, parts: Sequence[Owner]) -> str:
        """The glyph for what one cell has in the drawn layer, and then in any hidden ones."""
        tile = parts[0].tile and self._upright(parts[0].tile)
        things = [part for part in parts if part.thing is not None]
        said: Properties = {}
        wanted: Properties = {}
        for part in things:
            own = part.properties.items()
            said |= own if part is parts[0] else {k: v for k, v in own if _is_new(k, v, said)}
            wanted |= keywords_of(part)
        class_name = next(
            (p.thing.class_name for p in things if p.thing and p.thing.class_name), ""
        )
        given = keywords_of(Owner(parts[0].room, None, TileInfo(class_name, dict(said))))
        said = stating(said, wanted, given)
        owner = next((part for part in things if keywords_of(part)), (things or parts)[0])
        # What its behaviours put down takes its layer's keywords too.
        edits = owner.layer and any(call.edits_cells(owner) for call in calls_of(owner))
        layer = owner.layer.content_traits.said if owner.layer and edits else {}
        key = tile, class_name, repr(said), repr(layer)
        if key not in self._glyphs:
            character = self._choose(tile, bool(wanted.get("solid")), is_empty=not things)
            self._glyphs[key] = _Glyph(character, owner, tile, class_name, said)
        return self._glyphs[key].character

    def name(self, owner: Owner, old: object) -> str:
        """What a behaviour calls a tile: what it was called before, if that still works."""
        assert owner.tile is not None
        if self._is_direct and isinstance(old, str) and old not in self._own.values():
            if old == str(number_in(self.sheet, owner.tile)):
                return old
            if ":" not in old and not old.isdecimal():
                self.of_cell([owner])
                return old
        return self.of_cell([owner])

    def frame(self, room: Room, layer: Layer | None, tile: Tile | None) -> int | str:
        if tile is None:
            return self.of_cell([Owner(room, layer)])
        number = self._plain_number(tile)
        return self.of_cell([Owner.of_tile(room, layer, tile)]) if number is None else number

    def picture_of_object(self, owner: Owner) -> dict[str, Any]:
        assert owner.tile is not None
        tile = self._upright(owner.tile)
        if self._plain_number(tile) is not None or (_is_bitmap(tile) and not _is_described(tile)):
            return self._picture(tile)
        return {"glyph": self.of_cell([owner])}

    def note_fence(self, grid: NDArray[np.object_]) -> None:
        """`check` takes the glyph round a room for a wall, unless it says that it is not."""
        ring = Counter([*grid[0], *grid[-1], *grid[1:-1, 0], *grid[1:-1, -1]])
        glyph, count = ring.most_common(1)[0]
        if 4 * count > 3 * ring.total() and glyph not in self._own.values():
            self._fences.add(glyph)

    def add_described(self, room: Room) -> None:
        """Keep what is said of the tiles that no cell holds, as a game may yet place them."""
        present = {glyph.tile for glyph in self._glyphs.values()}
        for tile in self._described:
            if tile not in present:
                self.of_cell([Owner.of_tile(room, self._flats[room].layer, tile)])

    def flashes(self, tile: Tile) -> bool:
        """Whether its attribute gives its animation."""
        return bool(self._picture(tile).get("attribute", 0) & spectrum.FLASH)

    def table(
        self, keys_of: Callable[[Owner, Tile | None, Properties], dict[str, Any]]
    ) -> dict[str, Any]:
        """The file's `[glyphs]`. `keys_of` may ask for more of them."""
        entries: dict[str, Any] = {}
        while len(entries) < len(self._glyphs):
            for character, owner, tile, class_name, said in [*self._glyphs.values()][
                len(entries) :
            ]:
                entry: dict[str, Any] = self._picture(tile)
                entry |= {"class": class_name} if class_name else {}
                entry |= keys_of(owner, tile, said)
                solid = Traits.read(entry, class_name).solid
                if entry.get("attribute", 0) & spectrum.BRIGHT:  # That makes it solid.
                    entry = {k: v for k, v in entry.items() if (k, v) != ("solid", True)}
                    entry |= {"solid": False} if solid is None else {}
                elif solid is None and character in self._fences:
                    entry["solid"] = False
                entries[character] = entry
        ranks = {tile: rank for rank, tile in enumerate(self._described)}
        order = sorted(
            self._glyphs.values(), key=lambda g: ranks.get(g.tile, len(ranks)) if g.tile else -1
        )
        return {glyph.character: entries[glyph.character] for glyph in order}

    def _upright(self, tile: Tile) -> Tile:
        return Tile(self._first.get(tile.tileset, tile.tileset), tile.id)

    def _plain_number(self, tile: Tile) -> int | None:
        """Its number in the sheet, if that says all that there is to say of it."""
        return number_in(self.sheet, tile) if self._is_direct and not _is_described(tile) else None

    def _picture(self, tile: Tile | None) -> dict[str, Any]:
        if tile and (number := number_in(self.sheet, tile)) is not None:
            return {"tile": number}
        if tile and _is_bitmap(tile):
            lines = spectrum.bitmap_bytes(tile.properties["bitmap"])
            drawn = [f"{line:08b}".replace("1", "#").replace("0", ".") for line in lines]
            return {"bitmap": drawn, "attribute": tile.properties["attribute"]}
        return {}

    def _choose(self, tile: Tile | None, is_solid: bool, is_empty: bool) -> str:
        """A tile's own glyph goes to its first use. Only a wall is given `#`."""
        in_use = tile in self._own and any(g.tile == tile for g in self._glyphs.values())
        if tile in self._own and not in_use:
            return self._own[tile]
        character = "." if is_empty else "#" if is_solid else ""
        if not character or character in self._taken:
            character = next(self._spare)
        self._taken.add(character)
        return character

    def _spare_characters(self) -> Iterator[str]:
        characters = map(chr, itertools.chain(_SPARE, *_MORE))
        yield from (each for each in characters if each not in self._taken)
        raise MapError(Place(self._path), "the map has too many kinds of tile", "Save it as TMX.")


def _is_new(name: str, value: object, said: Properties) -> bool:
    """Whether a hidden tile's property goes to the glyph as it is. Keywords are stated anew."""
    return name not in said and name not in PICTURE_KEYS and not Traits.read({name: value}).said


def _is_bitmap(tile: Tile) -> bool:
    return tile.tileset.name == spectrum.GLYPHS and {"bitmap", "attribute"} <= set(tile.properties)


def _is_described(tile: Tile) -> bool:
    """Whether there is more to a tile than its picture."""
    info = tile.tileset.tiles.get(tile.id) or TileInfo()
    said = info.properties.keys() - {"bitmap", "attribute"}
    return bool(said or info.class_name or info.shapes or (tile.animation and not _is_bitmap(tile)))


def _signature(tileset: Tileset) -> object:
    """Equal for two tilesets that say the same."""
    tiles = [
        (n, info.class_name, info.properties, info.shapes, info.image_rect, _file(info))
        for n, info in sorted(tileset.tiles.items())
        if info.image or _is_described(Tile(tileset, n))
    ]
    layout = tileset.tile_width, tileset.tile_height, tileset.margin, tileset.spacing
    return repr((tileset.name, _file(tileset), layout, tiles, tileset.animations))


def _file(owner: Tileset | TileInfo) -> object:
    return owner.image and (owner.image.path or id(owner.image), owner.image.color_key)
