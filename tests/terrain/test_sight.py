import numpy as np
import pytest

from tests.terrain.oracle import first_met, hills, surface_of
from tilewright import MapError
from tilewright.terrain import HeightField, Landscape

RIDGE = [[0, 0, 0, 2, 2, 0, 0, 0]] * 4


def points_above(field, random, count):
    x, z = (random.uniform(0, side, count) for side in field.size)
    return np.column_stack([x, field.altitude_at(x, z) + random.uniform(0.01, 2, count), z])


@pytest.mark.parametrize("seed", range(4))
def test_lines_agree_with_the_triangles_that_are_drawn(seed):
    field, random = hills(seed), np.random.default_rng(seed)
    starts, ends = points_above(field, random, 200), points_above(field, random, 200)
    along, _ = first_met(surface_of(field), starts, ends - starts)
    assert 20 < (along > 1).sum() < 180
    for start, end, first in zip(starts, ends, along, strict=True):
        assert field.line_of_sight(start, end) == field.line_of_sight(end, start) == (first > 1)
        hit = field.cast(start, end - start)
        distance = hit.distance if hit else np.inf
        assert distance == pytest.approx(first * np.linalg.norm(end - start))
        if hit:
            assert hit.tile == (int(hit.point[0]), int(hit.point[2]))
            assert field.altitude_at(*hit.point[::2]) == pytest.approx(hit.point[1])


@pytest.mark.parametrize("seed", range(4))
def test_what_a_tile_sees_agrees_too(seed):
    field = hills(seed)
    z, x = np.indices(field.shapes.shape) + 0.5
    middles, eye = np.dstack([x, field.altitude_at(x, z) + 1e-4, z]), field.eye_at(3, 2)
    along, _ = first_met(surface_of(field), eye, middles - eye)
    assert (field.visible_from(3, 2).ravel() == (along > 1)).all()


def test_lines_along_edges_and_through_corners():
    field = HeightField(RIDGE)
    assert field.line_of_sight((0, 2, 1), (7, 2, 1))
    assert field.line_of_sight((0, 0, 0), (2, 0, 2))
    assert field.line_of_sight((1, 1, 1), (1, 1, 1))
    for z in (0, 1, 3):
        assert not field.line_of_sight((-5, 1.99, z), (12, 1.99, z))
    assert field.line_of_sight((0, -9, -1), (7, -9, -1))
    assert field.cast((3.5, 9, 1.5), (0, -2, 0)).point == pytest.approx((3.5, 2, 1.5))
    assert field.cast((3.5, 9, 1.5), (0, 1, 0)) is None


def test_a_plateau_is_hidden_until_one_climbs():
    land = Landscape(RIDGE)
    assert land.visible_from(0, 1)[1].tolist() == [1, 1, 1, 0, 0, 0, 0]
    for _ in range(3):
        land.place("boulder", 0, 1)
    assert land.visible_from(0, 1, objects=False)[1].tolist() == [1, 1, 1, 1, 0, 0, 0]


def test_a_radius():
    seen = HeightField(np.zeros((9, 9))).visible_from(1, 4, radius=2)
    z, x = np.indices(seen.shape)
    assert (seen == (np.hypot(x - 1, z - 4) <= 2)).all()


def test_objects_hide_what_is_behind_them_but_not_themselves():
    land = Landscape(np.zeros((2, 9)))
    robot, tree, sentry = (
        land.place(k, x, 0) for k, x in [("robot", 0), ("tree", 3), ("sentry", 7)]
    )
    assert land.line_of_sight(robot.eye, tree.eye)
    assert not land.line_of_sight(robot.eye, sentry.eye)
    assert land.line_of_sight(robot.eye, sentry.eye, objects=False)
    assert land.cast(robot.eye, (1, 0, 0)).piece == tree
    assert land.visible_from(0, 0)[0, :5].tolist() == [1, 1, 1, 1, 0]
    land.remove(3, 0)
    assert land.line_of_sight(robot.eye, sentry.eye)


@pytest.mark.parametrize("direction", [(0, 0, 0), (1, 2), (np.nan, 0, 0), "up"])
def test_what_is_not_a_direction(direction):
    with pytest.raises(MapError):
        hills(0).cast((0, 9, 0), direction)
