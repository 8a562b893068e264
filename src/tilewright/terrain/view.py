"""A height field seen in 3D."""

import math
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from tilewright.errors import NOWHERE, MapError
from tilewright.kernel.terrain import Vista, draw_vista
from tilewright.model.images import Pixels
from tilewright.model.values import PointLike, Size
from tilewright.terrain.camera import Camera
from tilewright.terrain.field import HeightField, Hit, as_point
from tilewright.terrain.lighting import LitScene, light_up
from tilewright.terrain.models import rgb
from tilewright.terrain.palettes import Palette, palette_for

if TYPE_CHECKING:
    import pygame

USUAL_SIZE = (960, 540)
_HAZE = 0.28  # How much of the sky's colour ground takes on across the field's diagonal.


class TerrainView:
    """A 3D view of a field, which follows its edits. With no camera, it shows the whole."""

    def __init__(
        self, field: HeightField, camera: Camera | None = None, palette: Palette | None = None
    ) -> None:
        self.field: HeightField = field
        """The field that it shows."""
        self.palette: Palette = palette or palette_for(field)
        """The colours that it draws in."""
        self.size: Size = USUAL_SIZE
        """The size of the last picture drawn, in pixels."""
        self._camera = camera
        self._marks = np.zeros((*field.shapes.shape, 4), np.uint8)
        self._lit: tuple[object, LitScene] | None = None
        self._canvas: pygame.Surface | None = None

    @property
    def camera(self) -> Camera:
        """The point of view."""
        if self._camera is None:
            self._camera = Camera.overlooking(self.field, self.size[0] / self.size[1])
        return self._camera

    @camera.setter
    def camera(self, camera: Camera) -> None:
        self._camera = camera

    @property
    def marks(self) -> NDArray[np.uint8]:
        """A colour over each tile and its objects: `[z, x]` of red, green, blue and strength."""
        return self._marks

    def picture(self, size: Size = USUAL_SIZE) -> Pixels:
        """`uint8[height, width, 4]`, RGBA. It needs neither a display nor pygame."""
        width, height = size
        if min(size) < 1:
            raise MapError(NOWHERE, f"a picture cannot be {width}x{height}", "Give it an area.")
        self.field.limits.check("picture_pixels", width * height, NOWHERE, "the picture's area")
        words = np.empty((height, width), np.uint32)
        self._draw(words)
        return words.view(np.uint8).reshape(height, width, 4).take([2, 1, 0, 3], axis=2)

    def draw(self, surface: "pygame.Surface") -> None:
        """Fill a surface with the view."""
        import pygame

        if not all(surface.get_size()):
            return
        if self._canvas is None or self._canvas.get_size() != surface.get_size():
            self._canvas = pygame.Surface(surface.get_size(), 0, 32, (0xFF0000, 0xFF00, 0xFF, 0))
        self._draw(pygame.surfarray.pixels2d(self._canvas).T)
        surface.blit(self._canvas, (0, 0))

    def pick(self, pixel: PointLike) -> Hit | None:
        """The ground or object at a pixel of the last picture, such as the mouse's."""
        hit = self.field.cast(self.camera.position, self.camera.direction_of(pixel, self.size))
        return hit if hit and hit.point[1] >= self._scene().floor else None

    def _scene(self) -> LitScene:
        key = self.field, self.field.revision, self.palette
        if self._lit is None or self._lit[0] != key:
            self._lit = key, light_up(self.field, self.palette)
        return self._lit[1]

    def _draw(self, words: NDArray[np.uint32]) -> None:
        self.size = words.shape[1], words.shape[0]
        scene, camera = self._scene(), self.camera
        x, y, z = as_point(camera.position).tolist()
        width, depth = self.field.size
        span = math.hypot(width, depth, 16)
        nearest = math.hypot(x - width / 2, y - scene.floor, z - depth / 2) - span / 3
        vista = Vista(
            scene.triangles,
            scene.finishes,
            scene.light,
            self._marks,
            eye=(x, y, z),
            lens=camera.lens(self.size),
            sky=self._sky(),
            haze=(max(nearest, 0), _HAZE / span),
            hidden=self._inhabited(scene),
        )
        draw_vista(vista, words)

    def _inhabited(self, scene: LitScene) -> range:
        """The triangles of the object that the camera is inside, which would block its view."""
        boxes, eye = self.field._triangles().boxes, self.camera.position
        for box in boxes[((boxes["low"] <= eye) & (eye <= boxes["high"])).all(axis=1)][-1:]:
            first = scene.first_object + int(box["first"])
            return range(first, first + int(box["count"]))
        return range(0)

    def _sky(self) -> NDArray[np.float32]:
        camera, palette, height = self.camera, self.palette, self.size[1]
        above_middle = np.arctan2(height / 2 - np.arange(height), camera.focal_length(height))
        rise = np.sin(math.radians(camera.pitch) + above_middle)[:, None]
        far = np.where(rise > 0, rgb(palette.zenith), rgb(palette.depths))
        glow = np.exp(-((np.hypot(rise, 0.04) - 0.04) * 3.6))
        sky = np.full((height, 4), 255, np.float32)
        sky[:, 2::-1] = far + (rgb(palette.horizon) - far) * glow
        return sky
