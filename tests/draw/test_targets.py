"""Any surface as the target, and any surface as a sprite."""

from types import SimpleNamespace

import numpy as np
import pygame
import pytest

import tilewright as tw
from tests.draw.maps import (
    BLUE,
    GREY,
    RED,
    at,
    block,
    filled,
    noise,
    noisy_map,
    pixels_of,
    plain_map,
    sheet,
    shown,
    sprite,
)

ALPHA = pygame.SRCALPHA
FORMATS = {
    "xrgb": (0, 32),
    "argb": (ALPHA, 32),
    "xbgr": (0, 32, (0xFF, 0xFF00, 0xFF0000, 0)),
    "abgr": (ALPHA, 32, (0xFF, 0xFF00, 0xFF0000, 0xFF000000)),
    "rgba": (ALPHA, 32, (0xFF000000, 0xFF0000, 0xFF00, 0xFF)),
    "24-bit": (0, 24),
    "565": (0, 16),
    "555": (0, 15),
    "4444": (ALPHA, 16),
    "palette": (0, 8),
}
each_format = pytest.mark.parametrize("form", FORMATS.values(), ids=FORMATS)


@each_format
def test_a_target_gets_what_blitting_the_picture_gives(form):
    pixels = tw.render(tilemap := noisy_map())
    actual, expected = (pygame.Surface((37, 21), *form) for _ in range(2))
    tw.View(tilemap).draw(actual)
    picture = pygame.image.frombytes(pixels.tobytes(), pixels.shape[1::-1], "RGBA")
    picture.set_alpha(None)
    expected.blit(picture, (0, 0))
    assert pygame.image.tobytes(actual, "RGBA") == pygame.image.tobytes(expected, "RGBA")
    assert not actual.get_locked()


@each_format
def test_split_screen_on_subsurfaces(form):
    screen, tilemap = pygame.Surface((50, 20), *form), noisy_map()
    screen.fill(RED)
    expected = pixels_of(screen)
    for area, zoom in [((1, 2, 21, 15), 1), ((25, 0, 24, 20), 2)]:
        view, alone = tw.View(tilemap, zoom), pygame.Surface(area[2:], *form)
        view.draw(screen.subsurface(area))
        view.draw(alone)
        x, y, width, height = area
        expected[y : y + height, x : x + width] = pixels_of(alone)
    assert np.array_equal(pixels_of(screen), expected)


def test_the_clip_of_the_target_is_respected():
    screen = pygame.Surface((20, 20), 0, 32)
    screen.fill(RED)
    screen.set_clip((5, 6, 7, 8))
    tw.View(plain_map()).draw(screen)
    expected = block(RED, 20, 20)[..., :3]
    expected[6:14, 5:12] = GREY
    assert np.array_equal(pixels_of(screen), expected)


def test_resizing_needs_no_call():
    view, whole = tw.View(noisy_map()), tw.render(noisy_map())
    for width, height in [(30, 20), (1, 1), (150, 3), (0, 0), (31, 99)]:
        view.draw(screen := pygame.Surface((width, height), 0, 32))
        assert pygame.image.tobytes(screen, "RGB") == whole[:height, :width, :3].tobytes()


def test_backgrounds():
    tilemap = tw.TileMap(1, 1, tw.SquareGrid(16, 16), background=tw.Color(*BLUE))
    filled(tilemap, "glass", sheet(block((200, 0, 0, 128)))[0])
    assert at(shown(tw.View(tilemap)), 20, 0) == BLUE
    assert at(shown(tw.View(tilemap, background="red")), 20, 0) == RED

    screen = pygame.Surface((32, 16), ALPHA)
    tw.View(tilemap, background=(0, 0, 0, 0)).draw(screen)
    assert tuple(screen.get_at((0, 0))) == pytest.approx((200, 0, 0, 128), abs=1)
    assert screen.get_at((20, 0)).a == 0

    screen.fill(GREY)
    tw.View(tilemap, clear=False).draw(screen)
    assert at(pixels_of(screen), 0, 0) == pytest.approx((150, 50, 50), abs=1)
    assert at(pixels_of(screen), 20, 0) == GREY


@pytest.mark.parametrize(
    "name", ["xrgb", "argb", "xbgr", "abgr", "24-bit", "palette", "565", "555", "4444", "rgba"]
)
@pytest.mark.parametrize("alpha", [255, 100, None])
@pytest.mark.parametrize("keyed", [False, True])
def test_a_sprite_looks_as_blit_draws_it(name, alpha, keyed):
    whole, colors = pygame.Surface((11, 9), *FORMATS[name]), noise(11, 9)
    for y, x in np.ndindex(9, 11):
        whole.set_at((x, y), (*colors[y, x, :3], 255 if y < 4 else 25 * x))
    for image in (whole, whole.subsurface((2, 1, 6, 7))):
        image.set_alpha(alpha)
        image.set_colorkey(image.get_at((1, 1)) if keyed else None)
        view, expected = tw.View(plain_map()), pygame.Surface((64, 48), 0, 32)
        view.draw(expected)
        expected.blit(image, (3, 4))
        hero = SimpleNamespace(image=image, rect=image.get_rect(x=3, y=4))
        assert np.abs(shown(view, sprites=[hero]) - pixels_of(expected)).max() <= 3
        assert not image.get_locked()


def test_a_sprite_group_works_as_it_is_and_is_read_live():
    hero = pygame.sprite.Sprite(group := pygame.sprite.Group())
    hero.image, hero.rect = sprite(RED, 0, 0).image, pygame.FRect(-2.5, 10.9, 8, 8)
    view = tw.View(plain_map())
    red = np.argwhere((shown(view, sprites=group) == RED).all(axis=2))
    assert red[[0, -1]].tolist() == [[10, 0], [17, 4]]
    hero.image.fill(BLUE)
    assert at(shown(view, sprites=group), 0, 10) == BLUE
    hero.kill()
    assert at(shown(view, sprites=group), 0, 10) == GREY


def test_a_sprite_whose_rows_are_not_whole_words_apart():
    pixels = noise(13, 5)
    pixels[..., 3] = 255
    rows = np.pad(pixels.reshape(5, -1), ((0, 0), (0, 2)))
    hero = sprite(RED, 0, 0)
    hero.image = pygame.image.frombuffer(rows.tobytes(), (13, 5), "RGBA", 54)
    assert np.array_equal(shown(tw.View(noisy_map()), sprites=[hero])[:5, :13], pixels[..., :3])
