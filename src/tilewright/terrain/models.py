"""The objects' shapes. Each stands at the origin, faces along z and fits on one tile."""

import itertools
import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from tilewright.kernel.terrain import NO_SOLIDS, SOLID, Floats, Solids, Triangles
from tilewright.terrain.pieces import Kind, Piece

_BARK, _NEEDLES, _BOUGHS, _SHOOTS = 0x7A4E36, 0x1B7058, 0x27875E, 0x3FA368
_STONE, _MARBLE, _GOLD = 0x9A9CB0, 0xF2EADC, 0xFFC23D
_ROBE, _CLOAK, _DARK, _GLARE = 0xD8323E, 0x7B45C9, 0x2A2438, 0xFFF6B0
_ENAMEL, _VISOR, _VENOM = 0xFFB52E, 0x35E0F2, 0xE8489C


class Model(NamedTuple):
    """The coloured triangles of one kind of object."""

    triangles: Triangles
    colours: Floats
    """Red, green and blue from 0 to 255, for each triangle."""


def rgb(colour: int) -> Floats:
    return np.array([colour >> 16, colour >> 8 & 255, colour & 255], float)


def normals_of(triangles: Triangles) -> Floats:
    """Unit vectors out of each triangle's front."""
    a, b, c = triangles.astype(float).swapaxes(0, 1)
    normals: Floats = np.cross(b - a, c - a)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True).clip(1e-30)
    return normals


def _turned(
    colour: int,
    sides: int,
    *profile: tuple[float, float],
    at: tuple[float, float] = (0, 0),
    depth: float = 1,
    twist: float = 0,
) -> Model:
    """A closed solid turned about the upright through `at`, with one flat side to the front.

    The profile is (radius, height) from the bottom up. `depth` squashes it from front to back, and
    each ring is `twist` of a side further round than the last.
    """
    rings = []
    for n, (radius, y) in enumerate([(0, profile[0][1]), *profile, (0, profile[-1][1])]):
        angles = (np.arange(sides) + 0.5 + n * twist) * math.tau / sides
        x, z = at[0] + radius * np.sin(angles), at[1] + radius * depth * np.cos(angles)
        rings.append(np.column_stack([x, np.full(sides, y), z]))
    strips = []
    for low, high in itertools.pairwise(rings):
        low_next, high_next = np.roll(low, -1, axis=0), np.roll(high, -1, axis=0)
        strips += [np.stack([low, low_next, high], 1), np.stack([low_next, high_next, high], 1)]
    triangles = np.concatenate(strips).astype(np.float32)
    triangles = triangles[normals_of(triangles).any(axis=1)]  # A ring of no radius is one point.
    return Model(triangles, np.tile(rgb(colour), (len(triangles), 1)))


def _tree() -> list[Model]:
    return [
        _turned(_BARK, 5, (0.09, 0), (0.06, 0.3)),
        _turned(_NEEDLES, 7, (0.42, 0.26), (0.16, 0.72)),
        _turned(_BOUGHS, 7, (0.33, 0.64), (0.1, 1.06)),
        _turned(_SHOOTS, 7, (0.23, 0.98), (0, 1.5)),
    ]


def _boulder() -> list[Model]:
    return [_turned(_STONE, 7, (0.33, 0), (0.45, 0.24), (0.35, 0.5), twist=0.5)]


def _tower() -> list[Model]:
    return [
        _turned(_MARBLE, 8, (0.49, 0), (0.49, 0.1), (0.37, 0.2), (0.29, 0.76), (0.44, 0.9)),
        _turned(_GOLD, 8, (0.47, 0.9), (0.47, 1)),
    ]


def _robot() -> list[Model]:
    legs = [_turned(_DARK, 4, (0.09, 0), (0.06, 0.34), at=(x, 0)) for x in (-0.09, 0.09)]
    arms = [_turned(_MARBLE, 4, (0.04, 0.32), (0.07, 0.7), at=(x, 0)) for x in (-0.25, 0.25)]
    return [
        *legs,
        *arms,
        _turned(_ENAMEL, 4, (0.2, 0.32), (0.29, 0.66), (0.16, 0.75), depth=0.65),
        _turned(_MARBLE, 6, (0.09, 0.75), (0.16, 0.82), (0.16, 0.94), (0.09, 1.02)),
        _turned(_VISOR, 4, (0.14, 0.83), (0.14, 0.92), at=(0, 0.11), depth=0.5),
    ]


def _watcher(robe: int, girth: float) -> list[Model]:
    """A hooded figure with one slit of an eye."""
    return [
        _turned(robe, 6, (girth, 0), (girth * 0.5, 0.48), (girth * 0.85, 0.68), (0.08, 0.77)),
        _turned(_DARK, 6, (0.09, 0.74), (0.18, 0.84), (0.16, 0.98), (0, 1.12)),
        _turned(_GLARE, 4, (0.13, 0.84), (0.15, 0.91), at=(0, 0.13), depth=0.7),
    ]


def _sentinel() -> list[Model]:
    points = [
        (0.14 * math.sin(n * math.tau / 5), 0.14 * math.cos(n * math.tau / 5)) for n in range(5)
    ]
    crown = [_turned(_GOLD, 3, (0.06, 0.97), (0, 1.3), at=point) for point in points]
    return [*_watcher(_ROBE, 0.38), *crown]


def _meanie() -> list[Model]:
    return [
        _turned(_DARK, 3, (0.32, 0), (0.06, 0.2), (0.04, 0.62)),
        _turned(_VENOM, 4, (0, 0.52), (0.26, 0.78), (0, 1), at=(0, 0.06), depth=1.5),
        *(_turned(_GLARE, 4, (0.06, 0.8), (0.04, 0.93), at=(x, 0.24)) for x in (-0.1, 0.1)),
    ]


@cache
def model_of(kind: Kind) -> Model:
    parts = {
        Kind.ROBOT: _robot,
        Kind.SENTRY: lambda: _watcher(_CLOAK, 0.3),
        Kind.TREE: _tree,
        Kind.BOULDER: _boulder,
        Kind.MEANIE: _meanie,
        Kind.SENTINEL: _sentinel,
        Kind.TOWER: _tower,
    }[kind]()
    triangles, colours = zip(*parts, strict=True)
    return Model(np.concatenate(triangles), np.concatenate(colours))


def solids_of(pieces: Sequence[Piece]) -> Solids:
    """The pieces' models, each turned and in its place."""
    if not pieces:
        return NO_SOLIDS
    placed = []
    for piece in pieces:
        sin, cos = math.sin(piece.yaw * math.tau / 256), math.cos(piece.yaw * math.tau / 256)
        turn = np.array([[cos, 0, -sin], [0, 1, 0], [sin, 0, cos]])
        feet = np.array([piece.x + 0.5, piece.altitude, piece.z + 0.5])
        placed.append(model_of(piece.kind).triangles.reshape(-1, 3) @ turn + feet)
    corners, boxes = np.concatenate(placed), np.empty(len(pieces), SOLID)
    boxes["count"] = [len(each) // 3 for each in placed]
    boxes["first"] = np.cumsum(boxes["count"]) - boxes["count"]
    boxes["low"] = np.minimum.reduceat(corners, 3 * boxes["first"])
    boxes["high"] = np.maximum.reduceat(corners, 3 * boxes["first"])
    return Solids(boxes, corners.astype(np.float32).reshape(-1, 3, 3))
