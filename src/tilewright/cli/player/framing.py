"""How the camera first looks at a game."""

import math

from tilewright import Size, View, start_of
from tilewright.cli.player.game import Game

_CELLS_HIGH = 15  # About what a console game shows.
_MOST_ZOOM = 4


def view_of(game: Game, size: Size, zoom: float | None) -> View:
    scene = game.scene
    tile = scene.tilemap.grid.tile_height
    view = View(scene, zoom or _usual_zoom(game, size), game.hero, smoothing_ms=60, text=True)
    view.dead_zone = (tile, tile * (3 if scene.movement == "platform" else 1))
    start = start_of(scene.tilemap)
    view.size = size
    view.center = (start.rect.moved(*scene.room.position) if start else scene.room.rect).center
    view.pan(0, 0)
    return view


def _usual_zoom(game: Game, size: Size) -> float:
    room, grid = game.scene.room.rect, game.scene.tilemap.grid
    fit = size[1] / _CELLS_HIGH / grid.tile_height / (1 if grid.orientation == "orthogonal" else 2)
    whole_room = min(size[0] // max(room.w, 1), size[1] // max(room.h, 1))
    if not game.scene.world.adjoining and whole_room:
        return min(whole_room, 2 * _MOST_ZOOM)
    if fit >= 0.7:
        return min(round(fit), _MOST_ZOOM)
    return 0.5 ** -round(math.log2(max(fit, 0.01)))
