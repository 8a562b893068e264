"""Random maps in every format, converted to every other: they play alike, or the loss is listed."""

import pytest

import tilewright as tw
from tests.formats.conversion.playing import ASPECTS, disagreements
from tests.formats.conversion.random_maps import Maker
from tests.sheets import SIDE, tmx, tmx_layer, write, write_sheet

SOURCES = {
    "tmx": lambda maker: maker.tiled(".tmx"),
    "tmj": lambda maker: maker.tiled(".tmj"),
    "world": Maker.world,
    "toml": Maker.text,
    "ldtk": Maker.ldtk,
    "csv": Maker.csv,
    "map": Maker.mage,
}
TILED = ["tmx", "tmj", "world"]
TARGETS = [*TILED, "toml", "csv", "map"]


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


def check_target(folder, target, seeds):
    """Most maps must be compared in every aspect, or listing everything as lost would pass."""
    results = []
    for source in SOURCES:
        (folder / source).mkdir()
        results += [convert_and_compare(folder / source, source, target, seed) for seed in seeds]
    whole = sum(compared == ASPECTS for _, compared in results) / len(results)
    lossless = sum(not lost for lost, _ in results) / len(results)
    assert whole > (0.9 if target in TILED else 0.55)
    assert lossless > (0.65 if target in TILED else 0.25)


@pytest.mark.parametrize("target", TARGETS)
def test_a_few_random_maps(tmp_path, target):
    check_target(tmp_path, target, range(6))


@pytest.mark.slow
@pytest.mark.parametrize("target", TARGETS)
def test_more_random_maps(tmp_path, target):
    check_target(tmp_path, target, range(6, 16))


def test_a_listed_loss_excuses_no_other_difference(tmp_path):
    write_sheet(tmp_path)
    path = write(tmp_path / "in.tmx", tmx(tmx_layer("walls", "1,2,3") + tmx_layer("top", "0,5,0")))
    tw.save(tw.load(path), out := tmp_path / "out.toml", drop=True)
    write(out, out.read_text().replace("solid = true", "", 1))
    compared, wrong = disagreements(tw.load_world(path), tw.load_world(out), ["layer 'top'"])
    assert compared == ASPECTS
    assert "collision" in wrong
