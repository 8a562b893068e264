"""Finding every problem in a map. Each check is a function from a world to its problems."""

from collections.abc import Callable, Iterable, Iterator
from typing import Unpack

from tilewright.checks import behaviours, exits, images, walls
from tilewright.checks.salvage import salvage
from tilewright.errors import MapError
from tilewright.formats.files import StrPath, absolute
from tilewright.formats.loading import LoadOptions, level_of, read_with, sources_for
from tilewright.formats.problems import Problems
from tilewright.model.tilemap import TileMap
from tilewright.model.world import Room, World

Check = Callable[[World], Iterable[MapError]]

CHECKS: list[Check] = [
    images.unreadable_images,
    images.stale_tiles,
    walls.start_inside_a_wall,
    walls.walls_that_do_not_block,
    exits.doorways_to_nowhere,
    exits.exits_that_do_not_lead_back,
    exits.blocked_exits,
]


def check(
    source: StrPath | TileMap | World, level: str | None = None, **options: Unpack[LoadOptions]
) -> list[MapError]:
    """Every problem in a file, map or world, in order of place. `level` picks one room."""
    problems = Problems(collect=True)
    found: list[MapError] = []
    try:
        if not isinstance(source, TileMap | World):
            source = read_with(absolute(source), options, problems)
        world = whole = World.of(source)
        if level is not None:
            level_of(world, level)
            world = _part_of(world, [world[level]])
    except MapError as error:
        found += salvage(error, sources_for(options))
    else:
        found += _in_world(world, whole, options)
    unique = {str(error): error for error in problems.found + found}
    return sorted(unique.values(), key=lambda error: (str(error.place.file), error.place.line or 0))


def _in_world(world: World, whole: World, options: LoadOptions) -> Iterator[MapError]:
    sound = []
    for room in world:
        try:
            room.tilemap  # noqa: B018 (loads it)
            sound.append(room)
        except MapError as error:
            yield from salvage(error, sources_for(options))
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
