"""Running the rule maps of Tiled's Automapping on a map."""

import itertools
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray

from tilewright.autotile.islands import all_of, grouped, islands_of, united
from tilewright.autotile.neighbours import dilated
from tilewright.autotile.rule_maps import (
    Output,
    Rule,
    RuleMap,
    Target,
    cells_of,
    object_step,
    tileset_key,
)
from tilewright.kernel.autotile import RewriteCanvas
from tilewright.limits import MAX_COORDINATE
from tilewright.model.cell_masks import CellMask
from tilewright.model.cells import Cells, distinct
from tilewright.model.grids import StaggeredGrid
from tilewright.model.layers import Layer
from tilewright.model.objects import MapObject, ObjectLayer
from tilewright.model.periods import Period
from tilewright.model.snapshots import copy_value
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tilemap import TileMap
from tilewright.model.tiles import Tile
from tilewright.model.values import Cell, Rect


def run_rule_maps(
    tilemap: TileMap,
    rule_maps: Iterable[RuleMap],
    region: list[CellMask] | None,
    seed: int,
    is_locked: Callable[[Layer], bool],
) -> None:
    """Apply each in turn. What one writes joins the region of those after it.

    With no `region` it is the whole map, less the empty space in which no rule can match.
    """
    whole = tilemap.area if region is None else None
    region = list(map(all_of, islands_of(tilemap))) if region is None else region
    for number, rules in enumerate(rule_maps):
        if whole and rules.matches_emptiness:
            region = [*region, all_of(whole)]
        while True:
            passes = _passes(tilemap, rules, region, is_locked)
            written = [mask for each in passes if (mask := each.run(seed * 65_599 + number))]
            in_order = rules.options["matchinorder"]
            if not (whole and in_order and (more := _spread(passes, whole))):
                break
            region = [*region, *more]
        for each in passes:
            each.write()
        region = [*region, *written]


def _passes(
    tilemap: TileMap, rules: RuleMap, region: list[CellMask], is_locked: Callable[[Layer], bool]
) -> list["_Pass"]:
    """One for each part of the region that no rule can reach from another."""
    margin = max(rules.options["automappingradius"], 0) + 2 * rules.reach
    groups = grouped(region, 2 * margin if tilemap.infinite else MAX_COORDINATE)
    size = sum(area.w * area.h for area, _ in groups)
    tilemap.limits.check("cells", size, tilemap.place, "the region's size")
    windows = [area.grown(margin, margin) for area, _ in groups]
    if not tilemap.infinite:
        windows = [_inside(tilemap, rules, each) for each in windows]
    size = sum(each.w * each.h for each in windows) * (len(rules.targets) + 1)
    tilemap.limits.check("cells", size, rules.place, "the number of cells that the rules span")
    return [
        _Pass(tilemap, rules, united(*group), window, is_locked)
        for group, window in zip(groups, windows, strict=True)
    ]


def _inside(tilemap: TileMap, rules: RuleMap, window: Rect) -> Rect:
    """On a finite map. A window that crosses a seam takes in the whole map."""
    area, period = tilemap.area, tilemap._cell_period
    part = window.clip(area)
    crosses = period and ((period.x and part.w < window.w) or (period.y and part.h < window.h))
    return area if crosses or rules.options["wrapborder"] else part


def _spread(passes: list["_Pass"], whole: Rect) -> list[CellMask]:
    """More of the map, where rules wrote past their island, and so may match what they wrote."""
    more = []
    for each in passes:
        written = each.written and each.written.area.overlap(whole)
        if written and not each.given.over(written).all():
            area = each.given.area.union(written)
            more.append(all_of(area.grown(area.w // 4, area.h // 4).clip(whole)))
    return more


def _over_seams(region: CellMask, period: Period, window: Rect, reach: int) -> CellMask:
    """Brought into the map, and then repeated for as far past its seams as a rule reaches."""
    inside = np.zeros((window.h, window.w), np.bool_)
    for part, shift in period.parts(region.area):
        if within := part.overlap(window):
            inside[within.slices_in(window)] |= region.over(within.moved(*shift))
    area = Rect(0, 0, window.w + reach * bool(period.x), window.h + reach * bool(period.y))
    return CellMask(area, period.read(CellMask(window, inside).over, area))


class _Pass:
    """One rule map over one region, worked on a copy of the cells of a window round it."""

    def __init__(
        self,
        tilemap: TileMap,
        rules: RuleMap,
        region: CellMask,
        window: Rect,
        is_locked: Callable[[Layer], bool],
    ) -> None:
        self._map, self._rules, options = tilemap, rules, rules.options
        self._border = "empty"
        if not tilemap.infinite and (options["wrapborder"] or options["overflowborder"]):
            self._border = "wrap" if options["wrapborder"] else "clamp"
        self.given, self._window = region, window
        self._region = dilated(region, max(options["automappingradius"], 0))
        self._seams = tilemap._cell_period if window == tilemap.area else None
        if self._seams:
            self._region = _over_seams(self._region, self._seams, window, rules.reach)
        self.written: CellMask | None = None
        self.write: Callable[[], None] = lambda: None
        """Puts what `run` found in the map."""
        found = {each: _find(tilemap, each) for each in rules.targets}
        self._layers = {each: layer for each, layer in found.items() if layer is not None}
        self._locked = {each for each, layer in self._layers.items() if is_locked(layer)}
        self._own_tilesets = {tileset_key(each): each for each in reversed(list(tilemap.tilesets))}

    def run(self, seed: int) -> CellMask | None:
        """Returns the cells that matching rules cover with their output."""
        rules, options, window = self._rules, self._rules.options, self._window
        if not window.w or not window.h:
            return None
        cells = np.zeros((len(rules.targets) + 1, window.h, window.w), np.uint32)
        for target, layer in self._layers.items():
            if isinstance(layer, TileLayer):
                own = layer.read(window)
                tile_of = self._map.tilesets.tile
                cells[rules.targets[target]] = _mapped(own, lambda v: rules.value_of(tile_of(v)))  # noqa: B023
        before = cells.copy()
        deleted = self._delete(cells) if options["deletetiles"] else []
        canvas = RewriteCanvas(
            cells,
            window,
            [False, *(each in self._locked for each in rules.targets)],
            self._region.mask,
            self._region.area.topleft,
            in_order=options["matchinorder"],
            border=self._border,
            may_overhang=self._map.infinite
            or options["matchoutsidemap"]
            or self._border != "empty",
            seams=self._seams or (0, 0),
        )
        applied, objects = [], 0
        for number, rule in enumerate(rules.rules):
            matches = rules.program.apply(number, canvas, seed)
            for choice, outputs in enumerate([rule.always, *rule.choices], -1):
                if outputs := [each for each in outputs if self._adds_more_than_tiles(rule, each)]:
                    places = matches if choice < 0 else matches[matches[:, 2] == choice]
                    applied += [
                        (rule, each, places[:, :2].copy()) for each in outputs if len(places)
                    ]
                    objects += len(places) * sum(len(each.objects) for each in outputs)
                    self._map.limits.check("objects", objects, rules.place, "the objects to add")
        self.write = partial(self._write, before, cells, deleted, applied)
        self.written = CellMask(window, cells[0] != 0).cropped()
        return self.written

    def _adds_more_than_tiles(self, rule: Rule, output: Output) -> bool:
        may_write = rule.ignores_locks or output.target not in self._locked
        return may_write and bool(output.objects or output.properties)

    def _delete(self, cells: Cells) -> list[MapObject]:
        """Clear the outputs where an input has a tile. Returns the objects that are there."""
        rules, window = self._rules, self._window
        inputs = [rules.targets[each] for each in rules.input_targets]
        cleared = CellMask(window, self._region.over(window) & cells[inputs].any(axis=0))
        objects = []
        for target in rules.output_targets:
            cells[rules.targets[target]][cleared.mask] = 0
            if isinstance(layer := self._layers.get(target), ObjectLayer):
                areas = ((each, cells_of(each, self._map.grid).clip(window)) for each in layer)
                objects += [each for each, area in areas if cleared.over(area).any()]
        return objects

    def _write(
        self,
        before: Cells,
        cells: Cells,
        deleted: list[MapObject],
        applied: list[tuple[Rule, Output, NDArray[np.int32]]],
    ) -> None:
        for target, number in self._rules.targets.items():
            if changed := CellMask(self._window, cells[number] != before[number]).cropped():
                new = cells[number][changed.area.slices_in(self._window)][changed.mask]
                layer, tile_of = self._layer(target), self._rules.tilesets.tile
                assert isinstance(layer, TileLayer)
                new = _mapped(new, lambda v: self._map.tilesets.cell(self._own(tile_of(v))))  # noqa: B023
                with layer.edit(changed.area) as draft:
                    draft[changed.mask] = new
        for thing in deleted:
            thing.layer = None
        for rule, output, places in applied:
            layer = self._layer(output.target)
            if any(layer.properties.get(key) != each for key, each in output.properties.items()):
                layer.properties.update(copy_value(dict(output.properties)))
            if isinstance(layer, ObjectLayer):
                for x, y in places.tolist():
                    for thing in output.objects:
                        layer.add(self._copy(thing, rule.corner, (x, y)))

    def _layer(self, target: Target) -> TileLayer | ObjectLayer:
        """One that the map lacks is added on top, once there is something to put in it."""
        if target not in self._layers and (made := _find(self._map, target)) is not None:
            self._layers[target] = made  # For another island.
        if target not in self._layers:
            layers = self._map.layers
            new_id = max((each.id for each in layers.walk()), default=0) + 1
            self._map.limits.check("layers", len(layers) + 1, self._rules.place, "the layers")
            if target.holds_objects:
                self._layers[target] = layers.add(ObjectLayer(target.name, id=new_id))
            else:
                self._layers[target] = self._map.add_tile_layer(target.name, id=new_id)
        return self._layers[target]

    def _own(self, tile: Tile | None) -> Tile | None:
        """From the map's own tileset, if it has the like."""
        own = self._own_tilesets.get(tileset_key(tile.tileset)) if tile else None
        return replace(tile, tileset=own) if tile and own is not None and tile.id in own else tile

    @cached_property
    def _object_ids(self) -> "itertools.count[int]":
        return itertools.count(max((each.id for each in self._map.objects), default=0) + 1)

    def _copy(self, thing: MapObject, source: Cell, target: Cell) -> MapObject:
        grid = self._map.grid
        if isinstance(grid, StaggeredGrid):
            (x, y), (from_x, from_y) = grid.anchor(*target), grid.anchor(*source)
            dx, dy = x - from_x, y - from_y
        else:
            across, down = object_step(grid)
            dx, dy = (target[0] - source[0]) * across, (target[1] - source[1]) * down
        return replace(
            thing,
            x=thing.x + dx,
            y=thing.y + dy,
            id=next(self._object_ids),
            tile=self._own(thing.tile),
            properties=copy_value(dict(thing.properties)),
        )


def _find(tilemap: TileMap, target: Target) -> TileLayer | ObjectLayer | None:
    kind = ObjectLayer if target.holds_objects else TileLayer
    named = (each for each in tilemap.layers if each.name == target.name)
    return next((each for each in named if isinstance(each, kind)), None)


def _mapped(cells: Cells, new_value: Callable[[int], int]) -> Cells:
    values = sorted(distinct(cells))
    table = np.array([new_value(each) for each in values], np.uint32)
    return table.take(np.array(values, np.uint32).searchsorted(cells))
