"""Every conformance map, saved and loaded again."""

import json

import pytest

import tilewright as tw
from tests.formats.ldtk.building import difference
from tests.formats.tiled.saving import both_formats, drawn_by_tiled, needs_tiled, saved_again
from tests.places import DATA, SHARED, needs_shared
from tilewright.formats.saving import save


def cases_in(folder):
    index = folder / "cases.json"
    cases = json.loads(index.read_text(encoding="utf-8")) if index.exists() else []
    by_map = {(case["map"], case.get("level")): {"level": None} | case for case in cases}
    return [case | {"map": folder / case["map"]} for case in by_map.values()]


OWN = cases_in(DATA / "conformance")
OTHERS = [case for case in cases_in(SHARED / "conformance") if not case["name"].startswith("own-")]


def each_of(cases):
    return pytest.mark.parametrize("case", cases, ids=lambda case: case["name"])


def check_round_trip(case, folder, suffix):
    if case["map"].suffix == ".world":
        source, suffix = tw.load_world(case["map"]), ".world"
    else:
        source = tw.load(case["map"], level=case["level"])
    draw = "missing-images" not in case.get("features", ())
    saved_again(source, folder / f"out{suffix}", case["rect"], case["time_ms"], draw)


@both_formats
@each_of(OWN)
def test_our_maps(case, tmp_path, suffix):
    check_round_trip(case, tmp_path, suffix)


@pytest.mark.slow
@needs_shared
@both_formats
@each_of(OTHERS)
def test_real_maps(case, tmp_path, suffix):
    check_round_trip(case, tmp_path, suffix)


@pytest.mark.slow
@needs_shared
@needs_tiled
@each_of([case for case in OTHERS if "ldtk" in case["features"]])
def test_tiled_draws_an_ldtk_level_as_we_do(case, tmp_path):
    tilemap = tw.load(case["map"], level=case["level"])
    for layer in tilemap.layers.of(tw.ObjectLayer):  # Tiled would outline the entities.
        layer.visible = False
    save(tilemap, path := tmp_path / "out.tmx")
    ours = tw.render(tilemap)
    left, top = (
        -min(0, *(int(each.total_offset[i]) for each in tilemap.cell_layers)) for i in (0, 1)
    )
    theirs = drawn_by_tiled(path, tmp_path)[top:, left:][: ours.shape[0], : ours.shape[1]]
    assert difference(ours, theirs) <= 2


@pytest.mark.slow
@needs_tiled
@each_of(
    [case for case in OWN[::3] if case["map"].suffix == ".tmx" and "oblique" not in case["name"]]
)
def test_tiled_draws_a_saved_map_as_it_draws_the_original(case, tmp_path):
    save(tw.load(case["map"]), path := tmp_path / "out.tmx")
    assert difference(drawn_by_tiled(path, tmp_path), drawn_by_tiled(case["map"], tmp_path)) == 0
