"""The ground as coloured triangles."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilewright.kernel.terrain import Floats, Triangles
from tilewright.terrain.models import rgb
from tilewright.terrain.palettes import Palette
from tilewright.terrain.slopes import corners_of, folds_from_a

# The corners of a tile's two triangles, clockwise from above, with A to D as 0 to 3.
_FOLDED_AC, _FOLDED_BD = [0, 2, 1, 0, 3, 2], [0, 3, 1, 1, 3, 2]
_FOOT_SHADE = 0.55


class Mesh(NamedTuple):
    """Coloured triangles."""

    triangles: Triangles
    colours: Floats
    """Red, green and blue from 0 to 255, for each triangle."""
    shades: Floats
    """For each corner of each triangle: 1 in the open, less in a hollow."""
    tiles: NDArray[np.intp]
    """For each triangle, `z * width + x`, or -1."""


def floor_of(altitudes: Floats) -> float:
    """The altitude of the underside of the block that a field is shown as."""
    return float(altitudes.min() - max(altitudes.shape) / 32)


def ground_mesh(altitudes: Floats, palette: Palette, stride: int = 1) -> Mesh:
    """A closed block: the surface, from every `stride`th corner, then walls and an underside."""
    zs, xs = (np.unique([*range(0, side, stride), side - 1]) for side in altitudes.shape)
    x, z = np.meshgrid(xs, zs)
    heights = altitudes[z, x]
    corners = np.dstack([x, heights, z, _openness(heights / stride)])
    by_tile = np.stack(corners_of(corners), axis=2)
    folds = folds_from_a(*corners_of(heights))[..., None, None]
    surface = np.where(folds, by_tile[:, :, _FOLDED_AC], by_tile[:, :, _FOLDED_BD])
    sides = _walls_and_underside(corners, floor_of(altitudes))
    everything = np.concatenate([surface.reshape(-1, 3, 4), sides])
    colours = _tile_colours(heights / stride, palette).reshape(-1, 3).repeat(2, axis=0)
    stripes = np.resize([1, 0.93], len(sides))[:, None]  # The walls carry the chequer on.
    tiles = (z * (altitudes.shape[1] - 1) + x)[:-1, :-1].repeat(2)
    return Mesh(
        everything[..., :3].astype(np.float32, order="C"),
        np.concatenate([colours, rgb(palette.bedrock) * stripes]),
        everything[..., 3],
        np.concatenate([tiles, np.full(len(sides), -1)]),
    )


def _openness(heights: Floats) -> Floats:
    """Stands in for light from the sky: a corner below its neighbours gets less."""
    around = np.lib.stride_tricks.sliding_window_view(np.pad(heights, 1, "edge"), (3, 3))
    openness: Floats = 1 + np.clip(0.2 * (heights - around.mean(axis=(2, 3))), -0.25, 0.04)
    return openness


def _tile_colours(heights: Floats, palette: Palette) -> Floats:
    corners = np.stack(corners_of(heights))
    square = np.indices(corners.shape[1:]).sum(axis=0) % 2
    lowland, highland, slopes = (
        np.array([rgb(colour) for colour in pair])[square]
        for pair in (palette.lowland, palette.highland, palette.slopes)
    )
    elevation = (corners.mean(axis=0) - heights.min()) / (np.ptp(heights) or 1)
    level = lowland + (highland - lowland) * elevation[..., None]
    steepness = np.clip(2 * np.ptp(corners, axis=0) - 1, 0, 1)
    colours: Floats = level + (slopes - level) * steepness[..., None]
    return colours


def _walls_and_underside(corners: Floats, floor: float) -> Floats:
    edges = [corners[0, :-1], corners[:-1, -1], corners[-1, :0:-1], corners[:0:-1, 0]]
    rim = np.concatenate(edges)  # Anticlockwise from above.
    foot = rim.copy()
    foot[:, 1], foot[:, 3] = floor, _FOOT_SHADE
    rim[:, 3] = _FOOT_SHADE + (1 - _FOOT_SHADE) * (rim[:, 1] - floor) / (rim[:, 1].max() - floor)
    rim_next, foot_next = np.roll(rim, -1, axis=0), np.roll(foot, -1, axis=0)
    middle = np.broadcast_to(foot.mean(axis=0), foot.shape)
    fans = [(foot, rim, rim_next), (foot, rim_next, foot_next), (middle, foot, foot_next)]
    return np.concatenate([np.stack(fan, axis=1) for fan in fans])
