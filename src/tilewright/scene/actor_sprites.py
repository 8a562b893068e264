"""The sprites of a zone's actors, for one frame. Python runs once for each distinct picture."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tilewright.draw.fog_pass import REMEMBERED, UNSEEN, VISIBLE
from tilewright.draw.places import Plane, Slot, Under
from tilewright.draw.sprites import ImageLike, SpriteList, size_of
from tilewright.kernel.body_sprites import Positions, SpriteCuller
from tilewright.kernel.space import Flag
from tilewright.model.cell_sampling import cells_at, values_at
from tilewright.model.values import Rect
from tilewright.model.world import Room
from tilewright.motion.layer_colliders import Collider
from tilewright.scene.fog import Fog
from tilewright.scene.zone import FEW_ACTORS, Zone

_DECK = int(Flag.DECK)
_KERNEL_SLOTS: dict[Slot, int] = {None: 0, Plane.UPPER: 1}


def sprites_in(
    zone: Zone, area: Rect, positions: Positions, fog: Fog, cell_height: int
) -> SpriteList | None:
    """Those that reach into an area, from the top of the map down. The caller holds `LOCK`."""
    appearances, collision = zone.appearances, zone.collision
    zone.unpark(area)
    appearances.refresh()
    culler, time_ms = appearances.culler, zone.time_ms
    if not (variants := culler.find(zone.order.indices, area.edges, positions)):
        return None
    levels: Sequence[int] | NDArray[np.uint8] | None = None
    if fog.enabled and len(culler.bodies) <= FEW_ACTORS:
        levels = _hide_few(fog, zone, culler)
    elif fog.enabled:
        every = _fog_levels(fog, zone, area, culler.bodies)
        culler.keep(shown := _shown(fog, zone, culler.bodies, every))
        levels = every[shown]

    images: dict[ImageLike, int] = {}
    slots: dict[Slot, int] = _KERNEL_SLOTS.copy()
    frames: list[int] = []
    for number, pose in variants:
        appearance = appearances.by_number[number]
        picture, layer = appearance.picture(pose, time_ms), appearance.key.map_layer or None
        frames += size_of(picture)
        frames += images.setdefault(picture, len(images)), slots.setdefault(layer, len(slots))
    found = culler.sort(frames, bool(collision.space.flags & _DECK), len(slots))
    places = [*slots]
    for deck in map(collision.subject_of, found.decks):
        places.append(Under(deck.layer) if isinstance(deck, Collider) and deck.layer else None)
    of_tall = None
    if levels is not None and max(frames[1::4]) > cell_height:
        is_tall = np.array([size_of(each)[1] > cell_height for each in images])
        of_sprites = np.asarray(levels, np.uint8)[culler.candidates_of(found)]
        of_tall = of_sprites * is_tall[found.pictures]
    return SpriteList([*images], found.pictures, found.rects, places, found.slots, of_tall)


def _hide_few(fog: Fog, zone: Zone, culler: SpriteCuller) -> list[int]:
    """Drop the candidates that the fog hides, and return the levels of the rest."""
    levels = [fog._level_shown(each.actor) for each in zone.entities_at(culler.bodies.tolist())]
    if UNSEEN not in levels:
        return levels
    culler.keep(np.array(levels) != UNSEEN)
    return [level for level in levels if level != UNSEEN]


def _fog_levels(fog: Fog, zone: Zone, area: Rect, bodies: NDArray[np.uint32]) -> NDArray[np.uint8]:
    """What is known of the cell that each body is in."""
    levels, waiting = np.zeros(len(bodies), np.uint8), np.arange(len(bodies))
    collision = zone.collision
    boxes, world = collision.space.boxes()[bodies], collision.world
    centers = boxes[:, :2] + boxes[:, 2:] / 2
    if len(world) == 1:
        return _levels_in(fog, world.start, centers, bool(collision.period))
    for room in reversed(world.rooms_near(area)):
        (x, y), (left, top, right, bottom) = centers[waiting].T, room.rect.edges
        inside = (x >= left) & (x < right) & (y >= top) & (y < bottom)
        levels[waiting[inside]] = _levels_in(fog, room, centers[waiting[inside]], False)
        waiting = waiting[~inside]
    entities = zone.entities_at(bodies[waiting].tolist())
    levels[waiting] = [fog._level(each.room, *each.cell) for each in entities]
    return levels


def _levels_in(fog: Fog, room: Room, points: NDArray[np.float64], wraps: bool) -> NDArray[np.uint8]:
    if room.name in fog.clear_rooms or room not in fog._levels:
        return np.full(len(points), VISIBLE if room.name in fog.clear_rooms else UNSEEN, np.uint8)
    x, y = cells_at(room.tilemap.grid, *(points - room.position).T)
    if wraps and (period := room.tilemap._cell_period):
        x, y = period.wrapped(x, y)
    return values_at(fog._levels[room], x, y)


def _shown(
    fog: Fog, zone: Zone, bodies: NDArray[np.uint32], levels: NDArray[np.uint8]
) -> NDArray[np.bool_]:
    """The opposite of `Fog._hides`, for many."""
    needed = np.full(len(zone.collision.space.rows), VISIBLE, np.uint8)
    for level, actors in ((REMEMBERED, fog.landmarks), (UNSEEN, fog._sights)):
        entities = (actor._entity for actor in actors)
        needed[[each.index for each in entities if each.alive and each.host is zone]] = level
    return levels >= needed[bodies]
