"""Any frame comes out as the C compositor draws it."""

import pytest

from tests.draw.gpu.pictures import assert_same
from tests.kernel.frames import Maker
from tests.kernel.test_compose import sheet_pass
from tilewright.kernel.compose import NO_TINT, Frame, Paint, Pass
from tilewright.model.layers import BLENDS


@pytest.mark.usefixtures("method")
@pytest.mark.parametrize(
    "seeds", [range(15), pytest.param(range(15, 100), marks=pytest.mark.slow)], ids=str
)
def test_random_frames(gpu, seeds):
    for seed in seeds:
        print("seed", seed)
        # Rounding adds up under dozens of faded tiles, and floats may sample a neighbouring pixel.
        assert_same(gpu, *Maker(seed).frame(), levels=4, share=0.002)


@pytest.mark.slow
def test_random_frames_in_parts(small_gpu):
    for seed in range(12):
        print("seed", seed)
        assert_same(small_gpu, *Maker(seed).frame(), levels=4, share=0.002)


@pytest.mark.parametrize("blend", BLENDS)
@pytest.mark.parametrize(
    "style",
    [(255, NO_TINT), pytest.param((200, 0x80102070), marks=pytest.mark.slow), (100, NO_TINT)],
    ids=str,
)
def test_every_blend_of_cells_and_of_overlapping_stamps(gpu, blend, style):
    make = Maker(blend.encode()[-1])
    images = [make.image(16, 8, alphas) for alphas in ([255], [0, 255], range(256))]
    under = sheet_pass(images, [[1, 1, 1], [2, 2, 2], [3, 3, 3]], Paint())
    cells = sheet_pass([each[::-1] for each in images], [[1, 2, 3]] * 3, Paint(blend, *style))
    atlas, _ = make.atlas(0, 20, 20)
    stamps = Pass(atlas, cells.paint, stamps=make.stamps(atlas, 30))
    for background in (0, 0xFF305070):
        for over in (cells, stamps):
            # Dodge and burn magnify a single level's difference, so what is under must be exact.
            layers = [under, over] if not background or "color" not in blend else [over]
            assert_same(gpu, Frame(layers, background), (48, 24))


@pytest.mark.parametrize("scale", [1 / 2.5, 1 / 3, 1 / 7, 1 / 0.7])
def test_every_column_of_a_wide_zoomed_target_is_the_right_one(gpu, scale):
    make = Maker(0)
    stripes = sheet_pass([make.image(6000, 4, [255])], [[1]], Paint())
    assert_same(gpu, Frame([stripes], x=1e-6, y=1e-6, scale=scale), (3840, 2), levels=0)


@pytest.mark.usefixtures("method")
def test_more_cells_than_one_draw_call_takes(gpu):
    make = Maker(0)
    images = [make.image(2, 2, [255]) for _ in range(9)]
    cells = sheet_pass(images, make.random.integers(1, 10, (170, 200)), Paint())
    assert_same(gpu, Frame([cells]), (400, 340), levels=0)
