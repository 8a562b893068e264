"""Endless maps: chunks that are filled when first needed, and dropped when long unused."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import NoReturn

import numpy as np

from tilewright.errors import quoted
from tilewright.model.cell_layer import CellLayer, CellsChanged
from tilewright.model.cells import Cells
from tilewright.model.changes import Change, Changes, Signal
from tilewright.model.chunks import Chunks, chunks_in
from tilewright.model.derived_tiles import DerivedTiles
from tilewright.model.drafts import Draft, Steps, Stroke, drafting, replay
from tilewright.model.layers import LayerChanged
from tilewright.model.objects import MapObject, ObjectChanged
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tile_rules import TileRules
from tilewright.model.tilesets import Tilesets
from tilewright.model.values import Cell, Rect

MAX_CHUNK = 1024

_GENERATION = 2**16  # Cells filled between sweeps, in 16 to 256 chunks.
_OVERDUE = 16  # Generations' worth, after which a read sweeps without waiting for a frame.
_RULE_REACH = 4  # Cells. A tile that follows numbers depends on none further off.
_STROKE_REACH = 8  # Cells. The same for the strokes of a terrain set.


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
        if cells.any():
            self.arrays[key] = cells
        else:
            self.arrays.pop(key, None)


class Generator:
    """Fills and drops the chunks of one map, in all its layers at once.

    A chunk is first filled, and then finished: autotiled, for which its neighbours must be filled.
    Only a finished one is ever read. One that has been edited is pinned, and never dropped. Any
    other goes once it has been unused for two generations.
    """

    def __init__(
        self,
        fill: Callable[[Rect], object],
        side: int,
        home: Rect,
        cell_layers: Callable[[], list[CellLayer]],
        tilesets: Tilesets,
        changes: Changes,
        on_objects: Signal[list[MapObject]],
    ) -> None:
        self.side, self.home = side, home
        self.generation = 0
        self.ready: dict[Cell, int] = {}
        """The finished chunks, each with the generation in which it was last used."""
        self.swept: Signal[()] = Signal()
        """Tells of a new generation. Whoever still uses a chunk must then ask for it again."""
        self.populated: set[Cell] = set()
        """The chunks whose objects are in the map. Filling one again adds none."""
        self.takes_layers = True
        """Whether a layer that is added is generated too. A scene saves it as the game's own."""
        self._fill, self._cell_layers, self._tilesets = fill, cell_layers, tilesets
        self._changes, self._on_objects = changes, on_objects
        self._layers: dict[CellLayer, GeneratedChunks] = {}
        self._filled: dict[Cell, int] = {}
        self._pinned: set[Cell] = set()
        self._expected: dict[Cell, None] = {}
        self._owed: set[Cell] = set()  # Filled, but their objects are not in the map.
        self._added: list[MapObject] | None = None  # While `fill` runs, the objects that it adds.
        self._new_objects: list[MapObject] = []
        self._withholds_objects = False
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
        """Have every chunk of an area finished."""
        if self._added is not None:
            raise RuntimeError("fill cannot draw, move or search in the map that it is filling")
        if may_sweep and self._new_count >= _OVERDUE * self._sweep_at:
            self._sweep()
        for key in chunks_in(area, self.side):
            if key not in self.ready:
                self._finish(key)
            self.ready[key] = self._filled[key] = self.generation
        self._announce_objects()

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
        """Once a frame: drop what is long unused, and fill one chunk ahead of need."""
        if self._new_count >= self._sweep_at and self._new_count >= len(self._filled) // 4:
            self._sweep()
        while self._owed and not self._withholds_objects:
            if (key := min(self._owed)) not in self.populated:
                self._run_fill(key)
            self._owed.discard(key)
        while self._expected:
            if (key := next(iter(self._expected))) in self.ready:
                del self._expected[key]
                continue
            unfilled = [each for each in self._sources_of(key) if each not in self._filled]
            if len(unfilled) > 1:
                self._fill_chunk(unfilled[0])
            else:
                del self._expected[key]
                self._finish(key)
            break
        self._announce_objects()

    @contextmanager
    def withholding_objects(self) -> Iterator[None]:
        """While saving or restoring: the objects of new chunks wait for the next frame."""
        was, self._withholds_objects = self._withholds_objects, True
        try:
            yield
        finally:
            self._withholds_objects = was

    def set_populated(self, keys: Iterable[Cell]) -> None:
        """After a restore, which has taken away the objects of all other chunks."""
        before, self.populated = self.populated, set(keys)
        self._owed |= (before - self.populated) & self._filled.keys()
        self._begin_generation()

    def _sources_of(self, key: Cell) -> list[Cell]:
        """The chunks that must be filled before one can be finished."""
        reach = _STROKE_REACH if self._has_terrain_sets() else 0
        reach = reach or _RULE_REACH * any(map(TileRules.of, self._layers))
        return list(chunks_in(self.area_of(key).grown(reach, reach), self.side))

    def _has_terrain_sets(self) -> bool:
        return any(tileset.wang_sets for tileset in self._tilesets)

    def _fill_chunk(self, key: Cell) -> None:
        drafts, keeps_steps = self._run_fill(key), self._has_terrain_sets()
        for layer, chunks in self._layers.items():
            chunks.put(key, drafts[layer].read(self.area_of(key)))
            if keeps_steps and isinstance(layer, TileLayer):
                chunks.steps[key] = drafts[layer].steps
        self._filled[key] = self.generation
        self._new_count += 1

    def _run_fill(self, key: Cell) -> dict[CellLayer, Draft]:
        area = self.area_of(key)
        drafts = {layer: Draft(self.side, area) for layer in self._layers}
        added: list[MapObject] = []
        self._added, keeps_objects = added, False
        try:
            with drafting(drafts):
                self._fill(area)
            keeps_objects = key not in self.populated and not self._withholds_objects
        finally:
            self._added = None
            for thing in () if keeps_objects else added:
                if thing.layer is not None:
                    thing.layer.remove(thing)
        if added and keeps_objects:
            self.populated.add(key)
            self._new_objects += added
        elif added and key not in self.populated:
            self._owed.add(key)
        return drafts

    def _finish(self, key: Cell) -> None:
        sources, area = self._sources_of(key), self.area_of(key)
        for each in sources:
            if each not in self._filled:
                self._fill_chunk(each)
            self._filled[each] = self.generation
        for layer, chunks in self._layers.items():
            steps = [step for each in sources for step in chunks.steps.get(each, ())]
            if is_painted := any(isinstance(step, Stroke) for step in steps):
                draft = Draft(self.side, area.grown(_STROKE_REACH, _STROKE_REACH))
                replay(layer, steps, draft)
                chunks.put(key, draft.read(area))
            if rules := TileRules.of(layer):
                self._follow_rules(rules, chunks, key)
            if key in chunks.arrays and (is_painted or rules or key in chunks.authored.arrays):
                layer._admit(chunks.arrays[key], area.topleft)
        self.ready[key] = self.generation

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

    def _announce_objects(self) -> None:
        if self._new_objects:
            things, self._new_objects = self._new_objects, []
            self._on_objects.send([thing for thing in things if thing.layer is not None])

    def _sweep(self) -> None:
        self._drop([key for key, used in self._filled.items() if used < self.generation - 1])

    def _drop(self, keys: list[Cell]) -> None:
        for key in set(keys) - self._pinned:
            del self._filled[key]
            self.ready.pop(key, None)
            for chunks in self._layers.values():
                chunks.arrays.pop(key, None)
                chunks.steps.pop(key, None)
        self._begin_generation()

    def _begin_generation(self) -> None:
        self.generation, self._new_count = self.generation + 1, 0
        self.swept.send()

    def _adopt_layers(self) -> None:
        if new := [layer for layer in self._cell_layers() if layer not in self._layers]:
            for layer in new:
                chunks = GeneratedChunks(self, layer._store_in_chunks(self.home, self.side))
                layer._chunks, layer._is_endless, self._layers[layer] = chunks, True, chunks
                for key in self._pinned:
                    chunks.put(key, np.zeros((self.side, self.side), np.uint32))
            self._drop(list(self._filled))
            for layer in new:
                layer._changed("area")

    def _on_change(self, change: Change) -> None:
        if self._added is None:
            is_new = isinstance(change, LayerChanged) and change.field in ("parent", "data")
            if is_new and self.takes_layers:
                self._adopt_layers()
        elif isinstance(change, CellsChanged):
            name = quoted(change.layer.name)
            raise ValueError(f"fill cannot write to layer {name}: add it before making the scene")
        elif isinstance(change, ObjectChanged) and change.field == "layer":
            self._added += [change.object] * (change.object.layer is not None)


def generator_of(layer: CellLayer) -> Generator | None:
    """What fills a layer, if it is endless."""
    return layer._chunks.generator if isinstance(layer._chunks, GeneratedChunks) else None
