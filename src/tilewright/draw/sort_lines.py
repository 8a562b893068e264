"""Where a tile stands, for sorting. That is a line: whatever is below it is in front."""

from collections.abc import Sequence

from tilewright.model.figures import Figure
from tilewright.model.grids import Grid
from tilewright.model.placement import Placement
from tilewright.model.tiles import Tile
from tilewright.model.values import Point

SortLine = tuple[float, float, float, float]
"""From `(x0, y0)` on the left to `(x1, y1)` on the right."""

_SLACK = 2  # Pixels by which a drawing or a shape may miss the grid's lines.


def sort_line(
    tile: Tile, placement: Placement, grid: Grid, usual_y: float, offset: float | None = None
) -> SortLine:
    """The line of a placed tile: level at `usual_y`, unless it has an offset or a footprint.

    A footprint's line joins its leftmost and rightmost corners.
    """
    info = tile.tileset.tiles.get(tile.id)
    if offset is None and info is not None:
        offset = info.traits.sort_offset
    if offset is None and grid.orientation in ("isometric", "staggered"):
        slope = grid.tile_height / grid.tile_width
        if corners := _placed(_footprint(tile, info.shapes if info else [], grid), tile, placement):
            downs, ups = zip(*((y + slope * x, y - slope * x) for x, y in corners), strict=True)
            ends = (min(downs), max(ups)), (max(downs), min(ups))
            (x0, y0), (x1, y1) = (((a - b) / (2 * slope), (a + b) / 2) for a, b in ends)
            if abs(y1 - y0) > _SLACK:
                return x0, y0, x1, y1
            if abs((y0 + y1) / 2 - usual_y) > _SLACK:
                usual_y = (y0 + y1) / 2
    x, y = placement.center[0], usual_y + (offset or 0)
    return x, y, x, y


def _footprint(tile: Tile, shapes: Sequence[Figure], grid: Grid) -> list[Point]:
    """The ground that a tile takes up, in its own pixels. Empty if nothing shows that."""
    (width, height), slope = tile.size, grid.tile_height / grid.tile_width
    if corners := [corner for shape in shapes for corner in tile.outline_of(shape)]:
        xs, ys = zip(*corners, strict=True)
        # Shapes that are taller than this trace the picture, and cannot be lying on the ground.
        return corners if max(ys) - min(ys) <= (max(xs) - min(xs)) * slope + _SLACK else []
    y = height - width * slope / 2
    if width < 2 * grid.tile_width or y < 0:
        return []
    # A picture of several cells that reaches both side corners of a diamond at its foot.
    rows = tile.pixels[max(int(y) - _SLACK, 0) : int(y) + _SLACK, :, 3]
    fills = rows[:, : 2 * _SLACK].any() and rows[:, -2 * _SLACK :].any()
    return [(0, y), (width, y)] if fills else []


def _placed(points: list[Point], tile: Tile, placement: Placement) -> list[Point]:
    (x, y), (ax, ay), (dx, dy) = placement
    width, height = (max(side, 1) for side in tile.size)
    shares = ((px / width - 0.5, py / height - 0.5) for px, py in points)
    return [(x + u * ax + v * dx, y + u * ay + v * dy) for u, v in shares]
