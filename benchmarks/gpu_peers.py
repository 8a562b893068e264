"""Ways to draw a map with OpenGL. Each is made once, then called with a camera and a time.

They share one hidden window, and so one driver. Each call waits until its picture is finished.
"""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np
import pygame
from numpy.typing import NDArray
from PIL import Image

import tilewright as tw
from benchmarks.peers import Draw
from benchmarks.scenes import DETAIL, GROUND, TILE, tile_art
from tilewright.draw.gpu import GpuRenderer

if sys.platform == "linux" and not os.environ.get("DISPLAY"):
    os.environ["ARCADE_HEADLESS"] = "1"  # Read when arcade is imported.

import arcade

SPRITE_TILES = DETAIL[-16:]
_IN_FRONT = 2**-9  # Too little to see. It sorts a sprite after the tiles of its own row.


class Load(NamedTuple):
    """What a game does besides scrolling: sprites that move, and cells that change each frame."""

    zoom: float = 1
    sprites: int = 0
    edits: int = 0


ONLY_SCROLLING = Load()


class Screen:
    def __init__(self, size: tuple[int, int]) -> None:
        self.size, self.window = size, arcade.Window(*size, visible=False, antialiasing=False)
        self.gpu = GpuRenderer()
        self.driver: str = self.gpu.context.info["GL_RENDERER"]

    def pixels(self) -> NDArray[np.uint8]:
        return np.asarray(arcade.get_image().convert("RGB"))


def sprite_corners(count: int, left: int, top: int, ms: float) -> Sequence[list[int]]:
    """All in a 1920x1080 view, and no two on a row, so that there is just one right order."""
    numbers, moved = np.arange(count), int(ms / 16)
    xs, ys = (numbers * 997 + moved) % 1900, (numbers * 389 + moved) % 1061
    return np.stack([left + xs, top + ys], axis=1).tolist()


def edits_at(count: int, left: int, top: int, ms: float) -> Sequence[list[int]]:
    """Rows of x, y and a ground tile's id, all in a 1920x1080 view."""
    corner = left // TILE, top // TILE, GROUND.start
    return (np.random.default_rng(int(ms)).integers(0, (120, 67, 32), (count, 3)) + corner).tolist()


def with_tilewright_gpu(path: Path, screen: Screen, load: Load = ONLY_SCROLLING) -> Draw:
    tilemap = tw.load(path)
    view, ground = tw.View(tilemap, load.zoom, clamp=False), tilemap.layers["ground"]
    tiles = [None, *tilemap.tilesets[0]]
    images = [
        pygame.image.frombytes(tile_art(n).tobytes(), (TILE, TILE), "RGBA") for n in SPRITE_TILES
    ]
    sprites = [
        SimpleNamespace(image=images[n % len(images)], rect=pygame.Rect(0, 0, TILE, TILE))
        for n in range(load.sprites)
    ]
    if sprites:
        tilemap.layers["detail"].properties["y_sort"] = True

    def draw(left: int, top: int, ms: float) -> None:
        for x, y, tile in edits_at(load.edits, left, top, ms) if load.edits else ():
            ground[x, y] = tiles[tile]
        if sprites:
            for sprite, corner in zip(
                sprites, sprite_corners(len(sprites), left, top, ms), strict=True
            ):
                sprite.rect.topleft = corner
        view.topleft = left, top
        screen.gpu.draw(view, sprites, ms)
        screen.gpu.context.finish()

    return draw


def with_arcade(path: Path, screen: Screen, load: Load = ONLY_SCROLLING) -> Draw:
    """arcade's own loader and sprite lists. Parallax and blend modes are the game's to add."""
    facts = tw.load(path)
    loaded = arcade.load_tilemap(path, hit_box_algorithm=arcade.hitbox.algo_bounding_box)
    lists, gl = loaded.sprite_lists, screen.window.ctx
    blends = {"add": (gl.ONE, gl.ONE), "multiply": (gl.DST_COLOR, gl.ZERO)}
    (width, height), map_height = screen.size, loaded.height * TILE
    camera = arcade.Camera2D(zoom=load.zoom)
    half_width, half_height = width / 2 / load.zoom, height / 2 / load.zoom
    animated = [each for layer in lists.values() for each in layer if hasattr(each, "animation")]
    textures = {n: arcade.Texture(Image.fromarray(tile_art(n))) for n in (*GROUND, *SPRITE_TILES)}
    ground = {(int(s.left) // TILE, int(map_height - s.top) // TILE): s for s in lists["ground"]}
    sprites = [arcade.Sprite(textures[SPRITE_TILES[n % 16]]) for n in range(load.sprites)]
    lists["detail"].extend(sprites)
    before = 0.0

    def draw(left: int, top: int, ms: float) -> None:
        nonlocal before
        for each in animated:
            each.update_animation((ms - before) / 1000)
        before = ms
        for x, y, tile in edits_at(load.edits, left, top, ms) if load.edits else ():
            ground[x, y].texture = textures[tile]
        if sprites:
            for sprite, (x, y) in zip(
                sprites, sprite_corners(len(sprites), left, top, ms), strict=True
            ):
                sprite.position = x + TILE / 2, map_height - y - TILE / 2 - _IN_FRONT
            lists["detail"].sort(key=lambda sprite: -sprite.center_y)
        screen.window.clear(color=(0, 0, 0))
        x, y = left + half_width, top + half_height
        for layer in facts.layers:
            dx, dy = (np.floor((1 - np.array(layer.parallax)) * (x, y) + 0.5)).tolist()
            camera.position = x - dx, map_height - (y - dy)
            camera.use()
            lists[layer.name].draw(pixelated=True, blend_function=blends.get(layer.blend))
        gl.finish()

    return draw
