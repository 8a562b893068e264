import itertools

import numpy as np
import PIL.Image
import pytest

from tilewright import LimitError, Limits, MapError, MissingFileError
from tilewright.terrain import SHAPE_NAMES, HeightField


def shape_by_the_rules(a, b, c, d):
    if a == b == c == d:
        return 0
    for odd, rest, higher, lower in [
        (a, {b, c, d}, 11, 2),
        (b, {a, c, d}, 14, 7),
        (c, {a, b, d}, 10, 3),
        (d, {a, b, c}, 6, 15),
    ]:
        if len(rest) == 1:
            return higher if odd > rest.pop() else lower
    if a == b and d == c:
        return 9 if d > a else 1
    if a == d and b == c:
        return 13 if b > a else 5
    return 4 if a == d or b == c else 12


def test_every_order_of_corners_has_its_shape():
    for a, b, c, d in itertools.product(range(4), repeat=4):
        assert HeightField([[a, b], [d, c]]).shapes[0, 0] == shape_by_the_rules(a, b, c, d)


def test_shape_names_match_the_ground():
    def name(rows):
        return SHAPE_NAMES[HeightField(rows).shapes[0, 0]]

    assert name([[0, 0], [1, 1]]) == "slopes up to the back"
    assert name([[1, 0], [1, 0]]) == "slopes down to the right"
    for z, x, step in itertools.product((0, 1), (0, 1), (-1, 1)):
        rows = np.zeros((2, 2))
        rows[z, x] = step
        side = f"{'back' if z else 'front'} {'right' if x else 'left'}"
        assert name(rows) == f"{side} corner {'high' if step > 0 else 'low'}"


def test_edits_keep_the_shapes_right():
    random = np.random.default_rng(1)
    field = HeightField(np.zeros((5, 7)))
    for _ in range(150):
        field[random.integers(7), random.integers(5)] = random.integers(3)
        assert (field.shapes == HeightField(field.altitudes).shapes).all()
        x, z = random.integers(6), random.integers(4)
        field.flatten(x, z, random.integers(3))
        assert field.is_flat(x, z)
        assert (field.shapes == HeightField(field.altitudes).shapes).all()


def test_a_bulk_edit_is_whole_or_nothing():
    field = HeightField(np.zeros((3, 4)))
    with field.edit() as altitudes:
        altitudes[2] = 1
    assert field.shapes.tolist() == [[0, 0, 0], [9, 9, 9]]
    with pytest.raises(MapError, match=r"tile \(1, 2\): nan"), field.edit() as altitudes:
        altitudes[2] = [5, np.nan, 5, 5]
    assert field.altitudes[2].tolist() == [1, 1, 1, 1]


def test_arrays_are_copied_in_and_read_only_out():
    given = np.zeros((2, 3))
    field = HeightField(given)
    given[0, 0] = 9
    assert (field.size, field[0, 0]) == ((2, 1), 0)
    assert not field.altitudes.flags.writeable
    assert not field.shapes.flags.writeable


def test_altitudes_between_corners():
    ramp = HeightField([[0, 2, 4], [1, 3, 5]])
    assert ramp.altitude_at(1.25, 0.5) == 3
    assert ramp.altitude_at([0, 2], 1).tolist() == [1, 5]
    peak = HeightField([[4, 0], [0, 0]])
    assert [peak.altitude_at(t, t) for t in (0, 0.25, 0.5, 0.75)] == [4, 2, 0, 0]


@pytest.mark.parametrize("point", [(-0.1, 0), (0, 1.1), (np.nan, 0), ([0, 9], 0)])
def test_points_off_the_field(point):
    with pytest.raises(MapError, match="not over the field"):
        HeightField(np.zeros((2, 2))).altitude_at(*point)


@pytest.mark.parametrize("corner", [(-1, 0), (2, 0), (0.5, 0)])
def test_corners_off_the_field(corner):
    with pytest.raises(MapError, match="no such corner"):
        HeightField(np.zeros((2, 2)))[corner] = 1


@pytest.mark.parametrize(
    "rows", [[], [1, 2], [[1, 2]], [[1, 2], [3]], [["a", "b"]] * 2, [[0, np.inf]] * 2, None]
)
def test_what_is_not_a_grid_of_altitudes(rows):
    with pytest.raises(MapError):
        HeightField(rows)


def test_the_limit_comes_before_the_copy():
    limits = Limits(height_field_tiles=6)
    assert HeightField(np.zeros((3, 4)), limits=limits).size == (3, 2)
    with pytest.raises(LimitError):
        HeightField(np.zeros((2, 8)), limits=limits)
    with pytest.raises(LimitError):
        HeightField(np.broadcast_to(0, (10**6, 10**6)))


@pytest.mark.parametrize("mode", ["L", "RGB", "RGBA", "LA", "P"])
def test_a_picture_has_its_top_at_the_back(tmp_path, mode):
    grey = PIL.Image.fromarray(np.array([[255, 51, 0], [0, 0, 102]], np.uint8))
    grey.convert(mode).save(tmp_path / "hills.png")
    field = HeightField.from_picture(tmp_path / "hills.png", 1, 6)
    assert field.altitudes == pytest.approx(np.array([[1, 1, 3], [6, 2, 1]]))


@pytest.mark.parametrize(("name", "order"), [("a.png", "<"), ("a.tif", ">"), ("a.pgm", "<")])
def test_a_deep_picture_keeps_every_level(tmp_path, name, order):
    PIL.Image.fromarray(np.array([[300, 65535], [0, 1]], f"{order}u2")).save(tmp_path / name)
    field = HeightField.from_picture(tmp_path / name, high=65535)
    assert field.altitudes == pytest.approx(np.array([[0, 1], [300, 65535]]))


def test_large_small_missing_and_damaged_pictures(tmp_path):
    path = tmp_path / "hills.png"
    with pytest.raises(MissingFileError):
        HeightField.from_picture(path)
    PIL.Image.new("L", (100, 50), 255).save(path)
    assert HeightField.from_picture(path, tiles=9).size == (9, 4)
    with pytest.raises(LimitError, match=r"hills\.png"):
        HeightField.from_picture(path, limits=Limits(height_field_tiles=100))
    path.write_bytes(path.read_bytes()[:50])
    with pytest.raises(MapError, match="damaged"):
        HeightField.from_picture(path)
    PIL.Image.new("L", (1, 5)).save(path)
    with pytest.raises(MapError, match="too small"):
        HeightField.from_picture(path)
