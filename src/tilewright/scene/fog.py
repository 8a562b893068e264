"""Fog of war: what has been seen, and what is in sight now."""

from collections import deque
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple
from weakref import WeakKeyDictionary, WeakSet

import numpy as np
from numpy.typing import NDArray

from tilewright.draw.fog_levels import FogLevels
from tilewright.draw.fog_pass import REMEMBERED, UNSEEN, VISIBLE, FogCover
from tilewright.kernel.sight import has_opaque_bodies, opaque_bodies_near
from tilewright.limits import MAX_COORDINATE
from tilewright.model.cell_masks import CellMask, CellsLike, masks_of
from tilewright.model.cell_sampling import cells_at, cells_under, centers_of, indices_in
from tilewright.model.chunks import Chunks
from tilewright.model.values import (
    Cell,
    CellLike,
    Color,
    ColorLike,
    Number,
    Rect,
    RectLike,
    as_color,
    as_rect,
)
from tilewright.model.world import Room, cell_in
from tilewright.motion.field_of_view import (
    MAX_RADIUS,
    Mask,
    center_and_reach,
    check_radius,
    visible_mask,
)
from tilewright.motion.sight import can_see
from tilewright.scene.actor import Actor
from tilewright.scene.game_state import GameState
from tilewright.scene.rooms import Rooms

UNSEEN_COLOR, REMEMBERED_COLOR = Color(0, 0, 0), Color(0, 0, 0, 127)
_ANY_CELL = Rect(0, 0, 1, 1).grown(MAX_COORDINATE, MAX_COORDINATE)
_CHANGES_KEPT = 32  # A view that has missed more works all its fog out again.


class Visibility(IntEnum):
    """What the fog lets a player know of a cell."""

    UNSEEN = UNSEEN
    """It has never been in sight."""
    REMEMBERED = REMEMBERED
    """It has been in sight. Its tiles show dimly, and actors in it do not."""
    VISIBLE = VISIBLE
    """It is in sight now."""


class Eye(NamedTuple):
    """How an actor sees."""

    radius: float
    through_walls: bool

    @property
    def reach(self) -> float:
        """A whole radius would leave one cell sticking out on each side."""
        return min(max(self.radius, self.radius // 1 + 0.5), MAX_RADIUS)


class _Patch(NamedTuple):
    """Some cells of one room."""

    room: Room
    area: Rect
    mask: Mask
    pixels: Rect
    """A box of the world that holds them."""

    @classmethod
    def of(cls, room: Room, area: Rect, mask: Mask) -> "_Patch":
        return cls(room, area, mask, room.tilemap.grid.bounds(area).moved(*room.position))


class Fog:
    """A scene's fog of war: `scene.fog`. Each room remembers its own cells.

    Cells are those of the scene's current room, unless a call is given another.
    """

    def __init__(self, state: GameState, rooms: Rooms) -> None:
        self.enabled: bool = False
        """Whether views show the fog and hide actors in it. `add_eye` turns it on."""
        self.landmarks: WeakSet[Actor] = WeakSet()
        """Actors that also show in remembered cells, such as doors and chests."""
        self.clear_rooms: set[str] = set()
        """The names of rooms that have no fog, such as a town."""
        self._colors = UNSEEN_COLOR, REMEMBERED_COLOR
        self._state, self._rooms = state, rooms
        self._eyes: WeakKeyDictionary[Actor, Eye] = WeakKeyDictionary()
        self._sights: dict[Actor, tuple[object, list[_Patch]]] = {}  # With what each was made from.
        self._levels: WeakKeyDictionary[Room, FogLevels] = WeakKeyDictionary()
        self._version = 0
        self._changes: deque[Rect] = deque(maxlen=_CHANGES_KEPT)
        self._known_clear: frozenset[str] = frozenset()

    @property
    def unseen_color(self) -> Color:
        """What is drawn over cells that have never been in sight. Opaque black at first."""
        return self._colors[0]

    @unseen_color.setter
    def unseen_color(self, color: ColorLike) -> None:
        self._colors = as_color(color), self._colors[1]

    @property
    def remembered_color(self) -> Color:
        """What is drawn over cells that are remembered. Translucent black at first."""
        return self._colors[1]

    @remembered_color.setter
    def remembered_color(self, color: ColorLike) -> None:
        self._colors = self._colors[0], as_color(color)

    def add_eye(self, actor: Actor, radius: Number = 8, *, through_walls: bool = False) -> None:
        """Have an actor clear the fog within `radius` cells, or change how far it sees."""
        if not isinstance(actor, Actor):
            raise TypeError(f"an eye is an actor, such as scene.spawn(None, at=...); not {actor!r}")
        if actor._entity.host not in self._rooms.zones:
            raise ValueError(f"{actor!r} is an actor of another scene")
        check_radius(float(radius))
        self._eyes[actor], self.enabled = Eye(float(radius), bool(through_walls)), True

    def remove_eye(self, actor: Actor) -> None:
        """Stop an actor from clearing the fog. What it saw is remembered."""
        self._eyes.pop(actor, None)

    def __getitem__(self, where: CellLike | Actor) -> Visibility:
        """What is known of a cell, or of the cell that an actor is in."""
        self._refresh()
        if isinstance(where, Actor):
            return Visibility(self._level(where.room, *where.cell))
        room = self._state.room
        cell = room.tilemap.wrapped(cell_in(room, where))
        if not room.tilemap.infinite and not room.tilemap.area.holds(*cell):
            center = room.center_of(cell)  # A room's cells carry on over its neighbours.
            if other := self._rooms.zone_around(room).collision.world.room_at(center):
                room, cell = other, other.cell_at(center)
        return Visibility(self._level(room, *cell))

    def read(self, area: RectLike | None = None, room: Room | None = None) -> NDArray[np.uint8]:
        """The `Visibility` of a room's cells, or of `(x, y, w, h)` of them, as `[y, x]`."""
        self._refresh()
        room = room or self._state.room
        tilemap = room.tilemap
        x, y, width, height = tilemap.area if area is None else as_rect(area)
        part = Rect(x, y, max(width, 0), max(height, 0))
        tilemap.limits.check("cells", part.w * part.h, tilemap.place, "the number of cells")
        if room.name in self.clear_rooms:
            return np.full((part.h, part.w), VISIBLE, np.uint8)
        return self._levels.get(room, FogLevels()).read(part)

    def reveal(self, cells: CellsLike | None = None, room: Room | None = None) -> None:
        """Have some cells, or a whole room, remembered without being seen, as a magic map does."""
        room = room or self._state.room
        if cells is None and room.tilemap.endless:
            raise ValueError("an endless map cannot be revealed whole: say which cells")
        for area, mask in _masks_in(room, room.tilemap.area if cells is None else cells):
            self._raise(_Patch.of(room, area, mask), REMEMBERED)

    def forget(self, cells: CellsLike | None = None, room: Room | None = None) -> None:
        """Make some cells, or a whole room, unseen again. What is in sight stays so."""
        self._refresh()
        room = room or self._state.room
        if cells is None:
            self._levels[room] = FogLevels()
        for area, mask in () if cells is None else _masks_in(room, cells):
            self._levels_of(room).lower(area, mask, UNSEEN)
        for _, patches in self._sights.values():
            for patch in patches:
                self._raise(patch, VISIBLE)
        self._change_all()

    def _hides(self, actor: Actor) -> bool:
        """Whether views leave an actor out, as of the last `_refresh`."""
        return self.enabled and self._level_shown(actor) == UNSEEN

    def _level_shown(self, actor: Actor) -> int:
        """The fog that an actor is drawn in, or `UNSEEN` if it is left out."""
        if actor in self._sights:
            return VISIBLE
        level = self._level(actor.room, *actor.cell)
        return UNSEEN if level == REMEMBERED and actor not in self.landmarks else level

    def _cover(self) -> FogCover | None:
        if not self.enabled:
            return None
        self._refresh()
        if self.clear_rooms != self._known_clear:
            self._known_clear = frozenset(self.clear_rooms)
            self._change_all()
        period = self._state.room.tilemap._period
        return FogCover(
            self._levels, self._known_clear, self._colors, self._version, self._changes, period
        )

    def _refresh(self) -> None:
        """Look again with each eye that has changed its cell, or whose walls may have changed."""
        last, sights, is_changed = self._sights, {}, False
        for reference in self._eyes.keyrefs():  # Several times as quick as `items`.
            if (actor := reference()) is not None and actor._entity.alive:
                state, sight = _viewpoint(actor, self._eyes[actor]), last.get(actor)
                if sight is None or sight[0] != state:
                    sight, is_changed = (state, [*_look(actor, *state[:3])]), True
                sights[actor] = sight
        self._sights = sights
        if not is_changed and len(sights) == len(last):
            return
        lost = [each for eye, was in last.items() if sights.get(eye) is not was for each in was[1]]
        for room, area, mask, pixels in lost:
            self._levels_of(room).lower(area, mask, REMEMBERED)
            self._note_change(pixels)
        for actor, sight in sights.items():
            for patch in sight[1]:
                if last.get(actor) is not sight or any(patch.area.overlap(a.area) for a in lost):
                    self._raise(patch, VISIBLE)

    def _replace(self, levels: dict[Room, Chunks[np.uint8]], eyes: dict[Actor, Eye]) -> None:
        """Start again from what is remembered, with nothing yet in sight."""
        self._levels = WeakKeyDictionary({room: FogLevels(each) for room, each in levels.items()})
        self._eyes = WeakKeyDictionary(eyes)
        self._sights = {}
        self._change_all()

    def _level(self, room: Room, x: int, y: int) -> int:
        if room.name in self.clear_rooms:
            return VISIBLE
        levels = self._levels.get(room)
        return UNSEEN if levels is None else levels.get(x, y)

    def _levels_of(self, room: Room) -> FogLevels:
        if (levels := self._levels.get(room)) is None:
            levels = self._levels[room] = FogLevels()
        return levels

    def _raise(self, patch: _Patch, level: int) -> None:
        self._levels_of(patch.room).lift(patch.area, patch.mask, level)
        self._note_change(patch.pixels)

    def _note_change(self, pixels: Rect) -> None:
        self._version += 1
        self._changes.append(pixels)

    def _change_all(self) -> None:
        self._version += 1
        self._changes.clear()


def _masks_in(room: Room, cells: CellsLike) -> list[CellMask]:
    tilemap = room.tilemap
    bounds = _ANY_CELL if tilemap.infinite else tilemap.area
    return masks_of(cells, tilemap.area.topleft, bounds, tilemap.limits)


def _viewpoint(actor: Actor, eye: Eye) -> tuple[Eye, Room, Cell, object]:
    """All that an actor's sight depends on."""
    entity = actor._entity
    collision, (x, y) = entity.host.collision, entity.center
    collision.refresh()
    room = collision.room_at((x, y))
    cell, bodies = room.tilemap.grid.cell_at(x - room.position[0], y - room.position[1]), 0
    if has_opaque_bodies(collision.space):
        bodies = opaque_bodies_near(collision.space, *center_and_reach(room, cell, eye.reach))
    return eye, room, cell, (entity.state.upper, collision, collision.version, bodies)


def _look(actor: Actor, eye: Eye, room: Room, cell: Cell) -> Iterator[_Patch]:
    """What an actor in a cell of a room sees there, and in the rooms that adjoin it."""
    collision, (x, y) = actor._entity.host.collision, cell
    # From the middle of the cell, so that the fog holds still while the actor crosses it.
    middle, reach = center_and_reach(room, cell, eye.reach)
    is_clear = not actor.opaque and can_see(collision, actor.center, middle, actor.plane)
    point = middle if is_clear else actor.center
    area, mask = visible_mask(
        collision, room, cell, point, eye.reach, actor.plane, eye.through_walls, past_corners=True
    )
    if area.holds(x, y):
        mask[y - area.y, x - area.x] = True
    if period := room.tilemap._cell_period:
        for inside, shift in period.parts(area):
            yield _Patch.of(room, inside, mask[inside.moved(*shift).slices_in(area)])
        return
    box = Rect(int(middle[0]) - reach[0], int(middle[1]) - reach[1], 2 * reach[0], 2 * reach[1])
    yield _Patch(room, area, mask, box)
    if len(collision.world) == 1:
        return
    for other in collision.world.rooms_near(box):
        if other is room or not other.listed_rect.overlap(box):
            continue
        grid, (left, top) = other.tilemap.grid, other.position
        if part := cells_under(grid, box.moved(-left, -top)).overlap(other.tilemap.area):
            across, down = centers_of(grid, *indices_in(part))
            across, down = across + (left - room.position[0]), down + (top - room.position[1])
            columns, rows = cells_at(room.tilemap.grid, across, down)
            columns, rows = (columns - area.x).clip(-1, area.w), (rows - area.y).clip(-1, area.h)
            yield _Patch.of(other, part, np.pad(mask, 1)[rows + 1, columns + 1])
