"""Actors move and are drawn in bulk, just as they would be one at a time."""

import copy
import gc
import sys
import weakref

import numpy as np
import pygame
import pytest

import tilewright as tw
from tests.motion.maps import scene_of
from tests.scene.crowds import SIZE, Busy, Overhead, surface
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
    "poses cut again": lambda scene: tw.Poses.from_sheet(FRAMES[0], (8, 10), walk=[0, 1]),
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


def test_a_frame_makes_no_call_for_each_stretched_object():
    def calls(count):
        tilemap = scene_of(FIELD).tilemap
        things = tilemap.layers.add(tw.ObjectLayer("crates"))
        for number in range(count):
            thing = tw.MapObject("", 20, 60, 20 + number % 30, 16, shape="tile")
            thing.tile, thing.properties["actor"] = tilemap.tilesets[0][1], True
            things.add(thing)
        pixels(view := tw.View(tw.Scene(tilemap)))
        return calls_in(lambda: pixels(view))

    assert calls(150) == calls(30)


def test_what_is_made_from_a_tile_follows_edits_to_its_tileset():
    scene = scene_of(FIELD)
    tileset = tw.Tileset("people", 4, 4, tw.Image(np.full((4, 8, 4), 9, np.uint8)))
    thing = tw.MapObject("", 0, 0, 8, 8, shape="tile")
    thing.tile, tileset[0].properties["pose"] = tileset[0], "idle"
    before = scene.spawn(thing, (9, 9)), scene.spawn(tileset[0], (9, 9))
    tileset.image = tw.Image(np.full((4, 8, 4), 200, np.uint8))
    tileset[1].properties["pose"] = "walk"
    stretched, posed = scene.spawn(thing, (9, 9)), scene.spawn(tileset[0], (9, 9))
    assert [each.image.pixels.max() for each in (before[0], stretched)] == [9, 200]
    assert [each.image.frame("walk", (1, 0), 0).id for each in (before[1], posed)] == [0, 1]


def paletted():
    sheet = pygame.Surface((8, 8), depth=8)
    sheet.set_palette([(200, 0, 0)])
    return sheet


@pytest.mark.parametrize(
    "change",
    [
        lambda sheet, actor: actor.picture.set_alpha(80),
        lambda sheet, actor: actor.image.frame("idle", (0, 1), 0).set_colorkey((200, 0, 0)),
        lambda sheet, actor: sheet.set_alpha(80),
        lambda sheet, actor: sheet.set_colorkey((200, 0, 0)),
        lambda sheet, actor: sheet.set_palette([(0, 0, 200)]),
        lambda sheet, actor: sheet.fill(1),
    ],
)
def test_poses_cut_from_one_sheet_act_as_subsurfaces_of_their_own(change):
    def frames(cut):
        scene, sheet = scene_of(FIELD), paletted()
        view, actors = tw.View(scene), [scene.spawn(cut(sheet), (x, 20)) for x in (10, 30)]
        before = pixels(view)
        change(sheet, actors[0])
        scene.spawn(cut(sheet), (50, 20))
        return np.array([before, pixels(view)])

    own = frames(lambda sheet: tw.Poses({"idle": sheet.subsurface((0, 0, 8, 8))}))
    assert (frames(lambda sheet: tw.Poses.from_sheet(sheet, (8, 8), idle=[0])) == own).all()


def test_a_sheet_is_let_go_with_its_poses():
    scene, sheet = scene_of(FIELD), paletted()
    actor, view = scene.spawn(tw.Poses.from_sheet(sheet, (8, 8), idle=[0]), (9, 9)), tw.View(scene)
    pixels(view)
    held, sheet = weakref.ref(sheet), None
    actor.remove()
    scene.reset()
    del actor
    gc.collect()
    assert held() is None


@pytest.mark.parametrize("cls", [tw.Actor, Overhead])
def test_a_tile_that_actors_have_given_up_may_be_deleted(cls):
    scene, props = scene_of(FIELD), tw.Tileset("props", 8, 8)
    for tile in range(2):
        props.info(tile).image = tw.Image(np.full((8, 8, 3), 200, np.uint8))
    actor, view = scene.spawn(props[1], (20, 20), cls=cls), tw.View(scene)
    actor.map_layer = None
    before, actor.image = pixels(view), props[0]
    del props.tiles[1]
    assert (pixels(view) == before).all()


def test_an_actor_that_removes_itself_when_asked_for_its_picture_leaves_nothing():
    class Spark(tw.Actor):
        @property
        def picture(self):
            self.remove()
            return self.image

    scene = scene_of(FIELD)
    scene.spawn(FRAMES[0], (20, 30), cls=Spark)
    pixels(tw.View(scene))
    assert not scene._zone.appearances.by_number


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


@pytest.mark.parametrize("faulty", ["hero.png", ["hero.png"]])
def test_a_faulty_picture_is_refused_until_it_is_put_right(faulty):
    scene = scene_of(FIELD)
    actor, view = scene.spawn(FRAMES[0], (20, 30)), tw.View(scene)
    before, actor.image = pixels(view), faulty
    for _ in range(2):
        with pytest.raises(TypeError, match=r"must be a surface, Tile or Image, not .?'hero\.png'"):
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


def test_a_platformer_is_drawn_climbing_just_while_it_climbs_though_it_takes_no_step():
    scene, poses = scene_of(FIELD), tw.Poses({"jump": FRAMES[0], "climb": FRAMES[1]})
    actor, view = scene.spawn(poses, (20, 30), controller=tw.Platformer()), tw.View(scene)
    falling, actor.controller.climbing = pixels(view), True
    assert (pixels(view) != falling).any()
    actor.controller.launch(0, -50)
    assert (pixels(view) == falling).all()


def guard_on_a_square(is_platform=False, **options):
    scene = scene_of(FIELD)
    guard = scene.spawn(None, (20, 22), (4, 4), solid=is_platform and "one_way")
    guard.patrol([(20, 20), (60, 20), (60, 60)], 100, **options)
    return scene, guard


def test_a_route_that_is_kept_follows_its_actor():
    scene, guard = guard_on_a_square()
    route, before = guard.route, copy.deepcopy(guard.route)
    scene.update(900)
    assert (route.index, route.corners) == (1, before.corners[::-1])
    assert route is guard.route
    assert before == tw.Route([(18, 18), (58, 18), (58, 58)], 100, "back")
    guard.patrol([(50, 100)], 10)
    route.speed = 500
    assert guard.route.speed == 10


@pytest.mark.parametrize("is_platform", [False, True])
@pytest.mark.parametrize(
    ("edit", "ms", "center"),
    [
        (lambda route: setattr(route, "speed", 20), 500, (60, 40)),
        (lambda route: setattr(route, "repeat", "once"), 900, (60, 60)),
        (lambda route: setattr(route, "index", 1), 100, (60, 20)),
        (lambda route: setattr(route, "waits", [0, 0, 200]), 600, (60, 50)),
        (lambda route: route.corners.append((8, 58)), 500, (40, 60)),
        (lambda route: route.corners.pop(), 300, (40, 20)),
    ],
)
def test_an_edit_to_a_route_counts_at_once(edit, ms, center, is_platform):
    scene, guard = guard_on_a_square(is_platform)
    route = guard.route
    scene.update(500)
    edit(route)
    scene.update(ms)
    assert guard.center == center


def test_a_change_of_speed_keeps_the_length_of_a_wait():
    scene, guard = guard_on_a_square(wait_ms=[1000, 0, 0])
    scene.update(500)
    guard.route.speed *= 2
    scene.update(600)
    assert guard.center == (40, 20)


@pytest.mark.parametrize(
    "edit",
    [{"speed": -1}, {"repeat": "twice"}, {"index": 3}, {"corners": []}, {"waits": [5]}],
    ids=str,
)
def test_a_faulty_edit_to_a_route_changes_nothing(edit):
    _, guard = guard_on_a_square()
    before = copy.copy(guard.route)
    with pytest.raises(ValueError, match="must be"):
        setattr(guard.route, *edit.popitem())
    assert guard.route == before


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
