"""Each limit is documented, and allows its number and no more."""

import dataclasses
import json
import re

import numpy as np
import pytest

import tilewright as tw
from tests.autotile import making
from tests.places import ROOT
from tilewright.limits import MAX_NESTING
from tools.samples import write_samples
from tools.stress import editors, large

NAMES = [field.name for field in dataclasses.fields(tw.Limits)]


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    write_samples(folder := tmp_path_factory.mktemp("samples"))
    editors.write(folder, {"a.tmx": editors.TMX, "a.tmj": editors.tmj(), "a.ldtk": editors.ldtk()})
    twice = {"maps": [{"fileName": "a.tmx", "x": x} for x in (0, 32)]}
    editors.write(
        folder, {"a.world": json.dumps(twice), "slope.tmx": large.polygon_points(2)["map.tmx"]}
    )
    editors.write(folder, large.ldtk_levels(3))
    (own := folder / "autotile").mkdir()
    stacked = making.rule([1], [1, 2], breakOnMatch=False, tileXOffset=5 * making.SIDE)
    making.write_project(
        own, making.project([[1, 1, 0]], making.group(stacked, making.rule([0], 3)))
    )
    making.write_tmj(own / "rules.tmj", {"input_a": "111.1", "output_a": "2...2"})
    (own / "rules.txt").write_text("rules.tmj")
    return folder


def use(path, limits):
    if path.suffix == ".png":
        return tw.terrain.HeightField.from_picture(path, limits=limits)
    if path.suffix == ".txt":
        return tw.AutomapRules(path, limits=limits)
    if path.parent.name == "autotile":
        return tw.load(path, limits=limits).retile()
    rules = path.with_name("rules.toml") if path.suffix in (".csv", ".map") else None
    project = None if path.stem == "things" else False
    world = tw.load_world(path, limits=limits, rules=rules, project=project)
    return tw.render(world), tw.Scene(world)


CASES = [
    ("file_bytes", "a.tmx", len(editors.TMX)),
    ("total_bytes", "a.tmx", None),
    ("elements", "a.tmx", 6),  # With the declaration.
    ("elements", "a.tmj", 6),
    ("cells", "a.tmx", 12),
    ("cells", "a.world", 2 * 12),
    ("cells", "map.ldtk", 3 * 12),
    ("cells", "text.toml", 24 + 20),
    ("cells", "grid.csv", 12),
    ("cells", "level.map", 5 * 12),  # Three of bytes, and two drawn.
    ("cells", "packed/level.packed", 12),
    ("cells", "snes/level.console", 12),
    ("layers", "things.tmx", 4),
    ("layers", "a.world", 1),
    ("layers", "map.ldtk", 1),
    ("layers", "packed/level.packed", 4),
    ("world_layers", "a.world", 2),
    ("world_layers", "map.ldtk", 3),
    ("objects", "things.tmx", 5 + 2),
    ("objects", "text.toml", 2 + 4),
    ("objects", "grid.csv", 3),
    ("properties", "things.tmx", None),
    ("properties", "text.toml", None),
    ("properties", "level.map", None),
    ("frames", "text.toml", 3 + 2),
    ("tile_id", "a.tmx", 4),
    ("tile_id", "a.ldtk", 4),
    ("tile_side", "a.tmj", 8),
    ("tile_side", "a.ldtk", 16),  # Its default grid.
    ("tile_side", "packed/level.packed", 8),
    ("image_pixels", "a.tmx", 16 * 16),
    ("atlas_pixels", "a.tmx", None),
    ("picture_pixels", "a.world", 64 * 24),
    ("height_field_tiles", "tiles.png", 15 * 15),
    ("shape_rows", "slope.tmx", None),
    ("rooms", "a.world", 2),
    ("rooms", "map.ldtk", 3),
    ("rooms", "text.toml", 2),
    ("rules", "autotile/a.ldtk", 2),
    ("rules", "autotile/rules.txt", 1 + 2),
    ("rule_cells", "autotile/a.ldtk", 3 + 2),  # With one for each stamp.
    ("rule_cells", "autotile/rules.txt", None),
    ("rule_reach", "autotile/a.ldtk", 5),
    ("rule_reach", "autotile/rules.txt", 3),
    ("rule_tiles", "autotile/a.ldtk", 7),
]


def least_allowed(name, path):
    """Found by doing as each message says."""
    number = 0
    while True:
        try:
            use(path, tw.Limits(**{name: number}))
            return number
        except tw.LimitError as error:
            number, last = int(re.search(rf"Limits\({name}=(\d+)\)", error.remedy)[1]), number
        assert number > last


@pytest.mark.parametrize(("name", "file", "needed"), CASES)
def test_a_limit_allows_its_number_and_no_more(samples, name, file, needed):
    needed = needed or least_allowed(name, samples / file)
    use(samples / file, tw.Limits(**{name: needed}))
    with pytest.raises(tw.LimitError, match=rf"Limits\({name}={needed}\)"):
        use(samples / file, tw.Limits(**{name: needed - 1}))


def test_every_limit_is_tested_and_documented_with_its_default():
    assert {name for name, _, _ in CASES} == set(NAMES)
    page = (ROOT / "docs" / "formats-and-limits.md").read_text("utf-8")
    listed = re.findall(r"^\| `(\w+)` \| ([\d,]+) ", page, re.MULTILINE)
    assert {name: int(n.replace(",", "")) for name, n in listed} == dataclasses.asdict(tw.Limits())


@pytest.mark.parametrize(
    "nested",
    [
        lambda n: editors.tmx({editors.LAYER: "<group>" * n + "</group>" * n}),
        lambda n: {"map.toml": f"{large.TEXT}{'a.' * n}a = 1\n{large.ROOM}"},
        lambda n: {"map.toml": f"{large.TEXT}a = [{'[' * n}{']' * n}]\n{large.ROOM}"},
    ],
)
def test_nesting_has_a_fixed_limit(tmp_path, nested):
    editors.write(tmp_path, files := nested(MAX_NESTING))
    path = tmp_path / next(iter(files))
    assert tw.load(path).width == 4
    editors.write(tmp_path, nested(MAX_NESTING + 1))
    with pytest.raises(tw.LimitError, match="nested"):
        tw.load(path)


def test_dots_in_a_picture_are_not_a_nested_key(tmp_path):
    text = f"{large.TEXT}glyphs.a.attribute = 1\nrooms.a.map = '''\n{'.a' * 500}\n'''"
    editors.write(tmp_path, {"map.toml": text})
    assert np.array_equal(tw.load(tmp_path / "map.toml").layers[0].cells, [[1, 2] * 500])


def test_limits_show_only_those_that_are_changed():
    assert repr(tw.Limits(cells=9)) == "Limits(cells=9)"
