"""One order from back to front, for sprites and the contents of any number of sorted layers."""

import numpy as np
from numpy.typing import NDArray

from tilewright.draw.layer_order import SortedLayer
from tilewright.draw.painters import Floats
from tilewright.draw.sprites import SpriteBatch
from tilewright.draw.viewport import FAR, Viewport
from tilewright.kernel.atlas import Box
from tilewright.kernel.compose import STAMP, Pass, Stamps
from tilewright.kernel.sprites import sort_by_depth
from tilewright.model.values import Rect

_SPARE = 64  # World pixels listed round the view, so that the list lasts for some frames.


class DepthOrder:
    """Merges sorted layers into one list of stamps, and places sprites in it.

    Positions are world pixels from the first layer's origin.
    """

    def __init__(self, layers: tuple[SortedLayer, ...]) -> None:
        self.layers = layers
        self._painters = [each for layer in layers for each in (layer.painter, *layer.floors)]
        self._listed_for: object = None
        self._too_small = any(each.is_too_small_to_merge for each in self._painters)
        self._area: Rect | None = None  # `None` if everything is listed.

    def passes(self, sprites: SpriteBatch | None, clip: Box, viewport: Viewport) -> list[Pass]:
        """What to draw, once the painters are placed. `clip` is for the sprites."""
        first = self.layers[0].painter
        if self._too_small or (first.sorts_by_lines and len(self._painters) == 1):
            if sprites is not None:
                first.drawn.mix_in(sprites.sorted_rows(first.slots(*sprites.feet)), clip)
            return [layer.painter.drawn for layer in self.layers]

        x, y = first.drawn.x, first.drawn.y
        seen = Rect(-x, -y, *viewport.canvas.size)
        self._keep_listed(seen)
        stamps, rows = self._stamps, None
        if self._slants:
            stamps, rows = self._sort_with_slants(sprites, seen)
        elif sprites is not None:
            rows = sprites.rows_among(self._depths, y)
        if stamps is not self._passes[0].stamps:
            self._passes[0] = Pass(first.drawn.atlas, first.paint, stamps=stamps)
        for drawn, layer in zip(self._passes, self.layers, strict=True):
            own = layer.painter.drawn
            drawn.place(own.x, own.y, own.clip, own.phase)
        self._passes[0].mix_in(rows, clip)
        return self._passes[::-1]

    def _keep_listed(self, seen: Rect) -> None:
        x, y = self._painters[0].drawn.x, self._painters[0].drawn.y
        state = [(each.version, each.drawn.x - x, each.drawn.y - y) for each in self._painters]
        if state == self._listed_for and (not self._area or self._area.overlap(seen) == seen):
            return
        few = all(layer.painter.has_few_items for layer in self.layers)
        area, stamps, lines = seen.grown(FAR, FAR) if few else seen.grown(_SPARE, _SPARE), [], []
        for source, layer in enumerate(self.layers):
            dx, dy = layer.painter.drawn.x - x, layer.painter.drawn.y - y
            items = layer.items(area.moved(-dx, -dy))
            items.stamps["source"] = source
            left, top = items.stamps["x"] + float(dx), items.stamps["y"] + float(dy)
            boxes = left, top, left + items.stamps["width"], top + items.stamps["height"]
            stamps.append(items.stamps.view(np.uint8))  # Quicker to join than records.
            lines.append(np.column_stack([items.lines + np.array([dx, dy, dx, dy]), *boxes]))
        standing = np.concatenate(lines)
        order = np.argsort(standing[:, 1], kind="stable")
        self._stamps, self._standing = (
            np.concatenate(stamps).view(STAMP).take(order),
            standing[order],
        )
        self._depths: Floats = self._standing[:, 1].copy()
        self._slants = bool((self._depths != self._standing[:, 3]).any())
        # The others lend their atlas, paint and place to the stamps, which the first one holds.
        self._passes = [Pass(each.drawn.atlas, each.paint) for each, _, _ in self.layers]
        self._listed_for, self._area = state, None if few else area

    def _sort_with_slants(
        self, sprites: SpriteBatch | None, seen: Rect
    ) -> tuple[Stamps, NDArray[np.int32] | None]:
        """Whether a thing is behind a long wall depends on where it is, so each frame differs."""
        standing, count = self._standing, len(self._stamps)
        if sprites is None:
            return self._stamps.take(sort_by_depth(standing)), None
        standing = np.concatenate([standing, sprites.standing() + seen.topleft * 4])
        order = sort_by_depth(standing)
        is_sprite = order >= count
        rows = sprites.rows.take(order[is_sprite] - count, axis=0)
        rows[:, 3] = np.flatnonzero(is_sprite) - np.arange(len(rows))
        return self._stamps.take(order[~is_sprite]), rows
