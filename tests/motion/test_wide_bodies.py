"""Bodies wider than a cell pass any gap that they fit, as a flood fill of pixels says."""

import itertools
import math

import numpy as np
import pytest

import tilewright as tw
from tests.motion.maps import FRAME_MS, GRIDS, box_at, box_on, pick, random_map, scene_of, whole
from tests.motion.oracle import Pixels, cells_of
from tilewright.model.objects import MapObject, ObjectLayer
from tilewright.motion.footprints import fits_in_a_cell

SIDE = 12


def obstacle_course(rng, grid):
    """Walls of every shape, at no cell's edge, with gaps of about a body's width."""
    tilemap = tw.TileMap(SIDE, SIDE, grid)
    things, (left, top, width, height) = tilemap.layers.add(ObjectLayer("things")), tilemap.rect
    reach = SIDE * grid.tile_height if grid.orientation == "isometric" else None
    for _ in range(9):
        x, y = rng.uniform((left, top), (reach or left + width, reach or top + height)).tolist()
        shape, rotation = pick(rng, ["rectangle"] * 3 + ["ellipse"]), pick(rng, [0, 0, 0, 33])
        size = pick(rng, [whole(rng, 1, 12), (40, 2), (2, 40)])
        solid = {"solid": True}
        things.add(MapObject("", x, y, *size, shape=shape, rotation=rotation, properties=solid))
    return tilemap


def wide_size(rng, grid):
    while fits_in_a_cell(grid, size := whole(rng, 4, 2 * grid.tile_height + 3)):
        pass
    return size


def free_positions(pixels, size):
    """By the row and column of `pixels`, whether the box fits with its top left there."""
    sums = np.pad(pixels.blocked[0].cumsum(0).cumsum(1), ((1, 0), (1, 0)))
    w, h = size
    return sums[h:, w:] - sums[:-h, w:] - sums[h:, :-w] + sums[:-h, :-w] == 0


def random_position(rng, pixels, free):
    """Not one of those beyond the rim of a slanted map."""
    tilemap = pixels.tilemap
    while True:
        y, x = pick(rng, np.argwhere(free)).tolist()
        if tilemap.area.holds(*tilemap.grid.cell_at(pixels.rect.x + x, pixels.rect.y + y)):
            return x, y


def flood_fill(free, start):
    unseen, found = free.tolist(), [start]
    for x, y in found:
        for to_x, to_y in ((x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)):
            if unseen[to_y][to_x]:
                unseen[to_y][to_x] = False
                found.append((to_x, to_y))
    return found


def cells_under(tilemap, positions, size):
    cells = {tilemap.grid.cell_at(x + size[0] / 2, y + size[1] / 2) for x, y in positions}
    return cells & set(cells_of(tilemap.area))


def walks_to(body, goal, diagonal, speed):
    """Whether it arrives without once being held up."""
    assert body.walk_to(goal, speed, diagonal)
    for _ in range(2000):
        if events := body.scene.update(FRAME_MS * 3):
            return [event.kind for event in events] == ["arrived"] and body.cell == goal
        assert not body._entity.state.held_ms
    return False


def check_against(cells, scene, body, rng):
    diagonal, start, plane = pick(rng, [False, True]), body.rect.topleft, body.plane
    reach = scene.reachable(body, math.inf, diagonal)
    assert set(reach) == cells
    goals = [pick(rng, cells_of(scene.tilemap.area)) for _ in range(5)]
    for goal in [*goals, list(reach)[-1]]:
        path, field = (
            scene.path(body, goal, diagonal),
            scene.distance_field(goal, diagonal, like=body),
        )
        assert (path is not None) == (goal in cells)
        assert field.distance(body) == pytest.approx(reach.get(goal, math.inf), abs=1e-3)
        if path is None:
            continue
        assert (path[0], path[-1]) == (body.cell, goal)
        assert all(b in scene.grid.neighbors(a, True) for a, b in itertools.pairwise(path))
        assert walks_to(body, goal, diagonal, pick(rng, [70, 900]))
        body.place(*start)
        body.plane, crowd, pixels = plane, scene.crowd([body]), pick(rng, [0.7, 2, 9])
        for _ in range(round(3000 / pixels)):
            if field.distance(body) == 0:
                break
            crowd.move(field.moves(crowd, pixels))
        assert body.cell == goal
        body.place(*start)
        body.plane = plane


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in range(1, 4))]
)
@pytest.mark.parametrize("name", GRIDS)
def test_a_wide_body_reaches_what_a_flood_fill_of_pixels_does(name, seed):
    rng, grid = np.random.default_rng([seed, list(GRIDS).index(name)]), GRIDS[name]
    scene, size = tw.Scene(obstacle_course(rng, grid), movement="walk"), wide_size(rng, grid)
    body = box_at(scene, 0, 0, *size)
    for _ in range(2):
        pixels = Pixels(scene.tilemap)
        free, (left, top) = free_positions(pixels, size), pixels.rect.topleft
        x, y = random_position(rng, pixels, free)
        body.place(left + x, top + y)
        positions = [(left + x, top + y) for x, y in flood_fill(free, (x, y))]
        check_against(cells_under(scene.tilemap, positions, size), scene, body, rng)
        for thing in scene.tilemap.layers["things"][:3]:
            thing.x += 7


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in range(1, 4))]
)
@pytest.mark.parametrize("name", ["orthogonal", "orthogonal, odd", "isometric"])
def test_it_does_so_over_bridges_stairs_and_one_way_platforms(name, seed):
    rng, grid = np.random.default_rng([seed, 77]), GRIDS[name]
    scene = tw.Scene(random_map(rng, grid), movement="walk")
    size, pixels = (grid.tile_width + 1, 3), Pixels(scene.tilemap)
    x, y = random_position(rng, pixels, free_positions(pixels, size))
    box = pixels.rect.x + x, pixels.rect.y + y, *size
    body = box_at(scene, *box)
    body.place(*box[:2])
    body.plane, seen, edge = 0, {(box, 0)}, [(box, 0)]
    for at in edge:
        steps = (pixels.step(*at, *step) for step in ((1, 0), (0, 1), (-1, 0), (0, -1)))
        new = set(filter(None, steps)) - seen
        seen |= new
        edge += new
    check_against(cells_under(scene.tilemap, [box[:2] for box, _ in seen], size), scene, body, rng)


def test_a_tank_drives_through_a_corridor_of_just_its_width():
    scene = scene_of(
        "....####.... ....####.... ............ ............ ....####.... ....####...."
    )
    tank = box_at(scene, 0, 0, 32, 32)
    assert scene.path(tank, (10, 4), size=(32, 33)) is None
    assert {(4, 3), (7, 3)} <= set(scene.path(tank, (10, 4)))
    assert walks_to(tank, (10, 4), False, 200)
    assert tank.center == scene.room.center_of((10, 4))


def test_a_giant_passes_over_a_gap_that_is_too_narrow():
    scene = scene_of(" ".join(["." * 12] * 3 + ["##.#####...#"] + ["." * 12] * 3))
    giant = box_at(scene, 18, 2, 44, 44)
    assert (9, 3) in scene.path(giant, (2, 5))
    assert walks_to(giant, (2, 5), False, 200)


def test_a_giant_chases_one_who_stands_in_a_corner():
    scene = scene_of(" ".join(["." * 14] * 8))
    hero, giant = box_at(scene, 0, 0, 6, 6), box_at(scene, 130, 40, 80, 80)
    field, crowd = scene.distance_field(hero, like=giant), scene.crowd([giant])
    assert scene.path(giant, hero)[-1] == (2, 2)
    for _ in range(200):
        crowd.move(field.moves(crowd, 2))
    assert giant.overlapping() == [hero]


def test_a_wide_body_passes_a_gap_on_a_seam():
    scene = scene_of("........ ........ ........ .######. ........ ........ ........")
    scene.tilemap.wrap = "across"
    tank = box_on(scene, (2, 1), (32, 32))
    assert (0, 3) in scene.path(tank, (5, 5))
    assert walks_to(tank, (5, 5), True, 200)


def test_one_that_steps_by_cells_keeps_to_their_middles():
    scene = scene_of("....... ....... ....... ...#... ...#...")
    assert (3, 2) in scene.path(box_on(scene, (1, 3), (18, 18)), (5, 3))
    assert (3, 2) not in scene.path(
        box_on(scene, (1, 3), (18, 18), controller=tw.Stepper()), (5, 3)
    )
