import numpy as np
import pygame
import pytest

import tilewright as tw
from tilewright import Color, Rect


def test_rect_agrees_with_pygame_on_every_edge_and_corner():
    names = "left top right bottom width height size center centerx centery topleft topright"
    for name in f"{names} bottomleft bottomright midtop midbottom midleft midright".split():
        assert getattr(Rect(-3, 4, 7, 9), name) == getattr(pygame.Rect(-3, 4, 7, 9), name)


def test_overlap_and_without_share_out_a_rect():
    for boxes in np.random.default_rng(0).integers(1, 9, (100, 2, 4)).tolist():
        whole, hole = (Rect(*box) for box in boxes)
        parts = [*whole.without(hole), *filter(None, [whole.overlap(hole)])]
        for spot in np.ndindex(17, 17):
            assert sum(part.holds(*spot) for part in parts) == whole.holds(*spot)
        assert not any(part.overlap(hole) for part in whole.without(hole))


def test_colours_print_as_the_editors_write_them():
    assert (str(Color(255, 0, 16)), str(Color(255, 0, 16, 128))) == ("#ff0010", "#80ff0010")


def test_fields_keep_vectors_and_numpy_numbers_as_plain_ones():
    thing = tw.MapObject("crate", np.int64(3), np.float32(0.5))
    thing.width = np.uint8(200)
    layer = tw.ObjectLayer(offset=pygame.Vector2(1, 2), tint=pygame.Color(9, 8, 7))
    layer.parallax = np.array([1, 2])
    assert repr((thing.x, thing.y, thing.width, thing.height)) == "(3, 0.5, 200, 0)"
    assert repr((layer.offset, layer.parallax)) == "((1.0, 2.0), (1, 2))"
    assert layer.tint == tw.Color(9, 8, 7, 255)


@pytest.mark.parametrize(
    "navy", ["navy", "#000080", (0, 0, 128), np.array([0, 0, 128]), pygame.Color("navy")], ids=repr
)
def test_a_colour_is_given_in_the_same_ways_everywhere(navy):
    tilemap = tw.TileMap(2, 2, tw.SquareGrid(8, 8), background=navy)
    layer = tilemap.add_tile_layer("ground", tint=navy)
    layer.colors[0, 0] = navy
    assert tilemap.background == layer.tint == layer.colors[0, 0] == (0, 0, 128, 255)
    tilemap.background = "white"
    scene, screen = tw.Scene(tilemap), pygame.Surface((16, 16))
    for scene.ambient, scene.lights[:] in (navy, []), ("black", [tw.Light((8, 8), 1000, navy)]):
        tw.View(scene).draw(screen)
        assert screen.get_at((8, 8)) == (0, 0, 128, 255)


def test_a_wrong_colour_is_refused_where_it_is_given():
    tilemap = tw.TileMap(2, 2, tw.SquareGrid(8, 8))
    with pytest.raises(ValueError, match="not 'nvy'"):
        tilemap.background = "nvy"
    with pytest.raises(ValueError, match=r"not \(1, 2\)"):
        tw.Light((0, 0), color=(1, 2))


def test_a_map_whose_sizes_are_numpy_numbers_can_be_saved(tmp_path):
    width, side = np.array([4, 8])
    tw.save(tw.TileMap(width, width, tw.SquareGrid(side, side)), tmp_path / "m.tmj")
    assert tw.load(tmp_path / "m.tmj").rect.size == (32, 32)
