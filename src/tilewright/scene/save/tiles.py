"""Tiles, tilesets and images, to and from a save's tables."""

import hashlib
import itertools
import zlib
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from weakref import WeakKeyDictionary

import numpy as np

from tilewright.errors import MapError, quoted
from tilewright.limits import Limits
from tilewright.model.animation import Animation
from tilewright.model.baseline import BLANK_INFO, tileset_baseline
from tilewright.model.images import Image
from tilewright.model.snapshots import Fields, fields_of, same_value, set_fields
from tilewright.model.tiles import Tile, Tileset, TileTable, live_tilesets
from tilewright.scene.registry import first_contents
from tilewright.scene.save import fields as schemas
from tilewright.scene.save.context import SavedArt
from tilewright.scene.save.errors import Damaged, NoLongerFits, Unsavable
from tilewright.scene.save.fields import completed, read_fields, write_fields
from tilewright.scene.save.format import (
    AnimationRecord,
    FieldsRecord,
    ImageRecord,
    Save,
    TileRecord,
    TileRef,
    TilesetRecord,
    pack,
    unpack,
)
from tilewright.scene.save.values import Decoder, Encoder, is_data

_FLIP_BITS = {"flip_x": 8, "flip_y": 4, "flip_diagonal": 2, "rotate_120": 1}
_STILL = 16
_BLANK_TILESET = fields_of(Tileset("", 1, 1))
_SHEET_FIELDS = ("image", "tile_width", "tile_height", "margin", "spacing")

# An image's pixels never change, so it is compressed once however often it is saved.
_PACKED: WeakKeyDictionary[Image, tuple[str, ImageRecord]] = WeakKeyDictionary()


def write_infos(
    encoder: Encoder, table: TileTable, before: Mapping[int, Fields], owner: str
) -> dict[int, FieldsRecord | None]:
    """The entries of a table that have changed. `None` is one that was removed."""
    gone = (key for key, first in before.items() if key not in table and first is not BLANK_INFO)
    changes: dict[int, FieldsRecord | None] = dict.fromkeys(gone)
    for key, info in sorted(table.items()):
        first, label = before.get(key, BLANK_INFO), f"{owner}[{key}]"
        if record := write_fields(encoder, fields_of(info), first, schemas.TILE_INFO, label):
            changes[key] = record
    return changes


def read_infos(
    decoder: Decoder,
    changes: Iterable[tuple[int | None, FieldsRecord | None]],
    before: Mapping[int, Fields],
    owner: str,
) -> dict[int, Fields]:
    """All the entries that a table should have. A change with no key is passed over."""
    infos = dict(before)
    for key, record in changes:
        if key is not None and record is None:
            infos.pop(key, None)
        elif key is not None and record is not None:
            changed = read_fields(decoder, record, schemas.TILE_INFO, owner)
            infos[key] = completed(changed, infos.get(key, BLANK_INFO))
    return infos


def set_infos(table: TileTable, wanted: Mapping[int, Fields]) -> None:
    """Make a table's entries these. One that has only instances to its name is kept for them."""
    for key, info in list(table.items()):
        if key not in wanted and info.image is None and first_contents(info):
            set_fields(info, BLANK_INFO, drop=is_data)
        elif key not in wanted and not same_value(fields_of(info), BLANK_INFO):
            del table[key]
    for key, fields in wanted.items():
        set_fields(table.info(key), fields, drop=is_data)


class TileWriter:
    """Builds a save's tables. `homes` gives each of the maps' tilesets a room and a namesake."""

    def __init__(
        self, homes: Mapping[Tileset, tuple[str, int]], art: SavedArt, limits: Limits
    ) -> None:
        self._homes, self._art, self._limits = homes, art, limits
        self.tilesets: list[TilesetRecord] = []
        self.tiles: list[TileRecord] = []
        self.images: dict[str, ImageRecord] = {}
        self._tileset_indices: dict[Tileset, int] = {}
        self._tile_indices: dict[tuple[Tileset, int], int] = {}
        self._unwritten = dict.fromkeys(homes)

    def tile(self, tile: Tile | None) -> TileRef | None:
        if tile is None:
            return None
        bits = sum(bit for name, bit in _FLIP_BITS.items() if getattr(tile, name))
        still = _STILL * (tile.tileset._original is not tile.tileset)
        if (tile_id := int(tile.id)) not in (tileset := tile.tileset._original):
            raise Unsavable(f"tileset {quoted(tileset.name)} has no tile {tile_id}")
        return self._index_of(tileset, tile_id), bits | still

    def tileset(self, tileset: Tileset) -> int:
        if tileset not in self._tileset_indices:
            self._tileset_indices[tileset] = len(self.tilesets)
            if (first := self.first(tileset)) is None:
                digest, crc = _digest_of(tileset), _state_crc(tileset)
                self._art.tilesets[len(self.tilesets), tileset.name, digest] = tileset
                self.tilesets.append(TilesetRecord(tileset.name, digest=digest, state_crc=crc))
                self._unwritten[tileset] = None
            else:
                self.tilesets.append(
                    TilesetRecord(first.name, *self._homes[tileset], _layout(first))
                )
        return self._tileset_indices[tileset]

    def image(self, image: Image, name: str) -> str:
        try:
            digest, record = _packed(image)
        except MapError as error:
            raise Unsavable(f"{name} is an image that cannot be read: {error}") from None
        if record.size[0] * record.size[1] > self._limits.image_pixels:
            raise Unsavable(f"{name} is an image that is larger than the limit")
        self.images[digest], self._art.images[digest] = record, image
        return digest

    def write_pending(self, encoder: Encoder) -> bool:
        """Write what has changed in the maps' tilesets, and the game's own whole. False if done."""
        pending, self._unwritten = self._unwritten, {}
        for tileset in pending:
            baseline = tileset_baseline(tileset) if tileset in self._homes else None
            label = f"tileset {quoted(tileset.name)}"
            first = baseline.fields if baseline else _BLANK_TILESET
            fields = write_fields(encoder, fields_of(tileset), first, schemas.TILESET, label)
            infos = write_infos(encoder, tileset._table, baseline.infos if baseline else {}, label)
            now, before = tileset.animations, baseline.animations if baseline else {}
            animated = [key for key in sorted({*now, *before}) if now.get(key) != before.get(key)]
            if fields or infos or animated:
                record = self.tilesets[self.tileset(tileset)]
                record.fields = fields
                record.infos = [(self._index_of(tileset, key), each) for key, each in infos.items()]
                record.animations = [
                    (self._index_of(tileset, key), self._animation(tileset, now.get(key)))
                    for key in animated
                ]
        return bool(pending)

    def first(self, tileset: Tileset) -> Tileset | None:
        """A map's own tileset as it first was; `None` for a game's own."""
        baseline = tileset_baseline(tileset) if tileset in self._homes else None
        return baseline.tileset if baseline else None

    def _index_of(self, tileset: Tileset, tile_id: int) -> int:
        if (tileset, tile_id) not in self._tile_indices:
            record = TileRecord(self.tileset(tileset), tile_id)
            if (first := self.first(tileset)) is not None and tile_id in first:
                info = first.info(tile_id)
                record.glyph, record.class_name = info.traits.glyph or "", info.class_name
                record.crc = 0 if record.glyph else _crc_of(first, tile_id)
            else:
                record.added = first is not None
            self._tile_indices[tileset, tile_id] = len(self.tiles)
            self.tiles.append(record)
        return self._tile_indices[tileset, tile_id]

    def _animation(self, tileset: Tileset, animation: Animation | None) -> AnimationRecord | None:
        if animation is None:
            return None
        frames = [self._index_of(tileset, frame) for frame in animation.frames]
        return AnimationRecord(frames, list(animation.durations), animation.hz)


class TileReader:
    """Finds a save's tiles in the maps as they now are, and changes nothing until `apply`.

    `tilesets_of` gives those that a room began with. `in_scene` are the game's own that the scene
    already uses.
    """

    def __init__(
        self,
        save: Save,
        tilesets_of: Callable[[str], list[Tileset]],
        in_scene: Iterable[Tileset],
        art: SavedArt,
        limits: Limits,
    ) -> None:
        self._save, self._tilesets_of, self._limits = save, tilesets_of, limits
        self._in_scene, self._art = list(in_scene), art
        self._tilesets: dict[int, Tileset] = {}
        self._ids: dict[int, int] = {}
        self._plans: dict[Tileset, tuple[Fields, dict[int, Fields], dict[int, Animation]]] = {}
        self._crc_of = cache(_crc_of)

    def tile(self, ref: TileRef | None) -> Tile | None:
        if ref is None:
            return None
        index, bits = ref
        tileset, tile_id = self._find(index)
        flips = {name: bool(bits & bit) for name, bit in _FLIP_BITS.items()}
        return Tile(tileset._stills if bits & _STILL else tileset, tile_id, **flips)

    def tileset(self, index: int) -> Tileset:
        if index not in self._tilesets:
            if index >= len(self._save.tilesets):
                raise Damaged("it names a tileset that it does not list")
            record = self._save.tilesets[index]
            found = (
                self._games_own(index, record) if record.room is None else self._maps_own(record)
            )
            if found is None:
                used = [each for each in self._save.tiles if each.tileset == index]
                what = f"tile {used[0].id} in a tileset" if used else "tileset"
                raise NoLongerFits(
                    f"room {quoted(record.room)} has no {what} {quoted(record.name)}"
                )
            self._tilesets[index] = found
        return self._tilesets[index]

    def image(self, digest: str) -> Image:
        if (image := self._art.images.get(digest)) is None:
            (width, height), packed = (record := self._save.images[digest]).size, record.pixels
            if width * height > self._limits.image_pixels:
                raise Damaged("an image is larger than the limit")
            pixels = unpack(packed, np.uint8, 4 * width * height).reshape(height, width, 4)
            image = self._art.images[digest] = Image(pixels)
        return image

    def prepare(self, decoder: Decoder) -> None:
        """Work out what each tileset that the save changes or holds will be."""
        for index, record in enumerate(self._save.tilesets):
            if record.room is None or record.fields or record.infos or record.animations:
                self._plan(decoder, index, record)

    def apply(self, maps_own: Iterable[Tileset], before_loss: Callable[[], None]) -> None:
        """Set the tilesets. `before_loss` is called for the cells that hold tiles about to go."""
        for tileset in dict.fromkeys([*maps_own, *self._plans]):
            if tileset not in self._plans:
                if (first := tileset_baseline(tileset)) is None:
                    continue
                self._plans[tileset] = first.fields, first.infos, first.animations
            fields, infos, animations = self._plans[tileset]
            shrinks = any(not same_value(getattr(tileset, n), fields[n]) for n in _SHEET_FIELDS)
            if shrinks or (tileset.image is None and tileset.tiles.keys() - infos.keys()):
                before_loss()
            set_fields(tileset, fields, drop=is_data)
            set_infos(tileset._table, infos)
            for key in {*tileset.animations, *animations}:
                if tileset._animations.get(key) != animations.get(key):
                    tileset.animate(key, animations.get(key))

    def _plan(self, decoder: Decoder, index: int, record: TilesetRecord) -> None:
        tileset, label = self.tileset(index), f"tileset {quoted(record.name)}"
        first = None if record.room is None else tileset_baseline(tileset)
        changed = read_fields(decoder, record.fields, schemas.TILESET, label)
        fields = completed(changed, first.fields if first else _BLANK_TILESET)
        changes = ((self._find_if_there(tile), info) for tile, info in record.infos)
        infos = read_infos(decoder, changes, first.infos if first else {}, label)
        animations = dict(first.animations) if first else {}
        for tile, each in record.animations:
            if (key := self._find_if_there(tile)) is not None and each is None:
                animations.pop(key, None)
            elif key is not None and each is not None:
                frames = tuple(self._find(frame)[1] for frame in each.frames)
                try:
                    animations[key] = Animation(frames, tuple(each.durations), each.hz)
                except ValueError as error:
                    raise Damaged(f"{label}: {error}") from None
        self._plans[tileset] = fields, infos, animations

    def check(self) -> None:
        """Once all is read: that each tile that was found will be in its tileset."""
        removed = {
            index
            for each in self._save.tilesets
            for index, change in (*each.infos, *each.animations)
            if change is None
        }
        for tileset, (fields, infos, animations) in self._plans.items():
            future = Tileset("", 1, 1)
            set_fields(future, fields)
            for key in infos:
                future.info(key)
            needed = {
                key
                for index, key in self._ids.items()
                if index not in removed
                and self._tilesets[self._save.tiles[index].tileset] is tileset
            }
            needed.update(n for key, each in animations.items() for n in (key, *each.frames))
            if missing := [key for key in needed if key not in future]:
                raise NoLongerFits(f"tileset {quoted(fields['name'])} has no tile {min(missing)}")

    def _maps_own(self, record: TilesetRecord) -> Tileset | None:
        assert record.room is not None
        firsts = {each: first_of(each) for each in self._tilesets_of(record.room)}
        alike = [each for each, first in firsts.items() if first.name == record.name]
        return next(iter(alike[record.namesake :]), None)

    def _games_own(self, index: int, record: TilesetRecord) -> Tileset:
        """The game's own object if it still has one, so that its tiles compare equal."""
        taken, key = set(self._tilesets.values()), (index, record.name, record.digest)
        promised = {
            self._art.tilesets.get((n, each.name, each.digest))
            for n, each in enumerate(self._save.tilesets)
            if n != index
        }
        if (found := self._art.tilesets.get(key)) is not None and found not in taken:
            return found

        def usable(tilesets: Iterable[Tileset]) -> list[Tileset]:
            return [
                each
                for each in tilesets
                if each.name == record.name and each not in taken | promised
            ]

        def is_as_saved(tileset: Tileset) -> bool:
            return record.state_crc != 0 and _state_crc(tileset) == record.state_crc

        in_scene = sorted(
            usable(self._in_scene),
            key=lambda each: (_digest_of(each) != record.digest, not is_as_saved(each)),
        )
        # One that another map uses is taken only if that needs no change to it.
        others = (
            each
            for each in usable(live_tilesets())
            if _digest_of(each) == record.digest
            and (is_as_saved(each) or not each._changes.has_listeners)
        )
        found = next(itertools.chain(in_scene, others), None)
        found = self._art.tilesets[key] = Tileset(record.name, 1, 1) if found is None else found
        return found

    def _find_if_there(self, index: int) -> int | None:
        """A change to a tile that its tileset has lost is passed over."""
        try:
            return self._find(index)[1]
        except NoLongerFits:
            return None

    def _find(self, index: int) -> tuple[Tileset, int]:
        if index >= len(self._save.tiles):
            raise Damaged("it names a tile that it does not list")
        record = self._save.tiles[index]
        tileset, home = self.tileset(record.tileset), self._save.tilesets[record.tileset]
        if index not in self._ids:
            if record.id > self._limits.tile_id:
                raise Damaged(f"tile {record.id} is beyond the limit")
            if home.room is None or any(name in home.fields for name in _SHEET_FIELDS):
                found: int | None = record.id  # The save has the sheet too.
            elif record.added:
                found = self._unused_id(first_of(tileset), record)
            else:
                found = self._follow(first_of(tileset), record, home.layout)
            if found is None:
                what = f"tile {record.id} in a tileset {quoted(home.name)}"
                what = f"glyph {quoted(record.glyph)}" if record.glyph else what
                raise NoLongerFits(f"room {quoted(home.room)} has no {what}, or it has moved")
            self._ids[index] = found
        return tileset, self._ids[index]

    def _unused_id(self, first: Tileset, record: TileRecord) -> int:
        """For a tile that the game added, when the map may have gained some of its own."""
        if first.image is not None or record.id not in first:
            return record.id
        others = (each.id for each in self._save.tiles if each.tileset == record.tileset)
        return max(first._id_span, *(each + 1 for each in others)) + record.id

    def _follow(
        self, first: Tileset, record: TileRecord, layout: tuple[int, int, int] | None
    ) -> int | None:
        """The id that a tile now has, by its glyph, pixels, class and place on the sheet."""
        if record.glyph:
            glyphs = (key for key, info in first.tiles.items() if info.traits.glyph == record.glyph)
            return next(glyphs, None)
        now, likeliest = _layout(first), record.id
        if layout is None:  # Format 1 kept no evidence.
            return record.id if record.id in first else None
        relaid = bool(now[2] and layout[2]) and now[2] != layout[2]
        if relaid:  # As when a sheet gains columns on its right.
            row, column = divmod(record.id, layout[2])
            likeliest = row * now[2] + column if column < now[2] else -1

        def has_class(key: int) -> bool:
            return key in first and first.info(key).class_name == record.class_name

        def has_pixels(key: int) -> bool:
            return key in first and record.crc != 0 and self._crc_of(first, key) == record.crc

        for key in (likeliest, record.id):
            if has_class(key) and (has_pixels(key) or (record.class_name and key == likeliest)):
                return key
        ids = [tile.id for tile in first]
        by_class = list(filter(has_class, ids)) if record.class_name else []
        if len(by_class) == 1:
            return by_class[0]
        if not by_class and has_pixels(likeliest):
            return likeliest  # Only its class has changed.
        if len(moved := list(filter(has_pixels, by_class or ids))) == 1 or (moved and relaid):
            return moved[0] if len(moved) == 1 else None
        # Repainted where it was, unless the sheet has changed shape as well.
        unknown = not record.crc and has_class(likeliest)
        return likeliest if likeliest in first and (not relaid or unknown) else None


def first_of(tileset: Tileset) -> Tileset:
    baseline = tileset_baseline(tileset)
    return baseline.tileset if baseline else tileset


def columns_of(tileset: Tileset) -> int:
    """0 for a collection, or a sheet whose size nothing tells."""
    if (image := tileset.image) is None:
        return 0
    try:
        return tileset._shape_in(image.size)[0]
    except MapError:  # A server may have no images.
        return tileset._shape_in(image.declared_size or (0, 0))[0]


def _layout(tileset: Tileset) -> tuple[int, int, int]:
    return tileset.tile_width, tileset.tile_height, columns_of(tileset)


def _crc_of(tileset: Tileset, tile_id: int) -> int:
    try:
        return zlib.crc32(tileset.pixels_of(tile_id).tobytes()) or 1
    except MapError:
        return 0


def _packed(image: Image) -> tuple[str, ImageRecord]:
    if image not in _PACKED:
        digest = hashlib.sha256(repr(image.size).encode() + image.pixels.tobytes()).hexdigest()
        _PACKED[image] = digest[:32], ImageRecord(image.size, pack(image.pixels))
    return _PACKED[image]


def _digest_of(tileset: Tileset) -> str:
    images = [tileset.image, *(info.image for _, info in sorted(tileset.tiles.items()))]
    try:
        digests = [_packed(image)[0] for image in images if image is not None]
    except MapError:
        return ""
    text = f"{tileset.tile_width} {tileset.tile_height} {digests}"
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def _state_crc(tileset: Tileset) -> int:
    """0 if it refers to anything, which would be another scene's."""
    infos = [
        (key, fields_of(info) | {"image": None}) for key, info in sorted(tileset.tiles.items())
    ]
    state = [
        dict(tileset.properties),
        tileset.animations,
        [each for each in infos if not same_value(each[1], BLANK_INFO)],
    ]
    try:
        return zlib.crc32(ascii(Encoder().encode(state, "")).encode()) or 1
    except Unsavable:
        return 0
