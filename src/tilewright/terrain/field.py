"""A grid of tiles whose corners have altitudes."""

import math
import operator
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, Self, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tilewright.errors import NOWHERE, MapError, Place, quoted
from tilewright.formats.files import StrPath
from tilewright.kernel.terrain import NO_SOLIDS, Floats, Records, Solids, trace
from tilewright.limits import Limits
from tilewright.model.values import Cell, Number, Size
from tilewright.terrain.heightmaps import Heightmap
from tilewright.terrain.pieces import EYE_HEIGHT, Piece, tile_place
from tilewright.terrain.slopes import FLAT, corners_of, shapes_of, surface_at

Point3 = tuple[float, float, float]
"""A position over a height field: x, y and z, in tiles."""
Mask = NDArray[np.bool_]
"""An array of true or false for each tile, `[z, x]`."""

MAX_ALTITUDE = 2**16  # Meshes are single precision, which resolves 1/128 of a tile at this height.
USUAL_LIMITS = Limits()
_SKIM = 1e-4  # A tile is looked at this far above its surface.
_RAYS_AT_ONCE = 2**16


class Hit(NamedTuple):
    """Where a ray met the ground, or an object."""

    tile: Cell
    """The tile that it met, or that the object stands on."""
    point: Point3
    """Where it ended."""
    distance: float
    """How far it went, in tiles."""
    piece: Piece | None = None
    """The object that it met, if it did not meet the ground."""


class HeightField:
    """Ground made from a `[z, x]` array of corner altitudes.

    x runs right, y up and z away, all in tiles. Tile `(x, z)` has corner `(x, z)` at its front
    left, so there is one more corner than tiles each way.
    """

    def __init__(self, altitudes: ArrayLike, *, limits: Limits = USUAL_LIMITS) -> None:
        try:
            given = np.asarray(altitudes)
        except ValueError:
            raise MapError(NOWHERE, "the rows differ in length", "Give a full grid.") from None
        if given.ndim != 2 or min(given.shape) < 2 or given.dtype.kind not in "biuf":
            cause = f"altitudes are at least 2x2 numbers, not {given.dtype}{list(given.shape)}"
            raise MapError(NOWHERE, cause, "Give one for each corner, as rows from the front.")
        tiles = math.prod(side - 1 for side in given.shape)
        limits.check("height_field_tiles", tiles, NOWHERE, "the tile count")
        self.limits: Limits = limits
        """The bounds on its size, and on that of its pictures."""
        self.revision: int = 0
        """A number that rises with every change, so that caches can follow."""
        self._altitudes = np.array(given, float, order="C")
        _check_altitudes(self._altitudes, (0, 0))
        # With a spare row and column, as in The Sentinel's table.
        self._shapes = np.zeros(given.shape, np.uint8)
        self._shapes[:-1, :-1] = shapes_of(self._altitudes)

    @classmethod
    def from_picture(
        cls,
        path: StrPath,
        low: float = 0,
        high: float = 10,
        *,
        tiles: int | None = None,
        limits: Limits = USUAL_LIMITS,
    ) -> Self:
        """A field from a greyscale picture.

        A corner for each pixel: black at `low`, white at `high`, the top row at the back.

        A picture that would be more than `tiles` across is shrunk to that.
        """
        picture = Heightmap(path, limits)
        levels = picture.levels(None if tiles is None else max(tiles, 1))
        if min(levels.shape) < 2:
            cause = "the picture is too small to hold a tile"
            raise MapError(Place(picture.path), cause, "Use at least 2x2 pixels.")
        return cls(low + (high - low) * levels[::-1], limits=limits)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {self.size[0]}x{self.size[1]} tiles>"

    @property
    def size(self) -> Size:
        """Its size in tiles, along x and z."""
        depth, width = self._altitudes.shape
        return width - 1, depth - 1

    @property
    def altitudes(self) -> Floats:
        """The altitudes of the corners, `[z, x]`, read-only."""
        return _read_only(self._altitudes)

    @property
    def shapes(self) -> NDArray[np.uint8]:
        """The tiles' shapes, `[z, x]`, read-only: 0 for flat, else see `SHAPE_NAMES`."""
        return _read_only(self._shapes[:-1, :-1])

    @property
    def objects(self) -> tuple[Piece, ...]:
        """The objects on it, by rising slot. Only a `Landscape` has any."""
        return ()

    def __getitem__(self, corner: Cell) -> float:
        """The altitude of the corner `(x, z)`."""
        x, z = self._index(*corner, "corner")
        return float(self._altitudes[z, x])

    def __setitem__(self, corner: Cell, altitude: float) -> None:
        """Set the altitude of the corner `(x, z)`."""
        self._write(self._index(*corner, "corner"), np.full((1, 1), altitude, float))

    def flatten(self, x: int, z: int, altitude: float) -> None:
        """Put all four corners of a tile at one altitude."""
        self._write(self._index(x, z), np.full((2, 2), altitude, float))

    @contextmanager
    def edit(self) -> Iterator[Floats]:
        """A copy of the altitudes to change. It takes effect, whole or not at all, at the end."""
        draft = self._altitudes.copy()
        yield draft
        self._write((0, 0), draft)

    def is_flat(self, x: int, z: int) -> bool:
        """Whether a tile's four corners are level."""
        x, z = self._index(x, z)
        return bool(self._shapes[z, x] == FLAT)

    @overload
    def altitude_at(self, x: Number, z: Number) -> float: ...
    @overload
    def altitude_at(self, x: ArrayLike, z: ArrayLike) -> Floats: ...
    def altitude_at(self, x: ArrayLike, z: ArrayLike) -> float | Floats:
        """The altitude of the surface as it is drawn, at one point or arrays of them."""
        xs, zs = np.broadcast_arrays(np.asarray(x, float), np.asarray(z, float))
        width, depth = self.size
        outside = ~((xs >= 0) & (xs <= width) & (zs >= 0) & (zs <= depth))
        if outside.any():
            cause = f"the point ({xs[outside][0]:g}, {zs[outside][0]:g}) is not over the field"
            raise MapError(NOWHERE, cause, f"Keep x from 0 to {width} and z from 0 to {depth}.")
        found = surface_at(self._altitudes, xs, zs)
        return found if found.ndim else float(found)

    def eye_at(self, x: int, z: int, height: float = EYE_HEIGHT) -> Point3:
        """The point `height` above where one would stand on a tile."""
        x, z = self._index(x, z)
        return (
            x + 0.5,
            float(self._footing(range(x, x + 1), range(z, z + 1))[0, 0]) + height,
            z + 0.5,
        )

    def line_of_sight(self, start: Point3, end: Point3, *, objects: bool = True) -> bool:
        """Whether nothing lies between two points. An object round either one hides nothing."""
        return bool(np.isinf(self._trace(as_point(start), as_point(end), objects)["along"]))

    def visible_from(
        self,
        x: int,
        z: int,
        *,
        height: float = EYE_HEIGHT,
        radius: float = math.inf,
        objects: bool = True,
    ) -> Mask:
        """The `[z, x]` mask of tiles whose middles can be seen by one who stands on a tile."""
        eye = as_point(self.eye_at(x, z, height))
        reach = int(min(max(radius, 0), sum(self.size)))
        columns, rows = (
            range(max(at - reach, 0), min(at + reach + 1, side))
            for at, side in zip((x, z), self.size, strict=True)
        )
        seen, step = np.zeros(self.shapes.shape, bool), max(_RAYS_AT_ONCE // len(columns), 1)
        for band in (rows[first : first + step] for first in range(0, len(rows), step)):
            xs, zs = np.meshgrid(columns, band)
            near = np.hypot(xs - x, zs - z) <= radius
            middles = np.dstack([xs + 0.5, self._footing(columns, band) + _SKIM, zs + 0.5])
            # From the tile, since what hides it is most often close to it.
            seen[zs[near], xs[near]] = np.isinf(self._trace(middles[near], eye, objects)["along"])
        return seen

    def cast(self, origin: Point3, direction: Point3, *, objects: bool = True) -> Hit | None:
        """What a ray meets first."""
        start, heading = as_point(origin), as_point(direction)
        if not heading.any():
            raise MapError(NOWHERE, "the direction is (0, 0, 0)", "Give one with a length.")
        reach = math.hypot(*start) + sum(self.size) + 2 * MAX_ALTITUDE  # Past everything.
        step = heading / math.hypot(*heading) * reach
        along, x, z, solid = self._trace(start, start + step, objects).item()
        if math.isinf(along):
            return None
        piece = self.objects[solid] if solid >= 0 else None
        point = tuple((start + along * step).tolist())
        return Hit(piece.tile if piece else (x, z), point, along * reach, piece)

    def _known_altitudes(self) -> Floats:
        """As `altitudes`, but an error if there is one that is not known."""
        return self.altitudes

    def _triangles(self) -> Solids:
        """The objects' triangles, in the order of `objects`."""
        return NO_SOLIDS

    def _trace(self, starts: Floats, ends: Floats, objects: bool) -> Records:
        return trace(
            self._known_altitudes(), self._triangles() if objects else NO_SOLIDS, starts, ends
        )

    def _footing(self, columns: range, rows: range) -> Floats:
        """The altitude at which one stands in the middle of each of these tiles."""
        xs, zs = np.meshgrid(columns, rows)
        return surface_at(self._known_altitudes(), xs + 0.5, zs + 0.5)

    def _index(self, x: int, z: int, what: str = "tile") -> Cell:
        width, depth = (side + (what == "corner") for side in self.size)
        try:
            if 0 <= operator.index(x) < width and 0 <= operator.index(z) < depth:
                return int(x), int(z)
        except TypeError:
            pass
        remedy = f"Use whole numbers from (0, 0) to ({width - 1}, {depth - 1})."
        raise MapError(tile_place(x, z), f"there is no such {what}", remedy)

    def _write(self, corner: Cell, patch: Floats) -> None:
        """The one door for edits: `patch` goes at `corner`, and the tiles it touches follow."""
        left, front = max(corner[0] - 1, 0), max(corner[1] - 1, 0)
        area = np.s_[front : corner[1] + len(patch) + 1, left : corner[0] + patch.shape[1] + 1]
        old = self._altitudes[area]
        new = old.copy()
        new[corner[1] - front :, corner[0] - left :][: len(patch), : patch.shape[1]] = patch
        moved = (new != old) & ~(np.isnan(new) & np.isnan(old))
        _check_altitudes(np.where(moved, new, 0), (left, front))
        touched = np.logical_or.reduce(corners_of(moved))
        self._check_edit((left, front), touched)
        old[:] = new
        self._shapes[area][:-1, :-1][touched] = shapes_of(new)[touched]
        self.revision += 1

    def _check_edit(self, first: Cell, touched: Mask) -> None:
        """A chance to refuse an edit to the tiles in a mask that starts at tile `first`."""


def as_point(point: Point3) -> Floats:
    try:
        array = np.asarray(point, float)
        if array.shape == (3,) and np.isfinite(array).all():
            return array
    except (TypeError, ValueError):
        pass
    raise MapError(NOWHERE, f"{quoted(point)} is not a point", "Give (x, y, z), with y upwards.")


def _check_altitudes(altitudes: Floats, first: Cell) -> None:
    wrong = ~(np.abs(altitudes) <= MAX_ALTITUDE)
    if wrong.any():
        z, x = divmod(int(wrong.argmax()), wrong.shape[1])
        cause = f"{altitudes[z, x]:g} is not a possible altitude"
        remedy = f"Use numbers from {-MAX_ALTITUDE:,} to {MAX_ALTITUDE:,}."
        raise MapError(tile_place(first[0] + x, first[1] + z), cause, remedy)


def _read_only(array: NDArray[Any]) -> NDArray[Any]:
    view = array.view()
    view.flags.writeable = False
    return view
