import math

import numpy as np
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


def path_of(view, times, move=lambda ms: None, size=SIZE):
    """The centre at each time."""
    centers = []
    for ms in times:
        move(ms)
        shown(view, size, time_ms=ms)
        centers.append(view.center)
    return np.array(centers)


def test_it_looks_ahead_the_way_that_the_target_has_been_moving():
    view = following(target := pygame.Vector2(200, 100), look_ahead=(20, 0))
    for x, ahead in [(205, 5), (260, 20), (260, 20), (258, 18), (150, -20)]:
        target.update(x, target.y + 3)
        shown(view, SIZE)
        assert view.center == (x + ahead, target.y)


@pytest.mark.parametrize(
    ("before", "after", "start", "end"),
    [
        (True, (300, 0, 200, 480), 200, 332),
        ((300, 0, 200, 480), True, 332, 200),
        ((300, 0, 20, 480), False, 310, 200),
        (False, (0, 0, 20, 480), 200, 10),
    ],
)
@pytest.mark.parametrize("rate", [30, 144])
def test_a_following_camera_eases_into_new_bounds(before, after, start, end, rate):
    view = following((200, 100), clamp=before)
    view.clamp = after
    times = np.arange(1, rate // 2 + 1) * 1000 / rate
    share = np.minimum(times / view.ease_ms, 1)
    expected = start + (end - start) * share**2 * (3 - 2 * share)
    assert path_of(view, times)[:, 0] == pytest.approx(expected)


def test_snap_and_an_ease_of_nothing_go_straight_to_new_bounds():
    for view in (following((200, 100), ease_ms=0), following((200, 100))):
        view.clamp = 300, 0, 200, 480
        if view.ease_ms:
            view.snap()
        assert path_of(view, [16])[0, 0] == 332


@pytest.mark.parametrize("speed", [0.4, 9])
def test_bounds_that_scroll_are_kept_up_with(speed):
    view = following((0, 100), clamp=(0, 0, 100, 480))
    xs = path_of(
        view, range(1, 900, 16), lambda ms: setattr(view, "clamp", (ms // 16 * speed, 0, 100, 480))
    )
    assert xs[30:, 0] == pytest.approx([32 + int(n * speed) for n in range(30, len(xs))])


def zoned(*zones, **options):
    tilemap = plain_map(size=(40, 30))
    layer = tilemap.layers.add(tw.ObjectLayer("zones"))
    for box, more in zones:
        layer.add(tw.MapObject("zone", *box, class_name="camera_zone", properties=more))
    view = tw.View(tilemap, follow=pygame.Vector2(50, 100), **options)
    shown(view, SIZE)
    return view


def test_the_smallest_zone_round_the_target_holds_the_camera():
    view = zoned(((100, 0, 200, 300), {}), ((200, 80, 40, 30), {}), ((600, 0, 40, 20), {}))
    stops = [((105, 100), (132, 100)), ((235, 85), (220, 95)), ((400, 99), (400, 99))]
    for number, (point, center) in enumerate([*stops, ((630, 5), (608, 24))], 1):
        view.follow.update(point)
        assert path_of(view, [1000 * number])[0] == pytest.approx(center)


@pytest.mark.parametrize("smoothing_ms", [0, 60])
def test_walking_through_a_zone_never_jerks_the_camera(smoothing_ms):
    view = zoned(((100, 60, 120, 50), {"camera_zoom": 2}), smoothing_ms=smoothing_ms)
    zooms = []

    def move(ms):
        view.follow.x = 50 + ms * 0.06
        zooms.append(view.zoom)

    steps = np.diff(path_of(view, range(16, 4000, 16), move), axis=0)
    assert np.abs(steps).max() < 4
    assert np.abs(np.diff(zooms)).max() < 0.1
    assert (max(zooms), view.zoom) == (2, 1)


def test_zones_follow_edits_and_need_clamp():
    view = zoned(((0, 60, 60, 60), {}), ease_ms=0)
    zone = view.source.object("zone")
    for edit, center in [
        (lambda: setattr(zone, "x", 30), (60, 96)),
        (lambda: setattr(zone.layer, "offset", (10, 0)), (70, 96)),
        (lambda: setattr(view, "clamp", False), (50, 100)),
        (lambda: setattr(view, "clamp", True), (70, 96)),
        (lambda: view.source.layers.remove(zone.layer), (50, 100)),
    ]:
        edit()
        assert path_of(view, [0])[0] == pytest.approx(center)


@pytest.mark.parametrize("kind", [list, tuple, pygame.sprite.Group])
def test_it_zooms_out_to_show_several_targets_and_back_in(kind):
    pair = [pygame.sprite.Sprite(), pygame.sprite.Sprite()]
    pair[0].rect, pair[1].rect = pygame.Rect(200, 200, 0, 0), pygame.Rect(204, 200, 0, 0)
    view = following(kind(pair), zoom=2, margin=10, min_zoom=0.5)
    for x, zoom in [(204, 2), (244, 1), (500, 0.5), (202, 2)]:
        pair[1].rect.x = x
        shown(view, SIZE)
        assert (view.zoom, view.center) == (zoom, ((200 + x) / 2, 200))


def test_smoothed_framing_ends_on_the_zoom_that_was_set():
    view = following(
        [(100, 100), far := pygame.Vector2(300, 100)], zoom=2, smoothing_ms=50, margin=4
    )
    far.x = 101
    path_of(view, range(16, 1500, 16))
    assert view.zoom == 2


def test_an_empty_group_leaves_the_camera_where_it_is():
    assert following(pygame.sprite.Group()).topleft == (0, 0)
    with pytest.raises(TypeError, match="follow takes"):
        following("hero")


def test_a_shake_moves_the_picture_but_not_the_camera_and_dies_away():
    def offsets(step):
        view = following((200, 100), zoom=4)
        view.shake((5, 0), 300)
        view.shake(0.1)
        moved = {}
        for ms in range(0, 400, step):
            picture = shown(view, SIZE, [sprite(RED, 200, 100, 1, 1)], ms)
            y, x = np.argwhere((picture == RED).all(axis=2))[0]
            assert view.to_screen((200, 100)) == (x, y)
            assert view.center == (200, 100)
            moved[ms] = x - 32, y - 24
        return moved

    often, seldom = offsets(10), offsets(30)
    assert seldom.items() <= often.items()
    xs, ys = np.array(list(often.values())).T
    assert (xs.min(), ys.any(), xs[30:].any()) == (-20, False, False)
    assert xs.max() > 10


def test_a_removed_actor_is_no_longer_kept_in_sight():
    scene = tw.Scene(plain_map(size=(40, 30)))
    hero, friend = (scene.spawn(at=(x, 100), size=(8, 8)) for x in (200, 400))
    view = tw.View(scene, follow=[hero, friend], margin=8)
    shown(view, SIZE)
    assert view.zoom < 1
    friend.remove()
    shown(view, SIZE)
    assert (view.zoom, view.center) == (1, hero.center)
