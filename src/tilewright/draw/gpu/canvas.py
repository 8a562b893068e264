"""Where passes are drawn: a window on the frame's canvas, in a texture or the target itself."""

from collections.abc import Iterator
from contextlib import contextmanager

import moderngl

from tilewright.draw.gpu.blending import REPLACE, SHINE, Blender, as_floats, set_blender
from tilewright.draw.gpu.device import Device, Program, Unit
from tilewright.kernel.atlas import Box
from tilewright.kernel.compose import Pair

_GROWTH = 256  # Pixels, so that a steady zoom or resize does not make a texture every frame.


class RenderTexture:
    """A texture to draw on."""

    def __init__(self, context: moderngl.Context, size: Pair, dtype: str = "f1") -> None:
        self.texture = context.texture(size, 4, dtype=dtype)
        self.texture.filter = moderngl.NEAREST, moderngl.NEAREST
        self.framebuffer = context.framebuffer([self.texture])

    def release(self) -> None:
        self.framebuffer.release()
        self.texture.release()


class Canvas:
    """The framebuffer that a frame is drawn on, and the spare textures that blending needs."""

    def __init__(self, device: Device) -> None:
        self._device, self._context = device, device.context
        self._textures: dict[str, RenderTexture] = {}
        self._blender: Blender | None = None
        self.window: Box = (0, 0, 0, 0)
        """The canvas pixels that the viewport shows: left, top, right, bottom."""

    def open(self, window: Box, target: moderngl.Framebuffer | None) -> None:
        """Start on the viewport of `target`, or else on a texture."""
        self.window, self._blender = window, None
        (target or self._texture("canvas", self._size).framebuffer).use()

    def clear(self, background: int) -> None:
        framebuffer = self._context.fbo
        # The depth buffer is the game's.
        writes_depth, framebuffer.depth_mask = framebuffer.depth_mask, False
        framebuffer.clear(*as_floats(background), viewport=framebuffer.viewport)
        framebuffer.depth_mask = writes_depth

    def blend_with(self, blender: Blender) -> None:
        if blender is self._blender:
            return
        self._blender = blender
        if blender is REPLACE:
            self._context.disable(moderngl.BLEND)
        else:
            self._context.enable(moderngl.BLEND)
            set_blender(self._context, blender)

    def expose(self, area: Box) -> None:
        """Let shaders read an area as it is now, from a copy, and replace what they draw on."""
        under, canvas = self._texture("under", self._size), self._textures["canvas"]
        under.framebuffer.use()
        self._copy(canvas, area, REPLACE)
        canvas.framebuffer.use()
        under.texture.use(Unit.CANVAS)

    @contextmanager
    def light(self, ambient: int) -> Iterator[None]:
        """Meanwhile draw on a field of one colour, which afterwards multiplies the canvas."""
        field, in_use = self._texture("light", self._size), self._context.fbo
        field.framebuffer.use()
        self.clear(ambient)
        yield
        in_use.use()
        self._copy(field, self.window, SHINE)

    def make_index(self, program: Program, size: Pair, window: Box) -> None:
        """Run index.frag on a patch of that many places and lines, for indexed.frag to read."""
        index, in_use = self._texture("index", size, "i4"), self._context.fbo
        index.framebuffer.use()
        self.blend_with(REPLACE)
        program.set(window=(0, 0, *size), clip=(0, 0, *size), canvas_window=window)
        program.draw()
        in_use.use()
        index.texture.use(Unit.INDEX)

    def use(self) -> None:
        self._textures["canvas"].texture.use(Unit.CANVAS)

    def release(self) -> None:
        while self._textures:
            self._textures.popitem()[1].release()

    @property
    def _size(self) -> Pair:
        left, top, right, bottom = self.window
        return right - left, bottom - top

    def _copy(self, texture: RenderTexture, area: Box, blender: Blender) -> None:
        texture.texture.use(Unit.CANVAS)
        self.blend_with(blender)
        copier = self._device.program("area", "copy")
        copier.set(window=self.window, clip=area)
        copier.draw()

    def _texture(self, name: str, size: Pair, dtype: str = "f1") -> RenderTexture:
        texture = self._textures.get(name)
        had = texture.texture.size if texture else (0, 0)
        if texture is None or size[0] > had[0] or size[1] > had[1]:
            if texture:
                texture.release()
            most = self._device.max_side
            width, height = (min(side + -side % _GROWTH, most) for side in map(max, size, had))
            texture = self._textures[name] = RenderTexture(self._context, (width, height), dtype)
        texture.framebuffer.viewport = 0, 0, *size
        return texture
