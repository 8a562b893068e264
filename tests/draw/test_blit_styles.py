"""A sprite's `blendmode` and `source_rect` do what they do in pygame's own blit."""

import numpy as np
import pygame
import pytest

import tilewright as tw
from tests.draw.maps import BLUE, RED, at, filled, noisy_map, pixels_of, sheet, shown, sprite
from tests.draw.styled_sprites import FLAGS, glow


def blitted(view, sprites, size):
    view.draw(surface := pygame.Surface(size, 0, 32), time_ms=0)
    for each in sprites:
        surface.blit(each.image, each.rect, each.source_rect, each.blendmode)
    return pixels_of(surface)


@pytest.mark.parametrize("name", FLAGS)
@pytest.mark.parametrize(
    "area", [None, (3, 2, 9, 7), (20, 30, 50, 50), (99, 0, 4, 4), (0, 0, 0, 0)]
)
def test_as_pygame_blits(name, area):
    sprites = [glow(name, 2, -1, area), glow("NONE", 30, 9), glow(name, 21, 5, area)]
    view, size = tw.View(noisy_map()), (64, 48)
    assert np.abs(shown(view, size, sprites) - blitted(view, sprites, size)).max() <= 2


@pytest.mark.parametrize("name", ["RGB_ADD", "RGB_MULT"])
def test_a_blend_ignores_the_colour_key_and_the_surfaces_alpha(name):
    one = sprite((90, 60, 30), 4, 4, blendmode=FLAGS[name], source_rect=None)
    one.image.set_colorkey((90, 60, 30))
    one.image.set_alpha(100)
    view = tw.View(noisy_map())
    assert np.abs(shown(view, sprites=[one]) - blitted(view, [one], (64, 48))).max() <= 1


def test_one_surface_is_shown_in_several_ways_at_once():
    first = sprite(RED, 0, 0)
    first.image.fill(BLUE, (4, 0, 4, 8))
    second = sprite(RED, 16, 0, source_rect=pygame.Rect(4, 0, 4, 8))
    third = sprite(RED, 32, 0, blendmode=pygame.BLEND_RGB_ADD)
    second.image = third.image = first.image
    view = tw.View(tw.TileMap(4, 3, tw.SquareGrid(16, 16)), background=(0, 9, 0))
    picture = shown(view, sprites=[first, second, third])
    assert [at(picture, x, 0) for x in (0, 16, 20, 32)] == [RED, BLUE, (0, 9, 0), (255, 9, 0)]
    assert at(shown(view, sprites=[sprite(RED, 0, 0)] * 3), 0, 0) == RED


@pytest.mark.parametrize("zoom", [1, 3, 0.5])
def test_a_blended_sprite_keeps_its_place_in_a_sorted_layer(zoom):
    tilemap = tw.TileMap(8, 8, tw.SquareGrid(16, 16))
    filled(tilemap, "walls", sheet(np.full((16, 16, 3), 100, np.uint8))[0], y_sort=True)
    view = tw.View(tilemap, zoom=zoom, clamp=False)
    light = sprite((50, 0, 0), 0, 0, 16, 24, blendmode=pygame.BLEND_RGB_ADD)
    light.rect = pygame.FRect(0.4, 0, 16, 24)
    picture = shown(view, (64, 96), [light])
    assert [at(picture, int(8 * zoom), int(y * zoom))[0] for y in (8, 20)] == [150, 100]


def test_an_unknown_blendmode_is_named():
    with pytest.raises(ValueError, match=r"blendmode must be a pygame\.BLEND_ flag, not 'add'"):
        shown(tw.View(noisy_map()), sprites=[sprite(RED, 0, 0, blendmode="add")])
