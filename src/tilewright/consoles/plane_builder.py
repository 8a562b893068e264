"""Flattening a picture, or a map's layers, into planes of 8x8 cells."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from tilewright.consoles.animations import animate
from tilewright.consoles.hidden_pictures import pictures_on
from tilewright.consoles.listings import distinct_names
from tilewright.consoles.options import ExportOptions
from tilewright.consoles.planes import CellBank, Mask, TilePlane, cut, whole_cells
from tilewright.consoles.report import Report
from tilewright.draw.render import Renderer
from tilewright.errors import MapError, Place, quoted
from tilewright.formats.console.machines import TILE, Machine
from tilewright.model.images import Image
from tilewright.model.layers import Group, ImageLayer, Layer
from tilewright.model.objects import ObjectLayer
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tilemap import TileMap
from tilewright.model.world import Room, World


class PlaneBuilder:
    """A builder of `planes` from art. Their cells are in `bank`."""

    def __init__(self, machine: Machine, options: ExportOptions, report: Report) -> None:
        self._machine, self._options, self._report = machine, options, report
        self.bank = CellBank()
        self.planes: list[TilePlane] = []
        self.pictures: set[Image] = set()
        """Those of layers that are drawn apart, and so may show more than the map does."""
        self.layers: list[Layer] = []
        """Those that are drawn."""

    def add_picture(self, image: Image) -> None:
        (width, height), place = image.size, Place(image.path)
        if self._options.layers:
            raise MapError(place, "a picture has no layers", "Export it without naming any.")
        if width % TILE or height % TILE or not width * height:
            raise MapError(
                place,
                f"the picture is {width}x{height}, which is not whole 8x8 cells",
                f"Extend it to {width + -width % TILE}x{height + -height % TILE}, or crop it.",
            )
        cells = cut(image.pixels)
        priority = self._as_allowed(np.full(cells.shape[:2], self._options.priority))
        self.planes.append(TilePlane("", self.bank.add(cells, priority, bottom=True), place))

    def add_world(self, world: World) -> None:
        rooms = list(world) if self._options.all_levels else [world.start]
        if len(rooms) < len(world):
            self._report._note(
                f"Only {quoted(world.start.name)} of {len(world)} levels is exported. "
                "Choose with --level, or use --all-levels."
            )
        for room in rooms:
            self._add_room(room, room.name if len(rooms) > 1 else "")
        self._name_planes()

    def _add_room(self, room: Room, level: str) -> None:
        tilemap = room.tilemap
        place = tilemap.place.within(f"level {quoted(level)}") if level else tilemap.place
        self._check_size(tilemap, place)
        groups = self._groups(tilemap, place)
        for index, (name, layers) in enumerate(groups):
            within = place.within(f"layer {quoted(name)}") if name else place
            self.pictures.update(*map(pictures_on, layers if name else ()))
            self.layers += layers
            priority = self._priority(tilemap, layers)
            # Alone, a layer has nothing to blend with: the game sets that up in the hardware.
            with _showing(tilemap, layers), self._unblended(layers[:1] if name else []):
                renderer = _renderer(tilemap)
                cells = self.bank.add(cut(renderer.picture()), priority, bottom=not index)
                plane = TilePlane(
                    name * (len(groups) > 1), cells, within, not index, tilemap, level
                )
                plane.position = room.rect.topleft
                if self._options.blocks and not self._options.still:
                    animate(plane, layers, renderer, self.bank, priority)
            self.planes.append(plane)

    def _check_size(self, tilemap: TileMap, place: Place) -> None:
        rect, note = tilemap.rect, self._report._note
        if not rect.w * rect.h:
            raise MapError(place, "the map has no area", "Give it a width and a height.")
        if (whole := whole_cells(rect)) != rect:
            note(f"{rect.w}x{rect.h} pixels are extended to {whole.w}x{whole.h}, whole 8x8 cells.")
        if tilemap.picture_rect != rect:
            note("Whatever lies beyond the map's own cells is cut off.")
        if not self._options.blocks and any(tile.animation for tile in tilemap.tiles_in_use()):
            note("Without blocks, animations are left out.")
        if len(tilemap.backdrop):
            note("The level's background image is left out.")

    def _groups(self, tilemap: TileMap, place: Place) -> list[tuple[str, list[Layer]]]:
        """The name and layers of each plane."""
        if self._options.layers:
            return [(name, _named(tilemap, name, place)) for name in self._options.layers]
        layers = [layer for layer in tilemap.layers if layer.shown and _draws(layer)]
        for layer in [layer for layer in layers if layer.is_scaffolding]:
            self._report._note(f"Layer {quoted(layer.name)} gives collision, and is not drawn.")
            layers.remove(layer)
        if self._options.per_layer and layers:
            return [(layer.path or "layer", [layer]) for layer in layers]
        return [("", layers)]

    def _priority(self, tilemap: TileMap, layers: list[Layer]) -> Mask:
        rect = whole_cells(tilemap.rect)
        above = [layer for layer in layers if layer.above]
        if self._options.priority or not above:
            tilemap.limits.check("picture_pixels", rect.w * rect.h, tilemap.place, "the map's area")
            shape = rect.h // TILE, rect.w // TILE
            return self._as_allowed(np.full(shape, self._options.priority))
        with _showing(tilemap, above):
            return self._as_allowed(cut(_renderer(tilemap).picture())[..., 3].max(axis=(2, 3)) > 0)

    def _as_allowed(self, priority: Mask) -> Mask:
        if self._machine.priority_bit is None and priority.any():
            self._report._note(f"Priority is left out: {self._machine.title} entries have none.")
            return np.zeros_like(priority)
        return priority

    @contextmanager
    def _unblended(self, layers: list[Layer]) -> Iterator[None]:
        blended = [each for layer in layers for each in layer.lineage()]
        before = [(each, each.opacity, each.blend) for each in blended]
        try:
            for each, opacity, blend in before:
                if opacity != 1 or blend != "normal":
                    how = f"{blend} blending at {opacity:.0%}"
                    self._report._note(f"Layer {quoted(each.name)} is exported without its {how}.")
                    each.opacity, each.blend = 1, "normal"
            yield
        finally:
            for each, opacity, blend in before:
                each.opacity, each.blend = opacity, blend

    def _name_planes(self) -> None:
        if len(self.planes) > 1:
            # Otherwise the `block_columns` of "a" and the `columns` of "a block" are one symbol.
            endings = "_block", "_screen"
            wanted = (f"{each.level} {each.name}" for each in self.planes)
            names = distinct_names(wanted, "layer", endings)
            for plane, name in zip(self.planes, names, strict=True):
                plane.name = name


def _renderer(tilemap: TileMap) -> Renderer:
    left, top = tilemap.picture_rect.topleft
    return Renderer(tilemap, whole_cells(tilemap.rect).moved(-left, -top))


@contextmanager
def _showing(tilemap: TileMap, layers: Sequence[Layer]) -> Iterator[None]:
    shown = {each for layer in layers for each in layer.lineage()}
    before = {layer: layer.visible for layer in tilemap.layers.walk()}
    try:
        for layer in before:
            layer.visible = layer in shown
        yield
    finally:
        for layer, visible in before.items():
            layer.visible = visible


def _named(tilemap: TileMap, names: str, place: Place) -> list[Layer]:
    """The layers that `a`, `group` or `a+b` means, bottom to top."""
    chosen: set[Layer] = set()
    for name in [names] if names in tilemap.layers else names.split("+"):
        if (layer := tilemap.layers.get(name)) is None:
            known = quoted([each.name for each in tilemap.layers.walk()], 400)
            raise MapError(place, f"there is no layer {quoted(name)}", f"Choose from {known}.")
        chosen |= {each for each in layer if each.visible} if isinstance(layer, Group) else {layer}
    return [layer for layer in tilemap.layers if layer in chosen]


def _draws(layer: Layer) -> bool:
    if isinstance(layer, ObjectLayer):
        return any(thing.tile and thing.visible for thing in layer)
    if isinstance(layer, ImageLayer):
        return layer.image is not None
    return isinstance(layer, TileLayer) and layer.count > 0
