"""Exports of maps: layers, levels, blocks and animation, and loading them back."""

import json

import numpy as np
import pytest

import tilewright as tw
from tests.consoles import art, hardware
from tilewright import consoles


@pytest.fixture
def tiles():
    """Six opaque tiles, then two with holes."""
    cells = [art.cell(art.GREYS, seed, 16) for seed in range(6)]
    return art.tileset(cells + [art.cell([None, *art.GREYS[2:]], seed, 16) for seed in (6, 7)])


@pytest.fixture
def town(tiles):
    tiles[1].properties.update(solid=True, on_use="say hello")
    tiles.animate(2, tw.Animation.timed([2, 3, 4], [100, 200, 100]))
    ground = [[0, 1, 2], [tiles[0].flipped(x=True), tiles[1].turned(), 0]]
    return art.tilemap(tiles, ground=ground, above=[[None, None, 6], [7, None, None]])


def loaded_back(folder, source, target="snes", **options):
    consoles.export(source, target, **options).write(folder)
    return consoles.load_export(folder / "art.console")


def assert_same_pictures(source, back, times=(0,), target="snes"):
    for ms in times:
        theirs, ours = (tw.render(each, time_ms=ms) for each in (source, back))
        assert (theirs[..., 3] == ours[..., 3]).all()
        assert (hardware.reduced(theirs, target) == hardware.reduced(ours, target)).all(), ms


@pytest.mark.parametrize("target", hardware.BITS)
def test_the_map_and_its_blocks_both_show_the_flattened_picture(town, target):
    files = consoles.export(town, target).files
    hardware.assert_shows(target, files, tw.render(town))
    entries, blocks = (hardware.entries(target, files[f"art.{kind}"]) for kind in ("map", "blocks"))
    for y, x in np.ndindex(4, 6):
        block = files["art.blockmap"][3 * (y // 2) + x // 2]
        assert blocks[4 * block + 2 * (y % 2) + x % 2] == entries[6 * y + x]


@pytest.mark.parametrize("target", hardware.BITS)
@pytest.mark.parametrize("options", [{}, {"blocks": False, "layout": "screens", "first_tile": 9}])
def test_an_export_loads_back(tmp_path, town, target, options):
    back = loaded_back(tmp_path, town, target, **options)
    assert_same_pictures(town, back, [0] if options else range(0, 900, 50), target)
    if not options:
        assert back.layers[0][1, 0].properties == {"quarters": "1111", "on_use": "say hello"}


def test_cells_under_an_above_layer_have_priority_and_hide_sprites(tmp_path, town):
    files = consoles.export(town, "snes").files
    priority = np.array(hardware.entries("snes", files["art.map"]))[:, 4].reshape(4, 6)
    assert priority[::2, ::2].tolist() == [[0, 0, 1], [1, 0, 0]]
    assert hardware.shown("snes", files, 6)[:16, 32:, 3].all()
    assert [layer.above for layer in loaded_back(tmp_path, town).layers] == [False, True]
    assert "Priority is left out" in consoles.budget(town, "gba").notes[0]


def test_each_layer_can_be_a_map_of_its_own(tmp_path, town):
    town.layers["above"].opacity = 0.5
    result = consoles.export(town, "md", per_layer=True)
    assert "'above' is exported without its" in result.report.notes[0]
    assert town.layers["above"].opacity == 0.5
    town.layers["above"].opacity = 1
    assert_same_pictures(town, loaded_back(tmp_path, town, per_layer=True), [0, 150])
    for layer in town.layers:
        for each in town.layers:
            each.visible = each is layer
        hardware.assert_shows("md", result.files, tw.render(town), f"art.{layer.name}.map")


def test_layers_are_chosen_joined_and_named_apart(town):
    town.add_tile_layer("Ground")[0, 0] = town.tilesets[0][5]
    town.layers["Ground"].visible = False
    files = consoles.export(town, "snes", layers=["ground", "Ground", "above+ground"]).files
    maps = [name for name in files if name.endswith(".map")]
    assert maps == ["art.ground.map", "art.ground_2.map", "art.above_ground.map"]
    hardware.assert_shows("snes", files, tw.render(town), maps[2])
    assert [layer.visible for layer in town.layers] == [True, True, False]
    with pytest.raises(tw.MapError, match="no layer 'sky'"):
        consoles.export(town, "snes", layers=["sky"])


def test_a_collision_layer_collides_but_is_not_drawn(tiles):
    result = consoles.export(art.tilemap(tiles, ground=[[0, 0]], Collision=[[None, 5]]), "md")
    hardware.assert_shows("md", result.files, tw.render(art.tilemap(tiles, ground=[[0, 0]])))
    assert result.files["art.collision"] == bytes.fromhex("0000 1111")


def test_levels_share_their_tiles(tmp_path, tiles):
    maps = [art.tilemap(tiles, ground=rows) for rows in ([[0, 1]], [[1], [2]])]
    world = tw.World([tw.Room("West", maps[0]), tw.Room("East", maps[1], (32, -16))])
    assert "Only 'West' of 2 levels" in consoles.budget(world, "snes").notes[0]
    assert consoles.budget(world, "snes", all_levels=True)["tiles"].used == 12
    back = loaded_back(tmp_path, world, all_levels=True)
    assert list(back.rooms) == ["West", "East"]
    assert_same_pictures(world, back)


def test_overlapping_animations_loop_together(tmp_path, town, tiles):
    tiles.animate(6, tw.Animation.shifted([6, 7], 3, hz=60))
    assert_same_pictures(town, loaded_back(tmp_path, town), range(0, 1700, 7))


def test_frames_come_along_unless_still(town):
    town.layers["above"].visible = False
    moving, still = (consoles.export(town, "md", still=it) for it in (False, True))
    table = np.frombuffer(moving.files["art.animations"], ">u2").tolist()
    assert table == [2, 3, 2, 100, 5, 200, 6, 100]
    assert moving.report["tiles"].used == still.report["tiles"].used + 8
    assert "art.animations" not in still.files


def test_large_tiles_objects_and_odd_sizes_animate(tmp_path, tiles):
    tiles.animate(0, tw.Animation.timed([0, 1], 100))
    tiles.animate(2, tw.Animation.timed([2, 3], [70_000, 30_000]))
    tilemap = art.tilemap(tiles, 8, ground=[[None] * 7, [None] * 7, [None, 0, *[None] * 5]])
    things = tilemap.layers.add(tw.ObjectLayer("things"))
    things.add(tw.MapObject("", 37, 21, 16, 16, tile=tiles[2]))
    back = loaded_back(tmp_path, tilemap)
    assert_same_pictures(tilemap, back, [0, 100, 69_999, 70_000, 100_100])


def test_an_animation_that_stops_stays_stopped(tmp_path, town, tiles):
    tiles.animate(2, tw.Animation.timed([2, 3, 4], [100, 0, 100]))
    assert_same_pictures(town, loaded_back(tmp_path, town), [0, 99, 100, 250, 9000])


def test_animations_with_no_short_loop_are_refused(town, tiles):
    tiles.animate(6, tw.Animation.timed([6, 7], [997, 2]))
    with pytest.raises(consoles.DoesNotFit, match=r"map cell \(2, 0\).*255 frames") as caught:
        consoles.export(town, "snes")
    assert caught.value.report.picture is not None
    assert consoles.budget(town, "snes", still=True).fits


def test_a_fault_in_a_later_frame_is_placed():
    tiles = art.tileset([art.cell(art.colors(count)) for count in (2, 2, 5)])
    tiles.animate(1, tw.Animation.timed([1, 2], 100))
    with pytest.raises(consoles.DoesNotFit, match=r"cell \(3, 0\).*has 5 colours"):
        consoles.export(art.tilemap(tiles, ground=[[0, 0, 0, 1]]), "gbc")


@pytest.mark.parametrize(("count", "size"), [(256, 1), (257, 2), (4096, 2), (4097, None)])
def test_block_numbers_grow_to_words_and_have_a_limit(count, size):
    cells = [art.cell(art.GREYS, seed) for seed in range(9)]
    digits = np.arange(count)[:, None] // 9 ** np.arange(4) % 9
    source = tw.Image(np.vstack([art.picture([cells[d] for d in row], 2) for row in digits]))
    if size:
        assert len(consoles.export(source, "md", blocks=True).files["art.blockmap"]) == count * size
    else:
        with pytest.raises(consoles.DoesNotFit, match=r"\(0, 8192\).*4097 blocks.*limit is 4096"):
            consoles.export(source, "md", blocks=True)


def test_a_tileset_is_built_from_tiles_palettes_and_blocks(town):
    files = consoles.export(town, "gbc").files
    built = consoles.tileset_of("gbc", *(files[f"art.{k}"] for k in ("tiles", "palette", "blocks")))
    rows = np.frombuffer(files["art.blockmap"], np.uint8).reshape(2, 3).tolist()
    assert_same_pictures(town, art.tilemap(built, ground=rows))


def test_damaged_files_give_a_map_error(tmp_path, town):
    loaded_back(tmp_path, town)
    for path in sorted(
        set(tmp_path.iterdir()) - {tmp_path / f"art.{k}" for k in ("h", "c", "inc", "map")}
    ):
        whole = path.read_bytes()
        worse = [b"\xff" * len(whole)] * (path.suffix not in (".tiles", ".palette", ".collision"))
        for damaged in b"", whole[:-2], *worse:
            path.write_bytes(damaged)
            with pytest.raises(tw.MapError):
                consoles.load_export(tmp_path / "art.console")
        path.write_bytes(whole)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": 3}, "format 3"),
        ({"depth": 3}, "no tiles of depth 3"),
        ({"compressed": ["tiles"]}, "compressed"),
        ({"target": "nes"}, "no target 'nes'"),
        ({"name": "other"}, "other.tiles does not exist"),
        ({"maps": [{"columns": 2**24, "rows": 2**24}]}, "exceeds the limit"),
        ({"maps": [{"columns": 0, "rows": 1}]}, "columns"),
    ],
)
def test_a_wrong_description_names_its_fault(tmp_path, town, change, cause):
    loaded_back(tmp_path, town)
    path = tmp_path / "art.console"
    path.write_text(json.dumps(json.loads(path.read_text()) | change), encoding="utf-8-sig")
    with pytest.raises(tw.MapError, match=cause):
        consoles.load_export(path)
