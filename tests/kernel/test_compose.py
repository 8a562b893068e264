"""`tw_compose` gives exactly the oracle's pixels, and survives anything in its arrays."""

import numpy as np
import pytest

from tests.kernel import oracle
from tests.kernel.frames import Maker, every_style, sheet_pass
from tilewright.kernel.compose import NO_CLIP, Frame, Paint, Pass, RenderTarget, Walk, compose
from tilewright.model.layers import BLENDS

FENCE = 0x12345678
WILD = (0, 1, -1, 7, 2**15, -(2**15), 2**30, 2**31 - 1, -(2**31))


def composed(frame, size, *form):
    """Drawn inside a larger array, whose border must stay as it was."""
    fenced = np.full((size[1] + 2, size[0] + 8), FENCE, np.uint32)
    compose(frame, RenderTarget(fenced[1:-1, 3:-5], *form))
    inside = fenced[1:-1, 3:-5].copy()
    fenced[1:-1, 3:-5] = FENCE
    assert (fenced == FENCE).all()
    return inside


def assert_equals_oracle(frame, size, *form):
    wrong = np.argwhere(composed(frame, size, *form) != oracle.compose(frame, size, *form))
    assert not len(wrong), f"{len(wrong)} pixels differ, from (y, x) = {wrong[0]}"


@pytest.mark.parametrize(
    "seeds", [range(150), pytest.param(range(150, 1000), marks=pytest.mark.slow)], ids=str
)
def test_random_frames(seeds):
    for seed in seeds:
        make = Maker(seed)
        print("seed", seed)
        assert_equals_oracle(*make.frame(), make.pick(False, True), make.pick(False, True))


@pytest.mark.parametrize("blend", BLENDS)
def test_every_blend_with_every_style_and_kind_of_picture(blend):
    for frame, size in every_style(blend):
        assert_equals_oracle(frame, size)


@pytest.mark.parametrize("blend", BLENDS)
def test_a_backdrop_and_sparse_clouds_between_pixels(blend):
    for seed in range(2):
        make = Maker(2 * BLENDS.index(blend) + seed)
        clouds = make.image(150, 12, range(256))
        clouds[:, np.repeat(make.random.random(15) < 0.7, 10)] = 0
        clouds[make.random.random(12) < 0.5] = 0
        clouds[make.number(0, 11), make.number(0, 149)] = 0xFF12_3456
        side = make.pick(1, 8, 16)
        cells = make.random.random((12 // side + 1, 150 // side)) < 0.7
        passes = [
            sheet_pass([make.image(150, 12, make.pick([255], range(256)))], [[1]], Paint()),
            sheet_pass([make.image(side, side, [255])], cells, Paint()),
            sheet_pass([clouds], [[1]], Paint(blend)),
        ]
        for drawn in passes[::2]:
            drawn.place(*make.pair(-3, 3), NO_CLIP, tuple(make.random.random(2)))
        scale = make.pick(0.25, 0.4, 0.77)
        frame = Frame(passes, make.color(), 0, *make.random.random(2), scale, (side, side))
        assert_equals_oracle(frame, (int(140 / scale), int(10 / scale)))


@pytest.mark.parametrize(
    "scale", [1 / 256, 1 / 4, 1 / 3, 0.4, 0.45, 0.46, 0.99, 0.999, 1.001, 1.5, 2, 2.01, 4]
)
def test_scaling(scale):
    make = Maker(2)
    under = sheet_pass([make.image(16, 16, [255])], np.ones((3, 20)), Paint())
    for width in range(60, 68):
        assert_equals_oracle(Frame([under], 0, 0, *make.random.random(2), scale), (width, 9))


def test_a_line_of_more_cells_than_are_sorted_at_once():
    make = Maker(3)
    images = [make.image(4, 4) for _ in range(9)]
    passes = [sheet_pass(images, make.random.integers(0, 10, (2, 600)), Paint()) for _ in range(3)]
    assert_equals_oracle(Frame(passes, mesh_size=(4, 4)), (2400, 8))


def test_more_faded_tiles_than_the_kernel_remembers():
    make = Maker(1)
    images = [make.image(16, 16) for _ in range(700)]
    cells = make.random.integers(0, 701, (12, 100))
    assert_equals_oracle(Frame([sheet_pass(images, cells, Paint(opacity=99))]), (1590, 190))


@pytest.mark.parametrize("side", [8, 10, 16, 24])
@pytest.mark.parametrize("mip_level", [2, 3, 4, 5])
def test_tiles_shrunk_to_a_few_pixels(side, mip_level):
    make = Maker(side)
    images = [make.image(side, side) for _ in range(9)]
    passes = [
        sheet_pass(images, make.random.integers(0, 10, (6, 70)), paint, mip_level)
        for paint in (Paint(), Paint(opacity=128), Paint("add"))
    ]
    for drawn in passes:
        drawn.place(*make.pair(-20, 20))
    assert_equals_oracle(Frame(passes, mip_level=mip_level), (60 * side >> mip_level, 20))


def test_the_mesh_changes_only_the_speed():
    for seed in range(30):
        make = Maker(seed)
        frame, size = make.frame()
        expected = composed(frame, size)
        for frame.mesh_size in [(1, 1), (256, 256), (16, 16), make.pair(1, 70)]:
            frame.mesh_origin = make.pick(*WILD), make.pick(*WILD)
            assert (composed(frame, size) == expected).all(), (seed, frame.mesh_size)


def test_wild_cells_pictures_stamps_and_positions_stay_inside_their_arrays():
    for seed in range(300):
        make = Maker(seed)
        frame, size = make.frame()
        frame.passes = [spoilt(make, drawn) for drawn in frame.passes]
        boxes = frame.sprite_atlas.pictures[:3].view(np.int32).reshape(3, 8)[:, 4:]
        boxes[make.number(0, 2), make.number(0, 3)] = make.pick(*WILD)
        frame.mip_level = make.pick(frame.mip_level, frame.mip_level, 24)
        assert (composed(frame, size) == composed(frame, size)).all(), seed


def spoilt(make, drawn):
    def wild(count):
        return tuple(make.pick(*WILD) for _ in range(count))

    def spoil(array):
        flat = array.view(np.int32).reshape(-1)
        flat[make.random.integers(0, len(flat), len(flat) // 10)] = wild(len(flat) // 10)

    grid, sprites = drawn.grid, drawn.sprites
    if grid is not None:
        spoil(cells := np.array(grid.cells, order="C"))
        walk = Walk((wild(2), wild(2)), wild(2), wild(2))
        odd = make.pick({}, {"anchors": walk}, {"bounds": wild(4)}, {"spread": wild(2)})
        grid = grid._replace(cells=cells, **odd)
    for array in (drawn.atlas.pictures, drawn.atlas.shown, drawn.stamps, sprites):
        if array is not None and make.number(0, 1):
            spoil(array)
    result = Pass(drawn.atlas, drawn.paint, grid, drawn.stamps)
    phase = make.pick(drawn.phase, (np.nan, 0.5), (-3, 1e300), (1 - 2**-53, 1e-300))
    result.place(*make.pick((0, 0), wild(2)), make.pick(drawn.clip, wild(4)), phase)
    result.mix_in(sprites)
    return result


@pytest.mark.parametrize(
    "field", [{"scale": 0}, {"scale": 5}, {"x": np.nan}, {"y": -1}, {"mip_level": 25}], ids=str
)
def test_a_frame_out_of_range_is_refused(field):
    with pytest.raises(MemoryError, match="cannot compose"):
        composed(Frame([], **field), (4, 4))
