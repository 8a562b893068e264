"""Saving a map in Tiled's formats, and comparing what comes back."""

import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image

import tilewright as tw
from tilewright.formats.saving import save

both_formats = pytest.mark.parametrize("suffix", [".tmx", ".tmj"])
needs_tiled = pytest.mark.skipif(not shutil.which("tmxrasterizer"), reason="Tiled is not installed")


def saved_again(source, path, rect=None, time_ms=0, draw=True):
    """The source as it loads from `path`, which has the same description and picture."""
    is_world = isinstance(source, tw.World)
    assert save(source, path) == []
    again = (tw.load_world if is_world else tw.load)(path)
    assert tw.describe(again) == tw.describe(source)
    for background in (False, True) if draw else ():
        assert np.array_equal(
            *(tw.render(each, rect, time_ms, background) for each in (again, source))
        )
    return again


def drawn_by_tiled(path, folder, *options):
    picture = folder / "by-tiled.png"
    command = ["tmxrasterizer", "-platform", "offscreen", "--no-smoothing", *options, path, picture]
    subprocess.run(command, check=True, capture_output=True, timeout=60)
    return np.asarray(Image.open(picture).convert("RGBA"))
