"""Autotiling rules that cannot be run, and terrains that cannot be painted."""

from collections.abc import Iterator

from tilewright.autotile.auto_layer import AutoLayer
from tilewright.autotile.rule_layers import is_rule_map
from tilewright.autotile.rule_maps import RuleMap
from tilewright.errors import MapError, quoted
from tilewright.limits import Budget
from tilewright.model.tile_rules import TileRules
from tilewright.model.world import World


def faulty_auto_rules(world: World) -> Iterator[MapError]:
    found = (TileRules.of(layer) for room in world for layer in room.tilemap.layers)
    for rules in dict.fromkeys(each.rules for each in found if isinstance(each, AutoLayer)):
        problems: list[MapError] = []
        try:
            rules.read_groups(problems)
        except MapError as error:
            problems.append(error)
        yield from problems


def faulty_rule_maps(world: World) -> Iterator[MapError]:
    """In a map that has the layers of Tiled's Automapping."""
    for room in world:
        if is_rule_map(room.tilemap):
            yield from RuleMap(room.tilemap, Budget(room.tilemap.limits)).layers.warnings


def terrain_tiles_that_are_gone(world: World) -> Iterator[MapError]:
    for tileset in dict.fromkeys(each for room in world for each in room.tilemap.tilesets):
        for wang_set in tileset.wang_sets:
            if gone := sorted(each for each in wang_set.tiles if each not in tileset):
                cause = (
                    f"terrain set {quoted(wang_set.name)} marks the tiles {quoted(gone)},"
                    f" which tileset {quoted(tileset.name)} does not have"
                )
                yield MapError(tileset.place, cause, "Restore the tiles, or clear their marks.")
