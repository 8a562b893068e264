"""The explorer's camera: it orbits or walks, and glides to wherever it is sent."""

import math
from dataclasses import astuple, dataclass, replace

import numpy as np

from tilewright.model.values import Cell
from tilewright.terrain import Camera, Landscape
from tilewright.terrain.camera import FIRST_PERSON_FOV, ORBIT_FOV
from tilewright.terrain.pieces import EYE_HEIGHT

FOLLOW_MS, FLIGHT_MS = 55, 170  # The time to close all but 1/e of the gap.
WALK_SPEED = 0.004  # Tiles a millisecond.
_CLEARANCE = 0.3
_CLOSEST = 2
_ARRIVED = 2e-3


@dataclass
class Pose:
    """A camera `distance` behind a pivot. In first person the distance is 0."""

    x: float
    y: float
    z: float
    distance: float
    yaw: float
    pitch: float
    fov: float

    def camera(self) -> Camera:
        pivot = self.x, self.y, self.z
        return Camera.orbiting(pivot, self.distance, self.yaw, self.pitch, self.fov)


class CameraRig:
    """The camera's controls, and its glide from one pose to the next."""

    def __init__(self, land: Landscape, camera: Camera, first_person: bool) -> None:
        self.land = land
        self.goal = _standing(camera) if first_person else self._orbit_from(camera)
        self._now, self._lag_ms = replace(self.goal), FOLLOW_MS

    @property
    def first_person(self) -> bool:
        return self.goal.distance == 0

    @property
    def moving(self) -> bool:
        return self._now != self.goal

    @property
    def camera(self) -> Camera:
        camera = self._now.camera()
        x, y, z = camera.position
        width, depth = self.land.size
        if 0 <= x <= width and 0 <= z <= depth:
            camera.position = x, max(y, self.land.altitude_at(x, z) + _CLEARANCE), z
        return camera

    def advance(self, ms: float) -> None:
        if self.first_person:
            self.goal.y = self._eye_level()
        now, goal = np.array(astuple(self._now)), np.array(astuple(self.goal))
        if np.abs(goal - now).max() < _ARRIVED:
            self._now, self._lag_ms = replace(self.goal), FOLLOW_MS
        else:
            self._now = Pose(*(goal + (now - goal) * math.exp(-ms / self._lag_ms)).tolist())

    def fly_to(self, camera: Camera, first_person: bool) -> None:
        self.goal = _standing(camera) if first_person else self._orbit_from(camera)
        self._now.yaw = self.goal.yaw + (self._now.yaw - self.goal.yaw + 180) % 360 - 180
        self._lag_ms = FLIGHT_MS

    def stand_on(self, tile: Cell) -> None:
        self.fly_to(Camera(self.land.eye_at(*tile), self.goal.yaw, -8), first_person=True)

    def overlook(self, aspect: float) -> None:
        self.fly_to(Camera.overlooking(self.land, aspect, self.goal.yaw), first_person=False)

    def turn(self, right: float, up: float) -> None:
        """Turn the camera, in degrees."""
        self.goal.yaw += right
        self.goal.pitch = _clamped(self.goal.pitch + up, -89, 89 if self.first_person else -2)
        self._lag_ms = FOLLOW_MS

    def zoom(self, steps: float) -> None:
        goal, factor = self.goal, 0.86 ** _clamped(steps, -20, 20)
        if self.first_person:
            goal.fov = _clamped(goal.fov * factor, 10, 90)
        else:
            extent = sum(self.land.size) + float(np.ptp(self.land.altitudes))
            goal.distance = _clamped(goal.distance * factor, _CLOSEST, 4 * extent + 20)

    def slide(self, right: float, ahead: float) -> None:
        """Move the pivot over the ground, in tiles."""
        goal, (width, depth) = self.goal, self.land.size
        sin, cos = math.sin(math.radians(goal.yaw)), math.cos(math.radians(goal.yaw))
        goal.x = _clamped(goal.x + right * cos + ahead * sin, 0.1, width - 0.1)
        goal.z = _clamped(goal.z + ahead * cos - right * sin, 0.1, depth - 0.1)
        self._lag_ms = FOLLOW_MS

    def _eye_level(self) -> float:
        x, z = self.goal.x, self.goal.z
        if self.land.stack(int(x), int(z)):
            return self.land.eye_at(int(x), int(z))[1]
        return self.land.altitude_at(x, z) + EYE_HEIGHT

    def _orbit_from(self, camera: Camera) -> Pose:
        """The pivot is the point on the line of view that is nearest the landscape's middle."""
        width, depth = self.land.size
        middle = np.array([width / 2, self.land.altitudes.mean(), depth / 2])
        forward = camera.axes[2]
        distance = max(float((middle - camera.position) @ forward), _CLOSEST)
        x, y, z = (camera.position + distance * forward).tolist()
        return Pose(x, y, z, distance, camera.yaw, camera.pitch, ORBIT_FOV)


def _standing(camera: Camera) -> Pose:
    return Pose(*camera.position, 0, camera.yaw, camera.pitch, FIRST_PERSON_FOV)


def _clamped(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)
