"""One map's painters in drawing order, and the places among them where sprites go."""

from collections.abc import Collection
from enum import Enum
from typing import NamedTuple

import numpy as np

from tilewright.draw.painters import Painter, painter_for
from tilewright.draw.tile_atlas import TileAtlas
from tilewright.kernel.compose import MAX_MESH, NO_TINT
from tilewright.model import words
from tilewright.model.images import Image
from tilewright.model.layers import Group, ImageLayer, Layer
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tilemap import TileMap
from tilewright.model.values import Cell, Color

_BAND_ROWS = 32  # More rows than this outgrow the processor's cache at 4K.


class Under(NamedTuple):
    """A sprite's place: its usual one, but lower than a layer."""

    layer: Layer


class Plane(Enum):
    UPPER = 1


Slot = str | Under | Plane | None  # A layer's name; `None` is the lower plane's usual place.


class Stack:
    """Slot `2i` is just under layer `i`. Slot `2i + 1` is over it, or sorted with it."""

    def __init__(
        self, tilemap: TileMap, level: int, live: bool, hidden: Collection[object]
    ) -> None:
        self._hidden = hidden
        self.tilemap, self._level, self._live = tilemap, level, live
        self._tiles = TileAtlas(tilemap, level)
        self._painters: dict[Layer, Painter] = {}
        self._properties: list[dict[str, object]] = []
        self._seen: tuple[object, ...] = ()
        self._tileset_edits = 0
        self._fill: list[Layer] = []
        self._fill_color: Color | None = None
        self.shown: dict[int, Painter] = {}
        """By slot."""

    def refresh(self, time_ms: float) -> None:
        """Catch up with every edit, and set the animations."""
        tilemap, tileset_edits = self.tilemap, 0
        for tileset in tilemap.tilesets:
            tileset_edits += tileset.revision
        if tileset_edits != self._tileset_edits:
            self._tiles.forget_animations()
            self._tileset_edits = tileset_edits
        state = (
            tilemap.layers.revision,
            tilemap.backdrop.revision,
            tilemap.background,
            len(self._hidden),
            tileset_edits,
        )
        if self._seen != (state, self._properties):
            self._arrange()
            self._seen = state, [dict(each) for each in self._properties]
        for painter in self.shown.values():
            painter.refresh()
        self._tiles.show_time(time_ms)

    def refresh_backdrop(self, fill: bool) -> list[Painter]:
        """The painters of the background. `fill` adds one for the map's colour."""
        painters = self._backdrop if fill else self._backdrop[len(self._fill) :]
        for painter in painters:
            painter.refresh()
        return painters

    def slot_for(self, place: Slot) -> int | None:
        """`None` if this map has no such layer."""
        if place not in self._slots:
            layer = (
                self.tilemap.layers.get(place)
                if isinstance(place, str)
                else getattr(place, "layer", None)
            )
            if isinstance(layer, Group):
                layer = layer[-1] if len(layer) else None
            slot = 2 * self._layers.index(layer) + 1 if layer in self._layers else None
            if isinstance(place, Under) and slot is not None:
                slot = min(slot - 1, self._slots[None] or 0)
            self._slots[place] = slot
        return self._slots[place]

    def sorts(self, slot: int) -> bool:
        return slot in self._sorted_slots

    def _arrange(self) -> None:
        self._layers = layers = list(self.tilemap.layers)
        self._properties = [layer.properties for layer in self.tilemap.layers.walk()]
        color = self.tilemap.background
        if not self._fill or self._fill_color != color:
            self._fill, self._fill_color = [_solid_layer(color)] if color else [], color
        backdrop = [*self._fill, *(layer for layer in self.tilemap.backdrop if layer.shown)]
        self._painters = {
            layer: self._painters.get(layer)
            or painter_for(layer, self._tiles, self._live, self._hidden)
            for layer in backdrop + layers
        }
        self._backdrop = [self._painters[layer] for layer in backdrop]
        self.shown = {
            2 * index + 1: self._painters[layer]
            for index, layer in enumerate(layers)
            if layer.shown and layer.total_opacity and layer not in self._hidden
        }
        for painter in (*self._backdrop, *self.shown.values()):
            painter.restyle()
        self.has_backdrop = bool(backdrop)
        self.unpinned = {slot: each for slot, each in self.shown.items() if not each.fixed}
        self.scrolls_apart = any(painter.scrolls_apart for painter in self.shown.values())
        self._sorted_slots = {2 * i + 1 for i, layer in enumerate(layers) if layer.y_sort}
        self._place_sprites()
        self._choose_mesh()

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
        usual = min(self._sorted_slots, default=min([*upper, *overhead, top]))
        raised = max([usual, *(slot + 1 for slot in upper)])
        self._slots: dict[Slot, int | None] = {
            None: min(usual, pinned),
            Plane.UPPER: min(raised, pinned),
        }
        loose = [slot for slot, each in self.unpinned.items() if each.layer.kind != "objects"]
        self.interface_slot = max([pinned, *(slot + 1 for slot in loose)])
        """From here up, the layers are pinned to the screen: over every room, and never lit."""

    def _choose_mesh(self) -> None:
        """Line the kernel's bands up with the layer likeliest to hide those under it."""
        solid = [
            painter
            for painter in self.shown.values()
            if isinstance(painter.layer, TileLayer) and painter.paint == ("normal", 255, NO_TINT)
        ]
        self.lead = min(solid, key=lambda painter: painter.scrolls_apart, default=None)
        self.mesh_size: Cell = _BAND_ROWS, _BAND_ROWS
        if self.lead is not None and (grid := self.lead.layer.grid).orientation == "orthogonal":
            self.mesh_size = self._mesh_side(grid.tile_width), self._mesh_side(grid.tile_height)

    def _mesh_side(self, tile_side: int) -> int:
        side, rest = divmod(tile_side, 1 << self._level)
        while side > _BAND_ROWS and side % 2 == 0:
            side //= 2
        return _BAND_ROWS if rest or side > MAX_MESH else side


def _solid_layer(color: Color) -> Layer:
    return ImageLayer("", Image(np.array([[color]], np.uint8)), repeat_x=True, repeat_y=True)


def _is_upper(layer: Layer) -> bool:
    for each in layer.lineage():
        if (plane := words.value_of("plane", each.properties)) is not None:
            return words.plain(str(plane)) in ("upper", "1")
        if words.value_of("bridge", each.properties):
            return True
    return False
