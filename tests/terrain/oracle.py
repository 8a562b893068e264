"""Slow NumPy stand-ins for the kernel: every ray against every triangle."""

import numpy as np

from tilewright.terrain import PALETTES, HeightField
from tilewright.terrain.mesh import ground_mesh


def hills(seed, shape=(7, 9)):
    return HeightField(np.random.default_rng(seed).integers(0, 4, shape))


def surface_of(field):
    mesh = ground_mesh(field.altitudes, PALETTES["meadow"])
    return mesh.triangles[mesh.tiles >= 0]


def first_met(triangles, starts, steps):
    """For each ray, how many steps it is to the nearest triangle, and which that is, or -1."""
    a, b, c = triangles.astype(float).swapaxes(0, 1)
    starts, steps = (np.reshape(each, (-1, 1, 3)) for each in np.broadcast_arrays(starts, steps))
    normal = np.cross(b - a, c - a)
    with np.errstate(divide="ignore", invalid="ignore"):
        along = ((a - starts) * normal).sum(-1) / (steps * normal).sum(-1)
        point, inside = starts + along[..., None] * steps, along > 0
        for tail, head in [(a, b), (b, c), (c, a)]:
            inside &= ((point - tail) * np.cross(normal, head - tail)).sum(-1) >= -1e-9
    along = np.where(inside, along, np.inf)
    return along.min(axis=1), np.where(inside.any(axis=1), along.argmin(axis=1), -1)
