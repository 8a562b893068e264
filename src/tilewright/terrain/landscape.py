"""A height field with objects on it."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from numbers import Integral
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from tilewright.errors import NOWHERE, MapError, Place, quoted
from tilewright.formats.files import Files, StrPath, absolute
from tilewright.kernel.terrain import Floats, Solids
from tilewright.limits import Limits
from tilewright.model.values import Cell
from tilewright.terrain.field import USUAL_LIMITS, HeightField, Mask
from tilewright.terrain.generator import LANDSCAPES, Populator, secret_code, terrain_stages
from tilewright.terrain.models import solids_of
from tilewright.terrain.pieces import PLATFORMS, Kind, Piece, PlacementError, Stacks, tile_place
from tilewright.terrain.rng import SentinelRandom
from tilewright.terrain.slopes import SHAPE_NAMES, shapes_of
from tilewright.terrain.table import SentinelTable, cells_where

_GIVE_THE_LIST = "Read the table with objects=..., or use bare() for the ground alone."


class Landscape(HeightField):
    """Ground of any size on which objects stack by The Sentinel's rules."""

    def __init__(self, altitudes: ArrayLike, *, limits: Limits = USUAL_LIMITS) -> None:
        super().__init__(altitudes, limits=limits)
        self.number: int | None = None
        """Its number from 0 to 9999, if it was generated."""
        self.secret_code: str | None = None
        """The BBC Micro's eight digits, if it was generated with its objects."""
        self._stacks, self._rng = Stacks(), SentinelRandom(0)
        self._unlisted: Mapping[Cell, int] = {}  # Top slots in a table read without its objects.
        self._solids: tuple[int, Solids] | None = None

    @classmethod
    def generate(cls, number: int, objects: bool = True) -> Self:
        """Landscape 0 to 9999 as the game makes it, with or without enemies, player and trees."""
        if not isinstance(number, Integral) or not 0 <= number < LANDSCAPES:
            remedy = f"Give a whole number from 0 to {LANDSCAPES - 1}."
            raise MapError(NOWHERE, f"there is no landscape {quoted(number)}", remedy)
        number = int(number)
        rng = SentinelRandom(number)
        *_, altitudes = terrain_stages(number, rng)
        landscape = cls(altitudes)
        landscape.number, landscape._rng = number, rng
        if objects:
            landscape._stacks = Populator(number, rng, altitudes).populate()
            landscape.secret_code = secret_code(rng)
        return landscape

    @classmethod
    def from_bytes(cls, data: bytes, objects: Iterable[Piece] | None = None) -> Self:
        """Read the game's table. Without its `objects`, see `unknown_altitudes`."""
        return cls._from_table(data, objects, NOWHERE)

    @classmethod
    def load(cls, path: StrPath, objects: Iterable[Piece] | None = None) -> Self:
        """As `from_bytes`, from a file."""
        file = absolute(path)
        return cls._from_table(Files(USUAL_LIMITS).read(file, "table"), objects, Place(file))

    @classmethod
    def _from_table(cls, data: bytes, objects: Iterable[Piece] | None, place: Place) -> Self:
        table = SentinelTable.read(data, place)
        landscape = cls(np.zeros_like(table.altitudes))
        if objects is None:
            landscape._unlisted = table.tops
        else:
            landscape._stacks = table.restack(objects, place)
        landscape._altitudes, landscape._shapes = table.altitudes, table.shapes
        return landscape

    def to_bytes(self) -> bytes:
        """The game's 1024-byte table. It names only the top object on each tile."""
        return SentinelTable(
            self._altitudes, self._shapes, self._unlisted or self._stacks.tops
        ).to_bytes()

    @property
    def unknown_altitudes(self) -> list[Cell]:
        """Corners whose byte names an object that was not given. Their altitudes are NaN."""
        return list(self._unlisted)

    @property
    def wrong_shapes(self) -> list[Cell]:
        """Tiles to which the table that was read gave a shape that their corners contradict."""
        return cells_where((self.shapes != shapes_of(self._altitudes)) & ~self._unsure_tiles())

    def bare(self) -> Self:
        """A copy with no objects.

        Only a flat tile holds one, so an unknown altitude is that of its tile's other corners.
        """
        altitudes = self._altitudes.copy()
        for x, z in sorted(self._unlisted, reverse=True):  # Those corners are settled first.
            others = altitudes[z : z + 2, x : x + 2].ravel()[1:]
            if len(others) < 3 or (others != others[0]).any():
                cause = "the altitude cannot be worked out: its object is not on a flat tile"
                raise MapError(tile_place(x, z), cause, "Correct the table.")
            altitudes[z, x] = others[0]
        copy = type(self)(altitudes, limits=self.limits)
        copy.number = self.number
        return copy

    @property
    def objects(self) -> tuple[Piece, ...]:
        return tuple(piece for _, piece in sorted(self._stacks.pieces.items()))

    @property
    def enemies(self) -> list[Piece]:
        """The Sentinel, then its sentries."""
        return [piece for piece in self.objects if piece.kind in (Kind.SENTINEL, Kind.SENTRY)]

    @property
    def player(self) -> Piece | None:
        """The robot in the highest slot, which in a new landscape is the only one."""
        return next((piece for piece in self.objects[::-1] if piece.kind is Kind.ROBOT), None)

    def stack(self, x: int, z: int) -> list[Piece]:
        """The objects on a tile, top first."""
        tile = self._index(x, z)
        if tile in self._unlisted:
            cause = f"the table says only that object {self._unlisted[tile]} is on top"
            raise MapError(tile_place(*tile), cause, _GIVE_THE_LIST)
        return self._stacks.stack(tile)

    def place(self, kind: int | str, x: int, z: int, *, yaw: int | None = None) -> Piece:
        """Put an object on top of a tile, or raise `PlacementError` and change nothing."""
        piece = self._fitted(Kind.of(kind), x, z)
        chosen = None if yaw is None else int(yaw) % 256
        drawn = self._rng.yaw()  # Even if it goes unused, as in the game.
        self.revision += 1
        return self._stacks.put(replace(piece, yaw=drawn if chosen is None else chosen))

    def refusal(self, kind: int | str, x: int, z: int) -> str | None:
        """Why `place` would refuse, or None if it would not."""
        try:
            self._fitted(Kind.of(kind), x, z)
        except PlacementError as error:
            return error.cause
        return None

    def remove(self, x: int, z: int) -> Piece:
        """Take the top object off a tile."""
        piece = self._stacks.take(self._playable(x, z))
        self.revision += 1
        return piece

    def face(self, slot: int, yaw: int) -> Piece:
        """Turn the object in a slot to a yaw."""
        if slot not in self._stacks.pieces:
            raise MapError(NOWHERE, f"slot {quoted(slot)} is empty", "Use one from `objects`.")
        self._stacks.pieces[slot] = piece = replace(self._stacks.pieces[slot], yaw=int(yaw) % 256)
        self.revision += 1
        return piece

    def _known_altitudes(self) -> Floats:
        for tile in self._unlisted:
            cause = f"objects hide this altitude ({len(self._unlisted)} in all)"
            raise MapError(tile_place(*tile), cause, _GIVE_THE_LIST)
        return self.altitudes

    def _triangles(self) -> Solids:
        if self._solids is None or self._solids[0] != self.revision:
            self._solids = self.revision, solids_of(self.objects)
        return self._solids[1]

    def _playable(self, x: int, z: int) -> Cell:
        try:
            tile = self._index(x, z)
        except MapError as error:
            raise PlacementError(*error.args) from None
        if self._unlisted:
            cause = "the table does not say what its objects are, or which slots are free"
            raise PlacementError(tile_place(*tile), cause, _GIVE_THE_LIST)
        return tile

    def _fitted(self, kind: Kind, x: int, z: int) -> Piece:
        x, z = self._playable(x, z)
        corners = self._altitudes[z : z + 2, x : x + 2]
        if shape := shapes_of(corners)[0, 0] or self._shapes[z, x]:
            cause = f"the tile is not flat ({SHAPE_NAMES[shape]})"
            raise PlacementError(tile_place(x, z), cause, "Objects stand only on flat tiles.")
        return self._stacks.fitted(kind, (x, z), self[x, z])

    def _footing(self, columns: range, rows: range) -> Floats:
        """On boulders and towers, and in place of anything else."""
        footing = super()._footing(columns, rows)
        for (x, z), slot in self._stacks.tops.items():
            if x in columns and z in rows:
                top = self._stacks.pieces[slot]
                footing[z - rows.start, x - columns.start] = top.altitude + PLATFORMS.get(
                    top.kind, 0
                )
        return footing

    def _unsure_tiles(self) -> Mask:
        unsure = np.zeros(self.shapes.shape, bool)
        for x, z in self._unlisted:
            unsure[max(z - 1, 0) : z + 1, max(x - 1, 0) : x + 1] = True
        return unsure

    def _check_edit(self, first: Cell, touched: Mask) -> None:
        def is_touched(x: int, z: int) -> bool:
            row, column = z - first[1], x - first[0]
            return (
                0 <= row < len(touched) and 0 <= column < touched.shape[1] and touched[row, column]
            )

        for tile in self._stacks.tops:
            if is_touched(*tile):
                cause = "the ground cannot move under an object"
                raise PlacementError(tile_place(*tile), cause, "Remove the object first.")
        for tile in cells_where(self._unsure_tiles()) if self._unlisted else ():
            if is_touched(*tile):
                cause = "the tile has a corner of unknown altitude"
                raise PlacementError(tile_place(*tile), cause, _GIVE_THE_LIST)
