"""How each controller feels."""

import itertools
import math

import numpy as np
import pytest

import tilewright as tw
from tests.motion.maps import FRAME_MS, GRIDS, box_at, box_on, drawn, polygon, scene_of


def hold(body, keys="", frames=1, ms=FRAME_MS):
    """The box after each frame."""
    rects = []
    for _ in range(frames):
        body.steer(tw.Controls.held(*keys.split()), ms)
        body.scene.update(ms)
        rects.append(body.rect)
    return rects


def runner(text, cell, size=(8, 14)):
    """Standing at the bottom of a cell."""
    scene = scene_of(text, movement="platform")
    return scene.spawn(None, (16 * cell[0] + 8, 16 * cell[1] + 16), size)


def top_of(rects):
    return min(rect.bottom for rect in rects)


SKY = "...... " * 5


@pytest.mark.parametrize("keys", ["right", "down", "right down"])
@pytest.mark.parametrize("frames", [30, 144])
def test_walking_is_as_fast_every_way_and_at_any_frame_rate(keys, frames):
    *_, end = hold(box_at(scene_of("...... " * 6), 0, 0), keys, frames, 1000 / frames)
    assert math.hypot(end.x, end.y) == pytest.approx(80, abs=1)


@pytest.mark.parametrize(("keys", "cell"), [("right", (3, 0)), ("down", (0, 3))])
def test_a_walker_slides_along_a_diagonal(keys, cell):
    box = box_on(scene_of(".../ ../# ./## /###"), (1, 1), (4, 4))
    hold(box, keys, 90)
    assert box.cell == cell


@pytest.mark.parametrize(("y", "passes"), [(11, True), (10, False), (29, True), (30, False)])
def test_a_walker_is_eased_into_an_opening(y, passes):
    *_, end = hold(box_at(scene_of(".#. ... .#."), 4, y), "right", 30)
    assert (end.x > 16) == passes
    assert passes or end.y == y


@pytest.mark.parametrize("degrees", [3, 15, 27, 45, 60, 75, 82])
@pytest.mark.parametrize("kind", ["solid", "one_way"])
@pytest.mark.parametrize("speed", [pytest.param(40, marks=pytest.mark.slow), 110, 600])
def test_slopes_are_run_up_and_down_without_a_hop(degrees, kind, speed):
    rise = min(96 * math.tan(math.radians(degrees)), 80)
    run = rise / math.tan(math.radians(degrees))
    box = runner(f"{'.' * 18} " * 7 + "#" * 18, (0, 6))
    hill = polygon((0, 0), (run, -rise), (run + 24, -rise), (2 * run + 24, 0), x=32, y=112)
    box.scene.tilemap.layers.add(tw.ObjectLayer(properties={kind: True})).add(hill)
    box.controller = tw.Platformer(speed=speed)
    for keys, end in (("right", 280), ("left", 0)):
        rects = []
        while box.rect.x != end and len(rects) < 500:
            rects += hold(box, keys)
            assert box.on_ground
        assert box.rect.bottomleft == (end, 112)
        assert top_of(rects) == pytest.approx(112 - rise, abs=1)


def test_a_body_rests_on_a_slope():
    box = runner("... ./# ###", (0, 1))
    hold(box, "right", 10)
    hold(box, "", 20)
    assert 16 < box.rect.bottom < 32
    assert len(set(hold(box, "", 30))) == 1


@pytest.mark.parametrize("ms", [4, FRAME_MS, 50])
def test_a_held_jump_reaches_its_height_and_a_tap_does_not(ms):
    box, second = runner(SKY + "######", (1, 4)), round(1000 / ms)
    assert 80 - top_of(hold(box, "jump", second, ms)) == pytest.approx(54, abs=2)
    assert top_of(hold(box, "jump", second, ms)) == 80  # It must be pressed anew.
    hold(box)
    assert 5 < 80 - top_of(hold(box, "jump", 1, ms) + hold(box, "", second, ms)) < 25


@pytest.mark.parametrize(("late_frames", "jumps"), [(0, True), (4, True), (7, False)])
def test_coyote_time(late_frames, jumps):
    box = runner(SKY + "##.... " + SKY, (1, 4))
    while box.on_ground:
        hold(box, "right")
    hold(box, "right", late_frames)
    assert (top_of(hold(box, "jump", 20)) < 60) == jumps


@pytest.mark.parametrize(("height", "jumps"), [(15, True), (50, False)])
def test_a_jump_pressed_just_before_landing_is_kept(height, jumps):
    box = runner(SKY + "######", (1, 0))
    while box.rect.bottom < 80 - height:
        hold(box)
    while not box.on_ground:
        hold(box, "jump")
    assert (top_of(hold(box, "jump", 10)) < 70) == jumps


def test_a_ceiling_ends_a_jump():
    box = runner("# . . #", (0, 2))
    assert [rect.top for rect in hold(box, "jump", 30)].count(16) < 6
    assert box.on_ground


def test_a_platform_is_jumped_onto_and_dropped_through():
    box = runner(". . . - . #", (0, 4))
    assert hold(box, "jump", 60)[-1].bottom == 48
    hold(box, "down")
    assert hold(box, "", 40)[-1].bottom == 80
    assert hold(box, "down", 10)[-1].bottom == 80


@pytest.mark.parametrize("off_centre", [0, -7, 7])
def test_a_ladder_is_climbed_through_a_floor_and_stood_on(off_centre):
    box = runner("... #H# .H. .H. ###", (1, 3))
    box.move(off_centre, 0)
    hold(box, "up", 15)
    assert box.rect.bottom < 64
    assert len(set(hold(box, "", 20))) == 1
    hold(box, "up", 60)
    assert {rect.bottom for rect in hold(box, "up", 10) + hold(box, "", 10)} == {16}
    assert hold(box, "down", 70)[-1].bottom == 64
    assert not box.controller.climbing


def test_a_ladder_is_left_by_jumping_or_stepping_off():
    box = runner("... " * 3 + ".H. " * 3 + "###", (1, 5))
    hold(box, "up", 20)
    assert top_of(hold(box, "jump", 25)) < 30
    hold(box, "", 40)
    hold(box, "down", 15)
    assert box.controller.climbing
    assert hold(box, "right", 60)[-1].bottom == 96


@pytest.mark.parametrize("kind", [True, "one_way"])
@pytest.mark.parametrize("way", [(40, 0), (0, -40), (0, 30), (33, -21)])
@pytest.mark.parametrize("speed", [25, 400])
def test_a_rider_keeps_its_place_on_a_moving_platform(kind, way, speed):
    box = runner("...... " * 8, (1, 3))
    platform = box_at(box.scene, 8, 64, 32, 4, solid=kind)
    platform.ghost = True
    platform.patrol([(24, 66), (24 + way[0], 66 + way[1])], speed)
    places = set()
    for _ in range(120):
        places.update(hold(box))
        assert box.rect.midbottom == platform.rect.midtop
    assert len(places) > 4


def test_a_platform_pushes_and_then_crushes():
    box = runner("...# ####", (1, 0))
    block = box_at(box.scene, 0, 0, 8, 16, solid=True)
    assert block.carry(30, 0) == []
    assert box.rect.left == 38
    assert block.carry(6, 0) == [box]
    assert box.rect.right == 48


def test_a_swimmer_sinks_slowly_and_can_stroke_upwards():
    box = runner("~ " * 9, (0, 4))
    depth = hold(box, "", 30)[-1].bottom
    assert 80 < depth < 120
    assert hold(box, "jump", 20)[-1].bottom < depth - 20


def test_of_several_keys_the_first_of_left_right_up_down_counts():
    ways = {"left": (0, 1), "right": (2, 1), "up": (1, 0), "down": (1, 2)}
    for keys in (some for n in range(1, 5) for some in itertools.combinations(ways, n)):
        box = box_on(scene_of("... ... ...", movement="cell"), (1, 1), (16, 16))
        hold(box, " ".join(keys))
        assert box.cell == ways[keys[0]]


def test_a_blocked_step_is_not_half_taken_and_no_other_key_takes_over():
    box = box_on(scene_of("#. ..", movement="cell"), (1, 0))
    [wall] = box.steer(tw.Controls.held("left", "down"), FRAME_MS)
    assert (wall.cell, box.rect.topleft, box.facing) == ((0, 0), (20, 4), (-1, 0))


def test_a_tweened_step_glides_evenly():
    box = box_on(scene_of("......"), (0, 0), controller=tw.Stepper(step_ms=160))
    shown = [hold(box, "right", ms=10) and box.image_rect.x for _ in range(48)]
    assert {b - a for a, b in itertools.pairwise(shown[1:])} == {1}
    assert box.cell == (3, 0)


@pytest.mark.parametrize("name", GRIDS)
def test_the_keys_reach_every_neighbour(name):
    scene, reached = tw.Scene(drawn("..... " * 5, grid=GRIDS[name]), movement="cell"), set()
    for keys in itertools.product(["", "left", "right"], ["", "up", "down"]):
        box = box_on(scene, (2, 2), (4, 4))
        hold(box, " ".join(keys))
        reached.add(box.cell)
    assert sorted(len(scene.path((2, 2), cell)) for cell in reached) == [1] + [2] * (
        6 if "hex" in name else 4
    )


def test_a_stepper_takes_numpy_numbers_and_a_games_own_attribute_names(tmp_path):
    scene = scene_of("..#")
    hero = box_at(scene, 4, 4, controller=tw.Stepper(np.float32(50)))
    hero.move = hero.probe = hero.can_move = "left"
    for _ in range(6):
        hero.steer(tw.Controls.held("right"), 20)
        scene.update(20)
        scene.save(tmp_path / "game.save")
    assert hero.cell == (1, 0)
