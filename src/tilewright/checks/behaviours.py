"""Behaviours and patrols, read as a scene would read them."""

from collections.abc import Iterator

from tilewright.errors import MapError
from tilewright.formats.loading import LoadOptions
from tilewright.formats.world_loader import WorldLoader
from tilewright.model.conventions import actor_objects
from tilewright.model.world import Room, World
from tilewright.scene.patrols import route_of
from tilewright.script.compiler import Compiler
from tilewright.script.lint import Linter


def faulty_behaviours(rooms: list[Room], world: World, options: LoadOptions) -> Iterator[MapError]:
    """Unknown opcodes, bad arguments, and places, doors and patrols that lead nowhere."""
    linter = Linter(Compiler(), WorldLoader(world, options), thorough=True)
    earlier: set[object] = set()  # Rooms that share a tile share its faults.
    for room in rooms:
        faults = [(e, (e.place.file, e.place.line, e.cause)) for e in linter.problems_in(room)]
        yield from (error for error, key in faults if key not in earlier)
        earlier.update(key for error, key in faults if error.place.line)
        for thing in actor_objects(room.tilemap):
            try:
                route_of(thing, room)
            except MapError as error:
                yield error
