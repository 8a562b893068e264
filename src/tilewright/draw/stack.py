"""One map's painters in drawing order, and the places among them where sprites go."""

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


class Stack:
    """Slot `2i` is just under layer `i`. Slot `2i + 1` is over it, or sorted with it."""

    def __init__(self, tilemap: TileMap, level: int, live: bool) -> None:
        self.tilemap, self._level, self._live = tilemap, level, live
        self._tiles = TileAtlas(tilemap, level)
        self._painters: dict[Layer, Painter] = {}
        self._properties: list[dict[str, object]] = []
        self._seen: tuple[object, ...] = ()
        self._tileset_edits = 0
        self._fill: list[Layer] = []
        self._fill_color: Color | None = None
        self.shown: list[tuple[int, Painter]] = []

    def refresh(self, time_ms: float) -> None:
        """Catch up with every edit, and set the animations."""
        tileset_edits = sum(tileset.revision for tileset in self.tilemap.tilesets)
        if tileset_edits != self._tileset_edits:
            self._tiles.forget_animations()
            self._tileset_edits = tileset_edits
        tilemap = self.tilemap
        state = (
            tilemap.layers.revision,
            tilemap.backdrop.revision,
            tilemap.background,
            tileset_edits,
        )
        if self._seen != (state, self._properties):
            self._arrange()
            self._seen = state, [dict(each) for each in self._properties]
        for _, painter in self.shown:
            painter.refresh()
        self._tiles.show_time(time_ms)

    def refresh_backdrop(self, fill: bool) -> list[Painter]:
        """The painters of the background. `fill` adds one for the map's colour."""
        painters = self._backdrop if fill else self._backdrop[len(self._fill) :]
        for painter in painters:
            painter.refresh()
        return painters

    def slot_for(self, name: str | None) -> int | None:
        """The slot of the layer with that name, or by default the usual one for sprites."""
        if name not in self._slots and name is not None:
            layer = self.tilemap.layers.get(name)
            if isinstance(layer, Group):
                layer = layer[-1] if len(layer) else None
            self._slots[name] = None if layer is None else 2 * self._layers.index(layer) + 1
        return self._slots[name]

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
            layer: self._painters.get(layer) or painter_for(layer, self._tiles, self._live)
            for layer in backdrop + layers
        }
        self._backdrop = [self._painters[layer] for layer in backdrop]
        self.shown = [
            (2 * index + 1, self._painters[layer])
            for index, layer in enumerate(layers)
            if layer.shown and layer.total_opacity
        ]
        for painter in self._backdrop + [painter for _, painter in self.shown]:
            painter.restyle()
        self.scrolls_apart = any(painter.scrolls_apart for _, painter in self.shown)
        self._sorted_slots = {2 * i + 1 for i, layer in enumerate(layers) if layer.y_sort}
        self._slots: dict[str | None, int | None] = {None: self._usual_slot()}
        self._choose_mesh()

    def _usual_slot(self) -> int:
        layers = self._layers
        top = 2 * len(layers)
        # Fixed layers at the very bottom are a backdrop. Any others are over the sprites.
        scenery = next((i for i, layer in enumerate(layers) if not layer.fixed), 0)
        pinned = (2 * i for i, layer in enumerate(layers) if layer.fixed and i >= scenery)
        overhead = (2 * i for i, layer in enumerate(layers) if layer.above or _is_upper(layer))
        return min(min(self._sorted_slots, default=next(overhead, top)), next(pinned, top))

    def _choose_mesh(self) -> None:
        """Line the kernel's bands up with the layer likeliest to hide those under it."""
        solid = [
            painter
            for _, painter in self.shown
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
    plane = next(
        filter(None, (words.value_of("plane", each.properties) for each in layer.lineage())), ""
    )
    return words.plain(str(plane)) in ("upper", "1")
