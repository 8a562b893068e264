"""Distance fields in bulk."""

import math

import numpy as np
import pytest

import tilewright as tw
from tests.motion.maps import GRIDS, box_at, box_on, drawn, scene_of
from tests.motion.oracle import cells_of
from tilewright.motion.footprints import fits_in_a_cell

MAZE = "......#.. .####.#.. .#....#.# .#.####.. .#....... .######.. ......5.. .###.##.# ...#....."


@pytest.mark.parametrize("wrap", [None, "both"])
def test_arrays_of_cells_give_what_single_cells_do(wrap):
    scene = scene_of(MAZE)
    scene.tilemap.wrap = wrap
    field, cells = scene.distance_field((2, 2), True), cells_of(tw.Rect(-2, -2, 13, 13))
    assert field.distances_from(cells).tolist() == [field.distance(cell) for cell in cells]
    assert field.next_cells(cells).tolist() == [list(field.next_cell(c) or c) for c in cells]
    assert field.next_cells([]).shape == (0, 2)
    with pytest.raises(ValueError, match="rows of finite"):
        field.distances_from([1, 2, 3])


@pytest.mark.parametrize("diagonal", [False, True])
@pytest.mark.parametrize("name", [*GRIDS, "wrapping"])
def test_a_horde_follows_a_hero_round_walls(name, diagonal):
    rng, grid = np.random.default_rng(1), GRIDS.get(name, GRIDS["orthogonal"])
    scene = tw.Scene(drawn(MAZE, grid=grid))
    scene.tilemap.wrap = "both" if name == "wrapping" else None
    sizes = [(16, 16), (16, 12), (16, 8), (12, 12), (13, 7)]
    size = next(each for each in sizes if fits_in_a_cell(grid, each))  # It scrapes every wall.
    ranges = (scene.reachable(cell, math.inf, size=size) for cell in cells_of(scene.tilemap.area))
    cells = list(max(ranges, key=len))
    hero, horde = box_on(scene, cells[0], (4, 4)), [box_on(scene, cell, size) for cell in cells]
    crowd, speeds = scene.crowd(horde), rng.uniform(0.9, 5, len(horde))
    crowd.move(rng.uniform(-6, 6, (len(horde), 2)))
    field = scene.distance_field(hero, diagonal, like=horde[0])
    assert len(horde) > 5
    assert hero.walk_to(cells[-1], 100)
    for _ in range(900):
        moves = field.moves(crowd, speeds)
        assert (np.hypot(*moves.T) <= speeds + 1e-9).all()
        crowd.move(moves)
        scene.update(16)
    assert hero.overlapping() == horde


def test_a_horde_takes_the_stairs():
    scene = scene_of("...#.#... .S^===^S. ...#.#...")
    hero, chaser = box_on(scene, (4, 1)), box_on(scene, (4, 2))
    hero.plane = 1
    field, crowd = scene.distance_field(hero), scene.crowd([chaser, far := box_on(scene, (0, 0))])
    for _ in range(200):
        crowd.move(field.moves(crowd, 2))
    assert (far.rect, far.plane) == (hero.rect, 1)
    assert chaser.cell == (4, 2)


def test_a_chaser_gets_out_of_a_cell_that_is_partly_wall():
    scene = scene_of("../")
    crowd = scene.crowd([box_at(scene, 32, 0, 4, 4)])
    field = scene.distance_field((0, 0))
    for _ in range(40):
        crowd.move(field.moves(crowd, 2))
    assert crowd.bodies[0].center == (8, 8)


def test_those_with_no_way_stay_where_they_are():
    scene = scene_of("..#..")
    chasers = [box_on(scene, (x, 0)) for x in (1, 4, 1)]
    chasers[2].remove()
    field = scene.distance_field((0, 0))
    assert field.moves(scene.crowd(chasers), 3).tolist() == [[-3, 0], [0, 0], [0, 0]]
    assert field.moves(scene.crowd([]), 3).shape == (0, 2)
    with pytest.raises(ValueError, match="negative"):
        field.moves(scene.crowd(chasers), math.nan)
