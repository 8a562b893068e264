"""At a zoom, things move by screen pixels, and neither the followed thing nor the ground shakes."""

import itertools

import numpy as np
import pygame
import pytest

import tilewright as tw
from tests.draw.maps import (
    BLUE,
    GREY,
    RED,
    block,
    noise,
    noisy_map,
    pixels_of,
    plain_map,
    sheet,
    shown,
    sprite,
)

SIZE = 161, 91


def corner_of(picture, color):
    ys, xs = np.nonzero((picture == color).all(axis=2))
    return int(xs.min()), int(ys.min())


def walker(x, y, side=7):
    hero = sprite(RED, 0, 0, side, side)
    hero.rect = pygame.FRect(x, y, side, side)
    return hero


def walk(steps, zoom, tilemap=None, **options):
    """For each frame, the screen x of a followed sprite and of the world's origin."""
    hero = walker(900, 800, 7 if zoom > 0.5 else 28)
    view = tw.View(tilemap or plain_map(size=(200, 100)), zoom, hero, **options)
    heroes, grounds = [], []
    for frame, step in enumerate(steps):
        hero.rect.x += step
        heroes.append(corner_of(shown(view, SIZE, [hero], frame * 1000 / 60), RED)[0])
        grounds.append(view.to_screen((0, 0))[0])
    return np.array(heroes), np.array(grounds)


@pytest.mark.parametrize("zoom", [2, 3, 4, 2.5, 1.3])
def test_a_sprite_moves_by_single_screen_pixels_and_keeps_its_picture(zoom):
    view, hero = tw.View(plain_map(), zoom), walker(8, 8)
    hero.image = pygame.surfarray.make_surface(noise(7, 7)[..., :3])
    side, pictures = int(7 * zoom), set()
    for pixel in range(20, 30):
        hero.rect.topleft = pixel / zoom, (pixel - 9) / zoom
        picture = shown(view, SIZE, [hero])
        assert np.argwhere((picture != GREY).any(axis=2))[0].tolist() == [pixel - 9, pixel]
        pictures.add(picture[pixel - 9 :, pixel:][:side, :side].tobytes())
    assert len(pictures) == 1


@pytest.mark.parametrize("zoom", [1.3, 2.5, 2.7, 3])
def test_no_gap_opens_between_sprites_that_abut(zoom):
    row = [sprite(RED, 7 * n, 5 * m, 7, 5) for n in range(20) for m in range(16)]
    view = tw.View(plain_map(), zoom)
    view.topleft = 0.4, 0.7
    assert (shown(view, SIZE, row) == RED).all()


@pytest.mark.parametrize("smoothing_ms", [0, 60])
@pytest.mark.parametrize("zoom", [4, 3, 2.5, 1, 0.7, 0.5, 0.3])
def test_a_steady_walker_stands_still_while_the_ground_scrolls_evenly(zoom, smoothing_ms):
    heroes, grounds = walk([1.37] * 90, zoom, smoothing_ms=smoothing_ms)
    assert np.ptp(heroes[50:]) == 0
    assert np.ptp(np.diff(grounds[50:])) < 1.001
    assert np.allclose(grounds, grounds.round())


@pytest.mark.parametrize("zoom", [4, 2.5, 1])
def test_the_ground_never_steps_backwards_and_rests_with_the_camera(zoom):
    steps = [0.83] * 40 + [0] * 60 + [-0.31] * 10
    _, grounds = walk(steps, zoom, smoothing_ms=50, dead_zone=(11, 11))
    assert (np.diff(grounds) < 1e-6).all()
    assert np.ptp(grounds[90:]) < 1e-6


@pytest.mark.parametrize("pixel_snap", [False, True])
@pytest.mark.parametrize("zoom", [3, 2.7])
def test_rounding_never_shows_past_the_edge_of_the_map(zoom, pixel_snap):
    view = tw.View(plain_map(), zoom, point := pygame.Vector2(), pixel_snap=pixel_snap)
    for point.x in [*np.arange(20, 40, 0.77), *np.arange(150, 180, 0.77)]:
        assert (shown(view, SIZE) == GREY).all()


@pytest.mark.parametrize("zoom", [3, 2.5])
def test_the_ground_moves_as_one_piece(zoom):
    view = tw.View(noisy_map(), zoom, point := pygame.Vector2(90, 90))
    first, start = shown(view, SIZE), view.to_screen((0, 0))[0]
    for point.x in np.arange(90, 95, 0.37):
        picture, moved = shown(view, SIZE), round(start - view.to_screen((0, 0))[0])
        assert np.array_equal(picture[:, :100], first[:, moved : moved + 100])


def test_pixel_snap_keeps_everything_on_world_pixels():
    tilemap = plain_map(size=(200, 100))
    tilemap.layers.add(
        tw.ImageLayer(
            "", tw.Image(noise(9, 9) // 2), repeat_x=True, repeat_y=True, parallax=(0.3, 0.3)
        )
    )
    view = tw.View(tilemap, 4, hero := walker(900, 800), smoothing_ms=40, pixel_snap=True)
    for frame in range(10):
        hero.rect.move_ip(0.6, 0.3)
        picture = shown(view, (160, 88), [hero], 16 * frame)
        assert np.array_equal(picture, picture[::4, ::4].repeat(4, 0).repeat(4, 1))


@pytest.mark.parametrize("kind", ["tiles", "image", "objects"])
@pytest.mark.parametrize("zoom", [4, 2.5])
def test_a_parallax_layer_moves_by_single_screen_pixels(zoom, kind):
    tilemap, tile = plain_map(size=(40, 40)), sheet(block(BLUE))[0]
    if kind == "tiles":
        (layer := tilemap.add_tile_layer("far"))[1, 1] = tile
    elif kind == "image":
        layer = tilemap.layers.add(tw.ImageLayer("far", tw.Image(block(BLUE)), offset=(16, 16)))
    else:
        layer = tilemap.layers.add(tw.ObjectLayer("far"))
        layer.add(tw.MapObject("", 16, 32, tile=tile))
    layer.parallax = 0.25, 1
    view, lefts = tw.View(tilemap, zoom), []
    for pixel in range(40):
        view.topleft = pixel / zoom, 0
        lefts.append(corner_of(shown(view, SIZE), BLUE)[0])
        assert lefts[-1] == pytest.approx(view.to_screen((16, 16), layer)[0], abs=0.501)
    assert {a - b for a, b in itertools.pairwise(lefts)} == {0, 1}


@pytest.mark.parametrize("zoom", [4, 2.5, 1, 0.7])
def test_a_fixed_layer_stays_put_while_the_camera_glides_and_shakes(zoom):
    tilemap = plain_map(size=(200, 100))
    tilemap.layers.add(tw.ImageLayer("score", tw.Image(noise(9, 9)), offset=(3, 2))).fixed = True
    view = tw.View(tilemap, zoom, point := pygame.Vector2(900, 800))
    view.shake(5)
    pictures = set()
    for frame in range(12):
        point += (0.37, 0.61)
        pictures.add(shown(view, SIZE, time_ms=16 * frame).tobytes())
    assert len(pictures) == 1


def walking_scene(speed=80):
    scene = tw.Scene(plain_map(size=(200, 40)))
    image = sprite(RED, 0, 0, 11, 13).image
    return scene, scene.spawn(image, at=(400, 300), size=(9, 5), controller=tw.Walker(speed=speed))


def step(scene, hero, ms, *keys):
    hero.steer(tw.Controls.held(*keys), ms)
    scene.update(ms)


@pytest.mark.parametrize("rate", [30, 60, 144])
@pytest.mark.parametrize("smoothing_ms", [0, 60])
@pytest.mark.parametrize("zoom", [4, 2.5, 1])
def test_a_followed_actor_is_steady_and_so_is_the_ground(zoom, smoothing_ms, rate):
    scene, hero = walking_scene()
    view, heroes, grounds = tw.View(scene, zoom, hero, smoothing_ms=smoothing_ms), [], []
    for frame in range(rate + 20):
        step(scene, hero, 1000 / rate, "left", "down")
        picture = shown(view, SIZE, time_ms=None)
        if frame >= rate:
            heroes.append(corner_of(picture, RED))
            grounds.append(view.to_screen((0, 0)))
    assert len(set(heroes)) == 1
    assert np.ptp(np.diff(grounds, axis=0), axis=0).max() < 1.001


@pytest.mark.parametrize(("zoom", "pixel_snap"), [(1, False), (3, True)])
def test_on_world_pixels_an_actor_is_drawn_at_its_image_rect(zoom, pixel_snap):
    scene, hero = walking_scene(23)
    view = tw.View(scene, zoom, pixel_snap=pixel_snap)
    view.topleft = 380, 280
    for _ in range(9):
        step(scene, hero, 16, "left")
        corner = corner_of(shown(view, SIZE, time_ms=None), RED)
        assert corner == view.to_screen(hero.image_rect.topleft)


@pytest.mark.parametrize("following", [False, True])
def test_drawing_between_updates_moves_evenly(following):
    scene, hero = walking_scene(30)
    view, surface, xs = tw.View(scene, 4, hero if following else None), pygame.Surface(SIZE), []
    view.topleft = 390, 280
    for _ in range(8):
        step(scene, hero, 100, "right")
        for alpha in (0, 0.25, 0.5, 0.75):
            view.draw(surface, alpha=alpha)
            x = corner_of(pixels_of(surface), RED)[0]
            xs.append(x - view.to_screen((0, 0))[0])
    assert np.diff(xs[12:]).tolist() == [3] * 19


def test_an_actor_that_is_put_somewhere_is_not_drawn_on_the_way():
    scene, hero = walking_scene()
    view, surface = tw.View(scene, 2), pygame.Surface(SIZE)
    view.topleft = 380, 280
    for _ in range(3):
        view.draw(surface, alpha=0.5)
        scene.update(20)
    hero.place(430, 300)
    for _ in range(3):
        view.draw(surface, alpha=0.5)
        assert corner_of(pixels_of(surface), RED) == view.to_screen(hero.image_rect.topleft)
        scene.update(20)
    with pytest.raises(ValueError, match="alpha"):
        view.draw(surface, alpha=1.5)
