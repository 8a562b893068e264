"""A hero to suit a map that names none."""

from importlib import resources
from pathlib import Path
from typing import Any

from tilewright.errors import NOWHERE
from tilewright.formats.files import Files, absolute
from tilewright.formats.images import ImageFile
from tilewright.model.images import Image
from tilewright.model.tilemap import TileMap
from tilewright.model.values import Cell
from tilewright.model.world import Room, World
from tilewright.motion.bodies import MAX_SIDE
from tilewright.motion.controllers import Movement
from tilewright.motion.movement import start_of
from tilewright.scene.poses import Poses
from tilewright.scene.roles import image_of, resized

_VILLAGER = Path(str(resources.files("tilewright"))) / "demo" / "hero.png"
_DRAWN_FOR = 16  # The tile size that the villager suits.
_ROOMS_SEARCHED = 32
_SHARES_OF_A_CELL = {"cell": (1, 1), "walk": (5 / 8, 3 / 8), "platform": (5 / 8, 7 / 8)}


def first_room(world: World) -> Room:
    """The world's own start, unless only another room marks where the player begins."""
    rooms = list(dict.fromkeys([world.start, *world]))[:_ROOMS_SEARCHED]
    return next((room for room in rooms if start_of(room.tilemap)), world.start)


def picture_for(tilemap: TileMap, file: Path | None) -> Any:
    files = Files(tilemap.limits)
    if file is not None:
        return Poses({"idle": Image(ImageFile(absolute(file), files, NOWHERE).pixels)})
    start = start_of(tilemap)
    if start is not None and (start.tile or start.icon):
        return image_of(start)
    pixels, grid = ImageFile(_VILLAGER, files, NOWHERE).pixels, tilemap.grid
    side = min(grid.tile_height, grid.tile_width, 256)
    scale = max(side // _DRAWN_FOR, 1) if side >= 12 else 0.5
    height, width = (max(round(length * scale), 1) for length in pixels.shape[:2])
    return Poses({"idle": Image(resized(pixels, (width, height)))})


def size_for(tilemap: TileMap, movement: Movement) -> Cell:
    """A box that passes through any gap one cell wide."""
    grid = tilemap.grid
    across, down = _SHARES_OF_A_CELL[movement] if grid.orientation == "orthogonal" else (0.25, 0.25)
    width, height = round(grid.tile_width * across), round(grid.tile_height * down)
    return min(max(width, 1), MAX_SIDE), min(max(height, 1), MAX_SIDE)
