"""Running the rule maps of Tiled's Automapping on a map."""

import itertools
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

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
from tilewright.model.cell_masks import CellMask
from tilewright.model.cells import Cells, distinct
from tilewright.model.grids import StaggeredGrid
from tilewright.model.layers import Layer
from tilewright.model.objects import MapObject, ObjectLayer
from tilewright.model.snapshots import copy_value
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tilemap import TileMap
from tilewright.model.tiles import Tile
from tilewright.model.values import Cell


def run_rule_maps(
    tilemap: TileMap,
    rule_maps: Iterable[RuleMap],
    region: CellMask,
    seed: int,
    is_locked: Callable[[Layer], bool],
) -> None:
    """Apply each in turn. What one writes joins the region of those after it."""
    for number, rules in enumerate(rule_maps):
        written = _Pass(tilemap, rules, region, is_locked).run(seed * 65_599 + number)
        if written is not None:
            area = region.area.union(written.area)
            region = CellMask(area, region.over(area) | written.over(area))


class _Pass:
    """One rule map over one region, worked on a copy of the cells within its reach."""

    def __init__(
        self, tilemap: TileMap, rules: RuleMap, region: CellMask, is_locked: Callable[[Layer], bool]
    ) -> None:
        self._map, self._rules, options = tilemap, rules, rules.options
        radius = max(options["automappingradius"], 0)
        self._border = "empty"
        if not tilemap.infinite and (options["wrapborder"] or options["overflowborder"]):
            self._border = "wrap" if options["wrapborder"] else "clamp"
        window = region.area.grown(radius + 2 * rules.reach, radius + 2 * rules.reach)
        if not tilemap.infinite:
            window = tilemap.area if self._border == "wrap" else window.clip(tilemap.area)
        size = window.w * window.h * (len(rules.targets) + 1)
        tilemap.limits.check("cells", size, rules.place, "the number of cells that the rules span")
        self._window, self._region = window, dilated(region, radius)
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
        self._write(before, cells, deleted, applied)
        return CellMask(window, cells[0] != 0).cropped()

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
