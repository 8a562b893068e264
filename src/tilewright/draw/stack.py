"""One map's painters, and how they follow its edits."""

from collections.abc import Callable, Collection

import numpy as np

from tilewright.draw.layer_order import LayerOrder
from tilewright.draw.painters import ImagePainter, Painter
from tilewright.draw.tile_atlas import TileAtlas
from tilewright.draw.tile_painter import TilePainter, is_too_small_to_merge
from tilewright.draw.viewport import FAR, Viewport, clip_box
from tilewright.kernel.atlas import Box
from tilewright.kernel.compose import MAX_MESH, NO_TINT, Pass
from tilewright.model.cell_colors import ColorsChanged
from tilewright.model.cell_layer import CellLayer, CellsChanged
from tilewright.model.changes import Change, listens_to
from tilewright.model.images import Image
from tilewright.model.layers import Group, ImageLayer, Layer, LayerChanged
from tilewright.model.objects import MapObject, ObjectChanged, ObjectLayer
from tilewright.model.periods import Period
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tilemap import MapChanged, TileMap
from tilewright.model.tiles import TileChanged, Tileset, TilesetChanged
from tilewright.model.values import Color, Rect, Size
from tilewright.model.world import Room

_NOT_DRAWN = frozenset({"properties", "id", "iid", "place", "path", "probability"})
_BAND_ROWS = 32  # More rows than this outgrow the processor's cache at 4K.


class LayerStack:
    """The painters of one map, which it keeps up to date from the map's notices."""

    def __init__(
        self, tilemap: TileMap, mip_level: int, live: bool, hidden: Collection[object]
    ) -> None:
        self.tilemap, self._mip_level, self._live = tilemap, mip_level, live
        self._hidden = hidden
        self._hidden_stamp, self._known_hidden = self._stamp(), self._own_hidden()
        self._fill: list[Layer] = []
        self.period: Period | None = None
        self._fill_color: Color | None = None
        self.shown: dict[int, Painter] = {}
        """By slot, as `LayerOrder` counts them."""
        self._edited: set[CellLayer] = set()  # Those whose cells were set since the last frame.
        self._start_afresh()
        tilemap.changes.subscribe(self._on_cells)
        tilemap.changes.subscribe(self._on_change)

    def refresh(self, time_ms: float, room: Room, viewport: Viewport) -> None:
        """Catch up with every edit, and set the animations."""
        if self.tilemap._generator is not None:
            self.tilemap._generator.tick()
        if self._stamp() != self._hidden_stamp:
            self._hide_more()
        if not self._is_arranged:
            self._arrange()
        if self._windowed:
            for painter in self._windowed:
                painter.look_at(painter.seen_in(room, viewport))
            # An endless map's new chunks may bring a tileset, or objects that became actors.
            if not self._is_arranged or self._stamp() != self._hidden_stamp:
                self.refresh(time_ms, room, viewport)
        while self._edited:
            if edited := self._painters.get(self._edited.pop()):
                edited.cells_changed()
        for painter in self.shown.values():
            if painter.is_stale:
                painter.refresh()
        self._tiles.show_time(time_ms)

    def place(self, room: Room, viewport: Viewport, whole: Box, own: Box) -> None:
        """Place the layers. A repeating image keeps to the room's `own` box, off its neighbours."""
        canvas, (x, y) = viewport.canvas, room.position
        left, top = x - canvas.x, y - canvas.y
        masked = self.clip_of(room, canvas) if self.tilemap.clip_to_bounds else None
        others = self._off_the_map
        if -FAR < left < FAR and -FAR < top < FAR:
            for painter in self._on_the_map:
                painter.drawn.place(left, top, masked or whole)
        else:
            others = [*self.shown.values()]
        for painter in others:
            clip = whole if painter.fixed else masked or (own if painter.endless else whole)
            if painter.scrolls_apart:
                dx, dy = painter.shift_in(room, viewport)
                painter.place(left + dx, top + dy, clip, exactly=viewport.smooth_layers)
            else:
                painter.place(left, top, clip)
        for painter, window in self._colored:
            window.apply(painter.drawn, canvas.size)
        for _, layer in self.order.sorted:
            if layer.painter.drawn.sprites is not None:  # They are the last frame's.
                layer.painter.drawn.mix_in(None)

    def backdrop(self, room: Room, canvas: Rect, fill: bool) -> list[Pass]:
        """The passes of the background. `fill` adds one for the map's colour."""
        painters = self._backdrop if fill else self._backdrop[len(self._fill) :]
        left, top = room.position[0] - canvas.x, room.position[1] - canvas.y
        for painter in painters:
            if painter.is_stale:
                painter.refresh()
            painter.place(left, top, self.clip_of(room, canvas))
            if painter.color_window is not None:
                painter.color_window.apply(painter.drawn, canvas.size)
        return [painter.drawn for painter in painters]

    def clip_of(self, room: Room, canvas: Rect) -> Box:
        """The box of the canvas that the room covers."""
        return clip_box(self.period.widened(room.rect, FAR) if self.period else room.rect, canvas)

    def set_period(self, period: Period | None) -> None:
        """Before `refresh`: draw the map repeating after so many pixels, or once."""
        self.period = period
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._tiles = TileAtlas(self.tilemap, self._mip_level)
        self._painters: dict[Layer, Painter] = {}
        self._styled: set[Painter] = set()
        self._is_arranged = False

    @listens_to(CellsChanged)
    def _on_cells(self, change: CellsChanged) -> None:
        self._edited.add(change.layer)

    @listens_to(ColorsChanged, ObjectChanged, LayerChanged, TileChanged, TilesetChanged, MapChanged)
    def _on_change(self, change: Change) -> None:
        match change:
            case _ if getattr(change, "field", None) in _NOT_DRAWN:
                pass
            case ColorsChanged(colored, area):
                if painter := self._painters.get(colored):
                    window = painter.color_window
                    painter.colors_changed(area)
                    self._is_arranged &= painter.color_window is window
            case ObjectChanged(thing, layer, field):
                if thing.layer is None:
                    self._known_hidden.discard(thing)  # Or an endless map could not drop it.
                if painter := self._painters.get(layer):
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
                if field in ("parent", "own_grid", "parallax_scaling"):
                    # Off the map, its edits send no notices.
                    del self._painters[each]
                elif field == "objects":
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
        hidden = self._own_hidden()
        for each in hidden ^ self._known_hidden:
            if each.layer is not None:
                self._on_change(ObjectChanged(each, each.layer, "visible"))
        self._hidden_stamp, self._known_hidden, self._is_arranged = self._stamp(), hidden, False

    def _stamp(self) -> tuple[int, int]:
        return len(self._hidden), getattr(self._hidden, "drops", 0)

    def _own_hidden(self) -> set[MapObject]:
        """Only this map's: to hold another's would keep that map in memory."""
        return set(filter(self._hidden.__contains__, self.tilemap.objects if self._hidden else ()))

    def _painter_for(self, layer: Layer) -> Painter:
        kind: Callable[..., Painter] = Painter
        if isinstance(layer, ObjectLayer):
            from tilewright.draw.object_painter import ObjectPainter

            kind = ObjectPainter
        elif isinstance(layer, ImageLayer):
            kind = ImagePainter
        elif isinstance(layer, TileLayer) and self._live and layer.parallax_scaling:
            from tilewright.draw.scaled_painter import ScaledTilePainter

            kind = ScaledTilePainter
        elif isinstance(layer, TileLayer):
            kind = TilePainter
        return kind(layer, self._tiles, self._live, self._hidden)

    def _arrange(self) -> None:
        layers = list(self.tilemap.layers)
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
            painter.map_period = self.period
            painter.restyle()
        self._styled = drawn
        self._windowed = [painter for painter in drawn if painter.is_windowed]
        shown = self.shown.values()
        self._on_the_map = [painter for painter in shown if painter.lies_on_the_map]
        self._off_the_map = [painter for painter in shown if not painter.lies_on_the_map]
        self._colored = [(each, each.color_window) for each in shown if each.color_window]
        self.has_backdrop = bool(backdrop)
        self.scrolls_apart = any(painter.scrolls_apart for painter in shown)
        merges = not is_too_small_to_merge(self.tilemap.grid, self._mip_level)
        self.order = LayerOrder(self.tilemap.layers, self.shown, self._live, merges)
        self._choose_mesh()
        self._is_arranged = True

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
