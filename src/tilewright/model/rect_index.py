"""A spatial hash of rectangles of any size."""

from collections.abc import Hashable, Iterable, Iterator
from typing import Generic, TypeVar

from tilewright.model.values import Cell, Rect

_Item = TypeVar("_Item", bound=Hashable)


class RectIndex(Generic[_Item]):
    """Finds the items whose rectangles meet an area, at a cost that follows how many do.

    There is a grid for each power of two. An item is in the finest whose squares are larger than
    itself, by its top left corner, so it reaches at most one square further right and down.
    """

    def __init__(self, items: Iterable[tuple[_Item, Rect]] = ()) -> None:
        self.rects: dict[_Item, Rect] = {}
        self._grids: dict[int, dict[Cell, list[_Item]]] = {}
        self._bounds: Rect | None = None
        for item, rect in items:
            self.put(item, rect)

    @property
    def bounds(self) -> Rect:
        """The box round every item. There must be one."""
        if self._bounds is None:
            self._bounds = Rect.around(self.rects.values())
        return self._bounds

    def put(self, item: _Item, rect: Rect) -> None:
        """Add an item, or move it."""
        if self.rects.get(item) == rect:
            return
        self.discard(item)
        self.rects[item] = rect
        bits, square = _slot_of(rect)
        self._grids.setdefault(bits, {}).setdefault(square, []).append(item)
        if self._bounds is not None:
            self._bounds = Rect.around([self._bounds, rect])

    def discard(self, item: _Item) -> None:
        if (rect := self.rects.pop(item, None)) is None:
            return
        bits, square = _slot_of(rect)
        self._grids[bits][square].remove(item)
        if not self._grids[bits][square]:
            del self._grids[bits][square]
        if self._bounds is not None and not self._bounds.contains(rect.grown(1, 1)):
            self._bounds = None

    def meeting(self, area: Rect) -> Iterator[_Item]:
        """The items that overlap an area, in no set order."""
        left, top, right, bottom = area.edges
        for bits, grid in self._grids.items():
            columns = range((left >> bits) - 1, (right >> bits) + 1)
            rows = range((top >> bits) - 1, (bottom >> bits) + 1)
            is_small = (columns.stop - columns.start) * (rows.stop - rows.start) < len(grid)
            for square in ((x, y) for y in rows for x in columns) if is_small else grid:
                for item in grid.get(square, ()):
                    x, y, width, height = self.rects[item]
                    if x < right and y < bottom and x + width > left and y + height > top:
                        yield item


def _slot_of(rect: Rect) -> tuple[int, Cell]:
    bits = max(rect.size).bit_length()
    return bits, (rect.x >> bits, rect.y >> bits)
