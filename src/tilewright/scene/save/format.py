"""A save file: JSON that holds how a scene differs from its maps' baselines.

Things are named, not numbered, and each name comes with the evidence to find it again after the
map is edited. Bulk data is compressed with zlib and written in base 64.
"""

import zlib
from typing import Annotated, Any, Final, Literal

import numpy as np
from msgspec import Meta, Struct
from numpy.typing import DTypeLike, NDArray

from tilewright.limits import MAX_COORDINATE
from tilewright.model.keywords import Trigger
from tilewright.model.world import Side
from tilewright.motion.field_of_view import MAX_RADIUS
from tilewright.scene.events import EventKind
from tilewright.scene.save.errors import Damaged

VERSION = 2
KIND: Final = "tilewright save"

Whole = Annotated[int, Meta(gt=-MAX_COORDINATE, lt=MAX_COORDINATE)]
Real = Annotated[float, Meta(gt=-MAX_COORDINATE, lt=MAX_COORDINATE)]
Byte = Annotated[int, Meta(ge=0, le=255)]
Word = Annotated[int, Meta(ge=0, lt=2**32)]
Count = Annotated[int, Meta(ge=0, lt=2**53)]
Time = Annotated[float, Meta(ge=0, le=2**50)]
Sign = Annotated[int, Meta(ge=-1, le=1)]
Length = Annotated[int, Meta(ge=0, lt=MAX_COORDINATE)]
Pair = tuple[Whole, Whole]
Point = tuple[Real, Real]

Value = Any
"""Any data, as `values.py` writes it."""
FieldsRecord = dict[str, Any]
"""The fields of something that have changed, as `fields.py` writes them."""
TileRef = tuple[Count, Annotated[int, Meta(ge=0, le=31)]]
"""An index into `Save.tiles`; then bits, from the highest, for still, x, y, diagonal and 120."""
ThingRef = tuple[str, str]
"""A room's key, and the key of a layer or an object in that room's record."""
ClassRef = tuple[str, str]
"""A module and a qualified name. It is looked up among what is loaded, and never imported."""


class Record(Struct, omit_defaults=True, forbid_unknown_fields=True):
    pass


class ImageRecord(Record):
    size: tuple[Length, Length]
    pixels: bytes


class TileRecord(Record):
    """A tile, with what its map's file said of it."""

    tileset: Count
    id: Word
    glyph: str = ""
    class_name: str = ""
    crc: Word = 0
    """Of its pixels; 0 if they could not be read."""
    added: bool = False
    """The game added it to its tileset."""


class AnimationRecord(Record):
    frames: list[Count]
    durations: list[Word]
    hz: Word


class TilesetRecord(Record):
    """A tileset: the changes to one of a `room`'s or, with none, the whole of a game's own."""

    name: str
    room: str | None = None
    namesake: Count = 0
    """Which of the room's tilesets of that name."""
    layout: tuple[Length, Length, Length] | None = None
    """A tile's width and height, and the sheet's columns."""
    digest: str = ""
    """Of a game's own tileset's pixels."""
    state_crc: Word = 0
    """Of its properties and classes, to tell whether one with those pixels is unchanged."""
    fields: FieldsRecord = {}
    infos: list[tuple[Count, FieldsRecord | None]] = []
    """By index into `Save.tiles`, as `animations` are. `None` is one that was removed."""
    animations: list[tuple[Count, AnimationRecord | None]] = []


class CellPatch(Record):
    """Changed cells, in blocks of 64x64: which blocks, a bit for each cell, and the new values."""

    blocks: list[Pair]
    mask: bytes
    values: bytes
    tiles: list[TileRef | None] | None = None
    """For a layer of tiles, what `values` are indices into."""


class DerivedRecord(Record):
    """For tiles that follow data layers: see `DerivedTiles.snapshot`."""

    own: CellPatch | None = None
    covered: CellPatch | None = None


class TerrainPatch(Record):
    """Cells that were painted with a terrain set, in blocks of 64x64, with a bit for each."""

    tileset: Count
    name: str
    namesake: Count
    terrains: list[str]
    """What the colours from 1 on stand for."""
    blocks: list[Pair]
    mask: bytes
    colors: bytes
    """Each cell's eight: see `autotiling.take_terrains`."""


class RulesRecord(Record):
    """For a layer that has been retiled: see `TileRules.state`."""

    state: list[int | str] | None


LooseRow = tuple[Whole, Whole, TileRef | None, Real]


class LayerId(Record):
    kind: str
    path: str = ""
    name: str = ""
    id: int = 0
    namesake: Count = 0
    format_1_key: str = ""


class LayerRecord(Record):
    """One of the map's layers, by `identity`; or else one of the game's, of class `cls`."""

    identity: LayerId | None = None
    cls: ClassRef | None = None
    path: str = ""
    area: tuple[Whole, Whole, Length, Length] | None = None
    fields: FieldsRecord = {}
    removed: bool = False
    children: list[str] | None = None
    """A group's, if they have changed."""
    appended: list[str] = []
    """The objects that were put on top of an object layer, in order."""
    cells: CellPatch | None = None
    # Not `Word`: msgspec crashes on a union of a tuple and a bounded number.
    edits: list[tuple[Pair, TileRef | int | None, Count]] = []
    """Only from format 1: single cells, each with its turn in the room."""
    loose: list[LooseRow] | None = None
    loose_removed: list[LooseRow] = []
    meanings: dict[Word, FieldsRecord | None] = {}
    derived: DerivedRecord | None = None
    colors: CellPatch | None = None
    """RGBA bytes with every bit inverted."""
    terrains: list[TerrainPatch] = []
    rules: RulesRecord | None = None


class ObjectId(Record):
    iid: str = ""
    id: int = 0
    """Only if the map's format keeps ids when it is edited."""
    group: Count | None = None
    """Otherwise: an index into the room's `namesakes`, and which of them it is."""
    namesake: Count = 0
    chunk: Pair | None = None
    """For a generated one, whose `id` is then its token."""
    format_1_key: str = ""


class ObjectRecord(Record):
    """One of the map's objects, by `identity`; or else one of the game's, of class `cls`."""

    identity: ObjectId | None = None
    cls: ClassRef | None = None
    moved_from: ThingRef | None = None
    """It is one of another room's objects, and that room's record has its fields."""
    fields: FieldsRecord = {}
    removed: bool = False
    changed_first: bool = False
    """It had changed before its room got its actors and lights, so the map does not give them."""


class Namesakes(Record):
    """Where the file had each object of one name and class."""

    name: str
    class_name: str
    positions: list[tuple[float, float]]


class Landmarks(Record):
    """Samples of a room as its file had it, by which a shift of its contents is noticed."""

    size: Pair
    grid: tuple[str, Length, Length]
    origin: Pair
    """The anchor of cell (0, 0), in pixels."""
    cells: list[tuple[str, Whole, Whole, Word, Word, Word]] = []
    """A layer's key, a cell, and tokens for it and for the cells to its left and above."""
    objects: list[tuple[Word, float, float]] = []
    """A token for an object, and its position."""
    replaced: list[tuple[str, Whole, Whole, Word]] = []
    """A layer's key, a cell that the game changed, and a token for what it first held."""


class LandRecord(Record):
    """What an endless map's `fill` made of some chunks: a checksum for each."""

    side: Length
    chunks: list[Pair]
    layers: dict[str, list[Word]] = {}
    """Of the cells, by the layer's key."""
    objects: dict[str, list[Word]] = {}
    """Of the objects' places, by their class."""


class RoomRecord(Record):
    land: LandRecord | None = None
    landmarks: Landmarks | None = None
    fields: FieldsRecord = {}
    tilesets: list[Count] = []
    """Those that were added to the map."""
    layers: dict[str, LayerRecord] = {}
    objects: dict[str, ObjectRecord] = {}
    namesakes: list[Namesakes] = []
    populated: list[Pair] = []
    """The chunks of an endless map whose objects are in this record whole, as the game's own."""
    chunk: Length = 0
    """Their side."""


class AddedRoom(Record):
    """A room that the game added. Its `RoomRecord` counts from an empty map of this shape."""

    position: Pair
    size: tuple[Length, Length]
    grid: Value
    infinite: bool = False
    pixel_size: tuple[Length, Length] | None = None
    path: Value = None
    """Of its map's file, which its doors count from."""
    made_from: tuple[str, str] | None = None
    """For a map with rules: the file and level that its record counts from instead."""
    endless: bool = False
    """Whether it counts instead from an endless map, which the game adds before it restores."""


class LayoutRecord(Record):
    """How a world's rooms differ from those of its file, by name."""

    removed: list[str] = []
    added: dict[str, AddedRoom] = {}
    on_top: list[str] = []
    """Those that are drawn after the rest, in order."""
    links: dict[str, list[tuple[Side, str]]] = {}


class SpotRecord(Record):
    """An actor; or else a room, and perhaps a cell of a layer or an object in it."""

    actor: str | None = None
    room: str | None = None
    layer: str | None = None
    cell: Pair | None = None
    object: str | None = None
    tile: TileRef | None = None


class InstanceRecord(Record):
    """Part of an attribute that is not all data: see `instances.py`."""

    at: Value
    data: Value
    links: Value
    """For each member that is another such part, where that one was."""


class ActorRecord(Record):
    """An actor. For one made from an object, `fields` are only those that have changed."""

    fields: FieldsRecord = {}
    source: ThingRef | None = None
    cls: ClassRef | None = None
    made_by: tuple[str, Count] | None = None
    """The actor whose constructor spawned it, and how many it had spawned before."""
    is_clear: bool = False
    """It was in no wall."""
    on_own_route: bool = False
    """It was still on the patrol that its object gave it."""
    instances: list[InstanceRecord] = []


class LightRecord(Record):
    of: ThingRef | None = None
    """The object that it was made from."""
    fields: FieldsRecord | None = None
    """`None` if it was put out."""


class PlayingRecord(Record):
    spot: SpotRecord
    screen: SpotRecord
    name: str
    frames: Annotated[list[tuple[TileRef | None, Time]], Meta(min_length=1)]
    started_ms: Time
    original: TileRef | None
    then: tuple[TileRef | None, Word | None] | None


class EventRecord(Record):
    kind: EventKind
    name: Value
    actor: str | None
    spot: SpotRecord
    value: Value


Rgba = tuple[Byte, Byte, Byte, Byte]


class FogRecord(Record):
    enabled: bool = False
    eyes: dict[str, tuple[Annotated[float, Meta(ge=0, le=MAX_RADIUS)], bool]] = {}
    """By actor: its radius, and whether it sees through walls."""
    landmarks: list[str] = []
    clear_rooms: list[str] = []
    colors: tuple[Rgba, Rgba] | None = None
    seen: dict[str, CellPatch] = {}
    """By room: a 1 for each cell that has been seen."""


class Header(Struct):
    kind: Literal["tilewright save"]
    format: int


class Save(Header, omit_defaults=True, forbid_unknown_fields=True):
    map: str
    """The name of the first map's file."""
    time_ms: Time
    room: str
    data: Value = {}
    flags: Value = {}
    ambient: Value = None
    spawned: Count = 0
    hero: str | None = None
    actors: dict[str, ActorRecord] = {}
    lights: list[LightRecord] = []
    fog: FogRecord | None = None
    hidden: list[Value] = []
    shown: list[Value] = []
    """What a scene hides by itself, and the game has shown."""
    animations: list[PlayingRecord] = []
    done: list[tuple[Trigger, SpotRecord]] = []
    waiting: list[tuple[Trigger, str | None, SpotRecord]] = []
    events: list[EventRecord] = []
    worlds: dict[str, FieldsRecord] = {}
    """By the key of each one's first room."""
    layouts: dict[str, LayoutRecord] = {}
    """By each world's path from the first, whose own is empty."""
    rooms: dict[str, RoomRecord] = {}
    tilesets: list[TilesetRecord] = []
    tiles: list[TileRecord] = []
    images: dict[str, ImageRecord] = {}
    shared: list[Value] = []
    """The places of values that were held in several: see `sharing.py`."""
    instances: list[tuple[Value, list[InstanceRecord]]] = []
    """Those that are not an actor's, each list with its `Owner.key`."""
    attributes: list[tuple[Value, FieldsRecord]] | None = None
    """Those of worlds, rooms and lights. A save with `None` leaves them as they are."""
    from_format_1: bool = False
    """What format 1 could not hold is then left as it is."""


def pack(array: NDArray[np.generic]) -> bytes:
    """An array's items, little-endian and compressed."""
    return zlib.compress(array.astype(array.dtype.newbyteorder("<"), copy=False).tobytes(), 1)


def unpack(data: bytes, kind: DTypeLike, count: int) -> NDArray[Any]:
    """The caller has checked `count` against a limit."""
    item, stream = np.dtype(kind), zlib.decompressobj()
    try:
        raw = stream.decompress(data, count * item.itemsize + 1)  # One more shows an overlong one.
    except zlib.error as error:
        raise Damaged(f"an array cannot be unpacked: {error}") from None
    if len(raw) != count * item.itemsize or not stream.eof:
        raise Damaged("an array has the wrong length")
    return np.frombuffer(raw, item.newbyteorder("<")).astype(item)
