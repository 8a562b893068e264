"""The order in which layers and sprites are drawn, for rooms that lie side by side."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable
from operator import attrgetter, itemgetter
from typing import TYPE_CHECKING

import numpy as np

from tilewright.draw.layer_order import SortedLayer
from tilewright.draw.painters import Painter
from tilewright.draw.places import INTERFACE, LOWER, Depth, Over, Slot
from tilewright.draw.stack import LayerStack
from tilewright.draw.viewport import Viewport
from tilewright.kernel.atlas import Box
from tilewright.kernel.compose import Pass
from tilewright.model.values import Rect
from tilewright.model.world import Room

if TYPE_CHECKING:
    from tilewright.draw.depth_order import DepthOrder
    from tilewright.draw.sprites import SpriteBatch

Stacks = dict[Room, LayerStack]

_DEPTH, _SECOND, _DRAWN = itemgetter(0), itemgetter(1), attrgetter("drawn")


class DrawList:
    """The layers of some rooms, interleaved from back to front. It lasts while their orders do.

    Only the rooms that are `pinned` show their fixed layers. Sorted layers that were in an
    `earlier` list keep what was worked out for them there.
    """

    def __init__(
        self, rooms: Stacks, pinned: Collection[Room | None], earlier: Iterable[DrawList]
    ) -> None:
        plain: list[tuple[Depth, Painter]] = []
        layers: dict[Depth, tuple[SortedLayer, ...]] = defaultdict(tuple)
        for room, stack in rooms.items():
            plain += [each for each in stack.order.plain if room in pinned or not each[1].fixed]
            for at, layer in stack.order.sorted:
                if room in pinned or not layer.painter.fixed:
                    layers[at] += (layer,)
        plain.sort(key=_DEPTH)
        self._rooms = rooms
        self._depths, self._painters = [*map(_DEPTH, plain)], [*map(_SECOND, plain)]
        self._under_interface = bisect_left(self._depths, INTERFACE)
        known = {order.layers: order for each in earlier for order in each._sorted.values()}
        self._sorted: dict[Depth, DepthOrder] = {
            at: known.get(each) or _depth_order(each) for at, each in layers.items()
        }
        self._sorting = {at for stack in rooms.values() for at in stack.order.sorting}

    def passes(
        self, sprites: SpriteBatch | None, clip: Box, viewport: Viewport, strict: bool
    ) -> tuple[list[Pass], int]:
        """Once the layers are placed: what to draw, and how many of those are under the interface.

        `clip` is for the sprites. If `strict`, a sprite's layer must be in one of the rooms.
        """
        passes = [*map(_DRAWN, self._painters)]
        if sprites is None and not self._sorted:
            return passes, self._under_interface
        batches = _by_depth(sprites, self._rooms, viewport.canvas, strict) if sprites else {}
        placed = [*zip(self._depths, passes, strict=True)]
        for at, order in self._sorted.items():
            placed += [(at, each) for each in order.passes(batches.pop(at, None), clip, viewport)]
        for at, batch in batches.items():
            placed.append((at, sprite_pass(batch, clip, by_feet=at in self._sorting)))
        placed.sort(key=_DEPTH)
        return [*map(_SECOND, placed)], bisect_left(placed, INTERFACE, key=_DEPTH)


def _depth_order(layers: tuple[SortedLayer, ...]) -> DepthOrder:
    from tilewright.draw.depth_order import DepthOrder

    return DepthOrder(layers)


def sprite_pass(sprites: SpriteBatch, clip: Box, by_feet: bool = False) -> Pass:
    alone = Pass()
    alone.mix_in(sprites.sorted_rows(sprites.rows[:, 3]) if by_feet else sprites.rows, clip)
    return alone


def _by_depth(
    sprites: SpriteBatch, rooms: Stacks, canvas: Rect, strict: bool
) -> dict[Depth, SpriteBatch]:
    """The sprites at each depth, in the order given. The room that one stands in decides."""
    if (slots := sprites.slot_numbers) is None:
        return {LOWER: sprites}
    present = np.flatnonzero(np.bincount(slots.astype(np.intp))).tolist()
    depths = {slot: _depths_of(sprites.slots[slot], rooms, strict) for slot in present}
    used = sorted({at for each in depths.values() for at in each})
    if len(used) == 1:
        return {used[0]: sprites}
    (x, y), home = sprites.feet, np.zeros(len(slots), np.intp)
    for index, room in enumerate(rooms if len(rooms) > 1 else ()):
        left, top, right, bottom = room.rect.moved(-canvas.x, -canvas.y).edges
        home[(x >= left) & (x < right) & (y > top) & (y <= bottom)] = index
    numbers = np.zeros((len(sprites.slots), len(rooms)), np.intp)
    numbers[present] = [[used.index(at) for at in each] for each in depths.values()]
    each = numbers[slots, home]
    return {used[at]: sprites.only(each == at) for at in np.flatnonzero(np.bincount(each)).tolist()}


def _depths_of(place: Slot, rooms: Stacks, strict: bool) -> list[Depth]:
    """A sprite's depth in each room. Unless `strict`, a missing layer means the usual depth."""
    found = [stack.order.depth_for(place) for stack in rooms.values()]
    highest = max(filter(None, found), default=None)
    if highest is None and strict and isinstance(place, str):
        known = [layer.name for stack in rooms.values() for layer in stack.tilemap.layers]
        raise KeyError(f"a sprite's map_layer is {place!r}, but the layers are {known}")
    # Where it overhangs, it must be over the neighbour's layer of that name too.
    return [
        (highest if isinstance(place, Over) or (isinstance(place, str) and at) else at) or LOWER
        for at in found
    ]
