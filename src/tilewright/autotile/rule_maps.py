"""A rule map of Tiled's Automapping, compiled: its layers become rules for the kernel."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from tilewright.autotile.rule_layers import RULE_OPTIONS, InputLayer, OutputLayer, RuleLayers
from tilewright.kernel.autotile import (
    CLAIMS,
    WRITES,
    RewriteCondition,
    RewriteOutput,
    RewriteRule,
    RewriteRules,
    Run,
    append_run,
    rising_shares,
)
from tilewright.limits import Budget
from tilewright.model.cells import ID_MASK
from tilewright.model.grids import Grid, IsometricGrid, StaggeredGrid
from tilewright.model.objects import MapObject, ObjectLayer
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tilemap import TileMap
from tilewright.model.tiles import Tile, Tileset
from tilewright.model.values import Cell, Rect

Match = tuple[int, int]
"""A raw value, and the bits of it that count."""

_EMPTY: Match = 0, ID_MASK
_SPECIAL = ("Empty", "NonEmpty", "Other", "Negate", "Ignore")


class Target(NamedTuple):
    """A layer of the map that rules act on."""

    name: str
    holds_objects: bool = False


class Output(NamedTuple):
    """What a rule puts in one layer besides tiles: objects, and the layer's properties."""

    target: Target
    objects: list[MapObject]
    properties: Mapping[str, Any]


@dataclass
class Rule:
    """What the kernel does not hold of a rule. `corner` is that of its input, in the rule map."""

    corner: Cell
    ignores_locks: bool
    always: list[Output]
    choices: list[list[Output]] = field(default_factory=list)


@dataclass
class _OutputSet:
    """What a rule writes under one index. The kernel does `writes`, and the caller `others`."""

    writes: list[RewriteOutput] = field(default_factory=list)
    others: list[Output] = field(default_factory=list)
    weight: float = 1


class RuleMap:
    """The rules of one map. Cells are its own raw values, and layer 0 marks what rules wrote."""

    def __init__(self, tilemap: TileMap, budget: Budget) -> None:
        self.layers = layers = RuleLayers(tilemap)
        self.options, self.place, self.grid = layers.options, tilemap.place, tilemap.grid
        self.tilesets = tilemap.tilesets
        inputs = {Target(each.target) for each in layers.inputs}
        outputs = {_target_of(each) for each in layers.outputs}
        self.input_targets, self.output_targets = inputs, outputs
        ordered = [*map(_target_of, layers.outputs), *sorted(inputs)]
        self.targets = {each: number for number, each in enumerate(dict.fromkeys(ordered), 1)}
        self.program = RewriteRules()
        self.rules: list[Rule] = []
        self.reach = 0
        """The most cells from a position that a rule reads or writes."""
        self.matches_emptiness = False
        """Whether a rule can match where there is no tile at all."""
        self._budget, self._runs = budget, dict[tuple[Match, ...], Run]()
        self._originals: dict[Hashable, Tileset] = {}
        for tileset in tilemap.tilesets:
            self._originals.setdefault(tileset_key(tileset), tileset)
        self._meanings: dict[int, tuple[str, int]] = {0: ("", 0)}
        self._object_cells = {
            each.layer: [(thing, cells_of(thing, tilemap.grid)) for thing in each.layer]
            for each in layers.outputs
            if isinstance(each.layer, ObjectLayer)
        }
        input_cells, output_cells = self._used_cells()
        for patch in _patches(input_cells | output_cells):
            if (given := patch & input_cells) and (written := patch & output_cells):
                self._add_rule(patch, _in_rows(given), _in_rows(written))

    def value_of(self, tile: Tile | None) -> int:
        """Another map's tile as a raw value here. One that no rule can name has an id to itself."""
        if tile is None:
            return 0
        tileset = self._originals.get(tileset_key(tile.tileset))
        if tileset is None or tile.id not in tileset:
            return ID_MASK
        flips = tile.flip_x, tile.flip_y, tile.flip_diagonal, tile.rotate_120
        return self.tilesets.cell(Tile(tileset, tile.id, *flips))

    def _meaning(self, layer: TileLayer, cell: Cell) -> tuple[str, int]:
        """`"Tile"` with its value, one of the special tiles, or `""` for a blank."""
        value = layer.raw(*cell)
        if value not in self._meanings:
            tile = self.tilesets.tile(value)
            kind = tile and tile.properties.get("MatchType")
            kind = "" if tile is None else str(kind) if kind in _SPECIAL else "Tile"
            self._meanings[value] = kind, self.value_of(tile)
        return self._meanings[value]

    def _spend(self, cells: int) -> None:
        self._budget.spend("rule_cells", cells, self.place, "the number of cells in rules")

    def _used_cells(self) -> tuple[set[Cell], set[Cell]]:
        layers = self.layers

        def cells_in(*used: TileLayer | ObjectLayer) -> set[Cell]:
            cells: set[Cell] = set()
            for layer in used:
                if isinstance(layer, TileLayer):
                    self._spend(layer.count)
                    cells.update(cell for cell, _ in layer)
                    continue
                for _, area in self._object_cells[layer]:
                    self._spend(area.w * area.h)
                    cells.update(_cells_in(area))
            return cells

        inputs = layers.input_regions or [each.layer for each in layers.inputs]
        outputs = [each.layer for each in layers.outputs]
        return cells_in(*inputs), cells_in(*(layers.output_regions or outputs))

    def _add_rule(self, patch: set[Cell], given: list[Cell], written: list[Cell]) -> None:
        """`given` and `written` are the cells of the patch that are input and output."""
        layers, program = self.layers, self.program
        box, whole = _bounds(given), _bounds(list(patch))
        self._budget.spend("rules", 1, self.place)
        self._spend(len(given) * len(layers.inputs) + len(written) * len(layers.outputs))
        self._spend(len(layers.option_areas) + sum(map(len, self._object_cells.values())))
        place = self.place.within(f"the rule at {whole.topleft}")
        self._budget.limits.check("rule_reach", max(whole.size), place, "a rule's size in cells")
        options = {name: self.options[name] for name in RULE_OPTIONS}
        for thing, said in layers.option_areas:
            if cells_of(thing, self.grid).contains(whole):
                options |= said
        by_index = defaultdict(list)
        for each in layers.inputs:
            by_index[each.variant].append(each)
        inputs = [self._conditions(each, given, box.topleft) for each in by_index.values()]
        always, choices = self._output_sets(written, box.topleft)
        if (
            options["disabled"]
            or not (always.writes or choices)
            or inputs.count(None) == len(inputs)
        ):
            return
        self.matches_emptiness |= any(
            all(map(self._allows_empty, each)) for each in inputs if each is not None
        )
        marks = [RewriteOutput(0, x - box.x, y - box.y, WRITES, 1) for x, y in written]
        input_runs = [append_run(program.conditions, each) for each in inputs if each is not None]
        choice_runs = [append_run(program.outputs, each.writes) for each in choices]
        shares = rising_shares([each.weight for each in choices])
        program.rules.append(
            RewriteRule(
                probability=options["probability"],
                inputs=append_run(program.runs, ((each, 0.0) for each in input_runs)),
                always=append_run(program.outputs, always.writes + marks),
                choices=append_run(program.runs, zip(choice_runs, shares, strict=True)),
                width=box.w,
                height=box.h,
                modulo_x=max(options["modx"], 1),
                modulo_y=max(options["mody"], 1),
                phase_x=options["offsetx"],
                phase_y=options["offsety"],
                no_overlap=options["nooverlappingoutput"],
                ignores_locks=options["ignorelock"],
            )
        )
        others = [each.others for each in choices]
        self.rules.append(Rule(box.topleft, options["ignorelock"], always.others, others))
        self.reach = max(self.reach, *whole.size)

    def _allows_empty(self, condition: RewriteCondition) -> bool:
        accepted, rejected = (
            [not value & mask for value, mask in self.program.matches[first : first + count]]
            for first, count in (condition.accepted, condition.rejected)
        )
        return (any(accepted) or not accepted) and not any(rejected)

    def _conditions(
        self, layers: list[InputLayer], cells: list[Cell], corner: Cell
    ) -> list[RewriteCondition] | None:
        """Those of one index; `None` if it never matches."""
        conditions, ignores = [], False
        for target in dict.fromkeys(each.target for each in layers):
            own = [each for each in layers if each.target == target]
            used = self._used_tiles(own, cells)
            has_refusals = any(each.is_negative for each in own)
            for cell in cells:
                accepted, rejected, kinds = self._accepted_and_rejected(own, cell, used)
                ignores |= "Ignore" in kinds
                if self.layers.input_regions and not accepted and not has_refusals:
                    rejected += [*used, _EMPTY]
                if "Negate" in kinds:
                    accepted, rejected = rejected, accepted
                if accepted or rejected:
                    self._spend((len(accepted) + len(rejected)) // 16)
                    at = self.targets[Target(target)], cell[0] - corner[0], cell[1] - corner[1]
                    conditions.append(RewriteCondition(*at, *map(self._run, (accepted, rejected))))
        # Most positions fail at a cell that demands a tile, so those come first.
        conditions.sort(key=lambda each: not each.accepted[1])
        return conditions if conditions or ignores else None

    def _used_tiles(self, layers: list[InputLayer], cells: list[Cell]) -> list[Match]:
        """What `Other` is other than."""
        used: dict[Match, None] = {}
        for each in layers:
            for kind, value in (self._meaning(each.layer, cell) for cell in cells):
                if kind in ("Tile", "Empty") and not each.is_negative:
                    used[(value, each.mask) if kind == "Tile" else _EMPTY] = None
        return list(used)

    def _accepted_and_rejected(
        self, layers: list[InputLayer], cell: Cell, used: list[Match]
    ) -> tuple[list[Match], list[Match], set[str]]:
        """At one cell of a rule; with the kinds of tile that are there."""
        accepted: list[Match] = []
        rejected: list[Match] = []
        kinds = set()
        for each in layers:
            kind, value = self._meaning(each.layer, cell)
            yes, no = (rejected, accepted) if each.is_negative else (accepted, rejected)
            kinds.add(kind)
            if kind == "Tile":
                yes.append((value, each.mask))
            elif kind == "Empty" or (not kind and each.blank_is_empty):
                yes.append(_EMPTY)
            elif kind == "NonEmpty":
                no.append(_EMPTY)
            elif kind == "Other":
                no += used
        return accepted, rejected, kinds

    def _run(self, matches: list[Match]) -> Run:
        if (key := tuple(dict.fromkeys(matches))) not in self._runs:
            self._runs[key] = append_run(self.program.matches, key)
        return self._runs[key]

    def _output_sets(self, cells: list[Cell], corner: Cell) -> tuple[_OutputSet, list[_OutputSet]]:
        """What is always written, and what is drawn by weight."""
        sets: dict[str, _OutputSet] = {}
        for each in self.layers.outputs:
            weight = self.layers.weights.get(each.variant, 1)
            own = sets.setdefault(each.variant, _OutputSet(weight=weight))
            writes, objects = self._writes(each, cells, corner)
            if writes:
                own.writes += writes
                own.others.append(Output(_target_of(each), objects, each.properties))
        # With `regions` layers every index competes, even the unnamed one and empty ones.
        is_legacy = bool(self.layers.input_regions)
        always = _OutputSet() if is_legacy else sets.pop("", _OutputSet())
        choices = (each for each in sets.values() if each.writes or is_legacy)
        return always, [each for each in choices if each.weight > 0]

    def _writes(
        self, output: OutputLayer, cells: list[Cell], corner: Cell
    ) -> tuple[list[RewriteOutput], list[MapObject]]:
        number, (left, top), layer = self.targets[_target_of(output)], corner, output.layer
        writes, objects = [], []
        if isinstance(layer, TileLayer):
            for x, y in cells:
                kind, value = self._meaning(layer, (x, y))
                effects = CLAIMS | (WRITES if kind in ("Tile", "Empty") else 0)
                if kind:
                    value = value if kind == "Tile" else 0
                    writes.append(RewriteOutput(number, x - left, y - top, effects, value))
        else:
            region, bounds = set(cells), _bounds(cells)
            for thing, area in self._object_cells[layer]:
                if covered := [each for each in _cells_in(area.clip(bounds)) if each in region]:
                    writes += [
                        RewriteOutput(number, x - left, y - top, CLAIMS, 0) for x, y in covered
                    ]
                    objects.append(thing)
        return writes, objects


def tileset_key(tileset: Tileset) -> Hashable:
    """Equal for tilesets that Tiled takes to be one, though they were read from different maps."""
    images = [tileset.image] if tileset.image else [each.image for each in tileset.tiles.values()]
    paths = tuple(each and each.path for each in images)
    if not paths or None in paths:
        return tileset.path or tileset
    cut = tileset.tile_width, tileset.tile_height, tileset.margin, tileset.spacing, tileset.offset
    return tileset.path or (paths, cut)


def cells_of(thing: MapObject, grid: Grid) -> Rect:
    """The cells that an object's box touches, however it is turned."""
    (width, height), (across, down) = thing.size, thing.alignment
    left, top = thing.x - across * width, thing.y - down * height
    if isinstance(grid, StaggeredGrid):
        corners = (left, top), (left + width, top + height)
        return Rect.around(Rect(*grid.cell_at(*each), 1, 1) for each in corners)
    step_x, step_y = object_step(grid)
    x, y = math.floor(left / step_x), math.floor(top / step_y)
    right, bottom = math.ceil((left + width) / step_x), math.ceil((top + height) / step_y)
    return Rect(x, y, max(right - x, 1), max(bottom - y, 1))


def object_step(grid: Grid) -> Cell:
    """A cell's size, in the coordinates of objects."""
    width = grid.tile_height if isinstance(grid, IsometricGrid) else grid.tile_width
    return width, grid.tile_height


def _target_of(output: OutputLayer) -> Target:
    return Target(output.target, isinstance(output.layer, ObjectLayer))


def _cells_in(area: Rect) -> Iterator[Cell]:
    return ((x, y) for y in range(area.top, area.bottom) for x in range(area.left, area.right))


def _in_rows(cells: set[Cell]) -> list[Cell]:
    return sorted(cells, key=lambda cell: cell[::-1])


def _bounds(cells: list[Cell]) -> Rect:
    array = np.array(cells)
    return Rect.from_edges(*array.min(axis=0).tolist(), *(array.max(axis=0) + 1).tolist())


def _patches(cells: set[Cell]) -> list[set[Cell]]:
    """Cells that touch, even at a corner, in the order of their boxes' top and then left."""
    left, patches = set(cells), []
    for start in _in_rows(cells):
        if start in left:
            left.remove(start)
            found = [start]
            for x, y in found:
                near = left.intersection(_cells_in(Rect(x - 1, y - 1, 3, 3)))
                left -= near
                found += near
            patches.append((_bounds(found).topleft[::-1], set(found)))
    return [patch for _, patch in sorted(patches, key=lambda each: each[0])]
