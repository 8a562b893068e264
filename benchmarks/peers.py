"""Ways to draw a map. Each is made once, then called with a camera position and a time.

Where a peer has no feature of its own for a job, it is given the quickest plain pygame for it.
"""

import math
from collections.abc import Callable
from functools import partial
from operator import attrgetter
from pathlib import Path

import numpy as np
import pygame
import pyscroll
import pytmx.util_pygame

import tilewright as tw
from benchmarks.game import AMBIENT, LAMP_COLOR, LAMP_RADIUS, Game, lamp_pixels

Draw = Callable[[int, int, float], None]
Peer = Callable[[Path, pygame.Surface, Game], Draw]

BLIT_FLAGS = {"normal": 0, "add": pygame.BLEND_RGB_ADD, "multiply": pygame.BLEND_RGB_MULT}
ONLY_SCROLLING = Game()
_BY_FEET = attrgetter("rect.bottom")


def tiles_of(path: Path) -> tw.TileMap:
    """The map with only its scrolling tile layers shown, since the peers draw nothing else."""
    tilemap = tw.load(path)
    tilemap.background = None
    for layer in tilemap.layers:
        layer.visible = layer.visible and isinstance(layer, tw.TileLayer) and not layer.fixed
    return tilemap


def view_of(path: Path, game: Game) -> tuple[tw.View, Callable[[], None]]:
    """A view, and a function that makes the game's edits and moves its lamps."""
    source = tilemap = tiles_of(path)
    tiles, ground = [None, *tilemap.tilesets[0]], tilemap.layers[0]
    if game.sprites:
        tilemap.layers.add(tw.ObjectLayer("actors")).y_sort = True
    lights = [tw.Light((0, 0), LAMP_RADIUS, LAMP_COLOR) for _ in game.lamps]
    if lights:
        source = tw.Scene(tilemap)
        source.ambient = AMBIENT
        source.lights.extend(lights)

    def play() -> None:
        for x, y, tile in game.edits:
            ground[x, y] = tiles[tile]
        for light, at in zip(lights, game.lamps, strict=True):
            light.at = at

    return tw.View(source, game.zoom), play


def with_tilewright(path: Path, screen: pygame.Surface, game: Game = ONLY_SCROLLING) -> Draw:
    view, play = view_of(path, game)

    def draw(left: int, top: int, ms: float) -> None:
        if game.edits or game.lamps:
            play()
        view.topleft = left, top
        view.draw(screen, game.sprites, ms)

    return draw


def with_a_copy(path: Path, screen: pygame.Surface, game: Game) -> Draw:
    """The least that a renderer with a cached picture must do."""
    picture = screen.copy()
    return lambda left, top, ms: screen.blit(picture)


def with_pyscroll(path: Path, screen: pygame.Surface, game: Game) -> Draw:
    class ScriptedClock(pyscroll.TiledMapData):
        now = 0.0

        def _update_time(self) -> None:
            self._last_time = self.now

    tmx = pytmx.util_pygame.load_pygame(str(path))
    data, area = ScriptedClock(tmx), screen.get_rect()
    renderer = pyscroll.BufferedRenderer(data, area.size, clamp_camera=False, zoom=game.zoom)
    half_width, half_height = (side // 2 for side in renderer.view_rect.size)

    def edit() -> None:
        """pyscroll can only redraw everything, so this paints the cells into its buffer."""
        (left, top), size, tiles = renderer._tile_view.topleft, tmx.tilewidth, []
        for x, y, tile in game.edits:
            tmx.layers[0].data[y][x] = tmx.gidmap[tile][0][0]
            at = (x - left) * size, (y - top) * size
            tiles += [(tmx.images[gid], at) for each in tmx.layers if (gid := each.data[y][x])]
        renderer._buffer.fblits(tiles)

    def draw(left: int, top: int, ms: float) -> None:
        data.now = ms
        renderer.center((left + half_width, top + half_height))
        if game.edits:
            edit()
        renderer.draw(screen, area)

    return _with_sprites_and_lamps(draw, screen, game)


def with_pygame(path: Path, screen: pygame.Surface, game: Game = ONLY_SCROLLING) -> Draw:
    """What people write by hand: one `fblits` of each layer's visible tiles, scaled beforehand."""
    tilemap = tiles_of(path)
    kind = _Diamonds if tilemap.grid.orientation == "isometric" else _Squares
    layers = [kind(layer, game.zoom) for layer in tilemap.layers if layer.shown]
    width, height = screen.get_size()
    has_gaps = not layers[0].layer.cells.all()

    def draw(left: int, top: int, ms: float) -> None:
        for x, y, tile in game.edits:
            layers[0].rows[y][x] = layers[0].index_of[tile]
        if has_gaps:
            screen.fill("black")
        for each in layers:
            across, down = each.layer.parallax
            x = (left - math.floor((1 - across) * (left + width / 2) + 0.5)) * game.zoom
            y = (top - math.floor((1 - down) * (top + height / 2) + 0.5)) * game.zoom
            each.animate(ms)
            screen.fblits(each.tiles(int(x), int(y), width, height), BLIT_FLAGS[each.layer.blend])

    return _with_sprites_and_lamps(draw, screen, game)


class _Squares:
    """A layer as lists. Its tiles are cropped, and those without clear pixels lose their alpha."""

    def __init__(self, layer: tw.TileLayer, zoom: float) -> None:
        values, indices = np.unique(np.append(layer.cells, 0), return_inverse=True)
        self.layer, self.rows = layer, indices[:-1].reshape(layer.cells.shape).tolist()
        self.index_of = {value: index for index, value in enumerate(values.tolist())}
        self.cell = int(layer.grid.tile_width * zoom), int(layer.grid.tile_height * zoom)
        tiles = [layer.tilemap.tilesets.tile(value) for value in self.index_of]
        self.images = [tile and self._image(tile, tile.id, zoom) for tile in tiles]
        self.animated = [
            (index, tile.animation, {n: self._image(tile, n, zoom) for n in tile.animation.frames})
            for index, tile in enumerate(tiles)
            if tile and tile.animation
        ]
        sizes = [image.get_size() if image else self.cell for image in self.images]
        self.lifts = [height - self.cell[1] for _, height in sizes]
        self.overhang = max(width for width, _ in sizes) - self.cell[0], max(self.lifts)

    def _image(self, tile: tw.Tile, frame: int, zoom: float) -> pygame.Surface:
        pixels = tw.Tile(tile.tileset, frame).pixels.copy()
        pixels = pixels.swapaxes(0, 1) if tile.flip_diagonal else pixels
        pixels = pixels[:: -1 if tile.flip_y else 1, :: -1 if tile.flip_x else 1]
        pixels[..., 3] = pixels[..., 3] * self.layer.opacity
        if self.layer.blend != "normal":  # pygame's blend modes ignore alpha.
            alpha, clear = pixels[..., 3:] / 255, 255 * (self.layer.blend == "multiply")
            pixels[..., :3] = (pixels[..., :3] * alpha + clear * (1 - alpha)).round()
            pixels[..., 3] = 255
        if not tile.animation and len(pixels) > self.layer.grid.tile_height:
            pixels = pixels[pixels[..., 3].any(axis=1).argmax() :]
        image = pygame.image.frombytes(pixels.tobytes(), pixels.shape[1::-1], "RGBA")
        if zoom < 1:
            image = _shrunk(pixels, round(1 / zoom))
        elif zoom > 1:
            image = pygame.transform.scale_by(image, zoom)
        return image.convert() if np.all(pixels[..., 3] == 255) else image.convert_alpha()

    def animate(self, ms: float) -> None:
        for index, animation, frames in self.animated:
            self.images[index] = frames[animation.frame_at(ms)]

    def tiles(self, x: int, y: int, width: int, height: int) -> list:
        size, images, lifts, (wider, taller) = self.cell[0], self.images, self.lifts, self.overhang
        first_x, first_y = max((x - wider) // size, 0), max(y // size, 0)
        end_x, end_y = max((x + width) // size + 1, 0), max((y + height + taller) // size + 1, 0)
        rows = enumerate(self.rows[first_y:end_y], first_y)
        if any(lifts):
            return [
                (images[tile], (column * size - x, row * size - y - lifts[tile]))
                for row, cells in rows
                for column, tile in enumerate(cells[first_x:end_x], first_x)
                if tile
            ]
        return [
            (images[tile], (column * size - x, row * size - y))
            for row, cells in rows
            for column, tile in enumerate(cells[first_x:end_x], first_x)
            if tile
        ]


class _Diamonds(_Squares):
    def tiles(self, x: int, y: int, width: int, height: int) -> list:
        """Line by line down the screen. Only for a view that lies wholly inside the map."""
        (across, down), rows = (side // 2 for side in self.cell), self.rows
        images, lifts, x = self.images, self.lifts, x - (len(rows) - 1) * across
        first, end = x // across - 1, (x + width) // across + 1
        return [
            (images[tile], (place * across - x, line * down - y - lifts[tile]))
            for line in range(y // down - 1, (y + height + self.overhang[1]) // down + 1)
            for place in range(first + (first + line) % 2, end, 2)
            if (tile := rows[(line - place) // 2][(line + place) // 2])
        ]


def _shrunk(pixels: np.ndarray, by: int) -> pygame.Surface:
    """Averaged by alpha, which `smoothscale` does not do."""
    blocks = pixels.reshape(len(pixels) // by, by, -1, by, 4).astype(float)
    alpha = blocks[..., 3:].mean(axis=(1, 3))
    color = (blocks[..., :3] * blocks[..., 3:]).mean(axis=(1, 3)) / np.maximum(alpha, 1)
    small = np.dstack([color, alpha]).round().astype(np.uint8)
    return pygame.image.frombytes(small.tobytes(), small.shape[1::-1], "RGBA")


def blit_sprites(screen: pygame.Surface, game: Game, left: int, top: int) -> None:
    order = sorted(game.sprites, key=_BY_FEET)
    screen.fblits([(sprite.image, sprite.rect.move(-left, -top)) for sprite in order])


def _zoomed_sprites(screen: pygame.Surface, game: Game) -> Callable[[int, int], None]:
    """Sprites that move by screen pixels: scaled beforehand, and blitted over the zoomed map."""
    zoom = game.zoom
    scaled = {each.image: pygame.transform.scale_by(each.image, zoom) for each in game.sprites}

    def draw(left: int, top: int) -> None:
        x, y = left * zoom - 0.5, top * zoom - 0.5
        order = sorted(game.sprites, key=_BY_FEET)
        screen.fblits(
            [(scaled[s.image], (s.rect.x * zoom - x, s.rect.y * zoom - y)) for s in order]
        )

    return draw


def _with_sprites_and_lamps(draw_map: Draw, screen: pygame.Surface, game: Game) -> Draw:
    if not game.sprites and not game.lamps:
        return draw_map
    lamp = pygame.surfarray.make_surface(lamp_pixels()).convert()
    light, ambient = screen.copy(), screen.copy()
    ambient.fill(AMBIENT)  # Copying this is quicker than filling.
    sprites = (
        partial(blit_sprites, screen, game) if game.zoom == 1 else _zoomed_sprites(screen, game)
    )

    def draw(left: int, top: int, ms: float) -> None:
        draw_map(left, top, ms)
        if game.sprites:
            sprites(left, top)
        if game.lamps:
            left, top = left + LAMP_RADIUS, top + LAMP_RADIUS
            light.blit(ambient)
            light.fblits([(lamp, (x - left, y - top)) for x, y in game.lamps], BLIT_FLAGS["add"])
            screen.blit(light, special_flags=BLIT_FLAGS["multiply"])

    return draw
