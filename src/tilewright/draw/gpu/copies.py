"""The GPU's copies of atlases, cells, stamps and sprites. Only what changed is sent again."""

import weakref
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import numpy as np

from tilewright.draw.gpu.device import Device, Unit
from tilewright.draw.gpu.tables import COLORS, VECTORS, WORDS, Form, Table
from tilewright.kernel.atlas import BARE, Atlas, PackedPixels
from tilewright.kernel.compose import CellGrid, Pair, Sprites, Stamps
from tilewright.model.cell_layer import CellLayer, CellsChanged
from tilewright.model.changes import Changes, listens_to
from tilewright.model.layers import Group, LayerChanged
from tilewright.model.values import Rect

# Cells that take about as long to send as one more call to the driver does.
_CELLS_A_CALL = 1024
_SAMPLE_SIDE = 64


class CellTable(NamedTuple):
    """A grid's cells on the GPU."""

    table: Table
    strides: Pair  # By column and by row.
    filled: float  # Roughly, the share of cells that hold a tile.


class Copy:
    """The tables that hold one thing."""

    tables: tuple[Table, ...]


class AtlasCopy(Copy):
    """An atlas's pixels, pictures and animation table."""

    def __init__(self, new_table: Callable[[Form], Table]) -> None:
        self.tables = new_table(COLORS), new_table(VECTORS), new_table(WORDS)
        self._sent = -1, 0, 0
        self._pictures = self._shown = np.zeros(0, np.uint32)

    def catch_up(self, atlas: Atlas) -> None:
        pixels, pictures, shown = self.tables
        clearings, pixels_sent, _ = self._sent
        state = atlas.clearings, atlas.pixels_used, atlas.pictures_used
        if state != self._sent:
            first = pixels_sent if clearings == atlas.clearings else 0
            pixels.update(atlas.pixels[: atlas.pixels_used], first)
            words = atlas.pictures[: atlas.pictures_used].view(np.uint32)
            self._pictures = _send_changes(pictures, words, self._pictures)
            self._sent = state
        self._shown = _send_changes(shown, atlas.shown, self._shown)

    def use(self, *units: Unit) -> None:
        for table, unit in zip(self.tables, units, strict=False):
            table.use(unit)


def _send_changes(table: Table, now: PackedPixels, sent: PackedPixels) -> PackedPixels:
    """Returns a copy of what the table then holds."""
    if not 0 < len(sent) <= len(now):
        table.update(now)
        return now.copy()
    if now.tobytes() == sent.tobytes():  # Quicker than NumPy on the usual small table.
        return sent
    changed = np.flatnonzero(now[: len(sent)] != sent)
    if len(now) > len(sent):
        changed = np.append(changed, [len(sent), len(now) - 1])
    first, last = (int(changed[at]) // table.form.words for at in (0, -1))
    table.update(now, first, last + 1)
    return now.copy()


class LayerCopy(Copy):
    """A layer's cells, and the edits that are not yet sent."""

    def __init__(self, table: Table) -> None:
        self.tables = (table,)
        self._area: Rect | None = None
        self._edits: list[Rect] = []
        self._most_edits = 0
        self._table = CellTable(table, (1, 0), 1)

    def catch_up(self, layer: CellLayer, follow: Callable[[Changes], None]) -> CellTable:
        (table,), area = self.tables, layer.area
        if area != self._area:
            follow(layer.tilemap.changes)
            table.update(layer.cells)
            self._area, self._most_edits = area, 16 + area.w * area.h // _CELLS_A_CALL
            sample = layer.cells[:: area.h // _SAMPLE_SIDE + 1, :: area.w // _SAMPLE_SIDE + 1]
            self._table = CellTable(table, (1, area.w), np.count_nonzero(sample) / sample.size)
        elif self._edits:
            cells = layer.cells
            for edit in self._edits:
                left, top, right, bottom = edit.moved(-area.x, -area.y).edges
                rows = 1 if area.w - edit.w > _CELLS_A_CALL else edit.h
                for y in range(top, bottom, rows):
                    table.update(cells, y * area.w + left, (y + rows - 1) * area.w + right)
        self._edits.clear()
        return self._table

    def forget(self) -> None:
        self._area = None

    def note(self, edit: Rect) -> None:
        if len(self._edits) < self._most_edits:
            self._edits.append(edit)
        else:  # Sending it all is quicker, and a layer that is out of sight keeps no endless list.
            self._area = None


class CellsCopy(Copy):
    """Cells whose edits nothing reports, such as the one that an image layer repeats."""

    def __init__(self, table: Table) -> None:
        self.tables, self._sent = (table,), np.zeros(0, np.uint32)

    def catch_up(self, cells: PackedPixels) -> CellTable:
        distinct = cells[tuple(slice(None if stride else 1) for stride in cells.strides)]
        self._sent = _send_changes(self.tables[0], distinct.ravel(), self._sent)
        height, width = distinct.shape
        return CellTable(self.tables[0], (int(width > 1), width * (height > 1)), 1)


class ArrayCopy(Copy):
    """An array that never changes: a pass's sprites, the colours of its cells, or its masks."""

    def __init__(self, table: Table, items: Sprites | PackedPixels) -> None:
        self.tables = (table,)
        table.update(items)


class StampsCopy(Copy):
    """Stamps, with four texels for each, as stamps.vert reads them."""

    def __init__(self, table: Table, stamps: Stamps) -> None:
        vectors = np.zeros((len(stamps), 16), np.int32)
        for column, name in enumerate(("x", "y", "width", "height", "tile", "variant", "opacity")):
            vectors[:, column] = stamps[name]
        vectors[:, 7], vectors[:, 11] = stamps["inverse_color"], stamps["mask"]
        # Bytes, since NumPy takes microseconds to start any search of a few stamps.
        sampled = BARE in stamps["variant"].tobytes()
        colored = bool(np.count_nonzero(vectors[:, 7]))
        self.tables, self.defines = (table,), ("SAMPLED",) * sampled + ("COLORED",) * colored
        if sampled:
            floats = vectors.view(np.float32)
            floats[:, 8:11], floats[:, 12:15] = (stamps[name].clip(-1e30, 1e30) for name in "uv")
        table.update(vectors)
        self.breaks: list[int] = []
        if np.count_nonzero(sources := stamps["source"]):
            self.breaks = (np.flatnonzero(sources[1:] != sources[:-1]) + 1).tolist()


_Copy = TypeVar("_Copy", bound=Copy)


class Copies:
    """Every copy. One lasts as long as its original, and its textures then serve a new one."""

    def __init__(self, device: Device) -> None:
        self._device = device
        self._copies: dict[int, tuple[weakref.ref[Any], Any]] = {}
        self._orphans: list[Copy] = []
        self._spare: list[Table] = []

    def atlas(self, atlas: Atlas) -> AtlasCopy:
        copy = self._of(atlas, lambda: AtlasCopy(self._table))
        copy.catch_up(atlas)
        return copy

    def cells(self, grid: CellGrid) -> CellTable:
        if isinstance(grid.layer, CellLayer):
            copy = self._of(grid.layer, lambda: LayerCopy(self._table(WORDS)))
            return copy.catch_up(grid.layer, self._follow)
        return self._of(grid.cells, lambda: CellsCopy(self._table(WORDS))).catch_up(grid.cells)

    def stamps(self, stamps: Stamps) -> tuple[Table, tuple[str, ...], list[int]]:
        """The table of some stamps, the defines that they need, and where their source changes."""
        copy = self._of(stamps, lambda: StampsCopy(self._table(VECTORS), stamps))
        return copy.tables[0], copy.defines, copy.breaks

    def sprites(self, sprites: Sprites) -> Table:
        return self._of(sprites, lambda: ArrayCopy(self._table(VECTORS), sprites)).tables[0]

    def words(self, words: PackedPixels) -> Table:
        return self._of(words, lambda: ArrayCopy(self._table(WORDS), words)).tables[0]

    def recycle(self) -> None:
        """Free textures, once a frame: originals die on any thread, but these on the context's."""
        while self._spare:
            self._spare.pop().release()
        while self._orphans:
            self._spare += self._orphans.pop().tables

    def release(self) -> None:
        while self._copies:
            self._orphans.append(self._copies.popitem()[1][1])
        while self._orphans or self._spare:
            self.recycle()

    def _follow(self, changes: Changes) -> None:
        changes.subscribe(self._on_cells)
        changes.subscribe(self._on_layer)

    @listens_to(CellsChanged)
    def _on_cells(self, change: CellsChanged) -> None:
        if entry := self._copies.get(id(change.layer)):
            entry[1].note(change.area)

    @listens_to(LayerChanged)
    def _on_layer(self, change: LayerChanged) -> None:
        if change.field == "parent":  # Off the map, its edits send no notices.
            moved = change.layer
            for each in moved.walk() if isinstance(moved, Group) else [moved]:
                if entry := self._copies.get(id(each)):
                    entry[1].forget()

    def _of(self, original: object, make: Callable[[], _Copy]) -> _Copy:
        entry = self._copies.get(id(original)) or self._add(original, make())
        copy: _Copy = entry[1]
        return copy

    def _add(self, original: object, copy: Copy) -> tuple[weakref.ref[Any], Any]:
        key = id(original)
        self._copies[key] = weakref.ref(original, lambda _: self._orphan(key)), copy
        return self._copies[key]

    def _orphan(self, key: int) -> None:
        if entry := self._copies.pop(key, None):
            self._orphans.append(entry[1])

    def _table(self, form: Form) -> Table:
        for index, table in enumerate(self._spare):
            if table.form == form:
                return self._spare.pop(index)
        return Table(self._device, form)
