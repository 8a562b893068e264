"""The stamps of a layer's loose tiles, patched when a few of those change."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tilewright.draw.painters import coverage
from tilewright.kernel.compose import STAMP, Stamps
from tilewright.model.loose_tiles import PLACED, LooseStore, PlacedTile, PlacedTiles

_MOST_PATCHED = 256  # Tiles. Making every stamp again is quicker than splicing in more.


class LooseStamps:
    """`stamp_of` gives the stamp of a raw value at the origin, and is told if it is unfaded."""

    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        """Make them all anew next time, as when a tile's picture has changed."""
        self._made_from: tuple[LooseStore, float] | None = None
        self._version = 0
        self._at_origin: dict[int, Stamps] = {}
        self._orders, self._stamps = np.zeros(0, np.int64), np.zeros(0, STAMP)

    def of(
        self, store: LooseStore, opacity: float, stamp_of: Callable[[int, bool], Stamps]
    ) -> Stamps:
        """In drawing order. An array that has been given out is never changed."""

        def stamps_of(tiles: PlacedTiles) -> Stamps:
            keys = tiles["cell"].astype(np.int64) << 1 | (tiles["opacity"] == 1)
            kinds, kind_of = np.unique(keys, return_inverse=True)
            at_origin = np.zeros(len(kinds), STAMP)
            for index, key in enumerate(kinds.tolist()):
                if key not in self._at_origin:
                    self._at_origin[key] = stamp_of(key >> 1, bool(key & 1))
                at_origin[index] = self._at_origin[key]
            stamps = at_origin.take(kind_of)
            stamps["opacity"] = coverage(opacity * tiles["opacity"])
            stamps["x"] += tiles["x"]
            stamps["y"] += tiles["y"]
            return stamps

        changes = (
            store.changes_since(self._version) if self._made_from == (store, opacity) else None
        )
        self._made_from = None  # Until it is done, since a tile's picture may be missing.
        if changes is None or not self._patch(*changes, stamps_of):
            self._orders, self._stamps = store.placed["order"].copy(), stamps_of(store.placed)
        self._made_from, self._version = (store, opacity), store.version
        return self._stamps

    def _patch(
        self,
        removed: Sequence[PlacedTile],
        added: Sequence[PlacedTile],
        stamps_of: Callable[[PlacedTiles], Stamps],
    ) -> bool:
        if len(removed) + len(added) > _MOST_PATCHED:
            return False
        orders, new = self._orders, np.array(sorted(added), PLACED)
        going = [tile[0] for tile in removed]
        gone = orders.searchsorted(going)
        if (orders.searchsorted(going, "right") != gone + 1).any():  # The game has reordered them.
            return False
        if len(gone) or len(new):
            places = orders.searchsorted(new["order"]).tolist()
            self._stamps = _spliced(self._stamps, gone.tolist(), places, stamps_of(new))
            self._orders = _spliced(orders, gone.tolist(), places, new["order"].copy())
        return True


def _spliced(
    old: NDArray[Any], gone: list[int], places: list[int], new: NDArray[Any]
) -> NDArray[Any]:
    """Without the items at some indices, and with new ones before others. It copies once."""
    size = old.itemsize
    old_bytes, new_bytes = old.view(np.uint8), new.view(np.uint8)
    steps = [(at, False, index) for index, at in enumerate(places)] + [(at, True, 0) for at in gone]
    pieces, start = [], 0
    for at, is_gone, index in sorted(steps):
        pieces.append(old_bytes[start * size : at * size])
        if not is_gone:
            pieces.append(new_bytes[index * size : (index + 1) * size])
        start = at + is_gone
    return np.concatenate([*pieces, old_bytes[start * size :]]).view(old.dtype)
