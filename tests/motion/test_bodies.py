"""Moves, contacts, planes and bodies among bodies."""

import math

import pytest

import tilewright as tw
from tests.motion.maps import box_at, box_on, drawn, scene_of, tile


def test_a_contact_names_the_cell_the_tile_and_the_side():
    scene = scene_of("..#")
    box = box_at(scene, 4, 4)
    [wall] = box.move(100, 0)
    assert (wall.cell, wall.tile, wall.normal) == ((2, 0), tile(scene.tilemap, "#"), (-1, 0))
    assert wall.layer.name == "main"
    assert not wall.is_edge
    assert box.rect == (24, 4, 8, 8)
    assert {(edge.normal, edge.is_edge) for edge in box.move(-99, -99)} == {
        ((1, 0), True),
        ((0, 1), True),
    }


def test_fractions_add_up_and_a_wall_is_met_in_every_frame():
    box = box_at(scene_of("..#"), 23, 4)
    assert [box.move(0.1, 0) for _ in range(9)] == [[]] * 9
    assert box.rect.x == 23
    box.move(0.1, 0)
    assert box.rect.x == 24
    assert all(box.move(0.3, 0)[0].cell == (2, 0) for _ in range(9))


@pytest.mark.parametrize("bad", [math.nan, math.inf])
def test_a_move_must_be_finite(bad):
    box = box_at(scene := scene_of(".."), 0, 0)
    with pytest.raises(ValueError, match="finite"):
        box.move(0, bad)
    with pytest.raises(ValueError, match="finite"):
        scene.crowd([box]).move([(bad, 0)])


def test_bodies_overlap_unless_one_is_solid():
    scene = scene_of("....")
    mover, other = box_at(scene, 0, 0), box_at(scene, 30, 0)
    assert mover.move(26, 0) == []
    assert mover.overlapping() == [other]
    mover.place(0, 0)
    other.solid = True
    assert mover.move(50, 0)[0].body is other
    assert mover.rect.right == 30
    other.remove()
    assert mover.move(20, 0) == []


def test_a_body_inside_another_is_still_stopped_by_walls():
    scene = scene_of(".. ##")
    box, _ = box_at(scene, 8, 8), box_at(scene, 8, 8, solid=True)
    assert box.move(0, 20)[0].cell == (0, 1)
    assert box.rect.bottom == 16
    box.move(12, 0)
    assert box.rect.x == 20


def test_a_body_partly_in_a_wall_goes_out_but_no_deeper():
    box = box_at(scene_of(".##."), 10, 4)
    assert box.move(40, 0)
    assert box.rect.x == 10
    assert box.move(-5, 0) == []
    assert box.rect.x == 5


def test_water_stops_all_but_swimmers():
    scene = scene_of(".~.")
    box = box_on(scene, (0, 0))
    assert box.move(16, 0)
    assert scene.path(box, (2, 0)) is None
    box.swims = True
    assert scene.path(box, (2, 0)) == scene.path((0, 0), (2, 0), swims=True)
    assert box.move(12, 0) == []
    assert box.in_water


def test_planes_meet_only_on_stairs():
    scene = scene_of(".... .S^^ ....")
    box = box_on(scene, (2, 0))
    assert box.move(0, 16)
    assert box.plane == 0
    assert scene.path(box, (3, 1)) == [(2, 0), (1, 0), (1, 1), (2, 1), (3, 1)]
    box.place(4, 20)
    assert box.move(48, 0) == []
    assert box.plane == 1
    assert box.move(0, 16)[0].is_edge
    assert box.cell == (3, 1)
    assert (
        box._entity.host._triggers.state_of(box._entity).bumped_edge is None
    )  # A brink is no way out of the room.


def test_a_body_comes_down_when_its_deck_has_gone():
    scene = scene_of(".S=S.")
    box = box_on(scene, (0, 0))
    box.move(32, 0)
    scene.tilemap.layers["main"][2, 0] = None
    box.move(0, 1)
    assert box.plane == 0


def test_a_start_on_upper_ground_is_on_the_upper_plane():
    tilemap = drawn("^S.")
    tilemap.layers.add(tw.ObjectLayer("things")).add(tw.MapObject("start", 4, 4, 8, 8))
    hero = tw.Scene(tilemap).spawn(size=(8, 8))
    assert (hero.cell, hero.plane) == ((0, 0), 1)


def test_a_crowd_tells_which_way_each_was_stopped():
    scene = scene_of("..# ... ...")
    crowd = scene.crowd(box_on(scene, (1, y)) for y in range(3))
    crowd.bodies[1].remove()
    assert crowd.move((9, 0)).tolist() == [[1, 0], [0, 0], [0, 0]]
    assert crowd.rects[:, 0].tolist() == [24, 20, 29]
