"""A save file: JSON that holds only how a scene differs from its maps.

Things are named, not numbered, so that a save outlives cosmetic edits to the maps.
"""

from typing import Annotated, Any, Literal

from msgspec import UNSET, Meta, Struct, UnsetType

from tilewright.limits import MAX_COORDINATE
from tilewright.scene.events import Kind, Trigger

VERSION = 1

Whole = Annotated[int, Meta(gt=-MAX_COORDINATE, lt=MAX_COORDINATE)]
Real = Annotated[float, Meta(gt=-MAX_COORDINATE, lt=MAX_COORDINATE)]
Byte = Annotated[int, Meta(ge=0, le=255)]
Word = Annotated[int, Meta(ge=0, lt=2**32)]
Count = Annotated[int, Meta(ge=0, lt=2**53)]
Time = Annotated[float, Meta(ge=0, le=2**50)]
Sign = Annotated[int, Meta(ge=-1, le=1)]
Side = Annotated[int, Meta(ge=1, le=4096)]
Cell = tuple[Whole, Whole]
Point = tuple[Real, Real]
# By name, since the kernel's bits may change.
Stop = Literal["solid", "water", "one_way", "ladder", "edge_side", "edge_top", "edge_bottom"]
BodyFlag = Literal["solid", "one_way", "trigger"]


class Record(Struct, omit_defaults=True):
    pass


class TileRecord(Record):
    """`flips` are x, y, diagonal and 120 degrees, from the highest of four bits."""

    tileset: str
    id: Word
    flips: Annotated[int, Meta(ge=0, le=15)] = 0
    glyph: str = ""
    namesake: Count = 0
    """Which of several tilesets of that name."""
    still: bool = False


class SpotRecord(Record):
    """A cell of a layer, an object or a whole room; with no room, an actor."""

    room: str = ""
    key: str = ""
    cell: Cell | None = None


class CellRecord(Record, array_like=True):
    layer: str
    cell: Cell
    value: TileRecord | Word | None


class ThingRecord(Record):
    """The fields of a layer or an object that have changed."""

    visible: bool | UnsetType = UNSET
    opacity: Real | UnsetType = UNSET
    offset: Point | UnsetType = UNSET
    tint: tuple[Byte, Byte, Byte, Byte] | UnsetType | None = UNSET
    x: Real | UnsetType = UNSET
    y: Real | UnsetType = UNSET
    width: Real | UnsetType = UNSET
    height: Real | UnsetType = UNSET
    rotation: Real | UnsetType = UNSET
    tile: TileRecord | UnsetType | None = UNSET
    properties: dict[str, Any] = {}
    dropped_properties: list[str] = []


class AddedObject(Record):
    key: str
    layer: str
    name: str
    class_name: str
    shape: Literal[
        "rectangle", "ellipse", "capsule", "point", "polygon", "polyline", "text", "tile"
    ]
    points: list[Point]
    fields: ThingRecord


class RoomRecord(Record):
    cells: list[CellRecord] = []
    changed: dict[str, ThingRecord] = {}
    removed: list[str] = []
    added: list[AddedObject] = []
    layer_ids: dict[str, int] = {}
    """The editor's ids, by which a layer that has been renamed is found."""


class RouteRecord(Record):
    corners: Annotated[list[Cell], Meta(min_length=1)]
    speed: Annotated[float, Meta(ge=0, lt=MAX_COORDINATE)]
    repeat: Literal["once", "loop", "back"]
    index: Count
    goal: Cell | None
    diagonal: bool
    credit: Real
    asleep: bool = False
    outdated: bool = False
    """The map has changed since the way was found."""


class SensesRecord(Record):
    inside: list[SpotRecord] = []
    touching: list[SpotRecord] = []
    pushes: list[tuple[SpotRecord, Point]] = []
    thrown: Point = (0, 0)
    use: tuple[bool, bool, bool] = (False, False, False)
    """Held, pressed, repeating."""
    bumped_edge: tuple[Sign, Sign] | None = None
    last_cell: Cell | None = None


class ActorRecord(Record):
    """Positions are from the room's corner, so that the room may be moved in its world."""

    room: str
    box: tuple[Whole, Whole, Side, Side]
    rest: Point
    facing: tuple[Sign, Sign]
    stops: list[Stop]
    flags: list[BodyFlag]
    reach: tuple[Byte, Byte, Byte]
    """Slide, ease, climb."""
    plane: Literal[0, 1] = 0
    name: str = ""
    class_name: str = ""
    alive: bool = True
    visible: bool = True
    triggers: bool = False
    fallen: bool = False
    moved_at: Time | None = None
    tile: TileRecord | None = None
    pose: str | None = None
    map_layer: str | None = None
    controller: tuple[Literal["Walker", "Platformer", "Stepper"], dict[str, Any]] | None = None
    route: RouteRecord | None = None
    senses: SensesRecord | None = None
    state: ThingRecord | None = None


class AnimationRecord(Record):
    spot: SpotRecord
    screen: SpotRecord
    name: str
    frames: Annotated[list[tuple[TileRecord | None, Time]], Meta(min_length=1)]
    started_ms: Time
    original: TileRecord | None
    then: tuple[TileRecord | None, Word | None] | None


class EventRecord(Record):
    kind: Kind
    name: str
    actor: str | None
    spot: SpotRecord
    value: Any


class Header(Struct):
    kind: Literal["tilewright save"]
    format: int


class Save(Header, omit_defaults=True):
    map: str
    """The name of the first map's file."""
    time_ms: Time
    room: str
    spawned: Count = 0
    hero: str | None = None
    flags: dict[str, bool | int | float | str] = {}
    ambient: tuple[Byte, Byte, Byte] | None = None
    rooms: dict[str, RoomRecord] = {}
    homes: list[str] = []
    """The rooms whose objects `actors` were made from."""
    actors: dict[str, dict[str, Any]] = {}
    """The fields of an `ActorRecord`: for one made from an object, only those that changed."""
    animations: list[AnimationRecord] = []
    done: list[tuple[Trigger, SpotRecord]] = []
    waiting: list[tuple[Trigger, str | None, SpotRecord]] = []
    events: list[EventRecord] = []
    data: dict[str, Any] = {}

    @property
    def spots(self) -> list[SpotRecord]:
        """Every one outside `actors`."""
        animated = (spot for each in self.animations for spot in (each.spot, each.screen))
        queued = [spot for _, spot in self.done] + [spot for _, _, spot in self.waiting]
        return [*animated, *queued, *(event.spot for event in self.events)]
