"""A hero to suit a map that names none."""

from importlib import resources
from pathlib import Path

from tilewright import (
    Actor,
    Image,
    MapObject,
    Movement,
    Poses,
    Room,
    Size,
    TileMap,
    World,
    load_image,
    start_of,
)

_VILLAGER = Path(str(resources.files("tilewright"))) / "demo" / "hero.png"
_DRAWN_FOR = 16  # The tile size that the villager suits.
_SMALLEST_TILE = 4
_ROOMS_SEARCHED = 32
_SHARES_OF_A_CELL = {"cell": (1, 1), "walk": (5 / 8, 3 / 8), "platform": (5 / 8, 7 / 8)}


def first_room(world: World) -> Room:
    """The world's own start, unless only another room marks where the player begins."""
    rooms = list(dict.fromkeys([world.start, *world]))[:_ROOMS_SEARCHED]
    return next((room for room in rooms if start_of(room.tilemap)), world.start)


def picture_for(tilemap: TileMap, file: Path | None) -> Poses | MapObject:
    if file is not None:
        return Poses({"idle": load_image(file, tilemap.limits)})
    start = start_of(tilemap)
    if start is not None and (start.tile or start.icon):
        return start
    pixels = load_image(_VILLAGER).pixels
    side = min(*_unit(tilemap), 256)
    scale = max(side // _DRAWN_FOR, 1)
    pixels = pixels.repeat(scale, 0).repeat(scale, 1) if side >= 12 else pixels[1::2, 1::2]
    return Poses({"idle": Image(pixels)})


def size_for(tilemap: TileMap, movement: Movement) -> Size:
    """A box that passes through any gap one cell wide."""
    grid = tilemap.grid
    across, down = _SHARES_OF_A_CELL[movement] if grid.orientation == "orthogonal" else (0.25, 0.25)
    wide, high = (grid.tile_width, grid.tile_height) if movement == "cell" else _unit(tilemap)
    width, height = round(wide * across), round(high * down)
    return min(max(width, 1), Actor.MAX_SIDE), min(max(height, 1), Actor.MAX_SIDE)


def _unit(tilemap: TileMap) -> Size:
    """The size of a cell, unless the cells are only the pixels of a painting."""
    size = tilemap.grid.tile_width, tilemap.grid.tile_height
    return size if min(size) >= _SMALLEST_TILE else (_DRAWN_FOR, _DRAWN_FOR)
