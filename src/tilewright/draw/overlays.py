"""What a scene lays over its layers: light, then fog."""

from collections.abc import Mapping

from tilewright.draw.fog_pass import FogCover, FogPass
from tilewright.draw.lighting import Lighting, LightPass
from tilewright.draw.sprite_reader import read_images
from tilewright.draw.sprites import ImageLike, SpriteList
from tilewright.draw.stack import LayerStack
from tilewright.draw.viewport import Viewport
from tilewright.kernel.atlas import Atlas, PackedPixels
from tilewright.kernel.compose import Pass
from tilewright.model.world import Room


class Overlays:
    """The passes for one view's light and fog."""

    def __init__(self) -> None:
        self._light, self._fog = LightPass(), FogPass()
        self._outlines = Atlas()

    def passes(
        self,
        lighting: Lighting | None,
        cover: FogCover | None,
        stacks: Mapping[Room, LayerStack],
        room: Room,
        viewport: Viewport,
        actors: SpriteList | None,
    ) -> list[Pass]:
        canvas, mip_level = viewport.canvas, viewport.mip_level
        passes = [self._light.pass_for(lighting, canvas, mip_level)] if lighting else []
        if cover and (fog := self._fog.pass_for(cover, stacks, room, canvas, mip_level)):
            if actors is not None:
                self._fog.cut_out(actors, cover, self._alpha_of)
            passes.append(fog)
        return passes

    def _alpha_of(self, image: ImageLike) -> PackedPixels:
        read_images([image], self._outlines)
        return self._outlines.alpha_of(0)
