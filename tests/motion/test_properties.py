"""The kernel against the oracle, on random maps of every orientation, between random edits."""

import itertools
import math

import numpy as np
import pytest

import tilewright as tw
from tests.motion.maps import FRAME_MS, GRIDS, box_at, box_on, pick, random_edit, random_map, whole
from tests.motion.oracle import Pixels, Ways, cells_of

QUICK = ("orthogonal", "oblique both ways", "isometric", "staggered y", "hexagonal x")
CASES = [
    pytest.param(seed, grid, id=f"{name} {seed}", marks=() if quick else pytest.mark.slow)
    for name, grid in GRIDS.items()
    for seed, quick in [(0, name in QUICK), (3, False)]
]
pytestmark = pytest.mark.parametrize(("seed", "grid"), CASES)


@pytest.fixture
def rng(seed, grid):
    return np.random.default_rng([seed, list(GRIDS.values()).index(grid)])


@pytest.fixture
def scene(rng, grid):
    return tw.Scene(random_map(rng, grid), movement="walk")


def somewhere(rng, scene):
    x, y = scene.room.center_of(pick(rng, cells_of(scene.tilemap.area)))
    return x + rng.uniform(-5, 5), y + rng.uniform(-5, 5)


def random_box(rng, scene, **options):
    return box_at(scene, *map(math.floor, somewhere(rng, scene)), *whole(rng, 1, 12), **options)


def test_moves_are_those_of_the_oracle(rng, scene):
    compared = 0
    for _ in range(3):
        pixels = Pixels(scene.tilemap)
        for _ in range(12):
            body = random_box(rng, scene)
            body._entity.find_plane()
            body.ease = pick(rng, [0, 4])
            assert body.fits(*body.rect.topleft) == pixels.fits(body.rect, body.plane)
            for _ in range(5 * body.fits(*body.rect.topleft)):
                dx, dy = np.multiply(whole(rng, -9, 9), whole(rng, 0, pick(rng, [1, 9]))).tolist()
                expected = pixels.move(body.rect, body.plane, dx, dy, body.slide, body.ease)
                clear = pixels.line(body.rect, body.plane, dx, dy) is not None
                assert body.can_move(dx, dy) == clear
                assert bool(body.move(dx, dy)) != clear
                assert (body.rect, body.plane) == expected
                compared += 1
        random_edit(rng, scene.tilemap)
    assert compared > 20


def test_no_body_ends_in_a_wall_or_in_another(rng, scene):
    pixels, bodies = Pixels(scene.tilemap), []
    for _ in range(40):
        body = random_box(rng, scene, solid=True)
        body.climb, body.ease = pick(rng, [(0, 0), (0, 5), (8, 0)])
        bodies.append(body) if body.fits(*body.rect.topleft) else body.remove()
    for body in bodies * 30:
        body.move(*rng.normal(size=2) * pick(rng, [1, 10, 100, 1e6]))
        assert pixels.fits(body.rect, body.plane)
        overlapped = [other for other in bodies if other.rect.overlap(body.rect)]
        assert scene.actors_in(body.rect) == overlapped
        assert [other for other in overlapped if other.plane == body.plane] == [body]
    assert bodies


def test_a_body_in_a_wall_can_get_out(rng, scene):
    pixels = Pixels(scene.tilemap)

    def gets_out(body, start, way):
        body.place(*start)
        for _ in range(200):
            body.move(*way)
            if pixels.fits(body.rect, body.plane):
                return True
        return False

    bodies = [box_on(scene, cell, (4, 3)) for cell in cells_of(scene.tilemap.area.grown(-2, -2))]
    stuck = [body for body in bodies if not pixels.fits(body.rect, 0)]
    for body in stuck:
        start = body.rect.topleft
        assert any(gets_out(body, start, way) for way in [(1, 0), (-1, 0), (0, 1), (0, -1)])
    assert stuck


def test_the_same_input_gives_the_same_run_alone_or_in_a_crowd(seed, grid):
    def run(together):
        rng = np.random.default_rng(seed)
        scene = tw.Scene(random_map(rng, grid))
        crowd = scene.crowd(random_box(rng, scene, solid=n % 2) for n in range(70))
        for _ in range(10):
            deltas = rng.normal(size=(len(crowd), 2)) * 7
            if together:
                crowd.move(deltas)
            else:
                for body, delta in zip(crowd.bodies, deltas, strict=True):
                    body.move(*delta)
            random_edit(rng, scene.tilemap)
            yield crowd.rects.tolist()

    assert list(run(True)) == list(run(False))


@pytest.mark.parametrize("diagonal", [False, True])
def test_paths_and_fields_are_shortest_and_can_be_walked(rng, scene, grid, diagonal):
    size = pick(rng, [(4, 3), (7, 5), (grid.tile_width // 2, grid.tile_height // 2)])
    goal = pick(rng, cells_of(scene.tilemap.area.grown(-2, -2)))
    field = scene.distance_field(goal, diagonal, like=box_on(scene, goal, size))
    walked = 0
    for _ in range(2):
        ways = Ways(Pixels(scene.tilemap), size, diagonal)
        for _ in range(8):
            start = cell, plane = pick(rng, ways.nodes)
            shortest, body = ways.distances_from(start), box_on(scene, cell, size)
            body.plane = plane
            assert field.distances[plane, cell[1], cell[0]] == pytest.approx(
                shortest.get(goal, math.inf), 1e-5
            )
            for end in [pick(rng, ways.cells) for _ in range(4)]:
                path = scene.path(body, end, diagonal)
                if end not in shortest:  # Any way must be through a gap.
                    assert end not in scene.reachable(body, math.inf, diagonal)
                    assert not path or arrives(body, end, diagonal, speed=900)
                    body.place(*ways.box(cell)[:2])
                    body.plane = plane
                else:
                    assert (path[0], path[-1]) == (cell, end)
                    assert length_walked(body, path, ways) == pytest.approx(shortest[end], 1e-5)
                    body.place(*ways.box(cell)[:2])
                    body.plane = plane
                    assert arrives(body, end, diagonal, speed=pick(rng, [37, 80, 900]))
                    assert body.rect == ways.box(end)
                    body.place(*ways.box(cell)[:2])
                    body.plane, walked = plane, walked + 1
        for _ in range(3):
            random_edit(rng, scene.tilemap)
    assert walked


def length_walked(body, path, ways):
    length = 0
    for here, there in itertools.pairwise(path):
        node, (x, y, *_) = (here, body.plane), ways.box(there)
        assert body.move(x - body.rect.x, y - body.rect.y) == []
        length += ways.steps[node][there, body.plane]
    return length


def arrives(body, goal, diagonal, speed):
    assert body.walk_to(goal, speed, diagonal)
    updates = (body.scene.update(FRAME_MS * 3) for _ in range(600))
    return any(event.kind == "arrived" for events in updates for event in events)


def test_rays_end_at_the_first_opaque_pixel(rng, scene):
    for _ in range(2):
        pixels = Pixels(scene.tilemap)
        for plane in [0, 1] * 15:
            start, end = somewhere(rng, scene), somewhere(rng, scene)
            hit, length = scene.raycast(start, end, plane), math.dist(start, end)
            share = hit.distance / length if hit else 1
            assert share == pytest.approx(pixels.hit(start, end, plane), abs=1e-9)
            pixel = pixels.window(*map(math.floor, start))
            assert scene.is_solid(start) == pixels.opaque[0][pixel].item()
        random_edit(rng, scene.tilemap)


def test_a_field_of_view_holds_the_open_cells_that_rays_reach(rng, scene):
    pixels, cells = Pixels(scene.tilemap), cells_of(scene.tilemap.area)
    for _ in range(2):
        eye = random_box(rng, scene)
        seen = scene.field_of_view(eye, 20)
        for cell in cells:
            x, y = scene.room.center_of(cell)
            assert cell in seen or not scene.can_see(eye, (x, y))
            if not scene.is_solid((x, y)):
                assert (cell in seen) == scene.can_see(eye, (x, y))
                assert cell not in seen or pixels.hit(eye.center, (x, y), 0) > 1 - 1e-9
        assert seen <= set(cells)


def test_a_scene_that_has_seen_edits_answers_as_a_new_one(rng, scene):
    cells = cells_of(scene.tilemap.area)
    goal = pick(rng, cells)
    field = scene.distance_field(goal, True)
    for _ in range(12):
        random_edit(rng, scene.tilemap)
        fresh, ends = tw.Scene(scene.tilemap), (pick(rng, cells), pick(rng, cells))
        assert np.array_equal(field.distances, fresh.distance_field(goal, True).distances)
        assert scene.path(*ends) == fresh.path(*ends)
        area = scene.tilemap.rect
        assert sorted(scene._zone.collision.spans_in(area)) == sorted(
            fresh._zone.collision.spans_in(area)
        )
