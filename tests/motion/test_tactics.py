"""Movement ranges, paths that avoid things, and the geometry of every grid."""

import itertools
import math

import numpy as np
import pytest

import tilewright as tw
from tests.motion.maps import FRAME_MS, GRIDS, box_on, drawn, pick, random_map, scene_of, tile
from tests.motion.oracle import Pixels, Ways, cells_of
from tilewright.model.world import RoomCell

OPEN = " ".join(["." * 8] * 8)
every_grid = pytest.mark.parametrize("name", GRIDS)
both_ways = pytest.mark.parametrize("diagonal", [False, True])


def steps_from(start, neighbors, most):
    found = {start: 0}
    for far in range(1, most + 1):
        found = {near: far for cell in found for near in neighbors(cell)} | found
    return found


@every_grid
@both_ways
def test_neighbours_share_corners_and_distances_count_steps(name, diagonal):
    grid = GRIDS[name]
    for start in [(0, 0), (1, 0), (-2, -1), (3, 5)]:
        corners, around = set(grid.outline(*start)), cells_of(tw.Rect(*start, 1, 1).grown(2, 2))
        shared = {cell: len(corners & set(grid.outline(*cell))) for cell in around}
        touching = [cell for cell in around if shared[cell] in (2, 1 if diagonal else 2)]
        assert sorted(grid.neighbors(start, diagonal)) == touching
        steps = steps_from(start, lambda cell: grid.neighbors(cell, diagonal), 5)
        within = grid.within(start, 5, diagonal)
        assert sorted(within) == sorted(steps)
        assert [grid.distance(start, cell, diagonal) for cell in within] == sorted(steps.values())
        assert all(grid.distance(cell, start, diagonal) == far for cell, far in steps.items())


@every_grid
@both_ways
def test_a_line_is_a_shortest_chain_that_the_true_line_touches(name, diagonal):
    grid = GRIDS[name]
    for start in [(0, 0), (-3, 1)]:
        for end in grid.within(start, 7, diagonal):
            line = grid.line(start, end, diagonal)
            assert (line[0], line[-1]) == (start, end)
            assert len(line) == grid.distance(start, end, diagonal) + 1
            assert line == grid.line(end, start, diagonal)[::-1]
            assert all(b in grid.neighbors(a, diagonal) for a, b in itertools.pairwise(line))
            (x, y), (to_x, to_y) = grid.center(*start), grid.center(*end)
            for outline in (grid.outline(*cell) for cell in line):
                sides = [(a - x) * (to_y - y) - (b - y) * (to_x - x) for a, b in outline]
                assert min(sides) <= 0 <= max(sides)


@every_grid
@both_ways
def test_a_range_is_the_oracles_with_any_cells_avoided(name, diagonal):
    rng = np.random.default_rng(len(name))
    scene, size = tw.Scene(random_map(rng, GRIDS[name], 8), movement="walk"), (4, 3)
    ways = Ways(Pixels(scene.tilemap), size, diagonal)
    all_steps = ways.steps
    for _ in range(5):
        start = cell, plane = pick(rng, ways.nodes)
        unit, budget = box_on(scene, cell, size), pick(rng, [0, 2.5, 6, math.inf])
        unit.plane, avoid = plane, {pick(rng, ways.cells) for _ in range(5)} - {cell}

        def is_allowed(a, b, avoid=avoid):
            sides = set(scene.grid.neighbors(a)) & set(scene.grid.neighbors(b))
            return not avoid & ({b} if b in scene.grid.neighbors(a) else {b, *sides})

        ways.steps = {
            node: {to: cost for to, cost in steps.items() if is_allowed(node[0], to[0])}
            for node, steps in all_steps.items()
        }
        costs = {at: cost for at, cost in ways.distances_from(start).items() if cost <= budget}
        reach = scene.reachable(unit, budget, diagonal, avoid=avoid)
        assert dict(reach) == pytest.approx(costs, abs=1e-3)
        assert list(reach.values()) == sorted(reach.values())
        for goal in ways.cells if budget == math.inf else reach:
            path = scene.path(unit, goal, diagonal, avoid=avoid)
            assert (reach.path(goal) is None) == (goal not in costs)
            assert path or goal not in costs  # It may also have one through a gap.
            assert avoid.isdisjoint(path or ())
        walks_along(unit, reach.path(list(reach)[-1]))
        unit.remove()


def walks_along(unit, path):
    assert unit.walk_along(path, speed=120)
    seen = [unit.cell]
    while not (events := unit.scene.update(FRAME_MS)):
        seen.append(unit.cell)
    assert [event.kind for event in events] == ["arrived"]
    assert set(path) <= {*seen, unit.cell}
    assert unit.cell == path[-1]


def test_a_range_has_costs_and_paths_and_does_not_change():
    scene = scene_of(".5.. .#.. ....")
    reach = scene.reachable((0, 0), 4)
    scene.tilemap.layers[0][0, 1] = tile(scene.tilemap, "#")
    assert dict(reach) == {(0, 0): 0, (0, 1): 1, (0, 2): 2, (1, 2): 3, (2, 2): 4}
    assert reach.path((1, 2)) == [(0, 0), (0, 1), (0, 2), (1, 2)]
    assert reach.path((1, 0)) is None
    assert None not in reach
    assert dict(scene.reachable((0, 0), 5)) == {(0, 0): 0, (1, 0): 5}
    assert not scene.reachable((1, 1), 5)
    with pytest.raises(ValueError, match="budget"):
        scene.reachable((0, 0), math.nan)


def test_fractions_of_a_cost_add_up_to_the_budget():
    reach = scene_of("r" * 12, {"r": {"cost": 0.1}}).reachable((0, 0), 1)
    assert (max(reach), reach[10, 0]) == ((10, 0), 1)


def test_units_are_avoided_but_for_those_at_the_ends():
    scene = scene_of("..... .....")
    knight, friend, enemy = (box_on(scene, (x, 0), (16, 16)) for x in (0, 2, 4))
    path = scene.path(knight, enemy, avoid=scene.actors)
    assert (len(path), path[-1]) == (7, (4, 0))
    assert scene.path(knight, friend.cell, avoid=scene.actors) is None
    assert set(scene.reachable(knight, 9, avoid=scene.actors)) == {
        *cells_of(scene.tilemap.area)
    } - {(2, 0), (4, 0)}
    friend.remove()
    assert len(scene.path(knight, enemy, avoid=[friend])) == 5


def test_a_walk_keeps_avoiding_when_it_finds_its_way_again():
    scene = scene_of("..... ..... .....")
    unit, seen = box_on(scene, (0, 0)), set()
    assert unit.walk_to((4, 0), avoid=[(2, 0)])
    scene.tilemap.layers[0][2, 1] = tile(scene.tilemap, "#")
    while not scene.update(FRAME_MS):
        seen.add(unit.cell)
    assert seen & {(2, 0), (2, 2)} == {(2, 2)}


def test_a_wide_unit_keeps_all_of_its_box_off_what_it_avoids():
    scene = scene_of(OPEN)
    giant, guard = box_on(scene, (1, 3), (40, 40)), box_on(scene, (4, 3), (16, 16), solid=True)
    reach = scene.reachable(giant, 20, avoid=[guard])
    assert set(reach).isdisjoint(scene.grid.within(guard, 1, True))
    walks_along(giant, reach.path((6, 3)))


def test_a_walk_along_cells_needs_a_way_between_them():
    scene = scene_of("..#.")
    unit = box_on(scene, (0, 0))
    assert not unit.walk_along([(0, 0), (1, 0), (3, 0)])
    assert not unit.walk_along([])
    walks_along(unit, [(0, 0)])


@pytest.mark.parametrize("name", ["orthogonal", "staggered y", "hexagonal x", "hexagonal y"])
@pytest.mark.parametrize("wrap", [None, "across", "both"])
@both_ways
def test_a_scenes_grid_keeps_to_the_map_and_crosses_its_seams(name, wrap, diagonal):
    scene = tw.Scene(drawn(OPEN, grid=GRIDS[name]))
    scene.tilemap.wrap, grid = wrap, scene.grid
    for start in [(0, 0), (7, 3)]:
        steps = steps_from(start, lambda cell: grid.neighbors(cell, diagonal), 16)
        assert sorted(steps) == cells_of(scene.tilemap.area)
        assert set(grid.within(start, 3, diagonal)) == {c for c in steps if steps[c] <= 3}
        assert diagonal or dict(scene.reachable(start, 99)) == steps
        for end, far in steps.items():
            line = grid.line(start, end, diagonal)
            assert len(line) - 1 == grid.distance(start, end, diagonal) <= far
            assert line[::-1] == grid.line(end, start, diagonal)
            assert wrap != "both" or len(line) - 1 == far


def test_an_endless_map_has_no_edge():
    tilemap = drawn("#", infinite=True)
    tilemap.generate(lambda area: None)
    scene, far = tw.Scene(tilemap), (-5000, 9000)
    assert sorted(scene.reachable(far, 70)) == sorted(scene.grid.within(far, 70))
    assert len(scene.grid.neighbors(far)) == 4


def test_cells_carry_on_over_rooms_that_adjoin():
    world = tw.World([tw.Room("a", drawn("... ..."), (0, 0)), tw.Room("b", drawn(".5"), (48, 16))])
    scene = tw.Scene(world)
    unit, picked = box_on(scene, (2, 1)), RoomCell.of(world.rooms["b"], (1, 0))
    reach = scene.reachable(unit, 6)
    assert (reach[picked], reach.path(picked)) == (6, [(2, 1), (3, 1), (4, 1)])
    assert scene.grid.distance(unit, picked) == 2
    assert sorted(scene.grid.neighbors((3, 1))) == [(2, 1), (4, 1)]


@pytest.mark.parametrize("cost", [0.1, 1.2, 8.1, 33.7])
def test_a_budget_of_just_the_cost_is_enough(cost):
    scene = scene_of("ccccc", {"c": {"cost": cost}})
    assert list(scene.reachable((0, 0), 3 * cost)) == [(x, 0) for x in range(4)]


@pytest.mark.parametrize("size", [(8, 8), (17, 8)])
def test_a_unit_to_avoid_on_a_bridge_leaves_the_way_under_it_open(size):
    scene = scene_of("###...### ###...### .S^===^S. ###...### ###...###")
    unit, troll = box_on(scene, (4, 4), size), box_on(scene, (4, 2), (46, 14))
    assert scene.path(unit, (4, 0), avoid=[troll]) is None
    troll.plane = 1
    assert scene.path(unit, (4, 0), avoid=[troll]) == [(4, y) for y in range(4, -1, -1)]
    assert scene.reachable(unit, 9, avoid=[troll])[4, 2] == 2
    assert scene.path((0, 2), (8, 2), avoid=[troll]) is None
    assert scene.path(unit, (4, 0), avoid=[(3, 2), (4, 2), (5, 2)]) is None


def test_a_save_keeps_the_plane_of_a_unit_to_avoid(tmp_path):
    rows = "###...### ###...### .S^===^S. ###...### ###...###"
    scene, restored = scene_of(rows), scene_of(rows)
    unit, troll = box_on(scene, (4, 4), name="unit"), box_on(scene, (4, 2), (46, 14))
    troll.plane = 1
    assert unit.walk_to((4, 0), avoid=[troll])
    scene.save(tmp_path / "game.json")
    restored.restore(tmp_path / "game.json")
    restored.tilemap.layers[0][4, 1] = restored.tilemap.layers[0][0, 0]
    assert [event.kind for event in restored.update(3000)] == ["arrived"]
