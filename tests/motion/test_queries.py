"""Paths, fields and sight, in cases small enough to read."""

import math

import numpy as np
import pytest

import tilewright as tw
from tests.motion.maps import FRAME_MS, GRIDS, box_at, box_on, drawn, scene_of, tile
from tests.motion.oracle import Pixels, Ways


def test_the_ends_of_a_path():
    scene = scene_of("..#")
    assert scene.path((0, 0), (0, 0)) == [(0, 0)]
    assert scene.path(box_on(scene, (1, 0)), box_on(scene, (0, 0))) == [(1, 0), (0, 0)]
    assert scene.path(np.array([0, 0]), [1, 0]) == [(0, 0), (1, 0)]
    for cell in [(2, 0), (-1, 0), (0, 2**40)]:
        assert scene.path((0, 0), cell) is None
        assert scene.path(cell, (0, 0)) is None


def test_a_path_goes_round_what_is_costly_or_too_narrow():
    assert (1, 1) in scene_of(".5. ...").path((0, 0), (2, 0))
    scene = scene_of("...#... ....... ...#... ....... ....... .......")
    assert (3, 1) in scene.path((1, 1), (5, 1), size=(16, 16))
    assert (3, 3) in scene.path((1, 1), (5, 1), size=(17, 17))


def test_paths_are_shortest_on_a_map_of_several_blocks():
    glyphs = np.random.default_rng(0).choice(list("......##5/"), (19, 35))
    scene = scene_of(" ".join(map("".join, glyphs)))
    ways = Ways(Pixels(scene.tilemap), (8, 8), diagonal=False)
    shortest = ways.distances_from(start := ways.nodes[len(ways.nodes) // 2])
    assert len(shortest) > 300
    stepper = box_on(scene, start[0], controller=tw.Stepper())
    for cell in ways.cells:
        path = scene.path(start[0] if cell in shortest else stepper, cell)
        length = path and sum(5 if glyphs[y, x] == "5" else 1 for x, y in path[1:])
        assert length == shortest.get(cell)


def test_searches_can_be_repeated_without_end():
    scene = scene_of("....")
    scene.path((0, 0), (3, 0))
    scene._zone.paths.graph(scene.room, None).nodes._struct.visit = 2**16 - 6
    assert all(len(scene.path((0, 0), (3, 0))) == 4 for _ in range(5))


def test_a_walk_finds_another_way_when_a_door_shuts():
    scene = scene_of("..... .###. .....")
    box = box_on(scene, (0, 0))
    assert box.walk_to((4, 0))
    scene.update(100)
    scene.tilemap.layers[0][3, 0] = tile(scene.tilemap, "#")
    events = [event.kind for _ in range(200) for event in scene.update(FRAME_MS)]
    assert events == ["arrived"]
    assert box.cell == (4, 0)


def test_an_edit_nearby_leaves_the_cost_of_a_cell_as_it_is():
    for far in range(1, 12):
        scene = scene_of(" ".join([".5..........."] + ["." * 13] * 2))
        assert (1, 0) not in scene.path((0, 0), (2, 0))
        scene.tilemap.layers[0][far, 2] = tile(scene.tilemap, "#")
        assert (1, 0) not in scene.path((0, 0), (2, 0))


def test_a_field_follows_its_goal_and_has_a_limit():
    scene = scene_of(".....")
    prey = box_on(scene, (4, 0))
    field = scene.distance_field(prey, limit=3)
    assert [field.distance((x, 0)) for x in range(5)] == [math.inf, 3, 2, 1, 0]
    assert [field.next_cell((x, 0)) for x in (0, 2, 4)] == [None, (3, 0), None]
    prey.move(-64, 0)
    assert field.next_cell((2, 0)) == (1, 0)


def test_a_field_leads_a_chaser_out_of_a_cell_that_is_partly_wall():
    scene = scene_of("../")
    chaser = box_at(scene, 32, 0, 4, 4)
    assert scene.distance_field((0, 0), like=chaser).next_cell(chaser) == (0, 0)


@pytest.mark.parametrize("name", GRIDS)
def test_next_cells_lead_to_the_goal(name):
    scene = tw.Scene(drawn("..... ..... ..#.. ..... .....", grid=GRIDS[name]))
    field, cells = scene.distance_field((4, 4)), [(0, 0)]
    while cell := field.next_cell(cells[-1]):
        cells.append(cell)
    assert cells[-1] == (4, 4)
    assert len(cells) == len(scene.path((0, 0), (4, 4)))


def test_a_ray_names_what_it_hit_and_slips_through_no_corner():
    scene = scene_of(".# #.")
    hit = scene.raycast((4, 8), (100, 8))
    assert (hit.point, hit.distance, hit.contact.cell) == ((16, 8), 12, (1, 0))
    assert hit.contact.normal == (-1, 0)
    assert not scene.can_see((8, 8), (24, 24))
    assert scene_of(".~-.").can_see((8, 8), (56, 8))


def test_a_ray_is_stopped_where_an_opening_in_a_long_wall_ends():
    tilemap = drawn("." + "x" * 12 + "..", {"x": {"passable": True}})
    tilemap.layers.add(tw.ObjectLayer("walls")).add(tw.MapObject("", 16, 0, 208, 16))
    assert tw.Scene(tilemap).raycast((8, 8), (230, 8)).point == pytest.approx((208, 8))


def test_a_field_of_view_holds_the_walls_that_face_it():
    scene = scene_of("#####.. #...#.. #####..")
    assert scene.field_of_view((1, 1), 9) == {(x, y) for x in range(5) for y in range(3)}
    assert scene.field_of_view((1, 1), 1) == {(1, 1), (0, 1), (2, 1), (1, 0), (1, 2)}


def test_a_path_takes_cells_that_division_has_made_floats():
    scene = scene_of("...")
    assert scene.path((0.0, 0.0), (1.5, 0.0)) == [(0, 0), (1, 0)]
    assert scene.path((-0.5, 0), (1, 0)) is None
    with pytest.raises(TypeError, match="expected a cell"):
        scene.path("start", (1, 0))
