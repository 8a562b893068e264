"""Finding somewhere to stand: in an object, or on a map that marks no start."""

import itertools
import math

import numpy as np

from tilewright.model.objects import MapObject
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tilemap import TileMap
from tilewright.model.values import Cell, Pixel, Point, Rect, Size
from tilewright.model.world import Room
from tilewright.motion import masks
from tilewright.motion.nav_graph import NavAgent, NavGraph
from tilewright.motion.paths import SEARCH_MARGIN
from tilewright.scene.actor import Entity

_TRIED_CELLS = 4000
_ENOUGH_ROOM = 60  # Cells within reach, for a place not to be a closed pocket.


def feet_at(thing: MapObject, room: Room, size: Size) -> Pixel:
    """Where a box's bottom centre goes, in the world, for the box to be in an object.

    It stands on the bottom of a plain box, and is in the middle of any other shape.
    """
    (x, y), grid, half = thing.rect.midbottom, room.tilemap.grid, size[1] - size[1] // 2
    outline, is_square = thing.outline, grid.orientation == "orthogonal"
    if thing.shape == "polyline":
        x, y = map(math.floor, outline[0])
    elif thing.tile is not None:  # On a slanted grid it stands on the lowest corner of its cell.
        y += 0 if is_square else half - math.ceil(grid._standing_height)
    elif len(set(outline)) > 2 and (not is_square or masks.is_slanted(outline) or len(outline) > 4):
        x, y = _middle_of(outline, thing.rect)
        y += half
    return x + room.position[0], y + room.position[1]


def _middle_of(outline: list[Point], box: Rect) -> Pixel:
    """The centre of a shape's box or, if that is outside it, of its widest run on that row."""
    x, y = box.centerx, box.centery + 0.5
    edges = zip(outline, [*outline[1:], outline[0]], strict=True)
    crossings = sorted(
        x0 + (y - y0) * (x1 - x0) / (y1 - y0)
        for (x0, y0), (x1, y1) in edges
        if (y0 < y) != (y1 < y)
    )
    runs = list(zip(crossings[::2], crossings[1::2], strict=True))
    left, right = max(runs, key=lambda run: run[1] - run[0], default=(x, x))
    return round((left + right) / 2), box.centery


def find_footing(entity: Entity, search: bool) -> None:
    """Get an actor out of any wall. With `search`, put it somewhere open near the room's middle."""
    entity.find_plane()
    if not search and entity.step_clear():
        return
    entity.state.upper = 0
    room, paths = entity.room, entity.host.paths
    home = _area_to_search(room.tilemap)
    graph = paths.graph(room, NavAgent.of(entity), home.topleft, home.bottomright)
    best, most_room = entity.rect.topleft, 0
    ruled_out: set[Cell] = set()
    for cell in _cells_from_the_middle(entity, home, graph):
        if cell in ruled_out or not entity.fits(*graph.corner(*cell)):
            continue
        entity.place(*graph.corner(*cell))
        if entity.state.climb and not _lands(entity):
            continue
        distances = paths.flood(graph, entity, False, _ENOUGH_ROOM / 4).distances
        reached = np.argwhere(distances[0] < math.inf)[:, ::-1] + graph.area.topleft
        ruled_out.update((x, y) for x, y in reached.tolist())
        if len(reached) > most_room:
            best, most_room = entity.rect.topleft, len(reached)
        if most_room >= _ENOUGH_ROOM:
            break
    entity.place(*best)


def _lands(entity: Entity) -> bool:
    """Drop to the floor. False if there is only the bottom of the map."""
    is_sensor, entity.state.is_sensor = entity.state.is_sensor, False
    contacts = entity.contacts(entity.shift(0, entity.room.rect.h))
    entity.state.is_sensor = is_sensor
    return any(not contact.is_edge for contact in contacts)


def _area_to_search(tilemap: TileMap) -> Rect:
    """All of a map; or, of islands that are too far apart, the first."""
    area = tilemap.area
    if area.w * area.h <= tilemap.limits.cells:
        return area
    pieces = (each for layer in tilemap.layers.of(TileLayer) for each in layer._pieces())
    first = next(part for part, cells in pieces if cells.any())
    return Rect(*first.topleft, 1, 1).grown(SEARCH_MARGIN, SEARCH_MARGIN).clip(area)


def _cells_from_the_middle(entity: Entity, area: Rect, graph: NavGraph) -> list[Cell]:
    """Seen from above, only those with something drawn, unless they are all walls."""
    tilemap, middle = entity.room.tilemap, entity.cell
    layers = tilemap.layers.of(TileLayer)
    step = max(math.isqrt(area.w * area.h // _TRIED_CELLS), 1)
    columns, rows = range(area.left, area.right, step), range(area.top, area.bottom, step)
    cells = sorted(itertools.product(columns, rows), key=lambda cell: math.dist(cell, middle))
    if entity.state.climb:
        return cells
    drawn = [cell for cell in cells if any(layer.raw(*cell) for layer in layers)]
    return drawn if any(entity.fits(*graph.corner(*cell)) for cell in drawn) else cells
