"""Faults reported against other engines. Each folder's expect.md gives the right result."""

import numpy as np
import PIL.Image
import pygame

import tilewright as tw
from tests.places import DATA

REPORTS = DATA / "reports"


def test_one_shot_animation_per_cell():
    tilemap = tw.load(REPORTS / "one-shot-animation-per-cell" / "map.tmx")
    scene, layer, tiles = tw.Scene(tilemap), tilemap.layers[0], tilemap.tilesets[0]

    def assert_shown(*ids):
        picture = tw.render(tilemap, time_ms=scene.time_ms)
        for x, tile_id in enumerate(ids):
            assert layer[x, 0].id == tile_id
            assert np.array_equal(picture[:16, 16 * x : 16 * x + 16], tiles[tile_id].pixels)

    scene.animate(layer, (0, 0), 1)
    scene.update(150)
    scene.animate(layer, (1, 0), 1)
    assert scene.update(70) == []
    assert_shown(3, 1, 0)
    assert [event.spot.cell for event in scene.update(200)] == [(0, 0)]
    assert_shown(0, 3, 0)


def test_adjacent_rooms():
    folder = REPORTS / "adjacent-rooms"
    scene = tw.Scene(tw.load_world(folder / "map.world"))
    hero = scene.spawn(at=(60, 22), size=(2, 4))
    assert (scene.room.name, hero.cell) == ("west", (3, 1))
    assert hero.move(10, 0) == []
    assert [event[:2] for event in scene.update(16)] == [("room", "east")]
    assert (scene.room.name, hero.cell) == ("east", (0, 0))
    assert scene.world.room_at((70, 4)) is None
    assert hero.move(0, -16)[0].is_edge

    with PIL.Image.open(folder / "expected.png") as image:
        expected = np.asarray(image.convert("RGBA"))
    surface = pygame.Surface(expected.shape[1::-1], depth=32)
    view = tw.View(scene)
    view.topleft = (0, 0)
    view.draw(surface)
    drawn = pygame.surfarray.array3d(surface).swapaxes(0, 1)
    assert np.array_equal(drawn, expected[..., :3] * (expected[..., 3:] > 0))
