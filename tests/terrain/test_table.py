from dataclasses import replace

import numpy as np
import pytest

from tilewright import MapError
from tilewright.terrain import Kind, Landscape, PlacementError, TerrainView, to_glb

LEVEL = bytes([0x50] * 1024)


def with_byte(table, x, z, byte):
    changed = bytearray(table)
    changed[256 * (x % 4) + 32 * (x // 4) + z] = byte
    return bytes(changed)


def test_the_layout():
    land = Landscape(np.full((32, 32), 5))
    land[5, 0] = 9
    land.place("tree", 30, 7)
    differences = {at: byte for at, byte in enumerate(land.to_bytes()) if byte != 0x50}
    assert differences == {0x120: 0x9B, 0x020: 0x5E, 0x2E7: 0xFF}


@pytest.mark.parametrize("seed", range(10))
def test_any_possible_bytes_come_back_the_same(seed):
    table = np.random.default_rng(seed).integers(0x10, 0x100, 1024, np.uint8).tobytes()
    for form in (bytes, bytearray, memoryview):
        assert Landscape.from_bytes(form(table)).to_bytes() == table


def test_shapes_on_the_far_edges_mean_nothing_but_are_kept():
    table = with_byte(with_byte(LEVEL, 31, 4, 0x57), 9, 31, 0x5C)
    land = Landscape.from_bytes(table)
    assert (land.shapes.any(), land.wrong_shapes, land.to_bytes()) == (False, [], table)


def test_a_shape_that_its_corners_contradict_is_reported():
    land = Landscape.from_bytes(with_byte(LEVEL, 3, 4, 0x58))
    assert land.wrong_shapes == [(3, 4)]
    land[3, 4] = 6
    assert land.wrong_shapes == []


def test_without_the_objects_their_altitudes_are_unknown():
    whole = Landscape.generate(9153)
    land = Landscape.from_bytes(whole.to_bytes())
    assert set(land.unknown_altitudes) == {piece.tile for piece in whole.objects}
    unknown = np.isnan(land.altitudes)
    assert unknown.sum() == len(land.unknown_altitudes)
    assert (land.altitudes == whole.altitudes)[~unknown].all()
    assert (land.shapes == whole.shapes).all()
    assert land.wrong_shapes == []
    x, z = whole.player.tile
    for needs_them in (
        lambda: land.stack(x, z),
        lambda: land.remove(x, z),
        lambda: land.place("tree", 0, 0),
        lambda: land.flatten(x, z, 3),
        lambda: land.visible_from(0, 0),
        lambda: TerrainView(land).picture(),
        lambda: to_glb(land),
    ):
        with pytest.raises(MapError, match=r"tile \(.*objects=\.\.\."):
            needs_them()


def test_ground_clear_of_the_unknown_can_be_edited():
    land = Landscape.from_bytes(with_byte(LEVEL, 5, 5, 0xC1))
    with land.edit() as altitudes:
        altitudes[20, 20] = 6
    with pytest.raises(PlacementError):
        land[4, 4] = 6
    assert (land[20, 20], land.unknown_altitudes) == (6, [(5, 5)])


@pytest.mark.parametrize("number", [0, 8297, 9153])
def test_bare_works_the_altitudes_out(number):
    land = Landscape.from_bytes(Landscape.generate(number).to_bytes())
    assert land.bare().to_bytes() == Landscape.generate(number, objects=False).to_bytes()


@pytest.mark.parametrize(
    "table", [with_byte(LEVEL, 31, 2, 0xC0), with_byte(with_byte(LEVEL, 1, 2, 0xC0), 2, 2, 0x60)]
)
def test_bare_does_not_guess(table):
    with pytest.raises(MapError, match=r", 2\): the altitude cannot be worked out"):
        Landscape.from_bytes(table).bare()


def test_with_the_objects_nothing_is_lost():
    whole = Landscape.generate(35)
    land = Landscape.from_bytes(whole.to_bytes(), iter(whole.objects))
    assert (land.objects, land.unknown_altitudes) == (whole.objects, [])
    assert (land.altitudes == whole.altitudes).all()
    assert land.remove(*whole.enemies[0].tile).kind is Kind.SENTINEL


@pytest.mark.parametrize(
    "change",
    [
        {"slot": 63},
        {"slot": 64},
        {"slot": 9},
        {"x": 0},
        {"altitude": 2},
        {"altitude": 0},
        {"below": 0},
    ],
)
def test_objects_that_do_not_fit_the_table(change):
    land = Landscape.generate(0)
    others = [piece for piece in land.objects if piece != land.player]
    with pytest.raises(MapError, match=r"tile \("):
        Landscape.from_bytes(land.to_bytes(), [*others, replace(land.player, **change)])


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (b"", r"is 0, not 1024 bytes: it ends before tile \(0, 0\)"),
        (LEVEL[:290], r"ends before tile \(5, 2\)"),
        (LEVEL + b"\n", r"1,025.*after tile \(31, 31\)"),
        (with_byte(LEVEL, 6, 31, 0x0F), r"tile \(6, 31\): byte 575 is 0x0F"),
    ],
)
def test_bad_tables_name_the_tile(tmp_path, table, message):
    with pytest.raises(MapError, match=message):
        Landscape.from_bytes(table)
    (tmp_path / "bad.bin").write_bytes(table)
    with pytest.raises(MapError, match=rf"bad\.bin.*{message}"):
        Landscape.load(tmp_path / "bad.bin")


@pytest.mark.parametrize("altitude", [0, 12, 2.5])
def test_altitudes_that_the_table_cannot_hold(altitude):
    land = Landscape.from_bytes(LEVEL)
    land[7, 9] = altitude
    with pytest.raises(MapError, match=rf"tile \(7, 9\).*altitude {altitude}"):
        land.to_bytes()


def test_other_sizes_have_no_table():
    with pytest.raises(MapError, match="not 4x3"):
        Landscape(np.ones((3, 4))).to_bytes()
