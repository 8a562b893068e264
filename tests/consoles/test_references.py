"""The reference pictures, with SuperFamiconv's encodings of them and its counts."""

import json

import numpy as np
import PIL.Image
import pytest

from tests.consoles import hardware
from tests.places import SHARED, needs_shared
from tilewright import consoles

FOLDER = SHARED / "classics" / "consoles"
SETS = [(name, target) for name in ("grey", "village", "many") for target in hardware.COLOR_TARGETS]
SETS += [("grey", "gb"), ("packing", "snes-planted")]

pytestmark = [needs_shared, pytest.mark.parametrize(("name", "stem"), SETS)]


def picture(name):
    with PIL.Image.open(FOLDER / name / "image.png") as opened:
        return np.asarray(opened)


def test_each_set_decodes_to_its_picture(name, stem):
    target, kinds = stem.split("-")[0], ("tiles", "palette", "map")
    files = {f"art.{kind}": (FOLDER / name / f"{stem}.{kind}").read_bytes() for kind in kinds}
    decoded = consoles.decode(target, *files.values(), columns=20)
    np.testing.assert_array_equal(*(hardware.reduced(p, target) for p in (decoded, picture(name))))
    hardware.assert_shows(target, files, picture(name))


def test_each_export_shows_its_picture_with_no_more_than_the_reference(name, stem):
    target = stem.split("-")[0]
    exported = consoles.export(FOLDER / name / "image.png", target, name="art")
    hardware.assert_shows(target, exported.files, picture(name))
    counts = json.loads((FOLDER / "facts.json").read_text())[name]["outputs"][stem]
    for kind, line in ("tiles", "tiles"), ("palette", "palettes"):
        assert exported.report[line].used <= counts[line]
        reference = (FOLDER / name / f"{stem}.{kind}").stat().st_size
        assert len(exported.files[f"art.{kind}"]) <= reference
