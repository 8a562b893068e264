"""Walls, as far as words tell: a start inside one, and one that lets the player through."""

from collections import Counter
from collections.abc import Iterator

from tilewright.errors import MapError, Place, quoted
from tilewright.formats.spectrum import BRIGHT
from tilewright.model import origins, words
from tilewright.model.cell_layer import CellLayer
from tilewright.model.data_layer import DataLayer
from tilewright.model.layers import Layer
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tilemap import TileMap
from tilewright.model.tiles import TileInfo
from tilewright.model.values import Point
from tilewright.model.world import World

SOLID_WORDS = [
    stem + ending for stem in ("solid", "collide", "collision", "wall") for ending in ("", "s")
]
_PARTLY = ("quarters", "floor", "bridge", "one_way", "plane")


def is_wall(tilemap: TileMap, point: Point) -> bool:
    """Whether words make the whole cell at a position solid, on any layer."""
    for layer in tilemap.cell_layers:
        info = _info(layer, layer.raw(*layer.cell_at(point)))
        if info is None or info.shapes or _says_any(info, _PARTLY) or _says_any(layer, _PARTLY):
            continue
        owners: list[TileInfo | Layer] = [info, *layer.lineage()]
        if next((said for each in owners if (said := _solid(each)) is not None), False):
            return True
    return False


def start_inside_a_wall(world: World) -> Iterator[MapError]:
    for room in world:
        for thing in room.tilemap.objects:
            if words.plain(thing.name) != "start":
                continue
            box, grid = thing.rect, room.tilemap.grid
            feet = (box.centerx, box.bottom - 1) if grid.orientation == "orthogonal" else box.center
            if is_wall(room.tilemap, feet):
                cause = f"the start, cell {grid.cell_at(*feet)}, is inside a wall"
                yield MapError(thing.place, cause, "Move it to a cell that is not solid.")


def walls_that_do_not_block(world: World) -> Iterator[MapError]:
    """A glyph is taken for a wall if it is `#`, fences a room, or has a wall's bitmap."""
    for room in world:
        for layer in room.tilemap.layers.of(TileLayer):
            infos = {n: info for n in sorted(layer.values) if (info := _info(layer, n))}
            glyphs = {n: info for n, info in infos.items() if "glyph" in info.properties}
            if not glyphs or any(_solid(each) is not None for each in layer.lineage()):
                continue
            patterns = [info.properties.get("bitmap") for info in glyphs.values() if _solid(info)]
            fence, floor = _fence_and_floor(layer)
            for value, info in glyphs.items():
                if _solid(info) is not None or _says_any(info, (*_PARTLY, "water", "ladder")):
                    continue
                glyph, bitmap = info.properties["glyph"], info.properties.get("bitmap")
                alike = isinstance(bitmap, list) and any(bitmap) and bitmap in patterns
                if glyph == "#" or (value != floor and (value == fence or alike)):
                    yield _not_solid(info, origins.place_of(info, "glyph") or layer.place)


def _not_solid(info: TileInfo, place: Place) -> MapError:
    attribute, remedy = info.properties.get("attribute"), "Add solid = true"
    if isinstance(attribute, int):
        remedy = f"Make it BRIGHT with attribute = 0x{attribute | BRIGHT:02X}"
    cause = f"glyph {quoted(info.properties['glyph'])} looks like a wall but is not solid"
    return MapError(place, cause, f"{remedy}, or say solid = false if it is meant to be open.")


def _fence_and_floor(layer: TileLayer) -> tuple[int | None, int | None]:
    """The value of most of the outer ring, and the commonest inside it."""
    cells = layer.cells
    inside = Counter(cells[1:-1, 1:-1].ravel().tolist())
    if not inside:
        return None, None
    ring = Counter(cells.ravel().tolist()) - inside
    fence, count = ring.most_common(1)[0]
    return fence if 4 * count > 3 * ring.total() else None, inside.most_common(1)[0][0]


def _info(layer: CellLayer, value: int) -> TileInfo | None:
    if isinstance(layer, DataLayer):
        return layer.meanings.get(value, TileInfo()) if value else None
    tile = layer.tilemap.tilesets.tile(value)
    return tile.tileset.info(tile.id) if tile else None


def _solid(owner: TileInfo | Layer) -> bool | None:
    for word in SOLID_WORDS:
        if (said := words.marked(word, owner.properties, owner.class_name)) is not None:
            return said
    return True if isinstance(owner, Layer) and words.plain(owner.name) in SOLID_WORDS else None


def _says_any(owner: TileInfo | Layer, some: tuple[str, ...]) -> bool:
    return any(words.value_of(word, owner.properties) is not None for word in some)
