"""From a world, a camera and a time to the list of passes that a back end draws."""

from collections.abc import Collection, Reversible
from operator import itemgetter

from tilewright.draw.painters import FAR, Painter
from tilewright.draw.sprites import SpriteBatch
from tilewright.draw.stack import LayerStack
from tilewright.draw.viewport import Viewport
from tilewright.kernel.atlas import Box
from tilewright.kernel.compose import NO_CLIP, Frame, Pass, Sprites
from tilewright.model.values import Point, Rect
from tilewright.model.world import Room, World

_TIE = 1e-6  # A target pixel centred on the line between two canvas pixels takes the later one.


class FrameBuilder:
    """Keeps what is made from a world's maps between frames: atlases and passes, never pixels."""

    def __init__(self, world: World, live: bool, hidden: Collection[object] = ()) -> None:
        self.world, self._live, self._hidden = world, live, hidden
        self._stacks: dict[tuple[Room, int], LayerStack] = {}
        self._has_rooms, self._scrolls_apart = len(world) > 1, False

    def prepare(
        self, viewport: Viewport, time_ms: float, only: list[Room] | None = None
    ) -> tuple[Viewport, dict[Room, LayerStack]]:
        """Bring the rooms in sight up to date, and settle where the camera is."""
        mip_level, stacks, self._scrolls_apart = viewport.mip_level, {}, False
        for room in only or (self.world.rooms_near(viewport.canvas) if self._live else self.world):
            stack = self._stacks.get((room, mip_level))
            if stack is None:
                stack = LayerStack(room.tilemap, mip_level, self._live, self._hidden)
                self._stacks[room, mip_level] = stack
            stack.refresh(time_ms)
            stacks[room] = stack
            self._scrolls_apart |= stack.scrolls_apart
        return self.settled(viewport), stacks

    def settled(self, viewport: Viewport) -> Viewport:
        """Where a shot is really drawn from.

        Layers lie on whole canvas pixels, so those that scroll apart from the map would wobble
        under a camera that is between pixels.
        """
        unscaled = viewport.zoom * (1 << viewport.mip_level) == 1
        return viewport.on_whole_pixels() if unscaled or self._scrolls_apart else viewport

    def frame(
        self,
        viewport: Viewport,
        stacks: dict[Room, LayerStack],
        sprites: SpriteBatch | None = None,
        clip: Rect | None = None,
        background: bool = True,
        light: Pass | None = None,
    ) -> Frame:
        """The passes for what `prepare` returned. `clip` is in world pixels."""
        canvas, mip_level = viewport.canvas, viewport.mip_level
        pixel = 1 << mip_level
        x, y = (viewport.left - canvas.x) / pixel, (viewport.top - canvas.y) / pixel
        passes: list[Pass] = []
        interface: list[Pass] = []
        frame = Frame(passes, 0, mip_level, x + _TIE, y + _TIE, 1 / viewport.zoom / pixel)
        if frame.x > 1 or frame.y > 1:
            frame.x, frame.y = min(frame.x, 1), min(frame.y, 1)
        whole = _clip_box(clip, canvas) if clip else NO_CLIP
        in_rooms = self._live and self._has_rooms
        middle = _room_at(viewport.center, stacks) if in_rooms else None
        if in_rooms and sprites:
            passes += _between_rooms(sprites, [room.rect for room in stacks], canvas)
        for room, stack in stacks.items():
            if background and stack.has_backdrop:
                passes += _backdrop(stack, room, canvas, fill=self._has_rooms)
            painters = stack.unpinned if in_rooms and room is not middle else stack.shown
            own = _clip_box(room.rect, canvas) if in_rooms else whole
            _place(painters, room, viewport, whole, own)
            top = stack.interface_slot if self._live else FAR
            for slot, each in _interleave(stack, painters, sprites, own, strict=not in_rooms):
                (interface if slot > top else passes).append(each)
            if stack.lead and room is (middle or room):
                origin, half = stack.lead.drawn, (pixel - 1) // 2
                frame.mesh_size = stack.mesh_size
                frame.mesh_origin = (origin.x + half) >> mip_level, (origin.y + half) >> mip_level
        passes += [light, *interface] if light else interface
        return frame


def _room_at(point: Point, rooms: Reversible[Room]) -> Room | None:
    return next((room for room in reversed(rooms) if room.rect.holds(*point)), None)


def _backdrop(stack: LayerStack, room: Room, canvas: Rect, fill: bool) -> list[Pass]:
    painters = stack.refresh_backdrop(fill)
    for painter in painters:
        left, top = room.position[0] - canvas.x, room.position[1] - canvas.y
        painter.place(left, top, _clip_box(room.rect, canvas))
    return [painter.drawn for painter in painters]


def _place(
    painters: dict[int, Painter], room: Room, viewport: Viewport, whole: Box, own: Box
) -> None:
    """A repeating image is kept to the room's `own` box, or it would cover the neighbours."""
    left, top = room.position[0] - viewport.canvas.x, room.position[1] - viewport.canvas.y
    masked = _clip_box(room.rect, viewport.canvas) if room.tilemap.clip_to_bounds else None
    for painter in painters.values():
        clip = whole if painter.fixed else masked or (own if painter.endless else whole)
        if painter.scrolls_apart:
            dx, dy = parallax_shift(painter.fixed, painter.parallax, room, viewport)
            painter.place(left + dx, top + dy, clip)
        else:
            painter.place(left, top, clip)


def parallax_shift(fixed: bool, parallax: Point, room: Room, viewport: Viewport) -> Point:
    """How far a layer is drawn from its place in the map."""
    if fixed:
        return viewport.left - room.position[0], viewport.top - room.position[1]
    (x, y), (origin_x, origin_y) = viewport.center, room.tilemap.parallax_origin
    x, y = x - room.position[0] - origin_x, y - room.position[1] - origin_y
    return (1 - parallax[0]) * x, (1 - parallax[1]) * y


def _clip_box(rect: Rect, canvas: Rect) -> Box:
    left, top, right, bottom = (
        min(max(edge, -FAR), FAR) for edge in rect.moved(-canvas.x, -canvas.y).edges
    )
    return left, top, right, bottom


def _sprite_pass(rows: Sprites, clip: Box) -> Pass:
    alone = Pass()
    alone.mix_in(rows, clip)
    return alone


def _interleave(
    stack: LayerStack,
    painters: dict[int, Painter],
    sprites: SpriteBatch | None,
    clip: Box,
    strict: bool,
) -> list[tuple[int, Pass]]:
    passes = []
    for slot, painter in painters.items():
        if painter.drawn.sprites is not None:
            painter.drawn.mix_in(None)
        passes.append((slot, painter.drawn))
    if sprites is None:
        return passes
    for slot, chosen in sprites.by_slot(stack, strict).items():
        among = painters.get(slot) if stack.sorts(slot) else None
        rows = chosen.rows(stack.sorts(slot), among)
        if among:
            among.drawn.mix_in(rows, clip)
        else:
            passes.append((slot, _sprite_pass(rows, clip)))
    return sorted(passes, key=itemgetter(0))


def _between_rooms(sprites: SpriteBatch, rooms: list[Rect], canvas: Rect) -> list[Pass]:
    """Each room draws the sprites inside it. These passes draw what is in no room."""
    gaps = [canvas]
    for room in rooms:
        gaps = [part for gap in gaps for part in gap.without(room)]
    rows = sprites.rows(by_feet=False, among=None)
    return [_sprite_pass(rows, _clip_box(gap, canvas)) for gap in gaps]
