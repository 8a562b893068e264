"""From a world, a camera and a time to the list of passes that a back end draws."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from operator import attrgetter
from typing import TYPE_CHECKING

from tilewright.draw.draw_list import DrawList, Stacks, sprite_pass
from tilewright.draw.stack import LayerStack
from tilewright.draw.viewport import TIE, Viewport, clip_box
from tilewright.kernel.compose import NO_CLIP, Frame, Pass
from tilewright.model.periods import Period
from tilewright.model.values import Point, Rect
from tilewright.model.world import Room, World

if TYPE_CHECKING:
    from tilewright.draw.sprites import SpriteBatch

_SPARE_STACKS = 24  # Kept for rooms and zooms that are out of sight.
_ORDER = attrgetter("order")


class FrameBuilder:
    """Keeps what is made from a world's maps between frames: atlases and passes, never pixels."""

    def __init__(self, world: World, live: bool, hidden: Collection[object] = ()) -> None:
        self.world, self._live, self._hidden = world, live, hidden
        self.scrolls_apart = False
        """Whether a layer of the rooms last prepared has parallax, or is fixed."""
        self.period: Period | None = None
        """In pixels, if the room last prepared wraps."""
        self._has_rooms = False
        self._stacks: dict[tuple[Room, int], LayerStack] = {}
        self._lists: dict[tuple[object, ...], DrawList] = {}  # Those of the last frame.

    def prepare(self, viewport: Viewport, time_ms: float, only: list[Room] | None = None) -> Stacks:
        """Bring the rooms in sight up to date."""
        world, live, count = self.world, self._live, len(self.world)
        rooms: Iterable[Room]
        if live and count == 1:
            rooms = only = [world.start]  # If it wraps, it is in sight from anywhere.
        else:
            rooms = only or (world.rooms_near(viewport.canvas) if live else world)
        self.scrolls_apart, self.period, self._has_rooms, stacks = False, None, count > 1, {}
        for room in rooms:
            key, tilemap = (room, viewport.mip_level), room.tilemap
            stack = self._stacks.pop(key, None) or LayerStack(tilemap, key[1], live, self._hidden)
            stacks[room] = self._stacks[key] = stack  # The latest goes last.
            if live and (stack.period or tilemap.traits.wrap):
                period = room._checked_period(count > 1 and world.adjoining)
                self.period = period if only == [room] else None
                if self.period != stack.period:
                    stack.set_period(self.period)
            stack.refresh(time_ms, room, viewport)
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
        canvas, in_rooms = viewport.canvas, self._live and self._has_rooms
        whole = own = clip_box(clip, canvas) if clip else NO_CLIP
        middle = _room_at(viewport.center, stacks) if in_rooms else None
        passes: list[Pass] = [] if stacks or sprites is None else [sprite_pass(sprites, whole)]
        interface: list[Pass] = []
        earlier, self._lists, lead = self._lists, {}, None
        for rooms in [stacks] if len(stacks) == 1 else self._side_by_side(stacks):
            for room, stack in rooms.items():
                if background and stack.has_backdrop:
                    passes += stack.backdrop(room, canvas, fill=self._has_rooms)
                own = stack.clip_of(room, canvas) if in_rooms else whole
                stack.place(room, viewport, whole, own)
                if stack.lead and room is (middle or room):
                    lead = stack
            sprite_clip = own if self._lists else whole  # Over another room, they keep to this.
            key = in_rooms, middle, *map(_ORDER, rooms.values())
            # Only one room shows its fixed layers.
            self._lists[key] = draw_list = earlier.get(key) or DrawList(
                rooms, [middle] if in_rooms else rooms, earlier.values()
            )
            drawn, under_interface = draw_list.passes(sprites, sprite_clip, viewport, not in_rooms)
            passes += drawn[:under_interface]
            interface += drawn[under_interface:]
        return _frame_of([*passes, *overlays, *interface], viewport, lead)

    def _side_by_side(self, stacks: Stacks) -> list[Stacks]:
        """The rooms that are drawn as one, layer by layer; then each that lies over another."""
        if not (stacks and self._live):  # The editor draws one map after another.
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


def _frame_of(passes: list[Pass], viewport: Viewport, stack: LayerStack | None) -> Frame:
    """The kernel's bands line up with the leading layer of a stack, if there is one."""
    (left, top, _, _), mip_level = viewport.canvas, viewport.mip_level
    pixel = 1 << mip_level
    x, y = (viewport.left - left) / pixel + TIE, (viewport.top - top) / pixel + TIE
    frame = Frame(passes, 0, mip_level, x if x < 1 else 1, y if y < 1 else 1)
    frame.scale = 1 / viewport.zoom / pixel
    if stack and stack.lead:
        origin, half = stack.lead.drawn, (pixel - 1) // 2
        frame.mesh_size = stack.mesh_size
        frame.mesh_origin = origin.x + half >> mip_level, origin.y + half >> mip_level
    return frame


def _room_at(point: Point, stacks: Stacks) -> Room | None:
    found = (room for room in reversed(stacks) if stacks[room].period or room.rect.holds(*point))
    return next(found, None)
