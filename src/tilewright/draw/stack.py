"""One map's painters in drawing order, and the places among them where sprites go."""

from collections.abc import Callable, Collection

import numpy as np

from tilewright.draw.depth_order import SortedLayer
from tilewright.draw.object_painter import ObjectPainter
from tilewright.draw.painters import ImagePainter, Painter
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
from tilewright.draw.tile_atlas import TileAtlas
from tilewright.draw.tile_painter import TilePainter, is_too_small_to_merge
from tilewright.kernel.compose import MAX_MESH, NO_TINT
from tilewright.model.cell_layer import CellsChanged
from tilewright.model.changes import Change
from tilewright.model.images import Image
from tilewright.model.layers import Group, ImageLayer, Layer, LayerChanged
from tilewright.model.objects import MapObject, ObjectChanged, ObjectLayer
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tilemap import MapChanged, TileMap
from tilewright.model.tiles import TileChanged, Tileset, TilesetChanged
from tilewright.model.values import Color, Size

__all__ = ["LayerStack", "Plane", "Slot", "Under"]

_NOT_DRAWN = frozenset({"properties", "id", "iid", "place", "as_read", "path", "probability"})
_BAND_ROWS = 32  # More rows than this outgrow the processor's cache at 4K.


class LayerStack:
    """The painters of one map, which it keeps up to date from the map's notices.

    Slot `2i` is just under layer `i`. Slot `2i + 1` is over it, or sorted with it.
    """

    def __init__(
        self, tilemap: TileMap, mip_level: int, live: bool, hidden: Collection[object]
    ) -> None:
        self.tilemap, self._mip_level, self._live = tilemap, mip_level, live
        self._hidden, self._known_hidden = hidden, set(hidden)
        self._fill: list[Layer] = []
        self._fill_color: Color | None = None
        self.shown: dict[int, Painter] = {}
        """By slot."""
        self._start_afresh()
        tilemap.changes.subscribe(self._on_change)

    def refresh(self, time_ms: float) -> None:
        """Catch up with every edit, and set the animations."""
        if len(self._hidden) != len(self._known_hidden):
            self._hide_more()
        if not self._is_arranged:
            self._arrange()
        for painter in self.shown.values():
            painter.refresh()
        self._tiles.show_time(time_ms)

    def refresh_backdrop(self, fill: bool) -> list[Painter]:
        """The painters of the background. `fill` adds one for the map's colour."""
        painters = self._backdrop if fill else self._backdrop[len(self._fill) :]
        for painter in painters:
            painter.refresh()
        return painters

    def depth_for(self, place: Slot) -> Depth | None:
        """The depth of a sprite's place; `None` if this map has no such layer."""
        if place not in self._depths:
            layer = (
                self.tilemap.layers.get(place)
                if isinstance(place, str)
                else getattr(place, "layer", None)
            )
            if isinstance(layer, Group):
                layer = layer[-1] if len(layer) else None
            slot = 2 * self._layers.index(layer) + 1 if layer in self._layers else None
            if isinstance(place, Under) and slot is not None:
                slot = min(slot - 1, self._usual)
            self._depths[place] = None if slot is None else self._sprite_depth(slot)
        return self._depths[place]

    def _start_afresh(self) -> None:
        self._tiles = TileAtlas(self.tilemap, self._mip_level)
        self._painters: dict[Layer, Painter] = {}
        self._styled: set[Painter] = set()
        self._is_arranged = False

    def _on_change(self, change: Change) -> None:
        if type(change) is CellsChanged:  # By far the commonest, so it skips the slower `match`.
            if painter := self._painters.get(change.layer):
                painter.cells_changed()
            return
        match change:
            case _ if getattr(change, "field", None) in _NOT_DRAWN:
                pass
            case ObjectChanged(thing, layer, field):
                if isinstance(painter := self._painters.get(layer), ObjectPainter):
                    if field == "layer":
                        painter.object_added_or_removed(thing)
                    else:
                        painter.object_changed(thing)
            case LayerChanged(layer, field):
                self._layer_changed(layer, field)
            case TileChanged(table, tile_id, field):
                pictures = field not in ("traits", "shapes")
                self._forget(lambda each, id: id == tile_id and each.tiles is table, pictures)
            case TilesetChanged(tileset, "map"):
                if tileset is not self.tilemap.tilesets[-1]:  # It may take another's ids.
                    self._start_afresh()
            case TilesetChanged(tileset, field) if field not in ("traits", "name"):
                self._forget(lambda each, _: each is tileset, pictures=field != "animations")
            case MapChanged("grid" | "tilesets"):
                self._start_afresh()
            case MapChanged():
                self._is_arranged = False

    def _layer_changed(self, layer: Layer, field: str) -> None:
        self._is_arranged = False
        if field == "children":
            return
        for each in (layer, *(layer.walk() if isinstance(layer, Group) else ())):
            if (painter := self._painters.get(each)) is not None:
                self._styled.discard(painter)
                if field in ("parent", "own_grid"):  # Off the map, its edits send no notices.
                    del self._painters[each]
                elif field == "objects" and isinstance(painter, ObjectPainter):
                    painter.reorder()

    def _forget(self, changed: Callable[[Tileset, int], bool], pictures: bool) -> None:
        tile_ids = self._tiles.forget(changed, pictures)
        if self._tiles.is_mostly_waste:
            self._start_afresh()
        elif tile_ids:
            for painter in self._painters.values():
                painter.tiles_changed(tile_ids)

    def _hide_more(self) -> None:
        """Catch up with a scene, which hides the objects that became actors."""
        hidden = set(self._hidden)
        for each in hidden ^ self._known_hidden:
            if isinstance(each, MapObject) and each.layer is not None:
                self._on_change(ObjectChanged(each, each.layer, "visible"))
        self._known_hidden, self._is_arranged = hidden, False

    def _painter_for(self, layer: Layer) -> Painter:
        if isinstance(layer, ObjectLayer):
            return ObjectPainter(layer, self._tiles, self._live, self._hidden)
        if isinstance(layer, TileLayer):
            return TilePainter(layer, self._tiles, self._live, self._hidden)
        kind = ImagePainter if isinstance(layer, ImageLayer) else Painter
        return kind(layer, self._tiles, self._live, self._hidden)

    def _arrange(self) -> None:
        self._layers = layers = list(self.tilemap.layers)
        color = self.tilemap.background
        if not self._fill or self._fill_color != color:
            self._fill, self._fill_color = [_solid_layer(color)] if color else [], color
        backdrop = [*self._fill, *(layer for layer in self.tilemap.backdrop if layer.shown)]
        self._painters = {
            layer: self._painters.get(layer) or self._painter_for(layer)
            for layer in backdrop + layers
        }
        self._backdrop = [self._painters[layer] for layer in backdrop]
        self.shown = {
            2 * index + 1: self._painters[layer]
            for index, layer in enumerate(layers)
            if layer.shown and layer.total_opacity and layer not in self._hidden
        }
        drawn = {*self._backdrop, *self.shown.values()}
        for painter in drawn - self._styled:
            painter.restyle()
        self._styled = drawn
        self.has_backdrop = bool(backdrop)
        self.scrolls_apart = any(painter.scrolls_apart for painter in self.shown.values())
        self._place_sprites()
        self._assign_depths()
        self._choose_mesh()
        self._is_arranged = True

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
            for slot, each in self.shown.items()
            if not each.fixed and each.layer.kind != "objects"
        ]
        # From here up, the layers are pinned to the screen: over every room, and never lit.
        self._interface = max([pinned, *loose]) if self._live else top

    def _assign_depths(self) -> None:
        """List what to draw. A sorted layer joins the one that sprites use, if they are alike."""
        self.plain: list[tuple[Depth, Painter]] = []
        self.sorted: list[tuple[Depth, SortedLayer]] = []
        self._joined: dict[int, Depth] = {}  # By slot.
        for slot, painter in self.shown.items():
            if not painter.y_sort or not isinstance(painter, TilePainter | ObjectPainter):
                self.plain.append((self._layer_depth(slot), painter))
                continue
            leaders = (each for each in (self._usual, self._raised) if self._alike(slot, each))
            leader = next(leaders, slot)
            floors = tuple(
                each
                for at, each in self.shown.items()
                if leader < at < slot and isinstance(each, TilePainter) and _is_floor(each, painter)
            )
            if not floors:
                self._joined[slot] = self._sprite_depth(leader)
                self.sorted.append((self._joined[slot], SortedLayer(painter)))
                continue
            self.sorted.append((self._sprite_depth(slot), SortedLayer(painter, floors, True)))
            self.sorted.append((self._sprite_depth(leader), SortedLayer(painter, floors, False)))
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
        return a == b and not is_too_small_to_merge(self.tilemap.grid, self._mip_level)

    def _layer_depth(self, slot: int) -> Depth:
        if slot > self._interface:
            return Depth(INTERFACE.stage, slot)
        stage = (
            UNDER_SPRITES
            if slot < self._usual
            else BETWEEN_PLANES
            if slot <= self._raised
            else OVER_ALL
        )
        return Depth(stage, slot)

    def _sprite_depth(self, slot: int) -> Depth:
        if slot in self._joined:
            return self._joined[slot]
        if slot == self._usual:
            return LOWER
        return UPPER if slot == self._raised else self._layer_depth(slot)

    def _choose_mesh(self) -> None:
        """Line the kernel's bands up with the layer likeliest to hide those under it."""
        solid = [
            painter
            for painter in self.shown.values()
            if isinstance(painter.layer, TileLayer) and painter.paint == ("normal", 255, NO_TINT)
        ]
        self.lead = min(solid, key=lambda painter: painter.scrolls_apart, default=None)
        self.mesh_size: Size = _BAND_ROWS, _BAND_ROWS
        if self.lead is not None and (grid := self.lead.layer.grid).orientation == "orthogonal":
            self.mesh_size = self._mesh_side(grid.tile_width), self._mesh_side(grid.tile_height)

    def _mesh_side(self, tile_side: int) -> int:
        side, rest = divmod(tile_side, 1 << self._mip_level)
        while side > _BAND_ROWS and side % 2 == 0:
            side //= 2
        return _BAND_ROWS if rest or side > MAX_MESH else side


def _solid_layer(color: Color) -> Layer:
    return ImageLayer("", Image(np.array([[color]], np.uint8)), repeat_x=True, repeat_y=True)


def _is_upper(layer: Layer) -> bool:
    traits = layer.traits
    return bool(traits.bridge if traits.plane is None else traits.plane)


def _is_floor(plain: Painter, sorted_layer: Painter) -> bool:
    """Whether the things of a sorted layer may be standing on a layer under it."""
    layer = plain.layer
    is_overhead = layer.above or _is_upper(layer) or plain.scrolls_apart
    return not (plain.y_sort or is_overhead) and layer.grid == sorted_layer.layer.grid
