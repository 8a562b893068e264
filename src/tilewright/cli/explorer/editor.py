"""A landscape being looked at and changed, apart from any window."""

from tilewright.cli.explorer.inspector import describe_tile, table_of
from tilewright.errors import MapError
from tilewright.model.values import Cell
from tilewright.terrain import Kind, Landscape, TerrainView
from tilewright.terrain.pieces import tile_place
from tilewright.terrain.table import HIGHEST, LOWEST

# Red, green, blue and strength.
_ALLOWED, _REFUSED = (255, 236, 90, 150), (110, 150, 255, 125)
_UNSEEN, _WATCHER = (14, 12, 44, 165), (255, 70, 60, 170)
_SIGHT_RADIUS = 200  # Tiles; on a very large field, more would stall the window.


class LandscapeEditor:
    """A landscape, with the edits that the explorer can make to it."""

    def __init__(self, land: Landscape, name: str) -> None:
        self.land, self.name, self.view = land, name, TerrainView(land)
        self.watcher: Cell | None = None
        """The tile whose sight is shown."""
        self._has_table = table_of(land) is not None
        self._sight_of: object = None
        self._under_pointer: tuple[Cell, list[int]] | None = None

    def describe(self, tile: Cell) -> list[str]:
        return describe_tile(self.land, self.land.to_bytes() if self._has_table else None, *tile)

    def lift(self, tile: Cell, step: int) -> None:
        """Level a tile, one step above its lowest corner or below its highest."""
        x, z = tile
        corners = self.land.altitudes[z : z + 2, x : x + 2]
        altitude = float(corners.min() if step > 0 else corners.max()) + step
        if self._has_table and not LOWEST <= altitude <= HIGHEST:
            cause = f"the game's altitudes run from {LOWEST} to {HIGHEST}"
            raise MapError(tile_place(x, z), cause, "")
        self.land.flatten(x, z, altitude)

    def mark(self, pointed: Cell | None, kind: Kind) -> None:
        """Darken what the watcher cannot see, and light the tile under the pointer."""
        marks = self.view.marks
        if self._under_pointer:
            tile, mark = self._under_pointer
            marks[tile[::-1]], self._under_pointer = mark, None
        if self._sight_of != (sight_of := self.watcher and (self.watcher, self.land.revision)):
            self._sight_of, marks[:] = sight_of, 0
            if self.watcher:
                marks[~self.land.visible_from(*self.watcher, radius=_SIGHT_RADIUS)] = _UNSEEN
                marks[self.watcher[::-1]] = _WATCHER
        if pointed:
            self._under_pointer = pointed, marks[pointed[::-1]].tolist()
            *colour, strength = _REFUSED if self.land.refusal(kind, *pointed) else _ALLOWED
            # Fainter on objects, which would otherwise lose their own colours.
            marks[pointed[::-1]] = *colour, strength // (3 if self.land.stack(*pointed) else 1)
