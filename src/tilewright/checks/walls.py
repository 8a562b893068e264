"""Walls: a start inside one, and one that lets the player through."""

from collections import Counter
from collections.abc import Iterator

from tilewright.errors import MapError, Place, quoted
from tilewright.formats.spectrum import BRIGHT
from tilewright.model import origins
from tilewright.model.keywords import normalize
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tiles import TileInfo
from tilewright.model.world import World
from tilewright.motion.collision_world import CollisionWorld

_KINDS = {"solid", "quarters", "floor", "bridge", "one_way", "plane", "water", "ladder"}


def start_inside_a_wall(world: World) -> Iterator[MapError]:
    for room in world:
        tilemap, grid = room.tilemap, room.tilemap.grid
        starts = [thing for thing in tilemap.objects if normalize(thing.name) == "start"]
        for thing in starts:
            box = thing.rect
            feet = (box.centerx, box.bottom - 1) if grid.orientation == "orthogonal" else box.center
            if CollisionWorld(tilemap, skipped=starts).is_solid(feet):
                cause = f"the start, cell {grid.cell_at(*feet)}, is inside a wall"
                yield MapError(thing.place, cause, "Move it to a cell that is not solid.")


def walls_that_do_not_block(world: World) -> Iterator[MapError]:
    """Glyphs that look like walls but are not solid.

    A glyph is taken for a wall if it is `#`, fences a room, or has a wall's bitmap.
    """
    for room in world:
        for layer in room.tilemap.layers.of(TileLayer):
            infos = {n: info for n in sorted(layer.values) if (info := layer.meaning_of(n)[0])}
            glyphs = {n: info for n, info in infos.items() if info.traits.glyph}
            if not glyphs or layer.content_traits.solid is not None:
                continue
            walls = [info for info in glyphs.values() if info.traits.solid]
            patterns = [info.properties.get("bitmap") for info in walls]
            fence, floor = _fence_and_floor(layer)
            for value, info in glyphs.items():
                if _KINDS & info.traits.said.keys():
                    continue
                glyph, bitmap = info.traits.glyph, info.properties.get("bitmap")
                alike = isinstance(bitmap, list) and any(bitmap) and bitmap in patterns
                if glyph == "#" or (value != floor and (value == fence or alike)):
                    yield _not_solid(info, origins.place_of(info, "glyph") or layer.place)


def _not_solid(info: TileInfo, place: Place) -> MapError:
    attribute, remedy = info.properties.get("attribute"), "Add solid = true"
    if isinstance(attribute, int):
        remedy = f"Make it BRIGHT with attribute = 0x{attribute | BRIGHT:02X}"
    cause = f"glyph {quoted(info.traits.glyph)} looks like a wall but is not solid"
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
