"""How a scene's rooms differ from their files."""

from collections import Counter
from typing import Any

import numpy as np

from tilewright.model.cell_layer import CellLayer
from tilewright.model.cells import Cells
from tilewright.model.derived_tiles import DerivedTiles
from tilewright.model.layers import Layer
from tilewright.model.objects import EntityRef, MapObject, ObjectLayer
from tilewright.model.tile_layer import LooseTiles, TileLayer
from tilewright.model.tilemap import TileMap
from tilewright.model.values import Cell, Rect

LAYER_FIELDS = ("visible", "opacity", "offset", "tint")
OBJECT_FIELDS = ("x", "y", "width", "height", "rotation", "visible", "tile")


def fields_of(thing: Layer | MapObject) -> dict[str, Any]:
    names = LAYER_FIELDS if isinstance(thing, Layer) else OBJECT_FIELDS
    return {name: getattr(thing, name) for name in names} | {"properties": dict(thing.properties)}


class RoomChanges:
    """Edited cells are noted as they change, so the cost follows the edits, not the map."""

    def __init__(self, tilemap: TileMap) -> None:
        self._tilemap = tilemap
        self.cells: dict[tuple[CellLayer, Cell], int] = {}
        """What each edited cell first held, in the order of their latest edits."""
        self.layers = {layer: fields_of(layer) for layer in tilemap.layers.walk()}
        self.objects = {thing: (thing.layer, fields_of(thing)) for thing in tilemap.objects}
        self.keys: dict[Layer | MapObject, str] = {}
        """Names that stay the same when other layers and objects are added or moved."""
        self.name_new_things()
        self._loose: dict[TileLayer, LooseTiles] = {
            layer: layer.loose for layer in tilemap.layers.of(TileLayer) if len(layer.loose)
        }
        for layer in tilemap.cell_layers:
            layer.watch(self._on_edit)

    def name_new_things(self) -> None:
        tilemap = self._tilemap
        taken = Counter(key.rpartition("#")[0] for key in self.keys.values())
        things: list[Layer | MapObject] = [
            *tilemap.layers.walk(),
            *tilemap.cell_layers,
            *tilemap.objects,
        ]
        for thing in things:
            if thing not in self.keys:
                name = f"layer {thing.name}" if isinstance(thing, Layer) else _name_of(thing)
                self.keys[thing] = f"{name}#{taken[name]}"
                taken[name] += 1

    def first_fields(self) -> dict[Layer | MapObject, dict[str, Any]]:
        objects = ((thing, fields) for thing, (_, fields) in self.objects.items())
        return dict([*self.layers.items(), *objects])

    def edited_cells(self) -> list[tuple[CellLayer, Cell]]:
        return [
            (layer, cell)
            for (layer, cell), first in self.cells.items()
            if layer.raw(*cell) != first or layer in self._loose
        ]

    def removed_object(self, name: object) -> MapObject | None:
        """A place keeps its name after its object is gone, so a second lever finds no fault."""
        wanted = name.iid if isinstance(name, EntityRef) else name
        named = [thing for thing in self.objects if wanted in (thing.name, thing.id, thing.iid)]
        return named[0] if named and all(thing.layer is None for thing in named) else None

    def revert(self) -> None:
        for (layer, cell), first in reversed(list(self.cells.items())):
            layer.set_raw(*cell, first)
        self.cells.clear()
        for layer, loose in self._loose.items():
            layer.loose = loose
        for each, fields in self.layers.items():
            set_fields(each, fields)
        for objects in self._tilemap.layers.of(ObjectLayer):
            own = [thing for thing, (home, _) in self.objects.items() if home is objects]
            if objects.objects != own:
                for thing in objects:
                    objects.remove(thing)
                for thing in own:
                    objects.add(thing)
        for thing, (_, fields) in self.objects.items():
            set_fields(thing, fields)

    def _on_edit(self, layer: CellLayer, area: Rect, old: Cells | int) -> None:
        showing = DerivedTiles.of(layer)
        if showing is not None and showing.is_writing:  # It follows from an edit already noted.
            return
        if isinstance(old, int):
            edits = [(area.topleft, old)]
        else:
            left, top = area.x - layer.origin[0], area.y - layer.origin[1]
            rows, columns = np.nonzero(layer.cells[top : top + area.h, left : left + area.w] != old)
            cells = zip((columns + area.x).tolist(), (rows + area.y).tolist(), strict=True)
            edits = list(zip(cells, old[rows, columns].tolist(), strict=True))
        for cell, value in edits:
            self.cells[layer, cell] = self.cells.pop((layer, cell), value)


def _name_of(thing: MapObject) -> str:
    """An editor's own id is best. Objects of a text map are numbered in order, but named."""
    by_editor = thing.iid or (thing.id if thing.as_read is not None else 0)
    return f"object {by_editor or thing.name}"


def set_fields(thing: Layer | MapObject, fields: dict[str, Any]) -> None:
    for name, value in fields.items():
        if getattr(thing, name) != value:
            setattr(thing, name, dict(value) if name == "properties" else value)
