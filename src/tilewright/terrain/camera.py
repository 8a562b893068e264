"""A point of view, and the way between points in the world and pixels."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from tilewright.errors import NOWHERE, MapError
from tilewright.kernel.terrain import Floats
from tilewright.model.values import Point, PointLike, Size
from tilewright.terrain.field import HeightField, Point3, as_point
from tilewright.terrain.mesh import floor_of
from tilewright.terrain.pieces import Piece

ORBIT_FOV, FIRST_PERSON_FOV = 36.0, 60.0
_HEADROOM = 2.5  # Over the ground, for a tower and what stands on it.
_FILL = 0.96  # How much of the picture an overview spans.


@dataclass
class Camera:
    """A perspective camera. Angles are in degrees."""

    position: Point3
    """Where it is, in tiles."""
    yaw: float = 0
    """The way that it faces: clockwise from the z axis, seen from above."""
    pitch: float = 0
    """Its angle above the horizon."""
    fov: float = FIRST_PERSON_FOV
    """The angle from the top of the picture to the bottom."""

    @classmethod
    def orbiting(
        cls, target: Point3, distance: float, yaw: float, pitch: float, fov: float = ORBIT_FOV
    ) -> Self:
        """A camera that looks at `target` from `distance` away."""
        camera = cls(target, yaw, pitch, fov)
        camera.position = tuple((as_point(target) - distance * camera.axes[2]).tolist())
        return camera

    @classmethod
    def overlooking(
        cls, field: HeightField, aspect: float = 16 / 9, yaw: float = -24, pitch: float = -30
    ) -> Self:
        """The closest camera that shows a whole field. `aspect` is width over height."""
        altitudes = field._known_altitudes()
        zs, xs = (np.linspace(0, side - 1, min(side, 64)).astype(int) for side in altitudes.shape)
        x, z = np.meshgrid(xs, zs)
        tops = np.dstack([x, altitudes[z, x] + _HEADROOM, z])
        feet = np.dstack([x, np.full(x.shape, floor_of(altitudes)), z])
        camera = cls((0, 0, 0), yaw, pitch, ORBIT_FOV)
        seen = np.concatenate([tops, feet]).reshape(-1, 3) @ camera.axes.T
        # Slide each side of the view in until it touches; opposite sides meet at the eye.
        spread = _FILL * math.tan(math.radians(ORBIT_FOV / 2)) * np.array([aspect, 1])
        high = (seen[:, :2] - spread * seen[:, 2:]).max(axis=0)
        low = (seen[:, :2] + spread * seen[:, 2:]).min(axis=0)
        eye = np.append((high + low) / 2, ((low - high) / (2 * spread)).min())
        camera.position = tuple((eye @ camera.axes).tolist())
        return camera

    @classmethod
    def seen_by(cls, piece: Piece) -> Self:
        """A camera at an object's eyes."""
        return cls(piece.eye, piece.yaw * 360 / 256)

    def look_at(self, target: Point3) -> None:
        """Turn to face a point."""
        x, y, z = as_point(target) - as_point(self.position)
        self.yaw = math.degrees(math.atan2(x, z))
        self.pitch = math.degrees(math.atan2(y, math.hypot(x, z)))

    @property
    def axes(self) -> Floats:
        """Unit vectors to the right, up and forward."""
        if not (math.isfinite(self.yaw + self.pitch) and 0 < self.fov < 180):
            cause = f"a camera cannot have yaw {self.yaw}, pitch {self.pitch} and fov {self.fov}"
            raise MapError(NOWHERE, cause, "Give angles in degrees, with fov between 0 and 180.")
        yaw, pitch = math.radians(self.yaw), math.radians(self.pitch)
        ahead, up = np.array([math.sin(yaw), 0, math.cos(yaw)]), np.array([0, 1, 0])
        rise, run = math.sin(pitch), math.cos(pitch)
        return np.array(
            [[ahead[2], 0, -ahead[0]], up * run - ahead * rise, ahead * run + up * rise]
        )

    def focal_length(self, height: int) -> float:
        """The focal length in pixels, for a picture of that height."""
        return height / 2 / math.tan(math.radians(self.fov / 2))

    def lens(self, size: Size) -> Floats:
        """The matrix from a point less the position to (column * depth, row * depth, depth)."""
        (right, up, forward), focal = self.axes, self.focal_length(size[1])
        across, down = focal * right + size[0] / 2 * forward, size[1] / 2 * forward - focal * up
        return np.array([across, down, forward])

    def to_pixel(self, point: Point3, size: Size) -> Point | None:
        """Where a point falls in a picture, hidden or not; None if it is behind the camera."""
        column, row, depth = (self.lens(size) @ (as_point(point) - self.position)).tolist()
        return (column / depth - 0.5, row / depth - 0.5) if depth > 0 else None

    def direction_of(self, pixel: PointLike, size: Size) -> Point3:
        """The direction of the ray through the middle of a pixel."""
        column, row = map(float, pixel)
        x, y, z = np.linalg.solve(self.lens(size), [column + 0.5, row + 0.5, 1]).tolist()
        return x, y, z
