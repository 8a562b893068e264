"""What LDtk's editor shows and its export leaves out: parallax scaling, and entities' tiles."""

import numpy as np
import pytest

import tilewright as tw
from tests.draw.maps import noise, shown
from tests.formats.ldtk import building
from tests.formats.ldtk.building import entity, layer, level, save, tile
from tests.formats.tiled.saving import saved_again
from tilewright import consoles

ART = noise(16, 8)
WIDTH, HEIGHT = 96, 64


def far(folder, x, y, offset=(0, 0), **definition):
    tiles = [tile(c * 4, r * 4, (c + r) % 8, f=c % 4) for c in range(24) for r in range(16)]
    shift = {"__pxTotalOffsetX": offset[0], "__pxTotalOffsetY": offset[1]}
    one = level("A", layer("far", gridTiles=tiles, **shift), pxWid=WIDTH, pxHei=HEIGHT)
    definition |= {"parallaxFactorX": x, "parallaxFactorY": y}
    return tw.load(save(folder, one, definition=definition, pixels=ART))


def seen(source, center, zoom=1, size=(WIDTH, HEIGHT)):
    view = tw.View(source, zoom, clamp=False, background="black")
    view.center = center
    return view, shown(view, size)


@pytest.mark.parametrize(("x", "y"), [(0.5, 0.5), (0.5, 0), (0, 0.25), (0.3, 0.3), (-1, -1)])
@pytest.mark.parametrize("center", [(48, 32), (40, 20)])
def test_a_parallax_layer_is_scaled_from_the_levels_corner(tmp_path, x, y, center):
    """LDtk draws a point at `camera * factor + point * (1 - x factor)`."""
    tilemap = far(tmp_path, x, y, offset=(4, 0))
    (view, picture), layer = seen(tilemap, center), tilemap.layers["far"]
    for point in ((10, 9), (30, 22)):
        world = np.multiply(center, (x, y)) + np.multiply(point, 1 - x)
        screen = view.to_screen(point, layer)
        assert screen == pytest.approx(world - view.topleft, abs=0.5)
        assert view.to_world(screen, layer) == pytest.approx(point)
    assert layer.parallax_scale == 1 - x

    # Every pixel is of the tile that is said to be there, with no seams between them.
    (left, top), (right, bottom) = (view.to_screen(p, layer) for p in ((4, 0), (100, 64)))
    inside = tw.Rect.from_edges(*(round(e) for e in (left + 1, top + 1, right - 1, bottom - 1)))
    inside = inside.overlap(tw.Rect(*map(round, view.to_screen((0, 0))), WIDTH, HEIGHT))
    inside = inside.overlap(tw.Rect(0, 0, WIDTH, HEIGHT))
    assert picture[inside.slices_in(tw.Rect(0, 0, WIDTH, HEIGHT))].any(axis=2).all()
    spot = [int(each) for each in view.to_screen((4 + 22, 14), layer)]
    assert view.cell_at(spot, layer) == (5, 3)
    assert (layer[5, 3].pixels[..., :3] == picture[spot[1], spot[0]]).all(axis=2).any()


def test_doubling_shows_every_pixel(tmp_path):
    tilemap = far(tmp_path, -1, -1)
    expected = tw.render(tilemap)[16:48, 24:72, :3].repeat(2, 0).repeat(2, 1)
    assert np.array_equal(seen(tilemap, (48, 32))[1], expected)


def test_scaling_can_be_off_and_follows_edits(tmp_path):
    tilemap = far(tmp_path, 0.5, 0.5, parallaxScaling=False)
    (view, picture), layer = seen(tilemap, (48, 32)), tilemap.layers["far"]
    assert np.array_equal(picture, tw.render(tilemap)[..., :3])
    layer.parallax_scaling = True
    assert shown(view, (WIDTH, HEIGHT)).any(axis=2).sum() == 48 * 32
    layer[0, 0] = None
    assert shown(view, (WIDTH, HEIGHT)).any(axis=2).sum() == 48 * 32 - 4
    layer.parallax = (0, 0)
    assert shown(view, (WIDTH, HEIGHT)).any(axis=2).sum() == 1


def placed(folder, mode, size, pivot=(0.5, 1), **more):
    """An entity at (20, 20), whose tile is the top left 4x4 of the sheet."""
    at = [20 + size[0] * pivot[0], 20 + size[1] * pivot[1]]
    icon = {"tilesetUid": 1, "x": 0, "y": 0, "w": 4, "h": 4}
    fields = {"px": at, "__pivot": pivot, "width": size[0], "height": size[1], "__tile": icon}
    things = layer("things", "Entities", entityInstances=[entity("Box", "b", defUid=7, **fields)])
    one = level("A", layer("ground"), things, pxWid=WIDTH, pxHei=HEIGHT)
    kinds = [{"uid": 7, "tileRenderMode": mode} | more]
    defs = {"tilesets": [building.tileset()], "layers": [], "entities": kinds}
    return tw.load(save(folder, one, pixels=ART, defs=defs))


ALL, DOUBLED = [0, 1, 2, 3], [0, 0, 1, 1, 2, 2, 3, 3]
FITS = [
    ("Stretch", (8, 4), (0.5, 1), (0, 0), DOUBLED, ALL),
    ("FitInside", (12, 8), (0.5, 1), (2, 0), DOUBLED, DOUBLED),
    ("FitInside", (4, 9), (0, 0), (0, 0), ALL, ALL),
    ("Unheard of", (8, 12), (0.5, 1), (0, 4), DOUBLED, DOUBLED),
    ("Cover", (8, 4), (0.5, 1), (0, 0), DOUBLED, [2, 2, 3, 3]),
    ("Crop", (8, 4), (0.5, 0.5), (0, 0), DOUBLED, [1, 1, 2, 2]),
    ("Repeat", (10, 3), (0.5, 1), (0, 0), [*ALL, *ALL, 0, 1], [0, 1, 2]),
    ("NineSlice", (7, 6), (0, 0), (0, 0), [0, 1, 2, 1, 2, 1, 3], [0, 1, 1, 1, 2, 3]),
    ("FullSizeCropped", (2, 8), (0.5, 1), (0, 4), [1, 2], ALL),
    ("FullSizeUncropped", (2, 2), (1, 0), (-2, 0), ALL, ALL),
]


@pytest.mark.parametrize(("mode", "size", "pivot", "corner", "columns", "rows"), FITS)
def test_an_entitys_tile_fills_its_box_by_its_mode(
    tmp_path, mode, size, pivot, corner, columns, rows
):
    tilemap = placed(tmp_path, mode, size, pivot, nineSliceBorders=[1, 1, 2, 1])
    expected, (x, y) = np.zeros((HEIGHT, WIDTH, 3), int), np.add(corner, 20)
    expected[y : y + len(rows), x : x + len(columns)] = (part := ART[np.ix_(rows, columns)])[
        ..., :3
    ]
    assert np.array_equal(seen(tw.Scene(tilemap), (48, 32))[1], expected)
    assert np.array_equal(tw.Image(tw.to_surface(tilemap.object("Box"))).pixels, part)
    assert tilemap.object("Box").icon == tilemap.tilesets[0][0]


def test_a_scene_needs_no_image_to_fit_a_tile(tmp_path):
    tilemap = placed(tmp_path, "Repeat", (12, 4))
    (tmp_path / "art.png").unlink()
    assert tw.Scene(tilemap).actor("Box").image.size == (12, 4)


def test_a_saved_game_keeps_both(tmp_path):
    for load in (lambda: placed(tmp_path, "Repeat", (12, 4)), lambda: far(tmp_path, 0.5, 0)):
        scene, other = tw.Scene(load()), tw.Scene(load())
        for thing in scene.tilemap.objects:
            thing.icon_fit = tw.IconFit("Stretch")
            scene.actor("Box").move(9, 0)
        for each in scene.tilemap.layers.of(tw.TileLayer):
            each.parallax_scaling = False
        scene.save(tmp_path / "game.json")
        other.restore(tmp_path / "game.json")
        assert np.array_equal(*(seen(each, (48, 32))[1] for each in (scene, other)))
        assert [e.icon_fit for e in other.tilemap.objects] in ([], [tw.IconFit("Stretch")])


@pytest.mark.parametrize("name", ["out.tmx", "out.tmj"])
def test_tiled_files_keep_both(tmp_path, name):
    for tilemap in (placed(tmp_path, "NineSlice", (12, 9)), far(tmp_path, 0.5, 0)):
        (tmp_path / name).unlink(missing_ok=True)
        again = saved_again(tilemap, tmp_path / name)
        assert np.array_equal(*(seen(tw.Scene(each), (40, 30))[1] for each in (tilemap, again)))


def test_a_text_map_lists_both_as_lost(tmp_path):
    assert "`parallax_scaling`" in str(
        tw.save(far(tmp_path, 0.5, 0), tmp_path / "a.toml", drop=True)
    )
    lost = tw.save(placed(tmp_path, "Repeat", (12, 4)), tmp_path / "b.toml", drop=True)
    assert "`icon_fit`" in str(lost)


def test_a_packed_map_keeps_both(tmp_path):
    for tilemap in (placed(tmp_path, "NineSlice", (12, 9)), far(tmp_path, 0.5, 0)):
        consoles.export(tilemap, "packed").write(out := tmp_path / tilemap.layers[0].name)
        again = tw.load(next(out.glob("*.packed")))
        assert np.array_equal(*(seen(tw.Scene(each), (40, 30))[1] for each in (tilemap, again)))
