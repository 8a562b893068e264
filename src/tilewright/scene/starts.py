"""What a scene works out for itself when it meets a stranger's map."""

import math

from tilewright.model import words
from tilewright.model.layers import Layer
from tilewright.model.tile_layer import TileLayer
from tilewright.model.values import Cell
from tilewright.motion.paths import DistanceField, Traveller
from tilewright.scene.actor import Actor

_TRIED_CELLS = 4000
_ENOUGH_ROOM = 60  # Cells within reach, for a place not to be a closed pocket.


def is_scaffolding(layer: Layer) -> bool:
    """A Tiled layer called "collision" shows the author where walls are. In LDtk it is the art."""
    made_from_numbers = isinstance(layer, TileLayer) and layer.data is not None
    named = any(words.plain(each.name) in ("collision", "collisions") for each in layer.lineage())
    return named and not made_from_numbers and not _is_ldtk(layer)


def _is_ldtk(layer: Layer) -> bool:
    return layer.tilemap.pixel_size is not None


def find_footing(actor: Actor, search: bool) -> None:
    """Get an actor out of any wall. With `search`, put it somewhere open near the room's middle."""
    if not search and actor.step_clear():
        return
    room, paths = actor.room, actor.zone.paths
    graph = paths.graph(room, Traveller.of(actor))
    best, most_room = actor.rect.topleft, 0
    ruled_out: set[Cell] = set()
    for cell in _cells_from_the_middle(actor):
        if cell in ruled_out or not actor.fits(*graph.corner(*cell)):
            continue
        actor.place(*graph.corner(*cell))
        if actor.climb and not _lands(actor):
            continue
        field = DistanceField(paths, room, graph.traveller, cell, limit=_ENOUGH_ROOM / 4)
        rows, columns = (field.distances[0] < math.inf).nonzero()
        ruled_out.update(
            zip(
                (columns + field.origin[0]).tolist(), (rows + field.origin[1]).tolist(), strict=True
            )
        )
        if len(rows) > most_room:
            best, most_room = actor.rect.topleft, len(rows)
        if most_room >= _ENOUGH_ROOM:
            break
    actor.place(*best)


def _lands(actor: Actor) -> bool:
    """Drop to the floor. False if there is only the bottom of the map."""
    triggers, actor.triggers = actor.triggers, False
    contacts = actor.shift(0, actor.room.rect.h)
    actor.triggers = triggers
    return any(not contact.is_edge for contact in contacts)


def _cells_from_the_middle(actor: Actor) -> list[Cell]:
    tilemap = actor.room.tilemap
    area, (middle_x, middle_y) = tilemap.area, actor.cell
    step = max(math.isqrt(area.w * area.h // _TRIED_CELLS), 1)
    cells = [
        (x, y)
        for y in range(area.top, area.bottom, step)
        for x in range(area.left, area.right, step)
    ]
    layers = tilemap.layers.of(TileLayer)
    drawn = [cell for cell in cells if any(layer.raw(*cell) for layer in layers)]
    return sorted(
        (cells if actor.climb else drawn) or cells,
        key=lambda cell: math.dist(cell, (middle_x, middle_y)),
    )
