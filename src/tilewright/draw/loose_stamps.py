"""The stamps of the loose tiles round a view, patched when a few of those change."""

from collections.abc import Callable
from typing import Any
from weakref import WeakMethod

import numpy as np
from numpy.typing import NDArray

from tilewright.draw.painters import coverage
from tilewright.kernel.compose import STAMP, Stamps
from tilewright.model.loose_tiles import PLACED, LooseStore, PlacedTile, PlacedTiles
from tilewright.model.values import Rect

_MOST_PATCHED = 256  # Tiles. Making every stamp again is quicker than splicing in more.
_FEW = 2048  # Tiles. So few are all held, since passing over them costs a frame next to nothing.
_SPARE = 256  # Pixels held beyond the view, so that the stamps last for some frames.
_LEAST_SAVING = 4  # A window on more than this part of a layer is not worth moving.


class LooseStamps:
    """The method `stamp_of` gives a raw value's stamp at the origin, told if it is unfaded."""

    def __init__(self, stamp_of: Callable[[int, bool], Stamps]) -> None:
        # A cycle with the painter would hold a far room's map until a full collection.
        self._stamp_of = WeakMethod(stamp_of)
        self._view: Rect | None = None  # With some to spare. `None` is everywhere.
        self.forget()

    def forget(self) -> None:
        """Make them all anew next time, as when a tile's picture has changed."""
        self._made_from: tuple[LooseStore, float, Rect | None] | None = None
        self._version = 0
        self._at_origin: dict[tuple[int, bool], Stamps] = {}
        self._bounds, self._bounded = Rect(0, 0, 1, 1), set[int]()
        self._orders, self._stamps = np.zeros(0, np.int64), np.zeros(0, STAMP)
        self.tiles: PlacedTiles = np.zeros(0, PLACED)
        """The tile of each stamp that `of` last gave."""

    @staticmethod
    def are_many(store: LooseStore) -> bool:
        """Whether `move_to` is worth calling."""
        return len(store) > _FEW

    def move_to(self, seen: Rect, whole: Rect) -> bool:
        """Hold the tiles that reach into part of a layer. Returns whether that changes `of`."""
        before, view = self._view, seen.grown(_SPARE, _SPARE)
        if view.w * view.h * _LEAST_SAVING > whole.w * whole.h:
            self._view = None
        elif before is None or not before.contains(seen):
            self._view = view
        return self._view != before

    def of(self, store: LooseStore, opacity: float) -> Stamps:
        """In drawing order. An array that has been given out is never changed."""
        anchors = self._anchors_in_view(store)
        is_same = self._made_from == (store, opacity, anchors)
        changes = store.changes_since(self._version) if is_same else None
        self._made_from = None  # Until it is done, since a tile's picture may be missing.
        if changes is None or not self._patch(*changes, anchors, opacity):
            self.tiles = store.placed if anchors is None else store.within(anchors)
            self._orders = self.tiles["order"].copy()
            self._stamps = self._stamps_of(self.tiles, opacity)
        self._made_from, self._version = (store, opacity, anchors), store.version
        return self._stamps

    def _anchors_in_view(self, store: LooseStore) -> Rect | None:
        """Where a tile may stand, and still reach into the view."""
        if (view := self._view) is None or not self.are_many(store):
            return None
        for value in store.values - self._bounded:
            stamp = self._stamp_at_origin(value, True)
            box = Rect(*(int(stamp[each]) for each in ("x", "y", "width", "height")))
            self._bounds = self._bounds.union(box)
            self._bounded.add(value)
        left, top, right, bottom = self._bounds.edges
        return Rect.from_edges(
            view.left - right, view.top - bottom, view.right - left, view.bottom - top
        )

    def _stamp_at_origin(self, value: int, is_unfaded: bool) -> Stamps:
        if (value, is_unfaded) not in self._at_origin:
            stamp_of = self._stamp_of()
            assert stamp_of is not None
            self._at_origin[value, is_unfaded] = stamp_of(value, is_unfaded)
        return self._at_origin[value, is_unfaded]

    def _stamps_of(self, tiles: PlacedTiles, opacity: float) -> Stamps:
        keys = tiles["cell"].astype(np.int64) << 1 | (tiles["opacity"] == 1)
        kinds, kind_of = np.unique(keys, return_inverse=True)
        at_origin = np.zeros(len(kinds), STAMP)
        for index, key in enumerate(kinds.tolist()):
            at_origin[index] = self._stamp_at_origin(key >> 1, bool(key & 1))
        stamps = at_origin.take(kind_of)
        stamps["opacity"] = coverage(opacity * tiles["opacity"])
        stamps["x"] += tiles["x"]
        stamps["y"] += tiles["y"]
        return stamps

    def _patch(
        self,
        removed: list[PlacedTile],
        added: list[PlacedTile],
        anchors: Rect | None,
        opacity: float,
    ) -> bool:
        removed, added = _within(removed, anchors), _within(added, anchors)
        if len(removed) + len(added) > _MOST_PATCHED:
            return False
        orders, new = self._orders, np.array(sorted(added), PLACED)
        going = [tile[0] for tile in removed]
        gone = orders.searchsorted(going)
        if (orders.searchsorted(going, "right") != gone + 1).any():  # The game has reordered them.
            return False
        if len(gone) or len(new):
            at = gone.tolist(), orders.searchsorted(new["order"]).tolist()
            self._stamps = _spliced(self._stamps, *at, self._stamps_of(new, opacity))
            self._orders = _spliced(orders, *at, new["order"].copy())
            self.tiles = _spliced(self.tiles, *at, new)
        return True


def _within(tiles: list[PlacedTile], anchors: Rect | None) -> list[PlacedTile]:
    if anchors is None:
        return tiles
    left, top, right, bottom = anchors.edges
    return [each for each in tiles if left <= each[1] < right and top <= each[2] < bottom]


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
