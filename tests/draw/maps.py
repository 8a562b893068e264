"""Small maps made in code, and ways to look at them."""

from types import SimpleNamespace

import numpy as np
import pygame

import tilewright as tw

RED, GREEN, BLUE = (255, 0, 0), (0, 200, 0), (0, 0, 250)
GREY, WHITE = (100, 100, 100), (255, 255, 255)
MAP_SIDE = 12

GRIDS = {
    "orthogonal": tw.SquareGrid(16, 16),
    "orthogonal, odd": tw.SquareGrid(13, 7, "left-up"),
    "oblique": tw.SquareGrid(16, 16, skew=(4, 0)),
    "oblique both ways": tw.SquareGrid(16, 16, skew=(-4, 4)),
    "isometric": tw.IsometricGrid(32, 16, MAP_SIDE),
    "staggered y": tw.StaggeredGrid(32, 16, "y", "odd"),
    "staggered x": tw.StaggeredGrid(32, 16, "x", "even"),
    "hexagonal y": tw.StaggeredGrid(28, 24, "y", "even", 12),
    "hexagonal x": tw.StaggeredGrid(24, 28, "x", "odd", 12),
}


def sheet(*pictures, name="sheet", **fields):
    """A tileset of equal pictures."""
    height, width = pictures[0].shape[:2]
    return tw.Tileset(name, width, height, tw.Image(np.hstack(pictures)), **fields)


def block(color, width=16, height=16):
    return np.full((height, width, 4), (*color, 255)[:4], np.uint8)


def noise(width, height, seed=0):
    pixels = np.random.default_rng(seed).integers(0, 256, (height, width, 4), np.uint8)
    pixels[..., 3] = 255
    return pixels


def cell_shaped(grid, *colors):
    """A tileset whose tiles hold exactly the pixels of a cell."""
    corners = np.array(grid.outline(0, 0))
    (left, top), (right, bottom) = corners.min(axis=0).astype(int), corners.max(axis=0).astype(int)
    xs, ys = range(left, right), range(top, bottom)
    inside = np.array([[grid.cell_at(x + 0.5, y + 0.5) == (0, 0) for x in xs] for y in ys])
    pictures = [block(color, len(xs), len(ys)) * inside[..., None] for color in colors]
    x, y = grid.anchor(0, 0)
    return sheet(*pictures, offset=(int(left - x), int(bottom - y)))


def filled(tilemap, name, tile, **style):
    layer = tilemap.add_tile_layer(name, **style)
    with layer.edit() as cells:
        cells[:] = tilemap.tilesets.cell(tile)
    return layer


def plain_map(color=GREY, size=(MAP_SIDE, MAP_SIDE), grid=GRIDS["orthogonal"]):
    tilemap = tw.TileMap(*size, grid)
    filled(tilemap, "ground", cell_shaped(grid, color)[0])
    return tilemap


def noisy_map(side=MAP_SIDE):
    """No two neighbouring pixels are alike, so any slip shows."""
    tilemap = tw.TileMap(side, side, GRIDS["orthogonal"])
    tilemap.tilesets.add(sheet(*(noise(16, 16, seed) for seed in range(5))))
    with tilemap.add_tile_layer("ground").edit() as cells:
        cells[:] = np.random.default_rng(0).integers(1, 6, cells.shape)
    return tilemap


def sprite(color, x, y, width=8, height=8, **more):
    image = pygame.Surface((width, height), 0, 32)
    image.fill(color)
    return SimpleNamespace(image=image, rect=pygame.Rect(x, y, width, height), **more)


def pixels_of(surface):
    return pygame.surfarray.array3d(surface).transpose(1, 0, 2).astype(int)


def shown(view, size=(64, 48), sprites=(), time_ms=0):
    """RGB, `[y, x]`."""
    view.draw(surface := pygame.Surface(size, 0, 32), sprites, time_ms)
    return pixels_of(surface)


def at(picture, x, y):
    return tuple(picture[y, x, :3].tolist())
