"""Exports of pictures: tiles, palettes, entries and refusals."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tilewright as tw
from tests.consoles import art, hardware
from tests.consoles.hardware import COLOR_TARGETS
from tilewright import consoles

TILE_LIMITS = {"gb": 256, "gbc": 512, "snes": 1024, "gba": 1024, "md": 2048}


def exported(source, target, **options):
    result = consoles.export(tw.Image(source), target, **options)
    hardware.assert_shows(target, result.files, source)
    return result


def counts(source, target, **options):
    report = exported(source, target, **options).report
    return report["tiles"].used, report["palettes"].used


def refusal(source, target, **options):
    with pytest.raises(consoles.DoesNotFit) as caught:
        consoles.export(tw.Image(source), target, **options)
    return caught.value


def marked_cells(error, columns):
    picture = error.report.picture
    side = picture.shape[1] // columns
    corners = (picture[::side, ::side] == (255, 0, 64, 255)).all(axis=-1)
    return [(x, y) for y, x in np.argwhere(corners).tolist()]


@settings(max_examples=40)
@given(st.data(), st.sampled_from(COLOR_TARGETS), st.booleans())
def test_any_export_shows_its_source(data, target, holes):
    palette = st.lists(st.sampled_from([None] * holes + art.colors(5)), min_size=1, max_size=4)
    if target != "gbc":
        palette = st.lists(st.sampled_from([None] * holes + art.colors(30)), min_size=1, max_size=9)
    cells = data.draw(st.lists(st.builds(art.cell, palette, st.integers(0, 2)), min_size=1))[:8]
    source = art.scattered(cells, 0, columns=4, rows=3)
    files = exported(source, target).files
    decoded = consoles.decode(target, *(files[f"art.{k}"] for k in ("tiles", "palette", "map")), 4)
    shown = hardware.shown(target, files, 4)[..., :3]
    np.testing.assert_array_equal(hardware.reduced(decoded, target), shown)


@pytest.mark.parametrize("target", hardware.BITS)
def test_flips_share_a_tile_where_the_machine_has_them(target):
    cell = art.cell(art.GREYS)
    source = art.picture([cell, cell[::-1], cell[:, ::-1], cell[::-1, ::-1], cell])
    assert counts(source, target) == (4 if target == "gb" else 1, 1)


@pytest.mark.parametrize("target", COLOR_TARGETS)
def test_recoloured_cells_share_a_tile(target):
    source = art.recolored(0, shapes=12, palettes=4, size=4 if target == "gbc" else 15)
    assert counts(source, target) == (12, 4)


def test_a_symmetric_shape_shares_with_its_colours_swapped():
    halves = np.array([[*color, 255] for color in art.colors(2)], np.uint8).repeat(4, axis=0)
    cell = np.broadcast_to(halves, (8, 8, 4))
    assert counts(art.picture([cell, cell[:, ::-1]]), "snes") == (1, 1)


def test_spare_palettes_save_tiles_when_asked_or_needed():
    source = art.recolored(0, shapes=10, palettes=3, size=4)
    assert counts(source, "snes") == (30, 1)
    assert counts(source, "snes", fewest="tiles") == (10, 3)
    assert counts(source, "snes", max_tiles=20) == (20, 2)


@pytest.mark.parametrize("target", ["snes", "gba", "md"])
def test_the_backdrop_is_the_colour_that_crowded_cells_share(target):
    shared, common, *others = art.colors(31)
    cells = [art.cell([common, other], 1) for other in others[:5]]
    cells += [art.cell([shared, common, *others[:14]]), art.cell([shared, *others[14:]])]
    assert counts(art.picture(cells), target)[1] == 2


def test_clear_pixels_keep_index_zero_to_themselves():
    source = art.picture([art.cell([None, (0, 0, 0), (255, 0, 0)])])
    source[source[..., 3] == 0] = 9, 9, 9, 0
    files = exported(source, "snes", backdrop=(255, 0, 0)).files
    assert ((hardware.shown("snes", files, 1)[..., 3] == 0) == (source[..., 3] == 0)).all()
    assert files["art.palette"][:2] == b"\x1f\x00"


def test_a_blank_tile_is_number_zero():
    files = exported(art.picture([art.cell(art.colors(3)), art.cell([None])]), "gba").files
    assert files["art.tiles"][:32] == bytes(32)


def test_clear_pixels_on_a_game_boy_take_the_backdrop_and_are_reported():
    result = exported(art.cell([None, (255, 0, 0)]), "gbc", backdrop=(0, 0, 255))
    assert result.report.notes == ["The Game Boy Color has no clear pixels, so they are #0000ff."]
    assert [0, 0, 31] in hardware.shown("gbc", result.files, 1)[..., :3].reshape(-1, 3).tolist()


def test_colours_that_merge_are_reported():
    report = exported(art.cell([(0, 0, 0), (7, 7, 7), (8, 8, 8)]), "snes").report
    assert report.notes == ["At 5 bits a channel, 3 colours become 2."]


@pytest.mark.parametrize(
    "colors", [[(224, 248, 207), (134, 192, 108), (48, 104, 80), (7, 24, 33)], art.colors(4, 3)]
)
def test_shades_rank_four_colours_by_brightness(colors):
    colors = sorted(colors, key=lambda c: -(299 * c[0] + 587 * c[1] + 114 * c[2]))
    assert "is not grey" in str(refusal(art.cell(colors), "gb"))
    result = consoles.export(tw.Image(art.cell(colors)), "gb", shades=True)
    hardware.assert_shows("gb", result.files, art.cell(art.GREYS))
    assert result.files["art.palette"] == b"\xe4"
    assert "5 colours" in str(refusal(art.cell(art.colors(5)), "gb", shades=True))


@pytest.mark.parametrize("target", ["snes", "gbc", "md"])
def test_priority_and_first_numbers_reach_the_entries(target):
    options = {"priority": True, "first_tile": 300, "first_palette": 2}
    files = consoles.export(tw.Image(art.cell(art.colors(3))), target, **options).files
    ((tile, palette, _, _, priority),) = hardware.entries(target, files["art.map"])
    assert (tile, palette, priority) == (300, 2, 1)


@pytest.mark.parametrize(
    ("target", "columns", "width"),
    [("snes", 40, 32), ("gb", 40, 32), ("md", 40, 64), ("md", 130, 128)],
)
def test_screens_go_across_and_then_down(target, columns, width):
    cells = [art.cell(art.GREYS, seed) for seed in range(9)]
    source = tw.Image(art.scattered(cells, 0, columns, 35))
    rows, screens = (consoles.export(source, target, layout=it).files for it in ("rows", "screens"))
    plain, padded = (hardware.entries(target, files["art.map"]) for files in (rows, screens))
    across = -(-columns // width)
    assert len(padded) == across * width * 64
    for y, x in np.ndindex(35, columns):
        screen = y // 32 * across + x // width
        assert padded[(32 * screen + y % 32) * width + x % width] == plain[y * columns + x]
    data = [screens[f"art.{kind}"] for kind in ("tiles", "palette", "map")]
    decoded = consoles.decode(target, *data, columns, rows=35, layout="screens")
    assert (hardware.reduced(decoded, target) == hardware.reduced(source.pixels, target)).all()


@pytest.mark.parametrize(("target", "limit"), TILE_LIMITS.items())
def test_tiles_at_the_limit_and_one_past_it(target, limit):
    cells = [art.cell(art.GREYS, seed) for seed in range(limit + 1)]
    assert counts(art.picture(cells[:-1], 32), target) == (limit, 1)
    error = refusal(art.picture(cells, 32), target)
    assert f"cell (0, {limit // 32})" in str(error)
    assert f"needs {limit + 1} tiles, and the limit is {limit}" in str(error)
    assert marked_cells(error, 32) == [(0, limit // 32)]


@pytest.mark.parametrize(("target", "limit"), [("gbc", 8), ("snes", 8), ("gba", 16), ("md", 4)])
def test_palettes_at_the_limit_and_one_past_it(target, limit):
    size, hole = (4, []) if target == "gbc" else (15, [None])
    colors = art.colors(size * (limit + 1))
    rare, *cells = [art.cell(hole + colors[n :: limit + 1], n) for n in range(limit + 1)]
    assert counts(art.picture(cells), target) == (limit, limit)
    error = refusal(art.picture([*cells, rare, *cells]), target)
    assert f"needs {limit + 1} palettes of {size} colours, and the limit is {limit}" in str(error)
    assert marked_cells(error, 2 * limit + 1) == [(limit, 0)]


@pytest.mark.parametrize(("target", "most"), [("gbc", 4), ("snes", 16), ("gba", 16), ("md", 16)])
def test_colours_in_a_cell_at_the_limit_and_one_past_it(target, most):
    fine, crowded = art.cell(art.colors(most + 1)[:most]), art.cell(art.colors(most + 1))
    assert counts(fine, target) == (1, 1)
    error = refusal(art.picture([fine, fine, fine, crowded], 2), target)
    assert "8x8 cell (1, 1) at pixel (8, 8)" in str(error)
    assert marked_cells(error, 2) == [(1, 1)]


def test_half_transparent_pixels_are_refused():
    source = art.picture([art.cell(art.GREYS)] * 3)
    source[2, 17, 3] = 128
    assert marked_cells(refusal(source, "snes"), 3) == [(2, 0)]


def test_noise_is_refused_with_lower_bounds():
    noise = np.random.default_rng(0).integers(0, 256, (256, 256, 3), np.uint8)
    report = consoles.budget(tw.Image(noise), "gb")
    assert not report.fits
    assert report["tiles"].at_least
    assert consoles.budget(tw.Image(noise), "snes")["colours a cell"].over


def test_the_colour_guideline_is_only_advice():
    colors = art.colors(150)
    report = exported(art.picture([art.cell(colors[n::10]) for n in range(10)]), "gba").report
    assert report["colours a tileset"] == ("colours a tileset", 150, 128, True, False)


def test_a_picture_must_be_whole_cells():
    with pytest.raises(tw.MapError, match=r"13x8.*Extend it to 16x8"):
        consoles.export(tw.Image(np.zeros((8, 13, 3), np.uint8)), "snes")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"tiles": bytes(31)}, "tile data is 31 bytes"),
        ({"palette": b""}, "palette data is 0 bytes"),
        ({"map": bytes(3)}, "map is 3 bytes"),
        ({"map": b"\x01\x00"}, "uses tile 1"),
        ({"map": b"\x00\x04"}, "uses palette 1"),
    ],
)
def test_decoding_names_what_is_wrong(change, cause):
    data = {"tiles": bytes(32), "palette": bytes(32), "map": bytes(2)} | change
    with pytest.raises(tw.MapError, match=cause):
        consoles.decode("snes", **data, columns=1)


@pytest.mark.slow
def test_a_vast_picture_is_refused_before_any_packing():
    dither = np.random.default_rng(0).integers(0, 2, (2056, 2048, 1), np.uint8).repeat(3, 2) * 255
    report = consoles.budget(tw.Image(dither), "gba")
    assert report.usage == [("tiles", 1028, 1024, False, True)]
    assert not report.fits
