import hashlib
import json
from functools import cache

import numpy as np
import pytest

from tests.places import SHARED, needs_shared
from tilewright import MapError
from tilewright.terrain import Kind, Landscape, PlacementError
from tilewright.terrain.generator import terrain_stages
from tilewright.terrain.rng import SentinelRandom
from tilewright.terrain.table import interleaved

REFERENCE = SHARED / "classics" / "sentinel"
WHOLE = [0, 1, 13, 35, 100, 116, 385, 1136, 1970, 5395, 8297, 9153]


@cache
def reference(name):
    return json.loads((REFERENCE / name).read_text())


def fields(piece):
    y_hi, y_lo = divmod(piece.height, 256)
    place = {"slot": piece.slot, "type": piece.kind, "x": piece.x, "z": piece.z}
    return place | {"y_hi": y_hi, "y_lo": y_lo, "yaw": piece.yaw, "flags": piece.flags}


def summary(number):
    land = Landscape.generate(number)
    objects = bytes(n for p in land.objects for n in (*fields(p).values(), p.turn % 256, p.timer))
    parts = Landscape.generate(number, objects=False).to_bytes(), land.to_bytes(), objects
    return [*(hashlib.sha256(part).hexdigest()[:8] for part in parts), land.secret_code]


def test_landscape_0000_is_as_players_know_it():
    land = Landscape.generate(0)
    assert land.secret_code == "06045387"
    assert land.player.tile == (8, 17)
    assert [piece.kind for piece in land.stack(12, 4)] == [Kind.SENTINEL, Kind.TOWER]
    assert [enemy.slot for enemy in land.enemies] == [0]


def test_the_dice_are_the_shift_register_a_bit_at_a_time():
    register, rng = 0x019153, SentinelRandom(9153)
    for _ in range(200):
        for _ in range(8):
            register = (register << 1 | (register >> 19 ^ register >> 32) & 1) % 2**40
        assert rng.draw() == register >> 32


def test_without_objects_the_ground_is_the_same():
    land, bare = Landscape.generate(9153), Landscape.generate(np.int16(9153), objects=False)
    assert (bare.objects, bare.player, bare.secret_code, bare.number) == ((), None, None, 9153)
    assert bare.to_bytes() == land.bare().to_bytes() != land.to_bytes()


@pytest.mark.parametrize("number", [-1, 10_000, 1.5, "12", None])
def test_other_numbers_are_refused(number):
    with pytest.raises(MapError, match=r"no landscape.*0 to 9999"):
        Landscape.generate(number)


@needs_shared
def test_the_first_draws():
    for number, draws in reference("rng.json").items():
        assert SentinelRandom(int(number)).draws(len(draws)) == draws


@needs_shared
def test_every_stage():
    land = Landscape.generate(13, objects=False)
    shaped = np.pad(land.shapes, (0, 1)) * 16 + land.altitudes.astype(int)
    ours = [*map(interleaved, [*terrain_stages(13, SentinelRandom(13)), shaped]), land.to_bytes()]
    assert ours == [path.read_bytes() for path in sorted(REFERENCE.glob("stages/0013.*.bin"))]


@needs_shared
@pytest.mark.parametrize("number", WHOLE)
def test_whole_landscapes(number):
    land, facts = Landscape.generate(number), reference(f"landscapes/{number:04}.json")
    for form, ours in [("populated", land), ("terrain", Landscape.generate(number, False))]:
        assert ours.to_bytes() == (REFERENCE / f"landscapes/{number:04}.{form}.bin").read_bytes()
    assert (land.secret_code, len(land.enemies)) == (facts["secret_code"], facts["enemies"])
    for piece, theirs in zip(land.objects, facts["objects"], strict=True):
        moves = {"turn": piece.turn, "timer": piece.timer} if piece in land.enemies else {}
        assert fields(piece) | moves == theirs


@needs_shared
def test_the_originals_stacking():
    land = Landscape.generate(0)
    for step in reference("stacking.json")["steps"]:
        x, z = step["x"], step["z"]
        if step["op"] == "remove":
            assert land.remove(x, z).slot == step["slot"]
        elif step["object"]:
            assert fields(land.place(step["type"], x, z)) == step["object"]
        else:
            with pytest.raises(PlacementError):
                land.place(step["type"], x, z)
        assert land.to_bytes()[256 * (x % 4) + 32 * (x // 4) + z] == step["tile"]


@needs_shared
@pytest.mark.parametrize("every", [41, pytest.param(1, marks=pytest.mark.slow)])
def test_hashes(every):
    rows = list(reference("hashes.json").items())
    assert len(rows) == 6666
    assert [number for number, row in rows[::every] if summary(int(number)) != row] == []


@pytest.mark.slow
def test_the_numbers_with_no_hash_obey_the_rules():
    for number in range(0, 10_000, 3):
        land = Landscape.generate(number)
        sentinel, *sentries = land.enemies
        assert all(land.is_flat(*piece.tile) for piece in land.objects)
        assert all(land.player.altitude <= each.altitude < sentinel.altitude for each in sentries)
