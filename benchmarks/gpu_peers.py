"""Ways to draw a map with OpenGL. Each is made once, then called with a camera and a time.

They share one hidden window, and so one driver. Each call waits until its picture is finished.
"""

import math
import os
import sys
from pathlib import Path

import moderngl
import numpy as np
import pygame
from numpy.typing import NDArray
from PIL import Image

import tilewright as tw
from benchmarks.game import AMBIENT, Game, lamp_pixels
from benchmarks.peers import Draw, tiles_of, view_of
from benchmarks.scenes import GROUND, tile_art
from tilewright.draw.gpu import GpuRenderer
from tilewright.draw.sprites import pixels_of

if sys.platform == "linux" and not os.environ.get("DISPLAY"):
    os.environ["ARCADE_HEADLESS"] = "1"  # Read when arcade is imported.

import arcade
from arcade.gl.geometry import quad_2d_fs

_BOXES = arcade.hitbox.algo_bounding_box  # The quickest to load.


def _give_the_drivers_threads_a_core_each() -> None:
    """They stand in for a GPU. Left alone, Linux puts two on one core for 4 ms now and then."""
    for name in Path("/proc/self/task").glob("*/comm"):
        driver, _, number = name.read_text().strip().partition("-")
        if driver == "llvmpipe":
            cores = sorted(os.sched_getaffinity(0))
            os.sched_setaffinity(int(name.parent.name), [cores[int(number) % len(cores)]])


class Screen:
    def __init__(self, size: tuple[int, int]) -> None:
        self.size, self.window = size, arcade.Window(*size, visible=False, antialiasing=False)
        moderngl.init_context()  # Otherwise it remembers the last window's.
        self.gpu = GpuRenderer()
        self.driver: str = self.gpu.context.info["GL_RENDERER"]
        _give_the_drivers_threads_a_core_each()
        self._loaded: dict[Path, dict[str, arcade.SpriteList]] = {}

    def pixels(self) -> NDArray[np.uint8]:
        return np.asarray(arcade.get_image().convert("RGB"))

    def sprite_lists(self, path: Path, private: bool) -> dict[str, arcade.SpriteList]:
        """arcade takes seconds to load a map, so those that stay as they are are kept."""
        if private or path not in self._loaded:
            loaded = arcade.load_tilemap(path, hit_box_algorithm=_BOXES)
            if private:
                return loaded.sprite_lists
            self._loaded[path] = loaded.sprite_lists
        return self._loaded[path]


def with_tilewright_gpu(path: Path, screen: Screen, game: Game) -> Draw:
    view, play = view_of(path, game)

    def draw(left: int, top: int, ms: float) -> None:
        play()
        view.topleft = left, top
        screen.gpu.draw(view, game.sprites, ms)
        screen.gpu.context.finish()

    return draw


def with_arcade(path: Path, screen: Screen, game: Game, loads: bool) -> Draw:
    """arcade's own sprite lists, and its loader if that `loads`. The rest is the game's to add."""
    facts, gl = tiles_of(path), screen.window.ctx
    size, map_height = facts.grid.tile_width, facts.height * facts.grid.tile_height
    isometric = facts.grid.orientation == "isometric"
    layers = [layer for layer in facts.layers if layer.shown]
    if loads:
        lists = screen.sprite_lists(path, private=isometric or bool(game.edits))
    else:
        lists = {layer.name: _sprite_list(layer, map_height) for layer in layers}
    for layer in layers if isometric else ():
        _lay_on_diamonds(lists[layer.name], layer, map_height)
    blends = {"add": (gl.ONE, gl.ONE), "multiply": (gl.DST_COLOR, gl.ZERO)}
    styled = [(lists[each.name], each.parallax, blends.get(each.blend)) for each in layers]
    camera = arcade.Camera2D(zoom=game.zoom)
    half_width, half_height = (side / 2 / game.zoom for side in screen.size)
    animated = [each for layer in lists.values() for each in layer if hasattr(each, "animation")]
    grounds = {gid: arcade.Texture(Image.fromarray(tile_art(gid))) for gid in GROUND}
    textures = {image: _texture(image) for image in {each.image for each in game.sprites}}
    actors = [arcade.Sprite(textures[each.image]) for each in game.sprites]
    (crowd := arcade.SpriteList()).extend(actors)
    shine = _lamps(screen, game, map_height) if game.lamps else None
    before = 0.0

    def draw(left: int, top: int, ms: float) -> None:
        nonlocal before
        for each in animated:
            each.update_animation((ms - before) / 1000)
        before = ms
        for x, y, tile in game.edits:
            lists["ground"][y * facts.width + x].texture = grounds[tile]
        screen.window.clear(color=(0, 0, 0))
        x, y, in_use = left + half_width, top + half_height, None
        for sprites, (across, down), blend in styled:
            if in_use != (across, down):
                dx, dy = math.floor((1 - across) * x + 0.5), math.floor((1 - down) * y + 0.5)
                camera.position, in_use = (x - dx, map_height - (y - dy)), (across, down)
                camera.use()
            sprites.draw(pixelated=True, blend_function=blend)
        if actors:
            for actor, sprite in zip(actors, game.sprites, strict=True):
                actor.position = sprite.rect.x + size / 2, map_height - sprite.rect.y - size / 2
            crowd.sort(key=lambda actor: -actor.center_y)
            crowd.draw(pixelated=True)
        if shine:
            shine()
        gl.finish()

    return draw


def _texture(surface: pygame.Surface) -> arcade.Texture:
    pixels = pygame.image.tobytes(surface, "RGBA")
    return arcade.Texture(Image.frombytes("RGBA", surface.get_size(), pixels))


def _sprite_list(layer: tw.TileLayer, map_height: int) -> arcade.SpriteList:
    """Animated tiles stand still, which spares arcade some work."""
    sprites, textures = arcade.SpriteList(), {}
    for cell, tile in layer:
        if tile not in textures:
            image = Image.fromarray(pixels_of(tile.at(0)).copy())
            textures[tile] = arcade.Texture(image, hit_box_algorithm=_BOXES)
        (x, y), (width, height) = layer.grid.anchor(*cell), textures[tile].size
        center = x + width / 2, map_height - y + height / 2
        sprites.append(arcade.Sprite(textures[tile], 1, *center))
    sprites.alpha_normalized = layer.opacity
    return sprites


def _lay_on_diamonds(sprites: arcade.SpriteList, layer: tw.TileLayer, map_height: int) -> None:
    """arcade's loader lays every map out in squares."""
    for sprite, (cell, _) in zip(sprites, layer, strict=True):
        x, y = layer.grid.anchor(*cell)
        sprite.position = x + sprite.width / 2, map_height - y + sprite.height / 2
    sprites.sort(key=lambda sprite: (-sprite.center_y, sprite.center_x))


def _lamps(screen: Screen, game: Game, map_height: int):
    """Lamps added up in a framebuffer, which then multiplies the picture."""
    gl, texture = screen.window.ctx, arcade.Texture(Image.fromarray(lamp_pixels()).convert("RGBA"))
    (lamps := arcade.SpriteList()).extend(arcade.Sprite(texture) for _ in game.lamps)
    light, whole = gl.framebuffer(color_attachments=[gl.texture(screen.size)]), quad_2d_fs()

    def shine() -> None:
        for lamp, (x, y) in zip(lamps, game.lamps, strict=True):
            lamp.position = x, map_height - y
        with light.activate():
            light.clear(color=AMBIENT)
            lamps.draw(pixelated=True, blend_function=(gl.ONE, gl.ONE))
        light.color_attachments[0].use(0)
        with gl.enabled(gl.BLEND):
            gl.blend_func = gl.DST_COLOR, gl.ZERO
            whole.render(gl.utility_textured_quad_program)

    return shine
