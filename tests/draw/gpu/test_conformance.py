"""The editors' own pictures, drawn by the GPU."""

import json

import numpy as np
import pytest
from PIL import Image

import tilewright as tw
from tests.places import DATA, SHARED
from tests.test_conformance import premultiplied


def cases_in(folder, *marks):
    listing = folder / "cases.json"
    cases = json.loads(listing.read_text("utf-8")) if listing.exists() else []
    return [
        pytest.param(folder, case, id=f"{folder.parent.name}-{case['name']}", marks=marks)
        for case in cases
        if case["expected"]
    ]


def assert_conforms(gpu, folder, case):
    path = folder / case["map"]
    source = tw.load_world(path) if path.suffix == ".world" else tw.load(path, case.get("level"))
    background = "ldtk-export-with-background" in case.get("features", ())
    actual = gpu.render(source, case["rect"], case["time_ms"], background)
    expected = np.asarray(Image.open(folder / case["expected"]).convert("RGBA"))
    assert actual.shape == expected.shape
    wrong = np.abs(premultiplied(actual) - premultiplied(expected)).max(axis=2) > 2
    assert wrong.mean() <= {"exact": 0, "resampled": 0.01}[case["tolerance"]]


OURS = cases_in(DATA / "conformance")


@pytest.mark.parametrize(
    ("folder", "case"), OURS + cases_in(SHARED / "conformance", pytest.mark.slow)
)
def test_matches_the_editor(gpu, folder, case):
    assert_conforms(gpu, folder, case)


@pytest.mark.slow
@pytest.mark.parametrize(("folder", "case"), OURS)
def test_matches_the_editor_with_tiny_textures(small_gpu, folder, case):
    assert_conforms(small_gpu, folder, case)
