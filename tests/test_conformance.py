"""Our own maps against the pictures that Tiled drew of them."""

import json

import numpy as np
import pytest
from PIL import Image

import tilewright as tw
from tests.places import DATA

FOLDER = DATA / "conformance"
CASES = json.loads((FOLDER / "cases.json").read_text())


def premultiplied(picture):
    values = picture.astype(float)
    values[..., :3] *= values[..., 3:] / 255
    return values.round()


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_matches_tiled(case):
    path = FOLDER / case["map"]
    source = tw.load_world(path) if path.suffix == ".world" else tw.load(path)
    layers = [
        {k: layer[k] for k in ("name", "kind", "count")} for layer in tw.describe(source)["layers"]
    ]
    assert layers == case["facts"]["layers"]

    actual = tw.render(source, case["rect"], case["time_ms"])
    expected = np.asarray(Image.open(FOLDER / case["expected"]).convert("RGBA"))
    assert actual.shape == expected.shape
    wrong = np.abs(premultiplied(actual) - premultiplied(expected)).max(axis=2) > 2
    assert wrong.mean() <= {"exact": 0, "resampled": 0.01}[case["tolerance"]]
