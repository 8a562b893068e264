"""One pass as a few draw calls, whose cost to the CPU does not depend on the cells in sight."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from tilewright.draw.gpu.blending import OVER, Blender, blender_for
from tilewright.draw.gpu.canvas import Canvas
from tilewright.draw.gpu.copies import Copies
from tilewright.draw.gpu.device import Device, Program, Unit
from tilewright.draw.gpu.lattice import lattice_of, patch_in
from tilewright.draw.gpu.scaling import Scaling
from tilewright.draw.gpu.shading import (
    Look,
    Shading,
    cheapest,
    defines_for,
    grid_shading,
    methods_for,
    shading_of,
)
from tilewright.kernel.atlas import BARE, Atlas, Box
from tilewright.kernel.compose import (
    NO_CLIP,
    NO_PHASE,
    CellGrid,
    Frame,
    Paint,
    Pair,
    Pass,
    Sprites,
    Stamps,
)
from tilewright.model.values import Point, Rect

_BLEND = attrgetter("paint.blend")


class Items(NamedTuple):
    """Lines or stamps, which sprites number from `start`. `draw` takes a range, counted from 0."""

    start: int
    total: int
    draw: Callable[[int, int], None]


_NO_ITEMS = Items(0, 0, lambda first, end: None)


def blenders_of(frame: Frame) -> list[Blender | None]:
    """The blender for each pass, then those of the sprites; `None` where the shader must blend."""
    blends = set(frame.sprite_atlas.blends) if frame.sprite_atlas else ()
    of_sprites = [_sprite_blender(frame, blend) for blend in blends] if blends else []
    if {*map(_BLEND, frame.passes)} <= {"normal"}:
        return [OVER] * len(frame.passes) + of_sprites
    faded = [each.paint.opacity < 255 for each in frame.passes]
    for index, each in enumerate(frame.passes):
        if (stamps := each.stamps) is not None:
            faint = (stamps["opacity"] < 255) & (stamps["variant"] == BARE)
            for source in set(stamps["source"][faint].tolist()):
                faded[index - source] = True
    on_opaque = frame.background >> 24 == 255
    return [
        blender_for(each.paint, is_faded, on_opaque)
        for each, is_faded in zip(frame.passes, faded, strict=True)
    ] + of_sprites


def _sprite_blender(frame: Frame, blend: str) -> Blender | None:
    return blender_for(Paint(blend), faded=False, on_opaque=frame.background >> 24 == 255)


class PassDrawer:
    """Draws passes of one frame on an open canvas, which if `fine` has the target's pixels."""

    def __init__(
        self,
        device: Device,
        copies: Copies,
        canvas: Canvas,
        frame: Frame,
        blenders: Sequence[Blender | None],
        scaling: Scaling,
        fine: bool = False,
    ) -> None:
        self._device, self._copies, self._canvas, self._frame = device, copies, canvas, frame
        self._blenders, self._scaling, self._fine = blenders, scaling, ("FINE",) * fine
        left, top, right, bottom = scaling.window
        self._window = left, top, right + fine, bottom + fine  # A phase shows one pixel more.
        self._atlas: Atlas | None = None
        self._sprites_ready = False

    def draw(self, first: int, end: int) -> None:
        for index in range(first, end):
            if ambient := self._frame.passes[index].ambient:
                with self._canvas.light(ambient):
                    self._paint(index)
            else:
                self._paint(index)

    def _paint(self, index: int) -> None:
        drawn = self._frame.passes[index]
        grid, stamps = drawn.grid, drawn.stamps
        if grid is not None:
            self._among_sprites(drawn, self._cells(drawn, grid, self._blenders[index]))
        items = self._stamps(index, stamps) if stamps is not None and len(stamps) else _NO_ITEMS
        if grid is None:
            self._among_sprites(drawn, items)
        elif items.total:
            items.draw(0, items.total)

    def _among_sprites(self, drawn: Pass, items: Items) -> None:
        done, sprites, atlas = 0, drawn.sprites, self._frame.sprite_atlas
        clip = None if sprites is None else self._on_canvas(drawn.sprite_clip, self._scaling.window)
        if sprites is not None and len(sprites) and atlas and clip:
            self._use_sprites(atlas, sprites)
            slots = (sprites[:, 3].astype(np.int64) - items.start).clip(0, items.total)
            changes = slots[1:] != slots[:-1]
            blends = np.array(atlas.blends).take(sprites[:, 2]) if atlas.blends else None
            if blends is not None:
                changes |= blends[1:] != blends[:-1]
            programs: dict[str, Program] = {}
            for first, end in pairwise([0, *(np.flatnonzero(changes) + 1).tolist(), len(slots)]):
                if done < (slot := slots.item(first)):
                    items.draw(done, slot)
                    done = slot
                blend = "normal" if blends is None else blends.item(first)
                blender = _sprite_blender(self._frame, blend)
                if blend not in programs:
                    programs[blend] = self._sprite_program(atlas, clip, Paint(blend), blender)
                if blender:
                    self._canvas.blend_with(blender)
                    programs[blend].draw(first, end)
                else:
                    self._sprites_one_by_one(programs[blend], atlas, sprites, range(first, end))
        if done < items.total:
            items.draw(done, items.total)

    def _use_sprites(self, atlas: Atlas, sprites: Sprites) -> None:
        if not self._sprites_ready:
            self._copies.atlas(atlas).use(Unit.SPRITE_PIXELS, Unit.SPRITE_PICTURES)
            self._sprites_ready = True
        self._copies.sprites(sprites).use(Unit.SPRITES)

    def _sprite_program(
        self, atlas: Atlas, clip: Box, paint: Paint, blender: Blender | None
    ) -> Program:
        defines = defines_for(paint, reads_canvas=not blender)
        program = self._device.program("sprites", "picture", *self._fine, *defines)
        program.set(origin=self._sprite_origin, picture_count=atlas.pictures_used)
        self._aim(program, clip, NO_PHASE)
        return program

    @property
    def _sprite_origin(self) -> Pair:
        """From a sprite's position to the pixels drawn on."""
        part, window, _, _ = self._scaling
        x, y = (0, 0) if self._fine else window[:2]
        return x - part.x, y - part.y

    def _sprites_one_by_one(
        self, program: Program, atlas: Atlas, sprites: Sprites, which: range
    ) -> None:
        """Draw sprites whose shader reads what the last one left."""
        window = Rect.from_edges(*self._canvas.window)
        for index in which:
            x, y, picture, _ = sprites[index].tolist()
            stored = atlas.pictures[["columns", "rows"]][picture].tolist()
            size = (int(side / self._frame.scale) + 2 for side in stored)
            if area := Rect(x, y, *size).moved(*self._sprite_origin).overlap(window):
                self._canvas.expose(area.edges)
                program.draw(index, index + 1)

    def _cells(self, drawn: Pass, grid: CellGrid, blender: Blender | None) -> Items:
        shown, lattice = self._clip_of(drawn), lattice_of(grid)
        if shown is None or lattice is None:
            return _NO_ITEMS
        clip, mip_level, canvas = _own_clip(shown, drawn.phase), self._frame.mip_level, self._canvas
        if (patch := patch_in(lattice, clip, mip_level, drawn.x, drawn.y)) is None:
            return _NO_ITEMS
        _, first_line, lines, places, indices, anchors = patch
        (table, strides, filled), colors = self._copies.cells(grid), drawn.colors
        can_index = colors is None and lines <= self._device.max_side >= places
        allowed, tries = methods_for(lattice, lines, places, blender, can_index)
        method = cheapest(allowed, lattice.cell_area / 4**mip_level, filled, tries)

        look = self._use_atlas(drawn, blender)
        defines = self._fine if colors is None else (*self._fine, "COLORED")
        drawer, indexer = grid_shading(method, look, defines, lattice, lines, places, strides)
        program = self._program(drawer)
        table.use(Unit.ITEMS)
        if colors is not None:
            self._copies.words(colors.inverse).use(Unit.COLORS)
            program.set(color_area=(*colors.first, *colors.inverse.shape[::-1]))
        self._aim(program, shown, drawn.phase)
        reader = self._program(indexer) if indexer else program
        reader.set(index_starts=indices, anchor_starts=anchors)
        if indexer:
            canvas.make_index(reader, (places, lines), self._window)
            program.set(to_entry=patch.to_entry(mip_level))

        def draw_quads(first: int, end: int) -> None:
            canvas.blend_with(blender or OVER)
            program.draw(first * places, end * places)

        def draw_pixels(first: int, end: int) -> None:
            if area := self._on_canvas(patch.box_of(first, end), clip):
                if blender:
                    canvas.blend_with(blender)
                else:
                    self._expose(area, drawn.phase)
                program.set(clip=area, lines=(first, end))
                program.draw()

        draw = draw_quads if method == "quads" else draw_pixels
        return Items(first_line, lines, draw)

    def _stamps(self, index: int, stamps: Stamps) -> Items:
        table, needed, changes = self._copies.stamps(stamps)
        table.use(Unit.ITEMS)
        if (masks := self._frame.passes[index].masks) is not None:
            self._copies.words(masks).use(Unit.MASKS)
            needed += ("MASKED",)
        defines, sources = needed + self._fine, stamps["source"]
        ready: tuple[int, Program] | None = None

        def draw(first: int, end: int) -> None:
            nonlocal ready
            breaks = changes[bisect_right(changes, first) : bisect_left(changes, end)]
            for start, stop in pairwise([first, *breaks, end]):
                source = index - sources.item(start)
                drawn, blender = self._frame.passes[source], self._blenders[source]
                if (clip := self._clip_of(drawn)) is None:
                    continue
                if ready is None or ready[0] != source:
                    look = self._use_atlas(drawn, blender)
                    ready = source, self._program(shading_of(look, "stamps", "picture", *defines))
                    ready[1].set(origin=(drawn.x, drawn.y))
                    self._aim(ready[1], clip, drawn.phase)
                if blender:
                    self._canvas.blend_with(blender)
                    ready[1].draw(start, stop)
                else:
                    self._one_by_one(ready[1], drawn, stamps, range(start, stop))

        return Items(0, len(stamps), draw)

    def _one_by_one(self, program: Program, drawn: Pass, stamps: Stamps, which: range) -> None:
        """Draw stamps whose shader reads what the last one left."""
        boxes = stamps[which.start : which.stop][["x", "y", "width", "height"]].tolist()
        for index, (left, top, width, height) in zip(which, boxes, strict=True):
            x, y = drawn.x + left, drawn.y + top
            if area := self._on_canvas((x, y, x + width, y + height), self._window):
                self._expose(area, drawn.phase)
                program.draw(index, index + 1)

    def _clip_of(self, drawn: Pass) -> Box | None:
        return self._on_canvas(drawn.clip, self._scaling.window) if drawn.atlas else None

    def _aim(self, program: Program, clip: Box, phase: Point) -> None:
        """Tell a program where to draw."""
        program.set(window=self._window, clip=_own_clip(clip, phase))
        if self._fine:
            scaling = self._scaling
            program.set(target_size=scaling.part.size, target_clip=scaling.on_target(clip))
            program.set(**scaling.uniforms(phase))

    def _expose(self, area: Box, phase: Point) -> None:
        self._canvas.expose(self._scaling.on_target(area, phase) if self._fine else area)

    def _use_atlas(self, drawn: Pass, blender: Blender | None) -> Look:
        atlas = drawn.atlas
        assert atlas is not None
        if atlas is not self._atlas:
            self._copies.atlas(atlas).use(Unit.PIXELS, Unit.PICTURES, Unit.SHOWN)
            self._atlas = atlas
        mip_level = self._frame.mip_level
        return drawn.paint, not blender, mip_level, len(atlas.shown), atlas.pictures_used

    def _program(self, shading: Shading) -> Program:
        program = self._device.program(*shading.names)
        program.keep(shading.settings)
        return program

    def _on_canvas(self, edges: Sequence[int], within: Box) -> Box | None:
        """From world pixels to the canvas pixels whose centres they hold, if there are any."""
        if edges is NO_CLIP:
            return within
        mip_level, (left, top, right, bottom) = self._frame.mip_level, edges
        half = ((1 << mip_level) - 1) // 2
        left, right = (
            max(left + half >> mip_level, within[0]),
            min(right + half >> mip_level, within[2]),
        )
        top, bottom = (
            max(top + half >> mip_level, within[1]),
            min(bottom + half >> mip_level, within[3]),
        )
        return (left, top, right, bottom) if left < right and top < bottom else None


def _own_clip(clip: Box, phase: Point) -> Box:
    """The pixels of a pass that show inside a clip."""
    return clip if phase == NO_PHASE else (clip[0], clip[1], clip[2] + 1, clip[3] + 1)
