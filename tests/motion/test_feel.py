"""What makes steering feel right: corners, openings, diagonals and the pace of cells."""

import itertools

import numpy as np
import pygame
import pytest

import tilewright as tw
from tests.draw.maps import GRIDS
from tests.motion.maps import box_on, drawn, polygon, scene_of
from tests.motion.test_platforms import RATES, box, platform, run, sky
from tests.scene.making import play, walk
from tilewright.draw.room_camera import Moment

held = tw.Controls.held


@pytest.mark.parametrize("rate", RATES)
@pytest.mark.parametrize(("clipped", "passes"), [(1, True), (4, True), (5, False)])
def test_a_jump_that_clips_a_ceilings_corner_goes_round_it(rate, clipped, passes):
    scene, tops = sky(".... .... .... #... .... .... ####"), []
    hero = box(scene, 16 - clipped, 82, 10, 14)
    for _ in range(rate // 2):
        run(scene, 1 / rate, rate, [(hero, held("jump"))])
        tops.append(hero.rect.top)
    assert (min(tops), hero.rect.x) == ((pytest.approx(28, abs=1), 16) if passes else (64, 11))


@pytest.mark.parametrize("rate", RATES)
@pytest.mark.parametrize(
    ("height", "correction", "lands"), [(46, 4, True), (46, 0, False), (42, 4, False)]
)
def test_a_jump_that_only_just_misses_a_ledge_lands_on_it(rate, height, correction, lands):
    scene = sky("...... .##### .##### .##### ######")
    hero = box(scene, 6, 50, 10, 14)
    hero.controller = tw.Platformer(jump_height=height, corner_correction=correction)
    run(scene, 0.7, rate, [(hero, held("jump", "right"))])
    assert hero.rect.bottom == (16 if lands else 64)


@pytest.mark.parametrize("rate", RATES)
@pytest.mark.parametrize("speed", [35, 80, 400])
@pytest.mark.parametrize("turned", [False, True])
def test_a_tile_wide_body_finds_a_tile_wide_opening(rate, speed, turned):
    rows = np.array([list(row) for row in ("#######", ".......", "###.###", "###.###")])
    text = " ".join(map("".join, rows.T if turned else rows))
    for start in range(20, 36, 3):
        scene = scene_of(text, movement="walk")
        hero = box(scene, *((16, start) if turned else (start, 16)), 16, 16)
        hero.controller = tw.Walker(speed)
        run(scene, 110 / speed, rate, [(hero, held("right", "down"))])
        assert hero.cell == (3, 3)


@pytest.mark.parametrize("rate", RATES)
@pytest.mark.parametrize("how", ["keys", "path"])
def test_a_diagonal_walk_gains_both_axes_in_the_same_frames(rate, how):
    scene, gaps = scene_of(" ".join(["." * 9] * 9), movement="walk"), set()
    hero = box_on(scene, (1, 1), controller=tw.Walker(45))
    if how == "path":
        hero.walk_to((7, 7), 45, diagonal=True)
    else:
        run(scene, 0.04, 100, [(hero, held("right"))])
    for _ in range(rate):
        run(scene, 1 / rate, rate, [(hero, held("right", "down"))] * (how == "keys"))
        gaps.add(hero.rect.x - hero.rect.y)
    assert (len(gaps), hero.rect.y) == (1, pytest.approx(20 + 32, abs=1))


@pytest.mark.parametrize(("step_ms", "cells"), [(None, 20), (250, 8), (12.5, 160)])
def test_the_pace_of_cells_is_the_same_at_any_frame_rate(step_ms, cells):
    for rate in RATES:
        scene = scene_of("." * 200, movement="cell")
        hero = box_on(scene, (0, 0), controller=step_ms and tw.Stepper(step_ms))
        run(scene, 2, rate, [(hero, held("right"))])
        assert hero.cell[0] == pytest.approx(cells, abs=1 + cells // 80)


def test_a_tap_during_a_step_is_taken_after_it():
    hero = box_on(scene := scene_of("... ...", movement="cell"), (0, 0))
    for keys in [["right"], [], ["down"], *[[]] * 20]:
        run(scene, 1 / 60, 60, [(hero, held(*keys))])
    assert hero.cell == (1, 1)


@pytest.mark.parametrize(
    ("text", "cell"),
    [("... ...", (1, 1)), (".#. ...", (0, 1)), ("... #..", (1, 0)), (".#. #..", (0, 0))],
)
def test_eight_ways_cut_no_corner(text, cell):
    hero = box_on(scene_of(text), (0, 0), (4, 4), controller=tw.Stepper(diagonal=True))
    hero.steer(held("right", "down"), 16)
    assert hero.cell == cell


def test_the_picture_follows_steps_that_the_game_takes_and_never_jumps():
    orc = box_on(scene := scene_of("......"), (0, 0), controller=tw.Stepper(100))
    shown = [orc.image_rect.x]
    for frame in range(30):
        if frame in (0, 4, 8):
            orc.controller.go(orc, (1, 0))
        scene.update(10)
        shown.append(orc.image_rect.x)
    assert (shown[-1] - shown[0], set(np.diff(shown).tolist()) <= {0, 1, 2, 3, 4}) == (48, True)


def screen_places(scene, actor, frames, steering):
    """Where an actor is drawn at zoom 4, frame by frame, under a camera that stands still."""
    actor.image = tw.Image(np.full((*actor.rect.size[::-1], 3), (255, 0, 255), np.uint8))
    view, screen, places = tw.View(scene, zoom=4), pygame.Surface((480, 320)), []
    view.topleft = 0, 0
    for _ in range(frames):
        run(scene, 1 / 144, 144, steering)
        view.draw(screen)
        places.append(
            np.argwhere((pygame.surfarray.array3d(screen) == (255, 0, 255)).all(axis=2))[0]
        )
    return np.array(places)


def test_an_actor_that_slides_along_a_wall_does_not_tremble():
    hero = box(scene := scene_of("........ ########", movement="walk"), 4, 5, 8, 8)
    x, y = screen_places(scene, hero, 50, [(hero, held("right", "down"))]).T
    assert (y.max(), set(y[20:]), set(np.diff(x[20:]))) == (32, {32}, {1, 2})


def test_a_rider_and_a_walker_on_a_slant_are_drawn_gliding():
    platform(scene := sky(), (8, 60, 30, 4), [(80, -50)], 50)
    hero = box(scene, 12, 52, 8, 8)
    assert np.abs(np.diff(screen_places(scene, hero, 50, [(hero, held())]), axis=0)).max() <= 2
    hero.remove()
    (bat := box(scene, 60, 4, 4, 4)).patrol([bat.center, (100, 31)], 50)
    assert np.abs(np.diff(screen_places(scene, bat, 50, []), axis=0)).max() <= 2


def is_inside(outline, x, y):
    edges = itertools.pairwise([*outline, outline[0]])
    return (
        sum(
            x < x0 + (y - y0) * (x1 - x0) / (y1 - y0)
            for (x0, y0), (x1, y1) in edges
            if (y0 < y) != (y1 < y)
        )
        % 2
    )


@pytest.mark.parametrize("grid", GRIDS)
@pytest.mark.parametrize("size", [(2, 2), (10, 6)])
@pytest.mark.parametrize("shape", ["rectangle", "ellipse", "turned", "arch", "long"])
def test_spawning_or_warping_to_an_object_lands_inside_it(grid, size, shape):
    tilemap = drawn("........ " * 8, grid=GRIDS[grid])
    arch = polygon((0, 0), (36, 0), (36, 30), (26, 30), (26, 8), (10, 8), (10, 30), (0, 30))
    door = arch if shape == "arch" else tw.MapObject("", 0, 0, 48 if shape == "long" else 16, 16)
    door.name, door.x, door.y, door.rotation = "door", 32, 32, 40 * (shape == "turned")
    door.shape = "ellipse" if shape == "ellipse" else door.shape
    tilemap.layers.add(tw.ObjectLayer("doors")).add(door)
    scene = tw.Scene(tilemap, movement="walk")
    spawned, warped = scene.spawn(at="door", size=size), scene.spawn(size=size)
    scene.warp(warped, "door")
    assert is_inside(door.outline, *spawned.center)
    assert is_inside(door.outline, *warped.center)


def test_teleport_and_respawn():
    hero = box(scene := sky(), 20, 20, 8, 8)
    run(scene, 0.3, 60, [(hero, held("right"))])
    scene.respawn(hero)
    assert (hero.rect.topleft, hero.controller.vx, hero.controller.vy) == ((20, 20), 0, 0)
    scene.teleport(hero, pygame.Vector2(104.5, 58))
    scene.set_checkpoint(hero)
    hero.remove()
    scene.respawn(hero)
    assert (hero.rect.topleft, scene.actors) == ((100, 50), [hero])


@pytest.mark.parametrize("rate", RATES)
@pytest.mark.parametrize("cause", ["asks again", "far edit"])
def test_a_walker_keeps_its_pace_when_it_finds_the_way_in_every_frame(tmp_path, rate, cause):
    scene, hero = play(tmp_path, "@........... ............ ...........#", movement="walk")
    layer = scene.tilemap.layers["map"]
    tiles = itertools.cycle([layer[0, 0], layer[11, 2]])
    hero.place(1, 2)
    hero.walk_to((11, 0), speed=30)
    for _ in range(2 * rate):
        if cause == "far edit":
            layer[11, 2] = next(tiles)
        else:
            hero.walk_to((11, 0), speed=30)
        scene.update(1000 / rate)
    assert hero.rect.x == pytest.approx(61, abs=1.5)


@pytest.mark.parametrize("rate", RATES)
@pytest.mark.parametrize("steers_first", [True, False])
def test_the_picture_of_a_held_stepper_goes_at_one_speed(tmp_path, rate, steers_first):
    scene, hero = play(tmp_path, "@...........", step_ms=100)
    xs, calls = [], [lambda ms: hero.steer(held("right"), ms), scene.update]
    for _ in range(rate * 3 // 4):
        for call in calls if steers_first else calls[::-1]:
            call(1000 / rate)
        xs.append(hero.rect.x + hero._entity.lag[0])
    assert np.diff(xs) == pytest.approx(80 / rate)


def fraction(actor):
    """The part of a pixel that it is drawn past its box."""
    return actor.scene._display._interpolation.offset_of(actor._entity, Moment(smooth=True))


def test_a_hero_is_drawn_with_the_crate_that_he_pushes():
    scene = sky("........ ........ ########")
    hero, crate = box(scene, 10, 18, 10, 14), box(scene, 20, 22, 10, 10, solid=True)
    hero.controller = tw.Walker()
    for _ in range(65):
        crate.move(0.3, 0)
        run(scene, 1 / 60, 60, [(hero, held("right"))])
    assert hero.rect.right == crate.rect.left
    assert fraction(hero) == fraction(crate) == (pytest.approx(0.5, abs=0.01), 0)


def test_an_actor_that_is_removed_on_a_pressure_plate_leaves_it(tmp_path):
    plate = {"on_enter": "set down", "on_exit": "clear down; warp 0,0"}
    scene, hero = play(tmp_path, "@p", {"p": plate})
    walk(hero, "right")
    assert scene.flags["down"]
    hero.remove()
    scene.update(20)
    assert (scene.flags["down"], hero.alive) == (0, False)


def test_settings_that_no_save_could_hold_are_refused_or_made_good():
    hero = box(sky(), 10, 10, 8, 8)
    with pytest.raises(ValueError, match="repeat must be"):
        hero.patrol([(0, 0), (9, 9)], 10, "pingpong")
    with pytest.raises(ValueError, match="solid must be"):
        hero.solid = "oneway"
    hero.facing = -5, 0
    assert hero.facing == (-1, 0)


@pytest.mark.parametrize("rate", RATES)
def test_a_jump_from_a_rising_lift_clears_it_as_it_would_the_ground(rate):
    scene, gaps = sky(), []
    lift, hero = platform(scene, (100, 600, 48, 8), [(0, -550)], 200), box(scene, 110, 586, 10, 14)
    run(scene, 0.2, rate, [(hero, held())])
    for _ in range(rate):
        run(scene, 1 / rate, rate, [(hero, held("jump"))])
        gaps.append(lift.rect.top - hero.rect.bottom)
    assert (max(gaps), gaps[-1]) == (pytest.approx(54, abs=8), 0)


@pytest.mark.parametrize("rise", [16, 32, 64])
@pytest.mark.parametrize("way", ["left", "right"])
def test_a_runner_is_drawn_along_a_slope_at_an_even_pace(rise, way):
    scene = sky("........ ........ ........ ........ ........ ........ ########")
    scene.tilemap.layers.add(layer := tw.ObjectLayer("walls", properties={"solid": True}))
    corners = (0, 0), (64, -rise), (96, -rise), (96, 0)
    layer.add(tw.MapObject("", 32, 96, shape="polygon", points=corners))
    hero, places = box(scene, *((8, 82) if way == "right" else (110, 82 - rise)), 10, 14), []
    for _ in range(144):
        run(scene, 1 / 144, 144, [(hero, held(way))])
        places += [np.add(hero.rect.topleft, fraction(hero))] * (40 < hero.rect.right < 88)
    across, down = np.diff(places, axis=0).T
    assert len(down) > 30
    assert down == pytest.approx(-across * rise / 64, abs=0.01)
