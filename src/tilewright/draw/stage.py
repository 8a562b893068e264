"""From a world, a camera and a time to the list of passes that a back end draws."""

import math
from collections.abc import Collection
from typing import NamedTuple

from tilewright.draw.painters import FAR, ImagePainter, Painter
from tilewright.draw.sprites import SpriteBatch
from tilewright.draw.stack import Stack
from tilewright.kernel.atlas import Box
from tilewright.kernel.compose import NO_CLIP, Frame, Pass, Sprites
from tilewright.model.values import Cell, Point, Rect
from tilewright.model.world import Room, World

_TIE = 1e-6  # A target pixel centred on the line between two canvas pixels takes the later one.


class Shot(NamedTuple):
    """What a camera sees: the world position of its top left, and its size in target pixels."""

    left: float
    top: float
    size: Cell
    zoom: float = 1

    @property
    def level(self) -> int:
        """How many times the canvas is halved, to keep it near the size of the target."""
        return max(round(-math.log2(self.zoom)), 1) if self.zoom <= 0.5 else 0

    @property
    def center(self) -> Point:
        return self.left + self.size[0] / self.zoom / 2, self.top + self.size[1] / self.zoom / 2

    @property
    def canvas(self) -> Rect:
        """The world pixels that are composed."""
        pixel = 1 << self.level
        width, height = (math.ceil(side / self.zoom) + 2 * pixel for side in self.size)
        return Rect(int(self.left // pixel) * pixel, int(self.top // pixel) * pixel, width, height)

    def on_whole_pixels(self) -> "Shot":
        pixel = 1 << self.level
        left, top = (math.floor(at / pixel + 0.5) * pixel for at in (self.left, self.top))
        return Shot(left, top, self.size, self.zoom)


class Stage:
    """Keeps what is made from a world's maps between frames: atlases and passes, never pixels."""

    def __init__(self, world: World, live: bool, hidden: Collection[object] = ()) -> None:
        self.world, self._live, self._hidden = world, live, hidden
        self._stacks: dict[tuple[Room, int], Stack] = {}
        self._scrolls_apart = False

    def prepare(
        self, shot: Shot, time_ms: float, only: list[Room] | None = None
    ) -> tuple[Shot, dict[Room, Stack]]:
        """Bring the rooms in sight up to date, and settle where the camera is."""
        level = shot.level
        stacks = {}
        for room in only or (self.world.rooms_near(shot.canvas) if self._live else self.world):
            if (room, level) not in self._stacks:
                self._stacks[room, level] = Stack(room.tilemap, level, self._live, self._hidden)
            stacks[room] = self._stacks[room, level]
            stacks[room].refresh(time_ms)
        self._scrolls_apart = any(stack.scrolls_apart for stack in stacks.values())
        return self.settled(shot), stacks

    def settled(self, shot: Shot) -> Shot:
        """Where a shot is really drawn from.

        Layers lie on whole canvas pixels, so those that scroll apart from the map would wobble
        under a camera that is between pixels.
        """
        unscaled = shot.zoom * (1 << shot.level) == 1
        return shot.on_whole_pixels() if unscaled or self._scrolls_apart else shot

    def frame(
        self,
        shot: Shot,
        stacks: dict[Room, Stack],
        sprites: SpriteBatch | None = None,
        clip: Rect | None = None,
        background: bool = True,
        light: Pass | None = None,
    ) -> Frame:
        """The passes for what `prepare` returned. `clip` is in world pixels."""
        canvas, level = shot.canvas, shot.level
        pixel = 1 << level
        x, y = (shot.left - canvas.x) / pixel, (shot.top - canvas.y) / pixel
        passes: list[Pass] = []
        frame = Frame(passes, 0, level, min(x + _TIE, 1), min(y + _TIE, 1), 1 / shot.zoom / pixel)
        whole = _clip_box(clip, canvas) if clip else NO_CLIP
        in_rooms = self._live and len(self.world) > 1
        middle = (
            next((r for r in reversed(stacks) if r.rect.holds(*shot.center)), None)
            if in_rooms
            else None
        )
        interface: list[Pass] = []
        if in_rooms and sprites:
            passes += _between_rooms(sprites, [room.rect for room in stacks], canvas)
        for room, stack in stacks.items():
            own = _clip_box(room.rect, canvas) if in_rooms else whole
            # LDtk cuts a level's layers off at its edge.
            masked = _clip_box(room.rect, canvas) if room.tilemap.pixel_size else None
            painters = {
                slot: painter
                for slot, painter in stack.shown
                if not (painter.fixed and in_rooms and room is not middle)
            }
            left, top = room.position[0] - canvas.x, room.position[1] - canvas.y
            for painter in stack.refresh_backdrop(len(self.world) > 1) if background else ():
                painter.place(left, top, _clip_box(room.rect, canvas))
                passes.append(painter.drawn)
            for painter in painters.values():
                dx, dy = (0.0, 0.0)
                if painter.scrolls_apart:
                    dx, dy = parallax_shift(painter.fixed, painter.parallax, room, shot)
                # A repeating image would otherwise cover the neighbouring rooms.
                endless = isinstance(painter, ImagePainter) and not painter.fixed
                clipped = masked if masked and not painter.fixed else own if endless else whole
                painter.place(left + dx, top + dy, clipped)
            for slot, each in _interleave(stack, painters, sprites, own, strict=not in_rooms):
                (interface if self._live and slot > stack.interface_slot else passes).append(each)
            if stack.lead and room is (middle or room):
                origin, half = stack.lead.drawn.struct, (pixel - 1) // 2
                frame.mesh_size = stack.mesh_size
                frame.mesh_origin = (origin.x + half) >> level, (origin.y + half) >> level
        passes += [light, *interface] if light else interface
        return frame


def parallax_shift(fixed: bool, parallax: Point, room: Room, shot: Shot) -> Point:
    """How far a layer is drawn from its place in the map."""
    if fixed:
        return shot.left - room.position[0], shot.top - room.position[1]
    (x, y), (origin_x, origin_y) = shot.center, room.tilemap.parallax_origin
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
    stack: Stack, painters: dict[int, Painter], sprites: SpriteBatch | None, clip: Box, strict: bool
) -> list[tuple[int, Pass]]:
    for painter in painters.values():
        if painter.drawn.sprites is not None:
            painter.drawn.mix_in(None)
    if sprites is None:
        return [(slot, painter.drawn) for slot, painter in painters.items()]
    passes = {slot: [painter.drawn] for slot, painter in painters.items()}
    for slot, chosen in sprites.by_slot(stack, strict).items():
        among = painters.get(slot) if stack.sorts(slot) else None
        rows = sprites.rows(chosen, stack.sorts(slot), among)
        if among:
            among.drawn.mix_in(rows, clip)
        else:
            passes.setdefault(slot, []).append(_sprite_pass(rows, clip))
    return [(slot, each) for slot in sorted(passes) for each in passes[slot]]


def _between_rooms(sprites: SpriteBatch, rooms: list[Rect], canvas: Rect) -> list[Pass]:
    """Each room draws the sprites inside it. These passes draw what is in no room."""
    gaps = [canvas]
    for room in rooms:
        gaps = [part for gap in gaps for part in gap.without(room)]
    rows = sprites.rows(sprites.everyone, by_feet=False, among=None)
    return [_sprite_pass(rows, _clip_box(gap, canvas)) for gap in gaps]
