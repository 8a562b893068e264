"""The GPU back end's public face."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Self

import moderngl
import numpy as np

from tilewright.draw.gpu.blending import OVER, REPLACE, Blender
from tilewright.draw.gpu.canvas import Canvas, RenderTexture
from tilewright.draw.gpu.copies import Copies
from tilewright.draw.gpu.device import Device, GpuError, OwnState
from tilewright.draw.gpu.passes import PassDrawer, blenders_of
from tilewright.draw.gpu.scaling import Scaling
from tilewright.draw.render import Renderer
from tilewright.draw.sprites import ActorLike, SpriteLike
from tilewright.kernel.atlas import Atlas
from tilewright.kernel.compose import NO_PHASE, Frame, Pass
from tilewright.model.images import Pixels
from tilewright.model.tilemap import TileMap
from tilewright.model.values import Number, Pixel, Rect, RectLike, Size
from tilewright.model.world import World

if TYPE_CHECKING:
    import pygame

    from tilewright.draw.view import View


class GpuRenderer:
    """Draws views with a moderngl context: by default, the OpenGL context that is current.

    Make one for each context, and use it for any number of views.
    """

    def __init__(
        self, context: moderngl.Context | None = None, *, max_texture_side: int | None = None
    ) -> None:
        self.context: moderngl.Context = context or _current_context()
        """The OpenGL context that it draws with."""
        self._device = Device(self.context, max_texture_side)
        self._copies, self._canvas = Copies(self._device), Canvas(self._device)
        self._fine_canvas = Canvas(self._device)  # At the target's resolution.
        self._surface_atlas = Atlas()

    @property
    def uploaded(self) -> int:
        """The bytes sent to textures so far."""
        return self._device.uploaded

    def draw(
        self,
        view: "View",
        sprites: Iterable[SpriteLike | ActorLike] = (),
        time_ms: Number | None = None,
        *,
        alpha: Number = 1,
        target: moderngl.Framebuffer | None = None,
    ) -> None:
        """As `view.draw` does, into the viewport of `target`: by default, the one in use."""
        target = self._target(target)
        frame = view.frame(target.viewport[2:], sprites, time_ms, alpha=alpha)
        self.compose(frame, target, over=not view.clear)

    def blit(
        self,
        surface: "pygame.Surface",
        at: Pixel = (0, 0),
        *,
        target: moderngl.Framebuffer | None = None,
    ) -> None:
        """Draw a surface, such as a score, `at` pixels from the viewport's top left."""
        from tilewright.draw.sprite_reader import read_images  # Nothing else here needs pygame.

        if not all(surface.get_size()):
            return
        atlas, alone = self._surface_atlas, Pass()
        read_images([surface], atlas)
        alone.mix_in(np.array([(*at, 0, 0)], np.int32))
        self.compose(Frame([alone], sprite_atlas=atlas), target, over=True)

    def render(
        self,
        source: TileMap | World,
        rect: RectLike | None = None,
        time_ms: float = 0,
        background: bool = False,
    ) -> Pixels:
        """The picture that `tilewright.render` gives."""
        renderer = Renderer(source, rect, background)
        return self.picture(renderer.frame(time_ms), renderer.rect.size)

    def compose(
        self, frame: Frame, target: moderngl.Framebuffer | None = None, *, over: bool = False
    ) -> None:
        """Draw a frame with premultiplied alpha. `over` lets what the target holds show through."""
        target = self._target(target)
        x, y, width, height = viewport = target.viewport
        with self._own_state(target):
            try:
                for part in self._parts(frame, (width, height)):
                    target.viewport = x + part.x, y + height - part.bottom, part.w, part.h
                    self._compose_part(frame, part, target, over)
            finally:
                target.viewport = viewport

    def picture(self, frame: Frame, size: Size) -> Pixels:
        """A frame read back: `uint8[h, w, 4]`, RGBA with straight alpha."""
        picture = np.empty((size[1], size[0], 4), np.uint8)
        for part in self._parts(frame, size):
            sheet = RenderTexture(self.context, part.size)
            try:
                with self._own_state(sheet.framebuffer):
                    self._compose_part(frame, part, sheet.framebuffer, over=False)
                rows = np.frombuffer(sheet.framebuffer.read(components=4), np.uint8)
            finally:
                sheet.release()
            upright = rows.reshape(part.h, part.w, 4)[::-1]
            picture[part.top : part.bottom, part.left : part.right] = upright
        soft = (picture[..., 3] > 0) & (picture[..., 3] < 255)
        colors, alpha = np.split(picture[soft].astype(np.uint16), [3], axis=1)
        picture[soft, :3] = np.minimum((colors * 255 + alpha // 2) // alpha, 255)
        return picture

    def release(self) -> None:
        """Free everything on the GPU. The context stays open."""
        for holder in (self._copies, self._canvas, self._fine_canvas, self._device):
            holder.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.release()

    def _target(self, target: moderngl.Framebuffer | None) -> moderngl.Framebuffer:
        if target := target or self.context.fbo:
            return target
        raise ValueError("this context has no window: pass a framebuffer as target")

    def _own_state(self, target: moderngl.Framebuffer) -> OwnState:
        self._copies.recycle()
        return self._device.own_state(target)

    def _parts(self, frame: Frame, size: Size) -> list[Rect]:
        """Parts of the target whose share of the canvas fits in a texture: usually just one."""
        side, (width, height) = int((self._device.max_side - 2) / max(frame.scale, 1)), size
        return [
            Rect(x, y, min(side, width - x), min(side, height - y))
            for y in range(0, height, side)
            for x in range(0, width, side)
        ]

    def _compose_part(
        self, frame: Frame, part: Rect, target: moderngl.Framebuffer, over: bool
    ) -> None:
        """Draw at the canvas's resolution until a pass is off its grid, then at the target's."""
        scaling, blenders, count = Scaling.of(frame, part), blenders_of(frame), len(frame.passes)
        coarse = _passes_on_grid(frame)
        # Only plain alpha blending gives the same whether layers or their sum go over the target.
        direct = frame.scale == 1 and coarse == count and not (over and frame.background)
        direct = direct and (blenders.count(OVER) == len(blenders) if over else all(blenders))
        # Clearing a viewport would ignore the game's scissor.
        if direct and (scissor := target.scissor) != (viewport := target.viewport):
            direct = Rect(*viewport).overlap(Rect(*scissor)) == viewport

        canvas = self._canvas
        canvas.open(scaling.window, target if direct else None)
        if not (direct and over):
            canvas.clear(frame.background)
        PassDrawer(self._device, self._copies, canvas, frame, blenders, scaling).draw(0, coarse)
        if coarse < count:
            direct, canvas = not over and all(blenders), self._fine_canvas
            canvas.open((0, 0, *part.size), target if direct else None)
            self._scale(self._canvas, scaling, canvas, REPLACE)
            drawer = PassDrawer(
                self._device, self._copies, canvas, frame, blenders, scaling, fine=True
            )
            drawer.draw(coarse, count)
            scaling = Scaling(part, canvas.window, (0, 0), 1)
        if not direct:
            target.use()
            self._scale(canvas, scaling, canvas, OVER if over else REPLACE)

    def _scale(self, source: Canvas, scaling: Scaling, state: Canvas, blender: Blender) -> None:
        """Fill the viewport from a canvas. `state` is the one that keeps track of the blender."""
        source.use()
        state.blend_with(blender)
        program, whole = self._device.program("area", "scale"), (0, 0, *scaling.part.size)
        left, top, right, bottom = scaling.window
        program.set(window=whole, clip=whole, last=(right - left - 1, bottom - top - 1))
        program.set(**scaling.uniforms())
        program.draw()


def _passes_on_grid(frame: Frame) -> int:
    """How many of the first passes have nothing that can lie between canvas pixels."""
    for index, each in enumerate(frame.passes):
        if each.phase != NO_PHASE or (each.sprites is not None and frame.scale != 1):
            return index
    return len(frame.passes)


def _current_context() -> moderngl.Context:
    try:
        return moderngl.get_context()
    except Exception as error:  # moderngl's loaders raise plain exceptions.
        cause = f"there is no current OpenGL context ({' '.join(str(error).split())})"
        remedy = "Open a window with pygame.OPENGL first, or pass a moderngl context."
        raise GpuError(cause, remedy) from error
