"""The first view of a landscape, and names for pictures of it."""

import math
from pathlib import Path

import numpy as np

from tilewright.formats.writing import unused_path
from tilewright.terrain import Camera, Landscape

_LOOK_AROUND = 24  # Tiles.


def opening_camera(land: Landscape, aspect: float, first_person: bool) -> Camera:
    if not first_person:
        return Camera.overlooking(land, aspect)
    x, z = land.player.tile if land.player else (land.size[0] // 2, land.size[1] // 2)
    rows, columns = np.nonzero(land.visible_from(x, z, radius=_LOOK_AROUND))
    # Face where the most can be seen, since a player often starts against a cliff.
    yaw = math.degrees(math.atan2((columns - x).sum(), (rows - z).sum()))
    return Camera(land.eye_at(x, z), yaw)


def unused_name(name: str) -> Path:
    return unused_path(f"landscape-{name}", ".png")
