"""A field in the sun: everything about its picture that does not depend on the camera."""

import math
from typing import NamedTuple

import numpy as np

from tilewright.kernel.terrain import (
    FINISH,
    NO_SOLIDS,
    Floats,
    LightMap,
    Records,
    Triangles,
    bake_sunlight,
    trace,
)
from tilewright.terrain.field import HeightField
from tilewright.terrain.mesh import Mesh, floor_of, ground_mesh
from tilewright.terrain.models import model_of, normals_of
from tilewright.terrain.palettes import Palette

MOST_TILES_ACROSS = 512  # A larger field is drawn from every second corner, or third, and so on.
SUN = np.array([-0.66, 0.62, -0.42])

# Red, green and blue, as fractions of a surface's own colour.
_SUNLIGHT = np.array([0.70, 0.60, 0.42])
_SKYLIGHT = np.array([0.56, 0.61, 0.76])
_BOUNCED = np.array([0.36, 0.34, 0.46])
_FILL = np.array([0.06, 0, -0.04])  # A direction; it keeps faces in shade distinct.


class LitScene(NamedTuple):
    """A field's triangles with their light and shadow, ready to draw."""

    triangles: Triangles
    finishes: Records
    light: LightMap
    first_object: int
    """The index of the first triangle that is not the ground's."""
    floor: float


def light_up(field: HeightField, palette: Palette) -> LitScene:
    altitudes = field._known_altitudes()
    stride = math.ceil(max(field.size) / MOST_TILES_ACROSS)
    ground = ground_mesh(altitudes, palette, stride)
    finishes = [_finishes(ground, 1)]
    finishes[0]["shadowed"] = ground.tiles >= 0
    if field.objects:
        finishes.append(_object_finishes(field))
    triangles = np.concatenate([ground.triangles, field._triangles().triangles])
    light = bake_sunlight(triangles, int((ground.tiles >= 0).sum()), SUN, field.size)
    first_object = len(ground.triangles)
    return LitScene(triangles, np.concatenate(finishes), light, first_object, floor_of(altitudes))


def _object_finishes(field: HeightField) -> Records:
    pieces, (boxes, triangles) = field.objects, field._triangles()
    colours = np.concatenate([model_of(piece.kind).colours for piece in pieces])
    tiles = np.repeat([piece.z * field.size[0] + piece.x for piece in pieces], boxes["count"])
    # An object is as sunlit as the share of points up its middle that no hill shades.
    points = np.linspace(boxes["low"], boxes["high"], 7)[1:]
    met = trace(field.altitudes, NO_SOLIDS, points, points + SUN * 2 * sum(field.size))
    sunlit = np.isinf(met["along"]).mean(axis=0).repeat(boxes["count"])
    mesh = Mesh(triangles, colours, np.ones((len(triangles), 3)), tiles)
    return _finishes(mesh, sunlit[:, None])


def _finishes(mesh: Mesh, sunlit: Floats | float) -> Records:
    normals = normals_of(mesh.triangles)
    upward = (1 + normals[:, 1:2]) / 2
    ambient = _BOUNCED + (_SKYLIGHT - _BOUNCED) * upward + (normals @ _FILL)[:, None]
    direct = _SUNLIGHT * np.clip(normals @ SUN, 0, 1)[:, None] ** 0.8 * sunlit
    finishes = np.zeros(len(normals), FINISH)
    finishes["ambient"] = (mesh.colours * ambient)[:, ::-1]
    finishes["direct"] = (mesh.colours * direct)[:, ::-1]
    finishes["shade"], finishes["tile"] = mesh.shades, mesh.tiles
    return finishes
