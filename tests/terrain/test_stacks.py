import copy

import numpy as np
import pytest

from tilewright import MapError
from tilewright.terrain import Kind, Landscape, PlacementError


@pytest.fixture
def land():
    """Level at altitude 3, but for tile (0, 0)."""
    altitudes = np.full((32, 32), 3)
    altitudes[0, 0] = 4
    return Landscape(altitudes)


def test_a_stack_is_listed_from_the_top_and_gives_its_altitude_back(land):
    before = land.to_bytes()
    placed = [land.place(kind, 5, 6) for kind in ("tower", "Boulder", Kind.BOULDER, 0)]
    assert land.stack(5, 6) == placed[::-1]
    assert [piece.altitude for piece in placed] == [3, 4, 4.5, 5]
    assert [(piece.slot, piece.flags) for piece in placed] == [
        (63, 0),
        (62, 127),
        (61, 126),
        (60, 125),
    ]
    assert land.eye_at(5, 6) == land.player.eye == (5.5, 5.875, 6.5)
    assert [land.remove(5, 6) for _ in placed] == placed[::-1]
    assert land.to_bytes() == before


@pytest.mark.parametrize("base", Kind)
def test_only_boulders_and_towers_carry(land, base):
    land.place(base, 1, 1)
    carries = base in (Kind.BOULDER, Kind.TOWER)
    assert land.refusal("tree", 1, 1) == (
        None if carries else f"nothing can stand on a {base.label}"
    )


@pytest.mark.parametrize(
    ("kind", "tile", "why"),
    [
        ("tree", (0, 0), "not flat"),
        ("tree", (31, 5), "no such tile"),
        ("tree", (5, -1), "no such tile"),
        ("boulder", (2, 2), "nothing can stand on a Sentinel"),
        ("sentinel", (3, 3), "slot 0"),
    ],
)
def test_a_refusal_says_why_and_changes_nothing(land, kind, tile, why):
    land.place("sentinel", 2, 2)
    twin = copy.deepcopy(land)
    with pytest.raises(PlacementError, match=rf"tile \({tile[0]}, {tile[1]}\).*{why}"):
        land.place(kind, *tile)
    assert (land.to_bytes(), land.revision) == (twin.to_bytes(), twin.revision)
    for x in range(10, 20):  # Nor was a random number spent.
        assert land.place("tree", x, 9) == twin.place("tree", x, 9)


def test_the_64_slots(land):
    assert [land.place("sentry", x, 1).slot for x in (1, 2)] == [1, 2]
    assert [land.place("boulder", 9, 9).slot for _ in range(62)] == [*range(63, 2, -1), 0]
    assert "64 slots" in land.refusal("tree", 4, 4)
    land.remove(2, 1)
    assert land.place("tree", 4, 4).slot == 2


def test_nothing_to_remove_and_no_such_kind(land):
    with pytest.raises(PlacementError, match="nothing to remove"):
        land.remove(1, 1)
    with pytest.raises(MapError, match="'dragon' is not a kind"):
        land.place("dragon", 1, 1)


def test_the_ground_stays_still_under_an_object(land):
    land.place("tree", 5, 5)
    before = land.to_bytes()
    for corner in [(5, 5), (6, 5), (5, 6), (6, 6)]:
        with pytest.raises(PlacementError, match=r"tile \(5, 5\)"):
            land[corner] = 4
    with pytest.raises(PlacementError), land.edit() as altitudes:
        altitudes += 1
    assert land.to_bytes() == before
    land[7, 5] = land[4, 4] = 4
    assert land.is_flat(5, 5)


def test_objects_on_ground_of_ones_own():
    land = Landscape(np.full((3, 50), -2.25))
    land.place("boulder", 48, 1)
    robot = land.place("robot", 48, 1, yaw=64)
    assert (robot.altitude, robot.yaw) == (-1.75, 64)
    assert land.face(robot.slot, -20).yaw == land.player.yaw == 236
