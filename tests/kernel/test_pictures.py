"""`tw_import` and `tw_shrink` give exactly the oracle's pixels and kinds."""

import numpy as np
import pytest

from tests.kernel import oracle
from tests.kernel.frames import Maker
from tilewright.kernel.atlas import Atlas, PixelSource


def stored(source, mip_level=0, gain=1, soft_top=False):
    atlas = Atlas(mip_level)
    atlas.put(atlas.reserve(1), source, gain=gain, soft_top=soft_top)
    return oracle.picture(atlas, 0)[0], atlas.pictures[0]["kind"]


def test_import_with_any_strides_order_key_and_opacity():
    for seed in range(300):
        make = Maker(seed)
        image = make.image(*make.pair(1, 19))
        pixels = make.pick(image, image.T, image[::-1, ::-1], image[:, ::2])
        key = make.pick(None, int(pixels[0, 0]) & 0xFFFFFF)
        flags = make.pick(True, False), make.pick(True, False)
        source = PixelSource(pixels, *flags, key, make.pick(255, 0, make.number(0, 255)))
        (actual, kind), expected = stored(source), oracle.premultiply(source)
        assert np.array_equal(actual, expected), seed
        assert kind == oracle.kind_of(expected), seed


def test_every_colour_at_every_alpha_rounds_to_nearest():
    alpha, value = np.mgrid[:256, :256].astype(np.uint32)
    actual, _ = stored(PixelSource(alpha << 24 | value << 8))
    assert np.array_equal(actual[..., 1], np.floor(alpha * value / 255 + 0.5))


def test_shrink_at_odd_sizes():
    for seed in range(150):
        make = Maker(seed)
        (width, height), mip_level, gain = (
            make.pair(1, 25),
            make.pick(1, 1, 2, 3, 6),
            make.pick(1, 4),
        )
        source = PixelSource(make.image(width, height))
        size = -(-width >> mip_level), -(-height >> mip_level)
        expected = oracle.shrink(oracle.premultiply(source), *size, gain, soft_top := seed % 2 == 0)
        actual, kind = stored(source, mip_level, gain, soft_top)
        assert np.array_equal(actual, expected), seed
        assert kind == oracle.kind_of(expected), seed


@pytest.mark.parametrize("mip_level", [0, 2])
def test_a_picture_with_no_pixels_is_empty(mip_level):
    assert stored(PixelSource(np.zeros((0, 5), np.uint32)), mip_level)[1] == oracle.EMPTY


def test_pictures_survive_the_atlas_growing():
    make, atlas = Maker(0), Atlas()
    sources = [PixelSource(make.image(*make.pair(1, 30))) for _ in range(40)]
    for source in sources:
        atlas.put(atlas.reserve(1), source)
    for index, source in enumerate(sources):
        assert np.array_equal(oracle.picture(atlas, index)[0], oracle.premultiply(source))
