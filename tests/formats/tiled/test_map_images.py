"""A map as the image of a tileset, a tile or a layer."""

import pickle

import numpy as np
import pytest
from PIL import Image

import tilewright as tw
from tests.draw.maps import noise
from tests.formats.tiled.saving import both_formats, drawn_by_tiled, needs_tiled, saved_again
from tests.formats.tiled_files import layer, tileset, write_tmx
from tilewright.formats.tiled.map_images import MAX_DEPTH

ART = noise(24, 16)


def using(path, *images, cells="1,2,3,4,5,6", **fields):
    """A map of the size of its own sheets, so that any such map can be another's image."""
    sets = (
        tileset(firstgid=1 + 6 * n, name=f"set{n}").replace("sheet.png", name)
        for n, name in enumerate(images)
    )
    return write_tmx(path, layer(cells), "".join(sets), orientation="orthogonal", **fields)


@pytest.fixture
def town(tmp_path):
    Image.fromarray(ART).save(tmp_path / "art.png")
    using(tmp_path / "house.tmx", "art.png", cells="2,1,0,4,5,6", backgroundcolor="#102030")
    return using(tmp_path / "town.tmx", "house.tmx", cells="3,2,1,0,0,0")


def test_a_map_is_drawn_with_its_background_and_cut_into_tiles(town):
    picture = tw.render(pickle.loads(pickle.dumps(tw.load(town))))
    assert (picture[:8, :8] == (16, 32, 48, 255)).all()
    assert np.array_equal(picture[:8, 8:], ART[:8, :16])


@needs_tiled
def test_as_tiled_draws_it(town):
    assert np.array_equal(tw.render(tw.load(town)), drawn_by_tiled(town, town.parent))


def test_as_an_image_layer_with_a_colour_key(town):
    image = '<imagelayer><image source="house.tmx" trans="102030"/></imagelayer>'
    picture = tw.render(tw.load(write_tmx(town, image, "")))
    assert picture[0, ::8, 3].tolist() == [255, 255, 0]


@both_formats
def test_saving_keeps_the_reference(town, suffix):
    again = saved_again(tw.load(town), town.with_name(f"out{suffix}"))
    assert again.tilesets[0].image.path.name == "house.tmx"
    assert [path.name for path in town.parent.glob("*.png")] == ["art.png"]


def test_what_the_inner_map_needs_is_guarded(town):
    house = town.with_name("house.tmx")
    using(town.with_name("room.tmx"), "art.png")
    using(house, "room.tmx")
    with pytest.raises(tw.MapError, match=r"room\.tmx"):
        tw.save(tw.load(town), town.with_name("room.tmx"))


@pytest.mark.parametrize("inner", ["house.tmx", "town.tmx", "./sub/../house.tmx"])
def test_a_map_cannot_be_part_of_its_own_image(town, inner):
    using(town.with_name("house.tmx"), inner)
    tilemap = tw.load(town)
    for _ in range(2):
        with pytest.raises(tw.MapError, match=r"part of its own image: house.tmx > .*house.tmx"):
            tw.render(tilemap)


def test_a_circle_through_a_tileset_that_states_no_size(tmp_path):
    sheet = '<tileset name="a" tilewidth="8" tileheight="8"><image source="a.tmx"/></tileset>'
    (tmp_path / "a.tsx").write_text(sheet)
    path = write_tmx(
        tmp_path / "a.tmx", layer("1,1,1,1,1,1"), '<tileset firstgid="1" source="a.tsx"/>'
    )
    with pytest.raises(tw.MapError, match="part of its own image"):
        tw.render(tw.load(path))


def chain(folder, depth):
    """Each map names the next six times, so only a cache keeps the work from multiplying."""
    names = [f"{n}.tmx" for n in range(depth + 1)]
    for name, inner in zip(names, [*names[1:], "art.png"], strict=True):
        using(folder / name, *[inner] * 6, cells="1,8,15,22,29,36")
    return folder / names[0]


def test_each_map_is_drawn_once_and_all_count_towards_the_limits(town):
    path, area = chain(town.parent, MAX_DEPTH), 24 * 16
    assert np.array_equal(tw.render(tw.load(path, limits=tw.Limits(atlas_pixels=area * 8))), ART)
    for name, most in (("atlas_pixels", area * 8 - 1), ("image_pixels", area - 1), ("cells", 53)):
        with pytest.raises(tw.LimitError, match=name):
            tw.render(tw.load(path, limits=tw.Limits(**{name: most})))
    with pytest.raises(tw.LimitError, match=f"more than {MAX_DEPTH} deep"):
        tw.render(tw.load(chain(town.parent, MAX_DEPTH + 1)))


def test_the_inner_map_stays_inside_the_root(town):
    (folder := town.parent / "mod").mkdir()
    using(folder / "house.tmx", "../art.png")
    with pytest.raises(tw.MapError, match="outside the root"):
        tw.render(tw.load(using(folder / "town.tmx", "house.tmx"), root=folder))


@pytest.mark.parametrize(
    ("text", "message"),
    [(None, "does not exist"), ("<tileset/>", "expected a Tiled map"), ("<map", "invalid XML")],
)
def test_a_bad_inner_map_stops_drawing_but_not_loading(town, text, message):
    house = town.with_name("house.tmx")
    house.write_text(text) if text else house.unlink()
    tilemap = tw.load(town)
    with pytest.raises(tw.MapError, match=message):
        tw.render(tilemap)
