"""The editor's whole-map picture, as an array."""

import numpy as np

from tilewright.draw.viewport import Viewport
from tilewright.errors import LimitError, Place
from tilewright.kernel.compose import MAX_SIDE, Frame, RenderTarget, compose
from tilewright.model.images import Pixels
from tilewright.model.tilemap import TileMap
from tilewright.model.values import RectLike, as_rect
from tilewright.model.world import World


def render(
    source: TileMap | World,
    rect: RectLike | None = None,
    time_ms: float = 0,
    background: bool = False,
) -> Pixels:
    """The picture that the editor exports: `uint8[h, w, 4]`, RGBA with straight alpha.

    `rect` is a part `(x, y, w, h)`, counted from the picture's top left. As in the editor's
    export, parallax is ignored, and so is the background colour unless `background` is true.
    """
    return Renderer(source, rect, background).picture(time_ms)


class Renderer:
    """Draws one part of a map at many times, preparing its tiles only once."""

    def __init__(
        self,
        source: TileMap | World,
        rect: RectLike | None = None,
        background: bool = False,
    ) -> None:
        # Not at the top: the export of a picture imports this module, and draws no map.
        from tilewright.draw.frame_builder import FrameBuilder
        from tilewright.draw.painters import premultiplied

        world = World.of(source)
        tilemap = world.start.tilemap
        self._whole = source.picture_rect
        self.rect = self._whole
        """The world pixels drawn."""
        if rect is not None:
            self.rect = as_rect(rect).moved(*self._whole.topleft)
        if min(self.rect.size) < 0:
            raise ValueError(f"rect must not have a negative size: {rect}")
        area = self.rect.w * self.rect.h
        tilemap.limits.check("picture_pixels", area, Place(world.path), "the picture's area")
        if max(self.rect.size) > MAX_SIDE:
            cause = f"the picture is more than {MAX_SIDE:,} pixels on a side"
            raise LimitError(Place(world.path), cause, "Draw it in parts, with rect.")
        self._clip = None if len(world) == 1 and tilemap.endless else self._whole
        self._backdrop = background
        color = tilemap.background if background and len(world) == 1 else None
        self._background = premultiplied(color) if color else 0
        self._builder = FrameBuilder(world, live=False)

    def frame(self, time_ms: float = 0) -> Frame:
        viewport = Viewport(*self.rect.topleft, self.rect.size, step=1)
        stacks = self._builder.prepare(viewport, time_ms)
        frame = self._builder.frame(viewport, stacks, clip=self._clip, background=self._backdrop)
        frame.background = self._background
        return frame

    def picture(self, time_ms: float = 0) -> Pixels:
        frame = self.frame(time_ms)
        picture = np.empty((self.rect.h, self.rect.w, 4), np.uint8)
        compose(frame, RenderTarget(picture.view(np.uint32)[..., 0], red_first=True, straight=True))
        return picture
