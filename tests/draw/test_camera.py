import math

import pygame
import pytest

import tilewright as tw
from tests.draw.maps import RED, plain_map, shown, sprite

SIZE = (64, 48)


def following(target, **options):
    view = tw.View(plain_map(size=(40, 30)), follow=target, **options)
    shown(view, SIZE)
    return view


@pytest.mark.parametrize(
    "target",
    [sprite(RED, 196, 96), pygame.Rect(196, 96, 8, 8), (200, 100), pygame.Vector2(200, 100)],
    ids=["sprite", "rect", "point", "vector"],
)
def test_the_first_frame_is_centred_on_the_target(target):
    assert following(target, smoothing_ms=500, dead_zone=(40, 40)).center == (200, 100)


def test_the_target_moves_freely_in_the_dead_zone_and_then_pushes_it():
    view = following(target := pygame.Vector2(200, 100), dead_zone=(20, 10))
    for goal, center in [((210, 95), (200, 100)), ((213, 90), (203, 95)), ((200, 95), (203, 95))]:
        target.update(goal)
        shown(view, SIZE)
        assert view.center == center


@pytest.mark.parametrize("frames", [1, 4, 25])
def test_smoothing_halves_the_distance_in_its_time_at_any_frame_rate(frames):
    view = following(target := pygame.Vector2(200, 100), smoothing_ms=100)
    target.x = 280
    for frame in range(1, frames + 1):
        shown(view, SIZE, time_ms=200 * frame / frames)
    assert view.center == pytest.approx((260, 100))
    view.snap()
    shown(view, SIZE, time_ms=200)
    assert view.center == (280, 100)


@pytest.mark.parametrize(
    ("target", "options", "topleft"),
    [
        ((3, 3), {}, (0, 0)),
        ((9999, 9999), {}, (640 - 64, 480 - 48)),
        ((9999, 9999), {"zoom": 2}, (640 - 32, 480 - 24)),
        ((3, 3), {"clamp": False}, (-29, -21)),
        ((3, 3), {"clamp": (100, 50, 200, 200)}, (100, 50)),
        ((3, 3), {"zoom": 0.05}, (-320, -240)),  # The map is smaller than the view.
    ],
)
def test_clamping(target, options, topleft):
    assert following(target, **options).topleft == pytest.approx(topleft)


@pytest.mark.parametrize("zoom", [1, 2, 3, 2.5])
def test_a_followed_sprite_does_not_tremble(zoom):
    hero = sprite(RED, 0, 0, 7, 7)
    view, pictures = following(hero, zoom=zoom), set()
    for step in range(12):
        hero.rect = pygame.FRect(200 + step * 0.37, 100 + step * 0.61, 7, 7)
        pictures.add(shown(view, (63, 48), [hero]).tobytes())
    assert len(pictures) == 1


def test_whichever_of_corner_and_centre_was_set_stays_put():
    view = tw.View(plain_map())
    view.center = (100, 80)
    shown(view, (40, 20))
    assert (view.topleft, view.rect) == ((80, 70), (80, 70, 40, 20))
    view.zoom = 2
    shown(view, (200, 100))
    assert (view.center, view.topleft) == ((100, 80), (50, 55))
    view.topleft = (-5, 6)
    shown(view, (20, 20))
    assert (view.topleft, view.center) == ((-5, 6), (0, 11))


def test_pan_and_zoom_at_work_in_screen_pixels():
    view = following(None, zoom=2)
    view.center = (300, 200)
    view.pan(10, -20)
    assert view.center == (305, 190)
    under_pointer = view.to_world((10, 7))
    view.zoom_at(3.3, (10, 7))
    assert view.to_world((10, 7)) == pytest.approx(under_pointer)
    view.pan(-1e6, -1e6)
    assert view.topleft == pytest.approx((0, 0))


@pytest.mark.parametrize(
    ("name", "value"),
    [("zoom", 0), ("zoom", math.nan), ("zoom", 257), ("center", (math.inf, 0))],
)
def test_impossible_settings_are_refused_by_name(name, value):
    with pytest.raises(ValueError, match=name):
        setattr(tw.View(plain_map()), name, value)
