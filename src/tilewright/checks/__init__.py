"""The checks of `tilewright check`. Each is a function from a world to its problems."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Unpack, cast

from tilewright.checks import autotiling, behaviours, exits, images, spelling, walls
from tilewright.errors import MapError
from tilewright.formats.diagnostics import Diagnostics
from tilewright.formats.loading import LoadOptions, MapPath, level_of, read_with
from tilewright.formats.tiled.automapping import is_rule_list, rule_problems
from tilewright.model.tilemap import TileMap
from tilewright.model.world import Room, World

__all__ = ["CHECKS", "check"]

CHECKS: list[Callable[[World], Iterable[MapError]]] = [
    images.unreadable_images,
    images.stale_tiles,
    walls.start_inside_a_wall,
    walls.walls_that_do_not_block,
    exits.doorways_to_nowhere,
    exits.exits_that_do_not_lead_back,
    exits.blocked_exits,
    autotiling.faulty_auto_rules,
    autotiling.faulty_rule_maps,
    autotiling.terrain_tiles_that_are_gone,
    spelling.misspelt_keywords,
]
"""The checks that `check` runs: functions from a world to its problems. A game may add more."""


def check(
    source: MapPath | TileMap | World, level: str | None = None, **options: Unpack[LoadOptions]
) -> list[MapError]:
    """Every problem in a file, map or world, in order of place. `level` picks one room."""
    diagnostics = Diagnostics(collect=True)
    found: list[MapError] = []
    try:
        if not isinstance(source, TileMap | World):
            if is_rule_list(source, options):
                return rule_problems(source, options)
            source = read_with(source, options, diagnostics)
            options = cast(LoadOptions, source.source.options)
        world = whole = World.of(source)
        if level is not None:
            level_of(world, level)
            world = _part_of(world, [world[level]])
    except MapError as error:
        found.append(error)
    else:
        found += _in_world(world, whole, options or cast(LoadOptions, source.source.options))
    unique = {str(error): error for error in diagnostics.found + found}
    return sorted(unique.values(), key=lambda error: (str(error.place.file), error.place.line or 0))


def _in_world(world: World, whole: World, options: LoadOptions) -> Iterator[MapError]:
    sound = []
    for room in world:
        try:
            room.tilemap  # noqa: B018 (loads it)
            sound.append(room)
        except MapError as error:
            yield error
    for each in CHECKS if sound else ():
        try:
            yield from each(world if len(sound) == len(world) else _part_of(world, sound))
        except MapError as error:
            yield error
    yield from behaviours.faulty_behaviours(sound, whole, options)


def _part_of(world: World, rooms: list[Room]) -> World:
    part = World(rooms, world.path, world.properties)
    part.adjoining, part.start = world.adjoining, part.rooms.get(world.start.name, part.start)
    return part
