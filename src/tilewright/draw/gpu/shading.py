"""Which shaders draw a pass, and those of their uniforms that a moving camera leaves alone."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Literal, NamedTuple

from tilewright.draw.gpu.blending import OVER, Blender, as_floats
from tilewright.draw.gpu.lattice import Lattice, search_of
from tilewright.kernel.compose import NO_TINT, Paint, Pair

Method = Literal["quads", "index", "search"]
_SHADERS = {
    "quads": ("cells", "picture"),
    "index": ("area", "indexed"),
    "search": ("area", "search"),
}

# Nanoseconds on Mesa's llvmpipe. A real GPU shares the reason for them: a quad costs much more
# than a pixel, and pixels along its edges are shaded more than once.
_PLACE_NS, _QUAD_NS, _QUAD_PIXEL_NS, _LARGE_QUAD_PIXEL_NS = 220, 600, 29, 15
_ENTRY_NS, _INDEXED_PIXEL_NS, _TRY_NS = 50, 22, 80
_LARGE_QUAD = 48 * 48


Look = tuple[Paint, bool, int, int, int]
"""A pass's paint, whether it reads the canvas, the mip level, and its atlas's ids and pictures."""


class Shading(NamedTuple):
    """The arguments of `Device.program`, and the settings for that program to `keep`."""

    names: tuple[str, ...]
    settings: Mapping[str, object]


@lru_cache(maxsize=1024)
def methods_for(
    lattice: Lattice, lines: int, places: int, blender: Blender | None, can_index: bool
) -> tuple[tuple[Method, ...], int]:
    """The ways in which a patch can be drawn, and how many of its cells may cover one pixel."""
    counts = search_of(lattice, lines, places).counts
    tries = counts[0] * counts[1]
    # Quads that overlap cannot each read what the last one drew, but one pixel can do it all.
    allowed: list[Method] = ["quads"] if blender else []
    if tries == 1 or blender in (OVER, None):
        allowed.append("search")
    if tries == 1 and lattice.upright and can_index:
        allowed.append("index")
    return tuple(allowed), tries


@lru_cache(maxsize=256)
def cheapest(allowed: tuple[Method, ...], area: float, filled: float, tries: int) -> Method:
    """The quickest way to draw a grid.

    `area` is the canvas pixels for each cell, and `tries` the cells that may cover a pixel.
    """
    per_pixel = _QUAD_PIXEL_NS if area < _LARGE_QUAD else _LARGE_QUAD_PIXEL_NS
    costs = {
        "quads": _PLACE_NS + filled * (_QUAD_NS + tries * area * per_pixel),
        "index": _ENTRY_NS + area * _INDEXED_PIXEL_NS,
        "search": tries * area * _TRY_NS,
    }
    return min(allowed, key=costs.__getitem__)


@lru_cache(maxsize=256)
def defines_for(paint: Paint, reads_canvas: bool) -> tuple[str, ...]:
    blend = ("READS_CANVAS", paint.blend.upper().replace("-", "_")) * reads_canvas
    return blend + ("TINTED",) * (paint.tint != NO_TINT) + ("FADED",) * (paint.opacity < 255)


@lru_cache(maxsize=256)
def shading_of(look: Look, *names: str) -> Shading:
    """`names` are of a vertex shader, a fragment shader and any defines."""
    paint, reads_canvas, mip_level, id_count, picture_count = look
    settings: dict[str, object] = {"tint": as_floats(paint.tint), "opacity": paint.opacity / 255}
    settings |= {"mip_level": mip_level, "id_count": id_count, "picture_count": picture_count}
    return Shading(names + defines_for(paint, reads_canvas), settings)


@lru_cache(maxsize=1024)
def grid_shading(
    method: Method,
    look: Look,
    defines: tuple[str, ...],
    lattice: Lattice,
    lines: int,
    places: int,
    strides: Pair,
) -> tuple[Shading, Shading | None]:
    """What draws a patch and, for the method "index", what makes its index first."""
    walks = {
        "size": lattice.size,
        "strides": strides,
        "spread": lattice.spread,
        "places": places,
        "index_steps": lattice.indices.step + lattice.indices.advance,
        "anchor_steps": lattice.anchors.step + lattice.anchors.advance,
    }
    drawer = shading_of(look, *_SHADERS[method], *defines)
    if method == "index":
        names, settings = shading_of((look[0], False, *look[2:]), "area", "index")
        return drawer, Shading(names, {**settings, **walks})
    search = search_of(lattice, lines, places)._asdict() if method == "search" else {}
    return Shading(drawer.names, {**drawer.settings, **walks, **search}), None
