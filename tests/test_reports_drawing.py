"""Faults reported against other engines, in loading and drawing. Each folder has an expect.md."""

import numpy as np
import pytest
from PIL import Image

import tilewright as tw
from tests.draw.maps import RED, WHITE, at, shown, sprite
from tests.places import DATA

REPORTS = DATA / "reports"


def load(case, **options):
    return tw.load(REPORTS / case / "map.tmx", **options)


def expected(case, name="expected"):
    return np.asarray(Image.open(REPORTS / case / f"{name}.png").convert("RGBA"))


def assert_shows(view, picture, time_ms=0):
    """Clear pixels are the view's black background."""
    actual = shown(view, picture.shape[1::-1], time_ms=time_ms)
    assert np.array_equal(actual, picture[..., :3] * (picture[..., 3:] > 0))


def test_adjacent_rooms():
    world = tw.load_world(REPORTS / "adjacent-rooms" / "map.world")
    for point, name, cell in [((70, 20), "east", (0, 0)), ((60, 20), "west", (3, 1))]:
        room = world.room_at(point)
        assert (room.name, room.cell_at(point)) == (name, cell)
    assert world.room_at((70, 4)) is None
    assert np.array_equal(tw.render(world), expected("adjacent-rooms"))
    assert_shows(tw.View(world), expected("adjacent-rooms"))


@pytest.mark.parametrize("case", ["animation-over-empty-cell", "flipped-animated-tile"])
def test_later_frames_of_an_animation(case):
    view = tw.View(load(case))
    assert_shows(view, expected(case))
    assert_shows(view, expected(case, "expected-150ms"), time_ms=150)


def test_class_property_defaults():
    alone = load("class-property-defaults", project=False).object("slime").properties["stats"]
    assert alone == {"hp": 25}
    assert type(alone["hp"]) is int
    for project in (None, REPORTS / "class-property-defaults" / "game.tiled-project"):
        slime = load("class-property-defaults", project=project).object("slime")
        assert slime.properties["stats"] == {"hp": 25, "speed": 1.5}


def test_infinite_negative_chunks():
    tilemap = load("infinite-negative-chunks")
    layer = tilemap.layers[0]
    assert [layer[cell].id for cell in [(-1, -1), (-2, -1), (0, 0), (1, 0)]] == [1, 3, 2, 0]
    assert layer[0, -1] is None
    assert tilemap.picture_rect == (-256, -256, 512, 512)
    assert np.array_equal(tw.render(tilemap), expected("infinite-negative-chunks"))


def test_nested_layer_offsets():
    tilemap = load("nested-layer-offsets")
    view, props = tw.View(tilemap), tilemap.layers["props"]
    assert np.array_equal(tw.render(tilemap), expected("nested-layer-offsets"))
    assert_shows(view, expected("nested-layer-offsets"))
    assert props.center_of((1, 1)) == (27 + 8, 22 + 8)
    assert view.cell_at((28, 23), "props") == (1, 1)
    assert view.cell_at((20, 20), "props") == (0, 0)
    assert props[0, 0] is None


def test_oversized_tile_at_view_edge():
    picture = expected("oversized-tile-at-view-edge")
    view = tw.View(load("oversized-tile-at-view-edge"))
    assert_shows(view, picture)
    view.topleft = (48, 0)
    assert_shows(view, picture[:48, 48:96])
    assert at(shown(view, (48, 48)), 8, 40) == (200, 60, 60)


def test_place_unused_tile():
    tilemap = load("place-unused-tile")
    view, ground = tw.View(tilemap), tilemap.layers["ground"]
    assert [tile.id for _, tile in ground] == [5, 2, 5]
    shown(view)
    ground[1, 0] = tilemap.tilesets[0][7]
    assert_shows(view, expected("place-unused-tile", "expected-after-edit"))


def test_property_named_like_a_field():
    tilemap = load("property-named-like-a-field")
    sign = tilemap.object(1)
    assert (sign.name, sign.width) == ("sign", 16)
    assert sign.properties == {"name": "Old Mill", "width": 3}
    assert tilemap.tilesets[0][0].properties == {"id": "grass"}


def test_repeating_parallax_image():
    view = tw.View(load("repeating-parallax-image"))
    view.topleft = (300, 0)
    picture = shown(view, (64, 48))
    row = [WHITE if x in (26, 58) else (60, 90, 220) for x in range(64)]
    assert [at(picture, x, 0) for x in range(64)] == row


def test_translucent_tile_over_sprite():
    view = tw.View(load("translucent-tile-over-sprite"))
    picture = shown(view, sprites=[sprite(RED, 20, 4, map_layer="ground")])
    assert at(picture, 22, 6) == pytest.approx((127, 0, 0), abs=2)
    assert at(picture, 17, 1) == at(picture, 40, 8) == pytest.approx((100, 100, 100), abs=2)


def test_walk_behind_tall_tile():
    tilemap = load("walk-behind-tall-tile")
    tilemap.layers["props"].y_sort = True
    view = tw.View(tilemap)
    behind = shown(view, (48, 64), [sprite(RED, 20, 30 - 16, 8, 16)])
    assert (at(behind, 24, 24), at(behind, 24, 15)) == ((90, 50, 20), RED)
    assert at(shown(view, (48, 64), [sprite(RED, 20, 52 - 16, 8, 16)]), 24, 42) == RED
