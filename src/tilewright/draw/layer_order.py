"""The depth of each of a map's layers, and of the sprites among them."""

from typing import NamedTuple

import numpy as np

from tilewright.draw.painters import Painter, SortedItems
from tilewright.draw.places import (
    BETWEEN_PLANES,
    INTERFACE,
    LOWER,
    OVER_ALL,
    UNDER_SPRITES,
    UPPER,
    Depth,
    Plane,
    Slot,
    Under,
)
from tilewright.draw.tile_painter import TilePainter
from tilewright.model.layers import Group, Layer
from tilewright.model.values import Rect


class SortedLayer(NamedTuple):
    """A sorted layer, or the part of it that does or does not stand on some plain layers."""

    painter: Painter
    floors: tuple[TilePainter, ...] = ()
    on_floors: bool = False

    def items(self, area: Rect) -> SortedItems:
        items = self.painter.sorted_items(area)
        if not self.floors:
            return items
        standing = np.any([floor.holds(items.cells) for floor in self.floors], axis=0)
        return SortedItems(*(column[standing == self.on_floors] for column in items))


class LayerOrder:
    """What a map draws at each depth: `plain` layers by themselves, and `sorted` ones together.

    Slot `2i` is just under layer `i`. Slot `2i + 1` is over it, or sorted with it.
    """

    def __init__(self, layers: Group, shown: dict[int, Painter], live: bool, merges: bool) -> None:
        self._group, self._layers = layers, list(layers)
        self._shown, self._live, self._merges = shown, live, merges
        self._place_sprites()
        self._assign_depths()

    def depth_for(self, place: Slot) -> Depth | None:
        """The depth of a sprite's place; `None` if this map has no such layer."""
        if place not in self._depths:
            layer = (
                self._group.get(place) if isinstance(place, str) else getattr(place, "layer", None)
            )
            if isinstance(layer, Group):
                layer = layer[-1] if len(layer) else None
            slot = 2 * self._layers.index(layer) + 1 if layer in self._layers else None
            if isinstance(place, Under) and slot is not None:
                slot = min(slot - 1, self._usual)
            self._depths[place] = None if slot is None else self._sprite_depth(slot)
        return self._depths[place]

    def _place_sprites(self) -> None:
        layers = self._layers
        top = 2 * len(layers)
        # Fixed layers at the very bottom are a backdrop. Any others are over the sprites.
        scenery = next((i for i, layer in enumerate(layers) if not layer.fixed), 0)
        pinned = next(
            (2 * i for i, layer in enumerate(layers) if layer.fixed and i >= scenery), top
        )
        upper = [2 * i for i, layer in enumerate(layers) if _is_upper(layer)]
        overhead = [2 * i for i, layer in enumerate(layers) if layer.above]
        first_sorted = next((2 * i + 1 for i, layer in enumerate(layers) if layer.y_sort), None)
        usual = first_sorted or min([*upper, *overhead, top])
        self._usual = min(usual, pinned)
        self._raised = min(max([usual, *(slot + 1 for slot in upper)]), pinned)
        loose = [
            slot + 1
            for slot, each in self._shown.items()
            if not each.fixed and each.layer.kind != "objects"
        ]
        # From here up, the layers are pinned to the screen: over every room, and never lit.
        self._interface = max([pinned, *loose]) if self._live else top

    def _assign_depths(self) -> None:
        """List what to draw. A sorted layer joins the one that sprites use, if they are alike."""
        self.plain: list[tuple[Depth, Painter]] = []
        self.sorted: list[tuple[Depth, SortedLayer]] = []
        self._joined: dict[int, Depth] = {}  # By slot.
        for slot, painter in self._shown.items():
            if not (painter.y_sort and painter.can_sort):
                self.plain.append((self._layer_depth(slot), painter))
                continue
            leaders = (each for each in (self._usual, self._raised) if self._alike(slot, each))
            leader = next(leaders, slot)
            floors = tuple(
                each
                for at, each in self._shown.items()
                if leader < at < slot and isinstance(each, TilePainter) and _is_floor(each, painter)
            )
            if not floors:
                self._joined[slot] = self._sprite_depth(leader)
                self.sorted.append((self._joined[slot], SortedLayer(painter)))
                continue
            self.sorted.append((self._sprite_depth(slot), SortedLayer(painter, floors, True)))
            self.sorted.append((self._sprite_depth(leader), SortedLayer(painter, floors, False)))
        sorting = (2 * i + 1 for i, layer in enumerate(self._layers) if layer.y_sort)
        self.sorting = set(map(self._sprite_depth, sorting))
        """The depths at which sprites are sorted, even if no layer shows there."""
        self._depths: dict[Slot, Depth | None] = {
            None: LOWER,
            Plane.UPPER: self._sprite_depth(self._raised),
        }

    def _alike(self, slot: int, leader: int) -> bool:
        """Whether a sorted layer can share the depth order of the layer in another slot."""
        if leader % 2 == 0 or self._layers[slot // 2].fixed:
            return False
        a, b = (
            (each.y_sort, each.above, each.fixed, each.total_parallax, _is_upper(each))
            for each in (self._layers[slot // 2], self._layers[leader // 2])
        )
        return a == b and self._merges

    def _layer_depth(self, slot: int) -> Depth:
        if slot > self._interface:
            return Depth(INTERFACE.stage, slot)
        if slot < self._usual:
            return Depth(UNDER_SPRITES, slot)
        return Depth(BETWEEN_PLANES if slot <= self._raised else OVER_ALL, slot)

    def _sprite_depth(self, slot: int) -> Depth:
        if slot in self._joined:
            return self._joined[slot]
        if slot == self._usual:
            return LOWER
        return UPPER if slot == self._raised else self._layer_depth(slot)


def _is_upper(layer: Layer) -> bool:
    traits = layer.traits
    return bool(traits.bridge if traits.plane is None else traits.plane)


def _is_floor(plain: Painter, sorted_layer: Painter) -> bool:
    """Whether the things of a sorted layer may be standing on a layer under it."""
    layer = plain.layer
    is_overhead = layer.above or _is_upper(layer) or plain.scrolls_apart
    return not (plain.y_sort or is_overhead) and layer.grid == sorted_layer.layer.grid
