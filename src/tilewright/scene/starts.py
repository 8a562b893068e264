"""What a scene works out for itself when it meets a stranger's map."""

import itertools
import math

import numpy as np

from tilewright.model.layers import Layer
from tilewright.model.tile_layer import TileLayer
from tilewright.model.values import Cell
from tilewright.motion.distances import DistanceField
from tilewright.motion.paths import Traveller
from tilewright.scene.actor import Actor

_TRIED_CELLS = 4000
_ENOUGH_ROOM = 60  # Cells within reach, for a place not to be a closed pocket.


def is_scaffolding(layer: Layer) -> bool:
    """A Tiled layer called "collision" shows the author where walls are. In LDtk it is the art."""
    return layer.is_scaffolding and not _is_ldtk(layer)


def _is_ldtk(layer: Layer) -> bool:
    return layer.tilemap.pixel_size is not None


def find_footing(actor: Actor, search: bool) -> None:
    """Get an actor out of any wall. With `search`, put it somewhere open near the room's middle."""
    actor.find_plane()
    if not search and actor.step_clear():
        return
    actor.plane = 0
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
        field = DistanceField(paths, room, graph.traveller, actor, limit=_ENOUGH_ROOM / 4)
        reached = np.argwhere(field.distances[0] < math.inf)[:, ::-1] + field.origin
        ruled_out.update((x, y) for x, y in reached.tolist())
        if len(reached) > most_room:
            best, most_room = actor.rect.topleft, len(reached)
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
    """Seen from above, only those with something drawn, unless they are all walls."""
    tilemap, middle = actor.room.tilemap, actor.cell
    area, layers = tilemap.area, tilemap.layers.of(TileLayer)
    step = max(math.isqrt(area.w * area.h // _TRIED_CELLS), 1)
    columns, rows = range(area.left, area.right, step), range(area.top, area.bottom, step)
    cells = sorted(itertools.product(columns, rows), key=lambda cell: math.dist(cell, middle))
    if actor.climb:
        return cells
    drawn = [cell for cell in cells if any(layer.raw(*cell) for layer in layers)]
    graph = actor.zone.paths.graph(actor.room, Traveller.of(actor))
    return drawn if any(actor.fits(*graph.corner(*cell)) for cell in drawn) else cells
