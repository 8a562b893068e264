"""The exits of rooms that are joined only by their links, as a text map's are."""

from collections.abc import Callable, Iterator

from tilewright.errors import MapError, Place, quoted
from tilewright.formats.text.layout import OPPOSITE, STEPS
from tilewright.model.keywords import normalize
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tilemap import TileMap
from tilewright.model.values import Cell
from tilewright.model.world import Link, Room, Side, World
from tilewright.motion.collision_world import CollisionWorld


def doorways_to_nowhere(world: World) -> Iterator[MapError]:
    """A gap in a side that is mostly wall, with no exit."""
    for room in () if world.adjoining else world:
        tilemap, exits = room.tilemap, {link.side for link in room.links}
        is_open = _opening_test(tilemap)
        for side in _checked_sides(room):
            # A platform game has pits and sky.
            if side in exits or (tilemap.traits.movement == "platform" and STEPS[side][1]):
                continue
            edge, inward = _line(tilemap, side, 0), _line(tilemap, side, 1)
            gaps = [cell for cell in edge if is_open(cell)]
            pairs = zip(edge, inward, strict=True)
            doors = [
                cell
                for cell, inner in pairs
                if cell in gaps and is_open(inner) and not _warps(tilemap, cell)
            ]
            if doors and 2 * len(gaps) <= len(edge):
                cause = f"the doorway on the {side} side of {quoted(room.name)} leads nowhere"
                remedy = f'Add {side} = "ROOM", wall it up, or say unchecked = ["{side}"].'
                yield MapError(_cell_place(tilemap, doors[0]), cause, remedy)


def exits_that_do_not_lead_back(world: World) -> Iterator[MapError]:
    for room, link, other in _exits(world):
        back = OPPOSITE[link.side]
        if not any(each.side == back and each.room == room.name for each in other.links):
            cause = (
                f"{quoted(room.name)} leads {link.side} to {quoted(other.name)}, "
                f"which does not lead back {back}"
            )
            remedy = (
                f"Give {quoted(other.name)} {back} = {quoted(room.name)} or, for a one-way door, "
                f'give {quoted(room.name)} unchecked = ["{link.side}"].'
            )
            yield MapError(link.place, cause, remedy)


def blocked_exits(world: World) -> Iterator[MapError]:
    """An exit with no doorway, or a doorway that arrives in a wall or outside the next room."""
    for room, link, other in _exits(world):
        here, there, side = room.tilemap, other.tilemap, link.side
        edge = _line(here, side, 0)
        doors = list(filter(_opening_test(here), edge))
        if not doors and not any(_is_hole(here, cell) for cell in edge):
            cause = f"{quoted(room.name)} has an exit {side} but no doorway on that side"
            remedy = f'Open a cell on that edge, or say unchecked = ["{side}"] for a locked door.'
            yield MapError(link.place, cause, remedy)
        edge_x, edge_y = _line(there, OPPOSITE[side], int(here.traits.movement == "cell"))[0]
        arrivals = {(x, y): (edge_x, y) if STEPS[side][0] else (x, edge_y) for x, y in doors}
        is_open = _opening_test(there)
        blocked = [
            door for door, to in arrivals.items() if not (is_open(to) or _is_hole(there, to))
        ]
        # Bodies that move freely just stop at a wall, so one way through is enough for them.
        if blocked and (here.traits.movement == "cell" or blocked == doors):
            arrival = arrivals[blocked[0]]
            where = "inside a wall of" if there.area.holds(*arrival) else "outside"
            cause = f"the {side} doorway arrives at cell {arrival}, {where} {quoted(other.name)}"
            yield MapError(_cell_place(here, blocked[0]), cause, "Line up the two doorways.")


def _exits(world: World) -> Iterator[tuple[Room, Link, Room]]:
    for room in () if world.adjoining else world:
        for link in room.links:
            if link.side in _checked_sides(room) and link.room in world.rooms:
                yield room, link, world[link.room]


def _checked_sides(room: Room) -> list[Side]:
    meant = normalize(str(room.tilemap.traits.unchecked))
    return [side for side in STEPS if side not in meant]


def _line(tilemap: TileMap, side: Side, inset: int) -> list[Cell]:
    """The cells along a side, `inset` cells in from the edge."""
    dx, dy = STEPS[side]
    if dx:
        return [(inset if dx < 0 else tilemap.width - 1 - inset, y) for y in range(tilemap.height)]
    return [(x, inset if dy < 0 else tilemap.height - 1 - inset) for x in range(tilemap.width)]


def _opening_test(tilemap: TileMap) -> Callable[[Cell], bool]:
    collision = CollisionWorld(tilemap)

    def is_open(cell: Cell) -> bool:
        known = tilemap.area.holds(*cell) and not _is_hole(tilemap, cell)
        return known and not collision.is_solid(tilemap.grid.center(*cell))

    return is_open


def _is_hole(tilemap: TileMap, cell: Cell) -> bool:
    """An empty cell of a text map is a mistake already reported: neither doorway nor wall."""
    return tilemap.area.holds(*cell) and not any(each.raw(*cell) for each in tilemap.cell_layers)


def _warps(tilemap: TileMap, cell: Cell) -> bool:
    tiles = [tile for layer in tilemap.layers.of(TileLayer) if (tile := layer[cell])]
    things = [each for each in tilemap.objects if each.rect.holds(*tilemap.grid.center(*cell))]
    said = [tile.traits.handlers for tile in tiles] + [thing.traits.handlers for thing in things]
    return any("warp" in text.lower() for handlers in said for text in handlers.values())


def _cell_place(tilemap: TileMap, cell: Cell) -> Place:
    """A text layer's place is its first row."""
    place = tilemap.layers[0].place
    assert isinstance(place, Place)
    return place._replace(line=place.line and place.line + cell[1]).within(f"cell {cell}")
