"""The calls that draw and trace a height field. c/terrain/api.h defines each field."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tilewright.kernel.library import address, ffi, lib

Floats = NDArray[np.float64]
"""An array of floating-point numbers."""
Triangles = NDArray[np.float32]  # [triangle, corner, axis]
Records = NDArray[np.void]

FINISH = np.dtype(
    [(name, "f4", 3) for name in ("ambient", "direct", "shade")]
    + [("shadowed", "i4"), ("tile", "i4")]
)
SOLID = np.dtype([("low", "f8", 3), ("high", "f8", 3), ("first", "i4"), ("count", "i4")])
MEETING = np.dtype([("along", "f8"), ("x", "i4"), ("z", "i4"), ("solid", "i4")], align=True)

_LIGHT_MAP_SIDE = 1024
_TEXELS_PER_TILE = 20


class Solids(NamedTuple):
    boxes: Records
    triangles: Triangles


NO_SOLIDS = Solids(np.empty(0, SOLID), np.empty((0, 3, 3), np.float32))


class LightMap(NamedTuple):
    texels: NDArray[np.uint8]
    density: float


class Vista(NamedTuple):
    triangles: Triangles
    finishes: Records
    light: LightMap
    marks: NDArray[np.uint8]
    eye: tuple[float, float, float]
    lens: Floats
    sky: NDArray[np.float32]
    haze: tuple[float, float]
    hidden: range = range(0)


def draw_vista(vista: Vista, pixels: NDArray[np.uint32]) -> None:
    """`pixels` is `[row, column]`, with each row in one piece."""
    height, width = pixels.shape
    assert vista.sky.shape == (height, 4)
    assert len(vista.finishes) == len(vista.triangles)
    fields = {
        "triangles": _pointer(vista.triangles, np.float32),
        "finishes": _pointer(vista.finishes, FINISH),
        "count": len(vista.triangles),
        "hidden_from": vista.hidden.start,
        "hidden_to": vista.hidden.stop,
        "marks": _pointer(vista.marks, np.uint8),
        "mark_count": vista.marks.size // 4,
        "light": _light_fields(vista.light),
        "eye": list(vista.eye),
        "lens": vista.lens.tolist(),
        "sky": _pointer(vista.sky, np.float32),
        "haze_start": vista.haze[0],
        "haze_rate": vista.haze[1],
    }
    described = ffi.new("tw_vista *", fields)
    if not lib.tw_draw_vista(described, address(pixels), width, height, pixels.strides[0] // 4):
        raise MemoryError


def bake_sunlight(
    triangles: Triangles, ground_count: int, sun: Floats, size: tuple[int, int]
) -> LightMap:
    density = min(_TEXELS_PER_TILE, _LIGHT_MAP_SIDE / max(size))
    shape = [max(math.ceil(side * density), 2) for side in reversed(size)]
    light = LightMap(np.empty(shape, np.uint8), density)
    described = ffi.new("tw_light_map *", _light_fields(light))
    corners = _pointer(triangles, np.float32)
    if not lib.tw_bake_sunlight(corners, len(triangles), ground_count, sun.tolist(), described):
        raise MemoryError
    return light


def trace(altitudes: Floats, solids: Solids, starts: ArrayLike, ends: ArrayLike) -> Records:
    """What each segment meets first. The ends are `[..., 3]`, and broadcast together."""
    starts, ends = (np.ascontiguousarray(p, float) for p in np.broadcast_arrays(starts, ends))
    assert starts.shape[-1] == 3
    fields = {
        "altitudes": _pointer(altitudes, np.float64),
        "width": altitudes.shape[1] - 1,
        "depth": altitudes.shape[0] - 1,
        "solids": _pointer(solids.boxes, SOLID),
        "solid_count": len(solids.boxes),
        "triangles": _pointer(solids.triangles, np.float32),
        "triangle_count": len(solids.triangles),
    }
    met = np.empty(starts.shape[:-1], MEETING)
    lib.tw_trace(
        ffi.new("tw_land *", fields), address(starts), address(ends), met.size, address(met)
    )
    return met


def _light_fields(light: LightMap) -> dict[str, Any]:
    depth, width = light.texels.shape
    texels = _pointer(light.texels, np.uint8)
    return {"texels": texels, "width": width, "depth": depth, "density": light.density}


def _pointer(array: NDArray[Any], dtype: object) -> Any:
    assert array.flags.c_contiguous
    assert array.dtype == dtype
    return address(array)
