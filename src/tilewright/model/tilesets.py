"""The tilesets of one map, and the map-wide ids that its cells hold."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from typing import Any

from tilewright.model.cells import FLIP_DIAGONAL, FLIP_X, FLIP_Y, ID_MASK, ROTATE_120
from tilewright.model.changes import Change, Changes
from tilewright.model.tiles import Tile, Tileset, TilesetChanged
from tilewright.model.values import Integer

_FLAGS = (FLIP_X, FLIP_Y, FLIP_DIAGONAL, ROTATE_120)


class Tilesets:
    """The tilesets of a map, by name or position. Each takes up the ids from its `first_id`."""

    def __init__(self, changes: Changes | None = None) -> None:
        self._changes: Changes = changes or Changes()
        self._followed: dict[Tileset, None] = {}
        self._firsts: list[int] = []
        self._sets: list[Tileset] = []
        self._first_of: dict[Tileset, int] = {}
        self._cell_of: dict[tuple[object, ...], int] = {}
        self._highest_used = 0

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_cell_of": {}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        for tileset in self._followed:
            tileset._changes.subscribe(self._forward)

    def __len__(self) -> int:
        return len(self._sets)

    def __iter__(self) -> Iterator[Tileset]:
        return iter(self._sets)

    def __contains__(self, key: object) -> bool:
        return any(key is tileset or key == tileset.name for tileset in self._sets)

    def __getitem__(self, key: int | str) -> Tileset:
        """A tileset by name or position."""
        if not isinstance(key, str):
            return self._sets[key]
        for tileset in self._sets:
            if tileset.name == key:
                return tileset
        raise KeyError(f"no tileset is named {key!r}; there are {[s.name for s in self._sets]}")

    def __repr__(self) -> str:
        return f"Tilesets({self._sets})"

    def numbered(self) -> list[tuple[int, Tileset]]:
        """Each tileset with its first id, in order."""
        return list(zip(self._firsts, self._sets, strict=True))

    def add(self, tileset: Tileset, first_id: int | None = None) -> int:
        """Give a tileset ids, by default after all others, and return the first."""
        if first_id is None:
            end = self._firsts[-1] + max(self._sets[-1]._id_span, 1) if self._sets else 1
            first_id = max(end, self._highest_used + 1)
        at = bisect_right(self._firsts, first_id)
        self._firsts.insert(at, first_id)
        self._sets.insert(at, tileset)
        self._first_of[tileset] = first_id
        self._cell_of.clear()
        self._follow(tileset)
        self._changes.send(TilesetChanged(tileset, "map"))
        return first_id

    def _follow(self, tileset: Tileset) -> None:
        """Have the map tell of a tileset's changes, even if only an object uses it."""
        if tileset not in self._followed:
            self._followed[tileset] = None
            tileset._changes.subscribe(self._forward)

    def _remove(self, tileset: Tileset) -> None:
        """Its ids are never given out again. No cell may hold one."""
        while tileset in self._sets:
            at = self._sets.index(tileset)
            self._highest_used = max(self._highest_used, self._firsts[at])
            del self._sets[at], self._firsts[at]
        self._first_of.pop(tileset, None)
        self._cell_of.clear()
        self._changes.send(TilesetChanged(tileset, "map"))

    def _forward(self, change: Change) -> None:
        self._changes.send(change)

    def first_id(self, tileset: Tileset) -> int:
        """The map-wide id of a tileset's tile 0. A tileset that is new to the map is added."""
        return self._first_of.get(tileset) or self.add(tileset)

    def tile(self, cell: Integer) -> Tile | None:
        """The tile that a raw cell value stands for. Raises `LookupError` if there is none."""
        value = int(cell)
        if not (map_id := value & ID_MASK):
            return None
        return Tile(*self._claim(map_id), *[bool(value & flag) for flag in _FLAGS])

    def _claim(self, map_id: int) -> tuple[Tileset, int]:
        """The tileset and the id there of a map-wide id, which from now on counts as in use."""
        at = bisect_right(self._firsts, map_id) - 1
        if at < 0 or map_id - self._firsts[at] not in self._sets[at]:
            raise LookupError(f"no tileset has tile id {map_id}")
        self._highest_used = max(self._highest_used, map_id)
        return self._sets[at], int(map_id - self._firsts[at])

    def _claim_range(self, first: int, last: int) -> bool:
        """`_claim` every id from one to another, if they are all of one sheet."""
        at = bisect_right(self._firsts, first) - 1
        if at < 0 or at != bisect_right(self._firsts, last) - 1:
            return False
        if self._sets[at].image is None or last - self._firsts[at] >= len(self._sets[at]):
            return False
        self._highest_used = max(self._highest_used, last)
        return True

    def described(self, cells: Iterable[int]) -> set[int]:
        """Those of some raw values whose tile has an entry in its tileset's table."""
        ids = {first + key for first, tileset in self.numbered() for key in tileset.tiles}
        return {cell for cell in cells if cell & ID_MASK in ids}

    def cell(self, tile: Tile | None) -> int:
        """The raw cell value for a tile, as `layer.edit()` wants it."""
        if tile is None:
            return 0
        if not isinstance(tile, Tile):
            raise TypeError(f"a cell holds a Tile, such as tileset[7], or None; not {tile!r}")
        # Its fields, since a dataclass's own hash and comparison are calls to Python.
        key = tile.tileset, tile.id, tile.flip_x, tile.flip_y, tile.flip_diagonal, tile.rotate_120
        if (known := self._cell_of.get(key)) is None:
            known = self._cell_of[key] = self._work_out_cell(tile)
        return known

    def _work_out_cell(self, tile: Tile) -> int:
        map_id = self.first_id(tile.tileset) + tile.tileset[tile.id].id
        at = bisect_right(self._firsts, map_id) - 1
        if self._sets[at] is not tile.tileset:  # It has grown into the next tileset's ids.
            map_id = self.add(tile.tileset) + tile.id
        self._highest_used = max(self._highest_used, map_id)
        flips = (tile.flip_x, tile.flip_y, tile.flip_diagonal, tile.rotate_120)
        return map_id | sum(flag for flag, on in zip(_FLAGS, flips, strict=True) if on)
