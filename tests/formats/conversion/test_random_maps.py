"""Random maps in every format, converted to every other: they play alike, or the loss is listed."""

import pytest

import tilewright as tw
from tests.formats.conversion.playing import disagreements
from tests.formats.conversion.random_maps import SIDE, Maker

SOURCES = {
    "tmx": lambda maker: maker.tiled(".tmx"),
    "tmj": lambda maker: maker.tiled(".tmj"),
    "world": Maker.world,
    "toml": Maker.text,
    "ldtk": Maker.ldtk,
    "csv": Maker.csv,
    "map": Maker.mage,
}
TARGETS = ["tmx", "tmj", "world", "toml", "csv", "map"]


def convert_and_compare(folder, source, target, seed):
    """The losses, and the aspects that were compared. Half of the maps are wild."""
    wild = 0.3 if seed % 2 else 0
    plain = target in ("csv", "map") and source not in ("csv", "map") and seed % 4 == 0
    maker = Maker(folder / f"in{seed}", f"{source} {target} {seed}", wild, scripted=not plain)
    path = SOURCES[source](maker)
    options = maker.options(path)
    (out := folder / f"out{seed}" / f"new.{target}").parent.mkdir()
    lost = tw.save(tw.load_world(path, **options), out, drop=True)
    given = {"sheet": maker.folder / "sheet.png", "tile_size": SIDE} | options
    copy = tw.load_world(out, **(given if target in ("csv", "map") else {}))
    compared, wrong = disagreements(tw.load_world(path, **options), copy, lost)
    assert not wrong, f"{wrong} of {path} differ in {out}, which lists {lost}"
    return lost, compared


def run(folder, source, target, seeds):
    return [convert_and_compare(folder, source, target, seed) for seed in seeds]


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("source", SOURCES)
def test_a_few_maps(tmp_path, source, target):
    run(tmp_path, source, target, range(4))
