"""Chasing, seen from above: distance fields in bulk, and `Actor.chase`."""

import math

import numpy as np
import pytest

import tilewright as tw
from tests.motion.maps import GRIDS, box_at, box_on, drawn, scene_of, tile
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


def kinds_in(scene, frames):
    return [event.kind for _ in range(frames) for event in scene.update(20)]


@pytest.mark.parametrize("solid", [False, True])
@pytest.mark.parametrize("controller", [None, tw.Walker, tw.Stepper])
def test_a_chaser_keeps_catching_a_hero_and_never_arrives(controller, solid):
    scene = scene_of(MAZE)
    hero = box_on(scene, (2, 2), (4, 4), solid=solid)
    enemy = box_on(scene, (0, 0), (4, 4), controller=controller and controller())
    enemy.chase(hero, 200)
    for x, y in (33, 33), (139, 75), (1, 139):  # In the corners of cells.
        hero.place(x, y)
        assert kinds_in(scene, 150) == []
        if controller is tw.Stepper:
            assert scene.grid.distance(hero, enemy) == solid
            assert enemy.center == scene.room.center_of(enemy.cell)
        else:
            assert enemy.rect.grown(solid, solid).overlap(hero.rect)


def test_a_chaser_is_blocked_once_waits_and_ends_with_its_target():
    scene = scene_of("....#... ....#...")
    hero, enemy = box_on(scene, (7, 0)), box_on(scene, (0, 0))
    enemy.chase(hero)
    assert kinds_in(scene, 100) == ["blocked"]
    scene.tilemap.layers["main"][4, 1] = None
    assert kinds_in(scene, 30) == []
    scene.tilemap.layers["main"][4, 1] = tile(scene.tilemap, "#")
    assert kinds_in(scene, 100) == ["blocked"]
    scene.tilemap.layers["main"][4, 0] = None
    assert kinds_in(scene, 150) == []
    assert hero.overlapping() == [enemy]
    hero.remove()
    assert (kinds_in(scene, 5), enemy.route) == (["blocked"], None)


@pytest.mark.parametrize("end", ["stop", "walk_to", "steer", "pause"])
def test_a_chase_can_be_ended_or_paused(end):
    scene = scene_of("........")
    hero, enemy = box_on(scene, (1, 0)), box_on(scene, (0, 0))
    enemy.chase(hero)
    kinds_in(scene, 30)
    arguments = {"walk_to": [(0, 0)], "steer": [tw.Controls(left=1), 20], "pause": [1000]}
    getattr(enemy, end)(*arguments.get(end, []))
    hero.place(116, 4)
    kinds_in(scene, 45)
    assert enemy.cell[0] <= 1
    kinds_in(scene, 100)
    assert bool(hero.overlapping()) == (end == "pause")


@pytest.mark.parametrize("movement", ["walk", "platform"])
def test_chase_may_be_called_in_every_frame(movement):
    places = []
    for again in False, True:
        scene = scene_of("........ ...#.... ########", movement=movement)
        hero, enemy = box_at(scene, 116, 24), box_at(scene, 4, 24)
        enemy.chase(hero, 60)
        for _ in range(80):
            scene.update(20)
            if again:
                enemy.chase(hero, 60)
        places.append(enemy.rect)
    assert places[0] == places[1]
    assert places[0].x > 64


def test_a_saved_chase_goes_on_as_the_game_would_have(tmp_path):
    def begun():
        scene = scene_of(MAZE)
        hero = box_on(scene, (2, 2), name="hero")
        hero.walk_to((8, 8), 50)
        for number in range(20):  # More than search in one update.
            box_on(scene, (number % 6, 0), name=f"rat {number}").chase(hero, 90 + number)
        return scene

    def moments(scene, count):
        return [(kinds_in(scene, 1), [each.rect for each in scene.actors]) for _ in range(count)]

    whole, scene = moments(begun(), 300), begun()
    for done in range(0, 300, 25):
        scene.save(tmp_path / "game.json")
        scene = scene_of(MAZE)
        scene.restore(tmp_path / "game.json")
        assert moments(scene, 25) == whole[done : done + 25]
    assert len(scene.actor("hero").overlapping()) == 20
