"""From a world, a camera and a time to the list of passes that a back end draws."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import partial
from operator import itemgetter

import numpy as np

from tilewright.draw.depth_order import DepthOrder, SortedLayer
from tilewright.draw.painters import FAR, Painter
from tilewright.draw.places import BACKDROP, INTERFACE, LOWER, Depth, Over, Slot
from tilewright.draw.sprites import SpriteBatch
from tilewright.draw.stack import LayerStack
from tilewright.draw.viewport import TIE, Viewport, to_pixel
from tilewright.kernel.atlas import Box
from tilewright.kernel.compose import NO_CLIP, Frame, Pass
from tilewright.model.placement import nearest
from tilewright.model.values import Point, Rect
from tilewright.model.world import Room, World

Stacks = dict[Room, LayerStack]

_SPARE_STACKS = 24  # Kept for rooms and zooms that are out of sight.


class FrameBuilder:
    """Keeps what is made from a world's maps between frames: atlases and passes, never pixels."""

    def __init__(self, world: World, live: bool, hidden: Collection[object] = ()) -> None:
        self.world, self._live, self._hidden = world, live, hidden
        self.scrolls_apart = False
        """Whether a layer of the rooms last prepared has parallax, or is fixed."""
        self._stacks: dict[tuple[Room, int], LayerStack] = {}
        self._orders: dict[tuple[SortedLayer, ...], DepthOrder] = {}
        self._last_orders = self._orders

    @property
    def _has_rooms(self) -> bool:
        return len(self.world) > 1

    def prepare(self, viewport: Viewport, time_ms: float, only: list[Room] | None = None) -> Stacks:
        """Bring the rooms in sight up to date."""
        mip_level, stacks, self.scrolls_apart = viewport.mip_level, {}, False
        if self._live and len(self.world) == 1:
            only = [self.world.start]  # If it wraps, it is in sight from anywhere.
        for room in only or (self.world.rooms_near(viewport.canvas) if self._live else self.world):
            stack = self._stacks.pop((room, mip_level), None)
            if stack is None:
                stack = LayerStack(room.tilemap, mip_level, self._live, self._hidden)
            self._stacks[room, mip_level] = stack  # The latest goes last.
            if self._live and (room.tilemap.traits.wrap or stack.period):
                is_alone = len(self.world) == 1 or only == [room]
                period = room._checked_period(self._has_rooms and self.world.adjoining)
                if (period := period if is_alone else None) != stack.period:
                    stack.set_period(period)
            stack.refresh(time_ms, partial(_seen_by, room, viewport))
            stacks[room] = stack
            self.scrolls_apart |= stack.scrolls_apart
        while len(self._stacks) > len(stacks) + _SPARE_STACKS:
            del self._stacks[next(iter(self._stacks))]
        return stacks

    def frame(
        self,
        viewport: Viewport,
        stacks: Stacks,
        sprites: SpriteBatch | None = None,
        clip: Rect | None = None,
        background: bool = True,
        overlays: Sequence[Pass] = (),
    ) -> Frame:
        """The passes for what `prepare` returned. `clip` is in world pixels.

        `overlays`, such as light and fog, go over all but the interface.
        """
        canvas, mip_level = viewport.canvas, viewport.mip_level
        pixel = 1 << mip_level
        x, y = (viewport.left - canvas.x) / pixel, (viewport.top - canvas.y) / pixel
        passes: list[Pass] = []
        scale = 1 / viewport.zoom / pixel
        frame = Frame(passes, 0, mip_level, min(x + TIE, 1), min(y + TIE, 1), scale)
        whole = _clip_box(clip, canvas) if clip else NO_CLIP
        in_rooms = self._live and self._has_rooms
        middle = _room_at(viewport.center, stacks) if in_rooms else None
        self._last_orders, self._orders = self._orders, {}

        interface: list[Pass] = []
        for number, rooms in enumerate(self._side_by_side(stacks)):
            plain: list[tuple[Depth, Pass]] = []
            sorted_layers: dict[Depth, list[SortedLayer]] = defaultdict(list)
            own = whole
            for room, stack in rooms.items():
                if background and stack.has_backdrop:
                    plain += _backdrop(stack, room, canvas, fill=self._has_rooms)
                own = _room_clip(room, stack, canvas) if in_rooms else whole
                _place(stack, room, viewport, whole, own)
                pinned = not in_rooms or room is middle  # Only one room shows its fixed layers.
                plain += [
                    (at, each.drawn) for at, each in stack.order.plain if pinned or not each.fixed
                ]
                for at, layer in stack.order.sorted:
                    if pinned or not layer.painter.fixed:
                        sorted_layers[at].append(layer)
                if stack.lead and room is (middle or room):
                    origin, half = stack.lead.drawn, (pixel - 1) // 2
                    frame.mesh_size = stack.mesh_size
                    frame.mesh_origin = origin.x + half >> mip_level, origin.y + half >> mip_level
            if sprites is not None or sorted_layers or len(rooms) > 1:
                batches = (
                    _by_depth(sprites, rooms, canvas, not in_rooms) if sprites and rooms else {}
                )
                clip_box = own if number else whole
                plain += self._merged(sorted_layers, batches, clip_box, viewport)
                for at, batch in batches.items():
                    by_feet = any(at in stack.order.sorting for stack in rooms.values())
                    plain.append((at, _sprite_pass(batch, clip_box, by_feet)))
                plain.sort(key=itemgetter(0))
            for at, each in plain:
                (interface if at >= INTERFACE else passes).append(each)
        if sprites is not None and not stacks:
            passes.append(_sprite_pass(sprites, whole))
        passes += [*overlays, *interface]
        return frame

    def _side_by_side(self, stacks: Stacks) -> list[Stacks]:
        """The rooms that are drawn as one, layer by layer; then each that lies over another."""
        if len(stacks) < 2:
            return [stacks]
        if not self._live:  # The editor draws one map after another.
            return [{room: stack} for room, stack in stacks.items()]
        groups: list[Stacks] = [{}]
        rects: list[Rect] = []
        for room, stack in stacks.items():
            rect = room.rect
            # On other grids, rooms that only meet have boxes that overlap.
            if stack.tilemap.grid.orientation == "orthogonal" and any(map(rect.overlap, rects)):
                groups.append({room: stack})
            else:
                groups[0][room] = stack
            rects.append(rect)
        return groups

    def _merged(
        self,
        sorted_layers: dict[Depth, list[SortedLayer]],
        batches: dict[Depth, SpriteBatch],
        clip: Box,
        viewport: Viewport,
    ) -> list[tuple[Depth, Pass]]:
        """The passes for sorted layers. The sprites that they take leave `batches`."""
        passes = []
        for at, layers in sorted_layers.items():
            key = tuple(layers)
            order = self._orders[key] = self._last_orders.get(key) or DepthOrder(key)
            passes += [(at, each) for each in order.passes(batches.pop(at, None), clip, viewport)]
        return passes


def _room_at(point: Point, stacks: Stacks) -> Room | None:
    found = (room for room in reversed(stacks) if stacks[room].period or room.rect.holds(*point))
    return next(found, None)


def _room_clip(room: Room, stack: LayerStack, canvas: Rect) -> Box:
    return _clip_box(stack.period.widened(room.rect, FAR) if stack.period else room.rect, canvas)


def _seen_by(room: Room, viewport: Viewport, painter: Painter) -> Rect:
    """The pixels of a layer that are on the canvas, give or take the camera's rounding."""
    (x, y), (dx, dy) = room.position, painter.offset
    if painter.scrolls_apart:
        shift = parallax_shift(
            painter.fixed, painter.parallax, painter.offset, room, viewport, painter.scales
        )
        dx, dy = dx + shift[0], dy + shift[1]
    (left, top, width, height), slack = viewport.canvas, 4 << viewport.mip_level
    left, top = left - x - int(dx) - slack, top - y - int(dy) - slack
    return Rect(left, top, width + 2 * slack, height + 2 * slack)


def _backdrop(stack: LayerStack, room: Room, canvas: Rect, fill: bool) -> list[tuple[Depth, Pass]]:
    painters = stack.refresh_backdrop(fill)
    for painter in painters:
        left, top = room.position[0] - canvas.x, room.position[1] - canvas.y
        painter.place(left, top, _room_clip(room, stack, canvas))
        if painter.color_window is not None:
            painter.color_window.apply(painter.drawn, canvas.size)
    return [(BACKDROP, painter.drawn) for painter in painters]


def _place(stack: LayerStack, room: Room, viewport: Viewport, whole: Box, own: Box) -> None:
    """Place a room's layers. A repeating image keeps to its `own` box, off the neighbours."""
    left, top = room.position[0] - viewport.canvas.x, room.position[1] - viewport.canvas.y
    masked = _room_clip(room, stack, viewport.canvas) if room.tilemap.clip_to_bounds else None
    for painter in stack.shown.values():
        clip = whole if painter.fixed else masked or (own if painter.endless else whole)
        if painter.scrolls_apart:
            dx, dy = parallax_shift(
                painter.fixed, painter.parallax, painter.offset, room, viewport, painter.scales
            )
            painter.place(left + dx, top + dy, clip, exactly=viewport.smooth_layers)
        else:
            painter.place(left, top, clip)
        if painter.color_window is not None:
            painter.color_window.apply(painter.drawn, viewport.canvas.size)
        if painter.drawn.sprites is not None:
            painter.drawn.mix_in(None)


def parallax_shift(
    fixed: bool,
    parallax: Point,
    offset: Point,
    room: Room,
    viewport: Viewport,
    scales: bool = False,
) -> Point:
    """How far a layer is drawn from its place in the map, which puts it on a whole pixel."""
    shifts, zoom = [], viewport.zoom
    origin = (0, 0) if scales else room.tilemap.parallax_origin
    for axis, edge in enumerate((viewport.left, viewport.top)):
        start = room.position[axis]
        shift = edge - start
        if not fixed:
            middle = shift + viewport.size[axis] / zoom / 2 - origin[axis]
            shift = (1 - parallax[axis]) * middle
        place = start + offset[axis]
        if abs(place + shift - edge) > FAR:
            shifts.append(shift)
        elif viewport.smooth_layers and (fixed or parallax[axis] != 1):
            shifts.append(edge + to_pixel((place + shift - edge) * zoom) / zoom - place)
        else:
            shifts.append(nearest(place + shift) - place)
    return shifts[0], shifts[1]


def _clip_box(rect: Rect, canvas: Rect) -> Box:
    left, top, right, bottom = (
        min(max(edge, -FAR), FAR) for edge in rect.moved(-canvas.x, -canvas.y).edges
    )
    return left, top, right, bottom


def _sprite_pass(sprites: SpriteBatch, clip: Box, by_feet: bool = False) -> Pass:
    alone = Pass()
    alone.mix_in(sprites.sorted_rows(sprites.rows[:, 3]) if by_feet else sprites.rows, clip)
    return alone


def _by_depth(
    sprites: SpriteBatch, rooms: Stacks, canvas: Rect, strict: bool
) -> dict[Depth, SpriteBatch]:
    """The sprites at each depth, in the order given. The room that one stands in decides."""
    if (slots := sprites.slot_numbers) is None:
        return {LOWER: sprites}
    present = np.flatnonzero(np.bincount(slots.astype(np.intp))).tolist()
    depths = {slot: _depths_of(sprites.slots[slot], rooms, strict) for slot in present}
    used = sorted({at for each in depths.values() for at in each})
    if len(used) == 1:
        return {used[0]: sprites}
    (x, y), home = sprites.feet, np.zeros(len(slots), np.intp)
    for index, room in enumerate(rooms if len(rooms) > 1 else ()):
        left, top, right, bottom = room.rect.moved(-canvas.x, -canvas.y).edges
        home[(x >= left) & (x < right) & (y > top) & (y <= bottom)] = index
    numbers = np.zeros((len(sprites.slots), len(rooms)), np.intp)
    numbers[present] = [[used.index(at) for at in each] for each in depths.values()]
    each = numbers[slots, home]
    return {used[at]: sprites.only(each == at) for at in np.flatnonzero(np.bincount(each)).tolist()}


def _depths_of(place: Slot, rooms: Stacks, strict: bool) -> list[Depth]:
    """A sprite's depth in each room. Unless `strict`, a missing layer means the usual depth."""
    found = [stack.order.depth_for(place) for stack in rooms.values()]
    highest = max(filter(None, found), default=None)
    if highest is None and strict and isinstance(place, str):
        known = [layer.name for stack in rooms.values() for layer in stack.tilemap.layers]
        raise KeyError(f"a sprite's map_layer is {place!r}, but the layers are {known}")
    # Where it overhangs, it must be over the neighbour's layer of that name too.
    return [
        (highest if isinstance(place, Over) or (isinstance(place, str) and at) else at) or LOWER
        for at in found
    ]
