import numpy as np
import pygame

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
