"""The description in a packed file: all that its tables and cells do not hold, as JSON.

Fields that the model also has are named as they are there.
"""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from tilewright.formats.packed.layout import MOST_BEHAVIOURS, MOST_TILES
from tilewright.limits import MAX_COORDINATE
from tilewright.model.figures import Shape
from tilewright.model.grids import RenderOrder
from tilewright.model.icon_fits import FitMode
from tilewright.model.layers import Blend
from tilewright.model.tiles import Alignment
from tilewright.model.world import Side

Whole = Annotated[int, Meta(ge=-MAX_COORDINATE, le=MAX_COORDINATE)]
Count = Annotated[int, Meta(ge=0, le=MAX_COORDINATE)]
Length = Annotated[int, Meta(ge=1, le=MAX_COORDINATE)]
Number = Annotated[float, Meta(ge=-MAX_COORDINATE, le=MAX_COORDINATE)]
Byte = Annotated[int, Meta(ge=0, le=0xFF)]
U16 = Annotated[int, Meta(ge=0, le=0xFFFF)]
Rgba = tuple[Byte, Byte, Byte, Byte]
Values = dict[str, Any]


class Record(Struct, kw_only=True, omit_defaults=True):
    pass


class Marked(Record, kw_only=True):
    """A record with a class and properties."""

    class_name: str = ""
    properties: Values = {}


class IconFitRecord(Record, kw_only=True):
    mode: FitMode
    pivot: tuple[Number, Number]
    borders: tuple[Whole, Whole, Whole, Whole]


class TextRecord(Record, kw_only=True):
    text: str
    font: str
    size: Whole
    color: Rgba
    wrap: bool
    bold: bool
    italic: bool
    underline: bool
    strikeout: bool
    kerning: bool
    halign: str
    valign: str


class ObjectRecord(Marked, kw_only=True):
    name: str = ""
    id: int = 0
    iid: str = ""
    shape: Shape = "rectangle"
    x: Number = 0
    y: Number = 0
    width: Number = 0
    height: Number = 0
    rotation: Number = 0
    opacity: Number = 1
    visible: bool = True
    points: tuple[tuple[Number, Number], ...] = ()
    tile: U16 | None = None
    """A cell, as `icon` is."""
    icon: U16 | None = None
    icon_fit: IconFitRecord | None = None
    text: TextRecord | None = None


class Meaning(Marked, kw_only=True):
    """What a tile or a number stands for, besides its row in the tables."""

    shapes: list[ObjectRecord] = []
    inexact: bool = False
    """Its collider is only the nearest to what its keywords and shapes say."""


class TileRecord(Meaning, kw_only=True):
    tileset: Count
    id: Count
    picture: Count = 0
    """The picture that its rectangle is in. 0 is the atlas."""


class ValueRecord(Meaning, kw_only=True):
    value: U16
    collider: U16 = 0
    behaviour: Byte = 0


class TilesetRecord(Marked, kw_only=True):
    name: str
    tile_width: Count
    tile_height: Count
    offset: tuple[Whole, Whole] = (0, 0)
    object_alignment: Alignment = "unspecified"
    render_size: Literal["tile", "grid"] = "tile"
    fill_mode: Literal["stretch", "preserve-aspect-fit"] = "stretch"
    isometric_grid: tuple[Length, Length] | None = None


class GridRecord(Record, kw_only=True, tag_field="kind"):
    tile_width: Length
    tile_height: Length


class SquareRecord(GridRecord, kw_only=True, tag="square"):
    render_order: RenderOrder = "right-down"
    skew: tuple[Whole, Whole] | None = None


class IsometricRecord(GridRecord, kw_only=True, tag="isometric"):
    rows: Whole = 0


class StaggeredRecord(GridRecord, kw_only=True, tag="staggered"):
    axis: Literal["x", "y"] = "y"
    shifted: Literal["odd", "even"] = "odd"
    side: Count | None = None


AnyGrid = SquareRecord | IsometricRecord | StaggeredRecord


class LayerRecord(Marked, kw_only=True, tag_field="kind"):
    name: str = ""
    id: int = 0
    visible: bool = True
    opacity: Number = 1
    tint: Rgba | None = None
    blend: Blend = "normal"
    offset: tuple[Number, Number] = (0, 0)
    parallax: tuple[Number, Number] = (1, 1)
    editor_only: bool | None = None


class CellsRecord(LayerRecord, kw_only=True):
    cells: Count
    """The number of its CELL section."""
    columns: Count
    rows: Count
    origin: tuple[Whole, Whole] = (0, 0)
    grid: AnyGrid | None = None


class DataRecord(CellsRecord, kw_only=True, tag="data"):
    values: list[ValueRecord] = []


class TilesRecord(CellsRecord, kw_only=True, tag="tiles"):
    loose: Count | None = None
    """The number of its LOOS section."""
    data: DataRecord | None = None
    parallax_scaling: bool = False


class ObjectsRecord(LayerRecord, kw_only=True, tag="objects"):
    objects: list[ObjectRecord] = []
    draw_order: Literal["topdown", "index"] = "topdown"
    color: Rgba | None = None


class ImageRecord(LayerRecord, kw_only=True, tag="image"):
    picture: Count | None = None
    repeat_x: bool = False
    repeat_y: bool = False


class GroupRecord(LayerRecord, kw_only=True, tag="group"):
    layers: "list[AnyLayer]" = []


AnyLayer = TilesRecord | DataRecord | ObjectsRecord | ImageRecord | GroupRecord


class RoomRecord(Marked, kw_only=True):
    room: str
    position: tuple[Whole, Whole] = (0, 0)
    links: list[tuple[Side, str]] = []
    name: str = ""
    width: Count
    height: Count
    grid: AnyGrid
    infinite: bool = False
    pixel_size: tuple[Count, Count] | None = None
    clip_to_bounds: bool | None = None
    """If not said, a room with a `pixel_size` is clipped, and no layer of it is `editor_only`."""
    lasting_ids: bool = False
    background: Rgba | None = None
    parallax_origin: tuple[Number, Number] = (0, 0)
    tilesets: list[Count] = []
    layers: list[AnyLayer] = []
    backdrop: list[AnyLayer] = []


Behaviour = dict[str, list[list[str]]]
"""For each event, its statements: an opcode and then its parameters."""


class Description(Record, kw_only=True):
    """The whole of the DESC section."""

    tilesets: list[TilesetRecord] = []
    tiles: Annotated[list[TileRecord], Meta(max_length=MOST_TILES)] = []
    behaviours: Annotated[list[Behaviour], Meta(max_length=MOST_BEHAVIOURS)] = []
    """From number 1."""
    rooms: Annotated[list[RoomRecord], Meta(min_length=1)]
    world: bool = False
    start: Count = 0
    adjoining: bool = True
    properties: Values = {}


def fields_of(source: object, kind: type[Struct], *besides: str) -> dict[str, Any]:
    """What a record or a part of the model has for the fields of a kind of record."""
    return {name: getattr(source, name) for name in kind.__struct_fields__ if name not in besides}


def tabled_keywords(collider: int, behaviour: Behaviour) -> dict[str, object]:
    """What a tile's entries in the tables say, as the values of keywords."""
    texts = {event: "; ".join(map(" ".join, each)) for event, each in behaviour.items()}
    return {"solid": collider == 0x1111, "quarters": f"{collider:04X}", **texts}
