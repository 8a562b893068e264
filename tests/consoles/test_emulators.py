"""Exports on emulated hardware, pixel for pixel."""

import numpy as np
import PIL.Image
import pytest

import tilewright as tw
from tests.consoles import art, cartridges
from tests.consoles.hardware import reduced
from tests.places import SHARED, needs_shared
from tilewright import consoles
from tilewright.formats.console.compression import METHODS

pytestmark = pytest.mark.filterwarnings("ignore:Using SDL2 binaries")
ROMS = {"snes": cartridges.snes_rom, "gba": cartridges.gba_rom, "md": cartridges.mega_drive_rom}


def assert_runs_on_game_boy(folder, source, target, layout="screens", **first):
    files = consoles.export(tw.Image(source), target, layout=layout, **first).files
    writes = cartridges.game_boy_writes(files, target == "gbc", **first)
    screen = cartridges.run_game_boy(folder, writes, target == "gbc")
    np.testing.assert_array_equal(reduced(screen, target), reduced(source, target))


@pytest.mark.parametrize("first", [{}, {"first_tile": 100}])
def test_game_boy(tmp_path, first):
    cells = [art.cell(art.GREYS, seed) for seed in range(35)]
    assert_runs_on_game_boy(tmp_path, art.scattered(cells, 1), "gb", **first)


def test_game_boy_color_with_flips_and_shared_tiles(tmp_path):
    assert_runs_on_game_boy(tmp_path, art.recolored(1, palettes=8), "gbc")


@pytest.mark.parametrize("layout", ["screens", "split"])
def test_game_boy_color_with_both_banks_and_offsets(tmp_path, layout):
    colors = art.colors(20)
    cells = [art.cell(colors[seed % 5 :: 5], seed) for seed in range(360)]
    assert_runs_on_game_boy(
        tmp_path, art.scattered(cells, 2), "gbc", layout, first_tile=16, first_palette=3
    )


def test_game_boy_color_draws_an_above_layer_over_sprites(tmp_path):
    colors = art.colors(4)
    tiles = art.tileset([art.cell(colors), art.cell(colors[:3], 1)])
    tilemap = art.tilemap(tiles, ground=[[0, 0]], above=[[None, 1]])
    files = consoles.export(tilemap, "gbc", layout="screens").files
    black = [(0xFF4F, 0), *cartridges.at(0x8FF0, [255] * 16), (0xFF6A, 0x86), *[(0xFF6B, 0)] * 2]
    sprites = cartridges.at(0xFE00, [16, 8, 255, 0, 16, 16, 255, 0])
    writes = cartridges.game_boy_writes(files, color=True) + black + sprites
    screen = reduced(cartridges.run_game_boy(tmp_path, writes, True, control=0x93), "gbc")
    assert not screen[:8, :8].any()
    np.testing.assert_array_equal(screen[:8, 8:16], reduced(tiles[1].pixels, "gbc"))


@needs_shared
@pytest.mark.parametrize("case", ["grey gb", "grey gbc", "village gbc", "many gbc"])
def test_reference_pictures_on_game_boy(tmp_path, case):
    name, target = case.split()
    with PIL.Image.open(SHARED / "classics/consoles" / name / "image.png") as picture:
        assert_runs_on_game_boy(tmp_path, np.asarray(picture), target)


@pytest.mark.slow
@pytest.mark.parametrize("target", ROMS)
def test_two_layers_of_four_screens(tmp_path, target):
    colors, chance = art.colors(45), np.random.default_rng(0)
    cells = [art.cell(colors[n % 3 :: 3], n // 2) for n in range(12)]
    cells += [art.cell([None, *colors[n::3][:4]], 99) for n in range(3)]
    tiles = art.tileset(cells)

    def rows(low, high):
        spots = chance.integers([low, 0, 0], [high, 2, 2], (50, 60, 3)).tolist()
        return [[tiles[n].flipped(x, y) for n, x, y in row] for row in spots]

    tilemap = art.tilemap(tiles, ground=rows(0, 12), above=rows(12, 15))
    files = consoles.export(tilemap, target, per_layer=True, layout="screens").files
    maps, (x, y) = ["art.ground.map", "art.above.map"], (131, 170)
    # Where entries have priority, the ground is in front, so that only priority lifts the other.
    rom = ROMS[target](files, maps[::-1] if target == "gba" else maps, (x, y))
    screen = cartridges.run(target, tmp_path, rom)
    expected = tw.render(tilemap, (x, y, screen.shape[1], len(screen)))
    np.testing.assert_array_equal(screen, reduced(expected, target))


def assert_runs(folder, source, target, options=None, **loaded):
    """`loaded` are the options that the cartridge must know of too."""
    options = {"layout": "screens", "name": "art"} | (options or {})
    compressed = {"compressed": loaded.pop("compressed")} if "compressed" in loaded else {}
    files = consoles.export(source, target, **options, **loaded).files
    rom = ROMS[target](files, ["art.map"], (5, 3), **loaded, **compressed)
    screen = cartridges.run(target, folder, rom)
    expected = source.pixels[3 : 3 + len(screen), 5 : 5 + screen.shape[1]]
    np.testing.assert_array_equal(screen, reduced(expected, target))


def screenful(palettes, size):
    """Opaque cells in every flip, which use all the colours of some palettes."""
    colors = art.colors(palettes * size)
    sets = [colors[n::palettes] for n in range(palettes)]
    cells = [
        art.cell((each * 2)[7 * n % size :][: min(size, 60)], n)
        for each in sets
        for n in range(40 // palettes)
    ]
    return tw.Image(art.scattered(cells, 0, columns=48, rows=32))


@pytest.mark.parametrize(
    ("target", "depth", "palettes", "size"),
    [("snes", 2, 8, 3), ("snes", 2, 1, 4), ("snes", 8, 1, 256), ("gba", 8, 1, 256)],
)
def test_the_other_depths(tmp_path, target, depth, palettes, size):
    source = screenful(palettes, size)
    assert consoles.budget(source, target, depth=depth)["colours"].used == palettes * size
    assert_runs(tmp_path, source, target, depth=depth)


@pytest.mark.parametrize(
    ("target", "loaded"),
    [
        *((target, {"first_palette": 2}) for target in ROMS),
        ("snes", {"first_palette": 3, "depth": 2}),
        ("snes", {"first_palette": 16, "depth": 2}),
    ],
)
def test_opaque_art_in_later_palettes_over_another_backdrop(tmp_path, target, loaded):
    assert_runs(tmp_path, screenful(2, 3), target, **loaded)


@pytest.mark.parametrize("depth", [4, 8])
@pytest.mark.parametrize(("method", "form"), [(m, form) for m in METHODS for form in METHODS[m]])
def test_the_gba_s_bios_unpacks_into_video_memory(tmp_path, monkeypatch, method, form, depth):
    monkeypatch.setitem(METHODS, method, {form: METHODS[method][form]})
    pixels = screenful(3, 15).pixels.copy()
    pixels[16:64] = pixels[16:64, :1]  # Runs, which tempt a copy of the byte just before.
    kinds = "tiles", "map", "palette"
    options = {"compress": ",".join(f"{kind}={method}" for kind in kinds)}
    assert_runs(tmp_path, tw.Image(pixels), "gba", options, depth=depth, compressed=kinds)
