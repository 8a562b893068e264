"""A body that fits in a cell has a path just when it has one in pixels."""

import math

import numpy as np
import pytest

import tilewright as tw
from tests.motion.maps import FRAME_MS, GRIDS, box_at, box_on, drawn, pick, scene_of, tile, whole
from tests.motion.oracle import Pixels, cells_of
from tests.motion.test_wide_bodies import (
    cells_under,
    flood_fill,
    free_positions,
    obstacle_course,
    random_position,
    walks_to,
)
from tilewright.model.objects import MapObject, ObjectLayer
from tilewright.motion.footprints import fits_in_a_cell

WEST, EAST = (0, 0), (7, 0)


def walled(door=10, left=62, thickness=4):
    """A wall from north to south, with a door that lies across the line between two rows."""
    tilemap = drawn(" ".join(["." * 8] * 6))
    things = tilemap.layers.add(ObjectLayer("things"))
    for top, bottom in ((0, 43), (43 + door, 96)):
        things.add(MapObject("", left, top, thickness, bottom - top, properties={"solid": True}))
    return tw.Scene(tilemap, movement="walk")


def finish(scene):
    for _ in range(600):
        if events := scene.update(FRAME_MS):
            return [each.kind for each in events]
    return []


def follow(field, body):
    crowd = body.scene.crowd([body])
    for _ in range(1500):
        if body.cell == field.goal:
            break
        crowd.move(field.moves(crowd, 2))
    return body.cell


@pytest.mark.parametrize("wall", [(62, 4), (58, 2), (40, 40)])
@pytest.mark.parametrize("door", [7, 8, 10])
def test_every_way_of_asking_finds_a_door_between_two_rows(door, wall):
    scene, fits = walled(door, *wall), door >= 8
    body = box_on(scene, WEST)
    path, field = scene.path(body, EAST), scene.distance_field(EAST, like=body)
    assert (path is not None, scene.path(WEST, EAST) == path) == (fits, True)
    cost = len(path) - 1 if fits else math.inf
    assert field.distance(body) == field.distance(WEST) == cost
    assert field.distances_from([WEST, EAST]).tolist() == [cost, 0]
    assert tuple(field.next_cells([WEST])[0]) == (field.next_cell(WEST) or WEST)
    assert body.walk_to(EAST, 200) == fits
    if fits:
        assert (finish(scene), body.cell) == (["arrived"], EAST)
        assert body.walk_along(path[::-1], 200)
        assert (finish(scene), body.cell) == (["arrived"], WEST)
        assert follow(field, body) == EAST


@pytest.mark.parametrize("wall", [(62, 4), (58, 2), (40, 40)])
def test_a_walker_that_sets_off_again_in_every_frame_gets_through(wall):
    scene = walled(8, *wall)
    body = box_on(scene, WEST)
    for _ in range(300):
        assert body.walk_to(EAST, 60)
        assert not body._entity.state.held_ms
        scene.update(FRAME_MS)
    assert body.cell == EAST


def test_a_chaser_gets_through_and_a_stepper_does_not():
    scene = walled()
    prey, chaser = box_on(scene, EAST), box_on(scene, WEST)
    chaser.chase(prey, 200)
    assert (finish(scene), chaser.overlapping()) == ([], [prey])
    assert scene.path(box_on(scene, WEST, controller=tw.Stepper()), EAST) is None


def test_a_way_by_the_middles_of_cells_comes_first():
    scene = walled()
    scene.tilemap.layers["things"][1].height = 20
    assert (3, 5) in scene.path(WEST, EAST)


def test_a_fence_between_a_body_and_the_middle_of_its_cell_counts():
    scene = walled(0, 60, 1)
    body = box_at(scene, 61, 6, 4, 4)
    assert (body.cell, scene.path(body, WEST)) == ((3, 0), None)
    assert walks_to(body, EAST, False, 200)


def test_a_gap_that_an_edit_opens_is_found():
    half = MapObject("", 0, 0, 16, 12), MapObject("", 0, 4, 16, 12)
    scene = scene_of(".#. .#.", dict(zip("nu", half, strict=True)), movement="walk")
    assert scene.path((0, 0), (2, 0)) is None
    for y, glyph in enumerate("nu"):
        scene.tilemap.layers["main"][1, y] = tile(scene.tilemap, glyph)
    assert scene.path((0, 0), (2, 0)) is not None
    assert scene.path((0, 0), (2, 0), size=(9, 9)) is None


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in range(1, 6))]
)
@pytest.mark.parametrize("name", GRIDS)
def test_it_has_a_path_to_what_a_flood_fill_of_pixels_reaches(name, seed):
    rng, grid = np.random.default_rng([seed, list(GRIDS).index(name)]), GRIDS[name]
    scene = tw.Scene(obstacle_course(rng, grid), movement="walk")
    while not fits_in_a_cell(grid, size := whole(rng, 2, grid.tile_height)):
        pass
    body, pixels = box_at(scene, 0, 0, *size), Pixels(scene.tilemap)
    free, (left, top) = free_positions(pixels, size), pixels.rect.topleft
    x, y = random_position(rng, pixels, free)
    body.place(*(start := (left + x, top + y)))
    positions = [(left + x, top + y) for x, y in flood_fill(free, (x, y))]
    cells = cells_under(scene.tilemap, positions, size)
    assert {each for each in cells_of(scene.tilemap.area) if scene.path(body, each)} == cells
    for goal in sorted(cells - set(scene.reachable(body, math.inf)))[:6]:
        body.place(*start)
        assert walks_to(body, goal, pick(rng, [False, True]), 300)
        body.place(*start)
        assert follow(scene.distance_field(goal, like=body), body) == goal


@pytest.mark.parametrize("size", [(8, 8), (20, 8)])
@pytest.mark.parametrize("door", ["#", ".", "-", "avoided"])
@pytest.mark.parametrize("side", [4, 40])
def test_a_long_search_tells_a_closed_room_from_an_open_one(size, door, side):
    """The room's door is on its far side. A one-way door lets a body in, and not out."""
    scene = scene_of(" ".join(["." * 300] * 300), movement="walk")
    layer, doors = scene.tilemap.layers["main"], [(251, 250 + side), (252, 250 + side)]
    for cell in cells_of(tw.Rect(250, 250, side + 1, side + 1)):
        if {250, 250 + side} & set(cell) and cell not in doors:
            layer[cell] = tile(scene.tilemap, "#")
    for cell in doors if door in "#-" else ():
        layer[cell] = tile(scene.tilemap, door)
    path = scene.path((1, 1), (252, 252), size=size, avoid=doors if door == "avoided" else ())
    assert (path and len(path)) == (503 + 2 * (side - 1) if door in ".-" else None)
