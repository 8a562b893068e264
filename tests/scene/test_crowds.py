"""Actors move and are drawn in bulk, just as they would be one at a time."""

import gc
import sys
import weakref

import numpy as np
import pygame
import pytest

import tilewright as tw
from tests.motion.maps import scene_of
from tests.scene.crowds import SIZE, Busy, surface
from tests.scene.making import start, write_map
from tests.scene.plain_sprites import PlainSprites
from tilewright.draw import fog_pass
from tilewright.draw.sprites import Sprite
from tilewright.scene import travel

FIELD = " ".join(["." * 40] * 30)
RNG = np.random.default_rng(0)


def pixels(view, size=SIZE, **options):
    view.draw(screen := pygame.Surface(size), **options)
    return pygame.surfarray.array3d(screen)


@pytest.mark.parametrize(
    "seed", [*range(8), *(pytest.param(n, marks=pytest.mark.slow) for n in range(8, 18))]
)
def test_a_busy_scene_looks_as_it_does_when_drawn_actor_by_actor(seed, monkeypatch):
    game = Busy(seed)
    display, plain = game.scene._display, PlainSprites(game.scene)
    bulk_view, plain_view = game.view(), game.view()
    display.time_at(0.5)  # From now on it keeps positions, as the oracle does.
    for frame in range(20):
        alpha = game.step()
        plain.record()
        game.change()
        game.change()
        found = pixels(bulk_view, alpha=alpha)
        with monkeypatch.context() as patch:
            patch.setattr(display, "sprites", plain)
            patch.setattr(fog_pass, "_FEW_SPRITES", np.inf)
            assert (found == pixels(plain_view, alpha=alpha)).all(), frame


def calls_in(action):
    """How many times it calls a function, of Python's or of C's."""
    events = []
    sys.setprofile(lambda frame, event, argument: events.append(event))
    try:
        action()
    finally:
        sys.setprofile(None)
    return events.count("call") + events.count("c_call")


def horde(count, image_for, left=0):
    scene, rng = scene_of(FIELD), np.random.default_rng(1)
    for x, y in rng.integers(20, 130, (count, 2)).tolist():
        actor = scene.spawn(image_for(scene), (left + x, y), (4, 4))
        actor.patrol([actor.center, (left + x + 3, y), (left + x, y + 5)], 200, "loop")
    return scene


FRAMES = [surface(RNG, (8, 20)) for _ in range(2)]
IMAGES = {
    "a surface": lambda scene: FRAMES[0],
    "a tile": lambda scene: scene.tilemap.tilesets[0][1],
    "equal poses": lambda scene: tw.Poses({"walk": FRAMES}),
}


@pytest.mark.parametrize("image_for", IMAGES.values(), ids=IMAGES)
@pytest.mark.parametrize("has_fog", [False, True])
def test_a_frame_makes_no_call_for_each_actor(image_for, has_fog):
    def calls(count):
        scene = horde(count, image_for)
        view, bullets = tw.View(scene, zoom=1.5), []
        if has_fog:
            scene.fog.add_eye(scene.spawn(None, (70, 70), (4, 4)), 30)

        def frame():
            bullets.append(scene.spawn(image_for(scene), (50, 50), (4, 4)))
            bullets[-1].patrol([(90, 90)], 300)
            if len(bullets) > 2:
                bullets.pop(0).remove()
            scene.update(16)
            pixels(view, alpha=0.5)

        for _ in range(5):
            frame()
        return calls_in(frame)

    assert calls(500) < calls(100) + 100


def test_actors_out_of_sight_are_not_asked_for_their_pictures():
    def calls(count):
        view = tw.View(horde(count, lambda scene: pygame.Surface((8, 8)), left=400))
        pixels(view)
        return calls_in(lambda: pixels(view))

    assert calls(300) == calls(1)


def test_a_picture_that_no_actor_shows_is_let_go():
    scene, image = scene_of(FIELD), tw.Image(np.zeros((4, 4, 4), np.uint8))
    actor, view, held = scene.spawn(FRAMES[0], (20, 20)), tw.View(scene), weakref.ref(image)
    actor.image = image
    pixels(view)
    actor.image, image = FRAMES[1], None
    pixels(view)
    gc.collect()
    assert held() is None


def test_a_faulty_picture_is_refused_until_it_is_put_right():
    scene = scene_of(FIELD)
    actor, view = scene.spawn(FRAMES[0], (20, 30)), tw.View(scene)
    before, actor.image = pixels(view), "hero.png"
    for _ in range(2):
        with pytest.raises(TypeError, match=r"must be a surface, Tile or Image, not 'hero\.png'"):
            pixels(view)
    actor.image = FRAMES[0]
    assert (pixels(view) == before).all()


@pytest.mark.parametrize("repeat", ["back", "loop"])
@pytest.mark.parametrize("ms", [5, 16, 333, 20_000])
def test_the_kernel_turns_corners_as_a_platform_does(repeat, ms):
    scene, points = scene_of(FIELD), [(20, 20), (50, 20), (50, 60), (20, 60)]
    walker, lift = (scene.spawn(None, (20, 22), (4, 4)) for _ in range(2))
    lift.solid, walker.ghost = "one_way", True
    walker._entity.state.collision_mask = 0
    for actor in (walker, lift):
        actor.patrol(points, 125, repeat, wait_ms=[0, 80, 0, 40])
    for step in range(60):
        scene.update(ms + 0.0137)
        assert np.abs(np.subtract(walker.center, lift.center)).max() <= 1
        if step % 7 == 0:  # Between readings it turns many corners, and turns back.
            assert walker.route == lift.route


ROOMS = {"a": {"map": "....... " * 6 + "@......", "east": "b"}, "b": {"map": "....... " * 7}}


@pytest.mark.parametrize("movement", ["cell", "walk"])
def test_a_crowd_takes_exits_as_a_few_do(tmp_path, monkeypatch, movement):
    def rooms_by_frame():
        scene, _ = start(write_map(tmp_path / "game.toml", ROOMS, movement=movement))
        rng, seen = np.random.default_rng(3), []
        actors = [scene.spawn(None, (12 + n % 3 * 8, 16 + n % 2 * 8), (8, 8)) for n in range(50)]
        for _ in range(12):
            for actor in actors * 2:
                actor.move(*rng.choice([-16, -8, 0, 8, 16], 2))
            scene.update(20)
            seen.append([(actor.room.name, actor.rect) for actor in actors])
        return seen

    in_bulk = rooms_by_frame()
    monkeypatch.setattr(travel, "FEW_ACTORS", 99)
    assert in_bulk == rooms_by_frame()
    assert {name for name, _ in in_bulk[-1]} == {"a", "b"}


def test_the_squares_that_hold_a_crowd_are_found_on_both_sides_of_the_origin():
    scene, places = scene_of(FIELD), RNG.integers(-900, 900, (60, 2)).tolist()
    for x, y in places:
        scene.spawn(None, (x, y + 1), (1, 1))
    scene.spawn(None, (5000, 5000), (1, 1)).triggers = False
    assert scene._zone.player_squares(256) == {(x // 256, y // 256) for x, y in places}


@pytest.mark.parametrize("way", [(1, 0), (-1, 0), (0, 1), (0, -1)])
def test_a_crowd_that_presses_on_a_wall_is_drawn_still(way):
    scene = scene_of("### #.# ###")
    crowd, view = scene.crowd([scene.spawn(FRAMES[0], (24, 30), (12, 12))]), tw.View(scene, zoom=4)
    frames = []
    for push in [0.3] * 20 + [-0.3] * 5:
        crowd.move(np.multiply(way, push))
        frames.append(pixels(view).tobytes())
    assert len(set(frames[11:22])) == 1
    assert len(set(frames[21:])) == 4, "it leaves by fractions"


@pytest.mark.parametrize("own_layer", [None, "main"])
@pytest.mark.parametrize("actors_layer", [None, "main"])
def test_a_games_own_sprites_are_drawn_among_its_actors(own_layer, actors_layer):
    scene = scene_of(FIELD)
    actor, view = scene.spawn(FRAMES[0], (20, 30)), tw.View(scene)
    actor.map_layer = actors_layer
    own = Sprite(FRAMES[1], (18, 14, 8, 20), own_layer)
    together, actor.visible = pixels(view, sprites=[own]), False
    stand_in = Sprite(FRAMES[0], actor.image_rect, actors_layer)
    assert (together == pixels(view, sprites=[stand_in, own])).all()
    assert (together != pixels(view, sprites=[own])).any()
