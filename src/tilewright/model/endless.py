"""Endless maps: chunks that are filled when first needed, and dropped when long unused."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple, NoReturn

import numpy as np

from tilewright.errors import quoted
from tilewright.model.cell_layer import CellLayer, CellsChanged
from tilewright.model.cells import Cells
from tilewright.model.changes import Change, Changes, Signal
from tilewright.model.chunks import Chunks, chunks_in
from tilewright.model.derived_tiles import DerivedTiles
from tilewright.model.drafts import Draft, Steps, Stroke, drafting, replay
from tilewright.model.generated_objects import (
    Batch,
    GeneratedObjects,
    cells_of,
    checksums_of,
    collecting,
)
from tilewright.model.layers import LayerChanged
from tilewright.model.objects import MapObject, ObjectChanged, ObjectLayer
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tile_rules import TileRules
from tilewright.model.tilesets import Tilesets
from tilewright.model.values import Cell, Rect

MAX_CHUNK = 1024

_GENERATION = 2**16  # Cells filled between sweeps, in 16 to 256 chunks.
_OVERDUE = 16  # Generations' worth, after which a read sweeps without waiting for a frame.
_FEW_EXPECTED = 6  # Chunks.
_UNUSED = -1  # In place of a generation, for a chunk that is ready but was never asked for.
_RULE_REACH = 4  # Cells. A tile that follows numbers depends on none further off.
_STROKE_REACH = 8  # Cells. The same for the strokes of a terrain set.


class Filling(NamedTuple):
    """What `fill` made of a chunk, before autotiling and edits."""

    cells: dict[CellLayer, Cells]
    """Of the layers that it wrote to."""
    objects: dict[str, int]
    """For each class, a checksum of where its objects are."""


class GeneratedChunks(Chunks[np.uint32]):
    """One layer's share of an endless map. `authored` is what it held before that was endless."""

    def __init__(self, generator: "Generator", authored: Chunks[np.uint32]) -> None:
        super().__init__(np.uint32, generator.side)
        self.generator, self.authored = generator, authored
        self.steps: dict[Cell, Steps] = {}

    def get(self, x: int, y: int) -> int:
        generator, side = self.generator, self.side
        if generator.ready.get((x // side, y // side)) != generator.generation:
            generator.need(Rect(x, y, 1, 1))
        return super().get(x, y)

    def set(self, x: int, y: int, value: int) -> int:
        self.generator.pin(Rect(x, y, 1, 1))
        return super().set(x, y, value)

    def read(self, area: Rect) -> Cells:
        self.generator.need(area)
        return super().read(area)

    def write(self, x: int, y: int, values: Cells) -> None:
        self.generator.pin(Rect(x, y, values.shape[1], values.shape[0]))
        super().write(x, y, values)

    def peek(self, area: Rect) -> Cells:
        """What is stored, with nothing filled."""
        return super().read(area)

    def put(self, key: Cell, cells: Cells) -> None:
        """Store what was generated for a chunk, under what was authored there."""
        if (authored := self.authored.arrays.get(key)) is not None:
            cells = np.where(authored != 0, authored, cells)
        if np.count_nonzero(cells):  # Quicker than `any` on so few.
            self.arrays[key] = cells
        else:
            self.arrays.pop(key, None)


class Generator:
    """Fills and drops the chunks of one map, in all its layers at once.

    A chunk is first filled, and then finished: autotiled, for which its neighbours must be filled.
    Only a finished one is ever read. One that has been edited is pinned, and never dropped. Any
    other goes once it has been unused for two generations. Its objects come when it is itself
    needed, and not as a neighbour. Scenes hear of those that only collision has needed once a
    player is near, or actors that move would bring others without end.
    """

    def __init__(
        self,
        fill: Callable[[Rect], object],
        side: int,
        home: Rect,
        cell_layers: Callable[[], list[CellLayer]],
        object_layers: Callable[[], list[ObjectLayer]],
        tilesets: Tilesets,
        changes: Changes,
        on_objects: Callable[[list[MapObject]], None],
    ) -> None:
        self.side, self.home = side, home
        self.generation = 0
        self.ready: dict[Cell, int] = {}
        """The finished chunks, each with the generation in which it was last used."""
        self.swept: Signal[()] = Signal()
        """Tells of a new generation. Whoever still uses a chunk must then ask for it again."""
        self.objects = GeneratedObjects(on_objects)
        self.last_read = Rect(0, 0, 0, 0)
        """The cells that a view or the game last asked for."""
        self.takes_layers = True
        """Whether a layer that is added is generated too. A scene saves it as the game's own."""
        self._fill, self._cell_layers, self._tilesets = fill, cell_layers, tilesets
        self._changes, self._list_object_layers = changes, object_layers
        self._object_layers: dict[ObjectLayer, None] = {}
        self._layers: dict[CellLayer, GeneratedChunks] = {}
        self._filled: dict[Cell, int] = {}
        self._pinned: set[Cell] = set()
        self._expected: dict[Cell, None] = {}
        self._fillings: dict[Cell, Filling] = {}
        self._waiting: dict[Cell, Batch | None] = {}  # Objects yet to come; `None` to make again.
        self._near_players: list[Rect] = []
        self._unclaimed: list[Cell] = []
        self._is_filling = self._withholds_objects = self._has_withheld = False
        self._has_worked = False
        self._new_count, self._sweep_at = 0, min(max(_GENERATION // side**2, 16), 256)
        for layer in cell_layers():
            if DerivedTiles.of(layer) is not None:
                cause = f"the numbers behind layer {quoted(layer.name)} replace its tiles"
                raise ValueError(f"this map cannot be endless: {cause}")

    def __getstate__(self) -> NoReturn:
        raise TypeError("an endless map cannot be copied: its fill would write to the original")

    def start(self) -> None:
        self._adopt_layers()
        self._changes._attach(self._on_change)

    def area_of(self, key: Cell) -> Rect:
        return Rect(key[0] * self.side, key[1] * self.side, self.side, self.side)

    def need(self, area: Rect, may_sweep: bool = True) -> None:
        """Have every chunk of an area finished, with its objects."""
        self._check_not_filling()
        if may_sweep and not self._withholds_objects:
            self.last_read = area
            if self._new_count >= _OVERDUE * self._sweep_at:
                self._sweep()
                self.objects.see_off()
        try:
            for key in chunks_in(area, self.side):
                if key not in self.ready:
                    self._finish(key)
                self._filled[key] = self.generation
                if (key not in self._waiting or self._bring_objects(key)) and self._claim(key):
                    self.ready[key] = self.generation
        finally:
            self.objects.announce()

    def need_around(self, area: Rect, reach: int) -> None:
        """For collision: an area, and whatever may overhang it from some cells further off."""
        self._check_not_filling()
        for key in chunks_in(area.grown(reach, reach), self.side):
            if key not in self.ready:
                self._finish(key)
            self._filled[key] = self.generation
            if key in self._waiting:
                is_inside = area.overlap(self.area_of(key))
                if is_inside or (
                    (batch := self._objects_of(key)) and cells_of(batch).overlap(area)
                ):
                    self._bring_objects(key)
        self.set_near_players(self._near_players)

    def set_near_players(self, areas: list[Rect]) -> None:
        """The cells in which the objects that collision has needed get their actors."""
        self._near_players = areas
        for key in sorted(self.objects.unannounced) if areas else ():
            if any(map(self.area_of(key).overlap, areas)):
                self._claim(key)
        self.objects.announce()

    def pin(self, area: Rect) -> None:
        """Before an edit. The tiles that follow from it must be kept too."""
        if any(map(TileRules.of, self._layers)):
            area = area.grown(_RULE_REACH, _RULE_REACH)
        if not self._pinned.issuperset(keys := list(chunks_in(area, self.side))):
            self.need(area, may_sweep=False)
            self._pinned.update(keys)

    def expect(self, area: Rect) -> None:
        """Have an area filled over the next few frames."""
        keys = chunks_in(area, self.side)
        self._expected.update((key, None) for key in keys if key not in self.ready)

    def tick(self) -> None:
        """Drop what is long unused, and fill one chunk ahead of need.

        An update and a draw both call it, so it rests after each piece of work, unless much waits.
        """
        has_worked, self._has_worked = self._has_worked, False
        if has_worked and len(self._expected) <= _FEW_EXPECTED:
            return
        if self._new_count >= self._sweep_at and self._new_count >= len(self._filled) // 4:
            self._sweep()
        if self.objects.is_busy and not self._withholds_objects:
            self.objects.announce()
            self._has_worked = self.objects.tick(is_idle=not self._expected)
        while self._expected:
            if (key := next(iter(self._expected))) in self.ready:
                del self._expected[key]
                continue
            unfilled = [each for each in self._sources_of(key) if each not in self._filled]
            if len(unfilled) > 1:
                self._fill_chunk(unfilled[0])
            else:
                del self._expected[key]
                self.need(self.area_of(key), may_sweep=False)
            self._has_worked = True
            break

    @contextmanager
    def withholding_objects(self) -> Iterator[None]:
        """While saving or restoring: no objects come or go, and theirs is asked for again."""
        self.objects.announce()
        was, self._withholds_objects = self._withholds_objects, True
        try:
            yield
        finally:
            self._withholds_objects = was
            if self._has_withheld and not was:
                self._has_withheld = False
                self.swept.send()

    def filling_of(self, key: Cell) -> Filling:
        """What the map has of a chunk."""
        if key not in self._filled:
            self._fill_chunk(key)
        return self._fillings[key]

    def try_fill(self, key: Cell) -> tuple[Filling, Batch]:
        """What `fill` would now make of a chunk. The map is left as it is."""
        drafts, batch = self._run_fill(key)
        return _filling(key, drafts, batch), batch

    def forget_cells(self, even_edited: bool) -> None:
        """Have `fill` make the chunks again, since it may now make other land."""
        if even_edited:
            self._pinned.clear()
        self._drop_all()
        for layer in self._layers if even_edited else ():
            layer._changed("area")

    def _sources_of(self, key: Cell) -> list[Cell]:
        """The chunks that must be filled before one can be finished."""
        reach = _STROKE_REACH if self._has_terrain_sets() else 0
        reach = reach or _RULE_REACH * any(map(TileRules.of, self._layers))
        return list(chunks_in(self.area_of(key).grown(reach, reach), self.side)) if reach else [key]

    def _has_terrain_sets(self) -> bool:
        return any(tileset.wang_sets for tileset in self._tilesets)

    def _fill_chunk(self, key: Cell) -> None:
        (drafts, batch), keeps_steps = self._run_fill(key), self._has_terrain_sets()
        self._fillings[key] = _filling(key, drafts, batch)
        for layer, chunks in self._layers.items():
            chunks.put(key, drafts[layer].read(drafts[layer].area))
            if keeps_steps and isinstance(layer, TileLayer):
                chunks.steps[key] = drafts[layer].steps
        if batch or key in self.objects.by_chunk:
            self._waiting[key] = batch
        self._filled[key] = self.generation
        self._new_count += 1

    def _run_fill(self, key: Cell) -> tuple[dict[CellLayer, Draft], Batch]:
        area = self.area_of(key)
        drafts = {layer: Draft(self.side, area) for layer in self._layers}
        self._is_filling = True
        try:
            with drafting(drafts), collecting(self._object_layers, key) as batch:
                self._fill(area)
        finally:
            self._is_filling = False
        return drafts, batch

    def _objects_of(self, key: Cell) -> Batch:
        if (batch := self._waiting[key]) is None:
            batch = self._waiting[key] = self._run_fill(key)[1]
        return batch

    def _claim(self, key: Cell) -> bool:
        if key in self.objects.unannounced:
            if self._withholds_objects:
                self._has_withheld = True
                return False
            self.objects.claim(key)
        return True

    def _check_not_filling(self) -> None:
        if self._is_filling:
            raise RuntimeError("fill cannot draw, move or search in the map that it is filling")

    def _bring_objects(self, key: Cell) -> bool:
        if self._withholds_objects:
            self._has_withheld = True
            return False
        self.objects.bring(key, self._objects_of(key))
        del self._waiting[key]
        return True

    def _finish(self, key: Cell) -> None:
        sources, area = self._sources_of(key), self.area_of(key)
        for each in sources:
            if each not in self._filled:
                self._fill_chunk(each)
            self._filled[each] = self.generation
        for layer, chunks in self._layers.items():
            if sources == [key] and not chunks.authored.arrays:  # Nothing is autotiled.
                continue
            steps = [step for each in sources for step in chunks.steps.get(each, ())]
            if is_painted := any(isinstance(step, Stroke) for step in steps):
                draft = Draft(self.side, area.grown(_STROKE_REACH, _STROKE_REACH))
                replay(layer, steps, draft)
                chunks.put(key, draft.read(area))
            if rules := TileRules.of(layer):
                self._follow_rules(rules, chunks, key)
            if key in chunks.arrays and (is_painted or rules or key in chunks.authored.arrays):
                layer._admit(chunks.arrays[key], area.topleft)
        self.ready[key] = _UNUSED

    def _follow_rules(self, rules: TileRules, chunks: GeneratedChunks, key: Cell) -> None:
        def authored(layer: CellLayer, area: Rect) -> Cells:
            return self._layers[layer].authored.read(area)

        def stored(layer: CellLayer, area: Rect) -> Cells:
            return self._layers[layer].peek(area)

        area = self.area_of(key)
        tiles = rules.derive(area, stored)[0].cells
        if (own := chunks.authored.arrays.get(key)) is not None:  # A tile set by hand stays.
            tiles[(own != 0) & (own != rules.derive(area, authored)[0].cells)] = 0
        if tiles.any():
            chunks.arrays[key] = np.where(tiles != 0, tiles, chunks.peek(area))

    def _sweep(self) -> None:
        unused = [key for key, used in self._filled.items() if used < self.generation - 1]
        far = [key for key in unused if self._waiting.get(key, ()) is not None]
        self.objects.let_go([*far, *(key for key in self._unclaimed if key not in self._filled)])
        self._unclaimed = []
        self._drop(unused)

    def _drop_all(self) -> None:
        """Their objects stay until the next sweep, by when those in use have been asked for."""
        self._unclaimed = list(self.objects.by_chunk)
        self._drop(list(self._filled))

    def _drop(self, keys: list[Cell]) -> None:
        for key in keys:
            if key in self._pinned:
                if self._fillings[key].objects:
                    self._waiting[key] = None
                continue
            del self._filled[key], self._fillings[key]
            self.ready.pop(key, None)
            self._waiting.pop(key, None)
            for chunks in self._layers.values():
                chunks.arrays.pop(key, None)
                chunks.steps.pop(key, None)
        self.generation, self._new_count = self.generation + 1, 0
        self.swept.send()

    def _adopt_layers(self) -> None:
        if late := [each for each in self._list_object_layers() if each not in self._object_layers]:
            self._object_layers |= dict.fromkeys(late)
            self._drop_all()
        if new := [layer for layer in self._cell_layers() if layer not in self._layers]:
            for layer in new:
                chunks = GeneratedChunks(self, layer._store_in_chunks(self.home, self.side))
                layer._chunks, layer._is_endless, self._layers[layer] = chunks, True, chunks
                for key in self._pinned:
                    chunks.put(key, np.zeros((self.side, self.side), np.uint32))
            self._drop_all()
            for layer in new:
                layer._changed("area")

    def _on_change(self, change: Change) -> None:
        if not self._is_filling:
            is_new = isinstance(change, LayerChanged) and change.field in ("parent", "data")
            if is_new and self.takes_layers:
                self._adopt_layers()
            elif not self.objects.is_arranging:
                self._follow_objects(change)
        elif isinstance(change, CellsChanged) or (
            isinstance(change, ObjectChanged) and change.layer not in self._object_layers
        ):
            name = quoted(change.layer.name)
            raise ValueError(f"fill cannot write to layer {name}: add it before making the scene")

    def _follow_objects(self, change: Change) -> None:
        match change:
            case ObjectChanged(object=thing) if origin := self.objects.origins.get(thing):
                if change.field == "layer":
                    self.objects.raised.add(thing)
                self._claim(origin.chunk)  # A save must know if it changed before it had an actor.
            case LayerChanged(layer=ObjectLayer() as layer, field="objects"):
                self.objects.note_order(layer)


def _filling(key: Cell, drafts: dict[CellLayer, Draft], batch: Batch) -> Filling:
    cells = {layer: draft.arrays[key] for layer, draft in drafts.items() if key in draft.arrays}
    return Filling(cells, checksums_of(batch) if batch else {})


def generator_of(layer: CellLayer) -> Generator | None:
    """What fills a layer, if it is endless."""
    return layer._chunks.generator if isinstance(layer._chunks, GeneratedChunks) else None
